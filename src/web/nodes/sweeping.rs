//! Frees the nodes that no script can reach.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use super::wrappers::{Wrappers, node_of};
use crate::time::PageTime;
use crate::web::bindings::{Platform, Realm, ToJs};
use crate::web::engine::{Object, Result};

/// Trees outside the document are looked over once there are this many nodes, or twice as many as last time.
const LEAST_SWEEP: usize = 8192;
/// How long a sweep waits for a frame to lay the page out.
const MAX_SWEEP_DELAY: Duration = Duration::from_millis(100);

#[derive(Default)]
struct Sweeps {
    are_paused: Cell<bool>,
}

/// `forget_freed` is called after each sweep, since the ids of freed nodes are given out again.
pub fn connect(realm: &Rc<Realm>, forget_freed: fn(&Realm)) {
    let (dom, realm) = (&realm.dom, Rc::downgrade(realm));
    dom.set_crowd(LEAST_SWEEP);
    dom.when_crowded(move || {
        if let Some(realm) = realm.upgrade() {
            schedule_sweep(realm, forget_freed, None);
        }
    });
}

/// At the end of a task, no binding is holding a node by its id alone.
fn schedule_sweep(realm: Rc<Realm>, forget_freed: fn(&Realm), deadline: Option<PageTime>) {
    realm.clone().event_loop.at_end_of_task(move |event_loop| {
        if !realm.shared.get::<Sweeps>().are_paused.get() {
            // Freeing nodes needs a layout. Doing the next frame's here would make this task look slow.
            let deadline = deadline.unwrap_or(event_loop.now() + MAX_SWEEP_DELAY);
            if realm.dom.needs_layout() && event_loop.now() < deadline {
                return schedule_sweep(realm, forget_freed, Some(deadline));
            }
            realm.attempt(sweep(&realm));
            super::scrolling::forget_freed(&realm);
            forget_freed(&realm);
        }
        realm.dom.set_crowd(LEAST_SWEEP.max(2 * realm.dom.node_count()));
    });
}

/// The parser holds nodes that a script may have taken out of the document.
pub fn pause_sweeps(realm: &Realm, paused: bool) {
    realm.shared.get::<Sweeps>().are_paused.set(paused);
}

/// A tree outside the document lives while a script can reach any of its nodes. To ask the collector,
/// each tree's wrappers are tied into a cycle through one array, which is then held only weakly.
fn sweep(realm: &Rc<Realm>) -> Result<()> {
    let wrappers = realm.shared.get::<Wrappers>();
    let (mut unreachable, mut in_doubt) = (Vec::new(), Vec::new());
    for root in realm.dom.take_orphans().into_iter().filter(|root| !wrappers.windows.borrow().contains_key(root)) {
        let nodes = realm.dom.subtree_with_templates(root);
        let held: Vec<_> = nodes.iter().filter_map(|node| wrappers.by_node.borrow_mut().remove(node)).collect();
        if held.is_empty() {
            unreachable.push(root);
            continue;
        }
        let tie = held.clone().to_js(realm)?;
        held.iter()
            .filter_map(|wrapper| Platform::of(wrapper))
            .for_each(|wrapper| wrapper.set_slot("tree", tie.clone()));
        in_doubt.push((root, realm.new_built_in("WeakRef", vec![tie])?));
    }
    if !in_doubt.is_empty() {
        realm.engine.collect_garbage();
    }
    for (root, weak) in in_doubt {
        let tie = realm.call_intrinsic("WeakRef.prototype.deref", &weak, &[])?;
        let Some(held) = tie.get::<Option<Vec<Object>>>()? else {
            unreachable.push(root);
            continue;
        };
        realm.dom.orphan(root);
        for (wrapper, id) in held.iter().filter_map(|wrapper| Some((wrapper, node_of(wrapper)?))) {
            Platform::of(wrapper).and_then(|wrapper| wrapper.take_slot("tree"));
            wrappers.by_node.borrow_mut().insert(id, wrapper.clone());
        }
    }
    if !unreachable.is_empty() {
        realm.dom.free(unreachable);
    }
    Ok(())
}
