//! Answers a click on waiting work or on a console line with where it came from.

use egui::{Button, Id, Popup, PopupCloseBehavior, Rect, RichText, Ui};

use super::commands::Command;
use super::pass::{Pass, Subject};
use super::theme;
use crate::explain::{self, Names, words};
use crate::language::{t, tr};
use crate::trace::{Position, StepNumber};

const MAX_LINKS: usize = 6;

struct Link {
    text: String,
    step: Option<StepNumber>,
}

pub struct Origin {
    /// The line that queued or printed it.
    pub position: Option<Position>,
    links: Vec<Link>,
    anchor: Rect,
    /// The click that opens it must not close it.
    is_new: bool,
}

impl Origin {
    pub fn of(subject: Subject, anchor: Rect, names: Names) -> Self {
        let (position, first, id) = match subject {
            Subject::Work(label, id) => {
                let text = explain::provenance(label, names);
                let unrecorded = id.is_none_or(|id| names.trace.causes(id).next().is_none());
                (names.position(label), unrecorded.then_some(Link { text, step: None }), id)
            }
            Subject::Printed(line) => {
                let site = names.trace.site(line.site);
                let place = site.position.as_ref().map(|at| tr!(" by {}", names.place(at))).unwrap_or_default();
                let work = line.printed_by.map(|by| tr!(", in {}", names.work(by.label))).unwrap_or_default();
                let link = Link { text: tr!("printed{place}{work}", place, work), step: Some(line.step) };
                (site.position, Some(link), line.printed_by.and_then(|running| running.id))
            }
        };
        let causes = id.into_iter().flat_map(|id| explain::chain(id, names.trace));
        let causes = causes.map(|(label, step)| Link { text: explain::provenance(label, names), step: Some(step) });
        Self { position, links: first.into_iter().chain(causes).take(MAX_LINKS).collect(), anchor, is_new: true }
    }

    /// Returns whether it is still open.
    pub fn show(&mut self, ui: &Ui, pass: &Pass) -> bool {
        let is_new = std::mem::take(&mut self.is_new);
        let closes = if is_new { PopupCloseBehavior::IgnoreClicks } else { PopupCloseBehavior::CloseOnClick };
        let mut is_open = true;
        let popup = Popup::new(Id::unique("origin"), ui.ctx().clone(), self.anchor, ui.layer_id());
        popup.open_bool(&mut is_open).close_behavior(closes).gap(3.0).style(theme::menu_style).show(|ui| {
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
            for (index, Link { text, step }) in self.links.iter().enumerate() {
                let text = if index == 0 { words::capitalised(text) } else { format!("↑ {text}") };
                let step = step.filter(|step| pass.view.playhead.kept.contains(step));
                if ui.add_enabled(step.is_some(), Button::new(text)).clicked() {
                    pass.send(step.map(Command::Seek));
                }
            }
            if self.links.iter().any(|link| link.step.is_some()) {
                ui.horizontal(|ui| {
                    ui.add_space(ui.spacing().button_padding.x);
                    ui.label(RichText::new(t("Choose one to go back to that step.")).size(11.0).color(theme::dim()));
                });
            }
        });
        is_open
    }
}
