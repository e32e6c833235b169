//! The one microtask queue, shared by callbacks, a script engine's jobs and Rust futures.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::VecDeque;
use std::rc::{Rc, Weak};
use std::time::Duration;

use super::{Backlog, Budget, Cost, EventLoop, FutureId, Steps};
use crate::time::PageTime;
use crate::trace::{Event, HEAD_LEN, Item, ItemId, Label, Queue};

/// So many microtasks are recorded singly, which covers any snippet. Beyond that they are counted.
const DETAIL: Budget = Budget::new(20_000, Duration::from_micros(50));
/// While counting, the trace is brought up to date after this many have been queued or run.
const COUNTED_RUN: u32 = 1024;

/// A script engine that keeps its promise jobs in a queue of its own. The loop holds a place in its
/// FIFO for each job, and tells the engine when that place comes up.
pub trait JobQueue {
    /// Names each job that the engine has queued since the last call, oldest first. With
    /// each comes the item that attached it, unless that is the one running.
    fn adopt_new_jobs(&self, adopt: &mut dyn FnMut(Label, Option<ItemId>));

    /// Runs the engine's oldest job.
    fn run_oldest_job(&self);

    /// The queue has drained: notify about rejected promises. Returns whether that ran script.
    fn checkpoint_ended(&self) -> bool;
}

pub(super) enum Microtask {
    Steps(Steps),
    EngineJob,
    Poll(FutureId),
}

/// Microtasks that the trace has not been told about.
#[derive(Clone, Copy, Default)]
struct Counted {
    ran: u32,
    changes: u32,
}

#[derive(Default)]
pub(super) struct Microtasks {
    queue: RefCell<VecDeque<(Item, Microtask)>>,
    engine: OnceCell<Weak<dyn JobQueue>>,
    performing_a_checkpoint: Cell<bool>,
    callback_depth: Cell<u32>,
    running: Cell<Option<Label>>,
    /// The same, unless its start was recorded.
    running_unrecorded: Cell<Option<Label>>,
    counted: Cell<Option<Counted>>,
    detail_spent_until: Cell<PageTime>,
    /// Stands in for the clock while counting.
    last_time: Cell<PageTime>,
}

impl Microtasks {
    pub fn clear(&self) {
        drop(self.queue.take());
    }

    fn engine(&self) -> Option<Rc<dyn JobQueue>> {
        self.engine.get()?.upgrade()
    }
}

impl EventLoop {
    /// Lets an engine's promise jobs share this loop's microtask queue. Only the first call counts.
    pub fn attach_engine(&self, engine: Weak<dyn JobQueue>) {
        self.microtasks.engine.get_or_init(|| engine);
    }

    /// <https://html.spec.whatwg.org/multipage/webappapis.html#queue-a-microtask>
    pub fn queue_microtask(&self, label: Label, steps: impl FnOnce(&EventLoop) + 'static) {
        self.enqueue_microtask(label, Microtask::Steps(Box::new(steps)));
    }

    /// Runs a callback, and then the microtasks if no other callback is on the stack.
    ///
    /// <https://html.spec.whatwg.org/multipage/webappapis.html#clean-up-after-running-script>
    pub fn run_callback<R>(&self, callback: impl FnOnce() -> R) -> R {
        let depth = &self.microtasks.callback_depth;
        depth.update(|depth| depth + 1);
        let result = callback();
        depth.update(|depth| depth - 1);
        if depth.get() == 0 {
            self.perform_a_microtask_checkpoint();
        }
        result
    }

    /// Like [`Self::run_callback`], for one that was in no queue and so needs its own record.
    pub fn run_listener<R>(&self, label: Label, listener: impl FnOnce() -> R) -> R {
        let nested = self.microtasks.callback_depth.get() > 0 || self.microtasks.performing_a_checkpoint.get();
        self.run_callback(|| {
            self.record_script_progress();
            self.record(Event::Called { label, nested });
            let result = listener();
            self.slow_down();
            self.record_page_changes();
            self.record(Event::Ended);
            result
        })
    }

    /// Brings the trace's view of the microtask queue up to date in the middle of a callback.
    pub fn publish_microtasks(&self) {
        self.adopt_engine_jobs();
        self.record_counted_run();
    }

    /// Whether each microtask gets its own records, rather than being counted.
    pub(crate) fn records_each_microtask(&self) -> bool {
        self.microtasks.counted.get().is_none()
    }

    pub(crate) fn running_microtask(&self) -> Option<Label> {
        self.microtasks.running.get()
    }

    pub(super) fn is_performing_a_checkpoint(&self) -> bool {
        self.microtasks.performing_a_checkpoint.get()
    }

    pub(super) fn enqueue_microtask(&self, label: Label, microtask: Microtask) {
        self.adopt_engine_jobs();
        self.push_microtask(label, microtask);
    }

    /// <https://html.spec.whatwg.org/multipage/webappapis.html#perform-a-microtask-checkpoint>
    pub(super) fn perform_a_microtask_checkpoint(&self) {
        let microtasks = &self.microtasks;
        if self.skips_checkpoint() || microtasks.performing_a_checkpoint.replace(true) {
            return;
        }
        let engine = microtasks.engine();
        // Node drains its ticks first, and goes round until neither kind is left.
        loop {
            self.run_ticks();
            self.drain_microtasks(engine.as_deref());
            if self.halted().is_some()
                || !(self.has_ticks() || engine.as_ref().is_some_and(|engine| engine.checkpoint_ended()))
            {
                break;
            }
        }
        microtasks.performing_a_checkpoint.set(false);
    }

    #[inline]
    fn drain_microtasks(&self, engine: Option<&dyn JobQueue>) {
        while self.halted().is_none() {
            self.adopt_engine_jobs();
            let Some((item, microtask)) = self.microtasks.queue.borrow_mut().pop_front() else {
                self.record_counted_run();
                return self.microtasks.counted.set(None);
            };
            self.run_microtask(item, microtask, engine);
        }
    }

    fn run_microtask(&self, item: Item, microtask: Microtask, engine: Option<&dyn JobQueue>) {
        let recorded = !self.count_change(1);
        if recorded {
            self.record(Event::Started { queue: Queue::Microtask, id: item.id, label: item.label, reason: None });
        }
        self.microtasks.running.set(Some(item.label));
        self.microtasks.running_unrecorded.set((!recorded).then_some(item.label));
        if !recorded && self.is_followed_closely() {
            self.record_counted_run();
        }
        let outer = self.running.replace(Some(item.id));
        self.charge(Cost::Microtask);
        match (microtask, engine) {
            (Microtask::Steps(steps), _) => steps(self),
            (Microtask::Poll(id), _) => self.poll_future(id),
            (Microtask::EngineJob, Some(engine)) => engine.run_oldest_job(),
            (Microtask::EngineJob, None) => {}
        }
        self.adopt_engine_jobs();
        if self.microtasks.counted.get().is_some_and(|counted| counted.changes >= COUNTED_RUN) {
            self.record_counted_run();
        }
        self.microtasks.running.set(None);
        self.microtasks.running_unrecorded.set(None);
        self.running.set(outer);
        if recorded {
            self.record(Event::Ended);
        }
    }

    fn adopt_engine_jobs(&self) {
        if let Some(engine) = self.microtasks.engine() {
            engine.adopt_new_jobs(&mut |label, cause| {
                self.because_of(cause.or(self.running.get()), || self.push_microtask(label, Microtask::EngineJob));
            });
        }
    }

    fn push_microtask(&self, label: Label, microtask: Microtask) {
        let microtasks = &self.microtasks;
        let mut recorded = false;
        if !self.count_change(0) {
            microtasks.last_time.set(self.now());
            recorded = DETAIL.spend(&microtasks.detail_spent_until, microtasks.last_time.get());
            microtasks.counted.set((!recorded).then(Counted::default));
        }
        let item = self.new_item(label, microtasks.last_time.get());
        if recorded {
            self.record_at(item.ready, Event::Queued { queue: Queue::Microtask, item });
        }
        let mut queue = microtasks.queue.borrow_mut();
        queue.push_back((item, microtask));
        let len = queue.len();
        drop(queue);
        if !recorded && len.is_multiple_of(COUNTED_RUN as usize) {
            self.record_counted_run();
        }
        self.check_queue_limit(len, Backlog::Microtasks);
    }

    /// Returns whether microtasks are being counted, and if so counts a change to the queue.
    fn count_change(&self, ran: u32) -> bool {
        let counted = &self.microtasks.counted;
        counted
            .update(|counted| counted.map(|counted| Counted { ran: counted.ran + ran, changes: counted.changes + 1 }));
        counted.get().is_some()
    }

    fn record_counted_run(&self) {
        let microtasks = &self.microtasks;
        let Some(Counted { ran, .. }) = microtasks.counted.get() else { return };
        let now = self.now();
        microtasks.counted.set(Some(Counted::default()));
        microtasks.last_time.set(now);
        if self.should_stop(now) {
            return;
        }
        let queue = microtasks.queue.borrow();
        let run =
            Event::MicrotasksCounted { ran, waiting: queue.len() as u32, running: microtasks.running_unrecorded.get() };
        let head = queue.iter().take(HEAD_LEN).map(|&(item, _)| Event::MicrotaskSeen { item });
        let ended = (ran > 0).then_some(Event::CountedRunEnded { ran });
        self.record_all([run].into_iter().chain(head).chain(ended));
    }
}
