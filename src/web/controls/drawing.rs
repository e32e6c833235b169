//! Draws the controls that Blitz leaves blank, in Chromium's look.

use std::rc::Rc;

use anyrender::{PaintScene, Scene};
use kurbo::{Affine, BezPath, Circle, Rect, Shape, Size, Stroke};
use peniko::{Color, Fill};

use super::properties::progress;
use super::select::is_multiple;
use super::state::{Control, Drawn, Scale, is_disabled, value};
use super::text_field;
use crate::web::bindings::Realm;

pub const THUMB_RADIUS: f64 = 8.0;
const TRACK_HEIGHT: f64 = 8.0;
const ACCENT: Color = Color::from_rgb8(0x00, 0x75, 0xff);
const DISABLED: Color = Color::from_rgb8(0xcb, 0xcb, 0xcb);
const TRACK: Color = Color::from_rgb8(0xef, 0xef, 0xef);
const EDGE: Color = Color::from_rgb8(0xb2, 0xb2, 0xb2);

/// Call between layout and paint.
pub fn draw_controls(realm: &Rc<Realm>) {
    let (dom, drawn) = (&realm.dom, realm.shared.get::<Drawn>());
    drawn.0.borrow_mut().retain(|&element| dom.is_in_page(element));
    for element in drawn.0.borrow().iter().copied().filter(|&element| dom.has_box(element)) {
        let (size, mut pen) = (dom.content_size(element), Pen(Scene::new(), Affine::scale(dom.viewport().scale)));
        let accent = if is_disabled(dom, element) { DISABLED } else { ACCENT };
        match Control::of(dom, element) {
            Some(Control::Range) => {
                let Scale { min, max, .. } = Scale::of(dom, element);
                let share = ((value(realm, element).parse().unwrap_or(min) - min) / (max - min)).max(0.0);
                let x = THUMB_RADIUS + share * (size.width - 2.0 * THUMB_RADIUS);
                pen.track(size, 0.0..x, accent);
                pen.fill(Circle::new((x, size.height / 2.0), THUMB_RADIUS - 0.5), accent);
            }
            Some(Control::Progress) => {
                let (value, max) = progress(dom, element);
                let shares = value.map_or(0.35..0.65, |value| 0.0..value / max);
                pen.track(size, shares.start * size.width..shares.end * size.width, accent);
            }
            Some(Control::Select) if !is_multiple(dom, element) => {
                // In the options' padding, which the default styles leave for it.
                let (x, y) = (size.width - 9.0, size.height / 2.0);
                let mut arrow = BezPath::new();
                arrow.move_to((x - 4.0, y - 2.0));
                arrow.line_to((x, y + 2.0));
                arrow.line_to((x + 4.0, y - 2.0));
                pen.0.stroke(&Stroke::new(2.0), pen.1, dom.text_color(element), None, &arrow);
            }
            Some(Control::TextField | Control::TextArea) => text_field::show(realm, element),
            _ => {}
        }
        if !pen.0.commands.is_empty() {
            dom.set_drawing(element, pen.0, None);
        }
    }
}

/// A scene, and the scale from CSS pixels to its own.
struct Pen(Scene, Affine);

impl Pen {
    fn fill(&mut self, shape: impl Shape, color: Color) {
        self.0.fill(Fill::NonZero, self.1, color, None, &shape);
    }

    fn track(&mut self, size: Size, filled: std::ops::Range<f64>, color: Color) {
        let track = Rect::from_center_size(size.to_rect().center(), (size.width, TRACK_HEIGHT.max(size.height / 2.0)));
        let radius = track.height() / 2.0;
        self.fill(track.to_rounded_rect(radius), EDGE);
        self.fill(track.inset(-1.0).to_rounded_rect(radius), TRACK);
        self.fill(Rect { x0: filled.start, x1: filled.end, ..track }.to_rounded_rect(radius), color);
    }
}
