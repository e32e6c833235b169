//! `location`. A page can move within itself, and cannot be left.

use std::cell::RefCell;
use std::rc::Rc;

use blitz_dom::{ScrollBehavior, ScrollLogicalPosition};
use url::{Position, Url, quirks};

use super::url::PARTS;
use crate::trace::{Kind, Level, TaskSource};
use crate::web::bindings::{Call, Platform, Realm};
use crate::web::engine::{Result, ScriptText};
use crate::web::events::{NewEvent, run_script};
use crate::web::loading::resolve_url;
use crate::web::nodes::scroll_into_view;

/// Empty until the fragment first changes.
#[derive(Default)]
struct Current(RefCell<Option<Url>>);

fn current(realm: &Realm) -> Url {
    realm.own.get::<Current>().0.borrow().clone().unwrap_or_else(|| realm.dom.blitz().base_url().clone())
}

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    let (href, go) = (|call: &Call| Ok(current(call).to_string()), |call: &Call| Ok(navigate(call, &call.string(0)?)));
    let location = realm.interface("Location", None)?;
    for (name, get, set) in PARTS.into_iter().filter(|(name, ..)| !matches!(*name, "username" | "password")) {
        location.accessor(
            name,
            move |call| Ok(get(&current(call)).to_owned()),
            move |call| {
                let (mut url, value) = (current(call), call.string(0)?);
                set(&mut url, if name == "hash" && value.is_empty() { "#" } else { &value });
                Ok(navigate(call, url.as_str()))
            },
        )?;
    }
    location
        .accessor("href", href, go)?
        .method("toString", 0, href)?
        .method("assign", 1, go)?
        .method("replace", 1, go)?;
    location.getter("origin", |call| Ok(quirks::origin(&current(call))))?;
    let the_location = |call: &Call| {
        Platform::of(call.window()).map(|it| it.cached("location", || call.create("Location", ()))).transpose()
    };
    realm
        .globals()
        .accessor("location", the_location, go)?
        .replaceable("origin", |call| Ok(quirks::origin(&current(call))))?;
    realm.extend("Document")?.accessor("location", the_location, go)?.getter("URL", href)?;
    Ok(())
}

/// <https://html.spec.whatwg.org/multipage/browsing-the-web.html#navigate-fragid>
pub fn navigate(realm: &Rc<Realm>, address: &str) {
    let (old, task_realm) = (current(realm), realm.clone());
    let Some(new) = resolve_url(realm, address) else { return };
    if new.scheme() == "javascript" {
        let source =
            percent_encoding::percent_decode_str(&new[Position::BeforePath..]).decode_utf8_lossy().into_owned();
        realm.event_loop.queue_task(
            TaskSource::Navigation,
            realm.engine.named(Kind::Script, "javascript:"),
            move |_| {
                run_script(&task_realm, || {
                    task_realm.engine.evaluate(&task_realm.ctx, &ScriptText::whole("(javascript: URL)", source))
                });
            },
        );
        return;
    }
    let Some(fragment) = new.fragment().filter(|_| new[..Position::AfterQuery] == old[..Position::AfterQuery]) else {
        return realm
            .console
            .report(Level::Warning, &format!("A browser would now go to {new}. loopscope stays on this page."));
    };
    let target = realm.dom.blitz().get_fragment_target(fragment);
    target.inspect(|&it| {
        scroll_into_view(
            realm,
            it,
            ScrollBehavior::Auto,
            [ScrollLogicalPosition::Start, ScrollLogicalPosition::Nearest],
        )
    });
    if new != old {
        realm.own.get::<Current>().0.replace(Some(new.clone()));
        NewEvent::new(realm, "PopStateEvent", "popstate").fire(realm.window());
        realm.event_loop.queue_task(TaskSource::Navigation, realm.engine.named(Kind::Event, "hashchange"), move |_| {
            let event = NewEvent::new(&task_realm, "HashChangeEvent", "hashchange");
            event.with("oldURL", old.as_str()).with("newURL", new.as_str()).fire(task_realm.window());
        });
    }
}
