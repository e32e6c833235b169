//! The small pieces that the panels share.

use std::sync::Arc;

use egui::text::{LayoutJob, TextWrapping};
use egui::{
    Align2, Button, Color32, CornerRadius, EventFilter, FontId, Galley, Key, Rect, Response, Role, TextFormat, Ui,
    WidgetInfo, pos2, vec2,
};

use super::commands::Command;
use super::theme;

pub const CHIP_HEIGHT: f32 = 22.0;
const CHIP_PADDING: f32 = 8.0;

/// A panel's title on the left of `rect`. Returns where it ends.
pub fn heading(ui: &Ui, rect: Rect, title: &str) -> f32 {
    let format = TextFormat { extra_letter_spacing: 0.6, ..TextFormat::simple(theme::bold(10.5), theme::dim()) };
    let mut job = LayoutJob::single_section(title.to_uppercase(), format);
    job.wrap = TextWrapping::truncate_at_width(rect.width());
    place(ui, rect, Align2::LEFT_CENTER, ui.painter().layout_job(job)).right()
}

/// Runs of text on one line, cut short with an ellipsis at `width`.
pub fn line<'a>(ui: &Ui, runs: impl IntoIterator<Item = (&'a str, FontId, Color32)>, width: f32) -> Arc<Galley> {
    let mut job = LayoutJob { wrap: TextWrapping::truncate_at_width(width), ..Default::default() };
    for (text, font, color) in runs {
        job.append(text, 0.0, TextFormat { valign: egui::Align::Center, ..TextFormat::simple(font, color) });
    }
    ui.painter().layout_job(job)
}

/// Paints laid-out text against one side of `rect`, and returns the room it took.
pub fn place(ui: &Ui, rect: Rect, align: Align2, galley: Arc<Galley>) -> Rect {
    let placed = align.align_size_within_rect(galley.size(), rect);
    announce(ui, placed, galley.text());
    ui.painter().galley(placed.min, galley, theme::text());
    placed
}

/// Gives painted text to a screen reader, if one is listening.
pub fn announce(ui: &Ui, rect: Rect, text: &str) {
    if !text.is_empty() && ui.ctx().has_accesskit_node(ui.unique_id()) {
        let id = ui.unique_id().with(("text", rect.min.x as i32, rect.min.y as i32));
        named(ui.interact(rect, id, egui::Sense::hover()), Role::Label, text);
    }
}

/// Tells a screen reader what a painted widget is.
pub fn named(response: Response, role: Role, name: &str) -> Response {
    response.widget_info(|| WidgetInfo::labeled(role, true, name));
    response
}

/// Which way the arrow keys push a widget that has the focus. They then do not move the focus.
pub fn arrow_keys(response: &Response) -> egui::Vec2 {
    if !response.has_focus() {
        return egui::Vec2::ZERO;
    }
    let filter = EventFilter { horizontal_arrows: true, vertical_arrows: true, ..Default::default() };
    response.ctx.memory_mut(|memory| memory.set_focus_lock_filter(response.id, filter));
    let presses = |key| response.ctx.input(|input| input.num_presses(key)) as f32;
    vec2(presses(Key::ArrowRight) - presses(Key::ArrowLeft), presses(Key::ArrowDown) - presses(Key::ArrowUp))
}

/// One run of text within `rect`.
pub fn text(ui: &Ui, rect: Rect, align: Align2, text: &str, font: FontId, color: Color32) -> Rect {
    place(ui, rect, align, line(ui, [(text, font, color)], rect.width()))
}

/// A piece of work: its name, then details in smaller type.
pub struct Chip {
    pub name: String,
    pub detail: String,
    pub color: Color32,
    /// It has already run, and is drawn as a trace of itself.
    pub past: bool,
}

impl Chip {
    fn galley(&self, ui: &Ui, width: f32) -> Arc<Galley> {
        let (name, detail) = if self.past { (theme::faint(), theme::faint()) } else { (theme::text(), theme::dim()) };
        let gap = if self.detail.is_empty() { "" } else { " " };
        let runs = [
            (self.name.as_str(), theme::mono(12.0), name),
            (gap, theme::mono(10.5), detail),
            (self.detail.as_str(), theme::mono(10.5), detail),
        ];
        line(ui, runs, width - 2.0 * CHIP_PADDING)
    }

    pub fn width(&self, ui: &Ui) -> f32 {
        self.galley(ui, f32::INFINITY).size().x.ceil() + 2.0 * CHIP_PADDING + 1.0
    }

    pub fn place(row: Rect, width: f32) -> Rect {
        Rect::from_min_size(pos2(row.left(), row.center().y - CHIP_HEIGHT / 2.0), vec2(width, CHIP_HEIGHT))
    }

    /// Paints it `width` wide at the left of `row`, and returns the room it took.
    pub fn paint(&self, ui: &Ui, row: Rect, width: f32) -> Rect {
        let rect = Self::place(row, width);
        let (fill, edge) = if self.past { (0.05, 0.3) } else { (0.17, 1.0) };
        ui.painter().rect_filled(rect, 4, theme::tint(self.color, fill));
        let corners = CornerRadius { nw: 4, sw: 4, ne: 0, se: 0 };
        ui.painter().rect_filled(rect.with_max_x(rect.left() + 3.0), corners, theme::tint(self.color, edge));
        place(ui, rect.with_min_x(rect.left() + CHIP_PADDING + 1.0), Align2::LEFT_CENTER, self.galley(ui, width));
        rect
    }
}

/// Takes the next row of a panel.
pub fn row(ui: &mut Ui, height: f32) -> Rect {
    ui.allocate_space(vec2(ui.available_width(), height)).1
}

/// Explains `rect` when the pointer rests on it.
pub fn explain(ui: &Ui, rect: Rect, explanation: impl FnOnce() -> String) {
    let id = ui.unique_id().with((rect.min.x as i32, rect.min.y as i32));
    ui.interact(rect, id, egui::Sense::hover()).on_hover_ui(|ui| {
        ui.set_max_width(300.0);
        ui.label(explanation());
    });
}

/// Lets `rect` be clicked, or reached with Tab. It is outlined meanwhile.
pub fn clickable(ui: &Ui, rect: Rect, name: &str) -> Response {
    let id = ui.unique_id().with(("click", rect.min.x as i32, rect.min.y as i32));
    let response = ui.interact(rect, id, egui::Sense::click()).on_hover_cursor(egui::CursorIcon::PointingHand);
    if response.hovered() || response.has_focus() {
        ui.painter().rect_stroke(rect, 4, (1.0, theme::tint(theme::text(), 0.5)), egui::StrokeKind::Inside);
    }
    named(response, Role::Button, name)
}

/// Gives the command if the button was pressed. Its tooltip names its key.
pub fn command_button(ui: &mut Ui, button: Button, is_enabled: bool, command: Command) -> Option<Command> {
    let is_wordless = button.atoms().text().is_none_or(|text| !text.contains(char::is_alphabetic));
    let mut response = ui.add_enabled(is_enabled, button);
    if let Some(shortcut) = command.shortcut().filter(|_| is_wordless) {
        response = response.accessible_name((shortcut.purpose)());
    }
    let hint = command.shortcut().map(|shortcut| format!("{} ({})", (shortcut.purpose)(), shortcut.chords.join(", ")));
    hint.into_iter().fold(response, Response::on_hover_text).clicked().then_some(command)
}

/// The button that the user is most likely to want next.
pub fn primary_button(text: &str) -> Button<'static> {
    Button::new(egui::RichText::new(text).color(theme::background())).fill(theme::input())
}

/// A button with an arrow that says that it opens a menu.
pub fn menu_button(ui: &mut Ui, text: &str, least_width: f32) -> Response {
    let arrow = egui::RichText::new("▼").size(8.0).color(theme::dim());
    ui.add(Button::new(text).right_text(arrow).min_size(vec2(least_width, 0.0))).accessible_name(text)
}

/// Opens a button's menu as its key does, with the button in focus.
pub fn open_menu_if(opens: bool, button: &Response) {
    if opens {
        egui::Popup::open_id(&button.ctx, egui::Popup::default_response_id(button));
        button.request_focus();
    }
}

/// A place for small buttons, laid out from one side of `rect`.
pub fn button_bar(ui: &mut Ui, name: &str, rect: Rect, from: egui::Direction) -> Ui {
    let layout = egui::Layout::from_main_dir_and_cross_align(from, egui::Align::Center);
    let mut bar = ui.new_child(egui::UiBuilder::new().id_salt(name).max_rect(rect).layout(layout));
    bar.spacing_mut().button_padding = vec2(8.0, 3.0);
    bar.style_mut().text_styles.insert(egui::TextStyle::Button, theme::sans(12.0));
    bar
}

/// Gives the command if it was chosen. Its key is shown beside it.
pub fn menu_entry(ui: &mut Ui, text: &str, command: Command) -> Option<Command> {
    let chord = command.shortcut().map_or("", |shortcut| shortcut.chords[0]);
    ui.add(Button::new(text).shortcut_text(chord)).clicked().then_some(command)
}

/// Gives a text field the focus, with these characters selected.
pub fn focus_field(context: &egui::Context, id: egui::Id, selected: std::ops::Range<usize>) {
    let mut state = egui::TextEdit::load_state(context, id).unwrap_or_default();
    let [start, end] = [selected.start, selected.end].map(egui::text::CCursor::new);
    state.cursor.set_char_range(Some(egui::text::CCursorRange::two(start, end)));
    state.store(context, id);
    context.memory_mut(|memory| memory.request_focus(id));
}
