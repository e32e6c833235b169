//! Page time, and the grid of display refreshes laid over it.

use serde::{Deserialize, Serialize};

use std::ops::{Add, Sub};
use std::time::Duration;

/// A moment on a page's clock, which starts at zero with the page.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PageTime(u64);

impl PageTime {
    /// The page's time origin.
    pub const ZERO: Self = Self(0);

    /// The moment `nanos` after the time origin.
    pub const fn from_nanos(nanos: u64) -> Self {
        Self(nanos)
    }

    /// Nanoseconds since the time origin.
    pub const fn as_nanos(self) -> u64 {
        self.0
    }

    /// Milliseconds since the time origin, as `performance.now()` counts them.
    pub fn as_millis(self) -> f64 {
        self.0 as f64 / 1e6
    }

    /// Seconds since the time origin.
    pub fn as_secs(self) -> f64 {
        self.0 as f64 / 1e9
    }
}

impl Add<Duration> for PageTime {
    type Output = Self;

    fn add(self, duration: Duration) -> Self {
        let nanos = u64::try_from(duration.as_nanos()).unwrap_or(u64::MAX);
        Self(self.0.saturating_add(nanos))
    }
}

/// Saturates at zero: two threads may read the clock in either order.
impl Sub for PageTime {
    type Output = Duration;

    fn sub(self, earlier: Self) -> Duration {
        Duration::from_nanos(self.0.saturating_sub(earlier.0))
    }
}

impl Sub<Duration> for PageTime {
    type Output = Self;

    fn sub(self, duration: Duration) -> Self {
        Self(self.0.saturating_sub(u64::try_from(duration.as_nanos()).unwrap_or(u64::MAX)))
    }
}

/// One refresh of the display, by its place in the sequence of all refreshes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Refresh(pub i64);

impl Refresh {
    /// The refresh after this one.
    pub fn next(self) -> Self {
        Self(self.0.saturating_add(1))
    }

    /// How many refreshes lie between `earlier` and this one.
    pub fn since(self, earlier: Self) -> u32 {
        u32::try_from(self.0.saturating_sub(earlier.0).max(0)).unwrap_or(u32::MAX)
    }
}

/// When each refresh begins. Times are computed from the anchor, so they never drift.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RefreshGrid {
    anchor: Refresh,
    anchor_nanos: f64,
    period_nanos: f64,
}

impl RefreshGrid {
    /// A grid of `hz` refreshes a second that starts at the time origin.
    pub fn new(hz: f64) -> Self {
        Self { anchor: Refresh(0), anchor_nanos: 0.0, period_nanos: 1e9 / hz }
    }

    /// This grid, moved so that `refresh` begins at `time`.
    pub fn anchored(self, refresh: Refresh, time: PageTime) -> Self {
        Self { anchor: refresh, anchor_nanos: time.0 as f64, ..self }
    }

    /// The same refreshes, on a clock whose origin is at `origin` on this grid's clock.
    pub fn seen_from(self, origin: PageTime) -> Self {
        Self { anchor_nanos: self.anchor_nanos - origin.0 as f64, ..self }
    }

    /// The grid of a clock that is `nanos` behind this one's, and has seen so many fewer `refreshes`.
    pub fn set_back(self, nanos: i64, refreshes: i64) -> Self {
        Self { anchor: Refresh(self.anchor.0 - refreshes), anchor_nanos: self.anchor_nanos - nanos as f64, ..self }
    }

    /// Refreshes a second.
    pub fn hz(self) -> f64 {
        1e9 / self.period_nanos
    }

    /// The length of one refresh: the frame budget.
    pub fn period(self) -> Duration {
        Duration::from_nanos(self.period_nanos.round() as u64)
    }

    /// When `refresh` begins.
    pub fn start_of(self, refresh: Refresh) -> PageTime {
        let offset = (refresh.0 - self.anchor.0) as f64 * self.period_nanos;
        PageTime((self.anchor_nanos + offset).round() as u64)
    }

    /// The refresh under way at `time`.
    pub fn refresh_at(self, time: PageTime) -> Refresh {
        // The extra nanosecond covers the rounding in `start_of`.
        let periods = (time.0 as f64 + 1.0 - self.anchor_nanos) / self.period_nanos;
        Refresh(self.anchor.0 + periods.floor() as i64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refresh_is_under_way_from_its_start_even_after_a_day() {
        for hz in [59.94, 60.0, 144.0] {
            let grid = RefreshGrid::new(hz);
            for refresh in (1..1000).chain(12_000_000..12_001_000).map(Refresh) {
                let start = grid.start_of(refresh);
                assert_eq!(grid.refresh_at(start), refresh);
                assert_eq!(grid.refresh_at(PageTime(start.0 - 10)).next(), refresh);
            }
        }
    }
}
