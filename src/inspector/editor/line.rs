//! One line of code, laid out in its colours.

use std::ops::Range;
use std::sync::Arc;

use egui::text::{CCursor, LayoutJob};
use egui::{Color32, Galley, Stroke, TextFormat, Ui, vec2};

use super::highlight::Token;
use crate::document::Buffer;
use crate::inspector::theme;
use crate::language::t;

pub const FONT_SIZE: f32 = 12.0;
/// A minified line is shown up to here.
pub const MAX_BYTES: usize = 2000;

pub struct Line<'a> {
    pub galley: Arc<Galley>,
    pub range: Range<usize>,
    text: &'a str,
}

impl<'a> Line<'a> {
    /// `preedit` is shown at the caret, if that is on this line.
    pub fn lay_out(
        ui: &Ui,
        buffer: &'a Buffer,
        number: usize,
        tokens: &[(Range<usize>, Token)],
        preedit: &str,
    ) -> Self {
        let (all, whole) = (buffer.text(), buffer.line_range(number));
        let range = whole.start..all.floor_char_boundary(whole.end.min(whole.start + MAX_BYTES));
        let format =
            |color| TextFormat { valign: egui::Align::Center, ..TextFormat::simple(theme::mono(FONT_SIZE), color) };
        let (mut job, mut at) = (LayoutJob::default(), range.start);
        let mut composing =
            Some(buffer.selection().head).filter(|at| !preedit.is_empty() && (range.start..=range.end).contains(at));
        let mut append_up_to = |end: usize, color| {
            if let Some(caret) = composing.take_if(|caret| *caret <= end) {
                job.append(&all[at..caret], 0.0, format(color));
                job.append(
                    preedit,
                    0.0,
                    TextFormat { underline: Stroke::new(1.0, theme::text()), ..format(theme::text()) },
                );
                at = caret;
            }
            job.append(&all[at..end], 0.0, format(color));
            at = end;
        };
        let first = tokens.partition_point(|(token, _)| token.end <= range.start);
        for (token, kind) in tokens[first..].iter().take_while(|(token, _)| token.start < range.end) {
            append_up_to(token.start.max(range.start), theme::text());
            append_up_to(token.end.min(range.end), color_of(*kind));
        }
        append_up_to(range.end, theme::text());
        if range.end < whole.end {
            job.append(t(" … the rest of this line is not shown"), 0.0, format(theme::faint()));
        }
        Self { galley: ui.painter().layout_job(job), text: &all[range.clone()], range }
    }

    /// How far along the line an offset in the buffer is, with `more` characters after that.
    pub fn x_of(&self, offset: usize, more: usize) -> f32 {
        let before = &self.text[..offset.clamp(self.range.start, self.range.end) - self.range.start];
        self.galley.pos_from_cursor(CCursor::new(before.chars().count() + more)).left()
    }

    pub fn offset_at(&self, x: f32) -> usize {
        let chars = self.galley.cursor_from_pos(vec2(x, self.galley.size().y / 2.0)).index.0;
        self.text.char_indices().nth(chars).map_or(self.range.end, |(at, _)| self.range.start + at)
    }
}

fn color_of(token: Token) -> Color32 {
    match token {
        Token::Keyword => theme::keyword(),
        Token::String => theme::string(),
        Token::Function => theme::function(),
        Token::Number => theme::number(),
        Token::Comment => theme::dim(),
    }
}
