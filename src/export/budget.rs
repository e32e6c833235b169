//! `--budget`: the most jank that a run may have.

use std::cmp::Reverse;
use std::str::FromStr;
use std::time::Duration;

use crate::explain::{self, Names, words};
use crate::time::PageTime;
use crate::trace::{Culprit, Figures, Position};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Limit {
    Dropped(u64),
    Layouts(u64),
    Task(Duration),
    Inp(Duration),
    Frame(Duration),
    Lateness(Duration),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Budget(Vec<Limit>);

impl FromStr for Budget {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let limit = |part: &str| {
            let (name, value) =
                part.split_once('=').ok_or(format!("`{part}` needs a limit, as in dropped=0 or task=50ms"))?;
            let count = || value.trim().parse().map_err(|_| format!("`{value}` is not a whole number"));
            let time = || {
                humantime::parse_duration(value.trim()).map_err(|_| format!("`{value}` is not a time, such as 50ms"))
            };
            match name.trim().to_lowercase().as_str() {
                "dropped" => count().map(Limit::Dropped),
                "layouts" => count().map(Limit::Layouts),
                "task" => time().map(Limit::Task),
                "inp" => time().map(Limit::Inp),
                "frame" => time().map(Limit::Frame),
                "lateness" => time().map(Limit::Lateness),
                _ => Err(format!("there is no budget `{name}`; use dropped, task, inp, frame, layouts or lateness")),
            }
        };
        text.split(',').map(limit).collect::<Result<_, _>>().map(Self)
    }
}

impl Budget {
    /// A message for each limit that the run exceeded or had no measurement for.
    pub fn misses(&self, names: Names, now: PageTime) -> Vec<String> {
        let figures = names.trace.figures(now);
        self.0.iter().filter_map(|&limit| check_limit(limit, &figures, names)).collect()
    }
}

/// Returns the failure message, unless the run was measured and stayed within `limit`.
fn check_limit(limit: Limit, figures: &Figures, names: Names) -> Option<String> {
    let failure = match limit {
        Limit::Dropped(_) if figures.presented == 0 && figures.dropped == 0 => {
            return Some(describe_unmeasured("dropped", "the run presented no frame"));
        }
        Limit::Dropped(max) => check_count("Dropped frames", figures.dropped_by_the_page(), max)?,
        Limit::Layouts(max) => check_count("Forced layouts", figures.forced_layouts, max)?,
        Limit::Task(max) => check_duration("The longest task", figures.longest_task, max)?,
        Limit::Inp(max) => match figures.inp {
            Some(event) => check_duration("INP", event.duration(), max)?,
            None => describe_unmeasured("inp", "the run had no interaction; give it a click or a key with --input"),
        },
        Limit::Frame(max) => match figures.frame_times.percentile(95) {
            Some(duration) => check_duration("Frame time at p95", duration, max)?,
            None => describe_unmeasured("frame", "the run presented no frame"),
        },
        Limit::Lateness(max) => match figures.timer_lateness.percentile(95) {
            Some(duration) => check_duration("Timer lateness at p95", duration, max)?,
            None => describe_unmeasured("lateness", "no timer ran"),
        },
    };
    let cause = match limit {
        Limit::Dropped(_) => describe_worst_frame(figures, names),
        Limit::Layouts(_) => describe_forced_layouts(names),
        Limit::Task(_) => describe_longest_task(figures, names),
        Limit::Inp(_) => describe_interaction(figures),
        Limit::Frame(_) | Limit::Lateness(_) => None,
    };
    Some(match cause {
        Some(cause) => format!("{failure} {cause}"),
        None => failure,
    })
}

fn describe_unmeasured(budget_name: &str, reason: &str) -> String {
    format!("The `{budget_name}` budget was not measured, because {reason}.")
}

fn check_count(metric_name: &str, actual: u64, max: u64) -> Option<String> {
    (actual > max).then(|| format!("{metric_name}: {actual}, over the budget of {max}."))
}

fn check_duration(metric_name: &str, actual: Duration, max: Duration) -> Option<String> {
    let actual_ms = actual.as_secs_f64() * 1e3;
    let max_ms = max.as_secs_f64() * 1e3;
    (actual > max).then(|| format!("{metric_name}: {actual_ms:.1} ms, over the budget of {max_ms} ms."))
}

fn describe_worst_frame(figures: &Figures, names: Names) -> Option<String> {
    let worst = names.trace.with_metrics(|metrics, _| {
        let janks = figures.jank_under_way.iter().chain(&metrics.worst).chain(metrics.janks.kept());
        let janks = janks.filter(|jank| jank.diagnosis.culprit != Culprit::NotThePage);
        janks.min_by_key(|jank| Reverse(jank.frame.dropped)).copied()
    })?;
    Some(explain::why_late(&worst, names))
}

fn describe_forced_layouts(names: Names) -> Option<String> {
    let (site, duration) = names.trace.with_metrics(|metrics, _| metrics.forced_layout_times.find_longest())?;
    let site = names.trace.site(site);
    let Position { file, line, .. } = site.position.as_ref()?;
    let function = site.proper_name().map_or_default(|name| format!(" in {name}()"));
    Some(format!("The most costly were{function} at {file}:{line}, and took {}.", words::duration(duration)))
}

fn describe_longest_task(figures: &Figures, names: Names) -> Option<String> {
    let task = names.trace.with_metrics(|metrics, _| {
        metrics.long_tasks.kept().iter().chain(&figures.running_long_task).max_by_key(|task| task.took).copied()
    })?;
    let position = names.trace.site(task.site).position?;
    let relation = if explain::is_registration(&position) { "registered" } else { "and spent most time" };
    let Position { file, line, .. } = position;
    let sentence = format!("It was {}, {relation} at {file}:{line}.", names.work_by_name(task.label));
    Some(match explain::describe_dominant_work(task.breakdown, names) {
        Some(detail) => format!("{sentence} {detail}"),
        None => sentence,
    })
}

fn describe_interaction(figures: &Figures) -> Option<String> {
    let [delay, processing, presentation] = figures.inp?.parts().map(words::duration);
    Some(format!("Input delay {delay}, processing {processing}, presentation {presentation}."))
}
