//! What the lanes draw on. All their boxes go into one mesh, and boxes too narrow to tell apart become one.

use std::ops::Range;

use egui::{Align2, Color32, Mesh, Pos2, Rangef, Rect, Ui};

use super::camera::Scale;
use crate::inspector::{theme, widgets};
use crate::time::PageTime;
use crate::trace::{FrameTime, InputTiming, Slice};

/// A narrower box has no room for a word.
const LEAST_FOR_TEXT: f32 = 28.0;
/// How near the pointer must be to a narrow box.
const REACH: f32 = 3.0;

/// What the pointer is on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hit {
    Frame(FrameTime),
    /// The refreshes that are being dropped now.
    Overdue,
    Slice(Slice),
    Input(InputTiming),
}

pub struct Chart<'a> {
    pub ui: &'a Ui,
    pub scale: Scale,
    /// What has not ended is drawn up to here.
    pub present: PageTime,
    pointer: Option<Pos2>,
    mesh: Mesh,
    growing: Option<(Rect, Color32)>,
    labels: Vec<(Rect, String, Color32)>,
    /// With its box, and how far that is from the pointer.
    hit: Option<(Hit, Rect, f32)>,
}

impl<'a> Chart<'a> {
    pub fn new(ui: &'a Ui, scale: Scale, present: PageTime, pointer: Option<Pos2>) -> Self {
        Self { ui, scale, present, pointer, mesh: Mesh::default(), growing: None, labels: Vec::new(), hit: None }
    }

    /// It is at least a point wide, and a wider one stops short of its neighbour.
    pub fn rect(&self, span: Range<PageTime>, ys: Rangef) -> Rect {
        let (left, right) = (self.scale.x(span.start).floor(), self.scale.x(span.end.min(self.present)).floor());
        let right = if right - left > 3.0 { right - 1.0 } else { right.max(left + 1.0) };
        Rect::from_x_y_ranges(left.max(self.scale.xs.min)..=right.min(self.scale.xs.max), ys)
    }

    pub fn fill(&mut self, rect: Rect, color: Color32) {
        match &mut self.growing {
            _ if !rect.is_positive() => {}
            Some((last, same))
                if *same == color && last.y_range() == rect.y_range() && last.x_range().contains(rect.left()) =>
            {
                last.max.x = last.right().max(rect.right());
            }
            _ => {
                self.flush();
                self.growing = Some((rect, color));
            }
        }
    }

    /// What fills only a part of its one point is fainter, so that it does not outshine what takes time.
    fn flush(&mut self) {
        if let Some((rect, color)) = self.growing.take() {
            self.mesh.add_colored_rect(rect, if rect.width() > 1.0 { color } else { theme::tint(color, 0.55) });
        }
    }

    pub fn label(&mut self, rect: Rect, color: Color32, text: impl FnOnce() -> String) {
        if rect.width() >= LEAST_FOR_TEXT && rect.height() >= 11.0 {
            self.labels.push((rect, text(), color));
        }
    }

    pub fn offer(&mut self, rect: Rect, hit: impl FnOnce() -> Hit) {
        let Some(pointer) = self.pointer.filter(|at| rect.y_range().expand(1.0).contains(at.y) && rect.is_positive())
        else {
            return;
        };
        let distance = (rect.x_range().clamp(pointer.x) - pointer.x).abs();
        if distance <= self.hit.map_or(REACH, |(.., nearest)| nearest) {
            self.hit = Some((hit(), rect, distance));
        }
    }

    pub fn finish(mut self) -> Option<(Hit, Rect)> {
        self.flush();
        self.ui.painter().add(self.mesh);
        for (rect, text, color) in self.labels {
            // Widths go in steps, so that a box which is sliding out of view is not laid out afresh each frame.
            let (room, font) = (rect.shrink2([4.0, 0.0].into()), theme::bold(10.0));
            let galley = widgets::line(self.ui, [(text.as_str(), font, color)], (room.width() / 6.0).floor() * 6.0);
            if !galley.elided || room.width() > 36.0 {
                widgets::place(self.ui, room, Align2::LEFT_CENTER, galley);
            }
        }
        self.hit.map(|(hit, rect, _)| (hit, rect))
    }
}
