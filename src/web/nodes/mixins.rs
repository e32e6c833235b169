//! What several kinds of node share: `ParentNode`, `ChildNode`, and finding descendants.

use blitz_dom::SelectorList;

use super::lists::{child_element_count, children, live_descendants, static_list};
use super::node::{check_insert, insert, replace};
use super::wrappers::node_of;
use crate::web::bindings::{Call, Interface};
use crate::web::dom::{Basis, NodeId, qualified};
use crate::web::engine::{self, Result};

pub fn selector(call: &Call) -> Result<SelectorList> {
    let text = call.string(0)?;
    call.dom
        .parse_selector(&text)
        .ok_or_else(|| call.fail("SyntaxError", &format!("'{text}' is not a valid selector.")))
}

pub fn parent_node(interface: &Interface) -> Result<()> {
    let element_from = |first: fn(&Call, NodeId) -> Option<NodeId>, step| {
        move |call: &Call| {
            let first = first(call, call.node()?).into_iter();
            Ok(first
                .flat_map(|first| [first].into_iter().chain(call.dom.siblings(first, step)))
                .find(|&it| call.dom.is_element(it)))
        }
    };
    interface
        .getter("children", children)?
        .getter("childElementCount", child_element_count)?
        .getter("firstElementChild", element_from(|call, node| call.dom.first_child(node), 1))?
        .getter("lastElementChild", element_from(|call, node| call.dom.last_child(node), -1))?
        .method("append", 0, |call| insert(call, call.node()?, into_one_node(call)?, None))?
        .method("prepend", 0, |call| {
            let (parent, node) = (call.node()?, into_one_node(call)?);
            insert(call, parent, node, call.dom.first_child(parent))
        })?
        .method("replaceChildren", 0, |call| {
            let (parent, node) = (call.node()?, into_one_node(call)?);
            check_insert(call, parent, node, call.dom.document_element(parent), true)?;
            Ok(call.dom.replace_all(parent, Some(node)))
        })?
        .method("querySelector", 1, |call| Ok(call.dom.select_first(call.node()?, &selector(call)?)))?
        .method("querySelectorAll", 1, |call| {
            static_list(call, &call.dom.select_all(call.node()?, &selector(call)?))
        })?;
    Ok(())
}

pub fn child_node(interface: &Interface) -> Result<()> {
    let element_sibling =
        |step| move |call: &Call| Ok(call.dom.siblings(call.node()?, step).find(|&it| call.dom.is_element(it)));
    interface
        .getter("previousElementSibling", element_sibling(-1))?
        .getter("nextElementSibling", element_sibling(1))?
        .method("remove", 0, |call| call.node().map(|node| call.dom.remove(node)))?
        .method("before", 0, |call| {
            let Some((parent, previous, node)) = beside(call, -1)? else { return Ok(()) };
            insert(
                call,
                parent,
                node,
                previous.map_or_else(|| call.dom.first_child(parent), |it| call.dom.sibling(it, 1)),
            )
        })?
        .method("after", 0, |call| {
            beside(call, 1)?.map_or(Ok(()), |(parent, next, node)| insert(call, parent, node, next))
        })?
        .method("replaceWith", 0, |call| match beside(call, 1)? {
            Some((parent, _, node)) if call.dom.parent(call.node()?) == Some(parent) => {
                replace(call, parent, node, call.node()?)
            }
            Some((parent, next, node)) => insert(call, parent, node, next),
            None => Ok(()),
        })?;
    Ok(())
}

pub fn element_finders(interface: &Interface) -> Result<()> {
    interface
        .method("getElementsByTagName", 1, |call| {
            let wanted = call.string(0)?;
            live_descendants(call, Basis::Tree, move |dom, element| match dom.tag(element) {
                _ if wanted == "*" => true,
                tag if tag.is_empty() => dom.name(element).is_some_and(|name| qualified(&name) == wanted),
                tag => tag.eq_str_ignore_ascii_case(&wanted),
            })
        })?
        .method("getElementsByClassName", 1, |call| {
            let wanted = call.string(0)?;
            live_descendants(call, Basis::TreeAndAttributes, move |dom, element| {
                let classes = dom.attribute(element, "class").unwrap_or_default();
                let has = |class| classes.split_ascii_whitespace().any(|other| other == class);
                !wanted.trim_ascii().is_empty() && wanted.split_ascii_whitespace().all(has)
            })
        })?;
    Ok(())
}

/// The parent, the nearest sibling on one side that is not among the arguments, and the arguments as a node.
fn beside(call: &Call, step: isize) -> Result<Option<(NodeId, Option<NodeId>, NodeId)>> {
    let this = call.node()?;
    let Some(parent) = call.dom.parent(this) else { return Ok(None) };
    let moving: Vec<_> = call.rest(0).iter().filter_map(node_of).collect();
    let sibling = call.dom.siblings(this, step).find(|sibling| !moving.contains(sibling));
    Ok(Some((parent, sibling, into_one_node(call)?)))
}

/// <https://dom.spec.whatwg.org/#converting-nodes-into-a-node>
fn into_one_node(call: &Call) -> Result<NodeId> {
    let convert = |value| node_of(&value).map_or_else(|| Ok(call.dom.create_text(&engine::to_string(&value)?)), Ok);
    let nodes = call.rest(0).into_iter().map(convert).collect::<Result<Vec<_>>>()?;
    if let [only] = nodes[..] {
        return Ok(only);
    }
    let fragment = call.dom.create_fragment();
    nodes.into_iter().try_for_each(|node| insert(call, fragment, node, None))?;
    Ok(fragment)
}
