//! Text on a canvas.

use std::rc::Rc;

use kurbo::{Affine, Vec2};

use super::context::{State, context, drawing};
use super::styles::keyword;
use crate::canvas::{Geometry, ShapedText};
use crate::web::bindings::{Call, Realm, ToJs};
use crate::web::controls::track_canvas_text;
use crate::web::engine::{self, Result};

const fn words<const N: usize>(words: [&'static str; N]) -> [(&'static str, &'static str); N] {
    let (mut pairs, mut index) = ([("", ""); N], 0);
    while index < N {
        pairs[index] = (words[index], words[index]);
        index += 1;
    }
    pairs
}

const ALIGNMENTS: &[(&str, &str)] = &words(["start", "end", "left", "right", "center"]);
const BASELINES: &[(&str, &str)] = &words(["alphabetic", "top", "hanging", "middle", "ideographic", "bottom"]);

/// From the point that a script names to the start of the text's baseline.
fn anchor(state: &State, text: &ShapedText) -> Vec2 {
    let across = match state.text_align {
        "center" => 0.5,
        "end" | "right" => 1.0,
        _ => 0.0,
    };
    // The em box, split between above and below the baseline as the font's own height is.
    let size = f64::from(state.font.size);
    let above = size * text.ascent / (text.ascent + text.descent).max(1e-6);
    let down = match state.text_baseline {
        "top" => above,
        "hanging" => text.ascent * 0.8,
        "middle" => above - size / 2.0,
        "bottom" => above - size,
        "ideographic" => -text.descent,
        _ => 0.0,
    };
    Vec2::new(-across * text.width, down)
}

fn draw(call: &Call, stroked: bool) -> Result<()> {
    let (text, at) = (call.string(0)?, Vec2::new(call.number(1)?, call.number(2)?));
    let max_width = call.optional(3).as_ref().map(engine::to_number).transpose()?.unwrap_or(f64::INFINITY);
    track_canvas_text(call, &text);
    let context = &mut *drawing(call)?;
    let text = call.dom.shape_text(&context.state.font, &text);
    if at.is_finite() && max_width > 0.0 {
        let squeeze = Affine::scale_non_uniform((max_width / text.width).min(1.0), 1.0);
        let transform = context.state.transform
            * Affine::translate(at)
            * squeeze
            * Affine::translate(anchor(&context.state, &text));
        context.paint(Geometry::Text(text), transform, stroked);
    }
    Ok(())
}

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    const METRICS: [&str; 3] = ["width", "fontBoundingBoxAscent", "fontBoundingBoxDescent"];
    realm.interface("TextMetrics", None)?.slots(&METRICS)?;
    let interface = realm.extend("CanvasRenderingContext2D")?;
    keyword(&interface, "textAlign", ALIGNMENTS, |state| state.text_align, |state, word| state.text_align = word)?;
    keyword(
        &interface,
        "textBaseline",
        BASELINES,
        |state| state.text_baseline,
        |state, word| state.text_baseline = word,
    )?;
    interface
        .accessor(
            "font",
            |call| Ok(context(call)?.state.font.shorthand.to_string()),
            |call| call.dom.font(&call.string(0)?).map_or(Ok(()), |font| Ok(context(call)?.state.font = font)),
        )?
        .method("fillText", 3, |call| draw(call, false))?
        .method("strokeText", 3, |call| draw(call, true))?
        .method("measureText", 1, |call| {
            let (text, state) = (call.string(0)?, &context(call)?.state);
            let text = call.dom.shape_text(&state.font, &text);
            let down = anchor(state, &text).y;
            let values = [
                text.width.to_js(call)?,
                (text.ascent.round() - down).to_js(call)?,
                (text.descent.round() + down).to_js(call)?,
            ];
            call.create_with("TextMetrics", (), METRICS.into_iter().zip(values))
        })?;
    Ok(())
}
