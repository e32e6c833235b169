//! <https://dom.spec.whatwg.org/#interface-document>

use std::rc::Rc;

use super::attributes::qualified_name;
use super::lists::{live_descendants, live_list};
use super::mixins::{element_finders, parent_node};
use super::wrappers::{window_of, wrap};
use crate::web::bindings::{Call, Platform, Realm};
use crate::web::dom::{Basis, Dom, NodeId, NodeKind, Parser, html_name};
use crate::web::engine::Result;
use crate::web::events::{ELEMENT_HANDLERS, create_event, install_handlers};

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    let by_id = |call: &Call| Ok(call.dom.element_by_id(call.node()?, &call.string(0)?));
    let fragment =
        realm.constructible("DocumentFragment", Some("Node"), 0, |call| wrap(call, call.dom.create_fragment()))?;
    parent_node(fragment.method("getElementById", 1, by_id)?)?;

    let document = realm.constructible("Document", Some("Node"), 0, |call| wrap(call, call.dom.create_document()))?;
    parent_node(&document)?;
    element_finders(&document)?;
    install_handlers(&document, ELEMENT_HANDLERS)?;
    install_handlers(&document, "readystatechange visibilitychange")?;
    for (name, tag) in [("forms", "form"), ("images", "img"), ("scripts", "script")] {
        document.getter(name, move |call| {
            call.platform()?
                .cached(name, || live_descendants(call, Basis::Tree, move |dom, element| dom.is(element, tag)))
        })?;
    }
    document
        .getter("documentElement", |call| Ok(call.dom.document_element(call.node()?)))?
        .getter("head", |call| Ok(section(&call.dom, call.node()?, "head")))?
        .getter("body", |call| Ok(section(&call.dom, call.node()?, "body")))?
        .accessor("title", title, set_title)?
        .getter("defaultView", |call| {
            Ok(window_of(call, call.node()?).and_then(|window| Platform::of(&window)?.slot("global")))
        })?
        .getter("contentType", |_| Ok("text/html"))?
        .getter("compatMode", |_| Ok("CSS1Compat"))?
        .getter("hidden", |call| Ok(!call.event_loop.is_visible()))?
        .getter("visibilityState", |call| Ok(if call.event_loop.is_visible() { "visible" } else { "hidden" }))?
        .getter("implementation", |call| {
            call.platform()?.cached("implementation", || call.create("DOMImplementation", ()))
        })?
        .method("getElementById", 1, by_id)?
        .method("getElementsByName", 1, |call| {
            let name = Some(call.string(0)?);
            live_list(call, "NodeList", Basis::TreeAndAttributes, move |dom, root| {
                dom.subtree(root).into_iter().filter(|&it| dom.attribute(it, "name") == name).collect()
            })
        })?
        .method("createElement", 1, |call| create_element(call, html_name(&call.string(0)?.to_ascii_lowercase())))?
        .method("createElementNS", 2, |call| create_element(call, qualified_name(call)?))?
        .method("createTextNode", 1, |call| Ok(call.dom.create_text(&call.string(0)?)))?
        .method("createComment", 1, |call| Ok(call.dom.create_comment(&call.string(0)?)))?
        .method("createProcessingInstruction", 2, |call| {
            Ok(call.dom.create_named(NodeKind::ProcessingInstruction, &call.string(0)?, &call.string(1)?))
        })?
        .getter("doctype", |call| {
            Ok(call.dom.children(call.node()?).into_iter().find(|&it| call.dom.kind(it) == NodeKind::Doctype))
        })?
        .method("createDocumentFragment", 0, |call| Ok(call.dom.create_fragment()))?
        .method("createEvent", 1, create_event)?
        .method("importNode", 1, |call| Ok(call.dom.clone_node(movable(call)?, call.flag(1))))?
        .method("adoptNode", 1, |call| movable(call).inspect(|&node| call.dom.remove(node)))?;
    realm.interface("HTMLDocument", Some("Document"))?;

    realm.interface("DOMImplementation", None)?.method("createHTMLDocument", 0, |call| {
        let title = call.optional_string(0)?;
        let document = parse_document(
            &call.dom,
            if title.is_some() { "<!doctype html><title></title>" } else { "<!doctype html>" },
        );
        title
            .zip(title_element(&call.dom, document))
            .inspect(|(title, element)| call.dom.set_text_content(*element, title));
        Ok(document)
    })?;
    realm.constructible("DOMParser", None, 0, |call| call.construct(()))?.method("parseFromString", 2, |call| {
        match call.string(1)?.as_str() {
            "text/html" => Ok(parse_document(&call.dom, &call.string(0)?)),
            _ => Err(call.fail("NotSupportedError", "loopscope parses only text/html.")),
        }
    })?;
    Ok(())
}

/// A document that is never rendered, and whose scripts never run.
pub fn parse_document(dom: &Rc<Dom>, html: &str) -> NodeId {
    let document = dom.create_document();
    let parser = Parser::new(dom.clone(), document, html.into());
    while parser.next_script().is_some() {}
    document
}

/// The head or the body.
pub fn section(dom: &Dom, document: NodeId, tag: &str) -> Option<NodeId> {
    let root = dom.document_element(document)?;
    dom.node(root).children.iter().copied().find(|&child| dom.is(child, tag))
}

fn create_element(call: &Call, name: blitz_dom::QualName) -> Result<NodeId> {
    let starts_well = name.local.starts_with(|c: char| c.is_alphabetic() || matches!(c, '_' | ':'));
    if !starts_well || name.local.contains(|c: char| c.is_ascii_whitespace() || "\0/>".contains(c)) {
        return Err(call
            .fail("InvalidCharacterError", &format!("The tag name provided ('{}') is not a valid name.", name.local)));
    }
    Ok(call.dom.create_element(name, Vec::new()))
}

fn movable(call: &Call) -> Result<NodeId> {
    let node = Some(call.node_arg(0)?).filter(|&node| call.dom.kind(node) != NodeKind::Document);
    node.ok_or_else(|| call.fail("NotSupportedError", "The node provided is a document."))
}

fn title_element(dom: &Dom, document: NodeId) -> Option<NodeId> {
    dom.subtree(document).into_iter().find(|&node| dom.is(node, "title"))
}

fn title(call: &Call) -> Result<String> {
    let text = title_element(&call.dom, call.node()?).map(|title| call.dom.text_content(title)).unwrap_or_default();
    Ok(text.split_ascii_whitespace().collect::<Vec<_>>().join(" "))
}

fn set_title(call: &Call) -> Result<()> {
    let (document, text, dom) = (call.node()?, call.string(0)?, &call.dom);
    let add =
        |head| Some(dom.create_element(html_name("title"), Vec::new())).inspect(|&title| dom.insert(head, title, None));
    title_element(dom, document)
        .or_else(|| add(section(dom, document, "head")?))
        .inspect(|&title| dom.set_text_content(title, &text));
    Ok(())
}
