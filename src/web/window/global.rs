//! <https://html.spec.whatwg.org/multipage/nav-history-apis.html#the-window-object>

use std::rc::Rc;

use rquickjs::object::Property;

use crate::web::bindings::{Data, Realm, Scope, ToJs};
use crate::web::engine::object::Key;
use crate::web::engine::{Result, Thrown, Value};
use crate::web::events::{ELEMENT_HANDLERS, WINDOW_HANDLERS, current_event, install_handlers, report_exception};
use crate::web::nodes::register_window;

struct WindowTarget;

impl Data for WindowTarget {
    fn is_passive_by_default(&self, _: &Realm) -> bool {
        true
    }
}

/// Makes each element with an id a global of that name, unless there is another. Every scope has one, since it is
/// also where the engine hears its marks.
struct NamedElements;

impl Data for NamedElements {
    fn has_computed_properties(&self) -> bool {
        true
    }

    fn get(&self, realm: &Rc<Realm>, key: &Key) -> Result<Option<Value>> {
        let (Key::Name(name), Scope::Window) = (key, realm.scope) else { return Ok(None) };
        realm.dom.element_by_id(realm.document, name).map(|element| element.to_js(realm)).transpose()
    }
}

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    let name = match realm.scope {
        Scope::Window => "Window",
        Scope::Worker => "DedicatedWorkerGlobalScope",
        Scope::Node => return install_bare(realm),
    };
    let window = realm.interface(name, Some("EventTarget"))?.object;
    window.set_prototype(Some(&realm.create_with_prototype(&realm.prototype("EventTarget")?, NamedElements)?))?;
    realm.global.set_prototype(Some(&window))?;
    realm.global.remove(rquickjs::atom::PredefinedAtom::SymbolToStringTag)?;
    realm.set_window(realm.create_with(name, WindowTarget, [("global", realm.global.clone().into())])?);
    realm.globals().value("self", realm.global.clone())?.value("isSecureContext", true)?.method(
        "reportError",
        1,
        |call| {
            let frames = call.engine.error_frames(&call.arg(0)).unwrap_or_default();
            Ok(report_exception(call, Thrown { value: call.arg(0), frames }))
        },
    )?;
    realm
        .namespace("navigator")?
        .value("userAgent", concat!("Mozilla/5.0 loopscope/", env!("CARGO_PKG_VERSION")))?
        .value("language", "en-US")?
        .value("hardwareConcurrency", std::thread::available_parallelism().map_or(1, usize::from))?;
    match realm.scope {
        Scope::Window => install_window(realm),
        _ => install_handlers(&realm.globals(), "error message messageerror rejectionhandled unhandledrejection"),
    }
}

/// Node's global object is not an event target.
fn install_bare(realm: &Rc<Realm>) -> Result<()> {
    let objects = realm.global.get_prototype().ok_or(rquickjs::Error::Unknown)?;
    realm.global.set_prototype(Some(&realm.create_with_prototype(&objects, NamedElements)?))?;
    realm.globals().value("global", realm.global.clone()).map(drop)
}

fn install_window(realm: &Rc<Realm>) -> Result<()> {
    register_window(realm);
    let globals = realm.globals();
    install_handlers(&globals, ELEMENT_HANDLERS)?;
    install_handlers(&globals, WINDOW_HANDLERS)?;
    realm.global.prop("window", Property::from(realm.global.clone()).enumerable())?;
    realm.global.prop("document", Property::from(realm.document.to_js(realm)?).enumerable())?;
    ["parent", "top", "frames"].into_iter().try_for_each(|name| globals.value(name, realm.global.clone()).map(drop))?;
    globals
        .value("opener", realm.null())?
        .replaceable("event", |call| Ok(current_event(call)))?
        .replaceable("innerWidth", |call| Ok(call.dom.viewport().size().width.round()))?
        .replaceable("innerHeight", |call| Ok(call.dom.viewport().size().height.round()))?
        .replaceable("devicePixelRatio", |call| Ok(call.dom.viewport().scale))?;
    Ok(())
}
