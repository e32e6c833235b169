//! <https://dom.spec.whatwg.org/#interface-eventtarget>

use std::rc::Rc;

use super::dispatch::{dispatch, is_aborted};
use super::event::Event;
use crate::web::bindings::{Call, Listener, ListenerOptions, Platform, Realm};
use crate::web::engine::{self, Object, Result, Value};

/// Listeners for these could hold up scrolling, so on the page's outermost targets they are passive.
const SCROLL_BLOCKING: [&str; 4] = ["touchstart", "touchmove", "wheel", "mousewheel"];

pub(super) fn install(realm: &Rc<Realm>) -> Result<()> {
    realm
        .constructible("EventTarget", None, 0, |call| call.construct(()))?
        .method("addEventListener", 2, add)?
        .method("removeEventListener", 2, remove)?
        .method("dispatchEvent", 1, |call| {
            let (target, object) = (call.target()?, call.arg(0));
            let event = Platform::data_of::<Event>(&object).ok_or_else(|| call.wrong_type(0, "Event"))?;
            if event.is_dispatching() || !event.initialised.get() {
                return Err(
                    call.fail("InvalidStateError", "The event is already being dispatched, or is not initialized.")
                );
            }
            event.trusted.set(false);
            dispatch(call, &Object::from_value(object.clone())?, &target)
        })?;
    Ok(())
}

/// The type, the callback, and whether it captures.
fn identify(call: &Call) -> Result<(String, Value, bool)> {
    let (event_type, callback) = (call.string(0)?, call.arg(1));
    if !callback.is_object() && !engine::is_nullish(&callback) {
        return Err(call.wrong_type(1, "Object"));
    }
    let capture = if call.arg(2).is_object() { call.dictionary(2)?.flag("capture")? } else { call.flag(2) };
    Ok((event_type, callback, capture))
}

fn find(target: &Platform, (event_type, callback, capture): &(String, Value, bool)) -> Option<Rc<ListenerOptions>> {
    let is_it = |it: &&Listener| {
        *it.options.event_type == **event_type && it.options.capture == *capture && !is_aborted(&it.signal)
    };
    target.listeners.borrow().with_callback(callback).find(is_it).map(|listener| listener.options.clone())
}

fn add(call: &Call) -> Result<()> {
    let (target, identity) = (call.platform()?, identify(call)?);
    let (mut once, mut passive, mut signal) = (false, None, None);
    if call.arg(2).is_object() {
        let options = call.dictionary(2)?;
        (once, passive, signal) = (options.flag("once")?, options.optional_flag("passive")?, options.get("signal")?);
    }
    let is_signal = |signal: &Value| Platform::of(signal).is_some_and(|signal| signal.slot("aborted").is_some());
    if !signal.as_ref().is_none_or(is_signal) {
        return Err(call.fail("TypeError", "member signal is not of type AbortSignal."));
    }
    let aborted = target.listeners.borrow_mut().weed(|listener| is_aborted(&listener.signal));
    drop(aborted);
    if !identity.1.is_object() || is_aborted(&signal) || find(target, &identity).is_some() {
        return Ok(());
    }
    let (event_type, callback, capture) = identity;
    let by_default =
        || SCROLL_BLOCKING.contains(&event_type.as_str()) && target.behaviour().is_passive_by_default(call);
    let passive = passive.unwrap_or_else(by_default);
    let options = ListenerOptions { event_type: event_type.into(), capture, passive, once, ..Default::default() };
    target.listeners.borrow_mut().add(Listener { options: Rc::new(options), callback, signal });
    Ok(())
}

fn remove(call: &Call) -> Result<()> {
    let target = call.platform()?;
    let removed = find(target, &identify(call)?).and_then(|options| target.listeners.borrow_mut().remove(&options));
    Ok(drop(removed))
}
