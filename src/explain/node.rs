//! The sentences for steps whose reasons are Node's own.

use std::time::Duration;

use super::rule::Rule;
use super::steps::{Explainer, Explanation, sentence};
use super::words::{self, Noun};
use crate::language::{t, tr};
use crate::trace::{Event, Kind, Label, POOL_THREADS, Queue, Reason, TaskSource};

impl Explainer<'_> {
    /// Gives nothing for a step that goes as it does in a browser.
    pub fn in_node(&self, event: Event) -> Option<Explanation> {
        Some(match event {
            Event::Started { queue: Queue::Task(source), label, reason, .. } => self.phase_runs(source, label, reason),
            Event::Started { queue: Queue::NextTick, label, .. } => {
                let why = match self.waiting(Queue::Microtask) {
                    0 => t(", because the stack is empty and ticks come before the loop goes on").into(),
                    count => tr!(
                        " ahead of {}, because Node empties the nextTick queue first",
                        words::counted(count, Noun::Microtask)
                    ),
                };
                sentence(tr!("{} runs", self.subject(label)), why, Rule::PROCESS)
            }
            Event::Started { queue: Queue::Microtask, label, .. } if label.kind == Kind::Script => sentence(
                t("The module runs"),
                t(" inside a microtask, so its promises will come before its ticks"),
                Rule::PROCESS,
            ),
            Event::Started { queue: Queue::Microtask, label, .. } if self.waiting(Queue::NextTick) > 0 => {
                if let Some(explanation) = self.explain_skipped_handler(label) {
                    return Some(explanation);
                }
                let ticks = words::counted(self.waiting(Queue::NextTick), Noun::Tick);
                let why = tr!(" ahead of {ticks}, because microtasks that have begun go on until none is left", ticks);
                sentence(self.describe_microtask_start(label), why, Rule::PROCESS)
            }
            Event::Queued { queue: Queue::Task(TaskSource::Timer), item } => {
                let what = tr!("{} joins {place}", self.subject(item.label), place = t("the timers phase"));
                sentence(what, self.describe_due_timer(item), Rule::PHASES)
            }
            Event::Queued { queue, item } => self.joins(queue, item.label)?,
            Event::TimerSet { item, .. }
                if item.label.kind == Kind::Interval
                    && self.snapshot.task().is_some_and(|task| task.label == item.label) =>
            {
                let why = if item.ready > self.snapshot.now {
                    let wait = words::duration(item.ready - self.snapshot.now);
                    tr!(" for {wait} from now, because Node counts its period from the start of this tick", wait)
                } else {
                    t(" and is due at once, because this tick took longer than its period").into()
                };
                sentence(tr!("{} is set again", self.subject(item.label)), why, Rule::NODE_TIMERS)
            }
            Event::TimerSet { item, .. } => {
                let wait = item.ready - self.snapshot.now;
                let floor =
                    if wait <= Duration::from_millis(1) { t(", which is the least that Node allows") } else { "" };
                let wait = words::duration(wait);
                let why = tr!(" for {wait} from now{floor}, and then waits for a timers phase", wait, floor);
                sentence(tr!("{} is set", self.subject(item.label)), why, Rule::NODE_TIMERS)
            }
            Event::Threw { .. } => {
                sentence(t("Nothing catches an error"), t(", so Node prints it and the process exits"), Rule::PROCESS)
            }
            Event::Ended => {
                let task = self.snapshot.last_task?;
                let what = tr!("{} is done", self.subject(task.label));
                sentence(what, t(" with all its ticks and microtasks, so the loop can go on"), Rule::PHASES)
            }
            _ => return None,
        })
    }

    fn phase_runs(&self, source: TaskSource, label: Label, reason: Option<Reason>) -> Explanation {
        let (what, phase) = (tr!("{} runs", self.subject(label)), words::source_name(source).to_lowercase());
        let why = match (source, reason) {
            (TaskSource::Process, _) if label.kind == Kind::Script => t(" to its end before the loop begins").into(),
            (TaskSource::Process, _) => t(", because nothing keeps the loop alive").into(),
            (TaskSource::Timer, Some(Reason::Race)) => {
                t(" first, but that is a race: had the loop come round within 1 ms, the immediate would have won")
                    .into()
            }
            (_, Some(Reason::Race)) => {
                t(" first, but that is a race: had the loop taken 1 ms to come round, the timer would have won").into()
            }
            _ => tr!(", because the loop has come to its {phase} phase", phase),
        };
        sentence(what, why, Rule::PHASES).left_open(reason == Some(Reason::Race))
    }

    /// When the next check phase comes, seen from the phase of the running task.
    fn describe_next_check_phase(&self) -> &'static str {
        match self.snapshot.task().and_then(|task| task.queue) {
            Some(Queue::Task(TaskSource::Poll)) => t(", which follows this poll phase, before any timer"),
            Some(Queue::Task(TaskSource::Timer)) => t(", which comes after this timers phase and then the poll phase"),
            Some(Queue::Task(TaskSource::Check)) => {
                t(" of the loop's next iteration, because this one runs only the immediates that it found waiting")
            }
            _ => t(", which comes after the next timers and poll phases"),
        }
    }

    fn joins(&self, queue: Queue, label: Label) -> Option<Explanation> {
        let (place, why, rule) = match queue {
            Queue::NextTick => (
                t("the nextTick queue"),
                t(", to run once the stack is empty and before the loop goes on"),
                Rule::PROCESS,
            ),
            Queue::Microtask if label.kind == Kind::Script => {
                (t("the microtask queue"), t(", because Node evaluates an ES module from a promise"), Rule::PROCESS)
            }
            Queue::Pool if self.waiting(queue) > POOL_THREADS as u64 => {
                (t("the thread pool's queue"), t(", because all four threads are busy"), Rule::POOL)
            }
            Queue::Pool => (t("the thread pool"), t(", so the loop need not wait for it"), Rule::POOL),
            Queue::Task(TaskSource::Check) => (t("the check phase"), self.describe_next_check_phase(), Rule::PHASES),
            Queue::Task(TaskSource::Close) => {
                (t("the close phase"), t(", which comes after the immediates"), Rule::PHASES)
            }
            Queue::Task(TaskSource::Process) => (t("what runs outside the loop"), "", Rule::PROCESS),
            Queue::Task(_) if self.snapshot.task().is_some() => {
                (t("the poll phase"), t(", where it waits for this task and its microtasks"), Rule::PHASES)
            }
            Queue::Task(_) => (t("the poll phase"), t(", because what it waited for has happened"), Rule::PHASES),
            Queue::Microtask | Queue::AnimationFrame | Queue::AlignedInput | Queue::Pending => return None,
        };
        Some(sentence(tr!("{} joins {place}", self.subject(label), place), why, rule))
    }
}
