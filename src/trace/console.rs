//! The lines that a page has printed.

use serde::{Deserialize, Serialize};

use std::collections::VecDeque;
use std::sync::Arc;

use super::site::SiteId;
use super::state::Running;
use super::step::StepNumber;
use crate::time::PageTime;

const KEPT_LINES: usize = 10_000;
/// The panel shows no more of a line than this. The terminal gets all of it.
const KEPT_CHARS: usize = 2000;

/// How serious a console line is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Level {
    /// Ordinary output.
    Log,
    /// A warning.
    Warning,
    /// An error, caught or not.
    Error,
}

/// One line of the console. A message with line breaks takes several.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ConsoleLine {
    /// When it was printed.
    pub at: PageTime,
    /// How serious it is.
    pub level: Level,
    /// Its text.
    pub text: Arc<str>,
    /// Whether it carries on the message of the line above.
    pub continues: bool,
    /// The queued item that printed it.
    pub printed_by: Option<Running>,
    /// The line that printed or threw it.
    pub site: SiteId,
    /// The last step before it was printed.
    pub step: StepNumber,
}

/// The latest lines.
#[derive(Clone, Serialize, Deserialize)]
pub struct Console {
    pub(super) lines: VecDeque<ConsoleLine>,
    let_go: u64,
    #[serde(skip)]
    bytes: usize,
    #[serde(skip)]
    max_bytes: usize,
}

impl Console {
    pub(super) fn new(max_bytes: usize) -> Self {
        Self { lines: VecDeque::new(), let_go: 0, bytes: 0, max_bytes }
    }

    /// The lines still kept, oldest first.
    pub fn lines(&self) -> &VecDeque<ConsoleLine> {
        &self.lines
    }

    /// How many lines were ever printed.
    pub fn total(&self) -> u64 {
        self.let_go + self.lines.len() as u64
    }

    /// Adds a line like `first` for each line of `message`.
    pub(super) fn push(&mut self, first: ConsoleLine, message: &str) {
        let bytes = |line: &ConsoleLine| size_of::<ConsoleLine>() + line.text.len();
        for (index, line) in message.split('\n').enumerate() {
            let text = match line.char_indices().nth(KEPT_CHARS) {
                Some((end, _)) => format!("{}…", &line[..end]).into(),
                None => line.into(),
            };
            let line = ConsoleLine { text, continues: index > 0, ..first };
            self.bytes += bytes(&line);
            while (self.lines.len() == KEPT_LINES || self.bytes > self.max_bytes)
                && let Some(oldest) = self.lines.pop_front()
            {
                self.bytes -= bytes(&oldest);
                self.let_go += 1;
            }
            self.lines.push_back(line);
        }
    }
}
