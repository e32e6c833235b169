//! A list that keeps only its latest entries, and remembers how many there were.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

/// The latest `N` of something.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Log<T, const N: usize> {
    kept: VecDeque<T>,
    let_go: u64,
}

impl<T, const N: usize> Default for Log<T, N> {
    fn default() -> Self {
        Self { kept: VecDeque::new(), let_go: 0 }
    }
}

impl<T, const N: usize> Log<T, N> {
    pub(super) fn push(&mut self, entry: T) {
        if self.kept.len() >= N {
            self.kept.pop_front();
            self.let_go += 1;
        }
        self.kept.push_back(entry);
    }

    /// Oldest first.
    pub fn kept(&self) -> &VecDeque<T> {
        &self.kept
    }

    /// How many there have been.
    pub fn total(&self) -> u64 {
        self.let_go.saturating_add(self.kept.len() as u64)
    }

    /// Those that have come since the total was `total`.
    pub fn since(&self, total: u64) -> impl Iterator<Item = &T> {
        self.kept.range((total.saturating_sub(self.let_go) as usize).min(self.kept.len())..)
    }
}
