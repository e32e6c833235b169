//! The properties through which scripts read and set controls.

use std::rc::Rc;

use super::state::{form_of, get_sanitized_value, is_checked, number_attribute, set_checked, set_value, state, value};
use super::text_field::select_range;
use crate::web::bindings::{Call, Realm};
use crate::web::dom::{Dom, NodeId, input_type};
use crate::web::engine::Result;

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    for name in ["HTMLInputElement", "HTMLTextAreaElement"] {
        let selection = |call: &Call| {
            let (element, (anchor, focus)) = (call.element()?, state(call, call.element()?).selection.get());
            let units = |chars| value(call, element).chars().take(chars).map(char::len_utf16).sum::<usize>();
            Ok::<_, rquickjs::Error>([units(anchor.min(focus)), units(anchor.max(focus))])
        };
        let select = |call: &Call, ends: [usize; 2]| {
            let (element, text) = (call.element()?, value(call, call.element()?).encode_utf16().collect::<Vec<_>>());
            let [start, end] =
                ends.map(|units| char::decode_utf16(text.iter().copied().take(units.min(ends[1]))).count());
            Ok(select_range(call, element, (start, end)))
        };
        let offset = |call: &Call, index| Ok::<_, rquickjs::Error>(call.long(index)? as u32 as usize);
        realm
            .extend(name)?
            .accessor(
                "value",
                |call| Ok(get_sanitized_value(call, call.element()?)),
                |call| Ok(set_value(call, call.element()?, call.string_or_empty(0)?)),
            )?
            .accessor(
                "selectionStart",
                move |call| Ok(selection(call)?[0]),
                move |call| select(call, [offset(call, 0)?, selection(call)?[1].max(offset(call, 0)?)]),
            )?
            .accessor(
                "selectionEnd",
                move |call| Ok(selection(call)?[1]),
                move |call| select(call, [selection(call)?[0], offset(call, 0)?]),
            )?
            .method("setSelectionRange", 2, move |call| select(call, [offset(call, 0)?, offset(call, 1)?]))?
            .method("select", 0, move |call| select(call, [0, usize::MAX]))?;
    }
    let button_type: fn(&str) -> &'static str =
        |written| ["reset", "button"].into_iter().find(|it| it.eq_ignore_ascii_case(written)).unwrap_or("submit");
    for (name, keyword) in [("HTMLButtonElement", button_type), ("HTMLInputElement", input_type)] {
        realm.extend(name)?.accessor(
            "type",
            move |call| Ok(keyword(&call.dom.attribute(call.element()?, "type").unwrap_or_default())),
            |call| Ok(call.dom.set_attribute(call.element()?, "type", &call.string(0)?)),
        )?;
    }
    realm.extend("HTMLTextAreaElement")?.getter("type", |_| Ok("textarea"))?;
    for name in
        ["HTMLInputElement", "HTMLTextAreaElement", "HTMLButtonElement", "HTMLSelectElement", "HTMLOutputElement"]
    {
        realm.extend(name)?.getter("form", |call| Ok(form_of(&call.dom, call.element()?)))?;
    }
    realm
        .extend("HTMLInputElement")?
        .accessor(
            "checked",
            |call| Ok(is_checked(call, call.element()?)),
            |call| Ok(set_checked(call, call.element()?, call.flag(0))),
        )?
        .accessor(
            "indeterminate",
            |call| Ok(state(call, call.element()?).indeterminate.get()),
            |call| Ok(state(call, call.element()?).indeterminate.set(call.flag(0))),
        )?
        .accessor(
            "valueAsNumber",
            |call| Ok(value(call, call.element()?).parse().unwrap_or(f64::NAN)),
            |call| Ok(set_value(call, call.element()?, call.string(0)?)),
        )?;
    let set = |name| move |call: &Call| Ok(call.dom.set_attribute(call.element()?, name, &call.number(0)?.to_string()));
    realm
        .extend("HTMLProgressElement")?
        .accessor("max", |call| Ok(progress(&call.dom, call.element()?).1), set("max"))?
        .accessor("value", |call| Ok(progress(&call.dom, call.element()?).0.unwrap_or(0.0)), set("value"))?
        .getter("position", |call| {
            call.element().map(|it| progress(&call.dom, it)).map(|(value, max)| value.map_or(-1.0, |it| it / max))
        })?;
    Ok(())
}

/// A progress bar's value, if it has one, and its maximum.
pub fn progress(dom: &Dom, element: NodeId) -> (Option<f64>, f64) {
    let max = number_attribute(dom, element, "max").filter(|&max| max > 0.0).unwrap_or(1.0);
    (number_attribute(dom, element, "value").map(|value| value.clamp(0.0, max)), max)
}
