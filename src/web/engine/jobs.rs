//! Gives the engine's promise jobs their places in the loop's microtask queue.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

use rquickjs::qjs::{self, JSValue};
use rustc_hash::FxHashMap;

use super::Engine;
use super::layout::{Job, Link, PromiseAddress};
use super::reactions::Reactions;
use super::shadow_stack::ShadowStack;
use crate::event_loop::JobQueue;
use crate::trace::{ItemId, Kind, Label};

/// Data that follows a program's control flow through its promise reactions and awaits.
pub type Continuation = Option<Rc<dyn Any>>;

#[derive(Default)]
pub struct Jobs {
    last_adopted: Cell<Option<*const Link>>,
    pub(super) reactions: Reactions,
    pub(super) shadow: ShadowStack,
    continuation: RefCell<Continuation>,
    /// What was current when each promise was made, unless that was nothing.
    made_under: RefCell<FxHashMap<PromiseAddress, Rc<dyn Any>>>,
    /// The same for each adopted job that has one, by the job's number.
    pending: RefCell<VecDeque<(u64, Rc<dyn Any>)>>,
    adopted: Cell<u64>,
    started: Cell<u64>,
}

impl Engine {
    pub fn continuation(&self) -> Continuation {
        self.jobs.continuation.borrow().clone()
    }

    /// Runs `body`, and whatever it attaches to promises, under `continuation`.
    pub fn under<R>(&self, continuation: Continuation, body: impl FnOnce() -> R) -> R {
        let outer = self.jobs.continuation.replace(continuation);
        let result = body();
        self.jobs.continuation.replace(outer);
        result
    }

    /// `parent` is the promise whose `then` created `promise`, or else undefined.
    pub(super) fn promise_made(&self, promise: JSValue, parent: JSValue) {
        let address = PromiseAddress::of(promise);
        // SAFETY: this reads only the value's tag.
        if unsafe { qjs::JS_IsObject(parent) } {
            // SAFETY: the hook is given a live promise.
            let state = unsafe { qjs::JS_PromiseState(self.ctx.as_raw().as_ptr(), parent) };
            if state != qjs::JSPromiseStateEnum_JS_PROMISE_PENDING && self.event_loop.records_lines() {
                self.announce_jobs(1);
            }
            self.follow_promise(promise, Some(self.note_reaction(address)));
        } else {
            self.leave_returned_line();
            self.follow_promise(promise, None);
        }
        let mut made_under = self.jobs.made_under.borrow_mut();
        let replaced = match self.continuation() {
            Some(continuation) => made_under.insert(address, continuation),
            None if made_under.is_empty() => None,
            None => made_under.remove(&address),
        };
        drop(made_under);
        drop(replaced);
    }

    /// `promise` has been fulfilled, and its reactions are about to be queued.
    #[inline]
    pub(super) fn promise_fulfilled(&self, promise: JSValue) {
        if self.event_loop.records_lines() {
            // SAFETY: the hook is given a live promise, and no script runs during the count.
            self.announce_jobs(unsafe { self.internals.get().reactions(promise) }.count());
        }
    }

    pub(super) fn publish_jobs_and_promises(&self) {
        self.event_loop.publish_microtasks();
        self.publish_promises(false);
    }

    /// The line that attached a reaction is known only until that reaction is queued.
    #[inline]
    pub(super) fn label_of(&self, job: &Job) -> Label {
        match *job {
            Job::Await { at, .. } => {
                let site = self.site(at);
                Label { kind: Kind::Await, callback: site, origin: site }
            }
            Job::Reaction { handler, promise, state } => self.label_reaction(handler, promise, state),
            Job::Thenable { then, .. } => {
                let defined = self.internals.get().definition(then).map(|point| self.site(point));
                let callback = defined.unwrap_or_else(|| self.name_site("then"));
                Label::of(Kind::Thenable, callback)
            }
            Job::Other => Label::of(Kind::Microtask, self.name_site("(built in)")),
        }
    }

    /// The jobs that have not been adopted, oldest first. No job may run while the result is in use.
    #[inline]
    pub(super) fn iterate_new_jobs(&self) -> impl Iterator<Item = (*const Link, Job)> {
        let internals = self.internals.get();
        let mut previous = self.jobs.last_adopted.get();
        // SAFETY: jobs leave the list only in `run_oldest_job`, which forgets the last adopted first.
        std::iter::from_fn(move || unsafe {
            let link = internals.job_after(previous)?;
            previous = Some(link);
            let job = match internals.describe(link) {
                // The job that finishes a dynamic import has as many arguments, and its first is another object.
                Job::Thenable { promise, .. } if !qjs::JS_IsPromise(promise.value()) => Job::Other,
                job => job,
            };
            Some((link, job))
        })
    }

    /// Returns the label of `job`, and the item that attached it. Jobs must be adopted in order.
    #[inline]
    pub(super) fn adopt_job(&self, link: *const Link, job: Job) -> (Label, Option<ItemId>) {
        self.jobs.last_adopted.set(Some(link));
        let label = self.label_of(&job);
        let (promise, cause) = match job {
            Job::Await { coroutine, .. } => (Some(coroutine.id), self.resumed(coroutine.id)),
            Job::Reaction { promise, .. } => (promise, promise.and_then(|promise| self.take_reaction_cause(promise))),
            Job::Thenable { promise, .. } => (Some(promise), None),
            Job::Other => (None, None),
        };
        let number = self.jobs.adopted.replace(self.jobs.adopted.get() + 1);
        if let Some(continuation) = promise.and_then(|promise| self.jobs.made_under.borrow().get(&promise).cloned()) {
            self.jobs.pending.borrow_mut().push_back((number, continuation));
        }
        (label, cause)
    }
}

impl JobQueue for Engine {
    fn adopt_new_jobs(&self, adopt: &mut dyn FnMut(Label, Option<ItemId>)) {
        if self.event_loop.records_lines() {
            return self.adopt_jobs_in_order(adopt);
        }
        for (link, job) in self.iterate_new_jobs() {
            let (label, cause) = self.adopt_job(link, job);
            adopt(label, cause);
        }
    }

    fn run_oldest_job(&self) {
        let jobs = &self.jobs;
        // SAFETY: this asks for the first job.
        let oldest = unsafe { self.internals.get().job_after(None) };
        if oldest == jobs.last_adopted.get() {
            jobs.last_adopted.set(None);
        }
        let number = jobs.started.replace(jobs.started.get() + 1);
        let continuation = jobs.pending.borrow_mut().pop_front_if(|(job, _)| *job == number).map(|(_, it)| it);
        let mut ctx = std::ptr::null_mut();
        self.leave_line();
        // SAFETY: the runtime is alive, and belongs to this thread.
        let run_job = || self.under(continuation, || unsafe { qjs::JS_ExecutePendingJob(self.runtime, &mut ctx) });
        let outcome = match oldest.filter(|_| self.event_loop.records_lines()) {
            // SAFETY: the job is pending until `run_job` is called.
            Some(link) => self.track_resumption(unsafe { self.internals.get().describe(link) }, run_job),
            None => run_job(),
        };
        if outcome < 0 {
            let thrown = self.catch();
            self.with_host(|host| host.job_threw(thrown));
        }
        self.end_callback();
    }

    fn checkpoint_ended(&self) -> bool {
        if self.event_loop.records_lines() {
            self.publish_promises(true);
        }
        let mut ran_script = false;
        if self.has_new_rejections.take() {
            self.with_host(|host| ran_script = host.notify_about_rejected_promises());
        }
        ran_script
    }
}
