//! One sentence for each step, from what the loop recorded as it decided.

use super::rule::Rule;
use super::words::{self, Names, Noun};
use crate::language::{t, tr};
use crate::trace::{Event, Item, ItemId, Kind, Label, LoopId, Queue, Reason, Record, SiteId, Snapshot, TaskSource};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Explanation {
    /// What happened: the start of the sentence.
    pub what: String,
    /// The rest of it, from the punctuation or space that joins the two.
    pub why: String,
    pub rule: Option<Rule>,
    /// The standard would let a browser do otherwise.
    pub is_open: bool,
}

pub(super) fn sentence(what: impl AsRef<str>, why: impl Into<String>, rule: Rule) -> Explanation {
    Explanation { what: what.as_ref().into(), why: why.into() + t("."), rule: Some(rule), is_open: false }
}

impl Explanation {
    /// `snapshot` is the page's, just after `record`.
    pub fn of(record: &Record, snapshot: &Snapshot, names: Names) -> Self {
        let step = Explainer { snapshot: snapshot.of_loop(record.loop_id), names };
        let explained = step
            .snapshot
            .is_node
            .then(|| step.in_node(record.event))
            .flatten()
            .unwrap_or_else(|| Self::of_event(record.event, &step));
        let explained = match record.event {
            Event::Started { queue: Queue::Task(TaskSource::Timer), id, .. } => step.append_lateness(explained, id),
            _ => explained,
        };
        match record.loop_id {
            LoopId::PAGE => explained,
            _ => Self {
                what: tr!("In the worker {}: {}", names.trace.site(step.snapshot.name).name, explained.what),
                ..explained
            },
        }
    }

    fn of_event(event: Event, step: &Explainer) -> Self {
        let names = step.names;
        match event {
            Event::WorkerStarted { name, .. } => sentence(
                tr!("The worker {} starts", names.trace.site(name).name),
                t(" on a thread of its own, with its own loop and queues"),
                Rule::WORKERS,
            ),
            Event::MessageSent { item, to } => sentence(
                tr!(
                    "A {} goes to {}",
                    names.callback(item.label),
                    if to == LoopId::PAGE { t("the main thread") } else { t("a worker") }
                ),
                t(", where it waits for a turn of that loop; this one does not wait"),
                Rule::PORTS,
            ),
            Event::Started { queue: Queue::Task(TaskSource::Timer), label, .. } if label.kind == Kind::Posted => {
                sentence(
                    tr!("The delay of {} is handled", names.work(label)),
                    t(" by an internal task, which only moves it to the Messages queue"),
                    Rule::SCHEDULING,
                )
            }
            Event::Started { queue: Queue::Task(source), label, reason, .. } => {
                step.task_started(source, label, reason)
            }
            Event::Started { queue: Queue::Microtask, label, .. } => step.microtask_started(label),
            Event::Started { queue, label, .. } => step.frame_callback_started(queue, label),
            Event::CountedRunEnded { ran } => step.counted(ran),
            Event::Called { label, nested } => step.called(label, nested),
            Event::Ended => step.task_ended(),
            Event::Queued { queue, item } => step.queued(queue, item),
            Event::TimerSet { item, clamped } => step.timer_set(item, clamped),
            Event::Cancelled { id, .. } => sentence(
                tr!("{} is cancelled", step.item(id)),
                t(", so it leaves its queue and never runs"),
                Rule::QUEUING_TASKS,
            ),
            Event::TimerCancelled { id, due } => step.explain_cleared_timer(id, due),
            Event::TicksSkipped { label, count, lateness } => step.explain_skipped_ticks(label, count, lateness),
            Event::Threw { site } => step.explain_uncaught_error(site),
            Event::Suspended { label } => step.explain_suspension(label),
            Event::Rejection { stage, site } => step.explain_rejection(stage, site),
            Event::UpdateForced { site, needs_layout } => step.explain_forced_update(site, needs_layout),
            Event::CssAnimationStarted { name, element, is_transition } => {
                step.explain_css_start(name, element, is_transition)
            }
            Event::Rendering { .. } => sentence(
                t("Style and layout are brought up to date"),
                t(", now that the frame's callbacks and their microtasks have run"),
                Rule::RENDERING,
            ),
            Event::LinesRecorded { .. } => Self {
                rule: None,
                ..sentence(
                    t("Lines now come too fast to record"),
                    t(", so from here only callbacks are steps, and the stack is sampled"),
                    Rule::EXECUTION_CONTEXTS,
                )
            },
            Event::LineReached { site, .. } => step.line(site),
            _ => step.line(SiteId::UNKNOWN),
        }
    }

    pub(super) fn left_open(self, is_open: bool) -> Self {
        Self { is_open, ..self }
    }
}

pub(super) struct Explainer<'a> {
    pub snapshot: &'a Snapshot,
    pub names: Names<'a>,
}

impl Explainer<'_> {
    pub fn on_line(&self, label: Label) -> String {
        self.names.position(label).map(|at| tr!(" on {}", self.names.place(&at))).unwrap_or_default()
    }

    pub fn subject(&self, label: Label) -> String {
        words::capitalised(&self.names.work(label))
    }

    pub fn item(&self, id: ItemId) -> String {
        self.names.trace.causes(id).next().map_or(t("Waiting work").into(), |(item, _)| self.subject(item.label))
    }

    /// A function's own name keeps its case at the start of a sentence.
    pub fn function(&self, label: Label) -> String {
        let name = self.names.function(label);
        if name.ends_with(')') { name } else { words::capitalised(&name) }
    }

    pub fn waiting(&self, queue: Queue) -> u64 {
        self.snapshot.queue(queue).len as u64
    }

    fn is_in_a_microtask(&self) -> bool {
        self.snapshot.running.iter().any(|running| running.queue == Some(Queue::Microtask))
    }

    fn waiting_tasks(&self) -> u64 {
        TaskSource::ALL.into_iter().map(|source| self.waiting(Queue::Task(source))).sum()
    }

    fn line(&self, site: SiteId) -> Explanation {
        let site = self.names.trace.site(site);
        let place = site.position.clone().map_or(t("Script").into(), |at| words::capitalised(&self.names.place(&at)));
        let within = match site.proper_name() {
            Some(name) => tr!(", in {name}", name),
            None if site.name.is_empty() => t(", in an anonymous function").into(),
            None => String::new(),
        };
        let must_wait = |count, noun| tr!("; {} must wait", words::counted(count, noun));
        let (held_up, rule) = match (self.waiting(Queue::Microtask), self.waiting_tasks()) {
            (0, 0) => (String::new(), Rule::EXECUTION_CONTEXTS),
            (0, tasks) if self.is_in_a_microtask() => {
                (must_wait(tasks, Noun::Task) + t(" until no microtask is left"), Rule::CHECKPOINT)
            }
            (microtasks @ 1.., _) if self.is_in_a_microtask() => {
                (must_wait(microtasks, Noun::Microtask) + t(" for this one to end"), Rule::CHECKPOINT)
            }
            (0, tasks) => {
                (must_wait(tasks, Noun::Task) + t(", because nothing interrupts a task"), Rule::PROCESSING_MODEL)
            }
            (microtasks, _) => {
                (must_wait(microtasks, Noun::Microtask) + t(" until the stack is empty"), Rule::CLEAN_UP)
            }
        };
        sentence(tr!("{place} runs next", place), within + &held_up, rule)
    }

    fn task_started(&self, source: TaskSource, label: Label, reason: Option<Reason>) -> Explanation {
        let has_rival = |&other: &TaskSource| other != source && self.waiting(Queue::Task(other)) > 0;
        let (rival, queue) = (TaskSource::ALL.into_iter().find(has_rival), words::source_name(source));
        let what = tr!("{} runs", self.subject(label));
        let explained = |why: String| sentence(&what, why, Rule::PROCESSING_MODEL);
        match reason.unwrap_or(Reason::OnlyQueue) {
            Reason::OnlyQueue if label.kind == Kind::Script => {
                explained(t(" as a task, so it goes on to its end before anything that it queues").into())
            }
            Reason::OnlyQueue | Reason::Oldest | Reason::FirstIn if rival.is_none() => {
                explained(tr!(", because it is first in the {queue} queue and no other queue has a task", queue))
            }
            Reason::Outranks { over } if over == source => {
                let why = t(", because it is the oldest of the waiting tasks with the highest priority");
                sentence(&what, why, Rule::SCHEDULING).left_open(rival.is_some())
            }
            reason @ Reason::Continuation => {
                sentence(&what, tr!(", because {}", words::reason(reason).unwrap_or_default()), Rule::SCHEDULING)
                    .left_open(rival.is_some())
            }
            Reason::OnlyQueue => explained(tr!(", because it is first in the {queue} queue", queue)).left_open(true),
            reason => explained(tr!(", because {}", words::reason(reason).unwrap_or_default())).left_open(true),
        }
    }

    fn microtask_started(&self, label: Label) -> Explanation {
        if let Some(explanation) = self.explain_skipped_handler(label) {
            return explanation;
        }
        let what = self.describe_microtask_start(label);
        let held_up = match self.waiting_tasks() {
            0 => String::new(),
            tasks => tr!("; {} must wait until none is left", words::counted(tasks, Noun::Task)),
        };
        sentence(
            what,
            tr!(", because the stack is empty and this is the oldest microtask{held_up}", held_up),
            Rule::CHECKPOINT,
        )
    }

    fn counted(&self, ran: u32) -> Explanation {
        match self.snapshot.running.last() {
            Some(running) if ran == 1 && running.queue == Some(Queue::Microtask) => {
                self.microtask_started(running.label)
            }
            _ => sentence(
                tr!("{} ran in a row", words::capitalised(&words::counted(ran.into(), Noun::Microtask))),
                t(", too many to list, because nothing else may run until their queue is empty"),
                Rule::CHECKPOINT,
            ),
        }
    }

    fn frame_callback_started(&self, queue: Queue, label: Label) -> Explanation {
        let what = tr!("{} runs", self.subject(label));
        match queue {
            Queue::AlignedInput => {
                sentence(what, t(", because Chromium delivers moves at the start of a frame"), Rule::RENDERING)
                    .left_open(true)
            }
            _ => sentence(
                what,
                t(", because a frame is being made, and it comes before layout and paint"),
                Rule::RENDERING,
            ),
        }
    }

    fn called(&self, label: Label, nested: bool) -> Explanation {
        let why = match (nested, self.is_in_a_microtask()) {
            (_, true) => t(" from a microtask, so any that it queues wait for their turn behind the others"),
            (true, _) => t(" by script that is still on the stack, so no microtask runs when it returns"),
            (false, _) if self.snapshot.is_node => {
                t(" by Node with an empty stack, so its ticks and microtasks run as soon as it returns")
            }
            (false, _) => t(" by the browser with an empty stack, so its microtasks run as soon as it returns"),
        };
        sentence(tr!("{} is called", self.subject(label)), why, Rule::CLEAN_UP)
    }

    fn task_ended(&self) -> Explanation {
        let task = self.snapshot.last_task.map(|task| task.label);
        let next = match (self.waiting_tasks(), self.snapshot.timers.head.first()) {
            (0, None) => t("no task is waiting").into(),
            (0, Some(other)) if !matches!(other.label.kind, Kind::Timeout | Kind::Interval) => {
                tr!("the loop waits for {}", self.names.work(other.label))
            }
            (0, Some(timer)) if timer.ready <= self.snapshot.now => t("a timer has come due").into(),
            (0, Some(timer)) => {
                tr!("the next timer is due in {}", words::duration(timer.ready - self.snapshot.now))
            }
            (1, _) => t("the loop can take the task that waits").into(),
            (tasks, _) => tr!("the loop can choose among {}", words::counted(tasks, Noun::Task)),
        };
        let queue = self.snapshot.last_task.and_then(|task| task.queue);
        match task.filter(|label| label.kind != Kind::Frame) {
            Some(label) if label.kind == Kind::Posted && queue == Some(Queue::Task(TaskSource::Timer)) => {
                sentence(t("The internal task is done"), tr!(", and {next}", next), Rule::PROCESSING_MODEL)
            }
            Some(label) => {
                let why = tr!(" with all its microtasks, and {next}", next);
                sentence(tr!("{} is done", self.subject(label)), why, Rule::PROCESSING_MODEL)
            }
            None => {
                let why = tr!(", which is the only time that the picture can change, and {next}", next);
                sentence(t("The frame is painted"), why, Rule::RENDERING)
            }
        }
    }

    fn timer_set(&self, Item { label, ready, .. }: Item, clamped: bool) -> Explanation {
        let delay = words::duration(ready - self.snapshot.now);
        if label.kind == Kind::Idle {
            let why = t(", after which it is queued even if the loop has not been idle");
            return sentence(tr!("{} has a timeout of {delay}", self.subject(label), delay), why, Rule::IDLE);
        }
        if label.kind == Kind::Load {
            let why = tr!(" and takes {delay}; a task is queued only when it is done", delay);
            return sentence(tr!("{subject} begins", subject = self.subject(label)), why, Rule::IN_PARALLEL);
        }
        match clamped {
            true if label.kind == Kind::Interval => sentence(
                tr!("{} is clamped to 4 ms", self.subject(label)),
                t(", because each tick counts as a nested timer, and the nesting is now deeper than five"),
                Rule::TIMERS,
            ),
            true => sentence(
                tr!("{} is clamped to 4 ms", self.subject(label)),
                t(", because it is set from a chain of more than five nested timers"),
                Rule::TIMERS,
            ),
            false if label.kind == Kind::Interval && self.snapshot.task().is_some_and(|task| task.label == label) => {
                let why = tr!(" for {delay} from now, because Chromium keeps an interval to its first rhythm", delay);
                sentence(tr!("{} is set again", self.subject(label)), why, Rule::TIMERS).left_open(true)
            }
            false if matches!(label.kind, Kind::Timeout | Kind::Interval) => {
                let why = tr!(" for {delay} from now, and is in no task queue until then", delay);
                sentence(tr!("{} is set", self.subject(label)), why, Rule::TIMERS)
            }
            false => {
                let why = tr!(" for {delay}, and is in no task queue until then", delay);
                sentence(tr!("{} is put off", self.subject(label)), why, Rule::TIMERS)
            }
        }
    }

    fn queued(&self, queue: Queue, item: Item) -> Explanation {
        let (label, subject) = (item.label, self.subject(item.label));
        match queue {
            Queue::Microtask => self.microtask_queued(label),
            Queue::Task(source) => self.task_queued(source, item),
            Queue::AnimationFrame => {
                let during_them = self.snapshot.running.iter().any(|running| running.queue == Some(queue));
                let why = if during_them { t(", because this frame's list of callbacks is closed") } else { "" };
                sentence(tr!("{subject} waits for the next frame", subject), why, Rule::ANIMATION_FRAMES)
            }
            Queue::AlignedInput => {
                let why = t(", because Chromium gathers moves and delivers them once a frame");
                sentence(tr!("{subject} waits for the next frame", subject), why, Rule::RENDERING).left_open(true)
            }
            Queue::Pending if label.kind == Kind::Idle => {
                sentence(tr!("{subject} waits", subject), t(" until the loop has nothing else to do"), Rule::IDLE)
                    .left_open(true)
            }
            Queue::Pending | Queue::NextTick | Queue::Pool => {
                let why = t(" on another thread, and a task is queued only when it is done");
                sentence(tr!("{subject} begins", subject), why, Rule::IN_PARALLEL)
            }
        }
    }

    fn task_queued(&self, source: TaskSource, item: Item) -> Explanation {
        let label = item.label;
        let what = tr!("{} joins the {} queue", self.subject(label), words::source_name(source));
        match (source, self.snapshot.task()) {
            (TaskSource::Rendering, _) => {
                let why = t(", because the display is ready for one and something has asked for it");
                sentence(what, why, Rule::RENDERING).left_open(true)
            }
            (_, None) if label.kind == Kind::Script => {
                sentence(what, t(", because even a page's first script runs as a task"), Rule::QUEUING_TASKS)
            }
            (TaskSource::Timer, Some(_)) => sentence(
                what,
                t(" at once, but even with no delay it waits for this task and its microtasks"),
                Rule::TIMERS,
            ),
            (TaskSource::Timer, None) => sentence(what, self.describe_due_timer(item), Rule::TIMERS),
            _ if self.names.is_continuation(label) => {
                sentence(what, t(", where it goes ahead of the tasks of its own priority"), Rule::SCHEDULING)
            }
            (TaskSource::Idle, _) => sentence(what, t(", because its time has come"), Rule::IDLE).left_open(true),
            (TaskSource::UserInteraction, _)
                if matches!(&*self.names.callback(label), "pointermove" | "pointerleave" | "wheel") =>
            {
                let why = t(" without waiting for a frame, because a click or key has come after it");
                sentence(what, why, Rule::QUEUING_TASKS).left_open(true)
            }
            (TaskSource::UserInteraction, _) => {
                sentence(what, t(", because input reaches a page only as a task"), Rule::QUEUING_TASKS)
            }
            (_, Some(_)) => sentence(what, t(", where it waits for this task and its microtasks"), Rule::QUEUING_TASKS),
            (_, None) => sentence(what, t(", because what it waited for has happened"), Rule::QUEUING_TASKS),
        }
    }

    fn microtask_queued(&self, label: Label) -> Explanation {
        if let Some(explanation) = self.explain_queued_job(label) {
            return explanation;
        }
        let what = tr!("{} joins the microtask queue", self.subject(label));
        match label.kind {
            Kind::Observer => {
                sentence(what, t(", once for all the changes that are made before it runs"), Rule::MUTATION_OBSERVERS)
            }
            _ => sentence(what, t(", to run once the stack is empty and before any task"), Rule::MICROTASK_QUEUING),
        }
    }

    fn explain_uncaught_error(&self, site: SiteId) -> Explanation {
        let is_rejection =
            |label: Label| label.kind == Kind::Event && self.names.callback(label) == "unhandledrejection";
        if self.snapshot.running.last().is_some_and(|running| is_rejection(running.label)) {
            let why = t(", because no listener cancelled unhandledrejection, and the loop goes on");
            return sentence(t("The rejection is reported on the console"), why, Rule::UNHANDLED_REJECTIONS);
        }
        let place = self.names.trace.site(site).position.map(|at| tr!(" from {}", self.names.place(&at)));
        let what = tr!("Nothing catches an error{}", place.unwrap_or_default());
        sentence(what, t(", so it is reported on the console, and the loop goes on"), Rule::ERRORS)
    }
}
