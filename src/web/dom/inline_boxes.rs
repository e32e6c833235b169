//! The geometry of inline elements, which have a fragment on each line and no box of their own.
//!
//! Blitz searches every line for each query. Here one pass over a block's lines finds the fragments of all its elements.

use blitz_dom::{Node, local_name};
use kurbo::{Point, Rect, Vec2};
use parley::PositionedLayoutItem;
use rustc_hash::{FxHashMap, FxHashSet};
use style::computed_values::position::T as Position;

use super::{Dom, NodeId};

/// Chromium's positions are multiples of 1/64 of a pixel.
const LAYOUT_UNITS_PER_PIXEL: f64 = 64.0;

/// Valid until the next layout.
#[derive(Default)]
pub(super) struct FragmentCache {
    indexed_roots: FxHashSet<NodeId>,
    /// Each element's fragments with their line indexes, relative to the border box of its inline root.
    fragments: FxHashMap<NodeId, Vec<(usize, Rect)>>,
}

impl FragmentCache {
    fn index_root(&mut self, root: &Node) {
        let Some(text) = root.element_data().and_then(|data| data.inline_layout_data.as_ref()) else { return };
        let inset = root.unrounded_layout().padding + root.unrounded_layout().border;
        let origin = Vec2::new(inset.left.into(), (inset.top + text.block_offset).into());
        let snap = |rect: Rect| {
            let css_rect = rect.scale_from_origin(f64::from(text.layout.scale()).recip()) + origin;
            css_rect.scale_from_origin(LAYOUT_UNITS_PER_PIXEL).round().scale_from_origin(LAYOUT_UNITS_PER_PIXEL.recip())
        };
        for (line_index, line) in text.layout.lines().enumerate() {
            for item in line.items() {
                let (owner, edges) = match item {
                    PositionedLayoutItem::GlyphRun(run) => {
                        let metrics = line.metrics();
                        let end = run.offset() + run.advance();
                        (run.style().brush.id, [run.offset(), metrics.block_min_coord, end, metrics.block_max_coord])
                    }
                    PositionedLayoutItem::InlineBox(it) => {
                        (NodeId::from_u64(it.id), [it.x, it.y, it.x + it.width, it.y + it.height])
                    }
                };
                let [x0, y0, x1, y1] = edges.map(f64::from);
                self.add_fragment(root, owner, line_index, snap(Rect::new(x0, y0, x1, y1)));
            }
        }
    }

    /// Adds `rect` to `owner` and to its inline ancestors below `root`.
    fn add_fragment(&mut self, root: &Node, owner: NodeId, line_index: usize, rect: Rect) {
        let tree = root.tree();
        let ancestors = std::iter::successors(tree.get(owner), |node| tree.get(node.parent?));
        // An anonymous root is not the DOM parent of its contents.
        let container = if root.is_anonymous() { root.parent } else { None };
        for node in ancestors.take_while(|node| node.id != root.id && Some(node.id) != container) {
            let fragments = self.fragments.entry(node.id).or_default();
            match fragments.last_mut() {
                Some((last_line, last)) if *last_line == line_index => *last = last.union(rect),
                _ => fragments.push((line_index, rect)),
            }
        }
    }
}

impl Dom {
    /// Returns the inline root of `element` and the fragments relative to it, or `None` if it has its own box.
    fn get_local_fragments(&self, element: NodeId) -> Option<(NodeId, Vec<Rect>)> {
        let node = self.node(element);
        let root = Some(&*node).filter(|node| node.is_non_atomic_inline())?.inline_root_ancestor()?;
        let mut cache = self.inline_fragments.borrow_mut();
        if cache.indexed_roots.insert(root.id) {
            cache.index_root(root);
        }
        Some((root.id, cache.fragments.get(&element).into_iter().flatten().map(|(_, rect)| *rect).collect()))
    }

    /// The boxes of `element` in the viewport, as Blitz places them: one for each line if it is inline.
    pub(super) fn get_fragment_rects(&self, element: NodeId) -> Vec<Rect> {
        let get_box = |id| {
            let rect = self.blitz().get_client_bounding_rect(id)?;
            Some(Rect::from_origin_size((rect.x, rect.y), (rect.width, rect.height)))
        };
        let Some((root, fragments)) = self.get_local_fragments(element) else {
            return Vec::from_iter(get_box(element));
        };
        let origin = get_box(root).map_or(Point::ZERO, |rect| rect.origin());
        fragments.into_iter().map(|rect| rect + origin.to_vec2()).collect()
    }

    /// `offsetLeft`, `offsetTop`, `offsetWidth` and `offsetHeight`. `element` must have a box.
    pub fn get_offset_rect(&self, element: NodeId) -> Rect {
        let Some((root, fragments)) = self.get_local_fragments(element) else {
            let rect = self.blitz().offset_rect(element);
            return rect.map_or(Rect::ZERO, |rect| Rect::from_origin_size((rect.x, rect.y), (rect.width, rect.height)));
        };
        let Some(first) = fragments.first() else { return Rect::ZERO };
        let size = fragments.iter().fold(*first, |all, rect| all.union(*rect)).size();
        Rect::from_origin_size(first.origin() + self.get_root_offset(element, root), size)
    }

    /// From the padding edge of the offset parent of `element` to the border edge of `root`, its inline root.
    fn get_root_offset(&self, element: NodeId, root: NodeId) -> Vec2 {
        let node = self.node(element);
        let is_static =
            |node: &Node| node.primary_styles().is_none_or(|style| style.clone_position() == Position::Static);
        let is_static_body = |node: &Node| node.data.is_element_with_tag_name(&local_name!("body")) && is_static(node);
        if let Some(parent) = node.offset_parent().filter(|parent| !is_static_body(parent)) {
            if parent.id == root {
                let border = parent.final_layout().border;
                return -Vec2::new(border.left.into(), border.top.into());
            }
            if let Some((parent_root, fragments)) = self.get_local_fragments(parent.id)
                && parent_root == root
                && let Some(first) = fragments.first()
            {
                return -first.origin().to_vec2();
            }
        }
        let offset = self.node(root).offset_top_left();
        Vec2::new(offset.x.into(), offset.y.into())
    }
}
