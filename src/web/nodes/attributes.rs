//! An element's attributes, and two views on them: `attributes` and `dataset`.

use std::rc::Rc;

use blitz_dom::{QualName, ns};

use crate::web::bindings::{Call, Data, Realm, ToJs};
use crate::web::dom::{NodeId, qualified};
use crate::web::engine::object::Key;
use crate::web::engine::{self, Object, Result, Value};

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    realm
        .extend("Element")?
        .method("getAttribute", 1, |call| Ok(call.dom.attribute(call.element()?, &name(call)?)))?
        .method("hasAttribute", 1, |call| Ok(call.dom.has_attribute(call.element()?, &name(call)?)))?
        .method("setAttribute", 2, |call| {
            Ok(call.dom.set_attribute(call.element()?, &valid_name(call)?, &call.string(1)?))
        })?
        .method("removeAttribute", 1, |call| Ok(call.dom.remove_attribute(call.element()?, &name(call)?)))?
        .method("toggleAttribute", 1, |call| {
            let (element, name) = (call.element()?, valid_name(call)?);
            let present = call.dom.has_attribute(element, &name);
            let wanted = call.optional(1).map_or(!present, |force| engine::is_truthy(&force));
            if wanted != present {
                call.dom.toggle_attribute(element, &name, wanted);
            }
            Ok(wanted)
        })?
        .method("hasAttributes", 0, |call| Ok(!call.dom.attributes(call.element()?).is_empty()))?
        .method("getAttributeNames", 0, |call| {
            Ok(call.dom.attributes(call.element()?).iter().map(|it| qualified(&it.name)).collect::<Vec<_>>())
        })?
        .method("getAttributeNS", 2, |call| Ok(namespaced(call)?.map(|attribute| attribute.value)))?
        .method("hasAttributeNS", 2, |call| Ok(namespaced(call)?.is_some()))?
        .method("setAttributeNS", 3, |call| {
            Ok(call.dom.change_attribute(call.element()?, qualified_name(call)?, Some(&call.string(2)?)))
        })?
        .method("removeAttributeNS", 2, |call| {
            let element = call.element()?;
            Ok(namespaced(call)?
                .into_iter()
                .for_each(|attribute| call.dom.change_attribute(element, attribute.name, None)))
        })?
        .method("getAttributeNode", 1, |call| attr(call, call.element()?, name(call)?))?
        .getter("attributes", |call| view(call, "attributes", "NamedNodeMap", AttributeMap(call.element()?)))?;
    for interface in ["HTMLElement", "SVGElement"] {
        realm
            .extend(interface)?
            .getter("dataset", |call| view(call, "dataset", "DOMStringMap", Dataset(call.element()?)))?;
    }
    realm.interface("DOMStringMap", None)?;
    realm
        .interface("NamedNodeMap", None)?
        .getter("length", |call| Ok(call.dom.attributes(call.data::<AttributeMap>()?.0).len()))?
        .method("item", 1, |call| call.data::<AttributeMap>()?.get(call, &Key::Index(call.long(0)? as usize)))?
        .method("getNamedItem", 1, |call| attr(call, call.data::<AttributeMap>()?.0, call.string(0)?))?
        .method("removeNamedItem", 1, |call| {
            let (element, name) = (call.data::<AttributeMap>()?.0, call.string(0)?);
            let removed = attr(call, element, name.clone())?
                .ok_or_else(|| call.fail("NotFoundError", "No item with that name was found."));
            removed.inspect(|_| call.dom.remove_attribute(element, &name))
        })?
        .iterable_like_an_array(&[])?;
    let owner = |call: &Call| call.data::<Attr>().map(|Attr(element, name)| (*element, name.clone()));
    let value = move |call: &Call| {
        let (element, name) = owner(call)?;
        Ok(call.dom.attributes(element).into_iter().find(|it| it.name == name).map(|it| it.value).unwrap_or_default())
    };
    realm
        .interface("Attr", None)?
        .slots(&["ownerElement"])?
        .getter("name", move |call| Ok(qualified(&owner(call)?.1)))?
        .getter("localName", move |call| Ok(owner(call)?.1.local.to_string()))?
        .getter("namespaceURI", move |call| Ok(Some(owner(call)?.1.ns.to_string()).filter(|it| !it.is_empty())))?
        .accessor("value", value, move |call| {
            owner(call).and_then(|(element, name)| Ok(call.dom.change_attribute(element, name, Some(&call.string(0)?))))
        })?;
    Ok(())
}

/// An object that shows part of `this`, is always the same one, and keeps `this` alive.
pub fn view(call: &Call, slot: &'static str, interface: &str, data: impl Data) -> Result<Value> {
    call.platform()?.cached(slot, || call.create_with(interface, data, [("owner", call.this())]))
}

/// Argument 0 as an attribute's name, which on an HTML element is in lower case.
fn name(call: &Call) -> Result<String> {
    let mut name = call.string(0)?;
    if !call.dom.tag(call.node()?).is_empty() {
        name.make_ascii_lowercase();
    }
    Ok(name)
}

fn valid_name(call: &Call) -> Result<String> {
    let name = name(call)?;
    if name.is_empty() || name.contains(|c: char| c.is_ascii_whitespace() || "\0/>=".contains(c)) {
        return Err(call.fail("InvalidCharacterError", &format!("'{name}' is not a valid attribute name.")));
    }
    Ok(name)
}

/// The namespace in argument 0 with the name in argument 1.
pub fn qualified_name(call: &Call) -> Result<QualName> {
    let namespace = if engine::is_nullish(&call.arg(0)) { String::new() } else { call.string(0)? };
    let name = call.string(1)?;
    let (prefix, local) =
        name.split_once(':').map_or((None, name.as_str()), |(prefix, local)| (Some(prefix.into()), local));
    let name = QualName::new(prefix, namespace.into(), local.into());
    match name.prefix {
        Some(_) if name.ns == ns!() => Err(call.fail("NamespaceError", "A name with a prefix needs a namespace.")),
        _ => Ok(name),
    }
}

fn namespaced(call: &Call) -> Result<Option<blitz_dom::Attribute>> {
    let (namespace, local) =
        (if engine::is_nullish(&call.arg(0)) { String::new() } else { call.string(0)? }, call.string(1)?);
    Ok(call
        .dom
        .attributes(call.element()?)
        .into_iter()
        .find(|it| *it.name.ns == *namespace && *it.name.local == *local))
}

struct Attr(NodeId, QualName);

impl Data for Attr {}

fn attr(realm: &Rc<Realm>, element: NodeId, name: String) -> Result<Option<Object>> {
    let found = realm.dom.attributes(element).into_iter().find(|attribute| qualified(&attribute.name) == name);
    found
        .map(|it| realm.create_with("Attr", Attr(element, it.name), [("ownerElement", element.to_js(realm)?)]))
        .transpose()
}

struct AttributeMap(NodeId);

impl Data for AttributeMap {
    fn has_computed_properties(&self) -> bool {
        true
    }

    fn get(&self, realm: &Rc<Realm>, key: &Key) -> Result<Option<Value>> {
        let name = match key {
            Key::Index(index) => realm.dom.attributes(self.0).get(*index).map(|attribute| qualified(&attribute.name)),
            Key::Name(name) => Some(name.clone()),
        };
        Ok(name.map(|name| attr(realm, self.0, name)).transpose()?.flatten().map(Value::from))
    }

    fn keys(&self, realm: &Rc<Realm>) -> Vec<String> {
        (0..realm.dom.attributes(self.0).len()).map(|index| index.to_string()).collect()
    }
}

struct Dataset(NodeId);

pub fn to_dashed(name: &str) -> String {
    name.chars()
        .flat_map(|c| c.is_ascii_uppercase().then_some('-').into_iter().chain([c.to_ascii_lowercase()]))
        .collect()
}

pub fn to_camel_case(name: &str) -> String {
    let (mut camel, mut chars) = (String::new(), name.chars().peekable());
    while let Some(c) = chars.next() {
        camel.push(
            chars.next_if(|next| c == '-' && next.is_ascii_lowercase()).map_or(c, |next| next.to_ascii_uppercase()),
        );
    }
    camel
}

fn data_attribute(key: &Key) -> String {
    match key {
        Key::Index(index) => format!("data-{index}"),
        Key::Name(name) => format!("data-{}", to_dashed(name)),
    }
}

impl Data for Dataset {
    fn has_computed_properties(&self) -> bool {
        true
    }

    fn get(&self, realm: &Rc<Realm>, key: &Key) -> Result<Option<Value>> {
        realm.dom.attribute(self.0, &data_attribute(key)).map(|value| value.to_js(realm)).transpose()
    }

    fn set(&self, realm: &Rc<Realm>, key: &Key, value: &Value) -> Result<bool> {
        if matches!(key, Key::Name(name) if to_camel_case(name) != *name) {
            return Err(
                realm.dom_error("SyntaxError", "A dataset name may not have a dash before a lower-case letter.")
            );
        }
        realm.dom.set_attribute(self.0, &data_attribute(key), &engine::to_string(value)?);
        Ok(true)
    }

    fn delete(&self, realm: &Rc<Realm>, key: &Key) {
        realm.dom.remove_attribute(self.0, &data_attribute(key));
    }

    fn keys(&self, realm: &Rc<Realm>) -> Vec<String> {
        realm
            .dom
            .attributes(self.0)
            .iter()
            .filter_map(|it| it.name.local.strip_prefix("data-").map(to_camel_case))
            .collect()
    }
}
