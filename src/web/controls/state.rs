//! What kind of control an element is, and its value and checkedness.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;

use super::numeric_types::NumericType;
use crate::web::bindings::Realm;
use crate::web::dom::{Dom, NodeId};
use crate::web::events::NewEvent;
use crate::web::nodes::{fire_at, state_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Control {
    TextField,
    TextArea,
    Checkbox,
    Radio,
    Range,
    Submit,
    Reset,
    Button,
    Select,
    Progress,
    /// An input that only carries a value.
    Other,
}

impl Control {
    pub fn of(dom: &Dom, element: NodeId) -> Option<Self> {
        let kind = || dom.attribute(element, "type").unwrap_or_default().to_ascii_lowercase();
        Some(match &*dom.tag(element) {
            "textarea" => Self::TextArea,
            "select" => Self::Select,
            "progress" => Self::Progress,
            tag @ ("input" | "button") => match (tag, kind().as_str()) {
                (_, "reset") => Self::Reset,
                (_, "button") => Self::Button,
                ("button", _) | (_, "submit" | "image") => Self::Submit,
                (_, "checkbox") => Self::Checkbox,
                (_, "radio") => Self::Radio,
                (_, "range") => Self::Range,
                (_, "hidden" | "file" | "color") => Self::Other,
                _ => Self::TextField,
            },
            _ => return None,
        })
    }

    pub fn is_text(self) -> bool {
        matches!(self, Self::TextField | Self::TextArea)
    }

    pub fn is_button(self) -> bool {
        matches!(self, Self::Submit | Self::Reset | Self::Button)
    }
}

/// Each `Option` is empty while the attribute still decides.
#[derive(Default)]
pub struct State {
    pub value: RefCell<Option<String>>,
    pub checked: Cell<Option<bool>>,
    pub indeterminate: Cell<bool>,
    /// The selection's fixed end and its moving end, in characters.
    pub selection: Cell<(usize, usize)>,
    /// The value before the user began to change it, until `change` has been fired.
    pub value_before_edit: RefCell<Option<String>>,
    /// Whether the last change to `value` was typed.
    pub is_user_edited: Cell<bool>,
    /// The message that `setCustomValidity` was given.
    pub custom_validity: RefCell<String>,
}

/// The controls whose look has to be brought up to date before each paint.
#[derive(Default)]
pub struct Drawn(pub RefCell<BTreeSet<NodeId>>);

pub fn state(realm: &Rc<Realm>, element: NodeId) -> Rc<State> {
    state_of(realm, element)
}

pub fn is_disabled(dom: &Dom, element: NodeId) -> bool {
    let disables_child = |(child, parent): (NodeId, NodeId)| {
        let find_legend = || dom.children(parent).into_iter().find(|&node| dom.is(node, "legend"));
        dom.is(parent, "fieldset") && dom.has_attribute(parent, "disabled") && find_legend() != Some(child)
    };
    let in_disabled_fieldset = || dom.lineage(element).zip(dom.lineage(element).skip(1)).any(disables_child);
    matches!(&*dom.tag(element), "button" | "input" | "select" | "textarea")
        && (dom.has_attribute(element, "disabled") || in_disabled_fieldset())
}

pub fn form_of(dom: &Dom, element: NodeId) -> Option<NodeId> {
    match dom.attribute(element, "form") {
        Some(id) => dom.element_by_id(dom.root(element), &id).filter(|&form| dom.is(form, "form")),
        None => dom.lineage(element).skip(1).find(|&ancestor| dom.is(ancestor, "form")),
    }
}

pub fn number_attribute(dom: &Dom, element: NodeId, name: &str) -> Option<f64> {
    dom.attribute(element, name)?.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

/// A slider's ends and step.
#[derive(Clone, Copy)]
pub struct Scale {
    pub min: f64,
    pub max: f64,
    pub step: Option<f64>,
}

impl Scale {
    pub fn of(dom: &Dom, element: NodeId) -> Self {
        let number = |name| number_attribute(dom, element, name);
        let (min, is_free) = (number("min").unwrap_or(0.0), dom.attribute(element, "step").as_deref() == Some("any"));
        let step = (!is_free).then(|| number("step").filter(|&step| step > 0.0).unwrap_or(1.0));
        Self { min, max: number("max").unwrap_or(100.0).max(min), step }
    }

    pub fn snap(self, value: f64) -> f64 {
        let Self { min, max, step } = self;
        let value = value.clamp(min, max);
        let stepped = step
            .map_or(value, |step| min + ((value - min) / step).round().min(((max - min) / step + 1e-9).floor()) * step);
        tidy(stepped)
    }
}

/// Sums of decimal steps stray in the last digits.
pub fn tidy(sum: f64) -> f64 {
    format!("{sum:.10}").parse().unwrap_or(sum)
}

pub fn value(realm: &Rc<Realm>, element: NodeId) -> String {
    let (dom, control) = (&realm.dom, Control::of(&realm.dom, element));
    let default = || {
        if control == Some(Control::TextArea) {
            Some(dom.text_content(element))
        } else {
            dom.attribute(element, "value")
        }
    };
    let value = state(realm, element).value.borrow().clone().or_else(default);
    match control {
        Some(Control::Range) => {
            let (scale, given) = (Scale::of(dom, element), value.and_then(|value| value.parse::<f64>().ok()));
            scale.snap(given.filter(|given| given.is_finite()).unwrap_or(scale.min.midpoint(scale.max))).to_string()
        }
        Some(Control::Checkbox | Control::Radio) => value.unwrap_or_else(|| "on".into()),
        Some(Control::TextField) => value.unwrap_or_default().replace(['\n', '\r'], ""),
        _ => value.unwrap_or_default(),
    }
}

/// An input's `type` attribute in lower case, or the empty string for any other element.
pub fn get_type_keyword(dom: &Dom, element: NodeId) -> String {
    dom.attribute(element, "type").filter(|_| dom.is(element, "input")).unwrap_or_default().to_ascii_lowercase()
}

/// <https://html.spec.whatwg.org/multipage/input.html#value-sanitization-algorithm>
fn sanitize_value(dom: &Dom, element: NodeId, text: String) -> String {
    match get_type_keyword(dom, element).as_str() {
        "email" if dom.has_attribute(element, "multiple") => {
            text.split(',').map(str::trim_ascii).collect::<Vec<_>>().join(",")
        }
        "email" | "url" => text.trim_ascii().into(),
        keyword
            if NumericType::from_keyword(keyword).is_some_and(|numeric_type| numeric_type.parse(&text).is_none()) =>
        {
            String::new()
        }
        _ => text,
    }
}

/// The value that scripts get. [`value`] is the text being edited, which may be incomplete.
pub fn get_sanitized_value(realm: &Rc<Realm>, element: NodeId) -> String {
    sanitize_value(&realm.dom, element, value(realm, element))
}

pub fn set_value(realm: &Rc<Realm>, element: NodeId, new: String) {
    if !Control::of(&realm.dom, element).is_some_and(|control| control.is_text() || control == Control::Range) {
        return realm.dom.set_attribute(element, "value", &new);
    }
    let new = sanitize_value(&realm.dom, element, new);
    let (state, end) = (state(realm, element), new.chars().count());
    if value(realm, element) != new {
        state.selection.set((end, end));
    }
    state.value.replace(Some(new));
    state.is_user_edited.set(false);
    refresh(realm, element);
}

pub fn is_checked(realm: &Rc<Realm>, element: NodeId) -> bool {
    state(realm, element).checked.get().unwrap_or_else(|| realm.dom.has_attribute(element, "checked"))
}

/// The radio buttons that `radio` excludes, and itself.
pub fn radio_group(dom: &Dom, radio: NodeId) -> Vec<NodeId> {
    let Some(name) = dom.attribute(radio, "name").filter(|name| !name.is_empty()) else { return vec![radio] };
    let belongs = |&other: &NodeId| {
        Control::of(dom, other) == Some(Control::Radio)
            && dom.attribute(other, "name").as_ref() == Some(&name)
            && form_of(dom, other) == form_of(dom, radio)
    };
    dom.subtree(dom.root(radio)).into_iter().filter(belongs).collect()
}

pub fn set_checked(realm: &Rc<Realm>, element: NodeId, checked: bool) {
    state(realm, element).checked.set(Some(checked));
    refresh(realm, element);
}

/// Tells the style system and the painter how the control stands now.
pub fn refresh(realm: &Rc<Realm>, element: NodeId) {
    let dom = &realm.dom;
    match Control::of(dom, element) {
        Some(control @ (Control::Checkbox | Control::Radio)) => {
            let checked = is_checked(realm, element);
            dom.set_checked(element, checked);
            let group = if checked && control == Control::Radio { radio_group(dom, element) } else { Vec::new() };
            let others = group.into_iter().filter(|&other| other != element && is_checked(realm, other));
            others.for_each(|other| {
                state(realm, other).checked.set(Some(false));
                dom.set_checked(other, false);
            });
        }
        Some(control) if control.is_button() && dom.is(element, "input") => dom.drop_button_label(element),
        Some(control) if dom.is_in_page(element) => {
            let shows_placeholder =
                control.is_text() && dom.has_attribute(element, "placeholder") && value(realm, element).is_empty();
            dom.set_placeholder_shown(element, shows_placeholder);
            realm.shared.get::<Drawn>().0.borrow_mut().insert(element);
            dom.request_paint();
        }
        Some(_) | None => {}
    }
}

/// The user has changed a control that has no need to wait before it says `change`.
pub fn fire_input_and_change(realm: &Rc<Realm>, element: NodeId) {
    for event_type in ["input", "change"] {
        fire_at(NewEvent::plain(realm, event_type).bubbles(true), element);
    }
}

/// Fires `change` if the user has left the value different from how they found it.
pub fn commit_edit(realm: &Rc<Realm>, element: NodeId) {
    if state(realm, element).value_before_edit.take().is_some_and(|before| before != value(realm, element)) {
        fire_at(NewEvent::plain(realm, "change").bubbles(true), element);
    }
}
