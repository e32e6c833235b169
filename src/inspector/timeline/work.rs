//! The lanes about work: the flame chart, the other threads, marks, input and the queues' length.

use egui::{Color32, Rangef, Rect};

use super::chart::{Chart, Hit};
use super::story::Story;
use crate::explain::{self, Names, words};
use crate::inspector::theme;
use crate::language::{t, tr};
use crate::trace::{Activity, Kind, LONG_TASK, Queue, Row, Slice, TaskSource, What};

/// A queue of this many tasks fills its lane. Heights are logarithmic.
const FULL_BACKLOG: f32 = 1000.0;

fn color(what: What) -> Color32 {
    match what {
        What::Work(Kind::Listener, queue) | What::Function(queue) => theme::tint(theme::color_of(queue), 0.78),
        What::Work(_, queue) => theme::color_of(queue),
        What::Microtasks => theme::microtask(),
        What::ForcedLayout | What::NativeCall => theme::keyword(),
        What::Activity(Activity::Collection) => theme::dim(),
        What::Activity(Activity::Present) => theme::tint(theme::dim(), 0.3),
        What::Activity(_) => theme::tint(theme::color_of(Queue::Task(TaskSource::Rendering)), 0.72),
        What::IdlePeriod => theme::card(),
        What::Mark | What::Pooled => theme::string(),
        What::Backlog => theme::tint(theme::task(), 0.6),
    }
}

fn slices<'a>(chart: &Chart, row: &'a Row) -> impl Iterator<Item = &'a Slice> + use<'a> {
    row.sampled(chart.scale.span(), chart.scale.nanos_per_point() as u64)
}

pub fn paint_row(chart: &mut Chart, row: &Row, ys: Rangef, names: Names) {
    for slice in slices(chart, row) {
        let (rect, took) = (chart.rect(slice.start..slice.end, ys), slice.end.min(chart.present) - slice.start);
        let is_long =
            matches!(slice.what, What::Work(kind, Queue::Task(_)) if kind != Kind::Listener) && took >= LONG_TASK;
        chart.fill(rect, color(slice.what));
        if is_long {
            // As in Chrome, the part beyond the limit is marked.
            chart
                .fill(chart.rect(slice.start + LONG_TASK..slice.end, Rangef::new(ys.min, ys.min + 3.0)), theme::jank());
        }
        let is_open = slice.end > chart.present;
        // The raster thread's slices are drawn over those of presenting.
        let room = if slice.what == What::Activity(Activity::Present) { Rect::ZERO } else { rect };
        chart.label(room, theme::background(), || {
            let name = explain::slice_name(slice, names);
            match (slice.what, names.trace.site(slice.site).position) {
                _ if is_long => {
                    tr!(
                        "{name} · {}{} · long task",
                        words::duration(took),
                        if is_open { t(" so far") } else { "" },
                        name
                    )
                }
                (What::Function(_) | What::ForcedLayout, Some(at)) => format!("{name} {}", names.line(&at)),
                _ => name,
            }
        });
        chart.offer(rect, || Hit::Slice(*slice));
    }
}

/// They lie behind the flame chart.
pub fn paint_idle_periods(chart: &mut Chart, row: &Row, ys: Rangef) {
    for slice in slices(chart, row) {
        let rect = chart.rect(slice.start..slice.end, ys);
        chart.fill(rect, theme::control());
        chart.offer(rect, || Hit::Slice(*slice));
    }
}

pub fn paint_backlog(chart: &mut Chart, row: &Row, ys: Rangef) {
    // A task that is queued and run at once is no backlog, and would only make a comb of the lane.
    let least = chart.scale.nanos_per_point() as u128 / 2;
    for slice in slices(chart, row).filter(|slice| slice.count > 1 || (slice.end - slice.start).as_nanos() > least) {
        let share = ((slice.count as f32).ln_1p() / FULL_BACKLOG.ln_1p()).min(1.0);
        let rect = chart.rect(slice.start..slice.end, ys);
        chart.fill(rect.with_min_y(ys.max - (2.0 + share * (ys.span() - 2.0)).round()), color(slice.what));
        chart.offer(rect, || Hit::Slice(*slice));
    }
}

pub fn paint_input(chart: &mut Chart, story: &Story, ys: Rangef, names: Names) {
    let (span, inputs) = (chart.scale.span(), &story.inputs.kept);
    let answered = inputs.range(inputs.partition_point(|input| input.shown < span.start)..);
    let mut taken_up_to = f32::MIN;
    let mut inputs =
        answered.chain(&story.inputs_under_way).copied().filter(|input| input.arrived <= span.end).peekable();
    while let Some(mut input) = inputs.next() {
        while let Some(later) =
            inputs.next_if(|later| (later.interaction, later.shown) == (input.interaction, input.shown))
        {
            input = input.joined(later);
        }
        let times = [input.arrived, input.began, input.handled, input.shown];
        let whole = chart.rect(input.arrived..input.shown, ys);
        // Input that piles up overlaps, and only the part after the one before is left to draw.
        let own = |rect: Rect| rect.with_min_x(rect.left().max(taken_up_to).min(whole.right() - 1.0));
        for (part, (_, color)) in times.windows(2).zip(theme::input_parts()) {
            let rect = chart.rect(part[0]..part[1], ys);
            chart.fill(own(rect.with_max_x((rect.right() + 1.0).min(whole.right()))), color);
        }
        let is_waiting = input.shown >= chart.present;
        chart.label(own(whole), theme::background(), || match names.trace.site(input.name).name {
            name if is_waiting => tr!("{name} → waiting for paint", name),
            name => tr!("{name} → paint, {}", words::duration(input.shown - input.arrived), name),
        });
        chart.offer(own(whole), || Hit::Input(input));
        taken_up_to = taken_up_to.max(whole.right() + 1.0);
    }
}
