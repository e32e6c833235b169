//! The Node profile. What touches the loop or the machine is here in Rust. The modules that programs
//! `require` are thin wrappers around that, in `lib`.

mod files;
mod hashing;
mod lookup;
mod modules;
mod process;
mod requests;
mod threads;
mod timers;

use std::cell::OnceCell;
use std::path::PathBuf;
use std::rc::Rc;

use kurbo::Point;

use super::bindings::{Call, Realm, Scope, ToJs};
use super::engine::{self, Object, Result, ScriptText, Value};
use super::loading::{Site, url_of};
use super::workers::{Heritage, OwnedRealm};
use crate::canvas::{Layer, Viewport};
use crate::event_loop::{Change, Frame};
use crate::page::{Host, Input, Program};

/// The functions that `lib` is given, and those that it puts there for Rust to call.
#[derive(Default)]
struct Binding(OnceCell<Object>);

fn call_lib(realm: &Realm, name: &str, arguments: &[Value]) -> Result<Value> {
    let binding = realm.shared.get::<Binding>().0.get().cloned().ok_or(rquickjs::Error::Unknown)?;
    engine::call(&binding.get(name)?, &binding, arguments)
}

/// A realm with Node's globals, on a loop with Node's rules. `main` is the text that its program was started with.
fn new_realm(host: Host, heritage: Heritage, main: ScriptText) -> Result<OwnedRealm> {
    let pool = heritage.pool.clone();
    let owned = heritage.into_realm(host, Scope::Node, url_of(&main.file))?;
    let (realm, binding) = (&owned.0, owned.0.namespace("binding")?);
    realm.global.remove("binding")?;
    realm.shared.get::<Binding>().0.get_or_init(|| binding.object.clone());
    files::set_main(realm, main);
    timers::install(realm)?;
    let parts =
        [process::install, files::install, hashing::install, lookup::install, modules::install, threads::install];
    parts.into_iter().try_for_each(|install| install(&binding))?;
    process::take_over(realm, pool);
    modules::boot(realm, &binding).map(|()| owned)
}

pub struct NodeProgram(#[expect(dead_code, reason = "it is kept to be dropped")] OwnedRealm);

impl NodeProgram {
    pub fn start(host: Host, main: ScriptText, folder: Option<PathBuf>) -> Result<Self> {
        let heritage = Heritage::new(Site::new(&host, folder, main.file.clone()));
        let owned = new_realm(host, heritage, main.clone())?;
        modules::queue_main(&owned.0, main);
        Ok(Self(owned))
    }
}

impl Program for NodeProgram {
    fn has_a_page(&self) -> bool {
        false
    }

    fn handle_input(&self, _: Input) {}

    fn set_viewport(&self, _: Viewport) {}

    fn run_frame_events(&self, _: Frame) {}

    fn paint(&self) -> Option<Vec<Layer>> {
        None
    }

    fn next_change(&self) -> Change {
        Change::None
    }

    fn is_loaded(&self) -> bool {
        true
    }

    fn locate(&self, _: &str) -> std::result::Result<Point, String> {
        Err("a Node program has no page to click on.".into())
    }
}

/// An error with the `code` that Node gives it.
fn coded(realm: &Rc<Realm>, class: &str, code: &str, message: &str) -> rquickjs::Error {
    let error = message.to_js(realm).and_then(|message| realm.new_built_in(class, vec![message]));
    error
        .and_then(|error| error.set("code", code).map(|()| error))
        .map_or_else(|failure| failure, |error| realm.ctx.throw(error.into()))
}

fn callback_argument(call: &Call, index: usize) -> Result<Value> {
    let refuse =
        || coded(call, "TypeError", "ERR_INVALID_ARG_TYPE", "The \"callback\" argument must be of type function.");
    Some(call.arg(index)).filter(Value::is_function).ok_or_else(refuse)
}
