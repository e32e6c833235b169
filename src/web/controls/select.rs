//! The select element.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::state::{fire_input_and_change, state};
use crate::web::bindings::{Call, Realm};
use crate::web::dom::{Basis, Dom, Mutation, NodeId, html_name};
use crate::web::engine::Result;
use crate::web::nodes::{check_insert, kept_collection};

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    let index = |call: &Call| Ok(selected_index(call, call.element()?).map_or(-1, |index| index as i32));
    realm
        .extend("HTMLSelectElement")?
        .getter("type", |call| {
            Ok(if is_multiple(&call.dom, call.element()?) { "select-multiple" } else { "select-one" })
        })?
        .getter("options", |call| kept_collection(call, "options", Basis::Tree, options))?
        .method("add", 1, add)?
        .getter("length", |call| Ok(options(&call.dom, call.element()?).len()))?
        .getter("selectedOptions", |call| Ok(get_selected_options(call, call.element()?)))?
        .accessor("selectedIndex", index, |call| {
            Ok(choose(call, call.element()?, usize::try_from(call.long(0)?).ok()))
        })?
        .accessor(
            "value",
            |call| Ok(value(call, call.element()?)),
            |call| {
                let (select, wanted) = (call.element()?, call.string(0)?);
                Ok(choose(
                    call,
                    select,
                    options(&call.dom, select).into_iter().position(|it| option_value(&call.dom, it) == wanted),
                ))
            },
        )?;
    realm
        .extend("HTMLOptionElement")?
        .accessor(
            "value",
            |call| Ok(option_value(&call.dom, call.element()?)),
            |call| Ok(call.dom.set_attribute(call.element()?, "value", &call.string(0)?)),
        )?
        .accessor(
            "text",
            |call| Ok(option_text(&call.dom, call.element()?)),
            |call| Ok(call.dom.set_text_content(call.element()?, &call.string(0)?)),
        )?
        .accessor("selected", is_selected, |call| {
            let option = call.element()?;
            if let Some(select) =
                owner(&call.dom, option).filter(|&select| call.flag(0) && !is_multiple(&call.dom, select))
            {
                choose(call, select, None);
            }
            state(call, option).checked.set(Some(call.flag(0)));
            Ok(refresh(call, option))
        })?
        .factory("Option", new_option)
}

fn new_option(call: &Call) -> Result<NodeId> {
    let option = call.dom.create_element(html_name("option"), Vec::new());
    call.dom.set_text_content(option, &call.optional_string(0)?.unwrap_or_default());
    call.optional_string(1)?.inspect(|value| call.dom.set_attribute(option, "value", value));
    if call.flag(2) {
        call.dom.set_attribute(option, "selected", "");
    }
    state(call, option).checked.set(Some(call.flag(3)));
    Ok(option)
}

fn add(call: &Call) -> Result<()> {
    let (dom, select, option) = (&call.dom, call.element()?, call.element_arg(0)?);
    let before = match call.arg(1).is_number() {
        true => usize::try_from(call.long(1)?).ok().and_then(|index| options(dom, select).get(index).copied()),
        false => call.optional_node_arg(1)?,
    };
    let parent = before.and_then(|it| dom.parent(it)).filter(|&it| dom.lineage(it).any(|above| above == select));
    let parent = parent.unwrap_or(select);
    check_insert(call, parent, option, before, false)?;
    Ok(dom.insert(parent, option, before))
}

fn is_selected(call: &Call) -> Result<bool> {
    let option = call.element()?;
    Ok(owner(&call.dom, option)
        .filter(|&select| !is_multiple(&call.dom, select))
        .map_or_else(|| wants_selection(call, option), |select| selected(call, select) == Some(option)))
}

pub fn owner(dom: &Dom, element: NodeId) -> Option<NodeId> {
    dom.lineage(element).find(|&node| dom.is(node, "select"))
}

pub fn options(dom: &Dom, select: NodeId) -> Vec<NodeId> {
    dom.subtree(select).into_iter().filter(|&node| dom.is(node, "option")).collect()
}

pub fn option_text(dom: &Dom, option: NodeId) -> String {
    dom.text_content(option).split_ascii_whitespace().collect::<Vec<_>>().join(" ")
}

fn option_value(dom: &Dom, option: NodeId) -> String {
    dom.attribute(option, "value").unwrap_or_else(|| option_text(dom, option))
}

fn wants_selection(realm: &Rc<Realm>, option: NodeId) -> bool {
    state(realm, option).checked.get().unwrap_or_else(|| realm.dom.has_attribute(option, "selected"))
}

pub fn is_multiple(dom: &Dom, select: NodeId) -> bool {
    dom.has_attribute(select, "multiple")
}

fn get_selected_options(realm: &Rc<Realm>, select: NodeId) -> Vec<NodeId> {
    if !is_multiple(&realm.dom, select) {
        return Vec::from_iter(selected(realm, select));
    }
    options(&realm.dom, select).into_iter().filter(|&option| wants_selection(realm, option)).collect()
}

pub fn get_selected_values(realm: &Rc<Realm>, select: NodeId) -> Vec<String> {
    get_selected_options(realm, select).into_iter().map(|option| option_value(&realm.dom, option)).collect()
}

/// <https://html.spec.whatwg.org/multipage/form-elements.html#placeholder-label-option>
pub fn is_value_missing(realm: &Rc<Realm>, select: NodeId) -> bool {
    let dom = &realm.dom;
    let is_placeholder = |option| {
        !is_multiple(dom, select)
            && options(dom, select).first() == Some(&option)
            && dom.parent(option) == Some(select)
            && option_value(dom, option).is_empty()
    };
    selected(realm, select).is_none_or(is_placeholder)
}

fn selected(realm: &Rc<Realm>, select: NodeId) -> Option<NodeId> {
    let options = options(&realm.dom, select);
    if is_multiple(&realm.dom, select) {
        return options.into_iter().find(|&option| wants_selection(realm, option));
    }
    let first = || options.iter().find(|&&option| !realm.dom.has_attribute(option, "disabled"));
    // A select's own "checkedness" is false after a script has chosen nothing.
    let falls_back = state(realm, select).checked.get() != Some(false);
    options.iter().rfind(|&&option| wants_selection(realm, option)).or_else(|| first().filter(|_| falls_back)).copied()
}

pub fn selected_index(realm: &Rc<Realm>, select: NodeId) -> Option<usize> {
    let selected = selected(realm, select)?;
    options(&realm.dom, select).into_iter().position(|option| option == selected)
}

fn value(realm: &Rc<Realm>, select: NodeId) -> String {
    selected(realm, select).map(|option| option_value(&realm.dom, option)).unwrap_or_default()
}

fn choose(realm: &Rc<Realm>, select: NodeId, index: Option<usize>) {
    let options = options(&realm.dom, select);
    options
        .iter()
        .enumerate()
        .for_each(|(place, &option)| state(realm, option).checked.set(Some(Some(place) == index)));
    state(realm, select).checked.set(Some(index.is_some_and(|index| index < options.len())));
    refresh(realm, select);
}

/// A long list is built an option at a time, so what cannot change the choice does not look through them all.
pub fn mutated(realm: &Rc<Realm>, select: NodeId, mutation: &Mutation, inserted: &[NodeId]) {
    let dom = &realm.dom;
    let new_options = || inserted.iter().copied().filter(|&element| dom.is(element, "option"));
    let can_be_first = |option| dom.is(option, "option") && !dom.has_attribute(option, "disabled");
    let keeps_choice = match *mutation {
        Mutation::Attribute { element, name, .. } => {
            element != select && !matches!(&*name.local, "selected" | "disabled")
        }
        Mutation::Data { .. } => true,
        Mutation::Children { removed, previous, .. } => {
            let mut earlier = previous.into_iter().flat_map(|node| [Some(node), dom.sibling(node, -1)]).flatten();
            let adds_no_choice = inserted.is_empty()
                || (earlier.any(can_be_first)
                    && !inserted.contains(&select)
                    && !new_options().any(|it| wants_selection(realm, it)));
            adds_no_choice && !removed.iter().any(|&node| dom.is_element(node))
        }
    };
    match keeps_choice {
        true => new_options().for_each(|option| dom.set_checked(option, false)),
        false => refresh(realm, select),
    }
}

/// The default styles show only the option that is `:checked`.
pub fn refresh(realm: &Rc<Realm>, element: NodeId) {
    let Some(select) = owner(&realm.dom, element) else { return };
    let selected: FxHashSet<_> = get_selected_options(realm, select).into_iter().collect();
    for option in options(&realm.dom, select) {
        realm.dom.set_checked(option, selected.contains(&option));
    }
    super::state::refresh(realm, select);
}

pub fn choose_as_user(realm: &Rc<Realm>, select: NodeId, index: usize) {
    let is_enabled =
        options(&realm.dom, select).get(index).is_some_and(|&option| !realm.dom.has_attribute(option, "disabled"));
    let is_only_selection =
        selected_index(realm, select) == Some(index) && get_selected_options(realm, select).len() == 1;
    if is_enabled && !is_only_selection {
        choose(realm, select, Some(index));
        fire_input_and_change(realm, select);
    }
}

/// Moves to the nearest option in one direction that can be chosen.
pub fn step(realm: &Rc<Realm>, select: NodeId, forwards: bool) {
    let (options, current) = (options(&realm.dom, select), selected_index(realm, select));
    let mut enabled = (0..options.len()).filter(|&index| !realm.dom.has_attribute(options[index], "disabled"));
    let next = if forwards {
        enabled.find(|&index| Some(index) > current)
    } else {
        enabled.rfind(|&index| Some(index) < current)
    };
    next.inspect(|&index| choose_as_user(realm, select, index));
}
