//! Charges script and native calls to the virtual clock, and records where time went on either clock.

use std::cell::Cell;
use std::time::Duration;

use super::Engine;
use super::allocator::Allocations;
use super::function::Arguments;
use super::operands::Operands;
use super::values::{Result, Value};
use crate::event_loop::Cost;
use crate::time::PageTime;
use crate::trace::Event;

/// The price of the 10,000 jumps and calls between two interrupts, at the speed of V8's compiled code.
const INTERRUPT_INTERVAL_COST: Duration = Duration::from_micros(25);
/// Covers operators that copy data and call no function, such as array spread.
const NANOS_PER_ALLOCATED_BYTE: f64 = 0.15;
/// V8 keeps an object with many properties in a hash table, which is slow to copy.
pub(super) const NANOS_PER_COPIED_PROPERTY_BYTE: f64 = 2.5;
/// V8 copies each new object that survives.
const NANOS_PER_RETAINED_BYTE: f64 = 0.6;
/// V8 allocates a node for each piece that is appended to a string, where QuickJS fills one leaf with many.
const NANOS_PER_ROPE_LEAF: f64 = 3_000.0;
/// An estimate of at least this many nanoseconds covers the call's allocations too.
const MIN_INCLUSIVE_ESTIMATE: f64 = 1_000.0;
/// A native call that takes this long gets its own record.
const MIN_RECORDED_CALL: Duration = Duration::from_millis(1);
/// On the real clock, a call with shorter operands is not worth two clock reads.
const MIN_TIMED_LENGTH: f64 = 2048.0;
/// An interval between interrupts that is longer, or has more host calls, was mostly spent outside the interpreter.
const MAX_COMPUTATION_INTERVAL: Duration = Duration::from_millis(5);
const MAX_COMPUTATION_HOST_CALLS: u32 = 500;
/// Computation is recorded in amounts of at least this.
const COMPUTATION_RECORD_INTERVAL: Duration = Duration::from_millis(2);

/// When a call is timed on the real clock. The stack cannot be sampled inside a native call, so a slow one that is not
/// timed is attributed to the line that was sampled last.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Timing {
    Never,
    /// If `this` or the first argument is long.
    ForLongOperands,
    Always,
}

/// The cost model of one native function.
#[derive(Clone, Copy)]
pub struct CallModel {
    /// Chromium's time for a call that has returned, in nanoseconds.
    pub estimate: fn(&Operands) -> f64,
    /// Reads the values that `estimate` needs and that the call overwrites.
    pub capture: Option<fn(&Operands) -> Vec<Value>>,
    /// Whether V8 does without the memory that QuickJS allocates for the call.
    pub is_allocation_free: bool,
    pub timing: Timing,
}

impl CallModel {
    pub const fn new(timing: Timing, estimate: fn(&Operands) -> f64) -> Self {
        Self { estimate, capture: None, is_allocation_free: false, timing }
    }
}

#[derive(Default)]
pub struct ComputationMeter {
    /// The time and the count of host calls at the last interrupt.
    interrupted_at: Cell<PageTime>,
    host_call_count: Cell<u32>,
    unrecorded: Cell<Duration>,
}

impl Engine {
    /// Whether calls of a function with this `model` have to go through [`Self::run_metered`].
    pub fn needs_metering(&self, model: CallModel) -> bool {
        self.event_loop.is_virtual() || model.timing != Timing::Never
    }

    /// Runs `call`, which is the body of the native function `name`, and accounts for its time.
    pub fn run_metered(
        &self,
        name: &str,
        model: CallModel,
        arguments: Arguments,
        call: impl FnOnce() -> Result<Value>,
    ) -> Result<Value> {
        let mut operands = Operands::new(&self.ctx, arguments);
        let is_virtual = self.event_loop.is_virtual();
        if !is_virtual && model.timing != Timing::Always && operands.max_input_length() < MIN_TIMED_LENGTH {
            return call();
        }
        if is_virtual && let Some(capture) = model.capture {
            operands.captured = capture(&operands);
        }
        self.flush_meters();
        let start = self.event_loop.now();
        let next_sample = self.next_sample.get();
        let result = call()?;
        if is_virtual {
            operands.set_result(&result, self.allocations.peek().large_bytes);
            let nanos = (model.estimate)(&operands);
            if model.is_allocation_free || nanos >= MIN_INCLUSIVE_ESTIMATE {
                self.allocations.reset();
            }
            self.event_loop.charge(Cost::from_nanos(nanos));
        }
        let end = self.event_loop.now();
        // A call that was sampled ran script, such as a comparator, and the samples say where.
        let was_sampled = self.next_sample.get() != next_sample;
        if end - start >= MIN_RECORDED_CALL && !was_sampled && self.event_loop.halted().is_none() {
            self.event_loop.trace().record_all(start, self.stack_sample());
            self.record_collection();
            self.event_loop.record_all([Event::NativeCallEnded { name: self.name_site(name), duration: end - start }]);
        }
        if end >= self.next_sample.get() && self.poll() {
            return Err(self.abort());
        }
        Ok(result)
    }

    /// Accounts for the allocations and the garbage collection since the last call. Call soon after script has run.
    #[inline]
    pub fn flush_meters(&self) {
        if self.allocations.is_enabled.get() {
            let Allocations { large_bytes, spread_bytes, rope_leaf_count, retained_bytes } = self.allocations.take();
            self.event_loop.charge(Cost::from_nanos(
                large_bytes as f64 * NANOS_PER_ALLOCATED_BYTE
                    + spread_bytes as f64 * NANOS_PER_COPIED_PROPERTY_BYTE
                    + rope_leaf_count as f64 * NANOS_PER_ROPE_LEAF
                    + retained_bytes as f64 * NANOS_PER_RETAINED_BYTE,
            ));
        }
        self.record_collection();
    }

    /// Starts metering allocations, if the clock is virtual.
    pub(super) fn meter_allocations(&self) -> Result<()> {
        if self.event_loop.is_virtual() {
            self.probe_operators()?;
            self.allocations.is_enabled.set(true);
        }
        Ok(())
    }

    /// Accounts for the script that has run since the last interrupt.
    pub(super) fn meter_interrupt(&self) {
        let meter = &self.computation;
        self.event_loop.charge(Cost::Estimate(INTERRUPT_INTERVAL_COST));
        let now = self.event_loop.now();
        let interval = now - meter.interrupted_at.replace(now);
        let host_call_count = self.calls.get().wrapping_sub(meter.host_call_count.replace(self.calls.get()));
        let slowdown = self.event_loop.knobs().slowdown;
        // A loop that runs until a deadline would take as long in any engine.
        if interval > MAX_COMPUTATION_INTERVAL * slowdown
            || host_call_count > MAX_COMPUTATION_HOST_CALLS
            || self.event_loop.is_polling_clock(now)
        {
            return;
        }
        let is_modeled = self.event_loop.is_virtual();
        let computed = if is_modeled { INTERRUPT_INTERVAL_COST * slowdown } else { interval };
        meter.unrecorded.update(|total| total + computed);
        if meter.unrecorded.get() >= COMPUTATION_RECORD_INTERVAL {
            self.event_loop.record_all([Event::Computed { duration: meter.unrecorded.take(), is_modeled }]);
        }
    }
}
