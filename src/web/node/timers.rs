//! Timeouts, intervals and immediates. <https://nodejs.org/api/timers.html>

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::{call_lib, callback_argument};
use crate::event_loop::{Reference, TaskHandle, TimerId};
use crate::time::PageTime;
use crate::trace::{Kind, Label, TaskSource};
use crate::web::bindings::{Call, Data, Platform, Realm, ToJs};
use crate::web::engine::{self, Object, Result, Value};
use crate::web::events::call_callback;

const LONGEST_DELAY: f64 = i32::MAX as f64;

#[derive(Clone, Copy)]
enum Pending {
    Timer(TimerId),
    Task(TaskHandle),
}

/// A `Timeout` or an `Immediate`.
struct Handle {
    label: Label,
    delay: Duration,
    pending: Cell<Option<Pending>>,
    is_cleared: Cell<bool>,
    wants_reference: Cell<bool>,
    reference: Cell<Option<Reference>>,
}

impl Data for Handle {}

/// The timeouts that a script has turned into numbers, which can then clear them.
#[derive(Default)]
struct Numbered(RefCell<FxHashMap<usize, Object>>);

impl Handle {
    fn new(label: Label, delay: Duration) -> Self {
        Self {
            label,
            delay,
            pending: None.into(),
            is_cleared: false.into(),
            wants_reference: true.into(),
            reference: None.into(),
        }
    }

    fn set_pending(&self, realm: &Realm, pending: Option<Pending>) {
        match self.pending.replace(pending) {
            Some(Pending::Timer(id)) => realm.event_loop.clear_timer(id),
            Some(Pending::Task(task)) => realm.event_loop.cancel_task(task),
            None => {}
        }
        self.update_reference(realm);
    }

    fn update_reference(&self, realm: &Realm) {
        self.reference.set(
            (self.wants_reference.get() && self.pending.get().is_some())
                .then(|| realm.event_loop.reference())
                .flatten(),
        );
    }

    fn number(&self) -> usize {
        std::ptr::from_ref(self).addr() / align_of::<Self>()
    }
}

fn create(call: &Call, interface: &str, handle: Handle, first_argument: usize) -> Result<Object> {
    let arguments = (call.len() > first_argument).then(|| call.rest(first_argument).to_js(call)).transpose()?;
    call.create_with(
        interface,
        handle,
        [("callback", call.arg(0))].into_iter().chain(arguments.map(|it| ("arguments", it))),
    )
}

fn invoke(realm: &Rc<Realm>, object: &Object) -> Option<()> {
    let (platform, handle) = Platform::of(object).and_then(|it| Some((it, it.data::<Handle>()?)))?;
    let (began, arguments) =
        (realm.event_loop.now(), platform.slot("arguments").and_then(|it| it.get::<Vec<Value>>().ok()));
    handle.pending.set(None);
    handle.reference.take();
    call_callback(realm, &platform.slot("callback")?, object, &arguments.unwrap_or_default());
    match handle.label.kind {
        Kind::Interval => arm(realm, object, began),
        Kind::Timeout if handle.pending.get().is_none() => {
            _ = realm.own.get::<Numbered>().0.borrow_mut().remove(&handle.number())
        }
        _ => {}
    }
    Some(())
}

fn arm(realm: &Rc<Realm>, object: &Object, began: PageTime) {
    if let Some(handle) = Platform::data_of::<Handle>(object).filter(|handle| !handle.is_cleared.get()) {
        let (task_realm, object) = (realm.clone(), object.clone());
        let id = realm
            .event_loop
            .set_listed_timer(began, handle.delay, handle.label, move |_| _ = invoke(&task_realm, &object));
        handle.set_pending(realm, Some(Pending::Timer(id)));
    }
}

fn set_timer(call: &Call, kind: Kind) -> Result<Object> {
    let (callback, asked) = (callback_argument(call, 0)?, call.number(1)?);
    if asked > LONGEST_DELAY {
        let warning = format!("{asked} does not fit into a 32-bit signed integer.\nTimeout duration was set to 1.");
        call_lib(call, "warn", &[warning.to_js(call)?, "TimeoutOverflowWarning".to_js(call)?])?;
    }
    let delay = Duration::from_millis(if (1.0..=LONGEST_DELAY).contains(&asked) { asked as u64 } else { 1 });
    let timeout = create(call, "Timeout", Handle::new(call.engine.label(kind, &callback), delay), 2)?;
    arm(call, &timeout, call.event_loop.now());
    Ok(timeout)
}

fn set_immediate(call: &Call) -> Result<Object> {
    let label = call.engine.label(Kind::Immediate, &callback_argument(call, 0)?);
    let (realm, immediate) = (call.realm(), create(call, "Immediate", Handle::new(label, Duration::ZERO), 1)?);
    let object = immediate.clone();
    let task = call.event_loop.queue_task(TaskSource::Check, label, move |_| _ = invoke(&realm, &object));
    Platform::data_of::<Handle>(&immediate).inspect(|handle| handle.set_pending(call, Some(Pending::Task(task))));
    Ok(immediate)
}

fn clear(realm: &Realm, given: Value, is_immediate: bool) {
    let numbered = realm.own.get::<Numbered>();
    let number = Some(&given).filter(|it| it.is_number() || it.is_string()).and_then(|it| engine::to_number(it).ok());
    let given =
        number.and_then(|number| numbered.0.borrow().get(&(number as usize)).cloned()).map_or(given, Value::from);
    if let Some(handle) =
        Platform::data_of::<Handle>(&given).filter(|it| (it.label.kind == Kind::Immediate) == is_immediate)
    {
        handle.is_cleared.set(true);
        handle.set_pending(realm, None);
        numbered.0.borrow_mut().remove(&handle.number());
    }
}

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    let set_reference = |is_wanted| {
        move |call: &Call| {
            call.data::<Handle>().inspect(|handle| handle.wants_reference.set(is_wanted))?.update_reference(call);
            Ok(call.this())
        }
    };
    for name in ["Timeout", "Immediate"] {
        realm
            .interface(name, None)?
            .method("ref", 0, set_reference(true))?
            .method("unref", 0, set_reference(false))?
            .method("hasRef", 0, |call| Ok(call.data::<Handle>()?.wants_reference.get()))?;
        realm.global.remove(name)?;
    }
    let timeouts = realm.extend("Timeout")?;
    timeouts.method("close", 0, |call| call.target().inspect(|_| clear(call, call.this(), false)))?.method(
        "refresh",
        0,
        |call| call.target().inspect(|timeout| arm(call, timeout, call.event_loop.now())),
    )?;
    let to_number = realm.function("[Symbol.toPrimitive]", |call| {
        let number = call.data::<Handle>()?.number();
        call.own.get::<Numbered>().0.borrow_mut().insert(number, call.target()?);
        Ok(number)
    })?;
    timeouts.object.set(rquickjs::Symbol::to_primitive(realm.ctx.clone()), to_number)?;
    realm
        .globals()
        .method("setTimeout", 0, |call| set_timer(call, Kind::Timeout))?
        .method("setInterval", 0, |call| set_timer(call, Kind::Interval))?
        .method("setImmediate", 0, set_immediate)?
        .method("clearTimeout", 0, |call| Ok(clear(call, call.arg(0), false)))?
        .method("clearInterval", 0, |call| Ok(clear(call, call.arg(0), false)))?
        .method("clearImmediate", 0, |call| Ok(clear(call, call.arg(0), true)))?;
    Ok(())
}
