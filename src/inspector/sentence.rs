//! The one sentence that says what the loop is doing, and why.

use super::rates::Rates;
use super::view::View;
use crate::event_loop::Halt;
use crate::explain::{self, Explanation, Names, Noun, Rule, words};
use crate::language::{t, tr};
use crate::page::Ending;
use crate::trace::{Jank, Kind, LONG_TASK, LoopId, Queue, RenderingStep, Running, Snapshot, TaskSource};

#[derive(Debug, PartialEq, Eq)]
pub struct Sentence {
    /// What is happening.
    pub lead: String,
    /// Why, or what follows from it, with the space or the comma that leads there.
    pub rest: String,
    pub rule: Option<Rule>,
    /// The standard would let a browser do otherwise.
    pub is_open: bool,
}

impl Sentence {
    fn new(lead: impl Into<String>, rest: impl IntoIterator<Item = String>) -> Self {
        Self {
            lead: lead.into(),
            rest: rest.into_iter().flat_map(|part| [" ".into(), part]).collect(),
            rule: None,
            is_open: false,
        }
    }

    pub fn of_jank(jank: &Jank, names: Names) -> Self {
        Self::new(tr!("{}.", explain::culprit_name(jank.diagnosis.culprit)), [explain::why_late(jank, names)])
    }

    pub fn of(view: &View, rates: &Rates, names: Names) -> Self {
        if let Some(step) = view.playhead.step {
            let Explanation { what, why, rule, is_open } = Explanation::of(&step.record, &view.snapshot, names);
            // A worker's steps say whose they are already.
            let is_elsewhere = step.record.loop_id == LoopId::PAGE && view.snapshot.id != LoopId::PAGE;
            let lead = if is_elsewhere { tr!("In the main loop: {what}", what) } else { what };
            return Self { lead, rest: why, rule, is_open };
        }
        match (view.ending, view.held_task()) {
            (Some(ending @ (Ending::Halted(Halt::Stopped) | Ending::Abandoned(_))), _) => {
                Self::new(t("Stopped."), [ending.to_string()])
            }
            (Some(ending), _) => Self::new(t("Ended."), [ending.to_string()]),
            (None, Some(task)) => running(view, task, names),
            (None, None) => describe_slow_raster(&view.snapshot)
                .or_else(|| flowing(&view.snapshot, rates, names))
                .unwrap_or_else(|| idle(&view.snapshot, names)),
        }
    }
}

fn describe_slow_raster(snapshot: &Snapshot) -> Option<Sentence> {
    let (frame, duration) =
        snapshot.frames.get_overdue_raster(snapshot.now).filter(|&(_, duration)| duration >= LONG_TASK)?;
    let lead =
        tr!("Frame {} has been in raster for {}.", words::count(frame.number.0.into()), words::duration(duration));
    Some(Sentence::new(lead, [t("The loop is free, but no new frame can be shown until that is done.").into()]))
}

fn running(view: &View, task: &Running, names: Names) -> Sentence {
    let snapshot = &view.snapshot;
    let waiting = |source| snapshot.queue(Queue::Task(source)).len as u64;
    let tasks: u64 = TaskSource::ALL.into_iter().filter(|&source| source != TaskSource::Rendering).map(waiting).sum();
    let frame_due = waiting(TaskSource::Rendering) > 0;
    let blocked = match (frame_due, tasks) {
        (true, 0) => Some(t("A frame is due").into()),
        (true, _) => Some(tr!("A frame and {} are due", words::counted(tasks, Noun::Task))),
        (false, 0) => None,
        (false, 1) => Some(t("Another task is due").into()),
        (false, _) => Some(tr!("{} tasks are due", words::capitalised(&words::spelled(tasks)))),
    };

    if snapshot.running.iter().any(|running| running.queue == Some(Queue::NextTick)) {
        return Sentence::new(
            tr!("Running the ticks of {}.", names.work(task.label)),
            [t("The loop cannot go on until their queue is empty.").into()],
        );
    }
    if snapshot.running.iter().any(|running| running.queue == Some(Queue::Microtask)) {
        let rest = match blocked {
            Some(blocked) => tr!("{blocked}, but the microtask queue has to be empty first.", blocked),
            None => t("Nothing else can run until their queue is empty.").into(),
        };
        return Sentence::new(tr!("Running the microtasks of {}.", names.work(task.label)), [rest]);
    }
    let lead = match snapshot.step {
        Some(RenderingStep::AnimationFrameCallbacks) => t("Running a frame's callbacks, before it is painted.").into(),
        Some(RenderingStep::StyleAndLayout) => t("Styling and laying out a frame.").into(),
        Some(RenderingStep::Paint) => t("Painting a frame.").into(),
        Some(RenderingStep::Input | RenderingStep::Events) | None => tr!("Running {}.", names.work(task.label)),
    };
    let microtasks = match snapshot.queue(Queue::Microtask).len as u64 {
        0 => None,
        1 => Some(t("One microtask waits until the stack is empty.").into()),
        many => Some(tr!("{} microtasks wait until the stack is empty.", words::capitalised(&words::spelled(many)))),
    };
    let blocked = blocked.map(|blocked| tr!("{blocked}, but nothing interrupts a task.", blocked));
    let why = || why_first(task).or_else(|| Some(t("A task runs to its end; nothing interrupts it.").into()));
    let rest: Vec<_> = microtasks.into_iter().chain(blocked).collect();
    if rest.is_empty() { Sentence::new(lead, why()) } else { Sentence::new(lead, rest) }
}

fn why_first(task: &Running) -> Option<String> {
    task.reason.and_then(words::reason).map(|reason| tr!("It ran first because {reason}.", reason))
}

/// Work is coming and going faster than it could be read.
fn flowing(snapshot: &Snapshot, rates: &Rates, names: Names) -> Option<Sentence> {
    let sources = TaskSource::ALL.into_iter().filter(|&source| source != TaskSource::Rendering);
    let flows = sources.filter_map(|source| Some((source, rates.of(Queue::Task(source))?)));
    let busiest = flows.max_by(|a, b| a.1.total_cmp(&b.1));
    let callback = rates.of(Queue::AnimationFrame).and(snapshot.queue(Queue::AnimationFrame).last);

    if let Some(fps) = rates.fps {
        let each = match callback {
            Some(label) => tr!("Each frame runs {}, then lays out and paints.", names.callback(label)),
            None => t("A refresh gets a frame only if something has changed.").into(),
        };
        let between = busiest.map(|(source, _)| tr!("Tasks from {} run between frames.", words::source_name(source)));
        return Some(Sentence::new(
            tr!("Rendering {} frames a second.", fps.round()),
            [each].into_iter().chain(between),
        ));
    }
    let (source, rate) = busiest?;
    let lead = tr!("Running {} tasks a second from {}.", words::count(rate.round() as u64), words::source_name(source));
    Some(Sentence::new(lead, [t("Each turn takes one task, then all the microtasks.").into()]))
}

fn idle(snapshot: &Snapshot, names: Names) -> Sentence {
    let next = match snapshot.timers.head.first() {
        _ if snapshot.frames.wanted.is_some() => {
            t("A frame is wanted, but it must wait for the next refresh of the display.").into()
        }
        Some(timer) => {
            let wait = words::duration(timer.ready - snapshot.now);
            tr!("Nothing can run until the timer {} is due, in {wait}.", names.callback(timer.label), wait)
        }
        None if snapshot.queue(Queue::Pool).len > 0 => {
            t("The loop waits in its poll phase until the thread pool has finished something.").into()
        }
        None if snapshot.id != LoopId::PAGE || snapshot.is_node => {
            t("Every queue is empty, so the loop sleeps until a message arrives.").into()
        }
        None if snapshot.queue(Queue::Pending).len > 0 => t("The loop sleeps until what it waits for arrives.").into(),
        None => {
            let advice =
                t("Every queue is empty, so the loop sleeps until input arrives. Step back to see how it got here.");
            return Sentence::new(t("Idle."), [advice.into()]);
        }
    };
    let last = snapshot.last_task.filter(|task| task.label.kind != Kind::Frame).and_then(|task| {
        let reason = task.reason.and_then(words::reason)?;
        Some(tr!("It last chose {}, because {reason}.", names.work(task.label), reason))
    });
    Sentence::new(t("Idle."), [next].into_iter().chain(last))
}
