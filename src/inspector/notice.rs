//! The card above the editor that says what has happened to the user's text.

use egui::{Button, Frame, Margin, Ui};

use super::commands::{Command, FileCommand};
use super::layout::MARGIN;
use super::pass::Pass;
use super::{theme, widgets};
use crate::document::Notice;
use crate::language::t;

pub fn text(notice: &Notice) -> &str {
    match notice {
        Notice::Recovered => t("Your unsaved text is back. Until you run it, the page runs what was saved."),
        Notice::ChangedOnDisk => {
            t("The file has changed on disk, and you have unsaved text here. Saving yours would replace it.")
        }
        Notice::Message(message) => message,
    }
}

pub fn show(ui: &mut Ui, pass: &Pass, notice: &Notice) {
    let (dismiss, revert) = (Command::File(FileCommand::DismissNotice), Command::File(FileCommand::Revert));
    let choices = match notice {
        Notice::Recovered => vec![(t("Run it"), Command::Run), (t("Discard it"), revert), (t("Close"), dismiss)],
        Notice::ChangedOnDisk => vec![(t("Keep mine"), dismiss), (t("Load the file"), revert)],
        Notice::Message(_) => vec![(t("Close"), dismiss)],
    };
    let outer = Margin { left: MARGIN as i8, right: MARGIN as i8, top: 0, bottom: 8 };
    let card = Frame::NONE
        .fill(theme::card())
        .stroke((1.0, theme::tint(theme::number(), 0.6)))
        .corner_radius(8)
        .inner_margin(10)
        .outer_margin(outer);
    card.show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.label(text(notice));
        ui.add_space(8.0);
        ui.horizontal_wrapped(|ui| {
            for (name, command) in choices {
                pass.send(widgets::command_button(ui, Button::new(name), true, command));
            }
        });
    });
}
