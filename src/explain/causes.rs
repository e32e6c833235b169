//! Where a piece of work came from.

use super::words::Names;
use crate::language::{t, tr};
use crate::trace::{ItemId, Kind, Label, StepNumber, Trace};

/// A callback that renews itself has a long past, and it is not worth going through all of it.
const MAX_LOOKED_AT: usize = 24;

/// An item, and the earlier ones that led to it, each with the step that queued it. Work that only
/// moved from one queue to another, or renewed itself, is given once.
pub fn chain(id: ItemId, trace: &Trace) -> impl Iterator<Item = (Label, StepNumber)> {
    let mut causes = trace.causes(id).take(MAX_LOOKED_AT).map(|(item, step)| (item.label, step)).peekable();
    std::iter::from_fn(move || {
        let latest = causes.next()?;
        // A timer is first set and then queued, and it is the setting that has a line.
        let first = causes.next_if(|(label, _)| *label == latest.0 && label.kind != Kind::AnimationFrame);
        while causes.next_if(|(label, _)| *label == latest.0).is_some() {}
        Some(first.unwrap_or(latest))
    })
}

fn verb(kind: Kind) -> &'static str {
    match kind {
        Kind::Timeout | Kind::Interval => t("set"),
        Kind::Then
        | Kind::PassedRejection
        | Kind::PassedFulfillment
        | Kind::Finally
        | Kind::FinallyResult
        | Kind::Combinator => t("attached"),
        Kind::Thenable | Kind::Adoption => t("for a promise created"),
        Kind::Await => t("suspended"),
        Kind::AnimationFrame | Kind::Idle | Kind::Load => t("requested"),
        Kind::Pooled => t("made"),
        Kind::Message | Kind::Posted => t("posted"),
        Kind::Future => t("spawned"),
        Kind::Script
        | Kind::Input
        | Kind::Event
        | Kind::Listener
        | Kind::Frame
        | Kind::Microtask
        | Kind::Observer
        | Kind::Immediate
        | Kind::Tick
        | Kind::Injected => t("queued"),
    }
}

/// Scripts queue these, even where the line is unknown.
fn is_promise_job(kind: Kind) -> bool {
    use Kind::{
        Adoption, Await, Combinator, Finally, FinallyResult, PassedFulfillment, PassedRejection, Then, Thenable,
    };
    matches!(
        kind,
        Then | Await | Thenable | PassedRejection | PassedFulfillment | Finally | FinallyResult | Combinator | Adoption
    )
}

/// As in "set by save() on line 21". There is none for work that no line queued.
fn by_whom(label: Label, names: Names) -> Option<String> {
    let site = names.trace.site(label.origin);
    let place = names.place(site.position.as_ref()?);
    Some(match site.proper_name().filter(|_| label.kind != Kind::Await) {
        None => {
            tr!("{} on {place}", verb(label.kind), place)
        }
        Some(name) => tr!("{} by {name}() on {place}", verb(label.kind), name, place),
    })
}

/// As in "the timeout tidy, set by save() on line 21".
pub fn provenance(label: Label, names: Names) -> String {
    match (by_whom(label, names), label.kind) {
        (Some(by_whom), _) => tr!("{}, {by_whom}", names.work_by_name(label), by_whom),
        (None, kind) if is_promise_job(kind) => names.work(label),
        (None, Kind::Injected) => names.work(label),
        (None, Kind::Input) => tr!("{}, from the user", names.work(label)),
        (None, _) if names.trace.with_state(|state| state.is_node) => tr!("{}, from Node", names.work(label)),
        (None, _) => tr!("{}, from the browser", names.work(label)),
    }
}
