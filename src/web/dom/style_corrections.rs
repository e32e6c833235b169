//! Overrides the computed styles that would make Blitz panic.
//!
//! For the length of a layout, such an element gets an attribute that selects a rule in `corrections.css`. Changing
//! its computed style instead would not last, because Blitz restyles animated elements just before it lays out.

use blitz_dom::{BaseDocument, Node, NodeId, RestyleHint, local_name};
use rustc_hash::FxHashSet;
use style::properties::ComputedValues;
use style::values::computed::{Display, Length, LengthPercentage, Margin, Size};
use style::values::specified::box_::{DisplayInside, DisplayOutside};

use super::attribute_name;

const CORRECTION_ATTRIBUTE: &str = "loopscope-corrections";

/// Parley asserts that two `f32` calculations of a line's width differ by less than a pixel. `corrections.css` has
/// the same limits, in pixels.
const MAX_WIDTH: f32 = 8e6;
const MAX_INSET: f32 = 1e6;
/// Percentages are resolved against this many pixels, since the containing block is not known before layout.
const ASSUMED_CONTAINER_WIDTH: f32 = 1000.0;

fn resolve_length(length: &LengthPercentage) -> f32 {
    length.resolve(Length::new(ASSUMED_CONTAINER_WIDTH)).px()
}

fn find_length_corrections(style: &ComputedValues) -> impl Iterator<Item = &'static str> {
    let resolve_size = |size: &Size| if let Size::LengthPercentage(it) = size { resolve_length(&it.0) } else { 0.0 };
    let resolve_margin =
        |margin: &Margin| if let Margin::LengthPercentage(it) = margin { resolve_length(it) } else { 0.0 };
    let position = style.get_position();
    let padding = style.get_padding();
    let border = style.get_border();
    let margin_left = resolve_margin(&style.get_margin().margin_left);
    let margin_right = resolve_margin(&style.get_margin().margin_right);
    let corrections = [
        ("width", resolve_size(&position.width) > MAX_WIDTH),
        ("min-width", resolve_size(&position.min_width) > MAX_WIDTH),
        ("padding-left", resolve_length(&padding.padding_left.0) > MAX_INSET),
        ("padding-right", resolve_length(&padding.padding_right.0) > MAX_INSET),
        ("border-left", border.border_left_width.0.to_f32_px() > MAX_INSET),
        ("border-right", border.border_right_width.0.to_f32_px() > MAX_INSET),
        ("margin-left", margin_left > MAX_INSET),
        ("margin-right", margin_right > MAX_INSET),
        ("negative-margin-left", margin_left < -MAX_INSET),
        ("negative-margin-right", margin_right < -MAX_INSET),
    ];
    corrections.into_iter().filter_map(|(name, applies)| applies.then_some(name))
}

/// These have no generated boxes in a browser.
fn is_replaced(node: &Node) -> bool {
    node.element_data().is_some_and(|data| {
        matches!(
            &*data.name.local,
            "img" | "canvas" | "video" | "embed" | "iframe" | "svg" | "select" | "progress" | "textarea"
        )
    })
}

/// Returns the names of the rules that `node` needs.
fn find_corrections(node: &Node) -> Vec<&'static str> {
    let Some(data) = node.try_stylo_element_data().and_then(|data| data.get()) else { return Vec::new() };
    let Some(style) = data.styles.get_primary() else { return Vec::new() };
    let mut corrections: Vec<_> = find_length_corrections(style).collect();
    let display = style.clone_display();
    let is_table = display.inside() == DisplayInside::Table;
    // Blitz keeps a table's grid in the field that holds an image or a widget.
    if is_table && (is_replaced(node) || node.data.is_element_with_tag_name(&local_name!("input"))) {
        corrections.push(if display.outside() == DisplayOutside::Inline { "inline-block" } else { "block" });
    }
    for (name, pseudo_style) in ["after", "before"].into_iter().zip(data.styles.pseudos.as_array()) {
        // Blitz would make the text of a table's `display: contents` pseudo-element a box.
        if let Some(pseudo_style) = pseudo_style
            && (is_replaced(node)
                || (is_table && pseudo_style.clone_display() == Display::Contents)
                || find_length_corrections(pseudo_style).next().is_some())
        {
            corrections.push(name);
        }
    }
    corrections
}

/// Marks those of `restyled` that need a correction, and returns them. Call between style and layout.
pub(super) fn add_corrections(blitz: &mut BaseDocument, restyled: &[NodeId]) -> Vec<NodeId> {
    let mut corrected = Vec::new();
    for &id in restyled {
        let Some(node) = blitz.get_node_mut(id).filter(|node| node.is_element()) else { continue };
        let corrections = find_corrections(node);
        if let Some(data) = node.element_data_mut().filter(|_| !corrections.is_empty()) {
            data.attrs.set(attribute_name(CORRECTION_ATTRIBUTE), &corrections.join(" "));
            node.set_restyle_hint(RestyleHint::RESTYLE_SELF);
            corrected.push(id);
        }
    }
    corrected
}

/// Has the selectors of each of `corrected` matched again if its inline style has changed, and removes it from the
/// set. Stylo would replace only that declaration block, and keep the correction.
pub(super) fn expire_corrections(blitz: &mut BaseDocument, corrected: &mut FxHashSet<NodeId>) {
    corrected.retain(|&id| {
        let Some(node) = blitz.get_node_mut(id) else { return false };
        let data = node.try_stylo_element_data().and_then(|data| data.get());
        let is_current = data.is_some_and(|data| data.hint.is_empty());
        if !is_current {
            node.set_restyle_hint(RestyleHint::RESTYLE_SELF);
        }
        is_current
    });
}

/// Removes the marks, so that scripts do not see them. The corrected styles stay until the elements are restyled.
pub(super) fn remove_corrections(blitz: &mut BaseDocument, corrected: &[NodeId]) {
    for &id in corrected {
        if let Some(data) = blitz.get_node_mut(id).and_then(|node| node.element_data_mut()) {
            data.attrs.remove(&attribute_name(CORRECTION_ATTRIBUTE));
        }
    }
}
