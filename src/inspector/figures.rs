//! All the figures of the run so far, in columns.

use std::time::Duration;

use egui::{Align2, Color32, Mesh, Rect, ScrollArea, Ui, vec2};

use super::headline::{alarm, inp_rating};
use super::pass::Pass;
use super::{theme, widgets};
use crate::explain::{self, Noun, words};
use crate::language::{t, tr};
use crate::trace::{Culprit, Figures, Jank};

const ROW_HEIGHT: f32 = 18.0;
const GAP: f32 = 26.0;
const LEAST_WIDTH: f32 = 980.0;
/// Each column's share of the width.
const SHARES: [f32; 5] = [0.15, 0.21, 0.2, 0.17, 0.27];
/// The histogram has so many bars to the budget, and goes on to three budgets.
const BARS_TO_BUDGET: usize = 8;
const BARS: usize = 3 * BARS_TO_BUDGET;

struct Column<'a> {
    ui: &'a Ui,
    room: Rect,
}

impl Column<'_> {
    fn take(&mut self) -> Option<Rect> {
        let row = self.room.with_max_y(self.room.top() + ROW_HEIGHT);
        self.room.min.y = row.bottom();
        (self.room.height() >= 0.0).then_some(row)
    }

    fn title(&mut self, title: &str) {
        self.take().inspect(|&row| _ = widgets::heading(self.ui, row, title));
    }

    fn figure(&mut self, name: &str, value: &str, color: Color32, about: &str) -> Option<Rect> {
        let row = self.take()?;
        let taken = widgets::text(self.ui, row, Align2::RIGHT_CENTER, value, theme::bold(12.0), color);
        widgets::text(
            self.ui,
            row.with_max_x(taken.left() - 6.0),
            Align2::LEFT_CENTER,
            name,
            theme::sans(12.0),
            theme::dim(),
        );
        if !about.is_empty() {
            widgets::explain(self.ui, row, || about.into());
        }
        Some(row)
    }

    fn count(&mut self, name: &str, count: u64, color: Color32, about: &str) {
        self.figure(name, &words::count(count), color, about);
    }

    fn time(&mut self, name: &str, time: Option<Duration>, about: &str) {
        self.figure(name, &time.map_or("–".into(), words::duration), theme::text(), about);
    }

    fn note(&mut self, text: &str) {
        self.take().inspect(|&row| {
            _ = widgets::text(self.ui, row, Align2::LEFT_CENTER, text, theme::sans(12.0), theme::faint())
        });
    }
}

/// Returns a late frame that was clicked.
pub fn show(ui: &mut Ui, pass: &Pass) -> Option<Jank> {
    let size = ui.available_size().max(vec2(LEAST_WIDTH, 0.0));
    let scrolled = ScrollArea::horizontal().auto_shrink(false).show(ui, |ui| {
        let (mut room, width) = (ui.allocate_space(size).1, size.x - GAP * (SHARES.len() - 1) as f32);
        let [frames, times, tasks, input, worst] = SHARES.map(|share| {
            let column = Column { ui, room: room.with_max_x((room.left() + share * width).floor()) };
            room.min.x = column.room.right() + GAP;
            column
        });
        show_frames(frames, pass.figures);
        show_frame_times(times, pass.figures, pass.view.pacing.budget());
        show_tasks(tasks, pass.figures);
        show_input(input, pass);
        show_worst(worst, pass)
    });
    scrolled.inner
}

fn show_frames(mut column: Column, figures: &Figures) {
    let dropped = figures.dropped_by_the_page();
    column.title(t("Frames"));
    let fps = figures.fps.map_or("–".into(), |fps| format!("{fps:.1}"));
    column.figure(t("Mean fps"), &fps, theme::text(), t("Frames shown a second, from the first to the latest."));
    column.count(t("Presented"), figures.presented, theme::text(), t("Frames that reached the screen."));
    column.count(
        t("Dropped"),
        dropped,
        alarm(dropped),
        t("Refreshes that repeated an old picture, because the page was late."),
    );
    column.count(
        t("Lost"),
        figures.lost,
        theme::text(),
        t("Refreshes that loopscope or the machine missed. They are not the page's fault."),
    );
    column.count(
        t("Long frames"),
        figures.long_frames,
        alarm(figures.long_frames),
        t("Long animation frames: over 50 ms from the start of a frame's first task to the end of its rendering."),
    );
    column.time(
        t("Slowest"),
        figures.frame_times.longest(),
        t("From when a frame could have begun until its picture was ready."),
    );
}

fn show_frame_times(mut column: Column, figures: &Figures, budget: Duration) {
    column.title(t("Frame time"));
    let percentile =
        |percent| Some(format!("p{percent} {}", words::duration(figures.frame_times.percentile(percent)?)));
    let (Some(percentiles), Some(row)) =
        ([50, 95, 99].map(percentile).into_iter().collect::<Option<Vec<_>>>(), column.take())
    else {
        return column.note(t("No frame yet."));
    };
    let (ui, mut counts, mut mesh) = (column.ui, [0; BARS], Mesh::default());
    widgets::text(ui, row, Align2::LEFT_CENTER, &percentiles.join(" · "), theme::sans(11.0), theme::text());
    for (time, count) in figures.frame_times.buckets() {
        counts[((time.div_duration_f32(budget) * BARS_TO_BUDGET as f32) as usize).min(BARS - 1)] += count;
    }
    let (chart, axis) =
        column.room.with_min_y(column.room.top() + 4.0).split_top_bottom_at_y(column.room.bottom() - 14.0);
    // A rare slow frame must not vanish beside thousands of quick ones.
    let height = |count: u64| (count as f32).ln_1p() / (figures.frame_times.count() as f32).ln_1p() * chart.height();
    let pitch = chart.width() / BARS as f32;
    for (index, count) in counts.into_iter().enumerate() {
        let left = chart.left() + index as f32 * pitch;
        let whole = Rect::from_x_y_ranges(left.round()..=(left + pitch).round() - 1.0, chart.y_range());
        let color = if index < BARS_TO_BUDGET { theme::tint(theme::animation_frame(), 0.75) } else { theme::jank() };
        let color = if count == 0 { theme::control() } else { color };
        mesh.add_colored_rect(whole.with_min_y(chart.bottom() - height(count).round().max(1.0)), color);
        if ui.rect_contains_pointer(whole) {
            let [from, to] =
                [index, index + 1].map(|bars| words::duration(budget * bars as u32 / BARS_TO_BUDGET as u32));
            let to = if index + 1 < BARS { tr!("to {to}", to) } else { t("or more").into() };
            widgets::explain(ui, whole, || {
                tr!("{from} {to}: {}. Heights are logarithmic.", words::counted(count, Noun::Frame), from, to)
            });
        }
    }
    ui.painter().add(mesh);
    let x = (chart.left() + BARS_TO_BUDGET as f32 * pitch).round() - 0.5;
    ui.painter().vline(x, chart.top()..=axis.bottom(), (1.0, theme::faint()));
    let label = |room, align, text: &str| widgets::text(ui, room, align, text, theme::sans(10.0), theme::dim());
    label(axis, Align2::LEFT_BOTTOM, "0");
    label(axis.with_min_x(x + 4.0), Align2::LEFT_BOTTOM, t("budget"));
    label(axis, Align2::RIGHT_BOTTOM, &format!("{}+", words::duration(budget * 3)));
}

fn show_tasks(mut column: Column, figures: &Figures) {
    let lateness = t("How long after they were due timers began to run.");
    column.title(t("Main thread"));
    column.count(
        t("Long tasks"),
        figures.long_tasks,
        alarm(figures.long_tasks),
        t("Tasks that took 50 ms or more, with their microtasks."),
    );
    column.time(t("Longest task"), Some(figures.longest_task), "");
    column.count(
        t("Forced layouts"),
        figures.forced_layouts,
        theme::text(),
        t("Layouts that script caused, by reading geometry after a change."),
    );
    column.time(t("Timer lateness, p50"), figures.timer_lateness.percentile(50), lateness);
    column.time(t("Timer lateness, p95"), figures.timer_lateness.percentile(95), lateness);
    column.time(t("Timer lateness, most"), figures.timer_lateness.longest(), lateness);
}

fn show_input(mut column: Column, pass: &Pass) {
    column.title(t("Input"));
    let Some(inp) = pass.figures.inp else { return column.note(t("No click or key yet.")) };
    let (rating, color) = inp_rating(inp.duration());
    let about = t(
        "Interaction to Next Paint: the slowest click or key, but for one in every fifty, to the nearest 8 ms. It is \
                 good up to 200 ms, and poor over 500.",
    );
    column.figure(&tr!("INP, {rating}", rating), &words::duration(inp.duration()), color, about);
    if let Some(row) = column.take() {
        let (mut bar, whole) = (row.shrink2(vec2(0.0, 5.0)), (inp.shown - inp.arrived).max(Duration::from_nanos(1)));
        for (part, (_, color)) in inp.parts().into_iter().zip(theme::input_parts()) {
            let right = bar.left() + part.div_duration_f32(whole) * row.width();
            column.ui.painter().rect_filled(bar.with_max_x(right), 0, color);
            bar.min.x = right;
        }
    }
    let abouts = [
        t("Waiting for the loop to be free."),
        t("Its listeners and their microtasks."),
        t("Waiting for the next frame to be shown."),
    ];
    for ((part, (name, color)), about) in inp.parts().into_iter().zip(theme::input_parts()).zip(abouts) {
        let row =
            column.figure(&format!("    {}", words::capitalised(name)), &words::duration(part), theme::text(), about);
        row.inspect(|row| _ = column.ui.painter().circle_filled(row.left_center() + vec2(4.0, 0.0), 3.5, color));
    }
    column.count(t("Interactions"), pass.figures.interactions.into(), theme::text(), t("Clicks and key presses."));
}

fn show_worst(mut column: Column, pass: &Pass) -> Option<Jank> {
    column.title(t("Worst frames"));
    if pass.figures.worst.is_empty() {
        column.note(t("No frame has been late."));
    }
    let clicked = pass.figures.worst.iter().filter(|jank| {
        let color = if jank.diagnosis.culprit == Culprit::NotThePage { theme::dim() } else { theme::jank() };
        let name = format!("{} · {}", words::moment(jank.frame.ended), explain::jank_in_brief(jank, pass.names));
        let row = column.figure(&name, &words::duration(jank.frame.took), color, "");
        let about = |ui: &mut Ui| _ = ui.label(explain::why_late(jank, pass.names));
        row.is_some_and(|row| {
            widgets::clickable(column.ui, row.expand2(vec2(4.0, 0.0)), &name).on_hover_ui(about).clicked()
        })
    });
    clicked.last().copied()
}
