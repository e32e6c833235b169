//! Script objects that carry Rust data, whose references the garbage collector can see.

use std::any::Any;
use std::cell::Cell;
use std::ffi::c_int;
use std::ptr::{self, NonNull};

use rquickjs::qjs::{self, JSAtom, JSClassID, JSContext, JSValue};

use super::function::{Arguments, hand_over};
use super::layout::class_and_data;
use super::values::{self, Ctx, Object, Result, Value};

thread_local! {
    /// The classes of ordinary objects and of those with computed properties.
    static CLASSES: Cell<[JSClassID; 2]> = const { Cell::new([JSClassID::MAX; 2]) };
}

/// The engine stores small whole numbers in the atom itself, under this bit.
const INDEX_ATOM: JSAtom = 1 << 31;

pub enum Key {
    Index(usize),
    Name(String),
}

/// The Rust side of an object. No method may panic.
pub trait Native: Any {
    /// Shows `mark` each value that this owns, once. A value that is left out merely stays alive.
    fn trace(&self, mark: &mut dyn FnMut(&Value));

    /// The rest serve only objects made with computed properties.
    fn get(&self, key: &Key) -> Result<Option<Value>>;

    /// Returns whether it took the value. Otherwise an ordinary property is made.
    fn set(&self, key: &Key, value: &Value) -> Result<bool>;

    fn delete(&self, key: &Key) -> Result<()>;

    fn keys(&self) -> Result<Vec<String>>;
}

type Boxed = Box<dyn Native>;

pub fn new(prototype: &Object, native: impl Native, computed_properties: bool) -> Result<Object> {
    let (ctx, class) = (prototype.ctx(), CLASSES.get()[usize::from(computed_properties)]);
    // SAFETY: the class is registered with this thread's runtime, and its finaliser frees the box.
    unsafe {
        let object = values::adopt(ctx, qjs::JS_NewObjectProtoClass(ctx.as_raw().as_ptr(), prototype.as_raw(), class))?;
        qjs::JS_SetOpaque(object.as_raw(), Box::into_raw(Box::<Boxed>::new(Box::new(native))).cast());
        Object::from_value(object)
    }
}

pub fn native_of<N: Native>(value: &Value) -> Option<&N> {
    // SAFETY: the handle keeps the object alive for as long as the result is borrowed.
    unsafe { native(value.as_raw()).and_then(|native| (native as &dyn Any).downcast_ref()) }
}

#[inline]
pub fn native_this<N: Native>(arguments: Arguments<'_>) -> Option<&N> {
    // SAFETY: the caller keeps `this` alive for as long as the arguments are borrowed.
    unsafe { native(*arguments.raw_this()).and_then(|native| (native as &dyn Any).downcast_ref()) }
}

/// # Safety
///
/// `value` must stay alive for `'a`.
unsafe fn native<'a>(value: JSValue) -> Option<&'a dyn Native> {
    let (class, data) = class_and_data(value);
    // SAFETY: an object of these classes holds null or the box that `new` gave it.
    CLASSES.get().contains(&class).then(|| unsafe { data.cast::<Boxed>().as_ref() }).flatten().map(|native| &**native)
}

/// # Safety
///
/// `runtime` must be this thread's only runtime.
pub(super) unsafe fn register_classes(runtime: *mut qjs::JSRuntime) {
    static COMPUTED: qjs::JSClassExoticMethods = qjs::JSClassExoticMethods {
        get_own_property: Some(get_own_property),
        get_own_property_names: Some(get_own_property_names),
        delete_property: Some(delete_property),
        define_own_property: Some(define_own_property),
        has_property: None,
        get_property: None,
        set_property: None,
    };
    CLASSES.set([ptr::null_mut(), (&raw const COMPUTED).cast_mut()].map(|exotic| {
        let class_name = c"PlatformObject".as_ptr();
        let class = qjs::JSClassDef { class_name, finalizer: Some(finalise), gc_mark: Some(trace), call: None, exotic };
        let mut id = 0;
        // SAFETY: the engine copies the definition, and only reads the table of methods.
        unsafe { qjs::JS_NewClass(runtime, qjs::JS_NewClassID(runtime, &mut id), &class) };
        id
    }));
}

unsafe extern "C" fn finalise(_: *mut qjs::JSRuntime, object: JSValue) {
    if let Some(data) = NonNull::new(class_and_data(object).1.cast_mut()) {
        // SAFETY: the engine calls this once for each object, which owns its box.
        drop(unsafe { Box::from_raw(data.cast::<Boxed>().as_ptr()) });
    }
}

unsafe extern "C" fn trace(runtime: *mut qjs::JSRuntime, object: JSValue, mark: qjs::JS_MarkFunc) {
    let Some(mark_header) = mark else { return };
    // SAFETY: the object is alive while it is traced. Each handle owns one reference to its value and one to its
    // context, which the collector knows by the header that a context begins with.
    unsafe {
        native(object).inspect(|it| {
            it.trace(&mut |value| {
                qjs::JS_MarkValue(runtime, value.as_raw(), mark);
                mark_header(runtime, value.ctx().as_raw().as_ptr().cast());
            })
        })
    };
}

/// The object's Rust side and the key, unless the key is a symbol.
///
/// # Safety
///
/// The arguments must be those of one call from the engine, and `'a` must end with that call.
unsafe fn lookup<'a>(ctx: *mut JSContext, object: JSValue, atom: JSAtom) -> Option<(Ctx, &'a dyn Native, Key)> {
    // SAFETY: as the caller promises.
    unsafe {
        let handle = Ctx::from_raw(NonNull::new(ctx)?);
        let key = match atom & INDEX_ATOM {
            0 => {
                let name = values::adopt(&handle, qjs::JS_AtomToValue(ctx, atom)).ok()?;
                Key::Name(name.as_string()?.to_string_lossy().ok()?)
            }
            _ => Key::Index((atom & !INDEX_ATOM) as usize),
        };
        Some((handle, native(object)?, key))
    }
}

unsafe extern "C" fn get_own_property(
    ctx: *mut JSContext,
    found: *mut qjs::JSPropertyDescriptor,
    object: JSValue,
    atom: JSAtom,
) -> c_int {
    // SAFETY: the engine passes live arguments, and takes over the value in a descriptor it asked for.
    unsafe {
        let value = if super::is_read_by_a_mark(atom) {
            qjs::JS_TRUE
        } else {
            let result = lookup(ctx, object, atom).and_then(|(_, native, key)| native.get(&key).transpose());
            let Some(result) = result else { return 0 };
            let Some(value) = hand_over(ctx, result) else { return -1 };
            value
        };
        match found.is_null() {
            true => qjs::JS_FreeValue(ctx, value),
            false => {
                let (getter, setter) = (qjs::JS_UNDEFINED, qjs::JS_UNDEFINED);
                found.write(qjs::JSPropertyDescriptor { flags: qjs::JS_PROP_C_W_E as _, value, getter, setter });
            }
        }
        1
    }
}

unsafe extern "C" fn get_own_property_names(
    ctx: *mut JSContext,
    table: *mut *mut qjs::JSPropertyEnum,
    len: *mut u32,
    object: JSValue,
) -> c_int {
    // SAFETY: the table comes from the engine's allocator, with room for every key, and the engine
    // frees it and its atoms.
    unsafe {
        let Some(Ok(keys)) = native(object).map(Native::keys) else { return -1 };
        let entries = qjs::js_mallocz(ctx, (size_of::<qjs::JSPropertyEnum>() * keys.len().max(1)) as _);
        let Some(entries) = NonNull::new(entries.cast::<qjs::JSPropertyEnum>()) else { return -1 };
        for (index, key) in keys.iter().enumerate() {
            let atom = qjs::JS_NewAtomLen(ctx, key.as_ptr().cast(), key.len() as _);
            entries.add(index).write(qjs::JSPropertyEnum { is_enumerable: true, atom });
        }
        table.write(entries.as_ptr());
        len.write(keys.len() as u32);
        0
    }
}

unsafe extern "C" fn delete_property(ctx: *mut JSContext, object: JSValue, atom: JSAtom) -> c_int {
    // SAFETY: the engine passes live arguments.
    let outcome = unsafe { lookup(ctx, object, atom) }.map_or(Ok(()), |(_, native, key)| native.delete(&key));
    if outcome.is_ok() { 1 } else { -1 }
}

unsafe extern "C" fn define_own_property(
    ctx: *mut JSContext,
    object: JSValue,
    atom: JSAtom,
    value: JSValue,
    getter: JSValue,
    setter: JSValue,
    flags: c_int,
) -> c_int {
    // SAFETY: the engine passes live arguments, and the added flag keeps it from calling back here.
    unsafe {
        let with_value = lookup(ctx, object, atom).filter(|_| flags & qjs::JS_PROP_HAS_VALUE as c_int != 0);
        match with_value.map(|(handle, native, key)| native.set(&key, &values::borrow(&handle, value))) {
            Some(Ok(true)) => 1,
            Some(Err(_)) => -1,
            _ => qjs::JS_DefineProperty(
                ctx,
                object,
                atom,
                value,
                getter,
                setter,
                flags | qjs::JS_PROP_NO_EXOTIC as c_int,
            ),
        }
    }
}
