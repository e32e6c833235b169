//! When the window draws, and what.

use std::time::{Duration, Instant};

use super::{AppWindow, Drawn, waker};
use crate::inspector::{self, Command, Pacing};
use crate::page::{ClockKind, Page};
use crate::shell::pacer::Beat;
use crate::shell::painter::Panels;
use crate::shell::presenter::Progress;
use crate::time::Refresh;

impl AppWindow {
    pub(super) fn refresh(&mut self) -> Option<Instant> {
        if self.is_hidden() {
            self.presenter.rest();
            return None;
        }
        if !self.presenter.pacer.is_mid_refresh() && !self.has_something_new() {
            self.presenter.rest();
            return self.repaint_at;
        }
        let runs = &self.workbench.session.runs;
        match self.presenter.advance(|refresh, budget| runs.pages().any(|it| it.is_worth_waiting_for(refresh, budget)))
        {
            Progress::Wait(until) => until,
            Progress::Draw(refresh, image) => {
                self.draw(refresh, image);
                Some(Instant::now())
            }
        }
    }

    pub(super) fn is_hidden(&self) -> bool {
        self.occluded || self.minimised || self.presenter.is_ignored_by_compositor()
    }

    /// If there is nothing, the trace is left watching, and wakes the window with its next record.
    fn has_something_new(&mut self) -> bool {
        let (runs, page) = (&self.workbench.session.runs, self.workbench.session.page());
        let is_urgent = runs.pages().any(|page| page.has_frames_coming())
            || (page.ending().is_some(), page.pace()) != (self.drawn.ended, self.drawn.pace);
        let has_changed = |(page, version): (&Page, u64)| page.trace().changed_or_watch(version, waker(&self.proxy));
        if runs.pages().zip(self.drawn.versions).any(has_changed) {
            self.repaint_by(self.drawn.at + if page.is_watched() { Duration::ZERO } else { inspector::READING_PACE });
        }
        is_urgent || self.repaint_at.is_some_and(|at| at <= Instant::now())
    }

    fn draw(&mut self, refresh: Refresh, image: wgpu::SurfaceTexture) {
        let (runs, page) = (&self.workbench.session.runs, self.workbench.session.page());
        let (mut began, mut versions) = ([None; 2], [0; 2]);
        for (side, page) in runs.pages().enumerate() {
            began[side] = self.screens[side].take_picture(page, refresh).then(|| page.now());
            versions[side] = page.trace().version();
        }
        // A software driver cannot draw the panels in each refresh as well, so beside an animation they take every second.
        let spares_panels =
            self.drawn.may_be_kept && began.iter().any(Option::is_some) && self.painter.has_panels_for(&image.texture);
        let commands = if spares_panels {
            self.drawn.may_be_kept = false;
            self.upload_pictures();
            let stages: Vec<_> = self.screens.iter().map(|screen| &screen.layers).zip(self.places()).collect();
            self.painter.paint_stages(&image.texture, &stages);
            self.repaint_by(Instant::now());
            Vec::new()
        } else {
            self.drawn = Drawn {
                at: Instant::now(),
                versions,
                ended: page.ending().is_some(),
                pace: page.pace(),
                may_be_kept: true,
            };

            let (panels, places, commands) = self.compose();
            let stages: Vec<_> = self.screens.iter().map(|screen| &screen.layers).zip(places).collect();
            let is_animating = self.workbench.session.runs.pages().any(Page::has_frames_coming);
            self.painter.paint(&image.texture, &stages, panels, is_animating);
            commands
        };
        self.presenter.present(image);
        for (page, began) in self.workbench.session.runs.pages().zip(began) {
            began.inspect(|&began| page.note_presented(began));
        }
        commands.into_iter().for_each(|command| self.obey(command));
    }

    /// Gets all ready to paint, and gives the place of each side's picture.
    pub(super) fn compose(&mut self) -> (Panels, Vec<kurbo::Rect>, Vec<Command>) {
        let places = self.places();
        let (shapes, commands) = self.run_panels();
        self.upload_pictures();
        let pixels_per_point = self.workbench.context.pixels_per_point();
        let panels = Panels {
            primitives: self.workbench.context.tessellate(shapes, pixels_per_point),
            textures: std::mem::take(&mut self.textures),
            pixels_per_point,
            background: inspector::background(),
        };
        (panels, places, commands)
    }

    fn places(&self) -> Vec<kurbo::Rect> {
        self.arrangement.stages.iter().map(|stage| stage.rect).collect()
    }

    fn upload_pictures(&mut self) {
        let stage_scale = self.arrangement.stages.first().map_or(1.0, |stage| stage.viewport.scale);
        for (side, screen) in self.screens.iter_mut().enumerate() {
            let past = self.workbench.past_pictures.as_ref().map(|past| &past[side]);
            screen.upload(&self.painter.compositor, past, stage_scale);
        }
    }

    pub(super) fn run_panels(&mut self) -> (Vec<egui::epaint::ClippedShape>, Vec<Command>) {
        let (input, splits) = (self.egui.take_egui_input(&self.window), self.workbench.inspector.splits);
        let (output, commands) = self.workbench.show(input, self.pacing(), &self.arrangement.in_points);
        let delay = output.viewport_output.get(&egui::ViewportId::ROOT).map(|viewport| viewport.repaint_delay);
        self.repaint_at = delay.and_then(|delay| Instant::now().checked_add(delay).filter(|_| delay != Duration::MAX));
        self.egui.handle_platform_output(&self.window, output.platform_output);
        self.textures.append(output.textures_delta);
        self.router.panels_have_run();
        if self.workbench.inspector.splits != splits {
            self.arrange(self.arrangement.staging);
        }
        (output.shapes, commands)
    }

    fn pacing(&self) -> Pacing {
        let pacer = &self.presenter.pacer;
        let beat = match (self.options.clock, pacer.beat()) {
            (ClockKind::Virtual, _) => inspector::Beat::VirtualClock,
            (ClockKind::Real, Beat::Timer) => inspector::Beat::Timer,
            (ClockKind::Real, Beat::Seeking | Beat::Vsync) => inspector::Beat::Vsync,
        };
        Pacing { hz: pacer.grid().hz(), beat }
    }
}
