//! Turns the user's input into events, and does what follows by default.

mod keyboard;
mod pointer;

use std::rc::Rc;

pub use pointer::forget_freed;

use super::bindings::Realm;
use super::controls;
use super::engine::Result;
use crate::page::{Action, Input};

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    pointer::install(realm)
}

pub fn handle_input(realm: &Rc<Realm>, input: &Input) {
    if input.action.is_press() == Some(true) {
        controls::set_page_focus(realm, true);
    }
    if controls::popup_takes(realm, &input.action) {
        match &input.action {
            Action::KeyUp(key) => keyboard::clear_key_state(realm, key),
            &Action::PointerUp(_, button) => pointer::clear_button_state(realm, button),
            _ => {}
        }
        return;
    }
    match &input.action {
        Action::KeyDown(key) => keyboard::key_down(realm, input, key),
        Action::KeyUp(key) => keyboard::key_up(realm, input, key),
        &Action::PointerMove(at) => pointer::Pointer::new(realm, input, at).moved(),
        Action::PointerLeave => pointer::left(realm, input),
        &Action::PointerDown(at, button) => pointer::Pointer::new(realm, input, at).pressed(button),
        &Action::PointerUp(at, button) => pointer::Pointer::new(realm, input, at).released(button),
        &Action::Wheel(at, delta) => pointer::Pointer::new(realm, input, at).wheel(delta),
        Action::Blur => {
            keyboard::release_all_keys(realm, input);
            pointer::release_all_buttons(realm, input);
            controls::set_page_focus(realm, false);
        }
        Action::Focus => controls::set_page_focus(realm, true),
    }
}
