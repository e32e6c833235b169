//! Messages to a window, and on a broadcast channel.
//!
//! <https://html.spec.whatwg.org/multipage/web-messaging.html>

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::clone::{serialise, transfer_option};
use super::links::{Inbox, Message, Parcel, Reader, label};
use crate::trace::TaskSource;
use crate::web::bindings::{Call, Data, Platform, Realm, Scope};
use crate::web::engine::{Object, Result};
use crate::web::events::install_handlers;
use crate::web::loading::url_of;

struct Channel {
    name: String,
    inbox: Arc<Inbox>,
    is_closed: Cell<bool>,
}

impl Data for Channel {}

/// The open broadcast channels of a page and all its workers, oldest first.
pub type Channels = Arc<Mutex<Vec<(String, Weak<Inbox>)>>>;

pub fn channels(realm: &Realm) -> Rc<RefCell<Channels>> {
    realm.shared.get()
}

fn origin() -> String {
    url_of("").origin().ascii_serialization()
}

fn post_to_window(call: &Call) -> Result<()> {
    let (target, transfer) = match call.arg(1).is_string() {
        true => (call.string(1)?, transfer_option(call, 2)?),
        false => (call.dictionary(1)?.string("targetOrigin")?.unwrap_or_else(|| "/".into()), transfer_option(call, 1)?),
    };
    let is_for_us = matches!(target.as_str(), "*" | "/") || {
        let url = url::Url::parse(&target)
            .map_err(|_| call.fail("SyntaxError", &format!("Invalid target origin '{target}'.")))?;
        url.origin().ascii_serialization() == origin()
    };
    let (realm, message, source) = (call.realm(), Message::new(call, &transfer)?, call.calling_window());
    if is_for_us {
        call.event_loop.queue_task(
            TaskSource::PostedMessage,
            label(call, call.window(), call.engine.current_site()),
            move |_| {
                realm
                    .attempt(message.event(&realm))
                    .map(|event| event.with("origin", origin()).with("source", source).fire(realm.window()));
            },
        );
    }
    Ok(())
}

fn open_channel(call: &Call) -> Result<Object> {
    let (name, inbox) = (call.string(0)?, Arc::<Inbox>::default());
    let target = call.construct(Channel { name: name.clone(), inbox: inbox.clone(), is_closed: Cell::new(false) })?;
    channels(call).borrow().lock().push((name, Arc::downgrade(&inbox)));
    let open = |Reader { realm, target, inbox, .. }: &Reader| {
        let is_open = Platform::data_of::<Channel>(target).is_some_and(|channel| !channel.is_closed.get());
        let Some(Parcel::Message(message)) = inbox.take().filter(|_| is_open) else { return Ok(()) };
        Ok(_ = message.event(realm)?.with("origin", origin()).fire(target))
    };
    Reader { realm: call.realm(), target: target.clone(), inbox, open }.register();
    Ok(target)
}

fn broadcast(call: &Call) -> Result<()> {
    let sender = call.data::<Channel>()?;
    if sender.is_closed.get() {
        return Err(call.fail("InvalidStateError", "Channel is closed"));
    }
    let data = serialise(call, &call.arg(0), &[], &[])?;
    let listening: Vec<_> = channels(call)
        .borrow()
        .lock()
        .iter()
        .filter(|(name, _)| *name == sender.name)
        .filter_map(|(_, inbox)| inbox.upgrade())
        .collect();
    for inbox in listening.iter().filter(|inbox| !Arc::ptr_eq(inbox, &sender.inbox)) {
        inbox.send(call, Parcel::Message(Message { data: data.clone(), ports: Vec::new() }));
    }
    Ok(())
}

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    if realm.scope == Scope::Window {
        realm.globals().method("postMessage", 1, post_to_window)?;
    }
    let channel = realm.constructible("BroadcastChannel", Some("EventTarget"), 1, open_channel)?;
    install_handlers(&channel, "message")?;
    channel
        .getter("name", |call| Ok(call.data::<Channel>()?.name.clone()))?
        .method("postMessage", 1, broadcast)?
        .method("close", 0, |call| {
            let Channel { inbox, is_closed, .. } = call.data()?;
            is_closed.set(true);
            inbox.unregister(call);
            Ok(channels(call)
                .borrow()
                .lock()
                .retain(|(_, other)| other.strong_count() > 0 && other.as_ptr() != Arc::as_ptr(inbox)))
        })?;
    Ok(())
}
