//! Calls into scripts: dispatching events, and reporting what callbacks throw, which is an event too.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use smallvec::SmallVec;

use super::event::{Event, Path, Phase, exposed};
use super::other_profile;
use crate::time::PageTime;
use crate::trace::{Kind, Label, Position};
use crate::web::bindings::{Listener, Platform, Realm, Scope, Slots, ToJs};
use crate::web::engine::{self, Object, Result, ScriptText, Thrown, Value, format_frames};
use crate::web::inspect;

/// What follows a click on a control. It is told whether the click was cancelled.
pub type Activation = Box<dyn FnOnce(bool)>;
/// Finds a target's activation behaviour, and does the part of it that comes before the listeners.
type ActivationFinder = fn(&Rc<Realm>, &Object, &[Object]) -> Option<Activation>;

/// Takes the errors that would otherwise be printed, each with what was thrown.
type ErrorSink = fn(&Rc<Realm>, Uncaught, Value);

#[derive(Default)]
struct Dispatcher {
    error_sink: Cell<Option<ErrorSink>>,
    current_event: RefCell<Option<Object>>,
    reporting_an_error: Cell<bool>,
    find_activation: Cell<Option<ActivationFinder>>,
}

pub fn set_activation_finder(realm: &Realm, finder: ActivationFinder) {
    realm.shared.get::<Dispatcher>().find_activation.set(Some(finder));
}

/// `window.event`.
pub fn current_event(realm: &Realm) -> Value {
    realm.shared.get::<Dispatcher>().current_event.borrow().clone().map_or_else(|| realm.undefined(), Value::from)
}

/// An event that the host is about to fire.
pub struct NewEvent<'a> {
    realm: &'a Rc<Realm>,
    interface: &'static str,
    event: Event,
    members: Slots,
}

impl<'a> NewEvent<'a> {
    pub fn new(realm: &'a Rc<Realm>, interface: &'static str, event_type: &str) -> Self {
        let event = Event {
            event_type: RefCell::new(event_type.into()),
            trusted: true.into(),
            initialised: true.into(),
            time_stamp: realm.event_loop.now(),
            ..Default::default()
        };
        Self { realm, interface, event, members: Slots::new() }
    }

    /// An `Event` with nothing but its type.
    pub fn plain(realm: &'a Rc<Realm>, event_type: &str) -> Self {
        Self::new(realm, "Event", event_type)
    }

    pub fn realm(&self) -> &'a Rc<Realm> {
        self.realm
    }

    pub fn bubbles(self, bubbles: bool) -> Self {
        self.event.bubbles.set(bubbles);
        self
    }

    pub fn cancelable(self, cancelable: bool) -> Self {
        self.event.cancelable.set(cancelable);
        self
    }

    /// Marks it as coming from the user at `time`, or else from a script's `click()`.
    pub fn caused_at(mut self, time: Option<PageTime>) -> Self {
        self.event.trusted.set(time.is_some());
        (self.event.composed, self.event.time_stamp) = (true, time.unwrap_or(self.event.time_stamp));
        self
    }

    pub fn with(mut self, member: &'static str, value: impl ToJs) -> Self {
        self.members.extend(value.to_js(self.realm).map(|value| (member, value)));
        self
    }

    /// Returns whether it went uncancelled.
    pub fn fire(self, target: &Object) -> bool {
        let Self { realm, interface, event, members } = self;
        let fire = || {
            let object = event.into_object(realm, &realm.prototype(interface)?)?;
            Platform::of(&object).inspect(|event| event.fill_slots(members));
            dispatch(realm, &object, target)
        };
        // Only running out of memory or being stopped can fail it.
        fire().inspect_err(|_| drop(realm.engine.catch())).unwrap_or(true)
    }
}

/// Returns whether the event went uncancelled. <https://dom.spec.whatwg.org/#concept-event-dispatch>
pub fn dispatch(realm: &Rc<Realm>, object: &Object, target: &Object) -> Result<bool> {
    let Some((platform, event)) = Platform::of(object).and_then(|it| Some((it, it.data::<Event>()?))) else {
        return Ok(true);
    };
    let (event_type, dispatcher) = (event.event_type.borrow().clone(), realm.shared.get::<Dispatcher>());
    let mut path: Path = SmallVec::from([target.clone()]);
    while let Some(last) = path.last().and_then(|last| Platform::of(last))
        && let Some(parent) = last.behaviour().parent(realm, &event_type)?
    {
        path.push(parent);
    }
    // The window's load event says that it is the document's.
    let shown_target = platform.take_slot("legacyTarget").unwrap_or_else(|| exposed(target));
    platform.set_slot("target", shown_target);
    event.path.replace(path.clone());

    let is_a_mouse_event = || {
        realm
            .prototype("MouseEvent")
            .and_then(|it| it.get::<_, Value>("constructor"))
            .is_ok_and(|it| object.is_instance_of(it))
    };
    let reached = if event.bubbles.get() { &path[..] } else { &path[..1] };
    let find_activation = dispatcher.find_activation.get().filter(|_| &*event_type == "click" && is_a_mouse_event());
    let activation = find_activation.and_then(|find| reached.iter().find_map(|target| find(realm, target, &path)));

    let capturing = path.iter().enumerate().rev().map(|(depth, target)| (depth, target, Phase::Capturing));
    let is_barred = |target: &Object| Platform::of(target).is_some_and(|it| it.behaviour().bars(&event_type));
    let bubbling = reached
        .iter()
        .enumerate()
        .take_while(|&(depth, target)| depth == 0 || !is_barred(target))
        .map(|(depth, target)| (depth, target, Phase::Bubbling));
    for (depth, current, phase) in capturing.chain(bubbling) {
        event.phase.set(if depth == 0 { Phase::AtTarget } else { phase });
        if !event.stopped.get() {
            Delivery { realm, dispatcher: &dispatcher, object, platform, event, current }.invoke(&event_type, phase);
        }
    }

    event.phase.set(Phase::None);
    event.path.take();
    event.stopped.set(false);
    event.stopped_at_once.set(false);
    platform.take_slot("currentTarget");
    activation.into_iter().for_each(|finish| finish(event.canceled.get()));
    Ok(!event.canceled.get())
}

pub(super) fn is_aborted(signal: &Option<Value>) -> bool {
    let aborted = signal.as_ref().and_then(Platform::of).and_then(|signal| signal.slot("aborted"));
    aborted.is_some_and(|aborted| engine::is_truthy(&aborted))
}

/// One event at one target on its path.
struct Delivery<'a> {
    realm: &'a Rc<Realm>,
    dispatcher: &'a Dispatcher,
    object: &'a Object,
    platform: &'a Platform,
    event: &'a Event,
    current: &'a Object,
}

impl Delivery<'_> {
    fn invoke(&self, event_type: &str, phase: Phase) {
        let Some(target) = Platform::of(self.current) else { return };
        let wanted =
            |it: &&Listener| it.options.capture == (phase == Phase::Capturing) && *it.options.event_type == *event_type;
        let listeners: SmallVec<_, 2> = target.listeners.borrow().iter().filter(wanted).cloned().collect();
        for (index, Listener { options, mut callback, signal }) in listeners.into_iter().enumerate() {
            // A listener before it may have changed the handler.
            let was_first = index == 0;
            if options.removed.get() || is_aborted(&signal) || self.realm.event_loop.halted().is_some() {
                continue;
            }
            if options.once {
                target.listeners.borrow_mut().remove(&options);
            }
            if options.is_handler && !(callback.is_function() && was_first) {
                let handler = handler_of(self.realm, self.current, event_type).ok().flatten();
                let Some(handler) = handler.filter(Value::is_function) else { continue };
                callback = handler;
            }
            self.platform.set_slot("currentTarget", exposed(self.current));
            let outer_event = self.dispatcher.current_event.replace(Some(self.object.clone()));
            self.event.in_passive_listener.set(options.passive);
            let engine = &self.realm.engine;
            let label = Label {
                kind: Kind::Listener,
                callback: engine.function_site(&callback),
                origin: engine.name_site(event_type),
            };
            self.realm.event_loop.run_listener(label, || {
                let call = if options.is_handler { Self::call_handler } else { Self::call_listener };
                reporting_exceptions(self.realm, || call(self, &callback));
            });
            self.event.in_passive_listener.set(false);
            self.dispatcher.current_event.replace(outer_event);
            if self.event.stopped_at_once.get() {
                return;
            }
        }
    }

    fn call_listener(&self, listener: &Value) -> Result<()> {
        let event = [self.object.clone().into()];
        match listener.as_object().filter(|_| !listener.is_function()) {
            Some(object) => engine::call(&object.get("handleEvent")?, listener, &event).map(drop),
            None => engine::call(listener, &exposed(self.current), &event).map(drop),
        }
    }

    /// The window's `onerror` takes the parts of the error, and cancels with true where others use false.
    fn call_handler(&self, handler: &Value) -> Result<()> {
        let parts = ["message", "filename", "lineno", "colno", "error"];
        let is_window_error = self.current == self.realm.window() && self.platform.slot("lineno").is_some();
        let arguments: SmallVec<_, 5> = match is_window_error {
            true => parts.map(|part| self.platform.slot(part).unwrap_or_else(|| self.realm.undefined())).into(),
            false => SmallVec::from([self.object.clone().into()]),
        };
        if engine::call(handler, &exposed(self.current), &arguments)?.as_bool() == Some(is_window_error) {
            self.event.cancel();
        }
        Ok(())
    }
}

/// A target's handler, compiled now if it came from an attribute.
pub fn handler_of(realm: &Rc<Realm>, target: &Object, event_type: &str) -> Result<Option<Value>> {
    let Some(platform) = Platform::of(target) else { return Ok(None) };
    let handler = platform.listeners.borrow_mut().handler(event_type).map(|listener| listener.callback.clone());
    let Some(source) = handler.as_ref().and_then(Value::as_string) else { return Ok(handler) };

    let source = source.to_string_lossy()?;
    let script = realm.engine.find_in_sources(&source);
    let script = script.unwrap_or_else(|source| ScriptText::whole(&format!("(on{event_type} attribute)"), source));
    let scopes = if target == realm.window() { "" } else { "with (document) with (this.form ?? {}) with (this)" };
    let opening = format!("(function on{event_type}(event) {{ {scopes} {{");
    let compiled = realm.engine.evaluate_within(&realm.ctx, [&opening, "\n}})"], &script);
    let failure = compiled.is_err().then(|| realm.engine.catch());
    let compiled = compiled.unwrap_or_else(|_| realm.null());
    if let Some(listener) = platform.listeners.borrow_mut().handler(event_type) {
        listener.callback = compiled.clone();
    }
    failure.into_iter().for_each(|thrown| report_exception(realm, thrown));
    Ok(Some(compiled))
}

/// Runs script, reports what it throws, and then cleans up with a checkpoint if the stack is empty.
pub fn run_script<R>(realm: &Rc<Realm>, script: impl FnOnce() -> Result<R>) -> Option<R> {
    realm.event_loop.run_callback(|| reporting_exceptions(realm, script))
}

pub fn reporting_exceptions<R>(realm: &Rc<Realm>, script: impl FnOnce() -> Result<R>) -> Option<R> {
    realm.engine.callback(|| script().map_err(|_| report_exception(realm, realm.engine.catch())).ok())
}

pub fn call_callback(realm: &Rc<Realm>, callback: &Value, this: &Value, arguments: &[Value]) -> Option<Value> {
    run_script(realm, || engine::call(callback, this, arguments))
}

/// <https://html.spec.whatwg.org/multipage/webappapis.html#report-an-exception>
pub fn report_exception(realm: &Rc<Realm>, Thrown { value, frames }: Thrown) {
    if realm.event_loop.halted().is_none() {
        let thrown = realm.engine.with_spare_stack(|| inspect::thrown(realm, &value));
        let error = Uncaught { message: format!("Uncaught {thrown}"), frames };
        report_error(realm, error, value);
    }
}

/// Fires `error` at the global object. Unless that is cancelled, the error goes wherever this scope's go.
pub fn report_error(realm: &Rc<Realm>, error: Uncaught, value: Value) {
    let dispatcher = realm.shared.get::<Dispatcher>();
    let mut is_handled = false;
    if realm.scope != Scope::Node && !dispatcher.reporting_an_error.replace(true) {
        is_handled = !error.event(realm, value.clone()).fire(realm.window());
        dispatcher.reporting_an_error.set(false);
    }
    match dispatcher.error_sink.get() {
        _ if is_handled => {}
        Some(sink) => sink(realm, error, value),
        None => error.print(realm),
    }
}

pub fn set_error_sink(realm: &Realm, sink: ErrorSink) {
    realm.shared.get::<Dispatcher>().error_sink.set(Some(sink));
}

/// An error that nothing caught, in a form that can go to another thread.
pub struct Uncaught {
    pub message: String,
    pub frames: Vec<(String, Position)>,
}

impl Uncaught {
    pub fn event<'a>(&self, realm: &'a Rc<Realm>, value: Value) -> NewEvent<'a> {
        let nowhere = Position { file: "".into(), line: 0, column: 0 };
        let Position { file, line, column } = self.frames.first().map_or(&nowhere, |(_, at)| at);
        let url = realm.base_url().join(file).map_or_else(|_| file.to_string(), String::from);
        let event = NewEvent::new(realm, "ErrorEvent", "error").cancelable(true).with("message", self.message.as_str());
        event.with("filename", url).with("lineno", *line).with("colno", *column).with("error", value)
    }

    pub fn print(&self, realm: &Realm) {
        let hint = other_profile::hint(realm.scope, &self.message).map(|hint| format!("\n{hint}")).unwrap_or_default();
        let text = format!("{}{}{hint}", self.message, format_frames(&self.frames));
        realm.console.report_uncaught(&text, realm.engine.site_of(&self.frames));
    }
}
