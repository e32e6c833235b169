//! Which observer watches which element, for the observers that look once in each frame.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use crate::web::dom::NodeId;
use crate::web::engine::{self, Object};

/// An observer goes by its address, so `T` must keep it and its element alive.
pub struct Observations<T> {
    in_order: RefCell<BTreeMap<u64, Rc<T>>>,
    places: RefCell<BTreeMap<usize, BTreeMap<NodeId, u64>>>,
    added: Cell<u64>,
}

impl<T> Default for Observations<T> {
    fn default() -> Self {
        Self { in_order: RefCell::default(), places: RefCell::default(), added: Cell::new(0) }
    }
}

impl<T> Observations<T> {
    /// Oldest first.
    pub fn all(&self) -> Vec<Rc<T>> {
        self.in_order.borrow().values().cloned().collect()
    }

    /// Does nothing if the observer is watching that element already.
    pub fn add(&self, observer: &Object, element: NodeId, observation: T) {
        self.added.update(|added| added + 1);
        let mut places = self.places.borrow_mut();
        let place = places.entry(engine::address_of(observer)).or_default().entry(element).or_insert(self.added.get());
        self.in_order.borrow_mut().entry(*place).or_insert_with(|| Rc::new(observation));
    }

    /// With no element, it removes all of the observer's.
    pub fn remove(&self, observer: &Object, element: Option<NodeId>) {
        let (address, mut places) = (engine::address_of(observer), self.places.borrow_mut());
        let mut own = places.remove(&address).unwrap_or_default();
        let removed: Vec<_> = match element {
            Some(element) => own.remove(&element).into_iter().collect(),
            None => std::mem::take(&mut own).into_values().collect(),
        };
        places.extend((!own.is_empty()).then_some((address, own)));
        removed.iter().for_each(|place| _ = self.in_order.borrow_mut().remove(place));
    }
}
