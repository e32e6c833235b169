//! A trace as plain data, to be written to a file and read back.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Trace;
use super::console::Console;
use super::frames::Frames;
use super::history::History;
pub use super::history::SavedChunk;
use super::metrics::Metrics;
use super::site::Sites;

/// All but the records.
#[derive(Serialize, Deserialize)]
pub struct Summary {
    pub(super) sites: Sites,
    pub(super) console: Console,
    frames: Frames,
    metrics: Metrics,
}

impl Summary {
    /// The names of the source files whose text it holds.
    pub fn file_names(&self) -> impl Iterator<Item = &Arc<str>> {
        self.sites.files.keys()
    }
}

impl Trace {
    pub(crate) fn save(&self) -> (Summary, Vec<SavedChunk>) {
        let (contents, sites) = (self.contents.lock(), self.sites.lock().clone());
        let (history, console) = (&contents.history, contents.console.clone());
        (
            Summary { sites, console, frames: history.state.frames.clone(), metrics: history.metrics.clone() },
            history.save(),
        )
    }

    /// Gives nothing if the chunks do not fit together.
    pub(crate) fn restore(
        Summary { sites, console, frames, metrics }: Summary,
        chunks: Vec<SavedChunk>,
    ) -> Option<Self> {
        let mut history = History::restore(chunks)?;
        (history.state.frames, history.metrics) = (frames, metrics);
        Some(Self::of(history, console, sites))
    }
}
