//! Scrolling, and its events, which wait for the next frame.
//!
//! <https://drafts.csswg.org/cssom-view/#scrolling-events>

use std::cell::RefCell;
use std::rc::Rc;

use blitz_dom::{ScrollBehavior, ScrollLogicalPosition};
use kurbo::{Point, Vec2};

use super::geometry::force_layout;
use super::wrappers::fire_at;
use crate::web::bindings::{Call, Interface, Realm};
use crate::web::dom::{Dom, NodeId};
use crate::web::engine::Result;
use crate::web::events::NewEvent;

/// Each element that may have moved, with where it was when it last had an event.
#[derive(Default)]
struct Scrollers(RefCell<Vec<(NodeId, Point)>>);

fn root(dom: &Dom) -> Option<NodeId> {
    dom.document_element(dom.document())
}

fn position(dom: &Dom, element: NodeId) -> Point {
    if root(dom) == Some(element) {
        return dom.viewport_scroll();
    }
    let offset = dom.has_box(element).then(|| *dom.node(element).scroll_offset());
    offset.map_or(Point::ZERO, |offset| Point::new(offset.x, offset.y))
}

/// Scrolling an element can carry on to its ancestors, so all are watched.
fn watch(realm: &Realm, element: NodeId) {
    let (dom, scrollers) = (&realm.dom, realm.shared.get::<Scrollers>());
    let mut watched = scrollers.0.borrow_mut();
    for element in dom.lineage(element).filter(|&node| dom.is_element(node)) {
        if !watched.iter().any(|(other, _)| *other == element) {
            watched.push((element, position(dom, element)));
        }
    }
}

pub fn forget_freed(realm: &Realm) {
    realm.shared.get::<Scrollers>().0.borrow_mut().retain(|&(element, _)| realm.dom.exists(element));
}

pub fn run_scroll_steps(realm: &Rc<Realm>) {
    let (dom, scrollers) = (&realm.dom, realm.shared.get::<Scrollers>());
    let watched = scrollers.0.take().into_iter().filter(|&(element, _)| dom.is_in_page(element));
    let all: Vec<_> = watched.map(|(element, before)| (element, before, position(dom, element))).collect();
    // A smooth scroll goes on by itself.
    if dom.blitz().is_animating() {
        scrollers.0.borrow_mut().extend(all.iter().map(|&(element, _, now)| (element, now)));
    }
    for (element, ..) in all.into_iter().filter(|(_, before, now)| before != now) {
        let is_root = root(dom) == Some(element);
        fire_at(NewEvent::plain(realm, "scroll").bubbles(is_root), if is_root { dom.document() } else { element });
    }
}

pub fn scroll_by_user(realm: &Realm, target: NodeId, delta: Vec2) {
    realm.dom.update_layout();
    if realm.dom.has_box(target) {
        watch(realm, target);
        realm.dom.blitz_mut().scroll_node_by(target, -delta.x, -delta.y, drop);
    }
}

pub fn scroll_into_view(
    realm: &Realm,
    element: NodeId,
    behavior: ScrollBehavior,
    [block, inline]: [ScrollLogicalPosition; 2],
) {
    force_layout(realm);
    if realm.dom.has_box(element) {
        watch(realm, element);
        realm.dom.blitz_mut().scroll_into_view(element, behavior, block, inline);
    }
}

/// `this`, or for the window the root element.
fn scroller(call: &Call) -> Option<NodeId> {
    force_layout(call);
    call.platform()
        .ok()
        .and_then(|it| it.data::<super::wrappers::NodeData>())
        .map(|node| node.id)
        .or_else(|| root(&call.dom))
}

fn scroll_to(realm: &Realm, element: NodeId, to: Point, behavior: ScrollBehavior) {
    if realm.dom.has_box(element) {
        watch(realm, element);
        let finite = |value: f64| if value.is_finite() { value } else { 0.0 };
        realm.dom.blitz_mut().scroll_to(element, finite(to.x), finite(to.y), behavior);
    }
}

fn behavior(name: Option<String>) -> ScrollBehavior {
    match name.as_deref() {
        Some("smooth") => ScrollBehavior::Smooth,
        Some("instant") => ScrollBehavior::Instant,
        _ => ScrollBehavior::Auto,
    }
}

fn install_methods(interface: &Interface) -> Result<()> {
    for (name, relative) in [("scroll", false), ("scrollTo", false), ("scrollBy", true)] {
        interface.method(name, 0, move |call| {
            let (x, y, how) = match call.len() {
                2.. => (Some(call.number(0)?), Some(call.number(1)?), None),
                _ => call
                    .dictionary(0)
                    .and_then(|it| Ok((it.number("left")?, it.number("top")?, it.string("behavior")?)))?,
            };
            let Some(element) = scroller(call) else { return Ok(()) };
            let now = position(&call.dom, element);
            let to = if relative {
                now + (x.unwrap_or(0.0), y.unwrap_or(0.0))
            } else {
                Point::new(x.unwrap_or(now.x), y.unwrap_or(now.y))
            };
            Ok(scroll_to(call, element, to, behavior(how)))
        })?;
    }
    Ok(())
}

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    let (element, window) = (realm.extend("Element")?, realm.globals());
    install_methods(&element)?;
    install_methods(&window)?;
    for (horizontal, own, of_window) in
        [(true, "scrollLeft", ["scrollX", "pageXOffset"]), (false, "scrollTop", ["scrollY", "pageYOffset"])]
    {
        let get = move |call: &Call| {
            let at = scroller(call).map_or(Point::ZERO, |element| position(&call.dom, element));
            Ok(if horizontal { at.x } else { at.y })
        };
        element.accessor(own, get, move |call| {
            let (value, Some(element)) = (call.number(0)?, scroller(call)) else { return Ok(()) };
            let now = position(&call.dom, element);
            Ok(scroll_to(
                call,
                element,
                if horizontal { Point::new(value, now.y) } else { Point::new(now.x, value) },
                ScrollBehavior::Auto,
            ))
        })?;
        of_window.into_iter().try_for_each(|name| window.replaceable(name, get).map(drop))?;
    }
    element.method("scrollIntoView", 0, |call| {
        let named = |name: Option<String>, default| match name.as_deref() {
            Some("start") => ScrollLogicalPosition::Start,
            Some("center") => ScrollLogicalPosition::Center,
            Some("end") => ScrollLogicalPosition::End,
            Some("nearest") => ScrollLogicalPosition::Nearest,
            _ => default,
        };
        let [how, block, inline] = match call.arg(0).is_object() {
            true => call
                .dictionary(0)
                .and_then(|it| Ok([it.string("behavior")?, it.string("block")?, it.string("inline")?]))?,
            false => [None, (call.arg(0).as_bool() == Some(false)).then(|| "end".into()), None],
        };
        let alignment = [named(block, ScrollLogicalPosition::Start), named(inline, ScrollLogicalPosition::Nearest)];
        Ok(scroll_into_view(call, call.element()?, behavior(how), alignment))
    })?;
    realm
        .extend("Document")?
        .getter("scrollingElement", |call| Ok(call.dom.child_elements(call.node()?).first().copied()))?;
    Ok(())
}
