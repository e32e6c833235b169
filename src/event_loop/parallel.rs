//! Work that is done on another thread and then finished in a task.
//!
//! <https://html.spec.whatwg.org/multipage/infrastructure.html#in-parallel>

use std::cell::RefCell;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::threads::Threads;
use super::{Backlog, EventLoop, Priority, Steps, WakeLoop};
use crate::trace::{Event, ItemId, Label, Queue, TaskSource};

/// On a virtual clock the work takes this much page time, however long it really takes.
const VIRTUAL_DURATION: Duration = Duration::from_millis(1);
/// The rest wait their turn, as in a browser.
const MOST_LOADS: usize = 32;

pub(super) struct Parallel {
    under_way: RefCell<FxHashMap<ItemId, (TaskSource, Label, Steps)>>,
    finished: (Sender<ItemId>, Receiver<ItemId>),
    loads: Threads<MOST_LOADS>,
    pub wake_loop: WakeLoop,
}

impl Parallel {
    pub fn new(wake_loop: WakeLoop) -> Self {
        Self { under_way: RefCell::default(), finished: mpsc::channel(), loads: Threads::default(), wake_loop }
    }

    pub fn is_busy(&self) -> bool {
        !self.under_way.borrow().is_empty()
    }

    pub fn clear(&self) {
        drop(self.under_way.take());
    }
}

impl EventLoop {
    /// Runs `work` on another thread, then `finish` in a task. If `work` panics, so does the task.
    pub fn in_parallel<T: Send + 'static>(
        &self,
        source: TaskSource,
        label: Label,
        work: impl FnOnce() -> T + Send + 'static,
        finish: impl FnOnce(T) + 'static,
    ) {
        let item = self.new_item(label, self.now());
        let (sender, result) = mpsc::sync_channel(1);
        let (finished, wake_loop) = (self.parallel.finished.0.clone(), self.parallel.wake_loop.clone());
        let job = move || {
            // Sending fails only if the loop has gone, and with it the need.
            sender.send(std::panic::catch_unwind(std::panic::AssertUnwindSafe(work))).ok();
            finished.send(item.id).ok();
            wake_loop();
        };
        match source {
            TaskSource::Networking => self.parallel.loads.submit(|_| job()),
            _ => drop(thread::spawn(job)),
        }
        let reference = self.reference();
        let steps = move |_: &EventLoop| {
            drop(reference);
            if let Ok(result) = result.recv() {
                finish(result.unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            }
        };
        if self.clock.is_virtual() {
            // The task waits for the thread, so page time cannot skip past the work.
            self.queue_task_after(
                VIRTUAL_DURATION + self.delay_for(source),
                (source, Priority::of(source)),
                label,
                steps,
            );
        } else {
            self.record_at(item.ready, Event::Queued { queue: Queue::Pending, item });
            self.parallel.under_way.borrow_mut().insert(item.id, (source, label, Box::new(steps)));
            self.check_queue_limit(self.parallel.under_way.borrow().len(), Backlog::Requests);
        }
    }

    /// Whether work is under way on another thread, so that page time must not skip ahead.
    pub(crate) fn is_waiting_for_a_thread(&self) -> bool {
        self.parallel.is_busy()
            || (!self.is_virtual() && self.node.get().is_some_and(|node| node.requests.are_under_way()))
    }

    #[inline]
    pub(super) fn queue_finished_work(&self) {
        while self.parallel.is_busy()
            && let Ok(id) = self.parallel.finished.1.try_recv()
        {
            let Some((source, label, steps)) = self.parallel.under_way.borrow_mut().remove(&id) else { continue };
            self.record(Event::Released { queue: Queue::Pending, id });
            let (delay, queue) = (self.delay_for(source), (source, Priority::of(source)));
            self.because_of(Some(id), || self.queue_task_after(delay, queue, label, steps));
        }
    }

    fn delay_for(&self, source: TaskSource) -> Duration {
        if source == TaskSource::Networking { self.knobs().network_delay } else { Duration::ZERO }
    }
}
