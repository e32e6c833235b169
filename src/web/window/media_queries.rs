//! <https://drafts.csswg.org/cssom-view/#the-mediaquerylist-interface>

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use crate::canvas::Viewport;
use crate::web::bindings::{Data, Platform, Realm};
use crate::web::engine::{Result, Value};
use crate::web::events::{NewEvent, install_handlers};

struct Query {
    text: String,
    reported: Cell<bool>,
}

impl Data for Query {}

#[derive(Default)]
struct Queries {
    lists: RefCell<Vec<Value>>,
    /// How many were left when they were last looked over.
    kept: Cell<usize>,
    /// Only a new viewport can change an answer.
    answered_for: Cell<Option<Viewport>>,
}

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    let list = realm.interface("MediaQueryList", Some("EventTarget"))?;
    install_handlers(&list, "change")?;
    list.getter("media", |call| Ok(call.data::<Query>()?.text.clone()))?
        .getter("matches", |call| Ok(call.dom.matches_media(&call.data::<Query>()?.text)))?;
    realm.globals().method("matchMedia", 1, |call| {
        let text = call.string(0)?;
        let list = call.create("MediaQueryList", Query { reported: call.dom.matches_media(&text).into(), text })?;
        let queries = call.shared.get::<Queries>();
        if queries.lists.borrow().len() > 2 * queries.kept.get() {
            queries.lists.replace(call.drop_unheard(queries.lists.take())?);
            queries.kept.set(queries.lists.borrow().len());
        }
        queries.lists.borrow_mut().push(list.clone().into());
        Ok(list)
    })?;
    Ok(())
}

pub fn report_media_changes(realm: &Rc<Realm>) {
    let (queries, viewport) = (realm.shared.get::<Queries>(), Some(realm.dom.viewport()));
    let lists =
        if queries.answered_for.replace(viewport) == viewport { Vec::new() } else { queries.lists.borrow().clone() };
    for (list, query) in lists.iter().filter_map(|list| Some((list.as_object()?, Platform::data_of::<Query>(list)?))) {
        let matches = realm.dom.matches_media(&query.text);
        if query.reported.replace(matches) != matches {
            NewEvent::new(realm, "MediaQueryListEvent", "change")
                .with("media", query.text.as_str())
                .with("matches", matches)
                .fire(list);
        }
    }
}
