//! The timeline: frames and the work behind them on one axis of time, to zoom and to click on.

mod arrows;
mod camera;
mod chart;
mod frames;
mod hover;
mod lanes;
mod ruler;
mod story;
mod work;

use std::ops::Range;

use egui::{Align2, CursorIcon, Id, Rangef, Rect, Response, Role, Sense, Shape, StrokeKind, Ui, pos2};

use super::commands::{Command, Zoom};
use super::pass::Pass;
use super::{theme, widgets};
use crate::explain::words;
use crate::language::{t, tr};
use crate::time::PageTime;
use crate::trace::{Culprit, Jank, LoopId};
use arrows::Arrows;
use camera::{Camera, Scale};
use chart::{Chart, Hit};
use hover::Hover;
use lanes::{Lanes, Track};
use story::Story;

/// So many points of the wheel double the scale.
const WHEEL_TO_DOUBLE: f64 = 70.0;

#[derive(Default)]
pub struct Timeline {
    story: Story,
    camera: Camera,
    /// The scale as last drawn.
    scale: Option<Scale>,
    /// What there was to show when the pointer came. It stands still so that it can be pointed at.
    held: Option<Range<PageTime>>,
    /// Where a drag along the ruler began, and where it has got to.
    selection: Option<[PageTime; 2]>,
    /// The late frame that was last picked.
    picked: Option<Jank>,
    playhead: Option<PageTime>,
    was_in_the_past: bool,
    rows_scrolled: f32,
    arrows: Arrows,
    hover: Hover,
}

impl Timeline {
    pub fn follow_present(&mut self) {
        (self.camera, self.selection, self.picked, self.rows_scrolled) = Default::default();
    }

    pub fn is_following(&self) -> bool {
        self.camera.is_as_it_began()
    }

    pub fn is_held(&self) -> bool {
        self.held.as_ref().is_some_and(|held| held.end < self.story.whole.end) && self.camera.is_following()
    }

    pub fn zoom(&mut self, zoom: Zoom) {
        if let Some(scale) = self.scale {
            let at = self.playhead.map(|time| scale.x(time)).filter(|&x| scale.xs.contains(x));
            self.camera.zoom(scale, if zoom == Zoom::In { 2.0 } else { 0.5 }, at);
            self.scale = Some(self.camera.scale(scale.xs, &self.story.whole));
        }
    }

    /// The selection, or with none what is in view, as far as its steps are kept.
    pub fn span(&self) -> Range<PageTime> {
        let (kept, selection) = (&self.story.profile.span, self.selection.map(|[a, b]| a.min(b)..a.max(b)));
        let span = selection.or(self.scale.map(Scale::span)).unwrap_or(kept.clone());
        let end = span.end.min(self.story.whole.end).max(kept.start);
        span.start.clamp(kept.start, end)..end
    }

    /// The late frame whose cause the panels are showing.
    pub fn diagnosed(&self, pass: &Pass) -> Option<&Jank> {
        self.picked
            .as_ref()
            .filter(|it| pass.view.playhead.is_in_the_past && pass.view.snapshot.now == it.diagnosis.during)
    }

    /// The page's latest late frame, or the one before that which is being shown.
    pub fn previous_jank(&self, before: Option<&Jank>) -> Option<Jank> {
        let mut janks = self.story.janks.kept.iter().rev().filter(|it| it.diagnosis.culprit != Culprit::NotThePage);
        janks.find(|jank| before.is_none_or(|before| jank.frame.number < before.frame.number)).copied()
    }

    pub fn pick(&mut self, jank: Jank, pass: &Pass) {
        let (span, during) = (jank.frame.on_display().unwrap_or_default(), jank.diagnosis.during);
        self.camera.frame(span.start.min(during) - jank.frame.period..span.end + jank.frame.period);
        (self.picked, self.rows_scrolled) = (Some(jank), 0.0);
        pass.send(Command::SeekTime(during));
    }

    /// It is kept up to date even while it is not on show.
    pub fn update(&mut self, pass: &Pass) {
        let view = pass.view;
        self.story.update(view.trace, view.present);
        let playhead = (view.is_still() && view.ending.is_none()).then_some(view.snapshot.now);
        if let Some((scale, time)) = self.scale.zip(playhead).filter(|_| playhead != self.playhead) {
            let is_watched_live = self.camera.is_following() && !view.playhead.is_in_the_past;
            if !is_watched_live {
                self.camera.keep_in_view(self.camera.scale(scale.xs, &self.story.whole), time);
            }
        }
        self.playhead = playhead;
        self.story.whole.end = self.story.whole.end.max(playhead.unwrap_or_default());
        if std::mem::replace(&mut self.was_in_the_past, view.playhead.is_in_the_past) && !view.is_still() {
            self.follow_present();
        }
    }

    pub fn show(&mut self, ui: &Ui, rect: Rect, label_width: f32, pass: &Pass) {
        let (names, area) = rect.split_left_right_at_x(rect.left() + label_width);
        if ui.rect_contains_pointer(names) {
            self.rows_scrolled -= ui.input(|input| input.smooth_scroll_delta.y) / 40.0;
        }
        let lanes =
            Lanes::of(rect.y_range(), &self.story, !pass.view.snapshot.is_node, self.rows_scrolled.round() as usize);
        self.rows_scrolled = self.rows_scrolled.clamp(0.0, lanes.first_row as f32 + 0.49);
        lanes.show_names(
            ui,
            names.x_range(),
            &tr!("{} ms budget", format!("{:.1}", pass.view.pacing.budget().as_secs_f64() * 1e3)),
            &self.story.profile,
            pass.view.trace,
        );

        let (ruler, body) = area.split_top_bottom_at_y(lanes.ruler.max);
        let interact =
            |rect, name, sense| widgets::named(ui.interact(rect, Id::unique(name), sense), Role::Canvas, name);
        let ruler = interact(ruler, t("Ruler"), Sense::CLICK | Sense::DRAG);
        let body = interact(body, t("Lanes: the arrow keys move them"), Sense::click_and_drag());
        if body.has_focus() {
            ui.painter().rect_stroke(body.rect, 2, (1.0, theme::input()), StrokeKind::Outside);
        }
        let is_pointed_at = [&ruler, &body].iter().any(|it| it.hovered() || it.dragged());
        self.held = is_pointed_at
            .then(|| self.held.take().filter(|_| self.playhead.is_none()).unwrap_or(self.story.whole.clone()));
        let whole = self.held.clone().unwrap_or(self.story.whole.clone());
        self.steer(ui, &body, self.camera.scale(area.x_range(), &whole));
        let scale = *self.scale.insert(self.camera.scale(area.x_range(), &whole));
        self.follow_ruler(ruler, scale, pass);

        let pointer = body.hover_pos().filter(|_| !body.dragged());
        ruler::show(ui, scale, lanes.ruler);
        let hit = self.paint(Chart::new(ui, scale, pass.view.present, pointer), &lanes, pass);
        let pointed_at =
            hit.and_then(|(hit, rect)| match (hit, lanes.rows().find(|(_, ys)| ys.contains(rect.center().y))?) {
                (Hit::Slice(slice), (Track::Loop(id, _), _)) => Some((id, slice.start)),
                _ => None,
            });
        self.arrows.lead_to(
            pointed_at.or(self.playhead.map(|time| (pass.view.snapshot.id, time))),
            pass.view.trace,
            &self.story.profile,
        );
        self.arrows.show(ui, scale, &lanes);
        self.show_playhead_and_selection(ui, scale, area);
        let Some(((hit, rect), pointer)) = hit.zip(pointer) else { return };
        ui.painter().rect_stroke(rect, 1, (1.0, theme::text()), StrokeKind::Outside);
        self.hover.show(&body, hit, scale.time(pointer.x), &self.story, pass);
        if body.on_hover_cursor(CursorIcon::PointingHand).clicked() {
            self.choose(hit, scale.time(pointer.x), pass);
        }
    }

    fn choose(&mut self, hit: Hit, time: PageTime, pass: &Pass) {
        match hit {
            Hit::Frame(frame) if let Some(&jank) = self.story.jank_of(&frame) => self.pick(jank, pass),
            Hit::Slice(slice) if (slice.start..slice.end).contains(&time) => pass.send(Command::SeekTime(time)),
            _ => pass.send(hover::moment_of(hit, &self.story).map(Command::SeekTime)),
        }
    }

    fn steer(&mut self, ui: &Ui, body: &Response, scale: Scale) {
        let (wheel, pinch) = ui.input(|input| (input.smooth_scroll_delta, input.zoom_delta()));
        let factor = (f64::from(wheel.y) / WHEEL_TO_DOUBLE).exp2() * f64::from(pinch);
        let push = widgets::arrow_keys(body);
        self.rows_scrolled += push.y;
        if push.y != 0.0 {
            ui.ctx().request_repaint();
        }
        match body.hover_pos() {
            _ if push.x != 0.0 => self.camera.pan(scale, -push.x * scale.xs.span() / 8.0),
            _ if body.drag_delta().x != 0.0 => self.camera.pan(scale, body.drag_delta().x),
            Some(pointer) if factor != 1.0 => self.camera.zoom(scale, factor, Some(pointer.x)),
            Some(_) if wheel.x != 0.0 => self.camera.pan(scale, wheel.x),
            _ => {}
        }
    }

    fn follow_ruler(&mut self, ruler: Response, scale: Scale, pass: &Pass) {
        let about = t("Click to go to a moment, or drag to select a span. Below, the wheel zooms and dragging moves.");
        let ruler = ruler.on_hover_cursor(CursorIcon::Text).on_hover_text_at_pointer(about);
        let Some(time) = ruler.interact_pointer_pos().map(|at| scale.time(scale.xs.clamp(at.x))) else { return };
        if ruler.clicked() {
            self.selection = None;
            pass.send(Command::SeekTime(time));
        } else if let Some(from) = ruler.ctx.input(|input| input.pointer.press_origin()).filter(|_| ruler.dragged()) {
            self.camera.pan(scale, 0.0);
            self.selection = Some([scale.time(from.x), time]);
        }
    }

    fn paint(&self, mut chart: Chart, lanes: &Lanes, pass: &Pass) -> Option<(Hit, Rect)> {
        let (story, profile, period) = (&self.story, &self.story.profile, pass.view.pacing.budget());
        let (ui, xs) = (chart.ui, chart.scale.xs);
        let idle = lanes.rows().filter(|(track, _)| matches!(track, Track::Loop(LoopId::PAGE, _))).last();
        idle.inspect(|(_, ys)| {
            work::paint_idle_periods(&mut chart, &profile.idle, Rangef::new(lanes.main.min, ys.max))
        });
        if let Some([times, display]) = lanes.frames {
            let y = (times.max - times.span() * frames::BUDGET_LEVEL).round() + 0.5;
            ui.painter().extend(Shape::dashed_line(
                &[pos2(xs.min, y), pos2(xs.max, y)],
                (1.0, theme::tint(theme::dim(), 0.35)),
                6.0,
                8.0,
            ));
            frames::paint_vsyncs(
                &mut chart,
                story,
                Rangef::new(display.min, lanes.raster.unwrap_or(lanes.main).max),
                period,
            );
            frames::paint(&mut chart, story, [times, display], period);
        }
        let let_go = chart.rect(story.whole.start..profile.span.start, lanes.main);
        chart.label(let_go, theme::faint(), || t("older steps were let go").into());
        let main = lanes.rows().map(|(track, ys)| (track.row(profile), ys));
        let others = lanes.raster.into_iter().flat_map(|ys| [(&profile.present, ys), (&profile.raster, ys)]);
        for (row, ys) in main.chain(others).chain(profile.marks.iter().zip(lanes.marks.iter().copied())) {
            work::paint_row(&mut chart, row, ys, pass.names);
        }
        lanes.input.inspect(|&ys| work::paint_input(&mut chart, story, ys, pass.names));
        lanes.backlog.inspect(|&ys| work::paint_backlog(&mut chart, &profile.backlog, ys));
        chart.finish()
    }

    fn show_playhead_and_selection(&self, ui: &Ui, scale: Scale, area: Rect) {
        if let Some([from, to]) = self.selection.map(|[a, b]| [a.min(b), a.max(b)]) {
            let rect = Rect::from_x_y_ranges(scale.x(from)..=scale.x(to), area.y_range()).intersect(area);
            ui.painter().rect(rect, 0, theme::input().gamma_multiply(0.12), (1.0, theme::input()), StrokeKind::Inside);
            let length = widgets::line(
                ui,
                [(words::duration(to - from).as_str(), theme::bold(10.0), theme::background())],
                f32::INFINITY,
            );
            let tag = Align2::CENTER_TOP.align_size_within_rect(length.size() + egui::vec2(10.0, 2.0), rect);
            if rect.is_positive() {
                ui.painter().rect_filled(tag, 3, theme::input());
                widgets::place(ui, tag, Align2::CENTER_CENTER, length);
            }
        }
        if let Some(x) = self.playhead.map(|time| scale.x(time).round()).filter(|&x| scale.xs.contains(x)) {
            ui.painter().vline(x, area.y_range(), (2.0, theme::text()));
        }
    }
}
