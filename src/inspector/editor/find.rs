//! The bar for finding text, whatever its case.

use std::ops::Range;

use egui::{Align, Id, Key, Layout, TextEdit, Ui};

use crate::document::{Buffer, Direction, Revision};
use crate::explain::words;
use crate::inspector::{theme, widgets};
use crate::language::{t, tr};

const MAX_MATCHES: usize = 100_000;

#[derive(Default)]
pub struct Find {
    pub is_open: bool,
    query: String,
    searched: Option<(String, Revision)>,
    matches: Vec<Range<usize>>,
}

impl Find {
    fn id() -> Id {
        Id::unique("find")
    }

    /// Starts from the selection, if that is within a line.
    pub fn open(&mut self, context: &egui::Context, buffer: &Buffer) {
        if let Some(selected) = Some(buffer.selected_text()).filter(|text| !text.is_empty() && !text.contains('\n')) {
            self.query = selected.into();
        }
        self.is_open = true;
        widgets::focus_field(context, Self::id(), 0..self.query.chars().count());
    }

    pub fn matches_within(&self, range: Range<usize>) -> &[Range<usize>] {
        let matches = if self.is_open { &self.matches[..] } else { &[] };
        &matches
            [matches.partition_point(|it| it.end <= range.start)..matches.partition_point(|it| it.start < range.end)]
    }

    /// Returns whether it moved the selection.
    pub fn show(&mut self, ui: &mut Ui, buffer: &mut Buffer) -> bool {
        self.search(buffer);
        let (enter, shift) = ui.input(|input| (input.key_pressed(Key::Enter), input.modifiers.shift));
        let (before, mut go) = (buffer.selection(), None);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let mut is_clicked = |sign, name| ui.small_button(sign).on_hover_text(name).accessible_name(name).clicked();
            self.is_open &= !is_clicked("×", t("Close (Esc)"));
            go = go.or(is_clicked("↓", t("Next (Enter)")).then_some(Direction::Forward));
            go = go.or(is_clicked("↑", t("Previous (Shift+Enter)")).then_some(Direction::Back));
            ui.colored_label(theme::dim(), self.tally(buffer));
            let field = TextEdit::singleline(&mut self.query).id(Self::id()).hint_text(t("Find")).return_key(None);
            let field = ui.add(field.font(theme::mono(12.0)).desired_width(f32::INFINITY)).accessible_name(t("Find"));
            self.is_open &= !(field.lost_focus() && ui.input(|input| input.key_pressed(Key::Escape)));
            if field.changed() {
                self.search(buffer);
                self.select(buffer, self.matches.partition_point(|it| it.start < before.range().start));
            }
            if field.has_focus() && enter {
                go = Some(if shift { Direction::Back } else { Direction::Forward });
            }
        });
        let selected = buffer.selection().range();
        match go {
            Some(Direction::Forward) => self.select(buffer, self.matches.partition_point(|it| it.start < selected.end)),
            Some(Direction::Back) => {
                let next = self.matches.partition_point(|it| it.start < selected.start);
                self.select(buffer, (next + self.matches.len()).saturating_sub(1));
            }
            None => {}
        }
        buffer.selection() != before
    }

    /// Wraps round at the end.
    fn select(&self, buffer: &mut Buffer, index: usize) {
        index.checked_rem(self.matches.len()).inspect(|&index| buffer.select(self.matches[index].clone()));
    }

    fn tally(&self, buffer: &Buffer) -> String {
        let total = words::count(self.matches.len() as u64);
        match self.matches.binary_search_by_key(&buffer.selection().range().start, |found| found.start) {
            _ if self.query.is_empty() => String::new(),
            _ if self.matches.is_empty() => t("no matches").into(),
            Ok(index) => tr!("{} of {total}", words::count(index as u64 + 1), total),
            Err(_) => tr!("{total} found", total),
        }
    }

    fn search(&mut self, buffer: &Buffer) {
        let wanted = Some((self.query.clone(), buffer.revision()));
        if self.searched != wanted {
            let pattern = regex::RegexBuilder::new(&regex::escape(&self.query)).case_insensitive(true).build();
            let pattern = pattern.ok().filter(|_| !self.query.is_empty());
            let found = pattern.iter().flat_map(|pattern| pattern.find_iter(buffer.text()));
            self.matches = found.take(MAX_MATCHES).map(|found| found.range()).collect();
            self.searched = wanted;
        }
    }
}
