//! The kinds of event. Each adds only read-only members to its parent, so a table declares them all.

use std::rc::Rc;

use super::event::{self, Event};
use crate::web::bindings::{Call, Platform, Realm, Scope, ToJs, to_long};
use crate::web::engine::{self, Result, Value};

/// A member's type, which also gives its default.
#[derive(Clone, Copy)]
enum Type {
    Flag,
    Long,
    Number,
    Text,
    /// Any value; null by default.
    Any,
    /// Any value; undefined by default.
    Loose,
    Window,
    List,
}

type Members = &'static [(Type, &'static str)];

const MODIFIERS: &str = "altKey ctrlKey metaKey shiftKey";

/// Each interface, its parent, and its members by type. Parents come first.
#[rustfmt::skip]
const INTERFACES: &[(&str, &str, Members)] = {
    use Type::*;
    &[
        ("CustomEvent", "Event", &[(Any, "detail")]),
        ("ErrorEvent", "Event", &[(Text, "message filename"), (Long, "lineno colno"), (Loose, "error")]),
        ("PromiseRejectionEvent", "Event", &[(Loose, "promise reason")]),
        ("MessageEvent", "Event", &[(Any, "data source"), (Text, "origin lastEventId"), (List, "ports")]),
        ("HashChangeEvent", "Event", &[(Text, "oldURL newURL")]),
        ("PopStateEvent", "Event", &[(Any, "state")]),
        ("PageTransitionEvent", "Event", &[(Flag, "persisted")]),
        ("ProgressEvent", "Event", &[(Flag, "lengthComputable"), (Number, "loaded total")]),
        ("SubmitEvent", "Event", &[(Any, "submitter")]),
        ("ToggleEvent", "Event", &[(Text, "oldState newState")]),
        ("MediaQueryListEvent", "Event", &[(Text, "media"), (Flag, "matches")]),
        ("TaskPriorityChangeEvent", "Event", &[(Text, "previousPriority")]),
        ("AnimationEvent", "Event", &[(Text, "animationName pseudoElement"), (Number, "elapsedTime")]),
        ("TransitionEvent", "Event", &[(Text, "propertyName pseudoElement"), (Number, "elapsedTime")]),
        ("AnimationPlaybackEvent", "Event", &[(Any, "currentTime timelineTime")]),
        ("UIEvent", "Event", &[(Window, "view"), (Long, "detail which")]),
        ("FocusEvent", "UIEvent", &[(Any, "relatedTarget")]),
        ("CompositionEvent", "UIEvent", &[(Text, "data")]),
        ("InputEvent", "UIEvent", &[(Any, "data"), (Text, "inputType"), (Flag, "isComposing")]),
        ("KeyboardEvent", "UIEvent", &[
            (Text, "key code"), (Long, "location keyCode charCode"), (Flag, "repeat isComposing"), (Flag, MODIFIERS),
        ]),
        ("MouseEvent", "UIEvent", &[
            (Number, "screenX screenY clientX clientY movementX movementY"), (Long, "button buttons"),
            (Flag, MODIFIERS), (Any, "relatedTarget"),
        ]),
        ("WheelEvent", "MouseEvent", &[(Number, "deltaX deltaY deltaZ"), (Long, "deltaMode")]),
        ("PointerEvent", "MouseEvent", &[
            (Long, "pointerId tiltX tiltY"), (Number, "width height pressure"), (Text, "pointerType"), (Flag, "isPrimary"),
        ]),
    ]
};

/// Workers and Node have these too.
const EVERYWHERE: [&str; 6] =
    ["CustomEvent", "ErrorEvent", "PromiseRejectionEvent", "MessageEvent", "ProgressEvent", "TaskPriorityChangeEvent"];

/// The old way to set an event up, with the members that follow the first three arguments.
const INITIALISERS: &[(&str, &str, &str)] = &[
    ("CustomEvent", "initCustomEvent", "detail"),
    ("UIEvent", "initUIEvent", "view detail"),
    ("KeyboardEvent", "initKeyboardEvent", "view key location ctrlKey altKey shiftKey metaKey"),
    (
        "MouseEvent",
        "initMouseEvent",
        "view detail screenX screenY clientX clientY ctrlKey altKey shiftKey metaKey button relatedTarget",
    ),
];

/// Members of a mouse event that equal another unless the host has set them.
const DERIVED: [(&str, &str); 6] = [
    ("x", "clientX"),
    ("y", "clientY"),
    ("pageX", "clientX"),
    ("pageY", "clientY"),
    ("offsetX", "clientX"),
    ("offsetY", "clientY"),
];

impl Type {
    fn default(self, realm: &Rc<Realm>) -> Result<Value> {
        match self {
            Self::Flag => false.to_js(realm),
            Self::Long | Self::Number => 0.to_js(realm),
            Self::Text => "".to_js(realm),
            Self::Any | Self::Window => Ok(realm.null()),
            Self::Loose => Ok(realm.undefined()),
            Self::List => realm.frozen(Vec::new()),
        }
    }

    fn convert(self, call: &Call, value: Value) -> Result<Value> {
        match self {
            Self::Flag => engine::is_truthy(&value).to_js(call),
            Self::Long => to_long(engine::to_number(&value)?).to_js(call),
            Self::Number => engine::to_number(&value)?.to_js(call),
            Self::Text => engine::to_string(&value)?.to_js(call),
            Self::Window if !value.is_object() && !value.is_null() => {
                Err(call.fail("TypeError", "'view' is not a Window."))
            }
            Self::Any | Self::Loose | Self::Window => Ok(value),
            Self::List => call.frozen(call.sequence(&value)?),
        }
    }
}

fn own(members: Members) -> impl Iterator<Item = (Type, &'static str)> {
    members.iter().flat_map(|&(kind, names)| names.split(' ').map(move |name| (kind, name)))
}

fn with_inherited(interface: &str) -> Vec<(Type, &'static str)> {
    let Some(&(_, parent, members)) = INTERFACES.iter().find(|(name, ..)| *name == interface) else {
        return Vec::new();
    };
    with_inherited(parent).into_iter().chain(own(members)).collect()
}

fn member(call: &Call, kind: Type, name: &str) -> Result<Value> {
    call.data::<Event>()?;
    call.platform()?.slot(name).map_or_else(|| kind.default(call), Ok)
}

pub(super) fn install(realm: &Rc<Realm>) -> Result<()> {
    let has_document = realm.scope == Scope::Window;
    for &(name, parent, members) in INTERFACES.iter().filter(|(name, ..)| has_document || EVERYWHERE.contains(name)) {
        let interface = realm.constructible(name, Some(parent), 1, move |call| {
            let (object, init) = event::construct(call)?;
            for (kind, member) in with_inherited(name) {
                if let (Some(value), Some(event)) = (init.get(member)?, Platform::of(&object)) {
                    event.set_slot(member, kind.convert(call, value)?);
                }
            }
            Ok(object)
        })?;
        own(members)
            .try_for_each(|(kind, name)| interface.getter(name, move |call| member(call, kind, name)).map(drop))?;
    }
    if !has_document {
        return Ok(());
    }
    for &(name, method, members) in INITIALISERS {
        realm.extend(name)?.method(method, 1, move |call| {
            let types = with_inherited(name);
            for (index, member) in
                members.split(' ').enumerate().filter(|_| call.data::<Event>().is_ok_and(|it| !it.is_dispatching()))
            {
                let kind = types.iter().find(|(_, name)| *name == member).map_or(Type::Any, |(kind, _)| *kind);
                let value =
                    call.optional(3 + index).map_or_else(|| kind.default(call), |value| kind.convert(call, value));
                call.platform()?.set_slot(member, value?);
            }
            event::initialise(call).map(drop)
        })?;
    }
    for (name, like) in DERIVED {
        let get = move |call: &Call| call.platform()?.slot(name).map_or_else(|| member(call, Type::Number, like), Ok);
        realm.extend("MouseEvent")?.getter(name, get)?;
    }
    for name in ["MouseEvent", "KeyboardEvent"] {
        realm.extend(name)?.method("getModifierState", 1, |call| {
            let flag = format!("{}Key", call.string(0)?.replace("Control", "ctrl").to_lowercase());
            member(call, Type::Flag, &flag)
        })?;
    }
    realm.extend("WheelEvent")?.constants(&[("DOM_DELTA_PIXEL", 0), ("DOM_DELTA_LINE", 1), ("DOM_DELTA_PAGE", 2)])?;
    Ok(())
}

/// `document.createEvent`, whose event cannot be dispatched until it has been initialised.
pub fn create_event(call: &Call) -> Result<engine::Object> {
    let asked = call.string(0)?.to_ascii_lowercase();
    let singular = asked.strip_suffix('s').unwrap_or(&asked).replace("htmlevent", "event");
    let mut names = INTERFACES.iter().map(|(name, ..)| *name).chain(["Event"]);
    let name = names.find(|name| name.eq_ignore_ascii_case(&singular));
    let name = name.ok_or_else(|| call.fail("NotSupportedError", "The provided event type is invalid."))?;
    Event { time_stamp: call.event_loop.read_clock(), ..Default::default() }.into_object(call, &call.prototype(name)?)
}
