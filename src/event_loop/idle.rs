//! Idle periods and their callbacks.
//!
//! <https://w3c.github.io/requestidlecallback/#processing>

use std::cell::{Cell, RefCell};
use std::time::Duration;

use super::{Backlog, EventLoop, Priority, TimerId};
use crate::fifo::Fifo;
use crate::time::PageTime;
use crate::trace::{Event, Item, Label, Queue, TaskSource};

const LONGEST_PERIOD: Duration = Duration::from_millis(50);
/// Chromium starts no period shorter than this.
const SHORTEST_PERIOD: Duration = Duration::from_millis(1);

/// Names an idle callback. Ids count from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct IdleCallbackId(pub u64);

/// How long an idle callback may go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IdleDeadline {
    /// Absent if the callback runs because its timeout is up.
    period_ends: Option<PageTime>,
}

impl IdleDeadline {
    /// Whether it runs because its timeout is up, and not because the loop is idle.
    pub fn did_timeout(self) -> bool {
        self.period_ends.is_none()
    }

    /// It shrinks if the callback sets a timer or asks for a frame.
    pub fn time_remaining(self, event_loop: &EventLoop) -> Duration {
        let now = event_loop.read_clock();
        self.period_ends.map_or(Duration::ZERO, |end| event_loop.idle_until(end) - now)
    }
}

type Callback = Box<dyn FnOnce(&EventLoop, IdleDeadline)>;

struct Request {
    item: Item,
    timeout: Option<TimerId>,
    callback: Callback,
}

#[derive(Clone, Copy)]
struct Period {
    ends: PageTime,
    /// Callbacks requested after this one wait for the next period.
    last: IdleCallbackId,
}

#[derive(Default)]
pub(super) struct Idle {
    requests: RefCell<Fifo<IdleCallbackId, Request>>,
    last_id: Cell<IdleCallbackId>,
    period: Cell<Option<Period>>,
}

impl Idle {
    pub fn clear(&self) {
        drop(self.requests.take());
    }
}

impl EventLoop {
    /// Runs `callback` when the loop has nothing else to do, or once `timeout` is up.
    pub fn request_idle_callback(
        &self,
        timeout: Option<Duration>,
        label: Label,
        callback: impl FnOnce(&EventLoop, IdleDeadline) + 'static,
    ) -> IdleCallbackId {
        self.idle.last_id.update(|last| IdleCallbackId(last.0 + 1));
        let (id, item) = (self.idle.last_id.get(), self.new_item(label, self.now()));
        self.record_at(item.ready, Event::Queued { queue: Queue::Pending, item });
        let timeout = timeout.map(|timeout| {
            let queue = (TaskSource::Idle, Priority::Normal);
            self.queue_task_after(timeout, queue, label, move |event_loop| event_loop.run_idle_callback(id, None))
        });
        let mut requests = self.idle.requests.borrow_mut();
        requests.push(id, Request { item, timeout, callback: Box::new(callback) });
        self.check_queue_limit(requests.len(), Backlog::IdleCallbacks);
        id
    }

    /// Cancels a callback that has not run.
    pub fn cancel_idle_callback(&self, id: IdleCallbackId) {
        if let Some(request) = self.take_idle_request(id) {
            self.record(Event::Cancelled { queue: Queue::Pending, id: request.item.id });
        }
    }

    /// Called when no task is runnable. Returns whether it queued one.
    pub(super) fn queue_idle_callback(&self, now: PageTime) -> bool {
        let first = self.idle.requests.borrow().first_key();
        let Some(first) = first.filter(|_| self.idle_until(now + LONGEST_PERIOD) - now >= SHORTEST_PERIOD) else {
            return false;
        };
        // Chromium lets a period run its length, so a callback that renews itself does not spin.
        let current = self.idle.period.get().filter(|period| now < period.ends);
        let period =
            current.unwrap_or(Period { ends: self.idle_until(now + LONGEST_PERIOD), last: self.idle.last_id.get() });
        self.idle.period.set(Some(period));
        if current.is_none() {
            self.record_at(now, Event::IdlePeriod { ends: period.ends });
        }
        let item = self.idle.requests.borrow().iter().next().map(|request| request.item);
        let steps = move |event_loop: &EventLoop| event_loop.run_idle_callback(first, Some(period.ends));
        let queue =
            |item: Item| self.because_of(Some(item.id), || self.queue_task(TaskSource::Idle, item.label, steps));
        item.filter(|_| first <= period.last).map(queue).is_some()
    }

    pub(super) fn next_idle_wake(&self, now: PageTime) -> Option<PageTime> {
        let period = self.idle.period.get().filter(|_| !self.idle.requests.borrow().is_empty());
        period.map(|period| period.ends).filter(|&ends| ends > now)
    }

    /// `latest`, or sooner if a timer or a frame is due before.
    fn idle_until(&self, latest: PageTime) -> PageTime {
        let frame = self.rendering.opportunity().map(|(_, due)| due);
        [self.next_timer_wake(), frame].into_iter().flatten().fold(latest, PageTime::min)
    }

    fn take_idle_request(&self, id: IdleCallbackId) -> Option<Request> {
        let request = self.idle.requests.borrow_mut().remove(id)?;
        request.timeout.inspect(|&timeout| self.clear_timer(timeout));
        Some(request)
    }

    fn run_idle_callback(&self, id: IdleCallbackId, period_ends: Option<PageTime>) {
        let Some(Request { item, callback, .. }) = self.take_idle_request(id) else { return };
        self.record(Event::Released { queue: Queue::Pending, id: item.id });
        self.run_callback(|| callback(self, IdleDeadline { period_ends }));
    }
}
