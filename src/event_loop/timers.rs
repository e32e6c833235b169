//! Timeouts and intervals.
//!
//! <https://html.spec.whatwg.org/multipage/timers-and-user-prompts.html#timers>

use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasherDefault, Hasher};
use std::rc::Rc;
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::task_queues::Lane;
use super::{Backlog, EventLoop, Priority, Steps, Task, TaskHandle};
use crate::time::PageTime;
use crate::trace::{Event, ItemId, Label, TaskSource};

/// Timers nested deeper than this wait at least [`CLAMPED_DELAY`].
const MAX_UNCLAMPED_NESTING: u32 = 5;
const CLAMPED_DELAY: Duration = Duration::from_millis(4);
/// Chromium wakes a hidden page's timers on whole seconds only.
const HIDDEN_WAKE_NANOS: u64 = 1_000_000_000;

/// Delays are numbered from here, out of reach of any id that a script can pass to `clearTimeout`.
const FIRST_DELAY_ID: u64 = 1 << 40;

/// Names a timeout or an interval. Ids count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TimerId(pub u64);

/// Keeps timers that were set together side by side in memory, where a usual hash would scatter them.
#[derive(Default)]
struct InOrder(u64);

impl Hasher for InOrder {
    fn write(&mut self, _: &[u8]) {
        unreachable!("an id is one u64");
    }

    fn write_u64(&mut self, id: u64) {
        // Each run of 64 ids stays together. The runs are scattered, and the top bits tell neighbours apart.
        let mix = |value: u64| value.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        self.0 = ((mix(id >> 6) >> 26 << 6) | (id & 63)) | (mix(id) >> 57 << 57);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

enum Handler {
    Once(Steps),
    /// Not a timer of the program's, so it has no nesting level and goes to any source.
    Delay(Lane, Steps),
    Every(Duration, Rc<dyn Fn(&EventLoop)>),
    /// One of Node's, which keeps a list for each delay.
    Listed(Duration, Steps),
}

impl Handler {
    fn lane(&self) -> Lane {
        match self {
            Self::Delay(lane, _) => *lane,
            Self::Once(_) | Self::Every(..) | Self::Listed(..) => Lane::of(TaskSource::Timer),
        }
    }
}

#[derive(Clone, Copy)]
enum Place {
    Waiting(ItemId),
    Queued(TaskHandle),
}

#[derive(Clone, Copy)]
struct Due {
    at: PageTime,
    /// Whether that is later than was asked.
    clamped: bool,
}

struct Timer {
    handler: Handler,
    label: Label,
    /// The timer nesting level of the task that will run it.
    nesting: u32,
    due: PageTime,
    place: Place,
}

#[derive(Default)]
pub(super) struct Timers {
    active: HashMap<TimerId, Timer, BuildHasherDefault<InOrder>>,
    waiting: BTreeMap<(PageTime, ItemId), TimerId>,
    last_id: u64,
    delays: u64,
    /// When the last timer of each of Node's lists is due.
    ends_of_lists: FxHashMap<Duration, PageTime>,
    /// The timer nesting level of the running task.
    nesting: u32,
}

impl Timers {
    /// Chromium keeps the nesting level through a timer's microtasks; the standard resets it.
    pub fn leave_task(&mut self) {
        self.nesting = 0;
    }

    pub fn list_of(&self, id: TimerId) -> Option<Duration> {
        if let Handler::Listed(delay, _) = self.active.get(&id)?.handler { Some(delay) } else { None }
    }

    /// That of the timer which is due next.
    pub fn next_list(&self) -> Option<Duration> {
        self.list_of(*self.waiting.first_key_value()?.1)
    }

    fn clamp(&self, delay: Duration) -> Duration {
        if self.nesting > MAX_UNCLAMPED_NESTING { delay.max(CLAMPED_DELAY) } else { delay }
    }
}

impl EventLoop {
    /// Runs `handler` in a task, no sooner than `delay` from now.
    pub fn set_timeout(&self, delay: Duration, label: Label, handler: impl FnOnce(&EventLoop) + 'static) -> TimerId {
        self.initialise_timer(delay, label, Handler::Once(Box::new(handler)))
    }

    /// Runs `handler` in a task every `period`.
    pub fn set_interval(&self, period: Duration, label: Label, handler: impl Fn(&EventLoop) + 'static) -> TimerId {
        self.initialise_timer(period, label, Handler::Every(period, Rc::new(handler)))
    }

    /// Queues a task on `source` once `delay` has passed. [`Self::clear_timer`] cancels it.
    ///
    /// <https://html.spec.whatwg.org/multipage/timers-and-user-prompts.html#run-steps-after-a-timeout>
    pub fn queue_task_after(
        &self,
        delay: Duration,
        (source, priority): (TaskSource, Priority),
        label: Label,
        steps: impl FnOnce(&EventLoop) + 'static,
    ) -> TimerId {
        let (mut timers, now) = (self.timers.borrow_mut(), self.now());
        timers.delays += 1;
        let (id, lane) = (TimerId(FIRST_DELAY_ID + timers.delays), Lane { source, priority, delayed: false });
        self.arm(
            &mut timers,
            id,
            Handler::Delay(lane, Box::new(steps)),
            label,
            Due { at: now + delay, clamped: false },
            now,
        );
        id
    }

    /// A timer as Node has them: it is never clamped, and its delay counts from `began`.
    pub(crate) fn set_listed_timer(
        &self,
        began: PageTime,
        delay: Duration,
        label: Label,
        handler: impl FnOnce(&EventLoop) + 'static,
    ) -> TimerId {
        let mut timers = self.timers.borrow_mut();
        timers.last_id += 1;
        if timers.ends_of_lists.len() == timers.ends_of_lists.capacity() {
            timers.ends_of_lists.retain(|_, end| *end > began);
            let kept = timers.ends_of_lists.len();
            timers.ends_of_lists.reserve(kept);
        }
        // An interval that is set again goes behind the timers of its list that its own callback set.
        let at = *timers
            .ends_of_lists
            .entry(delay)
            .and_modify(|end| *end = (began + delay).max(*end))
            .or_insert(began + delay);
        let id = TimerId(timers.last_id);
        self.arm(
            &mut timers,
            id,
            Handler::Listed(delay, Box::new(handler)),
            label,
            Due { at, clamped: false },
            self.now(),
        );
        id
    }

    /// Clears a timeout or an interval, even if its task is already queued.
    pub fn clear_timer(&self, id: TimerId) {
        let Some(timer) = self.timers.borrow_mut().active.remove(&id) else { return };
        self.record_script_progress();
        match timer.place {
            Place::Waiting(item) => {
                self.timers.borrow_mut().waiting.remove(&(timer.due, item));
                self.record(Event::TimerCancelled { id: item, due: timer.due });
            }
            Place::Queued(task) => self.cancel_task(task),
        }
    }

    fn initialise_timer(&self, delay: Duration, label: Label, handler: Handler) -> TimerId {
        let mut timers = self.timers.borrow_mut();
        timers.last_id += 1;
        let id = TimerId(timers.last_id);
        let now = self.now();
        let due = Due { at: now + timers.clamp(delay), clamped: timers.clamp(delay) > delay };
        self.arm(&mut timers, id, handler, label, due, now);
        id
    }

    fn arm(&self, timers: &mut Timers, id: TimerId, handler: Handler, label: Label, due: Due, now: PageTime) {
        let Due { at: due, clamped } = due;
        let place = if due == now {
            Place::Queued(self.enqueue(handler.lane(), label, now, now, Task::Timer(id)))
        } else {
            let item = self.new_item(label, due);
            timers.waiting.insert((due, item.id), id);
            self.record_at(now, Event::TimerSet { item, clamped });
            Place::Waiting(item.id)
        };
        let nesting = timers.nesting.saturating_add(1);
        timers.active.insert(id, Timer { handler, label, nesting, due, place });
        self.check_queue_limit(timers.active.len(), Backlog::Timers);
    }

    /// Chromium queues due timers only between tasks, so they go behind a zero timer set meanwhile.
    pub(super) fn queue_due_timers(&self, now: PageTime) {
        let timers = &mut *self.timers.borrow_mut();
        while let Some(first) = timers.waiting.first_entry()
            && self.wake_time(first.key().0) <= now
            && self.halted().is_none()
        {
            let ((due, item), id) = first.remove_entry();
            let Some(timer) = timers.active.get_mut(&id) else { continue };
            self.record_at(now, Event::TimerFired { id: item, due });
            let lane = Lane { delayed: true, ..timer.handler.lane() };
            let task = self.because_of(Some(item), || self.enqueue(lane, timer.label, due, now, Task::Timer(id)));
            timer.place = Place::Queued(task);
        }
    }

    pub(super) fn next_timer_wake(&self) -> Option<PageTime> {
        let timers = self.timers.borrow();
        timers.waiting.first_key_value().map(|(&(due, _), _)| self.wake_time(due))
    }

    fn wake_time(&self, due: PageTime) -> PageTime {
        if self.is_visible() {
            return due;
        }
        let seconds = due.as_nanos().div_ceil(HIDDEN_WAKE_NANOS);
        PageTime::from_nanos(seconds.saturating_mul(HIDDEN_WAKE_NANOS))
    }

    pub(super) fn run_timer(&self, id: TimerId, now: PageTime) {
        let mut timers = self.timers.borrow_mut();
        let Some(timer) = timers.active.remove(&id) else { return };
        timers.nesting = timer.nesting;
        match timer.handler {
            Handler::Delay(_, steps) => {
                timers.leave_task();
                drop(timers);
                steps(self);
            }
            Handler::Once(handler) | Handler::Listed(_, handler) => {
                drop(timers);
                self.run_callback(|| handler(self));
            }
            Handler::Every(period, handler) => {
                // Chromium re-arms an interval before it runs and keeps it on its grid, skipping
                // the rounds it missed. The standard re-arms it afterwards, so that it drifts.
                let step = timers.clamp(period).as_nanos();
                let lateness = now - timer.due;
                if let Some(count @ 1..) = lateness.as_nanos().checked_div(step) {
                    let count = count.try_into().unwrap_or(u32::MAX);
                    self.record_at(now, Event::TicksSkipped { label: timer.label, count, lateness });
                }
                let late = lateness.as_nanos().checked_rem(step).unwrap_or(0);
                let due =
                    Due { at: now + Duration::from_nanos((step - late) as u64), clamped: step > period.as_nanos() };
                self.arm(&mut timers, id, Handler::Every(period, handler.clone()), timer.label, due, now);
                drop(timers);
                self.run_callback(|| handler(self));
            }
        }
    }
}
