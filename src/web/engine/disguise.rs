//! Keeps the marks out of a script's sight, and gives errors the `stack` that V8 would.

use std::rc::Rc;

use rquickjs::IntoJs;

use super::scripts::format_frames;
use super::values::{self, Ctx, Object, Property, Result, Value};
use super::{Engine, function, marks};

impl Engine {
    pub(super) fn disguise(self: &Rc<Self>, ctx: &Ctx) -> Result<()> {
        let prototype_of = |name| ctx.globals().get::<_, Object>(name)?.get::<_, Object>("prototype");

        self.install_backtrace_hook(ctx)?;
        self.register_promise_methods(ctx)?;

        let functions = prototype_of("Function")?;
        let original: Value = functions.get("toString")?;
        // Held by the engine: the collector cannot see what a Rust closure holds.
        let (engine, index) = (Rc::downgrade(self), self.keep(original));
        let to_string = function::new(ctx, "toString", 0, move |arguments| {
            let engine = engine.upgrade().ok_or(rquickjs::Error::Unknown)?;
            let original = engine.kept.borrow()[index].clone();
            let text = values::call(&original, &arguments.this(&engine.ctx), &[])?;
            marks::remove(&values::to_string(&text)?).into_js(&engine.ctx)
        })?;
        functions.set("toString", to_string)?;

        let errors = prototype_of("Error")?;
        let Some(Property::Accessor { getter, setter }) = values::own_property(&errors, &"stack".into_js(ctx)?)? else {
            return Ok(());
        };
        self.stack_getter.get_or_init(|| getter);
        let engine = Rc::downgrade(self);
        let getter = function::new(ctx, "get stack", 0, move |arguments| {
            let engine = engine.upgrade().ok_or(rquickjs::Error::Unknown)?;
            engine.stack_of(&arguments.this(&engine.ctx))
        })?;
        replace_accessor(errors, "stack", getter, setter)
    }

    pub(super) fn keep(&self, value: Value) -> usize {
        self.kept.borrow_mut().push(value);
        self.kept.borrow().len() - 1
    }

    fn stack_of(&self, error: &Value) -> Result<Value> {
        let Some(getter) = self.stack_getter.get() else { return Ok(Value::new_undefined(self.ctx.clone())) };
        let backtrace = values::call(getter, error, &[])?;
        let text = backtrace.as_string().map(|text| text.to_string_lossy()).transpose()?;
        // Anything else came from the script's own `Error.prepareStackTrace`.
        if !text.is_some_and(|text| text.is_empty() || text.starts_with("    at ")) {
            return Ok(backtrace);
        }
        (values::to_string(error)? + &format_frames(&self.frames_of(&backtrace))).into_js(&self.ctx)
    }
}

/// Replaces the functions of the accessor property `name`, and keeps its attributes.
pub(super) fn replace_accessor(object: Object, name: &str, getter: Value, setter: Value) -> Result<()> {
    let ctx = object.ctx().clone();
    let descriptor = Object::new(ctx.clone())?;
    descriptor.set("get", getter)?;
    descriptor.set("set", setter)?;
    let define: Value = ctx.globals().get::<_, Object>("Object")?.get("defineProperty")?;
    values::call(&define, &define, &[object.into_value(), name.into_js(&ctx)?, descriptor.into_value()]).map(drop)
}
