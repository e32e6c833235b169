//! The panels with no window, for the benchmarks.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::options::Options;
use super::painter::{Painter, Panels};
use super::session::{Session, Subject};
use super::workbench::Workbench;
use super::writers::Writers;
use crate::canvas::{RasterOn, Rasteriser};
use crate::error::Error;
use crate::inspector::{self, Beat, Layout, Pacing, Staging};
use crate::offscreen::{self, Gpu, Offscreen};
use crate::page::Recipe;
use crate::trace::Trace;

const SIZE: [u32; 2] = [1280, 800];

/// A program, with the panels of a window of the usual size.
pub struct Rehearsal {
    workbench: Workbench,
    device: wgpu::Device,
    painter: Painter,
    target: Offscreen,
    began: Instant,
    raster: RasterOn,
}

impl Rehearsal {
    pub(crate) fn start(recipe: Recipe, options: &Options) -> Result<Self, Error> {
        let Gpu { device, queue, .. } = offscreen::connect().ok_or(Error::NoGraphicsDriver)?;
        let session = Session::start(Subject::Built(recipe), options.settings()?, None, Arc::new(|| ()))?;
        Ok(Self {
            workbench: Workbench::new(session, Writers::new(drop)),
            painter: Painter::new(&device, &queue, offscreen::FORMAT),
            target: Offscreen::new(&device, SIZE, offscreen::FORMAT),
            device,
            began: Instant::now(),
            raster: options.raster,
        })
    }

    /// The record of its run.
    pub fn trace(&self) -> &Trace {
        self.workbench.session.page().trace()
    }

    /// Whether it has run out of work.
    pub fn has_ended(&self) -> bool {
        self.workbench.session.page().ending().is_some()
    }

    /// Rasterises the last frame over and over, and gives the time of each.
    pub fn raster_times(&self) -> impl Iterator<Item = Duration> {
        let (commit, mut rasteriser) = (self.workbench.session.page().last_commit(), Rasteriser::on(self.raster));
        std::iter::from_fn(move || {
            let (commit, began) = (commit.clone()?, Instant::now());
            rasteriser.rasterise(commit);
            Some(began.elapsed())
        })
    }

    /// Draws the panels once. Returns the time that took before the driver, and in it.
    pub fn draw(&mut self, events: Vec<egui::Event>) -> [Duration; 2] {
        let (began, window) =
            (Instant::now(), egui::Rect::from_min_size(egui::Pos2::ZERO, SIZE.map(|side| side as f32).into()));
        let input = egui::RawInput {
            screen_rect: Some(window),
            time: Some(self.began.elapsed().as_secs_f64()),
            events,
            ..Default::default()
        };
        let stage = Layout::of(window, Default::default(), Staging::OnePage).sides[0].stage;
        let (output, _) = self.workbench.show(input, Pacing { hz: 60.0, beat: Beat::Timer }, &[stage]);
        let primitives = self.workbench.context.tessellate(output.shapes, 1.0);
        let before_driver = began.elapsed();
        let panels = Panels {
            primitives,
            textures: output.textures_delta,
            pixels_per_point: 1.0,
            background: inspector::background(),
        };
        self.painter.paint(&self.target.texture, &[], panels, false);
        self.device.poll(wgpu::PollType::wait_indefinitely()).ok();
        [before_driver, began.elapsed() - before_driver]
    }
}
