//! Crops images that are too large for the rasterizer, whose dimensions are 16-bit, to the part that is drawn.

use std::sync::Arc;

use anyrender::recording::RenderCommand;
use anyrender::{Paint, Scene};
use kurbo::{Affine, Rect};
use peniko::{Blob, Extend, ImageData, ImageSampler};

/// An image with a longer side than this, in pixels, is cropped before it is drawn.
pub const MAX_IMAGE_SIDE: u32 = 32_767;
/// A longer visible range than this is subsampled.
const MAX_SAMPLE_COUNT: f64 = 8192.0;
const BYTES_PER_PIXEL: usize = 4;

/// The source columns, or rows, of a cropped image.
struct AxisSamples {
    start: f64,
    step: f64,
    indexes: Vec<usize>,
}

impl AxisSamples {
    fn new(length: u32, visible_start: f64, visible_end: f64, extend: Extend) -> Self {
        if length <= MAX_IMAGE_SIDE {
            return Self { start: 0.0, step: 1.0, indexes: (0..length as usize).collect() };
        }
        // Bilinear filtering reads one pixel beyond each edge.
        let start = visible_start.floor() - 1.0;
        let visible_length = (visible_end.ceil() + 1.0 - start).max(1.0);
        let sample_count = visible_length.min(MAX_SAMPLE_COUNT);
        let step = visible_length / sample_count;
        let get_source_index = |sample: usize| {
            let position = (start + (sample as f64 + 0.5) * step).floor();
            let wrapped = if extend == Extend::Pad { position } else { position.rem_euclid(length.into()) };
            (wrapped as usize).min(length as usize - 1)
        };
        Self { start, step, indexes: (0..sample_count as usize).map(get_source_index).collect() }
    }
}

/// Returns a copy of `image` that covers `visible`, which is in the pixels of `image`, and the transform from the
/// copy's pixels to those of `image`.
pub fn crop_image(image: &ImageData, visible: Rect, sampler: ImageSampler) -> (ImageData, Affine) {
    let columns = AxisSamples::new(image.width, visible.x0, visible.x1, sampler.x_extend);
    let rows = AxisSamples::new(image.height, visible.y0, visible.y1, sampler.y_extend);
    let (source, _) = image.data.data().as_chunks::<BYTES_PER_PIXEL>();
    let mut pixels = Vec::with_capacity(columns.indexes.len() * rows.indexes.len());
    for row in &rows.indexes {
        pixels.extend(columns.indexes.iter().map(|column| source[row * image.width as usize + column]));
    }
    let cropped = ImageData {
        data: Blob::new(Arc::new(pixels.into_flattened())),
        width: columns.indexes.len() as u32,
        height: rows.indexes.len() as u32,
        ..*image
    };
    (cropped, Affine::new([columns.step, 0.0, 0.0, rows.step, columns.start, rows.start]))
}

/// Crops each image in `scene` that exceeds `MAX_IMAGE_SIDE` to its part inside `viewport`.
pub(super) fn crop_large_images(scene: &mut Scene, viewport: Rect) {
    for command in &mut scene.commands {
        if let RenderCommand::Fill(fill) = command
            && let Paint::Image(brush) = &mut fill.brush
            && brush.image.width.max(brush.image.height) > MAX_IMAGE_SIDE
        {
            let brush_transform = fill.brush_transform.unwrap_or_default();
            let filled = fill.transform.inverse().transform_rect_bbox(viewport).intersect(fill.shape.control_box());
            let visible = brush_transform.inverse().transform_rect_bbox(filled);
            let (cropped, to_source) = crop_image(&brush.image, visible, brush.sampler);
            brush.image = cropped;
            fill.brush_transform = Some(brush_transform * to_source);
        }
    }
}
