//! What the trace is made of.

use serde::{Deserialize, Serialize};

use std::time::Duration;

use super::promise::{AwaitOutcome, PromiseView, RejectionStage};
use super::site::SiteId;
use super::work::{Item, ItemId, Label, Queue, Reason, RenderingStep};
use crate::time::{PageTime, Refresh};

/// Tells the event loops of one run apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct LoopId(pub u16);

impl LoopId {
    /// The page's own loop, or in Node the main thread's.
    pub const PAGE: Self = Self(0);

    fn is_the_pages(&self) -> bool {
        self.0 == 0
    }
}

/// Counts the updates of the rendering, from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FrameNumber(pub u32);

/// Work of the browser's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Activity {
    /// Working out each element's style.
    Style,
    /// Working out where each box goes.
    Layout,
    /// Both, where they could not be timed apart.
    StyleAndLayout,
    /// Recording what to draw.
    Paint,
    /// The script engine's search for garbage that holds itself.
    Collection,
    /// Turning that into pixels, on a thread of its own.
    Raster,
    /// Putting the pixels on the screen, on the window's thread.
    Present,
}

/// One thing that happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    /// When.
    pub at: PageTime,
    /// On which loop.
    #[serde(default, skip_serializing_if = "LoopId::is_the_pages")]
    pub loop_id: LoopId,
    /// What.
    pub event: Event,
}

/// Everything a loop and its window report. Whatever is `Started` or `Called` is `Ended`, innermost
/// first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "each variant's docs cover its fields")]
pub enum Event {
    /// An item joined the back of a queue.
    Queued { queue: Queue, item: Item },
    /// An item left its queue and will never run.
    Cancelled { queue: Queue, id: ItemId },
    /// An item left its queue to be queued as a task.
    Released { queue: Queue, id: ItemId },
    /// An item left its queue and began to run. Tasks have a reason.
    Started { queue: Queue, id: ItemId, label: Label, reason: Option<Reason> },
    /// A callback that was in no queue, such as a listener, began to run, perhaps `nested` in another.
    Called { label: Label, nested: bool },
    /// The innermost running item or callback returned.
    Ended,
    /// A timer began to wait for `item.ready`, which is later than it asked if it was `clamped`.
    TimerSet { item: Item, clamped: bool },
    /// A timer came due, and is about to be queued as a task.
    TimerFired { id: ItemId, due: PageTime },
    /// A timer was cleared before it came due.
    TimerCancelled { id: ItemId, due: PageTime },
    /// Microtasks come too fast to record singly. `ran` counts those since the last such record.
    MicrotasksCounted { ran: u32, waiting: u32, running: Option<Label> },
    /// One of the first microtasks waiting, following `MicrotasksCounted`.
    MicrotaskSeen { item: Item },
    /// The microtasks that wait are all listed, after a run in which `ran` of them began.
    CountedRunEnded { ran: u32 },
    /// The script stack was sampled and found `depth` frames deep.
    StackSampled { depth: u32 },
    /// One frame of the latest sample, innermost first.
    StackFrame { site: SiteId },
    /// The line at `site` is about to run. It is the first that can after line `after`, or 0.
    LineReached { site: SiteId, after: u32 },
    /// Lines come too fast to record, or are recorded again.
    LinesRecorded { on: bool },
    /// An async function has stopped at an `await` on a pending promise.
    Suspended { label: Label },
    /// The next microtask to be queued resumes an async function, with this `outcome`.
    AwaitSettled { outcome: AwaitOutcome },
    /// A promise that was rejected with no handler has reached `stage`, which says what `site` is.
    Rejection { stage: RejectionStage, site: SiteId },
    /// The running tick of an interval is `lateness` late, so the next `count` ticks are overdue and never run.
    TicksSkipped { label: Label, count: u32, lateness: Duration },
    /// The line at `site` needs a style update before it can go on, and a layout too if it `needs_layout`.
    UpdateForced { site: SiteId, needs_layout: bool },
    /// A style update started a transition of the property `name`, or else the animation `name`, on `element`.
    CssAnimationStarted { name: SiteId, element: SiteId, is_transition: bool },
    /// Nothing caught what the line at `site` threw.
    Threw { site: SiteId },
    /// A new list of promises follows.
    PromisesListed,
    /// One promise of the latest list.
    PromiseSeen { promise: PromiseView },
    /// The window received input. A blocked page cannot say so itself.
    InputArrived { label: Label, aligned: bool },
    /// The page took all the input that had arrived.
    InputTaken,
    /// The running task handles the press or the release `name`, which `arrived` at the window.
    Interaction { name: SiteId, arrived: PageTime, is_press: bool },
    /// The page has something to show at `refresh`, which lasts a `period`. The frame is `due` at `offset`
    /// after the start of that, and `is_optional` if the compositor can show all that would change in it.
    FrameWanted {
        refresh: Refresh,
        due: PageTime,
        #[serde(default, skip_serializing_if = "Duration::is_zero")]
        offset: Duration,
        period: Duration,
        is_optional: bool,
    },
    /// The page's thread had a CPU for this `time` since the last frame. Only recordings of version 1 have it.
    ProcessorUsed { time: Duration },
    /// The page's thread was runnable but had no CPU for this `duration` since it last slept or painted.
    WaitedForCpu { duration: Duration },
    /// A slow call of the built-in or binding `name` has just returned.
    NativeCallEnded { name: SiteId, duration: Duration },
    /// Script has computed for a further `duration`, which `is_modeled` on the virtual clock.
    Computed { duration: Duration, is_modeled: bool },
    /// The running callback has made `count` changes to nodes or canvases.
    PageChanged { count: u32 },
    /// The raster of a frame has begun.
    RasterStarted { number: FrameNumber },
    /// An `activity` that `began` earlier has ended.
    Finished { activity: Activity, began: PageTime },
    /// An idle period began.
    IdlePeriod { ends: PageTime },
    /// The program made a mark, or a measure if it has a length.
    Marked { name: SiteId, start: PageTime, end: PageTime },
    /// The rendering task reached a step.
    Rendering { step: RenderingStep },
    /// The rendering task finished, `took` after the frame could have begun.
    FrameEnded { number: FrameNumber, took: Duration },
    /// A frame's picture, which took `raster` of processor time to make, reached the screen in `refresh`.
    FrameShown { number: FrameNumber, refresh: Refresh, raster: Duration },
    /// The script at `site` read geometry, which took a layout there and then.
    ForcedLayout { site: SiteId, took: Duration },
    /// This loop follows Node's rules from here on.
    RunsAsNode,
    /// One `thread` of the pool has finished the request `name`.
    PoolWorked { thread: u8, name: SiteId, began: PageTime },
    /// This loop has started a worker, whose loop is `id`.
    WorkerStarted { id: LoopId, name: SiteId },
    /// That loop is over, and its id is free again.
    WorkerEnded { id: LoopId },
    /// A message is on its way `to` another loop. A blocked one cannot say so itself.
    MessageSent { item: Item, to: LoopId },
    /// This loop took so many of the messages that had arrived.
    MessagesTaken { count: u32 },
    /// The page was hidden or shown.
    Visibility { visible: bool },
    /// The console got a message that ends on its line number `line`, counting from 0.
    Logged { line: u64 },
}
