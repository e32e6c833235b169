//! What surrounds each stage: its heading, its rounded corners, and when there are two, its figures.

use std::time::Duration;

use egui::{Align2, Button, Color32, Direction, Popup, Rect, Stroke, StrokeKind, Ui};

use super::commands::Command;
use super::files::Purpose;
use super::headline::{self, Figure};
use super::layout::PagePlace;
use super::pass::Pass;
use super::view::{Side, View};
use super::{theme, widgets};
use crate::explain::words;
use crate::language::{t, tr};
use crate::page::Pace;
use crate::time::PageTime;
use crate::trace::Trace;

/// Shorter delays come and go too fast to be read.
const WORTH_SAYING: Duration = Duration::from_millis(50);
const FPS_STALE_AFTER: Duration = Duration::from_millis(250);

pub fn show(ui: &mut Ui, places: &[PagePlace], pass: &Pass, status: Option<(String, Color32)>, can_compare: bool) {
    let view = pass.view;
    for ((place, &stage), side) in places.iter().zip(view.stages).zip(Side::ALL) {
        // The page is already drawn, square. A line in the background's colour rounds it off.
        ui.painter().rect_stroke(stage, 5, Stroke::new(3.0, theme::background()), StrokeKind::Outside);
        ui.painter().rect_stroke(stage, 5, Stroke::new(1.0, theme::rule()), StrokeKind::Outside);
        let mut heading = place.heading;
        if can_compare && (side == Side::Pinned || places.len() == 1) {
            heading.max.x = show_menu(ui, heading, pass).left() - 8.0;
        }
        let Some(other) = view.other else {
            heading.min.x = widgets::heading(ui, heading, t("Page")) + 10.0;
            status.as_ref().inspect(|(text, color)| {
                _ = widgets::text(ui, heading, Align2::RIGHT_CENTER, text, theme::bold(11.0), *color)
            });
            continue;
        };
        let is_inspected = side == view.side;
        if let Some((text, color)) = status.clone().filter(|_| is_inspected) {
            let room = heading.with_min_x(heading.center().x - 20.0);
            heading.max.x = widgets::text(ui, room, Align2::RIGHT_CENTER, &text, theme::bold(11.0), color).left() - 6.0;
        }
        let file = if is_inspected { pass.names.main_file } else { other.names.main_file };
        let is_fix =
            |side: Side| if side == view.side { pass.names } else { other.names }.main_file.contains(".fixed.");
        let title = match (side, view.place.is_some() && is_fix(Side::Pinned) && !is_fix(Side::Own)) {
            (Side::Own, true) => t("Janky").into(),
            (Side::Pinned, true) => t("Fixed").into(),
            (Side::Own, false) => tr!("Editor: {file}", file),
            (Side::Pinned, false) => tr!("Pinned: {file}", file),
        };
        let mut bar = widgets::button_bar(ui, &format!("{side:?}"), heading, Direction::LeftToRight);
        let button = bar.add(Button::new(title).truncate().selected(is_inspected));
        let about = if is_inspected {
            t("The panels show this side.")
        } else {
            t("Show this side in the panels (Ctrl+Shift+P)")
        };
        pass.send((button.on_hover_text(about).clicked() && !is_inspected).then_some(Command::InspectOther));
        let (trace, present) =
            if is_inspected { (view.trace, view.present) } else { (other.names.trace, other.present) };
        let time = if view.playhead.is_in_the_past { view.snapshot.now } else { present };
        let fps = measure_frame_rate(ui, trace, time, view.is_still());
        show_figures(ui, place.figures, &headline::of(&trace.figures(present), Some(fps)));
    }
}

/// The frame rate at `time`. Unless the view `is_still`, this schedules the repaint that keeps it current.
pub fn measure_frame_rate(ui: &Ui, trace: &Trace, time: PageTime, is_still: bool) -> f64 {
    let fps = trace.with_state(|state| state.frames().measure_frame_rate(time));
    if fps > 0.0 && !is_still {
        ui.ctx().request_repaint_after(FPS_STALE_AFTER);
    }
    fps
}

pub fn status(view: &View) -> Option<(String, Color32)> {
    let (playhead, time) = (&view.playhead, words::moment(view.snapshot.now));
    let thumbnail = playhead.thumbnail.map(|frame| tr!(" · thumbnail of frame {}", words::count(frame.0.into())));
    Some(match view.snapshot.frames.overdue(view.snapshot.now) {
        _ if playhead.is_in_the_past => {
            (tr!("rewound to {time}{}", thumbnail.unwrap_or_default(), time), theme::number())
        }
        _ if view.ending.is_some() => (t("stopped").into(), theme::dim()),
        _ if playhead.pace == Pace::Paused => (tr!("paused at {time}", time), theme::input()),
        _ if playhead.pace == Pace::Pausing => (t("pausing…").into(), theme::input()),
        _ if view.conditions.is_hidden => (t("hidden: no frames").into(), theme::number()),
        Some((late, _)) if late >= WORTH_SAYING => (tr!("picture is {} late", words::duration(late)), theme::jank()),
        _ => return None,
    })
}

fn show_figures(ui: &Ui, rect: Rect, figures: &[Figure]) {
    let (upper, lower) = rect.with_min_y(rect.top() + 5.0).split_top_bottom_at_fraction(0.5);
    let shown = headline::show(ui, upper, Align2::LEFT_CENTER, figures);
    headline::show(ui, lower, Align2::LEFT_CENTER, &figures[shown..]);
}

fn show_menu(ui: &mut Ui, heading: Rect, pass: &Pass) -> Rect {
    let button = widgets::menu_button(
        &mut widgets::button_bar(ui, "compare", heading, Direction::RightToLeft),
        t("Compare"),
        0.0,
    );
    Popup::menu(&button).style(theme::menu_style).width(360.0).show(|ui| {
        let has_two_sides = pass.view.other.is_some();
        let entries = [
            Some((
                if has_two_sides { t("Stop comparing") } else { t("Pin this version beside the next") },
                Command::TogglePin,
            )),
            Some((t("Compare with a file…"), Command::Choose(Purpose::Compare))),
            has_two_sides.then_some((t("Inspect the other side"), Command::InspectOther)),
            Some((t("Run again with the same input"), Command::RunWithSameInput)),
        ];
        for (text, command) in entries.into_iter().flatten() {
            pass.send(widgets::menu_entry(ui, text, command));
        }
    });
    button.rect
}
