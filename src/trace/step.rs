//! The records at which a run can pause, and to which it can be rewound.

use serde::{Deserialize, Serialize};

use super::record::{Event, Record};
use super::state::LoopState;
use super::work::{Queue, RenderingStep, TaskSource};

/// How big a step is. Stepping by one grain also stops at every coarser one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grain {
    /// A line is about to run, or something small has happened, such as a timer being set.
    Line,
    /// A microtask, a listener or a frame's callback begins.
    Callback,
    /// A task begins.
    Task,
    /// A frame has been painted.
    Frame,
}

/// Counts a run's steps, from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct StepNumber(pub u64);

/// One step of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    /// Which step.
    pub number: StepNumber,
    /// How big it is.
    pub grain: Grain,
    /// The queue of the innermost item that was running, or of the task that it ended.
    pub within: Option<Queue>,
    /// What happened.
    pub record: Record,
}

impl Grain {
    /// The grain of an event that is about to be applied to `state`, if it is a step.
    #[inline]
    pub(super) fn of(event: &Event, state: &LoopState) -> Option<Self> {
        match *event {
            Event::Started { queue: Queue::Task(_), .. } => Some(Self::Task),
            Event::Started { .. } | Event::Called { .. } | Event::CountedRunEnded { .. } => Some(Self::Callback),
            Event::Ended => match state.running.last()?.queue? {
                Queue::Task(TaskSource::Rendering) => Some(Self::Frame),
                Queue::Task(_) => Some(Self::Line),
                Queue::Microtask
                | Queue::AnimationFrame
                | Queue::AlignedInput
                | Queue::Pending
                | Queue::NextTick
                | Queue::Pool => None,
            },
            Event::Queued { .. }
            | Event::Cancelled { .. }
            | Event::TimerSet { .. }
            | Event::TimerCancelled { .. }
            | Event::LineReached { .. }
            | Event::LinesRecorded { on: false }
            | Event::Suspended { .. }
            | Event::Rejection { .. }
            | Event::TicksSkipped { .. }
            | Event::UpdateForced { .. }
            | Event::CssAnimationStarted { .. }
            | Event::Threw { .. }
            | Event::WorkerStarted { .. }
            | Event::MessageSent { .. }
            | Event::Rendering { step: RenderingStep::StyleAndLayout } => Some(Self::Line),
            Event::Released { .. }
            | Event::TimerFired { .. }
            | Event::MicrotasksCounted { .. }
            | Event::MicrotaskSeen { .. }
            | Event::StackSampled { .. }
            | Event::StackFrame { .. }
            | Event::LinesRecorded { on: true }
            | Event::AwaitSettled { .. }
            | Event::PromisesListed
            | Event::PromiseSeen { .. }
            | Event::InputArrived { .. }
            | Event::InputTaken
            | Event::Interaction { .. }
            | Event::ProcessorUsed { .. }
            | Event::WaitedForCpu { .. }
            | Event::NativeCallEnded { .. }
            | Event::Computed { .. }
            | Event::PageChanged { .. }
            | Event::RasterStarted { .. }
            | Event::Finished { .. }
            | Event::IdlePeriod { .. }
            | Event::Marked { .. }
            | Event::FrameWanted { .. }
            | Event::Rendering { .. }
            | Event::FrameEnded { .. }
            | Event::FrameShown { .. }
            | Event::ForcedLayout { .. }
            | Event::Visibility { .. }
            | Event::Logged { .. }
            | Event::RunsAsNode
            | Event::PoolWorked { .. }
            | Event::WorkerEnded { .. }
            | Event::MessagesTaken { .. } => None,
        }
    }
}
