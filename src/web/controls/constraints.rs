//! Finds the constraints that a control violates, each with Chromium's message.
//!
//! <https://html.spec.whatwg.org/multipage/form-control-infrastructure.html#constraints>

use std::rc::Rc;

use url::Url;

use super::numeric_types::NumericType;
use super::select;
use super::state::{
    Control, get_sanitized_value, get_type_keyword, is_checked, is_disabled, number_attribute, radio_group, state,
    tidy, value,
};
use crate::web::bindings::{Realm, ToJs};
use crate::web::dom::{Dom, NodeId};
use crate::web::engine::Result;

/// In the order of precedence of their messages.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Constraint {
    CustomError,
    BadInput,
    ValueMissing,
    TypeMismatch,
    PatternMismatch,
    TooLong,
    TooShort,
    RangeUnderflow,
    RangeOverflow,
    StepMismatch,
}

pub type Violations = std::collections::BTreeMap<Constraint, String>;

/// A value within this fraction of a step from a multiple of it is accepted, as in Chromium.
const STEP_TOLERANCE: f64 = 1.0 / (1 << 24) as f64;
const MAX_DOMAIN_LABEL_LENGTH: usize = 63;

/// <https://html.spec.whatwg.org/multipage/form-control-infrastructure.html#candidate-for-constraint-validation>
pub fn will_validate(dom: &Dom, element: NodeId) -> bool {
    let is_submittable = match Control::of(dom, element) {
        None | Some(Control::Reset | Control::Button | Control::Progress) => false,
        Some(Control::Select) => true,
        Some(_) if dom.is(element, "button") => true,
        Some(_) => {
            !dom.has_attribute(element, "readonly") && !matches!(&*get_type_keyword(dom, element), "hidden" | "image")
        }
    };
    is_submittable && !is_disabled(dom, element) && !dom.lineage(element).any(|node| dom.is(node, "datalist"))
}

pub fn find_violations(realm: &Rc<Realm>, element: NodeId) -> Result<Violations> {
    let mut violations = Violations::new();
    let custom_message = state(realm, element).custom_validity.borrow().clone();
    if !custom_message.is_empty() {
        violations.insert(Constraint::CustomError, custom_message);
    }
    if let Some(message) = check_required(realm, element) {
        violations.insert(Constraint::ValueMissing, message.into());
    }
    let Some(control) = Control::of(&realm.dom, element).filter(|control| control.is_text()) else {
        return Ok(violations);
    };
    let text = get_sanitized_value(realm, element);
    let keyword = get_type_keyword(&realm.dom, element);
    if let Some(numeric_type) = NumericType::from_keyword(&keyword) {
        if let Some(number) = numeric_type.parse(&text) {
            check_range(&realm.dom, element, numeric_type, number, &mut violations);
        } else if state(realm, element).is_user_edited.get() && !value(realm, element).is_empty() {
            let noun = if numeric_type == NumericType::Number { "number" } else { "valid value" };
            violations.insert(Constraint::BadInput, format!("Please enter a {noun}."));
        }
    } else if !text.is_empty() {
        if state(realm, element).is_user_edited.get() {
            check_length(&realm.dom, element, &text, &mut violations);
        }
        if control == Control::TextField {
            check_format(realm, element, &keyword, &text, &mut violations)?;
        }
    }
    Ok(violations)
}

fn check_required(realm: &Rc<Realm>, element: NodeId) -> Option<&'static str> {
    let dom = &realm.dom;
    let is_required = |element| dom.has_attribute(element, "required");
    match Control::of(dom, element)? {
        Control::Radio => {
            let group = radio_group(dom, element);
            let is_missing =
                group.iter().any(|&radio| is_required(radio)) && !group.iter().any(|&radio| is_checked(realm, radio));
            is_missing.then_some("Please select one of these options.")
        }
        _ if !is_required(element) => None,
        Control::Checkbox if !is_checked(realm, element) => Some("Please check this box if you want to proceed."),
        Control::Select if select::is_value_missing(realm, element) => Some("Please select an item in the list."),
        Control::Other if get_type_keyword(dom, element) == "file" => Some("Please select a file."),
        Control::TextField | Control::TextArea => {
            let is_mutable = !is_disabled(dom, element) && !dom.has_attribute(element, "readonly");
            (is_mutable && get_sanitized_value(realm, element).is_empty()).then_some("Please fill out this field.")
        }
        _ => None,
    }
}

fn check_length(dom: &Dom, element: NodeId, text: &str, violations: &mut Violations) {
    let length = text.encode_utf16().count() as f64;
    let usage = format!("(you are currently using {length} character{}).", if length == 1.0 { "" } else { "s" });
    if let Some(max) = number_attribute(dom, element, "maxlength").filter(|&max| max >= 0.0 && length > max) {
        violations.insert(Constraint::TooLong, format!("Please shorten this text to {max} characters or less {usage}"));
    }
    if let Some(min) = number_attribute(dom, element, "minlength").filter(|&min| length < min) {
        let message = format!("Please lengthen this text to {min} characters or more {usage}");
        violations.insert(Constraint::TooShort, message);
    }
}

fn check_format(
    realm: &Rc<Realm>,
    element: NodeId,
    keyword: &str,
    text: &str,
    violations: &mut Violations,
) -> Result<()> {
    let is_list = keyword == "email" && realm.dom.has_attribute(element, "multiple");
    let items = if is_list { text.split(',').collect() } else { vec![text] };
    let type_message = match keyword {
        "email" => items.iter().find_map(|address| check_email_address(address)),
        "url" if Url::parse(text).is_err() => Some("Please enter a URL.".into()),
        _ => None,
    };
    if let Some(message) = type_message {
        violations.insert(Constraint::TypeMismatch, message);
    }
    let Some(pattern) = realm.dom.attribute(element, "pattern") else { return Ok(()) };
    let compile = |source: String| realm.new_built_in("RegExp", vec![source.to_js(realm)?, "v".to_js(realm)?]);
    // An invalid pattern is ignored, even if the anchors would make it valid.
    let anchored = format!("^(?:{pattern})$");
    let Some(regexp) = realm.attempt(compile(pattern).and_then(|_| compile(anchored))) else { return Ok(()) };
    for item in items.into_iter().filter(|item| !item.is_empty()) {
        if realm.call_intrinsic("RegExp.prototype.exec", &regexp, &[item.to_js(realm)?])?.is_null() {
            violations.insert(Constraint::PatternMismatch, "Please match the requested format.".into());
        }
    }
    Ok(())
}

/// <https://html.spec.whatwg.org/multipage/input.html#valid-e-mail-address>
fn check_email_address(address: &str) -> Option<String> {
    let Some((local_part, domain)) = address.split_once('@') else {
        return Some(if address.is_empty() {
            "Please enter a non-empty email address.".into()
        } else {
            format!("Please include an '@' in the email address. '{address}' is missing an '@'.")
        });
    };
    let is_local_character = |c: &char| c.is_ascii_alphanumeric() || ".!#$%&'*+/=?^_`{|}~-".contains(*c);
    let is_domain_character = |c: &char| c.is_ascii_alphanumeric() || matches!(c, '.' | '-');
    let is_invalid_label =
        |label: &str| label.starts_with('-') || label.ends_with('-') || label.len() > MAX_DOMAIN_LABEL_LENGTH;
    Some(if local_part.is_empty() {
        format!("Please enter a part followed by '@'. '{address}' is incomplete.")
    } else if domain.is_empty() {
        format!("Please enter a part following '@'. '{address}' is incomplete.")
    } else if let Some(symbol) = local_part.chars().find(|c| !is_local_character(c)) {
        format!("A part followed by '@' should not contain the symbol '{symbol}'.")
    } else if let Some(symbol) = domain.chars().find(|c| !is_domain_character(c)) {
        format!("A part following '@' should not contain the symbol '{symbol}'.")
    } else if domain.split('.').any(str::is_empty) {
        format!("'.' is used at a wrong position in '{domain}'.")
    } else if domain.split('.').any(is_invalid_label) {
        "Please enter an email address.".into()
    } else {
        return None;
    })
}

fn check_range(dom: &Dom, element: NodeId, numeric_type: NumericType, number: f64, violations: &mut Violations) {
    let get_text = |name| dom.attribute(element, name).unwrap_or_default();
    let min = numeric_type.parse(&get_text("min"));
    let max = numeric_type.parse(&get_text("max"));
    let mut is_under = min.is_some_and(|min| number < min);
    let mut is_over = max.is_some_and(|max| number > max);
    // A range of times whose maximum is less than its minimum spans midnight.
    if numeric_type == NumericType::Time && max.is_some() && max < min {
        is_under &= is_over;
        is_over = is_under;
    }
    let describe_bound = |name, comparison, direction| match numeric_type {
        _ if min == max => format!("Value must be {}.", get_text(name)),
        NumericType::Number => format!("Value must be {comparison} than or equal to {}.", get_text(name)),
        _ => format!("Value must be {} or {direction}.", get_text(name)),
    };
    if is_under {
        violations.insert(Constraint::RangeUnderflow, describe_bound("min", "greater", "later"));
    }
    if is_over {
        violations.insert(Constraint::RangeOverflow, describe_bound("max", "less", "earlier"));
    }

    let step = NumericType::Number.parse(&get_text("step")).filter(|&step| step > 0.0);
    let step = step.unwrap_or(numeric_type.default_step());
    let base = min.or_else(|| numeric_type.parse(&get_text("value"))).unwrap_or(0.0);
    let step_count = (number - base) / step;
    // The second term covers the rounding of the division.
    let tolerance = STEP_TOLERANCE + (number.abs() + base.abs()) / step * 4.0 * f64::EPSILON;
    if get_text("step").eq_ignore_ascii_case("any") || (step_count - step_count.round()).abs() <= tolerance {
        return;
    }
    let lower = tidy(base + step_count.floor() * step);
    let upper = tidy(lower + step);
    let hint = if numeric_type != NumericType::Number {
        String::new()
    } else if max.is_some_and(|max| upper > max) {
        format!(" The nearest valid value is {lower}.")
    } else {
        format!(" The two nearest valid values are {lower} and {upper}.")
    };
    violations.insert(Constraint::StepMismatch, format!("Please enter a valid value.{hint}"));
}
