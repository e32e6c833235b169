//! Holds a loop's thread at a step, with page time standing still, for as long as the user wishes.

use std::cell::Cell;
use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use parking_lot::ReentrantMutexGuard;

use super::console::without_controls;
use super::controls::Pace;
use super::crew::{Member, Rest};
use super::shared::{Audience, ClockKind, Shared};
use crate::event_loop::{Budget, Clock, EventLoop, Stepper};
use crate::explain::{self, Names};
use crate::time::PageTime;
use crate::trace::{Grain, LoopId, Position};

/// Slow motion leaves a gap after so many steps. A flood of them would otherwise take days to watch.
const GAPS: Budget = Budget::new(1000, Duration::from_millis(1));

/// An answer from another loop often comes sooner than a thread could go to sleep and wake.
const LINGER: Duration = Duration::from_micros(60);

pub struct Gate {
    shared: Arc<Shared>,
    member: Arc<Member>,
    main_file: Arc<str>,
    gaps_spent_until: Cell<PageTime>,
}

impl Gate {
    pub fn new(shared: Arc<Shared>, member: Arc<Member>, main_file: Arc<str>) -> Self {
        Self { shared, member, main_file, gaps_spent_until: Cell::default() }
    }

    /// Between two tasks the loop can pause though it has no step to take.
    #[inline]
    pub fn between_turns(&self, event_loop: &EventLoop) {
        if self.is_pausing() {
            let _turn = self.shared.turnstile.lock();
            self.hold(event_loop, || self.wait_while_paused(event_loop, None));
        } else if !self.is_watching() && !self.shared.display.is_followed() {
            self.rejoin_display(event_loop);
        }
        event_loop.heed_stepper();
    }

    /// Sleeps until page time is `until`, or until there is mail.
    pub fn wait(&self, event_loop: &EventLoop, until: Option<PageTime>) {
        let Shared { settings, controls, pipeline, crew, page, real_clock, display, .. } = &*self.shared;
        let (pace, mailbox, awaits_screen) =
            (controls.pace(), &self.member.mailbox, self.is_the_pages() && !pipeline.has_room());
        if settings.clock == ClockKind::Real
            && self.member.has_just_written.swap(false, Ordering::Relaxed)
            && mailbox.linger(LINGER)
        {
            return;
        }
        let mut all = crew
            .rest(&self.member, Rest { until, is_for_a_thread: event_loop.is_waiting_for_a_thread() || awaits_screen });
        if !self.is_the_pages() && until.is_none() && settings.audience == Audience::Headless {
            // It may be waiting only for this one to finish.
            page.mailbox.wake();
            all = None;
        }
        let sleep = || mailbox.wait(until.map(|time| real_clock.instant_of(time)));
        match (settings.clock, all.filter(|all| !all.is_for_a_thread).map(|all| all.until), pace) {
            (_, _, Pace::Pausing) => {}
            // No step will come without input, which should wait in its queue like any other.
            (_, Some(None), Pace::Stepping(_)) => self.break_at_next_step(),
            (ClockKind::Virtual, ..) if awaits_screen || !crew.pass_baton(&self.member) => mailbox.wait(None),
            (ClockKind::Virtual, ..) => {}
            // There may never be another frame, so a step to it cannot skip whatever comes between.
            (ClockKind::Real, Some(Some(time)), Pace::Stepping(grain)) if grain < Grain::Frame => {
                display.leave();
                real_clock.skip_to(time);
                crew.wake_others(&self.member);
            }
            (ClockKind::Real, _, Pace::Running) if self.is_watching() && all.is_some() => {
                display.leave();
                real_clock.set_rate(controls.speed().rate_of_waits());
                sleep();
            }
            (ClockKind::Real, ..) if self.is_watching() || !self.is_the_pages() => sleep(),
            (ClockKind::Real, ..) => {
                // The time spent on recording lines is made up while waiting, to keep up with the display.
                let caught_up = event_loop.now() + display.arrears(real_clock.lag());
                real_clock
                    .skip_to(all.and_then(|all| all.until).or(until).map_or(caught_up, |until| until.min(caught_up)));
                sleep();
            }
        }
        crew.work(&self.member);
        if real_clock.set_rate(1.0) {
            crew.wake_others(&self.member);
        }
    }

    fn is_the_pages(&self) -> bool {
        self.member.id == LoopId::PAGE
    }

    /// `meanwhile` returns whether it slept.
    fn hold(&self, event_loop: &EventLoop, meanwhile: impl FnOnce() -> bool) {
        let shared = &self.shared;
        shared.real_clock.stop();
        shared.display.leave();
        shared.holds.fetch_add(1, Ordering::Relaxed);
        let has_slept = meanwhile();
        if !self.is_watching() {
            self.rejoin_display(event_loop);
        } else if has_slept {
            shared.real_clock.note_sleep();
        }
        shared.real_clock.go_on();
        if has_slept && shared.settings.clock == ClockKind::Real {
            // The others went to sleep by a clock that stood still.
            shared.crew.wake_others(&self.member);
        }
    }

    /// Page time waits for the rest of a refresh, so that the page's frames keep their rhythm.
    fn rejoin_display(&self, event_loop: &EventLoop) {
        let Shared { settings, real_clock, display, .. } = &*self.shared;
        if self.is_the_pages() && settings.has_display() && event_loop.halted().is_none() {
            event_loop.off_the_clock(|| std::thread::sleep(display.until_in_phase(real_clock.lag())));
            display.rejoin(real_clock.lag()).inspect(|&grid| event_loop.set_refresh_grid(grid));
        }
    }

    /// Also waits out the gap that began at `gap_began`, as long as the speed makes it. Returns whether it slept.
    fn wait_while_paused(&self, event_loop: &EventLoop, mut gap_began: Option<Instant>) -> bool {
        let (controls, mut has_slept) = (&self.shared.controls, false);
        loop {
            let version = controls.version();
            let gap_ends = gap_began.map(|began| began + controls.speed().gap()).filter(|&ends| ends > Instant::now());
            match controls.pace() {
                _ if event_loop.halted().is_some() => return has_slept,
                Pace::Pausing => {
                    controls.change(|wishes| {
                        wishes.pace = if wishes.pace == Pace::Pausing { Pace::Paused } else { wishes.pace }
                    });
                    (self.shared.notify)();
                    gap_began = None;
                }
                Pace::Paused => controls.wait(version, None),
                Pace::Running if gap_ends.is_some() => controls.wait(version, gap_ends),
                Pace::Running | Pace::Stepping(_) => return has_slept,
            }
            has_slept = true;
        }
    }

    fn explain(&self, now: PageTime) {
        let trace = &self.shared.trace;
        let (snapshot, Some(step)) = trace.present(now) else { return };
        let line = explain::as_text(&step, &snapshot, Names { trace, main_file: &self.main_file });
        self.shared.write_line(io::stderr(), &without_controls(&line));
    }
}

impl Stepper for Gate {
    #[inline]
    fn is_watching(&self) -> bool {
        self.shared.controls.is_watching()
    }

    fn step(&self, record: &mut dyn FnMut() -> Option<Grain>, event_loop: &EventLoop) {
        let turn = self.shared.turnstile.lock();
        if let Some(grain) = record() {
            self.hold(event_loop, || {
                if self.shared.settings.wishes.explain {
                    self.explain(event_loop.now());
                }
                if matches!(self.shared.controls.pace(), Pace::Stepping(wanted) if grain >= wanted) {
                    self.break_at_next_step();
                }
                let has_gap = GAPS.spend(&self.gaps_spent_until, event_loop.now());
                self.wait_while_paused(event_loop, has_gap.then(Instant::now))
            });
        }
        // Another loop that is waiting gets the next step.
        ReentrantMutexGuard::unlock_fair(turn);
    }

    fn is_pausing(&self) -> bool {
        self.shared.controls.pace() == Pace::Pausing
    }

    fn follows_closely(&self) -> bool {
        self.is_watching() && !matches!(self.shared.controls.pace(), Pace::Stepping(Grain::Task | Grain::Frame))
    }

    fn needs_lines(&self) -> bool {
        matches!(self.shared.controls.pace(), Pace::Pausing | Pace::Stepping(Grain::Line))
    }

    fn version(&self) -> u32 {
        self.shared.controls.version()
    }

    fn has_breakpoints(&self) -> bool {
        self.shared.controls.has_breakpoints()
    }

    fn has_breakpoint(&self, at: &Position, after: u32) -> bool {
        self.shared.controls.has_breakpoint(at, after)
    }

    fn break_at_next_step(&self) {
        let Shared { settings, controls, .. } = &*self.shared;
        // A `debugger` statement must not hang a run that nobody can resume.
        if settings.audience == Audience::Window || settings.wishes.pace != Pace::Running {
            controls.change(|wishes| wishes.pace = Pace::Pausing);
        }
    }
}
