//! <https://drafts.csswg.org/resize-observer/>

use std::cell::Cell;
use std::rc::Rc;

use kurbo::{Rect, Size};

use super::{add_record, construct, deliver};
use crate::web::bindings::{Call, Realm, ToJs};
use crate::web::dom::{Dom, NodeId};
use crate::web::engine::{Object, Result, Value};
use crate::web::events::NewEvent;
use crate::web::nodes::dom_rect;

const MEMBERS: [&str; 5] = ["target", "contentRect", "contentBoxSize", "borderBoxSize", "devicePixelContentBoxSize"];

struct Observation {
    observer: Object,
    element: NodeId,
    /// Keeps the element alive.
    wrapper: Value,
    border_box: bool,
    reported: Cell<Option<Size>>,
}

type Observations = super::observations::Observations<Observation>;

/// The content box and the border box.
fn sizes(dom: &Dom, element: NodeId) -> [Size; 2] {
    let is_boxed = dom.has_box(element) && !dom.node(element).is_non_atomic_inline();
    if is_boxed { [dom.content_size(element), dom.layout_rect(element).size()] } else { [Size::ZERO; 2] }
}

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    let forget = |call: &Call, element| Ok(call.shared.get::<Observations>().remove(&call.target()?, element));
    realm.interface("ResizeObserverEntry", None)?.slots(&MEMBERS)?;
    realm
        .constructible("ResizeObserver", None, 1, |call| construct(call, ()))?
        .method("unobserve", 1, move |call| forget(call, Some(call.element_arg(0)?)))?
        .method("disconnect", 0, move |call| forget(call, None))?
        .method("observe", 1, move |call| {
            let (element, border_box) =
                (call.element_arg(0)?, call.dictionary(1)?.string("box")?.as_deref() == Some("border-box"));
            forget(call, Some(element))?;
            let observation = Observation {
                observer: call.target()?,
                element,
                wrapper: call.arg(0),
                border_box,
                reported: Cell::new(None),
            };
            call.shared.get::<Observations>().add(&call.target()?, element, observation);
            Ok(call.event_loop.request_frame())
        })?;
    Ok(())
}

/// Lays out and delivers, again and again, each round deeper in the tree than the last.
pub fn lay_out_and_deliver(realm: &Rc<Realm>) -> Result<()> {
    let (dom, observations, mut depth) = (&realm.dom, realm.shared.get::<Observations>(), 0);
    let depth_of = |observation: &Observation| dom.lineage(observation.element).count();
    let size_of = |observation: &Observation| sizes(dom, observation.element)[usize::from(observation.border_box)];
    loop {
        dom.update_layout();
        let changed: Vec<_> =
            observations.all().into_iter().filter(|it| it.reported.get() != Some(size_of(it))).collect();
        let (active, skipped): (Vec<_>, Vec<_>) = changed.into_iter().partition(|it| depth_of(it) > depth);
        let Some(shallowest) = active.iter().map(|it| depth_of(it)).min() else {
            if !skipped.is_empty() {
                let message = "ResizeObserver loop completed with undelivered notifications.";
                NewEvent::new(realm, "ErrorEvent", "error")
                    .cancelable(true)
                    .with("message", message)
                    .with("lineno", 0)
                    .fire(realm.window());
                dom.request_another_frame();
            }
            return Ok(());
        };
        depth = shallowest;
        for observation in &active {
            observation.reported.set(Some(size_of(observation)));
            add_record(&observation.observer, entry(realm, observation)?)?;
        }
        active.iter().for_each(|observation| deliver(realm, &observation.observer));
    }
}

fn entry(realm: &Rc<Realm>, observation: &Observation) -> Result<Object> {
    let (dom, element) = (&realm.dom, observation.element);
    let [content, border] = sizes(dom, element);
    let padding = if dom.has_box(element) { dom.node(element).final_layout().padding } else { Default::default() };
    let listed = |size: Size| {
        vec![realm.record([("inlineSize", size.width.to_js(realm)?), ("blockSize", size.height.to_js(realm)?)])?]
            .to_js(realm)
    };
    let rect = dom_rect(realm, Rect::from_origin_size((padding.left, padding.top), content))?;
    let values = [
        observation.wrapper.clone(),
        rect.into(),
        listed(content)?,
        listed(border)?,
        listed((content * dom.viewport().scale).round())?,
    ];
    realm.create_with("ResizeObserverEntry", (), MEMBERS.into_iter().zip(values))
}
