//! Calls listeners.

use std::any::Any;

use super::listeners::{Listener, Target};
use super::{context, panics};

impl Listener {
    pub fn call(&self, argument: &mut dyn Any) {
        panics::reporting(|| self.callback.borrow_mut()(argument));
    }
}

/// Calls each listener, with a microtask checkpoint after it.
pub fn dispatch(target: Target, mut argument: impl Any) {
    context::with(|context| {
        let listeners = context.listeners.all(target);
        for listener in listeners.iter().filter(|listener| !listener.is_removed.get()) {
            context.event_loop.run_listener(listener.label, || listener.call(&mut argument));
        }
    });
}
