//! The record of a run: the one source for the panels, the figures and the tests.
//!
//! The writer folds each record into a [`LoopState`] as it goes. So a reader on another thread sees
//! the middle of a task, never falls behind, and pays only for what it looks at.

mod attribution;
mod console;
mod diagnosis;
mod distribution;
mod figures;
mod flame;
mod frames;
mod history;
mod interactions;
mod log;
mod meter;
mod metrics;
mod profile;
mod promise;
mod record;
mod redaction;
mod row;
mod saved;
mod site;
mod size;
mod snapshot;
mod state;
mod step;
mod work;

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;

pub use attribution::{Breakdown, DominantWork, TimeBySite};
pub use console::{Console, ConsoleLine, Level};
pub use diagnosis::{Culprit, Diagnosis};
pub use distribution::Distribution;
pub use figures::Figures;
pub use flame::Flame;
pub use frames::{FrameTime, Frames, WantedFrame};
pub use interactions::{InputTiming, Interactions};
pub use log::Log;
pub use meter::{Script, Share};
pub use metrics::{Jank, LongFrame, LongTask, Metrics};
pub use profile::Profile;
pub use promise::{AwaitOutcome, PromiseState, PromiseView, RejectionStage};
pub use record::{Activity, Event, FrameNumber, LoopId, Record};
pub(crate) use redaction::{SecretFragments, Secrets};
pub use row::{Row, Slice, What};
pub(crate) use saved::{SavedChunk, Summary};
pub use site::{Position, Site, SiteId};
pub use size::HistorySize;
pub use snapshot::{QueueView, Snapshot, Waiting};
pub use state::{HEAD_LEN, LONG_TASK, LoopState, Running, Stack};
pub use step::{Grain, Step, StepNumber};
pub use work::{Cause, Item, ItemId, Kind, Label, POOL_THREADS, Queue, Reason, RenderingStep, TaskSource};

use crate::time::PageTime;
use history::History;

struct Contents {
    history: History,
    console: Console,
    watcher: Option<Box<dyn FnOnce() + Send>>,
    version: u64,
    /// Repeats [`Metrics::observable`], for the loop to read after each task with no lock.
    observable: Arc<AtomicU64>,
}

impl Contents {
    #[inline]
    fn push(&mut self, record: Record) -> Option<Grain> {
        self.version += 1;
        if let Some(wake) = self.watcher.take() {
            wake();
        }
        let grain = self.history.push(record);
        self.observable.store(self.history.metrics.observable(), Ordering::Relaxed);
        grain
    }
}

/// A handle on one run's record. Clones share it, across threads.
#[derive(Clone)]
pub struct Trace {
    contents: Arc<Mutex<Contents>>,
    sites: Arc<Mutex<site::Sites>>,
    observable: Arc<AtomicU64>,
    last_item: Arc<AtomicU64>,
    loop_id: LoopId,
}

impl Default for Trace {
    fn default() -> Self {
        Self::new(HistorySize::default())
    }
}

impl Trace {
    /// An empty trace that lets its oldest records go to stay within `size`.
    pub fn new(size: HistorySize) -> Self {
        Self::of(History::new(size.for_records()), Console::new(size.for_console()), Default::default())
    }

    fn of(history: History, console: Console, sites: site::Sites) -> Self {
        let observable = Arc::<AtomicU64>::default();
        let contents = Contents { history, console, watcher: None, version: 0, observable: observable.clone() };
        Self {
            contents: Arc::new(contents.into()),
            sites: Arc::new(sites.into()),
            observable,
            last_item: Arc::default(),
            loop_id: LoopId::PAGE,
        }
    }

    /// A handle on the same record, through which another loop writes.
    pub fn for_loop(&self, loop_id: LoopId) -> Self {
        Self { loop_id, ..self.clone() }
    }

    /// All loops draw from one sequence, so that an item can be the cause of one on another.
    #[inline]
    pub(crate) fn new_item_id(&self) -> ItemId {
        ItemId(self.last_item.fetch_add(1, Ordering::Relaxed) + 1)
    }

    /// Appends a record, and returns its grain if it is a step.
    #[inline]
    pub fn record(&self, at: PageTime, event: Event) -> Option<Grain> {
        self.contents.lock().push(Record { at, loop_id: self.loop_id, event })
    }

    /// Appends several records, which readers see all together or not at all. Only the last may be a step.
    pub fn record_all(&self, at: PageTime, events: impl IntoIterator<Item = Event>) -> Option<Grain> {
        let mut contents = self.contents.lock();
        events.into_iter().fold(None, |_, event| contents.push(Record { at, loop_id: self.loop_id, event }))
    }

    /// Adds a message to the console, from no line in particular.
    pub fn log(&self, at: PageTime, level: Level, message: &str) {
        self.log_from(SiteId::UNKNOWN, at, level, message);
    }

    /// Adds a message that the line at `site` printed or threw.
    pub fn log_from(&self, site: SiteId, at: PageTime, level: Level, message: &str) {
        let contents = &mut *self.contents.lock();
        let state = contents.history.state.of_loop(self.loop_id);
        let printed_by = state.and_then(|state| state.running.iter().rfind(|running| running.queue.is_some())).copied();
        let step = StepNumber(contents.history.steps().end.0.saturating_sub(1));
        let first = ConsoleLine { at, level, text: "".into(), continues: false, printed_by, site, step };
        contents.console.push(first, message);
        let line = contents.console.total() - 1;
        contents.push(Record { at, loop_id: self.loop_id, event: Event::Logged { line } });
    }

    /// The id of a site. Equal sites get equal ids.
    pub fn intern(&self, site: Site) -> SiteId {
        self.sites.lock().intern(site)
    }

    /// The id of a name with no position, such as an event's.
    pub fn name(&self, name: &str) -> SiteId {
        self.intern(Site { name: name.into(), position: None })
    }

    /// The site behind an id from this trace.
    pub fn site(&self, id: SiteId) -> Site {
        self.sites.lock().get(id)
    }

    /// Keeps the text of a file that positions name.
    pub fn add_file(&self, name: Arc<str>, text: Arc<str>) {
        self.sites.lock().files.insert(name, text);
    }

    /// The text of a file that positions name.
    pub fn file(&self, name: &str) -> Option<Arc<str>> {
        self.sites.lock().files.get(name).cloned()
    }

    /// The names of those files, in order.
    pub fn files(&self) -> Vec<Arc<str>> {
        self.sites.lock().files.keys().cloned().collect()
    }

    /// The stack and the front of every queue, with deadlines judged at `now`.
    pub fn snapshot(&self, now: PageTime) -> Snapshot {
        Snapshot::of(&self.contents.lock().history.state, now)
    }

    /// The steps that are still kept.
    pub fn steps(&self) -> Range<StepNumber> {
        self.contents.lock().history.steps()
    }

    /// One step, unless it has been let go or has not happened yet.
    pub fn step(&self, number: StepNumber) -> Option<Step> {
        self.contents.lock().history.step(number)
    }

    /// For each range, its step of the coarsest grain, if any is kept.
    pub(crate) fn coarsest_steps(
        &self,
        ranges: impl Iterator<Item = Range<u64>>,
    ) -> Vec<Option<(StepNumber, Grain, Option<Queue>)>> {
        let history = &self.contents.lock().history;
        ranges.map(|range| history.coarsest_step(range)).collect()
    }

    /// A snapshot, with the latest step before it.
    pub fn present(&self, now: PageTime) -> (Snapshot, Option<Step>) {
        let history = &self.contents.lock().history;
        let latest = history.steps().end.0.checked_sub(1).and_then(|number| history.step(StepNumber(number)));
        (Snapshot::of(&history.state, now), latest)
    }

    /// The first step after `from` whose grain is at least `grain`.
    pub fn step_after(&self, from: StepNumber, grain: Grain) -> Option<StepNumber> {
        self.contents.lock().history.steps_of(grain, StepNumber(from.0 + 1)..StepNumber(u64::MAX)).next()
    }

    /// The last step before `from` whose grain is at least `grain`.
    pub fn step_before(&self, from: StepNumber, grain: Grain) -> Option<StepNumber> {
        self.contents.lock().history.steps_of(grain, StepNumber(0)..from).next_back()
    }

    /// The first step that is kept and came at `time` or later.
    pub fn step_at(&self, time: PageTime) -> Option<StepNumber> {
        self.contents.lock().history.step_at(time)
    }

    /// What [`Self::snapshot`] gave at an earlier step.
    pub fn snapshot_at(&self, number: StepNumber) -> Option<Snapshot> {
        let history = &self.contents.lock().history;
        Some(Snapshot::of(&history.state_at(number)?, history.step(number)?.record.at))
    }

    /// What [`Self::snapshot`] gave at an earlier time, with the last step before it.
    pub fn snapshot_by(&self, time: PageTime) -> Option<(Snapshot, Option<StepNumber>)> {
        self.contents.lock().history.state_by(time).map(|(state, step)| (Snapshot::of(&state, time), step))
    }

    /// An item, then the one that was running when it was queued, and so on for as far as is kept.
    /// Each comes with the step that queued it.
    pub fn causes(&self, id: ItemId) -> impl Iterator<Item = (Item, StepNumber)> {
        let find = |id| self.contents.lock().history.queueing_of(id);
        std::iter::successors(find(id), move |(item, _)| find(item.cause.of(item.id)?))
    }

    /// Reads the state. The loop waits meanwhile, so be brief.
    pub fn with_state<R>(&self, read: impl FnOnce(&LoopState) -> R) -> R {
        read(&self.contents.lock().history.state)
    }

    /// Reads the figures, and the state that they are up to. The loop waits meanwhile, so be brief.
    pub fn with_metrics<R>(&self, read: impl FnOnce(&Metrics, &LoopState) -> R) -> R {
        let history = &self.contents.lock().history;
        read(&history.metrics, &history.state)
    }

    /// Grows with each long task, long animation frame and answered input.
    #[inline]
    pub fn observable_count(&self) -> u64 {
        self.observable.load(Ordering::Relaxed)
    }

    fn records_from(&self, number: u64) -> history::Unread {
        self.contents.lock().history.unread(number)
    }

    /// Reads the console. The loop waits meanwhile, so be brief.
    pub fn with_console<R>(&self, read: impl FnOnce(&Console) -> R) -> R {
        read(&self.contents.lock().console)
    }

    /// A copy of the records still kept, oldest first.
    pub fn records(&self) -> Vec<Record> {
        self.records_after_backlog().1.collect()
    }

    /// The same, after the length that each queue had before them, by its index. The loop does not wait meanwhile.
    pub(crate) fn records_after_backlog(&self) -> ([usize; Queue::COUNT], impl Iterator<Item = Record> + use<>) {
        let history::Unread { chunks, lengths, .. } = self.records_from(0);
        (lengths, chunks.into_iter().flat_map(|(records, from)| (from..records.len()).map(move |index| records[index])))
    }

    /// The memory that those records take.
    pub fn bytes_of_records(&self) -> usize {
        self.contents.lock().history.bytes()
    }

    /// Grows with every record.
    pub fn version(&self) -> u64 {
        self.contents.lock().version
    }

    /// Returns whether the trace has moved on from `version`. If not, its next record calls `wake`,
    /// which must not use the trace.
    pub fn changed_or_watch(&self, version: u64, wake: impl FnOnce() + Send + 'static) -> bool {
        let mut contents = self.contents.lock();
        let changed = contents.version != version;
        if !changed {
            contents.watcher = Some(Box::new(wake));
        }
        changed
    }
}
