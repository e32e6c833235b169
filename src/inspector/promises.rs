//! Pending promises, and the functions that wait on them.

use std::cmp::Reverse;

use egui::{Align2, ScrollArea, Ui};

use super::layout::MARGIN;
use super::pass::{Pass, Subject};
use super::queues::{self, HEADING_HEIGHT, ROW_HEIGHT};
use super::theme;
use super::widgets::{self, Chip};
use crate::explain::words;
use crate::language::t;
use crate::trace::{Kind, PromiseState, PromiseView};

pub const HEIGHT: f32 = HEADING_HEIGHT + 4.0 * ROW_HEIGHT + 10.0;
const STATE_WIDTH: f32 = 66.0;
const ARROW_WIDTH: f32 = 20.0;

pub fn show(ui: &mut Ui, pass: &Pass) {
    let mut promises = pass.view.snapshot.promises.clone();
    promises.sort_by_key(|promise| Reverse(promise.waiter.map(|waiter| waiter.kind == Kind::Await)));
    ui.painter().hline(ui.max_rect().x_range(), ui.max_rect().top() + 0.5, (1.0, theme::rule()));
    ui.add_space(4.0);
    let heading = widgets::row(ui, HEADING_HEIGHT).shrink2([MARGIN, 0.0].into());
    widgets::heading(ui, heading, t("Promises, and who waits on them"));
    widgets::explain(ui, heading, || {
        t("A function that waits on a pending promise is in no queue. It becomes a microtask once that settles.").into()
    });
    if promises.is_empty() {
        let row = widgets::row(ui, ROW_HEIGHT).shrink2([MARGIN, 0.0].into());
        widgets::text(ui, row, Align2::LEFT_CENTER, t("none is pending"), theme::sans(12.5), theme::faint());
        return;
    }
    widgets::text(ui, heading, Align2::RIGHT_CENTER, &promises.len().to_string(), theme::bold(10.5), theme::dim());
    let area = ScrollArea::vertical().max_height(4.0 * ROW_HEIGHT).auto_shrink(false);
    area.show_rows(ui, ROW_HEIGHT, promises.len(), |ui, rows| {
        promises[rows].iter().for_each(|it| show_row(ui, it, pass))
    });
}

fn show_row(ui: &mut Ui, promise: &PromiseView, pass: &Pass) {
    let (names, row) = (pass.names, widgets::row(ui, ROW_HEIGHT).shrink2([MARGIN, 0.0].into()));
    let (state, color) = match promise.state {
        PromiseState::Pending => (t("pending"), theme::dim()),
        PromiseState::Fulfilled => (t("fulfilled"), theme::animation_frame()),
        PromiseState::Rejected => (t("rejected"), theme::jank()),
    };
    widgets::text(ui, row, Align2::LEFT_CENTER, state, theme::sans(12.5), color);

    let name = match promise.label.kind {
        Kind::Await => format!("{}()", names.callback(promise.label)),
        Kind::Then => "then()".into(),
        _ => "promise".into(),
    };
    let detail = names.trace.site(promise.label.origin).position.map(|at| names.line(&at)).unwrap_or_default();
    let (chip, row) = (Chip { name, detail, color, past: false }, row.with_min_x(row.left() + STATE_WIDTH));
    let taken = chip.paint(ui, row, chip.width(ui).min(row.width() / 2.0));

    let Some(label) = promise.waiter else { return };
    let (arrow, room) = row.with_min_x(taken.right()).split_left_right_at_x(taken.right() + ARROW_WIDTH);
    widgets::text(ui, arrow, Align2::CENTER_CENTER, "→", theme::sans(12.0), theme::dim());
    let past = promise.state != PromiseState::Pending;
    let mut waiter = Chip { color: theme::microtask(), past, ..queues::chip_of(label, names) };
    if label.kind == Kind::Await && !past {
        waiter.detail = waiter.detail.replacen("await", t("suspended"), 1);
    }
    if promise.waiters > 1 {
        waiter.detail += &format!(" +{}", words::count((promise.waiters - 1).into()));
    }
    let rect = waiter.paint(ui, room, waiter.width(ui).min(room.width()));
    if widgets::clickable(ui, rect, &waiter.name).clicked() {
        pass.ask_about(Subject::Work(label, None), rect);
    }
}
