//! Converts edited text back to bytes. Unedited lines keep their original bytes, including those that did not decode.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use rustc_hash::FxHashMap;

use crate::error::Error;
use crate::text_file;

/// A file as it was last read or written.
#[derive(Clone, Debug)]
pub struct FileFormat {
    bytes: Arc<[u8]>,
    encoding: &'static Encoding,
    /// The line break of new lines.
    line_break: &'static str,
    has_malformed_bytes: bool,
}

struct EncodedLine<'a> {
    content: &'a [u8],
    /// Empty in the last line.
    line_break: &'static str,
}

impl Default for FileFormat {
    fn default() -> Self {
        Self { bytes: Arc::default(), encoding: UTF_8, line_break: "\n", has_malformed_bytes: false }
    }
}

impl FileFormat {
    /// Returns the text of the file at `path`, with `\n` for every line break, and its format.
    pub fn decode(path: &Path, bytes: Arc<[u8]>) -> (String, Self) {
        let (text, encoding, has_malformed_bytes) = text_file::get_encoding(path, &bytes).decode(&bytes);
        let line_break = ["\r\n", "\n", "\r"].into_iter().find(|line_break| text.contains(line_break)).unwrap_or("\n");
        let text = text_file::with_plain_line_breaks(&text);
        (text, Self { bytes, encoding, line_break, has_malformed_bytes })
    }

    /// The encoding that `text` has once it is saved at `path`: that of the byte order mark, or else the declared one.
    pub fn get_encoding(&self, path: &Path, text: &str) -> &'static Encoding {
        match Encoding::for_bom(&self.bytes) {
            Some((encoding, _)) => encoding,
            None => text_file::get_encoding(path, text.as_bytes()).output_encoding(),
        }
    }

    /// The bytes to write at `path`. Fails if that would lose a character of `text` or a byte that did not decode.
    pub fn encode(&self, path: &Path, text: &str) -> Result<Arc<[u8]>, Error> {
        if Self::decode(path, self.bytes.clone()).0 == text {
            return Ok(self.bytes.clone());
        }
        let encoding = self.get_encoding(path, text);
        let (bom, body) = self.bytes.split_at(Encoding::for_bom(&self.bytes).map_or(0, |(_, length)| length));
        let mut original_lines = self.index_reusable_lines(body, encoding);
        let mut output = bom.to_vec();
        let mut previous_break = "";
        for (index, line) in text.split_inclusive('\n').enumerate() {
            let content = line.strip_suffix('\n').unwrap_or(line);
            let mut line_break = self.line_break;
            if let Some(original) = original_lines.get_mut(content).and_then(VecDeque::pop_front) {
                output.extend(original.content);
                if !original.line_break.is_empty() {
                    line_break = original.line_break;
                }
            } else {
                output.extend(self.encode_edited_line(path, index + 1, content, encoding)?);
            }
            if line.ends_with('\n') {
                // CR followed by LF would be read as one line break.
                if previous_break == "\r" && content.is_empty() {
                    line_break = "\r";
                }
                output.extend(encode_text(line_break, encoding));
                previous_break = line_break;
            }
        }
        Ok(output.into())
    }

    /// The lines of `body` whose bytes can be copied into a file in `target`, keyed by their text.
    fn index_reusable_lines<'a>(
        &self,
        body: &'a [u8],
        target: &'static Encoding,
    ) -> FxHashMap<String, VecDeque<EncodedLine<'a>>> {
        let mut index = FxHashMap::<String, VecDeque<_>>::default();
        // In the other encodings, such as ISO-2022-JP, the meaning of a line depends on the lines before it.
        if !self.encoding.is_ascii_compatible() && self.encoding != UTF_16LE && self.encoding != UTF_16BE {
            return index;
        }
        for line in split_lines(body, self.encoding) {
            let (text, is_malformed) = self.encoding.decode_without_bom_handling(line.content);
            let is_repaired_by_target = is_malformed && !target.decode_without_bom_handling(line.content).1;
            if target == self.encoding || is_repaired_by_target {
                index.entry(text.into_owned()).or_default().push_back(line);
            }
        }
        index
    }

    fn encode_edited_line(
        &self,
        path: &Path,
        line: usize,
        text: &str,
        encoding: &'static Encoding,
    ) -> Result<Vec<u8>, Error> {
        if self.has_malformed_bytes && text.contains(char::REPLACEMENT_CHARACTER) {
            return Err(Error::MalformedBytes { path: path.into(), line, encoding: self.encoding.name() });
        }
        // An encoder substitutes silently in places, as Shift_JIS does a backslash for U+00A5.
        let is_lossless = |text: &str| encoding.decode_without_bom_handling(&encode_text(text, encoding)).0 == text;
        if !is_lossless(text) {
            let character = text.chars().find(|character| !is_lossless(&character.to_string())).unwrap_or_default();
            return Err(Error::UnencodableCharacter { path: path.into(), line, character, encoding: encoding.name() });
        }
        Ok(encode_text(text, encoding))
    }
}

/// encoding_rs has no UTF-16 encoder.
fn encode_text(text: &str, encoding: &'static Encoding) -> Vec<u8> {
    if encoding == UTF_16LE {
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    } else if encoding == UTF_16BE {
        text.encode_utf16().flat_map(u16::to_be_bytes).collect()
    } else {
        encoding.encode(text).0.into_owned()
    }
}

fn split_lines<'a>(body: &'a [u8], encoding: &'static Encoding) -> Vec<EncodedLine<'a>> {
    let line_breaks = ["\r\n", "\n", "\r"].map(|line_break| (line_break, encode_text(line_break, encoding)));
    let code_unit_size = encode_text("\n", encoding).len();
    let mut lines = Vec::new();
    let mut line_start = 0;
    let mut offset = 0;
    while offset < body.len() {
        if let Some((line_break, bytes)) = line_breaks.iter().find(|(_, bytes)| body[offset..].starts_with(bytes)) {
            lines.push(EncodedLine { content: &body[line_start..offset], line_break });
            offset += bytes.len();
            line_start = offset;
        } else {
            offset += code_unit_size;
        }
    }
    lines.push(EncodedLine { content: &body[line_start..], line_break: "" });
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Replaces `old` with `new` in a file of `bytes`, and returns what would be saved.
    fn save_edit(name: &str, bytes: &[u8], old: &str, new: &str) -> Result<Vec<u8>, String> {
        let (text, format) = FileFormat::decode(Path::new(name), bytes.into());
        assert!(text.contains(old), "{text}");
        let saved = format.encode(Path::new(name), &text.replacen(old, new, 1));
        saved.map(|bytes| bytes.to_vec()).map_err(|error| error.to_string())
    }

    #[test]
    fn edits_are_saved_in_the_declared_encoding() {
        let saved = save_edit("a.html", b"<meta charset=gbk>\r\n\xc4\xe3X", "你X", "你好\n");
        assert_eq!(saved.unwrap(), b"<meta charset=gbk>\r\n\xc4\xe3\xba\xc3\r\n");
        let saved = save_edit("a.HTM", b"<meta charset=latin1>\x80X", "X", "é");
        assert_eq!(saved.unwrap(), b"<meta charset=latin1>\x80\xe9");
        let saved = save_edit("a.html", b"<meta charset=iso-2022-jp>\n\x1b$B0l\x1b(B\nX", "X", "一");
        assert_eq!(saved.unwrap(), b"<meta charset=iso-2022-jp>\n\x1b$B0l\x1b(B\n\x1b$B0l\x1b(B");
        let saved = save_edit("a.js", b"'<meta charset=gbk>X'", "X", "é");
        assert_eq!(saved.unwrap(), "'<meta charset=gbk>é'".as_bytes());
    }

    #[test]
    fn unedited_lines_keep_their_bytes() {
        // A duplicate Shift_JIS code, a byte that does not decode, and three kinds of line break.
        let lines: &[u8] = b"<meta charset=sjis>\r\n\x87\x90\n\xff\r";
        assert_eq!(save_edit("a.html", &[lines, b"X"].concat(), "X", "Y").unwrap(), [lines, b"Y"].concat());
        // A lone surrogate, and a code unit that has the byte of a line feed.
        let lines: &[u8] = b"\xff\xfe\x00\xd8\x0a\x4e\n\x00";
        assert_eq!(save_edit("a.js", &[lines, b"X\0"].concat(), "X", "Y").unwrap(), [lines, b"Y\0"].concat());
        assert_eq!(save_edit("a.js", b"a\rb\n", "b", "\nb").unwrap(), b"a\r\rb\n");
    }

    #[test]
    fn changing_the_declaration_converts_the_file() {
        let saved = save_edit("a.html", b"<meta charset=gbk>\n\xc4\xe3", "gbk", "utf-8");
        assert_eq!(saved.unwrap(), "<meta charset=utf-8>\n你".as_bytes());
        let saved = save_edit("a.html", b"<head>\ncaf\xe9", "<head>", "<meta charset=latin1>");
        assert_eq!(saved.unwrap(), b"<meta charset=latin1>\ncaf\xe9");
    }

    #[test]
    fn a_lossy_save_is_refused_with_its_line() {
        let cases: [(&[u8], &str, &str); 3] = [
            (b"<meta charset=latin1>\nX", "界", "line 2 has U+754C, which windows-1252 cannot encode"),
            (b"<meta charset=sjis>\nX", "¥", "line 2 has U+00A5, which Shift_JIS cannot encode"),
            (b"\n\ncaf\xe9X", "Y", "line 3 has bytes that are not UTF-8"),
        ];
        for (bytes, new, expected) in cases {
            let message = save_edit("a.html", bytes, "X", new).unwrap_err();
            assert!(message.contains(expected), "{message}");
        }
    }
}
