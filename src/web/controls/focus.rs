//! <https://html.spec.whatwg.org/multipage/interaction.html#focus>

use std::cell::Cell;
use std::rc::Rc;

use super::state::{Control, commit_edit, is_disabled};
use crate::web::bindings::{Call, Realm};
use crate::web::dom::{Dom, NodeId};
use crate::web::engine::Result;
use crate::web::events::NewEvent;
use crate::web::nodes::{fire_at, force_layout, section};

#[derive(Default)]
struct Focus {
    element: Cell<Option<NodeId>>,
    autofocus_done: Cell<bool>,
    /// The keyboard is with another window or the panels. `element` stays the active element meanwhile.
    is_page_blurred: Cell<bool>,
}

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    for name in ["HTMLElement", "SVGElement"] {
        realm
            .extend(name)?
            .method("focus", 0, |call| {
                force_layout(call);
                Ok(Some(call.element()?)
                    .filter(|&it| is_focusable(&call.dom, it))
                    .into_iter()
                    .for_each(|it| focus(call, Some(it))))
            })?
            .method("blur", 0, |call| {
                Ok(if focused(call) == Some(call.element()?) {
                    focus(call, None)
                })
            })?
            .accessor(
                "tabIndex",
                |call| Ok(tab_index(&call.dom, call.element()?).unwrap_or(-1)),
                |call: &Call| Ok(call.dom.set_attribute(call.element()?, "tabindex", &call.long(0)?.to_string())),
            )?;
    }
    realm.extend("Document")?.getter("activeElement", |call| Ok(active_element(call)))?.method(
        "hasFocus",
        0,
        |call| Ok(call.event_loop.is_visible() && !call.shared.get::<Focus>().is_page_blurred.get()),
    )?;
    Ok(())
}

pub fn focused(realm: &Realm) -> Option<NodeId> {
    realm.shared.get::<Focus>().element.get().filter(|&element| realm.dom.is_in_page(element))
}

pub fn forget_freed(realm: &Realm) {
    realm.shared.get::<Focus>().element.set(focused(realm));
}

pub fn active_element(realm: &Realm) -> Option<NodeId> {
    focused(realm).or_else(|| section(&realm.dom, realm.dom.document(), "body"))
}

fn tab_index(dom: &Dom, element: NodeId) -> Option<i32> {
    let by_nature = Control::of(dom, element).is_some_and(|control| control != Control::Progress)
        || dom.is(element, "summary")
        || (dom.is(element, "a") && dom.has_attribute(element, "href"));
    dom.attribute(element, "tabindex").and_then(|index| index.trim().parse().ok()).or(by_nature.then_some(0))
}

pub fn is_focusable(dom: &Dom, element: NodeId) -> bool {
    tab_index(dom, element).is_some() && !is_disabled(dom, element) && dom.has_box(element)
}

pub fn focus(realm: &Rc<Realm>, to: Option<NodeId>) {
    let (from, state) = (focused(realm), realm.shared.get::<Focus>());
    if from == to {
        return;
    }
    // As in Chromium, a page without the focus changes its active element with no events.
    if state.is_page_blurred.get() {
        state.element.set(to.filter(|&to| realm.dom.is_in_page(to)));
        return;
    }
    if let Some(from) = from {
        state.element.set(None);
        blur_element(realm, from, to);
    }
    // A listener may have moved the focus somewhere else meanwhile.
    if let Some(to) = to.filter(|&to| focused(realm).is_none() && realm.dom.is_in_page(to)) {
        state.element.set(Some(to));
        focus_element(realm, to, from);
    }
}

/// Fires the events of a page that gains or loses the keyboard focus, in Chromium's order.
pub fn set_page_focus(realm: &Rc<Realm>, has_focus: bool) {
    let was_blurred = realm.shared.get::<Focus>().is_page_blurred.replace(!has_focus);
    if was_blurred != has_focus {
        return;
    }
    let element = focused(realm);
    if has_focus {
        NewEvent::new(realm, "FocusEvent", "focus").fire(realm.window());
        if let Some(element) = element.filter(|&element| focused(realm) == Some(element)) {
            focus_element(realm, element, None);
        }
    } else {
        if let Some(element) = element {
            blur_element(realm, element, None);
        }
        NewEvent::new(realm, "FocusEvent", "blur").fire(realm.window());
    }
}

fn blur_element(realm: &Rc<Realm>, element: NodeId, related_target: Option<NodeId>) {
    realm.dom.blitz_mut().clear_focus();
    commit_edit(realm, element);
    fire_focus_events(realm, ["blur", "focusout"], element, related_target);
}

fn focus_element(realm: &Rc<Realm>, element: NodeId, related_target: Option<NodeId>) {
    realm.dom.blitz_mut().set_focus_to(element);
    fire_focus_events(realm, ["focus", "focusin"], element, related_target);
}

/// The second of `event_types` bubbles.
fn fire_focus_events(realm: &Rc<Realm>, event_types: [&str; 2], target: NodeId, related_target: Option<NodeId>) {
    for (event_type, bubbles) in event_types.into_iter().zip([false, true]) {
        let event = NewEvent::new(realm, "FocusEvent", event_type).bubbles(bubbles);
        fire_at(event.with("relatedTarget", related_target), target);
    }
}

/// What Tab does.
pub fn focus_next(realm: &Rc<Realm>, backwards: bool) {
    let (dom, current) = (&realm.dom, focused(realm));
    dom.update_layout();
    let is_stop =
        |&node: &NodeId| (tab_index(dom, node) >= Some(0) || Some(node) == current) && is_focusable(dom, node);
    let mut stops: Vec<_> = dom.subtree(dom.document()).into_iter().filter(is_stop).collect();
    stops.sort_by_key(|&stop| tab_index(dom, stop).filter(|&index| index > 0).unwrap_or(i32::MAX));
    if backwards {
        stops.reverse();
    }
    let next = stops.iter().position(|&stop| Some(stop) == current).map_or(0, |index| index + 1);
    focus(realm, stops.get(next).copied());
}

/// The first frame focuses the element that asks for it.
pub fn autofocus(realm: &Rc<Realm>) {
    let dom = &realm.dom;
    if !realm.shared.get::<Focus>().autofocus_done.replace(true) && focused(realm).is_none() {
        let asking: Vec<_> =
            dom.subtree(dom.document()).into_iter().filter(|&node| dom.has_attribute(node, "autofocus")).collect();
        let first = asking.into_iter().inspect(|_| dom.update_layout()).find(|&element| is_focusable(dom, element));
        focus(realm, first);
    }
}
