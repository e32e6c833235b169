//! <https://dom.spec.whatwg.org/#interface-event>

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use crate::time::PageTime;
use crate::web::bindings::{Call, Data, Dictionary, Platform, Realm, ToJs};
use crate::web::engine::{self, Object, Result, Value};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Phase {
    #[default]
    None,
    Capturing,
    AtTarget,
    Bubbling,
}

/// The targets that an event visits, innermost first.
pub type Path = smallvec::SmallVec<Object, 2>;

#[derive(Default)]
pub struct Event {
    pub event_type: RefCell<Rc<str>>,
    pub bubbles: Cell<bool>,
    pub cancelable: Cell<bool>,
    pub composed: bool,
    pub trusted: Cell<bool>,
    pub initialised: Cell<bool>,
    pub canceled: Cell<bool>,
    pub in_passive_listener: Cell<bool>,
    pub stopped: Cell<bool>,
    pub stopped_at_once: Cell<bool>,
    pub phase: Cell<Phase>,
    pub time_stamp: PageTime,
    /// Empty unless it is being dispatched, and then what it holds is alive anyway.
    pub path: RefCell<Path>,
}

impl Data for Event {}

/// Every event has the same getter for `isTrusted`, as an own property that cannot be removed.
#[derive(Default)]
struct IsTrusted(RefCell<Option<Value>>);

impl Event {
    pub fn is_dispatching(&self) -> bool {
        !self.path.borrow().is_empty()
    }

    pub fn cancel(&self) {
        self.canceled.update(|canceled| canceled || (self.cancelable.get() && !self.in_passive_listener.get()));
    }

    pub(super) fn into_object(self, realm: &Rc<Realm>, prototype: &Object) -> Result<Object> {
        let object = realm.create_with_prototype(prototype, self)?;
        if let Some(getter) = &*realm.own.get::<IsTrusted>().0.borrow() {
            engine::define_accessor(&object, "isTrusted", getter, &realm.undefined(), false);
        }
        Ok(object)
    }
}

/// What a script sees for a target: the global object in place of its stand-in.
pub fn exposed(target: &Object) -> Value {
    Platform::of(target).and_then(|target| target.slot("global")).unwrap_or_else(|| target.clone().into())
}

pub(super) fn construct(call: &Call) -> Result<(Object, Dictionary)> {
    let (event_type, init) = (call.string(0)?, call.dictionary(1)?);
    let event = Event {
        event_type: RefCell::new(event_type.into()),
        bubbles: init.flag("bubbles")?.into(),
        cancelable: init.flag("cancelable")?.into(),
        composed: init.flag("composed")?,
        initialised: true.into(),
        time_stamp: call.event_loop.read_clock(),
        ..Default::default()
    };
    Ok((event.into_object(call, &Object::from_value(call.this())?.get("prototype")?)?, init))
}

/// The shared part of the old `init…Event` methods. Returns whether it took effect.
pub(super) fn initialise(call: &Call) -> Result<bool> {
    let (event, event_type) = (call.data::<Event>()?, call.string(0)?);
    if event.is_dispatching() {
        return Ok(false);
    }
    event.event_type.replace(event_type.into());
    event.bubbles.set(call.flag(1));
    event.cancelable.set(call.flag(2));
    event.initialised.set(true);
    [&event.trusted, &event.canceled, &event.stopped, &event.stopped_at_once].iter().for_each(|flag| flag.set(false));
    call.platform()?.take_slot("target");
    Ok(true)
}

pub(super) fn install(realm: &Rc<Realm>) -> Result<()> {
    let is_trusted = realm.function("get isTrusted", |call| Ok(call.data::<Event>()?.trusted.get()))?;
    realm.own.get::<IsTrusted>().0.replace(Some(is_trusted));
    fn of<R: ToJs>(read: fn(&Event) -> R) -> impl Fn(&Call) -> Result<R> {
        move |call| call.data().map(read)
    }
    realm
        .constructible("Event", None, 1, |call| Ok(construct(call)?.0))?
        .constants(&[("NONE", 0), ("CAPTURING_PHASE", 1), ("AT_TARGET", 2), ("BUBBLING_PHASE", 3)])?
        .slots(&["target", "currentTarget"])?
        .getter("srcElement", |call| Ok(call.platform()?.slot("target")))?
        .getter("type", of(|event| event.event_type.borrow().to_string()))?
        .getter("eventPhase", of(|event| event.phase.get() as u32))?
        .getter("bubbles", of(|event| event.bubbles.get()))?
        .getter("cancelable", of(|event| event.cancelable.get()))?
        .getter("composed", of(|event| event.composed))?
        .getter("defaultPrevented", of(|event| event.canceled.get()))?
        .getter("timeStamp", |call| Ok(call.millis(call.data::<Event>()?.time_stamp)))?
        .accessor("cancelBubble", of(|event| event.stopped.get()), |call| {
            call.data::<Event>().map(|event| event.stopped.update(|stopped| stopped || call.flag(0)))
        })?
        .accessor("returnValue", of(|event| !event.canceled.get()), |call| {
            call.data::<Event>().map(|event| {
                if !call.flag(0) {
                    event.cancel()
                }
            })
        })?
        .method("composedPath", 0, of(|event| event.path.borrow().iter().map(exposed).collect::<Vec<_>>()))?
        .method("preventDefault", 0, of(Event::cancel))?
        .method("stopPropagation", 0, of(|event| event.stopped.set(true)))?
        .method(
            "stopImmediatePropagation",
            0,
            of(|event| [&event.stopped, &event.stopped_at_once].iter().for_each(|flag| flag.set(true))),
        )?
        .method("initEvent", 1, |call| initialise(call).map(drop))?;
    Ok(())
}
