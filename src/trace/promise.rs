//! Promises, as far as the panels show them.

use serde::{Deserialize, Serialize};

use super::work::Label;

/// <https://tc39.es/ecma262/#sec-promise-objects>
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PromiseState {
    /// Not settled yet.
    Pending,
    /// Settled with a value.
    Fulfilled,
    /// Settled with a reason.
    Rejected,
}

/// A promise that is pending, or that was so until a moment ago.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PromiseView {
    /// What made it: `Then` for a `then`, `Await` for a call of an async function, and otherwise `Thenable`.
    pub label: Label,
    /// Its state.
    pub state: PromiseState,
    /// The first function that waits on it.
    pub waiter: Option<Label>,
    /// How many wait on it.
    pub waiters: u32,
}

/// The state of the promise that an async function awaits, when the rest of that function is queued.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AwaitOutcome {
    /// Whether it is rejected rather than fulfilled.
    pub is_rejected: bool,
    /// Whether it was settled at the `await`, so that the function is suspended and queued in one step.
    pub was_settled: bool,
}

/// <https://html.spec.whatwg.org/multipage/webappapis.html#unhandled-promise-rejections>
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RejectionStage {
    /// A microtask checkpoint ended, and the promise has no handler. The site is the line that created it.
    Unhandled,
    /// It got a handler after it was reported. The site is the line that attached that handler.
    HandledLate,
    /// Node emits `rejectionHandled` for it.
    HandlingReported,
}
