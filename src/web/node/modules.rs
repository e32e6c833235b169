//! Starting a program, and loading its CommonJS and ES modules. Both kinds are read there and then.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use super::files::{Folder, ROOT};
use super::{call_lib, process};
use crate::text_file;
use crate::trace::{Kind, TaskSource};
use crate::web::bindings::{Interface, Realm, ToJs};
use crate::web::engine::{self, ModuleHost, Result, ScriptText, Thrown, Value};
use crate::web::events::{report_exception, run_script};
use crate::web::loading::record_script_failure;

/// The engine's name for a module that `require` gives begins with this.
const REQUIRED: &str = "node:";

macro_rules! library {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("lib/", $name, ".js")))),*] };
}

const LIBRARY: [(&str, &str); 13] = library![
    "boot",
    "buffer",
    "crypto",
    "dns",
    "events",
    "fs",
    "loader",
    "path",
    "perf_hooks",
    "process",
    "timers",
    "util",
    "worker_threads"
];

#[derive(Default)]
struct Modules(RefCell<Weak<Realm>>);

/// Whether the static imports of a program's or a worker's main module are being resolved.
#[derive(Default)]
struct IsLinkingMain(Cell<bool>);

pub fn install(binding: &Interface) -> Result<()> {
    binding
        .method("library", 1, |call| compile_library(call, &call.string(0)?))?
        .method("isModule", 1, |call| {
            Ok(script_at(call, &call.string(0)?).is_some_and(|script| is_module(call, &script)))
        })?
        .method("isFile", 1, |call| Ok(Folder::of(call).stat(&call.string(0)?).is_ok_and(|it| !it.is_directory)))?
        .method("text", 1, |call| Ok(script_at(call, &call.string(0)?).map(|script| script.text().to_owned())))?
        .method("compile", 2, |call| {
            let path = call.string(0)?;
            let mut script = ScriptText::whole(Folder::relative(&path).unwrap_or(&path), call.string(1)?);
            // A `#!` line is allowed only at the very start, and this goes inside a function.
            script.range.start =
                if script.text().starts_with("#!") { script.text().find('\n').unwrap_or(script.range.end) } else { 0 };
            call.engine.evaluate_within(
                &call.ctx,
                ["(function (exports, require, module, __filename, __dirname) {", "\n})"],
                &script,
            )
        })?;
    Ok(())
}

/// The globals that the library uses. It gets the originals, since a program may replace them.
const LIBRARY_INTRINSICS: &str = "Array, BigInt, Date, Error, JSON, Map, Math, Number, Object, Promise, RangeError, \
    Set, String, Symbol, TextDecoder, TextEncoder, TypeError, URL, Uint8Array, WeakMap";

fn compile_library(realm: &Realm, name: &str) -> Result<Value> {
    let (_, text) = LIBRARY.iter().find(|(other, _)| *other == name).ok_or(rquickjs::Error::Unknown)?;
    let source = format!("({{ {LIBRARY_INTRINSICS} }}) => function (module, require, binding) {{{text}\n}}");
    let bind_intrinsics = realm.engine.evaluate_glue(&realm.ctx, &source)?;
    engine::call(&bind_intrinsics, &realm.undefined(), &[realm.intrinsics.clone().into()])
}

pub fn boot(realm: &Rc<Realm>, binding: &Interface) -> Result<()> {
    let modules = realm.shared.get::<Modules>();
    modules.0.replace(Rc::downgrade(realm));
    realm.engine.attach_module_host(Rc::<Modules>::downgrade(&modules));
    let arguments = [realm.undefined(), realm.undefined(), binding.object.clone().into()];
    engine::call(&compile_library(realm, "boot")?, &realm.undefined(), &arguments).map(drop)
}

pub fn script_at(realm: &Realm, path: &str) -> Option<ScriptText> {
    Some(ScriptText::whole(Folder::relative(path)?, text_file::decode_source(&Folder::of(realm).read(path).ok()?)))
}

fn is_module(realm: &Realm, script: &ScriptText) -> bool {
    match script.file.rsplit('.').next().unwrap_or_default().to_ascii_lowercase().as_str() {
        "mjs" => true,
        "cjs" | "json" => false,
        _ => realm.engine.looks_like_a_module(script.text()),
    }
}

pub fn queue_main(realm: &Rc<Realm>, main: ScriptText) {
    let label = realm.engine.label_of_main(&main);
    let (event_loop, realm) = (&realm.event_loop, realm.clone());
    event_loop.queue_task(TaskSource::Process, label, move |event_loop| {
        let arguments = [format!("{ROOT}/{}", main.file), main.text().into()];
        if is_module(&realm, &main) {
            return event_loop
                .queue_microtask(label, move |_| _ = run_script(&realm, || run_module(&realm, &main.file)));
        }
        run_script(&realm, || call_lib(&realm, "runMain", &Vec::from(arguments).to_js(&realm)?.get::<Vec<Value>>()?));
    });
}

fn run_module(realm: &Rc<Realm>, name: &str) -> Result<Value> {
    let report = realm.function("report", |call| {
        let (value, frames) = (call.arg(0), call.engine.error_frames(&call.arg(0)).unwrap_or_default());
        process::forget_rejections_with(call, &value);
        Ok(report_exception(call, Thrown { value, frames }))
    })?;
    let is_linking = realm.shared.get::<IsLinkingMain>();
    is_linking.0.set(true);
    let promise = realm.engine.evaluate_module(name);
    is_linking.0.set(false);
    let promise = promise?;
    call_lib(realm, "awaitMain", std::slice::from_ref(&promise))?;
    realm.engine.upon_rejection(&promise, &report)
}

impl Modules {
    fn realm(&self) -> Result<Rc<Realm>> {
        self.0.borrow().upgrade().ok_or(rquickjs::Error::Unknown)
    }

    fn resolve_specifier(&self, base: &str, specifier: &str) -> Result<String> {
        let realm = self.realm()?;
        let found = engine::to_string(&call_lib(
            &realm,
            "resolveImport",
            &[specifier.to_js(&realm)?, format!("{ROOT}/{base}").to_js(&realm)?],
        )?)?;
        let module = script_at(&realm, &found).filter(|script| is_module(&realm, script));
        Ok(module.map_or_else(|| format!("{REQUIRED}{found}"), |script| script.file.to_string()))
    }
}

impl ModuleHost for Modules {
    fn resolve(&self, base: &str, specifier: &str) -> Result<String> {
        let realm = self.realm()?;
        let name = self.resolve_specifier(base, specifier);
        if name.is_err() && realm.shared.get::<IsLinkingMain>().0.get() {
            record_script_failure(&realm);
        }
        name
    }

    fn source(&self, name: &str) -> Option<(ScriptText, String)> {
        let mut url = url::Url::parse("file:///").ok()?;
        url.path_segments_mut().ok()?.clear().extend(ROOT.split('/').skip(1).chain(name.split('/')));
        Some((script_at(&*self.realm().ok()?, &format!("{ROOT}/{name}"))?, url.into()))
    }

    fn facade(&self, name: &str) -> Option<Result<(Vec<String>, Value)>> {
        let (name, realm) = (name.strip_prefix(REQUIRED)?, self.realm().ok()?);
        let facade = || {
            let parts: Vec<Value> = call_lib(&realm, "facade", &[name.to_js(&realm)?])?.get()?;
            Ok((parts[0].get()?, parts[1].clone()))
        };
        Some(facade())
    }

    fn import(&self, base: &str, specifier: &str, token: Value) {
        let Ok(realm) = self.realm() else { return };
        let (name, label) = (
            self.resolve_specifier(base, specifier).map_err(|error| realm.reason(error)),
            realm.engine.named(Kind::Load, specifier),
        );
        realm.event_loop.clone().queue_task(TaskSource::Poll, label, move |event_loop| {
            event_loop.run_callback(|| {
                let promise =
                    name.and_then(|name| realm.engine.evaluate_module(&name).map_err(|error| realm.reason(error)));
                let failure = promise.as_ref().ok().and_then(|it| it.as_promise()?.result::<Value>()?.err());
                failure.into_iter().for_each(|error| process::forget_rejections_with(&realm, &realm.reason(error)));
                realm.engine.finish_import(&token, promise);
            });
        });
    }
}
