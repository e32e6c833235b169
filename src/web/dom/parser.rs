//! Parses HTML into the document, pausing at each script as a browser's parser does.

use std::borrow::Cow;
use std::cell::Ref;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use blitz_dom::{Attribute, QualName};
use html5ever::TokenizerResult;
use html5ever::tendril::{StrTendril, TendrilSink};
use html5ever::tree_builder::{ElementFlags, NodeOrText, QuirksMode, TreeSink};

use super::{Dom, NodeId, NodeKind, html_name, qualified};

/// Chromium's parser makes siblings of elements that would be nested deeper, as with tags that are never closed.
const MAX_PARSED_DEPTH: usize = 512;

struct Sink {
    dom: Rc<Dom>,
    document: NodeId,
}

impl Sink {
    fn insert(&self, parent: NodeId, child: NodeOrText<NodeId>, before: Option<NodeId>) {
        let dom = &self.dom;
        let previous = || before.map_or_else(|| dom.last_child(parent), |before| dom.sibling(before, -1));
        match child {
            NodeOrText::AppendNode(node) => {
                let is_too_deep = before.is_none() && dom.lineage(parent).nth(MAX_PARSED_DEPTH + 1).is_some();
                dom.insert(dom.parent(parent).filter(|_| is_too_deep).unwrap_or(parent), node, before)
            }
            NodeOrText::AppendText(text) => match previous().filter(|&node| dom.kind(node) == NodeKind::Text) {
                Some(previous) => {
                    dom.note_text(&text);
                    _ = dom.blitz_mut().mutate().append_text_to_node(previous, &text);
                }
                None => dom.insert(parent, dom.create_text(&text), before),
            },
        }
    }
}

impl TreeSink for Sink {
    type Handle = NodeId;
    type Output = ();
    type ElemName<'a> = Ref<'a, QualName>;

    fn finish(self) {}

    /// HTML has a meaning for every input.
    fn parse_error(&self, _: Cow<'static, str>) {}

    fn get_document(&self) -> NodeId {
        self.document
    }

    fn elem_name<'a>(&'a self, element: &'a NodeId) -> Ref<'a, QualName> {
        Ref::map(self.dom.node(*element), |node| {
            &node.element_data().expect("the parser asks only about elements").name
        })
    }

    fn create_element(&self, name: QualName, attributes: Vec<html5ever::Attribute>, _: ElementFlags) -> NodeId {
        let attributes = attributes.into_iter().map(|it| Attribute { name: it.name, value: it.value.into() });
        let is_script = &*name.local == "script";
        let element = self.dom.create_element(name, attributes.collect());
        if is_script {
            self.dom.start_script(element);
        }
        element
    }

    fn create_comment(&self, text: StrTendril) -> NodeId {
        self.dom.create_comment(&text)
    }

    fn create_pi(&self, _: StrTendril, data: StrTendril) -> NodeId {
        self.dom.create_comment(&data)
    }

    fn append(&self, parent: &NodeId, child: NodeOrText<NodeId>) {
        self.insert(*parent, child, None);
    }

    fn append_before_sibling(&self, sibling: &NodeId, child: NodeOrText<NodeId>) {
        if let Some(parent) = self.dom.parent(*sibling) {
            self.insert(parent, child, Some(*sibling));
        }
    }

    fn append_based_on_parent_node(&self, element: &NodeId, previous: &NodeId, child: NodeOrText<NodeId>) {
        match self.dom.parent(*element) {
            Some(parent) => self.insert(parent, child, Some(*element)),
            None => self.append(previous, child),
        }
    }

    fn append_doctype_to_document(&self, name: StrTendril, _: StrTendril, _: StrTendril) {
        self.dom.insert(self.document, self.dom.create_named(NodeKind::Doctype, &name, ""), None);
    }

    /// Blitz has no quirks mode.
    fn set_quirks_mode(&self, _: QuirksMode) {}

    fn get_template_contents(&self, template: &NodeId) -> NodeId {
        self.dom.template_contents(*template)
    }

    fn same_node(&self, a: &NodeId, b: &NodeId) -> bool {
        a == b
    }

    fn add_attrs_if_missing(&self, element: &NodeId, attributes: Vec<html5ever::Attribute>) {
        for attribute in attributes.into_iter().filter(|it| !self.dom.has_attribute(*element, &qualified(&it.name))) {
            self.dom.change_attribute(*element, attribute.name, Some(&attribute.value));
        }
    }

    fn remove_from_parent(&self, node: &NodeId) {
        self.dom.remove(*node);
    }

    fn reparent_children(&self, from: &NodeId, to: &NodeId) {
        self.dom.children(*from).into_iter().for_each(|child| self.dom.insert(*to, child, None));
    }

    /// Blitz reads a style sheet when its text is inserted, and would miss text that was appended.
    fn pop(&self, element: &NodeId) {
        if self.dom.is(*element, "style") && self.dom.is_in_page(*element) {
            self.dom.invalidate();
            self.dom.mutate_children(*element, &[], |mutator| mutator.append_children(*element, &[]));
        }
    }
}

pub struct Parser {
    parser: html5ever::Parser<Sink>,
    source: Arc<str>,
}

impl Parser {
    pub fn new(dom: Rc<Dom>, document: NodeId, source: Arc<str>) -> Self {
        let parser = html5ever::parse_document(Sink { dom, document }, Default::default());
        parser.input_buffer.push_back((*source).into());
        Self { parser, source }
    }

    /// Parses up to the end of the next script. Returns it, and its text's place in the source.
    pub fn next_script(&self) -> Option<(NodeId, Option<Range<usize>>)> {
        let html5ever::Parser { tokenizer, input_buffer } = &self.parser;
        loop {
            match tokenizer.feed(input_buffer) {
                TokenizerResult::Script(script) => return Some((script, self.place_of(script))),
                TokenizerResult::EncodingIndicator(_) => {}
                TokenizerResult::Done => {
                    tokenizer.end();
                    return None;
                }
            }
        }
    }

    /// Puts text in front of what is still to be parsed, for `document.write`.
    pub fn insert(&self, html: &str) {
        self.parser.input_buffer.push_front(html.into());
    }

    fn place_of(&self, script: NodeId) -> Option<Range<usize>> {
        let unread = self.parser.input_buffer.clone();
        let unread: usize = std::iter::from_fn(|| unread.pop_front()).map(|chunk| chunk.len()).sum();
        let end = self.source.get(..self.source.len().checked_sub(unread)?)?.rfind("</")?;
        let text = self.parser.tokenizer.sink.sink.dom.text_content(script);
        self.source[..end].ends_with(&text).then(|| end - text.len()..end)
    }
}

impl Dom {
    /// Parses HTML as if it were inside `context`, into a new fragment. Its scripts will never run.
    pub fn parse_fragment(self: &Rc<Self>, context: NodeId, html: &str) -> NodeId {
        let name = self.name(context).filter(|_| self.is_element(context)).unwrap_or_else(|| html_name("body"));
        let (scratch, fragment) = (self.create_fragment(), self.create_fragment());
        let sink = Sink { dom: self.clone(), document: scratch };
        html5ever::parse_fragment(sink, Default::default(), name, Vec::new(), true).one(html);
        if let Some(root) = self.last_child(scratch) {
            let children = self.children(root);
            self.replace_all(root, None);
            children.into_iter().for_each(|child| self.insert(fragment, child, None));
        }
        fragment
    }

    pub fn unstart_script(&self, script: NodeId) {
        self.started_scripts.borrow_mut().remove(&script);
    }

    /// Marks a script as "already started", and returns whether it was not before.
    pub fn start_script(&self, script: NodeId) -> bool {
        self.started_scripts.borrow_mut().insert(script)
    }
}
