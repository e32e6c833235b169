//! Arrows from where work was queued to where it ran.

use egui::epaint::CubicBezierShape;
use egui::{Color32, Pos2, Rect, Shape, Stroke, Ui, pos2, vec2};

use super::camera::Scale;
use super::lanes::Lanes;
use crate::inspector::theme;
use crate::time::PageTime;
use crate::trace::{LoopId, Profile, Running, Snapshot, Trace, What};

const MAX_ARROWS: usize = 4;
/// An item is queued again at most so often, as a timer is, on its way from a line to the stack.
const MAX_MOVES: usize = 3;

/// A loop, a time, and a depth in its flame chart.
type Place = (LoopId, PageTime, usize);

#[derive(Default)]
pub struct Arrows {
    /// The moment that they lead to.
    to: Option<(LoopId, PageTime)>,
    ends: Vec<[Place; 2]>,
}

impl Arrows {
    /// Finds what led to the work that was running at `moment`, link by link.
    pub fn lead_to(&mut self, moment: Option<(LoopId, PageTime)>, trace: &Trace, profile: &Profile) {
        if std::mem::replace(&mut self.to, moment) == moment {
            return;
        }
        let innermost =
            |snapshot: Snapshot, id| Some((id, *snapshot.of_loop(id).running.iter().rfind(|it| it.id.is_some())?));
        let mut running = moment.and_then(|(id, moment)| innermost(trace.snapshot_by(moment)?.0, id));
        let links = std::iter::from_fn(|| {
            let (ran_on, Running { id, started, label, .. }) = running?;
            let mut steps = trace.causes(id?).take(MAX_MOVES).filter_map(|(_, step)| trace.step(step));
            let queued = steps.find(|step| step.within.is_some())?;
            let (queued_on, queued_at) = (queued.record.loop_id, queued.record.at);
            running = trace.snapshot_at(queued.number).and_then(|snapshot| innermost(snapshot, queued_on));
            let rows_at = |id, at: PageTime| {
                profile.loops.get(&id).into_iter().flat_map(|it| &it.rows).map(move |row| row.within(at..at))
            };
            let from = rows_at(queued_on, queued_at).take_while(|slices| slices.clone().next().is_some()).count();
            let is_it = |what| matches!(what, What::Work(kind, _) if kind == label.kind);
            let to =
                rows_at(ran_on, started).position(|mut slices| slices.any(|it| it.start == started && is_it(it.what)));
            Some([(queued_on, queued_at, from.saturating_sub(1)), (ran_on, started, to.unwrap_or(0))])
        });
        self.ends = links.take(MAX_ARROWS).collect();
    }

    pub fn show(&self, ui: &Ui, scale: Scale, lanes: &Lanes) {
        let painter = ui.painter().with_clip_rect(Rect::from_x_y_ranges(scale.xs, lanes.main.expand(6.0)));
        let point = |(id, time, depth): Place| pos2(scale.x(time), lanes.y_of(id, depth));
        for (index, [from, to]) in
            self.ends.iter().map(|ends| ends.map(point)).enumerate().filter(|(_, [a, b])| a.distance(*b) > 6.0)
        {
            let (color, pull) = (
                theme::text().gamma_multiply(if index == 0 { 1.0 } else { 0.5 }),
                ((to.x - from.x) / 2.0).clamp(8.0, 40.0),
            );
            let neck: Pos2 = to - vec2(5.0, 0.0);
            let points = [from, from + vec2(pull, 8.0), neck - vec2(pull, 0.0), neck];
            for stroke in [Stroke::new(3.5, theme::background()), Stroke::new(1.3, color)] {
                painter.add(CubicBezierShape::from_points_stroke(points, false, Color32::TRANSPARENT, stroke));
            }
            painter.circle(from, 3.0, color, (1.0, theme::background()));
            painter.add(Shape::convex_polygon(
                vec![to, to + vec2(-7.0, 4.0), to + vec2(-7.0, -4.0)],
                color,
                Stroke::NONE,
            ));
        }
    }
}
