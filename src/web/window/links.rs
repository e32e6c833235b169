//! What carries messages, within a loop or between two. Ports, workers and broadcast channels are built on it.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::clone::Serialised;
use crate::event_loop::Backlog;
use crate::page::Address;
use crate::trace::{Kind, Label, SiteId, TaskSource};
use crate::web::bindings::{Platform, Realm};
use crate::web::engine::{Object, Result};
use crate::web::events::Uncaught;

pub struct Message {
    pub data: Serialised,
    pub ports: Vec<Link>,
}

pub enum Parcel {
    Message(Message),
    /// The other end has been closed.
    Closed,
    /// These come from a worker itself.
    Error(Uncaught),
    FailedToLoad,
    /// In Node, the error itself.
    Thrown(Message),
    Exited(i32),
}

#[derive(Default)]
struct Contents {
    /// Each with the line that sent it.
    parcels: VecDeque<(Parcel, SiteId)>,
    /// How many of them have a task waiting.
    tasks: usize,
    /// The loop that is to be told of each new parcel.
    reader: Option<Address>,
}

/// Parcels on their way to one object. They stay here until its task runs, so they follow a port that is transferred.
#[derive(Default)]
pub struct Inbox(Mutex<Contents>);

/// One end of a two-way connection.
#[derive(Clone)]
pub struct Link {
    pub inbox: Arc<Inbox>,
    pub outbox: Arc<Inbox>,
}

impl Link {
    pub fn pair() -> [Self; 2] {
        let (a, b) = (Arc::<Inbox>::default(), Arc::<Inbox>::default());
        [Self { inbox: a.clone(), outbox: b.clone() }, Self { inbox: b, outbox: a }]
    }
}

/// An object that takes parcels, and how it does.
#[derive(Clone)]
pub struct Reader {
    pub realm: Rc<Realm>,
    pub target: Object,
    pub inbox: Arc<Inbox>,
    /// It is given the inbox in a task, and takes at most one parcel from it.
    pub open: fn(&Reader) -> Result<()>,
}

/// Those that another loop may send to. They are kept alive meanwhile.
#[derive(Default)]
struct Readers(RefCell<FxHashMap<u64, Reader>>);

/// For an agent's first realm, once.
pub fn listen(realm: &Realm) {
    let readers = Rc::downgrade(&realm.shared.get::<Readers>());
    realm.post.on_letter(move |number| {
        readers
            .upgrade()
            .and_then(|readers| readers.0.borrow().get(&number).cloned())
            .into_iter()
            .for_each(Reader::queue_task);
    });
}

impl Inbox {
    fn number(&self) -> u64 {
        std::ptr::from_ref(self).addr() as u64
    }

    pub fn take(&self) -> Option<Parcel> {
        let mut contents = self.0.lock();
        contents.tasks = contents.tasks.saturating_sub(1);
        contents.parcels.pop_front().map(|(parcel, _)| parcel)
    }

    pub fn len(&self) -> usize {
        self.0.lock().parcels.len()
    }

    /// Tells whichever loop is reading it, if one has registered.
    pub fn send(&self, realm: &Realm, parcel: Parcel) {
        let name = match parcel {
            Parcel::Message(_) => "message",
            Parcel::Closed => "notice of closing",
            Parcel::Error(_) | Parcel::FailedToLoad | Parcel::Thrown(_) => "report of an error",
            Parcel::Exited(_) => "notice of exit",
        };
        let origin = realm.engine.current_site();
        let mut contents = self.0.lock();
        contents.parcels.push_back((parcel, origin));
        let (reader, len) = (contents.reader.clone(), contents.parcels.len());
        drop(contents);
        realm.event_loop.check_queue_limit(len, Backlog::Messages);
        match reader {
            Some(reader) if Arc::ptr_eq(&reader, &realm.post.address) => {
                let reader = realm.shared.get::<Readers>().0.borrow().get(&self.number()).cloned();
                reader.into_iter().for_each(Reader::queue_task);
            }
            Some(reader) => realm.post.send(&reader, self.number(), realm.engine.named(Kind::Message, name)),
            None => {}
        }
    }

    /// Its reader hears of no more parcels.
    pub fn unregister(&self, realm: &Realm) {
        self.0.lock().reader = None;
        let removed = realm.shared.get::<Readers>().0.borrow_mut().remove(&self.number());
        drop(removed);
    }
}

impl Reader {
    /// From now on it gets a task for each parcel. Returns how many were waiting already.
    pub fn register(&self) -> usize {
        self.realm.shared.get::<Readers>().0.borrow_mut().insert(self.inbox.number(), self.clone());
        let mut contents = self.inbox.0.lock();
        (contents.reader, contents.tasks) = (Some(self.realm.post.address.clone()), 0);
        contents.parcels.len()
    }

    pub fn queue_tasks(&self, count: usize) {
        std::iter::repeat_n(self, count).cloned().for_each(Self::queue_task);
    }

    pub fn queue_task(self) {
        let mut contents = self.inbox.0.lock();
        let origin = contents.parcels.get(contents.tasks).map(|&(_, origin)| origin);
        contents.tasks += 1;
        drop(contents);
        let origin = origin.unwrap_or_else(|| self.realm.engine.current_site());
        let (event_loop, label) = (self.realm.event_loop.clone(), label(&self.realm, &self.target, origin));
        event_loop.queue_task(TaskSource::PostedMessage, label, move |_| _ = self.realm.attempt((self.open)(&self)));
    }
}

/// A message's task goes by the name of whoever is listening for it.
pub fn label(realm: &Realm, target: &Object, origin: SiteId) -> Label {
    let listeners = Platform::of(target).map(|target| target.listeners.borrow());
    let mut listeners = listeners.iter().flat_map(|all| all.iter());
    let listener = listeners.find(|it| &*it.options.event_type == "message" && it.callback.is_function());
    let callback =
        listener.map_or_else(|| realm.engine.name_site("message"), |it| realm.engine.function_site(&it.callback));
    Label { kind: Kind::Message, callback, origin }
}
