//! Follows pending promises, and the functions that wait on them, for the panels.

use std::cell::RefCell;

use rquickjs::qjs::{self, JSValue};
use rustc_hash::FxHashMap;

use super::Engine;
use super::layout::PromiseAddress;
use super::values::{self, Value};
use crate::trace::{Event, ItemId, Kind, Label, PromiseState, PromiseView, SiteId};

/// Promises made while so many are followed go unseen. It keeps a flood of them cheap.
const MAX_FOLLOWED: usize = 64;
/// Beyond so many the oldest are let go, since they may never settle.
const MAX_SHOWN: usize = 48;
/// Nor may a suspended function ever resume.
const MAX_SUSPENDED: usize = 4096;
/// Of one promise's waiters, so many are looked at.
const MAX_WAITERS: usize = 16;

struct Followed {
    promise: Value,
    label: Label,
    /// As last published. A promise that settles before that is never shown.
    shown: Option<PromiseView>,
}

#[derive(Default)]
pub struct Promises {
    followed: RefCell<Vec<Followed>>,
    /// For each suspended async function, by its own promise, the item in which it reached its `await`.
    suspended: RefCell<FxHashMap<PromiseAddress, Option<ItemId>>>,
}

impl Promises {
    pub fn clear(&self) {
        drop(self.followed.take());
    }
}

impl Engine {
    #[inline]
    pub(super) fn follow_promise(&self, promise: JSValue, then_site: Option<SiteId>) {
        let mut followed = self.promises.followed.borrow_mut();
        if followed.len() < MAX_FOLLOWED {
            let kind = if then_site.is_some() { Kind::Then } else { Kind::Thenable };
            let label =
                Label { kind, callback: SiteId::UNKNOWN, origin: then_site.unwrap_or_else(|| self.current_site()) };
            // SAFETY: the hook is given a live promise.
            followed.push(Followed { promise: unsafe { values::borrow(&self.ctx, promise) }, label, shown: None });
        }
    }

    /// The item in which an async function that is about to resume was suspended.
    #[inline]
    pub(super) fn resumed(&self, function: PromiseAddress) -> Option<ItemId> {
        let mut suspended = self.promises.suspended.borrow_mut();
        if suspended.is_empty() { None } else { suspended.remove(&function).flatten() }
    }

    /// The line that created `promise`, if it is followed.
    pub(super) fn find_creation_site(&self, promise: PromiseAddress) -> SiteId {
        let followed = self.promises.followed.borrow();
        followed
            .iter()
            .rfind(|entry| PromiseAddress::of(entry.promise.as_raw()) == promise)
            .map_or_default(|entry| entry.label.origin)
    }

    /// The line that created `promise`, which must be pending or only just settled.
    pub fn promise_site(&self, promise: &Value) -> SiteId {
        self.find_creation_site(PromiseAddress::of(promise.as_raw()))
    }

    /// Records what has changed. Settled promises stay listed until `forget_settled`.
    pub(super) fn publish_promises(&self, forget_settled: bool) {
        self.record_promise_list(forget_settled, &[]);
    }

    /// The same, without the waiters in `hidden_waiters`, whose suspensions are still to be recorded.
    pub(super) fn publish_promises_without(&self, hidden_waiters: Vec<PromiseAddress>) {
        self.record_promise_list(false, &hidden_waiters);
    }

    fn record_promise_list(&self, forget_settled: bool, hidden_waiters: &[PromiseAddress]) {
        let mut followed = self.promises.followed.take();
        let before: Vec<_> = followed.iter().filter_map(|it| it.shown).collect();
        let mut newly_suspended = Vec::new();
        followed.retain_mut(|it| {
            it.shown = match self.state_of(&it.promise) {
                PromiseState::Pending => Some(self.view_of_pending(it, hidden_waiters, &mut newly_suspended)),
                state => it.shown.filter(|_| !forget_settled).map(|shown| PromiseView { state, ..shown }),
            };
            it.shown.is_some()
        });
        followed.drain(..followed.len().saturating_sub(MAX_SHOWN));
        if self.promises.suspended.borrow().len() > MAX_SUSPENDED {
            self.promises.suspended.take();
        }
        // Nothing says that a promise is an async function's, until that function waits.
        for &(label, own) in &newly_suspended {
            if let Some(it) = followed.iter_mut().find(|it| PromiseAddress::of(it.promise.as_raw()) == own) {
                it.label = Label { kind: Kind::Await, callback: label.callback, ..it.label };
                it.shown = it.shown.map(|shown| PromiseView { label: it.label, ..shown });
            }
        }
        let after: Vec<_> = followed.iter().filter_map(|it| it.shown).collect();
        self.promises.followed.replace(followed);

        if after != before {
            let seen = after.into_iter().map(|promise| Event::PromiseSeen { promise });
            self.event_loop.record_all([Event::PromisesListed].into_iter().chain(seen));
        }
    }

    fn view_of_pending(
        &self,
        it: &Followed,
        hidden_waiters: &[PromiseAddress],
        newly_suspended: &mut Vec<(Label, PromiseAddress)>,
    ) -> PromiseView {
        let mut view = PromiseView { label: it.label, state: PromiseState::Pending, waiter: None, waiters: 0 };
        // SAFETY: the handle keeps the promise alive, and no script runs meanwhile.
        for job in unsafe { self.internals.get().reactions(it.promise.as_raw()) }.take(MAX_WAITERS) {
            if job.resumed_function().is_some_and(|function| hidden_waiters.contains(&function)) {
                continue;
            }
            let label = self.label_of(&job);
            (view.waiter, view.waiters) = (view.waiter.or(Some(label)), view.waiters + 1);
            if let Some(own) = job.resumed_function() {
                self.promises.suspended.borrow_mut().entry(own).or_insert_with(|| {
                    newly_suspended.push((label, own));
                    self.event_loop.running_item()
                });
            }
        }
        view
    }

    fn state_of(&self, promise: &Value) -> PromiseState {
        // SAFETY: the handle keeps the promise alive.
        match unsafe { qjs::JS_PromiseState(self.ctx.as_raw().as_ptr(), promise.as_raw()) } {
            qjs::JSPromiseStateEnum_JS_PROMISE_PENDING => PromiseState::Pending,
            qjs::JSPromiseStateEnum_JS_PROMISE_REJECTED => PromiseState::Rejected,
            _ => PromiseState::Fulfilled,
        }
    }
}
