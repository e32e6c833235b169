//! What a run has to say about lines, and how that is drawn behind them and in the gutter.

use std::sync::Arc;

use egui::{Align2, Color32, Painter, Rect, Shape, Stroke, StrokeKind, pos2};

use super::line::FONT_SIZE;
use crate::inspector::theme;

/// The gutter's width to the right of the numbers, where the dots go.
pub const AFTER_NUMBERS: f32 = 16.0;

/// Lines are the buffer's, and count from 0.
#[derive(Default)]
pub struct Marks {
    pub running: Option<(usize, Color32)>,
    /// The line that the user asked about.
    pub origin: Option<usize>,
    /// Lines whose work is waiting.
    pub dots: Vec<(usize, Color32)>,
    pub errors: Vec<(usize, Arc<str>)>,
    pub allows_breakpoints: bool,
}

impl Marks {
    pub fn error_on(&self, line: usize) -> Option<&str> {
        self.errors.iter().find(|(other, _)| *other == line).map(|(_, message)| &**message)
    }

    pub fn paint_behind(&self, painter: &Painter, row: Rect, line: usize) {
        let running = self.running.filter(|(other, _)| *other == line).map(|(_, color)| color);
        if let Some(color) = running.or(self.error_on(line).map(|_| theme::jank())) {
            painter.rect_filled(row, 0, theme::tint(color, 0.16));
            painter.rect_filled(row.with_max_x(row.left() + 3.0), 0, color);
        }
        if self.origin == Some(line) {
            painter.rect_stroke(row.shrink2([2.0, 0.0].into()), 3, Stroke::new(1.0, theme::text()), StrokeKind::Inside);
        }
    }

    /// `breakpoint` is how strongly to show one: fully where it is set, faintly under the pointer.
    pub fn paint_gutter(&self, painter: &Painter, gutter: Rect, line: usize, breakpoint: Option<f32>) {
        let (right, y) = (gutter.right() - AFTER_NUMBERS, gutter.center().y);
        if let Some(strength) = breakpoint {
            let (left, top, bottom) = (gutter.left() + 5.0, y - 8.0, y + 8.0);
            let corners = [(left, top), (right, top), (right + 5.0, y), (right, bottom), (left, bottom)];
            let flag = corners.map(|(x, y)| pos2(x, y)).into();
            painter.add(Shape::convex_polygon(flag, theme::tint(theme::input(), strength), Stroke::NONE));
        }
        let color = match (breakpoint, self.error_on(line)) {
            (Some(1.0), _) => theme::background(),
            (_, Some(_)) => theme::jank(),
            (Some(_), None) => theme::text(),
            (None, None) => theme::faint(),
        };
        painter.text(pos2(right - 1.0, y), Align2::RIGHT_CENTER, line + 1, theme::mono(FONT_SIZE), color);
        if let Some(&(_, color)) = self.dots.iter().find(|(other, _)| *other == line) {
            painter.circle_filled(pos2(right + 9.5, y), 2.8, color);
        }
    }
}
