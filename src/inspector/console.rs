//! The console: each line with when it was printed, and by what kind of work.

use std::collections::VecDeque;

use egui::{Align2, Rect, ScrollArea, Ui, vec2};
use unicode_width::UnicodeWidthChar;

use super::layout::{HEADING_HEIGHT, MARGIN};
use super::pass::{Pass, Subject};
use super::{theme, widgets};
use crate::explain::{Names, words};
use crate::language::{t, tr};
use crate::trace::{Console, ConsoleLine, Level};

const ROW_HEIGHT: f32 = 19.0;
const FONT_SIZE: f32 = 12.0;
const TIME_WIDTH: f32 = 66.0;
const CONTEXT_WIDTH: f32 = 72.0;
/// A narrower panel leaves out the times.
const ROOM_FOR_TIME: f32 = 340.0;

#[derive(Default)]
pub struct ConsolePanel {
    columns: usize,
    /// The number of the first line that is kept.
    first: u64,
    /// For each line, the rows that it takes once wrapped.
    rows: VecDeque<std::ops::Range<usize>>,
}

impl ConsolePanel {
    pub fn show(&mut self, ui: &mut Ui, pass: &Pass) {
        let (names, total) = (pass.names, pass.view.snapshot.console_lines);
        let time_width = if ui.available_width() < ROOM_FOR_TIME { 0.0 } else { TIME_WIDTH };
        let advance = ui.fonts_mut(|fonts| fonts.glyph_width(&theme::mono(FONT_SIZE), '0'));
        self.wrap(
            ((ui.available_width() - 2.0 * MARGIN - time_width - CONTEXT_WIDTH) / advance).max(8.0) as usize,
            names,
        );
        let kept = (total.saturating_sub(self.first) as usize).min(self.rows.len());
        let heading = widgets::row(ui, HEADING_HEIGHT).shrink2([MARGIN, 0.0].into());
        widgets::heading(ui, heading, t("Console"));
        if total > kept as u64 {
            let note = tr!("the last {} of {} lines", words::count(kept as u64), words::count(total));
            widgets::text(ui, heading, Align2::RIGHT_CENTER, &note, theme::sans(10.5), theme::dim());
        }
        if kept == 0 {
            let row = widgets::row(ui, ROW_HEIGHT).shrink2([MARGIN, 0.0].into());
            let note = if total == 0 { t("Nothing has been printed yet.") } else { "" };
            widgets::text(ui, row, Align2::LEFT_CENTER, note, theme::sans(12.5), theme::faint());
            return;
        }
        // A whole number of rows, so that none is cut at the top once it has scrolled.
        let (height, top) = (((ui.available_height() - 4.0) / ROW_HEIGHT).floor() * ROW_HEIGHT, self.rows[0].start);
        let area = ScrollArea::vertical().id_salt("console").max_height(height).auto_shrink(false);
        area.stick_to_bottom(true).animated(false).show_rows(
            ui,
            ROW_HEIGHT,
            self.rows[kept - 1].end - top,
            |ui, rows| {
                let from = self.rows.partition_point(|line| line.end <= top + rows.start);
                let in_view = self.rows.range(from..).take_while(|line| line.start < top + rows.end);
                let lines: Vec<_> = names
                    .trace
                    .with_console(|it| lines_from(it, self.first + from as u64).take(rows.len()).cloned().collect());
                let origin = ui.available_rect_before_wrap();
                for (line, own) in lines.into_iter().zip(in_view) {
                    let y = origin.top() + (own.start as isize - (top + rows.start) as isize) as f32 * ROW_HEIGHT;
                    let rect = Rect::from_x_y_ranges(origin.x_range(), y..=y + own.len() as f32 * ROW_HEIGHT);
                    self.show_line(ui, rect, time_width, &line, names);
                    let rect = rect.shrink2([MARGIN / 2.0, 0.0].into()).intersect(ui.clip_rect());
                    if widgets::clickable(ui, rect, &line.text).clicked() {
                        pass.ask_about(Subject::Printed(line), rect);
                    }
                }
            },
        );
    }

    /// Works out the rows of the lines that are new.
    fn wrap(&mut self, columns: usize, names: Names) {
        if std::mem::replace(&mut self.columns, columns) != columns {
            self.rows.clear();
        }
        let texts: Vec<_> = names.trace.with_console(|console| {
            let first = console.total() - console.lines().len() as u64;
            self.rows.drain(..self.rows.len().min((first - std::mem::replace(&mut self.first, first)) as usize));
            lines_from(console, first + self.rows.len() as u64).map(|line| line.text.clone()).collect()
        });
        for text in texts {
            let start = self.rows.back().map_or(0, |last| last.end);
            self.rows.push_back(start..start + wrapped(&text, columns).count());
        }
    }

    fn show_line(&self, ui: &Ui, rect: Rect, time_width: f32, line: &ConsoleLine, names: Names) {
        let color = match line.level {
            Level::Log => theme::text(),
            Level::Warning => theme::number(),
            Level::Error => theme::jank(),
        };
        if line.level != Level::Log {
            ui.painter().rect_filled(rect, 0, theme::tint(color, 0.09));
        }
        let row = rect.shrink2([MARGIN, 0.0].into()).with_max_y(rect.top() + ROW_HEIGHT);
        let (time, message) = row.split_left_right_at_x(row.left() + time_width);
        if !line.continues && time_width > 0.0 {
            widgets::text(ui, time, Align2::LEFT_CENTER, &words::moment(line.at), theme::mono(11.0), theme::faint());
        }
        for (text, index) in wrapped(&line.text, self.columns).zip(0_u16..) {
            let room = message.translate(vec2(0.0, f32::from(index) * ROW_HEIGHT));
            let taken = widgets::text(ui, room, Align2::LEFT_CENTER, text, theme::mono(FONT_SIZE), color);
            let printed_by = line.printed_by.filter(|_| index == 0 && !line.continues);
            if let Some((running, queue)) = printed_by.and_then(|running| Some((running, running.queue?))) {
                let (room, context) = (room.with_min_x(taken.right() + 8.0), names.context(&running));
                widgets::text(ui, room, Align2::RIGHT_CENTER, &context, theme::mono(10.5), theme::color_of(queue));
            }
        }
    }
}

fn lines_from(console: &Console, number: u64) -> impl Iterator<Item = &ConsoleLine> {
    let kept = console.lines();
    kept.range(kept.len().saturating_sub(console.total().saturating_sub(number) as usize)..)
}

/// Breaks after a space where there is one.
fn wrapped(text: &str, columns: usize) -> impl Iterator<Item = &str> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let (text, mut width) = (rest.take()?, 0);
        let overflows = |&(_, character): &(usize, char)| {
            width += character.width().unwrap_or(1);
            width > columns
        };
        let Some((limit, _)) = text.char_indices().find(overflows) else { return Some(text) };
        let (row, after) =
            text.split_at(text[..limit].rfind(' ').filter(|&at| at > limit / 2).map_or(limit, |at| at + 1));
        rest = Some(after);
        Some(row)
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn long_lines_wrap_at_spaces_and_wide_characters_take_two_columns() {
        let rows = |text| super::wrapped(text, 10).collect::<Vec<_>>();
        assert_eq!(rows("one two three abcdefghijkl"), ["one two ", "three abcd", "efghijkl"]);
        assert_eq!((rows("事件循环与微任务"), rows("")), (vec!["事件循环与", "微任务"], vec![""]));
    }
}
