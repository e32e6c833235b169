//! <https://dom.spec.whatwg.org/#mutation-observers>

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{add_record, construct, deliver, label, take_records};
use crate::web::bindings::{Call, Data, Realm, ToJs};
use crate::web::dom::{Mutation, NodeId};
use crate::web::engine::{self, Object, Result};
use crate::web::nodes::static_list;

const MEMBERS: [&str; 9] = [
    "type",
    "target",
    "addedNodes",
    "removedNodes",
    "previousSibling",
    "nextSibling",
    "attributeName",
    "attributeNamespace",
    "oldValue",
];

/// Observers are called in the order in which they were made.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Serial(u64);

impl Data for Serial {}

struct Options {
    child_list: bool,
    subtree: bool,
    /// If they are observed, whether with their old values.
    attributes: Option<bool>,
    character_data: Option<bool>,
    attribute_filter: Option<Vec<String>>,
}

#[derive(Clone)]
struct Registration {
    serial: Serial,
    observer: Object,
    options: Rc<Options>,
    /// It follows a removed subtree, until the observers are next notified.
    transient: bool,
}

#[derive(Default)]
struct Observers {
    by_node: RefCell<FxHashMap<NodeId, Vec<Registration>>>,
    /// Where each observer is registered, by whether that is transient.
    nodes: RefCell<BTreeMap<(Serial, bool), FxHashSet<NodeId>>>,
    pending: RefCell<BTreeMap<Serial, Object>>,
    microtask_queued: Cell<bool>,
    made: Cell<u64>,
}

impl Observers {
    fn register(&self, node: NodeId, registration: Registration) {
        self.nodes.borrow_mut().entry((registration.serial, registration.transient)).or_default().insert(node);
        let mut by_node = self.by_node.borrow_mut();
        let others = by_node.entry(node).or_default();
        // A node may be taken out of one tree many times in a task.
        if !others.iter().any(|it| it.transient && Rc::ptr_eq(&it.options, &registration.options)) {
            others.push(registration);
        }
    }

    fn forget(&self, serial: Serial, transient: bool) {
        let mut by_node = self.by_node.borrow_mut();
        for node in self.nodes.borrow_mut().remove(&(serial, transient)).into_iter().flatten() {
            let registrations = by_node.entry(node).or_default();
            registrations.retain(|it| (it.serial, it.transient) != (serial, transient));
            if registrations.is_empty() {
                by_node.remove(&node);
            }
        }
    }
}

pub fn forget_freed(realm: &Realm) {
    let observers = realm.shared.get::<Observers>();
    observers.by_node.borrow_mut().retain(|&node, _| realm.dom.exists(node));
    observers.nodes.borrow_mut().retain(|_, nodes| {
        nodes.retain(|&node| realm.dom.exists(node));
        !nodes.is_empty()
    });
}

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    realm.interface("MutationRecord", None)?.slots(&MEMBERS)?;
    let new = |call: &Call| {
        let made = &call.shared.get::<Observers>().made;
        construct(call, Serial(made.replace(made.get() + 1)))
    };
    realm
        .constructible("MutationObserver", None, 1, new)?
        .method("observe", 1, observe)?
        .method("takeRecords", 0, take_records)?
        .method("disconnect", 0, |call| {
            let serial = *call.data::<Serial>()?;
            [false, true].into_iter().for_each(|transient| call.shared.get::<Observers>().forget(serial, transient));
            take_records(call).map(drop)
        })?;
    Ok(())
}

fn observe(call: &Call) -> Result<()> {
    let (serial, node, given) = (*call.data::<Serial>()?, call.node_arg(0)?, call.dictionary(1)?);
    let names = |list| call.sequence(&list)?.iter().map(engine::to_string).collect::<Result<Vec<_>>>();
    let attribute_filter = given.get("attributeFilter")?.map(names).transpose()?;
    let kind = |name, old_name, implied: bool| {
        let old_value = given.optional_flag(old_name)?;
        match given.optional_flag(name)? {
            Some(false) if implied || old_value == Some(true) => {
                Err(call.fail("TypeError", &format!("These options need '{name}' to be true.")))
            }
            observed => Ok(observed.unwrap_or(implied || old_value.is_some()).then_some(old_value == Some(true))),
        }
    };
    let attributes = kind("attributes", "attributeOldValue", attribute_filter.is_some())?;
    let character_data = kind("characterData", "characterDataOldValue", false)?;
    let options = Options {
        child_list: given.flag("childList")?,
        subtree: given.flag("subtree")?,
        attributes,
        character_data,
        attribute_filter,
    };
    if !options.child_list && attributes.is_none() && character_data.is_none() {
        return Err(call.fail(
            "TypeError",
            "The options object must set at least one of 'attributes', 'characterData', or 'childList' to true.",
        ));
    }
    call.dom.has_attribute_observer.update(|had| had || attributes.is_some());
    call.dom.has_content_observer.update(|had| had || options.child_list || character_data.is_some());
    let observers = call.shared.get::<Observers>();
    observers.by_node.borrow_mut().entry(node).or_default().retain(|registration| registration.serial != serial);
    observers
        .register(node, Registration { serial, observer: call.target()?, options: Rc::new(options), transient: false });
    Ok(())
}

/// <https://dom.spec.whatwg.org/#queue-a-mutation-record>
pub fn mutated(realm: &Rc<Realm>, mutation: &Mutation) -> Result<()> {
    let observers = realm.shared.get::<Observers>();
    let (Mutation::Children { parent: target, .. }
    | Mutation::Attribute { element: target, .. }
    | Mutation::Data { node: target, .. }) = *mutation;
    let by_node = observers.by_node.borrow();
    if by_node.is_empty() {
        return Ok(());
    }
    let on_the_way_up =
        realm.dom.lineage(target).flat_map(|node| by_node.get(&node).into_iter().flatten().map(move |it| (node, it)));
    let watching: Vec<_> =
        on_the_way_up.filter(|(node, it)| *node == target || it.options.subtree).map(|(_, it)| it.clone()).collect();
    drop(by_node);

    let mut interested = BTreeMap::<_, (_, bool)>::new();
    for Registration { serial, observer, options, .. } in &watching {
        let is_listed = |name: &blitz_dom::QualName| {
            options.attribute_filter.iter().all(|names| name.ns.is_empty() && names.iter().any(|it| *it == *name.local))
        };
        let wants_old_value = match mutation {
            Mutation::Children { .. } => options.child_list.then_some(false),
            Mutation::Attribute { name, .. } => options.attributes.filter(|_| is_listed(name)),
            Mutation::Data { .. } => options.character_data,
        };
        wants_old_value.inspect(|wanted| interested.entry(*serial).or_insert((observer, false)).1 |= wanted);
    }
    for (serial, (observer, with_old_value)) in interested {
        add_record(observer, record(realm, target, mutation, with_old_value)?)?;
        observers.pending.borrow_mut().insert(serial, observer.clone());
        if !observers.microtask_queued.replace(true) {
            let realm = realm.clone();
            realm.clone().event_loop.queue_microtask(label(&realm, observer), move |_| notify(&realm));
        }
    }
    if let Mutation::Children { removed, .. } = *mutation {
        let followers =
            watching.iter().filter(|it| it.options.subtree).map(|it| Registration { transient: true, ..it.clone() });
        followers.for_each(|follower| removed.iter().for_each(|&node| observers.register(node, follower.clone())));
    }
    Ok(())
}

fn record(realm: &Rc<Realm>, target: NodeId, mutation: &Mutation, with_old_value: bool) -> Result<Object> {
    let (kind, nodes, siblings, name, old) = match *mutation {
        Mutation::Children { added, removed, previous, next, .. } => {
            ("childList", [added, removed], [previous, next], None, None)
        }
        Mutation::Attribute { name, old, .. } => ("attributes", [&[][..]; 2], [None; 2], Some(name), old),
        Mutation::Data { old, .. } => ("characterData", [&[][..]; 2], [None; 2], None, Some(old)),
    };
    let values = [
        kind.to_js(realm)?,
        target.to_js(realm)?,
        static_list(realm, nodes[0])?.into(),
        static_list(realm, nodes[1])?.into(),
        siblings[0].to_js(realm)?,
        siblings[1].to_js(realm)?,
        name.map(|name| &*name.local).to_js(realm)?,
        name.map(|name| &*name.ns).filter(|namespace| !namespace.is_empty()).to_js(realm)?,
        old.filter(|_| with_old_value).to_js(realm)?,
    ];
    realm.create_with("MutationRecord", (), MEMBERS.into_iter().zip(values))
}

fn notify(realm: &Rc<Realm>) {
    let observers = realm.shared.get::<Observers>();
    observers.microtask_queued.set(false);
    for (serial, observer) in observers.pending.take() {
        observers.forget(serial, true);
        deliver(realm, &observer);
    }
}
