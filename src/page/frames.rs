//! Joins the loop's rendering steps to the program and to the screen.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use super::os_thread::CpuWaitCounter;
use super::pipeline::Job;
use super::program::Program;
use super::shared::Shared;
use super::simulated_raster::SimulatedRaster;
use crate::canvas::{Commit, Viewport};
use crate::event_loop::{Change, EventLoop, Frame, Renderer};
use crate::time::PageTime;
use crate::trace::{Event, RenderingStep};

/// The CPU wait is sampled before a sleep at most this often, since each sample is a system call.
const CPU_WAIT_SAMPLE_INTERVAL: Duration = Duration::from_millis(1);

pub struct FrameProducer {
    shared: Arc<Shared>,
    event_loop: Rc<EventLoop>,
    program: Rc<dyn Program>,
    viewport: Cell<Viewport>,
    started: Cell<PageTime>,
    commit: Cell<Option<Commit>>,
    simulated_raster: SimulatedRaster,
    cpu_wait: CpuWaitCounter,
    /// The counter's total at the last frame or sleep.
    cpu_wait_baseline: Cell<Duration>,
    cpu_wait_sampled_at: Cell<PageTime>,
}

impl FrameProducer {
    pub fn new(shared: Arc<Shared>, event_loop: Rc<EventLoop>, program: Rc<dyn Program>) -> Self {
        let viewport = Cell::new(shared.settings.viewport);
        let cpu_wait = CpuWaitCounter::for_current_thread();
        Self {
            shared,
            event_loop,
            program,
            viewport,
            started: Cell::default(),
            commit: Cell::new(None),
            simulated_raster: SimulatedRaster::default(),
            cpu_wait_baseline: Cell::new(cpu_wait.read_total()),
            cpu_wait,
            cpu_wait_sampled_at: Cell::default(),
        }
    }

    pub fn set_viewport(&self, viewport: Viewport) {
        if self.viewport.replace(viewport) != viewport {
            self.program.set_viewport(viewport);
            self.program.has_a_page().then(|| self.event_loop.request_frame());
        }
    }

    /// Whether a finished frame is still being rasterized.
    pub fn is_rasterizing(&self) -> bool {
        self.simulated_raster.next_deadline().is_some() || self.shared.pipeline.is_busy()
    }

    /// When [`Self::present_finished_frames`] next has a frame to present.
    pub fn next_deadline(&self) -> Option<PageTime> {
        self.simulated_raster.next_deadline()
    }

    /// Presents the frames whose simulated raster has ended.
    #[inline]
    pub fn present_finished_frames(&self) {
        self.simulated_raster.present_finished_frames(&self.event_loop);
    }

    /// Call before the loop sleeps. Waits for a CPU until then have delayed no frame, so they excuse none.
    pub fn prepare_to_sleep(&self) {
        if !self.event_loop.is_virtual()
            && self.event_loop.now() - self.cpu_wait_sampled_at.get() > CPU_WAIT_SAMPLE_INTERVAL
        {
            self.take_cpu_wait();
        }
    }

    fn take_cpu_wait(&self) -> Duration {
        let total = self.cpu_wait.read_total();
        self.cpu_wait_sampled_at.set(self.event_loop.now());
        total.saturating_sub(self.cpu_wait_baseline.replace(total))
    }
}

impl Renderer for FrameProducer {
    fn is_ready(&self) -> bool {
        self.shared.pipeline.has_room() && self.simulated_raster.has_room(&self.event_loop)
    }

    fn run_step(&self, step: RenderingStep, frame: Frame) {
        match step {
            RenderingStep::Events => {
                self.started.set(self.event_loop.now());
                self.program.run_frame_events(frame);
            }
            RenderingStep::StyleAndLayout => self.program.update_style_and_layout(frame),
            RenderingStep::Paint => {
                let viewport = self.viewport.get();
                self.commit.set(self.program.paint().map(|layers| Commit { viewport, layers }));
                self.shared.pipeline.expect_frame();
                if !self.event_loop.is_virtual() {
                    self.event_loop.record_all([Event::WaitedForCpu { duration: self.take_cpu_wait() }]);
                }
            }
            RenderingStep::Input | RenderingStep::AnimationFrameCallbacks => {}
        }
    }

    fn frame_ended(&self, frame: Frame) -> Change {
        let Shared { display, pipeline, settings, trace, notify, .. } = &*self.shared;
        let commit = self.commit.take();
        let now = self.event_loop.now();
        let grid = self.event_loop.refresh_grid();
        let is_awaited = display.is_followed() || settings.has_headless_raster_thread();
        // A frame that paints nothing is still presented after those before it.
        let needs_raster_thread = commit.is_some() || (is_awaited && pipeline.has_frames_in_flight());
        if self.event_loop.is_virtual() {
            let duration = commit.as_ref().map_or_default(Commit::take_raster_cost);
            self.simulated_raster.submit(&self.event_loop, frame, duration);
        } else if !needs_raster_thread || !is_awaited {
            let refresh = grid.refresh_at(now).max(frame.refresh);
            trace.record(now, Event::FrameShown { number: frame.number, refresh, raster: Duration::ZERO });
        }
        let job = Job { frame, commit, main_thread: now - self.started.get(), period: grid.period(), is_awaited };
        let picture_coming = pipeline.submit(needs_raster_thread.then_some(job));
        if !picture_coming && is_awaited {
            notify();
        }
        self.program.next_change()
    }
}
