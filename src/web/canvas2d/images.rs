//! Drawing images, patterns, and reading and writing pixels.

use std::cell::RefCell;
use std::rc::Rc;

use kurbo::{Affine, Rect, Size, Vec2};
use peniko::{Extend, ImageAlphaType, ImageQuality, ImageSampler};

use super::context::{Brush, Context, context, drawing};
use super::costs::{charge_conversion, charge_readback};
use super::element::context_of;
use super::origin_clean::{is_source_tainted, require_origin_clean};
use crate::canvas::{Bitmap, Canvas, Geometry, Paint, Style, Viewport};
use crate::web::bindings::{Call, Platform, Realm, ToJs};
use crate::web::dom::NodeId;
use crate::web::engine::{self, Object, Result, Value};
use crate::web::nodes::{node_of, state_of};

const MAX_SIDE: f64 = 16_384.0;

/// An image element's pixels, with the id of the image that they are of.
#[derive(Default)]
struct Decoded(RefCell<Option<(Option<u64>, Bitmap)>>);

/// The image or canvas in argument 0. It gives nothing for an image that has not loaded.
fn source(call: &Call) -> Result<Option<Bitmap>> {
    let element = node_of(&call.arg(0)).filter(|&node| matches!(&*call.dom.tag(node), "img" | "canvas"));
    let element = element.ok_or_else(|| call.wrong_type(0, "(HTMLCanvasElement or HTMLImageElement)"))?;
    if call.dom.is(element, "canvas") {
        return Ok(Some(context_of(call, element).borrow_mut().canvas.snapshot())
            .filter(|bitmap| !bitmap.size().is_zero_area()));
    }
    let (decoded, id) = (state_of::<Decoded>(call, element), call.dom.image_id(element));
    let mut decoded = decoded.0.borrow_mut();
    if decoded.as_ref().is_none_or(|(known, _)| *known != id) {
        *decoded = call.dom.image_bitmap(element).map(|bitmap| (id, bitmap));
    }
    Ok(decoded.as_ref().map(|(_, bitmap)| bitmap.clone()))
}

/// Argument 0, if it is an image element that exceeds a bitmap's dimensions.
fn find_large_image(call: &Call) -> Option<NodeId> {
    node_of(&call.arg(0)).filter(|&node| call.dom.is_large_image(node) && call.dom.is(node, "img"))
}

fn sampler(context: &Context) -> ImageSampler {
    ImageSampler::default().with_quality(if context.state.smooth_images {
        ImageQuality::Medium
    } else {
        ImageQuality::Low
    })
}

fn draw_image(call: &Call) -> Result<()> {
    let numbers = (1..call.len().min(9)).map(|index| call.number(index)).collect::<Result<Vec<_>>>()?;
    if !numbers.iter().all(|number| number.is_finite()) {
        return Ok(());
    }
    let large_image = find_large_image(call);
    let bitmap = if large_image.is_none() { source(call)? } else { None };
    let natural_size = large_image.and_then(|image| call.dom.natural_size(image));
    let size = natural_size.map(|[width, height]| Size::new(width.into(), height.into()));
    let Some(whole) = size.or(bitmap.as_ref().map(Bitmap::size)).map(Size::to_rect) else { return Ok(()) };
    let rect = |x, y, width, height| Rect::from_origin_size((x, y), (width, height));
    let (from, to) = match numbers[..] {
        [x, y] => (whole, whole.with_origin((x, y))),
        [x, y, width, height] => (whole, rect(x, y, width, height)),
        [a, b, c, d, x, y, width, height] => (rect(a, b, c, d), rect(x, y, width, height)),
        _ => return Err(call.fail("TypeError", "Valid arities are: [3, 5, 9].")),
    };
    let stretch = Affine::scale_non_uniform(to.width() / from.width(), to.height() / from.height());
    let place = Affine::translate(to.origin().to_vec2()) * stretch * Affine::translate(-from.origin().to_vec2());
    let is_tainted = is_source_tainted(call);
    let context = &mut *drawing(call)?;
    context.is_tainted |= is_tainted;
    let transform = context.state.transform * place;
    let crop = |image| {
        let canvas_bounds = context.canvas.pixel_size().to_rect();
        let visible = transform.inverse().transform_rect_bbox(canvas_bounds).intersect(from.intersect(whole));
        if visible.is_zero_area() { None } else { call.dom.crop_large_image(image, visible) }
    };
    let Some((bitmap, to_source)) = large_image.map_or(bitmap.map(|bitmap| (bitmap, Affine::IDENTITY)), crop) else {
        return Ok(());
    };
    let style =
        Style { paint_transform: transform * to_source, ..context.state.style(Paint::Image(bitmap, sampler(context))) };
    Ok(context.canvas.draw(Geometry::Rect(from.intersect(whole)), transform, None, &style))
}

fn checked_size(call: &Call, first: usize) -> Result<Size> {
    let size = Size::new(call.long(first)?.into(), call.long(first + 1)?.into());
    match size.to_rect().abs().size() {
        Size { width: 0.0, .. } | Size { height: 0.0, .. } => {
            Err(call.fail("IndexSizeError", "The source width or height is 0."))
        }
        size if size.max_side() > MAX_SIDE => Err(call.fail("RangeError", "Out of memory at ImageData creation")),
        _ => Ok(size),
    }
}

fn image_data(call: &Call, size: Size, data: Value) -> Result<Object> {
    call.create_with(
        "ImageData",
        (),
        [("width", size.width.abs().to_js(call)?), ("height", size.height.abs().to_js(call)?), ("data", data)],
    )
}

fn blank_image_data(call: &Call, size: Size) -> Result<Object> {
    image_data(call, size, call.new_built_in("Uint8ClampedArray", vec![(size.area().abs() * 4.0).to_js(call)?])?.into())
}

/// The `ImageData` in argument 0: its size and its array.
fn given_image_data(call: &Call) -> Result<(Size, Value)> {
    let read = |data: &Platform| {
        Some((Size::new(data.slot("width")?.as_number()?, data.slot("height")?.as_number()?), data.slot("data")?))
    };
    Platform::of(&call.arg(0)).and_then(read).ok_or_else(|| call.wrong_type(0, "ImageData"))
}

fn get_image_data(call: &Call) -> Result<Object> {
    let rect = Rect::from_origin_size((f64::from(call.long(0)?), f64::from(call.long(1)?)), checked_size(call, 2)?);
    require_origin_clean(call, &*context(call)?)?;
    let whole = context(call)?.canvas.snapshot();
    charge_readback(&call.event_loop, &whole);
    charge_conversion(&call.event_loop, rect.area());
    let mut part = Canvas::covering(Viewport { width: rect.width() as u16, height: rect.height() as u16, scale: 1.0 });
    let offset = -rect.origin().to_vec2();
    part.replace(whole.size().to_rect() + offset, Some((whole, [offset.x as i32, offset.y as i32])));
    let rgba = (*part.snapshot().pixels()).clone().take_rgba8(ImageAlphaType::Alpha);
    image_data(call, rect.size(), call.typed_array("Uint8ClampedArray", rgba)?.into())
}

fn put_image_data(call: &Call) -> Result<()> {
    let ((size, data), [x, y]) = (given_image_data(call)?, [call.long(1)?, call.long(2)?]);
    let dirty = match call.len() {
        7.. => Rect::from_origin_size((call.number(3)?, call.number(4)?), (call.number(5)?, call.number(6)?)).trunc(),
        _ => size.to_rect(),
    };
    let rgba = engine::bytes_of(&data)?.filter(|rgba| rgba.len() as f64 == size.area() * 4.0);
    let rgba = rgba.ok_or_else(|| call.fail("InvalidStateError", "The source data has been detached."))?;
    charge_conversion(&call.event_loop, size.area());
    let (bitmap, place) =
        (Bitmap::from_rgba(size.width as u16, size.height as u16, rgba), dirty.intersect(size.to_rect()));
    Ok(drawing(call)?.canvas.replace(place + Vec2::new(x.into(), y.into()), Some((bitmap, [x, y]))))
}

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    let construct = |call: &Call| match engine::bytes_of(&call.arg(0))? {
        None => blank_image_data(call, checked_size(call, 0)?),
        Some(rgba) => {
            let width = f64::from(call.long(1)?);
            let size = Some(Size::new(width, rgba.len() as f64 / 4.0 / width))
                .filter(|size| size.height.fract() == 0.0 && size.min_side() > 0.0);
            let size = size.filter(|size| size.max_side() <= MAX_SIDE);
            image_data(
                call,
                size.ok_or_else(|| {
                    call.fail("IndexSizeError", "The input data length is not a multiple of (4 * width).")
                })?,
                call.arg(0),
            )
        }
    };
    realm.constructible("ImageData", None, 2, construct)?.slots(&["width", "height", "data"])?;
    realm.interface("CanvasPattern", None)?;
    realm
        .extend("CanvasRenderingContext2D")?
        .accessor(
            "imageSmoothingEnabled",
            |call| Ok(context(call)?.state.smooth_images),
            |call| Ok(context(call)?.state.smooth_images = call.flag(0)),
        )?
        .method("drawImage", 3, draw_image)?
        .method("getImageData", 4, get_image_data)?
        .method("putImageData", 3, put_image_data)?
        .method("createImageData", 1, |call| {
            blank_image_data(call, if call.len() > 1 { checked_size(call, 0)? } else { given_image_data(call)?.0 })
        })?
        .method("createPattern", 2, |call| {
            if !matches!(call.string_or_empty(1)?.as_str(), "" | "repeat") {
                return Err(call.fail("NotSupportedError", "loopscope's patterns repeat in both directions."));
            }
            if find_large_image(call).is_some() {
                return Err(call.fail("NotSupportedError", "The image is too large for a pattern."));
            }
            let sampler = sampler(&*context(call)?).with_extend(Extend::Repeat);
            let create_brush = if is_source_tainted(call) { Brush::TaintedPattern } else { Brush::Paint };
            source(call)?
                .map(|bitmap| call.create("CanvasPattern", create_brush(Paint::Image(bitmap, sampler))))
                .transpose()
        })?;
    Ok(())
}
