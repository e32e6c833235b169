//! A whole run's figures. They are worked out as records are written, so they outlast the records.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::attribution::{Breakdown, TimeBySite};
use super::diagnosis::{Culprit, Diagnosis, Evidence};
use super::distribution::Distribution;
use super::frames::FrameTime;
use super::interactions::Interactions;
use super::log::Log;
use super::meter::{Meter, Script};
use super::record::{Event, FrameNumber, Record};
use super::site::SiteId;
use super::state::{LONG_TASK, LoopState, Running};
use super::work::{Kind, Label, Queue, TaskSource};
use crate::time::PageTime;

const KEPT: usize = 4000;
const KEPT_WORST: usize = 8;
/// A frame that is replaced on its way to the screen is never shown.
const MOST_UNSHOWN: usize = 64;
const MAX_SCRIPTS: usize = 8;

/// A task that took 50 ms or more with its microtasks. <https://w3c.github.io/longtasks/>
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LongTask {
    /// When it began.
    pub started: PageTime,
    /// How long it ran.
    pub took: Duration,
    /// Its name, or that of its longest callback.
    pub label: Label,
    /// The line on which it spent most time.
    pub site: SiteId,
    /// Where it spent its time.
    #[serde(default, skip_serializing_if = "Breakdown::is_default")]
    pub breakdown: Breakdown,
}

/// <https://w3c.github.io/long-animation-frames/>
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LongFrame {
    /// When its first task began.
    pub started: PageTime,
    /// Up to the end of its rendering, or of its task if nothing needed rendering.
    pub took: Duration,
    /// For how long it would have kept input waiting.
    pub blocking: Duration,
    /// When its rendering task began.
    pub rendering_began: Option<PageTime>,
    /// When its style and layout began.
    pub styling_began: Option<PageTime>,
    /// Its first few scripts of over 5 ms.
    pub scripts: Vec<Script>,
}

/// A frame that was shown late, and why.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Jank {
    /// The frame.
    pub frame: FrameTime,
    /// The cause.
    pub diagnosis: Diagnosis,
}

/// What has been measured so far.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Metrics {
    /// How long frames took, from when they could have begun until their pictures were ready.
    pub frame_times: Distribution,
    /// How long after they were due timers ran.
    pub timer_lateness: Distribution,
    /// Tasks of 50 ms or more.
    pub long_tasks: Log<LongTask, KEPT>,
    /// The time of the longest task of all.
    pub longest_task: Duration,
    /// Animation frames of over 50 ms.
    pub long_frames: Log<LongFrame, KEPT>,
    /// The latest late frames.
    pub janks: Log<Jank, KEPT>,
    /// The worst of all, worst first.
    pub worst: Vec<Jank>,
    /// How many of the dropped refreshes were no fault of the page's.
    pub lost: u64,
    /// Clicks and keys.
    pub interactions: Interactions,
    /// When the first frame was shown, and the latest.
    pub shown_between: Option<[PageTime; 2]>,
    /// The time of forced layouts, by the line that forced them.
    #[serde(default, skip_serializing_if = "TimeBySite::is_empty")]
    pub forced_layout_times: TimeBySite,
    #[serde(skip)]
    working: Working,
}

#[derive(Clone, Default)]
struct Working {
    meter: Meter,
    evidence: Evidence,
    /// For the frames that are on their way to the screen.
    unshown: VecDeque<(FrameNumber, Evidence)>,
    /// The animation frame so far, and its longest task.
    frame: Option<(LongFrame, Duration)>,
}

/// How many of the refreshes that `frame` dropped are not explained by the `page_time` of its work.
fn count_lost_refreshes(frame: FrameTime, culprit: Culprit, page_time: Duration) -> u32 {
    let explained = page_time.div_duration_f64(frame.period).ceil() as u32;
    if culprit == Culprit::NotThePage {
        frame.dropped
    } else if explained < frame.dropped / 2 {
        frame.dropped - explained
    } else {
        0
    }
}

impl Metrics {
    /// The running task, if it is long already.
    pub fn long_task_under_way(&self, state: &LoopState, now: PageTime) -> Option<LongTask> {
        state.running.first().map(|task| self.long_task(task, now)).filter(|task| task.took >= LONG_TASK)
    }

    /// The frame that is overdue, with what has held it up so far.
    pub fn jank_under_way(&self, state: &LoopState, now: PageTime) -> Option<Jank> {
        let Working { meter, evidence, unshown, .. } = &self.working;
        if let Some((frame, raster)) = state.frames.get_overdue_raster(now) {
            let evidence = unshown.iter().find(|(number, _)| *number == frame.number);
            let mut evidence = evidence.map_or_default(|(_, evidence)| evidence.clone());
            evidence.add_raster(raster);
            let diagnosis = evidence.diagnose(frame.ended, frame.period * frame.dropped, frame.period);
            return Some(Jank { frame, diagnosis });
        }
        let frame = state.frames.awaited(now)?;
        let mut evidence = evidence.clone();
        match state.running.first() {
            Some(task) if task.label.kind == Kind::Frame => evidence.add_frame(task.label, [task.started, now], meter),
            Some(task) => evidence.add_task(
                meter.running_script().unwrap_or(task.label),
                [task.started, now],
                now - frame.took,
                meter,
            ),
            None => {}
        }
        Some(Jank { frame, diagnosis: evidence.diagnose(now, frame.period * frame.dropped, frame.period) })
    }

    /// Changes whenever there is something new for a `PerformanceObserver`.
    pub(super) fn observable(&self) -> u64 {
        self.long_tasks.total() + self.long_frames.total() + self.interactions.events.total()
    }

    /// `state` is as it was before the record.
    #[inline]
    pub(super) fn before(&mut self, &Record { at, ref event, .. }: &Record, state: &LoopState) {
        self.working.meter.apply(at, event, state);
        match *event {
            Event::Started { queue: queue @ Queue::Task(TaskSource::Timer), id, .. } => {
                state.queues[queue.index()].items.get(id).inspect(|timer| self.timer_lateness.add(at - timer.ready));
            }
            Event::Ended => {
                if let [task] = &state.running[..] {
                    self.task_ended(task, at, state);
                }
            }
            Event::Interaction { name, arrived, is_press } => {
                self.interactions.begin(name, [arrived, state.running.first().map_or(at, |it| it.started)], is_press);
            }
            Event::WaitedForCpu { duration } => self.working.evidence.cpu_wait = duration,
            Event::ForcedLayout { site, took } => self.forced_layout_times.add(site, took),
            Event::FrameEnded { number, .. } => self.frame_ended(number, at, state),
            Event::Visibility { visible: false } => self.interactions.frame_shown(None, at),
            _ => {}
        }
    }

    /// `frame` has been brought up to date with its showing, and `raster` is the processor time that took.
    pub(super) fn frame_shown(&mut self, frame: FrameTime, raster: Duration, at: PageTime) {
        self.frame_times.add(frame.took);
        self.shown_between = Some([self.shown_between.map_or(at, |[first, _]| first), at]);
        self.interactions.frame_shown(Some(frame.number), at);
        // A picture that was replaced before it was shown may be the one that was slow.
        let candidates = std::iter::from_fn(|| self.working.unshown.pop_front_if(|(it, _)| *it <= frame.number));
        let diagnoses = candidates.filter(|_| frame.dropped > 0).map(|(_, mut evidence)| {
            evidence.add_raster(raster);
            (evidence.diagnose(frame.ended, frame.period * frame.dropped, frame.period), evidence.sum_page_time())
        });
        let worst =
            diagnoses.max_by_key(|(diagnosis, _)| (diagnosis.culprit != Culprit::NotThePage, diagnosis.share.took));
        let Some((diagnosis, page_time)) = worst else { return };
        self.lost += u64::from(count_lost_refreshes(frame, diagnosis.culprit, page_time));
        self.janks.push(Jank { frame, diagnosis });
        self.worst.push(Jank { frame, diagnosis });
        self.worst.sort_by_key(|jank| Reverse((jank.frame.dropped, jank.frame.took)));
        self.worst.truncate(KEPT_WORST);
    }

    fn long_task(&self, task: &Running, ended: PageTime) -> LongTask {
        let meter = &self.working.meter;
        let label = meter.longest_script().map_or(task.label, |script| script.label);
        let took = ended - task.started;
        let breakdown = meter.attribution.summarize(took);
        LongTask { started: task.started, took, label, site: meter.hottest(label), breakdown }
    }

    #[inline]
    fn task_ended(&mut self, task: &Running, at: PageTime, state: &LoopState) {
        let (took, is_frame) = (at - task.started, task.label.kind == Kind::Frame);
        let wanted = state.frames.wanted.filter(|wanted| !wanted.is_optional && !is_frame);
        self.longest_task = self.longest_task.max(took);
        if took >= LONG_TASK {
            self.long_tasks.push(self.long_task(task, at));
        }
        if let Some(wanted) = wanted.filter(|wanted| wanted.due < at) {
            self.working.evidence.add_task(task.label, [task.started, at], wanted.due, &self.working.meter);
        }
        self.interactions.task_ended(at, wanted.is_some());
        if wanted.is_some() || self.working.frame.is_some() || took > LONG_TASK {
            self.extend_animation_frame(task, at, wanted.is_none());
        }
    }

    fn extend_animation_frame(&mut self, task: &Running, at: PageTime, is_over: bool) {
        let Working { meter, frame: open, .. } = &mut self.working;
        let (frame, longest) =
            open.get_or_insert_with(|| (LongFrame { started: task.started, ..Default::default() }, Duration::ZERO));
        frame.scripts.extend(meter.scripts.iter().take(MAX_SCRIPTS - frame.scripts.len()));
        let (took, excess) = (at - task.started, |task: Duration| task.saturating_sub(LONG_TASK));
        if task.label.kind == Kind::Frame {
            // The rendering counts as part of the longest task.
            frame.blocking += excess(*longest + took) - excess(*longest);
            (frame.rendering_began, frame.styling_began) = (Some(task.started), meter.styling_began);
        } else {
            frame.blocking += excess(took);
            *longest = took.max(*longest);
        }
        frame.took = at - frame.started;
        if let Some((frame, _)) = open.take_if(|_| is_over).filter(|(frame, _)| frame.took > LONG_TASK) {
            self.long_frames.push(frame);
        }
    }

    fn frame_ended(&mut self, number: FrameNumber, at: PageTime, state: &LoopState) {
        let Working { meter, evidence, unshown, .. } = &mut self.working;
        state.running.first().inspect(|task| evidence.add_frame(task.label, [task.started, at], meter));
        meter.clear_changes();
        unshown.drain(..unshown.len().saturating_sub(MOST_UNSHOWN));
        unshown.push_back((number, std::mem::take(evidence)));
        self.interactions.frame_ended(number);
    }
}
