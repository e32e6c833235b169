//! A short message that comes up over the panels, and goes by itself.

use egui::{Align2, Area, Id, Order};

use super::theme;

const SECONDS: f64 = 5.0;
/// A long message stays for as long as it takes to read at this rate.
const BYTES_PER_SECOND: f64 = 15.0;

pub struct Toast {
    text: String,
    /// When it was first shown.
    since: Option<f64>,
}

impl Toast {
    pub fn new(text: String) -> Self {
        Self { text, since: None }
    }

    /// Returns whether it is still up.
    pub fn show(&mut self, context: &egui::Context) -> bool {
        let now = context.input(|input| input.time);
        let duration = SECONDS.max(self.text.len() as f64 / BYTES_PER_SECOND);
        let left = *self.since.get_or_insert(now) + duration - now;
        if left > 0.0 {
            let area = Area::new(Id::unique("toast")).order(Order::Tooltip).interactable(false).default_width(600.0);
            area.anchor(Align2::CENTER_BOTTOM, [0.0, -24.0]).show(context, |ui| {
                ui.set_max_width(600.0);
                theme::dialog_frame().fill(theme::control()).inner_margin(12).show(ui, |ui| {
                    let label = ui.label(&self.text);
                    context.accesskit_node_builder(label.id, |node| node.set_live(egui::accesskit::Live::Polite));
                });
            });
            context.request_repaint_after_secs(left as f32);
        }
        left > 0.0
    }
}
