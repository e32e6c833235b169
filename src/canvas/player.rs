//! Plays a command buffer onto pixels.

use kurbo::{Affine, Circle, Rect};
use peniko::{BlendMode, Color, Compose, ImageQuality, ImageSampler};
use vello_cpu::{Pixmap, Resources};

use super::command::{Command, Drawing, Geometry, Paint, Style};
use super::direct::{self, Mask};
use super::general::Batch;
use super::{Bitmap, masks};

/// Going from the general rasteriser to direct drawing costs a pass over the canvas, which only so
/// many simple shapes in a row repay.
const WORTH_A_PASS: usize = 256;

struct Player<'a> {
    pixels: &'a mut Pixmap,
    resources: Resources,
    batch: Option<Batch>,
}

/// Draws `commands` over what `pixels` holds.
pub(super) fn play(commands: &[Command], pixels: &mut Pixmap) {
    let mut player = Player { pixels, resources: Resources::new(), batch: None };
    let is_general = |command: &Command| matches!(command, Command::Draw(_));
    for run in commands.chunk_by(|a, b| is_general(a) == is_general(b)) {
        if !is_general(&run[0]) && run.iter().map(saving).sum::<usize>() >= WORTH_A_PASS {
            player.flush();
        }
        run.iter().for_each(|command| player.play(command));
    }
    player.flush();
    pixels.set_may_have_transparency(true);
}

/// What drawing it directly saves, counted in simple shapes.
fn saving(command: &Command) -> usize {
    match command {
        Command::Text { text, .. } => text.glyph_count(),
        Command::Disc { .. }
        | Command::Box { .. }
        | Command::Glow { .. }
        | Command::Replace { .. }
        | Command::Draw(_) => 1,
    }
}

impl Player<'_> {
    fn play(&mut self, command: &Command) {
        let plain = |geometry, color| Drawing {
            geometry,
            transform: Affine::IDENTITY,
            stroke: None,
            style: Style::solid(color),
        };
        match *command {
            Command::Disc { centre, radius, color } if self.batch.is_none() => {
                direct::disc(self.pixels, centre, radius, color)
            }
            Command::Box { edges, color } if self.batch.is_none() => direct::upright_box(self.pixels, edges, color),
            Command::Disc { centre: [x, y], radius, color } => {
                self.draw(&plain(Geometry::Circle(Circle::new((x, y), radius.into())), color))
            }
            Command::Box { edges, color } => {
                let [x0, y0, x1, y1] = edges.map(f64::from);
                self.draw(&plain(Geometry::Rect(Rect::new(x0, y0, x1, y1)), color));
            }
            Command::Glow { shape, color } => {
                let (mask, at) = masks::of_glow(shape);
                self.stamp(&mask, at, color.into());
            }
            Command::Text { ref text, origin, scale, color } => {
                match self.batch.is_none().then(|| masks::of_text(text, origin, scale)).flatten() {
                    Some(glyphs) => {
                        glyphs.iter().for_each(|(mask, at)| direct::mask(self.pixels, mask, *at, color.into()))
                    }
                    None => {
                        let transform =
                            Affine::translate((f64::from(origin[0]), f64::from(origin[1]))).pre_scale(scale.into());
                        self.draw(&Drawing { transform, ..plain(Geometry::Text(text.clone()), color.into()) });
                    }
                }
            }
            Command::Replace { edges, ref with } => {
                self.flush();
                let source = with.as_ref().map(|(bitmap, offset)| (bitmap.pixels(), *offset));
                direct::replace(self.pixels, edges, source.as_ref().map(|(pixels, offset)| (&**pixels, *offset)));
            }
            Command::Draw(ref drawing) => self.draw(drawing),
        }
    }

    /// Draws a mask that has no general form.
    fn stamp(&mut self, mask: &Mask, [x, y]: [i32; 2], color: Color) {
        let Some(batch) = &mut self.batch else { return direct::mask(self.pixels, mask, [x, y], color) };
        let mut tinted = Pixmap::new(mask.width, mask.height());
        direct::mask(&mut tinted, mask, mask.corner.map(|at| -at), color);
        let transform = Affine::translate((f64::from(x + mask.corner[0]), f64::from(y + mask.corner[1])));
        batch.draw_pixels(tinted, transform);
    }

    fn flush(&mut self) {
        self.batch.take().into_iter().for_each(|batch| batch.finish(self.pixels, &mut self.resources));
    }

    /// The general rasteriser would apply the blend outside the clip too. So the drawing goes whole onto a copy,
    /// and the part of that which is inside the clip is taken back.
    fn draw_through_clip(&mut self, drawing: &Drawing) {
        self.flush();
        let (mut copy, mut whole) = (self.pixels.clone(), drawing.clone());
        let clip = whole.style.clip.take();
        play(&[Command::Draw(Box::new(whole))], &mut copy);
        let (copy, sampler) = (Bitmap::from_pixels(copy), ImageSampler::default().with_quality(ImageQuality::Low));
        let (geometry, batch) =
            (Geometry::Rect(copy.size().to_rect()), self.batch.insert(Batch::new(self.pixels, true)));
        for (paint, compose) in
            [(Paint::Solid(Color::BLACK), Compose::DestOut), (Paint::Image(copy, sampler), Compose::Plus)]
        {
            let style = Style { paint, blend: compose.into(), clip: clip.clone(), ..Style::solid(Color::BLACK) };
            let part = Drawing { geometry: geometry.clone(), transform: Affine::IDENTITY, stroke: None, style };
            batch.draw(&part, &mut self.resources);
        }
    }

    fn draw(&mut self, drawing: &Drawing) {
        if drawing.style.reaches_all() && drawing.style.clip.is_some() {
            return self.draw_through_clip(drawing);
        }
        let blends = drawing.style.blend != BlendMode::default();
        if blends && self.batch.as_ref().is_some_and(|batch| !batch.has_backdrop) {
            self.flush();
        }
        self.batch.get_or_insert_with(|| Batch::new(self.pixels, blends)).draw(drawing, &mut self.resources);
    }
}
