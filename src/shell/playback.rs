//! The playhead. At the present it steers the page; in the past it moves through the trace, and the
//! page waits.

use std::time::{Duration, Instant};

use crate::document::Direction;
use crate::inspector::Playhead;
use crate::page::{Breakpoints, Pace, Page, Speed};
use crate::time::PageTime;
use crate::trace::{Event, Grain, Snapshot, Step, StepNumber};

/// A replay spends no longer than this on a wait, however long the page was idle.
const LONGEST_WAIT: Duration = Duration::from_secs(1);
/// A replay of a flood falls behind, so that the window does not.
const MOST_STEPS_AT_ONCE: usize = 20_000;

#[derive(Clone, Copy)]
struct Past {
    step: StepNumber,
    /// A moment between that step and the next.
    later: Option<PageTime>,
    /// While replaying, when that step was reached.
    reached: Option<Instant>,
}

#[derive(Default)]
pub struct Playback {
    past: Option<Past>,
}

impl Playback {
    pub fn is_in_the_past(&self) -> bool {
        self.past.is_some()
    }

    pub fn toggle_pause(&mut self, page: &Page, now: Instant) {
        match &mut self.past {
            Some(past) => past.reached = past.reached.xor(Some(now)),
            None => page.set_pace(if page.pace() == Pace::Paused { Pace::Running } else { Pace::Pausing }),
        }
    }

    pub fn step(&mut self, page: &Page, direction: Direction, grain: Grain) {
        let (trace, kept) = (page.trace(), page.trace().steps());
        match (direction, self.past) {
            (Direction::Forward, None) => page.set_pace(Pace::Stepping(grain)),
            (Direction::Forward, Some(past)) => match trace.step_after(past.step, grain) {
                Some(step) => self.seek(page, step),
                None => {
                    self.past = None;
                    page.set_pace(Pace::Stepping(grain));
                }
            },
            (Direction::Back, past) => {
                let from = past.map_or(StepNumber(kept.end.0.saturating_sub(1)), |past| {
                    StepNumber(past.step.0 + u64::from(past.later.is_some()))
                });
                self.seek(page, trace.step_before(from, grain).unwrap_or(kept.start));
            }
        }
    }

    /// The latest step is the present.
    pub fn seek(&mut self, page: &Page, step: StepNumber) {
        page.set_pace(Pace::Pausing);
        self.past = (step.0.saturating_add(1) < page.trace().steps().end.0).then_some(Past {
            step,
            later: None,
            reached: None,
        });
    }

    /// A time that has been let go is left alone.
    pub fn seek_time(&mut self, page: &Page, time: PageTime) {
        let Some((_, step)) = page.trace().snapshot_by(time) else { return };
        page.set_pace(Pace::Pausing);
        self.past = Some(Past { step: step.unwrap_or_default(), later: Some(time.min(page.now())), reached: None });
    }

    /// Leaves the past at once, and runs on.
    pub fn go_live(&mut self, page: &Page) {
        self.past = None;
        page.set_pace(Pace::Running);
    }

    /// Moves a replay on. Returns when its next step is due.
    pub fn advance(&mut self, page: &Page, speed: Speed, breakpoints: &Breakpoints, now: Instant) -> Option<Instant> {
        let trace = page.trace();
        for _ in 0..MOST_STEPS_AT_ONCE {
            let past = self.past.as_mut()?;
            past.step = past.step.max(trace.steps().start);
            let (reached, current) = (past.reached?, trace.step(past.step)?);
            let Some(next) = trace.step(StepNumber(past.step.0 + 1)) else {
                self.go_live(page);
                return None;
            };
            let is_a_wait = matches!(current.record.event, Event::Ended);
            let lasted = (next.record.at - past.later.unwrap_or(current.record.at)).div_f64(if is_a_wait {
                speed.rate_of_waits()
            } else {
                1.0
            });
            let due = reached + speed.gap() + if is_a_wait { lasted.min(LONGEST_WAIT) } else { lasted };
            if due > now {
                return Some(due);
            }
            *past = Past {
                step: next.number,
                later: None,
                reached: (!is_at_breakpoint(page, next, breakpoints)).then_some(due),
            };
        }
        Some(now)
    }

    /// What the panels are to show.
    pub fn moment(&self, page: &Page, speed: Speed) -> (Snapshot, Playhead) {
        let trace = page.trace();
        let playhead = |step: Option<Step>, is_in_the_past, pace| Playhead {
            step,
            reached: step.map(|step| step.number),
            is_in_the_past,
            pace,
            speed,
            kept: trace.steps(),
            thumbnail: None,
        };
        if let Some(Past { step, later, reached }) = self.past
            && let Some(snapshot) = later.map_or_else(|| trace.snapshot_at(step), |at| Some(trace.snapshot_by(at)?.0))
        {
            let pace = if reached.is_some() { Pace::Running } else { Pace::Paused };
            let shown = trace.step(step).filter(|_| later.is_none());
            return (snapshot, Playhead { reached: Some(step), ..playhead(shown, true, pace) });
        }
        let (pace, (snapshot, step)) = (page.pace(), trace.present(page.now()));
        // A step that takes its time, such as a busy-wait, is shown as any long task is.
        let is_fresh = |step: &Step| pace == Pace::Paused || snapshot.now - step.record.at < Duration::from_millis(50);
        let is_shown = page.ending().is_none() && (pace != Pace::Running || speed != Speed::REAL);
        let step = step.filter(|step| is_shown && is_fresh(step));
        (snapshot, playhead(step, false, pace))
    }
}

fn is_at_breakpoint(page: &Page, step: Step, breakpoints: &Breakpoints) -> bool {
    let Event::LineReached { site, after } = step.record.event else { return false };
    page.trace().site(site).position.is_some_and(|at| breakpoints.stops_at(&at, after))
}
