//! The sentences for timers that are due, late, skipped or cleared.

use std::time::Duration;

use super::rule::Rule;
use super::steps::{Explainer, Explanation, sentence};
use super::words::{self, Noun};
use crate::language::{t, tr};
use crate::time::PageTime;
use crate::trace::{Item, ItemId, Kind, Label};

/// A smaller lateness is within the jitter of waking a thread, and is not mentioned.
const MIN_LATENESS: Duration = Duration::from_millis(4);

impl Explainer<'_> {
    /// Why the timer `item` is queued now, as the end of a sentence.
    pub(super) fn describe_due_timer(&self, item: Item) -> String {
        let lateness = self.snapshot.now - item.ready;
        if lateness < MIN_LATENESS {
            return t(", because its delay is over").into();
        }
        let lateness = words::duration(lateness);
        match self.snapshot.last_task {
            _ if self.snapshot.hidden => {
                tr!(" {lateness} late, because Chromium wakes a hidden page's timers once a second", lateness)
            }
            Some(task) if self.snapshot.last_task_ended > item.ready => {
                let task = self.names.work(task.label);
                tr!(" {lateness} late, because {task} was running when its delay ended", lateness, task)
            }
            _ => tr!(" {lateness} late, because the thread woke late", lateness),
        }
    }

    /// Adds the lateness of the timer task `id` to the explanation of its start.
    pub(super) fn append_lateness(&self, mut explanation: Explanation, id: ItemId) -> Explanation {
        let lateness = self.names.trace.causes(id).next().map_or_default(|(item, _)| self.snapshot.now - item.ready);
        if lateness >= MIN_LATENESS {
            let why = explanation.why.strip_suffix(t(".")).unwrap_or(&explanation.why);
            explanation.why = tr!("{why}; it is {} late", words::duration(lateness), why) + t(".");
        }
        explanation
    }

    pub(super) fn explain_skipped_ticks(&self, label: Label, count: u32, lateness: Duration) -> Explanation {
        let ticks = words::counted(count.into(), Noun::Tick);
        let skipped = tr!("{ticks} was skipped" | "{ticks} were skipped" % count, ticks);
        let what = tr!("{} is {} late, and {skipped}", self.subject(label), words::duration(lateness), skipped);
        sentence(what, t(", because Chromium does not repeat the ticks that an interval misses"), Rule::TIMERS)
            .left_open(true)
    }

    pub(super) fn explain_cleared_timer(&self, id: ItemId, due: PageTime) -> Explanation {
        let label = self.names.trace.causes(id).next().map(|(item, _)| item.label);
        if let Some(label) = label.filter(|label| label.kind == Kind::Idle) {
            let what = tr!("The timeout of {} is cleared", self.names.work(label));
            return sentence(what, t(", because that callback is no longer waiting"), Rule::IDLE);
        }
        let why = if label.is_some_and(|label| label.kind == Kind::Interval) {
            t(", so its next tick is never queued")
        } else if due <= self.snapshot.now {
            t(" after it came due but before its task could start, so it never runs")
        } else {
            t(" before it is due, so it is never queued")
        };
        sentence(tr!("{} is cleared", self.item(id)), why, Rule::TIMERS)
    }
}
