//! The queues: microtasks, tasks by source, the next frame's callbacks, and what is not yet queued.

use std::cmp::Reverse;
use std::time::Duration;

use egui::{Align2, Color32, Rect, Ui};

use super::pass::{Pass, Spot, Subject};
use super::theme;
use super::view::View;
use super::widgets::{self, Chip};
use crate::explain::{Names, Noun, words};
use crate::language::{t, tr};
use crate::trace::{Kind, Label, LoopId, POOL_THREADS, Queue, QueueView, Snapshot, TaskSource, Waiting};

pub const HEADING_HEIGHT: f32 = 24.0;
pub const ROW_HEIGHT: f32 = 25.0;
const SOURCE_WIDTH: f32 = 76.0;
const CHIP_GAP: f32 = 5.0;
/// A shorter wait than this is not worth a figure.
const NOTICEABLE_WAIT: Duration = Duration::from_millis(20);

/// Sources that are seldom busy share a row.
const TASK_ROWS: [&[TaskSource]; 5] = [
    &[TaskSource::UserInteraction],
    &[TaskSource::Rendering],
    &[TaskSource::Timer],
    &[TaskSource::PostedMessage],
    &[TaskSource::Networking, TaskSource::DomManipulation, TaskSource::Navigation, TaskSource::Idle],
];

/// In the order in which libuv goes through them. Nothing that loopscope offers uses the pending phase.
pub const NODE_PHASES: [(&str, Option<TaskSource>); 5] = [
    ("Timers", Some(TaskSource::Timer)),
    ("Pending", None),
    ("Poll", Some(TaskSource::Poll)),
    ("Check", Some(TaskSource::Check)),
    ("Close", Some(TaskSource::Close)),
];

/// That of everything that [`show`] draws.
pub fn height(snapshot: &Snapshot) -> f32 {
    let (headings, rows) = match snapshot.is_node {
        true => (4.0, 4 + NODE_PHASES.len()),
        false if snapshot.id == LoopId::PAGE => (4.0, 3 + TASK_ROWS.len()),
        false => (3.0, TASK_ROWS.len()),
    };
    headings * HEADING_HEIGHT + rows as f32 * ROW_HEIGHT
}

pub fn show(ui: &mut Ui, pass: &Pass) {
    let (queues, snapshot) = (Queues { pass, view: pass.view }, &pass.view.snapshot);
    if snapshot.is_node {
        queues.show_phases(ui);
        queues.show_pool(ui);
    } else {
        queues.show_microtasks(ui);
        queues.show_tasks(ui);
        (snapshot.id == LoopId::PAGE).then(|| queues.show_next_frame(ui));
    }
    queues.show_not_yet_queued(ui);
}

/// Its callback's name, and how and where it was queued.
pub fn chip_of(label: Label, names: Names) -> Chip {
    let line = names.position(label).map(|position| names.line(&position));
    let origin: Vec<_> = words::kind_tag(label.kind).map(String::from).into_iter().chain(line).collect();
    Chip { name: names.callback(label), detail: origin.join(" "), color: theme::dim(), past: false }
}

struct Queues<'a> {
    pass: &'a Pass<'a>,
    view: &'a View<'a>,
}

impl Queues<'_> {
    fn show_microtasks(&self, ui: &mut Ui) {
        let snapshot = &self.view.snapshot;
        let about =
            t("Promise reactions, awaits and queueMicrotask callbacks. All of them run as soon as the stack is \
                     empty, before any task or frame.");
        let rect = self.heading(ui, t("Microtasks"), about, self.settled_len(Queue::Microtask));
        if snapshot.counted_at.is_some_and(|at| snapshot.now - at < Duration::from_secs(1)) {
            widgets::text(
                ui,
                rect,
                Align2::LEFT_CENTER,
                t("too many to list: counted in runs"),
                theme::sans(10.5),
                theme::faint(),
            );
        }
        let row = widgets::row(ui, ROW_HEIGHT);
        self.show_row(ui, row, &[Queue::Microtask]);
    }

    fn show_tasks(&self, ui: &mut Ui) {
        let total = TaskSource::ALL.into_iter().map(|source| self.settled_len(Queue::Task(source))).sum();
        let about =
            t("A queue for each source of tasks. Each turn of the loop takes one task: input first, idle work \
                     last, and otherwise the one that has waited longest.");
        self.heading(ui, t("Task queues"), about, total);
        // A worker has no input and no rendering.
        for &sources in &TASK_ROWS[if self.view.snapshot.id == LoopId::PAGE { 0 } else { 2 }..] {
            let row = widgets::row(ui, ROW_HEIGHT);
            let mut queues: Vec<_> = sources.iter().map(|&source| Queue::Task(source)).collect();
            // The row goes by the name of whichever has work, or has had the most.
            queues.sort_by_key(|&queue| Reverse((self.settled_len(queue) > 0, self.view.snapshot.queue(queue).passed)));
            let name = sources
                .iter()
                .find(|&&source| Queue::Task(source) == queues[0])
                .map_or("", |&it| words::source_name(it));
            widgets::text(ui, row, Align2::LEFT_CENTER, name, theme::sans(12.5), theme::dim());
            self.show_row(ui, row.with_min_x(row.left() + SOURCE_WIDTH), &queues);
        }
    }

    fn show_phases(&self, ui: &mut Ui) {
        let show_named = |ui: &mut Ui, name: &str, queue: Option<Queue>| {
            let row = widgets::row(ui, ROW_HEIGHT);
            widgets::text(ui, row, Align2::LEFT_CENTER, name, theme::sans(12.5), theme::dim());
            match (row.with_min_x(row.left() + SOURCE_WIDTH), queue) {
                (rest, Some(queue)) => self.show_row(ui, rest, &[queue]),
                (rest, None) => {
                    _ = widgets::text(
                        ui,
                        rest,
                        Align2::LEFT_CENTER,
                        t("for deferred network errors"),
                        theme::sans(12.5),
                        theme::faint(),
                    )
                }
            }
        };
        let between = [("nextTick", Queue::NextTick), (t("Microtasks"), Queue::Microtask)];
        let about =
            t("After every callback Node empties the nextTick queue, then the microtask queue, and goes round \
                again until both are empty.");
        self.heading(
            ui,
            t("After every callback"),
            about,
            between.iter().map(|&(_, queue)| self.settled_len(queue)).sum(),
        );
        between.into_iter().for_each(|(name, queue)| show_named(ui, name, Some(queue)));
        let phases = NODE_PHASES.map(|(name, source)| (name, source.map(Queue::Task)));
        let about =
            t("The loop goes through these in order. Each runs the callbacks that were waiting when it began. \
                With nothing to do, the loop waits in the poll phase.");
        self.heading(
            ui,
            t("Phases"),
            about,
            phases.iter().filter_map(|&(_, queue)| Some(self.settled_len(queue?))).sum(),
        );
        phases.into_iter().for_each(|(name, queue)| show_named(ui, name, queue));
    }

    fn show_pool(&self, ui: &mut Ui) {
        let pool = self.view.snapshot.queue(Queue::Pool);
        let about =
            t("Files, name lookups and hashes are worked on by four threads. A fifth request has to wait for one \
                of them.");
        let room = self.heading(ui, t("Thread pool"), about, pool.len);
        if pool.len > POOL_THREADS {
            let note = tr!("{} waiting for a thread", words::count((pool.len - POOL_THREADS) as u64));
            widgets::text(ui, room, Align2::LEFT_CENTER, &note, theme::sans(10.5), theme::number());
        }
        let row = widgets::row(ui, ROW_HEIGHT);
        let pitch = (row.width() + CHIP_GAP) / POOL_THREADS as f32;
        self.pass.note(Spot::Row(Queue::Pool), row);
        for thread in 0..POOL_THREADS {
            let (place, color) = (row.with_min_x(row.left() + thread as f32 * pitch), theme::color_of(Queue::Pool));
            let Some(item) = pool.head.get(thread) else {
                Chip { name: t("free").into(), detail: String::new(), color, past: true }.paint(
                    ui,
                    place,
                    pitch - CHIP_GAP,
                );
                continue;
            };
            let name = self.pass.names.callback(item.label);
            let chip = Chip {
                name: name.split(' ').next().unwrap_or_default().into(),
                detail: String::new(),
                color,
                past: false,
            };
            widgets::explain(ui, self.show_item(ui, place, pitch - CHIP_GAP, item, &chip), || name);
        }
    }

    fn show_next_frame(&self, ui: &mut Ui) {
        // Input goes last here, though it runs first, so that a moving mouse does not shake the row.
        let queues = [Queue::AnimationFrame, Queue::AlignedInput];
        let about =
            t("requestAnimationFrame callbacks, and the pointer moves that come before them. They run together \
                     in the next frame, before it is painted.");
        self.heading(ui, t("Next frame's callbacks"), about, queues.map(|queue| self.settled_len(queue)).iter().sum());
        let row = widgets::row(ui, ROW_HEIGHT);
        self.show_row(ui, row, &queues);
    }

    fn show_not_yet_queued(&self, ui: &mut Ui) {
        let snapshot = &self.view.snapshot;
        let (timers, pending) = (&snapshot.timers, snapshot.queue(Queue::Pending));
        let about = t("Timers that are not yet due, and other work that is waiting for something. Each joins a task \
                     queue when its time comes.");
        self.heading(ui, t("Not yet queued"), about, timers.len + pending.len);
        let due = |timer: &Waiting| Some(tr!("due in {}", words::duration(timer.ready - snapshot.now)));
        let chips = self.chips(timers, theme::dim(), due).chain(self.chips(pending, theme::dim(), |_| None));
        let row = widgets::row(ui, ROW_HEIGHT);
        self.pass.note(Spot::Row(Queue::Pending), row);
        self.show_chips(ui, row, chips.collect(), timers.len + pending.len, None);
    }

    /// Returns the room that is left beside the title.
    fn heading(&self, ui: &mut Ui, title: &str, about: &str, count: usize) -> Rect {
        let rect = widgets::row(ui, HEADING_HEIGHT);
        let left = widgets::heading(ui, rect, title);
        widgets::explain(ui, rect, || about.into());
        let count = if count > 0 { words::count(count as u64) } else { String::new() };
        let right = widgets::text(ui, rect, Align2::RIGHT_CENTER, &count, theme::bold(10.5), theme::dim()).left();
        Rect::from_x_y_ranges(left + 10.0..=right - 6.0, rect.y_range())
    }

    /// A queue's length, except that items caught passing through in an instant do not count.
    fn settled_len(&self, queue: Queue) -> usize {
        let snapshot = &self.view.snapshot;
        let QueueView { head, len, .. } = snapshot.queue(queue);
        let waited = head.first().is_some_and(|first| snapshot.now - first.ready >= NOTICEABLE_WAIT);
        let lasts = matches!(queue, Queue::AnimationFrame | Queue::AlignedInput) || self.view.is_still();
        if waited || lasts || self.view.held_task().is_some() || *len > head.len() { *len } else { 0 }
    }

    /// The first of `queues` gives the row its rate, and its last item once all are empty.
    fn show_row(&self, ui: &Ui, row: Rect, queues: &[Queue]) {
        let (snapshot, mut chips) = (&self.view.snapshot, Vec::new());
        for &queue in queues {
            let waited = |item: &Waiting| {
                let wait = Some(snapshot.now - item.ready).filter(|&wait| wait >= NOTICEABLE_WAIT);
                wait.filter(|_| matches!(queue, Queue::Task(_))).map(|wait| tr!("waiting {}", words::duration(wait)))
            };
            chips.extend(
                self.chips(snapshot.queue(queue), theme::color_of(queue), waited).take(self.settled_len(queue)),
            );
            self.pass.note(Spot::Row(queue), row);
        }
        let len = queues.iter().map(|&queue| self.settled_len(queue)).sum();
        self.show_chips(ui, self.show_rate(ui, row, queues[0]), chips, len, Some(queues[0]));
    }

    /// Returns what is left of the row.
    fn show_rate(&self, ui: &Ui, row: Rect, queue: Queue) -> Rect {
        let Some(rate) = self.pass.rates.of(queue).filter(|_| self.view.ending.is_none()) else { return row };
        let taken =
            widgets::text(ui, row, Align2::RIGHT_CENTER, &words::rate(rate), theme::mono(10.5), theme::color_of(queue));
        row.with_max_x(taken.left() - CHIP_GAP)
    }

    fn chips(
        &self,
        queue: &QueueView,
        color: Color32,
        timing: impl Fn(&Waiting) -> Option<String>,
    ) -> impl Iterator<Item = (Waiting, Chip)> {
        queue.head.iter().map(move |item| (*item, self.chip(item.label, color, timing(item), false)))
    }

    fn chip(&self, label: Label, color: Color32, timing: Option<String>, past: bool) -> Chip {
        let Chip { mut name, detail, .. } = chip_of(label, self.pass.names);
        if label.kind == Kind::Frame && !past {
            let last = self.view.snapshot.frames.recent.back().map_or(0, |frame| frame.number.0);
            name = tr!("frame {}", last + 1);
        }
        let parts = [Some(detail).filter(|detail| !detail.is_empty()), timing];
        Chip { name, detail: parts.into_iter().flatten().collect::<Vec<_>>().join(" · "), color, past }
    }

    /// As many chips as fit, then a count of the rest. An empty queue shows what last passed through.
    fn show_chips(&self, ui: &Ui, row: Rect, chips: Vec<(Waiting, Chip)>, len: usize, queue: Option<Queue>) {
        if chips.is_empty() {
            return self.show_empty(ui, row, queue);
        }
        let uncounted = self.view.snapshot.more_overdue && queue == Some(Queue::Task(TaskSource::Timer));
        let more = |shown: usize| {
            let text = format!("+{}{}", words::count((len - shown) as u64), if uncounted { t(" or more") } else { "" });
            widgets::line(ui, [(text.as_str(), theme::bold(11.0), theme::dim())], row.width())
        };
        let (mut rest, mut shown) = (row, 0);
        for (item, chip) in &chips {
            let room = rest.width() - if shown + 1 < len { more(shown + 1).size().x + CHIP_GAP } else { 0.0 };
            if shown > 0 && chip.width(ui) > room {
                break;
            }
            rest.min.x = self.show_item(ui, rest, chip.width(ui).min(room), item, chip).right() + CHIP_GAP;
            shown += 1;
        }
        if shown < len {
            widgets::place(ui, rest, Align2::LEFT_CENTER, more(shown));
        }
        widgets::explain(ui, row, || {
            let lines = chips.iter().map(|(_, chip)| format!("{}  {}", chip.name, chip.detail));
            let rest = (len > chips.len()).then(|| tr!("and {} more", words::count((len - chips.len()) as u64)));
            lines.chain(rest).collect::<Vec<_>>().join("\n")
        });
    }

    fn show_item(&self, ui: &Ui, row: Rect, width: f32, item: &Waiting, chip: &Chip) -> Rect {
        let (rect, spot) = (Chip::place(row, width), item.id.map(Spot::Item));
        spot.inspect(|&spot| self.pass.note(spot, rect));
        if spot.is_none() || spot != self.pass.awaited {
            chip.paint(ui, row, width);
        }
        if widgets::clickable(ui, rect, &chip.name).clicked() {
            self.pass.ask_about(Subject::Work(item.label, item.id), rect);
        }
        rect
    }

    fn show_empty(&self, ui: &Ui, row: Rect, queue: Option<Queue>) {
        // At a step, a trace of what has run could be taken for work that waits.
        let passed = queue
            .filter(|_| self.view.playhead.reached.is_none())
            .map(|queue| (queue, self.view.snapshot.queue(queue)));
        let Some((queue, &QueueView { last: Some(last), passed, .. })) = passed else {
            widgets::text(ui, row, Align2::LEFT_CENTER, t("empty"), theme::sans(12.5), theme::faint());
            return;
        };
        let chip = self.chip(last, theme::color_of(queue), Some(t("ran").into()), true);
        let rect = chip.paint(ui, row, chip.width(ui).min(row.width()));
        widgets::explain(ui, rect, || {
            tr!("The queue is empty. This was the last of {} to pass through.", words::counted(passed, Noun::Item))
        });
    }
}
