//! ES modules. The host loads a whole graph first, so the engine's synchronous loader never waits.

use std::ffi::{CStr, CString, c_char, c_void};
use std::ptr;
use std::rc::Weak;

use oxc::allocator::Allocator;
use oxc::parser::{ParseOptions, Parser};
use oxc::span::SourceType;
use rquickjs::qjs::{self, JSContext, JSValue};

use super::Engine;
use super::scripts::evaluate;
use super::sources::ScriptText;
use super::values::{self, Object, Result, Value};

/// A module's name is its file's. Those inside a page add `\u{1}` and a number. No method may panic.
pub trait ModuleHost {
    /// The name of what `specifier` means in the file `base`. It throws if there is none.
    fn resolve(&self, base: &str, specifier: &str) -> Result<String>;

    /// A loaded module's text and URL.
    fn source(&self, name: &str) -> Option<(ScriptText, String)>;

    /// For a module that is not an ES module: the names that it exports, and a function that gives its object.
    fn facade(&self, _name: &str) -> Option<Result<(Vec<String>, Value)>> {
        None
    }

    /// `import()` was called. The host must pass `token` to [`Engine::finish_import`].
    fn import(&self, base: &str, specifier: &str, token: Value);
}

impl Engine {
    pub fn attach_module_host(&self, host: Weak<dyn ModuleHost>) {
        self.module_host.get_or_init(|| host);
        let engine = ptr::from_ref(self).cast_mut().cast();
        // SAFETY: the engine does not move, and its `drop` takes the hooks away.
        unsafe {
            qjs::JS_SetModuleLoaderFunc(self.runtime, Some(resolve), Some(load), engine);
            qjs::JS_SetDynamicImportFunc(self.runtime, Some(import), engine);
        }
    }

    /// What a module imports, and whether it has syntax that only a module may have.
    pub fn module_requests(&self, text: &str) -> (Vec<String>, bool) {
        if !self.is_shallow(&self.ctx, text, SourceType::mjs()) {
            return (Vec::new(), false);
        }
        let allocator = Allocator::default();
        let options = ParseOptions { build_module_record: true, ..Default::default() };
        let parsed = Parser::new(&allocator, text, SourceType::mjs()).with_options(options).parse();
        let requests = parsed.module_record.iter().flat_map(|record| record.requested_modules.keys());
        (requests.map(|specifier| specifier.to_string()).collect(), parsed.diagnostics.is_empty())
    }

    /// Whether a `.js` file only makes sense as a module.
    pub fn looks_like_a_module(&self, text: &str) -> bool {
        let may_be = ["import", "export", "await"].iter().any(|word| text.contains(word));
        let has_import_line = || text.lines().any(|line| line.starts_with("import ") || line.starts_with("export "));
        may_be && !self.is_classic_script(text) && (self.module_requests(text).1 || has_import_line())
    }

    fn is_classic_script(&self, text: &str) -> bool {
        let flags = qjs::JS_EVAL_TYPE_GLOBAL | qjs::JS_EVAL_FLAG_COMPILE_ONLY;
        evaluate(&self.ctx, "(trial)", text.into(), flags).inspect_err(|_| drop(self.catch())).is_ok()
    }

    /// Runs a loaded module, if it has not run yet. Gives a promise for its namespace.
    pub fn evaluate_module(&self, name: &str) -> Result<Value> {
        let name = CString::new(name)?;
        // SAFETY: the engine only reads the two strings. With no base, `resolve` keeps the name.
        unsafe {
            values::adopt(
                &self.ctx,
                qjs::JS_LoadModule(self.ctx.as_raw().as_ptr(), c"".as_ptr(), name.as_ptr(), qjs::JS_UNDEFINED),
            )
        }
    }

    /// Calls `handler` if `promise` is rejected, without looking up a `then` that a script could replace.
    pub fn upon_rejection(&self, promise: &Value, handler: &Value) -> Result<Value> {
        let ctx = self.ctx.as_raw().as_ptr();
        // SAFETY: the engine only borrows the values.
        unsafe {
            values::adopt(&self.ctx, qjs::JS_PromiseThen(ctx, promise.as_raw(), qjs::JS_UNDEFINED, handler.as_raw()))
        }
    }

    pub fn mark_as_handled(&self, promise: &Value) {
        // SAFETY: the engine only borrows the value.
        unsafe { qjs::JS_PromiseMarkAsHandled(self.ctx.as_raw().as_ptr(), promise.as_raw()) }
    }

    /// Settles an `import()` with the promise from [`Self::evaluate_module`], or with an error.
    pub fn finish_import(&self, token: &Value, outcome: std::result::Result<Value, Value>) {
        let (promise, error) = match &outcome {
            Ok(promise) => (values::share(promise), qjs::JS_UNDEFINED),
            Err(error) => (qjs::JS_EXCEPTION, values::share(error)),
        };
        // SAFETY: the engine takes over the new references.
        unsafe { qjs::JS_FinishDynamicImport(self.ctx.as_raw().as_ptr(), values::share(token), promise, error) };
    }

    fn compile_module(&self, name: &str) -> Result<*mut qjs::JSModuleDef> {
        let host = self.module_host.get().and_then(Weak::upgrade);
        if let Some((names, load)) = host.as_ref().and_then(|host| host.facade(name)).transpose()? {
            let exports: String = names
                .iter()
                .enumerate()
                .map(|(at, name)| format!("const e{at} = all.{name}; export {{ e{at} as {name} }};"))
                .collect();
            return self.compile_with(
                name,
                format!("const all = import.meta.load(); export default all; {exports}"),
                ("load", load),
            );
        }
        let source = host.and_then(|host| host.source(name));
        let missing = || rquickjs::Exception::throw_reference(&self.ctx, &format!("The module {name} is not loaded."));
        let (script, url) = source.ok_or_else(missing)?;
        let text = self.prepare(&self.ctx, &script, SourceType::mjs());
        self.compile_with(name, text, ("url", rquickjs::IntoJs::into_js(url, &self.ctx)?))
    }

    /// `member` is put on its `import.meta`.
    fn compile_with(&self, name: &str, text: String, member: (&str, Value)) -> Result<*mut qjs::JSModuleDef> {
        let module = evaluate(&self.ctx, name, text, qjs::JS_EVAL_TYPE_MODULE | qjs::JS_EVAL_FLAG_COMPILE_ONLY)?;
        // SAFETY: compiling a module gives a pointer to it, which the context keeps alive.
        unsafe {
            let module = qjs::JS_VALUE_GET_PTR(module.as_raw()).cast();
            let meta = values::adopt(&self.ctx, qjs::JS_GetImportMeta(self.ctx.as_raw().as_ptr(), module))?;
            Object::from_value(meta)?.set(member.0, member.1).map(|()| module)
        }
    }
}

/// # Safety
///
/// `text` must be null or a C string.
unsafe fn read(text: *const c_char) -> String {
    // SAFETY: as the caller promises.
    if text.is_null() { String::new() } else { unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned() }
}

unsafe extern "C" fn resolve(
    ctx: *mut JSContext,
    base: *const c_char,
    specifier: *const c_char,
    engine: *mut c_void,
) -> *mut c_char {
    // SAFETY: the hook is set only while the engine lives, and the result comes from its allocator.
    unsafe {
        let (base, specifier) = (read(base), read(specifier));
        let name = match (*engine.cast::<Engine>()).module_host.get().and_then(Weak::upgrade) {
            Some(host) if !base.is_empty() && base != "(trial)" => host.resolve(&base, &specifier),
            // A trial's imports must not load, so they get a name that no module has.
            _ if !base.is_empty() => Ok("\u{1}".into()),
            _ => Ok(specifier),
        };
        name.map_or(ptr::null_mut(), |name| qjs::js_strndup(ctx, name.as_ptr().cast(), name.len() as _))
    }
}

unsafe extern "C" fn load(_: *mut JSContext, name: *const c_char, engine: *mut c_void) -> *mut qjs::JSModuleDef {
    // SAFETY: the hook is set only while the engine lives.
    unsafe { (*engine.cast::<Engine>()).compile_module(&read(name)).unwrap_or(ptr::null_mut()) }
}

unsafe extern "C" fn import(
    _: *mut JSContext,
    base: *const c_char,
    specifier: *const c_char,
    token: JSValue,
    _: JSValue,
    engine: *mut c_void,
) {
    // SAFETY: the hook is set only while the engine lives, and is given the token to own.
    unsafe {
        let engine = &*engine.cast::<Engine>();
        let token = Value::from_raw(engine.ctx.clone(), token);
        if let Some(host) = engine.module_host.get().and_then(Weak::upgrade) {
            host.import(&read(base), &read(specifier), token);
        }
    }
}
