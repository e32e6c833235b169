//! Work that blocks, done either there and then or on the thread pool.

use std::rc::Rc;

use crate::event_loop::Cost;
use crate::trace::Kind;
use crate::web::bindings::{Call, Realm};
use crate::web::engine::{Result, Value};
use crate::web::events::call_callback;

/// With no `callback` it blocks, and returns or throws. With one, that gets an error or a result in the poll phase.
pub fn request<T: Send + 'static>(
    call: &Call,
    (name, cost): (&str, Cost),
    callback: Option<Value>,
    work: impl FnOnce() -> T + Send + 'static,
    convert: impl FnOnce(&Rc<Realm>, T) -> Result<Value> + 'static,
) -> Result<Value> {
    let Some(callback) = callback else {
        call.event_loop.charge(cost);
        return convert(call, work());
    };
    let realm = call.realm();
    call.event_loop.on_pool(call.engine.named(Kind::Pooled, name), cost, work, move |outcome| {
        let arguments =
            convert(&realm, outcome).map_or_else(|error| vec![realm.reason(error)], |value| vec![realm.null(), value]);
        call_callback(&realm, &callback, &realm.undefined(), &arguments);
    });
    Ok(call.undefined())
}
