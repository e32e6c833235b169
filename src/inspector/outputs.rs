//! What two runs printed, side by side, and where they part.

use std::sync::Arc;

use egui::{Align2, Button, Direction, ScrollArea, Ui};

use super::commands::Command;
use super::layout::{HEADING_HEIGHT, MARGIN};
use super::pass::Pass;
use super::view::{OtherRun, Side};
use super::{theme, widgets};
use crate::explain::{Names, words};

use crate::language::{t, tr};
use crate::trace::{ConsoleLine, Level};

const ROW_HEIGHT: f32 = 21.0;
/// Examples print a few dozen.
const MAX_LINES: usize = 2000;

fn lines_of(names: Names) -> Vec<ConsoleLine> {
    names.trace.with_console(|console| console.lines().iter().take(MAX_LINES).cloned().collect())
}

pub fn show(ui: &mut Ui, pass: &Pass, other: OtherRun) {
    let (view, mut sides) = (pass.view, [(pass.view.runtime, pass.names), (other.runtime, other.names)]);
    if view.side == Side::Pinned {
        sides.reverse();
    }
    let lines = sides.map(|(_, names)| lines_of(names));
    let (rows, text) = (lines[0].len().max(lines[1].len()), |side: usize, row: usize| {
        lines[side].get(row).map(|line| Arc::clone(&line.text))
    });
    let parting = (0..rows).find(|&row| text(0, row) != text(1, row));

    let mut heading = widgets::row(ui, HEADING_HEIGHT).shrink2([MARGIN, 0.0].into());
    let mut corner = widgets::button_bar(ui, "close", heading, Direction::RightToLeft);
    pass.send(corner.button(t("Stop comparing")).clicked().then_some(Command::TogglePin));
    heading.max.x = corner.min_rect().left() - 8.0;
    let counts = sides.map(|(_, names)| names.trace.with_console(|it| (it.total(), it.lines().len() as u64)));
    let (verdict, color) = match parting {
        _ if counts.iter().any(|(total, kept)| total > kept) => {
            (t("The outputs are too long to compare.").into(), theme::dim())
        }
        None if counts.iter().any(|&(total, _)| total > MAX_LINES as u64) => {
            (tr!("The first {} lines are the same.", words::count(MAX_LINES as u64)), theme::dim())
        }
        Some(row) => (tr!("The outputs part at line {}.", words::count(row as u64 + 1)), theme::number()),
        None => (t("The outputs are the same.").into(), theme::animation_frame()),
    };
    widgets::text(ui, heading, Align2::LEFT_CENTER, &verdict, theme::bold(12.5), color);
    let halves = |row: egui::Rect| <[_; 2]>::from(row.shrink2([MARGIN, 0.0].into()).split_left_right_at_fraction(0.5));
    for ((half, (runtime, names)), side) in halves(widgets::row(ui, 28.0)).into_iter().zip(sides).zip(Side::ALL) {
        let title = format!("{} · {}", runtime.name(), names.main_file);
        let button = widgets::button_bar(ui, &format!("{side:?}"), half, Direction::LeftToRight)
            .add(Button::new(title).truncate().selected(side == view.side));
        pass.send(
            (button.on_hover_text(t("Show this side in the panels (Ctrl+Shift+P)")).clicked() && side != view.side)
                .then_some(Command::InspectOther),
        );
    }

    ScrollArea::vertical().auto_shrink(false).show_rows(ui, ROW_HEIGHT, rows, |ui, rows| {
        for row in rows {
            let rect = widgets::row(ui, ROW_HEIGHT);
            if parting == Some(row) {
                ui.painter().rect_filled(rect, 0, theme::tint(theme::number(), 0.16));
                ui.painter().rect_filled(rect.with_max_x(rect.left() + 3.0), 0, theme::number());
            }
            for ((half, lines), side) in halves(rect).into_iter().zip(&lines).zip(Side::ALL) {
                let Some(line) = lines.get(row) else { continue };
                let color = match line.level {
                    Level::Error => theme::jank(),
                    _ if text(0, row) == text(1, row) => theme::dim(),
                    _ => theme::text(),
                };
                widgets::text(
                    ui,
                    half.shrink2([6.0, 0.0].into()),
                    Align2::LEFT_CENTER,
                    &line.text,
                    theme::mono(12.0),
                    color,
                );
                if widgets::clickable(ui, half, &line.text)
                    .on_hover_text(tr!("{}\n\nClick to go to the step that printed it.", line.text))
                    .clicked()
                {
                    pass.send((side != view.side).then_some(Command::InspectOther));
                    pass.send(Command::Seek(line.step));
                }
            }
        }
    });
}
