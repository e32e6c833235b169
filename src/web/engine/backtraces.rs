//! Builds each error's backtrace and message, through the engine's `Error.prepareStackTrace` hook.
//!
//! The hook is the only code that runs while both the error and the frame that threw it are available.

use std::fmt::Write;
use std::rc::Rc;

use rquickjs::IntoJs;

use super::layout::CallSite;
use super::scripts::is_built_in;
use super::values::{self, Ctx, Object, Property, Result, Value};
use super::{Engine, function, messages};
use crate::trace::{Position, Site};

const HOOK_PROPERTY: &str = "prepareStackTrace";

impl Engine {
    /// Installs the hook, and gives scripts an `Error.prepareStackTrace` of their own that the hook defers to.
    pub(super) fn install_backtrace_hook(self: &Rc<Self>, ctx: &Ctx) -> Result<()> {
        let script_hook_index = self.keep(Value::new_undefined(ctx.clone()));
        let create_function = |name, body: fn(&Self, function::Arguments, usize) -> Result<Value>| {
            let engine = Rc::downgrade(self);
            function::new(ctx, name, 0, move |arguments| {
                body(&*engine.upgrade().ok_or(rquickjs::Error::Unknown)?, arguments, script_hook_index)
            })
        };
        let constructor: Object = ctx.globals().get("Error")?;
        constructor.set(HOOK_PROPERTY, create_function(HOOK_PROPERTY, Self::prepare_backtrace)?)?;

        let getter =
            create_function("get prepareStackTrace", |engine, _, index| Ok(engine.kept.borrow()[index].clone()))?;
        let setter = create_function("set prepareStackTrace", |engine, arguments, index| {
            let previous = std::mem::replace(&mut engine.kept.borrow_mut()[index], arguments.get(&engine.ctx, 0));
            Ok(previous)
        })?;
        super::disguise::replace_accessor(constructor, HOOK_PROPERTY, getter, setter)
    }

    fn prepare_backtrace(&self, arguments: function::Arguments, script_hook_index: usize) -> Result<Value> {
        let error = arguments.get(&self.ctx, 0);
        let call_sites = arguments.get(&self.ctx, 1);
        self.rewrite_engine_message(&error)?;
        let script_hook = self.kept.borrow()[script_hook_index].clone();
        if script_hook.is_function() {
            return values::call(&script_hook, &arguments.this(&self.ctx), &[error, call_sites]);
        }

        let internals = self.internals.get();
        let mut frames = internals.frames();
        let mut backtrace = String::new();
        for call_site in call_sites.get::<Vec<Value>>()? {
            // SAFETY: scripts cannot reach this hook, and the engine passes it call site objects only.
            let call_site = unsafe { CallSite::from_object(&call_site) };
            if call_site.is_native {
                continue;
            }
            // SAFETY: the call site object keeps both values alive.
            let [file, name] = [call_site.file, call_site.name].map(|raw| unsafe { values::borrow(&self.ctx, raw) });
            let site = if call_site.is_syntax_error() {
                let file = values::to_string(&file)?;
                let (line, column) = call_site.position();
                let position = (!is_built_in(&file)).then(|| self.sources.borrow().position(&file, line, column));
                Site { name: "".into(), position }
            } else {
                let point = frames.find(|point| call_site.is_at(point));
                point.map_or_default(|point| self.event_loop.trace().site(self.site(point)))
            };
            let Some(position) = &site.position else { continue };
            let name = if name.is_string() {
                values::to_string(&name)?
            } else {
                site.proper_name().unwrap_or_default().into()
            };
            let name = if name.is_empty() { "<anonymous>" } else { &name };
            _ = writeln!(backtrace, "    at {name} ({position})");
        }
        backtrace.into_js(&self.ctx)
    }

    /// Rewrites the message of `error`, if the interpreter threw it. A constructor would have a native frame.
    fn rewrite_engine_message(&self, error: &Value) -> Result<()> {
        let Some(point) = self.internals.get().compiled_caller() else { return Ok(()) };
        let Some(error) = error.as_object().filter(|_| error.is_error()) else { return Ok(()) };
        let Some(Property::Data(message)) = values::own_property(error, &"message".into_js(&self.ctx)?)? else {
            return Ok(());
        };
        if message.is_string()
            && let Some(message) = messages::rewrite_message(&values::to_string(&message)?, || self.find_callee(point))
        {
            error.set("message", message)?;
        }
        Ok(())
    }
}

/// Parses one line of a backtrace into its function's name and its position.
pub fn parse_frame(line: &str) -> Option<(String, Position)> {
    let (name, location) = line.strip_prefix("    at ")?.strip_suffix(')')?.split_once(" (")?;
    let mut parts = location.rsplitn(3, ':');
    let column = parts.next()?.parse().ok()?;
    let line = parts.next()?.parse().ok()?;
    let name = if name.starts_with('<') { "" } else { name };
    Some((name.into(), Position { file: parts.next()?.into(), line, column }))
}
