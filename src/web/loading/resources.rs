//! Loads the style sheets, backgrounds and fonts that Blitz asks for, and fires the events of links.

use std::cell::RefCell;
use std::rc::Rc;

use cssparser::{EncodingSupport, stylesheet_encoding};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use rustc_hash::FxHashMap;
use url::Url;

use super::lifecycle::get_document_encoding;
use super::messages::{Request, RequestMode, Response};
use super::requests::{fetch_part, resolve_url};
use crate::web::bindings::Realm;
use crate::web::dom::{DecodedResource, INVALID_URL, NodeId};
use crate::web::engine::Object;
use crate::web::events::NewEvent;
use crate::web::nodes::{state_of, wrap};

/// Each with the links that wait for it, whose wrappers keep them alive.
#[derive(Default)]
struct Loading(RefCell<FxHashMap<Url, Vec<(NodeId, Object)>>>);

/// What a link has asked for and is still to hear about.
#[derive(Default)]
struct Wanted(RefCell<Option<Url>>);

struct CssEncodings;

impl EncodingSupport for CssEncodings {
    type Encoding = &'static Encoding;

    fn from_label(label: &[u8]) -> Option<Self::Encoding> {
        Encoding::for_label(label)
    }

    fn utf8() -> Self::Encoding {
        UTF_8
    }

    fn is_utf16_be_or_le(encoding: &Self::Encoding) -> bool {
        *encoding == UTF_16BE || *encoding == UTF_16LE
    }
}

/// Returns the resource, and the encoding that the style sheets which it imports fall back on.
///
/// <https://drafts.csswg.org/css-syntax/#input-byte-stream>
fn decode_resource(
    response: &Response,
    url: &Url,
    fallback: &'static Encoding,
) -> (DecodedResource, &'static Encoding) {
    if !response.mime_type().is_some_and(|mime_type| mime_type.matches("text", "css")) {
        return (DecodedResource::decode(&response.body, url), fallback);
    }
    let declared = response.encoding().map(|encoding| encoding.name().as_bytes());
    let encoding = stylesheet_encoding::<CssEncodings>(&response.body, declared, Some(fallback));
    let (css, encoding, _) = encoding.decode(&response.body);
    (DecodedResource::decode(css.as_bytes(), url), encoding)
}

/// Starts whatever Blitz has asked for since the last call.
pub fn start_requests(realm: &Rc<Realm>) {
    start_requests_with_encoding(realm, None);
}

/// `encoding` applies to a style sheet that declares none, in place of the document's.
fn start_requests_with_encoding(realm: &Rc<Realm>, encoding: Option<&'static Encoding>) {
    for request in realm.dom.take_requests() {
        let (realm, url) = (realm.clone(), request.url.clone());
        realm.shared.get::<Loading>().0.borrow_mut().entry(url.clone()).or_default();
        let fallback = encoding.unwrap_or_else(|| get_document_encoding(&realm));
        let base_url = url.clone();
        let decode = move |response: &Response| Ok(decode_resource(response, &base_url, fallback));
        fetch_part(&realm.clone(), Request::get(url.clone(), RequestMode::NoCors), decode, move |loaded| {
            let event_type = if loaded.is_some() { "load" } else { "error" };
            let (resource, encoding) = loaded.unzip();
            realm.dom.answer(request, resource);
            start_requests_with_encoding(&realm, encoding);
            let links = realm.shared.get::<Loading>().0.borrow_mut().remove(&url);
            for (link, wrapper) in links.into_iter().flatten() {
                if state_of::<Wanted>(&realm, link).0.borrow_mut().take_if(|wanted| *wanted == url).is_some() {
                    NewEvent::plain(&realm, event_type).fire(&wrapper);
                }
            }
        });
    }
}

/// A link has been put in the page, or has a new address.
pub fn link_changed(realm: &Rc<Realm>, link: NodeId) {
    let charset = realm.dom.attribute(link, "charset");
    start_requests_with_encoding(realm, charset.and_then(|label| Encoding::for_label(label.as_bytes())));
    let Some(href) = realm.dom.attribute(link, "href") else { return };
    let Some(url) = resolve_url(realm, &href).or_else(|| resolve_url(realm, INVALID_URL)) else { return };
    if let Some(links) =
        realm.shared.get::<Loading>().0.borrow_mut().get_mut(&url).filter(|_| realm.dom.is_in_page(link))
    {
        links.extend(wrap(realm, link).map(|wrapper| (link, wrapper)));
        state_of::<Wanted>(realm, link).0.replace(Some(url));
    }
}
