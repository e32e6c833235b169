//! Work on its way from the line that queued it to its queue, and from there to the stack.

use egui::{Id, LayerId, Order, Rect, Ui, UiBuilder};

use super::pass::{Pass, Spot};
use super::view::View;
use super::widgets::Chip;
use super::{queues, theme};
use crate::page::Pace;
use crate::trace::{Event, Label, Queue, StepNumber};

const LONGEST_FLIGHT: f32 = 0.45;
/// The eye could not follow a quicker one.
const SHORTEST_FLIGHT: f32 = 0.08;

#[derive(Clone, Copy)]
struct Flight {
    label: Label,
    queue: Queue,
    /// With none, it comes from the line that queued it.
    from: Option<Spot>,
    to: Spot,
    began: f64,
    lasts: f32,
}

#[derive(Default)]
pub struct Travel {
    shown: Option<StepNumber>,
    flight: Option<Flight>,
}

impl Travel {
    /// Returns where work is on its way to.
    pub fn update(&mut self, view: &View, now: f64) -> Option<Spot> {
        let (playhead, number) = (&view.playhead, view.playhead.step.map(|step| step.number));
        if number != self.shown {
            let gap = if playhead.pace == Pace::Running { playhead.speed.gap().as_secs_f32() } else { f32::INFINITY };
            let lasts = (gap * 0.7).min(LONGEST_FLIGHT);
            let goes_forward = self.shown.is_some() && number > self.shown && lasts >= SHORTEST_FLIGHT;
            let flight = |(label, queue, from, to)| Flight { label, queue, from, to, began: now, lasts };
            (self.shown, self.flight) = (number, route(view).filter(|_| goes_forward).map(flight));
        }
        self.flight.take_if(|flight| now >= flight.began + f64::from(flight.lasts));
        self.flight.map(|flight| flight.to)
    }

    pub fn show(&self, ui: &mut Ui, pass: &Pass, rect_of_origin: impl FnOnce(Label) -> Option<Rect>) {
        let Some(Flight { label, queue, from, to, began, lasts }) = self.flight else { return };
        ui.ctx().request_repaint();
        let spots = pass.spots.borrow();
        // An item that is far back in its queue has no place of its own.
        let to = spots.get(&to).or_else(|| spots.get(&Spot::Row(queue)));
        let from = from.map_or_else(|| rect_of_origin(label), |from| spots.get(&from).copied());
        let Some((from, &to)) = from.zip(to) else { return };
        let progress =
            egui::emath::easing::cubic_in_out(((ui.input(|input| input.time) - began) as f32 / lasts).min(1.0));
        let above = ui.new_child(UiBuilder::new().layer_id(LayerId::new(Order::Foreground, Id::unique("travel"))));
        let chip = Chip { color: theme::color_of(queue), ..queues::chip_of(label, pass.names) };
        let row = from.lerp_towards(&to, progress);
        chip.paint(&above, row, egui::lerp(chip.width(ui)..=to.width().min(chip.width(ui)), progress));
    }
}

fn route(view: &View) -> Option<(Label, Queue, Option<Spot>, Spot)> {
    let is_between_tasks = view.snapshot.task().is_none();
    Some(match view.playhead.step?.record.event {
        Event::Queued { queue, item } if is_between_tasks => {
            item.cause.of(item.id)?;
            (item.label, queue, Some(Spot::Row(Queue::Pending)), Spot::Item(item.id))
        }
        Event::Queued { queue, item } => {
            view.trace.site(item.label.origin).position?;
            (item.label, queue, None, Spot::Item(item.id))
        }
        Event::TimerSet { item, .. } => (item.label, Queue::Pending, None, Spot::Item(item.id)),
        Event::Started { queue, label, .. } => (label, queue, Some(Spot::Row(queue)), Spot::Stack),
        _ => return None,
    })
}
