//! `element.style` and `getComputedStyle`.

use std::rc::Rc;

use style::properties::{Importance, PropertyId};

use super::attributes::{to_camel_case, to_dashed, view};
use super::geometry::force_update;
use crate::web::bindings::{Call, Data, Realm, ToJs};
use crate::web::dom::{NodeId, simplify_matrix, style_property_names, supports_condition, supports_declaration};
use crate::web::engine::object::Key;
use crate::web::engine::{self, Result, Value};

enum Declarations {
    Inline(NodeId),
    Computed(NodeId),
}

impl Declarations {
    fn names(&self, realm: &Realm) -> Vec<String> {
        match *self {
            Self::Inline(element) => realm.dom.with_inline_style(element, |block| {
                block.declarations().iter().map(|declaration| declaration.id().name().into_owned()).collect()
            }),
            Self::Computed(_) => blitz_dom::resolved_style_property_names().iter().map(|&name| name.into()).collect(),
        }
    }
}

impl Data for Declarations {
    fn summary(&self, realm: &Realm) -> Option<String> {
        Some(match *self {
            Self::Inline(element) => format!("CSSStyleDeclaration {{ {} }}", realm.dom.inline_style_text(element)),
            Self::Computed(_) => "CSSStyleDeclaration { … }".into(),
        })
    }

    fn has_computed_properties(&self) -> bool {
        true
    }

    fn get(&self, realm: &Rc<Realm>, key: &Key) -> Result<Option<Value>> {
        let Key::Index(index) = key else { return Ok(None) };
        self.names(realm).into_iter().nth(*index).map(|name| name.to_js(realm)).transpose()
    }

    /// Only a name with no accessor arrives here, such as that of a property which Stylo does not parse.
    fn set(&self, realm: &Rc<Realm>, key: &Key, value: &Value) -> Result<bool> {
        if let (&Self::Inline(element), Key::Name(name)) = (self, key)
            && value.is_string()
        {
            let dashed = to_dashed(name);
            let prefix = if dashed.starts_with("webkit-") { "-" } else { "" };
            realm.dom.check_css_declaration(element, &format!("{prefix}{dashed}"), &engine::to_string(value)?);
        }
        Ok(false)
    }
}

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    for interface in ["HTMLElement", "SVGElement"] {
        realm.extend(interface)?.accessor(
            "style",
            |call| view(call, "style", "CSSStyleDeclaration", Declarations::Inline(call.element()?)),
            |call| set_text(call, call.element()?),
        )?;
    }
    realm.globals().method("getComputedStyle", 1, |call| {
        let element = call.element_arg(0)?;
        if !call.optional(1).is_none_or(|pseudo| pseudo.is_null()) && !call.string(1)?.is_empty() {
            return Err(call.fail("NotSupportedError", "loopscope does not give the styles of pseudo-elements."));
        }
        call.create_with("CSSStyleDeclaration", Declarations::Computed(element), [("owner", call.arg(0))])
    })?;
    realm.namespace("CSS")?.method("supports", 1, |call| {
        if call.len() == 1 {
            return Ok(supports_condition(&call.string(0)?));
        }
        let property = call.string(0)?;
        let is_name = !property.contains(|c: char| c == ':' || c.is_ascii_whitespace());
        let value = call.string(1)?;
        Ok(is_name && !value.trim_end().ends_with("!important") && supports_declaration(&property, &value))
    })?;

    let interface = realm.interface("CSSStyleDeclaration", None)?;
    for (name, id) in style_property_names() {
        let camel = to_camel_case(name.strip_prefix('-').filter(|name| name.starts_with("webkit")).unwrap_or(name));
        for alias in
            [Some(name), Some(camel.as_str()).filter(|&camel| camel != name), (name == "float").then_some("cssFloat")]
        {
            let (Some(alias), read, written) = (alias, id.clone(), id.clone()) else { continue };
            let set = move |call: &Call| {
                let element = writable(call)?;
                let value = call.string_or_empty(0)?;
                call.dom.check_css_declaration(element, name, &value);
                Ok(call.dom.set_inline_style(element, &written, &value, Importance::Normal))
            };
            interface.accessor(alias, move |call| value(call, name, &read), set)?;
        }
    }
    interface
        .iterable_like_an_array(&[])?
        .getter("length", |call| Ok(call.data::<Declarations>()?.names(call).len()))?
        .method("item", 1, |call| {
            Ok(call.data::<Declarations>()?.names(call).get(call.long(0)? as usize).cloned().unwrap_or_default())
        })?
        .accessor(
            "cssText",
            |call| match *call.data()? {
                Declarations::Inline(element) => Ok(call.dom.inline_style_text(element)),
                Declarations::Computed(_) => Ok(String::new()),
            },
            |call| set_text(call, writable(call)?),
        )?
        .method("getPropertyValue", 1, |call| {
            property(call)?.map_or(Ok(String::new()), |id| value(call, &call.string(0)?, &id))
        })?
        .method("getPropertyPriority", 1, |call| {
            let (&Declarations::Inline(element), Some(id)) = (call.data()?, property(call)?) else { return Ok("") };
            Ok(if call.dom.with_inline_style(element, |block| block.property_priority(&id).important()) {
                "important"
            } else {
                ""
            })
        })?
        .method("setProperty", 2, |call| {
            let (element, value) = (writable(call)?, call.string_or_empty(1)?);
            call.dom.check_css_declaration(element, &call.string(0)?.to_ascii_lowercase(), &value);
            let important = call.optional_string(2)?.is_some_and(|priority| priority.eq_ignore_ascii_case("important"));
            let importance = if important { Importance::Important } else { Importance::Normal };
            Ok(property(call)?.into_iter().for_each(|id| call.dom.set_inline_style(element, &id, &value, importance)))
        })?
        .method("removeProperty", 1, |call| {
            let (element, Some(id)) = (writable(call)?, property(call)?) else { return Ok(String::new()) };
            let old = call.dom.inline_style_value(element, &id);
            call.dom.set_inline_style(element, &id, "", Importance::Normal);
            Ok(old)
        })?;
    Ok(())
}

fn property(call: &Call) -> Result<Option<PropertyId>> {
    Ok(PropertyId::parse_enabled_for_all_content(&call.string(0)?).ok())
}

fn writable(call: &Call) -> Result<NodeId> {
    match *call.data()? {
        Declarations::Inline(element) => Ok(element),
        Declarations::Computed(_) => {
            Err(call.fail("NoModificationAllowedError", "These styles are computed, and therefore read-only."))
        }
    }
}

/// Whether the resolved value of the property `name` is its used value, which only a layout gives.
///
/// <https://drafts.csswg.org/cssom/#resolved-values>
fn depends_on_layout(name: &str) -> bool {
    const PROPERTIES: [&str; 11] = [
        "width",
        "height",
        "inline-size",
        "block-size",
        "top",
        "right",
        "bottom",
        "left",
        "transform",
        "transform-origin",
        "perspective-origin",
    ];
    PROPERTIES.contains(&name)
        || ["margin", "padding", "inset", "grid-template"].iter().any(|prefix| name.starts_with(prefix))
}

fn value(call: &Call, name: &str, id: &PropertyId) -> Result<String> {
    Ok(match *call.data()? {
        Declarations::Inline(element) => call.dom.inline_style_value(element, id),
        Declarations::Computed(element) if !call.dom.is_in_page(element) => String::new(),
        Declarations::Computed(element) => {
            force_update(call, depends_on_layout(name));
            simplify_matrix(call.dom.blitz().resolved_style_value(element, name))
        }
    })
}

fn set_text(call: &Call, element: NodeId) -> Result<()> {
    let text = call.string_or_empty(0)?;
    call.dom.check_css_markup(element, &text);
    let text = call.dom.blitz().style_attr_serialize(&text);
    call.dom.set_attribute(element, "style", &text);
    Ok(())
}
