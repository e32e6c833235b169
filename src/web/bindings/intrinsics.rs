//! The built-ins that bindings use, captured before any script can replace them.
//!
//! <https://tc39.es/ecma262/#sec-well-known-intrinsic-objects>

use rquickjs::function::{Constructor, Rest};

use super::realm::Realm;
use crate::web::engine::{self, Ctx, Object, Result, Value};

/// Property paths from the global object.
const INTRINSIC_PATHS: &str = "Array BigInt Date DOMException JSON Map Math Number Object Promise RegExp Set String \
    Symbol WeakMap WeakRef parseFloat parseInt \
    Error EvalError RangeError ReferenceError SyntaxError TypeError URIError \
    DataView BigInt64Array BigUint64Array Float16Array Float32Array Float64Array Int8Array Int16Array Int32Array \
    Uint8Array Uint8ClampedArray Uint16Array Uint32Array \
    BigInt.prototype.valueOf Boolean.prototype.valueOf Date.prototype.valueOf Number.prototype.valueOf \
    String.prototype.valueOf Map.prototype.entries Map.prototype.set Set.prototype.values Set.prototype.add \
    Date.parse Object.freeze RegExp.prototype.exec WeakRef.prototype.deref";

/// Returns an object with no prototype that maps each of `INTRINSIC_PATHS` to its value in `ctx`.
pub(super) fn capture_intrinsics(ctx: &Ctx) -> Result<Object> {
    let intrinsics = Object::new(ctx.clone())?;
    intrinsics.set_prototype(None)?;
    for path in INTRINSIC_PATHS.split_ascii_whitespace() {
        // QuickJS gives `DOMException` only to a runtime's first context.
        let mut value = Some(ctx.globals());
        for name in path.split('.') {
            value = value.map_or(Ok(None), |object| object.get(name))?;
        }
        intrinsics.set(path, value)?;
    }
    Ok(intrinsics)
}

impl Realm {
    /// `new name(...arguments)`, with the realm's original constructor.
    pub fn new_built_in(&self, name: &str, arguments: Vec<Value>) -> Result<Object> {
        self.intrinsics.get::<_, Constructor>(name)?.construct((Rest(arguments),))
    }

    /// Calls the original function at `path`, which must be one of `INTRINSIC_PATHS`.
    pub fn call_intrinsic(&self, path: &str, this: &Value, arguments: &[Value]) -> Result<Value> {
        engine::call(&self.intrinsics.get(path)?, this, arguments)
    }
}
