//! The nodes that have no children. Offsets count UTF-16 units.

use std::rc::Rc;

use super::mixins::child_node;
use super::wrappers::wrap;
use crate::web::bindings::{Call, Realm};
use crate::web::engine::Result;

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    let interface = realm.interface("CharacterData", Some("Node"))?;
    child_node(&interface)?;
    interface
        .accessor(
            "data",
            |call| Ok(call.dom.data(call.node()?)),
            |call| Ok(call.dom.set_data(call.node()?, &call.string_or_empty(0)?)),
        )?
        .getter("length", |call| Ok(call.dom.data(call.node()?).encode_utf16().count()))?
        .method("substringData", 2, |call| Ok(split(call, call.long(1)?)?[1].clone()))?
        .method("appendData", 1, |call| {
            let (node, more) = (call.node()?, call.string(0)?);
            Ok(call.dom.set_data(node, &(call.dom.data(node) + &more)))
        })?
        .method("insertData", 2, |call| replace(call, 0, &call.string(1)?))?
        .method("deleteData", 2, |call| replace(call, call.long(1)?, ""))?
        .method("replaceData", 3, |call| replace(call, call.long(1)?, &call.string(2)?))?;

    let name = |call: &Call| Ok(call.dom.given_name(call.node()?));
    realm.interface("ProcessingInstruction", Some("CharacterData"))?.getter("target", name)?;
    child_node(realm.interface("DocumentType", Some("Node"))?.getter("name", name)?)?;

    let text = |call: &Call| call.optional_string(0).map(Option::unwrap_or_default);
    realm.constructible("Comment", Some("CharacterData"), 0, move |call| {
        wrap(call, call.dom.create_comment(&text(call)?))
    })?;
    realm
        .constructible("Text", Some("CharacterData"), 0, move |call| wrap(call, call.dom.create_text(&text(call)?)))?
        .method("splitText", 1, |call| {
            let (node, [before, _, after]) = (call.node()?, split(call, 0)?);
            let rest = call.dom.create_text(&after);
            if let Some(parent) = call.dom.parent(node) {
                call.dom.insert(parent, rest, call.dom.sibling(node, 1));
            }
            call.dom.set_data(node, &before);
            Ok(rest)
        })?;
    Ok(())
}

/// The data before the offset in argument 0, the next `count` units, and the rest.
fn split(call: &Call, count: i32) -> Result<[String; 3]> {
    let start = call.long(0)? as u32 as usize;
    let units: Vec<_> = call.dom.data(call.node()?).encode_utf16().collect();
    if start > units.len() {
        return Err(call.fail(
            "IndexSizeError",
            &format!("The offset {start} is greater than the node's length ({}).", units.len()),
        ));
    }
    let end = start.saturating_add(count as u32 as usize).min(units.len());
    Ok([&units[..start], &units[start..end], &units[end..]].map(String::from_utf16_lossy))
}

fn replace(call: &Call, count: i32, with: &str) -> Result<()> {
    let [before, _, after] = split(call, count)?;
    call.dom.set_data(call.node()?, &[&before, with, &after].concat());
    Ok(())
}
