//! The bar across the top.

use egui::{Align, Button, Popup, RichText, Ui, vec2};

use super::commands::{Command, Menu, PanelCommand};
use super::layout::{MARGIN, Panel, Splits};
use super::pass::Pass;
use super::{file_menu, knobs, theme, widgets};
use crate::document::{Desk, Direction};
use crate::explain::words;
use crate::language::{t, tr};
use crate::page::{Pace, Speed};
use crate::trace::Grain;

/// Below this width the name is left out.
const ROOM_FOR_NAME: f32 = 1240.0;
const GROUP_GAP: f32 = 12.0;

pub fn show(ui: &mut Ui, pass: &Pass, desk: Option<&Desk>, splits: Splits, opens: Option<Menu>) {
    let width = ui.max_rect().width();
    ui.with_layout(egui::Layout::left_to_right(Align::Center), |ui| {
        ui.add_space(MARGIN);
        if width >= ROOM_FOR_NAME {
            ui.label(RichText::new("loopscope").font(theme::bold(15.0)).color(theme::text()));
            ui.add_space(GROUP_GAP);
        }
        match splits.is_presenting {
            true => show_panel_menu(ui, pass, splits, opens == Some(Menu::File)),
            false => file_menu::show(ui, pass, desk, opens == Some(Menu::File)),
        }
        ui.add_space(GROUP_GAP);
        show_running(ui, pass);
        ui.add_space(GROUP_GAP);
        show_stepping(ui, pass);
        ui.add_space(GROUP_GAP);
        show_speed(ui, pass);
        ui.with_layout(egui::Layout::right_to_left(Align::Center), |ui| {
            ui.add_space(MARGIN);
            knobs::show(ui, pass, desk.is_some(), opens == Some(Menu::Knobs));
            if desk.is_some() {
                show_runtime(ui, pass);
            }
            if width >= ROOM_FOR_NAME {
                pass.send(widgets::command_button(
                    ui,
                    Button::new(t("Present")),
                    true,
                    Command::Panel(PanelCommand::Present),
                ));
            }
        });
    });
}

fn show_panel_menu(ui: &mut Ui, pass: &Pass, splits: Splits, opens: bool) {
    let button = widgets::menu_button(ui, t("Show"), 0.0);
    widgets::open_menu_if(opens, &button);
    Popup::menu(&button).style(theme::menu_style).width(260.0).show(|ui| {
        for (name, panel) in [
            (t("Lesson and code"), Panel::Source),
            (t("Stack and queues"), Panel::Loop),
            (t("Timeline"), Panel::Timeline),
        ] {
            let entry =
                ui.add(Button::new(name).shortcut_text(if splits.shows(panel) { t("shown") } else { t("hidden") }));
            pass.send(entry.clicked().then_some(Command::Panel(PanelCommand::Toggle(panel))));
        }
        ui.separator();
        pass.send(widgets::menu_entry(ui, t("Stop presenting"), Command::Panel(PanelCommand::Present)));
    });
}

fn show_running(ui: &mut Ui, pass: &Pass) {
    let view = pass.view;
    let button = |text: &str, is_next: bool| match is_next {
        true => widgets::primary_button(text),
        false => Button::new(text),
    };
    pass.send(widgets::command_button(ui, button(t("▶ Run"), view.ending.is_some()), true, Command::Run));
    let is_paused = view.playhead.pace == Pace::Paused && view.ending.is_none();
    let pause = button(if is_paused { t("Resume") } else { t("Pause") }, is_paused).min_size(vec2(74.0, 0.0));
    pass.send(widgets::command_button(ui, pause, view.ending.is_none(), Command::TogglePause));
    pass.send(widgets::command_button(ui, Button::new(t("■ Stop")), view.is_alive, Command::Stop));
}

fn show_stepping(ui: &mut Ui, pass: &Pass) {
    let playhead = &pass.view.playhead;
    ui.label(RichText::new(t("Step")).color(theme::dim()));
    let has_past = playhead.step.is_none_or(|step| step.number > playhead.kept.start);
    pass.send(widgets::command_button(
        ui,
        Button::new(t("◀ Back")),
        has_past,
        Command::Step(Direction::Back, Grain::Line),
    ));
    let goes_back = ui.input(|input| input.modifiers.shift);
    let direction = if goes_back { Direction::Back } else { Direction::Forward };
    let grains = [
        (t("Line"), Grain::Line),
        (t("Callback"), Grain::Callback),
        (t("Task"), Grain::Task),
        (t("Frame"), Grain::Frame),
    ];
    for (name, grain) in grains {
        let is_possible = if goes_back { has_past } else { pass.view.ending.is_none() };
        pass.send(widgets::command_button(ui, Button::new(name), is_possible, Command::Step(direction, grain)));
    }
}

fn show_runtime(ui: &mut Ui, pass: &Pass) {
    let button =
        widgets::menu_button(ui, pass.view.runtime.name(), 0.0).on_hover_text(t("Whose event loop runs the program"));
    Popup::menu(&button).style(theme::menu_style).width(320.0).show(|ui| {
        let switch = tr!("Switch to {}", pass.view.runtime.other().name());
        for (text, command) in
            [(switch.as_str(), Command::SwitchRuntime), (t("Run under both, and compare"), Command::CompareRuntimes)]
        {
            pass.send(widgets::menu_entry(ui, text, command));
        }
    });
}

fn show_speed(ui: &mut Ui, pass: &Pass) {
    let current = pass.view.playhead.speed;
    let button = match ui.max_rect().width() < ROOM_FOR_NAME {
        true => widgets::menu_button(ui, &current.to_string(), 76.0),
        false => widgets::menu_button(ui, &tr!("Speed {current}", current), 126.0),
    };
    Popup::menu(&button.on_hover_text(t("Slow motion (Ctrl+[ and Ctrl+])"))).style(theme::menu_style).show(|ui| {
        for speed in Speed::NOTCHES {
            let about = match speed.gap() {
                _ if speed == Speed::REAL => t("real time").into(),
                gap if gap.as_millis() < 100 => String::new(),
                gap => tr!("a step every {}", words::duration(gap)),
            };
            if ui.add(Button::new(speed.to_string()).shortcut_text(about).selected(speed == current)).clicked() {
                pass.send(Command::SetSpeed(speed));
            }
        }
    });
}
