//! The inside of a worker. <https://html.spec.whatwg.org/multipage/workers.html#run-a-worker>

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use encoding_rs::UTF_8;
use url::Url;

use super::heritage::{Heritage, OwnedRealm};
use crate::page::{Host, Resident};
use crate::trace::{Kind, TaskSource};
use crate::web::bindings::{Call, Realm, Scope, ToJs};
use crate::web::engine::{Result, ScriptText};
use crate::web::events::{self, run_script, set_error_sink};
use crate::web::loading::{
    self, Request, RequestMode, decode_classic_script, decode_strict_script, name_of, resolve_url,
};
use crate::web::window::links::{Link, Message, Parcel, Reader};
use crate::web::window::transfer_option;

pub struct Plan {
    pub url: Url,
    pub name: String,
    pub is_module: bool,
    pub link: Link,
    pub heritage: Heritage,
}

#[derive(Default)]
struct Inside {
    link: OnceCell<Link>,
    has_closed: Cell<bool>,
}

struct WorkerScope(Rc<Inside>, #[expect(dead_code, reason = "it is kept to be dropped")] OwnedRealm);

impl Resident for WorkerScope {
    fn has_closed(&self) -> bool {
        self.0.has_closed.get()
    }
}

fn send(realm: &Realm, parcel: Parcel) {
    realm.shared.get::<Inside>().link.get().inspect(|link| link.outbox.send(realm, parcel));
}

impl Plan {
    pub fn start(self, host: Host) -> Option<Box<dyn Resident>> {
        let Self { url, name, is_module, link, heritage } = self;
        let site = heritage.site.clone();
        let owned = heritage.into_realm(host, Scope::Worker, url.clone()).ok()?;
        let (realm, inside) = (owned.0.clone(), owned.0.shared.get::<Inside>());
        inside.link.get_or_init(|| link);
        install(&realm, &name, is_module).ok()?;
        loading::connect(&realm, site);
        events::rejections::install(&realm);
        set_error_sink(&realm, |realm, error, _| send(realm, Parcel::Error(error)));
        let label = realm.engine.named(Kind::Script, &name_of(&url));
        owned.0.event_loop.queue_task(TaskSource::Networking, label, move |_| run(realm, url, is_module));
        Some(Box::new(WorkerScope(inside, owned)))
    }
}

fn fetch_main_script(realm: &Realm, url: &Url, is_module: bool) -> Option<ScriptText> {
    let text = loading::fetch_script_blocking(realm, Request::get(url.clone(), RequestMode::SameOrigin), |response| {
        if is_module { decode_strict_script(response) } else { decode_classic_script(response, UTF_8) }
    })?;
    Some(ScriptText::whole(&name_of(url), text))
}

fn run(realm: Rc<Realm>, url: Url, is_module: bool) {
    let fail = |realm: &Realm| {
        send(realm, Parcel::FailedToLoad);
        realm.shared.get::<Inside>().has_closed.set(true);
    };
    let Some(script) = fetch_main_script(&realm, &url, is_module) else { return fail(&realm) };
    if !is_module {
        run_script(&realm, || realm.engine.evaluate(&realm.ctx, &script));
        return take_messages(&realm);
    }
    let name = loading::add_fetched_module(&realm, url, script);
    loading::fetch_graph(&realm.clone(), name.clone(), move |fetched| {
        if !fetched {
            return fail(&realm);
        }
        loading::run_module(&realm, &name);
        take_messages(&realm);
    });
}

/// Those that were posted before the script had run have waited for this.
fn take_messages(realm: &Rc<Realm>) {
    let open = |Reader { realm, target, inbox, .. }: &Reader| {
        let Some(Parcel::Message(message)) = inbox.take() else { return Ok(()) };
        Ok(_ = message.event(realm)?.fire(target))
    };
    if let Some(Link { inbox, .. }) = realm.shared.get::<Inside>().link.get().cloned() {
        let reader = Reader { realm: realm.clone(), target: realm.window().clone(), inbox, open };
        reader.queue_tasks(reader.register());
    }
}

fn install(realm: &Rc<Realm>, name: &str, is_module: bool) -> Result<()> {
    super::install(realm)?;
    let location = realm.new_built_in("URL", vec![realm.url.as_str().to_js(realm)?])?;
    realm
        .globals()
        .value("name", name)?
        .value("location", location)?
        .method("postMessage", 1, |call| {
            Ok(send(call, Parcel::Message(Message::new(call, &transfer_option(call, 1)?)?)))
        })?
        .method("close", 0, |call| Ok(call.shared.get::<Inside>().has_closed.set(true)))?
        .method("importScripts", 0, move |call| match is_module {
            true => Err(call.fail("TypeError", "Module scripts don't support importScripts().")),
            false => import_scripts(call),
        })?;
    Ok(())
}

fn import_scripts(call: &Call) -> Result<()> {
    let resolve = |index| {
        let given = call.string(index)?;
        resolve_url(call, &given).ok_or_else(|| call.fail("SyntaxError", &format!("The URL '{given}' is invalid.")))
    };
    for url in (0..call.len()).map(resolve).collect::<Result<Vec<_>>>()? {
        let request = Request::get(url.clone(), RequestMode::NoCors);
        let text = loading::fetch_script_blocking(call, request, decode_strict_script)
            .ok_or_else(|| call.fail("NetworkError", &format!("The script at '{url}' failed to load.")))?;
        call.engine.evaluate(&call.ctx, &ScriptText::whole(&name_of(&url), text))?;
    }
    Ok(())
}
