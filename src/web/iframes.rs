//! Blank frames of the same origin. Each has its own globals and document, and shares the page's loop.
//! What is in one is not drawn.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::bindings::{Call, Realm, ToJs};
use super::dom::NodeId;
use super::engine::Result;
use super::events::NewEvent;
use super::nodes::{fire_at, parse_document};
use crate::trace::Level;

/// Frames stay alive with the page, since scripts may hold their functions.
#[derive(Default)]
struct Frames(RefCell<FxHashMap<NodeId, Rc<Realm>>>);

fn content(call: &Call) -> Result<Option<Rc<Realm>>> {
    let element = call.element()?;
    Ok(call.shared.get::<Frames>().0.borrow().get(&element).filter(|_| call.dom.is_in_page(element)).cloned())
}

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    realm
        .extend("HTMLIFrameElement")?
        .getter("contentWindow", |call| Ok(content(call)?.map(|frame| frame.global.clone())))?
        .getter("contentDocument", |call| Ok(content(call)?.map(|frame| frame.document)))?;
    Ok(())
}

/// An iframe has been put in the page. `furnish` gives a realm its interfaces.
pub fn connected(realm: &Rc<Realm>, element: NodeId, furnish: fn(&Rc<Realm>) -> Result<()>) -> Result<()> {
    let (dom, frames) = (&realm.dom, realm.shared.get::<Frames>());
    if dom.has_attribute(element, "srcdoc")
        || dom.attribute(element, "src").is_some_and(|src| !matches!(src.as_str(), "" | "about:blank"))
    {
        return Ok(realm.console.report(
            Level::Warning,
            "loopscope runs only blank iframes. This one is drawn, but its scripts do not run.",
        ));
    }
    if !frames.0.borrow().contains_key(&element) {
        let frame = realm.sibling(parse_document(dom, ""))?;
        frames.0.borrow_mut().insert(element, frame.clone());
        furnish(&frame)?;
        let globals = frame.globals();
        globals
            .value("parent", realm.global.clone())?
            .value("top", realm.global.clone())?
            .value("frameElement", element.to_js(realm)?)?;
    }
    fire_at(NewEvent::plain(realm, "load"), element);
    Ok(())
}
