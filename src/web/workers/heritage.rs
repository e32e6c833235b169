//! What a worker takes with it from the loop that starts it, in a browser and in Node alike.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use url::Url;

use crate::event_loop::{Halt, Limit, Pool};
use crate::page::{Address, Host, MAX_WORKERS};
use crate::web::bindings::{Call, Realm, Scope};
use crate::web::engine::Result;
use crate::web::events;
use crate::web::loading::{Loader, Site, TypedBytes};
use crate::web::window::{self, Channels};

#[derive(Clone)]
pub struct Heritage {
    pub site: Site,
    pub pool: Pool,
    blobs: FxHashMap<String, TypedBytes>,
    channels: Channels,
}

/// A loop's workers end with it.
#[derive(Default)]
struct Children(RefCell<Vec<Address>>);

impl Heritage {
    /// For a program's first loop.
    pub fn new(site: Site) -> Self {
        Self { site, pool: Pool::default(), blobs: Default::default(), channels: Default::default() }
    }

    pub fn of(realm: &Realm) -> Option<Self> {
        let (loader, pool) = (realm.shared.get::<Loader>(), Pool::clone(&realm.shared.get::<RefCell<Pool>>().borrow()));
        let (blobs, channels) = (loader.blobs.borrow().clone(), window::channels(realm).borrow().clone());
        Some(Self { site: loader.site.get()?.clone(), pool, blobs, channels })
    }

    /// A realm with no document, and the interfaces that its scope shares with a window.
    pub fn into_realm(self, host: Host, scope: Scope, url: Url) -> Result<OwnedRealm> {
        let owned = OwnedRealm(Realm::first(host, scope, url, None)?);
        let (realm, loader) = (&owned.0, owned.0.shared.get::<Loader>());
        loader.site.get_or_init(|| self.site);
        loader.blobs.replace(self.blobs);
        window::channels(realm).replace(self.channels);
        realm.shared.get::<RefCell<Pool>>().replace(self.pool);
        window::links::listen(realm);
        events::install(realm)?;
        window::install(realm).map(|()| owned)
    }
}

/// Dropping it ends the realm, and its workers.
pub struct OwnedRealm(pub Rc<Realm>);

impl Drop for OwnedRealm {
    fn drop(&mut self) {
        self.0.shared.get::<Children>().0.take().iter().for_each(|child| _ = self.0.post.dismiss(child));
        self.0.shut_down();
    }
}

/// Sets a place aside for a worker of the calling realm's.
pub fn hire(call: &Call) -> Address {
    let Some(worker) = call.post.hire() else { Halt::PastLimit(Limit::Workers, MAX_WORKERS).unwind() };
    let children = call.shared.get::<Children>();
    children.0.borrow_mut().retain(|child| !child.stop.is_raised());
    children.0.borrow_mut().push(worker.clone());
    worker
}
