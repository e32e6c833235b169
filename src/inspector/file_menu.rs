//! The File menu, with recent files and drafts.

use egui::{Button, Popup, RichText, Ui};

use super::commands::{Command, FileCommand, LessonCommand, PanelCommand};
use super::files::{Export, Purpose};
use super::pass::Pass;
use super::{theme, widgets};
use crate::document::Desk;
use crate::language::t;

const WIDTH: f32 = 420.0;
const LONGEST_TEXT: usize = 28;

/// `opens` it as its key does, with the first entry in focus.
pub fn show(ui: &mut Ui, pass: &Pass, desk: Option<&Desk>, opens: bool) {
    let button = widgets::menu_button(ui, t("File"), 0.0);
    widgets::open_menu_if(opens, &button);
    Popup::menu(&button).style(theme::menu_style).width(WIDTH).show(|ui| {
        let height = ui.ctx().content_rect().height() - 80.0;
        egui::ScrollArea::vertical()
            .max_height(height)
            .min_scrolled_height(height)
            .show(ui, |ui| show_entries(ui, pass, desk));
    });
}

fn show_entries(ui: &mut Ui, pass: &Pass, desk: Option<&Desk>) {
    ui.set_width(WIDTH);
    let entry = |ui: &mut Ui, text: &str, detail: &str, command: Command| {
        let detail = command.shortcut().map_or(detail, |shortcut| shortcut.chords[0]);
        if ui.add(Button::new(text).shortcut_text(shortened(detail))).clicked() {
            pass.send(command);
            ui.close();
        }
    };
    use FileCommand::{New, OpenDraft, Revert, Save};
    if desk.is_some() {
        let (file, choose) = (Command::File, Command::Choose);
        for command in [file(New), choose(Purpose::Open), file(Save), choose(Purpose::Save), file(Revert)] {
            entry(ui, command.shortcut().map_or("", |shortcut| (shortcut.purpose)()), "", command);
        }
        entry(ui, t("Built-in lessons"), "", Command::Lesson(LessonCommand::BuiltIn));
        ui.separator();
    }
    for purpose in Export::ALL.map(Purpose::Export) {
        entry(ui, &format!("{}…", purpose.title()), "", Command::Choose(purpose));
    }
    ui.separator();
    if desk.is_some() {
        entry(ui, t("Predict the output"), "", Command::Lesson(LessonCommand::Predict));
    }
    entry(ui, t("Present"), "", Command::Panel(PanelCommand::Present));
    entry(ui, t("Dark or light"), "", Command::Panel(PanelCommand::SwitchShade));
    entry(ui, t("Keys"), "", Command::Panel(PanelCommand::ListKeys));
    let Some(desk) = desk else { return };
    let others: Vec<_> = desk.recent_files.iter().filter(|path| Some(path.as_path()) != desk.document.path()).collect();
    section(ui, t("Recent files"), others.len());
    for path in others {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let folder = path.parent().unwrap_or(path).to_string_lossy();
        // It is the end of a path that tells folders apart.
        let tail = folder.char_indices().rev().nth(LONGEST_TEXT - 2).filter(|&(at, _)| at > 0);
        let folder = tail.map_or(folder.to_string(), |(at, _)| format!("…{}", &folder[at..]));
        entry(ui, &shortened(&name), &folder, Command::Use(Purpose::Open, path.clone()));
    }
    section(ui, t("Unsaved drafts"), desk.drafts.len());
    for draft in &desk.drafts {
        entry(ui, &shortened(&draft.name), &draft.first_line, Command::File(OpenDraft(draft.id.clone())));
    }
}

fn section(ui: &mut Ui, title: &str, entries: usize) {
    if entries > 0 {
        ui.separator();
        ui.horizontal(|ui| {
            ui.add_space(ui.spacing().button_padding.x);
            ui.label(RichText::new(title.to_uppercase()).font(theme::bold(10.5)).color(theme::dim()));
        });
    }
}

fn shortened(text: &str) -> String {
    text.char_indices().nth(LONGEST_TEXT).map_or_else(|| text.into(), |(end, _)| format!("{}…", &text[..end]))
}
