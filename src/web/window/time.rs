//! The clocks that scripts read: `performance` and `Date`. Both stand still while the page is paused.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::{Instant, SystemTime, UNIX_EPOCH};

use crate::page::ClockKind;
use crate::web::bindings::Realm;
use crate::web::engine::{self, Object, Result};

/// A virtual run starts at midnight UTC on 1 January 2025, so that it repeats exactly.
const VIRTUAL_EPOCH_MS: f64 = 1_735_689_600_000.0;

/// Only a function can stand in for `Date` and still be called, constructed and extended.
const PAGE_DATE: &str = "(now) => {
    const Native = Date;
    const { construct } = Reflect;
    const { String } = globalThis;
    Native.now = now;
    globalThis.Date = Native.prototype.constructor = new Proxy(Native, {
        apply: () => String(new Native(now())),
        construct: (_, given, kind) => construct(Native, given.length ? given : [now()], kind),
    });
}";

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    let origin = match realm.clock {
        ClockKind::Real => system_millis() - realm.event_loop.now().as_millis(),
        ClockKind::Virtual => VIRTUAL_EPOCH_MS,
    };
    realm
        .interface("Performance", Some("EventTarget"))?
        .method("now", 0, |call| Ok(call.millis(call.event_loop.read_clock())))?
        .getter("timeOrigin", move |call| Ok(origin + call.time_origin.as_millis()))?;
    realm.globals().value("performance", realm.create("Performance", ())?)?;

    let (began, began_at) = (Instant::now(), realm.event_loop.now());
    let now = realm.function("now", move |call| {
        let now = call.event_loop.read_clock();
        let millis = match call.clock {
            // Unlike page time, the date follows the system's through a sleep or a correction.
            ClockKind::Real => system_millis() - (began.elapsed().as_secs_f64() - (now - began_at).as_secs_f64()) * 1e3,
            ClockKind::Virtual => origin + now.as_millis(),
        };
        Ok(millis.floor())
    })?;
    engine::call(&realm.engine.evaluate_glue(&realm.ctx, PAGE_DATE)?, &realm.undefined(), &[now])?;

    if realm.clock == ClockKind::Virtual {
        let numbers = RefCell::new(fastrand::Rng::with_seed(1));
        let random = realm.function("random", move |_| Ok(numbers.borrow_mut().f64()))?;
        realm.global.get::<_, Object>("Math")?.set("random", random)?;
    }
    Ok(())
}

fn system_millis() -> f64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64() * 1e3
}
