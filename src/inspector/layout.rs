//! Where each panel goes. It needs no panel to be drawn, so a page can be laid out before the first is.

use egui::{Rect, Stroke, vec2};

use super::theme;
use crate::document::Look;

const TOOLBAR_HEIGHT: f32 = 46.0;
pub const MARGIN: f32 = 14.0;
pub const HEADING_HEIGHT: f32 = 32.0;
/// The least that dragging leaves of the page's column, and of the page with its console.
const LEAST_MIDDLE: egui::Vec2 = vec2(220.0, 300.0);
/// Where the timeline would leave the loop's panel less than this, it makes way for it.
const LOOP_HEIGHT: f32 = 516.0;
const LEAST_TIMELINE: f32 = 196.0;
const FIGURES_HEIGHT: f32 = 40.0;

/// The panels need this much room. A window is never magnified beyond it, and a smaller one is scaled down.
pub const LEAST_WINDOW: egui::Vec2 = vec2(1024.0, 600.0);
const ZOOM_STEP: f32 = 1.125;
const LEAST_ZOOM: i8 = -3;

/// One that a presenter can leave out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Panel {
    Source,
    Loop,
    Timeline,
}

/// What the user has chosen about the panels' places and sizes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Splits {
    pub look: Look,
    /// The pages have the whole window.
    pub hides_panels: bool,
    pub is_presenting: bool,
    is_left_out: [bool; 3],
}

impl Splits {
    pub fn new(look: Look, hides_panels: bool) -> Self {
        Self { look, hides_panels, ..Self::default() }
    }

    pub fn shows(self, panel: Panel) -> bool {
        !(self.is_presenting && self.is_left_out[panel as usize])
    }

    pub fn toggle(&mut self, panel: Panel) {
        self.is_left_out[panel as usize] ^= true;
    }

    /// By how much everything is magnified, in a `window` of this many unmagnified points.
    pub fn zoom_in(self, window: egui::Vec2) -> f32 {
        let most = (window / LEAST_WINDOW).min_elem().max(if self.hides_panels {
            1.0
        } else {
            ZOOM_STEP.powi(LEAST_ZOOM.into())
        });
        if self.is_presenting { most } else { ZOOM_STEP.powi(self.look.zoom.max(LEAST_ZOOM).into()).min(most) }
    }

    /// A step that would change nothing is not taken.
    pub fn magnify(&mut self, steps: i8, window: egui::Vec2) {
        let changed = Self { look: Look { zoom: self.look.zoom.saturating_add(steps), ..self.look }, ..*self };
        if (changed.zoom_in(window) - self.zoom_in(window)).abs() > 0.01 {
            *self = changed;
        }
    }
}

/// What the middle of the window is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Staging {
    OnePage,
    TwoPages,
    /// Under Node the console has it all.
    NoPage,
}

/// One page's part of the window.
#[derive(Clone, Copy)]
pub struct PagePlace {
    pub heading: Rect,
    pub stage: Rect,
    /// It has no height unless there are two sides.
    pub figures: Rect,
}

pub struct Layout {
    pub toolbar: Rect,
    pub source: Rect,
    pub sides: Vec<PagePlace>,
    pub console: Rect,
    pub queues: Rect,
    pub timeline: Rect,
}

impl Layout {
    pub fn of(window: Rect, splits: Splits, staging: Staging) -> Self {
        if splits.hides_panels && staging != Staging::NoPage {
            return Self::of_pages_alone(window, staging);
        }
        // A tiling window manager gives any size that it likes.
        let window = Rect::from_min_size(window.min, window.size().max(LEAST_WINDOW));
        let (width, height) = (window.width(), window.height());
        let size = |dragged: Option<f32>, whole: f32, usual: f32, least: f32, most: f32| {
            dragged.map_or(usual, |share| (share * whole).min(most).max(least)).round()
        };
        let (toolbar, rest) = window.split_top_bottom_at_y(window.top() + TOOLBAR_HEIGHT);
        let usual = (height * 0.295).clamp(LEAST_TIMELINE, 360.0);
        let timeline = size(splits.look.timeline, height, usual, LEAST_TIMELINE, rest.height() - LEAST_MIDDLE.y);
        let if_shown = |panel, size| if splits.shows(panel) { size } else { 0.0 };
        let (upper, timeline) = rest.split_top_bottom_at_y(window.bottom() - if_shown(Panel::Timeline, timeline));
        let [source_share, queues_share] = if staging == Staging::TwoPages { [0.24, 0.24] } else { [0.3, 0.29] };
        let queues = size(splits.look.queues, width, (width * queues_share).clamp(330.0, 520.0), 330.0, width / 2.0);
        let (upper, queues) = upper.split_left_right_at_x(window.right() - if_shown(Panel::Loop, queues));
        // Node has a row more than a browser.
        let (queues, timeline) =
            match upper.height() < LOOP_HEIGHT + if staging == Staging::NoPage { 25.0 } else { 0.0 } {
                true => (queues.with_max_y(window.bottom()), timeline.with_max_x(queues.left())),
                false => (queues, timeline),
            };
        let usual = if staging == Staging::NoPage { (width * 0.35).max(400.0) } else { width * source_share }
            .clamp(240.0, 640.0);
        let source = size(splits.look.source, width, usual, 200.0, width).min(upper.width() - LEAST_MIDDLE.x);
        let (source, middle) = upper.split_left_right_at_x(window.left() + if_shown(Panel::Source, source));
        let console = size(splits.look.console, height, (height * 0.165).clamp(92.0, 300.0), 72.0, height);
        let (pages, console) = middle.split_top_bottom_at_y(middle.bottom() - console.min(middle.height() - 120.0));
        let (pages, count) = (pages.shrink2([MARGIN, 0.0].into()), if staging == Staging::TwoPages { 2_u8 } else { 1 });
        let each = ((pages.width() + MARGIN) / f32::from(count) - MARGIN).floor();
        let sides = (0..count).map(|index| {
            let page = Rect::from_min_size(
                pages.min + vec2(f32::from(index) * (each + MARGIN), 0.0),
                vec2(each, pages.height()),
            );
            let (heading, rest) = page.split_top_bottom_at_y(page.top() + HEADING_HEIGHT);
            let (stage, figures) = rest.split_top_bottom_at_y(page.bottom() - FIGURES_HEIGHT * f32::from(count - 1));
            PagePlace { heading, stage, figures }
        });
        let console = if staging == Staging::NoPage { middle } else { console };
        Self { toolbar, source, sides: sides.collect(), console, queues, timeline }
    }

    fn of_pages_alone(window: Rect, staging: Staging) -> Self {
        let (none, (left, right)) = (Rect::ZERO, window.split_left_right_at_fraction(0.5));
        let stages =
            if staging == Staging::TwoPages { vec![left.shrink(1.0), right.shrink(1.0)] } else { vec![window] };
        let sides = stages.into_iter().map(|stage| PagePlace { heading: none, stage, figures: none }).collect();
        Self { toolbar: none, source: none, sides, console: none, queues: none, timeline: none }
    }

    pub fn paint_rules(&self, painter: &egui::Painter) {
        let rule = Stroke::new(1.0, theme::rule());
        painter.hline(self.toolbar.x_range(), self.toolbar.bottom(), rule);
        painter.hline(self.timeline.x_range(), self.timeline.top(), rule);
        painter.vline(self.source.right(), self.source.y_range(), rule);
        painter.vline(self.queues.left(), self.queues.y_range(), rule);
    }
}
