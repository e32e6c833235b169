//! <https://drafts.csswg.org/web-animations-1/#the-animation-interface>

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use style::properties::{Importance, PropertyId};

use super::curve::{Curve, Playing};
use super::effect::Effect;
use crate::time::PageTime;
use crate::web::bindings::{Call, Data, Platform, Realm, ToJs};
use crate::web::dom::{Dom, NodeId};
use crate::web::engine::{self, Object, Result, Value};
use crate::web::events::{NewEvent, install_handlers};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum PlayState {
    Idle,
    Running,
    Paused,
    Finished,
}

struct Animation {
    serial: u64,
    effect: Effect,
    state: Cell<PlayState>,
    /// In milliseconds.
    time: Cell<f64>,
    rate: Cell<f64>,
    /// Absent until its first frame, from which it counts.
    last_frame: Cell<Option<PageTime>>,
    curve: OnceCell<Option<Arc<Curve>>>,
}

impl Data for Animation {}

#[derive(Default)]
struct Timeline {
    /// For each element, those that are playing or still hold a value, by when they were made.
    animations: RefCell<FxHashMap<NodeId, BTreeMap<u64, Object>>>,
    made: Cell<u64>,
    events: RefCell<Vec<(Object, &'static str)>>,
}

impl Timeline {
    /// Oldest first.
    fn all(&self) -> Vec<Object> {
        let animations = self.animations.borrow();
        animations.values().flatten().collect::<BTreeMap<_, _>>().into_values().cloned().collect()
    }
}

impl Animation {
    fn end_reached(&self) -> Option<f64> {
        let (time, rate) = (self.time.get(), self.rate.get());
        (rate > 0.0 && time >= self.effect.timing.end())
            .then(|| self.effect.timing.end())
            .or((rate < 0.0 && time <= 0.0).then_some(0.0))
    }

    fn values(&self, dom: &Dom) -> Vec<(String, String)> {
        if self.state.get() == PlayState::Idle {
            Vec::new()
        } else {
            self.effect.values(dom, self.time.get(), self.rate.get() < 0.0)
        }
    }
}

pub fn tick(realm: &Rc<Realm>, now: PageTime) {
    let timeline = realm.shared.get::<Timeline>();
    let objects = timeline.all();
    if !objects.is_empty() {
        // Promises that are settled here have their reactions run before the events.
        realm.event_loop.run_callback(|| {
            for (object, animation) in
                objects.iter().filter_map(|object| Some((object, Platform::data_of::<Animation>(object)?)))
            {
                if animation.state.get() == PlayState::Running {
                    let elapsed =
                        animation.last_frame.replace(Some(now)).map_or(0.0, |last| now.as_millis() - last.as_millis());
                    animation.time.update(|time| time + elapsed * animation.rate.get());
                    realm.attempt(finish_if_over(realm, object, animation));
                }
            }
            let elements: Vec<_> = timeline.animations.borrow().keys().copied().collect();
            elements.into_iter().for_each(|element| apply(realm, element));
        });
    }
    for (object, event_type) in timeline.events.take() {
        NewEvent::new(realm, "AnimationPlaybackEvent", event_type).with("timelineTime", now.as_millis()).fire(&object);
    }
}

/// Those that are running, oldest first.
pub fn playing(realm: &Realm) -> Vec<Playing> {
    let objects = realm.shared.get::<Timeline>().all();
    let running = objects
        .iter()
        .filter_map(|it| Platform::data_of::<Animation>(it))
        .filter(|it| it.state.get() == PlayState::Running);
    let playing = |it: &Animation| {
        let Effect { element, tracks, timing } = &it.effect;
        let curve = realm
            .dom
            .is_in_page(*element)
            .then(|| it.curve.get_or_init(|| Curve::new(&realm.dom, *element, timing, tracks)));
        let position = (it.time.get(), it.last_frame.get().unwrap_or(realm.dom.animation_time()));
        Playing { element: *element, curve: curve.cloned().flatten(), position, rate: it.rate.get() }
    };
    running.map(playing).collect()
}

/// Hands an element's present values to the style system, and lets go of animations that no longer matter.
fn apply(realm: &Realm, element: NodeId) {
    let (timeline, mut styles) = (realm.shared.get::<Timeline>(), Vec::new());
    let objects = timeline.animations.borrow_mut().remove(&element).unwrap_or_default();
    let all: Vec<_> =
        objects.values().filter_map(|object| Some((object, Platform::data_of::<Animation>(object)?))).collect();
    for (index, &(object, animation)) in all.iter().enumerate() {
        let (values, state) = (animation.values(&realm.dom), animation.state.get());
        let hides_it = |later: &Animation| {
            later.state.get() == PlayState::Finished
                && animation.effect.is_replaced_by(&later.effect)
                && !later.values(&realm.dom).is_empty()
        };
        let is_spent = || {
            values.is_empty()
                || !realm.dom.is_in_page(animation.effect.element)
                || all[index + 1..].iter().any(|(_, it)| hides_it(it))
        };
        if matches!(state, PlayState::Running | PlayState::Paused) || !is_spent() {
            timeline.animations.borrow_mut().entry(element).or_default().insert(animation.serial, object.clone());
            styles.extend(values);
        }
        if state == PlayState::Running {
            realm.event_loop.request_frame();
        }
    }
    realm.dom.set_animated_style(element, styles);
}

/// The `finished` promise, made on first use.
fn finished(realm: &Rc<Realm>, animation: &Platform) -> Result<Value> {
    animation.cached("finished", || {
        let (promise, resolve, reject) = realm.ctx.promise()?;
        animation.set_slot("resolve", resolve);
        animation.set_slot("reject", reject);
        // Nobody has to listen for a cancellation.
        realm.engine.mark_as_handled(&promise);
        Ok(promise.into_inner())
    })
}

fn conclude(realm: &Rc<Realm>, object: &Object, settle: &str, value: Value, event_type: &'static str) -> Result<()> {
    let Some(platform) = Platform::of(object) else { return Ok(()) };
    finished(realm, platform)?;
    engine::call(&platform.slot(settle).to_js(realm)?, object, &[value])?;
    realm.shared.get::<Timeline>().events.borrow_mut().push((object.clone(), event_type));
    realm.event_loop.request_frame();
    Ok(())
}

fn finish_if_over(realm: &Rc<Realm>, object: &Object, animation: &Animation) -> Result<()> {
    let Some(end) = animation.end_reached().filter(|_| animation.state.get() == PlayState::Running) else {
        return Ok(());
    };
    animation.time.set(end);
    animation.state.set(PlayState::Finished);
    conclude(realm, object, "resolve", object.clone().into(), "finish")
}

/// Changes an animation from a script, and brings all that follows from it up to date.
fn change(call: &Call, object: &Object, edit: impl FnOnce(&Animation)) -> Result<()> {
    let (platform, animation) = Platform::of(object)
        .and_then(|it| Some((it, it.data::<Animation>()?)))
        .ok_or_else(|| call.illegal_invocation())?;
    let before = animation.state.get();
    edit(animation);
    match (before, animation.state.get(), animation.end_reached()) {
        (PlayState::Finished, PlayState::Running, Some(_)) => animation.state.set(PlayState::Finished),
        (PlayState::Finished, after, None) => {
            platform.take_slot("finished");
            animation.state.set(if after == PlayState::Finished { PlayState::Running } else { after });
        }
        _ => {}
    }
    if before != PlayState::Running {
        animation.last_frame.set(None);
    }
    finish_if_over(call, object, animation)?;
    let timeline = call.shared.get::<Timeline>();
    timeline
        .animations
        .borrow_mut()
        .entry(animation.effect.element)
        .or_default()
        .insert(animation.serial, object.clone());
    apply(call, animation.effect.element);
    Ok(())
}

fn play(animation: &Animation) {
    if animation.end_reached().is_some() || animation.state.get() == PlayState::Idle {
        animation.time.set(if animation.rate.get() < 0.0 { animation.effect.timing.end() } else { 0.0 });
    }
    animation.state.set(PlayState::Running);
}

fn animations_of(realm: &Realm, element: NodeId) -> Vec<Object> {
    realm
        .shared
        .get::<Timeline>()
        .animations
        .borrow()
        .get(&element)
        .into_iter()
        .flat_map(BTreeMap::values)
        .cloned()
        .collect()
}

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    realm.extend("Document")?.method("getAnimations", 0, |call| Ok(call.shared.get::<Timeline>().all()))?;
    realm.extend("Element")?.method("getAnimations", 0, |call| Ok(animations_of(call, call.element()?)))?.method(
        "animate",
        1,
        |call| {
            let (state, time, rate) = (PlayState::Idle.into(), 0.0.into(), 1.0.into());
            let made = &call.shared.get::<Timeline>().made;
            let animation = Animation {
                serial: made.replace(made.get() + 1),
                effect: Effect::new(call)?,
                state,
                time,
                rate,
                last_frame: Cell::new(None),
                curve: OnceCell::new(),
            };
            let object = call.create_with("Animation", animation, [("element", call.this())])?;
            change(call, &object, play).map(|()| object)
        },
    )?;

    let interface = realm.interface("Animation", Some("EventTarget"))?;
    install_handlers(&interface, "cancel finish")?;
    let editing = |edit: fn(&Animation)| move |call: &Call| change(call, &call.target()?, edit);
    let setting = |set: fn(&Animation, f64)| {
        move |call: &Call| call.number(0).and_then(|value| change(call, &call.target()?, |it| set(it, value)))
    };
    interface
        .getter("playState", |call| Ok(format!("{:?}", call.data::<Animation>()?.state.get()).to_lowercase()))?
        .getter("finished", |call| finished(call, call.platform()?))?
        .getter("ready", |call| call.settled(Ok(call.this())))?
        .accessor(
            "playbackRate",
            |call| Ok(call.data::<Animation>()?.rate.get()),
            setting(|it, rate| it.rate.set(rate)),
        )?
        .accessor(
            "currentTime",
            |call| call.data::<Animation>().map(|it| (it.state.get() != PlayState::Idle).then(|| it.time.get())),
            setting(|it, time| it.time.set(time)),
        )?
        .method("updatePlaybackRate", 1, setting(|it, rate| it.rate.set(rate)))?
        .method("commitStyles", 0, |call| {
            let animation = call.data::<Animation>()?;
            let element = animation.effect.element;
            call.dom.update_layout();
            if !call.dom.has_box(element) {
                return Err(call.fail("InvalidStateError", "Target element is not rendered."));
            }
            for (name, value) in animation.values(&call.dom) {
                if let Ok(property) = PropertyId::parse_enabled_for_all_content(&name) {
                    call.dom.set_inline_style(element, &property, &value, Importance::Normal);
                }
            }
            Ok(())
        })?
        .method("play", 0, editing(play))?
        .method("pause", 0, editing(|it| it.state.set(PlayState::Paused)))?
        .method(
            "reverse",
            0,
            editing(|it| {
                it.rate.set(-it.rate.get());
                play(it);
            }),
        )?
        .method("finish", 0, |call| {
            let animation = call.data::<Animation>()?;
            let end = if animation.rate.get() < 0.0 { 0.0 } else { animation.effect.timing.end() };
            if end.is_infinite() || animation.rate.get() == 0.0 {
                return Err(call.fail("InvalidStateError", "Cannot finish an animation that has no end."));
            }
            change(call, &call.target()?, |it| _ = (it.time.set(end), it.state.set(PlayState::Running)))
        })?
        .method("cancel", 0, |call| {
            let object = call.target()?;
            if call.data::<Animation>()?.state.replace(PlayState::Idle) != PlayState::Idle {
                conclude(
                    call,
                    &object,
                    "reject",
                    call.dom_exception("AbortError", "The user aborted a request."),
                    "cancel",
                )?;
                call.platform()?.take_slot("finished");
            }
            Ok(apply(call, call.data::<Animation>()?.effect.element))
        })?;
    Ok(())
}
