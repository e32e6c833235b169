//! Keeps from the rasteriser what it would cut into more pieces than memory holds. Browsers leave such shapes out too.

use anyrender::Scene;
use anyrender::recording::RenderCommand;
use kurbo::{Affine, BezPath, PathEl, Rect, Stroke};

/// In pixels from the corner.
const MAX_REACH: f64 = 1e10;
const MAX_DASHES: f64 = 1e6;
const MAX_GLYPH_SIZE: f64 = 1e5;

/// `wanted`, unless that would cut a curve of this `size` into endless pieces.
pub fn tolerance(wanted: f64, size: f64) -> f64 {
    wanted.max(size * 1e-9)
}

fn scale_of(transform: Affine) -> f64 {
    transform.as_coeffs()[..4].iter().map(|coefficient| coefficient.abs()).sum()
}

pub fn holds_rect(rect: Rect, transform: Affine) -> bool {
    let edges = [rect, transform.transform_rect_bbox(rect)].into_iter().flat_map(|it| [it.x0, it.y0, it.x1, it.y1]);
    transform.is_finite() && edges.map(f64::abs).all(|edge| edge < MAX_REACH)
}

/// Straight edges are filled as they are, however long.
pub fn holds_fill(path: &BezPath, transform: Affine) -> bool {
    let is_straight = || !path.elements().iter().any(|it| matches!(it, PathEl::QuadTo(..) | PathEl::CurveTo(..)));
    path.is_finite() && (holds_rect(path.control_box(), transform) || (transform.is_finite() && is_straight()))
}

pub fn holds_stroke(path: &BezPath, stroke: &Stroke, transform: Affine) -> bool {
    let points: Vec<_> =
        path.elements().iter().filter(|_| !stroke.dash_pattern.is_empty()).filter_map(PathEl::end_point).collect();
    let bounds = path.control_box();
    let length =
        || points.windows(2).map(|pair| pair[0].distance(pair[1])).sum::<f64>() + bounds.width() + bounds.height();
    let has_few_dashes = points.is_empty() || length() / stroke.dash_pattern.iter().sum::<f64>() < MAX_DASHES;
    path.is_finite() && holds_rect(bounds.inflate(stroke.width, stroke.width), transform) && has_few_dashes
}

pub fn holds_glyphs(size: f32, transform: Affine) -> bool {
    f64::from(size) * scale_of(transform) < MAX_GLYPH_SIZE && holds_rect(Rect::ZERO, transform)
}

/// A clip that is out of reach lets nothing through.
pub fn limit(scene: &mut Scene) {
    let limit_clip = |clip: &mut BezPath, transform: &mut Affine| {
        if !holds_fill(clip, *transform) {
            (*clip, *transform) = (BezPath::new(), Affine::IDENTITY);
        }
        true
    };
    scene.commands.retain_mut(|command| match command {
        RenderCommand::PushLayer(it) => limit_clip(&mut it.clip, &mut it.transform),
        RenderCommand::PushClipLayer(it) => limit_clip(&mut it.clip, &mut it.transform),
        RenderCommand::PopLayer => true,
        RenderCommand::Fill(it) => holds_fill(&it.shape, it.transform),
        RenderCommand::Stroke(it) => holds_stroke(&it.shape, &it.style, it.transform),
        RenderCommand::GlyphRun(it) => holds_glyphs(it.font_size, it.transform),
        RenderCommand::BoxShadow(it) => holds_rect(it.rect.inflate(it.std_dev, it.std_dev), it.transform),
    });
}
