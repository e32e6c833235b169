//! The trace's long tasks, long animation frames and input timings, as performance entries.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use crate::time::PageTime;
use crate::trace::{InputTiming, Kind, LongFrame, LongTask, Script};
use crate::web::bindings::{Realm, ToJs};
use crate::web::engine::{Object, Result, Value};
use crate::web::loading::url_of;

/// Events are kept for a later observer from this long, and so many of each type are.
pub const USUAL_THRESHOLD: Duration = Duration::from_millis(104);
const BUFFER_SIZE: usize = 200;

const INTERFACES: [(&str, &[&str]); 4] = [
    ("PerformanceLongTaskTiming", &["attribution"]),
    ("PerformanceLongAnimationFrameTiming", &["renderStart", "styleAndLayoutStart", "blockingDuration", "scripts"]),
    ("PerformanceEventTiming", &["processingStart", "processingEnd", "interactionId"]),
    (
        "PerformanceScriptTiming",
        &[
            "invoker",
            "invokerType",
            "executionStart",
            "forcedStyleAndLayoutDuration",
            "sourceURL",
            "sourceFunctionName",
        ],
    ),
];

/// How many long tasks, long frames and events have been seen.
pub type Totals = [u64; 3];

pub enum Figure {
    LongTask(LongTask),
    LongFrame(LongFrame),
    Event(InputTiming),
    FirstInput(InputTiming),
}

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    for (name, members) in INTERFACES {
        realm.interface(name, Some("PerformanceEntry"))?.slots(members)?.method("toJSON", 0, move |call| {
            let (entry, json) = (call.platform()?, call.record([])?);
            let mut all = ["name", "entryType", "startTime", "duration"].iter().chain(members);
            all.try_for_each(|&member| json.set(member, entry.slot(member))).map(|()| json)
        })?;
    }
    let count = |realm: &Realm| realm.event_loop.trace().with_metrics(|metrics, _| metrics.interactions.count);
    realm.extend("Performance")?.getter("interactionCount", move |call| Ok(count(call))).map(drop)
}

/// Those that are new since `seen`, which is brought up to date.
pub fn since(realm: &Realm, seen: &Cell<Totals>) -> Vec<Figure> {
    realm.event_loop.trace().with_metrics(|metrics, _| {
        let (tasks, frames, events) = (&metrics.long_tasks, &metrics.long_frames, &metrics.interactions.events);
        let [tasks_seen, frames_seen, events_seen] = seen.replace([tasks.total(), frames.total(), events.total()]);
        let first_input = metrics.interactions.first.filter(|_| events_seen == 0).map(Figure::FirstInput);
        (tasks.since(tasks_seen).copied().map(Figure::LongTask))
            .chain(frames.since(frames_seen).cloned().map(Figure::LongFrame))
            .chain(events.since(events_seen).copied().map(Figure::Event))
            .chain(first_input)
            .collect()
    })
}

pub fn buffered(realm: &Rc<Realm>, entry_type: &str) -> Result<Vec<Object>> {
    let is_brief = |figure: &Figure| matches!(figure, Figure::Event(event) if event.duration() < USUAL_THRESHOLD);
    let all = since(realm, &Cell::default()).into_iter().filter(|it| it.entry_type() == entry_type && !is_brief(it));
    all.take(BUFFER_SIZE).map(|figure| figure.to_entry(realm)).collect()
}

fn millis(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1e3
}

impl Figure {
    pub fn entry_type(&self) -> &'static str {
        match self {
            Self::LongTask(_) => "longtask",
            Self::LongFrame(_) => "long-animation-frame",
            Self::Event(_) => "event",
            Self::FirstInput(_) => "first-input",
        }
    }

    pub fn to_entry(&self, realm: &Rc<Realm>) -> Result<Object> {
        let (kind, time) = (self.entry_type(), |at: Option<PageTime>| at.map_or(0.0, PageTime::as_millis).to_js(realm));
        match self {
            Self::LongTask(task) => {
                entry(realm, 0, ["self", kind], (task.started, millis(task.took).floor()), [realm.frozen(Vec::new())])
            }
            Self::LongFrame(frame) => {
                let scripts = frame.scripts.iter().map(|script| script_entry(realm, script).map(Value::from));
                let (scripts, blocking) =
                    (realm.frozen(scripts.collect::<Result<_>>()?), millis(frame.blocking).to_js(realm));
                let values = [time(frame.rendering_began), time(frame.styling_began), blocking, scripts];
                entry(realm, 1, [kind, kind], (frame.started, millis(frame.took)), values)
            }
            Self::Event(event) | Self::FirstInput(event) => {
                let name = realm.event_loop.trace().site(event.name).name;
                let values = [time(Some(event.began)), time(Some(event.handled)), event.interaction.to_js(realm)];
                entry(realm, 2, [&name, kind], (event.arrived, millis(event.duration())), values)
            }
        }
    }
}

fn script_entry(realm: &Rc<Realm>, &Script { label, started, took, forced_layout }: &Script) -> Result<Object> {
    let (trace, callback) = (realm.event_loop.trace(), realm.event_loop.trace().site(label.callback));
    let url = callback.position.map(|at| url_of(&at.file).to_string()).unwrap_or_default();
    let (invoker, invoker_type) = match label.kind {
        Kind::Script | Kind::Load => (url.clone(), "classic-script"),
        Kind::Listener => (format!("on{}", trace.site(label.origin).name), "event-listener"),
        Kind::Timeout => ("TimerHandler:setTimeout".into(), "user-callback"),
        Kind::Interval => ("TimerHandler:setInterval".into(), "user-callback"),
        Kind::AnimationFrame => ("FrameRequestCallback".into(), "user-callback"),
        Kind::Idle => ("IdleRequestCallback".into(), "user-callback"),
        Kind::Posted => ("SchedulerPostTaskCallback".into(), "user-callback"),
        _ => (String::new(), "user-callback"),
    };
    let is_anonymous = invoker_type == "classic-script" || realm.engine.has_inferred_name(label.callback);
    let function = if is_anonymous { "" } else { &callback.name };
    let [start, forced] = [started.as_millis(), millis(forced_layout).floor()].map(|ms| ms.to_js(realm));
    let [invoker, invoker_type, url, function] = [&invoker, invoker_type, &url, function].map(|text| text.to_js(realm));
    entry(
        realm,
        3,
        ["script"; 2],
        (started, millis(took).floor()),
        [invoker, invoker_type, start, forced, url, function],
    )
}

/// `values` are those of the members of that one of the [`INTERFACES`].
fn entry<const N: usize>(
    realm: &Rc<Realm>,
    interface: usize,
    [name, kind]: [&str; 2],
    (start, duration): (PageTime, f64),
    values: [Result<Value>; N],
) -> Result<Object> {
    let (interface, members) = INTERFACES[interface];
    let common = [name.to_js(realm), kind.to_js(realm), start.as_millis().to_js(realm), duration.to_js(realm)];
    let names = ["name", "entryType", "startTime", "duration"].into_iter().chain(members.iter().copied());
    let values = common.into_iter().chain(values).collect::<Result<Vec<_>>>()?;
    realm.create_with(interface, (), names.zip(values))
}
