//! Starts loads on the networking task source, and counts those that hold the `load` event back.

use std::cell::{Cell, OnceCell, RefCell};
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use url::Url;

use super::main_fetch;
use super::messages::{Request, Response, ResponseType};
use super::site::{Site, get_relative_path, is_dotfile, is_page_origin, name_of};
use crate::explain::words;
use crate::page::Console;
use crate::trace::{Kind, Label, Level, TaskSource};
use crate::web::bindings::{Realm, Scope};

pub type TypedBytes = (String, Arc<[u8]>);

#[derive(Default)]
pub struct Loader {
    pub site: OnceCell<Site>,
    /// What `URL.createObjectURL` has made: each URL's type and bytes.
    pub blobs: RefCell<FxHashMap<String, TypedBytes>>,
    delaying_load: Cell<usize>,
    when_loaded: RefCell<Option<Box<dyn FnOnce()>>>,
}

/// Holds the window's `load` event back for as long as it lives.
pub struct LoadDelay(Rc<Loader>);

impl LoadDelay {
    pub fn new(realm: &Realm) -> Self {
        let loader = realm.shared.get::<Loader>();
        loader.delaying_load.update(|count| count + 1);
        Self(loader)
    }

    /// Runs `then` once this delay and all others are over.
    pub fn finish(self, then: impl FnOnce() + 'static) {
        self.0.when_loaded.replace(Some(Box::new(then)));
    }
}

impl Drop for LoadDelay {
    fn drop(&mut self) {
        self.0.delaying_load.update(|count| count - 1);
        if self.0.delaying_load.get() == 0 {
            self.0.when_loaded.take().into_iter().for_each(|then| then());
        }
    }
}

/// Calls `finish` in a later task: with what a script may see of the response, or with nothing after a network error.
pub fn fetch(realm: &Rc<Realm>, request: Request, finish: impl FnOnce(Option<Response>) + 'static) {
    let url = request.url.clone();
    let console = realm.console.clone();
    let label = create_label(realm, &url);
    let finish = move |result| finish(expose_response(&console, &url, result));
    realm.event_loop.in_parallel(TaskSource::Networking, label, transfer(realm, request), finish);
}

/// Blocks the loop, as a synchronous `XMLHttpRequest` does.
pub fn fetch_blocking(realm: &Realm, request: Request) -> Option<Response> {
    realm.event_loop.block_for(realm.event_loop.knobs().network_delay);
    expose_response(&realm.console, &request.url.clone(), transfer(realm, request)())
}

/// Loads something that the page is made of, and runs `decode` on it off the loop's thread. `finish` gets nothing if
/// either failed.
pub fn fetch_part<T: Send + 'static>(
    realm: &Rc<Realm>,
    request: Request,
    decode: impl FnOnce(&Response) -> Result<T, String> + Send + 'static,
    finish: impl FnOnce(Option<T>) + 'static,
) {
    let delay = LoadDelay::new(realm);
    let url = request.url.clone();
    let console = realm.console.clone();
    let label = create_label(realm, &url);
    let transfer = transfer(realm, request);
    let load = move || decode(&require_ok(transfer()?)?);
    realm.event_loop.in_parallel(TaskSource::Networking, label, load, move |result| {
        finish(report_failure(&console, &url, result));
        drop(delay);
    });
}

/// Blocks a worker's loop until the script's text has loaded. A failure shows in the exit code.
pub fn fetch_script_blocking(
    realm: &Realm,
    request: Request,
    decode: impl FnOnce(&Response) -> Result<String, String>,
) -> Option<String> {
    realm.event_loop.block_for(realm.event_loop.knobs().network_delay);
    let url = request.url.clone();
    let result = transfer(realm, request)().and_then(require_ok).and_then(|response| decode(&response));
    if result.is_err() {
        record_script_failure(realm);
    }
    report_failure(&realm.console, &url, result)
}

/// Makes the run exit with 1, whether or not the program handles the failure.
pub fn record_script_failure(realm: &Realm) {
    if let Some(site) = realm.shared.get::<Loader>().site.get()
        && realm.event_loop.halted().is_none()
    {
        site.monitor.record_script_failure();
    }
}

pub fn report_malformed_url(realm: &Realm, url: &str) {
    realm.console.report(Level::Error, &format!("Failed to load \"{url}\": the URL is malformed."));
}

fn create_label(realm: &Realm, url: &Url) -> Label {
    realm.engine.named(Kind::Load, words::file_name(name_of(url).split('?').next().unwrap_or_default()))
}

fn transfer(realm: &Realm, request: Request) -> impl FnOnce() -> Result<Response, String> + Send + use<> {
    let loader = realm.shared.get::<Loader>();
    let blob = loader.blobs.borrow().get(request.url.as_str()).map(|(kind, bytes)| Response {
        url: request.url.to_string(),
        response_type: ResponseType::Basic,
        ..Response::ok(kind, bytes.clone())
    });
    let site = loader.site.get().cloned();
    if let Some(site) = &site {
        site.record_request(&request.url);
    }
    let has_origin = realm.scope != Scope::Node;
    move || match blob {
        Some(response) => Ok(response),
        None => main_fetch::fetch(&site.ok_or("the page has ended.")?, request, has_origin),
    }
}

fn require_ok(response: Response) -> Result<Response, String> {
    if response.is_ok() { Ok(response) } else { Err(describe_status(&response)) }
}

fn describe_status(response: &Response) -> String {
    match Url::parse(&response.url).ok().filter(is_page_origin) {
        Some(url) if is_dotfile(Path::new(&get_relative_path(&url))) => "a page cannot read dotfiles.".into(),
        Some(_) => "there is no such file in the page's folder.".into(),
        None => format!("the server answered {}.", response.status),
    }
}

/// Reports an error status, which for a script is still a response.
fn expose_response(console: &Console, url: &Url, result: Result<Response, String>) -> Option<Response> {
    let response = report_failure(console, url, result)?;
    if response.status >= 400 {
        report_failure::<()>(console, url, Err(describe_status(&response)));
    }
    Some(response.into_filtered())
}

fn report_failure<T>(console: &Console, url: &Url, result: Result<T, String>) -> Option<T> {
    if let Err(cause) = &result {
        console.report(Level::Error, &format!("Failed to load {}: {cause}", name_of(url)));
    }
    result.ok()
}

/// A URL as the page wrote it, made absolute.
pub fn resolve_url(realm: &Realm, url: &str) -> Option<Url> {
    realm.base_url().join(url).ok()
}
