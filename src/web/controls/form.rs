//! Forms. A page here never navigates, so a submission ends with its event.

use std::rc::Rc;

use super::select;
use super::state::{Control, form_of, get_sanitized_value, is_checked, is_disabled, refresh, state};
use super::validation::report_validity;
use crate::trace::Level;
use crate::web::bindings::{Call, Realm};
use crate::web::dom::{Basis, Dom, NodeId};
use crate::web::engine::{Object, Result};
use crate::web::events::NewEvent;
use crate::web::nodes::{fire_at, kept_collection};
use crate::web::window::{Entries, install_entries};

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    realm
        .extend("HTMLFormElement")?
        .getter("elements", |call| kept_collection(call, "elements", Basis::TreeAndAttributes, controls))?
        .method("reset", 0, |call| Ok(reset(call, call.element()?)))?
        .method("requestSubmit", 0, |call| Ok(submit(call, call.element()?, call.optional_node_arg(0)?)))?;
    install_entries(&realm.constructible("FormData", None, 0, form_data)?)
}

pub fn controls(dom: &Dom, form: NodeId) -> Vec<NodeId> {
    dom.subtree(dom.root(form))
        .into_iter()
        .filter(|&node| dom.is_form_control(node) && form_of(dom, node) == Some(form))
        .collect()
}

pub fn submit(realm: &Rc<Realm>, form: NodeId, submitter: Option<NodeId>) {
    if !realm.dom.is_connected(form) {
        return;
    }
    let skips_validation = realm.dom.has_attribute(form, "novalidate")
        || submitter.is_some_and(|submitter| realm.dom.has_attribute(submitter, "formnovalidate"));
    if !skips_validation && realm.attempt(report_validity(realm, form, "The form was not submitted")) != Some(true) {
        return;
    }
    if fire_at(
        NewEvent::new(realm, "SubmitEvent", "submit").bubbles(true).cancelable(true).with("submitter", submitter),
        form,
    ) {
        realm.console.report(Level::Warning, "A browser would now send the form and leave the page. loopscope stays.");
    }
}

pub fn reset(realm: &Rc<Realm>, form: NodeId) {
    if !fire_at(NewEvent::plain(realm, "reset").bubbles(true).cancelable(true), form) {
        return;
    }
    let elements: Vec<_> =
        controls(&realm.dom, form).into_iter().flat_map(|control| realm.dom.subtree(control)).collect();
    for state in elements.iter().filter(|&&node| realm.dom.is_element(node)).map(|&element| state(realm, element)) {
        state.value.take();
        state.checked.take();
        state.is_user_edited.set(false);
    }
    for element in elements {
        if realm.dom.is(element, "select") { select::refresh(realm, element) } else { refresh(realm, element) }
    }
}

fn form_data(call: &Call) -> Result<Object> {
    let dom = &call.dom;
    let entry = |control| {
        let name = dom.attribute(control, "name").filter(|name| !name.is_empty() && !is_disabled(dom, control))?;
        let values = match Control::of(dom, control)? {
            Control::Checkbox | Control::Radio if !is_checked(call, control) => return None,
            Control::Submit | Control::Reset | Control::Button => return None,
            Control::Select => select::get_selected_values(call, control),
            _ => vec![get_sanitized_value(call, control)],
        };
        Some(values.into_iter().map(move |value| (name.clone(), value)))
    };
    call.construct(Entries::form(
        call.optional_node_arg(0)?.into_iter().flat_map(|form| controls(dom, form)).filter_map(entry).flatten(),
    ))
}
