//! Applies the memory limit to memory that a page has committed to but that is allocated later, or never.

use super::memory::resident;
use super::shared::Containment;
use crate::event_loop::{Halt, Limit};

/// Smaller allocations are left to the periodic check, so that an ordinary frame makes no system call.
const MIN_CHECKED_BYTES: usize = 128 << 20;

impl Containment {
    /// Halts the page if `byte_count` more bytes would take the process past its memory limit.
    pub fn check_allocation(&self, byte_count: usize) {
        let limit = self.0.settings.memory;
        if byte_count >= MIN_CHECKED_BYTES && resident() + (byte_count >> 20) > limit {
            Halt::PastLimit(Limit::Memory, limit).unwind();
        }
    }
}
