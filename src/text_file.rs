//! Reads text the way people save it.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};

use crate::error::Error;
use crate::html_encoding::find_declared_encoding;

const MAX_MEGABYTES: u64 = 64;

/// Decodes as a browser does: a byte order mark decides, and otherwise it is UTF-8.
pub fn decode(bytes: &[u8]) -> String {
    UTF_8.decode(bytes).0.into_owned()
}

/// Decodes program text. Both HTML and JavaScript treat every kind of line break as `\n`.
pub fn decode_source(bytes: &[u8]) -> String {
    decode_source_as(bytes, UTF_8)
}

/// The same, in `encoding` unless there is a byte order mark.
pub fn decode_source_as(bytes: &[u8], encoding: &'static Encoding) -> String {
    with_plain_line_breaks(&encoding.decode(bytes).0)
}

/// The encoding of `bytes` as the file at `path`: that of its byte order mark, or of a page's `<meta>`, or else UTF-8.
pub fn get_encoding(path: &Path, bytes: &[u8]) -> &'static Encoding {
    if let Some((encoding, _)) = Encoding::for_bom(bytes) {
        return encoding;
    }
    let is_html = ["html", "htm"].iter().any(|known| path.extension().unwrap_or_default().eq_ignore_ascii_case(known));
    if is_html { find_declared_encoding(bytes).unwrap_or(UTF_8) } else { UTF_8 }
}

pub fn with_plain_line_breaks(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

pub fn read_bytes(path: &Path) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    // A device or a pipe has no size to ask for.
    File::open(path)
        .and_then(|file| file.take((MAX_MEGABYTES << 20) + 1).read_to_end(&mut bytes))
        .map_err(|cause| Error::Read { path: path.into(), cause })?;
    if bytes.len() as u64 > MAX_MEGABYTES << 20 {
        Err(Error::TooLarge { path: path.into(), megabytes: MAX_MEGABYTES })
    } else {
        Ok(bytes)
    }
}

pub fn read(path: &Path) -> Result<String, Error> {
    let bytes = read_bytes(path)?;
    Ok(decode_source_as(&bytes, get_encoding(path, &bytes)))
}
