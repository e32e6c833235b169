//! Getting a page and its parts, and running its scripts in the right order.

mod cors;
mod cross_origin;
pub mod header_rules;
mod http;
mod images;
mod lifecycle;
mod main_fetch;
mod messages;
mod modules;
mod proxy;
mod requests;
mod resources;
mod script_source;
mod scripts;
mod site;

use std::rc::Rc;

pub use images::is_opaque_image;
pub use lifecycle::{FileKind, is_loaded, start};
pub use messages::{
    CredentialsMode, RedirectMode, Request, RequestMode, Response, ResponseType, get_charset, get_header,
};
pub use modules::{add_fetched_module, fetch_graph, run_module};
pub use requests::{
    Loader, TypedBytes, fetch, fetch_blocking, fetch_script_blocking, record_script_failure, resolve_url,
};
pub use resources::start_requests;
pub use script_source::{decode_classic_script, decode_strict_script};
pub use site::{Site, name_of, url_of};

use super::bindings::Realm;
use super::dom::Mutation;
use super::engine::Result;

/// For an agent's first realm, once.
pub fn connect(realm: &Rc<Realm>, site: Site) {
    realm.shared.get::<Loader>().site.get_or_init(|| site);
    modules::install(realm);
}

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    for interface in ["HTMLImageElement", "HTMLScriptElement"] {
        realm.extend(interface)?.accessor("crossOrigin", cross_origin::get_setting, cross_origin::set_setting)?;
    }
    [lifecycle::install, images::install, scripts::install].into_iter().try_for_each(|install| install(realm))
}

/// `inserted` holds the elements of the subtrees that the mutation added.
pub fn mutated(realm: &Rc<Realm>, mutation: &Mutation, inserted: &[super::dom::NodeId]) {
    let changed = match *mutation {
        Mutation::Attribute { element, name, .. } => {
            matches!(&*name.local, "src" | "href" | "rel" | "crossorigin").then_some(element)
        }
        Mutation::Children { parent, .. } => Some(parent),
        Mutation::Data { .. } => None,
    };
    let was_src_set = matches!(*mutation, Mutation::Attribute { name, .. } if &*name.local == "src");
    // Images come first, or the others would start the loads that Blitz has asked for on their behalf.
    for &image in changed.iter().chain(inserted).filter(|&&element| realm.dom.is(element, "img")) {
        images::update_the_image_data(realm, image, was_src_set);
    }
    for &element in changed.iter().chain(inserted) {
        match &*realm.dom.tag(element) {
            "script" => scripts::script_connected(realm, element),
            "link" => resources::link_changed(realm, element),
            "style" => start_requests(realm),
            _ => {}
        }
    }
}
