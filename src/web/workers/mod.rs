//! The `Worker` object. <https://html.spec.whatwg.org/multipage/workers.html>

mod heritage;
mod scope;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

pub use heritage::{Heritage, OwnedRealm, hire};

use super::bindings::{Call, Data, Platform, Realm};
use super::engine::{Object, Result};
use super::events::{NewEvent, install_handlers, report_error};
use super::loading::{name_of, record_script_failure, resolve_url, url_of};
use super::window::links::{Link, Message, Parcel, Reader};
use super::window::transfer_option;
use crate::explain::words;
use crate::page::Address;
use crate::trace::{Kind, TaskSource};

struct Worker {
    address: Address,
    link: Link,
    is_terminated: Cell<bool>,
}

impl Data for Worker {}

/// Those whose messages are still listened for.
#[derive(Default)]
struct Heard(RefCell<Vec<(Address, Link)>>);

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    let worker = realm.constructible("Worker", Some("EventTarget"), 1, construct)?;
    install_handlers(&worker, "error message messageerror")?;
    worker
        .method("postMessage", 1, |call| {
            let (worker, message) = (call.data::<Worker>()?, Message::new(call, &transfer_option(call, 1)?)?);
            Ok(_ = (!worker.address.stop.is_raised()).then(|| worker.link.outbox.send(call, Parcel::Message(message))))
        })?
        .method("terminate", 0, |call| {
            let worker = call.data::<Worker>()?;
            worker.is_terminated.set(true);
            worker.link.inbox.unregister(call);
            Ok(_ = call.post.dismiss(&worker.address))
        })?;
    Ok(())
}

fn construct(call: &Call) -> Result<Object> {
    let (given, options) = (call.string(0)?, call.dictionary(1)?);
    let is_module = match options.string("type")?.as_deref() {
        None | Some("classic") => false,
        Some("module") => true,
        Some(other) => {
            return Err(call.fail(
                "TypeError",
                &format!("The provided value '{other}' is not a valid enum value of type WorkerType."),
            ));
        }
    };
    let url =
        resolve_url(call, &given).ok_or_else(|| call.fail("SyntaxError", &format!("'{given}' is not a valid URL.")))?;
    if url.origin() != url_of("").origin() && !matches!(url.scheme(), "data" | "blob") {
        return Err(
            call.fail("SecurityError", &format!("Script at '{url}' cannot be accessed from this page's origin."))
        );
    }
    let (name, heritage) =
        (options.string("name")?.unwrap_or_default(), Heritage::of(call).ok_or(rquickjs::Error::Unknown)?);
    let file = if url.scheme() == "http" { name_of(&url) } else { format!("({})", url.scheme()) };
    let title = if name.is_empty() { words::file_name(&file) } else { &name };
    let (label, address, [outside, inside]) = (call.engine.named(Kind::Load, title), hire(call), Link::pair());
    let target =
        call.construct(Worker { address: address.clone(), link: outside.clone(), is_terminated: Cell::new(false) })?;
    let heard = call.shared.get::<Heard>();
    let has_ended = |(address, link): &mut (Address, Link)| address.stop.is_raised() && link.inbox.len() == 0;
    heard.0.borrow_mut().extract_if(.., has_ended).for_each(|(_, link)| link.inbox.unregister(call));
    heard.0.borrow_mut().push((address.clone(), outside.clone()));
    Reader { realm: call.realm(), target: target.clone(), inbox: outside.inbox, open }.register();
    let (realm, plan) = (call.realm(), scope::Plan { url, name, is_module, link: inside.clone(), heritage });
    // In Chromium too a worker cannot start until the task that made it is over.
    call.event_loop.queue_task(TaskSource::Networking, label, move |_| {
        if realm.post.start(address.clone(), label.callback, |host| plan.start(host)).is_err() {
            record_script_failure(&realm);
            realm.post.dismiss(&address);
            inside.outbox.send(&realm, Parcel::FailedToLoad);
        }
    });
    Ok(target)
}

fn open(Reader { realm, target, inbox, .. }: &Reader) -> Result<()> {
    let is_wanted = Platform::data_of::<Worker>(target).is_some_and(|worker| !worker.is_terminated.get());
    match inbox.take().filter(|_| is_wanted) {
        Some(Parcel::Message(message)) => _ = message.event(realm)?.fire(target),
        Some(Parcel::Error(error)) => {
            _ = error.event(realm, realm.null()).fire(target).then(|| report_error(realm, error, realm.null()))
        }
        Some(Parcel::FailedToLoad) => _ = NewEvent::plain(realm, "error").fire(target),
        Some(Parcel::Thrown(_) | Parcel::Exited(_) | Parcel::Closed) | None => {}
    }
    Ok(())
}
