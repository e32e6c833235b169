//! Chooses a file on a system that has no dialog for that.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use egui::{Button, Id, Key, Modal, RichText, ScrollArea, TextEdit, Ui};

use super::commands::Command;
use super::files::{FileRequest, Purpose};
use super::{theme, widgets};
use crate::language::t;

const WIDTH: f32 = 560.0;
const ROW_HEIGHT: f32 = 26.0;

pub struct Chooser {
    request: FileRequest,
    path: String,
    /// The folder that was last listed, and the names in it. A folder's ends in a separator.
    listed: Option<(PathBuf, Vec<String>)>,
    /// The file that the user has been warned would be replaced.
    replaces: Option<PathBuf>,
    /// From where the path is to be selected, once it has been changed from outside its field.
    selects_from: Option<usize>,
}

impl Chooser {
    pub fn new(request: FileRequest) -> Self {
        let folder = with_separator(&request.folder);
        let name = if request.purpose.writes() { request.name.clone() } else { String::new() };
        let selects_from = Some(folder.chars().count());
        Self { request, path: folder + &name, listed: None, replaces: None, selects_from }
    }

    /// Gives the outcome once there is one, which is no command if the user cancelled.
    pub fn show(&mut self, context: &egui::Context) -> Option<Option<Command>> {
        let modal = Modal::new(Id::unique("chooser")).frame(theme::dialog_frame()).show(context, |ui| {
            ui.set_width(WIDTH);
            ui.spacing_mut().item_spacing.y = 10.0;
            ui.label(RichText::new(self.request.purpose.title()).font(theme::bold(15.0)));
            let entered = self.show_path(ui);
            let picked = self.show_folder(ui);
            let confirmed = self.show_buttons(ui);
            (entered || picked || confirmed).then(|| self.choose()).flatten()
        });
        let cancelled = modal.should_close();
        modal.inner.map(Some).or(cancelled.then_some(None))
    }

    fn show_path(&mut self, ui: &mut Ui) -> bool {
        let id = Id::unique("path");
        if let Some(from) = self.selects_from.take_if(|_| !ui.is_sizing_pass()) {
            widgets::focus_field(ui.ctx(), id, from..self.path.chars().count());
        }
        let field = TextEdit::singleline(&mut self.path).id(id).font(theme::mono(12.0)).return_key(None).margin(6);
        ui.add(field.desired_width(f32::INFINITY)).accessible_name(t("File")).has_focus()
            && ui.input(|input| input.key_pressed(Key::Enter))
    }

    /// Returns whether an entry was chosen for good.
    fn show_folder(&mut self, ui: &mut Ui) -> bool {
        let (folder, begun) = self.path.split_at(self.path.rfind(std::path::is_separator).map_or(0, |at| at + 1));
        let purpose = self.request.purpose;
        self.listed.take_if(|(listed, _)| listed != Path::new(folder));
        let (_, names) = self.listed.get_or_insert_with(|| (folder.into(), names_in(&resolved(folder), purpose)));
        let begun = if purpose.writes() { String::new() } else { begun.to_lowercase() };
        let names: Vec<_> = names.iter().filter(|name| name.to_lowercase().starts_with(&begun)).collect();
        let mut picked = None;
        ui.scope(|ui| {
            theme::menu_style(ui.style_mut());
            let area = ScrollArea::vertical().max_height(9.0 * ROW_HEIGHT).min_scrolled_height(9.0 * ROW_HEIGHT);
            area.auto_shrink(false).show_rows(ui, ROW_HEIGHT, names.len(), |ui, rows| {
                for &name in &names[rows] {
                    let button = Button::new(name).shortcut_text("").min_size([WIDTH, ROW_HEIGHT].into()).truncate();
                    picked = picked.or(ui.add(button).clicked().then_some(name));
                }
            });
        });
        let Some(name) = picked else { return false };
        let is_final = !purpose.writes() || name.ends_with(MAIN_SEPARATOR);
        self.path = format!("{folder}{name}");
        self.selects_from = Some(self.path.chars().count());
        is_final
    }

    fn show_buttons(&self, ui: &mut Ui) -> bool {
        let replaces = self.replaces == Some(self.request.completed(&resolved(&self.path)));
        let action = match self.request.purpose.writes() {
            false => t("Open"),
            true if replaces => t("Replace"),
            true => t("Save"),
        };
        let row = ui.horizontal(|ui| {
            let confirmed = ui.add(widgets::primary_button(action)).clicked();
            if ui.button(t("Cancel")).clicked() {
                ui.close();
            }
            if replaces {
                ui.colored_label(theme::number(), t("That file exists. Press Enter again to replace it."));
            }
            confirmed
        });
        row.inner
    }

    fn choose(&mut self) -> Option<Command> {
        let path = resolved(&self.path);
        if path.is_dir() {
            self.path = with_separator(&path.canonicalize().unwrap_or(path));
            self.selects_from = Some(self.path.chars().count());
            return None;
        }
        let (purpose, path) = (self.request.purpose, self.request.completed(&path));
        let was_warned = self.replaces.replace(path.clone()).is_some_and(|warned| warned == path);
        (!purpose.writes() || was_warned || !path.exists()).then_some(Command::Use(purpose, path))
    }
}

fn resolved(typed: &str) -> PathBuf {
    let path = Path::new(if typed.is_empty() { "." } else { typed });
    path.strip_prefix("~").ok().zip(std::env::home_dir()).map_or_else(|| path.into(), |(rest, home)| home.join(rest))
}

fn with_separator(folder: &Path) -> String {
    folder.join("").to_string_lossy().into()
}

/// Folders first, then the files that suit the purpose.
fn names_in(folder: &Path, purpose: Purpose) -> Vec<String> {
    let paths = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut names: Vec<_> = paths
        .filter_map(|path| {
            let name = path.file_name()?.to_str().filter(|name| !name.starts_with('.'))?;
            if path.is_dir() {
                Some(format!("{name}{MAIN_SEPARATOR}"))
            } else {
                purpose.accepts(&path).then(|| name.into())
            }
        })
        .collect();
    names.sort_by_cached_key(|name| (!name.ends_with(MAIN_SEPARATOR), name.to_lowercase()));
    [format!("..{MAIN_SEPARATOR}")].into_iter().chain(names).collect()
}
