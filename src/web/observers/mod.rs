//! The three observers. Each is told of changes at its own point in the loop.

pub mod intersection;
pub mod mutation;
mod observations;
pub mod resize;

use std::rc::Rc;

use super::bindings::{Call, Data, Platform, Realm, ToJs};
use super::engine::{self, Object, Result, Value};
use super::events::reporting_exceptions;
use crate::trace::{Kind, Label};

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    [mutation::install, resize::install, intersection::install].into_iter().try_for_each(|install| install(realm))
}

/// An observer keeps its callback in a slot.
fn construct(call: &Call, data: impl Data) -> Result<Object> {
    let (callback, observer) = (call.callback(0)?, call.construct(data)?);
    Platform::of(&observer).inspect(|observer| observer.set_slot("callback", callback));
    Ok(observer)
}

fn label(realm: &Realm, observer: &Object) -> Label {
    let callback = Platform::of(observer).and_then(|observer| observer.slot("callback"));
    realm.engine.label(Kind::Observer, &callback.unwrap_or_else(|| realm.undefined()))
}

/// Calls an observer with the records that it has waiting, if there are any.
fn deliver(realm: &Rc<Realm>, observer: &Object) {
    let Some((callback, records)) =
        Platform::of(observer).and_then(|it| Some((it.slot("callback")?, it.take_list("records"))))
    else {
        return;
    };
    if !records.is_empty() {
        realm.event_loop.run_listener(label(realm, observer), || {
            reporting_exceptions(realm, || {
                engine::call(&callback, observer, &[records.to_js(realm)?, observer.clone().into()])
            });
        });
    }
}

fn add_record(observer: &Object, record: Object) -> Result<()> {
    Platform::of(observer).map_or(Ok(()), |observer| observer.push_to_slot("records", record.into()))
}

fn take_records(call: &Call) -> Result<Vec<Value>> {
    Ok(call.platform()?.take_list("records"))
}
