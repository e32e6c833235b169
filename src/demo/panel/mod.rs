//! Where the controls are, and what input does to them.

mod picture;

use kurbo::{Point, Rect};

use crate::canvas::Layer;
use crate::page::{Action, Button, Key, Modifiers};

const CORNER: Point = Point::new(12.0, 12.0);
const PADDING: f64 = 8.0;
const ROW_HEIGHT: f64 = 28.0;
const ROW_WIDTH: f64 = 240.0;
/// With buttons and toggles alone, it is narrower.
const NARROW_ROW_WIDTH: f64 = 140.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    /// Its steps have so many `decimals`, which for a wide range are fewer than none.
    Slider {
        min: f64,
        max: f64,
        decimals: i32,
    },
    Toggle,
    Button,
}

pub struct Widget {
    pub label: String,
    pub shape: Shape,
    pub value: f64,
}

/// What some input came to.
pub enum Change {
    /// It is the canvas's.
    NotTaken,
    Taken,
    /// A control has a new value, or a button was pressed.
    Of(usize, f64),
}

#[derive(Default)]
pub struct Controls {
    pub widgets: Vec<Widget>,
    hovered: Option<usize>,
    pressed: Option<usize>,
    focused: Option<usize>,
    /// With the scale that it was drawn at. There is none once anything has changed.
    picture: Option<(Layer, f64)>,
}

impl Controls {
    fn row(&self, index: usize) -> Rect {
        let has_slider = self.widgets.iter().any(|widget| matches!(widget.shape, Shape::Slider { .. }));
        let origin = CORNER + (PADDING + 4.0, PADDING + index as f64 * ROW_HEIGHT);
        Rect::from_origin_size(origin, (if has_slider { ROW_WIDTH } else { NARROW_ROW_WIDTH }, ROW_HEIGHT))
    }

    fn card(&self) -> Option<Rect> {
        Some(self.row(0).union(self.row(self.widgets.len().checked_sub(1)?)).inflate(PADDING + 4.0, PADDING))
    }

    fn track(&self, index: usize) -> Rect {
        let row = self.row(index);
        Rect::new(row.x0 + 92.0, row.center().y - 2.0, row.x1 - 54.0, row.center().y + 2.0)
    }

    fn knob(&self, index: usize, value: f64) -> Point {
        let (track, Shape::Slider { min, max, .. }) = (self.track(index), self.widgets[index].shape) else {
            return self.row(index).center();
        };
        Point::new(track.x0 + ((value - min) / (max - min)).clamp(0.0, 1.0) * track.width(), track.center().y)
    }

    pub fn needs_paint(&self) -> bool {
        self.picture.is_none() && !self.widgets.is_empty()
    }

    pub fn set(&mut self, index: usize, value: f64) {
        let widget = &mut self.widgets[index];
        widget.value = if let Shape::Slider { min, max, .. } = widget.shape { value.max(min).min(max) } else { value };
        self.picture = None;
    }

    /// `target` is a label, or for a place on a slider `LABEL=VALUE`.
    pub fn locate(&self, target: &str) -> Option<Point> {
        let named = |label: &str| self.widgets.iter().position(|widget| widget.label == label.trim());
        let at_value =
            target.rsplit_once('=').and_then(|(label, value)| Some((named(label)?, value.trim().parse::<f64>().ok()?)));
        let (index, value) = named(target).map(|index| (index, self.widgets[index].value)).or(at_value)?;
        Some(self.knob(index, value))
    }

    pub fn take(&mut self, action: &Action, modifiers: Modifiers) -> Change {
        let looks = (self.hovered, self.pressed, self.focused);
        let change = match *action {
            Action::KeyDown(ref key) => self.take_key(key, modifiers),
            Action::KeyUp(_) | Action::Focus => Change::NotTaken,
            Action::Blur => {
                self.pressed = None;
                Change::NotTaken
            }
            Action::PointerLeave => {
                self.hovered = None;
                Change::NotTaken
            }
            Action::PointerMove(at) | Action::PointerDown(at, _) | Action::PointerUp(at, _) | Action::Wheel(at, _) => {
                self.take_pointer(action, at)
            }
        };
        self.picture.take_if(|_| looks != (self.hovered, self.pressed, self.focused));
        change
    }

    fn take_pointer(&mut self, action: &Action, at: Point) -> Change {
        let is_over = self.card().is_some_and(|card| card.contains(at));
        self.hovered = (0..self.widgets.len()).find(|&index| self.row(index).contains(at));
        if let Action::PointerDown(_, Button::Primary) = action {
            let is_beside_track = |index| at.x < self.track(index).x0 - 8.0 || at.x > self.track(index).x1 + 8.0;
            let misses =
                |&index: &usize| matches!(self.widgets[index].shape, Shape::Slider { .. }) && is_beside_track(index);
            (self.pressed, self.focused) = (self.hovered.filter(|index| !misses(index)), None);
        }
        let Some(index) = self.pressed else { return if is_over { Change::Taken } else { Change::NotTaken } };
        let is_release = self.pressed.take_if(|_| matches!(action, Action::PointerUp(_, Button::Primary))).is_some();
        match self.widgets[index].shape {
            Shape::Slider { min, max, .. } => {
                let track = self.track(index);
                self.slide(index, min + (at.x - track.x0) / track.width() * (max - min))
            }
            Shape::Toggle | Shape::Button if is_release && self.hovered == Some(index) => self.activate(index),
            Shape::Toggle | Shape::Button => Change::Taken,
        }
    }

    fn take_key(&mut self, key: &Key, modifiers: Modifiers) -> Change {
        let count = self.widgets.len();
        match (key.key.as_str(), self.focused.map(|index| (index, self.widgets[index].shape))) {
            // The focus goes round, by way of the canvas.
            ("Tab", _) if count > 0 => {
                let next = (self.focused.unwrap_or(count) + if modifiers.shift { count } else { 1 }) % (count + 1);
                self.focused = (next < count).then_some(next);
                Change::Taken
            }
            (name @ ("ArrowLeft" | "ArrowRight"), Some((index, Shape::Slider { min, max, decimals }))) => {
                let step = ((max - min) / 50.0).max(10_f64.powi(-decimals));
                self.slide(index, self.widgets[index].value + if name == "ArrowLeft" { -step } else { step })
            }
            (" " | "Enter", Some((index, Shape::Toggle | Shape::Button))) => self.activate(index),
            _ => Change::NotTaken,
        }
    }

    fn slide(&mut self, index: usize, value: f64) -> Change {
        let Widget { shape: Shape::Slider { min, max, decimals }, value: before, .. } = self.widgets[index] else {
            return Change::Taken;
        };
        let unit = 10_f64.powi(decimals.abs());
        let stepped = if decimals < 0 { (value / unit).round() * unit } else { (value * unit).round() / unit };
        self.set(index, if value <= min || value >= max { value } else { stepped });
        let after = self.widgets[index].value;
        if after == before { Change::Taken } else { Change::Of(index, after) }
    }

    fn activate(&mut self, index: usize) -> Change {
        self.set(index, 1.0 - self.widgets[index].value);
        Change::Of(index, self.widgets[index].value)
    }
}
