//! Reads a user's file, and notices when it changes.

use std::path::Path;
use std::time::SystemTime;

use super::file_format::FileFormat;
use crate::error::Error;
use crate::text_file;

pub fn read(path: &Path) -> Result<(String, FileFormat), Error> {
    Ok(FileFormat::decode(path, text_file::read_bytes(path)?.into()))
}

/// Changes when the file does. Absent if there is no such file.
pub type Stamp = Option<(SystemTime, u64)>;

pub fn stamp(path: &Path) -> Stamp {
    path.metadata().and_then(|file| Ok((file.modified()?, file.len()))).ok()
}
