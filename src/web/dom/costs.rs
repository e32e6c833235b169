//! Chromium's time for work on the document, in nanoseconds, for the virtual clock.
//!
//! Chromium restyles and lays out only what has changed, so a layout is priced by comparing its result with the last.

use std::cell::RefCell;

use blitz_dom::{BaseDocument, Node};
use rustc_hash::FxHashMap;
use style::properties::ComputedValues;
use style::servo_arc::Arc;

use super::{Dom, NodeId};
use crate::event_loop::Cost;

const PER_CREATED_NODE: f64 = 380.0;
const PER_MATCHED_NODE: f64 = 4.0;
const PER_LAYOUT: f64 = 55_000.0;
/// An element gets its first style and box.
const PER_NEW_BOX: f64 = 5_500.0;
const PER_RESTYLED_BOX: f64 = 3_500.0;
const PER_RESIZED_BOX: f64 = 3_000.0;
/// A box is placed again from its cached size, because a sibling has changed.
const PER_PLACED_BOX: f64 = 550.0;
const PER_SHAPED_TEXT_NODE: f64 = 6_000.0;
const PER_SHAPED_BYTE: f64 = 120.0;
/// Text that is already shaped is broken into lines of another width.
const PER_WRAPPED_BYTE: f64 = 60.0;

/// What the last layout made of one rendered node.
enum LaidOutNode {
    Element { style: Arc<ComputedValues>, size: [f32; 2], child_count: usize },
    Text { hash: u64 },
}

#[derive(Default)]
pub(super) struct LayoutHistory(RefCell<FxHashMap<NodeId, LaidOutNode>>);

impl Dom {
    pub(super) fn charge_node_creation(&self) {
        self.event_loop.charge(Cost::from_nanos(PER_CREATED_NODE));
    }

    /// Charges for a selector query that went through `scope`'s descendants up to `last`, or through all of them.
    pub(super) fn charge_query(&self, scope: NodeId, last: Option<NodeId>) {
        if self.event_loop.is_virtual() {
            let blitz = self.blitz();
            let mut pending = vec![scope];
            let mut visited_count = 0.0;
            while let Some(node) = pending.pop().filter(|&node| Some(node) != last) {
                pending.extend(blitz.tree()[node].children.iter().rev());
                visited_count += 1.0;
            }
            drop(blitz);
            self.event_loop.charge(Cost::from_nanos(visited_count * PER_MATCHED_NODE));
        }
    }

    /// Charges for the layout that has just been made.
    pub(super) fn charge_layout(&self) {
        let mut nanos = PER_LAYOUT;
        if self.event_loop.is_virtual() {
            let blitz = self.blitz();
            let previous = self.layout_history.0.take();
            let mut comparison = LayoutComparison { blitz: &blitz, previous, current: FxHashMap::default() };
            comparison.current.reserve(comparison.previous.len());
            nanos += blitz.try_root_element().map_or(0.0, |root| comparison.estimate_element(root));
            self.layout_history.0.replace(comparison.current);
        }
        self.event_loop.charge(Cost::from_nanos(nanos));
    }
}

/// Stylo restyles more elements than Chromium does, such as all the siblings of a new one, so values are compared.
fn has_same_values(old: &ComputedValues, new: &ComputedValues) -> bool {
    std::ptr::eq(old, new)
        || (old.get_box() == new.get_box()
            && old.get_position() == new.get_position()
            && old.get_margin() == new.get_margin()
            && old.get_border() == new.get_border()
            && old.get_padding() == new.get_padding()
            && old.get_background() == new.get_background()
            && old.get_effects() == new.get_effects()
            && old.get_font() == new.get_font()
            && old.get_inherited_box() == new.get_inherited_box()
            && old.get_inherited_text() == new.get_inherited_text())
}

struct LayoutComparison<'a> {
    blitz: &'a BaseDocument,
    previous: FxHashMap<NodeId, LaidOutNode>,
    current: FxHashMap<NodeId, LaidOutNode>,
}

impl LayoutComparison<'_> {
    /// The cost of the changes in `element` and its descendants.
    fn estimate_element(&mut self, element: &Node) -> f64 {
        let Some(style) = element.primary_styles().map(|style| Arc::clone(&style)) else { return 0.0 };
        if style.get_box().display.is_none() {
            return 0.0;
        }
        let size = [element.final_layout().size.width, element.final_layout().size.height];
        let child_count = element.children.len();
        let mut nanos = 0.0;
        let mut has_new_width = false;
        let mut needs_placement = false;
        if let Some(LaidOutNode::Element { style: old_style, size: old_size, child_count: old_child_count }) =
            self.previous.get(&element.id)
        {
            if !has_same_values(old_style, &style) {
                nanos += PER_RESTYLED_BOX;
            }
            if *old_size != size {
                nanos += PER_RESIZED_BOX;
            }
            has_new_width = old_size[0] != size[0];
            needs_placement = *old_size != size || *old_child_count != child_count;
        } else {
            nanos += PER_NEW_BOX;
        }
        if needs_placement {
            nanos += child_count as f64 * PER_PLACED_BOX;
        }
        for &child in element.children.iter() {
            let child = &self.blitz.tree()[child];
            nanos += match child.text_data() {
                Some(text) => self.estimate_text(child.id, &text.content, has_new_width),
                None => self.estimate_element(child),
            };
        }
        self.current.insert(element.id, LaidOutNode::Element { style, size, child_count });
        nanos
    }

    fn estimate_text(&mut self, node: NodeId, text: &str, has_new_width: bool) -> f64 {
        let text = text.trim();
        if text.is_empty() {
            return 0.0;
        }
        let hash = std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, text);
        self.current.insert(node, LaidOutNode::Text { hash });
        match self.previous.get(&node) {
            Some(LaidOutNode::Text { hash: old_hash }) if *old_hash == hash => {
                if has_new_width {
                    text.len() as f64 * PER_WRAPPED_BYTE
                } else {
                    0.0
                }
            }
            _ => PER_SHAPED_TEXT_NODE + text.len() as f64 * PER_SHAPED_BYTE,
        }
    }
}
