//! Making, finding, inserting and removing nodes.
//!
//! <https://dom.spec.whatwg.org/#mutation-algorithms>

use blitz_dom::{Attribute, ElementData, NodeData, QualName, TextNodeData, local_name};
use style::selector_parser::RestyleDamage;

use super::{DOCUMENT, Dom, FRAGMENT, Mutation, NodeId, NodeKind, html_name};

/// Why a node may not go where it was meant to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InsertError {
    TakesNoChildren,
    ContainsParent,
    WrongKind,
    NotAChild,
}

impl Dom {
    pub fn create_element(&self, name: QualName, attributes: Vec<Attribute>) -> NodeId {
        let (mut element, lock) = (ElementData::new(name, attributes), self.blitz().guard().clone());
        element.flush_style_attribute(&lock, &self.inline_styles.base);
        element.stylo_element_data.ensure_init_mut().damage = RestyleDamage::reconstruct();
        element.guard = Some(lock);
        let element = self.make(NodeData::Element(Box::new(element)));
        self.note_control_names(element);
        self.note_stand_ins(element);
        self.note_malformed_url(element);
        if let Some(css) = self.node(element).attr(local_name!("style")) {
            self.check_css_markup(element, css);
        }
        element
    }

    pub fn create_text(&self, text: &str) -> NodeId {
        self.note_text(text);
        self.make(NodeData::Text(TextNodeData::new(text.into())))
    }

    pub fn create_comment(&self, text: &str) -> NodeId {
        self.make(NodeData::Comment { contents: text.into() })
    }

    /// A doctype, or a processing instruction with `name` as its target.
    pub fn create_named(&self, kind: NodeKind, name: &str, data: &str) -> NodeId {
        let node = self.create_comment(data);
        self.named_comments.borrow_mut().insert(node, (kind, name.into()));
        node
    }

    /// The name that [`Self::create_named`] was given.
    pub fn given_name(&self, node: NodeId) -> String {
        self.named_comments.borrow().get(&node).map(|(_, name)| name.clone()).unwrap_or_default()
    }

    pub fn create_fragment(&self) -> NodeId {
        self.create_element(html_name(FRAGMENT), Vec::new())
    }

    /// A document that is never rendered.
    pub fn create_document(&self) -> NodeId {
        self.create_element(html_name(DOCUMENT), Vec::new())
    }

    pub fn template_contents(&self, template: NodeId) -> NodeId {
        let existing = self.node(template).element_data().and_then(|element| element.template_contents);
        existing.unwrap_or_else(|| {
            let contents = self.create_fragment();
            // It shares the template's fate.
            self.orphans.borrow_mut().remove(&contents);
            self.template_hosts.borrow_mut().insert(contents, template);
            if let Some(element) = self.blitz.borrow_mut().get_node_mut(template).and_then(|it| it.element_data_mut()) {
                element.template_contents = Some(contents);
            }
            contents
        })
    }

    pub fn clone_node(&self, node: NodeId, deep: bool) -> NodeId {
        let copy = match (self.kind(node), self.name(node)) {
            (NodeKind::Text, _) => self.create_text(&self.data(node)),
            (NodeKind::Comment, _) => self.create_comment(&self.data(node)),
            (kind @ (NodeKind::Doctype | NodeKind::ProcessingInstruction), _) => {
                self.create_named(kind, &self.given_name(node), &self.data(node))
            }
            (_, Some(name)) => self.create_element(name, self.attributes(node)),
            (_, None) => self.create_document(),
        };
        if self.started_scripts.borrow().contains(&node) {
            self.start_script(copy);
        }
        let contents = self.is(node, "template").then(|| (self.template_contents(node), self.template_contents(copy)));
        for (from, to) in [(node, copy)].into_iter().chain(contents).filter(|_| deep) {
            let children: Vec<_> = self.children(from).into_iter().map(|child| self.clone_node(child, true)).collect();
            self.attach(to, &children, None);
        }
        copy
    }

    pub fn parent(&self, node: NodeId) -> Option<NodeId> {
        self.node(node).parent
    }

    pub fn children(&self, node: NodeId) -> Vec<NodeId> {
        self.node(node).children.to_vec()
    }

    pub fn child_elements(&self, node: NodeId) -> Vec<NodeId> {
        self.node(node).children.iter().copied().filter(|&child| self.is_element(child)).collect()
    }

    pub fn document_element(&self, document: NodeId) -> Option<NodeId> {
        self.node(document).children.iter().copied().find(|&child| self.is_element(child))
    }

    pub fn first_child(&self, node: NodeId) -> Option<NodeId> {
        self.node(node).children.first().copied()
    }

    pub fn last_child(&self, node: NodeId) -> Option<NodeId> {
        self.node(node).children.last().copied()
    }

    /// The sibling `step` places on: 1 for the next, -1 for the previous.
    pub fn sibling(&self, node: NodeId, step: isize) -> Option<NodeId> {
        let index = self.index_of(node)?.checked_add_signed(step)?;
        self.index_hint.set(index);
        self.node(self.parent(node)?).children.get(index).copied()
    }

    fn index_of(&self, node: NodeId) -> Option<usize> {
        let (parent, hint) = (self.node(self.parent(node)?), self.index_hint.get());
        let likely = [hint, hint + 1, hint.wrapping_sub(1), 0, parent.children.len() - 1];
        likely
            .into_iter()
            .find(|&index| parent.children.get(index) == Some(&node))
            .or_else(|| parent.index_of_child(node))
    }

    pub fn siblings(&self, node: NodeId, step: isize) -> impl Iterator<Item = NodeId> {
        std::iter::successors(self.sibling(node, step), move |&node| self.sibling(node, step))
    }

    /// The node, then its ancestors.
    pub fn lineage(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), |&node| self.parent(node))
    }

    /// The same, going on from a template's contents to the template.
    pub(super) fn lineage_with_hosts(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let host = |node| self.template_hosts.borrow().get(&node).copied();
        std::iter::successors(Some(node), move |&node| self.parent(node).or_else(|| host(node)))
    }

    pub fn root(&self, node: NodeId) -> NodeId {
        self.lineage(node).last().unwrap_or(node)
    }

    pub fn is_connected(&self, node: NodeId) -> bool {
        self.is_in_page(node) || self.kind(self.root(node)) == NodeKind::Document
    }

    /// Whether it is in the one document that is rendered.
    pub fn is_in_page(&self, node: NodeId) -> bool {
        self.blitz().get_node(node).is_some_and(|node| node.flags.is_in_document())
    }

    /// Whether it is in a template's contents, or in a document that is never rendered. Nothing is loaded there.
    pub fn is_inert(&self, node: NodeId) -> bool {
        let root = self.root(node);
        root != self.document()
            && (self.kind(root) == NodeKind::Document || self.template_hosts.borrow().contains_key(&root))
    }

    /// The node and its descendants, in tree order.
    pub fn subtree(&self, root: NodeId) -> Vec<NodeId> {
        let (blitz, mut found, mut stack) = (self.blitz(), Vec::new(), vec![root]);
        while let Some(node) = stack.pop() {
            found.push(node);
            stack.extend(blitz.tree()[node].children.iter().rev());
        }
        found
    }

    /// The same, with the contents of its templates, which share its fate.
    pub fn subtree_with_templates(&self, root: NodeId) -> Vec<NodeId> {
        let contents = |node| self.node(node).element_data()?.template_contents;
        let nodes = self.subtree(root);
        let within = nodes.iter().filter_map(|&node| contents(node)).flat_map(|root| self.subtree_with_templates(root));
        within.chain(nodes.iter().copied()).collect()
    }

    /// A text's or comment's own text.
    pub fn data(&self, node: NodeId) -> String {
        match &self.node(node).data {
            NodeData::Text(text) => text.content.clone(),
            NodeData::Comment { contents } => contents.clone(),
            _ => String::new(),
        }
    }

    pub fn set_data(&self, node: NodeId, data: &str) {
        self.note_text(data);
        let old = self.data(node);
        self.mutate_children(self.parent(node).unwrap_or(node), &[], |mutator| {
            match mutator.doc.get_node_mut(node).map(|node| &mut node.data) {
                Some(NodeData::Comment { contents }) => *contents = data.into(),
                _ => mutator.set_node_text(node, data),
            }
        });
        self.changed(node, &Mutation::Data { node, old: &old });
    }

    /// The text of all the descendants.
    pub fn text_content(&self, node: NodeId) -> String {
        let texts = self.subtree(node).into_iter().filter(|&node| self.kind(node) == NodeKind::Text);
        texts.map(|text| self.data(text)).collect()
    }

    pub fn set_text_content(&self, parent: NodeId, text: &str) {
        self.replace_all(parent, (!text.is_empty()).then(|| self.create_text(text)));
    }

    /// <https://dom.spec.whatwg.org/#concept-node-ensure-pre-insertion-validity>
    pub fn check_insert(
        &self,
        parent: NodeId,
        node: NodeId,
        child: Option<NodeId>,
        replacing: bool,
    ) -> Result<(), InsertError> {
        let parent_kind = self.kind(parent);
        if !matches!(parent_kind, NodeKind::Element | NodeKind::Document | NodeKind::Fragment) {
            return Err(InsertError::TakesNoChildren);
        }
        if self.lineage_with_hosts(parent).any(|ancestor| ancestor == node) {
            return Err(InsertError::ContainsParent);
        }
        if child.is_some_and(|child| self.parent(child) != Some(parent)) {
            return Err(InsertError::NotAChild);
        }
        let fits_document = || {
            let kept = self.child_elements(parent).into_iter().filter(|&kept| !(replacing && Some(kept) == child));
            let kinds: Vec<_> = self.contents(node).into_iter().chain(kept).map(|node| self.kind(node)).collect();
            !kinds.contains(&NodeKind::Text) && kinds.iter().filter(|&&kind| kind == NodeKind::Element).count() <= 1
        };
        let fits =
            if parent_kind == NodeKind::Document { fits_document() } else { self.kind(node) != NodeKind::Doctype };
        match fits && self.kind(node) != NodeKind::Document {
            true => Ok(()),
            false => Err(InsertError::WrongKind),
        }
    }

    /// Inserts a node, or a fragment's children, before `child` or at the end.
    pub fn insert(&self, parent: NodeId, node: NodeId, child: Option<NodeId>) {
        let next = if child == Some(node) { self.sibling(node, 1) } else { child };
        let added = self.take_contents(node);
        let previous = next.map_or_else(|| self.last_child(parent), |next| self.sibling(next, -1));
        self.splice(parent, &added, &[], previous, next);
    }

    pub fn replace(&self, parent: NodeId, child: NodeId, node: NodeId) {
        let next = self.siblings(child, 1).find(|&sibling| sibling != node);
        let previous = self.siblings(child, -1).find(|&sibling| sibling != node);
        let added = self.take_contents(node);
        self.splice(parent, &added, self.parent(child).map(|_| child).as_slice(), previous, next);
    }

    pub fn replace_all(&self, parent: NodeId, node: Option<NodeId>) {
        let added = node.map(|node| self.take_contents(node)).unwrap_or_default();
        self.splice(parent, &added, &self.children(parent), None, None);
    }

    pub fn remove(&self, node: NodeId) {
        if let Some(parent) = self.parent(node) {
            self.splice(parent, &[], &[node], self.sibling(node, -1), self.sibling(node, 1));
        }
    }

    /// The roots of the trees that are in no document. They are forgotten unless passed to `orphan`.
    pub fn take_orphans(&self) -> Vec<NodeId> {
        self.orphans.take().into_iter().filter(|&node| self.parent(node).is_none()).collect()
    }

    pub fn orphan(&self, node: NodeId) -> NodeId {
        self.orphans.borrow_mut().insert(node);
        node
    }

    fn contents(&self, node: NodeId) -> Vec<NodeId> {
        if self.kind(node) == NodeKind::Fragment { self.children(node) } else { vec![node] }
    }

    fn take_contents(&self, node: NodeId) -> Vec<NodeId> {
        let contents = self.contents(node);
        match self.kind(node) {
            NodeKind::Fragment => self.splice(node, &[], &contents, None, None),
            _ => self.remove(node),
        }
        contents
    }

    fn splice(
        &self,
        parent: NodeId,
        added: &[NodeId],
        removed: &[NodeId],
        previous: Option<NodeId>,
        next: Option<NodeId>,
    ) {
        if added.is_empty() && removed.is_empty() {
            return;
        }
        self.detach(parent, removed);
        self.check_depth(parent, added);
        self.attach(parent, added, next);
        self.changed(parent, &Mutation::Children { parent, added, removed, previous, next });
    }

    /// `nodes` must be next to each other, and in order.
    fn detach(&self, parent: NodeId, nodes: &[NodeId]) {
        let Some(start) = nodes.first().and_then(|&first| self.index_of(first)) else { return };
        let mut blitz = self.blitz.borrow_mut();
        // Blitz goes through the whole list for each child that it removes, so it is shown an empty one.
        let mut children = blitz.get_node_mut(parent).map(|it| std::mem::take(&mut it.children)).unwrap_or_default();
        children.drain(start..start + nodes.len());
        drop(blitz);
        self.mutate_children(parent, &[], |mutator| {
            nodes.iter().for_each(|&node| mutator.remove_node(self.orphan(node)));
            if let Some(parent) = mutator.doc.get_node_mut(parent) {
                parent.children = children;
            }
            // Adding nothing restyles the others, whose place among their siblings has changed.
            mutator.append_children(parent, &[]);
        });
    }

    fn attach(&self, parent: NodeId, nodes: &[NodeId], before: Option<NodeId>) {
        if nodes.is_empty() {
            return;
        }
        let mut orphans = self.orphans.borrow_mut();
        nodes.iter().for_each(|node| _ = orphans.remove(node));
        self.mutate_children(parent, nodes, |mutator| match before {
            Some(before) => mutator.insert_nodes_before(before, nodes),
            None => mutator.append_children(parent, nodes),
        });
        self.note_attached(parent, nodes);
    }
}
