//! The limit on a run's history.

/// The memory that a run's past may take, and how it is shared out. The rest is for the timeline's
/// slices, frame times and figures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HistorySize {
    /// In all.
    pub bytes: usize,
}

impl HistorySize {
    /// The share for records. By default it holds over a million.
    pub fn for_records(self) -> usize {
        self.bytes / 16 * 9
    }

    /// The share for the page's pictures.
    pub fn for_pictures(self) -> usize {
        self.bytes / 32 * 7
    }

    /// The share for the console's text.
    pub fn for_console(self) -> usize {
        self.bytes / 32
    }
}

impl Default for HistorySize {
    fn default() -> Self {
        Self { bytes: 128 << 20 }
    }
}
