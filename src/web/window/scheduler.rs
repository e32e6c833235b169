//! Prioritised tasks.
//!
//! <https://wicg.github.io/scheduling-apis/>

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use super::abort::{self, OnAbort, Signal, abort_reason, new_controller, new_signal, on_abort, signal_option};
use crate::event_loop::{Priority, TaskHandle, TimerId};
use crate::trace::{Kind, Label, TaskSource};
use crate::web::bindings::{Call, Deferred, Platform, Realm, ToJs};
use crate::web::engine::{self, Object, Promise, Result, Value};
use crate::web::events::{NewEvent, install_handlers};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum TaskPriority {
    UserBlocking,
    #[default]
    UserVisible,
    Background,
}

impl TaskPriority {
    fn parse(call: &Call, name: &str) -> Result<Self> {
        let found = [Self::UserBlocking, Self::UserVisible, Self::Background].into_iter().find(|it| it.name() == name);
        found
            .ok_or_else(|| call.fail("TypeError", &format!("The provided value '{name}' is not a valid TaskPriority.")))
    }

    fn name(self) -> &'static str {
        ["user-blocking", "user-visible", "background"][self as usize]
    }

    fn on_the_loop(self, is_continuation: bool) -> Priority {
        let ladder = [
            [Priority::High, Priority::HighContinuation],
            [Priority::Normal, Priority::NormalContinuation],
            [Priority::Low, Priority::LowContinuation],
        ];
        ladder[self as usize][usize::from(is_continuation)]
    }
}

/// A priority, with the queued tasks that follow it if it can change.
#[derive(Default)]
struct PrioritySource {
    priority: Cell<TaskPriority>,
    is_task_signal: Cell<bool>,
    changing: Cell<bool>,
    followers: RefCell<BTreeMap<*const Posted, Rc<Posted>>>,
}

/// What `yield` inherits.
#[derive(Clone, Default)]
struct Scheduling {
    priority: Rc<PrioritySource>,
    signal: Option<Value>,
}

#[derive(Clone, Copy)]
enum Place {
    Delayed(TimerId),
    Queued(TaskHandle),
}

struct Posted {
    realm: Rc<Realm>,
    scheduling: Rc<Scheduling>,
    label: Label,
    /// Absent for the continuation of a `yield`.
    callback: Option<Value>,
    result: Deferred,
    place: Cell<Option<Place>>,
    on_abort: Cell<Option<OnAbort>>,
}

impl Posted {
    fn post(call: &Call, scheduling: Rc<Scheduling>, callback: Option<Value>, delay: Duration) -> Result<Promise> {
        if let Some(reason) = scheduling.signal.as_ref().and_then(abort_reason) {
            return Err(call.ctx.throw(reason));
        }
        let label = callback
            .as_ref()
            .map_or_else(|| call.engine.named(Kind::Posted, "yield"), |it| call.engine.label(Kind::Posted, it));
        let (promise, result) = call.deferred()?;
        let task = Rc::new(Self {
            realm: call.realm(),
            scheduling,
            label,
            callback,
            result,
            place: Cell::new(None),
            on_abort: Cell::new(None),
        });
        task.on_abort.set(task.scheduling.signal.as_ref().map(|signal| {
            let task = Rc::downgrade(&task);
            on_abort(signal, move |reason| task.upgrade().into_iter().for_each(|task| task.abort(reason)))
        }));
        if delay.is_zero() {
            task.enqueue();
        } else {
            let (waiting, queue) = (task.clone(), (TaskSource::Timer, Priority::HighContinuation));
            task.place.set(Some(Place::Delayed(
                call.event_loop.queue_task_after(delay, queue, label, |_| waiting.enqueue()),
            )));
        }
        Ok(promise)
    }

    fn enqueue(self: Rc<Self>) {
        let (source, task) = (&self.scheduling.priority, self.clone());
        let queue = (TaskSource::PostedMessage, source.priority.get().on_the_loop(self.callback.is_none()));
        self.place
            .set(Some(Place::Queued(self.realm.event_loop.queue_task_at(queue, self.label, move |_| task.run()))));
        if source.is_task_signal.get() {
            source.followers.borrow_mut().insert(Rc::as_ptr(&self), self.clone());
        }
    }

    fn leave_queue(&self) -> Option<Place> {
        self.scheduling.priority.followers.borrow_mut().remove(&std::ptr::from_ref(self));
        self.place.take()
    }

    fn run(&self) {
        let realm = &self.realm;
        self.leave_queue();
        realm.event_loop.run_callback(|| {
            let call = |callback| {
                realm.engine.under(Some(self.scheduling.clone()), || {
                    realm.engine.callback(|| engine::call(callback, &realm.undefined(), &[]))
                })
            };
            let outcome = self.callback.as_ref().map_or_else(|| Ok(realm.undefined()), call);
            self.result.settle(outcome.map_err(|error| realm.reason(error)));
            self.on_abort.take();
        });
    }

    fn abort(&self, reason: &Value) {
        self.result.settle(Err(reason.clone()));
        match self.leave_queue() {
            Some(Place::Delayed(timer)) => self.realm.event_loop.clear_timer(timer),
            Some(Place::Queued(task)) => self.realm.event_loop.cancel_task(task),
            None => {}
        }
    }
}

fn priority_source(signal: &Value) -> Option<Rc<PrioritySource>> {
    Some(Platform::data_of::<Signal>(signal)?.states.get::<PrioritySource>())
        .filter(|source| source.is_task_signal.get())
}

/// A fixed priority and no signal, which most tasks can share.
fn plain(realm: &Realm, priority: TaskPriority) -> Rc<Scheduling> {
    let shared = realm.shared.get::<[OnceCell<Rc<Scheduling>>; 3]>();
    let source = || Rc::new(PrioritySource { priority: priority.into(), ..Default::default() });
    shared[priority as usize].get_or_init(|| Rc::new(Scheduling { priority: source(), signal: None })).clone()
}

/// A `yield` within `body` goes on as a background task.
pub fn in_background<R>(realm: &Realm, body: impl FnOnce() -> R) -> R {
    realm.engine.under(Some(plain(realm, TaskPriority::Background)), body)
}

fn make_task_signal(signal: Object, priority: TaskPriority) -> Object {
    if let Some(source) = Platform::data_of::<Signal>(&signal).map(|signal| signal.states.get::<PrioritySource>()) {
        source.priority.set(priority);
        source.is_task_signal.set(true);
    }
    signal
}

fn set_priority(call: &Call, signal: &Value, priority: TaskPriority) -> Result<()> {
    let source = priority_source(signal).ok_or_else(|| call.illegal_invocation())?;
    if source.changing.get() {
        return Err(
            call.fail("NotAllowedError", "Cannot change priority while a prioritychange event is being dispatched.")
        );
    }
    let previous = source.priority.replace(priority);
    if previous == priority {
        return Ok(());
    }
    for is_continuation in [false, true] {
        let queued = |task: &Rc<Posted>| match task.place.get()? {
            Place::Queued(handle) if task.callback.is_none() == is_continuation => Some((task.clone(), handle)),
            _ => None,
        };
        let mut tasks: Vec<_> = source.followers.borrow().values().filter_map(queued).collect();
        call.event_loop.set_priority(tasks.iter_mut().map(|(_, handle)| handle), priority.on_the_loop(is_continuation));
        tasks.into_iter().for_each(|(task, handle)| task.place.set(Some(Place::Queued(handle))));
    }
    source.changing.set(true);
    let event =
        NewEvent::new(call, "TaskPriorityChangeEvent", "prioritychange").with("previousPriority", previous.name());
    event.fire(&Object::from_value(signal.clone())?);
    let dependents = Platform::of(signal).and_then(|it| it.slot("priorityDependents")?.get::<Vec<Value>>().ok());
    let outcome = dependents.iter().flatten().try_for_each(|dependent| set_priority(call, dependent, priority));
    source.changing.set(false);
    outcome
}

fn post_task(call: &Call) -> Result<Promise> {
    let (callback, options) = (call.callback(0)?, call.dictionary(1)?);
    let delay = abort::delay(call, options.number("delay")?.unwrap_or(0.0))?;
    let given = options.string("priority")?.map(|name| TaskPriority::parse(call, &name)).transpose()?;
    let signal = signal_option(call, &options)?;
    let plain = plain(call, given.unwrap_or_default());
    let scheduling = signal.map_or(plain.clone(), |signal| {
        let priority = priority_source(&signal).filter(|_| given.is_none()).unwrap_or(plain.priority.clone());
        Rc::new(Scheduling { priority, signal: Some(signal) })
    });
    Posted::post(call, scheduling, Some(callback), delay)
}

fn any_task_signal(call: &Call) -> Result<Object> {
    let given = call.dictionary(1)?.get("priority")?;
    let followed = given.as_ref().and_then(priority_source);
    let priority = match (&followed, &given) {
        (Some(source), _) => source.priority.get(),
        (None, Some(name)) => TaskPriority::parse(call, &engine::to_string(name)?)?,
        (None, None) => TaskPriority::default(),
    };
    let signal = make_task_signal(abort::dependent_signal(call, "TaskSignal")?, priority);
    if let (Some(given), Some(dependent)) = (given.filter(|_| followed.is_some()), Platform::of(&signal)) {
        let root = Platform::of(&given).and_then(|given| given.slot("prioritySource")).unwrap_or(given);
        Platform::of(&root).map(|root| root.push_to_slot("priorityDependents", signal.clone().into())).transpose()?;
        dependent.set_slot("prioritySource", root);
    }
    Ok(signal)
}

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    let or_rejected = |call: &Call, promise: Result<Promise>| promise.or_else(|error| call.settled(Err(error)));
    realm.interface("Scheduler", None)?.method("postTask", 1, move |call| or_rejected(call, post_task(call)))?.method(
        "yield",
        0,
        move |call| {
            let inherited = call.engine.continuation().and_then(|continuation| continuation.downcast().ok());
            or_rejected(call, Posted::post(call, inherited.unwrap_or_default(), None, Duration::ZERO))
        },
    )?;
    let signal = realm.interface("TaskSignal", Some("AbortSignal"))?;
    install_handlers(&signal, "prioritychange")?;
    signal.getter("priority", |call| {
        Ok(priority_source(&call.this()).ok_or_else(|| call.illegal_invocation())?.priority.get().name())
    })?;
    signal.statics()?.method("any", 1, any_task_signal)?;
    let construct = |call: &Call| {
        let priority =
            call.dictionary(0)?.string("priority")?.map(|name| TaskPriority::parse(call, &name)).transpose()?;
        new_controller(call, make_task_signal(new_signal(call, "TaskSignal")?, priority.unwrap_or_default()))
    };
    realm.constructible("TaskController", Some("AbortController"), 0, construct)?.method("setPriority", 1, |call| {
        set_priority(call, &call.platform()?.slot("signal").to_js(call)?, TaskPriority::parse(call, &call.string(0)?)?)
    })?;
    realm.globals().value("scheduler", realm.create("Scheduler", ())?)?;
    Ok(())
}
