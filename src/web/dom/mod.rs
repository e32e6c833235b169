//! The document, kept by Blitz, with the DOM standard's operations on it. It knows no script.
//!
//! Blitz has no fragments and only one document, so those are elements with impossible names. It has
//! no doctypes or processing instructions either, so those are comments with a note.

mod animation;
mod attributes;
mod costs;
mod css_parsing;
mod css_support;
mod fonts;
mod geometry;
mod images;
mod inline_boxes;
mod inline_style;
mod input_types;
mod keyframes;
mod large_images;
mod layout_pass;
mod limits;
mod malformed_urls;
mod mending;
mod moving_parts;
mod parser;
mod rendering;
mod requests;
mod serialise;
mod spares;
mod stale_boxes;
mod stand_ins;
mod style_corrections;
mod svg;
mod text;
mod transforms;
mod tree;
mod widgets;

use std::cell::{Cell, OnceCell, Ref, RefCell, RefMut};
use std::rc::{Rc, Weak};
use std::sync::Arc;

use blitz_dom::{BaseDocument, LocalName, Node, NodeData, QualName, local_name, ns};
use rustc_hash::{FxHashMap, FxHashSet};

pub use animation::CssTiming;
pub use attributes::qualified;
pub use blitz_dom::NodeId;
pub use css_parsing::parse_css_value;
pub use css_support::{CssLocation, supports_condition, supports_declaration};
pub use fonts::font_context;
pub use images::Picture;
pub use inline_style::style_property_names;
pub use input_types::input_type;
pub use malformed_urls::INVALID_URL;
pub use moving_parts::MovingPart;
pub use parser::Parser;
pub use requests::DecodedResource;
pub use text::Font;
pub use transforms::simplify_matrix;
pub use tree::InsertError;
pub use widgets::Caret;

use crate::event_loop::EventLoop;
use crate::time::PageTime;

const FRAGMENT: &str = "#document-fragment";
const DOCUMENT: &str = "#document";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeKind {
    Element = 1,
    Text = 3,
    ProcessingInstruction = 7,
    Comment = 8,
    Document = 9,
    Doctype = 10,
    Fragment = 11,
}

/// A change that has just been made.
pub enum Mutation<'a> {
    Children {
        parent: NodeId,
        added: &'a [NodeId],
        removed: &'a [NodeId],
        previous: Option<NodeId>,
        next: Option<NodeId>,
    },
    Attribute {
        element: NodeId,
        name: &'a QualName,
        old: Option<&'a str>,
    },
    Data {
        node: NodeId,
        old: &'a str,
    },
}

type Watcher = Box<dyn Fn(&Mutation)>;

/// What a live list is worked out from.
#[derive(Clone, Copy)]
pub enum Basis {
    Tree,
    TreeAndAttributes,
}

pub struct Dom {
    blitz: RefCell<BaseDocument>,
    event_loop: Rc<EventLoop>,
    watcher: OnceCell<Watcher>,
    /// Whether a script could learn of each change to an attribute, and of each other one. If not, there are short cuts.
    pub has_attribute_observer: Cell<bool>,
    pub has_content_observer: Cell<bool>,
    tree_changes: Cell<u64>,
    attribute_changes: Cell<u64>,
    needs_layout: Cell<bool>,
    /// Whether anything but the time of CSS animations has changed since the last layout.
    has_changes: Cell<bool>,
    needs_paint: Cell<bool>,
    /// Until the parser first pauses, changes ask for no frame.
    render_blocked: Cell<bool>,
    wants_another_frame: Cell<bool>,
    animated_styles: RefCell<animation::AnimatedStyles>,
    animation_time: Cell<PageTime>,
    /// Whether a CSS animation or transition has ever run.
    has_animated: Cell<bool>,
    /// Nodes that have been without a parent at some time since they were last looked over.
    orphans: RefCell<FxHashSet<NodeId>>,
    spares: spares::Spares,
    layout_history: costs::LayoutHistory,
    requests: Arc<requests::Requests>,
    /// Where a child was last found, since siblings are mostly asked for in order.
    index_hint: Cell<usize>,
    drawings: RefCell<FxHashMap<NodeId, Weak<widgets::Drawing>>>,
    shaping: RefCell<text::Shaping>,
    named_comments: RefCell<FxHashMap<NodeId, (NodeKind, String)>>,
    /// The template of each fragment that is one's contents.
    template_hosts: RefCell<FxHashMap<NodeId, NodeId>>,
    /// No more bytes than this are in all the text nodes.
    text_at_most: Cell<usize>,
    /// As hashes, so that there can be only so many.
    control_names: RefCell<FxHashSet<u16>>,
    /// Elements whose computed style includes a rule from `corrections.css`.
    corrected_elements: RefCell<FxHashSet<NodeId>>,
    stand_ins: RefCell<stand_ins::StandIns>,
    /// Whether any element has ever had a URL that Blitz cannot resolve.
    has_malformed_urls: Cell<bool>,
    started_scripts: RefCell<FxHashSet<NodeId>>,
    inline_styles: inline_style::InlineStyles,
    inline_fragments: RefCell<inline_boxes::FragmentCache>,
    css_warnings: css_support::CssWarnings,
}

pub fn html_name(local: &str) -> QualName {
    QualName::new(None, ns!(html), LocalName::from(local))
}

pub fn attribute_name(local: &str) -> QualName {
    QualName::new(None, ns!(), LocalName::from(local))
}

impl Dom {
    /// `watcher` hears of each mutation once it is complete, and may make more. There can be only one.
    pub fn watch(&self, watcher: impl Fn(&Mutation) + 'static) {
        self.watcher.get_or_init(|| Box::new(watcher));
    }

    /// Grows with each change to `basis`, so that live lists know to look again.
    pub fn version(&self, basis: Basis) -> u64 {
        match basis {
            Basis::Tree => self.tree_changes.get(),
            Basis::TreeAndAttributes => self.tree_changes.get() + self.attribute_changes.get(),
        }
    }

    pub fn document(&self) -> NodeId {
        self.blitz().root_node().id
    }

    pub fn blitz(&self) -> Ref<'_, BaseDocument> {
        self.blitz.borrow()
    }

    /// For changes that no script can observe as mutations. The page is laid out and painted again.
    pub fn blitz_mut(&self) -> RefMut<'_, BaseDocument> {
        self.invalidate();
        self.blitz.borrow_mut()
    }

    /// The node must not have been freed, which happens only once no script can reach it.
    pub fn node(&self, id: NodeId) -> Ref<'_, Node> {
        Ref::map(self.blitz(), |blitz| &blitz.tree()[id])
    }

    pub fn kind(&self, id: NodeId) -> NodeKind {
        match &self.node(id).data {
            NodeData::Document(_) => NodeKind::Document,
            NodeData::Text(_) => NodeKind::Text,
            NodeData::Comment { .. } => {
                self.named_comments.borrow().get(&id).map_or(NodeKind::Comment, |(kind, _)| *kind)
            }
            NodeData::Element(element) | NodeData::AnonymousBlock(element) => match &*element.name.local {
                FRAGMENT => NodeKind::Fragment,
                DOCUMENT => NodeKind::Document,
                _ => NodeKind::Element,
            },
        }
    }

    pub fn is_element(&self, id: NodeId) -> bool {
        self.kind(id) == NodeKind::Element
    }

    pub fn name(&self, id: NodeId) -> Option<QualName> {
        self.node(id).element_data().map(|element| element.name.clone())
    }

    /// The local name of an HTML element, and the empty name for any other node.
    pub fn tag(&self, id: NodeId) -> LocalName {
        let node = self.node(id);
        let html = node.element_data().filter(|element| element.name.ns == ns!(html));
        html.map_or(local_name!(""), |element| element.name.local.clone())
    }

    pub fn is(&self, id: NodeId, tag: &str) -> bool {
        &*self.tag(id) == tag
    }

    pub fn is_form_control(&self, id: NodeId) -> bool {
        matches!(&*self.tag(id), "button" | "fieldset" | "input" | "output" | "select" | "textarea")
    }

    fn invalidate(&self) {
        self.has_changes.set(true);
        self.needs_layout.set(true);
        self.event_loop.count_page_changes(1);
        self.request_paint();
    }

    /// `node` is the one that changed.
    fn changed(&self, node: NodeId, mutation: &Mutation) {
        match mutation {
            Mutation::Children { .. } => self.tree_changes.update(|count| count + 1),
            Mutation::Attribute { .. } => self.attribute_changes.update(|count| count + 1),
            Mutation::Data { .. } => {}
        }
        if self.node(node).flags.is_in_document() {
            self.invalidate();
        }
        self.watcher.get().inspect(|watcher| watcher(mutation));
    }
}
