//! The ways in which a loop ends before its work does.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::EventLoop;
use crate::time::PageTime;

/// The most tasks, microtasks, timers or frame callbacks that may wait at once, each.
pub const MAX_QUEUED: usize = 5_000_000;

/// Why a loop was stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    /// Its owner asked.
    Stopped,
    /// A task was still running at the cut-off.
    Overran,
    /// More than [`MAX_QUEUED`] of these were waiting.
    TooMany(Backlog),
    /// A Node program or a worker came to its end, with this code.
    Exited(i32),
    /// The page wanted more of something than this amount.
    PastLimit(Limit, usize),
}

/// What can pile up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backlog {
    /// Of all sources together.
    Tasks,
    /// With promise reactions.
    Microtasks,
    /// Timeouts and intervals.
    Timers,
    /// To one port or worker.
    Messages,
    /// For the next frame.
    AnimationFrameCallbacks,
    /// For an idle period.
    IdleCallbacks,
    /// Node's.
    Ticks,
    /// Loads, and work for other threads.
    Requests,
}

/// What a page may have only so much of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// In megabytes.
    Memory,
    /// Nodes, in the document or out of it.
    Nodes,
    /// Levels of nodes within each other.
    Depth,
    /// Megabytes of text to lay out.
    Text,
    /// Pixels along one side of a canvas.
    CanvasSide,
    /// Pixels in one canvas.
    CanvasArea,
    /// Workers at once.
    Workers,
    /// Messages to the console.
    Messages,
    /// Megabytes written to the console.
    Output,
}

impl Halt {
    /// Leaves work that cannot fail or poll, such as a parser's. The page's containment catches it.
    pub(crate) fn unwind(self) -> ! {
        std::panic::resume_unwind(Box::new(self))
    }
}

/// Stops a loop from any thread.
#[derive(Clone, Debug, Default)]
pub struct StopSignal(Arc<AtomicBool>);

impl StopSignal {
    /// Asks the loop to stop. It does so between callbacks, and inside one that polls.
    pub fn raise(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether it has been raised.
    pub fn is_raised(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

pub(super) struct Halting {
    signal: StopSignal,
    cut_off: Cell<Option<PageTime>>,
    halt: Cell<Option<Halt>>,
}

impl Halting {
    pub fn new(signal: StopSignal) -> Self {
        Self { signal, cut_off: Cell::new(None), halt: Cell::new(None) }
    }
}

impl EventLoop {
    /// Why the loop has stopped, if it has.
    pub fn halted(&self) -> Option<Halt> {
        let Halting { signal, halt, .. } = &self.halting;
        halt.get().or_else(|| signal.is_raised().then_some(Halt::Stopped))
    }

    /// Stops the loop. The first reason given stands.
    pub fn halt(&self, reason: Halt) {
        self.halting.halt.set(self.halted().or(Some(reason)));
    }

    /// Stops a task that is still running at `time`.
    pub fn set_cut_off(&self, time: PageTime) {
        self.halting.cut_off.set(Some(time));
    }

    /// Long work calls this now and then, and gives up if the answer is true.
    pub fn should_stop(&self, now: PageTime) -> bool {
        if self.halting.cut_off.get().is_some_and(|cut_off| now >= cut_off) {
            self.halt(Halt::Overran);
        }
        self.halted().is_some()
    }

    pub(crate) fn check_queue_limit(&self, len: usize, things: Backlog) {
        if len > MAX_QUEUED {
            self.halt(Halt::TooMany(things));
        }
    }
}
