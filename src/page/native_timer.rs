//! Charges the virtual clock for Rust callbacks, which it has no cost model of.

use std::time::{Duration, Instant};

use super::os_thread::CpuWaitCounter;
use crate::event_loop::{Cost, EventLoop};

/// A faster callback stays free, so that a run with no slow callback repeats exactly.
const MIN_CHARGED_DURATION: Duration = Duration::from_millis(1);

/// Belongs to the thread that created it.
pub struct NativeTimer {
    cpu_wait: CpuWaitCounter,
}

impl NativeTimer {
    pub(super) fn for_current_thread() -> Self {
        Self { cpu_wait: CpuWaitCounter::for_current_thread() }
    }

    /// Runs `callback`, and advances the clock by the wall time that it took and was not already charged for.
    pub fn run_and_charge<R>(&self, event_loop: &EventLoop, callback: impl FnOnce() -> R) -> R {
        // A watched page may be paused inside the callback.
        let is_watched = || event_loop.stepper().is_some_and(|stepper| stepper.is_watching());
        let was_watched = is_watched();
        let cpu_wait_before = self.cpu_wait.read_total();
        let page_start = event_loop.now();
        let wall_start = Instant::now();
        let result = callback();
        let elapsed = wall_start.elapsed();
        let cpu_wait = self.cpu_wait.read_total().saturating_sub(cpu_wait_before);
        let uncharged = elapsed.saturating_sub(cpu_wait).saturating_sub(event_loop.now() - page_start);
        if uncharged >= MIN_CHARGED_DURATION && !was_watched && !is_watched() {
            event_loop.charge(Cost::Estimate(uncharged));
        }
        result
    }
}
