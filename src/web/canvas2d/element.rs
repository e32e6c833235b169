//! The canvas element: its size, and its place in the page's picture.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

use anyrender::{Paint, PaintScene, ResourceId, Scene};
use kurbo::Affine;
use peniko::{Fill, ImageBrush, ImageQuality, ImageSampler};

use super::context::{Context, Handle};
use super::costs::charge_encoding;
use super::encoding::encode_data_url;
use super::origin_clean::require_origin_clean;
use crate::canvas::Bitmap;
use crate::event_loop::{Halt, Limit};
use crate::web::bindings::{Call, Realm};
use crate::web::dom::{Dom, NodeId};
use crate::web::engine::Result;
use crate::web::nodes::state_of;

const MAX_SIDE: u32 = 16_384;
const MAX_PIXELS: u32 = 1 << 26;
const SIDES: [(&str, u32); 2] = [("width", 300), ("height", 150)];

/// The canvases that have a context.
#[derive(Default)]
struct Canvases(RefCell<BTreeMap<NodeId, Weak<RefCell<Context>>>>);

fn side(dom: &Dom, canvas: NodeId, (name, default): (&str, u32)) -> u32 {
    let digits = |text: String| text.trim_start().split(|c: char| !c.is_ascii_digit()).next()?.parse().ok();
    dom.attribute(canvas, name).and_then(digits).unwrap_or(default)
}

fn new_context(realm: &Realm, canvas: NodeId) -> Context {
    let [width, height] = SIDES.map(|name| side(&realm.dom, canvas, name));
    if width.max(height) > MAX_SIDE {
        Halt::PastLimit(Limit::CanvasSide, MAX_SIDE as usize).unwind();
    }
    if width * height > MAX_PIXELS {
        Halt::PastLimit(Limit::CanvasArea, MAX_PIXELS as usize).unwind();
    }
    Context::new(width as u16, height as u16)
}

pub fn context_of(realm: &Rc<Realm>, canvas: NodeId) -> Rc<RefCell<Context>> {
    let context = state_of::<RefCell<Context>>(realm, canvas);
    if realm.shared.get::<Canvases>().0.borrow_mut().insert(canvas, Rc::downgrade(&context)).is_none() {
        context.replace(new_context(realm, canvas));
    }
    context
}

/// Setting a canvas's width or height clears it, even to the same value.
pub fn size_changed(realm: &Realm, canvas: NodeId) {
    if let Some(context) = realm.shared.get::<Canvases>().0.borrow().get(&canvas).and_then(Weak::upgrade) {
        context.replace(new_context(realm, canvas));
        if realm.dom.is_in_page(canvas) {
            realm.dom.set_drawing(canvas, Scene::new(), Some(context.borrow().canvas.pixel_size()));
        }
    }
}

pub fn forget_freed(realm: &Realm) {
    realm.shared.get::<Canvases>().0.borrow_mut().retain(|&canvas, _| realm.dom.exists(canvas));
}

/// Call between layout and paint. The scene will refer to the bitmaps by their places in the result.
pub fn draw_canvases(realm: &Realm) -> Vec<Bitmap> {
    let (dom, canvases, mut bitmaps) = (&realm.dom, realm.shared.get::<Canvases>(), Vec::new());
    for (&element, context) in canvases.0.borrow().iter().filter(|&(&element, _)| dom.has_box(element)) {
        let Some(bitmap) = context.upgrade().map(|context| context.borrow_mut().canvas.snapshot()) else { continue };
        let (size, shown, mut scene) = (bitmap.size(), dom.content_size(element) * dom.viewport().scale, Scene::new());
        if !size.is_zero_area() && !shown.is_zero_area() {
            let is_blocky = shown == size || dom.blitz().resolved_style_value(element, "image-rendering") != "auto";
            let sampler =
                ImageSampler::default().with_quality(if is_blocky { ImageQuality::Low } else { ImageQuality::Medium });
            let brush = Paint::Resource(ImageBrush { image: ResourceId::from_ffi(bitmaps.len() as u64), sampler });
            let stretch = Affine::scale_non_uniform(shown.width / size.width, shown.height / size.height);
            scene.fill(Fill::NonZero, Affine::IDENTITY, brush, Some(stretch), &shown.to_rect());
            bitmaps.push(bitmap);
        }
        dom.set_drawing(element, scene, Some(size));
    }
    realm.containment.check_allocation(bitmaps.iter().map(Bitmap::pending_byte_count).sum());
    bitmaps
}

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    let canvas = realm.extend("HTMLCanvasElement")?;
    for (name, default) in SIDES {
        let set = move |call: &Call| {
            Ok(call.dom.set_attribute(
                call.element()?,
                name,
                &u32::try_from(call.long(0)?).unwrap_or(default).to_string(),
            ))
        };
        canvas.accessor(name, move |call| Ok(side(&call.dom, call.element()?, (name, default))), set)?;
    }
    canvas
        .method("getContext", 1, |call| {
            let element = call.element()?;
            let make = || {
                call.create_with(
                    "CanvasRenderingContext2D",
                    Handle { context: context_of(call, element), element },
                    [("canvas", call.this())],
                )
            };
            (call.string(0)? == "2d").then(|| call.platform()?.cached("context", make)).transpose()
        })?
        .method("toDataURL", 0, |call| {
            require_origin_clean(call, &context_of(call, call.element()?).borrow())?;
            let bitmap = context_of(call, call.element()?).borrow_mut().canvas.snapshot();
            charge_encoding(&call.event_loop, &bitmap);
            Ok(encode_data_url(&bitmap, &call.optional_string(0)?.unwrap_or_default(), call.arg(1).as_number()))
        })?;
    Ok(())
}
