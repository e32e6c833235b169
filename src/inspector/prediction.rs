//! Predict, then reveal. It lies over the page and the console, and has the user put the run's lines in order.

use egui::{Button, Color32, RichText, ScrollArea, Ui, UiBuilder};

use super::commands::Command;
use super::layout::MARGIN;
use super::pass::Pass;
use super::{theme, widgets};
use crate::document::Direction;
use crate::language::{t, tr};
use crate::trace::{ConsoleLine, Grain};

/// Nobody would put more in order.
const MOST_LINES: usize = 20;

#[derive(Default)]
pub struct Prediction {
    /// The lines that the user has picked, by their true places.
    guess: Vec<usize>,
    is_revealed: bool,
}

impl Prediction {
    /// Returns whether it is still wanted.
    pub fn show(&mut self, ui: &mut Ui, pass: &Pass) -> bool {
        let mut lines: Vec<_> = pass.names.trace.with_console(|console| {
            console.lines().iter().filter(|line| !line.continues).take(MOST_LINES).cloned().collect()
        });
        lines.truncate(if self.is_revealed { self.guess.len() } else { MOST_LINES });
        ui.painter().rect_filled(ui.max_rect(), 0, theme::background());
        let ui = &mut ui.new_child(UiBuilder::new().max_rect(ui.max_rect().shrink(MARGIN)));
        ui.spacing_mut().item_spacing.y = 5.0;
        let slip = self.first_slip(&lines);
        let (title, color, advice) = match (self.is_revealed, slip) {
            (false, _) if lines.is_empty() => (
                t("Nothing has been printed yet.").into(),
                theme::text(),
                t("The lines will appear here, out of order."),
            ),
            (false, _) => (
                t("In what order are these printed?").into(),
                theme::text(),
                t("Read the code, and click the lines from first to last."),
            ),
            (true, None) => (
                t("That is the order.").into(),
                theme::animation_frame(),
                t("Click a line to go to the step that printed it."),
            ),
            (true, Some(at)) => (
                tr!("The orders part at place {}.", at + 1),
                theme::number(),
                t("The panels have gone back to that step, and say why."),
            ),
        };
        ui.label(RichText::new(title).font(theme::bold(15.0)).color(color));
        ui.label(RichText::new(advice).color(theme::dim()));
        let is_closed = ui.horizontal(|ui| {
            let is_complete = !lines.is_empty() && self.guess.len() == lines.len();
            if !self.is_revealed
                && ui.add_enabled(is_complete, Button::new(t("Reveal")).selected(is_complete)).clicked()
            {
                self.is_revealed = true;
                slip.inspect(|&at| go_to_reason(pass, &lines, at));
                ui.ctx().request_repaint();
            }
            ui.button(if self.is_revealed { t("Show the console") } else { t("Skip") }).clicked()
        });
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.columns_const(|[left, right]| {
                self.show_choices(left, pass, &lines, slip);
                self.show_guess(right, &lines, slip);
            });
        });
        !is_closed.inner
    }

    /// Lines with the same text can stand for each other.
    fn first_slip(&self, lines: &[ConsoleLine]) -> Option<usize> {
        self.guess.iter().zip(lines).position(|(&picked, line)| lines.get(picked).is_none_or(|it| it.text != line.text))
    }

    fn show_choices(&mut self, ui: &mut Ui, pass: &Pass, lines: &[ConsoleLine], slip: Option<usize>) {
        column_heading(ui, if self.is_revealed { t("Printed") } else { t("Lines") });
        let mut order: Vec<_> = (0..lines.len()).collect();
        if !self.is_revealed {
            order.sort_by_key(|&at| lines[at].text.to_lowercase());
        }
        for at in order {
            let is_spent = !self.is_revealed && self.guess.contains(&at);
            let mark = (self.is_revealed && slip == Some(at)).then_some(theme::animation_frame());
            match line_button(ui, &lines[at].text, if is_spent { theme::faint() } else { theme::text() }, mark) {
                true if self.is_revealed => go_to_reason(pass, lines, at),
                true if !is_spent => self.guess.push(at),
                _ => {}
            }
        }
    }

    fn show_guess(&mut self, ui: &mut Ui, lines: &[ConsoleLine], slip: Option<usize>) {
        column_heading(ui, t("Your order"));
        let mut place = 0;
        self.guess.retain(|&picked| {
            let mark = (self.is_revealed && slip == Some(place)).then_some(theme::number());
            place += 1;
            lines.get(picked).is_some_and(|line| !line_button(ui, &line.text, theme::text(), mark) || self.is_revealed)
        });
    }
}

/// If the line is the first that its callback printed, the reason is why that callback ran then.
fn go_to_reason(pass: &Pass, lines: &[ConsoleLine], at: usize) {
    let printer = |at: usize| lines[at].printed_by.map(|running| running.id);
    pass.send(Command::Seek(lines[at].step));
    pass.send((at > 0 && printer(at - 1) != printer(at)).then_some(Command::Step(Direction::Back, Grain::Callback)));
}

fn column_heading(ui: &mut Ui, title: &str) {
    let row = widgets::row(ui, 20.0);
    widgets::heading(ui, row, title);
}

/// Returns whether it was pressed.
fn line_button(ui: &mut Ui, text: &str, color: Color32, mark: Option<Color32>) -> bool {
    let button = Button::new(RichText::new(text).font(theme::mono(12.0)).color(color)).wrap();
    let button = mark.into_iter().fold(button, |button, mark| button.fill(theme::tint(mark, 0.3)));
    let is_pressed = ui.add(button).clicked();
    if is_pressed {
        ui.ctx().request_repaint();
    }
    is_pressed
}
