//! The panel along the bottom: the steps, and under them the timeline or the figures.

use std::time::Duration;

use egui::{Align2, Button, Direction, RichText, Ui, UiBuilder};

use super::commands::{Command, PanelCommand};
use super::layout::MARGIN;
use super::pass::Pass;
use super::timeline::Timeline;
use super::{figures, headline, page_frame, scrubber, theme, widgets};
use crate::explain;
use crate::language::{t, tr};
use crate::page::Pace;
use crate::trace::{Culprit, Jank, LONG_TASK};

const HEADING_HEIGHT: f32 = 28.0;
const LABEL_WIDTH: f32 = 96.0;
/// The badge outlasts the jank by this long, so that it can be read and clicked.
const BADGE_DURATION: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tab {
    #[default]
    Timeline,
    Figures,
}

impl Tab {
    pub fn other(self) -> Self {
        if self == Self::Timeline { Self::Figures } else { Self::Timeline }
    }
}

pub fn show(ui: &mut Ui, pass: &Pass, tab: &mut Tab, timeline: &mut Timeline) {
    let rect = ui.max_rect().shrink2([MARGIN, 0.0].into());
    let rect = rect.with_min_y(rect.top() + 4.0).with_max_y(rect.bottom() - 5.0);
    let (heading, rect) = rect.split_top_bottom_at_y(rect.top() + HEADING_HEIGHT);
    let (steps, body) = rect.split_top_bottom_at_y(rect.top() + scrubber::HEIGHT);
    show_heading(ui, heading, pass, *tab, timeline);
    scrubber::show(ui, steps, LABEL_WIDTH, pass);
    match tab {
        Tab::Timeline => timeline.show(ui, body, LABEL_WIDTH, pass),
        Tab::Figures => {
            if let Some(jank) =
                figures::show(&mut ui.new_child(UiBuilder::new().id_salt("figures").max_rect(body)), pass)
            {
                timeline.pick(jank, pass);
                *tab = Tab::Timeline;
            }
        }
    }
}

/// The late frame that is selected, under way or just over.
fn find_badge_jank(ui: &Ui, pass: &Pass, timeline: &Timeline) -> Option<Jank> {
    if let Some(&selected) = timeline.diagnosed(pass) {
        return Some(selected);
    }
    let recent = timeline.previous_jank(None).filter(|jank| {
        let end = jank.frame.on_display().map_or(jank.frame.ended, |span| span.end);
        pass.view.present - end < BADGE_DURATION
    });
    if recent.is_some() && !pass.view.is_still() {
        ui.ctx().request_repaint_after(BADGE_DURATION / 8);
    }
    let in_progress = pass.figures.jank_under_way.filter(|jank| jank.frame.took >= LONG_TASK);
    recent.or(in_progress.filter(|jank| jank.diagnosis.culprit != Culprit::NotThePage))
}

fn show_heading(ui: &mut Ui, rect: egui::Rect, pass: &Pass, tab: Tab, timeline: &mut Timeline) {
    let view = pass.view;
    let mut left = widgets::button_bar(ui, "tabs", rect, Direction::LeftToRight);
    for (each, name) in [(Tab::Timeline, t("Timeline")), (Tab::Figures, t("Figures"))] {
        let command = widgets::command_button(
            &mut left,
            Button::new(name).selected(each == tab),
            true,
            Command::Panel(PanelCommand::SwitchTab),
        );
        pass.send(command.filter(|_| each != tab));
    }
    if let Some(jank) = find_badge_jank(ui, pass, timeline) {
        let room = rect.with_min_x(left.min_rect().right() + 12.0).with_max_x(rect.center().x);
        left = widgets::button_bar(ui, "jank", room, Direction::LeftToRight);
        let text = RichText::new(format!("▲ {}", explain::jank_in_brief(&jank, pass.names))).color(theme::jank());
        let button = left.add(Button::new(text).truncate().fill(theme::tint(theme::jank(), 0.14)));
        let about = |ui: &mut Ui| {
            _ = ui.label(tr!("{}\n\nClick to go back to it (Ctrl+D).", explain::why_late(&jank, pass.names)))
        };
        if button.on_hover_ui(about).clicked() {
            timeline.pick(jank, pass);
        }
    }
    let mut right = widgets::button_bar(ui, "live", rect, Direction::RightToLeft);
    let is_live = timeline.is_following() && !view.playhead.is_in_the_past && view.playhead.pace != Pace::Paused;
    let (text, about) = match timeline.is_held() {
        true => (t("Held"), t("The timeline stands still while the pointer is on it.")),
        false => (if view.is_alive { t("Live") } else { t("End") }, t("The timeline follows the present.")),
    };
    let button = match is_live {
        true => Button::new(RichText::new(text).color(theme::dim())).fill(theme::background()),
        false => widgets::primary_button(if view.is_alive { t("Go live") } else { t("To the end") }),
    };
    let button = right.add(button.min_size([58.0, 0.0].into())).on_hover_text(if is_live {
        about
    } else {
        t("Go back to live (Ctrl+L)")
    });
    pass.send(button.clicked().then_some(Command::GoLive));
    let room = rect.with_min_x(left.min_rect().right() + 12.0).with_max_x(button.rect.left() - 12.0);
    let fps = if view.ending.is_some() && !view.playhead.is_in_the_past {
        pass.figures.fps
    } else {
        Some(page_frame::measure_frame_rate(ui, view.trace, view.snapshot.now, view.is_still()))
    };
    let figures = headline::of(pass.figures, fps);
    headline::show(
        ui,
        room,
        Align2::RIGHT_CENTER,
        if view.snapshot.is_node { &figures[headline::LONG_TASKS] } else { &figures },
    );
}
