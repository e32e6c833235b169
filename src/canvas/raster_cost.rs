//! Estimates how long rasterizing takes on a CPU, for the virtual clock. All rates are in nanoseconds.

use std::time::Duration;

use anyrender::Scene;
use anyrender::recording::RenderCommand;
use kurbo::{Affine, BezPath, PathEl, Rect, Shape, Size, Stroke};
use peniko::BlendMode;

use super::command::{Command, Drawing, Geometry, Paint};
use super::{Commit, Content, masks};

const PER_DIRECT_SHAPE: f64 = 50.0;
const PER_DIRECT_PIXEL: f64 = 1.0;
const PER_CACHED_GLYPH: f64 = 150.0;
const PER_GLYPH: f64 = 1_000.0;
const PER_PATH: f64 = 300.0;
const PER_PATH_SEGMENT: f64 = 60.0;
/// For each pixel of an outline's length.
const PER_EDGE_PIXEL: f64 = 6.0;
const PER_SOLID_PIXEL: f64 = 0.1;
/// For a pixel that samples a gradient or an image, or is blended through a layer.
const PER_SAMPLED_PIXEL: f64 = 1.0;
const PER_BLURRED_PIXEL: f64 = 14.0;
/// A blur reaches this many standard deviations from its shape.
const BLUR_REACH: f64 = 3.0;

impl Commit {
    /// The raster time of this commit. A canvas's drawings count only in the first commit that includes them.
    pub fn take_raster_cost(&self) -> Duration {
        let viewport = Rect::new(0.0, 0.0, self.viewport.width.into(), self.viewport.height.into());
        let mut total = Duration::ZERO;
        for layer in &self.layers {
            match &layer.content {
                Content::Scene(scene, bitmaps, _) => {
                    total += estimate_scene(scene, viewport);
                    total += bitmaps.iter().map(|bitmap| bitmap.take_raster_cost()).sum::<Duration>();
                }
                Content::Canvas(bitmap) => total += bitmap.take_raster_cost(),
                Content::Shader(_) => total += to_duration(viewport.area() * PER_SAMPLED_PIXEL),
            }
        }
        total
    }
}

/// The time to play `commands` on a canvas of `size`, with that of the canvases that they draw from.
pub(super) fn estimate_commands(commands: &[Command], size: Size) -> Duration {
    let canvas = size.to_rect();
    let mut nanos = 0.0;
    let mut sources = Duration::ZERO;
    for command in commands {
        nanos += estimate_command(command, canvas);
        if let Command::Draw(drawing) = command
            && let Paint::Image(source, _) = &drawing.style.paint
        {
            sources += source.take_raster_cost();
        }
    }
    to_duration(nanos) + sources
}

fn estimate_command(command: &Command, canvas: Rect) -> f64 {
    let estimate_direct = |area: f32| PER_DIRECT_SHAPE + f64::from(area).min(canvas.area()) * PER_DIRECT_PIXEL;
    match command {
        Command::Disc { radius, .. } => estimate_direct(4.0 * radius * radius),
        Command::Box { edges: [left, top, right, bottom], .. } => {
            estimate_direct((right - left) * (bottom - top) / 4.0)
        }
        Command::Glow { shape, .. } => {
            let [width, height] = shape.size.map(|side| side + shape.blur * BLUR_REACH as f32);
            estimate_direct(width * height)
        }
        Command::Text { text, .. } => text.glyph_count() as f64 * PER_CACHED_GLYPH,
        Command::Replace { edges: [left, top, right, bottom], .. } => {
            f64::from(right - left) * f64::from(bottom - top) * PER_SOLID_PIXEL
        }
        Command::Draw(drawing) => estimate_drawing(drawing, canvas),
    }
}

fn estimate_drawing(Drawing { geometry, transform, stroke, style }: &Drawing, canvas: Rect) -> f64 {
    let outline = match geometry {
        Geometry::Path(path, _) => Outline::from_path(path),
        Geometry::Rect(rect) => Outline::from_bounds(*rect),
        Geometry::Circle(circle) => Outline::from_bounds(circle.bounding_box()),
        Geometry::Text(text) => Outline::from_bounds(Rect::new(0.0, -text.ascent, text.width, text.descent)),
    };
    let is_solid = matches!(style.paint, Paint::Solid(_)) && style.blend == BlendMode::default();
    let mut nanos = outline.estimate(*transform, stroke.as_ref(), is_solid, canvas);
    if let Geometry::Text(text) = geometry {
        nanos += text.glyph_count() as f64 * PER_GLYPH;
    }
    if style.reaches_all() {
        nanos += canvas.area() * PER_SAMPLED_PIXEL;
    }
    if let Some(shadow) = style.shadow {
        // A canvas's `shadowBlur` is two standard deviations.
        let margin = shadow.blur.min(masks::MAX_BLUR * 8.0) / 2.0 * BLUR_REACH;
        let blurred = (transform.transform_rect_bbox(outline.bounds) + shadow.offset).inflate(margin, margin);
        let rate = if shadow.blur > 0.0 { PER_BLURRED_PIXEL } else { PER_SAMPLED_PIXEL };
        nanos += blurred.intersect(canvas.inflate(margin, margin)).area() * rate;
    }
    nanos
}

fn estimate_scene(scene: &Scene, viewport: Rect) -> Duration {
    let is_solid = |brush: &anyrender::Paint| matches!(brush, anyrender::Paint::Solid(_));
    let mut nanos = viewport.area() * PER_SOLID_PIXEL;
    for command in &scene.commands {
        nanos += match command {
            RenderCommand::Fill(fill) => {
                Outline::from_path(&fill.shape).estimate(fill.transform, None, is_solid(&fill.brush), viewport)
            }
            RenderCommand::Stroke(stroke) => Outline::from_path(&stroke.shape).estimate(
                stroke.transform,
                Some(&stroke.style),
                is_solid(&stroke.brush),
                viewport,
            ),
            RenderCommand::PushLayer(layer) => {
                Outline::from_path(&layer.clip).estimate(layer.transform, None, false, viewport)
            }
            RenderCommand::PushClipLayer(layer) => {
                Outline::from_path(&layer.clip).estimate(layer.transform, None, true, viewport)
            }
            RenderCommand::PopLayer => 0.0,
            RenderCommand::GlyphRun(run) => run.glyphs.len() as f64 * PER_GLYPH,
            RenderCommand::BoxShadow(shadow) => {
                let margin = shadow.std_dev * BLUR_REACH;
                let bounds = shadow.transform.transform_rect_bbox(shadow.rect.inflate(margin, margin));
                let rate = if super::box_shadows::is_cacheable(shadow) { PER_SAMPLED_PIXEL } else { PER_BLURRED_PIXEL };
                bounds.intersect(viewport).area() * rate
            }
        };
    }
    to_duration(nanos)
}

/// The measures of a shape that its cost depends on, before its transform.
struct Outline {
    bounds: Rect,
    length: f64,
    segment_count: usize,
}

impl Outline {
    fn from_bounds(bounds: Rect) -> Self {
        Self { bounds, length: bounds.perimeter(0.0), segment_count: 4 }
    }

    /// Curves count as their chords.
    fn from_path(path: &BezPath) -> Self {
        let mut length = 0.0;
        for pair in path.elements().windows(2) {
            if let (Some(start), Some(end)) = (pair[0].end_point(), pair[1].end_point())
                && !matches!(pair[1], PathEl::MoveTo(_))
            {
                length += start.distance(end);
            }
        }
        Self { bounds: path.control_box(), length, segment_count: path.elements().len() }
    }

    /// Only the part within `target` is rasterized.
    fn estimate(&self, transform: Affine, stroke: Option<&Stroke>, is_solid: bool, target: Rect) -> f64 {
        let scale = transform.determinant().abs().sqrt();
        let stroke_width = stroke.map_or(0.0, |stroke| stroke.width * scale);
        let bounds = transform.transform_rect_bbox(self.bounds).inflate(stroke_width / 2.0, stroke_width / 2.0);
        let visible = bounds.intersect(target);
        let visible_share = if visible.is_zero_area() { 0.0 } else { visible.perimeter(0.0) / bounds.perimeter(0.0) };
        let length = self.length * scale * visible_share;
        let side_count = if stroke.is_some() { 2.0 } else { 1.0 };
        let area = if stroke.is_some() { length * stroke_width } else { visible.area() };
        let pixel_rate = if is_solid { PER_SOLID_PIXEL } else { PER_SAMPLED_PIXEL };
        let edges = side_count * (self.segment_count as f64 * PER_PATH_SEGMENT + length * PER_EDGE_PIXEL);
        let nanos = PER_PATH + edges + area.min(visible.area()) * pixel_rate;
        // The rasterizer skips a shape whose coordinates are not finite.
        if nanos.is_finite() { nanos } else { PER_PATH }
    }
}

fn to_duration(nanos: f64) -> Duration {
    Duration::from_nanos(nanos as u64)
}
