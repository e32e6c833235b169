//! Colours, gradients, line styles, shadows and compositing. A value that is not valid is ignored.

use std::cell::RefCell;
use std::f32::consts::TAU;
use std::rc::Rc;
use std::sync::Arc;

use kurbo::{Cap, Join};
use peniko::color::{Srgb, parse_color};
use peniko::{BlendMode, Color, ColorStop, Compose, Gradient, InterpolationAlphaSpace, Mix};

use super::context::{Brush, State, context};
use crate::canvas::Paint;
use crate::web::bindings::{Call, Interface, Platform, Realm, ToJs};
use crate::web::dom::CssLocation;
use crate::web::engine::{self, Object, Result, Value};

const CAPS: &[(&str, Cap)] = &[("butt", Cap::Butt), ("round", Cap::Round), ("square", Cap::Square)];
const JOINS: &[(&str, Join)] = &[("miter", Join::Miter), ("round", Join::Round), ("bevel", Join::Bevel)];

#[rustfmt::skip]
const OPERATIONS: &[(&str, BlendMode)] = {
    const fn compose(compose: Compose) -> BlendMode { BlendMode::new(Mix::Normal, compose) }
    const fn mix(mix: Mix) -> BlendMode { BlendMode::new(mix, Compose::SrcOver) }
    &[
        ("source-over", compose(Compose::SrcOver)), ("source-in", compose(Compose::SrcIn)),
        ("source-out", compose(Compose::SrcOut)), ("source-atop", compose(Compose::SrcAtop)),
        ("destination-over", compose(Compose::DestOver)), ("destination-in", compose(Compose::DestIn)),
        ("destination-out", compose(Compose::DestOut)), ("destination-atop", compose(Compose::DestAtop)),
        ("lighter", compose(Compose::Plus)), ("copy", compose(Compose::Copy)), ("xor", compose(Compose::Xor)),
        ("multiply", mix(Mix::Multiply)), ("screen", mix(Mix::Screen)), ("overlay", mix(Mix::Overlay)),
        ("darken", mix(Mix::Darken)), ("lighten", mix(Mix::Lighten)), ("color-dodge", mix(Mix::ColorDodge)),
        ("color-burn", mix(Mix::ColorBurn)), ("hard-light", mix(Mix::HardLight)), ("soft-light", mix(Mix::SoftLight)),
        ("difference", mix(Mix::Difference)), ("exclusion", mix(Mix::Exclusion)), ("hue", mix(Mix::Hue)),
        ("saturation", mix(Mix::Saturation)), ("color", mix(Mix::Color)), ("luminosity", mix(Mix::Luminosity)),
    ]
};

/// Canvas colours have eight bits a channel.
fn color(value: &Value) -> Result<Option<Color>> {
    let parse =
        |text: &str| parse_color(text.trim()).ok().map(|color| color.to_alpha_color::<Srgb>().to_rgba8().into());
    match value.as_string() {
        Some(text) => Ok(std::str::from_utf8(text.clone().to_cstring()?.as_bytes()).ok().and_then(parse)),
        None => Ok(parse(&engine::to_string(value)?)),
    }
}

fn color_text(color: Color) -> String {
    match color.to_rgba8().to_u8_array() {
        [red, green, blue, 255] => format!("#{red:02x}{green:02x}{blue:02x}"),
        [red, green, blue, alpha] => {
            format!("rgba({red}, {green}, {blue}, {})", (f64::from(alpha) / 2.55).round() / 100.0)
        }
    }
}

/// A property that takes one of some words.
pub fn keyword<T: Copy + PartialEq + 'static>(
    interface: &Interface,
    name: &str,
    words: &'static [(&'static str, T)],
    get: fn(&State) -> T,
    set: fn(&mut State, T),
) -> Result<()> {
    let read = move |call: &Call| {
        context(call).map(|context| words.iter().find(|(_, it)| *it == get(&context.state)).map(|(word, _)| *word))
    };
    let write = move |call: &Call| {
        let (given, state) = (call.string(0)?, &mut context(call)?.state);
        Ok(words.iter().filter(|(word, _)| *word == given).for_each(|&(_, value)| set(state, value)))
    };
    interface.accessor(name, read, write).map(drop)
}

fn gradient<const N: usize>(make: fn([f64; N]) -> Gradient) -> impl Fn(&Call) -> Result<Object> {
    move |call| {
        let numbers: Vec<_> = (0..N).map(|index| call.number(index)).collect::<Result<_>>()?;
        let finite =
            numbers.try_into().ok().filter(|numbers: &[f64; N]| numbers.iter().all(|number| number.is_finite()));
        let gradient = make(finite.ok_or_else(|| call.fail("TypeError", "The provided double value is non-finite."))?);
        let gradient = gradient.with_interpolation_alpha_space(InterpolationAlphaSpace::Unpremultiplied);
        call.create("CanvasGradient", Brush::Gradient(Rc::new(RefCell::new(Arc::new(gradient)))))
    }
}

fn add_color_stop(call: &Call) -> Result<()> {
    let Brush::Gradient(gradient) = call.data()? else { return Err(call.illegal_invocation()) };
    let offset = Some(call.number(0)? as f32).filter(|offset| (0.0..=1.0).contains(offset));
    let offset =
        offset.ok_or_else(|| call.fail("IndexSizeError", "The provided value is outside the range (0.0, 1.0)."))?;
    let color = color(&call.arg(1))?
        .ok_or_else(|| call.fail("SyntaxError", "The value provided could not be parsed as a color."))?;
    let mut gradient = gradient.borrow_mut();
    let stops = &mut Arc::make_mut(&mut gradient).stops;
    let index = stops.partition_point(|stop| stop.offset <= offset);
    stops.insert(index, ColorStop::from((offset, color)));
    Ok(())
}

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    type Number = (&'static str, fn(&mut State) -> &mut f64, fn(f64) -> bool);
    const NUMBERS: [Number; 6] = [
        ("lineWidth", |state| &mut state.line.width, |value| value > 0.0),
        ("miterLimit", |state| &mut state.line.miter_limit, |value| value > 0.0),
        ("lineDashOffset", |state| &mut state.line.dash_offset, |_| true),
        ("shadowBlur", |state| &mut state.shadow.blur, |value| value >= 0.0),
        ("shadowOffsetX", |state| &mut state.shadow.offset.x, |_| true),
        ("shadowOffsetY", |state| &mut state.shadow.offset.y, |_| true),
    ];
    realm.interface("CanvasGradient", None)?.method("addColorStop", 2, add_color_stop)?;
    let interface = realm.extend("CanvasRenderingContext2D")?;
    // No filter is implemented, so every value but the initial one is rejected.
    let set_filter = |call: &Call| {
        if call.string(0)? != "none" {
            call.dom.report_css_feature("the filter of a canvas context", CssLocation::Script);
        }
        Ok(())
    };
    interface.accessor("filter", |_| Ok("none"), set_filter)?;
    for (name, field, is_valid) in NUMBERS {
        interface.accessor(
            name,
            move |call| Ok(*field(&mut context(call)?.state)),
            move |call| {
                let (value, state) = (call.number(0)?, &mut context(call)?.state);
                Ok(if value.is_finite() && is_valid(value) {
                    *field(state) = value
                })
            },
        )?;
    }
    for (index, name) in ["fillStyle", "strokeStyle"].into_iter().enumerate() {
        let get = move |call: &Call| match { context(call)?.state.brushes[index].clone() } {
            Brush::Paint(Paint::Solid(color)) => color_text(color).to_js(call),
            brush @ Brush::Gradient(_) => call.create("CanvasGradient", brush).map(Value::from),
            brush @ (Brush::Paint(_) | Brush::TaintedPattern(_)) => {
                call.create("CanvasPattern", brush).map(Value::from)
            }
        };
        interface.accessor(name, get, move |call| {
            let value = call.arg(0);
            let brush = Platform::data_of::<Brush>(&value).cloned().map_or_else(
                || Ok::<_, rquickjs::Error>(color(&value)?.map(|it| Brush::Paint(Paint::Solid(it)))),
                |it| Ok(Some(it)),
            )?;
            if let Some(brush) = brush {
                let mut context = context(call)?;
                context.is_tainted |= matches!(brush, Brush::TaintedPattern(_));
                context.state.brushes[index] = brush;
            }
            Ok(())
        })?;
    }
    keyword(
        &interface,
        "lineCap",
        CAPS,
        |state| state.line.start_cap,
        |state, cap| (state.line.start_cap, state.line.end_cap) = (cap, cap),
    )?;
    keyword(&interface, "lineJoin", JOINS, |state| state.line.join, |state, join| state.line.join = join)?;
    keyword(
        &interface,
        "globalCompositeOperation",
        OPERATIONS,
        |state| state.blend,
        |state, blend| state.blend = blend,
    )?;
    interface
        .accessor(
            "globalAlpha",
            |call| Ok((f64::from(context(call)?.state.alpha) * 1e6).round() / 1e6),
            |call| {
                let (alpha, state) = (call.number(0)? as f32, &mut context(call)?.state);
                Ok(if (0.0..=1.0).contains(&alpha) {
                    state.alpha = alpha
                })
            },
        )?
        .accessor(
            "shadowColor",
            |call| Ok(color_text(context(call)?.state.shadow.color)),
            |call| color(&call.arg(0))?.map_or(Ok(()), |color| Ok(context(call)?.state.shadow.color = color)),
        )?
        .method("getLineDash", 0, |call| Ok(context(call)?.state.line.dash_pattern.to_vec()))?
        .method("setLineDash", 1, |call| {
            let dashes = call.sequence(&call.arg(0))?.iter().map(engine::to_number).collect::<Result<Vec<_>>>()?;
            let (line, total) = (&mut context(call)?.state.line, dashes.iter().sum::<f64>());
            if total.is_finite() && dashes.iter().all(|&dash| dash >= 0.0) {
                // A pattern too fine to see would take for ever to cut.
                line.dash_pattern = dashes.repeat(if total < 0.01 { 0 } else { 1 + dashes.len() % 2 }).into();
            }
            Ok(())
        })?
        .method("createLinearGradient", 4, gradient(|[x0, y0, x1, y1]| Gradient::new_linear((x0, y0), (x1, y1))))?
        .method(
            "createRadialGradient",
            6,
            gradient(|[x0, y0, r0, x1, y1, r1]| {
                Gradient::new_two_point_radial((x0, y0), r0 as f32, (x1, y1), r1 as f32)
            }),
        )?
        .method(
            "createConicGradient",
            3,
            gradient(|[start, x, y]| {
                let start = (start as f32).rem_euclid(TAU);
                Gradient::new_sweep((x, y), start, start + TAU).with_extend(peniko::Extend::Repeat)
            }),
        )?;
    Ok(())
}
