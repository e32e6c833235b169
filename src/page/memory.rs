//! Watches the memory of the whole process. Scripts can make it grow through the document, canvases,
//! messages and much else, and only this sees them all.

use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::memory_comparison::{MemoryComparison, SideSample};
use super::shared::Shared;

const WHILE_BUSY: Duration = Duration::from_millis(50);
const WHILE_IDLE: Duration = Duration::from_millis(500);
/// A page that has grown the process by less is not to blame. An earlier one may still be letting go.
const LEAST_GROWTH: usize = 128;

/// All amounts are in megabytes.
pub struct MemoryWatch {
    pub limit: usize,
    least_seen: usize,
    pub next_look: Instant,
    comparison: Option<ComparisonLink>,
}

/// Joins a watch to that of the page on the other side.
struct ComparisonLink {
    comparison: Arc<Mutex<MemoryComparison>>,
    pages: [Weak<Shared>; 2],
    side_index: usize,
}

impl ComparisonLink {
    fn should_stop_page(&self, resident: usize, limit: usize) -> bool {
        let samples = self.pages.each_ref().map(|page| {
            let page = page.upgrade().filter(|page| page.ending.get().is_none())?;
            let account = &page.memory_account;
            Some(SideSample {
                script_heap: account.script_heap_bytes() >> 20,
                fault_count: account.take_new_fault_count(),
            })
        });
        self.comparison.lock().should_stop_side(self.side_index, samples, resident, limit)
    }
}

pub(super) fn resident() -> usize {
    memory_stats::memory_stats().map_or(0, |usage| usage.physical_mem >> 20)
}

impl MemoryWatch {
    pub fn new(limit: usize) -> Self {
        Self { limit, least_seen: resident(), next_look: Instant::now() + WHILE_BUSY, comparison: None }
    }

    /// From now on, passing the limit stops only the page that caused it. `watches` are those of `pages`, in order.
    pub fn link_pair(watches: [&mut Self; 2], pages: [Weak<Shared>; 2]) {
        let comparison = Arc::new(Mutex::new(MemoryComparison::new(watches[0].least_seen.min(watches[1].least_seen))));
        for (side_index, watch) in watches.into_iter().enumerate() {
            watch.comparison =
                Some(ComparisonLink { comparison: comparison.clone(), pages: pages.clone(), side_index });
        }
    }

    pub fn is_past_limit(&mut self, now: Instant, is_busy: impl FnOnce() -> bool) -> bool {
        if now < self.next_look {
            return false;
        }
        let resident = resident();
        self.least_seen = self.least_seen.min(resident);
        self.next_look = now + if is_busy() { WHILE_BUSY } else { WHILE_IDLE };
        let limit = self.limit.max(self.least_seen + LEAST_GROWTH);
        match &self.comparison {
            Some(link) => link.should_stop_page(resident, limit),
            None => resident > limit,
        }
    }
}
