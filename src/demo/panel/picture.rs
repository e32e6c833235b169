//! How the controls look.

use kurbo::{Affine, Circle, Rect};
use peniko::Color;

use super::{Controls, Shape};
use crate::canvas::{Canvas, Content, Layer, Text, Viewport};
use crate::explain::words;

const CARD: Color = Color::from_rgba8(0x14, 0x17, 0x20, 0xe6);
const INK: Color = Color::from_rgb8(0xe7, 0xea, 0xf0);
const DIM: Color = Color::from_rgb8(0xa6, 0xae, 0xc0);
const WELL: Color = Color::from_rgb8(0x36, 0x3d, 0x4f);
const LIT: Color = Color::from_rgb8(0x4a, 0x53, 0x6a);
const ACCENT: Color = Color::from_rgb8(0x4d, 0xb2, 0xff);
const FONT_SIZE: f64 = 12.5;

impl Controls {
    pub fn layer(&mut self, scale: f64) -> Option<Layer> {
        let card = self.card()?;
        if self.picture.as_ref().is_none_or(|(_, drawn_at)| *drawn_at != scale) {
            let size = (card.size() * scale).ceil();
            let mut canvas =
                Canvas::covering(Viewport { width: size.width as u16, height: size.height.min(4096.0) as u16, scale });
            canvas.with_transform(Affine::translate(-card.origin().to_vec2()), |canvas| {
                canvas.fill(card.to_rounded_rect(10.0), CARD);
                canvas.stroke(card.inset(-0.5).to_rounded_rect(10.0), 1.0, WELL);
                (0..self.widgets.len()).for_each(|index| self.draw(canvas, index));
            });
            let transform = Affine::translate((card.origin().to_vec2() * scale).round());
            self.picture = Some((Layer { transform, ..Layer::new(Content::Canvas(canvas.snapshot())) }, scale));
        }
        self.picture.as_ref().map(|(layer, _)| layer.clone())
    }

    fn draw(&self, canvas: &mut Canvas, index: usize) {
        let (widget, row, is_lit) =
            (&self.widgets[index], self.row(index), self.pressed.or(self.hovered) == Some(index));
        let (baseline, well) = (row.center().y + 4.5, if is_lit { LIT } else { WELL });
        let label = |room: f64| fitted(&widget.label, room);
        match widget.shape {
            Shape::Slider { decimals, .. } => {
                let (track, knob) = (self.track(index), self.knob(index, widget.value));
                canvas.fill_text(label(track.x0 - row.x0 - 10.0), (row.x0, baseline), INK);
                canvas.fill(track.to_rounded_rect(2.0), well);
                canvas.fill(Rect { x1: knob.x, ..track }.to_rounded_rect(2.0), ACCENT);
                canvas.fill(Circle::new(knob, if is_lit { 7.0 } else { 6.0 }), INK);
                let value = match usize::try_from(decimals) {
                    Ok(decimals) => format!("{:.decimals$}", widget.value),
                    Err(_) if widget.value < 0.0 => format!("{:.0}", widget.value),
                    Err(_) => words::count(widget.value as u64),
                };
                canvas.fill_text(fitted(&value, row.x1 - track.x1 - 8.0).right_aligned(), (row.x1, baseline), DIM);
            }
            Shape::Toggle => {
                let (is_on, switch) = (widget.value != 0.0, Rect { x0: row.x1 - 30.0, ..row.inflate(0.0, -6.0) });
                canvas.fill_text(label(row.width() - 38.0), (row.x0, baseline), INK);
                canvas.fill(switch.to_rounded_rect(8.0), if is_on { ACCENT } else { well });
                canvas.fill(Circle::new(switch.center() + (if is_on { 7.0 } else { -7.0 }, 0.0), 6.0), INK);
            }
            Shape::Button => {
                let fill = if self.pressed == Some(index) { ACCENT.with_alpha(0.6) } else { well };
                canvas.fill(row.inflate(0.0, -2.5).to_rounded_rect(6.0), fill);
                canvas.fill_text(label(row.width() - 12.0).centered(), (row.center().x, baseline), INK);
            }
        }
        if self.focused == Some(index) {
            canvas.stroke(row.inflate(4.0, -0.5).to_rounded_rect(7.0), 1.5, ACCENT);
        }
    }
}

/// In smaller type if it must be.
fn fitted(text: &str, room: f64) -> Text {
    Text::new(text, FONT_SIZE * (room / Text::new(text, FONT_SIZE).width()).min(1.0))
}
