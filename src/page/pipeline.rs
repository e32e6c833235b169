//! Takes commits from the page's thread, through the raster thread, to the window.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use parking_lot::Mutex;

use super::album::Album;
use crate::canvas::{Commit, Picture, RasterOn, Rasteriser};
use crate::error::Error;
use crate::event_loop::Frame;

/// The page may produce one frame while another is rasterized.
pub const MAX_FRAMES_IN_FLIGHT: usize = 2;

/// A frame that is ready for the screen.
#[derive(Clone)]
pub struct RasterisedFrame {
    pub frame: Frame,
    pub picture: Arc<Picture>,
    /// The raster time of this frame and of those that it replaced, less any wait for a CPU.
    pub raster: Duration,
    /// From the start of the rendering task to the end of rasterising.
    pub work: Duration,
    /// Whether its presentation has yet to be recorded.
    pub is_awaited: bool,
}

impl RasterisedFrame {
    /// A mid-refresh frame may have missed the window's draw. The next frame replaces it, or else a whole
    /// animation would run one refresh behind.
    pub fn blocks_next_frame(&self) -> bool {
        !self.frame.is_mid_refresh
    }
}

pub struct Job {
    pub frame: Frame,
    /// Absent if the frame painted nothing.
    pub commit: Option<Commit>,
    pub main_thread: Duration,
    /// The length of a refresh.
    pub period: Duration,
    pub is_awaited: bool,
}

#[derive(Default)]
struct Stages {
    /// Closed when the page ends, which ends the raster thread.
    jobs: Option<Sender<Job>>,
    expected: bool,
    rasterising: usize,
    ready: Option<RasterisedFrame>,
    animated: Option<Arc<Picture>>,
    /// Kept for a screenshot.
    latest: Option<Latest>,
}

enum Latest {
    Commit(Commit),
    Picture(Arc<Picture>),
}

/// With no raster thread, as in a headless run that measures no frames, it only keeps the latest commit.
pub struct Pipeline {
    stages: Mutex<Stages>,
    pub album: Mutex<Album>,
}

impl Pipeline {
    pub fn new(album_bytes: usize) -> Self {
        Self { stages: Mutex::default(), album: Mutex::new(Album::new(album_bytes)) }
    }

    /// Opens the pipeline to a raster thread, which takes the result.
    pub fn connect(&self) -> Receiver<Job> {
        let (sender, jobs) = mpsc::channel();
        self.stages.lock().jobs = Some(sender);
        jobs
    }

    pub fn deliver(&self, mut ready: RasterisedFrame) {
        let mut stages = self.stages.lock();
        stages.rasterising -= 1;
        (stages.latest, stages.animated) = (Some(Latest::Picture(ready.picture.clone())), None);
        ready.raster += stages.ready.as_ref().map_or_default(|replaced| replaced.raster);
        stages.ready = Some(ready);
    }

    /// Completes a job that has no picture for a window. `picture` is kept for a screenshot.
    pub fn complete_without_window(&self, picture: Option<Arc<Picture>>) {
        let mut stages = self.stages.lock();
        stages.rasterising -= 1;
        if let Some(picture) = picture {
            stages.latest = Some(Latest::Picture(picture));
        }
    }

    /// A picture that the compositor has made by itself.
    pub fn deliver_animated(&self, picture: Arc<Picture>) {
        self.stages.lock().animated = Some(picture);
    }

    pub fn has_animated(&self) -> bool {
        self.stages.lock().animated.is_some()
    }

    pub fn take_animated(&self) -> Option<Arc<Picture>> {
        self.stages.lock().animated.take()
    }

    pub fn close(&self) {
        self.stages.lock().jobs = None;
    }

    /// The page may work on one frame while another is rasterised, but never runs further ahead.
    pub fn has_room(&self) -> bool {
        let stages = self.stages.lock();
        !stages.ready.as_ref().is_some_and(RasterisedFrame::blocks_next_frame)
            && stages.rasterising < MAX_FRAMES_IN_FLIGHT
    }

    /// Whether a frame is being rasterized or waits for the window.
    pub fn has_frames_in_flight(&self) -> bool {
        let stages = self.stages.lock();
        stages.rasterising > 0 || stages.ready.is_some()
    }

    /// Covers the moment between the trace saying that a frame has ended and its commit arriving.
    pub fn expect_frame(&self) {
        self.stages.lock().expected = true;
    }

    /// Returns whether a picture will come of it.
    pub fn submit(&self, job: Option<Job>) -> bool {
        let stages = &mut *self.stages.lock();
        stages.expected = false;
        let Some(job) = job else { return false };
        let Some(jobs) = &stages.jobs else {
            if let Some(commit) = job.commit {
                stages.latest = Some(Latest::Commit(commit));
            }
            return false;
        };
        stages.rasterising += 1;
        jobs.send(job).is_ok()
    }

    /// Whether a picture is on its way.
    pub fn is_busy(&self) -> bool {
        let stages = self.stages.lock();
        stages.expected || stages.rasterising > 0
    }

    pub fn peek(&self) -> Option<RasterisedFrame> {
        self.stages.lock().ready.clone()
    }

    pub fn take(&self) -> Option<RasterisedFrame> {
        self.stages.lock().ready.take()
    }

    /// Only a pipeline with no raster thread keeps it.
    pub fn last_commit(&self) -> Option<Commit> {
        if let Some(Latest::Commit(commit)) = &self.stages.lock().latest { Some(commit.clone()) } else { None }
    }

    /// The last picture that the page made, shown or not.
    pub fn latest(&self, raster: RasterOn) -> Result<Option<Arc<Picture>>, Error> {
        let commit = match &self.stages.lock().latest {
            Some(Latest::Commit(commit)) => commit.clone(),
            Some(Latest::Picture(picture)) => return Ok(Some(picture.clone())),
            None => return Ok(None),
        };
        let mut rasteriser = Rasteriser::on(raster);
        let picture = rasteriser.rasterise(commit);
        if rasteriser.has_missed_a_shader { Err(Error::NoAdapterForShader) } else { Ok(Some(picture.into())) }
    }
}
