//! The task queues, and the choice between them. The standard leaves that choice to the browser;
//! this is Chromium's.

use super::Policy;
use crate::fifo::Fifo;
use crate::trace::{ItemId, Reason, TaskSource};

/// Chromium lets this many due timers pass a task that was queued without delay.
const MAX_DELAYED_IN_A_ROW: u8 = 3;

/// Chromium's ladder, lowest first. The highest priority with a task always wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    /// Idle callbacks.
    BestEffort,
    /// Background tasks.
    Low,
    /// A background task that carries on after yielding.
    LowContinuation,
    /// Timers, messages, loading, and an ordinary frame.
    Normal,
    /// An ordinary task that carries on after yielding.
    NormalContinuation,
    /// User-blocking tasks.
    High,
    /// A user-blocking task that carries on after yielding.
    HighContinuation,
    /// A frame, once there has been none for 100 ms.
    VeryHigh,
    /// Input, and the frame that answers it.
    Highest,
}

impl Priority {
    /// The priority of a source's tasks, unless they ask for another.
    pub fn of(source: TaskSource) -> Self {
        match source {
            TaskSource::UserInteraction => Self::Highest,
            TaskSource::Rendering
            | TaskSource::Timer
            | TaskSource::PostedMessage
            | TaskSource::Networking
            | TaskSource::DomManipulation
            | TaskSource::Navigation
            | TaskSource::Process
            | TaskSource::Poll
            | TaskSource::Check
            | TaskSource::Close => Self::Normal,
            TaskSource::Idle => Self::BestEffort,
        }
    }
}

/// The tasks of one source that share a priority and either all had a delay or all had none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Lane {
    pub source: TaskSource,
    pub priority: Priority,
    pub delayed: bool,
}

impl Lane {
    pub fn of(source: TaskSource) -> Self {
        Self { source, priority: Priority::of(source), delayed: false }
    }

    /// Whether it holds the continuations of tasks of `priority`.
    fn continues(self, priority: Priority) -> bool {
        use Priority::{High, HighContinuation, Low, LowContinuation, Normal, NormalContinuation};
        self.source == TaskSource::PostedMessage
            && matches!(
                (self.priority, priority),
                (LowContinuation, Low) | (NormalContinuation, Normal) | (HighContinuation, High)
            )
    }
}

/// Names a queued task, so that it can be cancelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TaskHandle {
    pub(super) lane: Lane,
    pub(super) id: ItemId,
}

/// How much the next frame matters, which decides the rendering task's priority.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum FrameUrgency {
    Ordinary,
    Overdue,
    AfterInput { holds_other_tasks: bool },
}

#[derive(Clone, Copy)]
struct Candidate {
    index: usize,
    lane: Lane,
    id: ItemId,
}

impl Candidate {
    fn rank(&self) -> (Priority, std::cmp::Reverse<ItemId>) {
        (self.lane.priority, std::cmp::Reverse(self.id))
    }
}

pub(super) struct TaskQueues<T> {
    lanes: Vec<(Lane, Fifo<ItemId, T>)>,
    len: usize,
    delayed_in_a_row: u8,
}

impl<T> Default for TaskQueues<T> {
    fn default() -> Self {
        Self { lanes: Vec::new(), len: 0, delayed_in_a_row: 0 }
    }
}

impl<T> TaskQueues<T> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn has_any(&self, lane: Lane) -> bool {
        self.index_of(lane).is_some_and(|index| !self.lanes[index].1.is_empty())
    }

    /// The tasks of one source, a lane at a time.
    pub fn of(&self, source: TaskSource) -> impl Iterator<Item = (TaskHandle, &T)> {
        let lanes = self.lanes.iter().filter(move |(lane, _)| lane.source == source);
        lanes.flat_map(|&(lane, ref tasks)| tasks.entries().map(move |(id, task)| (TaskHandle { lane, id }, task)))
    }

    pub fn push(&mut self, TaskHandle { lane, id }: TaskHandle, task: T) {
        self.lane(lane).push(id, task);
        self.len += 1;
    }

    pub fn move_all<'a>(&mut self, handles: impl IntoIterator<Item = &'a mut TaskHandle>, priority: Priority) {
        let (mut moved, mut destination) = (Vec::new(), None);
        for handle in handles {
            moved.extend(self.lane(handle.lane).remove(handle.id).map(|task| (handle.id, task)));
            handle.lane.priority = priority;
            destination = Some(handle.lane);
        }
        let Some(tasks) = destination.map(|lane| self.lane(lane)) else { return };
        let Some(oldest) = moved.iter().map(|&(id, _)| id).min() else { return };
        moved.extend(tasks.take_from(oldest));
        moved.sort_by_key(|(id, _)| *id);
        moved.into_iter().for_each(|(id, task)| tasks.push(id, task));
    }

    pub fn remove(&mut self, TaskHandle { lane, id }: TaskHandle) -> Option<T> {
        let index = self.index_of(lane)?;
        let task = self.lanes[index].1.remove(id)?;
        self.len -= 1;
        Some(task)
    }

    /// Removes the task that runs next, and says why it is that one.
    pub fn take_next(&mut self, policy: Policy, urgency: FrameUrgency) -> Option<(TaskHandle, T, Reason)> {
        let (chosen, reason) = match policy {
            Policy::Chromium => self.choose_by_priority(urgency)?,
            Policy::Fifo => (self.candidates(FrameUrgency::Ordinary).min_by_key(|it| it.id)?, Reason::FirstIn),
        };
        let (lane, tasks) = &mut self.lanes[chosen.index];
        let (id, task) = tasks.pop()?;
        self.len -= 1;
        Some((TaskHandle { lane: *lane, id }, task, reason))
    }

    fn choose_by_priority(&mut self, urgency: FrameUrgency) -> Option<(Candidate, Reason)> {
        let oldest = self.candidates(urgency).max_by_key(Candidate::rank)?;
        let is_passed_over = |other: &Candidate| !other.lane.delayed && other.lane.priority == oldest.lane.priority;
        let passed_over = oldest
            .lane
            .delayed
            .then(|| self.candidates(urgency).filter(is_passed_over).max_by_key(Candidate::rank))
            .flatten();
        let (chosen, reason) = match passed_over {
            Some(waiting) if self.delayed_in_a_row >= MAX_DELAYED_IN_A_ROW => (waiting, Reason::PassedOver),
            _ => (oldest, self.reason_for(oldest, urgency)),
        };
        let passed_one = chosen.lane.delayed && passed_over.is_some();
        self.delayed_in_a_row = if passed_one { self.delayed_in_a_row + 1 } else { 0 };
        Some((chosen, reason))
    }

    fn lane(&mut self, lane: Lane) -> &mut Fifo<ItemId, T> {
        let index = self.index_of(lane).unwrap_or_else(|| {
            self.lanes.push((lane, Fifo::default()));
            self.lanes.len() - 1
        });
        &mut self.lanes[index].1
    }

    fn index_of(&self, lane: Lane) -> Option<usize> {
        self.lanes.iter().position(|(other, _)| *other == lane)
    }

    /// The first task of each lane that may run now, at the priority it has now.
    fn candidates(&self, urgency: FrameUrgency) -> impl Iterator<Item = Candidate> {
        self.lanes.iter().enumerate().filter_map(move |(index, (lane, tasks))| {
            let id = tasks.first_key()?;
            let priority = match (lane.source, urgency) {
                (TaskSource::Rendering, FrameUrgency::Overdue) => Priority::VeryHigh,
                (TaskSource::Rendering, FrameUrgency::AfterInput { .. }) => Priority::Highest,
                (TaskSource::UserInteraction, _) => lane.priority,
                (_, FrameUrgency::AfterInput { holds_other_tasks: true }) => return None,
                _ => lane.priority,
            };
            Some(Candidate { index, lane: Lane { priority, ..*lane }, id })
        })
    }

    fn reason_for(&self, chosen: Candidate, urgency: FrameUrgency) -> Reason {
        let is_frame = chosen.lane.source == TaskSource::Rendering;
        if is_frame && matches!(urgency, FrameUrgency::AfterInput { .. }) {
            return Reason::FrameAfterInput;
        }
        let others = self.candidates(FrameUrgency::Ordinary).filter(|other| other.index != chosen.index);
        match others.max_by_key(Candidate::rank) {
            None => Reason::OnlyQueue,
            Some(_) if is_frame && urgency == FrameUrgency::Overdue => Reason::FrameOverdue,
            Some(other) if other.lane.priority == chosen.lane.priority => Reason::Oldest,
            Some(other) if chosen.lane.continues(other.lane.priority) => Reason::Continuation,
            Some(other) => Reason::Outranks { over: other.lane.source },
        }
    }
}
