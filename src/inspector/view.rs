//! What the panels are given to show.

use std::ops::Range;
use std::time::Duration;

use super::layout::Staging;
use crate::course::{Course, Place, Variant};
use crate::event_loop::{Halt, Knobs};
use crate::explain::Names;
use crate::page::{Ending, Moment, Pace, PastPicture, Runtime, Source, Speed};
use crate::time::PageTime;
use crate::trace::{FrameNumber, Running, Snapshot, Step, StepNumber, Trace};

/// Work that has run for less than this is over before an eye could follow it.
const NOTICEABLE: Duration = Duration::from_millis(34);

/// What sets the page's frame rate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Beat {
    Vsync,
    Timer,
    VirtualClock,
}

#[derive(Clone, Copy, Debug)]
pub struct Pacing {
    pub hz: f64,
    pub beat: Beat,
}

impl Pacing {
    pub fn budget(self) -> Duration {
        Duration::from_secs_f64(self.hz.recip())
    }
}

/// What the user has set the knobs to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Conditions {
    /// Refreshes a second, unless they are the display's.
    pub rate: Option<f64>,
    pub knobs: Knobs,
    /// The length of a task that is injected.
    pub long_task: Duration,
    pub repeats_long_task: bool,
    pub is_hidden: bool,
}

impl Conditions {
    pub fn new(rate: Option<f64>, knobs: Knobs) -> Self {
        Self { rate, knobs, long_task: Duration::from_millis(200), repeats_long_task: false, is_hidden: false }
    }

    pub fn repeated_long_task(self) -> Option<Duration> {
        self.repeats_long_task.then_some(self.long_task)
    }
}

/// One of two runs that are side by side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// That of the text in the editor.
    Own,
    Pinned,
}

impl Side {
    pub const ALL: [Self; 2] = [Self::Own, Self::Pinned];

    pub fn other(self) -> Self {
        if self == Self::Own { Self::Pinned } else { Self::Own }
    }
}

/// What is on the stage, of a lesson that has a fix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Showing {
    Janky,
    Fixed,
    SideBySide,
}

impl Showing {
    pub fn of(variant: Variant, has_two_sides: bool) -> Self {
        match variant {
            _ if has_two_sides => Self::SideBySide,
            Variant::AsWritten => Self::Janky,
            Variant::Fixed => Self::Fixed,
        }
    }

    pub fn next(self) -> Option<Self> {
        match self {
            Self::Janky => Some(Self::Fixed),
            Self::Fixed => Some(Self::SideBySide),
            Self::SideBySide => None,
        }
    }
}

/// The run beside the one that the panels show.
#[derive(Clone, Copy)]
pub struct OtherRun<'a> {
    pub names: Names<'a>,
    pub present: PageTime,
    pub runtime: Runtime,
}

/// Where in the run the panels are, and how they are moving through it.
#[derive(Clone, Debug)]
pub struct Playhead {
    /// The step on show. There is none while steps pass faster than they could be read.
    pub step: Option<Step>,
    /// That step, or at a moment between two steps the earlier.
    pub reached: Option<StepNumber>,
    pub is_in_the_past: bool,
    /// In the past, this is the pace of the replay.
    pub pace: Pace,
    pub speed: Speed,
    pub kept: Range<StepNumber>,
    /// The frame whose thumbnail stands in for the page's picture.
    pub thumbnail: Option<FrameNumber>,
}

pub struct View<'a> {
    pub trace: &'a Trace,
    /// The page's time, whatever moment is on show.
    pub present: PageTime,
    pub snapshot: Snapshot,
    /// How the run ended, unless the panels show a moment before that.
    pub ending: Option<&'a Ending>,
    pub is_alive: bool,
    pub playhead: Playhead,
    pub pacing: Pacing,
    pub conditions: Conditions,
    /// Where each side's picture is.
    pub stages: &'a [egui::Rect],
    pub side: Side,
    pub runtime: Runtime,
    pub staging: Staging,
    pub other: Option<OtherRun<'a>>,
    pub picture_at: &'a dyn Fn(Moment) -> Option<PastPicture>,
    /// The main file, as it was run.
    pub source: &'a Source,
    pub allows_network: bool,
    pub course: &'a Course,
    pub place: Option<Place<'a>>,
}

impl View<'_> {
    /// Whether the panels show one moment, and not a flow.
    pub fn is_still(&self) -> bool {
        self.ending.is_some() || self.playhead.step.is_some() || self.playhead.is_in_the_past
    }

    /// The running task, if it lasts long enough to be looked at. Showing shorter ones as they are
    /// caught would only flicker, so the panels show their rate instead.
    pub fn held_task(&self) -> Option<&Running> {
        self.snapshot.task().filter(|_| self.is_held(&self.snapshot))
    }

    pub fn is_held(&self, snapshot: &Snapshot) -> bool {
        !matches!(self.ending, Some(Ending::Halted(Halt::Exited(_))))
            && snapshot.task().is_some_and(|task| self.is_still() || snapshot.now - task.started >= NOTICEABLE)
    }
}
