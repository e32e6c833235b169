//! Where the loop meets whoever steps through it, and how much of a script it records.

use std::cell::{Cell, OnceCell};
use std::rc::{Rc, Weak};
use std::time::Duration;

use super::{Budget, EventLoop};
use crate::time::PageTime;
use crate::trace::{Event, Grain, Position, SiteId};

/// So many lines are recorded, which covers any snippet, and an animation of a dozen lines for good.
const LINES: Budget = Budget::new(5000, Duration::from_millis(1));
/// Once they have run out, recording starts again only with so many to spend.
const LINES_WORTH_RESUMING: u32 = 200;

/// Whoever pauses and slows the loop. It is called on the loop's thread.
pub trait Stepper {
    /// Whether it wants to hear of steps.
    fn is_watching(&self) -> bool;

    /// Calls `record` once no other loop is held at a step. If that made a step, it returns when this loop may go on.
    fn step(&self, record: &mut dyn FnMut() -> Option<Grain>, event_loop: &EventLoop);

    /// Whether it will pause at the next step, whatever that is.
    fn is_pausing(&self) -> bool;

    /// Whether it looks at steps that are smaller than tasks.
    fn follows_closely(&self) -> bool;

    /// Whether it needs the next line, whatever the budget says.
    fn needs_lines(&self) -> bool;

    /// Changes whenever it wants something else.
    fn version(&self) -> u32;

    fn has_breakpoints(&self) -> bool;

    /// Whether there is one on the line `at`, or between that and the line `after`.
    fn has_breakpoint(&self, at: &Position, after: u32) -> bool;

    /// The next step is at a breakpoint.
    fn break_at_next_step(&self);
}

/// A script engine that can say where it is.
pub trait Debuggee {
    /// Has every line report itself again.
    fn wake_lines(&self);

    /// The innermost line that is running.
    fn current_site(&self) -> SiteId;

    /// Records what has changed unseen, such as the state of promises.
    fn publish(&self);
}

#[derive(Default)]
pub(super) struct Stepping {
    stepper: OnceCell<Rc<dyn Stepper>>,
    debuggee: OnceCell<Weak<dyn Debuggee>>,
    version_seen: Cell<u32>,
    skips_lines: Cell<bool>,
    lines_spent_until: Cell<PageTime>,
}

impl EventLoop {
    pub(crate) fn attach_stepper(&self, stepper: Rc<dyn Stepper>) {
        self.stepping.stepper.get_or_init(|| stepper);
    }

    pub(crate) fn attach_debuggee(&self, debuggee: Weak<dyn Debuggee>) {
        self.stepping.debuggee.get_or_init(|| debuggee);
    }

    #[inline]
    pub(crate) fn stepper(&self) -> Option<&dyn Stepper> {
        self.stepping.stepper.get().map(|stepper| &**stepper)
    }

    /// The line of script that is running, if there is one.
    pub(crate) fn current_site(&self) -> SiteId {
        self.debuggee().map_or(SiteId::UNKNOWN, |debuggee| debuggee.current_site())
    }

    /// Records what the running script has done so far, so that it precedes the step that the host records next.
    #[inline]
    pub(super) fn record_script_progress(&self) {
        if self.records_lines() {
            self.current_site();
        }
    }

    #[inline]
    pub(crate) fn records_lines(&self) -> bool {
        !self.stepping.skips_lines.get()
    }

    /// Page time leaves `work` out.
    pub(crate) fn off_the_clock<R>(&self, work: impl FnOnce() -> R) -> R {
        self.clock.stop();
        let result = work();
        self.clock.go_on();
        result
    }

    /// Returns whether the line that is about to run is to be recorded.
    pub(crate) fn spend_line(&self) -> bool {
        let needed = || self.stepper().is_some_and(|stepper| stepper.needs_lines());
        if self.records_lines() && !LINES.spend(&self.stepping.lines_spent_until, self.now()) && !needed() {
            self.stepping.skips_lines.set(true);
            self.record(Event::LinesRecorded { on: false });
        }
        self.records_lines()
    }

    /// Acts on what the stepper has come to want. Long work calls this now and then.
    #[inline]
    pub(crate) fn heed_stepper(&self) {
        let Some(stepper) = self.stepper() else { return };
        if stepper.is_watching() {
            // A loop that records nothing must still stand while another is held.
            stepper.step(&mut || None, self);
        }
        if self.stepping.version_seen.replace(stepper.version()) != stepper.version() {
            self.wake_lines();
        }
        if !self.records_lines() && stepper.follows_closely() {
            if stepper.needs_lines() { self.resume_lines() } else { self.resume_lines_if_affordable() }
        }
    }

    #[inline]
    pub(super) fn is_followed_closely(&self) -> bool {
        self.stepper().is_some_and(|stepper| stepper.follows_closely())
    }

    #[inline]
    pub(super) fn stepping_through(&self, record: impl FnOnce() -> Option<Grain>) {
        let Some(stepper) = self.stepper().filter(|stepper| stepper.is_watching()) else {
            record();
            return;
        };
        let (mut record, mut grain) = (Some(record), None);
        stepper.step(
            &mut || {
                grain = record.take()?();
                grain
            },
            self,
        );
        if grain.is_some() {
            self.heed_stepper();
        }
    }

    pub(super) fn resume_lines_if_affordable(&self) {
        let spent_until = self.stepping.lines_spent_until.get();
        if !self.records_lines() && LINES.affords(LINES_WORTH_RESUMING, spent_until, self.now()) {
            self.resume_lines();
        }
    }

    pub(super) fn publish_script_state(&self) {
        self.debuggee().inspect(|debuggee| debuggee.publish());
    }

    fn resume_lines(&self) {
        self.stepping.skips_lines.set(false);
        self.record(Event::LinesRecorded { on: true });
        self.wake_lines();
    }

    fn wake_lines(&self) {
        self.debuggee().inspect(|debuggee| debuggee.wake_lines());
    }

    fn debuggee(&self) -> Option<Rc<dyn Debuggee>> {
        self.stepping.debuggee.get()?.upgrade()
    }
}
