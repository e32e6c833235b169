//! The stack and the queues, as the records so far leave them.

use serde::{Deserialize, Serialize};

use std::collections::BTreeMap;
use std::time::Duration;

use super::frames::{Frames, WantedFrame};
use super::promise::{AwaitOutcome, PromiseView};
use super::record::{Activity, Event, LoopId, Record};
use super::site::SiteId;
use super::work::{Item, ItemId, Label, Queue, Reason, RenderingStep, TaskSource};
use crate::fifo::Fifo;
use crate::time::PageTime;

/// A task with its microtasks is long from here on. <https://w3c.github.io/longtasks/>
pub const LONG_TASK: Duration = Duration::from_millis(50);

/// How many items of each queue a snapshot holds.
pub const HEAD_LEN: usize = 8;
/// How many overdue timers a snapshot counts, and how many running callbacks it holds.
pub(super) const SCAN_LEN: usize = 999;

/// A task, microtask or callback that has begun and not ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Running {
    /// Its name.
    pub label: Label,
    /// Where it came from; nowhere, for a listener.
    pub queue: Option<Queue>,
    /// Which item it was there.
    pub id: Option<ItemId>,
    /// When it began.
    pub started: PageTime,
    /// Why it was chosen, if it is a task.
    pub reason: Option<Reason>,
}

/// The latest sample of the script stack inside the innermost running item.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stack {
    /// The innermost frames, innermost first.
    pub frames: Vec<SiteId>,
    /// How many frames there are in all.
    pub depth: u32,
    /// Whether there has been a sample. If not, all that is known is which callback is running.
    pub is_known: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct QueueState {
    pub items: Fifo<ItemId, Item>,
    /// It counts the items that a copy has left out too.
    pub len: usize,
    pub passed: u64,
    pub last: Option<Label>,
}

impl QueueState {
    fn push(&mut self, item: Item) {
        self.items.push(item.id, item);
        self.len = self.len.saturating_add(1);
    }

    fn remove(&mut self, id: ItemId) {
        self.items.remove(id);
        self.len = self.len.saturating_sub(1);
    }
}

/// The fold of all records. Replaying the same records gives the same state.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct LoopState {
    pub(super) queues: [QueueState; Queue::COUNT],
    #[serde(with = "as_pairs")]
    pub(super) timers: BTreeMap<(PageTime, ItemId), Label>,
    pub(super) timer_count: usize,
    pub(super) arrivals: Vec<(Label, PageTime)>,
    pub(super) aligned_arrivals: Vec<(Label, PageTime)>,
    pub(super) running: Vec<Running>,
    pub(super) last_task: Option<Running>,
    #[serde(default)]
    pub(super) last_task_ended: PageTime,
    /// That of the next item to be queued, and that of the latest.
    #[serde(default)]
    pub(super) next_await_outcome: Option<AwaitOutcome>,
    #[serde(default)]
    pub(super) await_outcome: Option<AwaitOutcome>,
    pub(super) stack: Stack,
    /// The microtask that is running, while microtasks are counted in runs.
    pub(super) counted: Option<Label>,
    pub(super) counted_at: Option<PageTime>,
    pub(super) step: Option<RenderingStep>,
    pub(super) frames: Frames,
    pub(super) busy: Duration,
    pub(super) long_tasks: u64,
    pub(super) forced_layouts: (u64, SiteId),
    pub(super) hidden: bool,
    pub(super) promises: Vec<PromiseView>,
    pub(super) skips_lines: bool,
    pub(super) console_lines: u64,
    pub(crate) is_node: bool,
    /// The first few messages from other loops that this one has yet to take, and how many there are.
    pub(super) messages: (Vec<(Label, PageTime)>, usize),
    /// With their names. Only the page's state has any.
    pub(super) workers: BTreeMap<LoopId, (SiteId, LoopState)>,
}

impl LoopState {
    /// Moves the state on by one record.
    #[inline]
    pub fn apply(&mut self, &Record { at, loop_id, ref event }: &Record) {
        match *event {
            Event::WorkerStarted { id, name } => _ = self.workers.insert(id, (name, Self::default())),
            Event::WorkerEnded { id } => _ = self.workers.remove(&id),
            Event::Logged { line } => self.console_lines = line + 1,
            Event::MessageSent { item, to } => {
                if let Some(Self { messages: (first, count), .. }) = self.of_loop_mut(to) {
                    first.extend((first.len() < HEAD_LEN).then_some((item.label, at)));
                    *count += 1;
                }
            }
            _ => self.of_loop_mut(loop_id).into_iter().for_each(|state| state.apply_own(at, event)),
        }
    }

    /// There is none for a worker that has ended.
    #[inline]
    pub(super) fn of_loop(&self, id: LoopId) -> Option<&Self> {
        if id == LoopId::PAGE { Some(self) } else { self.workers.get(&id).map(|(_, state)| state) }
    }

    #[inline]
    fn of_loop_mut(&mut self, id: LoopId) -> Option<&mut Self> {
        if id == LoopId::PAGE { Some(self) } else { self.workers.get_mut(&id).map(|(_, state)| state) }
    }

    #[inline]
    fn apply_own(&mut self, at: PageTime, event: &Event) {
        match *event {
            Event::Queued { queue, item } => {
                self.await_outcome = self.next_await_outcome.take();
                self.queue(queue).push(item);
            }
            Event::AwaitSettled { outcome } => self.next_await_outcome = Some(outcome),
            Event::Cancelled { queue, id } | Event::Released { queue, id } => self.queue(queue).remove(id),
            Event::Started { queue, id, label, reason } => {
                let state = self.queue(queue);
                state.remove(id);
                state.passed = state.passed.saturating_add(1);
                state.last = Some(label);
                self.enter(Running { label, queue: Some(queue), id: Some(id), started: at, reason });
            }
            Event::Called { label, .. } => {
                self.enter(Running { label, queue: None, id: None, started: at, reason: None });
            }
            Event::Ended => self.leave(at),
            Event::TimerSet { item, .. } => {
                self.timers.insert((item.ready, item.id), item.label);
                self.timer_count += 1;
            }
            Event::TimerFired { id, due } | Event::TimerCancelled { id, due } => {
                self.timers.remove(&(due, id));
                self.timer_count = self.timer_count.saturating_sub(1);
            }
            Event::MicrotasksCounted { ran, waiting, running } => {
                let state = self.queue(Queue::Microtask);
                (state.items, state.len) = (Fifo::default(), waiting as usize);
                state.passed += u64::from(ran);
                state.last = running.or(state.last);
                self.counted = running;
                self.next_await_outcome = None;
                self.counted_at = Some(at);
            }
            Event::MicrotaskSeen { item } => self.queue(Queue::Microtask).items.push(item.id, item),
            Event::CountedRunEnded { .. } => self.forget_stack(),
            Event::StackSampled { depth } => {
                self.stack.frames.clear();
                (self.stack.depth, self.stack.is_known) = (depth, true);
            }
            Event::StackFrame { site } => self.stack.frames.push(site),
            Event::InputArrived { label, aligned: true } => self.aligned_arrivals.push((label, at)),
            Event::InputArrived { label, aligned: false } => self.arrivals.push((label, at)),
            Event::InputTaken => {
                self.arrivals.clear();
                self.aligned_arrivals.clear();
            }
            Event::FrameWanted { refresh, due, offset, period, is_optional } => {
                self.frames.wanted = Some(WantedFrame { refresh, due, offset, period, is_optional });
            }
            Event::Rendering { step } => self.step = Some(step),
            Event::FrameEnded { number, took } => {
                self.step = None;
                self.frames.ended(number, at, took);
            }
            Event::RasterStarted { number } => self.frames.rasterizing = Some((number, at)),
            Event::Finished { activity: Activity::Raster, .. } => self.frames.end_raster(at),
            Event::FrameShown { number, refresh, raster } => {
                self.frames.shown(number, refresh, raster);
            }
            Event::Visibility { visible } => {
                self.hidden = !visible;
                self.frames.wanted = self.frames.wanted.filter(|_| visible);
            }
            Event::ForcedLayout { site, .. } => self.forced_layouts = (self.forced_layouts.0 + 1, site),
            Event::LinesRecorded { on } => self.skips_lines = !on,
            Event::PromisesListed => self.promises.clear(),
            Event::PromiseSeen { promise } => self.promises.push(promise),
            Event::RunsAsNode => self.is_node = true,
            Event::MessagesTaken { count } => {
                self.messages = (Vec::new(), self.messages.1.saturating_sub(count as usize))
            }
            Event::LineReached { .. }
            | Event::Logged { .. }
            | Event::PoolWorked { .. }
            | Event::WorkerStarted { .. }
            | Event::WorkerEnded { .. }
            | Event::MessageSent { .. }
            | Event::Suspended { .. }
            | Event::Rejection { .. }
            | Event::TicksSkipped { .. }
            | Event::UpdateForced { .. }
            | Event::CssAnimationStarted { .. }
            | Event::Threw { .. }
            | Event::Interaction { .. }
            | Event::ProcessorUsed { .. }
            | Event::WaitedForCpu { .. }
            | Event::NativeCallEnded { .. }
            | Event::Computed { .. }
            | Event::PageChanged { .. }
            | Event::Finished { .. }
            | Event::IdlePeriod { .. }
            | Event::Marked { .. } => {}
        }
    }

    /// Frame times, drops, and the frame that is awaited.
    pub fn frames(&self) -> &Frames {
        &self.frames
    }

    /// How many layouts scripts have forced.
    pub fn forced_layouts(&self) -> u64 {
        self.forced_layouts.0
    }

    /// Whether the page is hidden.
    pub fn is_hidden(&self) -> bool {
        self.hidden
    }

    pub(super) fn waiting_tasks(&self) -> usize {
        self.queues[..TaskSource::ALL.len()].iter().map(|queue| queue.len).sum()
    }

    /// Whether a task is running.
    pub fn is_in_a_task(&self) -> bool {
        !self.running.is_empty()
    }

    /// Whether one is, on any loop.
    pub fn is_any_loop_in_a_task(&self) -> bool {
        self.is_in_a_task() || self.workers.values().any(|(_, state)| state.is_in_a_task())
    }

    /// Whether the rendering task is running.
    pub fn is_in_a_frame(&self) -> bool {
        self.step.is_some()
    }

    #[inline]
    pub(super) fn running_queue(&self) -> Option<Queue> {
        self.counted.map(|_| Queue::Microtask).or_else(|| self.running.iter().rev().find_map(|running| running.queue))
    }

    /// A copy of as much as a snapshot could show after `records` more, each of which takes away one item at most.
    pub(super) fn front(&self, records: usize) -> Self {
        let front = |queue: &QueueState| QueueState { items: queue.items.front(records + HEAD_LEN), ..*queue };
        let timers = self.timers.iter().take(records + SCAN_LEN + HEAD_LEN);
        Self {
            queues: self.queues.each_ref().map(front),
            timers: timers.map(|(&key, &label)| (key, label)).collect(),
            arrivals: self.arrivals.clone(),
            aligned_arrivals: self.aligned_arrivals.clone(),
            running: self.running.clone(),
            stack: self.stack.clone(),
            frames: self.frames.latest(),
            promises: self.promises.clone(),
            messages: self.messages.clone(),
            workers: self.workers.iter().map(|(&id, (name, state))| (id, (*name, state.front(records)))).collect(),
            ..*self
        }
    }

    /// Roughly the memory that it takes.
    pub(super) fn bytes(&self) -> usize {
        let items: usize = self.queues.iter().map(|queue| queue.items.len()).sum();
        let others = self.timers.len() + self.arrivals.len() + self.running.len() + self.frames.recent.len();
        let workers: usize = self.workers.values().map(|(_, state)| state.bytes()).sum();
        workers + size_of::<Self>() + (items + others + self.promises.len()) * size_of::<(ItemId, Item)>()
    }

    fn queue(&mut self, queue: Queue) -> &mut QueueState {
        &mut self.queues[queue.index()]
    }

    fn enter(&mut self, running: Running) {
        self.running.push(running);
        self.forget_stack();
    }

    fn leave(&mut self, at: PageTime) {
        self.forget_stack();
        if let Some(task @ Running { queue: Some(Queue::Task(_)), .. }) = self.running.pop() {
            let took = at - task.started;
            self.busy += took;
            self.long_tasks = self.long_tasks.saturating_add((took >= LONG_TASK).into());
            self.last_task = Some(task);
            self.last_task_ended = at;
        }
    }

    fn forget_stack(&mut self) {
        self.stack.frames.clear();
        (self.stack.depth, self.stack.is_known) = (0, false);
    }
}

/// JSON has only text for a map's keys.
mod as_pairs {
    use serde::{Deserializer, Serializer};

    use super::*;

    type Timers = BTreeMap<(PageTime, ItemId), Label>;

    pub fn serialize<S: Serializer>(timers: &Timers, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(timers)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Timers, D::Error> {
        Vec::deserialize(deserializer).map(|pairs| pairs.into_iter().collect())
    }
}
