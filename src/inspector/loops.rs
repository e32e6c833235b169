//! Which loop the panels show, when there are workers.

use egui::{Button, Direction, Popup, Rect, RichText, Ui};

use super::pass::Pass;
use super::view::View;
use super::{theme, widgets};
use crate::language::{t, tr};
use crate::trace::{LoopId, SiteId, StepNumber};

/// More than this go in a menu.
const MOST_TABS: usize = 3;

struct Tab {
    id: LoopId,
    name: SiteId,
    is_busy: bool,
}

#[derive(Default)]
pub struct Loops {
    chosen: LoopId,
    shown: LoopId,
    /// The step that was last followed to its loop. The user is then free to look at another.
    followed: Option<StepNumber>,
    tabs: Vec<Tab>,
}

impl Loops {
    /// Puts the chosen loop's snapshot in the view. Returns whether that is another loop than before.
    pub fn choose(&mut self, view: &mut View) -> bool {
        let step = view.playhead.step;
        if std::mem::replace(&mut self.followed, step.map(|step| step.number)) != self.followed {
            self.chosen = step.map_or(self.chosen, |step| step.record.loop_id);
        }
        let all = [&view.snapshot].into_iter().chain(&view.snapshot.workers);
        self.tabs = all.map(|it| Tab { id: it.id, name: it.name, is_busy: view.is_held(it) }).collect();
        if let Some(index) = view.snapshot.workers.iter().position(|worker| worker.id == self.chosen) {
            let worker = view.snapshot.workers.remove(index);
            let page = std::mem::replace(&mut view.snapshot, worker);
            // A step's sentence is about its own loop, whichever is on show.
            view.snapshot.workers = page.workers.iter().cloned().chain([page.clone()]).collect();
        }
        std::mem::replace(&mut self.shown, view.snapshot.id) != view.snapshot.id
    }

    pub fn show_next(&mut self) {
        self.chosen = self.tabs.iter().map(|tab| tab.id).find(|&id| id > self.shown).unwrap_or(LoopId::PAGE);
    }

    pub fn height(&self) -> f32 {
        if self.tabs.len() > 1 { 26.0 } else { 0.0 }
    }

    pub fn show(&mut self, ui: &mut Ui, rect: Rect, pass: &Pass) {
        if self.tabs.len() < 2 {
            return;
        }
        let title = |tab: &Tab| match (tab.id, self.tabs.len()) {
            (LoopId::PAGE, _) => t("Main").into(),
            (_, 2) => pass.view.trace.site(tab.name).name.to_string(),
            (id, _) => format!("{} {}", id.0, pass.view.trace.site(tab.name).name),
        };
        let mut chosen = None;
        let mut show_tab = |ui: &mut Ui, tab: &Tab, width: f32| {
            let text = RichText::new(title(tab)).color(if tab.is_busy { theme::task() } else { theme::text() });
            let button = ui.add_sized([width, 20.0], Button::new(text).truncate().selected(tab.id == self.shown));
            let about = if tab.is_busy { t("This loop is running a task.") } else { t("Show this loop (Ctrl+J)") };
            chosen = chosen.or(button.on_hover_text(about).clicked().then_some(tab.id));
        };
        let mut bar = widgets::button_bar(ui, "loops", rect, Direction::LeftToRight);
        bar.spacing_mut().item_spacing.x = 4.0;
        if self.tabs.len() <= MOST_TABS {
            self.tabs
                .iter()
                .for_each(|tab| show_tab(&mut bar, tab, (rect.width() + 4.0) / self.tabs.len() as f32 - 4.0));
        } else {
            let shown = self.tabs.iter().find(|tab| tab.id == self.shown).map(title).unwrap_or_default();
            let button = widgets::menu_button(
                &mut bar,
                &tr!("{}, of {} loops", format!("{shown:.12}"), self.tabs.len()),
                rect.width(),
            );
            Popup::menu(&button).style(theme::menu_style).show(|ui| {
                egui::ScrollArea::vertical()
                    .max_height(400.0)
                    .show(ui, |ui| self.tabs.iter().for_each(|tab| show_tab(ui, tab, rect.width())));
            });
        }
        if let Some(id) = chosen {
            self.chosen = id;
            ui.ctx().request_repaint();
        }
    }
}
