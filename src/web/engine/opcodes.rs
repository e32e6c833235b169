//! Decodes just enough of QuickJS's bytecode to tell calls and awaits from other instructions.

/// The length in bytes of each instruction of the pinned version, by opcode, as a hexadecimal digit.
const INSTRUCTION_LENGTHS: &[u8; 252] = b"\
    155555111111231111111111111111111333333311111111165311155551166655511111111551111126\
    2663333333333333333355555111111aaaaaa77751111211121111111111122211115111111111111111\
    111111111513311211111111112322122211111111111111111111111111111111111111222311111111";

pub const AWAIT: u8 = 138;

/// The instructions for which the line table has no position of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Call,
    Await,
}

impl Operation {
    fn from_opcode(opcode: u8) -> Option<Self> {
        match opcode {
            // call_constructor to tail_call_method, apply, eval, apply_eval, and call0 to call3.
            33..=37 | 39 | 50 | 51 | 244..=247 => Some(Self::Call),
            AWAIT => Some(Self::Await),
            _ => None,
        }
    }
}

/// The operation of the last instruction that begins in `code`, and the number of earlier instructions in `code`
/// with the same operation. `code` must begin at an instruction boundary.
pub fn find_last_operation(code: &[u8]) -> Option<(Operation, usize)> {
    let mut counts = [0; 2];
    let mut last = None;
    let mut offset = 0;
    while let Some(&opcode) = code.get(offset) {
        last = Operation::from_opcode(opcode);
        if let Some(operation) = last {
            counts[operation as usize] += 1;
        }
        offset += char::from(*INSTRUCTION_LENGTHS.get(usize::from(opcode))?).to_digit(16)? as usize;
    }
    last.map(|operation| (operation, counts[operation as usize] - 1))
}
