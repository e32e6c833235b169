//! Node's rules over the same loop: libuv's phases choose the next task, and ticks go before microtasks.
//!
//! <https://docs.libuv.org/en/v1.x/design.html#the-i-o-loop>

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::pool::{Pool, Requests};
use super::task_queues::Lane;
use super::{Backlog, EventLoop, Steps, Task, TaskHandle};
use crate::time::PageTime;
use crate::trace::{Event, Item, Label, Queue, Reason, TaskSource};

const SHORTEST_DELAY: Duration = Duration::from_millis(1);

/// Keeps a Node loop alive for as long as it is held, as a timer or a listening port does.
pub struct Reference(#[expect(dead_code, reason = "it is only counted")] Rc<()>);

/// Why a Node loop has turned to its owner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Emptied {
    /// Nothing keeps it alive. The owner may queue a [`TaskSource::Process`] task that brings more work.
    BeforeExit,
    /// That brought none. The owner must queue one that halts it.
    Exit,
}

pub(super) struct Node {
    pub requests: Requests,
    phase: Cell<TaskSource>,
    /// The tasks that this phase found waiting. Later ones wait for the next time round.
    batch: RefCell<VecDeque<TaskHandle>>,
    ticks: RefCell<VecDeque<(Item, Steps)>>,
    references: Rc<()>,
    on_empty: RefCell<Box<dyn Fn(Emptied)>>,
    has_warned: Cell<bool>,
    /// When the first timers phase may begin.
    begins: Cell<Option<PageTime>>,
    is_a_race: Cell<bool>,
    skips_checkpoint: Cell<bool>,
}

impl Node {
    pub fn clear(&self) {
        drop((self.ticks.take(), self.on_empty.replace(Box::new(drop))));
        self.requests.clear();
    }
}

/// Node has no priorities, and whatever comes from outside is found by polling.
pub(super) fn lane_in_a_phase(lane: Lane) -> Lane {
    use TaskSource::{Check, Close, Poll, Process, Timer};
    Lane::of(if matches!(lane.source, Timer | Process | Check | Close) { lane.source } else { Poll })
}

impl EventLoop {
    /// Makes this loop follow Node's rules. Its first task must be from [`TaskSource::Process`].
    pub fn run_as_node(&self, pool: Pool, on_empty: impl Fn(Emptied) + 'static) {
        self.node.get_or_init(|| Node {
            requests: Requests::new(pool),
            phase: Cell::new(TaskSource::Process),
            batch: RefCell::default(),
            ticks: RefCell::default(),
            references: Rc::default(),
            on_empty: RefCell::new(Box::new(on_empty)),
            has_warned: Cell::new(false),
            begins: Cell::new(None),
            is_a_race: Cell::new(false),
            skips_checkpoint: Cell::new(false),
        });
        self.record(Event::RunsAsNode);
    }

    /// There is none unless the loop follows Node's rules.
    pub fn reference(&self) -> Option<Reference> {
        self.node.get().map(|node| Reference(node.references.clone()))
    }

    /// `process.nextTick`. On a browser's loop it is a microtask.
    pub fn next_tick(&self, label: Label, steps: impl FnOnce(&EventLoop) + 'static) {
        let Some(node) = self.node.get() else { return self.queue_microtask(label, steps) };
        let item = self.new_item(label, self.now());
        self.record_at(item.ready, Event::Queued { queue: Queue::NextTick, item });
        node.ticks.borrow_mut().push_back((item, Box::new(steps)));
        self.check_queue_limit(node.ticks.borrow().len(), Backlog::Ticks);
    }

    /// A timer or an immediate has thrown. Node goes straight on to the next of its phase, and ticks wait for that.
    pub fn unwind_callback(&self) {
        let Some(node) = self.node.get().filter(|_| !self.is_performing_a_checkpoint()) else { return };
        let (phase, tasks) = (node.phase.get(), self.tasks.borrow());
        let has_next = tasks.of(phase).next().is_some_and(|(handle, _)| node.batch.borrow().contains(&handle));
        node.skips_checkpoint.set(has_next && matches!(phase, TaskSource::Timer | TaskSource::Check));
    }

    #[inline]
    pub(super) fn skips_checkpoint(&self) -> bool {
        self.node.get().is_some_and(|node| node.skips_checkpoint.get())
    }

    #[inline]
    pub(super) fn has_ticks(&self) -> bool {
        self.node.get().is_some_and(|node| !node.ticks.borrow().is_empty())
    }

    #[inline]
    pub(super) fn run_ticks(&self) {
        let Some(node) = self.node.get() else { return };
        while let Some((item, steps)) = { node.ticks.borrow_mut().pop_front() }
            && !self.should_stop(item.ready)
        {
            self.charge(super::Cost::Microtask);
            self.run_item(Queue::NextTick, item, || steps(self));
        }
    }

    pub(super) fn take_next_by_phase(&self, node: &Node, now: PageTime) -> Option<(TaskHandle, (Label, Task), Reason)> {
        use TaskSource::{Check, Close, Poll, Process, Timer};
        node.skips_checkpoint.set(false);
        self.queue_finished_requests(&node.requests, now);
        let has = |source| self.tasks.borrow().has_any(Lane::of(source));
        let is_alive = || Rc::strong_count(&node.references) > 1 || has(Poll) || has(Close);
        while self.halted().is_none() {
            if let Some(handle) = node.batch.borrow_mut().pop_front() {
                let Some(task) = self.tasks.borrow_mut().remove(handle) else { continue };
                let is_a_race = matches!(handle.lane.source, Timer | Check) && node.is_a_race.take();
                return Some((handle, task, if is_a_race { Reason::Race } else { Reason::Phase }));
            }
            let next = match node.phase.get() {
                Process if has(Process) => Process,
                Process if !is_alive() => {
                    node.on_empty.borrow()(if node.has_warned.replace(true) {
                        Emptied::Exit
                    } else {
                        Emptied::BeforeExit
                    });
                    has(Process).then_some(Process)?
                }
                Process if self.start_up_ends(node, now).is_some() => return None,
                Process | Close => Timer,
                Timer if !is_alive() => Process,
                // The pending phase comes here, but only a network's deferred errors would use it.
                Timer => [Poll, Check, Close, Timer].into_iter().any(has).then_some(Poll)?,
                Poll => Check,
                _ => Close,
            };
            self.enter_phase(node, next);
        }
        None
    }

    fn enter_phase(&self, node: &Node, phase: TaskSource) {
        let (tasks, timers, mut batch) = (self.tasks.borrow(), self.timers.borrow(), node.batch.borrow_mut());
        node.phase.set(phase);
        if phase != TaskSource::Timer {
            return batch.extend(tasks.of(phase).map(|(handle, _)| handle));
        }
        // Node empties the list of the most overdue timer before it looks at the next list.
        let list_of = |task: &Task| if let Task::Timer(id) = *task { timers.list_of(id) } else { None };
        let mut due: Vec<_> = tasks.of(phase).map(|(handle, (_, task))| (handle, list_of(task))).collect();
        let mut first_of_list = FxHashMap::default();
        due.sort_by_cached_key(|&(handle, list)| *first_of_list.entry(list).or_insert(handle.id));
        let is_close = due.first().map_or(timers.next_list(), |&(_, list)| list) == Some(SHORTEST_DELAY);
        node.is_a_race.set(is_close && tasks.has_any(Lane::of(TaskSource::Check)));
        node.has_warned.set(false);
        batch.extend(due.into_iter().map(|(handle, _)| handle));
    }

    /// Node takes about a millisecond to start its loop, so the main script's shortest timers are usually due by then.
    fn start_up_ends(&self, node: &Node, now: PageTime) -> Option<PageTime> {
        let wait =
            if self.timers.borrow().next_list() == Some(SHORTEST_DELAY) { SHORTEST_DELAY } else { Duration::ZERO };
        node.begins.update(|begins| begins.or(Some(now + wait)));
        node.begins.get().filter(|&begins| begins > now)
    }

    pub(super) fn next_node_wake(&self, now: PageTime) -> Option<PageTime> {
        let node = self.node.get()?;
        node.begins.get().filter(|&begins| begins > now).into_iter().chain(node.requests.next_end()).min()
    }
}
