//! The headline figures of a run so far.

use std::time::Duration;

use super::Trace;
use super::distribution::Distribution;
use super::interactions::InputTiming;
use super::metrics::{Jank, LongTask};
use crate::time::PageTime;

/// They count a task that is still running, and a frame that is still awaited.
#[derive(Clone, Debug)]
pub struct Figures {
    /// How many frames reached the screen.
    pub presented: u64,
    /// How many refreshes repeated an old picture while a new one was due.
    pub dropped: u64,
    /// How many of those were no fault of the page's.
    pub lost: u64,
    /// Frames a second, from the first to the latest.
    pub fps: Option<f64>,
    /// How long frames took.
    pub frame_times: Distribution,
    /// How long after they were due timers ran.
    pub timer_lateness: Distribution,
    /// How many tasks took 50 ms or more.
    pub long_tasks: u64,
    /// The running task, if it is one of those.
    pub running_long_task: Option<LongTask>,
    /// The time of the longest task.
    pub longest_task: Duration,
    /// How many animation frames took over 50 ms.
    pub long_frames: u64,
    /// How many layouts scripts forced.
    pub forced_layouts: u64,
    /// The event that gives Interaction to Next Paint.
    pub inp: Option<InputTiming>,
    /// How many clicks and key presses there were.
    pub interactions: u32,
    /// The frames that were latest, worst first.
    pub worst: Vec<Jank>,
    /// The frame that is overdue, if one is.
    pub jank_under_way: Option<Jank>,
}

impl Trace {
    /// The figures, with what is under way judged at `now`.
    pub fn figures(&self, now: PageTime) -> Figures {
        self.with_metrics(|metrics, state| {
            let (frames, running_long_task) = (state.frames(), metrics.long_task_under_way(state, now));
            let jank_under_way = metrics.jank_under_way(state, now);
            let dropped = frames.dropped + jank_under_way.map_or(0, |jank| jank.frame.dropped.into());
            let span = metrics
                .shown_between
                .map(|[first, last]| (jank_under_way.map_or(last, |_| now) - first).as_secs_f64())
                .filter(|&span| span > 0.0);
            Figures {
                presented: frames.presented,
                dropped,
                lost: metrics.lost.min(dropped),
                fps: span.map(|span| (frames.presented.saturating_sub(1) as f64 / span * 100.0).round() / 100.0),
                frame_times: metrics.frame_times.clone(),
                timer_lateness: metrics.timer_lateness.clone(),
                long_tasks: metrics.long_tasks.total() + u64::from(running_long_task.is_some()),
                running_long_task,
                longest_task: metrics.longest_task.max(running_long_task.map(|task| task.took).unwrap_or_default()),
                long_frames: metrics.long_frames.total(),
                forced_layouts: state.forced_layouts(),
                inp: metrics.interactions.inp(now),
                interactions: metrics.interactions.count,
                worst: metrics.worst.clone(),
                jank_under_way,
            }
        })
    }
}

impl Figures {
    /// The dropped frames, less those that the machine lost.
    pub fn dropped_by_the_page(&self) -> u64 {
        self.dropped - self.lost
    }
}
