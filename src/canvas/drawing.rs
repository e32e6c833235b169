//! The canvas as a Rust demo draws on it.

use std::sync::Arc;

use image::{ImageError, ImageResult, RgbaImage};
use kurbo::{Affine, Cap, Circle, Point, Rect, Shape, Size, Stroke};
use peniko::{Brush, Color, Fill, Gradient};

use super::{Bitmap, Canvas, Geometry, Paint, Style, TOLERANCE, Text, reach};

/// Pixels to draw with [`Canvas::draw_image`]. Clones are cheap.
#[derive(Clone)]
pub struct Image(Bitmap);

impl Image {
    /// From the bytes of a PNG file, or with the `web` feature of a JPEG, GIF or WebP too.
    ///
    /// # Errors
    ///
    /// If the bytes are none of those, or a side is over 65,535 pixels.
    pub fn decode(bytes: &[u8]) -> ImageResult<Self> {
        let pixels = image::load_from_memory(bytes)?.into_rgba8();
        let too_large = |_| ImageError::Limits(image::error::LimitErrorKind::DimensionError.into());
        let [width, height] = [pixels.width(), pixels.height()].map(|side| u16::try_from(side).map_err(too_large));
        Ok(Self(Bitmap::from_rgba(width?, height?, pixels.into_raw())))
    }

    /// From the colour of each pixel, by its column and row.
    pub fn from_fn(width: u16, height: u16, mut color: impl FnMut(u16, u16) -> Color) -> Self {
        let pixel = |x, y| color(x as u16, y as u16).to_rgba8().to_u8_array().into();
        Self(Bitmap::from_rgba(width, height, RgbaImage::from_fn(width.into(), height.into(), pixel).into_raw()))
    }

    /// In pixels.
    pub fn size(&self) -> Size {
        self.0.size()
    }
}

impl Canvas {
    /// In CSS pixels.
    pub fn size(&self) -> Size {
        self.pixel_size() / self.scale
    }

    /// The middle of the canvas.
    pub fn center(&self) -> Point {
        self.size().to_rect().center()
    }

    /// Replaces everything with one colour. A transparent one lets a shader show through.
    pub fn clear(&mut self, color: Color) {
        self.erase(self.pixel_size().to_rect(), Affine::IDENTITY, None);
        if color.components[3] > 0.0 {
            self.draw(Geometry::Rect(self.pixel_size().to_rect()), Affine::IDENTITY, None, &Style::solid(color));
        }
    }

    /// Fills a shape, such as a [`Circle`], a [`Rect`] or a [`kurbo::BezPath`].
    #[inline]
    pub fn fill(&mut self, shape: impl Shape, brush: impl Into<Brush<Image, Gradient>>) {
        self.draw(geometry_of(shape), self.transform, None, &self.style_of(brush.into()));
    }

    /// Draws the outline of a shape, or a [`kurbo::Line`].
    pub fn stroke(&mut self, shape: impl Shape, width: f64, brush: impl Into<Brush<Image, Gradient>>) {
        let stroke = Stroke::new(width).with_caps(Cap::Round);
        self.draw(geometry_of(shape), self.transform, Some(stroke), &self.style_of(brush.into()));
    }

    /// Fills a batch of shapes, each in its own colour. Small circles and upright rectangles are the fastest.
    pub fn fill_all<S: Shape>(&mut self, shapes: impl IntoIterator<Item = (S, Color)>) {
        let (shapes, mut style) = (shapes.into_iter(), Style::solid(Color::BLACK));
        self.commands.reserve(shapes.size_hint().0.min(super::MAX_COMMANDS));
        for (shape, color) in shapes {
            style.paint = Paint::Solid(color);
            self.draw(geometry_of(shape), self.transform, None, &style);
        }
    }

    /// Draws a line of text, with its baseline at `at`.
    pub fn fill_text(&mut self, text: impl Into<Text>, at: impl Into<Point>, brush: impl Into<Brush<Image, Gradient>>) {
        let (shaped, offset) = text.into().shaped();
        let transform = self.transform * Affine::translate(at.into().to_vec2() + offset);
        self.draw(Geometry::Text(shaped), transform, None, &self.style_of(brush.into()));
    }

    /// Draws an image, stretched to fill `rect`.
    pub fn draw_image(&mut self, image: &Image, rect: Rect) {
        let Size { width, height } = image.size();
        let stretch = Affine::scale_non_uniform(rect.width() / width, rect.height() / height);
        let place = stretch.then_translate(rect.origin().to_vec2());
        self.with_transform(place, |canvas| canvas.fill(image.size().to_rect(), Brush::Image(image.clone())));
    }

    /// Moves, turns or scales all that `draw` draws.
    pub fn with_transform(&mut self, transform: Affine, draw: impl FnOnce(&mut Self)) {
        let outer = self.transform;
        self.transform *= transform;
        draw(self);
        self.transform = outer;
    }

    /// A panic may have left a transform on.
    pub(crate) fn reset_transform(&mut self) {
        self.transform = Affine::scale(self.scale);
    }

    #[inline]
    fn style_of(&self, brush: Brush<Image, Gradient>) -> Style {
        let paint = match brush {
            Brush::Solid(color) => return Style::solid(color),
            Brush::Gradient(gradient) => Paint::Gradient(Arc::new(gradient)),
            Brush::Image(Image(bitmap)) => Paint::Image(bitmap, Default::default()),
        };
        Style { paint, paint_transform: self.transform, ..Style::solid(Color::BLACK) }
    }
}

#[inline]
fn geometry_of(shape: impl Shape) -> Geometry {
    let circle = shape.as_circle().map(|Circle { center, radius }| Geometry::Circle(Circle::new(center, radius.abs())));
    let simple = circle.or_else(|| shape.as_rect().map(Geometry::Rect));
    let tolerance = || reach::tolerance(TOLERANCE, shape.bounding_box().size().max_side());
    simple.unwrap_or_else(|| Geometry::Path(shape.to_path(tolerance()), Fill::NonZero))
}
