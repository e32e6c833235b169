//! Tracks what the user types into password fields, so that exported files can leave it out.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use parking_lot::Mutex;

use super::focus::focused;
use super::state::{Control, value};
use crate::page::{InputLog, Key, PasswordFlag};
use crate::time::PageTime;
use crate::trace::SecretFragments;
use crate::web::bindings::Realm;
use crate::web::dom::{Dom, NodeId, NodeKind};
use crate::web::nodes::state_of;

#[derive(Default)]
struct PasswordTracker {
    input_log: OnceCell<Arc<Mutex<InputLog>>>,
    /// The page's text before the first password key. It is unset until then.
    public_text: OnceCell<String>,
    fragments: RefCell<SecretFragments>,
    /// A canvas keeps its pixels, so this is never cleared.
    was_drawn_on_canvas: Cell<bool>,
}

#[derive(Default)]
struct FieldHistory {
    /// It stays set when a "show password" button changes the field's type.
    has_been_password: Cell<bool>,
    /// The keys that the field got before it became a password field.
    unmasked_keys: RefCell<Vec<PasswordFlag>>,
    first_key_time: Cell<Option<PageTime>>,
}

pub fn connect_input_log(realm: &Realm, input_log: Arc<Mutex<InputLog>>) {
    realm.shared.get::<PasswordTracker>().input_log.get_or_init(|| input_log);
}

fn is_masked(dom: &Dom, field: NodeId) -> bool {
    dom.attribute(field, "type").is_some_and(|input_type| input_type.eq_ignore_ascii_case("password"))
}

fn is_password_field(realm: &Rc<Realm>, field: NodeId) -> bool {
    let autocomplete = realm.dom.attribute(field, "autocomplete").unwrap_or_default().to_ascii_lowercase();
    is_masked(&realm.dom, field)
        || autocomplete.split_whitespace().any(|token| matches!(token, "current-password" | "new-password"))
        || state_of::<FieldHistory>(realm, field).has_been_password.get()
}

/// Flags `key` if the focused element is a password field. A listener can move the focus, so call it before each
/// event and default action of a key press.
pub fn track_key_target(realm: &Rc<Realm>, key: &Key) {
    let Some(field) = focused(realm) else { return };
    if Control::of(&realm.dom, field) != Some(Control::TextField) {
        return;
    }
    let history = state_of::<FieldHistory>(realm, field);
    history.first_key_time.update(|time| time.or(Some(realm.event_loop.now())));
    if is_password_field(realm, field) {
        key.password_flag.set();
        realm.shared.get::<PasswordTracker>().public_text.get_or_init(|| collect_displayed_text(realm));
    } else {
        history.unmasked_keys.borrow_mut().push(key.password_flag.clone());
    }
}

/// The user has changed the value of `field`.
pub(super) fn track_edit(realm: &Rc<Realm>, field: NodeId) {
    let tracker = realm.shared.get::<PasswordTracker>();
    if let Some(public_text) = tracker.public_text.get()
        && is_password_field(realm, field)
    {
        let mut fragments = tracker.fragments.borrow_mut();
        fragments.add_secret(&value(realm, field));
        fragments.remove_found_in(public_text);
    }
}

/// The `type` attribute of the input element `field` has changed from `old_type`.
pub(super) fn track_type_change(realm: &Rc<Realm>, field: NodeId, old_type: Option<&str>) {
    let was_masked = old_type.is_some_and(|old_type| old_type.eq_ignore_ascii_case("password"));
    if !was_masked && !is_masked(&realm.dom, field) {
        return;
    }
    let history = state_of::<FieldHistory>(realm, field);
    history.has_been_password.set(true);
    let unmasked_keys = history.unmasked_keys.take();
    if unmasked_keys.is_empty() {
        return;
    }
    for flag in unmasked_keys {
        flag.set();
    }
    let tracker = realm.shared.get::<PasswordTracker>();
    tracker.public_text.get_or_init(String::new);
    track_edit(realm, field);
    if let Some(input_log) = tracker.input_log.get()
        && let Some(first_key_time) = history.first_key_time.get()
    {
        input_log.lock().set_password_displayed(first_key_time, true);
    }
}

/// A script draws `text` on a canvas.
pub fn track_canvas_text(realm: &Realm, text: &str) {
    let tracker = realm.shared.get::<PasswordTracker>();
    if tracker.fragments.borrow().is_found_in(text) {
        tracker.was_drawn_on_canvas.set(true);
    }
}

/// Logs whether the frame that is about to be painted shows a password.
pub fn track_password_display(realm: &Rc<Realm>) {
    let tracker = realm.shared.get::<PasswordTracker>();
    let Some(input_log) = tracker.input_log.get().filter(|_| tracker.public_text.get().is_some()) else { return };
    let dom = &realm.dom;
    let is_revealed_password = |node| {
        dom.is(node, "input")
            && !is_masked(dom, node)
            && is_password_field(realm, node)
            && !value(realm, node).is_empty()
    };
    let is_displayed = tracker.was_drawn_on_canvas.get()
        || dom.subtree(dom.document()).into_iter().any(is_revealed_password)
        || tracker.fragments.borrow().is_found_in(&collect_displayed_text(realm));
    input_log.lock().set_password_displayed(realm.event_loop.now(), is_displayed);
}

/// The page's text nodes outside scripts, and the values of its unmasked text controls.
fn collect_displayed_text(realm: &Rc<Realm>) -> String {
    let dom = &realm.dom;
    let mut text = String::new();
    for node in dom.subtree(dom.document()) {
        if dom.kind(node) == NodeKind::Text {
            if !dom.parent(node).is_some_and(|parent| dom.is(parent, "script")) {
                text.push_str(&dom.data(node));
            }
        } else if Control::of(dom, node).is_some_and(Control::is_text) && !is_masked(dom, node) {
            text.push_str(&value(realm, node));
        }
    }
    text
}
