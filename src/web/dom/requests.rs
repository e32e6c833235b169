//! The style sheets, images and fonts that Blitz asks for.

use std::collections::VecDeque;

use blitz_dom::net::{Resource, ResourceLoadResponse};
use blitz_dom::util::ImageType;
use blitz_traits::net::{self, Bytes, NetHandler, NetProvider};
use parking_lot::Mutex;
use url::Url;

use super::Dom;
use super::images::{DecodedImage, decode_image};
use super::malformed_urls::replace_malformed_imports;

pub struct ResourceRequest {
    pub url: Url,
    handler: Box<dyn NetHandler>,
}

/// The answer to a [`ResourceRequest`]. Blitz does not say which kind it asks for, so the contents decide.
pub enum DecodedResource {
    Image(DecodedImage),
    /// A font, or a style sheet in UTF-8.
    Bytes(Bytes),
}

impl DecodedResource {
    /// Does the slow part of loading `file` from `url`, on any thread.
    pub fn decode(file: &[u8], url: &Url) -> Self {
        if let Some(image) = decode_image(file) {
            return Self::Image(image);
        }
        let repaired_css = str::from_utf8(file).ok().and_then(|css| replace_malformed_imports(css, url));
        Self::Bytes(repaired_css.map_or_else(|| Bytes::copy_from_slice(file), Bytes::from))
    }
}

/// Blitz asks from the middle of its own work, so requests wait here until it has returned.
#[derive(Default)]
pub(super) struct Requests(Mutex<Waiting>);

#[derive(Default)]
struct Waiting {
    untaken: VecDeque<ResourceRequest>,
    /// So many of those are from before the end of the last layout, and may be for backgrounds.
    before_layout: usize,
    unanswered: usize,
}

impl NetProvider for Requests {
    fn fetch(&self, _: usize, request: net::Request, handler: Box<dyn NetHandler>) {
        let mut waiting = self.0.lock();
        waiting.untaken.push_back(ResourceRequest { url: request.url, handler });
        waiting.unanswered += 1;
    }
}

impl Requests {
    pub fn note_layout(&self) {
        let mut waiting = self.0.lock();
        waiting.before_layout = waiting.untaken.len();
    }
}

impl Dom {
    /// Each must be answered.
    pub fn take_requests(&self) -> VecDeque<ResourceRequest> {
        let mut waiting = self.requests.0.lock();
        waiting.before_layout = 0;
        std::mem::take(&mut waiting.untaken)
    }

    /// Tells Blitz that the load which it has just asked for, for an image element, has failed.
    pub fn refuse_image_request(&self, url: &str) {
        let mut waiting = self.requests.0.lock();
        let Some(index) =
            (waiting.before_layout..waiting.untaken.len()).find(|&at| waiting.untaken[at].url.as_str() == url)
        else {
            return;
        };
        waiting.untaken.remove(index);
        waiting.unanswered -= 1;
        let (resolved_url, result) = (Some(url.to_string()), Err(String::new()));
        let failure = ResourceLoadResponse { request_id: usize::MAX, node_id: None, resolved_url, result };
        self.blitz.borrow_mut().load_resource(failure);
    }

    /// A failure is told as no bytes, or a style sheet would hold rendering up for good.
    pub fn answer(&self, request: ResourceRequest, resource: Option<DecodedResource>) {
        let ResourceRequest { url, handler } = request;
        match resource {
            Some(DecodedResource::Image(image)) => {
                self.load_background(&url, image);
                // The request may be from a style sheet link that names an image.
                if self.blitz().has_pending_critical_resources() {
                    handler.bytes(url.into(), Bytes::new());
                }
            }
            Some(DecodedResource::Bytes(bytes)) => handler.bytes(url.into(), bytes),
            None => handler.bytes(url.into(), Bytes::new()),
        }
        self.blitz_mut().handle_messages();
        self.shaping.borrow_mut().lines = Default::default();
        self.requests.0.lock().unanswered -= 1;
    }

    /// Bypasses Blitz's handler, which would decode on this thread, and would open any file that an SVG names.
    fn load_background(&self, url: &Url, image: DecodedImage) {
        let resource = match image {
            DecodedImage::Raster { width, height, pixels } => Resource::Image(ImageType::Image, width, height, pixels),
            DecodedImage::Svg(svg) => Resource::Svg(ImageType::Image, svg),
        };
        let resolved_url = Some(url.to_string());
        let response =
            ResourceLoadResponse { request_id: usize::MAX, node_id: None, resolved_url, result: Ok(resource) };
        self.blitz_mut().load_resource(response);
    }

    pub(super) fn is_loading(&self) -> bool {
        self.requests.0.lock().unanswered > 0
    }
}
