//! The CSS features that Chromium implements and loopscope does not.

use std::sync::LazyLock;

use cssparser::{ParseError, Parser, Token};
use rustc_hash::FxHashMap;
use style::stylesheets::supports_rule::Declaration;

use crate::web::dom::css_parsing::create_parser_context;

const SIZING_KEYWORDS: &str = "min-content max-content fit-content fit-content() stretch -webkit-fill-available";

/// Implemented properties, with their keywords and functions that are not.
const UNIMPLEMENTED_VALUES: &[(&str, &str)] = &[
    ("position", "sticky"),
    ("display", "-webkit-box -webkit-inline-box -webkit-flex -webkit-inline-flex ruby ruby-text math table-caption"),
    (
        "transform -webkit-transform",
        "perspective() rotateX() rotateY() rotate3d() translate3d() translateZ() scale3d() scaleZ()",
    ),
    ("rotate", "x y"),
    ("outline outline-style", "dotted dashed double groove ridge inset outset"),
    ("contain", "size inline-size strict"),
    ("background background-clip -webkit-background-clip", "text border-area"),
    ("background background-image mask mask-image", "image-set() -webkit-image-set() -webkit-cross-fade() paint()"),
    ("mask mask-mode", "luminance"),
    ("clip-path", "url() round"),
    ("content", "url() counter() counters() open-quote close-quote linear-gradient()"),
    (
        "list-style list-style-type",
        "url() lower-roman upper-roman lower-latin upper-latin lower-greek decimal-leading-zero armenian georgian \
         hebrew cjk-decimal cjk-ideographic hiragana katakana simp-chinese-informal trad-chinese-informal",
    ),
    ("grid grid-template grid-template-columns grid-template-rows", "subgrid"),
    ("min-width max-width min-height max-height min-inline-size max-inline-size", SIZING_KEYWORDS),
    ("inset top right bottom left width height", "anchor() anchor-size() calc-size()"),
    ("transition transition-behavior", "allow-discrete"),
];

/// Three-dimensional functions that stay in the plane if the arguments from an index on start with these values.
const PLANAR_ARGUMENTS: [(&str, usize, &[f32]); 5] = [
    ("translateZ", 0, &[0.0]),
    ("translate3d", 2, &[0.0]),
    ("scaleZ", 0, &[1.0]),
    ("scale3d", 2, &[1.0]),
    ("rotate3d", 0, &[0.0, 0.0]),
];

/// These never match, or make their rule invalid. A state that cannot arise here, such as `:visited`, is not listed.
const UNIMPLEMENTED_PSEUDO_SELECTORS: &str = "has focus-visible focus-within valid invalid user-valid user-invalid \
    required optional in-range out-of-range read-only read-write placeholder-shown default indeterminate target \
    defined open lang dir placeholder marker first-letter first-line selection file-selector-button details-content \
    highlight picker picker-icon checkmark scroll-marker scroll-button column";

const UNIMPLEMENTED_AT_RULES: &str = "container scope starting-style counter-style function position-try \
    view-transition font-feature-values font-palette-values";

/// Media features that never match here, each with the values that match in Chromium on a desktop.
const UNIMPLEMENTED_MEDIA_FEATURES: [(&str, &str); 9] = [
    ("prefers-reduced-motion", "no-preference"),
    ("prefers-reduced-transparency", "no-preference"),
    ("prefers-contrast", "no-preference"),
    ("forced-colors", "none"),
    ("scripting", "enabled"),
    ("update", "fast"),
    ("color-gamut", "srgb"),
    ("display-mode", "browser"),
    ("dynamic-range", "standard"),
];

const CSS_WIDE_KEYWORDS: &str = "initial inherit unset revert revert-layer";

#[derive(Clone, Copy, PartialEq)]
enum Category {
    Reported,
    Svg,
    Silent,
}

enum Limitation {
    Property { category: Category, neutral_values: &'static str },
    Values(Vec<&'static str>),
}

static LIMITATIONS: LazyLock<FxHashMap<&str, Limitation>> = LazyLock::new(|| {
    let mut limitations = FxHashMap::default();
    let mut category = Category::Reported;
    for line in include_str!("unimplemented_properties.txt").lines().filter(|line| !line.starts_with('#')) {
        if let Some((name, values)) = line.split_once(':') {
            limitations.insert(name, Limitation::Property { category, neutral_values: values.trim() });
        } else if line == "[svg]" {
            category = Category::Svg;
        } else if line == "[silent]" {
            category = Category::Silent;
        }
    }
    for (properties, values) in UNIMPLEMENTED_VALUES {
        for property in properties.split(' ') {
            if let Limitation::Values(all) = limitations.entry(property).or_insert(Limitation::Values(Vec::new())) {
                all.extend(values.split_ascii_whitespace());
            }
        }
    }
    limitations
});

fn find_word(words: &'static str, word: &str) -> Option<&'static str> {
    words.split_ascii_whitespace().find(|candidate| candidate.eq_ignore_ascii_case(word))
}

/// Returns the first keyword or function of `value` that is in `unimplemented`.
fn find_unimplemented_value(value: &str, unimplemented: &[&'static str]) -> Option<&'static str> {
    let mut input = Parser::new(value);
    while let Ok(token) = input.next().cloned() {
        let find_function = |name: &str| {
            unimplemented
                .iter()
                .find(|entry| entry.strip_suffix("()").is_some_and(|entry| entry.eq_ignore_ascii_case(name)))
        };
        let found = match &token {
            Token::Ident(name) => unimplemented.iter().find(|entry| entry.eq_ignore_ascii_case(name)),
            Token::UnquotedUrl(_) => find_function("url"),
            Token::Function(name) => find_function(name).filter(|_| !is_planar_function(name, &mut input)),
            _ => None,
        };
        if found.is_some() {
            return found.copied();
        }
    }
    None
}

/// `input` is at the arguments of the function `name`.
fn is_planar_function(name: &str, input: &mut Parser) -> bool {
    let Some((_, index, expected)) = PLANAR_ARGUMENTS.iter().find(|(known, ..)| known.eq_ignore_ascii_case(name))
    else {
        return false;
    };
    let parse_argument = |argument: &mut Parser| {
        let value = match argument.next()? {
            Token::Number { value, .. } | Token::Dimension { value, .. } => *value,
            _ => f32::NAN,
        };
        Ok::<_, ParseError<()>>(value)
    };
    let arguments = input.parse_nested_block(|arguments| arguments.parse_comma_separated(parse_argument));
    arguments.is_ok_and(|arguments| arguments.get(*index..).is_some_and(|rest| rest.starts_with(expected)))
}

fn is_parsed(property: &str, value: &str) -> bool {
    Declaration(format!("{property}:{value}")).eval(&create_parser_context())
}

/// Whether the declaration is valid and has its effect.
pub fn supports_declaration(property: &str, value: &str) -> bool {
    let is_implemented = match LIMITATIONS.get(&*property.to_ascii_lowercase()) {
        Some(Limitation::Property { .. }) => false,
        Some(Limitation::Values(unimplemented)) => find_unimplemented_value(value, unimplemented).is_none(),
        None => true,
    };
    is_implemented && is_parsed(property, value)
}

/// Returns the name of the unimplemented feature that a declaration depends on, if it deserves a message.
/// `property` is in lower case.
pub(super) fn find_declaration_feature(property: &str, value: &str, is_svg_markup: bool) -> Option<String> {
    match LIMITATIONS.get(property)? {
        Limitation::Values(unimplemented) => {
            find_unimplemented_value(value, unimplemented).map(|found| format!("{property}: {found}"))
        }
        Limitation::Property { category, neutral_values } => {
            let value = value.rsplit_once('!').map_or(value, |(value, _)| value).trim();
            let is_neutral = value.is_empty()
                || find_word(CSS_WIDE_KEYWORDS, value).is_some()
                || neutral_values.split('|').any(|neutral| neutral.eq_ignore_ascii_case(value));
            let is_exempt = *category == Category::Silent || (*category == Category::Svg && is_svg_markup);
            (!is_neutral && !is_exempt).then(|| property.into())
        }
    }
}

/// Calls `visit` with each token in `input`, and with those inside its blocks and functions.
fn visit_tokens<'i>(input: &mut Parser<'i>, visit: &mut impl FnMut(&Token<'i>)) {
    while let Ok(token) = input.next() {
        visit(token);
        if matches!(token, Token::Function(_) | Token::ParenthesisBlock) {
            _ = input.parse_nested_block(|nested| Ok::<_, ParseError<()>>(visit_tokens(nested, visit)));
        }
    }
}

/// Returns the unimplemented features in `selector`, or `None` if Chromium rejects it for another vendor's prefix.
pub(super) fn find_selector_features(selector: &str) -> Option<Vec<String>> {
    let mut features = Vec::new();
    let mut has_foreign_prefix = false;
    let mut colon_count = 0;
    let mut has_nth_function = false;
    visit_tokens(&mut Parser::new(selector), &mut |token| {
        match token {
            Token::Ident(name) | Token::Function(name) if colon_count > 0 => {
                let name = name.to_ascii_lowercase();
                has_nth_function = name.starts_with("nth-");
                if name.starts_with("-webkit-") || find_word(UNIMPLEMENTED_PSEUDO_SELECTORS, &name).is_some() {
                    features.push(format!("{}{name}", ":".repeat(colon_count)));
                } else if name.starts_with('-') {
                    has_foreign_prefix = true;
                }
            }
            Token::Ident(name) if has_nth_function && name.eq_ignore_ascii_case("of") => {
                features.push(":nth-child(An+B of S)".into());
            }
            _ => {}
        }
        colon_count = if *token == Token::Colon { colon_count + 1 } else { 0 };
    });
    (!has_foreign_prefix).then_some(features)
}

pub(super) fn find_at_rule_feature(name: &str) -> Option<String> {
    find_word(UNIMPLEMENTED_AT_RULES, name).map(|name| format!("@{name}"))
}

pub(super) fn find_media_query_feature(query: &str) -> Option<String> {
    let query: String = query.to_ascii_lowercase().split_ascii_whitespace().collect();
    let found = UNIMPLEMENTED_MEDIA_FEATURES.iter().find(|(name, value)| query.contains(&format!("({name}:{value})")));
    found.map(|(name, _)| format!("@media ({name})"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_property_is_in_both_tables() {
        for property in UNIMPLEMENTED_VALUES.iter().flat_map(|(properties, _)| properties.split(' ')) {
            assert!(matches!(LIMITATIONS[property], Limitation::Values(_)), "{property}");
        }
    }
}
