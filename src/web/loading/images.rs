//! Loads the pictures of image elements. Blitz could, but would keep every one of them for good.
//!
//! <https://html.spec.whatwg.org/multipage/images.html#update-the-image-data>

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use quick_cache::Weighter;
use quick_cache::unsync::Cache;
use rustc_hash::FxHashMap;
use url::Url;

use super::cross_origin::CorsSetting;
use super::messages::{Response, ResponseType};
use super::requests::{LoadDelay, fetch_part, report_malformed_url, resolve_url};
use crate::trace::{Kind, TaskSource};
use crate::web::bindings::{Call, Deferred, Realm};
use crate::web::dom::{INVALID_URL, NodeId, Picture, html_name};
use crate::web::engine::{Promise, Result};
use crate::web::events::NewEvent;
use crate::web::nodes::{force_layout, state_of, wrap};

const MAX_AVAILABLE_BYTES: u64 = 64 << 20;

type ImageKey = (Url, CorsSetting);

type Waiter = Box<dyn FnOnce(Option<Picture>)>;

#[derive(Clone)]
struct ByBytes;

impl Weighter<ImageKey, Picture> for ByBytes {
    fn weight(&self, (url, _): &ImageKey, picture: &Picture) -> u64 {
        (size_of::<(ImageKey, Picture)>() + url.as_str().len() + picture.bytes) as u64
    }
}

struct Images {
    available: RefCell<Cache<ImageKey, Picture, ByBytes>>,
    loading: RefCell<FxHashMap<ImageKey, Vec<Waiter>>>,
}

impl Default for Images {
    fn default() -> Self {
        Self { available: Cache::with_weighter(MAX_AVAILABLE_BYTES, ByBytes).into(), loading: RefCell::default() }
    }
}

#[derive(Default)]
struct CurrentRequest {
    src: RefCell<Option<String>>,
    /// Tells it from the element's earlier ones, whose answers no longer count.
    number: Cell<u64>,
    is_pending: Cell<bool>,
    cors_setting: Cell<CorsSetting>,
    /// Whether its pixels are from another origin that has not shared them.
    is_opaque: Cell<bool>,
}

/// The promises from `decode()` that wait for each element's request.
#[derive(Default)]
struct PendingDecodes(RefCell<FxHashMap<NodeId, Vec<Deferred>>>);

/// Whether drawing the image `element` must make a canvas unreadable.
pub fn is_opaque_image(realm: &Rc<Realm>, element: NodeId) -> bool {
    state_of::<CurrentRequest>(realm, element).is_opaque.get()
}

impl CurrentRequest {
    fn show(&self, realm: &Realm, element: NodeId, picture: Option<Picture>) {
        self.is_opaque.set(picture.as_ref().is_some_and(|picture| picture.is_opaque));
        realm.dom.set_picture(element, picture);
    }
}

/// An image whose `src` was set loads again, even if that is no change.
pub fn update_the_image_data(realm: &Rc<Realm>, element: NodeId, was_src_set: bool) {
    let (dom, request) = (&realm.dom, state_of::<CurrentRequest>(realm, element));
    let src = dom.attribute(element, "src");
    let url = src.as_ref().filter(|src| !src.is_empty()).and_then(|src| resolve_url(realm, src));
    let malformed_src = src.as_ref().filter(|src| !src.is_empty() && url.is_none());
    if let Some(url) = &url {
        dom.refuse_image_request(url.as_str());
    } else if malformed_src.is_some() {
        dom.refuse_image_request(INVALID_URL);
    }
    let cors_setting = CorsSetting::from_element(dom, element);
    let is_unchanged = *request.src.borrow() == src && request.cors_setting.get() == cors_setting;
    if dom.is_inert(element) || (!was_src_set && is_unchanged) {
        return;
    }
    if let Some(src) = malformed_src {
        report_malformed_url(realm, src);
    }
    settle_decodes(realm, element, false);
    request.cors_setting.set(cors_setting);
    let key = url.map(|url| (url, cors_setting));
    request.number.update(|number| number + 1);
    let (number, has_src) = (request.number.get(), src.is_some());
    request.src.replace(src);

    let available = key.as_ref().and_then(|key| realm.shared.get::<Images>().available.borrow().get(key).cloned());
    let to_load = key.filter(|_| available.is_none());
    request.is_pending.set(to_load.is_some());
    if to_load.is_none() {
        request.show(realm, element, available.clone());
    }
    // The wrapper keeps the element alive meanwhile.
    let Some(wrapper) = realm.attempt(wrap(realm, element)).filter(|_| has_src) else { return };
    let owner = realm.clone();
    let finish = move |picture: Option<Picture>| {
        if request.number.get() == number {
            let event_type = if picture.is_some() { "load" } else { "error" };
            settle_decodes(&owner, element, picture.is_some());
            if request.is_pending.take() {
                request.show(&owner, element, picture);
            }
            NewEvent::plain(&owner, event_type).fire(&wrapper);
        }
    };
    match to_load {
        Some(key) => load(realm, key, Box::new(finish)),
        None => {
            let (label, delay) = (realm.engine.named(Kind::Event, "load"), LoadDelay::new(realm));
            realm.event_loop.queue_task(TaskSource::DomManipulation, label, move |_| {
                finish(available);
                drop(delay);
            });
        }
    }
}

fn load(realm: &Rc<Realm>, key: ImageKey, waiter: Waiter) {
    let images = realm.shared.get::<Images>();
    let mut loading = images.loading.borrow_mut();
    let waiters = loading.entry(key.clone()).or_default();
    waiters.push(waiter);
    if waiters.len() > 1 {
        return;
    }
    drop(loading);
    // Waiters hold script values, so they must go when the realm's states do.
    let images = Rc::downgrade(&images);
    let (url, cors_setting) = key.clone();
    let decode =
        |response: &Response| Ok(Picture::decode(&response.body, response.response_type == ResponseType::Opaque));
    fetch_part(realm, cors_setting.create_request(url), decode, move |picture| {
        let Some(images) = images.upgrade() else { return };
        let picture = picture.flatten();
        let waiters = images.loading.borrow_mut().remove(&key);
        if let Some(picture) = picture.clone() {
            images.available.borrow_mut().insert(key, picture);
        }
        waiters.into_iter().flatten().for_each(|waiter| waiter(picture.clone()));
    });
}

/// <https://html.spec.whatwg.org/multipage/embedded-content.html#dom-img-decode>
fn decode(call: &Call) -> Result<Promise> {
    let element = call.element()?;
    let (promise, deferred) = call.deferred()?;
    call.shared.get::<PendingDecodes>().0.borrow_mut().entry(element).or_default().push(deferred);
    if !state_of::<CurrentRequest>(call, element).is_pending.get() {
        settle_decodes(call, element, call.dom.natural_size(element).is_some());
    }
    Ok(promise)
}

/// Settles the promises that wait for `element`, in a later task.
fn settle_decodes(realm: &Rc<Realm>, element: NodeId, is_decoded: bool) {
    let Some(promises) = realm.shared.get::<PendingDecodes>().0.borrow_mut().remove(&element) else { return };
    let owner = realm.clone();
    realm.event_loop.queue_task(TaskSource::DomManipulation, realm.engine.named(Kind::Load, "decode"), move |_| {
        for promise in promises {
            if is_decoded {
                promise.settle(Ok(owner.undefined()));
            } else {
                promise.settle(Err(owner.dom_exception("EncodingError", "The source image cannot be decoded.")));
            }
        }
    });
}

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    let image = realm.extend("HTMLImageElement")?;
    image.method("decode", 0, decode)?;
    image.getter("complete", |call| Ok(!state_of::<CurrentRequest>(call, call.element()?).is_pending.get()))?;
    for (axis, natural, name) in [(0, "naturalWidth", "width"), (1, "naturalHeight", "height")] {
        let natural_side = move |call: &Call| Ok(call.dom.natural_size(call.element()?).map_or(0, |size| size[axis]));
        let side = move |call: &Call| {
            let element = call.element()?;
            force_layout(call);
            let size = call.dom.layout_rect(element).size();
            let shown = call.dom.has_box(element).then(|| [size.width, size.height][axis].round() as u32);
            shown.or_else(|| call.dom.attribute(element, name)?.parse().ok()).map_or_else(|| natural_side(call), Ok)
        };
        let set_side = move |call: &Call| Ok(call.dom.set_attribute(call.element()?, name, &call.long(0)?.to_string()));
        image.getter(natural, natural_side)?.accessor(name, side, set_side)?;
    }
    image.factory("Image", |call| {
        let element = call.dom.create_element(html_name("img"), Vec::new());
        for (index, name) in ["width", "height"].into_iter().enumerate().take(call.len()) {
            call.dom.set_attribute(element, name, &call.long(index)?.to_string());
        }
        Ok(element)
    })
}
