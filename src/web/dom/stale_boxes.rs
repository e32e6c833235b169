//! Widens Blitz's damage, so that it leaves no box out of date.
//!
//! Blitz rebuilds the boxes of damaged nodes and their ancestors. It does not clear the boxes of a node that is no
//! longer laid out, and those then refer to nodes that have been freed. When it rebuilds a line, it also rebuilds the
//! `::before` and `::after` boxes of the undamaged elements in it, but neither lays them out nor repaints them.

use blitz_dom::{BaseDocument, Node, NodeId};
use rustc_hash::FxHashSet;
use style::selector_parser::RestyleDamage;
use style::values::computed::Display;

/// Blitz's private `CONSTRUCT_BOX` and `CONSTRUCT_FC` bits.
const CONSTRUCTION_DAMAGE: RestyleDamage = RestyleDamage::from_bits_retain(0b0110_0000);

fn get_display(node: &Node) -> Display {
    node.primary_styles().map_or(Display::None, |style| style.clone_display())
}

fn get_children_and_pseudos(node: &Node) -> impl Iterator<Item = NodeId> {
    node.children.iter().copied().chain(node.before()).chain(node.after())
}

/// Returns the damaged nodes and their ancestors, each parent before its children.
pub(super) fn find_damaged_nodes(blitz: &BaseDocument) -> Vec<NodeId> {
    let tree = blitz.tree();
    let is_damaged =
        |node: &Node| node.has_damaged_descendants() || node.damage().is_some_and(|damage| !damage.is_empty());
    let mut damaged = Vec::from_iter(blitz.try_root_element().map(|root| root.id));
    let mut index = 0;
    while let Some(&id) = damaged.get(index) {
        damaged.extend(get_children_and_pseudos(&tree[id]).filter(|&child| is_damaged(&tree[child])));
        index += 1;
    }
    damaged
}

/// Call between style and layout, with the result of [`find_damaged_nodes`].
pub(super) fn invalidate_stale_boxes(blitz: &mut BaseDocument, damaged: &[NodeId]) {
    let mut invalidator = Invalidator { blitz, rebuilt: Default::default() };
    for &id in damaged {
        let node = &invalidator.blitz.tree()[id];
        if node.element_data().is_some_and(|data| data.display_constructed_as != get_display(node)) {
            invalidator.rebuild_subtree(id);
        } else if node.damage().is_some_and(|damage| damage.intersects(CONSTRUCTION_DAMAGE)) {
            invalidator.rebuild(id);
        }
    }
}

/// Call after a layout that [`invalidate_stale_boxes`] did not precede. Returns whether it must be repeated.
pub(super) fn damage_owners_of_stale_pseudos(blitz: &mut BaseDocument) -> bool {
    let is_stale = |pseudo| blitz.tree()[pseudo].damage().is_some_and(|damage| !damage.is_empty());
    let has_stale_pseudo =
        |node: &Node| node.flags.is_in_document() && node.before().into_iter().chain(node.after()).any(is_stale);
    let owners: Vec<_> = blitz.tree().iter().filter(|(_, node)| has_stale_pseudo(node)).map(|(id, _)| id).collect();
    for &owner in &owners {
        if let Some(node) = blitz.get_node_mut(owner) {
            node.insert_damage(RestyleDamage::reconstruct());
        }
    }
    !owners.is_empty()
}

struct Invalidator<'a> {
    blitz: &'a mut BaseDocument,
    rebuilt: FxHashSet<NodeId>,
}

impl Invalidator<'_> {
    /// A change of `display` can change which of the descendants have boxes.
    fn rebuild_subtree(&mut self, root: NodeId) {
        let mut pending = vec![root];
        while let Some(id) = pending.pop() {
            let Some(node) = self.blitz.get_node_mut(id) else { continue };
            let display = get_display(node);
            let Some(data) = node.element_data_mut() else { continue };
            data.display_constructed_as = display;
            pending.extend(get_children_and_pseudos(node));
            self.rebuild(id);
        }
    }

    /// Clears the boxes of `first` and of every other node that Blitz will rebuild because of it.
    fn rebuild(&mut self, first: NodeId) {
        let mut pending = vec![first];
        while let Some(id) = pending.pop() {
            let Some(node) = self.blitz.get_node_mut(id).filter(|node| node.element_data().is_some()) else { continue };
            if !self.rebuilt.insert(id) {
                continue;
            }
            clear_boxes(node);
            pending.extend([node.parent, node.before(), node.after()].into_iter().flatten());
            for child in get_child_elements(node).filter(|child| !child.is_or_contains_block()) {
                find_pseudo_owners(child, true, &mut pending);
            }
        }
    }
}

fn get_child_elements(node: &Node) -> impl Iterator<Item = &Node> {
    node.children.iter().map(|&child| node.with(child)).filter(|child| child.is_element())
}

/// Adds to `owners` the elements in `node` whose pseudo-elements Blitz rebuilds with a line. It visits the children
/// of each element whose parent is inline, and an anonymous block counts as inline.
fn find_pseudo_owners(node: &Node, has_inline_parent: bool, owners: &mut Vec<NodeId>) {
    if node.before().is_some() || node.after().is_some() {
        owners.push(node.id);
    }
    if has_inline_parent {
        let display = get_display(node);
        let is_inline = display.is_inline_flow() || display.is_contents();
        for child in get_child_elements(node) {
            find_pseudo_owners(child, is_inline, owners);
        }
    }
}

fn clear_boxes(node: &mut Node) {
    node.insert_damage(RestyleDamage::reconstruct());
    node.flags.reset_construction_flags();
    node.layout_children.take();
    node.paint_children.take();
    node.hoisted_children.take();
    node.sc_contribution_cache.take();
    node.stacking_context = None;
    // A box that has returned to the flow would still be left to its former containing block to paint.
    if !node.is_out_of_flow() {
        node.oof_containing_block.set(None);
    }
    if let Some(data) = node.element_data_mut() {
        data.inline_layout_data = None;
    }
}
