//! `worker_threads`: another loop with Node's rules, on a thread of its own.

use std::cell::Cell;

use super::files::{self, Folder};
use super::process::Parent;
use super::{call_lib, coded, modules, new_realm};
use crate::event_loop::Reference;
use crate::explain::words;
use crate::page::{Address, Host, Resident};
use crate::web::bindings::{Call, Data, Interface, Platform, ToJs};
use crate::web::engine::{self, Object, Result, ScriptText};
use crate::web::events::call_callback;
use crate::web::loading::record_script_failure;
use crate::web::window::links::{Link, Message, Parcel, Reader};
use crate::web::window::{new_port, transfer_option};
use crate::web::workers::{Heritage, OwnedRealm, hire};

/// The outside of a worker. Its slot `listener` is called with each message, and at last with the exit code.
struct Thread {
    address: Address,
    link: Link,
    reference: Cell<Option<Reference>>,
}

impl Data for Thread {}

struct Running(#[expect(dead_code, reason = "it is kept to be dropped")] OwnedRealm);

impl Resident for Running {
    fn has_closed(&self) -> bool {
        false
    }
}

/// The arguments are the worker's data with its transfer list, its path, its text if it has no file, and the listener.
fn spawn(call: &Call) -> Result<Object> {
    let path = call.string(2)?;
    let given = call.optional_string(3)?.map(|text| ScriptText::whole(Folder::relative(&path).unwrap_or(&path), text));
    let missing = || {
        record_script_failure(call);
        coded(call, "Error", "MODULE_NOT_FOUND", &format!("Cannot find module '{path}'"))
    };
    let script = given.or_else(|| modules::script_at(call, &path)).ok_or_else(missing)?;
    let (data, [outside, inside]) = (Message::new(call, &transfer_option(call, 1)?)?, Link::pair());
    let (heritage, main) = Heritage::of(call).zip(files::main(call)).ok_or(rquickjs::Error::Unknown)?;
    let (address, name) = (hire(call), call.engine.name_site(words::file_name(&script.file)));
    let thread =
        Thread { address: address.clone(), link: outside.clone(), reference: call.event_loop.reference().into() };
    let target = call.create_with("Thread", thread, [("listener", call.arg(4))])?;
    Reader { realm: call.realm(), target: target.clone(), inbox: outside.inbox, open }.register();
    let start = move |host: Host| {
        let owned = new_realm(host, heritage, main).ok()?;
        let realm = &owned.0;
        realm.shared.get::<Parent>().0.get_or_init(|| inside.clone());
        let arguments = [
            new_port(realm, inside).ok()?.into(),
            data.unpack(realm).ok()?.0,
            realm.post.address.id.0.to_js(realm).ok()?,
        ];
        realm.attempt(call_lib(realm, "becomeWorker", &arguments))?;
        modules::queue_main(realm, script);
        Some(Box::new(Running(owned)) as Box<dyn Resident>)
    };
    call.post.start(address.clone(), name, start).map_err(|error| {
        call.post.dismiss(&address);
        coded(call, "Error", "ERR_WORKER_INIT_FAILED", &error.to_string())
    })?;
    Ok(target)
}

fn open(Reader { realm, target, inbox, .. }: &Reader) -> Result<()> {
    let (name, value) = match inbox.take() {
        Some(Parcel::Message(message)) => ("message", message.unpack(realm)?.0),
        Some(Parcel::Thrown(error)) => ("error", error.unpack(realm)?.0),
        Some(Parcel::Exited(code)) => {
            inbox.unregister(realm);
            Platform::data_of::<Thread>(target).inspect(|thread| _ = thread.reference.take());
            ("exit", code.to_js(realm)?)
        }
        _ => return Ok(()),
    };
    let listener =
        Platform::of(target).and_then(|it| if name == "exit" { it.take_slot("listener") } else { it.slot("listener") });
    let arguments = [name.to_js(realm)?, value];
    Ok(_ = listener.map(|listener| call_callback(realm, &listener, &realm.undefined(), &arguments)))
}

pub fn install(binding: &Interface) -> Result<()> {
    let realm = binding.realm();
    realm
        .interface("Thread", None)?
        .getter("id", |call| Ok(call.data::<Thread>()?.address.id.0))?
        .method("post", 1, |call| {
            let (thread, message) = (call.data::<Thread>()?, Message::new(call, &transfer_option(call, 1)?)?);
            Ok(_ = (!thread.address.stop.is_raised()).then(|| thread.link.outbox.send(call, Parcel::Message(message))))
        })?
        .method("terminate", 0, |call| {
            let thread = call.data::<Thread>()?;
            Ok(_ = call.post.dismiss(&thread.address).then(|| thread.link.inbox.send(call, Parcel::Exited(1))))
        })?
        .method("setReference", 1, |call| {
            let is_wanted = engine::is_truthy(&call.arg(0)) && call.platform()?.slot("listener").is_some();
            Ok(call.data::<Thread>()?.reference.set(call.event_loop.reference().filter(|_| is_wanted)))
        })?;
    realm.global.remove("Thread")?;
    binding.method("spawn", 5, spawn)?.method("sendError", 1, |call| {
        let error = Message::new(call, &[])?;
        Ok(_ = call.shared.get::<Parent>().0.get().inspect(|link| link.outbox.send(call, Parcel::Thrown(error))))
    })?;
    Ok(())
}
