//! <https://w3c.github.io/requestidlecallback/>

use std::rc::Rc;
use std::time::Duration;

use super::scheduler::in_background;
use crate::event_loop::{EventLoop, IdleCallbackId, IdleDeadline};
use crate::trace::Kind;
use crate::web::bindings::{Call, Data, Realm, Scope};
use crate::web::engine::{self, Result};
use crate::web::events::run_script;

impl Data for IdleDeadline {}

fn request_idle_callback(call: &Call) -> Result<u64> {
    let (realm, callback) = (call.realm(), call.callback(0)?);
    let timeout = call
        .dictionary(1)?
        .number("timeout")?
        .filter(|&ms| ms >= 1.0)
        .map(|ms| Duration::from_millis(ms as u32 as u64));
    let label = call.engine.label(Kind::Idle, &callback);
    let run = move |_: &EventLoop, deadline| {
        let call = || engine::call(&callback, &realm.undefined(), &[realm.create("IdleDeadline", deadline)?.into()]);
        run_script(&realm, || in_background(&realm, call));
    };
    Ok(call.event_loop.request_idle_callback(timeout, label, run).0)
}

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    if realm.scope != Scope::Window {
        return Ok(());
    }
    realm
        .interface("IdleDeadline", None)?
        .getter("didTimeout", |call| Ok(call.data::<IdleDeadline>()?.did_timeout()))?
        .method("timeRemaining", 0, |call| {
            Ok(call.data::<IdleDeadline>()?.time_remaining(&call.event_loop).as_secs_f64() * 1e3)
        })?;
    realm.globals().method("requestIdleCallback", 1, request_idle_callback)?.method(
        "cancelIdleCallback",
        1,
        |call| Ok(call.event_loop.cancel_idle_callback(IdleCallbackId(call.long(0)?.max(0) as u64))),
    )?;
    Ok(())
}
