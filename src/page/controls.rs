//! What the user has asked of a page's pace. The page's thread obeys it in [`super::gate`].

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::time::Instant;

use parking_lot::{Condvar, Mutex};

use super::speed::Speed;
use crate::trace::{Grain, Position};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pace {
    #[default]
    Running,
    /// Running up to the next step of this grain.
    Stepping(Grain),
    /// Told to pause, and not yet at a place where it can.
    Pausing,
    Paused,
}

/// Lines, by the file's name in positions and the line's number.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Breakpoints(pub BTreeSet<(Arc<str>, u32)>);

impl Breakpoints {
    /// A breakpoint on a line where no statement begins belongs to the next where one does. The last
    /// such line before `at` is `after`.
    pub fn stops_at(&self, at: &Position, after: u32) -> bool {
        after < at.line && self.0.range((at.file.clone(), after + 1)..=(at.file.clone(), at.line)).next().is_some()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Wishes {
    pub pace: Pace,
    pub speed: Speed,
    pub breakpoints: Breakpoints,
    /// Whether to print every step.
    pub explain: bool,
}

/// The flags repeat what the wishes say, for the loop to read at every step without a lock.
#[derive(Default)]
pub struct Controls {
    wishes: Mutex<Wishes>,
    changed: Condvar,
    version: AtomicU32,
    watching: AtomicBool,
    has_breakpoints: AtomicBool,
}

impl Controls {
    pub fn new(wishes: Wishes) -> Self {
        let controls = Self::default();
        controls.change(|current| *current = wishes);
        controls
    }

    pub fn change<R>(&self, change: impl FnOnce(&mut Wishes) -> R) -> R {
        let mut wishes = self.wishes.lock();
        let result = change(&mut wishes);
        let watching = wishes.pace != Pace::Running || wishes.speed != Speed::REAL || wishes.explain;
        self.watching.store(watching, Ordering::Relaxed);
        self.has_breakpoints.store(!wishes.breakpoints.0.is_empty(), Ordering::Relaxed);
        self.version.fetch_add(1, Ordering::Release);
        self.changed.notify_all();
        result
    }

    /// Sleeps until the wishes have changed since `version`, or until `deadline`.
    pub fn wait(&self, version: u32, deadline: Option<Instant>) {
        let mut wishes = self.wishes.lock();
        match deadline {
            _ if self.version() != version => {}
            Some(deadline) => _ = self.changed.wait_until(&mut wishes, deadline),
            None => self.changed.wait(&mut wishes),
        }
    }

    pub fn pace(&self) -> Pace {
        if self.is_watching() { self.wishes.lock().pace } else { Pace::Running }
    }

    pub fn speed(&self) -> Speed {
        self.wishes.lock().speed
    }

    #[inline]
    pub fn version(&self) -> u32 {
        self.version.load(Ordering::Acquire)
    }

    /// Whether the page is doing anything but run freely in real time.
    #[inline]
    pub fn is_watching(&self) -> bool {
        self.watching.load(Ordering::Relaxed)
    }

    pub fn has_breakpoints(&self) -> bool {
        self.has_breakpoints.load(Ordering::Relaxed)
    }

    pub fn has_breakpoint(&self, at: &Position, after: u32) -> bool {
        self.wishes.lock().breakpoints.stops_at(at, after)
    }
}
