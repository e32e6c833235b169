//! `localStorage` and `sessionStorage`. A page writes nothing to disk, so both last for one run.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use indexmap::IndexMap;

use crate::web::bindings::{Data, Realm, ToJs};
use crate::web::engine::object::Key;
use crate::web::engine::{self, Result, Value};

#[derive(Default)]
struct Storage {
    items: RefCell<IndexMap<String, String>>,
    used: Cell<usize>,
}

/// In UTF-16 code units of keys and values, as in Chromium.
const QUOTA: usize = 5 << 20;

fn size(key: &str, value: &str) -> usize {
    key.encode_utf16().count() + value.encode_utf16().count()
}

fn name(key: &Key) -> String {
    match key {
        Key::Index(index) => index.to_string(),
        Key::Name(name) => name.clone(),
    }
}

impl Data for Storage {
    fn has_computed_properties(&self) -> bool {
        true
    }

    fn get(&self, realm: &Rc<Realm>, key: &Key) -> Result<Option<Value>> {
        let is_hidden = realm.prototype("Storage")?.contains_key(name(key))?;
        self.items.borrow().get(&name(key)).filter(|_| !is_hidden).map(|value| value.as_str().to_js(realm)).transpose()
    }

    fn set(&self, realm: &Rc<Realm>, key: &Key, value: &Value) -> Result<bool> {
        let (key, value) = (name(key), engine::to_string(value)?);
        let used =
            self.used.get() + size(&key, &value) - self.items.borrow().get(&key).map_or(0, |old| size(&key, old));
        if used > QUOTA {
            return Err(
                realm.dom_error("QuotaExceededError", &format!("Setting the value of '{key}' exceeded the quota."))
            );
        }
        self.used.set(used);
        self.items.borrow_mut().insert(key, value);
        Ok(true)
    }

    fn delete(&self, _: &Rc<Realm>, key: &Key) {
        let freed = self.items.borrow_mut().swap_remove(&name(key)).map_or(0, |old| size(&name(key), &old));
        self.used.update(|used| used - freed);
    }

    fn keys(&self, _: &Rc<Realm>) -> Vec<String> {
        self.items.borrow().keys().cloned().collect()
    }
}

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    realm
        .interface("Storage", None)?
        .getter("length", |call| Ok(call.data::<Storage>()?.items.borrow().len()))?
        .method("key", 1, |call| {
            call.long(0).and_then(|index| {
                Ok(call.data::<Storage>()?.items.borrow().get_index(index as usize).map(|(key, _)| key.clone()))
            })
        })?
        .method("getItem", 1, |call| {
            call.string(0).and_then(|key| Ok(call.data::<Storage>()?.items.borrow().get(&key).cloned()))
        })?
        .method("setItem", 2, |call| {
            call.data::<Storage>()?.set(call, &Key::Name(call.string(0)?), &call.arg(1)).map(drop)
        })?
        .method("removeItem", 1, |call| Ok(call.data::<Storage>()?.delete(call, &Key::Name(call.string(0)?))))?
        .method("clear", 0, |call| {
            call.data::<Storage>().map(|storage| _ = (storage.items.take(), storage.used.take()))
        })?;
    ["localStorage", "sessionStorage"]
        .into_iter()
        .try_for_each(|name| realm.globals().value(name, realm.create("Storage", Storage::default())?).map(drop))
}
