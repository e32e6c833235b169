//! Compiles and runs source text, and catches what it throws.

use std::ffi::CString;

use oxc::span::SourceType;
use rquickjs::qjs;

use super::Engine;
use super::backtraces::parse_frame;
use super::marks::{self, Marked};
use super::sources::ScriptText;
use super::values::{self, Ctx, Result, Value};
use crate::trace::{Position, Site, SiteId};

/// The pass that marks lines has no limit on nesting. Text up to this long cannot nest deeply enough
/// to overflow the stack; longer text is tried on the engine, which has a limit, first.
const SURELY_SHALLOW: usize = 48 << 10;
/// Asks QuickJS for the backtrace of the latest throw, which it keeps even for values that are not errors.
const TAKE_BACKTRACE: i32 = 2;

pub struct Thrown {
    pub value: Value,
    /// Where it was thrown from, innermost first, with each function's name.
    pub frames: Vec<(String, Position)>,
}

impl Engine {
    /// Runs a classic script.
    pub fn evaluate(&self, ctx: &Ctx, script: &ScriptText) -> Result<Value> {
        self.forget_backtrace();
        evaluate(ctx, &script.file, self.prepare(ctx, script, SourceType::cjs()), qjs::JS_EVAL_TYPE_GLOBAL)
    }

    /// Evaluates `script` as the body of what `opening` and `closing` put around it.
    pub fn evaluate_within(&self, ctx: &Ctx, [opening, closing]: [&str; 2], script: &ScriptText) -> Result<Value> {
        let text = [opening, &self.prepare(ctx, script, SourceType::cjs()), closing].concat();
        self.sources.borrow_mut().note_opening(&script.file, opening);
        evaluate(ctx, &script.file, text, qjs::JS_EVAL_TYPE_GLOBAL)
    }

    /// Makes the page's own file known before any script in it has run.
    pub fn set_page_source(&self, page: ScriptText) {
        self.page_source.replace(Some(page));
    }

    /// An attribute's script, placed in the page's file if it stands there just once.
    pub fn find_in_sources<'a>(&self, text: &'a str) -> std::result::Result<ScriptText, &'a str> {
        let page = self.page_source.borrow().clone().ok_or(text)?;
        let quoted = |&(at, _): &(usize, _)| page.file_text[..at].ends_with(['"', '\'', '=']);
        let places: Vec<_> = page.file_text.match_indices(text).filter(quoted).map(|(at, _)| at).take(2).collect();
        let [start] = places[..] else { return Err(text) };
        Ok(ScriptText { range: start..start + text.len(), ..page })
    }

    /// Runs the product's own glue.
    pub fn evaluate_glue(&self, ctx: &Ctx, text: &str) -> Result<Value> {
        evaluate(ctx, "(built in)", text.into(), qjs::JS_EVAL_TYPE_GLOBAL | qjs::JS_EVAL_FLAG_STRICT)
    }

    pub(super) fn prepare(&self, ctx: &Ctx, script: &ScriptText, source_type: SourceType) -> String {
        let text = script.text();
        let marked = match self.is_shallow(ctx, text, source_type) {
            true => marks::add(text, source_type),
            false => Marked { text: text.into(), ..Marked::default() },
        };
        self.event_loop.trace().add_file(script.file.clone(), script.file_text.clone());
        self.sources.borrow_mut().add(script, marked)
    }

    pub(super) fn is_shallow(&self, ctx: &Ctx, text: &str, source_type: SourceType) -> bool {
        let kind = if source_type.is_module() { qjs::JS_EVAL_TYPE_MODULE } else { qjs::JS_EVAL_TYPE_GLOBAL };
        text.len() <= SURELY_SHALLOW
            || evaluate(ctx, "(trial)", text.into(), kind | qjs::JS_EVAL_FLAG_COMPILE_ONLY).is_ok()
            || {
                // A module that parses fails next on its imports, which are not loaded yet.
                let name = self.catch().value.into_object().and_then(|error| error.get::<_, String>("name").ok());
                name.as_deref() == Some("ReferenceError")
            }
    }

    /// Takes the pending exception.
    pub fn catch(&self) -> Thrown {
        let value = self.ctx.catch();
        let thrown_from = self.take_backtrace();
        let frames = self.error_frames(&value).unwrap_or_else(|| self.frames_of(&thrown_from));
        Thrown { value, frames }
    }

    /// The line that has just thrown inside a promise job or async function, or else the running line.
    pub fn throw_site(&self) -> SiteId {
        self.site_of(&self.frames_of(&self.take_backtrace()))
    }

    /// The innermost of `frames`, or else the running line.
    pub fn site_of(&self, frames: &[(String, Position)]) -> SiteId {
        let site = frames.first().map(|(name, at)| Site { name: name.as_str().into(), position: Some(at.clone()) });
        site.map_or_else(|| self.current_site(), |site| self.event_loop.trace().intern(site))
    }

    /// Where an error was made.
    pub fn error_frames(&self, error: &Value) -> Option<Vec<(String, Position)>> {
        let getter = self.stack_getter.get().filter(|_| error.is_error())?;
        let backtrace = values::call(getter, error, &[]).inspect_err(|_| drop(self.ctx.catch())).ok()?;
        Some(self.frames_of(&backtrace)).filter(|frames| !frames.is_empty())
    }

    pub(super) fn frames_of(&self, backtrace: &Value) -> Vec<(String, Position)> {
        let text = backtrace.as_string().and_then(|text| text.to_string_lossy().ok()).unwrap_or_default();
        text.lines().filter_map(parse_frame).collect()
    }

    /// Call before running script, so that an earlier throw is not mistaken for its own.
    pub(super) fn forget_backtrace(&self) {
        self.take_backtrace();
    }

    fn take_backtrace(&self) -> Value {
        let mut backtrace = qjs::JS_UNDEFINED;
        // SAFETY: this command takes a context and a place for a value, whose reference it gives up.
        unsafe {
            qjs::js_std_cmd(TAKE_BACKTRACE, self.ctx.as_raw().as_ptr(), &raw mut backtrace);
            Value::from_raw(self.ctx.clone(), backtrace)
        }
    }
}

/// Whether a file is the product's own glue, which the user is not shown.
pub(super) fn is_built_in(file: &str) -> bool {
    file == "(built in)" || file.starts_with("node:")
}

pub(super) fn evaluate(ctx: &Ctx, file: &str, mut text: String, flags: u32) -> Result<Value> {
    let (file, len) = (CString::new(file)?, text.len());
    text.push('\0');
    // SAFETY: the text has the terminator that the engine needs, just past `len`.
    unsafe {
        values::adopt(
            ctx,
            qjs::JS_Eval(ctx.as_raw().as_ptr(), text.as_ptr().cast(), len as _, file.as_ptr(), flags as _),
        )
    }
}

/// A stack as V8 writes it, one frame a line, each after a line break.
pub fn format_frames(frames: &[(String, Position)]) -> String {
    let line = |(name, at): &(String, Position)| match name.as_str() {
        "" => format!("\n    at {at}"),
        name => format!("\n    at {name} ({at})"),
    };
    frames.iter().map(line).collect()
}
