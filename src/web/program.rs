//! A web page as the page's thread sees it. This is where the APIs are put together.

use std::cell::Cell;
use std::path::PathBuf;
use std::rc::Rc;

use blitz_dom::{ScrollBehavior, ScrollLogicalPosition};
use encoding_rs::Encoding;
use kurbo::Point;

use super::bindings::{Realm, Scope};
use super::dom::{Dom, Mutation, font_context};
use super::engine::{Result, ScriptText};
use super::events::NewEvent;
use super::loading::{FileKind, Site};
use super::{animation, canvas2d, controls, events, iframes, loading, nodes, observers, ui, window, workers};
use crate::canvas::{Content, Layer, Viewport};
use crate::event_loop::{Change, Frame};
use crate::page::{Host, Input, Program};
use crate::trace::{Kind, TaskSource};

pub struct WebPage {
    realm: Rc<Realm>,
    resized: Cell<bool>,
    /// What the animations need the next frame for.
    animating: Cell<Change>,
}

impl WebPage {
    pub fn start(
        host: Host,
        main: ScriptText,
        kind: FileKind,
        folder: Option<PathBuf>,
        encoding: &'static Encoding,
    ) -> Result<Self> {
        let url = loading::url_of(&main.file);
        let site = Site::new(&host, folder, main.file.clone());
        let input_log = host.input_log.clone();
        let dom = Rc::new(Dom::new(host.event_loop.clone(), host.viewport, &url, font_context()));
        let page = Self {
            realm: Realm::first(host, Scope::Window, url, Some(dom))?,
            resized: Cell::new(false),
            animating: Cell::new(Change::None),
        };

        let realm = &page.realm;
        install(realm)?;
        events::rejections::install(realm);
        loading::connect(realm, site);
        controls::connect_input_log(realm, input_log);
        nodes::connect(realm, forget_freed);
        nodes::connect_css_warnings(realm, main.file.clone(), &main.file_text);
        window::links::listen(realm);
        let watcher = Rc::downgrade(realm);
        realm.dom.watch(move |mutation| watcher.upgrade().into_iter().for_each(|realm| mutated(&realm, mutation)));
        loading::start(realm, main, kind, encoding);
        Ok(page)
    }
}

/// Gives a realm all its interfaces.
fn install(realm: &Rc<Realm>) -> Result<()> {
    let apis = [
        events::install,
        nodes::install,
        window::install,
        loading::install,
        animation::install,
        canvas2d::install,
        controls::install,
        iframes::install,
        observers::install,
        ui::install,
        workers::install,
    ];
    apis.into_iter().try_for_each(|install| install(realm))
}

/// Tells each API of a mutation. Those that can run script come last.
fn mutated(realm: &Rc<Realm>, mutation: &Mutation) {
    let dom = &realm.dom;
    let added = if let Mutation::Children { added, .. } = *mutation { added } else { &[] };
    let inserted: Vec<_> =
        added.iter().flat_map(|&node| dom.subtree(node)).filter(|&node| dom.is_element(node)).collect();
    realm.event_loop.count_page_changes(inserted.len());
    realm.attempt(observers::mutation::mutated(realm, mutation));
    realm.attempt(nodes::mutated(realm, mutation));
    controls::mutated(realm, mutation, &inserted);
    if let Mutation::Attribute { element, name, .. } = *mutation
        && matches!(&*name.local, "width" | "height")
    {
        canvas2d::size_changed(realm, element);
    }
    for &frame in inserted.iter().filter(|&&element| dom.is(element, "iframe") && dom.is_in_page(element)) {
        realm.attempt(iframes::connected(realm, frame, install));
    }
    loading::mutated(realm, mutation, &inserted);
}

/// Tells each API that names nodes without keeping them alive that some have been freed.
fn forget_freed(realm: &Realm) {
    let apis = [
        animation::forget_freed,
        canvas2d::forget_freed,
        controls::forget_freed,
        observers::mutation::forget_freed,
        ui::forget_freed,
    ];
    apis.into_iter().for_each(|forget| forget(realm));
}

impl Program for WebPage {
    fn handle_input(&self, input: Input) {
        ui::handle_input(&self.realm, &input);
    }

    fn set_viewport(&self, viewport: Viewport) {
        self.realm.dom.set_viewport(viewport);
        self.resized.set(true);
    }

    fn visibility_changed(&self) {
        let (realm, label) = (self.realm.clone(), self.realm.engine.named(Kind::Event, "visibilitychange"));
        self.realm.event_loop.queue_task(TaskSource::DomManipulation, label, move |_| {
            nodes::fire_at(NewEvent::plain(&realm, "visibilitychange").bubbles(true), realm.document);
        });
    }

    fn run_frame_events(&self, frame: Frame) {
        let realm = &self.realm;
        controls::autofocus(realm);
        if self.resized.take() {
            NewEvent::plain(realm, "resize").fire(realm.window());
        }
        nodes::run_scroll_steps(realm);
        window::report_media_changes(realm);
        animation::update_animations_and_send_events(realm, frame.timestamp);
    }

    fn update_style_and_layout(&self, frame: Frame) {
        let realm = &self.realm;
        // Making this frame's events may have set one off.
        realm.engine.flush_meters();
        realm.attempt(observers::resize::lay_out_and_deliver(realm));
        realm.attempt(observers::intersection::update(realm, frame.timestamp));
        animation::note_new_animations(realm);
        loading::start_requests(realm);
    }

    fn paint(&self) -> Option<Vec<Layer>> {
        let needs_paint = self.realm.dom.needs_paint();
        if needs_paint {
            controls::track_password_display(&self.realm);
        }
        let bitmaps = needs_paint.then(|| {
            controls::draw_controls(&self.realm);
            canvas2d::draw_canvases(&self.realm)
        });
        self.realm.dom.update_layout();
        let (parts, change) = animation::moving_parts(&self.realm);
        self.animating.set(change);
        let (realm, bitmaps) = (&self.realm, bitmaps?);
        let (scene, motions) = realm.dom.paint_with(&parts)?;
        let page = Layer::new(Content::Scene(scene, bitmaps, motions));
        Some([page].into_iter().chain(controls::draw_popup(realm)).collect())
    }

    fn next_change(&self) -> Change {
        if self.realm.dom.is_changing() { Change::Rendered } else { self.animating.get() }
    }

    fn figures_changed(&self) {
        window::publish_figures(&self.realm);
    }

    fn is_loaded(&self) -> bool {
        loading::is_loaded(&self.realm)
    }

    fn locate(&self, selector: &str) -> std::result::Result<Point, String> {
        let dom = &self.realm.dom;
        let parsed = dom.parse_selector(selector).ok_or_else(|| format!("`{selector}` is not a valid selector."))?;
        let element =
            dom.select_first(dom.document(), &parsed).ok_or_else(|| format!("nothing matches `{selector}`."))?;
        dom.update_layout();
        let viewport = dom.viewport().size().to_rect();
        if !viewport.contains_rect(dom.bounding_rect(element)) {
            nodes::scroll_into_view(&self.realm, element, ScrollBehavior::Instant, [ScrollLogicalPosition::Center; 2]);
        }
        let visible = Some(dom.bounding_rect(element).intersect(viewport)).filter(|rect| !rect.is_zero_area());
        visible
            .map(|rect| rect.center())
            .ok_or_else(|| format!("`{selector}` cannot be clicked, because it is not shown."))
    }
}

impl Drop for WebPage {
    fn drop(&mut self) {
        self.realm.shut_down();
    }
}
