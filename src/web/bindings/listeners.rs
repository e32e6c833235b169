//! A target's event listeners, in the order in which they were added.

use std::cell::Cell;
use std::collections::hash_map::Entry;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::fifo::Fifo;
use crate::web::engine::{self, Value};

#[derive(Default)]
pub struct ListenerOptions {
    pub event_type: Box<str>,
    pub capture: bool,
    pub passive: bool,
    pub once: bool,
    /// It stands for an `on…` property or attribute.
    pub is_handler: bool,
    pub serial: Cell<u64>,
    pub removed: Cell<bool>,
}

/// <https://dom.spec.whatwg.org/#concept-event-listener>
#[derive(Clone)]
pub struct Listener {
    pub options: Rc<ListenerOptions>,
    /// For a handler that is not yet compiled, its source as a string.
    pub callback: Value,
    pub signal: Option<Value>,
}

/// Most objects have none, and then this takes no room.
#[derive(Default)]
pub struct Listeners(Option<Box<Table>>);

#[derive(Default)]
struct Table {
    in_order: Fifo<u64, Listener>,
    /// By the address of the callback. Handlers are not in it.
    by_callback: FxHashMap<usize, SmallVec<u64, 2>>,
    added: u64,
    /// How many there were after they were last looked over.
    kept: usize,
}

impl Listeners {
    pub fn iter(&self) -> impl Iterator<Item = &Listener> {
        self.0.iter().flat_map(|table| table.in_order.iter())
    }

    pub fn with_callback(&self, callback: &Value) -> impl Iterator<Item = &Listener> {
        let address = engine::address_of(callback);
        self.0.iter().flat_map(move |table| {
            table.by_callback.get(&address).into_iter().flatten().filter_map(|&serial| table.in_order.get(serial))
        })
    }

    pub fn handler(&mut self, event_type: &str) -> Option<&mut Listener> {
        self.0.as_mut()?.in_order.iter_mut().find(|it| it.options.is_handler && *it.options.event_type == *event_type)
    }

    pub fn add(&mut self, listener: Listener) {
        let table = self.0.get_or_insert_default();
        table.added += 1;
        listener.options.serial.set(table.added);
        if !listener.options.is_handler {
            table.by_callback.entry(engine::address_of(&listener.callback)).or_default().push(table.added);
        }
        table.in_order.push(table.added, listener);
    }

    /// Dropping a listener can free other objects, so that is left to the caller.
    pub fn remove(&mut self, options: &ListenerOptions) -> Option<Listener> {
        let (table, serial) = (self.0.as_mut()?, options.serial.get());
        let listener = table.in_order.remove(serial)?;
        options.removed.set(true);
        if let Entry::Occupied(mut serials) = table.by_callback.entry(engine::address_of(&listener.callback)) {
            serials.get_mut().retain(|other| *other != serial);
            if serials.get().is_empty() {
                serials.remove();
            }
        }
        Some(listener)
    }

    /// It looks only once their number has doubled, so that this costs little for each.
    pub fn weed(&mut self, is_dead: impl Fn(&Listener) -> bool) -> Vec<Listener> {
        let Some(table) = self.0.as_mut().filter(|table| table.in_order.len() > 2 * table.kept) else {
            return Vec::new();
        };
        let dead: Vec<_> = table.in_order.iter().filter(|it| is_dead(it)).map(|it| it.options.clone()).collect();
        table.kept = table.in_order.len() - dead.len();
        dead.iter().filter_map(|options| self.remove(options)).collect()
    }
}
