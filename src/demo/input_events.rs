//! Turns the input that falls on a demo's canvas into events.

use kurbo::Point;

use super::context::Context;
use super::event::{self, KeyboardEvent, PointerEvent, WheelEvent};
use super::window::WINDOW;
use crate::page::{Action, Button, Key, Modifiers};

pub fn fire_events(action: Action, modifiers: Modifiers, context: &Context) {
    let pointer_event = |position, button| {
        context.pointer.set(Some(position));
        PointerEvent { position, button, modifiers }
    };
    let keyboard_event = |Key { key, code, repeat, .. }, is_down: bool| {
        // Shift may have changed `key` since the press, so keys are matched by `code`.
        let mut keys = context.keys_down.borrow_mut();
        keys.retain(|[_, pressed_code]| *pressed_code != code);
        if is_down {
            keys.push([key.clone(), code.clone()]);
        }
        KeyboardEvent { key, code, repeat, modifiers }
    };
    match action {
        Action::PointerMove(position) => event::POINTER_MOVE.dispatch(pointer_event(position, None)),
        Action::PointerLeave => context.pointer.set(None),
        Action::PointerDown(position, button) => press_button(button, pointer_event(position, Some(button)), context),
        Action::PointerUp(position, button) => {
            let was_pressed = release_button(button, pointer_event(position, Some(button)), context);
            if was_pressed && button == Button::Primary && WINDOW.size().to_rect().contains(position) {
                event::CLICK.dispatch(pointer_event(position, Some(button)));
            }
        }
        Action::Wheel(position, delta) => event::WHEEL.dispatch(WheelEvent { position, delta, modifiers }),
        Action::KeyDown(key) => event::KEY_DOWN.dispatch(keyboard_event(key, true)),
        Action::KeyUp(key) => event::KEY_UP.dispatch(keyboard_event(key, false)),
        Action::Blur => {
            let keys = context.keys_down.borrow().clone();
            for [key, code] in keys.into_iter().rev() {
                event::KEY_UP.dispatch(keyboard_event(Key::new(key, code, false), false));
            }
            let buttons = context.pressed_buttons.borrow().clone();
            let position = context.pointer.get().unwrap_or(Point::ZERO);
            for button in buttons.into_iter().rev() {
                release_button(button, pointer_event(position, Some(button)), context);
            }
            set_focus(false, context);
        }
        Action::Focus => set_focus(true, context),
    }
}

/// Fires `BLUR` or `FOCUS` if `has_focus` is a change.
pub fn set_focus(has_focus: bool, context: &Context) {
    let was_blurred = context.is_blurred.replace(!has_focus);
    if was_blurred == has_focus {
        let event_type = if has_focus { event::FOCUS } else { event::BLUR };
        event_type.dispatch(());
    }
}

/// <https://w3c.github.io/pointerevents/#chorded-button-interactions>
fn press_button(button: Button, pointer_event: PointerEvent, context: &Context) {
    let mut buttons = context.pressed_buttons.borrow_mut();
    buttons.retain(|&pressed| pressed != button);
    let event_type = if buttons.is_empty() { event::POINTER_DOWN } else { event::POINTER_MOVE };
    buttons.push(button);
    drop(buttons);
    event_type.dispatch(pointer_event);
}

/// Returns whether `button` went down on the canvas.
fn release_button(button: Button, pointer_event: PointerEvent, context: &Context) -> bool {
    let mut buttons = context.pressed_buttons.borrow_mut();
    let was_pressed = buttons.contains(&button);
    buttons.retain(|&pressed| pressed != button);
    let event_type = if buttons.is_empty() { event::POINTER_UP } else { event::POINTER_MOVE };
    drop(buttons);
    event_type.dispatch(pointer_event);
    was_pressed
}
