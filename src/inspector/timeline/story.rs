//! The timeline's own copy of what it draws, so that the loop never waits while it is drawn.

use std::collections::VecDeque;
use std::ops::Range;

use crate::time::PageTime;
use crate::trace::{Culprit, FrameTime, Frames, InputTiming, Jank, Log, Profile, Trace};

/// The latest frames may yet be shown, so they are copied again.
const UNSETTLED_FRAMES: usize = 16;

/// Follows a [`Log`].
pub struct Follower<T> {
    pub kept: VecDeque<T>,
    seen: u64,
}

impl<T> Default for Follower<T> {
    fn default() -> Self {
        Self { kept: VecDeque::new(), seen: 0 }
    }
}

impl<T: Copy> Follower<T> {
    fn catch_up<const N: usize>(&mut self, log: &Log<T, N>) {
        self.kept.extend(log.since(std::mem::replace(&mut self.seen, log.total())));
        self.kept.drain(..self.kept.len().saturating_sub(N));
    }
}

#[derive(Default)]
pub struct Story {
    pub profile: Profile,
    pub frames: VecDeque<FrameTime>,
    pub janks: Follower<Jank>,
    pub inputs: Follower<InputTiming>,
    pub inputs_under_way: Vec<InputTiming>,
    /// The refreshes that the awaited frame has missed so far.
    pub overdue: Option<Range<PageTime>>,
    /// From the first thing that is kept to the last that happened.
    pub whole: Range<PageTime>,
}

impl Story {
    pub fn update(&mut self, trace: &Trace, present: PageTime) {
        self.profile.update(trace);
        let is_busy = trace.with_metrics(|metrics, state| {
            self.copy_frames(state.frames());
            self.janks.catch_up(&metrics.janks);
            self.inputs.catch_up(&metrics.interactions.events);
            self.inputs_under_way = metrics.interactions.under_way(present).collect();
            self.overdue = state.frames().overdue(present).map(|(late, _)| present - late..present);
            state.is_any_loop_in_a_task() || self.overdue.is_some()
        });
        let (records, first_frame) = (self.profile.span.clone(), self.frames.front().map(|frame| frame.ended));
        let shown_until = self.frames.back().and_then(FrameTime::on_display).map(|span| span.end.min(present));
        let end = if is_busy { present } else { shown_until.unwrap_or_default() }.max(records.end);
        self.whole = first_frame.map_or(records.start, |first| first.min(records.start))..end;
    }

    fn copy_frames(&mut self, Frames { recent, .. }: &Frames) {
        let Some(oldest) = recent.front() else { return };
        self.frames.truncate(self.frames.len().saturating_sub(UNSETTLED_FRAMES));
        self.frames.drain(..self.frames.partition_point(|frame| frame.number < oldest.number));
        let settled = self.frames.back().map(|frame| frame.number);
        self.frames.extend(recent.range(recent.partition_point(|frame| Some(frame.number) <= settled)..));
    }

    pub fn jank_of(&self, frame: &FrameTime) -> Option<&Jank> {
        let janks = (frame.dropped > 0).then_some(&self.janks.kept)?;
        janks.get(janks.binary_search_by_key(&frame.number, |jank| jank.frame.number).ok()?)
    }

    /// Whether it was late through no fault of the page's.
    pub fn is_lost(&self, frame: &FrameTime) -> bool {
        self.jank_of(frame).is_some_and(|jank| jank.diagnosis.culprit == Culprit::NotThePage)
    }
}
