//! Text that is being edited, with its selection, its undo history and its breakpoints.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use super::line_map::LineMap;

/// A file that another program keeps rewriting must not fill the memory.
const MAX_UNDO_BYTES: usize = 64 << 20;

/// Offsets in bytes. The caret is at `head`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Selection {
    pub anchor: usize,
    pub head: usize,
}

impl Selection {
    pub fn caret(at: usize) -> Self {
        Self { anchor: at, head: at }
    }

    pub fn range(self) -> Range<usize> {
        self.anchor.min(self.head)..self.anchor.max(self.head)
    }
}

impl From<Range<usize>> for Selection {
    fn from(range: Range<usize>) -> Self {
        Self { anchor: range.start, head: range.end }
    }
}

/// Tells states of the text apart, across all buffers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Revision(u64);

impl Revision {
    fn next() -> Self {
        static LAST: AtomicU64 = AtomicU64::new(0);
        Self(LAST.fetch_add(1, Ordering::Relaxed))
    }
}

/// How to take a change back: put `text` in place of `range`.
struct Undo {
    range: Range<usize>,
    text: String,
    selection: Selection,
}

/// Lines count from 0.
pub struct Buffer {
    pub breakpoints: BTreeSet<usize>,
    text: String,
    line_starts: Vec<usize>,
    selection: Selection,
    revision: Revision,
    undo: Vec<Undo>,
    redo: Vec<Undo>,
    /// The last change was a key's, and the next may be undone along with it.
    is_typing: bool,
    /// The column to come back to after moving through shorter lines.
    pub(super) goal_column: Option<usize>,
}

impl Buffer {
    pub fn new(text: &str) -> Self {
        Self {
            breakpoints: BTreeSet::new(),
            text: text.into(),
            line_starts: [0].into_iter().chain(line_starts(text, 0)).collect(),
            selection: Selection::default(),
            revision: Revision::next(),
            undo: Vec::new(),
            redo: Vec::new(),
            is_typing: false,
            goal_column: None,
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn revision(&self) -> Revision {
        self.revision
    }

    pub fn line_count(&self) -> usize {
        self.line_starts.len()
    }

    pub fn line_of(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset) - 1
    }

    /// Without its line break.
    pub fn line_range(&self, line: usize) -> Range<usize> {
        self.line_starts[line]..self.line_starts.get(line + 1).map_or(self.text.len(), |next| next - 1)
    }

    pub fn selection(&self) -> Selection {
        self.selection
    }

    pub fn select(&mut self, selection: impl Into<Selection>) {
        (self.selection, self.is_typing, self.goal_column) = (selection.into(), false, None);
    }

    pub fn toggle_breakpoint(&mut self, line: usize) {
        if !self.breakpoints.remove(&line) {
            self.breakpoints.insert(line);
        }
    }

    /// One change to undo. The caret ends up after it.
    pub fn replace(&mut self, range: Range<usize>, text: &str) {
        if !range.is_empty() || !text.is_empty() {
            let undo = self.splice(range, text);
            self.undo.push(undo);
            self.redo.clear();
        }
    }

    /// The same for what one key does, so that a word typed or rubbed out is undone as a whole.
    pub(super) fn replace_by_key(&mut self, range: Range<usize>, text: &str) {
        let (was_typing, undos) = (self.is_typing && !text.starts_with(char::is_whitespace), self.undo.len());
        self.replace(range, text);
        self.is_typing = self.undo.len() > undos;
        let [.., earlier, latest] = &mut self.undo[undos.saturating_sub(1)..] else { return };
        if was_typing && latest.text.is_empty() && !earlier.range.is_empty() && earlier.range.end == latest.range.start
        {
            earlier.range.end = latest.range.end;
        } else if was_typing && latest.range.is_empty() && earlier.range.is_empty() {
            let at = if latest.range == earlier.range { earlier.text.len() } else { 0 };
            earlier.text.insert_str(at, &latest.text);
            earlier.range = latest.range.clone();
        } else {
            return;
        }
        self.undo.pop();
    }

    /// Changes only the part that differs, so that the caret and the breakpoints keep their places.
    pub fn set_text(&mut self, text: &str) {
        let (prefix, suffix) = common_ends(&self.text, text);
        let (caret, lines) = (self.selection.head, LineMap::between(&self.text, text));
        let (unchanged, changed) =
            std::mem::take(&mut self.breakpoints).into_iter().partition(|&line| lines.after(line).is_some());
        self.breakpoints = changed;
        self.replace(prefix..self.text.len() - suffix, &text[prefix..text.len() - suffix]);
        self.breakpoints.extend(BTreeSet::into_iter(unchanged).filter_map(|line| lines.after(line)));
        self.select(Selection::caret(self.text.floor_char_boundary(caret)));
        let mut bytes = 0;
        let too_old = self.undo.iter().rposition(|undo| {
            bytes += undo.text.len();
            bytes > MAX_UNDO_BYTES
        });
        self.undo.drain(..too_old.unwrap_or(0));
    }

    pub fn undo(&mut self) {
        if let Some(undo) = self.undo.pop() {
            let redo = self.take_back(undo);
            self.redo.push(redo);
        }
    }

    pub fn redo(&mut self) {
        if let Some(redo) = self.redo.pop() {
            let undo = self.take_back(redo);
            self.undo.push(undo);
        }
    }

    fn take_back(&mut self, Undo { range, text, selection }: Undo) -> Undo {
        let inverse = self.splice(range, &text);
        self.select(selection);
        inverse
    }

    fn splice(&mut self, range: Range<usize>, text: &str) -> Undo {
        let inserted = range.start..range.start + text.len();
        let undo = Undo { range: inserted.clone(), text: self.text[range.clone()].into(), selection: self.selection };
        let (first, last) = (self.line_of(range.start), self.line_of(range.end));
        let added: Vec<_> = line_starts(text, range.start).collect();

        // A breakpoint follows the text at the start of its line, unless that text goes.
        let reaches_only_the_start = range.end == self.line_starts[last];
        let stays = |line| line < first || (line == first && range.start > self.line_starts[first]);
        let moved = self.breakpoints.iter().filter_map(|&line| match () {
            () if stays(line) => Some(line),
            () if line > last || (line == last && reaches_only_the_start) => Some(line - (last - first) + added.len()),
            () => (line - first <= added.len() && (first == last || !text.is_empty())).then_some(line),
        });
        self.breakpoints = moved.collect();

        self.line_starts[last + 1..].iter_mut().for_each(|start| *start = *start - range.len() + text.len());
        self.line_starts.splice(first + 1..=last, added);
        self.text.replace_range(range, text);
        self.revision = Revision::next();
        self.select(Selection::caret(inserted.end));
        undo
    }
}

fn line_starts(text: &str, offset: usize) -> impl Iterator<Item = usize> {
    text.match_indices('\n').map(move |(at, _)| offset + at + 1)
}

/// How many bytes two texts share at their starts, and how many more at their ends.
fn common_ends(a: &str, b: &str) -> (usize, usize) {
    let prefix = a.floor_char_boundary(a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count());
    let suffix = a[prefix..].bytes().rev().zip(b[prefix..].bytes().rev()).take_while(|(a, b)| a == b).count();
    (prefix, a.len() - a.ceil_char_boundary(a.len() - suffix))
}
