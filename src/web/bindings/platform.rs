//! Objects that the host provides to scripts.

use std::any::Any;
use std::cell::RefCell;
use std::rc::{Rc, Weak};

use super::listeners::Listeners;
use super::realm::Realm;
use crate::web::engine::object::{self, Key, Native};
use crate::web::engine::{Array, Object, Result, Value};

/// The part of a platform object that its interface defines. It must hold no script value: those
/// go in slots, where the garbage collector sees them.
pub trait Data: Any {
    /// Where an event goes after this target.
    fn parent(&self, _realm: &Rc<Realm>, _event_type: &str) -> Result<Option<Object>> {
        Ok(None)
    }

    /// Whether an event that bubbles up from within ends before it gets here.
    fn bars(&self, _event_type: &str) -> bool {
        false
    }

    /// Whether wheel and touch listeners here are passive unless they say otherwise.
    fn is_passive_by_default(&self, _realm: &Realm) -> bool {
        false
    }

    /// Whether the host itself is waiting for something to happen to it.
    fn is_listened_to(&self) -> bool {
        false
    }

    /// How the console shows it, if not by its attributes.
    fn summary(&self, _realm: &Realm) -> Option<String> {
        None
    }

    /// Whether the methods below supply properties, as a list's items are supplied.
    fn has_computed_properties(&self) -> bool {
        false
    }

    fn get(&self, _realm: &Rc<Realm>, _key: &Key) -> Result<Option<Value>> {
        Ok(None)
    }

    fn set(&self, _realm: &Rc<Realm>, _key: &Key, _value: &Value) -> Result<bool> {
        Ok(false)
    }

    fn delete(&self, _realm: &Rc<Realm>, _key: &Key) {}

    fn keys(&self, _realm: &Rc<Realm>) -> Vec<String> {
        Vec::new()
    }
}

/// For an object that has only slots and listeners.
impl Data for () {}

/// Script values, by name. An event has three at least.
pub type Slots = smallvec::SmallVec<(&'static str, Value), 3>;

pub struct Platform {
    pub listeners: RefCell<Listeners>,
    realm: Weak<Realm>,
    data: Box<dyn Data>,
    slots: RefCell<Slots>,
}

impl Platform {
    pub fn of(value: &Value) -> Option<&Self> {
        object::native_of(value)
    }

    /// The data of a value, if it is a platform object with such data.
    pub fn data_of<T: Data>(value: &Value) -> Option<&T> {
        Self::of(value)?.data()
    }

    pub fn data<T: Data>(&self) -> Option<&T> {
        (&*self.data as &dyn Any).downcast_ref()
    }

    pub fn behaviour(&self) -> &dyn Data {
        &*self.data
    }

    pub fn slot(&self, name: &str) -> Option<Value> {
        self.slots.borrow().iter().find(|(slot, _)| *slot == name).map(|(_, value)| value.clone())
    }

    pub fn set_slot(&self, name: &'static str, value: impl Into<Value>) {
        let replaced = self.take_slot(name);
        self.slots.borrow_mut().push((name, value.into()));
        drop(replaced);
    }

    /// For a new object, which has none of them yet.
    pub fn fill_slots(&self, slots: impl IntoIterator<Item = (&'static str, Value)>) {
        self.slots.borrow_mut().extend(slots);
    }

    pub fn take_slot(&self, name: &str) -> Option<Value> {
        let mut slots = self.slots.borrow_mut();
        slots.iter().position(|(slot, _)| *slot == name).map(|index| slots.swap_remove(index).1)
    }

    /// Adds to the array in a slot, which is made if need be.
    pub fn push_to_slot(&self, name: &'static str, item: Value) -> Result<()> {
        let list = self.cached(name, || Array::new(item.ctx().clone()).map(Array::into_object))?;
        Array::from_value(list).and_then(|list| list.set(list.len(), item))
    }

    /// Empties a slot that [`Self::push_to_slot`] has filled.
    pub fn take_list(&self, name: &str) -> Vec<Value> {
        self.take_slot(name).and_then(|list| list.get().ok()).unwrap_or_default()
    }

    /// A slot that is filled on first use, for properties that must always give the same object.
    pub fn cached(&self, name: &'static str, make: impl FnOnce() -> Result<Object>) -> Result<Value> {
        self.slot(name).map_or_else(|| make().map(Value::from).inspect(|made| self.set_slot(name, made.clone())), Ok)
    }

    fn contained<R>(&self, body: impl FnOnce(&Rc<Realm>) -> Result<R>) -> Result<R> {
        let realm = self.realm.upgrade().ok_or(rquickjs::Error::Unknown)?;
        realm.containment.run(|| body(&realm)).unwrap_or_else(|| Err(realm.engine.abort()))
    }
}

impl Native for Platform {
    fn trace(&self, mark: &mut dyn FnMut(&Value)) {
        if let Ok(slots) = self.slots.try_borrow() {
            slots.iter().for_each(|(_, value)| mark(value));
        }
        if let Ok(listeners) = self.listeners.try_borrow() {
            listeners
                .iter()
                .flat_map(|listener| [&listener.callback].into_iter().chain(&listener.signal))
                .for_each(mark);
        }
    }

    fn get(&self, key: &Key) -> Result<Option<Value>> {
        self.contained(|realm| self.data.get(realm, key))
    }

    fn set(&self, key: &Key, value: &Value) -> Result<bool> {
        self.contained(|realm| self.data.set(realm, key, value))
    }

    fn delete(&self, key: &Key) -> Result<()> {
        self.contained(|realm| {
            self.data.delete(realm, key);
            Ok(())
        })
    }

    fn keys(&self) -> Result<Vec<String>> {
        self.contained(|realm| Ok(self.data.keys(realm)))
    }
}

impl Realm {
    /// A new object of one of this realm's interfaces.
    pub fn create(self: &Rc<Self>, interface: &str, data: impl Data) -> Result<Object> {
        self.create_with_prototype(&self.prototype(interface)?, data)
    }

    /// Drops the objects that nobody could hear from: those with no listener, which no script holds.
    pub fn drop_unheard(&self, objects: Vec<Value>) -> Result<Vec<Value>> {
        let unless_unheard = |object: Value| {
            if Platform::of(&object)
                .is_some_and(|it| it.behaviour().is_listened_to() || it.listeners.borrow().iter().next().is_some())
            {
                return Ok(Some(object));
            }
            let weak = self.new_built_in("WeakRef", vec![object])?;
            Ok(Some(self.call_intrinsic("WeakRef.prototype.deref", &weak, &[])?).filter(Value::is_object))
        };
        objects.into_iter().filter_map(|object| unless_unheard(object).transpose()).collect()
    }

    /// As [`Self::create`], with its slots filled.
    pub fn create_with(
        self: &Rc<Self>,
        interface: &str,
        data: impl Data,
        slots: impl IntoIterator<Item = (&'static str, Value)>,
    ) -> Result<Object> {
        let object = self.create(interface, data)?;
        Platform::of(&object).inspect(|platform| platform.fill_slots(slots));
        Ok(object)
    }

    pub fn create_with_prototype(self: &Rc<Self>, prototype: &Object, data: impl Data) -> Result<Object> {
        let computed = data.has_computed_properties();
        let (realm, data) = (Rc::downgrade(self), Box::new(data));
        object::new(
            prototype,
            Platform { listeners: RefCell::default(), realm, data, slots: RefCell::default() },
            computed,
        )
    }
}
