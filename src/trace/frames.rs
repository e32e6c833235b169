//! Frame times and drops, folded from the records.

use serde::{Deserialize, Serialize};

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

use super::record::FrameNumber;
use crate::time::{PageTime, Refresh};

/// A frame's time is kept until it is this old and so many others have followed it.
const KEPT_FOR: Duration = Duration::from_secs(600);
const KEPT_FRAMES: usize = 1024;
/// Enough to cover the frames that are still on their way to the screen.
const LATEST_FRAMES: usize = 16;

/// A window compiles its shaders during its first draws, which is no fault of the page's.
const WARM_UP_FRAMES: u64 = 3;
/// Cold caches slow the first frames of any page, so during warm-up a shorter frame is not charged for its raster,
/// and a shorter first frame drops nothing.
const MIN_WARM_UP_STALL: Duration = Duration::from_millis(50);
/// The frame rate is the mean over this much page time.
const FRAME_RATE_WINDOW: Duration = Duration::from_secs(1);

/// One finished frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FrameTime {
    /// Which frame.
    pub number: FrameNumber,
    /// When the page finished it.
    pub ended: PageTime,
    /// From the moment it could have begun until its picture was ready.
    pub took: Duration,
    /// The refreshes that repeated an older picture while this one was awaited.
    pub dropped: u32,
    /// When the refresh that showed it began, once one has.
    pub shown: Option<PageTime>,
    /// The length of a refresh.
    pub period: Duration,
    /// The refresh that it was first wanted for, and when that began.
    wanted_for: (Refresh, PageTime),
    is_optional: bool,
    /// Whether it was requested when that refresh was already under way.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_mid_refresh: bool,
    /// The page time from the start of its raster to the end, with any wait for a CPU.
    #[serde(default, skip_serializing_if = "Duration::is_zero")]
    raster_span: Duration,
}

impl FrameTime {
    /// From the first refresh that it missed, if any, to the end of the one that showed it.
    pub fn on_display(&self) -> Option<Range<PageTime>> {
        self.shown.map(|shown| shown - self.period.saturating_mul(self.dropped)..shown + self.period)
    }

    /// Whether the display lost nothing if a later frame replaced this one.
    fn is_replaceable(&self) -> bool {
        self.is_optional || (self.is_mid_refresh && self.took < self.period)
    }

    fn count_periods(&self, duration: Duration) -> u32 {
        u32::try_from(duration.as_nanos().checked_div(self.period.as_nanos()).unwrap_or(0)).unwrap_or(u32::MAX)
    }
}

/// A frame that the page has asked for and not yet finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WantedFrame {
    /// The refresh that should show it.
    pub refresh: Refresh,
    /// When the frame may begin.
    pub due: PageTime,
    /// How long after the start of `refresh` that is.
    #[serde(default, skip_serializing_if = "Duration::is_zero")]
    pub offset: Duration,
    /// How long that refresh lasts.
    pub period: Duration,
    /// Whether nothing is lost if it is late.
    pub is_optional: bool,
}

impl WantedFrame {
    fn into_frame_time(self, number: FrameNumber, ended: PageTime, took: Duration) -> FrameTime {
        FrameTime {
            number,
            ended,
            took,
            dropped: 0,
            shown: None,
            period: self.period,
            wanted_for: (self.refresh, self.due - self.offset),
            is_optional: self.is_optional,
            is_mid_refresh: !self.offset.is_zero(),
            raster_span: Duration::ZERO,
        }
    }
}

/// The story of the frames so far.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Frames {
    /// The latest frames, oldest first: ten minutes of them, or in a snapshot the last few.
    pub recent: VecDeque<FrameTime>,
    /// The frame that is awaited or under way.
    pub wanted: Option<WantedFrame>,
    /// How many frames have reached the screen.
    pub presented: u64,
    /// How many refreshes were dropped, up to the last frame shown.
    pub dropped: u64,
    last_shown: Option<Refresh>,
    /// The frame that is being rasterized, and since when.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) rasterizing: Option<(FrameNumber, PageTime)>,
}

impl Frames {
    /// A copy with only the last few frames.
    pub(super) fn latest(&self) -> Self {
        let recent = self.recent.range(self.recent.len().saturating_sub(LATEST_FRAMES)..).copied().collect();
        Self { recent, ..*self }
    }

    pub(super) fn ended(&mut self, number: FrameNumber, at: PageTime, took: Duration) {
        let wanted = self.wanted.take().unwrap_or(WantedFrame {
            refresh: Refresh(0),
            due: at,
            offset: Duration::ZERO,
            period: Duration::ZERO,
            is_optional: true,
        });
        if self.recent.len() >= KEPT_FRAMES && at - self.recent[0].ended > KEPT_FOR {
            self.recent.pop_front();
        }
        self.recent.push_back(wanted.into_frame_time(number, at, took));
    }

    pub(super) fn end_raster(&mut self, at: PageTime) {
        if let Some((number, started)) = self.rasterizing.take()
            && let Some(index) = self.index_of(number)
        {
            self.recent[index].raster_span = at - started;
        }
    }

    /// One of the latest frames.
    pub(super) fn index_of(&self, number: FrameNumber) -> Option<usize> {
        self.recent.iter().rposition(|frame| frame.number <= number).filter(|&at| self.recent[at].number == number)
    }

    pub(super) fn shown(&mut self, number: FrameNumber, refresh: Refresh, raster: Duration) {
        let Some(index) = self.index_of(number) else { return };
        // Pictures that were replaced before they were shown leave their wait to the one that replaced them.
        let replaced = self.recent.range(..index).rev().take(LATEST_FRAMES).take_while(|frame| frame.shown.is_none());
        let first = replaced.filter(|frame| !frame.is_replaceable()).last().copied().unwrap_or(self.recent[index]);
        let page_time = first.took + (self.recent[index].ended - first.ended);
        let dropped = self.count_dropped(&first, refresh, page_time, raster);
        let frame = &mut self.recent[index];
        frame.took = page_time.saturating_add(raster);
        frame.dropped = dropped;
        frame.shown = Some(frame.wanted_for.1 + frame.period.saturating_mul(refresh.since(frame.wanted_for.0)));
        self.dropped = self.dropped.saturating_add(frame.dropped.into());
        self.presented += 1;
        self.last_shown = self.last_shown.max(Some(refresh));
    }

    /// Counts the refreshes before `refresh` in which `frame` was awaited.
    fn count_dropped(&self, frame: &FrameTime, refresh: Refresh, page_time: Duration, raster: Duration) -> u32 {
        let total_time = page_time.saturating_add(raster);
        if frame.is_optional {
            // The compositor hides a late page, but not a slow raster.
            return if self.presented < WARM_UP_FRAMES && raster < MIN_WARM_UP_STALL {
                0
            } else {
                frame.count_periods(raster)
            };
        }
        let awaited_from = frame.wanted_for.0.max(self.last_shown.map_or(frame.wanted_for.0, Refresh::next));
        let missed = refresh.since(awaited_from);
        let max_dropped = if self.presented >= WARM_UP_FRAMES {
            // A frame that began in the middle of a refresh still has a whole period.
            if frame.is_mid_refresh { frame.count_periods(total_time).max(missed.saturating_sub(1)) } else { missed }
        } else if total_time >= MIN_WARM_UP_STALL {
            frame.count_periods(total_time.max(page_time + frame.raster_span))
        } else if self.presented > 0 {
            frame.count_periods(page_time)
        } else {
            0
        };
        missed.min(max_dropped)
    }

    /// The frame that is overdue, as it would be if it were shown `now`.
    pub(super) fn awaited(&self, now: PageTime) -> Option<FrameTime> {
        let (took, dropped) = self.overdue(now)?;
        let number = FrameNumber(self.recent.back().map_or(0, |frame| frame.number.0).saturating_add(1));
        Some(FrameTime { dropped, ..self.wanted?.into_frame_time(number, now, took) })
    }

    /// The frame whose raster has outlasted a refresh, as it would be if it were shown `now`, and its raster time.
    pub fn get_overdue_raster(&self, now: PageTime) -> Option<(FrameTime, Duration)> {
        let (number, started) = self.rasterizing?;
        let frame = self.recent[self.index_of(number)?];
        let raster = now - started;
        if frame.shown.is_some() || !self.is_stall(raster, frame.period) {
            return None;
        }
        Some((FrameTime { took: frame.took + raster, dropped: frame.count_periods(raster), ..frame }, raster))
    }

    /// How long the screen has gone without a frame that it should have had, and how many refreshes that has cost.
    pub fn overdue(&self, now: PageTime) -> Option<(Duration, u32)> {
        if let Some((frame, raster)) = self.get_overdue_raster(now) {
            return Some((raster, frame.dropped));
        }
        let wanted = self.wanted.filter(|wanted| !wanted.is_optional)?;
        let last_ended = self.recent.back().map_or(PageTime::ZERO, |frame| frame.ended);
        let last_shown = self.recent.iter().rev().take(LATEST_FRAMES).find_map(|frame| frame.shown);
        let late = now - wanted.due.max(last_ended).max(last_shown.unwrap_or_default());
        self.is_stall(late, wanted.period).then(|| (late, late.div_duration_f64(wanted.period) as u32))
    }

    fn is_stall(&self, delay: Duration, period: Duration) -> bool {
        delay > period && (self.presented > 0 || delay >= MIN_WARM_UP_STALL)
    }

    /// The frames per second that the display was showing at `time`, or 0 if the page was idle.
    pub fn measure_frame_rate(&self, time: PageTime) -> f64 {
        let ended_count = self.recent.partition_point(|frame| frame.ended <= time);
        let next_shown =
            self.recent.range(ended_count.saturating_sub(LATEST_FRAMES)..).find(|frame| frame.shown > Some(time));
        let is_stalled = match next_shown.and_then(FrameTime::on_display) {
            Some(span) => span.start <= time,
            None => self.overdue(time).is_some(),
        };
        let mut spans = self.recent.range(..ended_count).rev().filter_map(|frame| {
            let shown = frame.shown.filter(|&shown| shown <= time)?;
            Some(frame.on_display()?.start..shown)
        });
        let Some(last) = spans.next().filter(|last| is_stalled || time - last.end < FRAME_RATE_WINDOW) else {
            return 0.0;
        };
        // Intervals are counted back to the first frame before the window, unless the page was idle after that one.
        let mut first = last.clone();
        let mut interval_count = 0;
        for previous in spans {
            let is_complete = interval_count > 0 && time - first.end >= FRAME_RATE_WINDOW;
            if is_complete || first.start - previous.end >= FRAME_RATE_WINDOW {
                break;
            }
            first = previous;
            interval_count += 1;
        }
        if interval_count == 0 {
            return 1.0 / (time - last.end).max(FRAME_RATE_WINDOW).as_secs_f64();
        }
        // The wait since the last frame counts as far as it exceeds the mean interval.
        let mean_interval = (last.end - first.end) / interval_count;
        let elapsed = last.end.max(time - mean_interval) - first.end;
        f64::from(interval_count) / elapsed.max(Duration::from_millis(1)).as_secs_f64()
    }
}
