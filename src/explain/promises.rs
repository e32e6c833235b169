//! The sentences for promise jobs, suspensions and unhandled rejections.

use super::rule::Rule;
use super::steps::{Explainer, Explanation, sentence};
use crate::language::{t, tr};
use crate::trace::{Kind, Label, RejectionStage, SiteId};

impl Explainer<'_> {
    pub(super) fn explain_suspension(&self, label: Label) -> Explanation {
        let why = tr!(" at {}, and leaves the stack until that promise settles", self.describe_await(label));
        sentence(tr!("{} is suspended", self.function(label)), why, Rule::AWAIT)
    }

    /// Returns `None` if `label` is not a promise job's.
    pub(super) fn explain_queued_job(&self, label: Label) -> Option<Explanation> {
        let why = match label.kind {
            Kind::Await => return Some(self.explain_queued_await(label)),
            Kind::Then | Kind::Finally => t(", because its promise is settled, and a reaction never runs at once"),
            Kind::Combinator => t(", because one of the promises that it was given is settled"),
            Kind::PassedRejection => t(", because its promise is rejected; passing that on takes a microtask too"),
            Kind::PassedFulfillment => t(", because its promise is fulfilled; passing that on takes a microtask too"),
            Kind::FinallyResult => t(", because finally waits for its callback's result before the chain goes on"),
            Kind::Adoption => t(", because the promise that it follows is settled"),
            Kind::Thenable => {
                let promise = self.names.describe_promise(label.origin);
                let why =
                    tr!(", because {promise} was resolved with a promise or thenable, and has to follow it", promise);
                return Some(sentence(t("A call of then joins the microtask queue"), why, Rule::PROMISE_JOBS));
            }
            _ => return None,
        };
        Some(sentence(tr!("{} joins the microtask queue", self.subject(label)), why, Rule::PROMISE_JOBS))
    }

    /// The part of the sentence that says what a microtask does.
    pub(super) fn describe_microtask_start(&self, label: Label) -> String {
        match label.kind {
            Kind::Await => tr!("{} resumes after {}", self.function(label), self.describe_await(label)),
            _ => tr!("{} runs", self.subject(label)),
        }
    }

    /// Returns `None` unless `label` is that of a reaction with no handler for its promise's state.
    pub(super) fn explain_skipped_handler(&self, label: Label) -> Option<Explanation> {
        let reaction = self.names.work(label);
        let (what, why) = match label.kind {
            Kind::PassedRejection => (
                tr!("The rejection passes by {reaction}", reaction),
                t(", which has no handler for a rejection, so the next promise is rejected too"),
            ),
            Kind::PassedFulfillment => (
                tr!("The value passes by {reaction}", reaction),
                t(", which has no handler for a value, so the next promise is fulfilled with it"),
            ),
            _ => return None,
        };
        Some(sentence(what, why, Rule::PROMISE_JOBS))
    }

    pub(super) fn explain_rejection(&self, stage: RejectionStage, site: SiteId) -> Explanation {
        let is_node = self.snapshot.is_node;
        let (what, why) = match stage {
            RejectionStage::Unhandled => (
                tr!("The rejection of {} is unhandled", self.names.describe_promise(site)),
                if is_node {
                    t(", because it has no handler once the microtasks have run, so Node emits unhandledRejection")
                } else {
                    t(
                        ", because it has no handler once the microtasks have run, so a task will fire unhandledrejection",
                    )
                },
            ),
            RejectionStage::HandledLate => (
                tr!("A rejected promise gets its first handler{}", self.on_line(Label::of(Kind::Then, site))),
                if is_node {
                    t(" after it was reported as unhandled, so Node will emit rejectionHandled")
                } else {
                    t(" after it was reported as unhandled, so a task will fire rejectionhandled")
                },
            ),
            RejectionStage::HandlingReported => (
                t("Node emits rejectionHandled").into(),
                t(", because a promise that it reported as unhandled has got a handler since"),
            ),
        };
        sentence(what, why, if is_node { Rule::PROCESS } else { Rule::UNHANDLED_REJECTIONS })
    }

    fn explain_queued_await(&self, label: Label) -> Explanation {
        let outcome = self.snapshot.await_outcome;
        if let Some(outcome) = outcome.filter(|outcome| outcome.was_settled) {
            let point = self.describe_await(label);
            let why = if outcome.is_rejected {
                tr!(" at {point}; that promise is rejected, so the rest of it is queued as a microtask", point)
            } else {
                tr!(" at {point}; the value is ready, so the rest of it is queued as a microtask", point)
            };
            return sentence(tr!("{} is suspended", self.function(label)), why, Rule::AWAIT);
        }
        let why = if outcome.is_some_and(|outcome| outcome.is_rejected) {
            tr!(", because the promise that it awaits{} is rejected", self.on_line(label))
        } else {
            tr!(", because the promise that it awaits{} has settled", self.on_line(label))
        };
        sentence(tr!("The rest of {} joins the microtask queue", self.names.function(label)), why, Rule::AWAIT)
    }

    /// As in "its await on line 3". An async generator also awaits the operand of `yield` and `return`.
    fn describe_await(&self, label: Label) -> String {
        match self.find_implicit_await(label) {
            Some(keyword) => tr!("the implicit await of its {keyword}{}", self.on_line(label), keyword),
            None => tr!("its await{}", self.on_line(label)),
        }
    }

    fn find_implicit_await(&self, label: Label) -> Option<&'static str> {
        let position = self.names.position(label)?;
        let file = self.names.trace.file(&position.file)?;
        let line = file.lines().nth(position.line.checked_sub(1)? as usize)?;
        let rest = line.encode_utf16().skip(position.column.checked_sub(1)? as usize);
        ["yield", "return"].into_iter().find(|keyword| rest.clone().take(keyword.len()).eq(keyword.encode_utf16()))
    }
}
