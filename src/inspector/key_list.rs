//! The sheet that lists every key.

use egui::{Grid, Id, Modal, RichText};

use super::commands::SHORTCUTS;
use super::theme;
use crate::language::t;

/// Returns whether it is still open.
pub fn show(context: &egui::Context) -> bool {
    let modal = Modal::new(Id::unique("keys")).frame(theme::dialog_frame()).show(context, |ui| {
        ui.label(RichText::new(t("Keys")).font(theme::bold(15.0)));
        ui.add_space(10.0);
        let rows = SHORTCUTS.len().div_ceil(2);
        Grid::new("keys").spacing([14.0, 2.0]).min_row_height(16.0).show(ui, |ui| {
            for row in 0..rows {
                for shortcut in SHORTCUTS.iter().skip(row).step_by(rows) {
                    ui.label(
                        RichText::new(shortcut.chords.join(", ")).font(theme::mono(11.5)).color(theme::function()),
                    );
                    ui.label((shortcut.purpose)());
                }
                ui.end_row();
            }
        });
    });
    !modal.should_close()
}
