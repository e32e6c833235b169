//! Finds the lines of one text in an edited copy of it.

use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp};

/// Two long texts with little in common get a rougher match after this.
const PATIENCE: Duration = Duration::from_millis(5);

/// Lines count from 0. One that was changed has no match.
#[derive(Clone, Debug)]
pub struct LineMap {
    /// Each run of equal lines: where it begins before, where after, and its length.
    runs: Vec<[usize; 3]>,
    is_unchanged: bool,
}

impl LineMap {
    pub fn between(before: &str, after: &str) -> Self {
        let [old, new] = [before, after].map(|text| text.split('\n').collect::<Vec<_>>());
        let changes =
            similar::capture_diff_slices_deadline(Algorithm::Myers, &old, &new, Some(Instant::now() + PATIENCE));
        let equal = |change| match change {
            DiffOp::Equal { old_index, new_index, len } => Some([old_index, new_index, len]),
            _ => None,
        };
        Self { runs: changes.into_iter().filter_map(equal).collect(), is_unchanged: before == after }
    }

    pub fn is_unchanged(&self) -> bool {
        self.is_unchanged
    }

    pub fn after(&self, line: usize) -> Option<usize> {
        self.runs.iter().find_map(|&[from, to, len]| carry(line, [from, to, len]))
    }

    pub fn before(&self, line: usize) -> Option<usize> {
        self.runs.iter().find_map(|&[to, from, len]| carry(line, [from, to, len]))
    }
}

fn carry(line: usize, [from, to, len]: [usize; 3]) -> Option<usize> {
    (from..from + len).contains(&line).then(|| line - from + to)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_between_two_edits_keep_their_match_and_a_changed_line_is_lost() {
        let map = LineMap::between("a\nb\nc\nd\ne", "a\nnew\nB\nc\nd\nE");
        assert_eq!([0, 1, 2, 3, 4].map(|line| map.after(line)), [Some(0), None, Some(3), Some(4), None]);
        assert_eq!([0, 1, 2, 3].map(|line| map.before(line)), [Some(0), None, None, Some(2)]);
        assert!(!map.is_unchanged() && LineMap::between("a\na", "a\na").is_unchanged());
    }
}
