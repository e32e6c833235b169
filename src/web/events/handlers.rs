//! The `on…` properties.
//!
//! <https://html.spec.whatwg.org/multipage/webappapis.html#event-handlers>

use std::rc::Rc;

use super::dispatch::handler_of;
use crate::web::bindings::{Interface, Listener, ListenerOptions, Platform};
use crate::web::engine::{Result, Value};

/// The events that elements, the document and the window all have handlers for.
pub const ELEMENT_HANDLERS: &str = "animationcancel animationend animationiteration animationstart auxclick beforeinput \
    blur change click contextmenu dblclick error focus gotpointercapture input invalid keydown keypress keyup load \
    lostpointercapture mousedown mouseenter mouseleave mousemove mouseout mouseover mouseup pointerdown pointerenter \
    pointerleave pointermove pointerout pointerover pointerup reset resize scroll submit toggle transitioncancel \
    transitionend transitionrun transitionstart wheel";
/// The window's alone.
pub const WINDOW_HANDLERS: &str = "hashchange message pageshow popstate rejectionhandled unhandledrejection";

/// `events` is a list with spaces between.
pub fn install_handlers(interface: &Interface, events: &'static str) -> Result<()> {
    for event_type in events.split(' ') {
        interface.accessor(
            &["on", event_type].concat(),
            move |call| handler_of(call, &call.target()?, event_type),
            move |call| Ok(set_handler(call.platform()?, event_type, Some(call.arg(0)).filter(Value::is_object))),
        )?;
    }
    Ok(())
}

/// A handler is an object, or source text that is compiled on first use. Replacing one keeps its
/// place among the listeners.
pub fn set_handler(target: &Platform, event_type: &str, handler: Option<Value>) {
    let mut listeners = target.listeners.borrow_mut();
    let replaced = match (listeners.handler(event_type), handler) {
        (Some(listener), Some(handler)) => Some(std::mem::replace(&mut listener.callback, handler)),
        (Some(listener), None) => {
            let options = listener.options.clone();
            listeners.remove(&options).map(|removed| removed.callback)
        }
        (None, handler) => {
            let options =
                Rc::new(ListenerOptions { event_type: event_type.into(), is_handler: true, ..Default::default() });
            handler
                .into_iter()
                .for_each(|callback| listeners.add(Listener { options: options.clone(), callback, signal: None }));
            None
        }
    };
    drop(listeners);
    drop(replaced);
}
