//! Form controls, focus, and what a click or key does to them.

mod activation;
mod constraints;
mod drawing;
mod focus;
mod form;
mod interaction;
mod numeric_types;
mod password;
mod popup;
mod properties;
mod select;
mod state;
mod text_field;
mod validation;

use std::rc::Rc;

pub use activation::with_modifiers;
pub use drawing::draw_controls;
pub use focus::{active_element, autofocus, set_page_focus};
pub use interaction::{dragged, key_pressed, key_released, pressed, released};
pub use password::{connect_input_log, track_canvas_text, track_key_target, track_password_display};
pub use popup::{draw_popup, popup_takes};
pub use state::is_disabled;

use super::bindings::Realm;
use super::dom::{Mutation, NodeId};
use super::engine::Result;

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    let parts =
        [activation::install, focus::install, form::install, properties::install, select::install, validation::install];
    parts.into_iter().try_for_each(|install| install(realm))
}

pub fn forget_freed(realm: &Realm) {
    focus::forget_freed(realm);
    popup::forget_freed(realm);
    realm.shared.get::<state::Drawn>().0.borrow_mut().retain(|&element| realm.dom.exists(element));
}

/// `inserted` holds the elements of the subtrees that the mutation added.
pub fn mutated(realm: &Rc<Realm>, mutation: &Mutation, inserted: &[NodeId]) {
    let changed = match *mutation {
        Mutation::Attribute { element, name, old } => {
            if &*name.local == "open" && realm.dom.is(element, "details") {
                activation::details_changed(realm, element, old.is_some());
            }
            if &*name.local == "type" && realm.dom.is(element, "input") {
                password::track_type_change(realm, element, old);
            }
            Some(element)
        }
        Mutation::Children { parent, .. } => Some(parent),
        Mutation::Data { node, .. } => realm.dom.parent(node),
    };
    let mut selects = Vec::new();
    for &element in changed.iter().chain(inserted) {
        match &*realm.dom.tag(element) {
            "input" | "textarea" | "progress" => state::refresh(realm, element),
            "select" | "optgroup" | "option" => selects.extend(select::owner(&realm.dom, element)),
            _ => {}
        }
    }
    selects.dedup();
    selects.into_iter().for_each(|select| select::mutated(realm, select, mutation, inserted));
}
