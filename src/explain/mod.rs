//! Puts the trace into words, for the panels and for `--explain` alike.

mod causes;
mod jank;
mod node;
mod promises;
mod rule;
mod steps;
mod styles;
mod timers;
pub mod words;

pub use causes::{chain, provenance};
pub use jank::{culprit_name, describe_dominant_work, is_registration, jank_in_brief, slice_name, why_late};
pub use rule::Rule;
pub use steps::Explanation;
pub use words::{Names, Noun};

use crate::language::t;
use crate::trace::{Event, Snapshot, Step};

/// How an order that could be otherwise is marked, and what that means.
pub fn left_open(snapshot: &Snapshot) -> [&'static str; 2] {
    match snapshot.is_node {
        true => [t("a race"), t("Node itself runs these in either order, by how fast the machine is.")],
        false => {
            [t("the browser's choice"), t("The standard leaves this to the browser. loopscope does as Chromium does.")]
        }
    }
}

/// A step as one line of text: its number, its time, and its sentence, indented by what it is inside.
pub fn as_text(step: &Step, snapshot: &Snapshot, names: Names) -> String {
    let Explanation { what, why, rule, is_open } = Explanation::of(&step.record, snapshot, names);
    let opens =
        matches!(step.record.event, Event::Started { .. } | Event::Called { .. } | Event::CountedRunEnded { .. });
    let indent = "  ".repeat(snapshot.of_loop(step.record.loop_id).running.len().saturating_sub(opens.into()).min(8));
    let notes: Vec<_> =
        rule.map(|rule| rule.section).into_iter().chain(is_open.then_some(left_open(snapshot)[0])).collect();
    let notes = if notes.is_empty() { String::new() } else { format!(" [{}]", notes.join("; ")) };
    format!("{:>5} {:>10.3} ms  {indent}{what}{why}{notes}", step.number.0 + 1, step.record.at.as_millis())
}
