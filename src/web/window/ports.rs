//! <https://html.spec.whatwg.org/multipage/web-messaging.html#message-ports>

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::clone::{serialise, transfer_option};
use super::links::{Link, Message, Parcel, Reader};
use crate::event_loop::Reference;
use crate::trace::{Kind, TaskSource};
use crate::web::bindings::{Call, Data, Platform, Realm, Scope};
use crate::web::engine::{Object, Result, Value};
use crate::web::events::{NewEvent, handler_of, install_handlers, set_handler};

/// While both ends are on one loop, each has the other in its slot `peer`, and the collector can free the pair.
struct Port {
    /// There is none once it has been closed or transferred.
    link: RefCell<Option<Link>>,
    is_started: Cell<bool>,
    reference: Cell<Option<Reference>>,
}

impl Data for Port {}

pub fn new_port(realm: &Rc<Realm>, link: Link) -> Result<Object> {
    realm.create("MessagePort", Port { link: Some(link).into(), is_started: false.into(), reference: None.into() })
}

/// Gives nothing unless the port has been started, and is still open.
fn reader(realm: &Rc<Realm>, port: &Value) -> Option<Reader> {
    let inbox = Platform::data_of::<Port>(port).filter(|it| it.is_started.get())?.link.borrow().as_ref()?.inbox.clone();
    Some(Reader { realm: realm.clone(), target: port.as_object()?.clone(), inbox, open })
}

fn open(Reader { realm, target, inbox, .. }: &Reader) -> Result<()> {
    match reader(realm, target).and_then(|_| inbox.take()) {
        Some(Parcel::Message(message)) => _ = message.event(realm)?.fire(target),
        Some(Parcel::Closed) => _ = close(realm, target),
        _ => {}
    }
    Ok(())
}

/// Takes a port's link away from it.
fn detach(realm: &Rc<Realm>, port: &Value) -> Option<Link> {
    let (platform, data) = Platform::of(port).and_then(|it| Some((it, it.data::<Port>()?)))?;
    let link = data.link.take()?;
    link.inbox.unregister(realm);
    data.reference.take();
    if let Some(peer) = platform.take_slot("peer") {
        Platform::of(&peer)?.take_slot("peer");
        reader(realm, &peer).inspect(|peer| _ = peer.register());
    }
    Some(link)
}

/// Node fires `close`, in the phase of that name. Chromium fires nothing.
fn close(realm: &Rc<Realm>, port: &Object) -> Option<Link> {
    let (link, realm, port) = (detach(realm, port)?, realm.clone(), port.clone());
    if realm.scope == Scope::Node {
        let label = realm.engine.named(Kind::Event, "close");
        realm
            .event_loop
            .clone()
            .queue_task(TaskSource::Close, label, move |_| _ = NewEvent::plain(&realm, "close").fire(&port));
    }
    Some(link)
}

fn close_both_ends(call: &Call) -> Result<()> {
    let (port, peer) = (call.data::<Port>().and(call.target())?, call.platform()?.slot("peer"));
    let Some(Link { outbox, .. }) = close(call, &port) else { return Ok(()) };
    match peer.and_then(Value::into_object).filter(|_| outbox.len() == 0) {
        Some(peer) => _ = close(call, &peer),
        None => outbox.send(call, Parcel::Closed),
    }
    Ok(())
}

fn start(call: &Call) -> Result<()> {
    let (port, has_peer) = (call.data::<Port>()?, call.platform()?.slot("peer").is_some());
    if !port.is_started.replace(true)
        && let Some(reader) = reader(call, &call.this())
    {
        port.reference.set(call.event_loop.reference());
        reader.queue_tasks(if has_peer { reader.inbox.len() } else { reader.register() });
    }
    Ok(())
}

impl Message {
    /// Of the call's first argument.
    pub fn new(call: &Call, transfer: &[Value]) -> Result<Self> {
        let is_movable = |value: &&Value| {
            Platform::data_of::<Port>(value).is_some_and(|port| port.link.borrow().is_some()) && **value != call.this()
        };
        let ports: Vec<_> = transfer.iter().filter(is_movable).cloned().collect();
        let data = serialise(call, &call.arg(0), transfer, &ports)?;
        // A getter may have closed one meanwhile.
        Ok(Self {
            data,
            ports: ports.iter().map(|port| detach(call, port).unwrap_or_else(|| Link::pair()[0].clone())).collect(),
        })
    }

    /// Its data, and its ports.
    pub fn unpack(self, realm: &Rc<Realm>) -> Result<(Value, Vec<Value>)> {
        let ports =
            self.ports.into_iter().map(|link| new_port(realm, link).map(Value::from)).collect::<Result<Vec<_>>>()?;
        Ok((self.data.into_value(realm, ports.clone())?, ports))
    }

    pub fn event(self, realm: &Rc<Realm>) -> Result<NewEvent<'_>> {
        let (data, ports) = self.unpack(realm)?;
        let event = NewEvent::new(realm, "MessageEvent", "message").with("data", data);
        Ok(if ports.is_empty() { event } else { event.with("ports", realm.frozen(ports)?) })
    }
}

fn post_message(call: &Call) -> Result<()> {
    let message = Message::new(call, &transfer_option(call, 1)?)?;
    let Some(outbox) = call.data::<Port>()?.link.borrow().as_ref().map(|link| link.outbox.clone()) else {
        return Ok(());
    };
    outbox.send(call, Parcel::Message(message));
    Ok(call.platform()?.slot("peer").and_then(|peer| reader(call, &peer)).into_iter().for_each(Reader::queue_task))
}

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    let construct = |call: &Call| {
        let (channel, [first, second]) = (call.construct(())?, Link::pair().map(|link| new_port(call, link)));
        let (first, second) = (first?, second?);
        for (name, port, peer) in [("port1", &first, &second), ("port2", &second, &first)] {
            Platform::of(port).inspect(|port| port.set_slot("peer", peer.clone()));
            Platform::of(&channel).inspect(|channel| channel.set_slot(name, port.clone()));
        }
        Ok(channel)
    };
    realm.constructible("MessageChannel", None, 0, construct)?.slots(&["port1", "port2"])?;
    let port = realm.interface("MessagePort", Some("EventTarget"))?;
    install_handlers(&port, "messageerror")?;
    port.method("start", 0, start)?
        .method("postMessage", 1, post_message)?
        .method("close", 0, close_both_ends)?
        .accessor(
            "onmessage",
            |call| handler_of(call, &call.target()?, "message"),
            |call| {
                set_handler(call.platform()?, "message", Some(call.arg(0)).filter(Value::is_object));
                start(call)
            },
        )?;
    if realm.scope == Scope::Node {
        let set_reference = |is_wanted: bool| {
            move |call: &Call| {
                let port = call.data::<Port>()?;
                Ok(port
                    .reference
                    .set(call.event_loop.reference().filter(|_| is_wanted && port.link.borrow().is_some())))
            }
        };
        port.method("ref", 0, set_reference(true))?.method("unref", 0, set_reference(false))?;
    }
    Ok(())
}
