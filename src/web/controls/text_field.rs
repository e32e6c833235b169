//! Editing text. The value and the selection are kept here; Blitz's editor only shows them, and says
//! where the caret goes.

use std::rc::Rc;

use kurbo::Point;

use super::password::track_edit;
use super::state::{Control, number_attribute, refresh, state, value};
use crate::page::{Input, Key};
use crate::web::bindings::Realm;
use crate::web::dom::{Caret, NodeId, input_type};
use crate::web::events::NewEvent;
use crate::web::nodes::fire_at;

/// Makes the editor show the value, or what stands for it.
pub fn show(realm: &Rc<Realm>, field: NodeId) {
    let (dom, value) = (&realm.dom, value(realm, field));
    let len = value.chars().count();
    let text = match dom.attribute(field, "placeholder") {
        Some(placeholder) if value.is_empty() => placeholder,
        _ if dom.attribute(field, "type").is_some_and(|written| input_type(&written) == "password") => "•".repeat(len),
        _ => value,
    };
    let (anchor, focus) = state(realm, field).selection.get();
    dom.show_text(field, &text, (anchor.min(len), focus.min(len)));
}

pub fn select_range(realm: &Rc<Realm>, field: NodeId, selection: (usize, usize)) {
    let len = value(realm, field).chars().count();
    state(realm, field).selection.set((selection.0.min(len), selection.1.min(len)));
    realm.dom.request_paint();
}

fn move_caret(realm: &Rc<Realm>, field: NodeId, to: Caret, extend: bool) {
    realm.dom.update_layout();
    show(realm, field);
    realm.dom.move_caret(field, to, extend).inspect(|&selection| select_range(realm, field, selection));
}

pub fn pointed(realm: &Rc<Realm>, field: NodeId, at: Point, clicks: u32, extend: bool) {
    let at = realm.dom.to_padding_box(field, at);
    move_caret(realm, field, [Caret::Point(at), Caret::Word(at), Caret::All][clicks.clamp(1, 3) as usize - 1], extend);
}

/// Returns whether the key meant something here.
pub fn key_pressed(realm: &Rc<Realm>, field: NodeId, Key { key, .. }: &Key, input: &Input) -> bool {
    let (by_word, extend) = (input.modifiers.control || input.modifiers.meta, input.modifiers.shift);
    let (left, right) = if by_word { (Caret::WordLeft, Caret::WordRight) } else { (Caret::Left, Caret::Right) };
    let delete = |towards, kind| {
        let (anchor, focus) = state(realm, field).selection.get();
        if anchor == focus {
            move_caret(realm, field, towards, true);
        }
        edit(realm, field, kind, None);
    };
    match key.as_str() {
        "ArrowLeft" => move_caret(realm, field, left, extend),
        "ArrowRight" => move_caret(realm, field, right, extend),
        "ArrowUp" => move_caret(realm, field, Caret::Up, extend),
        "ArrowDown" => move_caret(realm, field, Caret::Down, extend),
        "Home" => move_caret(realm, field, Caret::LineStart, extend),
        "End" => move_caret(realm, field, Caret::LineEnd, extend),
        "a" if by_word => move_caret(realm, field, Caret::All, false),
        "Backspace" => delete(left, "deleteContentBackward"),
        "Delete" => delete(right, "deleteContentForward"),
        "Enter" if Control::of(&realm.dom, field) == Some(Control::TextArea) => {
            edit(realm, field, "insertLineBreak", Some("\n"))
        }
        text if text.chars().count() == 1 && !by_word => edit(realm, field, "insertText", Some(text)),
        _ => return false,
    }
    true
}

/// Replaces the selection.
fn edit(realm: &Rc<Realm>, field: NodeId, kind: &str, text: Option<&str>) {
    let event = |name| {
        let data = text.filter(|_| kind == "insertText");
        NewEvent::new(realm, "InputEvent", name).bubbles(true).with("inputType", kind).with("data", data)
    };
    if realm.dom.has_attribute(field, "readonly") || !fire_at(event("beforeinput").cancelable(true), field) {
        return;
    }
    let (state, old) = (state(realm, field), value(realm, field));
    let (anchor, focus) = state.selection.get();
    let before: String = old.chars().take(anchor.min(focus)).chain(text.unwrap_or("").chars()).collect();
    let new: String = before.chars().chain(old.chars().skip(anchor.max(focus))).collect();
    let too_long = |limit| text.is_some() && limit >= 0.0 && new.encode_utf16().count() as f64 > limit;
    if (text.is_none() && anchor == focus) || number_attribute(&realm.dom, field, "maxlength").is_some_and(too_long) {
        return;
    }
    state.value_before_edit.borrow_mut().get_or_insert(old);
    state.value.replace(Some(new));
    state.is_user_edited.set(true);
    state.selection.set((before.chars().count(), before.chars().count()));
    refresh(realm, field);
    track_edit(realm, field);
    fire_at(event("input"), field);
}
