//! The loop as a ring, beside the sentence that explains it.

use std::f32::consts::TAU;

use egui::text::LayoutJob;
use egui::{Align2, Color32, Pos2, Rect, Stroke, TextFormat, Ui, Vec2, vec2};

use super::queues::NODE_PHASES;
use super::rates::Rates;
use super::sentence::Sentence;
use super::view::View;
use super::{theme, widgets};
use crate::explain::{self, words};
use crate::language::{t, tr};
use crate::trace::{LoopId, Queue, RenderingStep, Snapshot, TaskSource};

pub const HEIGHT: f32 = 146.0;
const RADIUS: f32 = 50.0;
const RING_WIDTH: f32 = 140.0;
const THICKNESS: f32 = 6.0;
/// The share of a turn left bare at each end of an arc.
const GAP: f32 = 0.022;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Task,
    Microtasks,
    AnimationFrame,
    Paint,
    /// One of libuv's, by its name and the source of its tasks.
    Node(&'static str, Option<TaskSource>),
}

impl Phase {
    /// Clockwise from the top left.
    fn all(snapshot: &Snapshot) -> Vec<Self> {
        match snapshot.is_node {
            true => NODE_PHASES.map(|(name, source)| Self::Node(name, source)).into(),
            false if snapshot.id == LoopId::PAGE => {
                vec![Self::Task, Self::Microtasks, Self::AnimationFrame, Self::Paint]
            }
            false => vec![Self::Task, Self::Microtasks],
        }
    }

    fn of(snapshot: &Snapshot) -> Self {
        match snapshot.step {
            _ if snapshot.is_node => {
                let is_running = |&(_, source): &(_, Option<_>)| {
                    source.is_some() && snapshot.task().and_then(|task| task.queue) == source.map(Queue::Task)
                };
                NODE_PHASES
                    .into_iter()
                    .find(is_running)
                    .map_or(Self::Node("Process", Some(TaskSource::Process)), |(name, source)| Self::Node(name, source))
            }
            _ if snapshot.running.iter().any(|running| running.queue == Some(Queue::Microtask)) => Self::Microtasks,
            Some(RenderingStep::AnimationFrameCallbacks) => Self::AnimationFrame,
            Some(RenderingStep::StyleAndLayout | RenderingStep::Paint) => Self::Paint,
            Some(RenderingStep::Input | RenderingStep::Events) | None => Self::Task,
        }
    }

    /// Its colour, its label on the ring, and the two lines in the middle while it runs.
    fn looks(self) -> (Color32, &'static str, [&'static str; 2]) {
        match self {
            Self::Task => (theme::task(), t("task"), [t("Task"), t("then microtasks")]),
            Self::Microtasks => (theme::microtask(), t("micro"), [t("Microtasks"), t("until empty")]),
            Self::AnimationFrame => (theme::animation_frame(), "rAF", ["rAF", t("before paint")]),
            Self::Paint => (theme::rendering(), t("paint"), [t("Paint"), t("after layout")]),
            Self::Node(_, Some(TaskSource::Process)) => (theme::task(), "", [t("Outside"), t("the loop")]),
            Self::Node(name, source) => {
                (source.map_or(theme::dim(), |it| theme::color_of(Queue::Task(it))), name, [name, t("phase")])
            }
        }
    }

    fn is_flowing(self, rates: &Rates) -> bool {
        let flows = |queue| rates.of(queue).is_some();
        match self {
            Self::Task => TaskSource::ALL.into_iter().any(|it| it != TaskSource::Rendering && flows(Queue::Task(it))),
            Self::Microtasks => flows(Queue::Microtask),
            Self::AnimationFrame => flows(Queue::AnimationFrame),
            Self::Paint => flows(Queue::Task(TaskSource::Rendering)),
            Self::Node(_, source) => source.is_some_and(|source| flows(Queue::Task(source))),
        }
    }
}

/// Returns a strip of this `height` above the sentence, which it leaves free.
pub fn show(ui: &mut Ui, view: &View, rates: &Rates, sentence: &Sentence, height: f32) -> Rect {
    let rect = widgets::row(ui, HEIGHT).with_min_y(ui.min_rect().top() + 8.0);
    let (ring, card) = rect.split_left_right_at_x(rect.left() + RING_WIDTH);
    show_ring(ui, ring.center() - vec2(4.0, 0.0), view, rates);
    let (strip, card) = card.split_top_bottom_at_y(card.top() + height);
    show_sentence(ui, card, sentence, explain::left_open(&view.snapshot));
    strip
}

fn show_ring(ui: &Ui, centre: Pos2, view: &View, rates: &Rates) {
    let painter = ui.painter();
    let at = |turn: f32, radius: f32| centre + Vec2::angled((turn + 0.5) * TAU) * radius;
    let current = view.held_task().map(|_| Phase::of(&view.snapshot));
    let phases = Phase::all(&view.snapshot);
    // Labels beside a ring, and not at its corners, need more room.
    let radius = match phases.len() {
        4 => RADIUS,
        2 => RADIUS - 4.0,
        _ => RADIUS - 12.0,
    };
    let share = (phases.len() as f32).recip();
    for (index, &phase) in phases.iter().enumerate() {
        let (color, label, _) = phase.looks();
        let lit = current.map_or(view.ending.is_none() && phase.is_flowing(rates), |current| current == phase);
        let stroke = Stroke::new(THICKNESS, theme::tint(color, if lit { 1.0 } else { 0.3 }));
        let start = index as f32 * share;
        let arc: Vec<_> =
            (0..=16).map(|step| at(start + GAP + (share - 2.0 * GAP) * step as f32 / 16.0, radius)).collect();
        painter.circle_filled(arc[0], THICKNESS / 2.0, stroke.color);
        painter.add(arrowhead(arc[16], (arc[16] - arc[15]).normalized(), stroke.color));
        painter.line(arc, stroke);
        let half_size = painter.layout_no_wrap(label.into(), theme::sans(10.5), color).size() / 2.0;
        let outwards = at(start + share / 2.0, 1.0) - centre;
        let label_at = centre + outwards * (Vec2::splat(radius + 10.0) + half_size);
        painter.text(label_at, Align2::CENTER_CENTER, label, theme::sans(10.5), if lit { color } else { theme::dim() });
        if current == Some(phase) {
            painter.circle(at(start + share / 2.0, radius), 7.0, theme::text(), Stroke::new(2.0, theme::background()));
        }
    }

    let busy = tr!("{}% busy", (rates.busy * 100.0).round());
    let (color, [title, subtitle]) = match current {
        Some(phase) => (phase.looks().0, phase.looks().2),
        None if view.ending.is_some() => (theme::dim(), [t("Stopped"), ""]),
        None if view.is_still() => (theme::text(), [t("Between"), t("tasks")]),
        None if phases.iter().any(|phase| phase.is_flowing(rates)) => (theme::text(), [t("Turning"), busy.as_str()]),
        None => (theme::dim(), [t("Idle"), t("asleep")]),
    };
    painter.text(centre - vec2(0.0, 7.0), Align2::CENTER_CENTER, title, theme::bold(13.0), color);
    painter.text(centre + vec2(0.0, 9.0), Align2::CENTER_CENTER, subtitle, theme::sans(9.5), theme::dim());
}

fn arrowhead(base: Pos2, direction: Vec2, color: Color32) -> egui::Shape {
    let (base, side) = (base - direction, direction.rot90() * THICKNESS);
    egui::Shape::convex_polygon(vec![base + side, base + direction * 8.0, base - side], color, Stroke::NONE)
}

fn show_sentence(ui: &Ui, room: Rect, sentence: &Sentence, [mark, open]: [&str; 2]) {
    let padding = vec2(11.0, 8.0);
    let footnote = sentence.rule.map(|rule| match sentence.is_open {
        true => (words::capitalised(mark), theme::number()),
        false => (rule.section.into(), theme::faint()),
    });
    let footnote_height = if footnote.is_some() { 16.0 } else { 0.0 };
    let lay_out = |size: f32| {
        let line_height = (size * 1.3).round();
        let format = |font| TextFormat { line_height: Some(line_height), ..TextFormat::simple(font, theme::text()) };
        let mut job = LayoutJob::single_section(sentence.lead.clone(), format(theme::bold(size)));
        job.append(&sentence.rest, 0.0, format(theme::sans(size)));
        job.wrap.max_width = room.width() - 2.0 * padding.x;
        job.wrap.max_rows = ((room.height() - 2.0 * padding.y - footnote_height) / line_height) as usize;
        ui.painter().layout_job(job)
    };
    let galley = [12.5, 11.5].into_iter().map(lay_out).find(|galley| !galley.elided).unwrap_or_else(|| lay_out(10.5));
    let card =
        Rect::from_center_size(room.center(), vec2(room.width(), galley.size().y + footnote_height + 2.0 * padding.y));
    ui.painter().rect_filled(card, 8, theme::card());
    if let Some((text, color)) = footnote {
        widgets::text(ui, card.shrink2(padding), Align2::LEFT_BOTTOM, &text, theme::sans(10.5), color);
    }
    if galley.elided || sentence.rule.is_some() {
        widgets::explain(ui, card, || {
            let paragraphs = [
                galley.elided.then(|| format!("{}{}", sentence.lead, sentence.rest)),
                sentence.rule.map(|rule| format!("{}, {}\n{}", rule.section, rule.title, rule.url)),
                sentence.is_open.then(|| open.into()),
            ];
            paragraphs.into_iter().flatten().collect::<Vec<_>>().join("\n\n")
        });
    }
    widgets::announce(ui, card.shrink(1.0), galley.text());
    ui.painter().galley(card.min + padding, galley, theme::text());
}
