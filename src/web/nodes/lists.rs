//! `NodeList` and `HTMLCollection`.

use std::cell::{Cell, RefCell, RefMut};
use std::collections::VecDeque;
use std::rc::Rc;

use super::wrappers::{existing_wrapper, node_of, wrap};
use crate::web::bindings::{Call, Data, Platform, Realm, ToJs};
use crate::web::dom::{Basis, Dom, Mutation, NodeId};
use crate::web::engine::object::Key;
use crate::web::engine::{Object, Result, Value};

type Find = Box<dyn Fn(&Dom) -> Vec<NodeId>>;

/// When a list is worked out again.
enum Upkeep {
    /// Whenever the version of its basis is no longer this one.
    Versioned(Basis, Cell<u64>),
    /// A list of children is told of changes, and mends itself if they are at either end.
    Told,
}

struct LiveList {
    find: Find,
    found: RefCell<Option<VecDeque<NodeId>>>,
    upkeep: Upkeep,
    /// Whether items can be had by their id or name too.
    named: bool,
}

/// A list whose items are ordinary properties.
struct StaticList(usize);

impl Data for StaticList {}

impl LiveList {
    fn nodes(&self, dom: &Dom) -> RefMut<'_, VecDeque<NodeId>> {
        if let Upkeep::Versioned(basis, seen) = &self.upkeep
            && seen.replace(dom.version(*basis)) != dom.version(*basis)
        {
            self.found.take();
        }
        RefMut::map(self.found.borrow_mut(), |found| found.get_or_insert_with(|| (self.find)(dom).into()))
    }

    fn named_item(&self, dom: &Dom, name: &str) -> Option<NodeId> {
        let is_named =
            |&node: &NodeId| ["id", "name"].iter().any(|key| dom.attribute(node, key).as_deref() == Some(name));
        self.nodes(dom).iter().copied().find(is_named).filter(|_| !name.is_empty())
    }
}

impl Data for LiveList {
    fn has_computed_properties(&self) -> bool {
        true
    }

    fn get(&self, realm: &Rc<Realm>, key: &Key) -> Result<Option<Value>> {
        let node = match key {
            Key::Index(index) => self.nodes(&realm.dom).get(*index).copied(),
            // What the prototype has comes before an element's name.
            Key::Name(name) if self.named && !realm.prototype("HTMLCollection")?.contains_key(name)? => {
                self.named_item(&realm.dom, name)
            }
            Key::Name(_) => None,
        };
        node.map(|node| node.to_js(realm)).transpose()
    }

    fn keys(&self, realm: &Rc<Realm>) -> Vec<String> {
        (0..self.nodes(&realm.dom).len()).map(|index| index.to_string()).collect()
    }
}

fn new(realm: &Rc<Realm>, interface: &str, root: NodeId, upkeep: Upkeep, find: Find) -> Result<Object> {
    let list = LiveList { find, found: RefCell::default(), upkeep, named: interface == "HTMLCollection" };
    realm.create_with(interface, list, [("root", root.to_js(realm)?)])
}

/// A live list of what `find` gives for `this`, which it keeps alive.
pub fn live_list(
    call: &Call,
    interface: &str,
    basis: Basis,
    find: impl Fn(&Dom, NodeId) -> Vec<NodeId> + 'static,
) -> Result<Object> {
    let root = call.node()?;
    new(call, interface, root, Upkeep::Versioned(basis, Cell::new(0)), Box::new(move |dom| find(dom, root)))
}

/// The same, for a property that always gives the same collection.
pub fn kept_collection(
    call: &Call,
    name: &'static str,
    basis: Basis,
    find: fn(&Dom, NodeId) -> Vec<NodeId>,
) -> Result<Value> {
    call.platform()?.cached(name, || live_list(call, "HTMLCollection", basis, find))
}

/// The descendants of `this` that are elements and pass `test`.
pub fn live_descendants(call: &Call, basis: Basis, test: impl Fn(&Dom, NodeId) -> bool + 'static) -> Result<Object> {
    live_list(call, "HTMLCollection", basis, move |dom, root| {
        dom.subtree(root).into_iter().skip(1).filter(|&node| dom.is_element(node) && test(dom, node)).collect()
    })
}

pub fn child_nodes(call: &Call) -> Result<Value> {
    let node = call.node()?;
    call.platform()?
        .cached("childNodes", || new(call, "NodeList", node, Upkeep::Told, Box::new(move |dom| dom.children(node))))
}

pub fn children(call: &Call) -> Result<Value> {
    let node = call.node()?;
    call.platform()?.cached("children", || {
        new(call, "HTMLCollection", node, Upkeep::Told, Box::new(move |dom| dom.child_elements(node)))
    })
}

pub fn child_element_count(call: &Call) -> Result<usize> {
    Ok(Platform::data_of::<LiveList>(&children(call)?).map_or(0, |list| list.nodes(&call.dom).len()))
}

pub fn mend_lists_of_children(realm: &Realm, mutation: &Mutation) {
    let &Mutation::Children { parent, added, removed, previous, next } = mutation else { return };
    let Some(wrapper) = existing_wrapper(realm, parent) else { return };
    for list in ["childNodes", "children"].into_iter().filter_map(|name| Platform::of(&wrapper)?.slot(name)) {
        let Some(list) = Platform::data_of::<LiveList>(&list) else { continue };
        let is_listed = |node: &&NodeId| !list.named || realm.dom.is_element(**node);
        let mend = |mut found: VecDeque<NodeId>| {
            for node in removed.iter().filter(is_listed) {
                found.pop_front_if(|first| first == node).or_else(|| found.pop_back_if(|last| last == node))?;
            }
            let mut added = added.iter().filter(is_listed);
            match (previous, next) {
                (_, None) => found.extend(added),
                (None, _) => added.rev().for_each(|&node| found.push_front(node)),
                _ => added.next().is_none().then_some(())?,
            }
            Some(found)
        };
        list.found.replace_with(|found| found.take().and_then(mend));
    }
}

pub fn static_list(realm: &Rc<Realm>, nodes: &[NodeId]) -> Result<Object> {
    let list = realm.create("NodeList", StaticList(nodes.len()))?;
    nodes.iter().enumerate().try_for_each(|(index, &node)| list.set(index as u32, wrap(realm, node)?))?;
    Ok(list)
}

fn length(call: &Call) -> Result<usize> {
    match call.platform()?.data::<StaticList>() {
        Some(list) => Ok(list.0),
        None => Ok(call.data::<LiveList>()?.nodes(&call.dom).len()),
    }
}

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    let item = |call: &Call| Ok(node_of(&call.target()?.get(call.long(0)? as u32)?));
    realm
        .interface("NodeList", None)?
        .getter("length", length)?
        .method("item", 1, item)?
        .iterable_like_an_array(&["entries", "forEach", "keys", "values"])?;
    realm
        .interface("HTMLCollection", None)?
        .getter("length", length)?
        .method("item", 1, item)?
        .method("namedItem", 1, |call| Ok(call.data::<LiveList>()?.named_item(&call.dom, &call.string(0)?)))?
        .iterable_like_an_array(&[])?;
    Ok(())
}
