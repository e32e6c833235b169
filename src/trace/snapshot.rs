//! The part of the state that fits on a screen. Its cost does not depend on the queues' lengths.

use std::time::Duration;

use super::frames::Frames;
use super::promise::{AwaitOutcome, PromiseView};
use super::record::LoopId;
use super::site::SiteId;
use super::state::{HEAD_LEN, LoopState, Running, SCAN_LEN, Stack};
use super::work::{ItemId, Kind, Label, Queue, RenderingStep, TaskSource};
use crate::time::PageTime;

/// An item as the panels show it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Waiting {
    /// Its identity, unless a blocked loop has yet to queue it.
    pub id: Option<ItemId>,
    /// Its name.
    pub label: Label,
    /// Since when it could have run, or when it will be due.
    pub ready: PageTime,
}

/// The front of one queue, and what has passed through it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct QueueView {
    /// The first items.
    pub head: Vec<Waiting>,
    /// How many items there are in all.
    pub len: usize,
    /// How many items have run.
    pub passed: u64,
    /// The latest to run.
    pub last: Option<Label>,
}

impl QueueView {
    fn extend(&mut self, items: impl Iterator<Item = Waiting>, len: usize) {
        self.head.extend(items.take(HEAD_LEN - self.head.len()));
        self.len += len;
    }
}

/// The loop at one moment.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Snapshot {
    /// The moment.
    pub now: PageTime,
    queues: [QueueView; Queue::COUNT],
    /// Timers that are not yet due, soonest first.
    pub timers: QueueView,
    /// More timers are overdue than were counted, and the rest are counted in `timers`.
    pub more_overdue: bool,
    /// What is running, outermost first.
    pub running: Vec<Running>,
    /// The latest task to finish.
    pub last_task: Option<Running>,
    /// The time at which that task finished.
    pub last_task_ended: PageTime,
    /// The outcome that the latest item to be queued resumes an async function with, if that is known.
    pub await_outcome: Option<AwaitOutcome>,
    /// The script stack.
    pub stack: Stack,
    /// The step that a running frame has reached.
    pub step: Option<RenderingStep>,
    /// When microtasks were last counted in runs instead of being recorded singly.
    pub counted_at: Option<PageTime>,
    /// Frame times.
    pub frames: Frames,
    /// The time spent in finished tasks.
    pub busy: Duration,
    /// How many finished tasks were long.
    pub long_tasks: u64,
    /// How many layouts scripts have forced, and the line that forced the latest.
    pub forced_layouts: (u64, SiteId),
    /// Whether the page is hidden.
    pub hidden: bool,
    /// The promises that are pending, and those that the running task has settled.
    pub promises: Vec<PromiseView>,
    /// Whether lines come too fast to record, so that the stack is only sampled.
    pub skips_lines: bool,
    /// How many lines the console has had.
    pub console_lines: u64,
    /// Whether the loop follows Node's rules.
    pub is_node: bool,
    /// Which loop it is.
    pub id: LoopId,
    /// The name of a worker's script.
    pub name: SiteId,
    /// The workers' loops at the same moment. Only the page's snapshot has any.
    pub workers: Vec<Snapshot>,
}

impl Snapshot {
    /// One queue, including what a blocked loop has not yet had the chance to put there.
    pub fn queue(&self, queue: Queue) -> &QueueView {
        &self.queues[queue.index()]
    }

    /// The running task.
    pub fn task(&self) -> Option<&Running> {
        self.running.first()
    }

    /// That of a worker, or this one if there is no such worker.
    pub fn of_loop(&self, id: LoopId) -> &Self {
        self.workers.iter().find(|worker| worker.id == id).unwrap_or(self)
    }

    /// The first task counts even before it has been queued.
    pub(crate) fn has_work_left(&self) -> bool {
        let is_waiting = self.queues.iter().chain([&self.timers]).any(|queue| queue.len > 0);
        is_waiting || self.task().is_some() || self.last_task.is_none() || self.workers.iter().any(Self::has_work_left)
    }

    pub(super) fn of(state: &LoopState, now: PageTime) -> Self {
        let queues = state.queues.each_ref().map(|queue| {
            let mut view = QueueView { passed: queue.passed, last: queue.last, ..Default::default() };
            let items = queue.items.iter();
            view.extend(items.map(|it| Waiting { id: Some(it.id), label: it.label, ready: it.ready }), queue.len);
            view
        });
        let mut snapshot = Self {
            now,
            queues,
            running: state.running.iter().take(SCAN_LEN).copied().collect(),
            last_task: state.last_task,
            last_task_ended: state.last_task_ended,
            await_outcome: state.await_outcome,
            stack: state.stack.clone(),
            step: state.step,
            counted_at: state.counted_at,
            frames: state.frames.latest(),
            busy: state.busy,
            long_tasks: state.long_tasks,
            forced_layouts: state.forced_layouts,
            hidden: state.hidden,
            promises: state.promises.clone(),
            skips_lines: state.skips_lines,
            console_lines: state.console_lines,
            is_node: state.is_node,
            workers: state
                .workers
                .iter()
                .map(|(&id, (name, own))| Self {
                    id,
                    name: *name,
                    console_lines: state.console_lines,
                    ..Self::of(own, now)
                })
                .collect(),
            ..Default::default()
        };
        snapshot.add_counted_microtasks(state);
        snapshot.add_arrivals(state);
        snapshot.add_timers(state);
        snapshot.add_overdue_frame();
        snapshot
    }

    fn queue_mut(&mut self, queue: Queue) -> &mut QueueView {
        &mut self.queues[queue.index()]
    }

    fn add_counted_microtasks(&mut self, state: &LoopState) {
        if let Some(label) = state.counted {
            let queue = Some(Queue::Microtask);
            self.running.push(Running { label, queue, id: None, started: self.now, reason: None });
        }
    }

    fn add_arrivals(&mut self, state: &LoopState) {
        let ((first, count), source) =
            (&state.messages, if state.is_node { TaskSource::Poll } else { TaskSource::PostedMessage });
        self.queue_mut(Queue::Task(source))
            .extend(first.iter().map(|&(label, ready)| Waiting { id: None, label, ready }), *count);
        let input = Queue::Task(TaskSource::UserInteraction);
        for (queue, arrivals) in [(input, &state.arrivals), (Queue::AlignedInput, &state.aligned_arrivals)] {
            let waiting = arrivals.iter().map(|&(label, ready)| Waiting { id: None, label, ready });
            self.queue_mut(queue).extend(waiting, arrivals.len());
        }
    }

    fn add_timers(&mut self, state: &LoopState) {
        let timers = state.timers.iter().map(|(&(ready, id), &label)| Waiting { id: Some(id), label, ready });
        // An idle loop queues a due timer by itself, unless it is hidden and lets the timer wait.
        let overdue = match self.task() {
            Some(_) => timers.clone().take(SCAN_LEN).take_while(|timer| timer.ready <= self.now).count(),
            None => 0,
        };
        self.more_overdue = overdue == SCAN_LEN;
        self.queue_mut(Queue::Task(TaskSource::Timer)).extend(timers.clone().take(overdue), overdue);
        self.timers.extend(timers.skip(overdue), state.timer_count.saturating_sub(overdue));
    }

    fn add_overdue_frame(&mut self) {
        let rendering = Queue::Task(TaskSource::Rendering);
        let blocked = self.task().is_some_and(|task| task.queue != Some(rendering));
        if let Some(wanted) = self.frames.wanted
            && blocked
            && wanted.due <= self.now
            && self.queue(rendering).len == 0
        {
            let frame = Waiting { id: None, label: Label::of(Kind::Frame, SiteId::UNKNOWN), ready: wanted.due };
            self.queue_mut(rendering).extend([frame].into_iter(), 1);
        }
    }
}
