//! Where the running task's time is going.

use std::time::Duration;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::attribution::Attribution;
use super::record::{Activity, Event};
use super::site::SiteId;
use super::state::LoopState;
use super::work::{Kind, Label, Queue, RenderingStep};
use crate::time::PageTime;

/// The long animation frames standard names no shorter script.
const SCRIPT_WORTH_NAMING: Duration = Duration::from_millis(5);
const MAX_SCRIPTS: usize = 64;

/// Time that went on one thing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Share {
    /// In all.
    pub took: Duration,
    /// How often it happened.
    pub count: u64,
}

impl Share {
    #[inline]
    pub(super) fn add(&mut self, took: Duration, count: u64) {
        (self.took, self.count) = (self.took + took, self.count + count);
    }
}

/// The parts of some work that have causes of their own.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Costs {
    pub microtasks: Share,
    pub forced_layouts: Share,
    pub collections: Share,
}

/// A callback that the browser called, with the microtasks that followed it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Script {
    /// Its name.
    pub label: Label,
    /// When it began.
    pub started: PageTime,
    /// How long it ran.
    pub took: Duration,
    /// How much of that was forced layout.
    pub forced_layout: Duration,
}

#[derive(Clone, Default)]
pub(super) struct Meter {
    pub costs: Costs,
    /// Those of this task that were long enough to name.
    pub scripts: Vec<Script>,
    /// When this frame's style and layout began.
    pub styling_began: Option<PageTime>,
    /// What they took before that, outside any callback, as they do for CSS animations.
    pub early_styling: Duration,
    pub attribution: Attribution,
    /// How many changes each callback has made to the page since the last frame, keyed by its function.
    change_counts: FxHashMap<SiteId, (Label, u64)>,
    script: Option<Script>,
    /// Up to when the time has been given to microtasks, or to something else.
    counted_to: PageTime,
    /// The line last seen running, and since when.
    sample: (Option<SiteId>, PageTime),
    awaits_top_frame: bool,
    /// It stands in for a line where there are no samples, as in Rust.
    longest_microtask: (Duration, SiteId),
}

impl Meter {
    /// `state` is as it was before the event.
    #[inline]
    pub fn apply(&mut self, at: PageTime, event: &Event, state: &LoopState) {
        match *event {
            Event::Started { queue: Queue::Task(_), label, .. } => self.begin_task(at, label),
            Event::Started { queue, label, .. } => {
                self.cross_boundary(at, state);
                match queue {
                    Queue::Microtask => self.costs.microtasks.count += 1,
                    Queue::AnimationFrame => self.begin_script(at, Some(label)),
                    Queue::Task(_) | Queue::AlignedInput | Queue::Pending | Queue::NextTick | Queue::Pool => {}
                }
            }
            Event::Called { label, nested: false } => {
                self.cross_boundary(at, state);
                self.begin_script(at, Some(label));
            }
            Event::Ended => {
                self.cross_boundary(at, state);
                match &state.running[..] {
                    [_] => self.begin_script(at, None),
                    [.., it] if it.queue == Some(Queue::Microtask) => {
                        self.longest_microtask = self.longest_microtask.max((at - it.started, it.label.callback));
                    }
                    _ => {}
                }
            }
            Event::MicrotasksCounted { ran, .. } => {
                self.count_microtasks(at, state);
                self.costs.microtasks.count += u64::from(ran);
            }
            Event::StackSampled { .. } => self.awaits_top_frame = true,
            Event::StackFrame { site } if self.awaits_top_frame => {
                self.awaits_top_frame = false;
                // The first sample of a callback stands for the time before it too.
                self.sample.0 = self.sample.0.or(Some(site));
                self.end_sample(at, Some(site));
            }
            Event::Rendering { step: RenderingStep::StyleAndLayout } => {
                self.begin_script(at, None);
                self.styling_began = Some(at);
            }
            Event::ForcedLayout { site, took } => {
                self.costs.forced_layouts.add(took, 1);
                self.attribution.forced_layouts.add(site, took);
                // The latest sample may be of an earlier line.
                let sampled_line = self.sample.0;
                self.end_sample((at - took).max(self.sample.1), Some(site));
                self.end_sample(at, sampled_line);
                self.script.iter_mut().for_each(|script| script.forced_layout += took);
            }
            Event::NativeCallEnded { name, duration } => self.attribution.native_calls.add(name, duration),
            Event::Computed { duration, is_modeled } => {
                self.attribution.computation += duration;
                self.attribution.is_computation_modeled = is_modeled;
            }
            Event::PageChanged { count } => {
                if let Some(Script { label, .. }) = self.script {
                    self.change_counts.entry(label.callback).or_insert((label, 0)).1 += u64::from(count);
                }
            }
            Event::Finished { activity: Activity::Collection, began } => self.costs.collections.add(at - began, 1),
            Event::Finished { activity: Activity::Style | Activity::Layout | Activity::StyleAndLayout, began }
                if state.running.len() == 1 && state.is_in_a_frame() && self.styling_began.is_none() =>
            {
                self.early_styling += at - began
            }
            _ => {}
        }
    }

    /// The line that the task has spent most time on, or failing that its longest callback.
    pub fn hottest(&self, task: Label) -> SiteId {
        let line = self.attribution.lines.find_longest().map(|(site, _)| site);
        let longest = || self.script.iter().chain(&self.scripts).max_by_key(|script| script.took);
        let microtask = Some(self.longest_microtask).filter(|(took, _)| *took > SCRIPT_WORTH_NAMING);
        let microtask = microtask.filter(|(took, _)| longest().is_none_or(|script| *took * 2 > script.took));
        line.or(self.sample.0)
            .or(microtask.map(|(_, site)| site))
            .unwrap_or_else(|| longest().map_or(task.callback, |script| script.label.callback))
    }

    /// The callback that has made the most changes to the page since the last frame.
    pub fn find_largest_change(&self) -> Option<Label> {
        let largest = self.change_counts.values().max_by_key(|(label, count)| (*count, label.callback));
        largest.map(|&(label, _)| label)
    }

    pub fn clear_changes(&mut self) {
        self.change_counts.clear();
    }

    pub fn running_script(&self) -> Option<Label> {
        self.script.map(|script| script.label)
    }

    /// The callback that has run for longest.
    pub fn longest_script(&self) -> Option<Script> {
        self.scripts.iter().copied().max_by_key(|script| script.took)
    }

    #[inline]
    fn begin_task(&mut self, at: PageTime, label: Label) {
        (self.costs, self.counted_to, self.sample, self.styling_began) = (Costs::default(), at, (None, at), None);
        (self.early_styling, self.longest_microtask) = Default::default();
        self.scripts.clear();
        self.attribution.clear();
        self.begin_script(at, (!matches!(label.kind, Kind::Frame | Kind::Input | Kind::Event)).then_some(label));
    }

    #[inline]
    fn begin_script(&mut self, at: PageTime, label: Option<Label>) {
        let next =
            label.map(|label| Script { label, started: at, took: Duration::ZERO, forced_layout: Duration::ZERO });
        if let Some(script) = std::mem::replace(&mut self.script, next)
            && at > script.started + SCRIPT_WORTH_NAMING
            && self.scripts.len() < MAX_SCRIPTS
        {
            self.scripts.push(Script { took: at - script.started, ..script });
        }
    }

    #[inline]
    fn cross_boundary(&mut self, at: PageTime, state: &LoopState) {
        self.count_microtasks(at, state);
        self.end_sample(at, None);
    }

    #[inline]
    fn count_microtasks(&mut self, at: PageTime, state: &LoopState) {
        let since = std::mem::replace(&mut self.counted_to, at);
        if state.running_queue() == Some(Queue::Microtask) {
            self.costs.microtasks.took += at - since;
        }
    }

    #[inline]
    fn end_sample(&mut self, at: PageTime, next: Option<SiteId>) {
        if let (Some(site), since) = std::mem::replace(&mut self.sample, (next, at)) {
            self.attribution.lines.add(site, at - since);
        }
    }
}
