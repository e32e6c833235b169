//! The document's nodes, as scripts see them.

mod attributes;
mod character_data;
mod class_list;
mod cookies;
mod css_warnings;
mod document;
mod element;
mod geometry;
mod html_element;
mod inner_text;
mod lists;
mod mixins;
mod node;
mod scrolling;
mod style;
mod sweeping;
mod tables;
mod wrappers;

use std::rc::Rc;

pub use attributes::to_dashed;
pub use css_warnings::connect_css_warnings;
pub use document::{parse_document, section};
pub use geometry::{dom_rect, force_layout};
pub use lists::{kept_collection, live_list, static_list};
pub use node::check_insert;
pub use scrolling::{run_scroll_steps, scroll_by_user, scroll_into_view};
pub use sweeping::{connect, pause_sweeps};
pub use wrappers::{fire_at, node_of, register_window, state_of, wrap};

use super::bindings::Realm;
use super::dom::Mutation;
use super::engine::Result;

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    let parts = [
        lists::install,
        node::install,
        character_data::install,
        element::install,
        html_element::install,
        inner_text::install,
        document::install,
        cookies::install,
        attributes::install,
        class_list::install,
        style::install,
        geometry::install,
        scrolling::install,
        tables::install,
    ];
    parts.into_iter().try_for_each(|install| install(realm))
}

pub fn mutated(realm: &Rc<Realm>, mutation: &Mutation) -> Result<()> {
    lists::mend_lists_of_children(realm, mutation);
    match *mutation {
        Mutation::Attribute { element, name, .. } => wrappers::update_handler(realm, element, &name.local)?,
        // The body's attributes may hold handlers for the window, which cannot wait for a wrapper.
        Mutation::Children { added: &[body], .. } if realm.dom.is(body, "body") => _ = wrap(realm, body)?,
        Mutation::Children { .. } | Mutation::Data { .. } => {}
    }
    Ok(())
}
