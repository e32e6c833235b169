//! What a program's loads report to its run: the files that they read, and the scripts that fail.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::ending::Ending;
use super::shared::Shared;

#[derive(Clone)]
pub struct LoadMonitor(pub(super) Arc<Shared>);

impl LoadMonitor {
    /// Protects `path` from being replaced, and ends the run if an output option names it.
    pub fn record_input(&self, path: &Path) {
        if let Some(output) = self.0.settings.file_guard.record_input(path) {
            self.0.end(Ending::OutputIsInput(output.into()));
        }
    }

    /// A script, module or worker did not load, which shows in the exit code.
    pub fn record_script_failure(&self) {
        self.0.had_script_failure.store(true, Ordering::Relaxed);
    }
}
