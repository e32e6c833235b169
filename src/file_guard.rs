//! Keeps an output from replacing a file that a run reads, or another output.

use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use rustc_hash::FxHashSet;

use crate::atomic_file::resolve_destination;
use crate::error::Error;

/// Shared by all the runs of one process.
#[derive(Debug, Default)]
pub struct FileGuard {
    /// The files that are written when the last run ends.
    outputs: Vec<PathBuf>,
    inputs: Mutex<FxHashSet<PathBuf>>,
}

impl FileGuard {
    /// Fails if one of `outputs` is the same file as one of `inputs` or as another output.
    pub fn new(inputs: impl IntoIterator<Item = PathBuf>, outputs: Vec<PathBuf>) -> Result<Self, Error> {
        let guard = Self { outputs, inputs: Mutex::new(inputs.into_iter().collect()) };
        guard.check_outputs()?;
        Ok(guard)
    }

    /// Records that a run reads `input`. Returns the output that would replace it, if any.
    pub fn record_input(&self, input: &Path) -> Option<&Path> {
        self.inputs.lock().insert(input.into());
        self.outputs.iter().map(PathBuf::as_path).find(|output| is_same_file(output, input))
    }

    pub fn check_outputs(&self) -> Result<(), Error> {
        for (index, output) in self.outputs.iter().enumerate() {
            self.check_destination(output, &self.outputs[..index])?;
        }
        Ok(())
    }

    /// Checks the destination of an export from the window.
    pub fn check_export(&self, path: &Path) -> Result<(), Error> {
        self.check_destination(path, &self.outputs)
    }

    fn check_destination(&self, path: &Path, other_outputs: &[PathBuf]) -> Result<(), Error> {
        if self.inputs.lock().iter().any(|input| is_same_file(path, input)) {
            return Err(Error::OutputIsInput(path.into()));
        }
        if other_outputs.iter().any(|other| is_same_file(path, other) || is_same_new_file(path, other)) {
            return Err(Error::DuplicateOutput(path.into()));
        }
        Ok(())
    }
}

/// Only a regular file counts, since writing to a pipe or a device replaces nothing.
fn is_same_file(a: &Path, b: &Path) -> bool {
    a.is_file() && b.is_file() && same_file::is_same_file(a, b).unwrap_or(false)
}

fn is_same_new_file(a: &Path, b: &Path) -> bool {
    !a.exists() && resolve_destination(a).is_ok_and(|a| resolve_destination(b).is_ok_and(|b| a == b))
}
