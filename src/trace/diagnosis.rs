//! Why a frame was late, from what the loop did while it was due.

use std::time::Duration;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::attribution::{Attribution, Breakdown};
use super::meter::{Costs, Meter, Share};
use super::site::SiteId;
use super::work::Label;
use crate::time::PageTime;

/// Fewer microtasks than this are long callbacks, and not a queue that would not empty.
const STARVING: u64 = 10;

/// What made a frame late.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Culprit {
    /// One task was still running when the frame was due.
    LongTask,
    /// The microtask queue would not empty.
    MicrotaskStarvation,
    /// The frame's own callbacks.
    SlowFrameCallback,
    /// Script forced layouts.
    LayoutThrashing,
    /// Style, layout, paint and raster.
    HeavyPaint,
    /// Many tasks were ahead of the frame.
    Backlog,
    /// The cycle collector.
    GarbageCollection,
    /// The page was ready in time, or was waiting for a CPU.
    NotThePage,
}

/// A culprit, with what there is to say about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagnosis {
    /// The kind of cause.
    pub culprit: Culprit,
    /// How long it took, and how many tasks, microtasks or layouts it was. With no culprit, the page's own work.
    pub share: Share,
    /// The task or callback that did it.
    pub work: Option<Label>,
    /// The line.
    pub site: SiteId,
    /// A moment at which it was going on.
    pub during: PageTime,
    /// Where the script that is blamed spent its time.
    #[serde(default, skip_serializing_if = "Breakdown::is_default")]
    pub breakdown: Breakdown,
}

#[derive(Clone, Copy)]
struct Suspect {
    label: Label,
    site: SiteId,
    took: Duration,
    /// How much of that the frame was waiting for.
    held: Duration,
    during: PageTime,
    breakdown: Breakdown,
}

/// What has kept the next frame waiting so far.
#[derive(Clone, Default)]
pub(super) struct Evidence {
    tasks: Share,
    costs: Costs,
    /// The part of each that kept the frame waiting: microtasks, forced layouts and collections.
    held_by: [Duration; 3],
    longest: Option<Suspect>,
    /// For how long each callback's tasks delayed the frame, keyed by its function.
    delay_by_callback: FxHashMap<SiteId, (Label, Duration)>,
    /// The sum over the tasks that ran ahead of the frame.
    task_attribution: Attribution,
    frame_attribution: Attribution,
    frame: Option<Suspect>,
    /// The callback that made the most changes to the page.
    largest_change: Option<Label>,
    rendering: Duration,
    /// For how long the page's thread was runnable but had no CPU. Zero where that cannot be measured.
    pub cpu_wait: Duration,
}

impl Evidence {
    /// A task that ended after the frame was `due`.
    pub fn add_task(&mut self, label: Label, [started, ended]: [PageTime; 2], due: PageTime, meter: &Meter) {
        let took = ended - started;
        let held = ended - started.max(due);
        let label = meter.longest_script().map_or(label, |script| script.label);
        self.tasks.add(held, 1);
        self.add_costs(meter.costs, held, took);
        self.task_attribution.merge(&meter.attribution);
        self.delay_by_callback.entry(label.callback).or_insert((label, Duration::ZERO)).1 += held;
        if self.longest.is_none_or(|longest| held > longest.held) {
            self.longest = Some(Suspect {
                label,
                site: meter.hottest(label),
                took,
                held,
                during: started.max(due) + held / 2,
                breakdown: meter.attribution.summarize(took),
            });
        }
    }

    /// The frame's own task.
    pub fn add_frame(&mut self, label: Label, [started, ended]: [PageTime; 2], meter: &Meter) {
        let styling_began = meter.styling_began.unwrap_or(ended);
        let longest = meter.longest_script();
        let label = longest.map_or(label, |script| script.label);
        let took = styling_began - meter.early_styling - started;
        let during = longest.map_or(started + took / 2, |script| script.started + script.took / 2);
        let breakdown = meter.attribution.summarize(took);
        self.add_costs(meter.costs, took, took);
        self.frame_attribution.merge(&meter.attribution);
        self.largest_change = meter.find_largest_change();
        self.frame = Some(Suspect { label, site: meter.hottest(label), took, held: took, during, breakdown });
        self.rendering = ended - styling_began + meter.early_styling;
    }

    pub fn add_raster(&mut self, took: Duration) {
        self.rendering += took;
    }

    /// The line whose forced layouts took longest, over the frame and the tasks ahead of it.
    fn find_forced_layout_site(&self) -> SiteId {
        let mut combined = self.task_attribution.clone();
        combined.merge(&self.frame_attribution);
        combined.forced_layouts.find_longest().map_or(SiteId::UNKNOWN, |(site, _)| site)
    }

    /// The callback and the line that took longest in total, over all the tasks ahead of the frame.
    fn summarize_backlog(&self, longest: Suspect) -> Suspect {
        let slowest = self.delay_by_callback.values().max_by_key(|(label, delay)| (*delay, label.callback));
        let label = slowest.map_or(longest.label, |&(label, _)| label);
        let site = self.task_attribution.lines.find_longest().map_or(label.callback, |(site, _)| site);
        Suspect { label, site, breakdown: self.task_attribution.summarize(self.tasks.took), ..longest }
    }

    fn add_costs(&mut self, costs: Costs, held: Duration, took: Duration) {
        // Many tasks with a microtask each are a backlog.
        let microtasks = Some(costs.microtasks).filter(|it| it.count >= STARVING).unwrap_or_default();
        let parts = [
            (&mut self.costs.microtasks, microtasks),
            (&mut self.costs.forced_layouts, costs.forced_layouts),
            (&mut self.costs.collections, costs.collections),
        ];
        for ((sum, part), held_by) in parts.into_iter().zip(&mut self.held_by).filter(|((_, part), _)| part.count > 0) {
            sum.add(part.took, part.count);
            *held_by += if held < took { part.took.mul_f64(held.div_duration_f64(took)) } else { part.took };
        }
    }

    /// The time of the page's own work, without its waits for a CPU.
    pub fn sum_page_time(&self) -> Duration {
        let callbacks = self.frame.map_or(Duration::ZERO, |frame| frame.took);
        (self.tasks.took + callbacks + self.rendering).saturating_sub(self.cpu_wait)
    }

    /// The frame ended at `ended`, and was `late` by whole refreshes of `period` each.
    pub fn diagnose(&self, ended: PageTime, late: Duration, period: Duration) -> Diagnosis {
        let callbacks = self.frame.map_or(Duration::ZERO, |frame| frame.took);
        let all = self.tasks.took + callbacks + self.rendering;
        let chief = if self.tasks.took > callbacks { self.longest } else { self.frame };
        let blame = |culprit, share, suspect: Option<Suspect>| Diagnosis {
            culprit,
            share,
            work: suspect.map(|suspect| suspect.label),
            site: suspect.map_or(SiteId::UNKNOWN, |suspect| suspect.site),
            during: suspect.map_or(ended, |suspect| suspect.during),
            breakdown: suspect.map_or_default(|suspect| suspect.breakdown),
        };
        let once = |took| Share { took, count: 1 };
        let [is_starved, is_thrashing, is_collecting] = self.held_by.map(|held| held * 2 > all);
        let Costs { microtasks, forced_layouts, collections } = self.costs;
        let used = self.sum_page_time();
        match self.longest {
            _ if all * 4 < period * 3 || used * 2 < period || (all * 2 < late && used < period) => {
                blame(Culprit::NotThePage, once(used), None)
            }
            _ if is_collecting => blame(Culprit::GarbageCollection, collections, chief),
            _ if is_thrashing => {
                let site = self.find_forced_layout_site();
                Diagnosis { site, ..blame(Culprit::LayoutThrashing, forced_layouts, chief) }
            }
            _ if is_starved => blame(Culprit::MicrotaskStarvation, microtasks, chief),
            _ if self.rendering > self.tasks.took.max(callbacks) => {
                let work = self.largest_change;
                let site = work.map_or(SiteId::UNKNOWN, |label| label.callback);
                Diagnosis { work, site, ..blame(Culprit::HeavyPaint, once(self.rendering), None) }
            }
            Some(longest) if self.tasks.took > callbacks => {
                if longest.held * 2 > self.tasks.took || longest.took > period {
                    return blame(Culprit::LongTask, once(longest.took), Some(longest));
                }
                blame(Culprit::Backlog, self.tasks, Some(self.summarize_backlog(longest)))
            }
            _ => blame(Culprit::SlowFrameCallback, once(callbacks), self.frame),
        }
    }
}
