//! The raster thread's timeline on the virtual clock, where each frame takes its estimated raster time.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::time::Duration;

use super::pipeline::MAX_FRAMES_IN_FLIGHT;
use crate::event_loop::{EventLoop, Frame};
use crate::time::PageTime;
use crate::trace::{Activity, Event};

#[derive(Clone, Copy)]
struct RasterJob {
    frame: Frame,
    start: PageTime,
    end: PageTime,
}

#[derive(Default)]
pub struct SimulatedRaster {
    /// Oldest first.
    jobs: RefCell<VecDeque<RasterJob>>,
}

impl SimulatedRaster {
    /// Queues `frame`, whose raster takes `duration` once the frames before it are done.
    pub fn submit(&self, event_loop: &EventLoop, frame: Frame, duration: Duration) {
        self.present_finished_frames(event_loop);
        let mut jobs = self.jobs.borrow_mut();
        let start = jobs.back().map_or(event_loop.now(), |previous| previous.end);
        let job = RasterJob { frame, start, end: start + duration };
        if jobs.is_empty() {
            record_start(event_loop, job);
        }
        jobs.push_back(job);
        drop(jobs);
        self.present_finished_frames(event_loop);
    }

    pub fn has_room(&self, event_loop: &EventLoop) -> bool {
        self.jobs.borrow().iter().filter(|job| job.end > event_loop.now()).count() < MAX_FRAMES_IN_FLIGHT
    }

    /// When the frame that is being rasterized will be done.
    pub fn next_deadline(&self) -> Option<PageTime> {
        self.jobs.borrow().front().map(|job| job.end)
    }

    /// Records each frame whose raster has ended, at the time when it ended.
    #[inline]
    pub fn present_finished_frames(&self, event_loop: &EventLoop) {
        let mut jobs = self.jobs.borrow_mut();
        while let Some(RasterJob { frame, start, end }) = jobs.pop_front_if(|job| job.end <= event_loop.now()) {
            let trace = event_loop.trace();
            if end > start {
                trace.record(end, Event::Finished { activity: Activity::Raster, began: start });
            }
            let refresh = event_loop.refresh_grid().refresh_at(end).max(frame.refresh);
            trace.record(end, Event::FrameShown { number: frame.number, refresh, raster: end - start });
            if let Some(&next) = jobs.front() {
                record_start(event_loop, next);
            }
        }
    }
}

/// The end of a raster is recorded only between tasks. A short one that a long task follows would look stalled
/// meanwhile, so only a raster that outlasts a refresh has its start recorded.
fn record_start(event_loop: &EventLoop, job: RasterJob) {
    if job.end - job.start > event_loop.refresh_grid().period() {
        event_loop.trace().record(job.start, Event::RasterStarted { number: job.frame.number });
    }
}
