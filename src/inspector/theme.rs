//! Colours and type. Each kind of work has one colour, the same in every panel.

use std::cell::Cell;
use std::sync::Arc;

use egui::{Color32, FontData, FontDefinitions, FontFamily, FontId, Stroke, TextStyle, vec2};

use crate::document::Shade;
use crate::fonts;
use crate::language::{Language, t};
use crate::trace::{Queue, TaskSource};

thread_local! {
    /// A window's panels are all drawn on one thread.
    static SHADE: Cell<Shade> = Cell::default();
}

/// Makes a function for each colour, from its dark and its light form.
macro_rules! palette {
    ($($name:ident: $dark:literal $light:literal,)*) => {$(
        pub fn $name() -> Color32 {
            let [_, red, green, blue] = u32::to_be_bytes(if SHADE.get() == Shade::Dark { $dark } else { $light });
            Color32::from_rgb(red, green, blue)
        }
    )*};
}

palette! {
    background: 0x12151c 0xf8f9fb,
    card: 0x1a1e28 0xedeff4,
    control: 0x262b38 0xe1e4ec,
    rule: 0x282d39 0xd5d9e2,
    text: 0xe7eaf0 0x171b24,
    dim: 0x969eb0 0x4d5567,
    faint: 0x7f879a 0x636b7d,
    task: 0xf6b235 0x9b5d06,
    microtask: 0x9d75e7 0x5f2cbd,
    animation_frame: 0x43e4a1 0x055c2e,
    rendering: 0x1ea1b1 0x0a6a77,
    input: 0x4db2ff 0x2866d5,
    jank: 0xff6666 0xa9001c,
    keyword: 0xff8bb1 0xb8246a,
    string: 0xa5e082 0x39730f,
    function: 0x7cc4ff 0x1558b0,
    number: 0xffc97a 0x9a4e00,
    input_delay: 0x9ad3ff 0x073f82,
    presentation: 0x3b82bd 0x4a84c4,
}

/// An input's time, from its arrival to its frame.
pub fn input_parts() -> [(&'static str, Color32); 3] {
    [(t("input delay"), input_delay()), (t("processing"), input()), (t("presentation"), presentation())]
}

const BOLD_FAMILY: &str = "bold";

pub fn color_of(queue: Queue) -> Color32 {
    match queue {
        Queue::Task(TaskSource::UserInteraction) | Queue::AlignedInput => input(),
        Queue::Task(TaskSource::Rendering) => rendering(),
        Queue::Task(
            TaskSource::Timer
            | TaskSource::PostedMessage
            | TaskSource::Networking
            | TaskSource::DomManipulation
            | TaskSource::Navigation
            | TaskSource::Idle
            | TaskSource::Process,
        ) => task(),
        Queue::Task(TaskSource::Poll) => input(),
        Queue::Task(TaskSource::Check) => animation_frame(),
        Queue::Task(TaskSource::Close) => rendering(),
        Queue::NextTick => keyword(),
        Queue::Pool => string(),
        Queue::Microtask => microtask(),
        Queue::AnimationFrame => animation_frame(),
        Queue::Pending => dim(),
    }
}

/// A share of `color` over the background.
pub fn tint(color: Color32, share: f32) -> Color32 {
    background().lerp_to_gamma(color, share)
}

pub fn sans(size: f32) -> FontId {
    FontId::proportional(size)
}

pub fn bold(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name(BOLD_FAMILY.into()))
}

pub fn mono(size: f32) -> FontId {
    FontId::monospace(size)
}

/// For a list of choices, which light up only under the pointer.
pub fn menu_style(style: &mut egui::Style) {
    style.spacing.button_padding = vec2(9.0, 4.0);
    style.visuals.widgets.inactive.weak_bg_fill = Color32::TRANSPARENT;
}

pub fn dialog_frame() -> egui::Frame {
    egui::Frame::NONE.fill(card()).stroke((1.0, tint(text(), 0.2))).corner_radius(10).inner_margin(20)
}

pub fn install(context: &egui::Context) {
    let mut definitions = FontDefinitions::empty();
    let chinese = [("chinese", fonts::CHINESE), ("chinese bold", fonts::CHINESE_BOLD)];
    for (family, own, chinese) in [
        (FontFamily::Proportional, ("sans", fonts::SANS), chinese[0]),
        (FontFamily::Name(BOLD_FAMILY.into()), ("bold", fonts::SANS_BOLD), chinese[1]),
        (FontFamily::Monospace, ("mono", fonts::MONO), chinese[0]),
    ] {
        // Under any other language the system knows better which forms of the characters are wanted.
        let chinese = (Language::spoken() == Language::SimplifiedChinese).then_some(chinese);
        for (name, data) in [own, ("sans", fonts::SANS)].into_iter().chain(chinese) {
            definitions.font_data.insert(name.into(), Arc::new(FontData::from_static(data)));
            definitions.families.entry(family.clone()).or_default().push(name.into());
        }
    }
    context.set_fonts(definitions);
    context.add_font_provider(Arc::new(egui_system_font_provider::SystemFontProvider::new()));

    context.options_mut(|options| options.zoom_with_keyboard = false);
    set_shade(context, SHADE.get());
}

pub fn shade() -> Shade {
    SHADE.get()
}

pub fn set_shade(context: &egui::Context, shade: Shade) {
    SHADE.set(shade);
    context.set_theme(if shade == Shade::Dark { egui::Theme::Dark } else { egui::Theme::Light });
    context.global_style_mut(|style| {
        style.text_styles.insert(TextStyle::Body, sans(13.0));
        style.text_styles.insert(TextStyle::Button, sans(13.0));
        style.spacing.button_padding = vec2(11.0, 6.0);
        style.spacing.item_spacing = vec2(6.0, 0.0);
        style.spacing.scroll.dormant_handle_opacity = 0.35;
        style.spacing.scroll.fade.strength = 0.0;
        style.interaction.selectable_labels = false;
        style.visuals.extreme_bg_color = if shade == Shade::Dark { tint(Color32::BLACK, 0.3) } else { Color32::WHITE };
        style.visuals.weak_text_color = Some(dim());
        style.visuals.selection.bg_fill = tint(input(), 0.36);
        style.visuals.selection.stroke = Stroke::new(1.0, text());
        style.visuals.window_fill = control();
        style.visuals.window_stroke = Stroke::new(1.0, tint(text(), 0.2));
        let widgets = &mut style.visuals.widgets;
        widgets.noninteractive.fg_stroke.color = text();
        widgets.noninteractive.bg_stroke.color = tint(text(), 0.2);
        for (state, fill) in [
            (&mut widgets.inactive, control()),
            (&mut widgets.hovered, tint(text(), 0.2)),
            (&mut widgets.active, tint(text(), 0.28)),
            (&mut widgets.open, tint(text(), 0.2)),
        ] {
            (state.weak_bg_fill, state.bg_stroke, state.expansion) = (fill, Stroke::NONE, 0.0);
            (state.corner_radius, state.fg_stroke.color) = (6.into(), text());
        }
    });
}

#[cfg(test)]
mod tests {
    use peniko::color::{LinearSrgb, Oklab, OpaqueColor};

    use super::*;

    #[test]
    fn text_has_the_contrast_that_wcag_asks_for_in_both_shades() {
        let brightness = |color: Color32| {
            let linear = egui::Rgba::from(color);
            0.2126 * linear.r() + 0.7152 * linear.g() + 0.0722 * linear.b() + 0.05
        };
        for shade in [Shade::Dark, Shade::Light] {
            SHADE.set(shade);
            let work = [task(), microtask(), animation_frame(), rendering(), input(), jank()];
            for color in [text(), dim(), faint(), keyword(), string(), function(), number()].into_iter().chain(work) {
                for ground in [background(), card()] {
                    let ratio = brightness(color) / brightness(ground);
                    assert!(ratio.max(ratio.recip()) >= 4.5, "{color:?} on {ground:?}");
                }
            }
        }
    }

    #[test]
    fn kinds_of_work_differ_for_those_who_lack_any_one_kind_of_cone() {
        // Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
        let visions = [
            [[0.152286, 1.052583, -0.204868], [0.114503, 0.786281, 0.099216], [-0.003882, -0.048116, 1.051998]],
            [[0.367322, 0.860646, -0.227968], [0.280085, 0.672501, 0.047413], [-0.011820, 0.042940, 0.968881]],
            [[1.255528, -0.076749, -0.178779], [-0.078411, 0.930809, 0.147602], [0.004733, 0.691367, 0.303900]],
        ];
        for (shade, vision) in [Shade::Dark, Shade::Light].into_iter().flat_map(|shade| visions.map(|it| (shade, it))) {
            SHADE.set(shade);
            let seen = [task(), microtask(), animation_frame(), rendering(), input(), jank()].map(|color| {
                let [r, g, b, _] = egui::Rgba::from(color).to_array();
                let linear = vision.map(|[x, y, z]: [f32; 3]| (x * r + y * g + z * b).clamp(0.0, 1.0));
                OpaqueColor::<LinearSrgb>::new(linear).convert::<Oklab>()
            });
            for (index, color) in seen.iter().enumerate() {
                // About three times the least difference that can be noticed.
                assert!(seen[..index].iter().all(|&other| color.difference(other) > 0.065), "{shade:?} {index}");
            }
        }
    }
}
