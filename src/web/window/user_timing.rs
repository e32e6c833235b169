//! <https://w3c.github.io/user-timing/>

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use super::clone::clone;
use crate::time::PageTime;
use crate::trace::Event;
use crate::web::bindings::{Call, Dictionary, Platform, Realm, ToJs};
use crate::web::engine::{self, Object, Result, Value};

const MEMBERS: [&str; 5] = ["name", "entryType", "startTime", "duration", "detail"];

struct Entry {
    name: String,
    kind: &'static str,
    start: f64,
    end: f64,
    object: Object,
}

#[derive(Default)]
pub struct Timeline {
    entries: RefCell<Vec<Entry>>,
    /// Hears of each new entry, with its type.
    pub listener: OnceCell<fn(&Rc<Realm>, &str, &Object)>,
}

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    realm.interface("PerformanceEntry", None)?.slots(&MEMBERS)?.method("toJSON", 0, |call| {
        let entry = call.platform()?;
        call.record(MEMBERS.map(|name| (name, entry.slot(name).unwrap_or_else(|| call.null()))))
    })?;
    let performance = realm.extend("Performance")?;
    realm.constructible("PerformanceMark", Some("PerformanceEntry"), 1, |call| Ok(mark(call)?.object))?;
    realm.interface("PerformanceMeasure", Some("PerformanceEntry"))?;
    for (kind, clear) in [("mark", "clearMarks"), ("measure", "clearMeasures")] {
        performance.method(clear, 0, move |call| {
            let name = call.optional_string(0)?;
            Ok(call
                .own
                .get::<Timeline>()
                .entries
                .borrow_mut()
                .retain(|it| it.kind != kind || name.as_ref().is_some_and(|name| *name != it.name)))
        })?;
    }
    performance
        .method("mark", 1, |call| Ok(keep(call, mark(call)?)))?
        .method("measure", 1, |call| Ok(keep(call, measure(call)?)))?
        .method("getEntries", 0, |call| Ok(entries(call, None, None)))?
        .method("getEntriesByType", 1, |call| Ok(entries(call, None, Some(call.string(0)?))))?
        .method("getEntriesByName", 1, |call| Ok(entries(call, Some(call.string(0)?), call.optional_string(1)?)))?;
    Ok(())
}

fn checked(call: &Call, time: f64) -> Result<f64> {
    if time >= 0.0 && time.is_finite() { Ok(time) } else { Err(call.fail("TypeError", "A time may not be negative.")) }
}

fn mark(call: &Call) -> Result<Entry> {
    let options = call.dictionary(1)?;
    let start = options.number("startTime")?.unwrap_or_else(|| call.millis(call.event_loop.read_clock()));
    entry(call, ["PerformanceMark", "mark"], [checked(call, start)?; 2], &options)
}

fn measure(call: &Call) -> Result<Entry> {
    let time_of = |mark: Value| match mark.as_number() {
        Some(time) => checked(call, time),
        None => {
            let (name, timeline) = (engine::to_string(&mark)?, call.own.get::<Timeline>());
            let time = timeline
                .entries
                .borrow()
                .iter()
                .rfind(|it| it.kind == "mark" && it.name == name)
                .map(|mark| mark.start);
            time.ok_or_else(|| call.fail("SyntaxError", &format!("The mark '{name}' does not exist.")))
        }
    };
    let has_options = call.arg(1).is_object();
    let options = Dictionary::new(call, if has_options { call.arg(1) } else { call.undefined() })?;
    let start = options
        .get("start")?
        .or(call.optional(1).filter(|it| !has_options && !it.is_null()))
        .map(time_of)
        .transpose()?;
    let end = options.get("end")?.or(call.optional(2)).map(time_of).transpose()?;
    let span = match (start, end, options.number("duration")?) {
        (Some(start), None, Some(duration)) => [start, start + duration],
        (None, Some(end), Some(duration)) => [end - duration, end],
        (_, _, Some(_)) => return Err(call.fail("TypeError", "A duration needs exactly one of start and end.")),
        (start, end, None) => [start.unwrap_or(0.0), end.unwrap_or_else(|| call.millis(call.event_loop.read_clock()))],
    };
    entry(call, ["PerformanceMeasure", "measure"], span, &options)
}

fn entry(
    call: &Call,
    [interface, kind]: [&'static str; 2],
    [start, end]: [f64; 2],
    options: &Dictionary,
) -> Result<Entry> {
    let (name, detail) = (call.string(0)?, clone(call, &options.get("detail")?.to_js(call)?, &[])?);
    let values =
        [name.as_str().to_js(call)?, kind.to_js(call)?, start.to_js(call)?, (end - start).to_js(call)?, detail];
    let object = call.create_with(interface, (), MEMBERS.into_iter().zip(values))?;
    Ok(Entry { name, kind, start, end, object })
}

fn keep(realm: &Rc<Realm>, entry: Entry) -> Object {
    let (timeline, object, kind) = (realm.own.get::<Timeline>(), entry.object.clone(), entry.kind);
    let [start, end] = [entry.start, entry.end]
        .map(|millis| PageTime::from_nanos(realm.time_origin.as_nanos().saturating_add((millis * 1e6) as u64)));
    realm.event_loop.record_all([Event::Marked { name: realm.event_loop.trace().name(&entry.name), start, end }]);
    timeline.entries.borrow_mut().push(entry);
    timeline.listener.get().inspect(|listener| listener(realm, kind, &object));
    object
}

pub fn entries(realm: &Realm, name: Option<String>, kind: Option<String>) -> Vec<Object> {
    let all = realm.own.get::<Timeline>().entries.borrow().iter().map(|entry| entry.object.clone().into()).collect();
    matching(all, name, kind)
}

/// Those of the entries that have this name and this type, in the order of their times.
pub fn matching(entries: Vec<Value>, name: Option<String>, kind: Option<String>) -> Vec<Object> {
    let slot = |entry: &Value, name: &str| Platform::of(entry)?.slot(name);
    let has = |entry: &Value, member: &str, wanted: &Option<String>| {
        wanted.is_none() || slot(entry, member).and_then(|value| engine::to_string(&value).ok()) == *wanted
    };
    let mut found: Vec<_> =
        entries.into_iter().filter(|it| has(it, "name", &name) && has(it, "entryType", &kind)).collect();
    let start = |entry: &Value| slot(entry, "startTime").and_then(|time| time.as_number()).unwrap_or(0.0);
    found.sort_by(|a, b| start(a).total_cmp(&start(b)));
    found.into_iter().filter_map(Value::into_object).collect()
}
