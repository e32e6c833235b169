//! The records as slices of time in rows, for the timeline. A reader builds it at its own pace, so
//! the loops pay nothing for it.

use std::collections::BTreeMap;
use std::ops::Range;

use super::Trace;
use super::flame::Flame;
use super::record::{Activity, Event, LoopId, Record};
use super::row::{Row, STILL_OPEN, Slice, What};
use super::site::SiteId;
use super::work::{POOL_THREADS, Queue};
use crate::time::PageTime;

/// Measures may overlap, and get a row each up to this many.
const MARK_ROWS: usize = 3;
/// Changes in the queues' length that come closer than this are one slice, with the greatest length.
const DEPTH_RESOLUTION_NANOS: u64 = 50_000;

/// Every row of the timeline.
#[derive(Default)]
pub struct Profile {
    /// The page's thread, and each worker's.
    pub loops: BTreeMap<LoopId, Flame>,
    /// The threads of Node's pool.
    pub pool: [Row; POOL_THREADS],
    /// The raster thread.
    pub raster: Row,
    /// The window's thread, presenting the page's pictures.
    pub present: Row,
    /// Idle periods.
    pub idle: Row,
    /// The program's marks and measures.
    pub marks: [Row; MARK_ROWS],
    /// How many of the page's tasks were waiting.
    pub backlog: Row,
    /// The time that the records cover.
    pub span: Range<PageTime>,
    records_read: u64,
    waiting: u32,
    waiting_since: PageTime,
}

impl Profile {
    /// Takes in what has been recorded since the last call, and lets go of what the trace has.
    pub fn update(&mut self, trace: &Trace) {
        let unread = trace.records_from(self.records_read);
        if unread.first > self.records_read {
            self.loops.values_mut().for_each(|flame| flame.close_to(0, self.span.end));
            self.waiting = unread.waiting_tasks;
        }
        self.records_read = unread.first;
        for record in unread.chunks.iter().flat_map(|(records, from)| &records[*from..]) {
            self.read(record, trace);
            self.records_read += 1;
        }
        self.span.start = unread.oldest;
        let Self { loops, pool, raster, present, idle, marks, backlog, .. } = self;
        let flames = loops.values_mut().flat_map(|flame| &mut flame.rows);
        for Row(slices) in flames.chain([raster, present, idle, backlog]).chain(marks).chain(pool) {
            slices.drain(..slices.partition_point(|slice| slice.end < unread.oldest));
        }
    }

    /// How many slices the loops' threads have.
    pub fn slices(&self) -> usize {
        self.loops.values().flat_map(|flame| &flame.rows).map(|row| row.0.len()).sum()
    }

    fn read(&mut self, &Record { at, loop_id, event }: &Record, trace: &Trace) {
        self.span.end = self.span.end.max(at);
        match event {
            Event::RasterStarted { .. } => {
                return self.raster.push(Slice::new(What::Activity(Activity::Raster), SiteId::UNKNOWN, at, STILL_OPEN));
            }
            Event::Finished { activity: activity @ (Activity::Raster | Activity::Present), began } => {
                let row = if activity == Activity::Raster { &mut self.raster } else { &mut self.present };
                row.0.pop_back_if(|slice| slice.end == STILL_OPEN);
                return row.push(Slice::new(What::Activity(activity), SiteId::UNKNOWN, began, at));
            }
            Event::WorkerStarted { id, name } => self.loops.entry(id).or_default().name = name,
            Event::WorkerEnded { id } => self.loops.entry(id).or_default().close_to(0, at),
            Event::PoolWorked { thread, name, began } => {
                self.pool[usize::from(thread) % POOL_THREADS].push(Slice::new(What::Pooled, name, began, at))
            }
            Event::IdlePeriod { ends } => self.idle.push(Slice::new(What::IdlePeriod, SiteId::UNKNOWN, at, ends)),
            Event::Marked { name, start, end } => {
                let free = self.marks.iter().position(|row| row.end() <= start).unwrap_or(MARK_ROWS - 1);
                self.marks[free].push(Slice::new(What::Mark, name, start, end));
            }
            _ if loop_id != LoopId::PAGE => {}
            // What came due behind a long task is queued only after it, but has waited since.
            Event::Queued { queue, item } => self.count_waiting(item.ready.min(at), queue, 1),
            Event::Started { queue, .. } | Event::Cancelled { queue, .. } => self.count_waiting(at, queue, -1),
            _ => {}
        }
        self.loops.entry(loop_id).or_default().read(at, event, trace);
    }

    fn count_waiting(&mut self, at: PageTime, queue: Queue, change: i32) {
        let Queue::Task(_) = queue else { return };
        let at = at.max(self.waiting_since);
        self.waiting_since = at;
        self.waiting = self.waiting.saturating_add_signed(change);
        let end = if self.waiting > 0 { STILL_OPEN } else { at };
        if let Some(last) = self.backlog.0.back_mut() {
            if at.as_nanos() < last.start.as_nanos().saturating_add(DEPTH_RESOLUTION_NANOS) {
                (last.count, last.end) = (last.count.max(self.waiting), end.max(last.start));
                return;
            }
            last.end = last.end.min(at);
        }
        if self.waiting > 0 {
            self.backlog.push(Slice {
                start: at,
                end,
                what: What::Backlog,
                site: SiteId::UNKNOWN,
                count: self.waiting,
            });
        }
    }
}
