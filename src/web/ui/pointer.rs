//! Pointer, mouse and wheel events.
//!
//! <https://w3c.github.io/pointerevents/>, <https://w3c.github.io/uievents/#events-mouseevents>

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use kurbo::{Point, Vec2};

use crate::page::{Action, Button, Input};
use crate::time::PageTime;
use crate::web::bindings::{Call, Realm};
use crate::web::controls::{self, with_modifiers};
use crate::web::dom::NodeId;
use crate::web::engine::Result;
use crate::web::events::NewEvent;
use crate::web::nodes::{fire_at, scroll_by_user};

const DOUBLE_CLICK_TIME: Duration = Duration::from_millis(500);
const DOUBLE_CLICK_DISTANCE: f64 = 4.0;
/// Chromium on Linux counts the click after a triple click as a single click.
const MAX_CLICK_COUNT: u32 = 3;
/// Chromium's id for the mouse.
const MOUSE_ID: i32 = 1;

#[derive(Clone, Copy)]
struct Press {
    target: NodeId,
    button: Button,
    at: Point,
    time: PageTime,
    count: u32,
}

#[derive(Default)]
struct State {
    at: Cell<Option<Point>>,
    buttons: Cell<u32>,
    hovered: Cell<Option<NodeId>>,
    press: Cell<Option<Press>>,
    /// Whether the next release makes a click. In Chromium only the first release of a chord does.
    is_click_pending: Cell<bool>,
    /// `pointerdown` was cancelled, so there are no mouse events until all buttons are up.
    mouse_events_off: Cell<bool>,
    /// A control that follows the pointer while the button is down.
    dragging: Cell<Option<NodeId>>,
    capture: Cell<Option<NodeId>>,
    announced_capture: Cell<Option<NodeId>>,
}

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    let state = |call: &Call| match call.long(0)? {
        MOUSE_ID => Ok(call.shared.get::<State>()),
        _ => Err(call.fail("NotFoundError", "No active pointer with the given id is found.")),
    };
    realm
        .extend("Element")?
        .method("setPointerCapture", 1, move |call| {
            let state = state(call)?;
            Ok(state.capture.set((state.buttons.get() != 0).then_some(call.element()?)))
        })?
        .method("releasePointerCapture", 1, move |call| {
            let element = call.element()?;
            Ok(state(call)?.capture.update(|capture| capture.filter(|&capture| capture != element)))
        })?
        .method("hasPointerCapture", 1, |call| Ok(call.shared.get::<State>().capture.get() == Some(call.element()?)))?;
    Ok(())
}

pub fn forget_freed(realm: &Realm) {
    let (state, exists) = (realm.shared.get::<State>(), |&node: &NodeId| realm.dom.exists(node));
    for held in [&state.hovered, &state.dragging, &state.capture, &state.announced_capture] {
        held.update(|node| node.filter(exists));
    }
    state.press.update(|press| press.filter(|press| exists(&press.target)));
}

pub fn left(realm: &Rc<Realm>, input: &Input) {
    let pointer = Pointer::new(realm, input, realm.shared.get::<State>().at.get().unwrap_or_default());
    realm.dom.hover(None);
    pointer.cross_to(None);
    pointer.state.at.set(None);
}

/// For a release that the page gets no event for.
pub fn clear_button_state(realm: &Realm, button: Button) {
    realm.shared.get::<State>().buttons.update(|buttons| buttons & !bit(button));
}

/// Ends a drag with the events of a release, but with no click.
pub fn release_all_buttons(realm: &Rc<Realm>, input: &Input) {
    let state = realm.shared.get::<State>();
    state.is_click_pending.set(false);
    for button in [Button::Auxiliary, Button::Secondary, Button::Primary] {
        if state.buttons.get() & bit(button) != 0 {
            Pointer::new(realm, input, state.at.get().unwrap_or_default()).released(button);
        }
    }
    state.press.set(None);
}

/// One piece of pointer input.
pub struct Pointer<'a> {
    realm: &'a Rc<Realm>,
    state: Rc<State>,
    input: &'a Input,
    at: Point,
    movement: Vec2,
}

impl<'a> Pointer<'a> {
    pub fn new(realm: &'a Rc<Realm>, input: &'a Input, at: Point) -> Self {
        let state = realm.shared.get::<State>();
        let movement = state.at.replace(Some(at)).map_or(Vec2::ZERO, |last| at - last);
        Self { realm, state, input, at, movement }
    }

    pub fn moved(&self) {
        let Some(target) = self.find_target() else { return };
        self.fire_pair("move", target, None, 0);
        self.state
            .dragging
            .get()
            .filter(|&it| self.realm.dom.is_in_page(it))
            .inspect(|&it| controls::dragged(self.realm, it, self.at));
    }

    pub fn pressed(&self, button: Button) {
        let state = &self.state;
        state.buttons.update(|buttons| buttons | bit(button));
        let Some(target) = self.find_target() else { return };
        let repeats = |last: &Press| {
            last.button == button
                && last.count < MAX_CLICK_COUNT
                && self.input.arrived - last.time < DOUBLE_CLICK_TIME
                && last.at.distance(self.at) < DOUBLE_CLICK_DISTANCE
        };
        let count =
            state.press.get().filter(repeats).filter(|_| !self.input.is_scripted).map_or(1, |last| last.count + 1);
        state.press.set(Some(Press { target, button, at: self.at, time: self.input.arrived, count }));
        state.is_click_pending.set(true);
        self.realm.dom.blitz_mut().active_node();

        if self.fire_pair("down", target, Some(button), count) && button == Button::Primary {
            state.dragging.set(controls::pressed(self.realm, target, self.at, count));
        }
        if button == Button::Secondary {
            self.fire(self.event("PointerEvent", "contextmenu", Some(button)), target);
        }
    }

    pub fn released(&self, button: Button) {
        let (state, dom) = (&self.state, &self.realm.dom);
        state.buttons.update(|buttons| buttons & !bit(button));
        let Some(target) = self.find_target() else { return };
        let (press, captured) = (state.press.get(), state.capture.get().is_some());
        let is_click = state.is_click_pending.take();
        let count = press.filter(|_| is_click).map_or(0, |press| press.count);
        dom.blitz_mut().unactive_node();
        self.fire_pair("up", target, Some(button), count);
        if button == Button::Primary
            && let Some(control) = state.dragging.take().filter(|&control| dom.is_in_page(control))
        {
            controls::released(self.realm, control);
        }
        if state.buttons.get() == 0 {
            state.mouse_events_off.set(false);
            state.capture.set(None);
            self.announce_capture();
        }
        if !is_click {
            return;
        }

        // A click goes to the nearest element that holds both where it began and where it ended.
        let began: Vec<_> = press
            .iter()
            .filter(|press| dom.is_in_page(press.target))
            .flat_map(|press| dom.lineage(press.target))
            .collect();
        let Some(clicked) = dom.lineage(target).find(|node| captured || began.contains(node)) else { return };
        if dom.lineage(clicked).any(|node| controls::is_disabled(dom, node)) {
            return;
        }
        let event_type = if button == Button::Primary { "click" } else { "auxclick" };
        self.fire(self.event("PointerEvent", event_type, Some(button)).with("detail", count), clicked);
        if count == 2 && button == Button::Primary {
            self.fire(self.event("MouseEvent", "dblclick", Some(button)).with("detail", count), clicked);
        }
        // Chromium does, so a style that a listener sets is where a transition starts from.
        dom.update_layout();
    }

    pub fn wheel(&self, delta: Vec2) {
        let Some(target) = self.find_target() else { return };
        if self.fire(self.event("WheelEvent", "wheel", None).with("deltaX", delta.x).with("deltaY", delta.y), target) {
            scroll_by_user(self.realm, target, delta);
        }
    }

    /// Also tells the page what the pointer has left and entered on its way here.
    fn find_target(&self) -> Option<NodeId> {
        let dom = &self.realm.dom;
        dom.update_layout();
        dom.hover(Some(self.at));
        self.announce_capture();
        let target =
            self.state.capture.get().filter(|&capture| dom.is_in_page(capture)).or_else(|| dom.element_at(self.at));
        self.cross_to(target);
        target
    }

    fn announce_capture(&self) {
        let button = match self.input.action {
            Action::PointerDown(_, button) | Action::PointerUp(_, button) => Some(button),
            _ => None,
        };
        let (new, old) = (self.state.capture.get(), self.state.announced_capture.replace(self.state.capture.get()));
        for (target, event_type) in
            [(old, "lostpointercapture"), (new, "gotpointercapture")].into_iter().filter(|_| old != new)
        {
            target
                .filter(|&it| self.realm.dom.is_in_page(it))
                .map(|target| self.fire(self.event("PointerEvent", event_type, button), target));
        }
    }

    fn cross_to(&self, to: Option<NodeId>) {
        let dom = &self.realm.dom;
        let from = self.state.hovered.replace(to).filter(|&from| dom.is_in_page(from));
        if from == to {
            return;
        }
        let [left, entered] =
            [from, to].map(|node| node.into_iter().flat_map(|node| dom.lineage(node)).collect::<Vec<_>>());
        for (interface, family) in [("PointerEvent", "pointer"), ("MouseEvent", "mouse")] {
            let fire = |verb: &str, target: NodeId, related: Option<NodeId>, bubbles| {
                let event = self.event(interface, &[family, verb].concat(), None).with("relatedTarget", related);
                self.fire(event.bubbles(bubbles).cancelable(bubbles), target);
            };
            from.inspect(|&from| fire("out", from, to, true));
            left.iter().filter(|node| !entered.contains(node)).for_each(|&node| fire("leave", node, to, false));
            to.inspect(|&to| fire("over", to, from, true));
            entered.iter().rev().filter(|node| !left.contains(node)).for_each(|&node| fire("enter", node, from, false));
        }
    }

    /// Fires a pointer event and then its mouse twin. Returns whether the default should follow.
    fn fire_pair(&self, verb: &str, target: NodeId, button: Option<Button>, count: u32) -> bool {
        // <https://w3c.github.io/pointerevents/#chorded-button-interactions>
        let is_chorded = button.is_some_and(|button| self.state.buttons.get() & !bit(button) != 0);
        let pointer_verb = if is_chorded { "move" } else { verb };
        let pointer_event = self.event("PointerEvent", &["pointer", pointer_verb].concat(), button);
        if !self.fire(pointer_event, target) && pointer_verb == "down" {
            self.state.mouse_events_off.set(true);
        }
        let dom = &self.realm.dom;
        let is_deaf = button.is_some() && dom.lineage(target).any(|node| controls::is_disabled(dom, node));
        !is_deaf
            && !self.state.mouse_events_off.get()
            && self.fire(self.event("MouseEvent", &["mouse", verb].concat(), button).with("detail", count), target)
    }

    fn event(&self, interface: &'static str, event_type: &str, button: Option<Button>) -> NewEvent<'a> {
        // Only pointer events proper keep the fraction of a pixel.
        let is_precise = event_type.contains("pointer");
        let (at, buttons) = (if is_precise { self.at } else { self.at.floor() }, self.state.buttons.get());
        let on_page = at + self.realm.dom.viewport_scroll().to_vec2();
        let event = NewEvent::new(self.realm, interface, event_type).bubbles(true).cancelable(true);
        with_modifiers(self.realm, event, self.input)
            .with("clientX", at.x)
            .with("clientY", at.y)
            .with("screenX", at.x)
            .with("screenY", at.y)
            .with("pageX", on_page.x)
            .with("pageY", on_page.y)
            .with("movementX", self.movement.x)
            .with("movementY", self.movement.y)
            .with("button", button.map_or(-i32::from(is_precise), |button| button as i32))
            .with("which", button.map_or(0, |button| button as i32 + 1))
            .with("buttons", buttons)
            .with("pointerId", MOUSE_ID)
            .with("pointerType", "mouse")
            .with("isPrimary", true)
            .with("width", 1)
            .with("height", 1)
            .with("pressure", if buttons == 0 { 0.0 } else { 0.5 })
    }

    fn fire(&self, event: NewEvent, target: NodeId) -> bool {
        let offset = self.realm.dom.to_padding_box(target, self.at).round();
        fire_at(event.with("offsetX", offset.x).with("offsetY", offset.y), target)
    }
}

fn bit(button: Button) -> u32 {
    match button {
        Button::Primary => 1,
        Button::Secondary => 2,
        Button::Auxiliary => 4,
    }
}
