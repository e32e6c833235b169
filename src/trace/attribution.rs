//! Attributes running time to source lines, native calls and computation.

use std::time::Duration;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::site::SiteId;

/// The total duration of each site.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct TimeBySite(FxHashMap<SiteId, Duration>);

impl TimeBySite {
    /// Whether no site has been added.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The site with the longest total duration, and that duration.
    pub fn find_longest(&self) -> Option<(SiteId, Duration)> {
        self.0.iter().map(|(&site, &duration)| (site, duration)).max_by_key(|&(site, duration)| (duration, site))
    }

    pub(super) fn add(&mut self, site: SiteId, duration: Duration) {
        *self.0.entry(site).or_default() += duration;
    }

    fn total(&self) -> Duration {
        self.0.values().sum()
    }

    fn merge(&mut self, other: &Self) {
        for (&site, &duration) in &other.0 {
            self.add(site, duration);
        }
    }
}

/// The kind of work that took more than half of a script's time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DominantWork {
    /// Calls of built-ins or bindings.
    NativeCalls {
        /// The function with the longest total duration.
        name: SiteId,
        /// That duration.
        duration: Duration,
    },
    /// Computation that was timed in the interpreter, and that a JIT compiler would run faster.
    InterpretedComputation,
    /// Computation that the virtual clock priced at the speed of a JIT compiler.
    ModeledComputation,
}

/// Where a stretch of script spent its time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Breakdown {
    /// Whether the line with the most time had half of the sampled time or less.
    pub is_spread_over_lines: bool,
    /// The kind of work that took more than half of the time, if any did.
    pub dominant_work: Option<DominantWork>,
}

impl Breakdown {
    pub(super) fn is_default(&self) -> bool {
        *self == Self::default()
    }
}

/// The measurements of one task, or the sum over several.
#[derive(Clone, Default)]
pub(super) struct Attribution {
    pub lines: TimeBySite,
    /// Keyed by the line that forced the layout.
    pub forced_layouts: TimeBySite,
    /// Keyed by the function's name.
    pub native_calls: TimeBySite,
    pub computation: Duration,
    pub is_computation_modeled: bool,
}

impl Attribution {
    /// Keeps the maps' capacity, since this runs for every task.
    #[inline]
    pub fn clear(&mut self) {
        for times in [&mut self.lines, &mut self.forced_layouts, &mut self.native_calls] {
            if !times.is_empty() {
                times.0.clear();
            }
        }
        self.computation = Duration::ZERO;
    }

    pub fn merge(&mut self, other: &Self) {
        self.lines.merge(&other.lines);
        self.forced_layouts.merge(&other.forced_layouts);
        self.native_calls.merge(&other.native_calls);
        self.computation += other.computation;
        self.is_computation_modeled |= other.is_computation_modeled;
    }

    /// Summarizes work that ran for `total` in all.
    pub fn summarize(&self, total: Duration) -> Breakdown {
        let longest_line = self.lines.find_longest();
        Breakdown {
            is_spread_over_lines: longest_line.is_some_and(|(_, duration)| duration * 2 <= self.lines.total()),
            dominant_work: self.find_dominant_work(total),
        }
    }

    fn find_dominant_work(&self, total: Duration) -> Option<DominantWork> {
        if self.native_calls.total() * 2 > total {
            let (name, duration) = self.native_calls.find_longest()?;
            Some(DominantWork::NativeCalls { name, duration })
        } else if self.computation * 2 <= total {
            None
        } else if self.is_computation_modeled {
            Some(DominantWork::ModeledComputation)
        } else {
            Some(DominantWork::InterpretedComputation)
        }
    }
}
