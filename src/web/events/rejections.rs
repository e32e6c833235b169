//! Promises that are rejected with no handler.
//!
//! <https://html.spec.whatwg.org/multipage/webappapis.html#unhandled-promise-rejections>

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use rustc_hash::FxHashMap;

use super::dispatch::{NewEvent, Uncaught, report_exception};
use crate::trace::{Event, Kind, Label, RejectionStage, SiteId, TaskSource};
use crate::web::bindings::Realm;
use crate::web::engine::{EngineHost, Thrown, Value};
use crate::web::inspect;

/// A module that throws rejects several of the engine's own promises. It is reported as an exception.
pub fn forget_rejections_with(realm: &Realm, reason: &Value) {
    realm.shared.get::<Rejections>().unreported.borrow_mut().retain(|_, (other, _)| other != reason);
}

#[derive(Default)]
pub struct Rejections {
    realm: RefCell<Weak<Realm>>,
    /// Rejected since the last checkpoint, in order, each with the line that created it.
    about_to_be_notified: RefCell<Vec<(Value, SiteId)>>,
    /// Those with no handler and no event yet, each with its reason and the line that rejected it.
    unreported: RefCell<FxHashMap<Value, (Value, SiteId)>>,
}

pub fn install(realm: &Rc<Realm>) {
    let rejections = realm.shared.get::<Rejections>();
    rejections.realm.replace(Rc::downgrade(realm));
    realm.engine.attach_host(Rc::<Rejections>::downgrade(&rejections));
}

impl Rejections {
    fn notify(&self, realm: &Rc<Realm>, promise: &Value) {
        // It stays listed during the event, so that a handler added there brings no further event.
        let Some((reason, site)) = self.unreported.borrow().get(promise).cloned() else { return };
        let event = NewEvent::new(realm, "PromiseRejectionEvent", "unhandledrejection").cancelable(true);
        let uncancelled = event.with("promise", promise.clone()).with("reason", reason.clone()).fire(realm.window());
        self.unreported.borrow_mut().remove(promise);
        if uncancelled {
            let rejected_at = || realm.event_loop.trace().site(site).position.map(|at| vec![(String::new(), at)]);
            let frames = realm.engine.error_frames(&reason).or_else(rejected_at).unwrap_or_default();
            let reason = inspect::thrown(realm, &reason);
            Uncaught { message: format!("Uncaught (in promise) {reason}"), frames }.print(realm);
        }
    }
}

impl EngineHost for Rejections {
    fn promise_rejection_changed(&self, promise: Value, reason: Value, handled: bool) {
        let Some(realm) = self.realm.borrow().upgrade() else { return };
        if !handled {
            self.unreported.borrow_mut().insert(promise.clone(), (reason, realm.engine.throw_site()));
            let site = realm.engine.promise_site(&promise);
            return self.about_to_be_notified.borrow_mut().push((promise, site));
        }
        // The engine says this once for each promise. If it is not listed, it has been reported.
        if self.unreported.borrow_mut().remove(&promise).is_none() {
            let site = realm.engine.attaching_site();
            realm.event_loop.record_all([Event::Rejection { stage: RejectionStage::HandledLate, site }]);
            let label = Label { origin: site, ..Label::of(Kind::Event, realm.engine.name_site("rejectionhandled")) };
            realm.clone().event_loop.queue_task(TaskSource::DomManipulation, label, move |_| {
                let event = NewEvent::new(&realm, "PromiseRejectionEvent", "rejectionhandled");
                event.with("promise", promise).with("reason", reason).fire(realm.window());
            });
        }
    }

    fn notify_about_rejected_promises(&self) -> bool {
        let mut promises = self.about_to_be_notified.take();
        promises.retain(|(promise, _)| self.unreported.borrow().contains_key(promise));
        let Some(realm) = self.realm.borrow().upgrade().filter(|_| !promises.is_empty()) else { return false };
        for &(_, site) in &promises {
            realm.event_loop.record_all([Event::Rejection { stage: RejectionStage::Unhandled, site }]);
        }
        let origin = self.unreported.borrow().get(&promises[0].0).map(|(_, site)| *site).unwrap_or_default();
        let label = Label { origin, ..realm.engine.named(Kind::Event, "unhandledrejection") };
        realm.clone().event_loop.queue_task(TaskSource::DomManipulation, label, move |_| {
            let rejections = realm.shared.get::<Rejections>();
            for (promise, _) in &promises {
                rejections.notify(&realm, promise);
            }
        });
        false
    }

    fn job_threw(&self, thrown: Thrown) {
        let realm = self.realm.borrow().upgrade();
        realm.into_iter().zip([thrown]).for_each(|(realm, thrown)| report_exception(&realm, thrown));
    }
}
