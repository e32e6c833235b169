//! <https://dom.spec.whatwg.org/#interface-node>

use std::rc::Rc;

use blitz_dom::ns;

use super::lists::child_nodes;
use super::wrappers::{existing_wrapper, node_of};
use crate::web::bindings::{Call, Realm};
use crate::web::dom::{Dom, InsertError, NodeId, NodeKind, qualified};
use crate::web::engine::{self, Result};

const DISCONNECTED: u32 = 1;
const PRECEDING: u32 = 2;
const FOLLOWING: u32 = 4;
const CONTAINS: u32 = 8;
const CONTAINED_BY: u32 = 16;
const IMPLEMENTATION_SPECIFIC: u32 = 32;

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    realm
        .interface("Node", Some("EventTarget"))?
        .constants(&[
            ("ELEMENT_NODE", 1),
            ("ATTRIBUTE_NODE", 2),
            ("TEXT_NODE", 3),
            ("CDATA_SECTION_NODE", 4),
            ("PROCESSING_INSTRUCTION_NODE", 7),
            ("COMMENT_NODE", 8),
            ("DOCUMENT_NODE", 9),
            ("DOCUMENT_TYPE_NODE", 10),
            ("DOCUMENT_FRAGMENT_NODE", 11),
            ("DOCUMENT_POSITION_DISCONNECTED", DISCONNECTED),
            ("DOCUMENT_POSITION_PRECEDING", PRECEDING),
            ("DOCUMENT_POSITION_FOLLOWING", FOLLOWING),
            ("DOCUMENT_POSITION_CONTAINS", CONTAINS),
            ("DOCUMENT_POSITION_CONTAINED_BY", CONTAINED_BY),
            ("DOCUMENT_POSITION_IMPLEMENTATION_SPECIFIC", IMPLEMENTATION_SPECIFIC),
        ])?
        .getter("nodeType", |call| Ok(call.dom.kind(call.node()?) as u32))?
        .getter("nodeName", |call| Ok(node_name(&call.dom, call.node()?)))?
        .getter("baseURI", |call| Ok(call.dom.blitz().base_url().to_string()))?
        .getter("isConnected", |call| Ok(call.dom.is_connected(call.node()?)))?
        .getter("ownerDocument", |call| call.node().map(|node| owner_document(call, node)))?
        .getter("parentNode", |call| Ok(call.dom.parent(call.node()?)))?
        .getter("parentElement", |call| {
            Ok(call.dom.parent(call.node()?).filter(|&parent| call.dom.is_element(parent)))
        })?
        .getter("firstChild", |call| Ok(call.dom.first_child(call.node()?)))?
        .getter("lastChild", |call| Ok(call.dom.last_child(call.node()?)))?
        .getter("previousSibling", |call| Ok(call.dom.sibling(call.node()?, -1)))?
        .getter("nextSibling", |call| Ok(call.dom.sibling(call.node()?, 1)))?
        .getter("childNodes", child_nodes)?
        .accessor("nodeValue", |call| text(call, false), |call| set_text(call, false))?
        .accessor("textContent", |call| text(call, true), |call| set_text(call, true))?
        .method("getRootNode", 0, |call| Ok(call.dom.root(call.node()?)))?
        .method("hasChildNodes", 0, |call| Ok(call.dom.first_child(call.node()?).is_some()))?
        .method("cloneNode", 0, |call| Ok(call.dom.clone_node(call.node()?, call.flag(0))))?
        .method("normalize", 0, |call| call.node().map(|node| normalize(&call.dom, node)))?
        .method("isSameNode", 1, |call| Ok(node_of(&call.arg(0)) == Some(call.node()?)))?
        .method("isEqualNode", 1, |call| {
            let node = call.node()?;
            Ok(call.optional_node_arg(0)?.is_some_and(|other| is_equal(&call.dom, node, other)))
        })?
        .method("contains", 1, |call| {
            let node = call.node()?;
            Ok(call.optional_node_arg(0)?.is_some_and(|other| call.dom.lineage(other).any(|ancestor| ancestor == node)))
        })?
        .method("compareDocumentPosition", 1, |call| Ok(compare_position(&call.dom, call.node()?, call.node_arg(0)?)))?
        .method("appendChild", 1, |call| insert(call, call.node()?, call.node_arg(0)?, None).map(|()| call.arg(0)))?
        .method("insertBefore", 2, |call| {
            insert(call, call.node()?, call.node_arg(0)?, call.optional_node_arg(1)?).map(|()| call.arg(0))
        })?
        .method("replaceChild", 2, |call| {
            replace(call, call.node()?, call.node_arg(0)?, call.node_arg(1)?).map(|()| call.arg(1))
        })?
        .method("removeChild", 1, |call| {
            let (parent, child) = (call.node()?, call.node_arg(0)?);
            if call.dom.parent(child) != Some(parent) {
                return Err(call.fail("NotFoundError", "The node to be removed is not a child of this node."));
            }
            call.dom.remove(child);
            Ok(call.arg(0))
        })?;
    Ok(())
}

pub fn owner_document(realm: &Realm, node: NodeId) -> Option<NodeId> {
    let dom = &realm.dom;
    match dom.kind(node) {
        NodeKind::Document => None,
        _ if dom.is_in_page(node) => Some(dom.document()),
        _ => Some(Some(dom.root(node)).filter(|&root| dom.kind(root) == NodeKind::Document).unwrap_or(realm.document)),
    }
}

pub fn node_name(dom: &Dom, node: NodeId) -> String {
    match (dom.kind(node), dom.name(node)) {
        (NodeKind::Element, Some(name)) if name.ns == ns!(html) => qualified(&name).to_ascii_uppercase(),
        (NodeKind::Element | NodeKind::Fragment, name) => name.as_ref().map(qualified).unwrap_or_default(),
        (NodeKind::Doctype | NodeKind::ProcessingInstruction, _) => dom.given_name(node),
        (NodeKind::Text, _) => "#text".into(),
        (NodeKind::Comment, _) => "#comment".into(),
        (NodeKind::Document, _) => "#document".into(),
    }
}

pub fn check_insert(call: &Call, parent: NodeId, node: NodeId, child: Option<NodeId>, replacing: bool) -> Result<()> {
    call.dom.check_insert(parent, node, child, replacing).map_err(|error| match error {
        InsertError::TakesNoChildren => {
            call.fail("HierarchyRequestError", "This node type does not support this method.")
        }
        InsertError::ContainsParent => call.fail("HierarchyRequestError", "The new child element contains the parent."),
        InsertError::WrongKind => call.fail("HierarchyRequestError", "A node of this type may not be inserted here."),
        InsertError::NotAChild => call.fail("NotFoundError", "The reference node is not a child of this node."),
    })
}

pub fn insert(call: &Call, parent: NodeId, node: NodeId, before: Option<NodeId>) -> Result<()> {
    check_insert(call, parent, node, before, false).map(|()| call.dom.insert(parent, node, before))
}

pub fn replace(call: &Call, parent: NodeId, node: NodeId, child: NodeId) -> Result<()> {
    check_insert(call, parent, node, Some(child), true).map(|()| call.dom.replace(parent, child, node))
}

fn text(call: &Call, of_descendants: bool) -> Result<Option<String>> {
    let node = call.node()?;
    Ok(match call.dom.kind(node) {
        NodeKind::Text | NodeKind::Comment | NodeKind::ProcessingInstruction => Some(call.dom.data(node)),
        NodeKind::Element | NodeKind::Fragment => of_descendants.then(|| call.dom.text_content(node)),
        NodeKind::Document | NodeKind::Doctype => None,
    })
}

fn set_text(call: &Call, of_descendants: bool) -> Result<()> {
    let (node, text) = (call.node()?, if engine::is_nullish(&call.arg(0)) { String::new() } else { call.string(0)? });
    match call.dom.kind(node) {
        NodeKind::Text | NodeKind::Comment | NodeKind::ProcessingInstruction => call.dom.set_data(node, &text),
        NodeKind::Element | NodeKind::Fragment if of_descendants => {
            match unseen_text(call, node).filter(|_| !text.is_empty()) {
                Some(child) => call.dom.set_data(child, &text),
                None => call.dom.set_text_content(node, &text),
            }
        }
        NodeKind::Element | NodeKind::Fragment | NodeKind::Document | NodeKind::Doctype => {}
    }
    Ok(())
}

/// An only child that is text, if no script could tell it from a new one. Changing it spares a restyle.
fn unseen_text(realm: &Realm, parent: NodeId) -> Option<NodeId> {
    let (dom, child) = (&realm.dom, realm.dom.first_child(parent)?);
    let is_only_text =
        dom.last_child(parent) == Some(child) && dom.kind(child) == NodeKind::Text && !dom.data(child).is_empty();
    let is_unseen =
        !dom.has_content_observer.get() && !dom.is(parent, "script") && existing_wrapper(realm, child).is_none();
    (is_only_text && is_unseen).then_some(child)
}

fn normalize(dom: &Dom, root: NodeId) {
    let is_text = |&node: &NodeId| dom.kind(node) == NodeKind::Text;
    for text in dom.subtree(root).into_iter().skip(1).filter(is_text) {
        let following: Vec<_> = dom.siblings(text, 1).take_while(is_text).collect();
        if dom.data(text).is_empty() {
            dom.remove(text);
        } else if !following.is_empty() {
            dom.set_data(text, &[text].iter().chain(&following).map(|&node| dom.data(node)).collect::<String>());
            following.into_iter().for_each(|node| dom.remove(node));
        }
    }
}

fn is_equal(dom: &Dom, a: NodeId, b: NodeId) -> bool {
    let attributes = |node| {
        let mut all: Vec<_> =
            dom.attributes(node).into_iter().map(|it| (it.name.ns, it.name.local, it.value)).collect();
        all.sort();
        all
    };
    let (children, others) = (dom.children(a), dom.children(b));
    (dom.kind(a), dom.name(a), dom.data(a), attributes(a)) == (dom.kind(b), dom.name(b), dom.data(b), attributes(b))
        && children.len() == others.len()
        && children.into_iter().zip(others).all(|(a, b)| is_equal(dom, a, b))
}

fn compare_position(dom: &Dom, node: NodeId, other: NodeId) -> u32 {
    let [ours, theirs] = [node, other].map(|node| dom.lineage(node).collect::<Vec<_>>());
    let shared = ours.iter().rev().zip(theirs.iter().rev()).take_while(|(a, b)| a == b).count();
    let order = |precedes| if precedes { PRECEDING } else { FOLLOWING };
    match (ours.iter().rev().nth(shared), theirs.iter().rev().nth(shared)) {
        _ if shared == 0 => DISCONNECTED | IMPLEMENTATION_SPECIFIC | order(theirs.last() < ours.last()),
        (None, None) => 0,
        (None, Some(_)) => CONTAINED_BY | FOLLOWING,
        (Some(_), None) => CONTAINS | PRECEDING,
        (Some(&ours), Some(&theirs)) => order(dom.siblings(theirs, 1).any(|sibling| sibling == ours)),
    }
}
