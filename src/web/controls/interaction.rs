//! What the pointer and the keys do to controls when no listener has cancelled them.

use std::rc::Rc;

use kurbo::Point;

use super::activation::click;
use super::drawing::THUMB_RADIUS;
use super::focus::{focus, focus_next, is_focusable};
use super::state::{
    Control, Scale, commit_edit, form_of, is_disabled, number_attribute, radio_group, set_value, state, tidy, value,
};
use super::{form, popup, select, text_field};
use crate::page::{Input, Key};
use crate::web::bindings::Realm;
use crate::web::dom::{Dom, NodeId};
use crate::web::events::NewEvent;
use crate::web::nodes::fire_at;

/// The primary button went down. Returns the control that now follows the pointer, if any.
pub fn pressed(realm: &Rc<Realm>, target: NodeId, at: Point, clicks: u32) -> Option<NodeId> {
    let dom = &realm.dom;
    dom.update_layout();
    let element = dom.lineage(target).find(|&node| dom.is_element(node) && is_focusable(dom, node));
    focus(realm, element);
    let element = element.filter(|&element| dom.is_in_page(element))?;
    match Control::of(dom, element)? {
        Control::TextField | Control::TextArea => text_field::pointed(realm, element, at, clicks, false),
        Control::Range => dragged(realm, element, at),
        Control::Select if select::is_multiple(dom, element) => {
            if let Some(index) = select::options(dom, element).into_iter().position(|option| option == target) {
                select::choose_as_user(realm, element, index);
            }
        }
        Control::Select => popup::open(realm, element),
        _ => {}
    }
    Some(element)
}

pub fn dragged(realm: &Rc<Realm>, control: NodeId, at: Point) {
    let dom = &realm.dom;
    match Control::of(dom, control) {
        Some(Control::TextField | Control::TextArea) => text_field::pointed(realm, control, at, 1, true),
        Some(Control::Range) => {
            let travel = (dom.content_size(control).width - 2.0 * THUMB_RADIUS).max(1.0);
            let (share, scale) = ((dom.to_padding_box(control, at).x - THUMB_RADIUS) / travel, Scale::of(dom, control));
            slide(realm, control, scale.min + share * (scale.max - scale.min));
        }
        _ => {}
    }
}

pub fn released(realm: &Rc<Realm>, control: NodeId) {
    if Control::of(&realm.dom, control) == Some(Control::Range) {
        commit_edit(realm, control);
    }
}

fn is_number_field(dom: &Dom, field: NodeId) -> bool {
    dom.attribute(field, "type").is_some_and(|kind| kind.eq_ignore_ascii_case("number"))
}

/// Steps a number field, which unlike a range has no bounds of its own.
fn spin(realm: &Rc<Realm>, field: NodeId, steps: f64) {
    let dom = &realm.dom;
    if dom.attribute(field, "readonly").is_none() {
        let to = value(realm, field).parse().unwrap_or(0.0) + steps * Scale::of(dom, field).step.unwrap_or(1.0);
        let bound = |name| number_attribute(dom, field, name).unwrap_or(f64::NAN);
        edit_number(realm, field, tidy(to.min(bound("max")).max(bound("min"))));
        commit_edit(realm, field);
    }
}

fn slide(realm: &Rc<Realm>, range: NodeId, to: f64) {
    edit_number(realm, range, Scale::of(&realm.dom, range).snap(to));
}

fn edit_number(realm: &Rc<Realm>, control: NodeId, to: f64) {
    let (old, new) = (value(realm, control), to.to_string());
    if old != new {
        state(realm, control).value_before_edit.borrow_mut().get_or_insert(old);
        set_value(realm, control, new);
        fire_at(NewEvent::plain(realm, "input").bubbles(true), control);
    }
}

/// Returns whether the key meant something to `target`.
pub fn key_pressed(realm: &Rc<Realm>, target: NodeId, key: &Key, input: &Input) -> bool {
    let (dom, name) = (&realm.dom, key.key.as_str());
    let (control, is_arrow) = (Control::of(dom, target), name.starts_with("Arrow"));
    match (control, name) {
        (_, "Tab") => focus_next(realm, input.modifiers.shift),
        _ if is_disabled(dom, target) => return false,
        (Some(Control::TextField | Control::Checkbox | Control::Radio), "Enter") => {
            submit_implicitly(realm, target, input)
        }
        (Some(Control::TextField), "ArrowUp" | "ArrowDown") if is_number_field(dom, target) => {
            spin(realm, target, if name == "ArrowUp" { 1.0 } else { -1.0 })
        }
        (Some(Control::TextField | Control::TextArea), _) => return text_field::key_pressed(realm, target, key, input),
        (Some(Control::Range), _) if is_arrow || matches!(name, "Home" | "End") => {
            let (scale, now) = (Scale::of(dom, target), value(realm, target).parse().unwrap_or(0.0));
            let step = scale.step.unwrap_or((scale.max - scale.min) / 100.0);
            let to = match name {
                "Home" => scale.min,
                "End" => scale.max,
                "ArrowRight" | "ArrowUp" => now + step,
                _ => now - step,
            };
            slide(realm, target, to);
            commit_edit(realm, target);
        }
        (Some(Control::Radio), _) if is_arrow => {
            let mut group = radio_group(dom, target);
            if matches!(name, "ArrowLeft" | "ArrowUp") {
                group.reverse();
            }
            let others = group.iter().cycle().skip_while(|&&radio| radio != target).take(group.len());
            if let Some(&next) = others.skip(1).find(|&&radio| is_focusable(dom, radio)) {
                focus(realm, Some(next));
                click(realm, next, Some(input));
            }
        }
        (Some(Control::Select), _) if is_arrow => {
            select::step(realm, target, matches!(name, "ArrowDown" | "ArrowRight"))
        }
        (Some(Control::Select), "Enter" | " ") if !select::is_multiple(dom, target) => popup::open(realm, target),
        (_, "Enter") if control.is_some_and(Control::is_button) || matches!(&*dom.tag(target), "a" | "summary") => {
            click(realm, target, Some(input));
        }
        _ => return name == " " && is_clicked_by_space(realm, target),
    }
    true
}

pub fn key_released(realm: &Rc<Realm>, target: NodeId, key: &Key, input: &Input) {
    if key.key == " " && is_clicked_by_space(realm, target) {
        click(realm, target, Some(input));
    }
}

fn is_clicked_by_space(realm: &Realm, element: NodeId) -> bool {
    let is_clicked = |control: Control| control.is_button() || matches!(control, Control::Checkbox | Control::Radio);
    Control::of(&realm.dom, element).is_some_and(is_clicked) || realm.dom.is(element, "summary")
}

/// <https://html.spec.whatwg.org/multipage/form-control-infrastructure.html#implicit-submission>
fn submit_implicitly(realm: &Rc<Realm>, field: NodeId, input: &Input) {
    commit_edit(realm, field);
    let Some(form) = form_of(&realm.dom, field) else { return };
    let of_kind = |kind| {
        form::controls(&realm.dom, form).into_iter().filter(move |&it| Control::of(&realm.dom, it) == Some(kind))
    };
    match of_kind(Control::Submit).next() {
        Some(button) => click(realm, button, Some(input)),
        None if of_kind(Control::TextField).count() <= 1 => form::submit(realm, form, None),
        None => {}
    }
}
