//! What a frame hands over to be shown: a list of layers, before and after rasterising.

use std::sync::Arc;

use kurbo::{Affine, Rect};
use peniko::{ImageSampler, color::palette::css::WHITE};
use vello_cpu::{Image, ImageSource, Pixmap, RenderContext, Resources};

use super::motion::{self, Motion, Pose};
use super::{Bitmap, Shading, Viewport};
use crate::time::PageTime;

#[derive(Clone)]
pub enum Content {
    /// A recorded painting of the whole viewport. A brush that names resource `n` means the `n`th bitmap.
    Scene(anyrender::Scene, Vec<Bitmap>, Vec<Motion>),
    Canvas(Bitmap),
    /// It covers the viewport.
    Shader(Shading),
}

#[derive(Clone)]
pub struct Layer<C = Content> {
    pub content: C,
    /// From the content's pixels to the viewport's.
    pub transform: Affine,
    pub opacity: f32,
}

impl<C> Layer<C> {
    pub fn new(content: C) -> Self {
        Self { content, transform: Affine::IDENTITY, opacity: 1.0 }
    }

    /// Other content in the same place.
    pub fn with<D>(&self, content: D) -> Layer<D> {
        Layer { content, transform: self.transform, opacity: self.opacity }
    }
}

/// Layers from back to front, over white.
#[derive(Clone)]
pub struct Commit<C = Content> {
    pub viewport: Viewport,
    pub layers: Vec<Layer<C>>,
}

impl Commit {
    /// Those of the parts that move, layer after layer, at `time` or with none as they were painted.
    pub fn poses(&self, time: Option<PageTime>) -> Vec<Pose> {
        let poses = |layer: &Layer| match &layer.content {
            Content::Scene(_, _, motions) => motion::poses(motions, time),
            Content::Canvas(_) | Content::Shader(_) => Vec::new(),
        };
        self.layers.iter().flat_map(poses).collect()
    }
}

/// A commit whose layers have been rasterised.
pub type Picture = Commit<Arc<Pixmap>>;

impl Picture {
    /// Composites the layers as the window's shader does, with no GPU.
    pub fn flatten(&self) -> Pixmap {
        let bounds = |width: u16, height: u16| Rect::new(0.0, 0.0, width.into(), height.into());
        let Viewport { width, height, .. } = self.viewport;
        let mut context = RenderContext::new(width, height);
        context.set_paint(WHITE);
        context.fill_rect(&bounds(width, height));
        for Layer { content, transform, opacity } in &self.layers {
            context.push_opacity_layer(*opacity);
            context.set_transform(*transform);
            context.set_paint(Image { image: ImageSource::Pixmap(content.clone()), sampler: ImageSampler::default() });
            context.fill_rect(&bounds(content.width(), content.height()));
            context.pop_layer();
        }
        context.flush();
        let mut pixels = Pixmap::new(width, height);
        context.render(&mut pixels, &mut Resources::new());
        pixels
    }
}
