//! Everything that listens: to events, to ports, to controls and to frames.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::collections::hash_map::Entry;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::fifo::Fifo;
use crate::trace::Label;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Event(&'static str),
    Control(usize),
    /// A port or a frame callback, which has a number to itself.
    Own(u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct ListenerId(u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Subscription(Target, ListenerId);

pub struct Listener<F: ?Sized = dyn FnMut(&mut dyn Any)> {
    pub label: Label,
    pub is_removed: Cell<bool>,
    pub callback: RefCell<F>,
}

#[derive(Default)]
pub struct Listeners {
    by_target: RefCell<FxHashMap<Target, Fifo<ListenerId, Rc<Listener>>>>,
    last_id: Cell<u64>,
    /// How many futures are waiting for an event.
    pub awaited: Cell<usize>,
}

impl Listeners {
    pub fn new_target(&self) -> Target {
        Target::Own(self.next_id())
    }

    fn next_id(&self) -> u64 {
        self.last_id.update(|id| id + 1);
        self.last_id.get()
    }

    /// What is dispatched to `target` must be an `A`.
    pub fn add<A: 'static>(
        &self,
        target: Target,
        label: Label,
        mut callback: impl FnMut(&mut A) + 'static,
    ) -> Subscription {
        let (id, callback) =
            (ListenerId(self.next_id()), move |it: &mut dyn Any| it.downcast_mut().into_iter().for_each(&mut callback));
        let listener = Listener { label, is_removed: Cell::new(false), callback: RefCell::new(callback) };
        self.by_target.borrow_mut().entry(target).or_default().push(id, Rc::new(listener));
        Subscription(target, id)
    }

    pub fn remove(&self, Subscription(target, id): Subscription) {
        let mut all = self.by_target.borrow_mut();
        let Entry::Occupied(mut listeners) = all.entry(target) else { return };
        let removed = listeners.get_mut().remove(id);
        if listeners.get().is_empty() {
            listeners.remove();
        }
        // A callback's destructor may come back here.
        drop(all);
        removed.inspect(|listener| listener.is_removed.set(true));
    }

    pub fn remove_all(&self, target: Target) {
        let removed = self.by_target.borrow_mut().remove(&target);
        removed.iter().flat_map(Fifo::iter).for_each(|listener| listener.is_removed.set(true));
    }

    pub fn all(&self, target: Target) -> Vec<Rc<Listener>> {
        self.by_target.borrow().get(&target).into_iter().flat_map(Fifo::iter).cloned().collect()
    }

    pub fn first(&self, target: Target) -> Option<Rc<Listener>> {
        self.by_target.borrow().get(&target)?.iter().next().cloned()
    }

    pub fn clear(&self) {
        drop(self.by_target.take());
    }
}
