//! A run's figures, as `--report` writes them.

use std::io::{self, Write};
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;

use crate::explain::{self, Names};
use crate::time::PageTime;
use crate::trace::{Culprit, Distribution, Figures, InputTiming, Jank, SiteId};

const FORMAT_VERSION: u32 = 1;

/// To the microsecond.
fn millis(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1e3
}

#[derive(Serialize)]
struct Percentiles {
    p50: Option<f64>,
    p95: Option<f64>,
    p99: Option<f64>,
    max: Option<f64>,
}

impl Percentiles {
    fn of(times: &Distribution) -> Self {
        let [p50, p95, p99] = [50, 95, 99].map(|percent| times.percentile(percent).map(millis));
        Self { p50, p95, p99, max: times.longest().map(millis) }
    }
}

#[derive(Serialize)]
struct Place {
    function: Arc<str>,
    file: Option<Arc<str>>,
    line: Option<u32>,
}

impl Place {
    fn of(site: SiteId, names: Names) -> Self {
        let site = names.trace.site(site);
        Self {
            function: site.name,
            line: site.position.as_ref().map(|at| at.line),
            file: site.position.map(|at| at.file),
        }
    }
}

#[derive(Serialize)]
struct Frames {
    presented: u64,
    dropped: u64,
    not_the_pages: u64,
    fps: Option<f64>,
    time_ms: Percentiles,
}

#[derive(Serialize)]
struct LongTask {
    start_ms: f64,
    duration_ms: f64,
    #[serde(flatten)]
    place: Place,
    task: String,
}

#[derive(Serialize)]
struct LongFrame {
    start_ms: f64,
    duration_ms: f64,
    blocking_ms: f64,
}

#[derive(Serialize)]
struct LateFrame {
    frame: u32,
    end_ms: f64,
    dropped: u32,
    cause: Culprit,
    cause_ms: f64,
    count: u64,
    #[serde(flatten)]
    place: Place,
    explanation: String,
}

#[derive(Serialize)]
struct Interaction {
    event: Arc<str>,
    start_ms: f64,
    input_delay_ms: f64,
    processing_ms: f64,
    presentation_delay_ms: f64,
}

#[derive(Serialize)]
pub struct Report {
    version: u32,
    duration_ms: f64,
    frames: Frames,
    inp_ms: Option<f64>,
    inp: Option<Interaction>,
    interactions: u32,
    forced_layouts: u64,
    timer_lateness_ms: Percentiles,
    longest_task_ms: f64,
    long_task_count: u64,
    long_tasks: Vec<LongTask>,
    long_animation_frames: Vec<LongFrame>,
    late_frames: Vec<LateFrame>,
}

impl Report {
    pub fn write(&self, mut out: impl Write) -> io::Result<()> {
        serde_json::to_writer_pretty(&mut out, self)?;
        writeln!(out)
    }

    pub fn of(names: Names, now: PageTime) -> Self {
        let (figures, at) = (names.trace.figures(now), |time: PageTime| millis(time - PageTime::ZERO));
        let Figures { presented, dropped, lost, fps, inp, interactions, forced_layouts, .. } = figures;
        let metrics = names.trace.with_metrics(|metrics, _| metrics.clone());
        let long_tasks = metrics.long_tasks.kept().iter().chain(&figures.running_long_task).map(|task| LongTask {
            start_ms: at(task.started),
            duration_ms: millis(task.took),
            place: Place::of(task.site, names),
            task: names.work(task.label),
        });
        let long_frames = metrics.long_frames.kept().iter().map(|frame| LongFrame {
            start_ms: at(frame.started),
            duration_ms: millis(frame.took),
            blocking_ms: millis(frame.blocking),
        });
        let late_frames =
            metrics.janks.kept().iter().chain(&figures.jank_under_way).map(|jank @ Jank { frame, diagnosis }| {
                LateFrame {
                    frame: frame.number.0,
                    end_ms: at(frame.ended),
                    dropped: frame.dropped,
                    cause: diagnosis.culprit,
                    cause_ms: millis(diagnosis.share.took),
                    count: diagnosis.share.count,
                    place: Place::of(diagnosis.site, names),
                    explanation: explain::why_late(jank, names),
                }
            });
        let interaction = |event: InputTiming| {
            let [input_delay_ms, processing_ms, presentation_delay_ms] = event.parts().map(millis);
            let (event, start_ms) = (names.trace.site(event.name).name, at(event.arrived));
            Interaction { event, start_ms, input_delay_ms, processing_ms, presentation_delay_ms }
        };
        Self {
            version: FORMAT_VERSION,
            duration_ms: at(now),
            frames: Frames {
                presented,
                dropped,
                not_the_pages: lost,
                fps,
                time_ms: Percentiles::of(&figures.frame_times),
            },
            inp_ms: inp.map(|event| millis(event.duration())),
            inp: inp.map(interaction),
            interactions,
            forced_layouts,
            timer_lateness_ms: Percentiles::of(&figures.timer_lateness),
            longest_task_ms: millis(figures.longest_task),
            long_task_count: figures.long_tasks,
            long_tasks: long_tasks.collect(),
            long_animation_frames: long_frames.collect(),
            late_frames: late_frames.collect(),
        }
    }
}
