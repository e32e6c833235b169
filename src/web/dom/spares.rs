//! Making and freeing nodes. Blitz remembers the id of every node that it has ever made, so a page
//! that keeps making them would grow without end. A freed node is emptied and used again instead.

use std::cell::{Cell, OnceCell, RefCell};

use blitz_dom::node::NodeFlags;
use blitz_dom::{BaseDocument, Node, NodeData};

use super::{Dom, NodeId};

#[derive(Default)]
pub(super) struct Spares {
    ids: RefCell<Vec<NodeId>>,
    crowd: Cell<Option<usize>>,
    when_crowded: OnceCell<Box<dyn Fn()>>,
}

impl Dom {
    /// `tell` is called once each time that the nodes have come to be a crowd. It must not use the document.
    pub fn when_crowded(&self, tell: impl Fn() + 'static) {
        self.spares.when_crowded.get_or_init(|| Box::new(tell));
    }

    pub fn set_crowd(&self, count: usize) {
        self.spares.crowd.set(Some(count));
    }

    /// Whether the node has not been freed. Once another has been made, its id may be that one's.
    pub fn exists(&self, id: NodeId) -> bool {
        self.blitz().get_node(id).is_some_and(|node| !is_spare(node))
    }

    /// With those that are in no document, and the boxes that layout adds.
    pub fn node_count(&self) -> usize {
        self.blitz().tree().len() - self.spares.ids.borrow().len()
    }

    pub(super) fn make(&self, data: NodeData) -> NodeId {
        self.check_room();
        self.charge_node_creation();
        if self.spares.crowd.get().is_some_and(|crowd| self.node_count() >= crowd) {
            self.spares.crowd.set(None);
            self.spares.when_crowded.get().inspect(|tell| tell());
        }
        let (mut blitz, spare) = (self.blitz.borrow_mut(), self.spares.ids.borrow_mut().pop());
        let id = match spare.and_then(|id| blitz.get_node_mut(id)) {
            Some(node) => {
                (node.data, node.flags) = (data, NodeFlags::empty());
                node.id
            }
            None => blitz.create_node(data),
        };
        self.orphan(id)
    }

    /// Frees trees that have no parent. Whatever else names their nodes must forget them before another is made.
    pub fn free(&self, roots: impl IntoIterator<Item = NodeId>) {
        // The last layout may still point at them.
        self.update_layout();
        let nodes: Vec<_> = roots.into_iter().flat_map(|root| self.subtree_with_templates(root)).collect();
        let mut blitz = self.blitz.borrow_mut();
        nodes.iter().for_each(|&node| empty(&mut blitz, node));
        // Blitz would give an image that is on its way to whichever node has the id by then.
        match self.is_loading() {
            true => nodes.iter().for_each(|&node| blitz.mutate().remove_node_if_unparented(node)),
            false => self.spares.ids.borrow_mut().extend(nodes),
        }
        drop(blitz);
        self.forget_freed_styles();
        self.orphans.borrow_mut().retain(|&node| self.exists(node));
        self.drawings.borrow_mut().retain(|_, drawing| drawing.strong_count() > 0);
        self.template_hosts.borrow_mut().retain(|&node, &mut host| self.exists(node) && self.exists(host));
        self.named_comments.borrow_mut().retain(|&node, _| self.exists(node));
        self.stand_ins.borrow_mut().retain(|node| self.exists(node));
        self.started_scripts.borrow_mut().retain(|&node| self.exists(node));
    }
}

/// A spare is a comment with a flag that no comment has.
const SPARE: NodeFlags = NodeFlags::IS_TABLE_ROOT;

fn is_spare(node: &Node) -> bool {
    matches!(node.data, NodeData::Comment { .. }) && node.flags.contains(SPARE)
}

fn empty(blitz: &mut BaseDocument, id: NodeId) {
    let Some(node) = blitz.get_node_mut(id) else { return };
    let (pseudos, anonymous) = ([node.before(), node.after()], std::mem::take(&mut node.anonymous_blocks));
    (node.data, node.flags) = (NodeData::Comment { contents: String::new() }, SPARE);
    (node.parent, node.children, node.stacking_context) = Default::default();
    (node.layout_parent, node.layout_children, node.oof_containing_block) = Default::default();
    (node.hoisted_children, node.paint_children, node.sc_contribution_cache) = Default::default();
    for id in pseudos.into_iter().flatten().chain(anonymous.iter().copied()) {
        let Some(generated) = blitz.get_node_mut(id) else { continue };
        generated.parent = None;
        // An anonymous block only borrows its children.
        if !pseudos.contains(&Some(id)) {
            generated.children.clear();
        }
        blitz.mutate().remove_node_if_unparented(id);
    }
}
