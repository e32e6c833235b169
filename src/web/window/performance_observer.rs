//! `PerformanceObserver`. Long tasks, long animation frames and events are the trace's own figures.
//!
//! <https://w3c.github.io/performance-timeline/#the-performanceobserver-interface>

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use super::jank_entries::{self, Figure, USUAL_THRESHOLD};
use super::user_timing;
use crate::trace::{Kind, Level, TaskSource};
use crate::web::bindings::{Call, Data, Platform, Realm, ToJs};
use crate::web::engine::{self, Object, Result, Value};
use crate::web::events::reporting_exceptions;

const TYPES: [&str; 6] = ["event", "first-input", "long-animation-frame", "longtask", "mark", "measure"];
const LEAST_THRESHOLD: Duration = Duration::from_millis(16);

#[derive(Default)]
struct Observer {
    types: RefCell<Vec<&'static str>>,
    threshold: Cell<Duration>,
    /// Whether it has been given lists of types, or single ones. It cannot have both.
    takes_lists: Cell<Option<bool>>,
}

impl Data for Observer {}

#[derive(Default)]
struct Observers {
    registered: RefCell<Vec<Object>>,
    is_task_queued: Cell<bool>,
    seen: Cell<jank_entries::Totals>,
}

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    jank_entries::install(realm)?;
    let interface = realm.constructible("PerformanceObserver", None, 1, |call| {
        let (callback, observer) = (call.callback(0)?, call.construct(Observer::default())?);
        Platform::of(&observer).inspect(|observer| observer.set_slot("callback", callback));
        Ok(observer)
    })?;
    let types = TYPES.iter().map(|name| name.to_js(realm)).collect::<Result<_>>()?;
    interface.statics()?.value("supportedEntryTypes", realm.frozen(types)?)?;
    interface
        .method("observe", 0, observe)?
        .method("takeRecords", 0, |call| Ok(call.platform()?.take_list("records")))?
        .method("disconnect", 0, |call| {
            let observer = call.target()?;
            call.data::<Observer>()?.types.take();
            call.platform()?.take_slot("records");
            Ok(call.own.get::<Observers>().registered.borrow_mut().retain(|other| *other != observer))
        })?;
    let listed = |call: &Call, name, kind| {
        let entries = call.platform()?.slot("entries").map_or(Ok(Vec::new()), |list| call.sequence(&list))?;
        Ok(user_timing::matching(entries, name, kind))
    };
    realm
        .interface("PerformanceObserverEntryList", None)?
        .method("getEntries", 0, move |call| listed(call, None, None))?
        .method("getEntriesByType", 1, move |call| listed(call, None, Some(call.string(0)?)))?
        .method("getEntriesByName", 1, move |call| listed(call, Some(call.string(0)?), call.optional_string(1)?))?;
    realm.own.get::<user_timing::Timeline>().listener.get_or_init(|| offer_user_timing);
    Ok(())
}

fn observe(call: &Call) -> Result<()> {
    let (observer, object, options) = (call.data::<Observer>()?, call.target()?, call.dictionary(0)?);
    let (names, is_list) = match (options.get("entryTypes")?, options.string("type")?) {
        (Some(list), None) => (call.sequence(&list)?.iter().map(engine::to_string).collect::<Result<_>>()?, true),
        (None, Some(name)) => (vec![name], false),
        _ => return Err(call.fail("TypeError", "An observe() call must include either entryTypes or type arguments.")),
    };
    if observer.takes_lists.get().is_some_and(|was| was != is_list) {
        return Err(call.fail("InvalidModificationError", "An observer cannot mix entryTypes and type."));
    }
    observer.takes_lists.set(Some(is_list));
    for name in names.iter().filter(|name| !TYPES.contains(&name.as_str())) {
        call.console.report(Level::Warning, &format!("The entry type '{name}' does not exist or isn't supported."));
    }
    let types: Vec<_> = TYPES.into_iter().filter(|known| names.iter().any(|name| name == known)).collect();
    if types.is_empty() {
        return Ok(());
    }
    // What has happened up to now is for the earlier observers alone.
    publish_figures(call);
    if types.contains(&"event") {
        let asked =
            options.number("durationThreshold")?.and_then(|ms| Duration::try_from_secs_f64(ms.max(0.0) / 1e3).ok());
        observer.threshold.set(asked.unwrap_or(USUAL_THRESHOLD).max(LEAST_THRESHOLD));
    }
    observer.types.borrow_mut().retain(|known| !is_list && !types.contains(known));
    observer.types.borrow_mut().extend(&types);
    let observers = call.own.get::<Observers>();
    if !observers.registered.borrow().contains(&object) {
        observers.registered.borrow_mut().push(object.clone());
    }
    if !is_list && options.flag("buffered")? {
        let earlier = jank_entries::buffered(call, types[0])?.into_iter().chain(user_timing::entries(
            call,
            None,
            Some(types[0].into()),
        ));
        earlier.into_iter().try_for_each(|entry| add(call, &object, entry))?;
    }
    Ok(())
}

/// Hands observers the figures that the trace has gained. Call it between tasks.
pub fn publish_figures(realm: &Rc<Realm>) {
    let observers = realm.own.get::<Observers>();
    let registered = observers.registered.borrow().clone();
    for figure in jank_entries::since(realm, &observers.seen) {
        let wants_it = |object: &&Object| {
            Platform::data_of::<Observer>(object).is_some_and(|observer| {
                let is_brief = matches!(figure, Figure::Event(event) if event.duration() < observer.threshold.get());
                observer.types.borrow().contains(&figure.entry_type()) && !is_brief
            })
        };
        for observer in registered.iter().filter(wants_it) {
            realm.attempt(figure.to_entry(realm).and_then(|entry| add(realm, observer, entry)));
        }
    }
}

fn offer_user_timing(realm: &Rc<Realm>, kind: &str, entry: &Object) {
    let wants_it =
        |object: &&Object| Platform::data_of::<Observer>(object).is_some_and(|it| it.types.borrow().contains(&kind));
    for observer in realm.own.get::<Observers>().registered.borrow().clone().iter().filter(wants_it) {
        realm.attempt(add(realm, observer, entry.clone()));
    }
}

fn add(realm: &Rc<Realm>, observer: &Object, entry: Object) -> Result<()> {
    Platform::of(observer).map_or(Ok(()), |observer| observer.push_to_slot("records", entry.into()))?;
    if !realm.own.get::<Observers>().is_task_queued.replace(true) {
        let (realm, label) = (realm.clone(), realm.engine.named(Kind::Event, "PerformanceObserver"));
        realm.clone().event_loop.queue_task(TaskSource::DomManipulation, label, move |_| deliver(&realm));
    }
    Ok(())
}

fn deliver(realm: &Rc<Realm>) {
    let observers = realm.own.get::<Observers>();
    observers.is_task_queued.set(false);
    let registered = observers.registered.borrow().clone();
    for (object, observer) in registered.iter().filter_map(|object| Some((object, Platform::of(object)?))) {
        let (records, callback) = (observer.take_list("records"), observer.slot("callback"));
        let Some(callback) = callback.filter(|_| !records.is_empty()) else { continue };
        let call = || {
            let list: Value =
                realm.create_with("PerformanceObserverEntryList", (), [("entries", records.to_js(realm)?)])?.into();
            engine::call(&callback, object, &[list, object.clone().into(), realm.record([])?.into()])
        };
        realm
            .event_loop
            .run_listener(realm.engine.label(Kind::Observer, &callback), || reporting_exceptions(realm, call));
    }
}
