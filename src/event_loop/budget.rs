//! An allowance that grows back as page time passes.

use std::cell::Cell;
use std::time::Duration;

use crate::time::PageTime;

/// Its user keeps the one number that changes: the page time up to which it is spent.
#[derive(Clone, Copy)]
pub struct Budget {
    size: u32,
    each: Duration,
}

impl Budget {
    /// It holds `size` units, and one grows back in `each`.
    pub const fn new(size: u32, each: Duration) -> Self {
        Self { size, each }
    }

    pub fn affords(self, units: u32, spent_until: PageTime, now: PageTime) -> bool {
        spent_until - now <= self.each * (self.size - units)
    }

    /// Takes one unit, if there is one.
    #[inline]
    pub fn spend(self, spent_until: &Cell<PageTime>, now: PageTime) -> bool {
        let affordable = self.affords(1, spent_until.get(), now);
        if affordable {
            spent_until.update(|until| until.max(now) + self.each);
        }
        affordable
    }
}
