//! Message channels.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use super::context::{self, Context};
use super::handle::{Handle, Listener};
use super::listeners::Target;
use super::window::{WINDOW, Window};
use crate::trace::{Kind, Label, SiteId, TaskSource};

struct Inbox<T> {
    target: Target,
    /// Messages that came before there was a listener, each with the line that posted it.
    early: RefCell<VecDeque<(T, SiteId)>>,
}

/// One end of a message channel. Each message is a task of its own. Clones stand for the same end.
///
/// ```
/// # use loopscope::prelude::*;
/// let run = Headless::new().run(|window| {
///     let (here, there) = window.message_channel();
///     there.on_message(|window, word: &str| window.log(word));
///     here.post_message("second");
///     window.log("first");
/// })?;
/// assert_eq!(run.console(), ["first", "second"]);
/// # Ok::<(), loopscope::Failure>(())
/// ```
pub struct MessagePort<T> {
    own: Rc<Inbox<T>>,
    other: Rc<Inbox<T>>,
}

impl<T> Clone for MessagePort<T> {
    fn clone(&self) -> Self {
        Self { own: self.own.clone(), other: self.other.clone() }
    }
}

impl Window {
    /// Two ports, each of which gets what is posted on the other, like `new MessageChannel()`.
    pub fn message_channel<T: 'static>(&self) -> (MessagePort<T>, MessagePort<T>) {
        let inbox =
            || Rc::new(Inbox { target: context::with(|it| it.listeners.new_target()), early: RefCell::default() });
        let (first, second) = (inbox(), inbox());
        (MessagePort { own: first.clone(), other: second.clone() }, MessagePort { own: second, other: first })
    }
}

impl<T: 'static> MessagePort<T> {
    /// Sends `message` to the other port. It waits there until that has a listener.
    #[track_caller]
    pub fn post_message(&self, message: T) {
        WINDOW.schedule_as("post_message", Kind::Message, |context, label| {
            self.other.post(message, label.origin, context)
        });
    }

    /// Calls `listener` with each message, in place of any listener that was set before.
    #[track_caller]
    pub fn on_message<F: FnMut(&'static Window, T) + 'static>(&self, mut listener: F) -> Handle<Listener> {
        WINDOW.schedule::<F, _>(Kind::Message, |context, label| {
            context.listeners.remove_all(self.own.target);
            let call = move |message: &mut Option<T>| message.take().into_iter().for_each(|it| listener(WINDOW, it));
            let listener = context.listeners.add(self.own.target, label, call);
            self.own.early.take().into_iter().for_each(|(message, origin)| self.own.post(message, origin, context));
            listener.handle()
        })
    }
}

impl<T> Drop for Inbox<T> {
    fn drop(&mut self) {
        context::unless_ended(|context| context.listeners.remove_all(self.target));
    }
}

impl<T: 'static> Inbox<T> {
    fn post(self: &Rc<Self>, message: T, origin: SiteId, context: &Context) {
        // The task keeps the inbox, and so its listener.
        let inbox = self.clone();
        let Some(listener) = context.listeners.first(self.target) else {
            return self.early.borrow_mut().push_back((message, origin));
        };
        context.event_loop.queue_task(TaskSource::PostedMessage, Label { origin, ..listener.label }, move |_| {
            context::with(|context| context.listeners.first(inbox.target))
                .inspect(|listener| listener.call(&mut Some(message)));
        });
    }
}
