//! The sizes of a native call's operands and result. Reading them runs no script.

use rquickjs::qjs;

use super::function::Arguments;
use super::values::{self, Ctx, Property, Value};

/// Sizes are `f64`, since cost models multiply them by fractional rates.
pub struct Operands<'a> {
    ctx: &'a Ctx,
    arguments: Arguments<'a>,
    result: Option<&'a Value>,
    allocated_bytes: usize,
    /// What the model captured before the call.
    pub(super) captured: Vec<Value>,
}

impl<'a> Operands<'a> {
    pub(super) fn new(ctx: &'a Ctx, arguments: Arguments<'a>) -> Self {
        Self { ctx, arguments, result: None, allocated_bytes: 0, captured: Vec::new() }
    }

    pub(super) fn set_result(&mut self, result: &'a Value, allocated_bytes: usize) {
        self.result = Some(result);
        self.allocated_bytes = allocated_bytes;
    }

    /// The size of the large blocks that the call allocated.
    pub fn allocated_bytes(&self) -> f64 {
        self.allocated_bytes as f64
    }

    pub fn this_length(&self) -> f64 {
        measure_length(&self.arguments.this(self.ctx))
    }

    pub fn argument_length(&self, index: usize) -> f64 {
        measure_length(&self.arguments.get(self.ctx, index))
    }

    /// The sum over all arguments.
    pub fn arguments_length(&self) -> f64 {
        (0..self.arguments.len()).map(|index| self.argument_length(index)).sum()
    }

    pub fn result_length(&self) -> f64 {
        self.result.map_or(0.0, measure_length)
    }

    pub(super) fn max_input_length(&self) -> f64 {
        self.this_length().max(self.argument_length(0))
    }

    pub fn argument(&self, index: usize) -> Value {
        self.arguments.get(self.ctx, index)
    }

    /// The argument at `index`, if it is already a number.
    pub fn argument_number(&self, index: usize) -> Option<f64> {
        self.arguments.number(index)
    }

    pub fn this(&self) -> Value {
        self.arguments.this(self.ctx)
    }

    pub fn result(&self) -> Option<&Value> {
        self.result
    }
}

/// The characters of a string, the elements of an array, or the bytes of a buffer or typed array. Otherwise zero.
pub fn measure_length(value: &Value) -> f64 {
    let ctx = value.ctx().as_raw().as_ptr();
    let raw = value.as_raw();
    // SAFETY: the handle keeps the value alive. The length of a string or an array is not an accessor.
    unsafe {
        if qjs::JS_IsString(raw) || qjs::JS_IsArray(raw) {
            let mut length = 0;
            qjs::JS_GetLength(ctx, raw, &mut length);
            return length as f64;
        }
    }
    measure_binary_data(value).map_or(0.0, |size| size.byte_length as f64)
}

pub struct BinarySize {
    pub byte_length: usize,
    pub element_size: usize,
}

/// The size of a typed array or an `ArrayBuffer`, unless it is detached.
pub fn measure_binary_data(value: &Value) -> Option<BinarySize> {
    let ctx = value.ctx();
    let raw_ctx = ctx.as_raw().as_ptr();
    let raw = value.as_raw();
    let mut byte_length = 0;
    let mut element_size = 1;
    // SAFETY: the handle keeps the value alive, its class is checked first, and a returned buffer is adopted.
    let is_attached = unsafe {
        if qjs::JS_GetTypedArrayType(raw) >= 0 {
            let buffer =
                qjs::JS_GetTypedArrayBuffer(raw_ctx, raw, std::ptr::null_mut(), &mut byte_length, &mut element_size);
            values::adopt(ctx, buffer).is_ok()
        } else if qjs::JS_IsArrayBuffer(raw) {
            !qjs::JS_GetArrayBuffer(raw_ctx, &mut byte_length, raw).is_null()
        } else {
            return None;
        }
    };
    if !is_attached {
        ctx.catch();
        return None;
    }
    Some(BinarySize { byte_length: byte_length as usize, element_size: element_size as usize })
}

/// The own data property `key` of `value`. A proxy has none here, since asking it would run a trap.
pub fn read_data_property(value: &Value, key: impl rquickjs::IntoJs<'static>) -> Option<Value> {
    let object = value.as_object().filter(|_| !value.is_proxy())?;
    match values::own_property(object, &key.into_js(value.ctx()).ok()?).ok()?? {
        Property::Data(value) => Some(value),
        Property::Accessor { .. } => None,
    }
}
