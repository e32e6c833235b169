//! Timers, `queueMicrotask` and animation frames: thin calls into the loop.

use std::rc::Rc;
use std::time::Duration;

use crate::event_loop::{AnimationFrameId, EventLoop, TimerId};
use crate::trace::{Kind, Label};
use crate::web::bindings::{Call, Realm, Scope, ToJs};
use crate::web::engine::{self, Result, ScriptText};
use crate::web::events::{call_callback, run_script};

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    realm.globals().method("queueMicrotask", 1, |call| {
        let (realm, callback, continuation) = (call.realm(), call.callback(0)?, call.engine.continuation());
        call.event_loop.queue_microtask(call.engine.label(Kind::Microtask, &callback), move |_| {
            realm.engine.under(continuation, || call_callback(&realm, &callback, &realm.undefined(), &[]));
        });
        Ok(())
    })?;
    if realm.scope == Scope::Node {
        return Ok(());
    }
    let clear = |call: &Call| Ok(call.event_loop.clear_timer(TimerId(call.long(0)?.max(0) as u64)));
    realm
        .globals()
        .method("setTimeout", 1, |call| {
            let (label, delay, handler) = timer(call, Kind::Timeout)?;
            Ok(call.event_loop.set_timeout(delay, label, handler).0)
        })?
        .method("setInterval", 1, |call| {
            let (label, period, handler) = timer(call, Kind::Interval)?;
            Ok(call.event_loop.set_interval(period, label, handler).0)
        })?
        .method("clearTimeout", 0, clear)?
        .method("clearInterval", 0, clear)?;
    if realm.scope != Scope::Window {
        return Ok(());
    }
    realm
        .globals()
        .method("requestAnimationFrame", 1, |call| {
            let (realm, callback) = (call.realm(), call.callback(0)?);
            let label = call.engine.label(Kind::AnimationFrame, &callback);
            let id = call.event_loop.request_animation_frame(label, move |_, time| {
                run_script(&realm, || engine::call(&callback, &realm.undefined(), &[time.as_millis().to_js(&realm)?]));
            });
            Ok(id.0)
        })?
        .method("cancelAnimationFrame", 1, |call| {
            Ok(call.event_loop.cancel_animation_frame(AnimationFrameId(call.long(0)?.max(0) as u64)))
        })?;
    Ok(())
}

fn timer(call: &Call, kind: Kind) -> Result<(Label, Duration, impl Fn(&EventLoop) + use<>)> {
    let (realm, callback, arguments) = (call.realm(), call.arg(0), call.rest(2));
    let script = if callback.is_function() {
        None
    } else {
        Some(Box::new(ScriptText::whole("(timer string)", call.string(0)?)))
    };
    let delay = Duration::from_millis(call.long(1)?.max(0) as u64);
    let label = if script.is_some() { call.engine.named(kind, "(string)") } else { call.engine.label(kind, &callback) };
    let handler = move |_: &EventLoop| {
        run_script(&realm, || match &script {
            Some(script) => realm.engine.evaluate(&realm.ctx, script),
            None => engine::call(&callback, &realm.global, &arguments),
        });
    };
    Ok((label, delay, handler))
}
