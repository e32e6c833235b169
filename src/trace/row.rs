//! Slices of time, in a row.

use std::collections::VecDeque;
use std::ops::Range;

use super::record::Activity;
use super::site::SiteId;
use super::work::{Kind, Queue};
use crate::time::PageTime;

pub(super) const STILL_OPEN: PageTime = PageTime::from_nanos(u64::MAX);

/// What a slice of time went on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum What {
    /// A task or a callback, with the queue that it ran from or within.
    Work(Kind, Queue),
    /// A function, called within work from this queue.
    Function(Queue),
    /// A run of `count` microtasks.
    Microtasks,
    /// Layout that the line at `site` forced.
    ForcedLayout,
    /// A slow call of the built-in or binding that `site` names.
    NativeCall,
    /// The browser's own work.
    Activity(Activity),
    /// A period in which idle callbacks could run.
    IdlePeriod,
    /// A mark or a measure of the program's.
    Mark,
    /// `count` tasks were waiting.
    Backlog,
    /// A request on a thread of the pool.
    Pooled,
}

/// One stretch of time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slice {
    /// When it began.
    pub start: PageTime,
    /// When it ended, or the end of time if it has not yet.
    pub end: PageTime,
    /// What it was.
    pub what: What,
    /// Its name.
    pub site: SiteId,
    /// For the kinds that count something.
    pub count: u32,
}

/// Slices in order, none overlapping another.
#[derive(Default)]
pub struct Row(pub(super) VecDeque<Slice>);

impl Row {
    /// The slices that reach into `span`.
    pub fn within(&self, span: Range<PageTime>) -> impl Iterator<Item = &Slice> + Clone {
        self.0.range(self.0.partition_point(|it| it.end < span.start)..).take_while(move |it| it.start <= span.end)
    }

    /// The same, but where many begin within `resolution` nanoseconds only the first and the last
    /// are given. So the cost depends on the room to draw in, and not on how many there are.
    pub fn sampled(&self, span: Range<PageTime>, resolution: u64) -> impl Iterator<Item = &Slice> {
        let first = self.0.partition_point(|slice| slice.end < span.start);
        let indices = std::iter::successors(Some(first), move |&index| {
            let limit = self.0.get(index)?.start.as_nanos().saturating_add(resolution);
            let is_near = |index: usize| self.0.get(index).is_some_and(|slice| slice.start.as_nanos() < limit);
            let (mut near, mut stride) = (index, 1);
            while is_near(near + stride) {
                (near, stride) = (near + stride, stride * 2);
            }
            while stride > 1 {
                stride /= 2;
                near += if is_near(near + stride) { stride } else { 0 };
            }
            Some(near.max(index + 1))
        });
        indices.map_while(|index| self.0.get(index)).take_while(move |slice| slice.start <= span.end)
    }

    /// Whether it has no slices.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn end(&self) -> PageTime {
        self.0.back().map_or(PageTime::ZERO, |last| last.end)
    }

    pub(super) fn push(&mut self, slice: Slice) {
        let start = slice.start.max(self.end());
        self.0.push_back(Slice { start, end: slice.end.max(start), ..slice });
    }
}

impl Slice {
    pub(super) fn new(what: What, site: SiteId, start: PageTime, end: PageTime) -> Self {
        Self { start, end, what, site, count: 0 }
    }
}
