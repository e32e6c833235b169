//! The code editor. It lays out only the lines in view.

mod find;
mod highlight;
mod keys;
mod line;
mod marks;

use std::ops::Range;

use egui::emath::TSTransform;
use egui::text::{CCursor, CCursorRange};
use egui::text_selection::accesskit_text::update_accesskit_for_text_widget;
use egui::{
    CursorIcon, EventFilter, FocusDirection, Id, Pos2, Rect, Response, Role, ScrollArea, Sense, Stroke, Ui, Vec2, pos2,
    vec2,
};

pub use highlight::Language;
pub use marks::Marks;

use super::layout::MARGIN;
use super::{theme, widgets};
use crate::document::{Buffer, Revision, Selection};
use crate::language::{t, tr};
use find::Find;
use highlight::Token;
use keys::Keys;
use line::{FONT_SIZE, Line};

const LINE_HEIGHT: f32 = 19.0;
const FIND_HEIGHT: f32 = 32.0;
/// A second click within so many seconds selects a word, and a third the line.
const MULTIPLE_CLICK: f64 = 0.4;

#[derive(Clone, Copy)]
enum Reveal {
    Caret,
    Line(usize),
}

#[derive(Default)]
pub struct Editor {
    find: Find,
    coloured: Option<(Revision, Language)>,
    tokens: Vec<(Range<usize>, Token)>,
    /// The widest line that has been in view since the text last changed.
    width: f32,
    preedit: String,
    reveal: Option<Reveal>,
    scroll: Vec2,
    /// Where the code was last drawn.
    area: Option<Rect>,
    /// The last press on the text: when, where, and how many in a row.
    pressed: (f64, usize, u8),
}

impl Editor {
    fn id() -> Id {
        Id::unique("editor")
    }

    pub fn focus(context: &egui::Context) {
        context.memory_mut(|memory| memory.request_focus(Self::id()));
    }

    pub fn has_focus(context: &egui::Context) -> bool {
        context.memory(|memory| memory.has_focus(Self::id()))
    }

    pub fn open_find(&mut self, context: &egui::Context, buffer: &Buffer) {
        self.find.open(context, buffer);
    }

    /// Scrolls to a line, unless it is in view.
    pub fn reveal(&mut self, line: usize) {
        self.reveal = Some(Reveal::Line(line));
    }

    pub fn is_in_view(&self, line: usize) -> bool {
        let y = line as f32 * LINE_HEIGHT - self.scroll.y;
        self.area.is_some_and(|code| (0.0..code.height() - 2.0 * LINE_HEIGHT).contains(&y))
    }

    /// Where a line is on the screen, or the edge beyond which it lies.
    pub fn rect_of(&self, line: usize) -> Option<Rect> {
        let area = self.area?;
        let top =
            (area.top() + line as f32 * LINE_HEIGHT - self.scroll.y).min(area.bottom() - LINE_HEIGHT).max(area.top());
        Some(Rect::from_min_size(pos2(area.left(), top), vec2(area.width(), LINE_HEIGHT)))
    }

    pub fn show(&mut self, ui: &mut Ui, buffer: &mut Buffer, language: Language, is_editable: bool, marks: &Marks) {
        self.show_find(ui, buffer);
        let panel = ui.available_rect_before_wrap();
        let advance = ui.fonts_mut(|fonts| fonts.glyph_width(&theme::mono(FONT_SIZE), '0'));
        let gutter = MARGIN + advance * (buffer.line_count().max(10).ilog10() + 1) as f32 + marks::AFTER_NUMBERS;
        let (gutter, code) = panel.split_left_right_at_x(panel.left() + gutter.round());
        self.area = Some(code);

        let response = ui.interact(code, Self::id(), Sense::click_and_drag()).on_hover_cursor(CursorIcon::Text);
        self.colour(buffer, language);
        self.follow_pointer(ui, &response, buffer);
        self.follow_keys(ui, &response, buffer, is_editable);
        self.colour(buffer, language);
        self.announce(ui, &response, buffer);
        let hovered_number = self.follow_gutter(ui, gutter, buffer, marks);

        let size = vec2(gutter.width() + self.width + 2.0 * MARGIN, (buffer.line_count() + 1) as f32 * LINE_HEIGHT);
        let wanted = self.reveal.take().map_or(self.scroll, |reveal| self.scroll_for(ui, buffer, reveal, code));
        let size = size.max(vec2(wanted.x + panel.width(), 0.0));
        let wanted = wanted.min(size - panel.size()).max(Vec2::ZERO);
        let area = ScrollArea::both().auto_shrink(false).animated(false).scroll_offset(wanted);
        let scrolled = area.show_viewport(ui, |ui, viewport| {
            ui.set_min_size(size);
            self.scroll = viewport.min.to_vec2();
            let lines = self.line_at(code.top(), buffer)..=self.line_at(code.bottom(), buffer);
            for number in lines {
                let top = (code.top() + number as f32 * LINE_HEIGHT - self.scroll.y).round();
                let row = Rect::from_x_y_ranges(panel.x_range(), top..=top + LINE_HEIGHT);
                let breakpoint = buffer.breakpoints.contains(&number).then_some(1.0);
                let breakpoint = breakpoint.or((hovered_number == Some(number)).then_some(0.3));
                marks.paint_behind(ui.painter(), row, number);
                marks.paint_gutter(ui.painter(), row.with_max_x(gutter.right()), number, breakpoint);
                self.paint_line(
                    ui,
                    row.with_min_x(code.left()),
                    buffer,
                    number,
                    marks,
                    response.has_focus() && is_editable,
                );
            }
        });
        self.scroll = scrolled.state.clamped_offset();
        if buffer.text().is_empty() && self.preedit.is_empty() && is_editable {
            let row = code.with_max_y(code.top() + LINE_HEIGHT).shrink2(vec2(4.0, 0.0));
            let hint = t("Write or paste JavaScript or HTML. Ctrl+Enter runs it.");
            widgets::text(ui, row, egui::Align2::LEFT_CENTER, hint, theme::sans(12.0), theme::faint());
        }
    }

    /// A screen reader is given the caret's line, as one would be read from any editor.
    fn announce(&self, ui: &Ui, response: &Response, buffer: &Buffer) {
        if ui.ctx().has_accesskit_node(ui.unique_id()) {
            let line = Line::lay_out(ui, buffer, buffer.caret_line(), &self.tokens, "");
            let before_caret = &buffer.text()[line.range.start..buffer.selection().head.max(line.range.start)];
            let caret = CCursorRange::one(CCursor::new(before_caret.chars().count()));
            widgets::named(response.clone(), Role::MultilineTextInput, &tr!("Code, line {}", buffer.caret_line() + 1));
            let place =
                TSTransform::from_translation(self.rect_of(buffer.caret_line()).unwrap_or(response.rect).min.to_vec2());
            update_accesskit_for_text_widget(ui.ctx(), response.id, Some(caret), place, &line.galley);
        }
    }

    fn show_find(&mut self, ui: &mut Ui, buffer: &mut Buffer) {
        if self.find.is_open {
            let row = widgets::row(ui, FIND_HEIGHT).shrink2([MARGIN, 4.0].into());
            if self.find.show(&mut ui.new_child(egui::UiBuilder::new().id_salt("find").max_rect(row)), buffer) {
                self.reveal = Some(Reveal::Caret);
            }
            if !self.find.is_open {
                Self::focus(ui.ctx());
            }
        }
    }

    fn colour(&mut self, buffer: &Buffer, language: Language) {
        if self.coloured.replace((buffer.revision(), language)) != self.coloured {
            (self.tokens, self.width) = (highlight::tokens(buffer.text(), language), 0.0);
        }
    }

    fn line_at(&self, y: f32, buffer: &Buffer) -> usize {
        let top = self.area.map_or(0.0, |area| area.top());
        (((y - top + self.scroll.y) / LINE_HEIGHT) as usize).min(buffer.line_count() - 1)
    }

    fn follow_pointer(&mut self, ui: &Ui, response: &Response, buffer: &mut Buffer) {
        let Some(pointer) = response.interact_pointer_pos() else { return };
        let offset_at = |at: Pos2| {
            let line = Line::lay_out(ui, buffer, self.line_at(at.y, buffer), &self.tokens, "");
            line.offset_at(at.x - response.rect.left() + self.scroll.x)
        };
        let head = offset_at(pointer);
        // A quick double click can fall within one frame.
        let presses = ui.input(|input| input.events.iter().filter_map(primary_press).collect::<Vec<_>>());
        let presses: Vec<_> = presses.into_iter().map(|(at, extend)| (offset_at(at), extend)).collect();
        for (at, extend) in presses {
            let (now, (then, before, count)) = (ui.input(|input| input.time), self.pressed);
            let count = if now - then < MULTIPLE_CLICK && before == at { count % 3 + 1 } else { 1 };
            self.pressed = (now, at, count);
            buffer.select(match count {
                1 => Selection { anchor: if extend { buffer.selection().anchor } else { at }, head: at },
                2 => buffer.word_at(at).into(),
                _ => buffer.whole_line(buffer.line_of(at)).into(),
            });
        }
        if response.dragged_by(egui::PointerButton::Primary) && (self.pressed.2 == 1 || head != self.pressed.1) {
            buffer.select(Selection { head, ..buffer.selection() });
            if !response.rect.contains(pointer) {
                self.reveal = Some(Reveal::Caret);
                ui.ctx().request_repaint();
            }
        }
        if !Self::has_focus(ui.ctx()) {
            response.request_focus();
        }
    }

    fn follow_keys(&mut self, ui: &Ui, response: &Response, buffer: &mut Buffer, is_editable: bool) {
        let was_tabbed_into = response.gained_focus() && response.focused_via() != Some(FocusDirection::None);
        if !Self::has_focus(ui.ctx()) || was_tabbed_into {
            return self.preedit.clear();
        }
        let filter = EventFilter { tab: true, horizontal_arrows: true, vertical_arrows: true, ..Default::default() };
        ui.memory_mut(|memory| {
            memory.set_focus_lock_filter(Self::id(), filter);
            // The filter takes effect only after a pass with the focus.
            memory.move_focus(FocusDirection::None);
        });
        let lines_in_view = ((response.rect.height() / LINE_HEIGHT) as usize).saturating_sub(1).max(1);
        let mut keys = Keys { context: ui.ctx(), buffer, preedit: &mut self.preedit, is_editable, lines_in_view };
        for event in ui.input(|input| input.filtered_events(&filter)) {
            if keys.handle(&event) {
                self.reveal = Some(Reveal::Caret);
            }
        }
    }

    /// Returns the line under the pointer.
    fn follow_gutter(&self, ui: &Ui, gutter: Rect, buffer: &mut Buffer, marks: &Marks) -> Option<usize> {
        let response = marks.allows_breakpoints.then(|| ui.interact(gutter, Id::unique("gutter"), Sense::CLICK))?;
        let response = widgets::named(response, Role::Button, t("Breakpoints"));
        let line = self.line_at(response.hover_pos()?.y, buffer);
        if response.on_hover_cursor(CursorIcon::PointingHand).clicked() {
            buffer.toggle_breakpoint(line);
        }
        Some(line)
    }

    fn scroll_for(&self, ui: &Ui, buffer: &Buffer, reveal: Reveal, code: Rect) -> Vec2 {
        match reveal {
            Reveal::Caret => {
                let line = Line::lay_out(ui, buffer, buffer.caret_line(), &self.tokens, &self.preedit);
                let x = line.x_of(buffer.selection().head, self.preedit.chars().count());
                let caret = vec2(x, buffer.caret_line() as f32 * LINE_HEIGHT);
                let margin = vec2(2.0 * MARGIN, LINE_HEIGHT);
                let nearest =
                    self.scroll.min(caret - margin).max(caret + margin + vec2(0.0, LINE_HEIGHT) - code.size());
                // Code is easier to read from its left edge.
                vec2(if x + margin.x < code.width() { 0.0 } else { nearest.x }, nearest.y)
            }
            Reveal::Line(line) if self.is_in_view(line) => self.scroll,
            Reveal::Line(line) => vec2(0.0, (line as f32 - code.height() / 2.0 / LINE_HEIGHT).round() * LINE_HEIGHT),
        }
    }

    fn paint_line(&mut self, ui: &Ui, row: Rect, buffer: &Buffer, number: usize, marks: &Marks, is_typing: bool) {
        let line = Line::lay_out(ui, buffer, number, &self.tokens, &self.preedit);
        let (painter, left) = (ui.painter().with_clip_rect(row.expand2(vec2(1.0, 0.0))), row.left() - self.scroll.x);
        let rect_of = |range: &Range<usize>| {
            let line_break = if range.end > line.range.end { 5.0 } else { 0.0 };
            let xs = left + line.x_of(range.start, 0)..=left + line.x_of(range.end, 0) + line_break;
            Rect::from_x_y_ranges(xs, row.y_range())
        };
        for found in self.find.matches_within(line.range.clone()) {
            painter.rect_filled(rect_of(found).shrink2(vec2(0.0, 1.0)), 2, theme::tint(theme::task(), 0.28));
        }
        let selection = buffer.selection();
        let selected = selection.range();
        if !selected.is_empty() && selected.start <= line.range.end && selected.end > line.range.start {
            painter.rect_filled(rect_of(&selected), 0, theme::tint(theme::input(), 0.36));
        }
        let end = left + line.galley.size().x;
        painter.galley(pos2(left, row.center().y - line.galley.size().y / 2.0), line.galley.clone(), theme::text());
        self.width = self.width.max(line.galley.size().x);

        if let Some(message) = marks.error_on(number) {
            let room = row.with_min_x(end.max(row.left()) + MARGIN).with_max_x(row.right() - MARGIN);
            if room.width() > 40.0 {
                let short = message.trim_start_matches("Uncaught ");
                widgets::text(ui, room, egui::Align2::LEFT_CENTER, short, theme::sans(11.5), theme::jank());
            }
            if ui.rect_contains_pointer(row) {
                widgets::explain(ui, row, || message.into());
            }
        }
        if Self::has_focus(ui.ctx()) && buffer.caret_line() == number {
            let x = (left + line.x_of(selection.head, self.preedit.chars().count())).round();
            painter.vline(x, row.y_range().shrink(2.0), Stroke::new(2.0, theme::text()));
            let cursor_rect = Rect::from_x_y_ranges(x..=x + 1.0, row.y_range());
            let (purpose, rect) = (egui::IMEPurpose::Normal, row);
            let ime = egui::output::IMEOutput { purpose, rect, cursor_rect, should_interrupt_composition: false };
            ui.ctx().output_mut(|output| output.ime = is_typing.then_some(ime));
        }
    }
}

/// Where the primary button went down, and whether Shift was held.
fn primary_press(event: &egui::Event) -> Option<(Pos2, bool)> {
    match *event {
        egui::Event::PointerButton { pos, button: egui::PointerButton::Primary, pressed: true, modifiers } => {
            Some((pos, modifiers.shift))
        }
        _ => None,
    }
}
