//! Saves recordings and traces, and tells the user what they include.

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use super::Workbench;
use crate::explain::Names;
use crate::export::{RecordingWriter, prepare_redacted_trace, write_trace_events};
use crate::language::{t, tr};

/// More names would not fit in the smallest window.
const MAX_LISTED_FILE_COUNT: usize = 40;

impl Workbench {
    pub(super) fn save_recording(&mut self, path: PathBuf) {
        let run = self.session.runs.inspected();
        let writer = RecordingWriter::new(&run.page, &run.source);
        self.recording_descriptions.insert(path.clone(), describe_recording(&writer));
        self.writers.write(path, move |file| writer.write(file));
    }

    pub(super) fn export_trace(&mut self, path: PathBuf) {
        let run = self.session.runs.inspected();
        let now = run.page.now();
        let create_trace = prepare_redacted_trace(&run.page);
        let main_file = run.source.file.clone();
        self.writers.write(path, move |file| {
            let mut output = BufWriter::new(file);
            write_trace_events(&mut output, Names { trace: &create_trace(), main_file: &main_file }, now)?;
            output.flush()
        });
    }

    /// The file at `path` has been written.
    pub fn announce_saved_file(&mut self, path: &Path) {
        let description = self.recording_descriptions.remove(path).unwrap_or_default();
        self.inspector.say(tr!("Saved {}", path.display()) + &description);
    }
}

/// Each sentence starts with a line break.
fn describe_recording(writer: &RecordingWriter) -> String {
    let mut description = String::new();
    let files = writer.source_files();
    if !files.is_empty() {
        let mut file_list = files[..files.len().min(MAX_LISTED_FILE_COUNT)].join(", ");
        if files.len() > MAX_LISTED_FILE_COUNT {
            file_list += &format!(", … (+{})", files.len() - MAX_LISTED_FILE_COUNT);
        }
        description += &format!("\n{}", tr!("It includes the source of: {file_list}", file_list));
    }
    if writer.has_redacted_keys() {
        description +=
            &format!("\n{}", t("Password keys, and keys that the page had not handled yet, are saved as *."));
    }
    description
}
