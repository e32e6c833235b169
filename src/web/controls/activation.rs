//! What a click does by default, and `click()`.
//!
//! <https://html.spec.whatwg.org/multipage/interaction.html#activation>

use std::cell::Cell;
use std::rc::Rc;

use super::focus::{focus, is_focusable};
use super::form;
use super::state::{Control, fire_input_and_change, form_of, is_checked, is_disabled, radio_group, set_checked, state};
use crate::event_loop::TaskHandle;
use crate::page::Input;
use crate::trace::{Kind, TaskSource};
use crate::web::bindings::Realm;
use crate::web::dom::{Basis, Dom, NodeId};
use crate::web::engine::{Object, Result};
use crate::web::events::{Activation, NewEvent, set_activation_finder};
use crate::web::nodes::{fire_at, live_list, node_of, state_of, wrap};
use crate::web::window::navigate;

#[derive(Default)]
struct Clicking(Cell<bool>);

/// A details element's queued `toggle` task, and whether it was open before that.
#[derive(Default)]
struct Toggling(Cell<Option<(TaskHandle, bool)>>);

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    set_activation_finder(realm, find_activation);
    realm.extend("HTMLElement")?.method("click", 0, |call| Ok(click(call, call.element()?, None)))?;
    realm.extend("HTMLLabelElement")?.getter("control", |call| Ok(labelled_control(&call.dom, call.element()?)))?;
    for name in [
        "HTMLButtonElement",
        "HTMLInputElement",
        "HTMLOutputElement",
        "HTMLProgressElement",
        "HTMLSelectElement",
        "HTMLTextAreaElement",
    ] {
        realm.extend(name)?.getter("labels", |call| {
            live_list(call, "NodeList", Basis::TreeAndAttributes, |dom, control| {
                let is_its_label =
                    |&node: &NodeId| dom.is(node, "label") && labelled_control(dom, node) == Some(control);
                dom.subtree(dom.root(control)).into_iter().filter(is_its_label).collect()
            })
        })?;
    }
    Ok(())
}

/// Gives an event the time and the modifier keys of the input that caused it.
pub fn with_modifiers<'a>(realm: &Realm, event: NewEvent<'a>, input: &Input) -> NewEvent<'a> {
    let keys = input.modifiers;
    let event = event.caused_at(Some(input.arrived)).with("view", realm.global.clone());
    event.with("shiftKey", keys.shift).with("ctrlKey", keys.control).with("altKey", keys.alt).with("metaKey", keys.meta)
}

/// A click that no pointer made: a script's, a key's or a label's.
pub fn click(realm: &Rc<Realm>, element: NodeId, cause: Option<&Input>) {
    let clicking = state_of::<Clicking>(realm, element);
    if is_disabled(&realm.dom, element) || clicking.0.replace(true) {
        return;
    }
    let event = NewEvent::new(realm, "PointerEvent", "click").bubbles(true).cancelable(true).with("pointerId", -1);
    let event = event.with("view", realm.global.clone()).caused_at(None);
    fire_at(if let Some(input) = cause { with_modifiers(realm, event, input) } else { event }, element);
    clicking.0.set(false);
}

pub fn labelled_control(dom: &Dom, label: NodeId) -> Option<NodeId> {
    let is_labelable = |&node: &NodeId| Control::of(dom, node).is_some() || dom.is(node, "output");
    match dom.attribute(label, "for") {
        Some(id) => dom.element_by_id(dom.root(label), &id).filter(is_labelable),
        None => dom.subtree(label).into_iter().find(is_labelable),
    }
}

/// `path` starts at what was clicked, which is `target` or something inside it.
fn find_activation(realm: &Rc<Realm>, target: &Object, path: &[Object]) -> Option<Activation> {
    let (element, dom) = (node_of(target)?, &realm.dom);
    let unless_cancelled = |steps: fn(&Rc<Realm>, NodeId)| {
        let realm = realm.clone();
        Some(Box::new(move |cancelled: bool| {
            if !cancelled {
                steps(&realm, element)
            }
        }) as Activation)
    };
    let from_interactive_content = || {
        let mut inside = path.iter().take_while(|&inner| inner != target).filter_map(|inner| node_of(inner));
        inside.any(|node| Control::of(dom, node).is_some() || matches!(&*dom.tag(node), "a" | "label" | "details"))
    };
    match (Control::of(dom, element), &*dom.tag(element)) {
        (Some(control @ (Control::Checkbox | Control::Radio)), _) => Some(toggle(realm, element, control)),
        (Some(Control::Submit), _) => unless_cancelled(|realm, button| {
            form_of(&realm.dom, button)
                .filter(|_| !is_disabled(&realm.dom, button))
                .inspect(|&form| form::submit(realm, form, Some(button)));
        }),
        (Some(Control::Reset), _) => unless_cancelled(|realm, button| {
            let is_live = !is_disabled(&realm.dom, button) && realm.dom.is_connected(button);
            form_of(&realm.dom, button).filter(|_| is_live).inspect(|&form| form::reset(realm, form));
        }),
        (_, "a" | "area") if dom.has_attribute(element, "href") => unless_cancelled(|realm, link| {
            realm.dom.attribute(link, "href").inspect(|href| navigate(realm, href));
        }),
        (_, "label" | "summary") if from_interactive_content() => unless_cancelled(|_, _| {}),
        (_, "label") => unless_cancelled(|realm, label| {
            let Some(control) = labelled_control(&realm.dom, label) else { return };
            realm.dom.update_layout();
            if is_focusable(&realm.dom, control) {
                focus(realm, Some(control));
            }
            click(realm, control, None);
        }),
        (_, "summary") => unless_cancelled(|realm, summary| {
            let dom = &realm.dom;
            let details = dom.parent(summary).filter(|&parent| dom.is(parent, "details"));
            details.inspect(|&details| dom.toggle_attribute(details, "open", !dom.has_attribute(details, "open")));
        }),
        _ => None,
    }
}

/// Listeners see the new state, and cancelling puts the old one back.
fn toggle(realm: &Rc<Realm>, element: NodeId, control: Control) -> Activation {
    let (was_checked, was_indeterminate) = (is_checked(realm, element), state(realm, element).indeterminate.take());
    let group = if control == Control::Radio { radio_group(&realm.dom, element) } else { Vec::new() };
    let previous = group.into_iter().find(|&radio| is_checked(realm, radio));
    set_checked(realm, element, control == Control::Radio || !was_checked);
    let realm = realm.clone();
    Box::new(move |cancelled| {
        if cancelled {
            set_checked(&realm, element, was_checked);
            state(&realm, element).indeterminate.set(was_indeterminate);
            previous.inspect(|&previous| set_checked(&realm, previous, true));
        } else if realm.dom.is_connected(element) && previous != Some(element) {
            fire_input_and_change(&realm, element);
        }
    })
}

/// Several changes in a row make one event.
pub fn details_changed(realm: &Rc<Realm>, details: NodeId, was_open: bool) {
    let (toggling, is_open) = (state_of::<Toggling>(realm, details), realm.dom.has_attribute(details, "open"));
    let Some(wrapper) = wrap(realm, details).ok().filter(|_| is_open != was_open) else { return };
    let earlier = toggling.0.take().inspect(|&(task, _)| realm.event_loop.cancel_task(task));
    let was_open = earlier.map_or(was_open, |(_, was_open)| was_open);
    let (label, task_realm, pending) = (realm.engine.named(Kind::Event, "toggle"), realm.clone(), toggling.clone());
    let task = realm.event_loop.queue_task(TaskSource::DomManipulation, label, move |_| {
        pending.0.set(None);
        let name = |open| if open { "open" } else { "closed" };
        NewEvent::new(&task_realm, "ToggleEvent", "toggle")
            .with("oldState", name(was_open))
            .with("newState", name(is_open))
            .fire(&wrapper);
    });
    toggling.0.set(Some((task, was_open)));
}
