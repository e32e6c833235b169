//! Fetches a module and all that it imports, and then has it run.
//!
//! <https://html.spec.whatwg.org/multipage/webappapis.html#fetching-scripts>

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

use rustc_hash::{FxHashMap, FxHashSet};
use url::Url;

use super::messages::{Request, RequestMode, Response};
use super::requests::{fetch_part, record_script_failure, resolve_url};
use super::script_source::decode_strict_script;
use super::site::name_of;
use crate::trace::{Kind, TaskSource};
use crate::web::bindings::Realm;
use crate::web::engine::{ModuleHost, Object, Result, ScriptText, Thrown, Value};
use crate::web::events::rejections::forget_rejections_with;
use crate::web::events::{report_exception, run_script};

type Waiter = Box<dyn FnOnce()>;

type Finish = Box<dyn FnOnce(bool)>;

enum Module {
    Fetching(Vec<Waiter>),
    Failed,
    Loaded { script: ScriptText, requests: Vec<String> },
}

#[derive(Default)]
struct ModuleMap {
    realm: RefCell<Weak<Realm>>,
    modules: RefCell<FxHashMap<String, Module>>,
    urls: RefCell<FxHashMap<String, Url>>,
    import_map: RefCell<BTreeMap<String, Url>>,
}

/// One walk over a module graph.
struct Walk {
    realm: Rc<Realm>,
    seen: RefCell<FxHashSet<String>>,
    failed: Cell<bool>,
    /// A failure of `import()` only rejects its promise. Any other shows in the exit code.
    is_dynamic: bool,
    finish: Cell<Option<Finish>>,
}

impl Walk {
    fn record_failure(&self) {
        if !self.is_dynamic {
            record_script_failure(&self.realm);
        }
    }
}

/// Each fetch under way holds the walk, so it is over when the last lets go.
impl Drop for Walk {
    fn drop(&mut self) {
        if let Some(finish) = self.finish.take().filter(|_| self.realm.event_loop.halted().is_none()) {
            finish(!self.failed.get());
        }
    }
}

pub fn install(realm: &Rc<Realm>) {
    let map = realm.shared.get::<ModuleMap>();
    map.realm.replace(Rc::downgrade(realm));
    realm.engine.attach_module_host(Rc::<ModuleMap>::downgrade(&map));
}

/// Takes in the `imports` of an import map.
pub fn add_import_map(realm: &Rc<Realm>, json: &str) -> Result<()> {
    let imports: Option<Object> = Object::from_value(realm.ctx.json_parse(json)?)?.get("imports")?;
    for entry in imports.iter().flat_map(|imports| imports.props::<String, String>()) {
        let (specifier, address) = entry?;
        realm
            .shared
            .get::<ModuleMap>()
            .import_map
            .borrow_mut()
            .extend(resolve_url(realm, &address).map(|url| (specifier, url)));
    }
    Ok(())
}

/// The name of the module at a URL.
pub fn module_at(realm: &Realm, url: Url) -> String {
    realm.shared.get::<ModuleMap>().register(url)
}

/// Names a module whose text has been fetched from `url`.
pub fn add_fetched_module(realm: &Realm, url: Url, script: ScriptText) -> String {
    module_at(realm, url);
    add_module(realm, script, false)
}

/// Names a module whose text is at hand. One inside a page cannot be imported.
pub fn add_module(realm: &Realm, script: ScriptText, inline: bool) -> String {
    let map = realm.shared.get::<ModuleMap>();
    let name =
        if inline { format!("{}\u{1}{}", script.file, map.modules.borrow().len()) } else { script.file.to_string() };
    let requests = realm.engine.module_requests(script.text()).0;
    map.modules.borrow_mut().insert(name.clone(), Module::Loaded { script, requests });
    name
}

/// Calls `finish`, perhaps at once, with whether the whole graph could be fetched.
pub fn fetch_graph(realm: &Rc<Realm>, name: String, finish: impl FnOnce(bool) + 'static) {
    start_walk(realm, name, false, Box::new(finish));
}

fn start_walk(realm: &Rc<Realm>, name: String, is_dynamic: bool, finish: Finish) {
    let walk = Rc::new(Walk {
        realm: realm.clone(),
        seen: RefCell::default(),
        failed: false.into(),
        is_dynamic,
        finish: Some(finish).into(),
    });
    walk.seen.borrow_mut().insert(name.clone());
    visit(walk, name);
}

fn visit(walk: Rc<Walk>, name: String) {
    let (realm, map) = (walk.realm.clone(), walk.realm.shared.get::<ModuleMap>());
    let mut modules = map.modules.borrow_mut();
    match modules.get_mut(&name) {
        Some(Module::Failed) => {
            walk.failed.set(true);
            walk.record_failure();
        }
        Some(Module::Fetching(waiters)) => waiters.push(Box::new(|| visit(walk, name))),
        Some(Module::Loaded { requests, .. }) => {
            // A specifier that cannot be resolved is reported when the module is run.
            let imports: Vec<_> = requests.iter().filter_map(|specifier| map.locate(&name, specifier)).collect();
            if imports.len() < requests.len() {
                walk.record_failure();
            }
            drop(modules);
            let is_new = |name: &String| walk.seen.borrow_mut().insert(name.clone());
            imports.into_iter().map(|url| map.register(url)).filter(is_new).for_each(|name| visit(walk.clone(), name));
            return;
        }
        None => {
            let (url, waiting_for) = (map.urls.borrow()[&name].clone(), name.clone());
            modules.insert(name.clone(), Module::Fetching(vec![Box::new(|| visit(walk, waiting_for))]));
            let map = map.clone();
            let decode = |response: &Response| Ok((decode_strict_script(response)?, response.url.clone()));
            return fetch_part(&realm.clone(), Request::get(url, RequestMode::Cors), decode, move |loaded| {
                let fetching = map.modules.borrow_mut().insert(name.clone(), Module::Failed);
                if let Some((text, final_url)) = loaded {
                    // After a redirect, its imports are relative to the final URL.
                    if let Ok(final_url) = Url::parse(&final_url) {
                        map.urls.borrow_mut().insert(name.clone(), final_url);
                    }
                    add_module(&realm, ScriptText::whole(&name, text), false);
                }
                if let Some(Module::Fetching(waiters)) = fetching {
                    waiters.into_iter().for_each(|waiter| waiter());
                }
            });
        }
    }
    // The walk may end with this call, and what follows it needs the map.
    drop(modules);
}

/// Runs a module whose graph has been fetched, and reports what it throws, now or after an await.
pub fn run_module(realm: &Rc<Realm>, name: &str) {
    run_script(realm, || {
        let report = realm.function("report", |call| {
            let (value, frames) = (call.arg(0), call.engine.error_frames(&call.arg(0)).unwrap_or_default());
            forget_rejections_with(call, &value);
            Ok(report_exception(call, Thrown { value, frames }))
        })?;
        realm.engine.upon_rejection(&realm.engine.evaluate_module(name)?, &report)
    });
}

impl ModuleMap {
    fn register(&self, url: Url) -> String {
        let name = name_of(&url);
        self.urls.borrow_mut().entry(name.clone()).or_insert(url);
        name
    }

    /// <https://html.spec.whatwg.org/multipage/webappapis.html#resolve-a-module-specifier>
    fn locate(&self, base: &str, specifier: &str) -> Option<Url> {
        let mapped = self.import_map.borrow().iter().rev().find_map(|(key, url)| {
            match specifier.strip_prefix(key.as_str())? {
                "" => Some(url.clone()),
                rest => url.join(rest).ok().filter(|_| key.ends_with('/')),
            }
        });
        if mapped.is_some() || !["/", "./", "../"].iter().any(|start| specifier.starts_with(start)) {
            return mapped.or_else(|| Url::parse(specifier).ok());
        }
        self.url(base)?.join(specifier).ok()
    }

    fn url(&self, name: &str) -> Option<Url> {
        let known = self.urls.borrow().get(name).cloned();
        known.or_else(|| resolve_url(&*self.realm.borrow().upgrade()?, name.split('\u{1}').next()?))
    }
}

impl ModuleHost for ModuleMap {
    fn resolve(&self, base: &str, specifier: &str) -> Result<String> {
        let realm = self.realm.borrow().upgrade().ok_or(rquickjs::Error::Unknown)?;
        self.locate(base, specifier).map(|url| self.register(url)).ok_or_else(|| {
            let rule = r#"Relative references must start with either "/", "./", or "../"."#;
            realm.type_error(&format!("Failed to resolve module specifier \"{specifier}\". {rule}"))
        })
    }

    fn source(&self, name: &str) -> Option<(ScriptText, String)> {
        let modules = self.modules.borrow();
        let Module::Loaded { script, .. } = modules.get(name)? else { return None };
        Some((script.clone(), self.url(name)?.into()))
    }

    fn import(&self, base: &str, specifier: &str, token: Value) {
        let Some(realm) = self.realm.borrow().upgrade() else { return };
        let name = match self.resolve(if base.is_empty() { "/" } else { base }, specifier) {
            Ok(name) => name,
            Err(error) => return realm.engine.finish_import(&token, Err(realm.reason(error))),
        };
        let label = realm.engine.named(Kind::Script, &name);
        let owner = realm.clone();
        let root = name.clone();
        let finish = move |fetched| {
            // Even a module that is already loaded answers in a task.
            realm.clone().event_loop.queue_task(TaskSource::Networking, label, move |event_loop| {
                let failure = || realm.type_error(&format!("Failed to fetch dynamically imported module: {name}"));
                event_loop.run_callback(|| {
                    let promise: Result<Value> =
                        if fetched { realm.engine.evaluate_module(&name) } else { Err(failure()) };
                    promise.iter().filter_map(|it| it.as_promise()?.result::<Value>()?.err()).for_each(|error| {
                        forget_rejections_with(&realm, &realm.reason(error));
                    });
                    realm.engine.finish_import(&token, promise.map_err(|error| realm.reason(error)));
                });
            });
        };
        start_walk(&owner, root, true, Box::new(finish));
    }
}
