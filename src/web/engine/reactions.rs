//! Labels promise reactions with the method and the line that attached them.

use std::cell::RefCell;

use rquickjs::qjs::{self, JSValue};
use rustc_hash::FxHashMap;

use super::Engine;
use super::layout::{PromiseAddress, class_and_data};
use super::values::{Ctx, Object, Result, Value};
use crate::trace::{ItemId, Kind, Label, PromiseState, SiteId};

/// The engine does not report that a promise is freed, so attachments are discarded in bulk at this count.
const MAX_ATTACHMENTS: usize = 1 << 13;

/// The code that called `then`.
#[derive(Clone, Copy, Default)]
enum Caller {
    /// A script, directly or through `catch`.
    #[default]
    Script,
    /// `Promise.prototype.finally`.
    Finally,
    /// The reaction of a `finally`, which waits for its callback's result.
    FinallyReaction,
    /// `Promise.all` or another combinator, with its name.
    Combinator(&'static str),
    /// The job that makes a promise follow another.
    ThenableJob,
}

#[derive(Clone, Copy, Default)]
struct Attachment {
    caller: Caller,
    site: SiteId,
    /// The item that was running.
    cause: Option<ItemId>,
}

#[derive(Default)]
pub struct Reactions {
    /// By the promise that `then` returned.
    attachments: RefCell<FxHashMap<PromiseAddress, Attachment>>,
    /// The built-in functions of each context that attach reactions.
    methods: RefCell<Vec<(Value, Caller)>>,
}

impl Engine {
    pub(super) fn register_promise_methods(&self, ctx: &Ctx) -> Result<()> {
        let constructor: Object = ctx.globals().get("Promise")?;
        let prototype: Object = constructor.get("prototype")?;
        let mut methods = vec![(prototype.get("then")?, Caller::Script), (prototype.get("finally")?, Caller::Finally)];
        for name in ["Promise.all", "Promise.allSettled", "Promise.any", "Promise.race"] {
            methods.push((constructor.get(name.trim_start_matches("Promise."))?, Caller::Combinator(name)));
        }
        self.jobs.reactions.methods.borrow_mut().extend(methods);
        Ok(())
    }

    /// Notes the running call of `then`, which returns `promise`. Returns the line that is responsible for it.
    pub(super) fn note_reaction(&self, promise: PromiseAddress) -> SiteId {
        let internals = self.internals.get();
        let job = self.event_loop.running_microtask().unwrap_or(Label::of(Kind::Microtask, SiteId::UNKNOWN));
        let (caller, site) = match internals.stack_functions().nth(1) {
            None if job.kind == Kind::Thenable => (Caller::ThenableJob, job.origin),
            None => (Caller::Script, SiteId::UNKNOWN),
            Some(function) => match class_and_data(function).0 {
                class if internals.classes.compiled.contains(&class) => (Caller::Script, self.current_site()),
                class if class == internals.classes.with_data && job.kind == Kind::Finally => {
                    (Caller::FinallyReaction, job.origin)
                }
                _ => (self.find_promise_method(function).unwrap_or_default(), self.current_site()),
            },
        };
        let mut attachments = self.jobs.reactions.attachments.borrow_mut();
        if attachments.len() == MAX_ATTACHMENTS {
            attachments.clear();
        }
        attachments.insert(promise, Attachment { caller, site, cause: self.event_loop.running_item() });
        site
    }

    /// The line whose call of `then` is attaching a handler. An `await` attaches one with its frame off the stack.
    pub fn attaching_site(&self) -> SiteId {
        match self.internals.get().stack_functions().next().and_then(|function| self.find_promise_method(function)) {
            Some(_) => self.origin(),
            None => SiteId::UNKNOWN,
        }
    }

    /// Labels the reaction that settles `promise`. `state` is that of the promise that it reacts to.
    #[inline]
    pub(super) fn label_reaction(
        &self,
        handler: JSValue,
        promise: Option<PromiseAddress>,
        state: PromiseState,
    ) -> Label {
        if promise.is_none() && class_and_data(handler).0 == self.internals.get().classes.with_data {
            // No script attached it: it is the engine's own step, as in closing an async generator.
            return Label::of(Kind::Microtask, self.name_site("(built in)"));
        }
        let attachment = promise.and_then(|promise| self.jobs.reactions.attachments.borrow().get(&promise).copied());
        let Attachment { caller, site: origin, .. } = attachment.unwrap_or_default();
        // SAFETY: this reads only the value's tag.
        let has_handler = unsafe { !qjs::JS_IsUndefined(handler) };
        let (kind, function) = match (caller, state) {
            (_, PromiseState::Rejected) if !has_handler => (Kind::PassedRejection, handler),
            (_, PromiseState::Fulfilled) if !has_handler => (Kind::PassedFulfillment, handler),
            (Caller::Combinator(name), _) => {
                return Label { kind: Kind::Combinator, callback: self.name_site(name), origin };
            }
            (Caller::Finally, _) => (Kind::Finally, self.internals.get().finally_callback(handler).unwrap_or(handler)),
            (Caller::FinallyReaction, _) => (Kind::FinallyResult, handler),
            (Caller::ThenableJob, _) => (Kind::Adoption, handler),
            (Caller::Script, _) => (Kind::Then, handler),
        };
        Label { kind, callback: self.raw_function_site(function), origin }
    }

    /// The item that attached the reaction that settles `promise`. That reaction is being queued.
    #[inline]
    pub(super) fn take_reaction_cause(&self, promise: PromiseAddress) -> Option<ItemId> {
        self.jobs.reactions.attachments.borrow_mut().remove(&promise)?.cause
    }

    fn find_promise_method(&self, function: JSValue) -> Option<Caller> {
        let methods = self.jobs.reactions.methods.borrow();
        // SAFETY: the handle and the stack keep the two functions alive.
        let is_same =
            |method: &Value| unsafe { qjs::JS_IsStrictEqual(self.ctx.as_raw().as_ptr(), method.as_raw(), function) };
        methods.iter().find(|(method, _)| is_same(method)).map(|&(_, caller)| caller)
    }
}
