//! How fast work is passing through each queue, from two snapshots half a second apart.

use std::time::Duration;

use crate::trace::{Queue, Snapshot, Trace};

const SPAN: Duration = Duration::from_millis(500);
/// Fewer than this in one span is a handful of events, not a flow.
const LEAST_FLOW: u64 = 4;
/// Slower frames are separate events, not an animation.
const MIN_STEADY_FPS: f64 = 3.0;

#[derive(Default)]
pub struct Rates {
    earlier: Option<Snapshot>,
    queues: Vec<(Queue, f64)>,
    /// Whether several frames were shown in the last span.
    is_animating: bool,
    /// Frames shown a second.
    pub fps: Option<f64>,
    /// The share of the time spent in tasks.
    pub busy: f64,
}

impl Rates {
    /// Returns how soon the figures will need another look, even if nothing more is recorded.
    /// With no snapshot there is no flow to measure.
    pub fn update(&mut self, snapshot: Option<&Snapshot>, trace: &Trace) -> Option<Duration> {
        let Some(snapshot) = snapshot else {
            *self = Self::default();
            return None;
        };
        let earlier = self.earlier.get_or_insert_with(|| snapshot.clone());
        let span = snapshot.now - earlier.now;
        if span >= SPAN {
            // After a quiet spell the counts belong to its last moment, so they make no rate.
            let rate = |count: u64| (count >= LEAST_FLOW && span < SPAN * 4).then(|| count as f64 / span.as_secs_f64());
            let passed = |queue| snapshot.queue(queue).passed - earlier.queue(queue).passed;
            self.queues = Queue::all().filter_map(|queue| Some((queue, rate(passed(queue))?))).collect();
            self.is_animating = snapshot.frames.presented - earlier.frames.presented >= 2;
            self.busy = busy(snapshot).saturating_sub(busy(earlier)).div_duration_f64(span).min(1.0);
            *earlier = snapshot.clone();
        }
        let fps = trace.with_state(|state| state.frames().measure_frame_rate(snapshot.now));
        self.fps = (self.is_animating && fps >= MIN_STEADY_FPS).then_some(fps);
        (!self.queues.is_empty() || self.fps.is_some()).then(|| SPAN.saturating_sub(snapshot.now - earlier.now))
    }

    pub fn is_flowing(&self) -> bool {
        !self.queues.is_empty()
    }

    /// Items a second, if they are flowing.
    pub fn of(&self, queue: Queue) -> Option<f64> {
        self.queues.iter().find(|(other, _)| *other == queue).map(|(_, rate)| *rate)
    }
}

fn busy(snapshot: &Snapshot) -> Duration {
    snapshot.busy + snapshot.task().map(|task| snapshot.now - task.started).unwrap_or_default()
}
