//! Gives drawings to the general rasteriser, vello_cpu.

use std::sync::{Arc, LazyLock};

use kurbo::{Affine, BezPath, Rect, Shape, Stroke};
use peniko::{BlendMode, Fill, ImageQuality, ImageSampler};
use vello_common::filter_effects::{EdgeMode, Filter, FilterPrimitive};
use vello_common::paint::{Tint, TintMode};
use vello_cpu::{Image, ImageSource, Pixmap, RasterizerSettings, RenderContext, Resources, TargetInit};

use super::command::{Clip, Drawing, Geometry, Paint, Shadow};
use super::{TOLERANCE, reach};

/// A shadow is drawn in a layer that is larger than the canvas by its blur.
const MAX_SHADOW_BLUR: f32 = 500.0;

/// Drawings that have been given to the general rasteriser, and are not yet in the pixels.
pub struct Batch {
    context: RenderContext,
    /// It starts with a copy of the pixels, as blending with them needs.
    pub has_backdrop: bool,
    /// The outermost first.
    clips: Vec<Arc<Clip>>,
}

fn is_within_reach(geometry: &Geometry, stroke: Option<&Stroke>, transform: Affine) -> bool {
    let holds_stroke = |path: &BezPath| stroke.is_none_or(|stroke| reach::holds_stroke(path, stroke, transform));
    let holds_outline = |rect: Rect| stroke.is_none() || holds_stroke(&rect.to_path(TOLERANCE));
    match geometry {
        Geometry::Path(path, _) => reach::holds_fill(path, transform) && holds_stroke(path),
        Geometry::Rect(rect) => rect.is_finite() && holds_outline(*rect),
        Geometry::Circle(circle) => {
            reach::holds_rect(circle.bounding_box(), transform) && holds_outline(circle.bounding_box())
        }
        Geometry::Text(text) => {
            text.runs.iter().all(|run| reach::holds_glyphs(run.size, transform)) && holds_outline(Rect::ZERO)
        }
    }
}

fn outline_of(clip: &Clip) -> &BezPath {
    static NOTHING: LazyLock<BezPath> = LazyLock::new(BezPath::new);
    if reach::holds_fill(&clip.path, Affine::IDENTITY) { &clip.path } else { &NOTHING }
}

impl Batch {
    pub fn new(pixels: &Pixmap, has_backdrop: bool) -> Self {
        let mut batch =
            Self { context: RenderContext::new(pixels.width(), pixels.height()), has_backdrop, clips: Vec::new() };
        if has_backdrop {
            batch.draw_pixels(pixels.clone(), Affine::IDENTITY);
        }
        batch
    }

    pub fn finish(mut self, pixels: &mut Pixmap, resources: &mut Resources) {
        self.set_clip(None);
        self.context.flush();
        let over = RasterizerSettings { target_init: TargetInit::SrcOver, ..Default::default() };
        let settings = if self.has_backdrop { RasterizerSettings::default() } else { over };
        self.context.render_with(pixels, resources, settings);
    }

    /// `transform` moves them by whole pixels.
    pub fn draw_pixels(&mut self, mut pixels: Pixmap, transform: Affine) {
        self.set_clip(None);
        pixels.set_may_have_transparency(true);
        let (context, bounds) = (&mut self.context, Rect::new(0.0, 0.0, pixels.width().into(), pixels.height().into()));
        let sampler = ImageSampler::default().with_quality(ImageQuality::Low);
        context.set_paint(Image { image: ImageSource::Pixmap(Arc::new(pixels)), sampler });
        context.set_blend_mode(BlendMode::default());
        context.set_transform(transform);
        context.reset_paint_transform();
        context.fill_rect(&bounds);
    }

    pub fn draw(&mut self, drawing: &Drawing, resources: &mut Resources) {
        if let Some(shadow) = drawing.style.shadow {
            self.cast(drawing, shadow, resources);
        }
        let style = &drawing.style;
        self.set_clip(style.clip.clone());
        let layer_alpha = style.alpha_of_image();
        if style.reaches_all() || layer_alpha.is_some() {
            self.context.push_layer(None, Some(style.blend), layer_alpha, None, None);
            self.paint(drawing, BlendMode::default(), resources);
            self.context.pop_layer();
        } else {
            self.paint(drawing, style.blend, resources);
        }
    }

    fn cast(&mut self, drawing: &Drawing, shadow: Shadow, resources: &mut Resources) {
        let style = &drawing.style;
        // An ordinary clip would cut the shape before it is blurred, so each is a layer here.
        self.set_clip(None);
        self.context.reset_transform();
        self.context.push_layer(None, Some(style.blend), style.alpha_of_image(), None, None);
        let clips: Vec<_> = std::iter::successors(style.clip.as_deref(), |clip| clip.outer.as_deref()).collect();
        for clip in &clips {
            self.context.set_fill_rule(clip.rule);
            self.context.push_clip_layer(outline_of(clip));
        }
        let std_deviation = (shadow.blur as f32).min(MAX_SHADOW_BLUR) / 2.0;
        let blur = FilterPrimitive::GaussianBlur { std_deviation, edge_mode: EdgeMode::None };
        self.context.push_layer(None, None, None, None, (std_deviation > 0.0).then(|| Filter::from_primitive(blur)));
        self.context.set_tint(Some(Tint { color: shadow.color, mode: TintMode::AlphaMask }));
        self.paint(&drawing.silhouette(shadow), BlendMode::default(), resources);
        self.context.reset_tint();
        (0..clips.len() + 2).for_each(|_| self.context.pop_layer());
    }

    fn paint(&mut self, drawing: &Drawing, blend: BlendMode, resources: &mut Resources) {
        let (Drawing { geometry, transform, stroke, style }, context) = (drawing, &mut self.context);
        if !is_within_reach(geometry, stroke.as_ref(), *transform) {
            return;
        }
        context.set_blend_mode(blend);
        match &style.paint {
            Paint::Solid(color) => context.set_paint(color.multiply_alpha(style.alpha)),
            Paint::Gradient(gradient) => context.set_paint((**gradient).clone().multiply_alpha(style.alpha)),
            Paint::Image(bitmap, sampler) => {
                context.set_paint(Image { image: ImageSource::Pixmap(bitmap.pixels()), sampler: *sampler })
            }
        }
        context.set_transform(*transform);
        context.set_paint_transform(transform.inverse() * style.paint_transform);
        context.set_fill_rule(if let Geometry::Path(_, rule) = geometry { *rule } else { Fill::NonZero });
        stroke.iter().for_each(|stroke| context.set_stroke(stroke.clone()));

        let mut outline = |path| if stroke.is_some() { context.stroke_path(path) } else { context.fill_path(path) };
        let circle;
        match geometry {
            Geometry::Path(path, _) => outline(path),
            Geometry::Circle(shape) => {
                circle = shape.to_path(TOLERANCE / transform.determinant().abs().sqrt());
                outline(&circle);
            }
            Geometry::Rect(rect) if stroke.is_some() => context.stroke_rect(rect),
            Geometry::Rect(rect) => context.fill_rect(rect),
            Geometry::Text(text) => {
                for run in &text.runs {
                    let builder =
                        context.glyph_run(resources, &run.font).font_size(run.size).normalized_coords(&run.coords);
                    let glyphs = run.glyphs.iter().copied();
                    // A glyph that the font cannot draw is left out.
                    _ = if stroke.is_some() { builder.stroke_glyphs(glyphs) } else { builder.fill_glyphs(glyphs) };
                }
            }
        }
    }

    fn set_clip(&mut self, clip: Option<Arc<Clip>>) {
        let (mut kept, mut added) = (0, Vec::new());
        for clip in std::iter::successors(clip, |clip| clip.outer.clone()) {
            if let Some(index) = self.clips.iter().rposition(|other| Arc::ptr_eq(other, &clip)) {
                kept = index + 1;
                break;
            }
            added.push(clip);
        }
        self.clips.drain(kept..).for_each(|_| self.context.pop_clip());
        for clip in added.into_iter().rev() {
            self.context.reset_transform();
            self.context.set_fill_rule(clip.rule);
            self.context.push_clip_path(outline_of(&clip));
            self.clips.push(clip);
        }
    }
}
