//! Rust functions that scripts can call.

use std::ffi::{CString, c_int, c_void};

use rquickjs::qjs::{self, JSValue};

use super::values::{self, Ctx, Result, Value};

/// A call's `this` and arguments, borrowed from the engine.
#[derive(Clone, Copy)]
pub struct Arguments<'a> {
    caller: *mut qjs::JSContext,
    this: &'a JSValue,
    values: &'a [JSValue],
}

impl<'a> Arguments<'a> {
    pub fn len(self) -> usize {
        self.values.len()
    }

    /// The context of the script that made the call.
    pub fn caller(self) -> Option<Ctx> {
        // SAFETY: it is running.
        std::ptr::NonNull::new(self.caller).map(|ctx| unsafe { Ctx::from_raw(ctx) })
    }

    pub fn this(self, ctx: &Ctx) -> Value {
        // SAFETY: the caller keeps it alive during the call.
        unsafe { values::borrow(ctx, *self.this) }
    }

    /// An argument, or undefined.
    pub fn get(self, ctx: &Ctx, index: usize) -> Value {
        // SAFETY: the caller keeps it alive during the call.
        unsafe { values::borrow(ctx, self.values.get(index).copied().unwrap_or(qjs::JS_UNDEFINED)) }
    }

    /// An argument that is already a number, at no cost in reference counting.
    #[inline]
    pub fn number(self, index: usize) -> Option<f64> {
        let raw = *self.values.get(index)?;
        // SAFETY: each payload is read only under its own tag.
        unsafe {
            match qjs::JS_VALUE_GET_NORM_TAG(raw) {
                qjs::JS_TAG_INT => Some(qjs::JS_VALUE_GET_INT(raw).into()),
                qjs::JS_TAG_FLOAT64 => Some(qjs::JS_VALUE_GET_FLOAT64(raw)),
                _ => None,
            }
        }
    }

    pub(super) fn raw_this(self) -> &'a JSValue {
        self.this
    }
}

/// `body` must not panic: there is C on the stack beneath it, so the process would abort.
pub fn new<F: Fn(Arguments) -> Result<Value> + 'static>(
    ctx: &Ctx,
    name: &str,
    length: usize,
    body: F,
) -> Result<Value> {
    unsafe extern "C" fn call<F: Fn(Arguments) -> Result<Value>>(
        ctx: *mut qjs::JSContext,
        this: JSValue,
        count: c_int,
        arguments: *mut JSValue,
        _: c_int,
        body: *mut c_void,
    ) -> JSValue {
        // SAFETY: `body` is the box made below, and the engine passes `count` live arguments.
        unsafe {
            let values = if count > 0 { std::slice::from_raw_parts(arguments, count as usize) } else { &[] };
            hand_over(ctx, (*body.cast::<F>())(Arguments { caller: ctx, this: &this, values }))
                .unwrap_or(qjs::JS_EXCEPTION)
        }
    }

    unsafe extern "C" fn free<F>(body: *mut c_void) {
        // SAFETY: the engine calls this once, with the box made below.
        drop(unsafe { Box::from_raw(body.cast::<F>()) });
    }

    let (name, body) = (CString::new(name)?, Box::into_raw(Box::new(body)).cast());
    // SAFETY: the engine copies the name, and owns the box from here on.
    unsafe {
        let raw_ctx = ctx.as_raw().as_ptr();
        values::adopt(
            ctx,
            qjs::JS_NewCClosure(raw_ctx, Some(call::<F>), name.as_ptr(), Some(free::<F>), length as _, 0, body),
        )
    }
}

/// Gives a result to the engine. `None` means that an exception is pending.
///
/// # Safety
///
/// `ctx` must be alive.
pub(super) unsafe fn hand_over(ctx: *mut qjs::JSContext, result: Result<Value>) -> Option<JSValue> {
    match result {
        Ok(value) => return Some(values::share(&value)),
        Err(rquickjs::Error::Exception) => {}
        Err(failed_conversion) => {
            let message = CString::new(failed_conversion.to_string()).unwrap_or_default();
            // SAFETY: the format takes exactly one C string.
            unsafe { qjs::JS_ThrowTypeError(ctx, c"%s".as_ptr(), message.as_ptr()) };
        }
    }
    None
}
