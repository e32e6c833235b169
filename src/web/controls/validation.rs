//! <https://html.spec.whatwg.org/multipage/form-control-infrastructure.html#the-constraint-validation-api>

use std::rc::Rc;

use super::constraints::{Constraint, find_violations, will_validate};
use super::focus::{focus, is_focusable};
use super::form;
use super::state::state;
use crate::trace::Level;
use crate::web::bindings::{Call, Data, Realm};
use crate::web::dom::NodeId;
use crate::web::engine::Result;
use crate::web::events::NewEvent;
use crate::web::nodes::{fire_at, force_layout};

const CONTROL_INTERFACES: [&str; 6] = [
    "HTMLButtonElement",
    "HTMLFieldSetElement",
    "HTMLInputElement",
    "HTMLOutputElement",
    "HTMLSelectElement",
    "HTMLTextAreaElement",
];

const FLAGS: [(&str, Constraint); 10] = [
    ("valueMissing", Constraint::ValueMissing),
    ("typeMismatch", Constraint::TypeMismatch),
    ("patternMismatch", Constraint::PatternMismatch),
    ("tooLong", Constraint::TooLong),
    ("tooShort", Constraint::TooShort),
    ("rangeUnderflow", Constraint::RangeUnderflow),
    ("rangeOverflow", Constraint::RangeOverflow),
    ("stepMismatch", Constraint::StepMismatch),
    ("badInput", Constraint::BadInput),
    ("customError", Constraint::CustomError),
];

/// Its `owner` slot keeps the element alive.
struct ValidityState(NodeId);

impl Data for ValidityState {}

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    let get_violations = |call: &Call| find_violations(call, call.data::<ValidityState>()?.0);
    let validity = realm.interface("ValidityState", None)?;
    for (name, constraint) in FLAGS {
        validity.getter(name, move |call| Ok(get_violations(call)?.contains_key(&constraint)))?;
    }
    validity.getter("valid", move |call| Ok(get_violations(call)?.is_empty()))?;

    for name in CONTROL_INTERFACES {
        realm
            .extend(name)?
            .getter("willValidate", |call| Ok(will_validate(&call.dom, call.element()?)))?
            .getter("validationMessage", |call| Ok(get_message(call, call.element()?)?.unwrap_or_default()))?
            .getter("validity", |call| {
                let data = ValidityState(call.element()?);
                call.platform()?
                    .cached("validity", || call.create_with("ValidityState", data, [("owner", call.this())]))
            })?
            .method("setCustomValidity", 1, |call| {
                let message = call.string(0)?;
                state(call, call.element()?).custom_validity.replace(message);
                Ok(())
            })?;
    }
    for name in CONTROL_INTERFACES.into_iter().chain(["HTMLFormElement"]) {
        realm.extend(name)?.method("checkValidity", 0, |call| Ok(validate(call, call.element()?)?.is_valid))?.method(
            "reportValidity",
            0,
            |call| report_validity(call, call.element()?, "A field is invalid"),
        )?;
    }
    Ok(())
}

/// Returns `None` for a control that is valid or is barred from validation.
fn get_message(realm: &Rc<Realm>, control: NodeId) -> Result<Option<String>> {
    if !will_validate(&realm.dom, control) {
        return Ok(None);
    }
    Ok(find_violations(realm, control)?.into_values().next())
}

struct Validation {
    is_valid: bool,
    /// The invalid controls whose event was not canceled, with their messages.
    unhandled: Vec<(NodeId, String)>,
}

/// Fires `invalid` at `target` if it is an invalid control, or at each invalid control if it is a form.
fn validate(realm: &Rc<Realm>, target: NodeId) -> Result<Validation> {
    let controls = if realm.dom.is(target, "form") { form::controls(&realm.dom, target) } else { vec![target] };
    let mut validation = Validation { is_valid: true, unhandled: Vec::new() };
    for control in controls {
        // Chromium checks each control after the previous one's listeners have run.
        if let Some(message) = get_message(realm, control)? {
            validation.is_valid = false;
            if fire_at(NewEvent::plain(realm, "invalid").cancelable(true), control) {
                validation.unhandled.push((control, message));
            }
        }
    }
    Ok(validation)
}

/// Validates `target`, focuses the first unhandled control, and prints its message after `heading`.
/// Returns whether `target` is valid.
pub fn report_validity(realm: &Rc<Realm>, target: NodeId, heading: &str) -> Result<bool> {
    let Validation { is_valid, unhandled } = validate(realm, target)?;
    if let Some(first) = unhandled.first() {
        force_layout(realm);
        let focusable = unhandled.iter().find(|(control, _)| is_focusable(&realm.dom, *control));
        if let Some((control, _)) = focusable {
            focus(realm, Some(*control));
        }
        realm.console.report(Level::Warning, &format!("{heading}: {}", focusable.unwrap_or(first).1));
    }
    Ok(is_valid)
}
