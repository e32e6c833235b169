//! Values between two CSS values.

use peniko::color::{HueDirection, Srgb, parse_color};

/// Values of one form are mixed part by part. Others switch half way, as in a browser.
pub fn between(from: &str, to: &str, progress: f64) -> String {
    let (from_parts, to_parts) = (parts(from), parts(to));
    let (from_parts, to_parts) = (padded(&from_parts, &to_parts), padded(&to_parts, &from_parts));
    let mixed: Option<Vec<_>> = from_parts.iter().zip(&to_parts).map(|(from, to)| mix(from, to, progress)).collect();
    match mixed.filter(|_| from_parts.len() == to_parts.len()) {
        Some(mixed) => mixed.join(" "),
        None => (if progress < 0.5 { from } else { to }).into(),
    }
}

/// Splits at the spaces and commas that are outside brackets. A comma is a part too.
fn parts(value: &str) -> Vec<String> {
    let (mut parts, mut depth) = (vec![String::new()], 0);
    for c in value.chars() {
        depth += i32::from(c == '(') - i32::from(c == ')');
        match (c, depth, parts.last_mut()) {
            (' ', 0, _) => parts.push(String::new()),
            (',', 0, _) => parts.extend([",".into(), String::new()]),
            (_, _, last) => last.into_iter().for_each(|last| last.push(c)),
        }
    }
    parts.into_iter().filter(|part| !part.is_empty()).collect()
}

/// A list of transforms or filters that is shorter than the other is made up with ones that do nothing.
fn padded(own: &[String], other: &[String]) -> Vec<String> {
    let neutral = |function: &String| {
        let (name, arguments) = function.strip_suffix(')')?.split_once('(')?;
        let unchanged =
            if name.starts_with("scale") || ["opacity", "brightness", "contrast", "saturate"].contains(&name) {
                1
            } else {
                0
            };
        let argument = |text: String| number(&text).map_or(text.clone(), |(_, unit)| format!("{unchanged}{unit}"));
        Some(if name == "matrix" {
            "matrix(1, 0, 0, 1, 0, 0)".into()
        } else {
            format!("{name}({})", parts(arguments).into_iter().map(argument).collect::<String>())
        })
    };
    let kept = if own == ["none"] { &[] } else { own };
    let rest: Option<Vec<_>> = other.iter().skip(kept.len()).map(neutral).collect();
    rest.map_or_else(|| own.to_vec(), |rest| [kept, &rest].concat())
}

fn number(text: &str) -> Option<(f64, &str)> {
    let (digits, unit) = text.split_at(text.trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == '%').len());
    Some((digits.parse().ok()?, unit))
}

fn mix(from: &str, to: &str, progress: f64) -> Option<String> {
    if from == to {
        return Some(from.into());
    }
    if let (Ok(from), Ok(to)) = (parse_color(from), parse_color(to)) {
        let color = from.to_alpha_color::<Srgb>().lerp(to.to_alpha_color(), progress as f32, HueDirection::Shorter);
        let [red, green, blue, alpha] = color.components;
        return Some(format!("rgb({} {} {} / {alpha})", red * 255.0, green * 255.0, blue * 255.0));
    }
    match number(from).zip(number(to)) {
        Some(((a, unit), (b, other))) if unit == other || b == 0.0 => Some(format!("{}{unit}", a + (b - a) * progress)),
        Some(((0.0, _), (b, unit))) => Some(format!("{}{unit}", b * progress)),
        Some(_) => Some(format!("calc({from} * {} + {to} * {progress})", 1.0 - progress)),
        None => {
            let ((name, from), (other, to)) =
                (from.strip_suffix(')')?.split_once('(')?, to.strip_suffix(')')?.split_once('(')?);
            (name == other).then(|| format!("{name}({})", between(from, to, progress)))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_mixed_by_their_form() {
        assert_eq!(between("none", "translate(10px, 20%) scale(3)", 0.5), "translate(5px , 10%) scale(2)");
        assert_eq!(between("0px", "50%", 0.5), "25%");
        assert_eq!(between("10px", "50%", 0.25), "calc(10px * 0.75 + 50% * 0.25)");
        assert_eq!([between("block", "none", 0.4), between("block", "none", 0.5)], ["block", "none"]);
    }
}
