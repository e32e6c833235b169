//! One pass of style and layout, with the steps that Blitz needs around it.

use blitz_dom::BaseDocument;

use super::animation::restyle_canceled_animations;
use super::stale_boxes::{damage_owners_of_stale_pseudos, find_damaged_nodes, invalidate_stale_boxes};
use super::style_corrections::{add_corrections, remove_corrections};
use super::transforms::resolve_animated_transforms;
use super::{Dom, NodeId};

impl Dom {
    pub(super) fn run_layout_pass(&self, blitz: &mut BaseDocument) {
        // Blitz holds a fixed box still only if the root element has no layout parent, yet layout gives it one.
        let set_parent =
            |blitz: &BaseDocument, parent| blitz.try_root_element().map(|root| root.layout_parent.set(parent));
        set_parent(blitz, Some(blitz.root_node().id));
        let time = self.animation_time.get().as_secs();
        let hovered = blitz.get_hover_node_id();
        // Preparing would style animated elements twice, so a frame that only advances animations is checked afterward.
        let mut needs_preparation = self.has_changes.take() || !self.corrected_elements.borrow().is_empty();
        if !needs_preparation {
            blitz.resolve(time);
            needs_preparation = damage_owners_of_stale_pseudos(blitz);
        }
        if needs_preparation {
            let corrected = self.prepare_styles(blitz, time);
            blitz.resolve(time);
            remove_corrections(blitz, &corrected);
            self.corrected_elements.borrow_mut().extend(corrected);
        }
        if blitz.is_animating() {
            self.has_animated.set(true);
            resolve_animated_transforms(blitz);
        }
        set_parent(blitz, None);
        // This makes it forget the places that it worked out meanwhile.
        blitz.set_viewport_scroll(blitz.viewport_scroll());
        blitz.refresh_hover();
        self.has_changes.set(blitz.get_hover_node_id() != hovered);
    }

    /// Computes styles for `time`, in seconds, and returns the elements that have been marked for correction.
    fn prepare_styles(&self, blitz: &mut BaseDocument, time: f64) -> Vec<NodeId> {
        if blitz.try_root_element().is_none() || blitz.has_pending_critical_resources() {
            return Vec::new();
        }
        // This takes in a new viewport.
        blitz.stylist_device();
        blitz.resolve_stylist(time);
        if self.has_animated.get() && restyle_canceled_animations(blitz) {
            blitz.resolve_stylist(time);
        }
        let mut damaged = find_damaged_nodes(blitz);
        let corrected = add_corrections(blitz, &damaged);
        if !corrected.is_empty() {
            blitz.resolve_stylist(time);
            damaged = find_damaged_nodes(blitz);
        }
        invalidate_stale_boxes(blitz, &damaged);
        corrected
    }
}
