//! Ticks, rejections, and how a process ends. <https://nodejs.org/api/process.html>

use std::cell::{OnceCell, RefCell};
use std::rc::{Rc, Weak};

use rustc_hash::FxHashMap;

use super::{call_lib, callback_argument};
use crate::event_loop::{Emptied, Halt, Pool};
use crate::trace::{Event, Kind, Level, RejectionStage, SiteId, TaskSource};
use crate::web::bindings::{Interface, Realm, ToJs};
use crate::web::engine::{self, EngineHost, Result, Thrown, Value};
use crate::web::events::{Uncaught, call_callback, report_exception, run_script, set_error_sink};
use crate::web::inspect;
use crate::web::window::links::{Link, Parcel};

/// The code that Node exits with when a handler of uncaught exceptions itself throws.
const HANDLER_FAILED: i32 = 7;

#[derive(Default)]
struct Rejections {
    realm: RefCell<Weak<Realm>>,
    /// Rejected since they were last looked at, in order, each with the line that created it.
    recent: RefCell<Vec<(Value, SiteId)>>,
    reasons: RefCell<FxHashMap<Value, Value>>,
    /// These were reported, and have a handler now.
    handled_late: RefCell<Vec<Value>>,
}

/// The way from a worker to whoever started it.
#[derive(Default)]
pub struct Parent(pub OnceCell<Link>);

/// Ends the calling thread's loop, and with the main thread's the program.
fn exit(realm: &Rc<Realm>, code: i32) {
    if realm.event_loop.halted().is_none() {
        realm.shared.get::<Parent>().0.get().inspect(|link| link.outbox.send(realm, Parcel::Exited(code)));
        realm.event_loop.halt(Halt::Exited(code));
    }
}

pub fn install(binding: &Interface) -> Result<()> {
    binding
        .method("nextTick", 0, |call| {
            let (realm, callback, arguments) = (call.realm(), callback_argument(call, 0)?, call.rest(1));
            let label = call.engine.label(Kind::Tick, &callback);
            Ok(call
                .event_loop
                .next_tick(label, move |_| _ = call_callback(&realm, &callback, &realm.undefined(), &arguments)))
        })?
        .method("exit", 1, |call| {
            exit(call, call.long(0)?);
            Err::<(), _>(call.engine.abort())
        })?
        .method("printError", 1, |call| Ok(call.console.report(Level::Warning, &call.string(0)?)))?
        .method("print", 1, |call| Ok(call.console.log(&call.string(0)?)))?
        .method("inspect", 1, |call| {
            Ok(match call.optional(1) {
                Some(depth) => inspect::to_depth(call, &call.arg(0), engine::to_number(&depth)? as usize),
                None => inspect::nested(call, &call.arg(0)),
            })
        })?;
    Ok(())
}

pub fn take_over(realm: &Rc<Realm>, pool: Pool) {
    let (rejections, weak) = (realm.shared.get::<Rejections>(), Rc::downgrade(realm));
    rejections.realm.replace(weak.clone());
    realm.engine.attach_host(Rc::<Rejections>::downgrade(&rejections));
    set_error_sink(realm, uncaught);
    realm.event_loop.run_as_node(pool, move |emptied| {
        let Some(realm) = weak.upgrade() else { return };
        let name = if emptied == Emptied::Exit { "exit" } else { "beforeExit" };
        realm.event_loop.clone().queue_task(TaskSource::Process, realm.engine.named(Kind::Event, name), move |_| {
            run_script(&realm, || call_lib(&realm, if emptied == Emptied::Exit { "finish" } else { name }, &[]));
        });
    });
}

/// A module that throws rejects several of the engine's own promises. It is reported as an exception.
pub fn forget_rejections_with(realm: &Realm, reason: &Value) {
    realm.shared.get::<Rejections>().reasons.borrow_mut().retain(|_, other| other != reason);
}

fn uncaught(realm: &Rc<Realm>, error: Uncaught, value: Value) {
    match call_lib(realm, "offerException", &[value]) {
        Ok(was_taken) if engine::is_truthy(&was_taken) => realm.event_loop.unwind_callback(),
        Ok(_) => {
            error.print(realm);
            realm.attempt(1.to_js(realm).and_then(|code| call_lib(realm, "finish", &[code])));
        }
        Err(_) => {
            let Thrown { value, frames } = realm.engine.catch();
            Uncaught { message: format!("Uncaught {}", inspect::thrown(realm, &value)), frames }.print(realm);
            exit(realm, HANDLER_FAILED);
        }
    }
}

impl EngineHost for Rejections {
    fn promise_rejection_changed(&self, promise: Value, reason: Value, handled: bool) {
        let Some(realm) = self.realm.borrow().upgrade() else { return };
        if !handled {
            let site = realm.engine.promise_site(&promise);
            self.reasons.borrow_mut().insert(promise.clone(), reason);
            self.recent.borrow_mut().push((promise, site));
        } else if self.reasons.borrow_mut().remove(&promise).is_none() {
            self.handled_late.borrow_mut().push(promise);
            let site = realm.engine.attaching_site();
            realm.event_loop.record_all([Event::Rejection { stage: RejectionStage::HandledLate, site }]);
        }
    }

    fn notify_about_rejected_promises(&self) -> bool {
        let Some(realm) = self.realm.borrow().upgrade() else { return false };
        let handled_late = self.handled_late.take();
        let recent = self.recent.take();
        let mut ran_script = false;
        let mut emit = |stage, site, name, arguments: &[Value]| {
            realm.event_loop.record_all([Event::Rejection { stage, site }]);
            run_script(&realm, || call_lib(&realm, name, arguments));
            ran_script = true;
        };
        for promise in handled_late {
            emit(RejectionStage::HandlingReported, SiteId::UNKNOWN, "rejectionHandled", &[promise]);
        }
        for (promise, site) in recent {
            let Some(reason) = self.reasons.borrow_mut().remove(&promise) else { continue };
            emit(RejectionStage::Unhandled, site, "unhandledRejection", &[reason, promise]);
        }
        ran_script
    }

    fn job_threw(&self, thrown: Thrown) {
        let Some(realm) = self.realm.borrow().upgrade() else { return };
        report_exception(&realm, thrown);
    }
}
