//! How large and how deep a document may grow. Style, layout and much else recurse over it.

use super::{Dom, NodeId};
use crate::event_loop::{Halt, Limit};

const MAX_NODES: usize = 2_000_000;
const MAX_DEPTH: usize = 4096;
/// Layout takes some sixty times as much, and cannot be stopped once it has begun.
const MAX_TEXT_MEGABYTES: usize = 16;

impl Dom {
    /// Call before making a node.
    pub(super) fn check_room(&self) {
        if self.node_count() >= MAX_NODES {
            Halt::PastLimit(Limit::Nodes, MAX_NODES).unwind();
        }
        self.heed_halt();
    }

    /// A page that has been stopped does not go on parsing, cloning or laying out.
    pub(super) fn heed_halt(&self) {
        if let Some(halt) = self.event_loop.halted() {
            halt.unwind();
        }
    }

    /// Call before putting `nodes` into `parent`.
    pub(super) fn check_depth(&self, parent: NodeId, nodes: &[NodeId]) {
        let depth = self.lineage_with_hosts(parent).count();
        if nodes.iter().any(|&node| depth + self.height(node) > MAX_DEPTH) {
            Halt::PastLimit(Limit::Depth, MAX_DEPTH).unwind();
        }
    }

    pub(super) fn note_text(&self, text: &str) {
        self.text_at_most.update(|bytes| bytes + text.len());
    }

    /// Call before a layout. The text is measured only once so much has been made that it could be too long.
    pub(super) fn check_text(&self) {
        if self.text_at_most.get() <= MAX_TEXT_MEGABYTES << 20 {
            return;
        }
        let blitz = self.blitz();
        let texts = || blitz.tree().iter().filter_map(|(_, node)| Some((node.parent, node.text_data()?.content.len())));
        let is_prose = |parent| self.is_in_page(parent) && !matches!(&*self.tag(parent), "script" | "style");
        self.text_at_most.set(texts().map(|(_, bytes)| bytes).sum());
        if texts().filter(|(parent, _)| parent.is_some_and(is_prose)).map(|(_, bytes)| bytes).sum::<usize>()
            > MAX_TEXT_MEGABYTES << 20
        {
            Halt::PastLimit(Limit::Text, MAX_TEXT_MEGABYTES).unwind();
        }
    }

    fn height(&self, id: NodeId) -> usize {
        let node = self.node(id);
        let contents = node.element_data().and_then(|element| element.template_contents);
        1 + node.children.iter().copied().chain(contents).map(|child| self.height(child)).max().unwrap_or(0)
    }
}
