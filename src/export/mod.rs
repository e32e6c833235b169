//! What a run can be written out as, and the one of those that can be read back.

mod budget;
mod gif;
mod recording;
mod redaction;
mod report;
mod trace_events;

pub use self::gif::GifWriter;
pub use budget::Budget;
pub use recording::{RECORDING_EXTENSION, Recording, RecordingWriter, is_recording};
pub use redaction::prepare_redacted_trace;
pub use report::Report;
pub use trace_events::write_trace_events;
