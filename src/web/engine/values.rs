//! rquickjs's handles with the lifetime that they have here, and the few operations that it lacks.

use std::mem::MaybeUninit;

use rquickjs::{Coerced, qjs};

pub type Ctx = rquickjs::Ctx<'static>;
pub type Value = rquickjs::Value<'static>;
pub type Object = rquickjs::Object<'static>;
pub type Function = rquickjs::Function<'static>;
pub type Array = rquickjs::Array<'static>;
pub type Promise = rquickjs::Promise<'static>;
pub type Result<T> = rquickjs::Result<T>;

/// An own property, read without running its getter.
pub enum Property {
    Data(Value),
    Accessor { getter: Value, setter: Value },
}

/// `String(value)`, except that a symbol throws.
pub fn to_string(value: &Value) -> Result<String> {
    match value.as_string() {
        Some(string) => string.to_string_lossy(),
        None => value.get::<Coerced<rquickjs::String<'static>>>()?.0.to_string_lossy(),
    }
}

pub fn to_number(value: &Value) -> Result<f64> {
    value.as_number().map_or_else(|| Ok(value.get::<Coerced<f64>>()?.0), Ok)
}

pub fn is_truthy(value: &Value) -> bool {
    value.get::<Coerced<bool>>().is_ok_and(|truthy| truthy.0)
}

pub fn is_nullish(value: &Value) -> bool {
    value.is_undefined() || value.is_null()
}

/// Takes over a value that the engine has returned, or the exception that it stands for.
///
/// # Safety
///
/// The caller must own a reference to `raw`, in the runtime of `ctx`.
pub(super) unsafe fn adopt(ctx: &Ctx, raw: qjs::JSValue) -> Result<Value> {
    // SAFETY: as the caller promises.
    unsafe {
        if qjs::JS_IsException(raw) { Err(rquickjs::Error::Exception) } else { Ok(Value::from_raw(ctx.clone(), raw)) }
    }
}

/// # Safety
///
/// `raw` must be alive, in the runtime of `ctx`.
pub(super) unsafe fn borrow(ctx: &Ctx, raw: qjs::JSValue) -> Value {
    // SAFETY: the handle gets a reference of its own.
    unsafe { Value::from_raw(ctx.clone(), qjs::JS_DupValue(ctx.as_raw().as_ptr(), raw)) }
}

/// A reference for the engine to own.
pub(super) fn share(value: &Value) -> qjs::JSValue {
    // SAFETY: the handle keeps its value and its context alive.
    unsafe { qjs::JS_DupValue(value.ctx().as_raw().as_ptr(), value.as_raw()) }
}

pub fn call(function: &Value, this: &Value, arguments: &[Value]) -> Result<Value> {
    let ctx = function.ctx();
    let mut raw: smallvec::SmallVec<_, 4> = arguments.iter().map(Value::as_raw).collect();
    // SAFETY: the engine only borrows the values, which the handles keep alive during the call.
    unsafe {
        adopt(
            ctx,
            qjs::JS_Call(ctx.as_raw().as_ptr(), function.as_raw(), this.as_raw(), raw.len() as _, raw.as_mut_ptr()),
        )
    }
}

pub fn own_property(object: &Object, key: &Value) -> Result<Option<Property>> {
    let (ctx, mut found) = (object.ctx(), MaybeUninit::<qjs::JSPropertyDescriptor>::uninit());
    let raw_ctx = ctx.as_raw().as_ptr();
    // SAFETY: the descriptor is filled in when the result is 1, and its three values are then ours.
    unsafe {
        let atom = qjs::JS_ValueToAtom(raw_ctx, key.as_raw());
        let outcome = qjs::JS_GetOwnProperty(raw_ctx, found.as_mut_ptr(), object.as_raw(), atom);
        qjs::JS_FreeAtom(raw_ctx, atom);
        if outcome <= 0 {
            return if outcome == 0 { Ok(None) } else { Err(rquickjs::Error::Exception) };
        }
        let found = found.assume_init();
        let (value, getter, setter) = (adopt(ctx, found.value)?, adopt(ctx, found.getter)?, adopt(ctx, found.setter)?);
        let is_accessor = found.flags & qjs::JS_PROP_GETSET as i32 != 0;
        Ok(Some(if is_accessor { Property::Accessor { getter, setter } } else { Property::Data(value) }))
    }
}

/// Defines an accessor property. Either function may be undefined.
pub fn define_accessor(object: &Object, name: &str, getter: &Value, setter: &Value, configurable: bool) {
    let ctx = object.ctx().as_raw().as_ptr();
    let flags = qjs::JS_PROP_ENUMERABLE | if configurable { qjs::JS_PROP_CONFIGURABLE } else { 0 };
    // SAFETY: the engine takes over the two new references, and the atom is freed after use.
    unsafe {
        let atom = qjs::JS_NewAtomLen(ctx, name.as_ptr().cast(), name.len() as _);
        qjs::JS_DefinePropertyGetSet(ctx, object.as_raw(), atom, share(getter), share(setter), flags as _);
        qjs::JS_FreeAtom(ctx, atom);
    }
}

/// The engine's own name for an object's kind, such as `Map` or `Uint8Array`. Scripts cannot fake it.
pub fn class_name(value: &Value) -> String {
    let ctx = value.ctx();
    // SAFETY: the class comes from a live value, and its name is a new reference to an atom.
    unsafe {
        let raw_ctx = ctx.as_raw().as_ptr();
        let atom = qjs::JS_GetClassName(qjs::JS_GetRuntime(raw_ctx), qjs::JS_GetClassID(value.as_raw()));
        atom_text(ctx, atom, true)
    }
}

/// # Safety
///
/// `atom` must be alive, and the caller's to give up if `release`.
pub(super) unsafe fn atom_text(ctx: &Ctx, atom: qjs::JSAtom, release: bool) -> String {
    let raw_ctx = ctx.as_raw().as_ptr();
    // SAFETY: as the caller promises.
    unsafe {
        let text = adopt(ctx, qjs::JS_AtomToString(raw_ctx, atom)).and_then(|text| to_string(&text));
        if release {
            qjs::JS_FreeAtom(raw_ctx, atom);
        }
        text.unwrap_or_default()
    }
}

/// A copy of the bytes of an `ArrayBuffer` or of a view on one.
pub fn bytes_of(value: &Value) -> Result<Option<Vec<u8>>> {
    let Some(object) = value.as_object() else { return Ok(None) };
    let (buffer, range) = match class_name(value).as_str() {
        "ArrayBuffer" => (value.clone(), None),
        class if is_view(class) => {
            let (start, len): (usize, usize) = (object.get("byteOffset")?, object.get("byteLength")?);
            (object.get("buffer")?, Some(start..start.saturating_add(len)))
        }
        _ => return Ok(None),
    };
    let bytes = rquickjs::ArrayBuffer::from_value(buffer).and_then(|buffer| {
        // SAFETY: the bytes are copied before any script can run and detach them.
        let bytes = unsafe { buffer.as_raw()?.as_ref() };
        bytes.get(range.unwrap_or(0..bytes.len())).map(<[u8]>::to_vec)
    });
    Ok(bytes)
}

/// Whether a class is a typed array or `DataView`.
pub fn is_view(class: &str) -> bool {
    class == "DataView" || (class.ends_with("Array") && class != "Array")
}

/// Tells one living object from another. Anything else gives zero.
pub fn address_of(value: &Value) -> usize {
    // SAFETY: an object's value holds a pointer, which is not followed.
    if value.is_object() { unsafe { qjs::JS_VALUE_GET_PTR(value.as_raw()) }.addr() } else { 0 }
}
