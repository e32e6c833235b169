//! A value that a callback will supply, as a future.

use std::cell::Cell;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use super::handle::Scheduled;

struct Slot<T> {
    value: Cell<Option<T>>,
    waker: Cell<Option<Waker>>,
}

pub struct Sender<T>(Rc<Slot<T>>);

impl<T> Sender<T> {
    pub fn send(self, value: T) {
        self.0.value.set(Some(value));
        self.0.waker.take().into_iter().for_each(Waker::wake);
    }
}

/// Dropping it cancels what it waits for, so that the loser of a race keeps no run alive.
pub struct Signal<T> {
    slot: Rc<Slot<T>>,
    source: Option<Scheduled>,
}

impl<T> Signal<T> {
    /// `schedule` arranges for the value to be sent.
    pub fn from(schedule: impl FnOnce(Sender<T>) -> Option<Scheduled>) -> Self {
        let slot = Rc::new(Slot { value: Cell::new(None), waker: Cell::new(None) });
        Self { source: schedule(Sender(slot.clone())), slot }
    }
}

impl<T> Future for Signal<T> {
    type Output = T;

    fn poll(self: Pin<&mut Self>, context: &mut Context) -> Poll<T> {
        let value = self.slot.value.take();
        self.slot.waker.set(value.is_none().then(|| context.waker().clone()));
        value.map_or(Poll::Pending, Poll::Ready)
    }
}

impl<T> Drop for Signal<T> {
    fn drop(&mut self) {
        self.slot.waker.take();
        self.source.into_iter().for_each(Scheduled::cancel);
    }
}
