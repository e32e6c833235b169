//! The one script object for each node.

use std::cell::RefCell;
use std::rc::Rc;

use blitz_dom::ns;
use rustc_hash::FxHashMap;

use crate::web::bindings::{Call, Data, Platform, Realm, States, ToJs};
use crate::web::dom::{NodeId, NodeKind};
use crate::web::engine::object::Key;
use crate::web::engine::{Object, Result, Value};
use crate::web::events::{ELEMENT_HANDLERS, NewEvent, WINDOW_HANDLERS, set_handler};

/// Each interface, with its tags.
#[rustfmt::skip]
pub const HTML_INTERFACES: &[(&str, &str)] = &[
    ("HTMLAnchorElement", "a"), ("HTMLAreaElement", "area"), ("HTMLBodyElement", "body"), ("HTMLBRElement", "br"),
    ("HTMLButtonElement", "button"), ("HTMLCanvasElement", "canvas"), ("HTMLDetailsElement", "details"),
    ("HTMLDivElement", "div"), ("HTMLFieldSetElement", "fieldset"), ("HTMLFormElement", "form"),
    ("HTMLHeadElement", "head"), ("HTMLHeadingElement", "h1 h2 h3 h4 h5 h6"), ("HTMLHRElement", "hr"),
    ("HTMLHtmlElement", "html"), ("HTMLIFrameElement", "iframe"), ("HTMLImageElement", "img"),
    ("HTMLInputElement", "input"), ("HTMLLabelElement", "label"), ("HTMLLegendElement", "legend"),
    ("HTMLLIElement", "li"), ("HTMLLinkElement", "link"), ("HTMLMetaElement", "meta"), ("HTMLOListElement", "ol"),
    ("HTMLOptGroupElement", "optgroup"), ("HTMLOptionElement", "option"), ("HTMLOutputElement", "output"),
    ("HTMLParagraphElement", "p"), ("HTMLPreElement", "pre"), ("HTMLProgressElement", "progress"),
    ("HTMLScriptElement", "script"), ("HTMLSelectElement", "select"), ("HTMLSpanElement", "span"),
    ("HTMLStyleElement", "style"), ("HTMLTableCellElement", "td th"), ("HTMLTableElement", "table"),
    ("HTMLTableRowElement", "tr"), ("HTMLTableSectionElement", "thead tbody tfoot"), ("HTMLTemplateElement", "template"),
    ("HTMLTextAreaElement", "textarea"), ("HTMLTitleElement", "title"), ("HTMLUListElement", "ul"),
];

/// On the body, handlers for these are the window's.
pub const FORWARDED_HANDLERS: &str = "blur error focus load resize scroll";

pub struct NodeData {
    pub id: NodeId,
    /// A form has its controls as properties.
    is_form: bool,
    /// What controls, canvases and the like remember about their element. It holds no script value.
    pub states: States,
}

impl Data for NodeData {
    fn parent(&self, realm: &Rc<Realm>, event_type: &str) -> Result<Option<Object>> {
        match realm.dom.parent(self.id) {
            Some(parent) => wrap(realm, parent).map(Some),
            None if event_type == "load" => Ok(None),
            None => Ok(window_of(realm, self.id)),
        }
    }

    /// Chromium keeps a form's own events from a form around it.
    fn bars(&self, event_type: &str) -> bool {
        self.is_form && matches!(event_type, "submit" | "reset")
    }

    fn has_computed_properties(&self) -> bool {
        self.is_form
    }

    fn get(&self, realm: &Rc<Realm>, key: &Key) -> Result<Option<Value>> {
        let (dom, Key::Name(name)) = (&realm.dom, key) else { return Ok(None) };
        if !dom.may_name_a_control(name) {
            return Ok(None);
        }
        let is_named =
            |node| ["name", "id"].iter().any(|attribute| dom.attribute(node, attribute).as_ref() == Some(name));
        dom.subtree(self.id)
            .into_iter()
            .find(|&node| dom.is_form_control(node) && is_named(node))
            .map(|it| it.to_js(realm))
            .transpose()
    }

    fn is_passive_by_default(&self, realm: &Realm) -> bool {
        realm.dom.kind(self.id) == NodeKind::Document || matches!(&*realm.dom.tag(self.id), "html" | "body")
    }

    fn summary(&self, realm: &Realm) -> Option<String> {
        let dom = &realm.dom;
        Some(match dom.kind(self.id) {
            NodeKind::Element => {
                let html = dom.outer_html(self.id);
                let opening = html.split_inclusive('>').next().unwrap_or("");
                let closing = html.rfind("</").map_or("", |start| &html[start..]);
                if html.len() <= 80 && !html.contains('\n') { html } else { format!("{opening}…{closing}") }
            }
            NodeKind::Text => format!("#text {:?}", dom.data(self.id)),
            NodeKind::Comment | NodeKind::Doctype | NodeKind::ProcessingInstruction => dom.outer_html(self.id),
            NodeKind::Document => "#document".into(),
            NodeKind::Fragment => "#document-fragment".into(),
        })
    }
}

#[derive(Default)]
pub(super) struct Wrappers {
    pub by_node: RefCell<FxHashMap<NodeId, Object>>,
    /// The window of each document that has one.
    pub windows: RefCell<FxHashMap<NodeId, Object>>,
}

pub fn register_window(realm: &Realm) {
    realm.shared.get::<Wrappers>().windows.borrow_mut().insert(realm.document, realm.window().clone());
}

pub fn window_of(realm: &Realm, document: NodeId) -> Option<Object> {
    realm.shared.get::<Wrappers>().windows.borrow().get(&document).cloned()
}

pub fn existing_wrapper(realm: &Realm, id: NodeId) -> Option<Object> {
    realm.shared.get::<Wrappers>().by_node.borrow().get(&id).cloned()
}

pub fn wrap(realm: &Rc<Realm>, id: NodeId) -> Result<Object> {
    if let Some(wrapper) = existing_wrapper(realm, id) {
        return Ok(wrapper);
    }
    let wrapper = realm.create(
        interface_of(realm, id),
        NodeData { id, is_form: realm.dom.is(id, "form"), states: States::default() },
    )?;
    realm.shared.get::<Wrappers>().by_node.borrow_mut().insert(id, wrapper.clone());
    let has_handlers = realm.dom.node(id).attrs().unwrap_or_default().iter().any(|it| it.name.local.starts_with("on"));
    if has_handlers {
        realm.dom.attributes(id).iter().try_for_each(|attribute| update_handler(realm, id, &attribute.name.local))?;
    }
    Ok(wrapper)
}

/// Fires an event at a node, and returns whether it went uncancelled.
pub fn fire_at(event: NewEvent, node: NodeId) -> bool {
    let target = Some(event.realm()).filter(|realm| realm.dom.exists(node)).and_then(|realm| wrap(realm, node).ok());
    target.is_none_or(|target| event.fire(&target))
}

/// What an API remembers about an element, for as long as the element lives.
pub fn state_of<T: Default + 'static>(realm: &Rc<Realm>, id: NodeId) -> Rc<T> {
    let state = |wrapper: Object| Some(Platform::data_of::<NodeData>(&wrapper)?.states.get());
    wrap(realm, id).ok().and_then(state).unwrap_or_default()
}

/// Makes an `on…` attribute, which has just been set or removed, the element's handler.
pub fn update_handler(realm: &Rc<Realm>, element: NodeId, attribute: &str) -> Result<()> {
    let Some(event_type) = attribute.strip_prefix("on") else { return Ok(()) };
    let among = |list: &str| list.split(' ').any(|name| name == event_type);
    let target = match realm.dom.is(element, "body") && (among(FORWARDED_HANDLERS) || among(WINDOW_HANDLERS)) {
        true => match window_of(realm, realm.dom.root(element)) {
            Some(window) => window,
            None if realm.dom.is_inert(element) => return Ok(()),
            None => realm.window().clone(),
        },
        false if among(ELEMENT_HANDLERS) => wrap(realm, element)?,
        false => return Ok(()),
    };
    let source = realm.dom.attribute(element, attribute).map(|source| source.to_js(realm)).transpose()?;
    Platform::of(&target).inspect(|target| set_handler(target, event_type, source));
    Ok(())
}

fn interface_of(realm: &Realm, id: NodeId) -> &'static str {
    match (realm.dom.kind(id), realm.dom.name(id)) {
        (NodeKind::Element, Some(name)) if name.ns == ns!(html) => {
            let known = HTML_INTERFACES.iter().find(|(_, tags)| tags.split(' ').any(|tag| *tag == *name.local));
            known.map_or("HTMLElement", |(interface, _)| interface)
        }
        (NodeKind::Element, Some(name)) if name.ns == ns!(svg) => "SVGElement",
        (NodeKind::Element, _) => "Element",
        (NodeKind::Text, _) => "Text",
        (NodeKind::Comment, _) => "Comment",
        (NodeKind::Doctype, _) => "DocumentType",
        (NodeKind::ProcessingInstruction, _) => "ProcessingInstruction",
        (NodeKind::Document, _) => "HTMLDocument",
        (NodeKind::Fragment, _) => "DocumentFragment",
    }
}

impl ToJs for NodeId {
    fn to_js(self, realm: &Rc<Realm>) -> Result<Value> {
        wrap(realm, self).map(Value::from)
    }
}

pub fn node_of(value: &Value) -> Option<NodeId> {
    Platform::data_of::<NodeData>(value).map(|node| node.id)
}

impl Call<'_> {
    /// `this`, which must be a node.
    #[inline]
    pub fn node(&self) -> Result<NodeId> {
        Ok(self.data::<NodeData>()?.id)
    }

    pub fn element(&self) -> Result<NodeId> {
        Some(self.node()?).filter(|&node| self.dom.is_element(node)).ok_or_else(|| self.illegal_invocation())
    }

    pub fn node_arg(&self, index: usize) -> Result<NodeId> {
        node_of(&self.arg(index)).ok_or_else(|| self.wrong_type(index, "Node"))
    }

    pub fn element_arg(&self, index: usize) -> Result<NodeId> {
        node_of(&self.arg(index))
            .filter(|&node| self.dom.is_element(node))
            .ok_or_else(|| self.wrong_type(index, "Element"))
    }

    pub fn optional_node_arg(&self, index: usize) -> Result<Option<NodeId>> {
        self.optional(index).filter(|value| !value.is_null()).map(|_| self.node_arg(index)).transpose()
    }
}
