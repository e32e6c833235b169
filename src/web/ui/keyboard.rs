//! <https://w3c.github.io/uievents/#events-keyboardevents>

use std::cell::RefCell;
use std::rc::Rc;

use kurbo::Vec2;

use crate::page::{Input, Key};
use crate::web::bindings::Realm;
use crate::web::controls::{self, with_modifiers};
use crate::web::dom::NodeId;
use crate::web::events::NewEvent;
use crate::web::nodes::{fire_at, scroll_by_user};

/// The old key codes that cannot be had from a key's letter or digit, by `code`.
const KEY_CODES: &str = "Backspace:8 Tab:9 Enter:13 NumpadEnter:13 ShiftLeft:16 ShiftRight:16 ControlLeft:17 \
    ControlRight:17 AltLeft:18 AltRight:18 CapsLock:20 Escape:27 Space:32 PageUp:33 PageDown:34 End:35 Home:36 \
    ArrowLeft:37 ArrowUp:38 ArrowRight:39 ArrowDown:40 Insert:45 Delete:46 MetaLeft:91 MetaRight:92 Semicolon:186 \
    Equal:187 Comma:188 Minus:189 Period:190 Slash:191 Backquote:192 BracketLeft:219 Backslash:220 BracketRight:221 Quote:222";
const ARROW_SCROLL: f64 = 40.0;

/// The keys that are down, in the order in which they were pressed.
#[derive(Default)]
struct PressedKeys(RefCell<Vec<Key>>);

pub fn clear_key_state(realm: &Realm, key: &Key) {
    realm.shared.get::<PressedKeys>().0.borrow_mut().retain(|pressed| pressed.code != key.code);
}

/// Fires `keyup` for each key that is down. There is no default action, so Space does not click a button.
pub fn release_all_keys(realm: &Rc<Realm>, input: &Input) {
    for key in realm.shared.get::<PressedKeys>().0.take().into_iter().rev() {
        let key = Key { repeat: false, ..key };
        fire(realm, "keyup", input, &key, key_code(&key));
    }
}

pub fn key_down(realm: &Rc<Realm>, input: &Input, key: &Key) {
    clear_key_state(realm, key);
    realm.shared.get::<PressedKeys>().0.borrow_mut().push(key.clone());
    controls::track_key_target(realm, key);
    if !fire(realm, "keydown", input, key, key_code(key)) {
        return;
    }
    controls::track_key_target(realm, key);
    let is_shortcut = input.modifiers.control || input.modifiers.meta;
    // Chromium follows a link as the key goes down, with no keypress.
    let enter = (!target(realm).is_some_and(|target| realm.dom.is(target, "a"))).then_some('\r');
    let character = if key.key == "Enter" { enter } else { key.key.parse::<char>().ok() }.filter(|_| !is_shortcut);
    if character.is_some_and(|character| !fire(realm, "keypress", input, key, character.into())) {
        return;
    }
    controls::track_key_target(realm, key);
    let Some(target) = target(realm).filter(|&target| !controls::key_pressed(realm, target, key, input)) else {
        return;
    };
    let page = realm.dom.viewport().size().height * 0.875;
    let (x, y) = match key.key.as_str() {
        "ArrowLeft" => (-ARROW_SCROLL, 0.0),
        "ArrowRight" => (ARROW_SCROLL, 0.0),
        "ArrowUp" => (0.0, -ARROW_SCROLL),
        "ArrowDown" => (0.0, ARROW_SCROLL),
        "PageUp" => (0.0, -page),
        "PageDown" | " " => (0.0, page),
        "Home" => (0.0, -1e9),
        "End" => (0.0, 1e9),
        _ => return,
    };
    scroll_by_user(realm, target, Vec2::new(x, y));
}

pub fn key_up(realm: &Rc<Realm>, input: &Input, key: &Key) {
    clear_key_state(realm, key);
    if fire(realm, "keyup", input, key, key_code(key)) {
        target(realm).inspect(|&target| controls::key_released(realm, target, key, input));
    }
}

fn target(realm: &Realm) -> Option<NodeId> {
    controls::active_element(realm).or_else(|| realm.dom.document_element(realm.document))
}

fn fire(realm: &Rc<Realm>, event_type: &str, input: &Input, key: &Key, code: u32) -> bool {
    let event = NewEvent::new(realm, "KeyboardEvent", event_type).bubbles(true).cancelable(true);
    let event = with_modifiers(realm, event, input)
        .with("key", key.key.as_str())
        .with("code", key.code.as_str())
        .with("repeat", key.repeat)
        .with("keyCode", code)
        .with("which", code)
        .with("charCode", if event_type == "keypress" { code } else { 0 });
    fire_at(event, target(realm).unwrap_or(realm.document))
}

fn key_code(Key { code, .. }: &Key) -> u32 {
    let character = code.strip_prefix("Key").or(code.strip_prefix("Digit")).and_then(|rest| rest.chars().next());
    let function = || code.strip_prefix('F')?.parse().ok().map(|number: u32| 111 + number);
    let listed = || {
        KEY_CODES
            .split_whitespace()
            .find_map(|entry| entry.strip_prefix(code.as_str())?.strip_prefix(':')?.parse().ok())
    };
    character.map(u32::from).or_else(function).or_else(listed).unwrap_or(0)
}
