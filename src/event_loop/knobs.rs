//! Ways to make a loop worse off than it is, to see what that does.

use std::cell::Cell;
use std::time::Duration;

use super::{Cost, EventLoop};
use crate::time::PageTime;
use crate::trace::{Kind, Label, TaskSource};

/// How the next task is chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Policy {
    /// By priority, as Chromium does
    #[default]
    Chromium,
    /// Strictly in the order in which they were queued
    Fifo,
}

/// The conditions that a loop runs under.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Knobs {
    /// Work takes so many times as long.
    pub slowdown: u32,
    /// Added to every load.
    pub network_delay: Duration,
    /// How the next task is chosen.
    pub policy: Policy,
}

impl Default for Knobs {
    fn default() -> Self {
        Self { slowdown: 1, network_delay: Duration::ZERO, policy: Policy::default() }
    }
}

#[derive(Default)]
pub(super) struct Conditions {
    knobs: Cell<Knobs>,
    /// The work up to here has been slowed already.
    slowed_until: Cell<PageTime>,
}

impl EventLoop {
    /// The conditions now.
    #[inline]
    pub fn knobs(&self) -> Knobs {
        self.conditions.knobs.get()
    }

    /// Changes the conditions from here on.
    pub fn set_knobs(&self, knobs: Knobs) {
        self.conditions.knobs.set(knobs);
    }

    /// Queues a task that does nothing for `duration`.
    pub fn inject_long_task(&self, duration: Duration) {
        let label = Label::of(Kind::Injected, self.trace.name("injected"));
        self.queue_task(TaskSource::PostedMessage, label, move |event_loop| event_loop.block_for(duration));
    }

    /// Keeps the thread busy, as a script that watches the clock would.
    pub(crate) fn block_for(&self, duration: Duration) {
        let until = self.now() + duration;
        while self.now() < until && !self.should_stop(self.now()) {
            self.clock.charge(Cost::ClockRead);
        }
        self.conditions.slowed_until.set(self.now());
    }

    #[inline]
    pub(super) fn begin_slowing(&self, now: PageTime) {
        self.conditions.slowed_until.set(now);
    }

    /// As Chromium's throttling does, this follows each stretch of work with a longer one of nothing.
    #[inline]
    pub(crate) fn slow_down(&self) {
        let extra = self.knobs().slowdown.saturating_sub(1);
        if extra > 0 && self.running.get().is_some() {
            self.block_for((self.now() - self.conditions.slowed_until.get()) * extra);
        }
    }
}
