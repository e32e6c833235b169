//! The raster thread. It turns commits into pixels, and while the page is blocked it goes on making
//! pictures of the animations that need no page.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::controls::Pace;
use super::os_thread::CpuWaitCounter;
use super::pipeline::{Job, Pipeline, RasterisedFrame};
use super::shared::{Audience, ClockKind, Shared};
use crate::canvas::{Commit, Picture, Pose, RasterOn, Rasteriser};
use crate::error::Error;
use crate::event_loop::{Clock, Frame};
use crate::time::PageTime;
use crate::trace::{Activity, Event, FrameNumber, Level};

/// The latest commit, if parts of it move.
struct Moving {
    commit: Commit,
    frame: Frame,
    period: Duration,
    /// The refresh that was last looked at, and how things stood in the last picture.
    refresh: PageTime,
    poses: Vec<Pose>,
}

struct RasterThread<'a> {
    shared: &'a Shared,
    clock: Arc<dyn Clock>,
    rasteriser: Rasteriser,
    moving: Option<Moving>,
    /// The latest time that a picture has shown. Animations must not go back from it.
    shown_until: PageTime,
    janks_seen: u64,
    cpu_wait: CpuWaitCounter,
    /// What a frame that painted nothing shows.
    last_picture: Option<Arc<Picture>>,
}

pub fn run(shared: &Shared, jobs: Receiver<Job>) {
    // A run with no window uses a GPU only when it is asked to.
    let avoids_gpu = shared.settings.audience == Audience::Headless && shared.settings.raster == RasterOn::Auto;
    let rasteriser = Rasteriser::on(if avoids_gpu { RasterOn::Cpu } else { shared.settings.raster });
    let clock = shared.clock();
    let mut thread = RasterThread {
        shared,
        clock,
        rasteriser,
        moving: None,
        shown_until: PageTime::ZERO,
        janks_seen: 0,
        cpu_wait: CpuWaitCounter::for_current_thread(),
        last_picture: None,
    };
    loop {
        match thread.patience().map_or_else(|| Ok(jobs.recv()?), |patience| jobs.recv_timeout(patience)) {
            Ok(job) => thread.rasterise(job),
            Err(RecvTimeoutError::Timeout) => thread.animate(),
            Err(RecvTimeoutError::Disconnected) => return,
        }
    }
}

impl RasterThread<'_> {
    /// The page has the first half of each refresh to bring a frame of its own.
    fn patience(&self) -> Option<Duration> {
        let Moving { refresh, period, .. } = self.moving.as_ref()?;
        let wait = *refresh + *period * 3 / 2 - self.clock.now();
        Some(if self.shared.controls.pace() == Pace::Paused { wait.max(*period * 4) } else { wait })
    }

    fn rasterise(&mut self, Job { frame, commit, main_thread, period, is_awaited }: Job) {
        let started = Instant::now();
        let began = self.clock.now();
        let cpu_wait_before = self.cpu_wait.read_total();
        let has_painted = commit.is_some();
        if let Some(commit) = commit {
            self.record(Event::RasterStarted { number: frame.number });
            self.last_picture = Some(self.rasterize_commit(commit, frame, period));
            self.record(Event::Finished { activity: Activity::Raster, began });
        }
        // A wait for a CPU says nothing of the page's weight.
        let raster = started.elapsed().saturating_sub(self.cpu_wait.read_total().saturating_sub(cpu_wait_before));
        match self.last_picture.clone() {
            Some(picture) if self.shared.settings.audience == Audience::Window => {
                let work = main_thread + started.elapsed();
                let ready = RasterisedFrame { frame, picture: picture.clone(), raster, work, is_awaited };
                let moment = has_painted.then_some((frame.number, PageTime::ZERO));
                self.finish(moment, &picture, |pipeline| pipeline.deliver(ready));
            }
            picture => {
                let refresh = self.shared.settings.grid().refresh_at(self.clock.now()).max(frame.refresh);
                self.record(Event::FrameShown { number: frame.number, refresh, raster });
                self.shared.pipeline.complete_without_window(picture);
                self.shared.page.mailbox.wake();
            }
        }
    }

    fn rasterize_commit(&mut self, commit: Commit, frame: Frame, period: Duration) -> Arc<Picture> {
        let poses = commit.poses(Some(self.shown_until).filter(|&shown| shown > frame.timestamp));
        let kept = (!poses.is_empty() && self.shared.settings.has_display()).then(|| commit.clone());
        let had_missed_a_shader = self.rasteriser.has_missed_a_shader;
        let picture = Arc::new(self.rasteriser.rasterise_posed(commit, &poses));
        if self.rasteriser.has_missed_a_shader && !had_missed_a_shader {
            self.shared.trace.log(self.clock.now(), Level::Error, &Error::NoAdapterForShader.to_string());
        }
        self.shown_until = self.shown_until.max(frame.timestamp);
        self.moving = kept.map(|commit| Moving { commit, frame, period, refresh: self.shown_until, poses });
        picture
    }

    /// On the virtual clock the page's thread records a simulated raster instead. An ended run keeps its figures.
    fn record(&self, event: Event) {
        if self.shared.settings.clock == ClockKind::Real && self.shared.ending.get().is_none() {
            self.shared.trace.record(self.clock.now(), event);
        }
    }

    fn animate(&mut self) {
        let (now, Some(moving)) = (self.clock.now(), &mut self.moving) else { return };
        let refreshes = (now - moving.refresh).div_duration_f64(moving.period) as u32;
        moving.refresh = moving.refresh + moving.period * refreshes;
        // A frame that is merely heavy must not be held up further.
        let is_blocked = self.shared.trace.with_state(|state| {
            let is_overdue = state.frames().wanted.is_some_and(|wanted| wanted.due + wanted.period < now);
            !state.is_hidden() && state.is_in_a_task() && (is_overdue || !state.is_in_a_frame())
        });
        let poses = moving.commit.poses(Some(moving.refresh));
        if self.shared.trace.with_state(|state| state.frames().wanted.is_none() && !state.is_in_a_task()) {
            self.moving = None;
        } else if is_blocked && refreshes > 0 && poses != moving.poses {
            let picture = Arc::new(self.rasteriser.rasterise_posed(moving.commit.clone(), &poses));
            let moment = (moving.frame.number, moving.refresh);
            (moving.poses, self.shown_until) = (poses, moving.refresh);
            self.record(Event::Finished { activity: Activity::Raster, began: now });
            self.finish(Some(moment), &picture, |pipeline| pipeline.deliver_animated(picture.clone()));
        }
    }

    fn finish(&mut self, moment: Option<super::album::Moment>, picture: &Picture, deliver: impl FnOnce(&Pipeline)) {
        // Whoever has been told of the picture finds it in the album, but need not wait for that.
        let mut album = self.shared.pipeline.album.lock();
        deliver(&self.shared.pipeline);
        (self.shared.notify)();
        let stalls: Vec<_> = self.shared.trace.with_metrics(|metrics, _| {
            let janks = metrics.janks.since(std::mem::replace(&mut self.janks_seen, metrics.janks.total()));
            janks.map(|jank| (FrameNumber(jank.frame.number.0 - 1), jank.diagnosis.during)).collect()
        });
        stalls.into_iter().for_each(|stall| album.pin(stall));
        if let Some(moment) = moment {
            album.add(moment, picture);
        }
    }
}
