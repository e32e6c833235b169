//! The lanes about frames: how long each took, and what each refresh showed.

use std::ops::Range;
use std::time::Duration;

use egui::{Color32, Rangef, Rect};

use super::chart::{Chart, Hit};
use super::story::Story;
use crate::inspector::theme;
use crate::language::t;
use crate::time::PageTime;
use crate::trace::FrameTime;

/// The budget's share of the lane's height.
pub const BUDGET_LEVEL: f32 = 0.55;
/// Where frames come closer than this, the worst of each few stands for them all.
const NARROWEST_BAR: f32 = 3.0;
/// Closer lines than this would only darken the lanes.
const NARROWEST_REFRESH: f32 = 14.0;

/// The frames to draw, each with the time that it stands for on the display.
fn in_view<'a>(
    chart: &Chart,
    story: &'a Story,
    period: Duration,
) -> impl Iterator<Item = (&'a FrameTime, Range<PageTime>)> + use<'a> {
    let (frames, span) = (&story.frames, chart.scale.span());
    let is_crowded = chart.scale.width(period) < NARROWEST_BAR;
    let column = if is_crowded { (chart.scale.nanos_per_point() * f64::from(NARROWEST_BAR)) as u64 } else { 0 };
    // A frame is on the display after it has ended, and the refreshes that it missed come before.
    let mut next = frames.partition_point(|frame| frame.ended < span.start).saturating_sub(2);
    let end = (frames.partition_point(|frame| frame.ended <= span.end) + 2).min(frames.len());
    let groups = std::iter::from_fn(move || {
        let first = frames.get(next).filter(|_| next < end)?.ended.as_nanos();
        let columns_end = PageTime::from_nanos(first.checked_div(column).map_or(0, |index| (index + 1) * column));
        let after = frames.partition_point(|frame| frame.ended < columns_end).max(next + 1);
        Some(frames.range(std::mem::replace(&mut next, after)..after))
    });
    groups.filter_map(|group| {
        let worst =
            group.clone().filter(|frame| frame.shown.is_some()).max_by_key(|frame| (frame.dropped, frame.took))?;
        let mut spans = group.filter_map(FrameTime::on_display);
        let first = spans.next()?;
        Some((worst, first.start..spans.next_back().map_or(first.end, |last| last.end)))
    })
}

/// Linear up to the budget, and squeezed above it, so that 20 ms and 2 s both fit and differ.
fn bar(lane: Rangef, took: Duration, budget: Duration) -> Rangef {
    let share = match took.div_duration_f32(budget) {
        share if share <= 1.0 => share * BUDGET_LEVEL,
        share => 1.0 - (1.0 - BUDGET_LEVEL) / share,
    };
    Rangef::new(lane.max - (share * lane.span()).round().max(2.0), lane.max)
}

pub fn paint_vsyncs(chart: &mut Chart, story: &Story, ys: Rangef, period: Duration) {
    let span = chart.scale.span();
    // The rate may have been changed since, so each frame's own holds from it to the next.
    let from = story.frames.partition_point(|frame| frame.ended < span.start).saturating_sub(2);
    let mut anchors =
        story.frames.range(from..).filter_map(|frame| Some((frame.on_display()?.start, frame.period))).peekable();
    while let Some((anchor, period)) =
        anchors.next_if(|(at, _)| *at <= span.end).filter(|_| chart.scale.width(period * 5) >= NARROWEST_REFRESH)
    {
        if chart.scale.width(period) < NARROWEST_REFRESH {
            continue;
        }
        let until = anchors.peek().map_or(span.end, |&(next, _)| span.end.min(next - period / 2));
        let skipped = (span.start - anchor).div_duration_f64(period) as u32;
        for at in (skipped..).map(|count| anchor + period * count).take_while(|&at| at <= until) {
            chart.fill(chart.rect(at..at, ys), theme::tint(theme::dim(), 0.3));
        }
    }
}

pub fn paint(chart: &mut Chart, story: &Story, [times, display]: [Rangef; 2], period: Duration) {
    let (good, mut idle_from) = (theme::tint(theme::animation_frame(), 0.7), chart.scale.span().start);
    let mut last_frame_end = PageTime::ZERO;
    let present = std::mem::replace(&mut chart.present, PageTime::from_nanos(u64::MAX));
    for (frame, span) in in_view(chart, story, period) {
        let (is_lost, is_late) = (story.is_lost(frame), frame.dropped > 0);
        let (missed, word) = if is_lost { (theme::faint(), t("lost")) } else { (theme::jank(), t("dropped")) };
        let (whole, shown) = (chart.rect(span.clone(), display), frame.shown.unwrap_or(span.start));
        paint_idle(chart, idle_from..span.start, display);
        idle_from = span.end;
        last_frame_end = span.end;
        let is_roomy = chart.scale.width(frame.period) >= NARROWEST_BAR;
        let own = if is_roomy { chart.rect(shown..span.end, display) } else { whole };
        let height = bar(times, frame.took, frame.period.max(Duration::from_micros(1)));
        chart.fill(Rect::from_x_y_ranges(own.x_range(), height), if is_late { missed } else { good });
        if is_late {
            paint_missed(
                chart,
                span.start..if is_roomy { shown } else { span.end },
                frame.period,
                display,
                (missed, word),
            );
        }
        if is_roomy || !is_late {
            chart.fill(
                own,
                if is_late && !is_lost { theme::number() } else { theme::tint(theme::animation_frame(), 0.6) },
            );
            let state = if is_late { t("late") } else { t("frame") };
            chart.label(own, theme::background(), || {
                format!("{}{}", if own.width() > 66.0 { format!("{state} ") } else { String::new() }, frame.number.0)
            });
        }
        chart.offer(whole.with_min_y(times.min), || Hit::Frame(*frame));
    }
    chart.present = present;
    match &story.overdue {
        Some(span) => {
            let whole = chart.rect(span.clone(), display);
            paint_idle(chart, idle_from..span.start, display);
            paint_missed(
                chart,
                last_frame_end.clamp(span.start, span.end)..span.end,
                period,
                display,
                (theme::jank(), t("dropped")),
            );
            let own = chart.rect(span.end - period..span.end, bar(times, span.end - span.start, period));
            chart.fill(own, theme::jank());
            chart.offer(whole.with_min_y(times.min), || Hit::Overdue);
        }
        None => paint_idle(chart, idle_from..story.whole.end.max(idle_from), display),
    }
}

fn paint_missed(
    chart: &mut Chart,
    span: Range<PageTime>,
    period: Duration,
    ys: Rangef,
    (color, word): (Color32, &str),
) {
    let view = chart.scale.span();
    if chart.scale.width(period) < 56.0 {
        let (rect, count) = (chart.rect(span.clone(), ys), (span.end - span.start).div_duration_f32(period).round());
        chart.fill(rect, color);
        return chart.label(rect, theme::background(), || {
            if rect.width() > 76.0 { format!("{count} {word}") } else { format!("−{count}") }
        });
    }
    let starts = ((view.start - span.start).div_duration_f64(period) as u32..).map(|count| span.start + period * count);
    for start in starts.take_while(|&start| start + period / 100 < span.end && start <= view.end) {
        let rect = chart.rect(start..span.end.min(start + period), ys);
        chart.fill(rect, color);
        chart.label(rect, theme::background(), || word.into());
    }
}

fn paint_idle(chart: &mut Chart, span: Range<PageTime>, lane: Rangef) {
    let rect = chart.rect(span, lane);
    if rect.width() > 40.0 {
        chart.fill(rect, theme::card());
        chart.label(rect, theme::faint(), || t("idle").into());
    }
}
