//! The events of CSS animations and transitions, `element.animate`, and what the compositor can do of both.

mod css_events;
mod curve;
mod easing;
mod effect;
mod interpolate;
mod player;
mod timing;

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

pub use css_events::{forget_freed, note_new_animations, record_forced_starts};
pub use player::install;

use super::bindings::Realm;
use super::dom::MovingPart;
use crate::event_loop::Change;
use crate::time::PageTime;

/// <https://drafts.csswg.org/web-animations-1/#update-animations-and-send-events>
pub fn update_animations_and_send_events(realm: &Rc<Realm>, timestamp: PageTime) {
    // A forced layout may have started some since the last frame.
    note_new_animations(realm);
    let has_changed = realm.dom.needs_layout();
    realm.dom.begin_frame(timestamp);
    player::tick(realm, timestamp);
    css_events::send(realm, has_changed);
}

/// The elements that can be moved while the page is blocked, and what the animations need the next frame for.
pub fn moving_parts(realm: &Realm) -> (Vec<MovingPart>, Change) {
    let (css, mut by_element) = (css_events::playing(realm), BTreeMap::<_, Vec<_>>::new());
    // Blitz may be animating something else, such as a smooth scroll.
    let mut needs_page = css.is_empty() && realm.dom.blitz().is_animating();
    for playing in css.into_iter().chain(player::playing(realm)) {
        needs_page |= playing.curve.is_none();
        by_element.entry(playing.element).or_default().extend(Some(playing).filter(|it| it.curve.is_some()));
    }
    by_element.retain(|_, animations| !animations.is_empty());
    let wanted = by_element.len();
    let parts = by_element.into_iter().filter_map(|(element, animations)| {
        let values = move |time| {
            let mut values = Vec::new();
            animations.iter().for_each(|animation| animation.apply(time, &mut values));
            values
        };
        realm.dom.moving_part(element, Arc::new(values))
    });
    let parts: Vec<_> = parts.collect();
    let change = match parts.len() {
        found if needs_page || found < wanted => Change::Rendered,
        0 => Change::None,
        _ => Change::Composited,
    };
    (parts, change)
}
