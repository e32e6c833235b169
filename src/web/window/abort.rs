//! <https://dom.spec.whatwg.org/#aborting-ongoing-activities>

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};
use std::time::Duration;

use crate::event_loop::Priority;
use crate::trace::{Kind, TaskSource};
use crate::web::bindings::{Call, Data, Dictionary, Platform, Realm, States, ToJs};
use crate::web::engine::{self, Object, Result, Value};
use crate::web::events::{NewEvent, install_handlers};

type Algorithm = dyn Fn(&Value);

#[derive(Default)]
pub struct Signal {
    /// Each lives as long as the work that it would cancel.
    algorithms: RefCell<Vec<Weak<Algorithm>>>,
    /// How many more dependents it takes before they are looked over.
    room_for_dependents: Cell<usize>,
    /// What a `TaskSignal` adds.
    pub states: States,
}

impl Data for Signal {
    fn is_listened_to(&self) -> bool {
        self.algorithms.borrow().iter().any(|algorithm| algorithm.strong_count() > 0)
    }
}

/// Keeps an abort algorithm in force until it is dropped.
pub struct OnAbort(#[expect(dead_code, reason = "the signal holds it weakly")] Rc<Algorithm>);

pub fn new_signal(realm: &Rc<Realm>, interface: &str) -> Result<Object> {
    realm.create_with(interface, Signal::default(), [("aborted", false.to_js(realm)?), ("reason", realm.undefined())])
}

/// The reason, if the signal has been aborted.
pub fn abort_reason(signal: &Value) -> Option<Value> {
    Platform::of(signal)?.slot("reason").filter(|reason| !reason.is_undefined())
}

pub fn on_abort(signal: &Value, algorithm: impl Fn(&Value) + 'static) -> OnAbort {
    let algorithm: Rc<Algorithm> = Rc::new(algorithm);
    if let Some(mut algorithms) = Platform::data_of::<Signal>(signal).map(|signal| signal.algorithms.borrow_mut()) {
        if algorithms.len() == algorithms.capacity() {
            algorithms.retain(|algorithm| algorithm.strong_count() > 0);
        }
        algorithms.push(Rc::downgrade(&algorithm));
    }
    OnAbort(algorithm)
}

/// The `signal` member of some options.
pub fn signal_option(call: &Call, options: &Dictionary) -> Result<Option<Value>> {
    match options.get("signal")?.filter(|signal| !signal.is_null()) {
        Some(signal) if Platform::data_of::<Signal>(&signal).is_none() => {
            Err(call.fail("TypeError", "member signal is not of type AbortSignal."))
        }
        signal => Ok(signal),
    }
}

/// A signal and those that depend on it all read as aborted before any listener runs.
fn abort(realm: &Rc<Realm>, signal: &Value, reason: Option<Value>) {
    let reason = reason.unwrap_or_else(|| realm.dom_exception("AbortError", "signal is aborted without reason"));
    let mut signals = vec![signal.clone()];
    signals.extend(Platform::of(signal).map(|signal| signal.take_list("dependents")).unwrap_or_default());
    let marks = |signal: &Value| {
        let platform = Platform::of(signal).filter(|_| abort_reason(signal).is_none());
        platform
            .inspect(|it| it.set_slot("aborted", Value::new_bool(realm.ctx.clone(), true)))
            .map(|it| it.set_slot("reason", reason.clone()))
            .is_some()
    };
    signals.retain(marks);
    for signal in signals.iter().filter_map(Value::as_object) {
        let algorithms = Platform::data_of::<Signal>(signal).map(|signal| signal.algorithms.take()).unwrap_or_default();
        algorithms.iter().filter_map(Weak::upgrade).for_each(|algorithm| algorithm(&reason));
        NewEvent::plain(realm, "abort").fire(signal);
    }
}

/// A signal that is aborted when any in argument 0 is.
pub fn dependent_signal(call: &Call, interface: &str) -> Result<Object> {
    let (given, signal) = (call.sequence(&call.arg(0))?, new_signal(call, interface)?);
    if given.iter().any(|source| Platform::data_of::<Signal>(source).is_none()) {
        return Err(call.wrong_type(0, "AbortSignal"));
    }
    if let Some(reason) = given.iter().find_map(abort_reason) {
        abort(call, &signal, Some(reason));
        return Ok(signal);
    }
    for source in &given {
        // A signal that itself depends on others hands on its sources.
        let sources = Platform::of(source).and_then(|source| source.slot("sources")?.get::<Vec<Value>>().ok());
        for source in sources.unwrap_or_else(|| vec![source.clone()]) {
            add_dependent(call, &source, &signal)?;
            Platform::of(&signal).map(|signal| signal.push_to_slot("sources", source)).transpose()?;
        }
    }
    Ok(signal)
}

/// A source that lives long must not keep all that ever depended on it.
fn add_dependent(realm: &Rc<Realm>, source: &Value, dependent: &Object) -> Result<()> {
    let Some((source, data)) = Platform::of(source).zip(Platform::data_of::<Signal>(source)) else { return Ok(()) };
    if data.room_for_dependents.get() == 0 {
        let mut waiting = source.take_list("dependents");
        waiting.retain(|signal| abort_reason(signal).is_none());
        let kept = realm.drop_unheard(waiting)?;
        data.room_for_dependents.set(kept.len() + 1);
        source.set_slot("dependents", kept.to_js(realm)?);
    }
    data.room_for_dependents.update(|room| room - 1);
    source.push_to_slot("dependents", dependent.clone().into())
}

/// For the constructor of either kind of controller.
pub fn new_controller(call: &Call, signal: Object) -> Result<Object> {
    call.construct(()).inspect(|controller| _ = Platform::of(controller).map(|it| it.set_slot("signal", signal)))
}

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    realm
        .constructible("AbortController", None, 0, |call| new_controller(call, new_signal(call, "AbortSignal")?))?
        .slots(&["signal"])?
        .method("abort", 0, |call| {
            Ok(abort(
                call,
                &call.platform()?.slot("signal").ok_or_else(|| call.illegal_invocation())?,
                call.optional(0),
            ))
        })?;
    let signal = realm.interface("AbortSignal", Some("EventTarget"))?;
    install_handlers(&signal, "abort")?;
    signal
        .slots(&["aborted", "reason"])?
        .method("throwIfAborted", 0, |call| {
            abort_reason(&call.this()).map_or(Ok(()), |reason| Err(call.ctx.throw(reason)))
        })?
        .statics()?
        .method("abort", 0, |call| {
            new_signal(call, "AbortSignal").inspect(|signal| abort(call, signal, call.optional(0)))
        })?
        .method("any", 1, |call| dependent_signal(call, "AbortSignal"))?
        .method("timeout", 1, |call| {
            let delay = delay(call, engine::to_number(&call.arg(0))?)?;
            let (realm, signal) = (call.realm(), new_signal(call, "AbortSignal")?);
            let (label, target) = (call.engine.named(Kind::Timeout, "AbortSignal.timeout"), signal.clone());
            call.event_loop.queue_task_after(delay, (TaskSource::Timer, Priority::Normal), label, move |_| {
                abort(&realm, &target, Some(realm.dom_exception("TimeoutError", "signal timed out")));
            });
            Ok(signal)
        })?;
    Ok(())
}

/// Whole milliseconds that must be in range.
pub fn delay(call: &Call, milliseconds: f64) -> Result<Duration> {
    let whole = Some(milliseconds.trunc()).filter(|whole| (0.0..9e15).contains(whole));
    whole
        .map(|whole| Duration::from_millis(whole as u64))
        .ok_or_else(|| call.fail("TypeError", "The delay is out of range."))
}
