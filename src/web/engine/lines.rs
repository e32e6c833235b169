//! What happens when a script reaches a mark.
//!
//! A mark that nobody needs switches itself off in the bytecode, so hot code hardly pays for it.
//! Marks are switched on again when lines are wanted. On or off, a mark counts no jump or call, so
//! the virtual clock cannot tell.

use std::cell::{Cell, RefCell};
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::Engine;
use super::layout::{CodeAddress, CodePoint, FrameAddress, MarkAddress};
use super::sites::Place;
use super::values::{self, Value};
use crate::event_loop::Debuggee;
use crate::trace::{Event, SiteId};

/// Marks that are switched off, by function. The value keeps that function's bytecode alive.
#[derive(Default)]
struct Dormant(RefCell<FxHashMap<CodeAddress, (Value, Vec<MarkAddress>)>>);

impl Dormant {
    fn add(&self, engine: &Engine, mark: MarkAddress) {
        // SAFETY: the mark was found in the running function, and is kept with a hold on its bytecode.
        unsafe {
            match self.0.borrow_mut().entry(mark.code) {
                Entry::Occupied(entry) => entry.into_mut().1.push(mark),
                Entry::Vacant(entry) => _ = entry.insert((values::borrow(&engine.ctx, mark.code.value()), vec![mark])),
            }
            mark.switch_off();
        }
    }

    fn wake(&self, code: CodeAddress) {
        let removed = self.0.borrow_mut().remove(&code);
        // SAFETY: the bytecode is held until the end of this function.
        removed.iter().flat_map(|(_, marks)| marks).for_each(|mark| unsafe { mark.switch_on() });
    }

    #[inline]
    fn wake_all(&self) {
        if !self.0.borrow().is_empty() {
            let functions: Vec<_> = self.0.borrow().keys().copied().collect();
            functions.into_iter().for_each(|code| self.wake(code));
        }
    }
}

impl Drop for Dormant {
    /// The engine finds a function's atoms by its instructions, so those must be whole when it is freed.
    fn drop(&mut self) {
        self.wake_all();
    }
}

#[derive(Default)]
pub struct Lines {
    /// Off until lines are wanted again.
    unwanted: Dormant,
    /// Off until the script moves on from a line that repeats in place.
    repeating: Dormant,
    last: Cell<Option<(FrameAddress, CodeAddress, u32)>>,
}

impl Engine {
    /// The host's calls into script go through here.
    #[inline]
    pub fn callback<R>(&self, call: impl FnOnce() -> R) -> R {
        self.forget_backtrace();
        // What the host has allocated since script last ran, such as its interfaces, is not the page's work.
        self.allocations.reset();
        self.leave_line();
        let result = call();
        self.end_callback();
        result
    }

    /// No later mark will tell what the callback's last line did, or that it has left the stack.
    #[inline]
    pub(super) fn end_callback(&self) {
        self.flush_meters();
        self.event_loop.slow_down();
        if self.event_loop.records_lines() {
            self.event_loop.off_the_clock(|| {
                self.event_loop.publish_microtasks();
                self.record_stack();
                self.publish_promises(false);
            });
        }
    }

    #[inline]
    pub(super) fn leave_line(&self) {
        self.lines.last.set(None);
        self.lines.repeating.wake_all();
    }

    /// A new promise may be that of an async call, whose frame can have the address of an earlier call's.
    #[inline]
    pub(super) fn leave_returned_line(&self) {
        if self.lines.last.get().is_some_and(|(frame, ..)| !self.internals.get().is_innermost_frame(frame)) {
            self.leave_line();
        }
    }

    /// QuickJS notes where it is only at calls and live marks. This keeps that fresh in a busy loop.
    pub(super) fn refresh_running_line(&self) {
        self.internals.get().frames().next().inspect(|point| self.lines.unwanted.wake(point.code_address()));
    }

    /// The marks' name was looked up. Returns whether a mark did that.
    pub(super) fn mark_reached(&self) -> bool {
        let Some((frame, point, mark)) = self.internals.get().mark_just_read(self.mark_name) else { return false };
        let (event_loop, lines) = (&self.event_loop, &self.lines);
        let stepper = event_loop.stepper();
        let may_break = stepper.is_some_and(|it| it.has_breakpoints() || self.sources.borrow().has_debuggers());
        if event_loop.halted().is_some() || !(event_loop.records_lines() || may_break) {
            lines.unwanted.add(self, mark);
        } else {
            event_loop.off_the_clock(|| self.step_onto(frame, point, mark, may_break));
        }
        true
    }

    fn step_onto(&self, frame: FrameAddress, point: CodePoint, mark: MarkAddress, may_break: bool) {
        let (event_loop, lines, stepper) = (&self.event_loop, &self.lines, self.event_loop.stepper());
        let place = self.place(point);
        let here = Some((frame, mark.code, place.line));
        if lines.last.get() == here && !stepper.is_some_and(|stepper| stepper.is_pausing()) {
            return lines.repeating.add(self, mark);
        }
        self.leave_line();
        // What the last line did comes first, and must not use up a breakpoint's pause.
        if event_loop.records_lines() {
            self.publish_jobs_and_promises();
        }
        let breaks = may_break && self.has_breakpoint(place);
        if let Some(stepper) = stepper.filter(|_| breaks) {
            stepper.break_at_next_step();
            event_loop.heed_stepper();
        }
        if event_loop.spend_line() {
            self.record_line(place);
        } else {
            self.clear_shadow_stack();
            lines.unwanted.add(self, mark);
        }
        lines.last.set(here.filter(|_| event_loop.records_lines()));
    }

    /// Makes a step of wherever the script is.
    pub(super) fn record_running_line(&self) {
        self.publish_jobs_and_promises();
        let place = self.internals.get().frames().next().map(|point| self.place(point));
        self.record_line(place.unwrap_or_default());
    }

    fn record_line(&self, Place { site, after, .. }: Place) {
        self.event_loop.record_all(self.stack_sample().chain([Event::LineReached { site, after }]));
    }

    fn has_breakpoint(&self, Place { site, after, .. }: Place) -> bool {
        let Some(at) = self.event_loop.trace().site(site).position else { return false };
        self.sources.borrow().is_debugger(&at)
            || self.event_loop.stepper().is_some_and(|it| it.has_breakpoint(&at, after))
    }
}

impl Debuggee for Engine {
    fn wake_lines(&self) {
        self.lines.unwanted.wake_all();
        self.lines.repeating.wake_all();
    }

    fn current_site(&self) -> SiteId {
        self.origin()
    }

    fn publish(&self) {
        self.publish_promises(true);
    }
}
