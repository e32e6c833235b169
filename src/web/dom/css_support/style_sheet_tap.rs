//! Keeps the text of the style sheets that Blitz loads, which it does not keep itself.

use std::sync::Arc;

use blitz_traits::net::{Bytes, NetHandler, NetProvider, Request};
use parking_lot::Mutex;
use url::Url;

/// Style sheets that have not been checked yet.
pub(super) type LoadedStyleSheets = Arc<Mutex<Vec<(Url, String)>>>;

pub(super) struct TappedProvider {
    pub inner: Arc<dyn NetProvider>,
    pub loaded: LoadedStyleSheets,
}

impl NetProvider for TappedProvider {
    fn fetch(&self, document_id: usize, request: Request, inner: Box<dyn NetHandler>) {
        let handler = TappedHandler { inner, url: request.url.clone(), loaded: self.loaded.clone() };
        self.inner.fetch(document_id, request, Box::new(handler));
    }
}

struct TappedHandler {
    inner: Box<dyn NetHandler>,
    url: Url,
    loaded: LoadedStyleSheets,
}

impl NetHandler for TappedHandler {
    fn bytes(self: Box<Self>, resolved_url: String, bytes: Bytes) {
        // Requests have no destination. Blitz's other resources are binary, or SVG.
        if let Ok(text) = str::from_utf8(&bytes)
            && !text.trim_start().starts_with('<')
        {
            self.loaded.lock().push((self.url, text.into()));
        }
        self.inner.bytes(resolved_url, bytes);
    }
}
