//! Recognizes the operator that the interpreter is in the middle of, for the cost of what it allocates.

use std::cell::OnceCell;
use std::ops::Range;

use super::Engine;
use super::values::Result;

#[derive(Clone, Copy)]
pub enum Operator {
    Addition,
    ObjectSpread,
}

/// For each operator, a function that uses it, and the bytes of that function that are its instruction.
const PROBES: [(&str, Range<usize>); 2] = [("(a) => a + a", 2..3), ("() => ({ ...null })", 3..5)];

/// The instruction of each operator, by its discriminant.
pub type Instructions = OnceCell<Vec<Vec<u8>>>;

impl Engine {
    pub(super) fn probe_operators(&self) -> Result<()> {
        let mut instructions = Vec::new();
        for (source, range) in PROBES {
            let function = self.evaluate_glue(&self.ctx, source)?;
            let code = self.internals.get().definition(function.as_raw()).ok_or(rquickjs::Error::Unknown)?;
            instructions.push(code.instructions()[range].to_vec());
        }
        self.operator_instructions.get_or_init(|| instructions);
        Ok(())
    }

    /// Whether the innermost script function is executing `operator`.
    pub(super) fn is_running(&self, operator: Operator) -> bool {
        let Some(instructions) = self.operator_instructions.get() else { return false };
        let innermost = self.internals.get().frames().next();
        innermost.is_some_and(|point| point.executed_instructions().ends_with(&instructions[operator as usize]))
    }
}
