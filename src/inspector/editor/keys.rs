//! Turns keys, the clipboard and the input method into edits.

use egui::{Event, ImeEvent, Key, Modifiers};

use crate::document::{Buffer, Direction, Unit};

pub struct Keys<'a> {
    pub context: &'a egui::Context,
    pub buffer: &'a mut Buffer,
    /// What the input method is composing.
    pub preedit: &'a mut String,
    pub is_editable: bool,
    pub lines_in_view: usize,
}

impl Keys<'_> {
    /// Returns whether the caret should be brought into view.
    pub fn handle(&mut self, event: &Event) -> bool {
        let before = (self.buffer.revision(), self.buffer.selection(), self.preedit.len());
        match event {
            Event::Copy => _ = self.copy(),
            // Keys belong to the input method while it composes.
            Event::Key { .. } if !self.preedit.is_empty() => {}
            Event::Key { key: Key::A, pressed: true, modifiers, .. } if modifiers.command && !modifiers.alt => {
                self.buffer.select(0..self.buffer.text().len());
                return false;
            }
            &Event::Key { key, pressed: true, modifiers, .. } => match self.motion(key, modifiers) {
                Some((direction, unit)) => self.buffer.move_caret(direction, unit, modifiers.shift),
                None if self.is_editable => self.edit(key, modifiers),
                None => {}
            },
            _ if self.is_editable => self.change(event),
            _ => {}
        }
        before != (self.buffer.revision(), self.buffer.selection(), self.preedit.len())
    }

    fn change(&mut self, event: &Event) {
        match event {
            Event::Text(text) => self.buffer.type_text(text),
            Event::Paste(text) => self.buffer.paste(text),
            Event::Cut => {
                let range = self.copy();
                self.buffer.replace(range, "");
            }
            Event::Ime(ImeEvent::Preedit { text, .. }) => text.clone_into(self.preedit),
            Event::Ime(ImeEvent::Commit(text)) => {
                self.preedit.clear();
                if !text.is_empty() {
                    self.buffer.paste(text);
                }
            }
            &Event::Ime(ImeEvent::DeleteSurrounding { before_chars, after_chars }) => {
                let (text, at) = (self.buffer.text(), self.buffer.selection().head);
                let before: usize = text[..at].chars().rev().take(before_chars).map(char::len_utf8).sum();
                let after: usize = text[at..].chars().take(after_chars).map(char::len_utf8).sum();
                self.buffer.replace(at - before..at + after, "");
            }
            _ => {}
        }
    }

    /// Copies the selection, or with none the caret's line.
    fn copy(&self) -> std::ops::Range<usize> {
        let selected = Some(self.buffer.selection().range()).filter(|range| !range.is_empty());
        let range = selected.unwrap_or_else(|| self.buffer.whole_line(self.buffer.caret_line()));
        self.context.copy_text(self.buffer.text()[range.clone()].into());
        range
    }

    fn motion(&self, key: Key, modifiers: Modifiers) -> Option<(Direction, Unit)> {
        let is_back = matches!(key, Key::ArrowLeft | Key::ArrowUp | Key::Home | Key::PageUp);
        let unit = match key {
            Key::ArrowLeft | Key::ArrowRight => horizontal_unit(modifiers),
            Key::ArrowUp | Key::ArrowDown if modifiers.mac_cmd => Unit::Text,
            Key::ArrowUp | Key::ArrowDown => Unit::Lines(1),
            Key::PageUp | Key::PageDown => Unit::Lines(self.lines_in_view),
            Key::Home | Key::End if modifiers.command => Unit::Text,
            Key::Home | Key::End => Unit::LineEdge,
            _ => return None,
        };
        Some((if is_back { Direction::Back } else { Direction::Forward }, unit))
    }

    fn edit(&mut self, key: Key, modifiers: Modifiers) {
        // Windows reports AltGr as Ctrl with Alt.
        let is_command = modifiers.command && !modifiers.alt;
        match key {
            Key::Backspace => self.buffer.delete(Direction::Back, horizontal_unit(modifiers)),
            Key::Delete => self.buffer.delete(Direction::Forward, horizontal_unit(modifiers)),
            Key::Enter => self.buffer.break_line(),
            Key::Tab if modifiers.alt => {}
            Key::Tab => self.buffer.indent(if modifiers.shift { Direction::Back } else { Direction::Forward }),
            Key::Z if is_command && !modifiers.shift => self.buffer.undo(),
            Key::Z | Key::Y if is_command => self.buffer.redo(),
            _ => {}
        }
    }
}

fn horizontal_unit(modifiers: Modifiers) -> Unit {
    match modifiers {
        Modifiers { mac_cmd: true, .. } => Unit::LineEdge,
        Modifiers { ctrl: true, .. } | Modifiers { alt: true, .. } => Unit::Word,
        _ => Unit::Character,
    }
}
