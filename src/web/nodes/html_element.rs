//! The interfaces of HTML elements, and the properties that only mirror an attribute.

use std::rc::Rc;

use super::wrappers::{FORWARDED_HANDLERS, HTML_INTERFACES};
use crate::web::bindings::{Call, Realm};
use crate::web::engine::{Result, Value};
use crate::web::events::{ELEMENT_HANDLERS, WINDOW_HANDLERS, install_handlers};

#[derive(Clone, Copy)]
enum Reflect {
    Text,
    Flag,
    Url,
    /// With its default.
    Number(i32),
}

#[rustfmt::skip]
const REFLECTED: &[(&str, Reflect, &str)] = {
    use Reflect::*;
    &[
        ("Element", Text, "id className role"),
        ("HTMLElement", Text, "title lang dir"), ("HTMLElement", Flag, "hidden autofocus"),
        ("HTMLAnchorElement", Url, "href"), ("HTMLAnchorElement", Text, "target rel download"),
        ("HTMLAreaElement", Url, "href"),
        ("HTMLButtonElement", Text, "name value"), ("HTMLButtonElement", Flag, "disabled formNoValidate"),
        ("HTMLDetailsElement", Flag, "open"), ("HTMLDetailsElement", Text, "name"),
        ("HTMLFieldSetElement", Flag, "disabled"), ("HTMLFieldSetElement", Text, "name"),
        ("HTMLFormElement", Text, "name method target"), ("HTMLFormElement", Url, "action"),
        ("HTMLFormElement", Flag, "noValidate"),
        ("HTMLIFrameElement", Text, "name width height"), ("HTMLIFrameElement", Url, "src"),
        ("HTMLImageElement", Text, "alt"), ("HTMLImageElement", Url, "src"),
        ("HTMLInputElement", Text, "name placeholder min max step defaultValue autocomplete pattern"),
        ("HTMLInputElement", Flag, "disabled readOnly required defaultChecked multiple formNoValidate"),
        ("HTMLInputElement", Number(-1), "maxLength minLength"), ("HTMLInputElement", Number(20), "size"),
        ("HTMLLabelElement", Text, "htmlFor"),
        ("HTMLLinkElement", Text, "rel type media"), ("HTMLLinkElement", Url, "href"),
        ("HTMLMetaElement", Text, "name content"),
        ("HTMLOListElement", Number(1), "start"),
        ("HTMLOptGroupElement", Text, "label"), ("HTMLOptGroupElement", Flag, "disabled"),
        ("HTMLOptionElement", Flag, "disabled defaultSelected"),
        ("HTMLOutputElement", Text, "name"),
        ("HTMLScriptElement", Text, "type"), ("HTMLScriptElement", Url, "src"), ("HTMLScriptElement", Flag, "defer noModule"),
        ("HTMLSelectElement", Text, "name"), ("HTMLSelectElement", Flag, "disabled required multiple"),
        ("HTMLStyleElement", Text, "media type"),
        ("HTMLTableCellElement", Number(1), "colSpan rowSpan"),
        ("HTMLTextAreaElement", Text, "name placeholder"), ("HTMLTextAreaElement", Flag, "disabled readOnly required"),
        ("HTMLTextAreaElement", Number(2), "rows"), ("HTMLTextAreaElement", Number(20), "cols"),
        ("HTMLTextAreaElement", Number(-1), "maxLength minLength"),
    ]
};

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    for name in ["HTMLElement", "SVGElement"] {
        install_handlers(&realm.interface(name, Some("Element"))?, ELEMENT_HANDLERS)?;
    }
    HTML_INTERFACES.iter().try_for_each(|(name, _)| realm.interface(name, Some("HTMLElement")).map(drop))?;
    for &(interface, reflect, properties) in REFLECTED {
        properties.split(' ').try_for_each(|property| install_reflected(realm, interface, reflect, property))?;
    }
    realm.extend("HTMLElement")?;
    for event_type in FORWARDED_HANDLERS.split(' ').chain(WINDOW_HANDLERS.split(' ')) {
        let (read, written) = (format!("on{event_type}"), format!("on{event_type}"));
        let get = move |call: &Call| call.global.get::<_, Value>(&read);
        realm
            .extend("HTMLBodyElement")?
            .accessor(&written.clone(), get, move |call| call.global.set(&written, call.arg(0)))?;
    }
    realm.extend("HTMLTemplateElement")?.getter("content", |call| Ok(call.dom.template_contents(call.element()?)))?;
    for (interface, property) in [
        ("HTMLScriptElement", "text"),
        ("HTMLTitleElement", "text"),
        ("HTMLAnchorElement", "text"),
        ("HTMLOutputElement", "value"),
        ("HTMLTextAreaElement", "defaultValue"),
    ] {
        let set = |call: &Call| Ok(call.dom.set_text_content(call.element()?, &call.string(0)?));
        realm.extend(interface)?.accessor(property, |call| Ok(call.dom.text_content(call.element()?)), set)?;
    }
    Ok(())
}

fn install_reflected(
    realm: &Rc<Realm>,
    interface: &'static str,
    reflect: Reflect,
    property: &'static str,
) -> Result<()> {
    let attribute: Rc<str> = match property {
        "className" => "class".into(),
        "htmlFor" => "for".into(),
        _ => property.trim_start_matches("default").to_ascii_lowercase().into(),
    };
    let (name, interface) = (attribute.clone(), realm.extend(interface)?);
    let get = move |call: &Call| Ok(call.dom.attribute(call.element()?, &name));
    let set = move |call: &Call| {
        match reflect {
            Reflect::Text | Reflect::Url => call.dom.set_attribute(call.element()?, &attribute, &call.string(0)?),
            Reflect::Flag => call.dom.toggle_attribute(call.element()?, &attribute, call.flag(0)),
            Reflect::Number(_) => call.dom.set_attribute(call.element()?, &attribute, &call.long(0)?.to_string()),
        }
        Ok(())
    };
    let resolve = |call: &Call, url: String| call.dom.blitz().base_url().join(&url).map_or(url, String::from);
    match reflect {
        Reflect::Text => interface.accessor(property, move |call| get(call).map(Option::unwrap_or_default), set),
        Reflect::Flag => interface.accessor(property, move |call| Ok(get(call)?.is_some()), set),
        Reflect::Url => interface.accessor(
            property,
            move |call| Ok(get(call)?.map(|url| resolve(call, url)).unwrap_or_default()),
            set,
        ),
        Reflect::Number(default) => interface.accessor(
            property,
            move |call| Ok(get(call)?.and_then(|text| text.trim().parse().ok()).unwrap_or(default)),
            set,
        ),
    }
    .map(drop)
}
