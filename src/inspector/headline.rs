//! A run's chief figures, on one line.

use egui::{Align2, Color32, Rect, Ui};

use super::{theme, widgets};
use crate::explain::words;
use crate::language::{t, tr};
use crate::trace::Figures;

/// Where the Web Vitals rating of INP stops being good, and where it becomes poor, in milliseconds.
const INP_LIMITS: [u128; 2] = [200, 500];

/// The only figure that means anything with no frames.
pub const LONG_TASKS: std::ops::Range<usize> = 2..3;

pub struct Figure {
    value: String,
    unit: String,
    color: Color32,
}

pub fn alarm(count: u64) -> Color32 {
    if count > 0 { theme::jank() } else { theme::text() }
}

pub fn inp_rating(inp: std::time::Duration) -> (&'static str, Color32) {
    match inp.as_millis() {
        ms if ms <= INP_LIMITS[0] => (t("good"), theme::text()),
        ms if ms <= INP_LIMITS[1] => (t("needs work"), theme::number()),
        _ => (t("poor"), theme::jank()),
    }
}

/// A rate below one frame a second keeps a decimal, so that it is not shown as 0.
fn format_frame_rate(fps: f64) -> String {
    if fps > 0.0 && fps < 0.95 { format!("{:.1}", fps.max(0.1)) } else { format!("{fps:.0}") }
}

/// The most telling come first.
pub fn of(figures: &Figures, fps: Option<f64>) -> Vec<Figure> {
    let figure = |value: String, unit: &str, color| Figure { value, unit: format!(" {unit}"), color };
    let Figures { long_tasks, forced_layouts, .. } = *figures;
    let (by_the_page, p95) = (figures.dropped_by_the_page(), figures.frame_times.percentile(95));
    let all = [
        Some(figure(fps.map_or("–".into(), format_frame_rate), "fps", theme::text())),
        Some(figure(words::count(by_the_page), t("dropped"), alarm(by_the_page))),
        Some(figure(words::count(long_tasks), &tr!("long task" | "long tasks" % long_tasks), alarm(long_tasks))),
        figures.inp.map(|it| figure(words::duration(it.duration()), "INP", inp_rating(it.duration()).1)),
        Some(figure(p95.map_or("–".into(), words::duration), t("p95 frame"), theme::text())),
        (forced_layouts > 0).then(|| {
            figure(
                words::count(forced_layouts),
                if forced_layouts == 1 { t("forced layout") } else { t("forced layouts") },
                theme::text(),
            )
        }),
        (figures.lost > 0).then(|| figure(words::count(figures.lost), t("lost"), theme::dim())),
    ];
    all.into_iter().flatten().collect()
}

/// Shows as many as fit, and returns how many that was.
pub fn show(ui: &Ui, rect: Rect, align: Align2, figures: &[Figure]) -> usize {
    let lay_out = |count: usize| {
        let runs = figures[..count].iter().flat_map(|Figure { value, unit, color }| {
            let dim = |text| (text, theme::sans(12.0), theme::dim());
            [dim("    "), (value.as_str(), theme::bold(12.0), *color), dim(unit.as_str())]
        });
        (count, widgets::line(ui, runs.skip(1), f32::INFINITY))
    };
    let Some((count, galley)) = (1..=figures.len()).rev().map(lay_out).find(|(_, it)| it.size().x <= rect.width())
    else {
        return 0;
    };
    widgets::explain(ui, widgets::place(ui, rect, align, galley), || {
        t("A refresh is dropped when it repeats an old picture while a new one is due, and lost when that was no fault \
         of the page's. A task is long from 50 ms. INP is the time from the slowest click or key to its frame. 95% of \
         frames were ready within the p95 time.")
            .into()
    });
    count
}
