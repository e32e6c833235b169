//! Words for late frames and for the timeline's slices.

use super::words::{self, Names, Noun};
use crate::language::{t, tr};
use crate::trace::{Activity, Breakdown, Culprit, Diagnosis, DominantWork, Jank, Kind, Position, Slice, What};

pub fn culprit_name(culprit: Culprit) -> &'static str {
    match culprit {
        Culprit::LongTask => t("Long task"),
        Culprit::MicrotaskStarvation => t("Microtask starvation"),
        Culprit::SlowFrameCallback => t("Slow frame callback"),
        Culprit::LayoutThrashing => t("Layout thrashing"),
        Culprit::HeavyPaint => t("Heavy paint"),
        Culprit::Backlog => t("Backlog"),
        Culprit::GarbageCollection => t("Garbage collection"),
        Culprit::NotThePage => t("Not the page"),
    }
}

/// As in "Long task in crunch :28".
pub fn jank_in_brief(Jank { diagnosis, .. }: &Jank, names: Names) -> String {
    let site = names.trace.site(diagnosis.site);
    let place = site.position.as_ref().map(|at| match site.proper_name() {
        _ if diagnosis.culprit == Culprit::HeavyPaint => String::new(),
        None => tr!(" on {}", names.place(at)),
        Some(name) => tr!(" in {name} {}", names.line(at), name),
    });
    format!("{}{}", culprit_name(diagnosis.culprit), place.unwrap_or_default())
}

/// One sentence with the function and the line, and a second if one kind of work dominated.
pub fn why_late(&Jank { frame, diagnosis }: &Jank, names: Names) -> String {
    let Diagnosis { culprit, share, work, site, breakdown, .. } = diagnosis;
    let (took, count, site) = (words::duration(share.took), share.count, names.trace.site(site));
    let callback = work.map(|label| names.trace.site(label.callback));
    let work = work.map_or(t("script").into(), |label| names.work_by_name(label));
    let names_work = matches!(culprit, Culprit::LongTask | Culprit::SlowFrameCallback | Culprit::Backlog);
    let is_named_already = names_work
        && callback.is_some_and(|it| it.position.is_some() && it.name == site.name && work.contains(&*it.name));
    let line = site.position.as_ref().map(|at| match site.proper_name().filter(|_| !is_named_already) {
        None => {
            tr!("on {}", names.place(at))
        }
        Some(name) => tr!("in {name}() on {}", names.place(at), name),
    });
    let with = |clause: fn(&str) -> String| line.as_deref().map(clause).unwrap_or_default();
    let mostly = match &site.position {
        Some(position) if is_registration(position) => tr!(", registered on {}", names.place(position)),
        _ if breakdown.is_spread_over_lines => with(|line| tr!(", with the largest share {line}", line)),
        _ => with(|line| tr!(", mostly {line}", line)),
    };
    let cause = match culprit {
        Culprit::LongTask | Culprit::SlowFrameCallback => tr!("{work} ran for {took}{mostly}", work, took, mostly),
        Culprit::MicrotaskStarvation => {
            tr!("{} ran for {took} with no break{mostly}", words::counted(count, Noun::Microtask), took, mostly)
        }
        Culprit::LayoutThrashing => {
            tr!(
                "script forced {}{}, which took {took}",
                words::counted(count, Noun::Layout),
                with(|line| tr!(" {line}", line)),
                took
            )
        }
        Culprit::HeavyPaint => {
            let after = site.position.as_ref().map(|at| tr!(", after {work} on {}", names.place(at), work));
            tr!("style, layout, paint and raster took {took}{}", after.unwrap_or_default(), took)
        }
        Culprit::Backlog => {
            tr!(
                "{} such as {work} took {took} before its turn came{mostly}",
                words::counted(count, Noun::Task),
                work,
                took,
                mostly
            )
        }
        Culprit::GarbageCollection => {
            tr!("collecting garbage took {took}{}", with(|line| tr!(", set off {line}", line)), took)
        }
        Culprit::NotThePage => tr!("loopscope or the machine was held up; the page needed only {took}", took),
    };
    let refreshes = words::counted(frame.dropped.into(), Noun::Refresh);
    let sentence =
        tr!("Frame {} missed {refreshes}, because {cause}.", words::count(frame.number.0.into()), refreshes, cause);
    match describe_dominant_work(breakdown, names) {
        Some(detail) if names_work || culprit == Culprit::MicrotaskStarvation => format!("{sentence} {detail}"),
        _ => sentence,
    }
}

/// Rust code is not sampled, so a position in it is that of the call that registered a callback.
pub fn is_registration(position: &Position) -> bool {
    position.file.ends_with(".rs")
}

/// A sentence on the kind of work that took most of a script's time, if one kind did.
pub fn describe_dominant_work(breakdown: Breakdown, names: Names) -> Option<String> {
    Some(match breakdown.dominant_work? {
        DominantWork::NativeCalls { name, duration } => {
            let name = names.trace.site(name).name;
            tr!("{name} took {}.", words::duration(duration), name)
        }
        DominantWork::InterpretedComputation => {
            t("That is mostly interpreted computation, and a browser's JIT would be faster.").into()
        }
        DominantWork::ModeledComputation => {
            t("That is mostly computation, which the virtual clock estimates at the speed of a browser's JIT.").into()
        }
    })
}

pub fn slice_name(slice: &Slice, names: Names) -> String {
    let name = || names.trace.site(slice.site).name;
    match slice.what {
        What::Work(kind @ (Kind::Frame | Kind::Script | Kind::Injected), _) => words::kind_name(kind).into(),
        What::Work(Kind::Input | Kind::Event, _) | What::Mark | What::Pooled | What::NativeCall => name().to_string(),
        What::Work(kind, _) => format!("{} {}", words::kind_name(kind), name()).trim_end().into(),
        What::Function(_) => words::function(&name()).into(),
        What::Microtasks => tr!("{} microtasks", words::count(slice.count.into())),
        What::ForcedLayout => t("forced layout").into(),
        What::IdlePeriod => t("idle period").into(),
        What::Backlog => tr!("{} waiting", words::counted(slice.count.into(), Noun::Task)),
        What::Activity(activity) => match activity {
            Activity::Style => t("style"),
            Activity::Layout => t("layout"),
            Activity::StyleAndLayout => t("style and layout"),
            Activity::Paint => t("paint"),
            Activity::Collection => t("garbage collection"),
            Activity::Raster => t("raster"),
            Activity::Present => t("present"),
        }
        .into(),
    }
}
