//! Reading sizes and positions, which forces a layout if one is owed.
//!
//! <https://drafts.csswg.org/cssom-view/>

use std::rc::Rc;

use blitz_dom::Node;
use kurbo::{Point, Rect};

use crate::trace::Event;
use crate::web::animation::record_forced_starts;
use crate::web::bindings::{Call, Realm, ToJs};
use crate::web::dom::NodeId;
use crate::web::engine::{self, Object, Result};

pub fn force_layout(realm: &Realm) {
    force_update(realm, true);
}

/// Brings style and layout up to date for a script that reads them. A browser would update only style unless the
/// script `needs_layout`, and the step says so.
pub fn force_update(realm: &Realm, needs_layout: bool) {
    if realm.dom.needs_layout() {
        // A loop around layouts makes few calls, so the stack would seldom be sampled.
        realm.engine.poll();
        let site = realm.event_loop.current_site();
        realm.event_loop.record_all([Event::UpdateForced { site, needs_layout }]);
        let began = realm.event_loop.now();
        realm.dom.update_layout();
        let ended = realm.event_loop.now();
        realm.event_loop.trace().record(ended, Event::ForcedLayout { site, took: ended - began });
        record_forced_starts(realm);
    }
}

pub fn dom_rect(realm: &Rc<Realm>, rect: Rect) -> Result<Object> {
    let [x, y, width, height] = [rect.x0, rect.y0, rect.width(), rect.height()].map(|value| value.to_js(realm));
    realm.create_with("DOMRect", (), [("x", x?), ("y", y?), ("width", width?), ("height", height?)])
}

/// A getter for a whole number of pixels, which is 0 for an element with no box.
pub fn measure(read: impl Fn(&Call, NodeId) -> f64) -> impl Fn(&Call) -> Result<f64> {
    move |call| {
        let element = call.element()?;
        force_layout(call);
        Ok(if call.dom.has_box(element) { read(call, element).round() + 0.0 } else { 0.0 })
    }
}

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    install_rect(realm)?;
    let of_node = |read: fn(&Node) -> f32| measure(move |call, element| read(&call.dom.node(element)).into());
    let of_offset = |read: fn(Rect) -> f64| measure(move |call, element| read(call.dom.get_offset_rect(element)));
    // The root element stands for the viewport.
    let with_root = |read: fn(&Node) -> f32, of_root: fn(kurbo::Size, f64) -> f64| {
        measure(move |call, element| match f64::from(read(&call.dom.node(element))) {
            own if call.dom.is(element, "html") => of_root(call.dom.viewport().size(), own),
            own => own,
        })
    };
    realm
        .extend("Element")?
        .getter("clientLeft", of_node(|node| node.final_layout().border.left))?
        .getter("clientTop", of_node(|node| node.final_layout().border.top))?
        .getter("clientWidth", with_root(Node::client_width, |viewport, _| viewport.width))?
        .getter("clientHeight", with_root(Node::client_height, |viewport, _| viewport.height))?
        .getter("scrollWidth", with_root(Node::scroll_width, |viewport, own| viewport.width.max(own)))?
        .getter("scrollHeight", with_root(Node::scroll_height, |viewport, own| viewport.height.max(own)))?
        .method("getBoundingClientRect", 0, |call| {
            force_layout(call);
            dom_rect(call, call.dom.bounding_rect(call.element()?))
        })?
        .method("getClientRects", 0, |call| {
            force_layout(call);
            call.dom
                .get_client_rects(call.element()?)
                .into_iter()
                .map(|rect| dom_rect(call, rect))
                .collect::<Result<Vec<_>>>()
        })?;
    realm
        .extend("HTMLElement")?
        .getter("offsetLeft", of_offset(|rect| rect.x0))?
        .getter("offsetTop", of_offset(|rect| rect.y0))?
        .getter("offsetWidth", of_offset(|rect| rect.width()))?
        .getter("offsetHeight", of_offset(|rect| rect.height()))?
        .getter("offsetParent", |call| {
            force_layout(call);
            let shown = Some(call.element()?).filter(|&element| call.dom.has_box(element));
            Ok(shown.and_then(|element| Some(call.dom.node(element).offset_parent()?.id)))
        })?;
    realm.extend("Document")?.method("elementFromPoint", 2, |call| {
        let at = Point::new(call.number(0)?, call.number(1)?);
        force_layout(call);
        Ok(call.dom.element_at(at).filter(|_| call.dom.viewport().size().to_rect().contains(at)))
    })?;
    Ok(())
}

type Edge = fn(Rect) -> f64;

fn install_rect(realm: &Rc<Realm>) -> Result<()> {
    const EDGES: [(&str, Edge); 4] =
        [("left", |rect| rect.x0), ("top", |rect| rect.y0), ("right", |rect| rect.x1), ("bottom", |rect| rect.y1)];
    const MEMBERS: [&str; 4] = ["x", "y", "width", "height"];
    let construct = |call: &Call| {
        let [x, y, width, height] =
            [0, 1, 2, 3].map(|index| call.optional(index).map_or(Ok(0.0), |it| engine::to_number(&it)));
        let (x, y) = (x?, y?);
        dom_rect(call, Rect::new(x, y, x + width?, y + height?))
    };
    let read_only = realm.constructible("DOMRectReadOnly", None, 0, construct)?;
    for (name, edge) in EDGES {
        read_only.getter(name, move |call| {
            let [x, y, width, height] = MEMBERS.map(|name| call.platform().ok()?.slot(name)?.as_number());
            let rect = x.zip(y).zip(width.zip(height)).map(|(origin, size)| Rect::from_origin_size(origin, size));
            rect.map(edge).ok_or_else(|| call.illegal_invocation())
        })?;
    }
    read_only.method("toJSON", 0, |call| {
        let (rect, json) = (call.target()?, call.record([])?);
        for name in MEMBERS.into_iter().chain(["top", "right", "bottom", "left"]) {
            json.set(name, rect.get::<_, engine::Value>(name)?)?;
        }
        Ok(json)
    })?;
    let rect = realm.constructible("DOMRect", Some("DOMRectReadOnly"), 0, construct)?;
    for name in MEMBERS {
        let set = move |call: &Call| Ok(call.platform()?.set_slot(name, call.number(0)?.to_js(call)?));
        rect.accessor(name, move |call| Ok(call.platform()?.slot(name)), set)?;
    }
    Ok(())
}
