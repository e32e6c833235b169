//! Web IDL's conversions between script values and Rust's.

use std::rc::Rc;

use rquickjs::{ArrayBuffer, IntoJs};

use super::realm::Realm;
use crate::web::engine::{self, Array, Function, Object, Promise, Result, Value};

/// What a binding may return. `None` is null, as it is in Web IDL.
pub trait ToJs {
    fn to_js(self, realm: &Rc<Realm>) -> Result<Value>;
}

macro_rules! as_rquickjs_does {
    ($($type:ty),*) => {$(
        impl ToJs for $type {
            #[inline]
            fn to_js(self, realm: &Rc<Realm>) -> Result<Value> {
                self.into_js(&realm.ctx)
            }
        }
    )*};
}

as_rquickjs_does!((), bool, u16, i32, u32, u64, usize, f64, &str, String, Value, Object, Function, Array, Promise);

impl<T: ToJs> ToJs for Option<T> {
    fn to_js(self, realm: &Rc<Realm>) -> Result<Value> {
        self.map_or_else(|| Ok(realm.null()), |value| value.to_js(realm))
    }
}

impl<T: ToJs> ToJs for Vec<T> {
    fn to_js(self, realm: &Rc<Realm>) -> Result<Value> {
        self.into_iter().map(|item| item.to_js(realm)).collect::<Result<Vec<_>>>()?.into_js(&realm.ctx)
    }
}

/// Web IDL's `long`, which wraps around.
pub fn to_long(number: f64) -> i32 {
    if number.abs() < 2e9 { number as i32 } else { (number % 4_294_967_296.0) as i64 as i32 }
}

/// An options object, which may be missing altogether.
pub struct Dictionary(Option<Object>);

impl Dictionary {
    pub fn new(realm: &Realm, value: Value) -> Result<Self> {
        match value.is_object() || engine::is_nullish(&value) {
            true => Ok(Self(value.into_object())),
            false => Err(realm.type_error("The options must be an object.")),
        }
    }

    /// A member, unless it is undefined.
    pub fn get(&self, name: &str) -> Result<Option<Value>> {
        let member = self.0.as_ref().map(|object| object.get::<_, Value>(name)).transpose()?;
        Ok(member.filter(|member| !member.is_undefined()))
    }

    pub fn optional_flag(&self, name: &str) -> Result<Option<bool>> {
        Ok(self.get(name)?.as_ref().map(engine::is_truthy))
    }

    pub fn flag(&self, name: &str) -> Result<bool> {
        Ok(self.optional_flag(name)?.unwrap_or(false))
    }

    pub fn number(&self, name: &str) -> Result<Option<f64>> {
        self.get(name)?.as_ref().map(engine::to_number).transpose()
    }

    pub fn string(&self, name: &str) -> Result<Option<String>> {
        self.get(name)?.as_ref().map(engine::to_string).transpose()
    }
}

impl Realm {
    /// The items of any iterable object.
    pub fn sequence(&self, value: &Value) -> Result<Vec<Value>> {
        let not_iterable = || self.type_error("The value is not a sequence.");
        let method: Value =
            value.as_object().ok_or_else(not_iterable)?.get(rquickjs::Symbol::iterator(self.ctx.clone()))?;
        let method = Some(method).filter(Value::is_function).ok_or_else(not_iterable)?;
        let iterator = Object::from_value(engine::call(&method, value, &[])?)?;
        let (next, mut items) = (iterator.get("next")?, Vec::new());
        loop {
            let step = Object::from_value(engine::call(&next, &iterator, &[])?)?;
            if engine::is_truthy(&step.get("done")?) {
                return Ok(items);
            }
            items.push(step.get("value")?);
        }
    }

    /// Web IDL's `FrozenArray`.
    pub fn frozen(self: &Rc<Self>, items: Vec<Value>) -> Result<Value> {
        self.call_intrinsic("Object.freeze", &self.undefined(), &[items.to_js(self)?])
    }

    /// A `DOMException` as a value.
    pub fn dom_exception(&self, name: &str, message: &str) -> Value {
        self.reason(self.dom_error(name, message))
    }

    pub fn array_buffer(&self, bytes: impl Into<Vec<u8>>) -> Result<Value> {
        Ok(ArrayBuffer::new(self.ctx.clone(), bytes.into())?.into_value())
    }

    pub fn typed_array(&self, kind: &str, bytes: impl Into<Vec<u8>>) -> Result<Object> {
        self.new_built_in(kind, vec![self.array_buffer(bytes)?])
    }

    /// A promise, and the means to settle it later.
    pub fn deferred(&self) -> Result<(Promise, Deferred)> {
        let (promise, resolve, reject) = self.ctx.promise()?;
        Ok((promise, Deferred([resolve, reject])))
    }

    /// A promise that is already settled, for methods that reject where others would throw.
    pub fn settled(&self, outcome: Result<Value>) -> Result<Promise> {
        let outcome = outcome.map_err(|error| self.reason(error));
        let (promise, deferred) = self.deferred()?;
        deferred.settle(outcome);
        Ok(promise)
    }

    /// A plain object with these properties.
    pub fn record<const N: usize>(&self, members: [(&str, Value); N]) -> Result<Object> {
        let object = Object::new(self.ctx.clone())?;
        members.into_iter().try_for_each(|(name, value)| object.set(name, value))?;
        Ok(object)
    }
}

#[derive(Clone)]
pub struct Deferred([Function; 2]);

impl Deferred {
    /// Only the first call counts.
    pub fn settle(&self, outcome: std::result::Result<Value, Value>) {
        let (settle, value) = outcome.map_or_else(|reason| (&self.0[1], reason), |value| (&self.0[0], value));
        // It fails only once the page has been stopped.
        engine::call(settle, settle, &[value]).map_err(|_| settle.ctx().catch()).ok();
    }
}
