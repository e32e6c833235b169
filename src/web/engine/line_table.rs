//! Decodes the table in which QuickJS maps a function's bytecode to its source.
//!
//! Each entry moves on by some bytes of code, some lines and some columns. One leading byte packs
//! the first two when they are small; a zero means that they follow in full. Numbers are LEB128,
//! and signed ones are zigzag-coded.

const LINE_STEPS: u32 = 5;

/// The line and column of the instruction at `offset`, in a function that begins at `start`, and the offset of the
/// first instruction that has that position.
pub fn position_at(table: &[u8], start: (u32, u32), offset: u32) -> ((u32, u32), u32) {
    let mut bytes = table.iter().copied();
    let (mut reached, (mut line, mut column)) = (0, start);
    while let Some((code, lines, columns)) = entry(&mut bytes) {
        if reached + code > offset {
            break;
        }
        reached += code;
        (line, column) = (line.wrapping_add_signed(lines), column.wrapping_add_signed(columns));
    }
    ((line, column), reached)
}

fn entry(bytes: &mut impl Iterator<Item = u8>) -> Option<(u32, i32, i32)> {
    let (code, lines) = match u32::from(bytes.next()?).checked_sub(1) {
        Some(packed) => (packed / LINE_STEPS, (packed % LINE_STEPS) as i32 - 1),
        None => (unsigned(bytes)?, signed(bytes)?),
    };
    Some((code, lines, signed(bytes)?))
}

fn unsigned(bytes: &mut impl Iterator<Item = u8>) -> Option<u32> {
    let mut value = 0;
    for (shift, byte) in (0..32).step_by(7).zip(bytes) {
        value |= u32::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(value);
        }
    }
    None
}

fn signed(bytes: &mut impl Iterator<Item = u8>) -> Option<i32> {
    unsigned(bytes).map(|value| (value >> 1) as i32 ^ -((value & 1) as i32))
}
