//! The page's place in the window, and the input that falls on it.

use kurbo::{Point, Rect, Size, Vec2};
use winit::event::{ElementState, KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{self, NamedKey, PhysicalKey};
use winit::window::Window;

use crate::canvas::Viewport;
use crate::inspector::{Layout, PagePlace, Splits, Staging};
use crate::page::{Action, Button, Key, Modifiers};

/// How far Chromium scrolls for one notch of a wheel, in CSS pixels.
const WHEEL_NOTCH: f64 = 120.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stage {
    /// In the window's pixels.
    pub rect: Rect,
    pub viewport: Viewport,
}

impl Stage {
    /// Fills `room`, which is in points. A `fixed` viewport is centred, and shrunk if it has to be.
    fn fit(room: egui::Rect, pixels_per_point: f64, fixed: Option<Size>) -> Self {
        let room = in_pixels(room, pixels_per_point);
        let scale = fixed.map_or(pixels_per_point, |size| {
            pixels_per_point.min(room.width() / size.width).min(room.height() / size.height).max(0.01)
        });
        let size = fixed.map_or(room.size(), |size| size * scale).round().max(Size::new(1.0, 1.0));
        let origin = (room.center() - size.to_vec2() / 2.0).floor();
        let viewport = Viewport { width: size.width as u16, height: size.height as u16, scale };
        Self { rect: Rect::from_origin_size(origin, size), viewport }
    }
}

/// Where the parts of the window are that are not egui's to draw or to hear of.
pub struct Arrangement {
    pub staging: Staging,
    pub viewport: Viewport,
    pub zoom: f32,
    /// One for each page on show.
    pub stages: Vec<Stage>,
    pub in_points: Vec<egui::Rect>,
    /// The source panel, in pixels.
    pub editor: Rect,
}

impl Arrangement {
    /// The stages are fitted to `replay_viewport`, if the page is using one. `self.viewport` does not depend on it.
    pub fn with_replay_viewport(
        window: &Window,
        splits: Splits,
        staging: Staging,
        fixed: Option<Size>,
        replay_viewport: Option<Viewport>,
    ) -> Self {
        let arrangement = Self::of(window, splits, staging, fixed);
        match replay_viewport {
            Some(viewport) if viewport != arrangement.viewport => {
                Self { viewport: arrangement.viewport, ..Self::of(window, splits, staging, Some(viewport.size())) }
            }
            _ => arrangement,
        }
    }

    pub fn of(window: &Window, splits: Splits, staging: Staging, fixed: Option<Size>) -> Self {
        let zoom =
            splits.zoom_in(<[f32; 2]>::from(window.inner_size().to_logical::<f32>(window.scale_factor())).into());
        let scale = window.scale_factor() * f64::from(zoom);
        let size = window.inner_size().to_logical::<f32>(scale);
        let whole = egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(size.width, size.height));
        let layout = Layout::of(whole, splits, staging);
        let first = Stage::fit(layout.sides[0].stage, scale, fixed);
        // Rounding must not give the two sides different sizes.
        let shift = |side: &PagePlace| f64::from(side.stage.left() - layout.sides[0].stage.left()) * scale;
        let stages: Vec<_> = layout
            .sides
            .iter()
            .filter(|_| staging != Staging::NoPage)
            .map(|side| Stage { rect: first.rect + Vec2::new(shift(side).round(), 0.0), ..first })
            .collect();
        let in_points = stages.iter().map(|stage| stage.rect.scale_from_origin(scale.recip()));
        let in_points =
            in_points.map(|it| egui::Rect::from_x_y_ranges(it.x0 as f32..=it.x1 as f32, it.y0 as f32..=it.y1 as f32));
        Self {
            staging,
            zoom,
            viewport: first.viewport,
            in_points: in_points.collect(),
            stages,
            editor: in_pixels(layout.source, scale),
        }
    }
}

fn in_pixels(rect: egui::Rect, pixels_per_point: f64) -> Rect {
    let rect = Rect::new(rect.min.x.into(), rect.min.y.into(), rect.max.x.into(), rect.max.y.into());
    rect.scale_from_origin(pixels_per_point).round()
}

/// Turns the window's events into the page's input.
#[derive(Default)]
pub struct StageInput {
    pub modifiers: Modifiers,
    /// In the window's pixels.
    pointer: Option<Point>,
    /// Buttons that went down on the stage. The page follows a drag beyond its edge.
    held: Vec<Button>,
    inside: bool,
    /// Which of the stages it was last on.
    on: usize,
}

impl StageInput {
    /// Whether the pointer belongs to the page at the moment.
    pub fn has_pointer(&self) -> bool {
        self.inside
    }

    /// In the window's pixels.
    pub fn pointer(&self) -> Option<Point> {
        self.pointer
    }

    pub fn is_dragging(&self) -> bool {
        !self.held.is_empty()
    }

    /// Ends the drag. The releases of its buttons are not translated.
    pub fn clear_buttons(&mut self) {
        self.held.clear();
    }

    /// `covered` says that a panel has claimed the pointer, as in dragging its scroll bar.
    pub fn translate(&mut self, event: &WindowEvent, stages: &[Stage], covered: bool) -> Option<Action> {
        if let WindowEvent::CursorMoved { position, .. } = event
            && self.held.is_empty()
        {
            self.on = stages.iter().position(|stage| stage.rect.contains((position.x, position.y))).unwrap_or(0);
        }
        // With no page, keys and the pointer are still followed for the panels' sake.
        let nowhere = Stage { rect: Rect::ZERO, viewport: Viewport { width: 0, height: 0, scale: 1.0 } };
        let stage = stages.get(self.on).or(stages.first()).unwrap_or(&nowhere);
        let scale = stage.viewport.scale;
        let on_page = |point: Point| ((point - stage.rect.origin()) / scale).to_point();
        match event {
            WindowEvent::ModifiersChanged(modifiers) => {
                let state = modifiers.state();
                let (shift, control) = (state.shift_key(), state.control_key());
                self.modifiers = Modifiers { shift, control, alt: state.alt_key(), meta: state.super_key() };
                None
            }
            WindowEvent::CursorMoved { position, .. } => {
                let point = *self.pointer.insert(Point::new(position.x, position.y));
                let inside = !self.held.is_empty() || (!covered && stage.rect.contains(point));
                let was_inside = std::mem::replace(&mut self.inside, inside);
                if inside {
                    Some(Action::PointerMove(on_page(point)))
                } else {
                    was_inside.then_some(Action::PointerLeave)
                }
            }
            WindowEvent::CursorLeft { .. } if self.held.is_empty() => {
                std::mem::take(&mut self.inside).then_some(Action::PointerLeave)
            }
            WindowEvent::MouseInput { state, button, .. } => {
                let (at, button) = (on_page(self.pointer?), page_button(*button)?);
                let was_held = self.held.extract_if(.., |held| *held == button).count() > 0;
                match state {
                    ElementState::Pressed if self.is_dragging() || (!covered && stage.rect.contains(self.pointer?)) => {
                        self.inside = true;
                        self.held.push(button);
                        Some(Action::PointerDown(at, button))
                    }
                    ElementState::Released if was_held => Some(Action::PointerUp(at, button)),
                    ElementState::Pressed | ElementState::Released => None,
                }
            }
            WindowEvent::MouseWheel { delta, .. } if self.inside => {
                let delta = match *delta {
                    MouseScrollDelta::LineDelta(x, y) => Vec2::new(x.into(), y.into()) * WHEEL_NOTCH,
                    MouseScrollDelta::PixelDelta(pixels) => Vec2::new(pixels.x, pixels.y) / scale,
                };
                Some(Action::Wheel(on_page(self.pointer?), Vec2::ZERO - delta))
            }
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => Some(match event.state {
                ElementState::Pressed => Action::KeyDown(page_key(event)),
                ElementState::Released => Action::KeyUp(page_key(event)),
            }),
            _ => None,
        }
    }
}

fn page_button(button: MouseButton) -> Option<Button> {
    match button {
        MouseButton::Left => Some(Button::Primary),
        MouseButton::Middle => Some(Button::Auxiliary),
        MouseButton::Right => Some(Button::Secondary),
        MouseButton::Back | MouseButton::Forward | MouseButton::Other(_) => None,
    }
}

/// winit's variants carry the Web's names, but for Space and Super.
fn page_key(event: &KeyEvent) -> Key {
    let key = match &event.logical_key {
        keyboard::Key::Character(text) => text.to_string(),
        keyboard::Key::Named(NamedKey::Space) => " ".into(),
        keyboard::Key::Named(NamedKey::Super) => "Meta".into(),
        keyboard::Key::Named(name) => format!("{name:?}"),
        keyboard::Key::Dead(_) => "Dead".into(),
        keyboard::Key::Unidentified(_) => "Unidentified".into(),
    };
    let code = match event.physical_key {
        PhysicalKey::Code(code) => format!("{code:?}").replace("Super", "Meta"),
        PhysicalKey::Unidentified(_) => String::new(),
    };
    Key::new(key, code, event.repeat)
}
