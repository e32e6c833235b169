//! <https://dom.spec.whatwg.org/#interface-element>

use std::rc::Rc;

use super::mixins::{child_node, element_finders, parent_node, selector};
use super::node::{insert, node_name, replace};
use crate::web::bindings::{Call, Realm};
use crate::web::dom::{NodeId, NodeKind};
use crate::web::engine::Result;

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    let element = realm.interface("Element", Some("Node"))?;
    parent_node(&element)?;
    child_node(&element)?;
    element_finders(&element)?;
    let name = |call: &Call| call.dom.name(call.element()?).ok_or_else(|| call.illegal_invocation());
    element
        .getter("tagName", |call| Ok(node_name(&call.dom, call.element()?)))?
        .getter("localName", move |call| Ok(name(call)?.local.to_string()))?
        .getter("prefix", move |call| Ok(name(call)?.prefix.map(|prefix| prefix.to_string())))?
        .getter("namespaceURI", move |call| {
            Ok(Some(name(call)?.ns.to_string()).filter(|namespace| !namespace.is_empty()))
        })?
        .method("matches", 1, |call| Ok(call.dom.matches(call.element()?, &selector(call)?)))?
        .method("closest", 1, |call| {
            let selector = selector(call)?;
            Ok(call.dom.lineage(call.element()?).find(|&ancestor| call.dom.matches(ancestor, &selector)))
        })?
        .accessor(
            "innerHTML",
            |call| Ok(call.dom.inner_html(call.element()?)),
            |call| {
                let element = call.element()?;
                let fragment = call.dom.parse_fragment(element, &call.string_or_empty(0)?);
                let parent =
                    if call.dom.is(element, "template") { call.dom.template_contents(element) } else { element };
                Ok(call.dom.replace_all(parent, Some(fragment)))
            },
        )?
        .accessor(
            "outerHTML",
            |call| Ok(call.dom.outer_html(call.element()?)),
            |call| {
                let (element, html) = (call.element()?, call.string_or_empty(0)?);
                let Some(parent) = call.dom.parent(element) else { return Ok(()) };
                replace(call, parent, parse_in(call, Some(parent), &html)?, element)
            },
        )?
        .method("insertAdjacentHTML", 2, |call| {
            let (html, place) = (call.string(1)?, adjacent(call)?);
            let fragment = parse_in(call, place.map(|(parent, _)| parent), &html)?;
            place.map_or(Ok(()), |(parent, before)| insert(call, parent, fragment, before))
        })?
        .method("insertAdjacentText", 2, |call| {
            let text = call.dom.create_text(&call.string(1)?);
            adjacent(call)?.map_or(Ok(()), |(parent, before)| insert(call, parent, text, before))
        })?
        .method("insertAdjacentElement", 2, |call| {
            let element = call.element_arg(1)?;
            adjacent(call)?.map(|(parent, before)| insert(call, parent, element, before).map(|()| element)).transpose()
        })?;
    Ok(())
}

fn parse_in(call: &Call, context: Option<NodeId>, html: &str) -> Result<NodeId> {
    let context = context.filter(|&context| call.dom.kind(context) != NodeKind::Document);
    let context =
        context.ok_or_else(|| call.fail("NoModificationAllowedError", "The element has no parent element."))?;
    Ok(call.dom.parse_fragment(context, html))
}

/// The parent and the next sibling for the position in argument 0.
fn adjacent(call: &Call) -> Result<Option<(NodeId, Option<NodeId>)>> {
    let (element, position, dom) = (call.element()?, call.string(0)?, &call.dom);
    Ok(match position.to_ascii_lowercase().as_str() {
        "beforebegin" => dom.parent(element).map(|parent| (parent, Some(element))),
        "afterbegin" => Some((element, dom.first_child(element))),
        "beforeend" => Some((element, None)),
        "afterend" => dom.parent(element).map(|parent| (parent, dom.sibling(element, 1))),
        _ => {
            return Err(call
                .fail("SyntaxError", &format!("'{position}' is not beforebegin, afterbegin, beforeend or afterend.")));
        }
    })
}
