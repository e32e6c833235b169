//! What the keys do to a buffer.

use std::ops::Range;

use unicode_segmentation::{GraphemeCursor, UnicodeSegmentation};

use super::buffer::{Buffer, Selection};
use crate::text_file;

/// How many lines are looked at to learn how a file indents.
const SAMPLED_LINES: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Back,
    Forward,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Character,
    Word,
    /// To the end of the line, or to the start of its code and then of the line itself.
    LineEdge,
    Lines(usize),
    Text,
}

impl Buffer {
    pub fn selected_text(&self) -> &str {
        &self.text()[self.selection().range()]
    }

    pub fn caret_line(&self) -> usize {
        self.line_of(self.selection().head)
    }

    pub fn move_caret(&mut self, direction: Direction, unit: Unit, extend: bool) {
        let (selection, line) = (self.selection(), self.line_range(self.caret_line()));
        let column =
            self.goal_column.unwrap_or_else(|| self.text()[line.start..selection.head].graphemes(true).count());
        let head = match (unit, direction) {
            (Unit::Character, Direction::Back) if !extend && !selection.range().is_empty() => selection.range().start,
            (Unit::Character, Direction::Forward) if !extend && !selection.range().is_empty() => selection.range().end,
            _ => self.destination(direction, unit, column),
        };
        self.select(Selection { anchor: if extend { selection.anchor } else { head }, head });
        self.goal_column = matches!(unit, Unit::Lines(_)).then_some(column);
    }

    /// Deletes the selection, or else from the caret on by one `unit`.
    pub fn delete(&mut self, direction: Direction, unit: Unit) {
        let (selection, indent) = (self.selection(), self.indent_unit());
        let before = &self.text()[self.line_range(self.caret_line()).start..selection.head];
        let head = match (direction, unit) {
            _ if !selection.range().is_empty() => return self.replace(selection.range(), ""),
            (Direction::Back, Unit::Character) if before.trim().is_empty() && before.ends_with(&indent) => {
                selection.head - indent.len()
            }
            _ => self.destination(direction, unit, 0),
        };
        self.replace_by_key(Selection { head, ..selection }.range(), "");
    }

    /// A closing bracket at the start of a line goes back under the line that opened it.
    pub fn type_text(&mut self, text: &str) {
        let range = self.selection().range();
        let line = self.line_range(self.line_of(range.start));
        let opened_on =
            self.text()[line.start..range.start].trim().is_empty().then(|| self.opener_of(text, line.start));
        match opened_on.flatten() {
            Some(opener) => self.replace(line.start..range.end, &(self.indent_of(opener).to_owned() + text)),
            None => self.replace_by_key(range, text),
        }
    }

    pub fn paste(&mut self, text: &str) {
        self.replace(self.selection().range(), &text_file::with_plain_line_breaks(text));
    }

    /// Starts a line indented as this one is, or one level more after an opening bracket or tag.
    pub fn break_line(&mut self) {
        let range = self.selection().range();
        let (first, last) = (self.line_of(range.start), self.line_of(range.end));
        let (before, after) = (self.line_range(first).start..range.start, range.end..self.line_range(last).end);
        let indent = self.indent_of(first)[..self.indent_of(first).len().min(before.len())].to_owned();
        let (before, after) = (self.text()[before].trim_end(), self.text()[after].trim_start());
        let opens = before.ends_with(['{', '[', '(']) || before.ends_with("=>") || ends_with_opening_tag(before);
        let closes = opens && (after.starts_with(['}', ']', ')']) || after.starts_with("</"));
        let opening = format!("\n{indent}{}", if opens { self.indent_unit() } else { String::new() });
        let closing = if closes { format!("\n{indent}") } else { String::new() };
        let spaces = self.line_range(last).end - after.len() - range.end;
        self.replace(range.start..range.end + spaces, &format!("{opening}{closing}"));
        self.select(Selection::caret(range.start + opening.len()));
    }

    /// Tab. It indents the selected lines if there are several, and Shift+Tab takes that back.
    pub fn indent(&mut self, direction: Direction) {
        let (unit, lines) = (self.indent_unit(), self.selected_lines());
        if direction == Direction::Forward && !self.selected_text().contains('\n') {
            return self.replace(self.selection().range(), &unit);
        }
        let shift = |line: &str| match direction {
            Direction::Forward if line.is_empty() => String::new(),
            Direction::Forward => format!("{unit}{line}"),
            Direction::Back => line.strip_prefix(&unit).unwrap_or_else(|| line.trim_start_matches([' ', '\t'])).into(),
        };
        let shifted = self.text()[lines.clone()].split('\n').map(shift).collect::<Vec<_>>().join("\n");
        let (selection, end) = (self.selection(), lines.start + shifted.len());
        self.replace(lines.clone(), &shifted);
        match selection.range().is_empty() {
            true => self.select(Selection::caret(end.saturating_sub(lines.end - selection.head).max(lines.start))),
            false => self.select(lines.start..end),
        }
    }

    /// The word, run of spaces or run of signs at `offset`.
    pub fn word_at(&self, offset: usize) -> Range<usize> {
        let line = self.line_range(self.line_of(offset));
        let (before, after) = (&self.text()[line.start..offset], &self.text()[offset..line.end]);
        let neighbours = [after.chars().next(), before.chars().next_back()].map(|c| c.map(class_of));
        let class = neighbours.into_iter().flatten().max();
        let alike = |c| Some(class_of(c)) == class;
        line.start + before.trim_end_matches(alike).len()..line.end - after.trim_start_matches(alike).len()
    }

    /// A line with its line break.
    pub fn whole_line(&self, line: usize) -> Range<usize> {
        let range = self.line_range(line);
        range.start..(range.end + 1).min(self.text().len())
    }

    fn destination(&self, direction: Direction, unit: Unit, column: usize) -> usize {
        let (text, head, number) = (self.text(), self.selection().head, self.caret_line());
        let (line, mut graphemes) = (self.line_range(number), GraphemeCursor::new(head, text.len(), true));
        let at_column = |number: usize| {
            let line = self.line_range(number);
            text[line.clone()].grapheme_indices(true).nth(column).map_or(line.end, |(at, _)| line.start + at)
        };
        match (unit, direction) {
            (Unit::Character, Direction::Back) => graphemes.prev_boundary(text, 0).ok().flatten().unwrap_or(head),
            (Unit::Character, Direction::Forward) => graphemes.next_boundary(text, 0).ok().flatten().unwrap_or(head),
            (Unit::Word, Direction::Back) => {
                let before = text[..head].trim_end();
                before.trim_end_matches(|c| Some(class_of(c)) == before.chars().next_back().map(class_of)).len()
            }
            (Unit::Word, Direction::Forward) => {
                let after = text[head..].trim_start();
                text.len() - after.trim_start_matches(|c| Some(class_of(c)) == after.chars().next().map(class_of)).len()
            }
            (Unit::LineEdge, Direction::Back) => {
                Some(line.start + self.indent_of(number).len()).filter(|&code| code != head).unwrap_or(line.start)
            }
            (Unit::LineEdge, Direction::Forward) => line.end,
            (Unit::Lines(count), Direction::Back) if number > 0 => at_column(number.saturating_sub(count)),
            (Unit::Lines(count), Direction::Forward) if number + 1 < self.line_count() => {
                at_column((number + count).min(self.line_count() - 1))
            }
            (Unit::Lines(_) | Unit::Text, Direction::Back) => 0,
            (Unit::Lines(_) | Unit::Text, Direction::Forward) => text.len(),
        }
    }

    /// The lines that the selection touches, but not one that it only reaches the start of.
    fn selected_lines(&self) -> Range<usize> {
        let range = self.selection().range();
        let end = range.end - usize::from(self.selected_text().ends_with('\n'));
        self.line_range(self.line_of(range.start)).start..self.line_range(self.line_of(end)).end
    }

    fn indent_of(&self, line: usize) -> &str {
        let line = &self.text()[self.line_range(line)];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    /// The file's own, or two spaces. One space is the margin of a block comment.
    fn indent_unit(&self) -> String {
        let indents = (0..self.line_count().min(SAMPLED_LINES)).map(|line| self.indent_of(line));
        indents.filter(|indent| !matches!(*indent, "" | " ")).min_by_key(|indent| indent.len()).unwrap_or("  ").into()
    }

    /// The line of the bracket that `closer` would close at `offset`.
    fn opener_of(&self, closer: &str, offset: usize) -> Option<usize> {
        let opener = match closer {
            "}" => b'{',
            "]" => b'[',
            ")" => b'(',
            _ => return None,
        };
        let mut depth = 1;
        let at = self.text().as_bytes()[..offset].iter().rposition(|&byte| {
            depth += i32::from([byte] == closer.as_bytes()) - i32::from(byte == opener);
            depth == 0
        });
        at.map(|at| self.line_of(at))
    }
}

/// Between two classes, a double click takes the later.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Class {
    Space,
    Sign,
    Word,
}

fn class_of(c: char) -> Class {
    match c {
        _ if c.is_whitespace() => Class::Space,
        '_' | '$' => Class::Word,
        _ if c.is_ascii_punctuation() => Class::Sign,
        _ => Class::Word,
    }
}

fn ends_with_opening_tag(text: &str) -> bool {
    const VOID: [&str; 7] = ["br", "hr", "img", "input", "link", "meta", "source"];
    let Some((_, tag)) = text.strip_suffix('>').and_then(|text| text.rsplit_once('<')) else { return false };
    let name = tag.split([' ', '/']).next().unwrap_or("").to_ascii_lowercase();
    name.starts_with(char::is_alphabetic) && !tag.ends_with('/') && !tag.contains('>') && !VOID.contains(&name.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn typed(keys: &str) -> Buffer {
        let mut buffer = Buffer::new("");
        for key in keys.chars() {
            match key {
                '\n' => buffer.break_line(),
                '⌫' => buffer.delete(Direction::Back, Unit::Character),
                '←' => buffer.move_caret(Direction::Back, Unit::Character, false),
                '↶' => buffer.undo(),
                _ => buffer.type_text(&key.to_string()),
            }
        }
        buffer
    }

    #[test]
    fn new_lines_are_indented_and_closing_brackets_go_back() {
        assert_eq!(typed("if (a) {\nf(() => {\nb\n})\n}").text(), "if (a) {\n  f(() => {\n    b\n  })\n}");
        assert_eq!(typed("f{}←\nx").text(), "f{\n  x\n}");
        assert_eq!(typed("<p>\n<br>\na\n⌫b").text(), "<p>\n  <br>\n  a\nb");
    }

    #[test]
    fn undo_takes_back_a_word_and_backspace_a_whole_character() {
        assert_eq!(typed("one two↶").text(), "one");
        assert_eq!(typed("one two⌫⌫⌫↶").text(), "one two");
        assert_eq!(typed("你好e\u{301}👩‍💻⌫⌫").text(), "你好");
    }

    #[test]
    fn breakpoints_stay_with_their_lines() {
        let mut buffer = Buffer::new("a\nb\nc\nd");
        buffer.breakpoints.extend([1, 3]);
        buffer.replace(2..2, "new\n");
        assert_eq!(buffer.breakpoints, [2, 4].into());
        buffer.replace(buffer.whole_line(2), "");
        assert_eq!((buffer.text(), &buffer.breakpoints), ("a\nnew\nc\nd", &[3].into()));
    }

    #[test]
    fn any_edits_can_be_undone_and_redone() {
        let mut rng = fastrand::Rng::with_seed(5);
        let (start, pieces) = ("a {\n\t世界 é\n}\n", ["x", " ", "}", "界", "\r\n", "e\u{301}", "<p>", "{"]);
        let units = [Unit::Character, Unit::Word, Unit::LineEdge, Unit::Lines(1), Unit::Lines(3), Unit::Text];
        for _ in 0..400 {
            let mut buffer = Buffer::new(start);
            for _ in 0..40 {
                let direction = if rng.bool() { Direction::Back } else { Direction::Forward };
                let piece = pieces[rng.usize(..pieces.len())];
                match rng.u8(..12) {
                    0..3 => buffer.move_caret(direction, units[rng.usize(..units.len())], rng.bool()),
                    3..5 => buffer.delete(direction, units[rng.usize(..2)]),
                    5..7 => buffer.type_text(piece.trim_matches(['\r', '\n'])),
                    7 => buffer.paste(piece),
                    8 => buffer.break_line(),
                    9 => buffer.indent(direction),
                    10 => buffer.set_text(&buffer.text().replace('界', "间")),
                    _ => buffer.select(buffer.word_at(buffer.selection().head)),
                }
                buffer.toggle_breakpoint(buffer.caret_line());
                let lines: Vec<_> =
                    (0..buffer.line_count()).map(|line| &buffer.text()[buffer.line_range(line)]).collect();
                assert_eq!(lines, buffer.text().split('\n').collect::<Vec<_>>());
                assert!(buffer.breakpoints.iter().all(|&line| line < lines.len()));
            }
            let end = buffer.text().to_owned();
            (0..40).for_each(|_| buffer.undo());
            assert_eq!(buffer.text(), start);
            (0..40).for_each(|_| buffer.redo());
            assert_eq!(buffer.text(), end);
        }
    }
}
