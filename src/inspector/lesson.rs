//! The card above the editor: a lesson's question, its answer, and the way to the others.

use egui::{Button, Direction, Frame, Margin, Popup, RichText, ScrollArea, Ui};

use super::commands::{Command, LessonCommand, PanelCommand};
use super::layout::MARGIN;
use super::pass::Pass;
use super::view::Showing;
use super::{theme, widgets};
use crate::course::Place;
use crate::document::Direction::{Back, Forward};
use crate::document::is_script;
use crate::language::t;

const ROW_HEIGHT: f32 = 24.0;

/// Returns where it ends. With no lesson there is no card, and asking for the list `opens` the first.
pub fn show(ui: &mut Ui, pass: &Pass, shows_answer: bool, opens: bool) -> f32 {
    let Some(place) = pass.view.place else {
        pass.send(opens.then_some(Command::Lesson(LessonCommand::Open(0))));
        return ui.max_rect().top();
    };
    let outer = Margin { left: MARGIN as i8 - 6, right: MARGIN as i8 - 6, top: 8, bottom: 0 };
    let (words, most) = (&place.lesson.words, ui.available_height() * 0.6 - 3.0 * ROW_HEIGHT);
    let card = Frame::NONE.fill(theme::card()).corner_radius(8).inner_margin(8).outer_margin(outer).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 5.0;
        show_navigation(ui, pass, place, opens);
        ScrollArea::vertical().max_height(most).show(ui, |ui| {
            ui.label(RichText::new(&words.question).font(theme::bold(13.5)));
            match shows_answer {
                true => ui.label(&words.explanation),
                false => ui.label(RichText::new(&words.exercise).color(theme::dim())),
            };
        });
        show_choices(ui, pass, place, shows_answer);
    });
    card.response.rect.bottom()
}

fn show_navigation(ui: &mut Ui, pass: &Pass, Place { index, lesson, .. }: Place, opens: bool) {
    let (row, lessons) = (widgets::row(ui, ROW_HEIGHT), &pass.view.course.lessons);
    let mut arrows = widgets::button_bar(ui, "arrows", row, Direction::RightToLeft);
    for (arrow, direction, is_possible) in [("▶", Forward, index + 1 < lessons.len()), ("◀", Back, index > 0)] {
        pass.send(widgets::command_button(
            &mut arrows,
            Button::new(arrow),
            is_possible,
            Command::Lesson(LessonCommand::Turn(direction)),
        ));
    }
    let room = row.with_max_x(arrows.min_rect().left() - 6.0);
    let mut bar = widgets::button_bar(ui, "lessons", room, Direction::LeftToRight);
    bar.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
    let button = widgets::menu_button(&mut bar, &format!("{} · {}", index + 1, lesson.words.title), room.width());
    widgets::open_menu_if(opens, &button);
    Popup::menu(&button.on_hover_text(t("List the lessons (Ctrl+M)"))).style(theme::menu_style).width(340.0).show(
        |ui| {
            let height = ui.ctx().content_rect().height() - row.bottom() - 30.0;
            ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
                for (number, other) in lessons.iter().enumerate() {
                    if number == 0 || lessons[number - 1].part() != other.part() {
                        let heading = widgets::row(ui, 26.0).shrink2([9.0, 0.0].into());
                        widgets::heading(ui, heading, &other.part());
                    }
                    let entry = Button::new(format!("{} · {}", number + 1, other.words.title)).truncate();
                    let entry = ui.add(entry.selected(number == index)).on_hover_text(&other.words.question);
                    if entry.gained_focus() {
                        entry.scroll_to_me(None);
                    }
                    pass.send(entry.clicked().then_some(Command::Lesson(LessonCommand::Open(number))));
                }
            });
        },
    );
}

fn show_choices(ui: &mut Ui, pass: &Pass, Place { lesson, variant, .. }: Place, shows_answer: bool) {
    let row = widgets::row(ui, ROW_HEIGHT);
    let mut bar = widgets::button_bar(ui, "choices", row, Direction::LeftToRight);
    (bar.spacing_mut().item_spacing.x, bar.spacing_mut().button_padding.x) = (4.0, 6.0);
    pass.send(widgets::command_button(
        &mut bar,
        Button::new(t("Answer")).selected(shows_answer),
        true,
        Command::Panel(PanelCommand::Explain),
    ));
    if lesson.has_fix() {
        let current = Showing::of(variant, pass.view.other.is_some());
        let both = if row.width() < 260.0 { t("Both") } else { t("Side by side") };
        bar.add_space(6.0);
        for (name, showing) in [(t("Janky"), Showing::Janky), (t("Fixed"), Showing::Fixed), (both, Showing::SideBySide)]
        {
            let button =
                bar.add(Button::new(name).selected(showing == current)).on_hover_text(t("Ctrl+U goes to the next"));
            pass.send(button.clicked().then_some(Command::Lesson(LessonCommand::Show(showing))));
        }
    } else if is_script(&pass.view.source.file) {
        pass.send(widgets::command_button(
            &mut bar,
            Button::new(t("Predict")),
            true,
            Command::Lesson(LessonCommand::Predict),
        ));
    }
}
