//! Slow motion. It stretches waits and puts gaps between steps, and leaves the work itself alone.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

/// The gap after each step at half speed.
const GAP_UNIT: Duration = Duration::from_millis(2);
/// Nobody wants to watch a one-second timer for a quarter of an hour.
const SLOWEST_WAIT: f64 = 0.1;

/// A share of real time, from a thousandth to all of it.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Speed(f64);

impl Speed {
    pub const REAL: Self = Self(1.0);
    /// Those that the window offers, fastest first. The last is a step every two seconds.
    pub const NOTCHES: [Self; 8] =
        [Self::REAL, Self(0.5), Self(0.25), Self(0.1), Self(0.01), Self(0.004), Self(0.002), Self(0.001)];

    /// The pause after each step.
    pub fn gap(self) -> Duration {
        GAP_UNIT.mul_f64(self.0.recip() - 1.0)
    }

    /// How fast page time passes while the loop is waiting.
    pub fn rate_of_waits(self) -> f64 {
        self.0.max(SLOWEST_WAIT)
    }

    pub fn slower(self) -> Self {
        Self::NOTCHES.into_iter().find(|notch| *notch < self).unwrap_or(self)
    }

    pub fn faster(self) -> Self {
        Self::NOTCHES.into_iter().rfind(|notch| *notch > self).unwrap_or(self)
    }
}

impl Default for Speed {
    fn default() -> Self {
        Self::REAL
    }
}

impl fmt::Display for Speed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}×", self.0)
    }
}

impl FromStr for Speed {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let share = text.trim_end_matches(['x', 'X', '×']).parse().ok().filter(|share| (0.001..=1.0).contains(share));
        share.map(Self).ok_or("give a speed from 0.001 to 1, as in 0.25")
    }
}
