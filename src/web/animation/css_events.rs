//! <https://drafts.csswg.org/css-animations-2/#event-dispatch>, and the same for transitions.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use super::curve::{Curve, Playing};
use crate::trace::Event;
use crate::web::bindings::Realm;
use crate::web::dom::{CssTiming, NodeId};
use crate::web::events::NewEvent;
use crate::web::nodes::fire_at;

/// In seconds. The time played is a sum, which can fall just short of the end that Stylo has seen.
const ROUNDING: f64 = 1e-4;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Phase {
    New,
    Before,
    /// In this iteration.
    Active(u64),
    After,
}

struct Tracked {
    timing: CssTiming,
    /// Seconds played, and the animation time up to which that is counted.
    played: f64,
    counted_to: f64,
    phase: Phase,
    in_effect: bool,
    curve: Option<Arc<Curve>>,
    /// The value that a transition is on its way to.
    target: Option<String>,
    /// It took over from another, so it may be a reversal, which is shorter than its duration.
    may_be_short: bool,
    /// How long that other had run, until its cancellation has been told.
    replaced_after: Option<f64>,
}

/// Transitions come first, as their events do.
type AnimationKey = (bool, NodeId, String);

#[derive(Default)]
struct Tracker(RefCell<BTreeMap<AnimationKey, Tracked>>);

/// The starts that forced updates have recorded since `Tracker` was last updated, each with its target value.
#[derive(Default)]
struct RecordedStarts(RefCell<BTreeMap<AnimationKey, Option<String>>>);

/// Records a step for each transition and animation that a forced style update has started.
pub fn record_forced_starts(realm: &Realm) {
    if !realm.event_loop.records_lines() || !realm.dom.blitz().is_animating() {
        return;
    }
    let tracker = realm.shared.get::<Tracker>();
    let recorded = realm.shared.get::<RecordedStarts>();
    realm.event_loop.off_the_clock(|| {
        for timing in realm.dom.css_timings() {
            let (key, target) = identify_animation(realm, &timing);
            let is_tracked = tracker.0.borrow().get(&key).is_some_and(|known| known.target == target);
            if !is_tracked && recorded.0.borrow_mut().insert(key, target.clone()) != Some(target) {
                record_start(realm, &timing);
            }
        }
    });
}

/// The key of `timing`, and its target value if it is a transition.
fn identify_animation(realm: &Realm, timing: &CssTiming) -> (AnimationKey, Option<String>) {
    let target = timing.is_transition.then(|| realm.dom.value_beneath_animations(timing.element, &timing.name));
    ((!timing.is_transition, timing.element, timing.name.clone()), target.flatten())
}

fn record_start(realm: &Realm, timing: &CssTiming) {
    let (element, pseudo_element) = timing.target;
    let id = realm.dom.attribute(element, "id").map(|id| format!("#{id}"));
    let classes = realm.dom.attribute(element, "class").unwrap_or_default();
    let suffix = id.unwrap_or_else(|| classes.split_whitespace().flat_map(|class| [".", class]).collect());
    realm.event_loop.record_all([Event::CssAnimationStarted {
        name: realm.engine.name_site(&timing.name),
        element: realm.engine.name_site(&format!("{}{suffix}{pseudo_element}", realm.dom.tag(element))),
        is_transition: timing.is_transition,
    }]);
}

/// Call after a layout, while the animation time is still the one that it used.
pub fn note_new_animations(realm: &Realm) {
    let (dom, tracker) = (&realm.dom, realm.shared.get::<Tracker>());
    let mut tracked = tracker.0.borrow_mut();
    let recorded = realm.shared.get::<RecordedStarts>().0.take();
    if tracked.is_empty() && !dom.blitz().is_animating() {
        return;
    }
    let now = dom.animation_time().as_secs();
    for animation in tracked.values_mut() {
        animation.played += if animation.timing.paused { 0.0 } else { now - animation.counted_to };
        (animation.counted_to, animation.in_effect) = (now, false);
    }
    for timing in dom.css_timings() {
        let (key, target) = identify_animation(realm, &timing);
        if tracked.get(&key).is_none_or(|known| known.target != target) && recorded.get(&key) != Some(&target) {
            record_start(realm, &timing);
        }
        let animation = match tracked.remove(&key) {
            Some(known) if known.target == target => Tracked { timing, in_effect: true, ..known },
            // A transition that is sent somewhere else is cancelled, and another starts from where it was.
            replaced => Tracked {
                curve: Curve::of_css(dom, &timing),
                timing,
                played: 0.0,
                counted_to: now,
                phase: Phase::New,
                in_effect: true,
                target,
                may_be_short: replaced.is_some(),
                replaced_after: replaced.and_then(|it| it.cancelled_after().or(it.replaced_after)),
            },
        };
        tracked.insert(key, animation);
    }
    tracked.retain(|_, animation| animation.in_effect || animation.phase != Phase::After);
    if tracked.values().any(|animation| animation.phase == Phase::New || !animation.in_effect) {
        dom.request_another_frame();
    }
}

pub fn forget_freed(realm: &Realm) {
    realm.shared.get::<Tracker>().0.borrow_mut().retain(|_, it| realm.dom.exists(it.timing.element));
}

/// Those that are running, the weakest first.
pub fn playing(realm: &Realm) -> Vec<Playing> {
    let tracker = realm.shared.get::<Tracker>();
    let tracked = tracker.0.borrow();
    let mut running: Vec<_> =
        tracked.values().filter(|it| it.in_effect && it.phase != Phase::After && !it.timing.paused).collect();
    running.sort_by_key(|it| (it.timing.is_transition, it.timing.index));
    let position = |it: &Tracked| (it.played * 1e3, realm.dom.animation_time());
    running
        .into_iter()
        .map(|it| Playing { element: it.timing.element, curve: it.curve.clone(), position: position(it), rate: 1.0 })
        .collect()
}

/// Unless the page `has_changed`, keyframe animations go by the clock alone, and the layout can wait for the callbacks.
pub fn send(realm: &Rc<Realm>, has_changed: bool) {
    let (dom, tracker) = (&realm.dom, realm.shared.get::<Tracker>());
    if tracker.0.borrow().values().all(|animation| animation.phase == Phase::After) {
        return;
    }
    if has_changed || tracker.0.borrow().values().any(|animation| animation.timing.is_transition) {
        dom.update_layout();
    }
    note_new_animations(realm);
    let mut events = Vec::new();
    tracker.0.borrow_mut().retain(|_, animation| {
        let is_shown = dom.exists(animation.timing.element) && dom.has_box(animation.timing.element);
        let CssTiming { target: element, is_transition, ref name, index, .. } = animation.timing;
        let name = name.clone();
        events.extend(
            animation
                .advance(is_shown)
                .into_iter()
                .map(|(verb, elapsed)| (element, is_transition, index, name.clone(), verb, elapsed)),
        );
        animation.in_effect
    });
    events.sort_by_key(|&(element, is_transition, index, ..)| (!is_transition, element, index));
    for ((element, pseudo_element), is_transition, _, name, verb, elapsed) in events {
        let (interface, family, member) = if is_transition {
            ("TransitionEvent", "transition", "propertyName")
        } else {
            ("AnimationEvent", "animation", "animationName")
        };
        let event = NewEvent::new(realm, interface, &[family, verb].concat())
            .bubbles(true)
            .with(member, name)
            .with("pseudoElement", pseudo_element);
        fire_at(event.with("elapsedTime", (elapsed.abs() * 1e6).round() / 1e6), element);
    }
}

impl Tracked {
    fn active_duration(&self) -> f64 {
        if self.timing.duration == 0.0 { 0.0 } else { self.timing.duration * self.timing.iterations }
    }

    fn elapsed(&self) -> f64 {
        (self.played - self.timing.delay).clamp(0.0, self.active_duration())
    }

    /// Nothing is said of one that no frame has seen.
    fn cancelled_after(&self) -> Option<f64> {
        (self.phase != Phase::New).then(|| self.elapsed())
    }

    /// The events since the last frame, each with its elapsed time.
    fn advance(&mut self, is_shown: bool) -> Vec<(&'static str, f64)> {
        let CssTiming { is_transition, delay, duration, .. } = self.timing;
        let (active, total) = (self.played - delay, self.active_duration());
        let mut events = Vec::from_iter(self.replaced_after.take().map(|elapsed| ("cancel", elapsed)));
        let has_run_out = is_shown && (self.may_be_short || active >= total - ROUNDING);
        let phase = match () {
            () if is_transition && !self.in_effect && has_run_out => Phase::After,
            () if active < 0.0 => Phase::Before,
            () if is_transition => Phase::Active(0),
            () if active >= total => Phase::After,
            () => Phase::Active((active / duration) as u64),
        };
        if !self.in_effect && phase != Phase::After {
            events.extend(self.cancelled_after().map(|elapsed| ("cancel", elapsed)));
            return events;
        }
        let (previous, start) = (std::mem::replace(&mut self.phase, phase), (-delay).clamp(0.0, total));
        let iteration = match (previous, phase) {
            (Phase::Active(before), Phase::Active(now)) if before != now => Some(("iteration", now as f64 * duration)),
            _ => None,
        };
        let end = if self.may_be_short { self.elapsed() } else { total };
        let own = [
            (is_transition && previous == Phase::New).then_some(("run", start)),
            (previous <= Phase::Before && phase > Phase::Before).then_some(("start", start)),
            iteration,
            (previous != Phase::After && phase == Phase::After).then_some(("end", end)),
        ];
        events.extend(own.into_iter().flatten());
        events
    }
}
