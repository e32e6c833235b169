//! 2D drawing and rasterising, for Rust and JavaScript alike.
//!
//! Drawing only appends to a command buffer. Pixels are made later, by whoever first needs them,
//! which is normally the raster thread.

mod bitmap;
mod box_shadows;
mod command;
mod commit;
mod direct;
mod drawing;
mod general;
mod gpu_raster;
pub(crate) mod large_images;
mod masks;
mod motion;
mod player;
mod race;
mod raster;
mod raster_cost;
pub(crate) mod reach;
mod shader;
mod text;
mod viewport;

use kurbo::{Affine, Rect, Size, Stroke};
use peniko::{BlendMode, Color, Compose};

pub(crate) use bitmap::{Bitmap, png_of};
pub(crate) use command::{Clip, Geometry, Paint, Shadow, ShapedText, Style};
pub(crate) use commit::{Commit, Content, Layer, Picture};
pub use drawing::Image;
pub(crate) use motion::{Motion, Pose};
pub(crate) use race::RasterOn;
pub(crate) use raster::Rasteriser;
pub(crate) use shader::{ShaderCode, ShaderError, Shading};
pub(crate) use text::ShapedLines;
pub use text::Text;
pub use viewport::Viewport;

use command::{Command, Drawing, Glow};

/// How far a curve may stray from its true shape, in pixels.
pub(crate) const TOLERANCE: f64 = 0.05;
/// With nobody looking, as in a headless run, work is caught up on at so many snapshots or commands.
const MAX_UNRASTERISED: usize = 32;
const MAX_COMMANDS: usize = 1 << 20;
/// Beyond this many pixels a box is faster in the general rasteriser.
const MAX_DIRECT_AREA: f64 = 16_384.0;
const MAX_GLOW_SIDE: f32 = 256.0;

/// A surface that keeps what is drawn on it, from frame to frame.
///
/// Shapes are [`kurbo`]'s, in CSS pixels from the top left. A brush is a colour or a gradient of [`peniko`]'s.
///
/// ```
/// # use loopscope::prelude::*;
/// # fn demo(window: &'static Window) {
/// window.draw(|canvas| {
///     canvas.clear(Color::BLACK);
///     canvas.with_transform(Affine::translate(canvas.center().to_vec2()).pre_rotate(0.3), |canvas| {
///         canvas.stroke(Rect::new(-60.0, -25.0, 60.0, 25.0).to_rounded_rect(8.0), 2.0, css::GOLD);
///         canvas.fill_text(Text::new("Hello", 24.0).centered(), (0.0, 8.0), Color::WHITE);
///     });
/// });
/// # }
/// ```
pub struct Canvas {
    width: u16,
    height: u16,
    /// From the units of the public methods to pixels.
    transform: Affine,
    /// Pixels to a CSS pixel.
    scale: f64,
    /// What `commands` draw over.
    last_snapshot: Option<Bitmap>,
    commands: Vec<Command>,
}

impl Canvas {
    /// A transparent canvas that covers a viewport, drawn on in CSS pixels.
    pub(crate) fn covering(Viewport { width, height, scale }: Viewport) -> Self {
        Self { width, height, transform: Affine::scale(scale), scale, last_snapshot: None, commands: Vec::new() }
    }

    /// In pixels.
    pub(crate) fn pixel_size(&self) -> Size {
        Size::new(self.width.into(), self.height.into())
    }

    /// How many drawing commands wait for the next snapshot.
    pub(crate) fn command_count(&self) -> usize {
        self.commands.len()
    }

    /// Covers another viewport, keeping what is drawn.
    pub(crate) fn resize(&mut self, viewport: Viewport) {
        let (old, transform) = (self.snapshot(), Affine::scale(viewport.scale / self.scale));
        let bounds = Geometry::Rect(self.pixel_size().to_rect());
        *self = Self::covering(viewport);
        let style = Style {
            paint: Paint::Image(old, Default::default()),
            paint_transform: transform,
            ..Style::solid(Color::BLACK)
        };
        self.draw(bounds, transform, None, &style);
    }

    /// Fills `geometry`, or strokes it. `transform` takes it to pixels.
    #[inline]
    pub(crate) fn draw(&mut self, geometry: Geometry, transform: Affine, stroke: Option<Stroke>, style: &Style) {
        let [a, b, c, d, ..] = transform.as_coeffs();
        if !(a * d - b * c).is_normal() {
            return;
        }
        let color = style.as_plain_color().filter(|_| stroke.is_none());
        let simple = match (&geometry, color) {
            (Geometry::Circle(circle), Some(color)) if a == d && b == -c => {
                let (centre, radius) = (transform * circle.center, (circle.radius * (a * a + b * b).sqrt()) as f32);
                (radius <= direct::MAX_RADIUS).then_some(Command::Disc {
                    centre: [centre.x as f32, centre.y as f32],
                    radius,
                    color,
                })
            }
            (Geometry::Rect(rect), Some(color)) if b == 0.0 && c == 0.0 => {
                let rect = transform.transform_rect_bbox(*rect);
                if color.components[3] >= 1.0 && rect.contains_rect(self.pixel_size().to_rect()) {
                    self.forget();
                }
                let edges = [rect.x0, rect.y0, rect.x1, rect.y1].map(|edge| edge as f32);
                (rect.area() <= MAX_DIRECT_AREA).then_some(Command::Box { edges, color })
            }
            (Geometry::Text(text), Some(color)) if b == 0.0 && c == 0.0 && a == d && a > 0.0 => {
                let origin = transform.translation();
                let is_small =
                    origin.is_finite() && text.runs.iter().all(|run| run.size * a as f32 <= masks::MAX_FONT_SIZE);
                is_small.then(|| Command::Text {
                    text: text.clone(),
                    origin: [origin.x as f32, origin.y as f32],
                    scale: a as f32,
                    color: color.to_rgba8(),
                })
            }
            _ => None,
        };
        let simple = simple.filter(|simple| style.shadow.is_none_or(|shadow| self.cast_simply(simple, shadow)));
        // A chain of pictures drawn into pictures would have no limit on its depth.
        if let Paint::Image(bitmap, _) = &style.paint {
            bitmap.pixels();
        }
        self.push(
            simple.unwrap_or_else(|| {
                Command::Draw(Box::new(Drawing { geometry, transform, stroke, style: style.clone() }))
            }),
        );
    }

    /// Draws the shadow of a simple shape, unless it is not simple itself. Returns whether it was.
    fn cast_simply(&mut self, shape: &Command, Shadow { color, blur, offset }: Shadow) -> bool {
        let ([x0, y0, x1, y1], is_round, alpha) = match *shape {
            Command::Disc { centre: [x, y], radius, color } => {
                ([x - radius, y - radius, x + radius, y + radius], true, color.components[3])
            }
            Command::Box { edges, color } => (edges, false, color.components[3]),
            _ => return false,
        };
        let (corner, size) = ([x0 + offset.x as f32, y0 + offset.y as f32], [x1 - x0, y1 - y0]);
        let is_simple = blur <= masks::MAX_BLUR
            && size.iter().all(|side| (0.0..=MAX_GLOW_SIDE).contains(side))
            && corner.iter().all(|at| at.is_finite());
        if is_simple {
            self.push(Command::Glow {
                shape: Glow { corner, size, is_round, blur: blur as f32 },
                color: color.multiply_alpha(alpha).to_rgba8(),
            });
        }
        is_simple
    }

    /// Makes a rectangle transparent.
    pub(crate) fn erase(&mut self, rect: Rect, transform: Affine, clip: Option<std::sync::Arc<Clip>>) {
        let ([_, b, c, ..], whole) = (transform.as_coeffs(), self.pixel_size().to_rect());
        let pixels = transform.transform_rect_bbox(rect).intersect(whole);
        match clip {
            None if b == 0.0 && c == 0.0 && pixels == whole => self.forget(),
            None if b == 0.0 && c == 0.0 && pixels == pixels.round() => self.replace(pixels, None),
            _ => {
                let blend = BlendMode::from(Compose::DestOut);
                self.draw(Geometry::Rect(rect), transform, None, &Style { blend, clip, ..Style::solid(Color::BLACK) });
            }
        }
    }

    /// Replaces whole pixels with those of a bitmap that is `offset` away and covers them, or with nothing.
    pub(crate) fn replace(&mut self, pixels: Rect, with: Option<(Bitmap, [i32; 2])>) {
        let pixels = pixels.intersect(self.pixel_size().to_rect());
        if pixels == self.pixel_size().to_rect() {
            self.forget();
        }
        if !pixels.is_zero_area() {
            self.push(Command::Replace {
                edges: [pixels.x0, pixels.y0, pixels.x1, pixels.y1].map(|edge| edge as u16),
                with,
            });
        }
    }

    /// The canvas as it is now. Later drawing leaves the result unchanged.
    pub(crate) fn snapshot(&mut self) -> Bitmap {
        let base = self.last_snapshot.clone();
        if let (Some(base), true) = (&base, self.commands.is_empty()) {
            return base.clone();
        }
        // The next frame is likely to need as much room.
        let room = Vec::with_capacity(self.commands.len());
        let bitmap = Bitmap::new(self.width, self.height, base, std::mem::replace(&mut self.commands, room));
        self.last_snapshot = Some(bitmap.clone());
        if bitmap.pending_snapshot_count() > MAX_UNRASTERISED {
            bitmap.pixels();
        }
        bitmap
    }

    #[inline]
    fn push(&mut self, command: Command) {
        self.commands.push(command);
        if self.commands.len() == MAX_COMMANDS {
            self.snapshot().pixels();
        }
    }

    /// All that was drawn is about to be covered.
    fn forget(&mut self) {
        self.last_snapshot = None;
        self.commands.clear();
    }
}

#[cfg(test)]
mod tests {
    use kurbo::{Circle, Shape};
    use peniko::color::palette::css::{BLUE, RED};

    use super::*;

    #[test]
    fn pixels_stay_between_snapshots_and_old_snapshots_do_not_change() {
        let mut canvas = Canvas::covering(Viewport { width: 200, height: 2, scale: 2.0 });
        canvas.fill(Rect::new(0.0, 0.0, 1.0, 1.0), RED);
        let first = canvas.snapshot();
        for x in 1..100 {
            canvas.fill(Rect::new(x as f64, 0.0, x as f64 + 1.0, 1.0), BLUE);
            assert!(canvas.snapshot().pending_snapshot_count() <= MAX_UNRASTERISED);
        }
        let last = canvas.snapshot().pixels();
        assert_eq!(last.sample(1, 1).to_u8_array(), [255, 0, 0, 255]);
        assert_eq!(last.sample(199, 1).to_u8_array(), [0, 0, 255, 255]);
        assert_eq!(first.pixels().sample(199, 1).a, 0);
    }

    #[test]
    fn text_and_shadows_from_masks_match_the_general_rasteriser() {
        let mut rng = fastrand::Rng::with_seed(3);
        for round in 0..100 {
            let mut quarter = || f64::from(rng.i32(0..100)) / 4.0;
            let (at, size, offset) =
                ((quarter(), quarter()), quarter() / 2.0 + 3.0, kurbo::Vec2::new(quarter().round(), 2.0));
            let shadow = Some(Shadow { color: BLUE, blur: f64::from(round % 12), offset });
            // A clip, though it hides nothing, leaves everything to the general rasteriser.
            let all =
                Clip { path: Rect::new(-99.0, -99.0, 99.0, 99.0).to_path(0.1), rule: Default::default(), outer: None };
            let [masked, general] = [None, Some(std::sync::Arc::new(all))].map(|clip| {
                let mut canvas = Canvas::covering(Viewport { width: 48, height: 48, scale: 1.0 });
                let (style, place) = (Style { clip, ..Style::solid(RED.with_alpha(0.7)) }, Affine::translate(at));
                // A path first has what follows drawn among general drawings.
                if round % 2 == 0 {
                    canvas.fill(Rect::new(0.0, 0.0, 9.0, 9.0).to_path(0.1), RED);
                }
                canvas.draw(Geometry::Text(Text::new("g", size).shaped().0), place, None, &style);
                canvas.draw(
                    Geometry::Rect(Rect::new(0.0, 0.0, size, 7.0).round()),
                    place,
                    None,
                    &Style { shadow, ..style },
                );
                canvas.snapshot().pixels()
            });
            let channels = masked.data_as_u8_slice().iter().zip(general.data_as_u8_slice());
            let worst = channels.map(|(a, b)| a.abs_diff(*b)).max();
            assert!(worst < Some(12), "{worst:?} in round {round}");
        }
    }

    #[test]
    fn a_long_chain_of_clips_can_be_dropped() {
        let link =
            |outer| Some(std::sync::Arc::new(Clip { path: Default::default(), rule: Default::default(), outer }));
        let innermost = link(None);
        let watcher = innermost.as_ref().map(std::sync::Arc::downgrade).unwrap();
        drop((0..1_000_000).fold(innermost, |outer, _| link(outer)));
        assert_eq!(watcher.strong_count(), 0);
    }

    #[test]
    fn shapes_drawn_directly_match_the_general_rasteriser() {
        let mut rng = fastrand::Rng::with_seed(5);
        for _ in 0..200 {
            let mut coordinate = || rng.f64() * 40.0 - 8.0;
            let circle = Circle::new((coordinate(), coordinate()), coordinate().abs() / 2.0 + 1.5);
            let rect = Rect::new(coordinate(), coordinate(), coordinate(), coordinate());
            let [mut direct, mut general] =
                [(); 2].map(|()| Canvas::covering(Viewport { width: 24, height: 24, scale: 1.0 }));
            direct.fill(rect, BLUE.with_alpha(0.6));
            direct.fill(circle, RED.with_alpha(0.8));
            general.fill(rect.to_path(0.01), BLUE.with_alpha(0.6));
            general.fill(circle.to_path(0.01), RED.with_alpha(0.8));
            let [direct, general] = [direct, general].map(|mut canvas| canvas.snapshot().pixels());
            let channels = direct.data_as_u8_slice().iter().zip(general.data_as_u8_slice());
            // The general one flattens curves to within a quarter of a pixel.
            assert!(channels.map(|(a, b)| a.abs_diff(*b)).max() < Some(64), "{circle:?} {rect:?}");
        }
    }
}
