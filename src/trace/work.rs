//! The words for work: what an item is, where it waits, and why it was chosen.

use serde::{Deserialize, Serialize};

use super::site::SiteId;
use crate::time::PageTime;

/// Names one stay of one piece of work in one queue. Later items have greater ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ItemId(pub u64);

/// <https://html.spec.whatwg.org/multipage/webappapis.html#task-source>
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum TaskSource {
    /// Pointer and keyboard input.
    UserInteraction,
    /// The task that updates the rendering.
    Rendering,
    /// Timeouts and intervals that are due.
    Timer,
    /// Messages, prioritised tasks, and wakes from other threads.
    PostedMessage,
    /// Loading, which includes parsing a page and running its scripts.
    Networking,
    /// Events that the document queues for itself, such as `load`.
    DomManipulation,
    /// Changes of address.
    Navigation,
    /// Idle callbacks, during an idle period.
    Idle,
    /// In Node, what runs outside the loop's phases: the main script, `beforeExit` and `exit`.
    Process,
    /// Node's poll phase: finished I/O, and messages.
    Poll,
    /// Node's check phase: immediates.
    Check,
    /// Node's close phase.
    Close,
}

impl TaskSource {
    /// Every source, in the order of the discriminants.
    pub const ALL: [Self; 12] = [
        Self::UserInteraction,
        Self::Rendering,
        Self::Timer,
        Self::PostedMessage,
        Self::Networking,
        Self::DomManipulation,
        Self::Navigation,
        Self::Idle,
        Self::Process,
        Self::Poll,
        Self::Check,
        Self::Close,
    ];
}

/// How many threads Node's pool has.
pub const POOL_THREADS: usize = 4;

/// A place where work waits in first-in, first-out order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Queue {
    /// The task queue of one source.
    Task(TaskSource),
    /// The microtask queue.
    Microtask,
    /// The callbacks of the next frame.
    AnimationFrame,
    /// Pointer moves and wheel turns, which wait for the start of the next frame.
    AlignedInput,
    /// Work that waits for something other than time, such as a response or an idle period.
    Pending,
    /// Node's `process.nextTick` callbacks.
    NextTick,
    /// Requests to Node's thread pool. Its threads are working on the first few.
    Pool,
}

impl Queue {
    pub(super) const COUNT: usize = TaskSource::ALL.len() + 6;

    /// Every queue.
    pub fn all() -> impl Iterator<Item = Self> {
        let others =
            [Self::Microtask, Self::AnimationFrame, Self::AlignedInput, Self::Pending, Self::NextTick, Self::Pool];
        TaskSource::ALL.map(Self::Task).into_iter().chain(others)
    }

    pub(crate) fn index(self) -> usize {
        let sources = TaskSource::ALL.len();
        match self {
            Self::Task(source) => source as usize,
            Self::Microtask => sources,
            Self::AnimationFrame => sources + 1,
            Self::AlignedInput => sources + 2,
            Self::Pending => sources + 3,
            Self::NextTick => sources + 4,
            Self::Pool => sources + 5,
        }
    }
}

/// How a piece of work came about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Kind {
    /// Parsing a page or running a script from its top.
    Script,
    /// A one-off timer.
    Timeout,
    /// A repeating timer.
    Interval,
    /// A pointer or keyboard event from the user.
    Input,
    /// A task that fires an event.
    Event,
    /// An event listener.
    Listener,
    /// An update of the rendering.
    Frame,
    /// An animation frame callback.
    AnimationFrame,
    /// A callback given to `queueMicrotask`.
    Microtask,
    /// A promise reaction.
    Then,
    /// An async function that resumes.
    Await,
    /// A promise that adopts the state of a thenable.
    Thenable,
    /// A message from a port, a window or a channel.
    Message,
    /// A task from the scheduler, or the rest of one that yielded.
    Posted,
    /// An idle callback.
    Idle,
    /// Something being loaded, and then the task that deals with it.
    Load,
    /// An observer's callback.
    Observer,
    /// A poll of a Rust future.
    Future,
    /// A long task that the user asked for, to see its effect.
    Injected,
    /// A callback given to `setImmediate`.
    Immediate,
    /// A callback given to `process.nextTick`.
    Tick,
    /// A request to the thread pool, and then the task that deals with its result.
    Pooled,
    /// A promise reaction with no handler for its promise's rejection, which it passes on.
    PassedRejection,
    /// A promise reaction with no handler for its promise's value, which it passes on.
    PassedFulfillment,
    /// A callback given to `finally`.
    Finally,
    /// The reaction that passes on the original outcome once a `finally` callback's result is fulfilled.
    FinallyResult,
    /// A reaction that `Promise.all` or another combinator attached.
    Combinator,
    /// The reaction that settles a promise which follows another.
    Adoption,
}

/// All that the panels need to name a piece of work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Label {
    /// How it came about.
    pub kind: Kind,
    /// The callback's name, and where it is defined.
    pub callback: SiteId,
    /// The line that queued it.
    pub origin: SiteId,
}

impl Label {
    /// Work that no line of the program queued.
    pub fn of(kind: Kind, callback: SiteId) -> Self {
        Self { kind, callback, origin: SiteId::UNKNOWN }
    }
}

/// A piece of work in a queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Item {
    /// Its identity.
    pub id: ItemId,
    /// Its name.
    pub label: Label,
    /// Since when it could have run. For a timer this is the deadline.
    pub ready: PageTime,
    /// The item that was running when this one was queued.
    pub cause: Cause,
}

/// One item as seen from a later one. It is the distance between their ids, which keeps records small.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cause(u32);

impl Cause {
    /// `cause`, as seen from `effect`.
    #[inline]
    pub fn new(cause: Option<ItemId>, effect: ItemId) -> Self {
        Self(cause.and_then(|cause| u32::try_from(effect.0.checked_sub(cause.0)?).ok()).unwrap_or(0))
    }

    /// The cause of `effect`, if it has one.
    pub fn of(self, effect: ItemId) -> Option<ItemId> {
        effect.0.checked_sub(self.0.into()).filter(|_| self.0 > 0).map(ItemId)
    }
}

/// Why the loop chose one task over the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reason {
    /// No other queue had a runnable task.
    OnlyQueue,
    /// It had waited longest among the tasks of its priority.
    Oldest,
    /// Its priority was above that of the task waiting in `over`.
    Outranks {
        /// The source of the runner-up.
        over: TaskSource,
    },
    /// It is the frame that answers a click or key.
    FrameAfterInput,
    /// It is a frame, and there has been none for 100 ms.
    FrameOverdue,
    /// Three delayed timers in a row had already passed it.
    PassedOver,
    /// Priorities are switched off, and it was the first to be queued.
    FirstIn,
    /// Node's loop had come round to its phase.
    Phase,
    /// The same, but with a little more or less time gone a timer and an immediate would have changed places.
    Race,
    /// It continues a task that yielded, so it outranks the new tasks of the same priority.
    Continuation,
}

/// The parts of "update the rendering", in the standard's order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RenderingStep {
    /// Frame-aligned input, which Chromium delivers ahead of the standard's steps.
    Input,
    /// The resize and scroll steps, media queries, and animations with their events.
    Events,
    /// Animation frame callbacks.
    AnimationFrameCallbacks,
    /// Style and layout, with the observers that depend on them.
    StyleAndLayout,
    /// Recording the picture.
    Paint,
}
