//! The types of input elements.

use blitz_dom::node::SpecialElementData;
use style::selector_parser::RestyleDamage;

use super::{Dom, NodeId};

/// Any other is a text field.
const TYPES: [&str; 17] = [
    "text", "search", "tel", "url", "email", "password", "number", "range", "color", "checkbox", "radio", "file",
    "hidden", "submit", "image", "reset", "button",
];

/// The state that a `type` attribute puts an input in, named by its keyword.
pub fn input_type(written: &str) -> &'static str {
    TYPES.into_iter().find(|keyword| keyword.eq_ignore_ascii_case(written)).unwrap_or("text")
}

impl Dom {
    /// Blitz would go on drawing an input as what it was.
    pub(super) fn input_type_changed(&self, input: NodeId) {
        self.set_checked(input, false);
        self.set_placeholder_shown(input, false);
        let mut blitz = self.blitz.borrow_mut();
        blitz.mutate().remove_custom_widget(input);
        let Some(node) = blitz.get_node_mut(input) else { return };
        node.insert_damage(RestyleDamage::reconstruct());
        node.element_data_mut().into_iter().for_each(|data| data.special_data = SpecialElementData::None);
    }
}
