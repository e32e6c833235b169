//! The run's steps from left to right, with a playhead to drag along them.

use egui::{Align2, CursorIcon, Id, Mesh, Rect, Sense, Stroke, Ui, pos2, vec2};

use super::commands::Command;
use super::pass::Pass;
use super::{theme, widgets};
use crate::document::Direction;
use crate::explain::words;
use crate::language::{t, tr};
use crate::trace::{Grain, StepNumber};

pub const HEIGHT: f32 = 26.0;
const BUTTON: f32 = 26.0;
const COUNT_WIDTH: f32 = 170.0;
const NARROWEST_STEP: f32 = 3.0;
/// A bar that stands for many steps shows the biggest of its first few.
const STEPS_LOOKED_AT: u64 = 12;

pub fn show(ui: &mut Ui, rect: Rect, label_width: f32, pass: &Pass) {
    let (playhead, snapshot) = (&pass.view.playhead, &pass.view.snapshot);
    let (label, rest) = rect.split_left_right_at_x(rect.left() + label_width);
    let (track, count) = rest.split_left_right_at_x(rest.right() - COUNT_WIDTH);
    widgets::text(ui, label, Align2::LEFT_CENTER, t("Steps"), theme::sans(11.0), theme::dim());
    for (direction, right) in
        [(Direction::Back, label.right() - 6.0), (Direction::Forward, count.left() + BUTTON + 6.0)]
    {
        let place = Rect::from_center_size(pos2(right - BUTTON / 2.0, rect.center().y), vec2(BUTTON, 19.0));
        pass.send(jump_button(ui, place, direction));
    }

    let (first, end) = (playhead.kept.start.0, playhead.kept.end.0);
    let text = match playhead.reached {
        Some(step) => tr!("{} of {}", words::count(step.0 + 1), words::count(end)),
        None => tr!("{} so far", words::count(end)),
    };
    let room = count.with_min_x(count.left() + BUTTON + 10.0);
    widgets::text(ui, room, Align2::RIGHT_CENTER, &text, theme::sans(12.0), theme::dim());
    if first == end {
        return;
    }

    let track = track.shrink2(vec2(0.0, 5.0));
    let width = track.width() / (end - first) as f32;
    // While more steps pour in than there is room for, their colours would only shimmer.
    if width >= NARROWEST_STEP || pass.view.is_still() || !pass.rates.is_flowing() {
        paint_steps(ui, track, pass);
    } else {
        ui.painter().rect_filled(track.shrink2(vec2(0.0, 5.0)), 3, theme::control());
    }
    let notes = [
        (first > 0).then(|| tr!("the first {} were let go", words::count(first))),
        snapshot.skips_lines.then(|| t("lines come too fast to record: callbacks only").into()),
    ];
    for (note, align) in notes.into_iter().zip([Align2::LEFT_CENTER, Align2::RIGHT_CENTER]) {
        let Some(note) = note else { continue };
        let galley = widgets::line(ui, [(note.as_str(), theme::sans(11.0), theme::text())], track.width() / 2.0 - 30.0);
        let room = track.shrink2(vec2(14.0, 0.0));
        ui.painter().rect_filled(
            align.align_size_within_rect(galley.size(), room).expand2(vec2(6.0, 1.0)),
            4,
            theme::card(),
        );
        widgets::place(ui, room, align, galley);
    }

    let x = playhead
        .reached
        .map_or(track.right(), |step| track.left() + (step.0.saturating_sub(first) as f32 + 0.5) * width);
    ui.painter().vline(x.round(), track.y_range().expand(2.0), Stroke::new(2.0, theme::text()));
    ui.painter().circle_filled(pos2(x.round(), track.top() - 1.0), 3.5, theme::text());

    let response = ui.interact(track.expand2(vec2(4.0, 4.0)), Id::unique("playhead"), Sense::CLICK | Sense::DRAG);
    let response = widgets::named(response, egui::Role::Slider, t("Steps"));
    if let Some(pointer) = response.on_hover_cursor(CursorIcon::ResizeHorizontal).interact_pointer_pos() {
        let step = StepNumber((first + ((pointer.x - track.left()) / width) as u64).min(end - 1));
        pass.send(playhead.step.is_none_or(|shown| shown.number != step).then_some(Command::Seek(step)));
    }
}

/// A bar for each step, or for one in every few, as tall as the step is big and in the colour of its work.
fn paint_steps(ui: &Ui, track: Rect, pass: &Pass) {
    let (kept, mut mesh) = (&pass.view.playhead.kept, Mesh::default());
    let count = kept.end.0 - kept.start.0;
    let bars = count.min((track.width() / NARROWEST_STEP) as u64);
    let pitch = track.width() / bars as f32;
    let first_of = |bar| kept.start.0 + bar * count / bars;
    let ranges = (0..bars).map(|bar| first_of(bar)..first_of(bar + 1).min(first_of(bar) + STEPS_LOOKED_AT));
    for (bar, step) in pass.view.trace.coarsest_steps(ranges).into_iter().enumerate() {
        let Some((number, grain, within)) = step else { continue };
        let share = match grain {
            Grain::Line => 0.4,
            Grain::Callback => 0.7,
            Grain::Task | Grain::Frame => 1.0,
        };
        let (left, right) = (track.left() + bar as f32 * pitch, track.left() + (bar + 1) as f32 * pitch);
        let rect = Rect::from_x_y_ranges(left.round()..=right.round() - 1.0, track.y_range());
        let is_to_come = pass.view.playhead.reached.is_some_and(|shown| number > shown);
        let color = theme::tint(within.map_or(theme::dim(), theme::color_of), if is_to_come { 0.35 } else { 0.85 });
        mesh.add_colored_rect(rect.with_min_y((track.bottom() - track.height() * share).round()), color);
    }
    ui.painter().add(mesh);
}

fn jump_button(ui: &mut Ui, rect: Rect, direction: Direction) -> Option<Command> {
    let mut ui = ui.new_child(egui::UiBuilder::new().id_salt(direction == Direction::Back).max_rect(rect));
    ui.spacing_mut().button_padding = vec2(0.0, 0.0);
    let (command, sign) = (Command::Jump(direction), if direction == Direction::Back { -1.0 } else { 1.0 });
    let clicked = widgets::command_button(&mut ui, egui::Button::new("").min_size(rect.size()), true, command);
    let at = |x: f32, y: f32| rect.center() + vec2(x * sign, y);
    ui.painter().add(egui::Shape::convex_polygon(
        vec![at(-4.0, -4.5), at(3.0, 0.0), at(-4.0, 4.5)],
        theme::text(),
        Stroke::NONE,
    ));
    ui.painter().line_segment([at(4.0, -4.5), at(4.0, 4.5)], (2.0, theme::text()));
    clicked
}
