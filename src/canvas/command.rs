//! The entries of a canvas's command buffer.

use std::sync::Arc;

use kurbo::{Affine, BezPath, Circle, Rect, Stroke, Vec2};
use peniko::color::Rgba8;
use peniko::{BlendMode, Color, Compose, Fill, FontData, Gradient, ImageSampler};
use vello_cpu::Glyph;

use super::Bitmap;

#[derive(Clone)]
pub struct GlyphRun {
    pub font: FontData,
    pub size: f32,
    pub coords: Arc<[i16]>,
    pub glyphs: Vec<Glyph>,
}

/// Its baseline starts at the origin.
#[derive(Default)]
pub struct ShapedText {
    pub runs: Vec<GlyphRun>,
    pub width: f64,
    pub ascent: f64,
    pub descent: f64,
}

impl ShapedText {
    pub fn glyph_count(&self) -> usize {
        self.runs.iter().map(|run| run.glyphs.len()).sum()
    }
}

#[derive(Clone)]
pub enum Geometry {
    Path(BezPath, Fill),
    Rect(Rect),
    Circle(Circle),
    Text(Arc<ShapedText>),
}

#[derive(Clone)]
pub enum Paint {
    Solid(Color),
    Gradient(Arc<Gradient>),
    Image(Bitmap, ImageSampler),
}

/// A region in the canvas's pixels, inside any that were set before it.
pub struct Clip {
    pub path: BezPath,
    pub rule: Fill,
    pub outer: Option<Arc<Clip>>,
}

/// A script that never restores makes a chain of any length, which must not be dropped by recursion.
impl Drop for Clip {
    fn drop(&mut self) {
        while let Some(mut outer) = self.outer.take().and_then(Arc::into_inner) {
            self.outer = outer.outer.take();
        }
    }
}

#[derive(Clone, Copy)]
pub struct Shadow {
    pub color: Color,
    pub blur: f64,
    pub offset: Vec2,
}

/// How a shape is painted.
#[derive(Clone)]
pub struct Style {
    pub paint: Paint,
    /// From the paint's space to the canvas's pixels.
    pub paint_transform: Affine,
    pub alpha: f32,
    pub blend: BlendMode,
    pub clip: Option<Arc<Clip>>,
    pub shadow: Option<Shadow>,
}

impl Style {
    pub fn solid(color: Color) -> Self {
        let (paint_transform, blend) = (Affine::IDENTITY, BlendMode::default());
        Self { paint: Paint::Solid(color), paint_transform, alpha: 1.0, blend, clip: None, shadow: None }
    }

    /// Whether it changes even the pixels that the shape does not touch.
    pub fn reaches_all(&self) -> bool {
        matches!(
            self.blend.compose,
            Compose::Copy | Compose::SrcIn | Compose::SrcOut | Compose::DestIn | Compose::DestAtop
        )
    }

    /// An image's alpha needs a layer, where other paints take it into their colours.
    pub fn alpha_of_image(&self) -> Option<f32> {
        Some(self.alpha).filter(|&alpha| alpha < 1.0 && matches!(self.paint, Paint::Image(..)))
    }

    /// The colour, if nothing but a colour and perhaps a shadow is involved.
    #[inline]
    pub fn as_plain_color(&self) -> Option<Color> {
        let is_plain = self.clip.is_none() && self.blend == BlendMode::default();
        match self.paint {
            Paint::Solid(color) if is_plain => Some(color.multiply_alpha(self.alpha)),
            _ => None,
        }
    }
}

#[derive(Clone)]
pub struct Drawing {
    pub geometry: Geometry,
    pub transform: Affine,
    pub stroke: Option<Stroke>,
    pub style: Style,
}

impl Drawing {
    /// Its shadow before the blur. An image is left for the rasteriser to tint.
    pub fn silhouette(&self, Shadow { color, offset, .. }: Shadow) -> Self {
        let mut shape = self.clone();
        shape.transform = shape.transform.then_translate(offset);
        shape.style.paint_transform = shape.style.paint_transform.then_translate(offset);
        match &mut shape.style.paint {
            Paint::Solid(own) => *own = color.multiply_alpha(own.components[3]),
            Paint::Gradient(gradient) => {
                for stop in Arc::make_mut(gradient).stops.iter_mut() {
                    stop.color = color.multiply_alpha(stop.color.components[3]).into();
                }
            }
            Paint::Image(..) => {}
        }
        shape
    }
}

/// The blurred shadow of a disc or an upright box, in pixels.
#[derive(Clone, Copy)]
pub struct Glow {
    pub corner: [f32; 2],
    pub size: [f32; 2],
    pub is_round: bool,
    pub blur: f32,
}

/// Particles, tiles and labels are most of what demos draw, so they have small entries of their own, in pixels.
pub(super) enum Command {
    Disc {
        centre: [f32; 2],
        radius: f32,
        color: Color,
    },
    Box {
        edges: [f32; 4],
        color: Color,
    },
    Glow {
        shape: Glow,
        color: Rgba8,
    },
    /// Upright, and in one colour.
    Text {
        text: Arc<ShapedText>,
        origin: [f32; 2],
        scale: f32,
        color: Rgba8,
    },
    /// Replaces a rectangle with the bitmap's pixels, which are `offset` away, or with nothing.
    Replace {
        edges: [u16; 4],
        with: Option<(Bitmap, [i32; 2])>,
    },
    Draw(Box<Drawing>),
}
