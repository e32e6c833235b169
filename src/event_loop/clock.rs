//! Where the loop gets its time.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use crate::time::PageTime;

/// Work for which a virtual clock charges. The prices model Chromium, and `tests/workloads` calibrates them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cost {
    /// The program read the clock.
    ClockRead,
    /// A task ran.
    Task,
    /// A microtask ran.
    Microtask,
    /// Work that its owner has a cost model of, such as script, a built-in or a layout.
    Estimate(Duration),
    /// A document of so many nodes was painted.
    Paint(usize),
    /// So many rounds of a hash were worked out.
    Hash(u64),
    /// A file or a name was looked up, or a file read.
    Io,
}

impl Cost {
    /// An estimate of `nanos` nanoseconds.
    pub(crate) fn from_nanos(nanos: f64) -> Self {
        Self::Estimate(Duration::from_nanos(nanos as u64))
    }

    /// The page time that this takes on a virtual clock.
    pub fn duration(self) -> Duration {
        Duration::from_nanos(match self {
            Self::ClockRead => 1_000,
            Self::Task => 5_000,
            Self::Microtask => 500,
            Self::Estimate(duration) => return duration,
            Self::Paint(nodes) => 500 * nodes as u64,
            Self::Hash(rounds) => rounds.saturating_mul(500),
            Self::Io => 100_000,
        })
    }
}

/// A source of page time. Any thread may read it; only the loop's thread moves it.
pub trait Clock: Send + Sync {
    /// The time now. Reading it here is free.
    fn now(&self) -> PageTime;

    /// Accounts for work, on a clock that does not move by itself.
    fn charge(&self, cost: Cost);

    /// Whether it moves only when charged.
    fn is_virtual(&self) -> bool;

    /// Stands still until a matching [`Self::go_on`], for work that is the inspector's and not the page's.
    fn stop(&self) {}

    /// Ends one [`Self::stop`].
    fn go_on(&self) {}
}

/// A clock that moves only when charged or told to skip, so a run repeats exactly.
#[derive(Debug, Default)]
pub struct VirtualClock {
    nanos: AtomicU64,
}

impl VirtualClock {
    /// Jumps to `time`, unless it has passed.
    pub fn skip_to(&self, time: PageTime) {
        self.nanos.store(time.max(self.now()).as_nanos(), Ordering::Relaxed);
    }
}

impl Clock for VirtualClock {
    fn now(&self) -> PageTime {
        PageTime::from_nanos(self.nanos.load(Ordering::Relaxed))
    }

    fn charge(&self, cost: Cost) {
        self.skip_to(self.now() + cost.duration());
    }

    fn is_virtual(&self) -> bool {
        true
    }
}
