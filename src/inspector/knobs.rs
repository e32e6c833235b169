//! The knobs: ways to make the page worse off, while it runs.

use std::time::Duration;

use egui::{Button, Grid, Popup, PopupCloseBehavior, RichText, Ui};

use super::commands::Command;
use super::pass::Pass;
use super::view::{Beat, Conditions, View};
use super::{theme, widgets};
use crate::event_loop::Policy;
use crate::explain::words;
use crate::language::{t, tr};
use crate::page::Runtime;

pub fn show(ui: &mut Ui, pass: &Pass, has_network: bool, opens: bool) {
    let (view, turned) = (pass.view, turned(pass.view));
    let button = ui.scope(|ui| {
        // A knob that was left turned must not pass for the page's own fault.
        ui.visuals_mut().override_text_color =
            (!turned.is_empty() || view.conditions.rate.is_some()).then_some(theme::number());
        let brief = turned.first().filter(|_| ui.available_width() > 340.0);
        let brief = brief.map(|first| format!(" · {first}{}", if turned.len() > 1 { " …" } else { "" }));
        let rate = (ui.available_width() > 236.0 && view.runtime == Runtime::Browser)
            .then(|| format!(" · {:.0} Hz", view.pacing.hz));
        widgets::menu_button(ui, &tr!("Knobs{}{}", rate.unwrap_or_default(), brief.unwrap_or_default()), 0.0)
    });
    let button = button.inner.on_hover_text(format!("{} (F4)", summary(view, &turned)));
    widgets::open_menu_if(opens, &button);
    Popup::menu(&button).close_behavior(PopupCloseBehavior::CloseOnClickOutside).style(style).show(|ui| {
        let mut conditions = view.conditions;
        egui::Frame::NONE.inner_margin(8).show(ui, |ui| {
            Grid::new("knobs").spacing([16.0, 8.0]).show(ui, |ui| show_rows(ui, pass, &mut conditions, has_network));
        });
        pass.send((conditions != view.conditions).then_some(Command::SetConditions(conditions)));
    });
}

fn style(style: &mut egui::Style) {
    style.spacing.button_padding = egui::vec2(9.0, 4.0);
    style.spacing.item_spacing.x = 3.0;
    style.visuals.widgets.inactive.weak_bg_fill = theme::card();
    style.wrap_mode = Some(egui::TextWrapMode::Extend);
}

/// A few words for each knob that is not where it starts.
fn turned(view: &View) -> Vec<String> {
    let Conditions { knobs, repeats_long_task, is_hidden, .. } = view.conditions;
    let all = [
        is_hidden.then(|| t("hidden").into()),
        (knobs.slowdown > 1).then(|| tr!("{}× slower", knobs.slowdown)),
        repeats_long_task.then(|| t("long tasks").into()),
        (knobs.policy == Policy::Fifo).then(|| "FIFO".into()),
        (!knobs.network_delay.is_zero()).then(|| t("slow loads").into()),
        view.allows_network.then(|| t("network on").into()),
    ];
    all.into_iter().flatten().collect()
}

fn summary(view: &View, turned: &[String]) -> String {
    let beat = match view.pacing.beat {
        Beat::Vsync => t("Frames follow the display's own refreshes"),
        Beat::Timer => t("Frames follow a timer, because a rate was given or this display has no vsync"),
        Beat::VirtualClock => t("The clock is virtual: it skips every wait, so a run repeats exactly"),
    };
    if turned.is_empty() { beat.into() } else { tr!("{beat}. Turned: {}", turned.join(", "), beat) }
}

fn show_rows(ui: &mut Ui, pass: &Pass, conditions: &mut Conditions, has_network: bool) {
    let Conditions { rate, knobs, long_task, repeats_long_task, is_hidden } = conditions;
    let (millis, or_none) =
        (Duration::from_millis, |is_none: bool, text: String| if is_none { t("None").into() } else { text });
    let rates = [None, Some(30.0), Some(60.0), Some(120.0), Some(144.0)];
    let about = t("How often there is a chance to render. A higher rate leaves each frame less time.");
    knob(ui, [t("Refresh rate"), about], rate, &rates, |rate| {
        rate.map_or(t("Display").into(), |hz| format!("{hz} Hz"))
    });
    let about = t("Makes script, style and layout take so many times as long, as on a cheap phone.");
    knob(ui, [t("CPU slowdown"), about], &mut knobs.slowdown, &[1, 2, 4, 6, 20], |times| {
        or_none(times == 1, format!("{times}×"))
    });
    let about = t("The length of a task that does nothing but block the loop.");
    knob(ui, [t("Long task"), about], long_task, &[50, 100, 200, 500, 2000].map(millis), words::duration);
    ui.label("");
    ui.horizontal(|ui| {
        pass.send(widgets::command_button(
            ui,
            Button::new(t("Inject one")),
            pass.view.is_alive,
            Command::InjectLongTask,
        ));
        *repeats_long_task ^= ui.add(Button::new(t("Keep injecting")).selected(*repeats_long_task)).clicked();
    });
    ui.end_row();
    let about =
        t("Chromium puts input and overdue frames first. FIFO takes tasks strictly in the order in which they came.");
    knob(ui, [t("Scheduling"), about], &mut knobs.policy, &[Policy::Chromium, Policy::Fifo], |policy| match policy {
        Policy::Chromium => t("Chromium's").into(),
        Policy::Fifo => t("Plain FIFO").into(),
    });
    let about = t("A hidden page gets no frames, and its timers wake once a second, as in a background tab.");
    knob(ui, [t("Page"), about], is_hidden, &[false, true], |is_hidden| {
        if is_hidden { t("Hidden") } else { t("Visible") }.into()
    });
    if has_network {
        let (mut allows, about) =
            (pass.view.allows_network, t("Whether the page may use HTTP and HTTPS (Ctrl+Shift+N)."));
        knob(ui, [t("Network"), about], &mut allows, &[false, true], |allows| {
            if allows { t("On") } else { t("Off") }.into()
        });
        pass.send((allows != pass.view.allows_network).then_some(Command::ToggleNetwork));
        let about = t("Added to every load, from the page's folder as well as from the network.");
        knob(ui, [t("Network delay"), about], &mut knobs.network_delay, &[0, 100, 400, 2000].map(millis), |delay| {
            or_none(delay.is_zero(), words::duration(delay))
        });
    }
}

/// A value from the command line may be none of the `notches`, and joins them.
fn knob<T: Copy + PartialEq>(
    ui: &mut Ui,
    [name, about]: [&str; 2],
    value: &mut T,
    notches: &[T],
    text: impl Fn(T) -> String,
) {
    ui.label(RichText::new(name).color(theme::dim())).on_hover_text(about);
    ui.horizontal(|ui| {
        for notch in notches.iter().copied().chain(Some(*value).filter(|value| !notches.contains(value))) {
            if ui.add(Button::new(text(notch)).selected(notch == *value)).clicked() {
                *value = notch;
            }
        }
    });
    ui.end_row();
}
