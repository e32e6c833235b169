//! The files that scripts came from, for turning the engine's positions into the user's.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::layout::CodePoint;
use super::marks::{Mark, Marked};
use super::messages::Callee;
use super::opcodes::Operation;
use super::syntax::{Call, FunctionBody, SyntaxIndex};
use crate::trace::Position;

/// Script text, and the file that it is part or all of.
#[derive(Clone)]
pub struct ScriptText {
    pub file: Arc<str>,
    pub file_text: Arc<str>,
    pub range: std::ops::Range<usize>,
}

impl ScriptText {
    pub fn whole(file: &str, text: impl Into<Arc<str>>) -> Self {
        let file_text = text.into();
        Self { file: file.into(), range: 0..file_text.len(), file_text }
    }

    pub fn text(&self) -> &str {
        &self.file_text[self.range.clone()]
    }
}

struct File {
    text: Arc<str>,
    line_starts: Vec<usize>,
    /// The bytes that a wrapper has put before its first line.
    opening: u32,
    marks: BTreeMap<usize, Mark>,
    /// The index of each script in the file, by the offset at which the script begins.
    scripts: BTreeMap<usize, SyntaxIndex>,
}

impl File {
    /// Counting from 1.
    fn line_of(&self, offset: usize) -> u32 {
        self.line_starts.partition_point(|&start| start <= offset) as u32
    }

    /// The offset in the original text of an engine position, whose `column` counts bytes of marked text.
    fn find_offset(&self, (line, column): (u32, u32)) -> Option<usize> {
        let start = *self.line_starts.get(line.checked_sub(1)? as usize)?;
        let mut at = start + column.saturating_sub(if line == 1 { 1 + self.opening } else { 1 }) as usize;
        for (&offset, mark) in self.marks.range(start..) {
            if offset >= at {
                break;
            }
            at = at.saturating_sub(mark.text().len()).max(offset);
        }
        Some(self.text.floor_char_boundary(at))
    }

    /// The column counts as a browser does, in UTF-16 units.
    fn create_position(&self, name: &Arc<str>, line: u32, offset: usize) -> Position {
        let before = &self.text[self.line_starts[line as usize - 1]..offset];
        Position { file: name.clone(), line, column: before.encode_utf16().count() as u32 + 1 }
    }

    /// The body of the function of `point`, after the offset at which its script begins.
    fn find_body(&self, point: CodePoint, is_top_level: bool) -> Option<(usize, &FunctionBody)> {
        let (&start, syntax) = self.scripts.range(..=self.find_offset(point.position())?).next_back()?;
        let body = match point.function_position() {
            (line, column) if is_top_level || (line == 1 && column <= self.opening) => &syntax.top_level,
            (0, _) => &syntax.field_initializers,
            position => syntax.find_function(self.find_offset(position)?.saturating_sub(start) as u32)?,
        };
        Some((start, body))
    }

    /// The call expression that `point` runs, after the offset at which its script begins.
    fn find_call(&self, point: CodePoint, is_top_level: bool) -> Option<(usize, &Call)> {
        let (Operation::Call, earlier_count) = point.operation()? else { return None };
        let (start, body) = self.find_body(point, is_top_level)?;
        let offset = self.find_offset(point.position())?;
        Some((start, body.find_call((offset - start) as u32, earlier_count)?))
    }

    /// The offset of the `await` that `point` runs.
    fn find_await(&self, point: CodePoint, is_top_level: bool) -> Option<usize> {
        let (Operation::Await, earlier_count) = point.operation()? else { return None };
        let (start, body) = self.find_body(point, is_top_level)?;
        let offset = self.find_offset(point.position())?;
        let line_end = self.line_starts.get(self.line_of(offset) as usize).copied().unwrap_or(self.text.len());
        Some(start + body.find_await((offset - start) as u32, earlier_count, (line_end - start) as u32)? as usize)
    }
}

/// A code point, with the text of its function's atoms.
pub struct NamedPoint {
    pub point: CodePoint,
    pub file: String,
    pub declared_name: String,
}

impl NamedPoint {
    pub fn is_top_level(&self) -> bool {
        self.declared_name == "<eval>"
    }
}

#[derive(Default)]
pub struct Sources {
    files: FxHashMap<Arc<str>, File>,
    /// The lines that have a `debugger` statement.
    debuggers: BTreeSet<(Arc<str>, u32)>,
}

impl Sources {
    /// Returns the text to compile, padded so that it stands where it does in its file.
    pub fn add(&mut self, script: &ScriptText, marked: Marked) -> String {
        let text = &script.file_text;
        if self.files.get(&script.file).is_none_or(|file| !Arc::ptr_eq(&file.text, text)) {
            let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
            self.files.insert(
                script.file.clone(),
                File { text: text.clone(), line_starts, opening: 0, marks: BTreeMap::new(), scripts: BTreeMap::new() },
            );
        }
        let (Some(file), start) = (self.files.get_mut(&script.file), script.range.start) else { return marked.text };
        let line = file.line_of(start) as usize - 1;
        let earlier_marks: usize = file.marks.range(file.line_starts[line]..start).map(|(_, it)| it.text().len()).sum();
        let column = start - file.line_starts[line] + earlier_marks;
        file.marks.extend(marked.marks.iter().map(|&(offset, mark)| (start + offset, mark)));
        file.scripts.insert(start, marked.syntax);
        self.debuggers.extend(marked.debuggers.iter().map(|at| (script.file.clone(), file.line_of(start + at))));
        "\n".repeat(line) + &" ".repeat(column) + &marked.text
    }

    pub fn note_opening(&mut self, file: &str, opening: &str) {
        self.files.get_mut(file).into_iter().for_each(|file| file.opening = opening.len() as u32);
    }

    pub fn has_debuggers(&self) -> bool {
        !self.debuggers.is_empty()
    }

    pub fn is_debugger(&self, at: &Position) -> bool {
        self.debuggers.contains(&(at.file.clone(), at.line))
    }

    /// 0 if there is none.
    pub fn marked_line_above(&self, at: &Position) -> u32 {
        let marked_above = self.files.get(&at.file).and_then(|file| {
            let start = *file.line_starts.get(at.line.checked_sub(1)? as usize)?;
            file.marks.range(..start).next_back().map(|(&offset, _)| file.line_of(offset))
        });
        marked_above.unwrap_or(0)
    }

    fn find_file(&self, name: &str) -> Option<(&Arc<str>, &File)> {
        self.files.get_key_value(strip_module_suffix(name))
    }

    /// `column` counts bytes of marked text. The result counts as a browser does, in UTF-16 units.
    pub fn position(&self, name: &str, line: u32, column: u32) -> Position {
        let found = self
            .find_file(name)
            .and_then(|(name, file)| Some(file.create_position(name, line, file.find_offset((line, column))?)));
        found.unwrap_or_else(|| Position { file: strip_module_suffix(name).into(), line, column })
    }

    /// The position of `named`. A call or an `await` has that of its own expression.
    pub fn locate_point(&self, named: &NamedPoint) -> Position {
        let exact = self.find_file(&named.file).and_then(|(name, file)| {
            let call = file.find_call(named.point, named.is_top_level());
            let call_offset = call.map(|(start, call)| start + call.offset as usize);
            let offset = call_offset.or_else(|| file.find_await(named.point, named.is_top_level()))?;
            Some(file.create_position(name, file.line_of(offset), offset))
        });
        exact.unwrap_or_else(|| {
            let (line, column) = named.point.position();
            self.position(&named.file, line, column)
        })
    }

    /// The callee that `named` calls.
    pub fn find_callee(&self, named: &NamedPoint) -> Option<Callee> {
        let (_, file) = self.find_file(&named.file)?;
        let (start, call) = file.find_call(named.point, named.is_top_level())?;
        let source = file.text.get(start + call.callee?.start as usize..start + call.callee?.end as usize)?;
        Some(Callee { source: source.into(), is_construction: call.is_construction() })
    }

    /// The name that V8 infers for the anonymous function of `named`, from the member that it is assigned to.
    pub fn find_inferred_name(&self, named: &NamedPoint) -> Option<&str> {
        let (_, file) = self.find_file(&named.file)?;
        file.find_body(named.point, named.is_top_level())?.1.inferred_name.as_deref()
    }
}

/// Modules of one page share its file, and the engine needs a name for each.
fn strip_module_suffix(name: &str) -> &str {
    name.split('\u{1}').next().unwrap_or(name)
}
