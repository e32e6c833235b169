//! Setting the document up, and styling, laying out and painting it.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::{Arc, LazyLock};

use anyrender::Scene;
use blitz_dom::{BaseDocument, DocumentConfig, FontContext, StyleThreading, UserAgentStylesheet};
use blitz_traits::shell::ColorScheme;
use style::context::QuirksMode;
use style::stylesheets::{CssRule, CustomMediaEvaluator, Origin, StylesheetInDocument};
use url::Url;

use super::css_support::CssWarnings;
use super::inline_style::InlineStyles;
use super::mending::{mend_images, mend_shadows};
use super::requests::Requests;
use super::style_corrections::expire_corrections;
use super::text::Shaping;
use super::{Dom, NodeId};
use crate::canvas::Viewport;
use crate::event_loop::{Cost, EventLoop};
use crate::time::PageTime;
use crate::trace::{Activity, Event};

/// Stylo keeps what it has worked out from each such sheet for good, so all documents share one.
static DEFAULT_STYLES: LazyLock<UserAgentStylesheet> = LazyLock::new(|| {
    UserAgentStylesheet::parse(concat!(include_str!("defaults.css"), include_str!("corrections.css")))
});

fn blitz_viewport(Viewport { width, height, scale }: Viewport) -> blitz_traits::shell::Viewport {
    blitz_traits::shell::Viewport::new(width.into(), height.into(), scale as f32, ColorScheme::Light)
}

impl Dom {
    pub fn new(event_loop: Rc<EventLoop>, viewport: Viewport, url: &Url, fonts: FontContext) -> Self {
        let requests = Arc::<Requests>::default();
        let css_warnings = CssWarnings::default();
        let mut blitz = BaseDocument::new(DocumentConfig {
            viewport: Some(blitz_viewport(viewport)),
            base_url: Some(url.to_string()),
            ua_stylesheets: vec![UserAgentStylesheet::default_sheet()],
            net_provider: Some(css_warnings.tap_provider(requests.clone())),
            font_ctx: Some(fonts.clone()),
            style_threading: StyleThreading::Sequential,
            ..Default::default()
        });
        // Only now has Blitz switched on the properties that this uses, such as the grid's.
        blitz.add_user_agent_stylesheet(DEFAULT_STYLES.clone());
        Self {
            blitz: RefCell::new(blitz),
            event_loop,
            watcher: Default::default(),
            has_attribute_observer: Cell::new(false),
            has_content_observer: Cell::new(false),
            tree_changes: Cell::new(0),
            attribute_changes: Cell::new(0),
            needs_layout: Cell::new(true),
            has_changes: Cell::new(true),
            needs_paint: Cell::new(true),
            wants_another_frame: Cell::new(false),
            animated_styles: RefCell::default(),
            render_blocked: Cell::new(true),
            animation_time: Cell::default(),
            corrected_elements: RefCell::default(),
            has_animated: Cell::new(false),
            orphans: RefCell::default(),
            spares: Default::default(),
            layout_history: Default::default(),
            requests,
            index_hint: Cell::new(0),
            drawings: RefCell::default(),
            shaping: RefCell::new(Shaping::new(fonts)),
            named_comments: RefCell::default(),
            template_hosts: RefCell::default(),
            text_at_most: Cell::new(0),
            control_names: RefCell::default(),
            stand_ins: RefCell::default(),
            has_malformed_urls: Cell::new(false),
            started_scripts: RefCell::default(),
            inline_styles: InlineStyles::new(url.clone()),
            inline_fragments: RefCell::default(),
            css_warnings,
        }
    }

    pub fn viewport(&self) -> Viewport {
        let viewport = self.blitz().get_viewport();
        let (width, height) = viewport.window_size;
        Viewport { width: width as u16, height: height as u16, scale: viewport.scale_f64() }
    }

    pub fn set_viewport(&self, viewport: Viewport) {
        self.blitz_mut().set_viewport(blitz_viewport(viewport));
    }

    pub fn matches_media(&self, query: &str) -> bool {
        let mut blitz = self.blitz.borrow_mut();
        let (sheet, lock) =
            (blitz.make_stylesheet(format!("@media {query} {{}}"), Origin::Author), blitz.guard().clone());
        let guard = lock.read();
        let [CssRule::Media(rule)] = sheet.contents(&guard).rules(&guard) else { return false };
        rule.media_queries.read_with(&guard).evaluate(
            blitz.stylist_device(),
            QuirksMode::NoQuirks,
            &mut CustomMediaEvaluator::none(),
        )
    }

    pub fn unblock_rendering(&self) {
        if self.render_blocked.replace(false) {
            self.request_paint();
        }
    }

    /// Something looks different, though nothing has moved.
    #[inline]
    pub fn request_paint(&self) {
        self.needs_paint.set(true);
        if !self.render_blocked.get() {
            self.event_loop.request_frame();
        }
    }

    /// The same, if `element` is where it can be seen.
    #[inline]
    pub fn request_paint_of(&self, element: NodeId) {
        if !self.needs_paint.get() && self.is_in_page(element) {
            self.request_paint();
        }
    }

    /// Moves CSS animations on to the time of a new frame.
    pub fn begin_frame(&self, timestamp: PageTime) {
        self.animation_time.update(|time| time.max(timestamp));
        if self.blitz().is_animating() {
            self.needs_layout.set(true);
            self.request_paint();
        }
    }

    /// Call during a frame, to have one more after it.
    pub fn request_another_frame(&self) {
        self.wants_another_frame.set(true);
    }

    pub fn animation_time(&self) -> PageTime {
        self.animation_time.get()
    }

    /// Whether there will be something new to paint, animations aside.
    pub fn is_changing(&self) -> bool {
        self.wants_another_frame.take() | self.needs_paint.get()
    }

    pub fn needs_paint(&self) -> bool {
        self.needs_paint.get()
    }

    pub fn needs_layout(&self) -> bool {
        self.needs_layout.get()
    }

    pub fn update_layout(&self) {
        if !self.needs_layout.take() {
            return;
        }
        self.heed_halt();
        self.check_text();
        self.check_style_sheets();
        self.inline_fragments.take();
        // Between frames, an animation that starts now must not be dated from a frame long past.
        let grid = self.event_loop.refresh_grid();
        let now = self.event_loop.now();
        if !self.blitz().is_animating() {
            self.animation_time.update(|time| time.max(grid.start_of(grid.refresh_at(now))));
        }
        let inline_styles = self.apply_animated_styles();
        let mut blitz = self.blitz.borrow_mut();
        expire_corrections(&mut blitz, &mut self.corrected_elements.borrow_mut());
        let hovered = blitz.get_hover_node_id();
        let (activity, began) =
            self.style_first(&mut blitz).map_or((Activity::StyleAndLayout, now), |at| (Activity::Layout, at));
        self.with_stand_ins(&mut blitz, |blitz| {
            self.run_layout_pass(blitz);
            if blitz.get_hover_node_id() != hovered {
                // Something has moved under the pointer, and needs its hover style.
                self.run_layout_pass(blitz);
            }
        });
        self.requests.note_layout();
        drop(blitz);
        self.charge_layout();
        self.restore_inline_styles(inline_styles);
        self.event_loop.record_all([Event::Finished { activity, began }]);
    }

    /// Does the style by itself so that it can be timed, and returns when that ended. Blitz styles
    /// again before it lays out, which is free unless something is animating.
    fn style_first(&self, blitz: &mut BaseDocument) -> Option<PageTime> {
        let began = self.event_loop.now();
        blitz.handle_messages();
        let is_worth_it = !blitz.is_animating() || self.stand_ins.borrow().has_attributes();
        if !is_worth_it || blitz.try_root_element().is_none() || blitz.has_pending_critical_resources() {
            return None;
        }
        // This takes in a new viewport.
        blitz.stylist_device();
        blitz.resolve_stylist(self.animation_time.get().as_secs());
        self.event_loop.slow_down();
        self.event_loop.record_all([Event::Finished { activity: Activity::Style, began }]);
        Some(self.event_loop.now())
    }

    /// The page's picture, unless it is the same as last time.
    pub(super) fn paint(&self) -> Option<Scene> {
        if !self.needs_paint.take() || self.blitz().has_pending_critical_resources() {
            return None;
        }
        let Viewport { width, height, scale } = self.viewport();
        let (mut scene, mut blitz) = (Scene::new(), self.blitz.borrow_mut());
        if blitz.try_root_element().is_some() {
            self.with_stand_ins(&mut blitz, |blitz| {
                blitz_paint::paint_scene(&mut scene, blitz, scale, width.into(), height.into(), 0, 0);
            });
            mend_shadows(&mut scene, scale);
            mend_images(&mut scene);
        }
        drop(blitz);
        self.event_loop.charge(Cost::Paint(self.node_count()));
        Some(scene)
    }
}
