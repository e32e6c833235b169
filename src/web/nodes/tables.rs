//! The rows and cells of tables.

use std::rc::Rc;

use super::lists::kept_collection;
use crate::web::bindings::{Call, Realm};
use crate::web::dom::{Basis, Dom, NodeId, html_name};
use crate::web::engine::Result;

type Find = fn(&Dom, NodeId) -> Vec<NodeId>;
type FindLast = fn(&Dom, NodeId) -> Option<NodeId>;

fn children(dom: &Dom, parent: NodeId, tags: &[&str]) -> Vec<NodeId> {
    dom.child_elements(parent).into_iter().filter(|&child| tags.contains(&&*dom.tag(child))).collect()
}

/// The head's come first and the foot's last, wherever they stand.
fn rows(dom: &Dom, parent: NodeId) -> Vec<NodeId> {
    let groups =
        [&["thead"][..], &["tbody", "tr"], &["tfoot"]].into_iter().flat_map(|tags| children(dom, parent, tags));
    groups.flat_map(|group| if dom.is(group, "tr") { vec![group] } else { children(dom, group, &["tr"]) }).collect()
}

fn last_child(dom: &Dom, parent: NodeId, tags: &[&str]) -> Option<NodeId> {
    dom.node(parent).children.iter().copied().rfind(|&child| tags.contains(&&*dom.tag(child)))
}

fn last_row(dom: &Dom, table: NodeId) -> Option<NodeId> {
    let groups = [&["tfoot"][..], &["tbody", "tr"], &["thead"]].into_iter();
    let mut groups = groups.flat_map(|tags| children(dom, table, tags).into_iter().rev());
    groups.find_map(|group| if dom.is(group, "tr") { Some(group) } else { last_child(dom, group, &["tr"]) })
}

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    let cells: Find = |dom, row| children(dom, row, &["td", "th"]);
    for (interface, find, last, tag, [list, insert, delete]) in [
        ("HTMLTableElement", rows as Find, last_row as FindLast, "tr", ["rows", "insertRow", "deleteRow"]),
        (
            "HTMLTableSectionElement",
            rows,
            |dom, it| last_child(dom, it, &["tr"]),
            "tr",
            ["rows", "insertRow", "deleteRow"],
        ),
        (
            "HTMLTableRowElement",
            cells,
            |dom, it| last_child(dom, it, &["td", "th"]),
            "td",
            ["cells", "insertCell", "deleteCell"],
        ),
    ] {
        // The item at the index in argument 0. There is none at the end, which -1 means too.
        let indexed = move |call: &Call, past_the_end: usize| {
            let index = call.optional(0).map_or(Ok(-1), |_| call.long(0))?;
            let items = if index == -1 { return Ok(None) } else { find(&call.dom, call.element()?) };
            match usize::try_from(index) {
                Ok(index) if index < items.len() + past_the_end => Ok(items.get(index).copied()),
                _ => Err(call.fail("IndexSizeError", &format!("The index provided ({index}) is out of range."))),
            }
        };
        realm
            .extend(interface)?
            .getter(list, move |call| kept_collection(call, list, Basis::Tree, find))?
            .method(delete, 1, move |call| {
                let (item, parent) = (indexed(call, 0)?, call.element()?);
                Ok(_ = item.or_else(|| last(&call.dom, parent)).map(|it| call.dom.remove(it)))
            })?
            .method(insert, 0, move |call| {
                let (before, dom, mut parent) = (indexed(call, 1)?, &call.dom, call.element()?);
                let neighbour = before.or_else(|| last(dom, parent));
                let add = |parent, tag, before| {
                    Some(dom.create_element(html_name(tag), Vec::new())).inspect(|&it| dom.insert(parent, it, before))
                };
                if neighbour.is_none() && dom.is(parent, "table") {
                    parent = children(dom, parent, &["tbody"])
                        .pop()
                        .or_else(|| add(parent, "tbody", None))
                        .unwrap_or(parent);
                }
                Ok(add(neighbour.and_then(|neighbour| dom.parent(neighbour)).unwrap_or(parent), tag, before))
            })?;
    }
    Ok(())
}
