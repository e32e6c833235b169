//! The browser's event loop, with no window, script engine or wall clock in it.
//!
//! <https://html.spec.whatwg.org/multipage/webappapis.html#event-loops>
//!
//! It can follow Node's rules instead, which are in `node`.
//!
//! Where the standard leaves a choice, or Chromium departs from it, this follows Chromium, and a
//! comment that starts with "Chromium" marks the place.

mod budget;
mod clock;
mod futures;
mod halt;
mod idle;
mod knobs;
mod microtasks;
mod node;
mod parallel;
mod pool;
mod rendering;
mod stepping;
mod task_queues;
mod threads;
mod timers;

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

pub(crate) use budget::Budget;
pub use clock::{Clock, Cost, VirtualClock};
pub use futures::FutureId;
pub use halt::{Backlog, Halt, Limit, MAX_QUEUED, StopSignal};
pub use idle::{IdleCallbackId, IdleDeadline};
pub use knobs::{Knobs, Policy};
pub use microtasks::JobQueue;
pub use node::{Emptied, Reference};
pub use pool::Pool;
pub use rendering::{AnimationFrameId, Change, Frame, Renderer};
pub(crate) use stepping::{Debuggee, Stepper};
pub use task_queues::{Priority, TaskHandle};
pub use timers::TimerId;

use crate::time::{PageTime, RefreshGrid};
use crate::trace::{Cause, Event, Item, ItemId, Label, LoopId, Queue, TaskSource, Trace};
use task_queues::{Lane, TaskQueues};

/// A task that has read the clock this often, most recently within the timeout, is taken to run until a deadline.
const MIN_POLLING_READ_COUNT: u32 = 8;
const POLLING_TIMEOUT: Duration = Duration::from_millis(20);

/// The steps of a task or microtask.
type Steps = Box<dyn FnOnce(&EventLoop)>;

/// Rouses the thread of a loop that may be asleep.
type WakeLoop = Arc<dyn Fn() + Send + Sync>;

enum Task {
    Steps(Steps),
    Timer(TimerId),
    UpdateTheRendering,
}

/// What a turn of the loop came to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Turn {
    /// A task ran, with its microtasks.
    Ran,
    /// Nothing can run before this time, unless the outside world brings something.
    IdleUntil(PageTime),
    /// Work is waiting for the outside world, such as for the screen to take a frame.
    Blocked,
    /// No work is left.
    Finished,
    /// The loop was stopped for good.
    Halted(Halt),
}

/// One event loop. Callbacks call back into it, so every method takes `&self`.
pub struct EventLoop {
    clock: Arc<dyn Clock>,
    trace: Trace,
    /// The innermost item that is running.
    running: Cell<Option<ItemId>>,
    /// How often the running task has read the clock, and when it last did.
    clock_read_count: Cell<u32>,
    last_clock_read: Cell<PageTime>,
    tasks: RefCell<TaskQueues<(Label, Task)>>,
    microtasks: microtasks::Microtasks,
    timers: RefCell<timers::Timers>,
    rendering: rendering::Rendering,
    futures: futures::Futures,
    idle: idle::Idle,
    parallel: parallel::Parallel,
    halting: halt::Halting,
    stepping: stepping::Stepping,
    conditions: knobs::Conditions,
    node: OnceCell<node::Node>,
    chores: RefCell<Vec<Steps>>,
}

impl EventLoop {
    /// A loop with nothing queued. `wake` is called from other threads when they bring it work.
    pub fn new(
        clock: Arc<dyn Clock>,
        trace: Trace,
        grid: RefreshGrid,
        stop: StopSignal,
        wake: impl Fn() + Send + Sync + 'static,
    ) -> Rc<Self> {
        let wake: WakeLoop = Arc::new(wake);
        Rc::new(Self {
            clock,
            trace,
            running: Cell::new(None),
            clock_read_count: Cell::new(0),
            last_clock_read: Cell::default(),
            tasks: RefCell::default(),
            microtasks: microtasks::Microtasks::default(),
            timers: RefCell::default(),
            rendering: rendering::Rendering::new(grid),
            futures: futures::Futures::new(wake.clone()),
            idle: idle::Idle::default(),
            parallel: parallel::Parallel::new(wake),
            halting: halt::Halting::new(stop),
            stepping: stepping::Stepping::default(),
            conditions: knobs::Conditions::default(),
            node: OnceCell::new(),
            chores: RefCell::default(),
        })
    }

    /// The page time now, at no charge. A program's own reads go through [`Self::read_clock`].
    pub fn now(&self) -> PageTime {
        self.clock.now()
    }

    /// The page time now, as the program reads it. A busy-wait on this ends on any clock.
    pub fn read_clock(&self) -> PageTime {
        self.charge(Cost::ClockRead);
        self.clock_read_count.update(|count| count.saturating_add(1));
        self.last_clock_read.set(self.now());
        self.last_clock_read.get()
    }

    /// Whether the running task keeps reading the clock, as a busy-wait or a time slice does.
    pub(crate) fn is_polling_clock(&self, now: PageTime) -> bool {
        self.clock_read_count.get() >= MIN_POLLING_READ_COUNT && now - self.last_clock_read.get() < POLLING_TIMEOUT
    }

    /// Accounts for work, in case the clock is virtual.
    pub fn charge(&self, cost: Cost) {
        self.clock.charge(cost);
        self.slow_down();
    }

    pub(crate) fn is_virtual(&self) -> bool {
        self.clock.is_virtual()
    }

    /// Where this loop records what it does.
    pub fn trace(&self) -> &Trace {
        &self.trace
    }

    /// The innermost item that is running, which is the cause of whatever is queued now.
    pub fn running_item(&self) -> Option<ItemId> {
        self.running.get()
    }

    /// <https://html.spec.whatwg.org/multipage/webappapis.html#queue-a-task>
    pub fn queue_task(&self, source: TaskSource, label: Label, steps: impl FnOnce(&EventLoop) + 'static) -> TaskHandle {
        let now = self.now();
        self.enqueue(Lane::of(source), label, now, now, Task::Steps(Box::new(steps)))
    }

    /// Queues a task at another priority than its source's own.
    pub fn queue_task_at(
        &self,
        (source, priority): (TaskSource, Priority),
        label: Label,
        steps: impl FnOnce(&EventLoop) + 'static,
    ) -> TaskHandle {
        let now = self.now();
        self.enqueue(Lane { source, priority, delayed: false }, label, now, now, Task::Steps(Box::new(steps)))
    }

    /// Gives queued tasks of one source another priority. Each keeps its age, and its handle is brought up to date.
    pub fn set_priority<'a>(&self, tasks: impl IntoIterator<Item = &'a mut TaskHandle>, priority: Priority) {
        self.tasks.borrow_mut().move_all(tasks, priority);
    }

    /// Takes a task out of its queue, if it is still there.
    pub fn cancel_task(&self, task: TaskHandle) {
        let removed = self.tasks.borrow_mut().remove(task);
        if removed.is_some() {
            self.record(Event::Cancelled { queue: Queue::Task(task.lane.source), id: task.id });
        }
    }

    /// Puts off the host's own work until the running task has no more script to run. It is no task of the page's.
    pub(crate) fn at_end_of_task(&self, chore: impl FnOnce(&EventLoop) + 'static) {
        self.chores.borrow_mut().push(Box::new(chore));
    }

    /// Notes that a message is going to another loop. The result is the cause of the task there.
    pub(crate) fn send_message(&self, label: Label, to: LoopId) -> ItemId {
        let item = self.new_item(label, self.now());
        self.record_at(item.ready, Event::MessageSent { item, to });
        item.id
    }

    /// Runs at most one task.
    ///
    /// <https://html.spec.whatwg.org/multipage/webappapis.html#event-loop-processing-model>
    pub fn turn(self: &Rc<Self>) -> Turn {
        if let Some(halt) = self.halted() {
            return Turn::Halted(halt);
        }
        let _current = self.futures.enter(self);
        let now = self.now();
        self.queue_remote_wakes();
        self.queue_finished_work();
        self.queue_frame_if_due(now);
        self.queue_due_timers(now);

        let next = match self.node.get() {
            None => self.tasks.borrow_mut().take_next(self.knobs().policy, self.frame_urgency(now)),
            Some(node) => self.take_next_by_phase(node, now),
        };
        let Some((TaskHandle { lane, id }, (label, task), reason)) = next else {
            return self.with_no_task(now);
        };
        let queue = Queue::Task(lane.source);
        if lane.source == TaskSource::UserInteraction {
            self.resume_lines_if_affordable();
        }
        self.running.set(Some(id));
        self.clock_read_count.set(0);
        self.begin_slowing(now);
        self.record_at(now, Event::Started { queue, id, label, reason: Some(reason) });
        self.charge(Cost::Task);
        match task {
            Task::Steps(steps) => steps(self),
            Task::Timer(id) => self.run_timer(id, now),
            Task::UpdateTheRendering => self.update_the_rendering(now),
        }
        self.perform_a_microtask_checkpoint();
        if !self.chores.borrow().is_empty() {
            self.chores.take().into_iter().for_each(|chore| chore(self));
        }
        self.slow_down();
        self.record_page_changes();
        self.running.set(None);
        self.record(Event::Ended);

        self.timers.borrow_mut().leave_task();
        if lane.source == TaskSource::UserInteraction {
            self.note_input_handled();
        }
        Turn::Ran
    }

    /// Drops every callback. They often hold the loop, which would otherwise keep them alive.
    pub fn shut_down(&self) {
        self.halt(Halt::Stopped);
        self.drop_futures();
        drop((self.tasks.take(), self.timers.take(), self.chores.take()));
        self.microtasks.clear();
        self.rendering.clear();
        self.idle.clear();
        self.parallel.clear();
        self.node.get().inspect(|node| node.clear());
    }

    fn with_no_task(self: &Rc<Self>, now: PageTime) -> Turn {
        if self.tasks.borrow().len() == 0 && self.queue_idle_callback(now) {
            return self.turn();
        }
        self.publish_script_state();
        let next =
            [self.next_timer_wake(), self.next_rendering_wake(now), self.next_idle_wake(now), self.next_node_wake(now)]
                .into_iter()
                .flatten()
                .min();
        match next {
            Some(time) => Turn::IdleUntil(time),
            None if self.rendering.is_wanted() || self.is_waiting_for_a_thread() => Turn::Blocked,
            None => Turn::Finished,
        }
    }

    fn enqueue(&self, lane: Lane, label: Label, ready: PageTime, now: PageTime, task: Task) -> TaskHandle {
        let lane = if self.node.get().is_some() { node::lane_in_a_phase(lane) } else { lane };
        // The rendering task is queued in parallel, so it takes its place in line mid-task too.
        self.queue_frame_if_due(now);
        let item = self.new_item(label, ready);
        let handle = TaskHandle { lane, id: item.id };
        self.record_at(now, Event::Queued { queue: Queue::Task(lane.source), item });
        let mut tasks = self.tasks.borrow_mut();
        tasks.push(handle, (label, task));
        self.check_queue_limit(tasks.len(), Backlog::Tasks);
        handle
    }

    #[inline]
    fn new_item(&self, label: Label, ready: PageTime) -> Item {
        let id = self.trace.new_item_id();
        Item { id, label, ready, cause: Cause::new(self.running.get(), id) }
    }

    /// Makes `cause` the cause of whatever `body` queues.
    #[inline]
    pub(crate) fn because_of<R>(&self, cause: Option<ItemId>, body: impl FnOnce() -> R) -> R {
        let outer = self.running.replace(cause);
        let result = body();
        self.running.set(outer);
        result
    }

    /// Runs an item that is not a task, between its two records.
    fn run_item(&self, queue: Queue, Item { id, label, .. }: Item, body: impl FnOnce()) {
        self.record(Event::Started { queue, id, label, reason: None });
        self.because_of(Some(id), body);
        self.slow_down();
        self.record_page_changes();
        self.record(Event::Ended);
    }

    #[inline]
    fn record(&self, event: Event) {
        self.record_at(self.now(), event);
    }

    /// A halted loop records nothing more, so the trace keeps the moment at which it was stopped.
    #[inline]
    fn record_at(&self, at: PageTime, event: Event) {
        if self.halted().is_none() {
            self.stepping_through(|| self.trace.record(at, event));
        }
    }

    /// Records several events at once. If the last is a step, this may pause there.
    pub(crate) fn record_all(&self, events: impl IntoIterator<Item = Event>) {
        if self.halted().is_none() {
            self.stepping_through(|| self.trace.record_all(self.now(), events));
        }
    }
}
