//! The edges between panels.

use egui::{CursorIcon, Id, PointerButton, Rect, Role, Sense, Ui};

use super::layout::{Layout, Splits};
use super::{theme, widgets};
use crate::language::t;

const GRIP: f32 = 6.0;
const KEY_STEP: f32 = 16.0;

/// Lets the edges between panels be dragged, or moved with the arrow keys. A double click or Enter puts one back.
pub fn show(ui: &Ui, layout: &Layout, splits: &mut Splits) {
    let (&Layout { source, queues, console, timeline, .. }, window) = (layout, ui.max_rect());
    let upright = |x: f32| Rect::from_x_y_ranges(x..=x + GRIP, source.y_range());
    let level = |panel: Rect| panel.with_max_y(panel.top() + GRIP);
    // Each with the corner from which its panel is measured.
    let edges = [
        (t("Width of the source"), &mut splits.look.source, upright(source.right()), window.min),
        (t("Width of the queues"), &mut splits.look.queues, upright(queues.left()), window.max),
        (t("Height of the console"), &mut splits.look.console, level(console), console.max),
        (t("Height of the timeline"), &mut splits.look.timeline, level(timeline), window.max),
    ];
    for (index, (name, split, grip, corner)) in edges.into_iter().enumerate() {
        let (axis, cursor, end) = match index {
            ..2 => (0, CursorIcon::ResizeHorizontal, grip.left_bottom()),
            _ => (1, CursorIcon::ResizeVertical, grip.right_top()),
        };
        let response = ui.interact(grip, Id::unique(("edge", index)), Sense::click_and_drag());
        let response = widgets::named(response, Role::Splitter, name).on_hover_and_drag_cursor(cursor);
        if response.hovered() || response.dragged() || response.has_focus() {
            ui.painter().line_segment([grip.min, end], (2.0, theme::input()));
        }
        let push = widgets::arrow_keys(&response) * KEY_STEP;
        let pushed = (push[axis] != 0.0).then_some(grip.min + push);
        let moved = response.interact_pointer_pos().filter(|_| response.dragged()).or(pushed);
        let is_entered = response.clicked() && !response.clicked_by(PointerButton::Primary);
        if moved.is_some() || response.double_clicked() || is_entered {
            let inwards = if index == 0 { 1.0 } else { -1.0 };
            *split = moved.map(|to| inwards * (to - corner)[axis] / window.size()[axis]);
            ui.ctx().request_repaint();
        }
    }
}
