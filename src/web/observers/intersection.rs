//! <https://w3c.github.io/IntersectionObserver/>

use std::cell::Cell;
use std::rc::Rc;

use kurbo::{Insets, Rect};

use super::{add_record, construct, deliver, label, take_records};
use crate::time::PageTime;
use crate::trace::TaskSource;
use crate::web::bindings::{Call, Data, Platform, Realm, ToJs};
use crate::web::dom::{Dom, NodeId};
use crate::web::engine::{self, Object, Result, Value};
use crate::web::nodes::{dom_rect, node_of};

const MEMBERS: [&str; 7] =
    ["time", "target", "isIntersecting", "intersectionRatio", "rootBounds", "boundingClientRect", "intersectionRect"];

struct Observer {
    root: Option<NodeId>,
    /// Top, right, bottom and left, each with whether it is a percentage.
    margins: [(f64, bool); 4],
    thresholds: Vec<f64>,
}

impl Data for Observer {}

struct Observation {
    observer: Object,
    target: Value,
    /// How many thresholds it had reached when it was last reported.
    reported: Cell<Option<usize>>,
}

type Observations = super::observations::Observations<Observation>;

fn new(call: &Call) -> Result<Object> {
    let options = call.dictionary(1)?;
    let margin = |text: &str| {
        text.strip_suffix("px")
            .map(|it| (it, false))
            .or(text.strip_suffix('%').map(|it| (it, true)))
            .and_then(|(number, percent)| Some((number.parse().ok()?, percent)))
    };
    let margins: Option<Vec<_>> =
        options.string("rootMargin")?.unwrap_or_default().split_ascii_whitespace().map(margin).collect();
    let margins = match margins.as_deref() {
        Some([]) => [(0.0, false); 4],
        Some(&[all]) => [all; 4],
        Some(&[vertical, horizontal]) => [vertical, horizontal, vertical, horizontal],
        Some(&[top, horizontal, bottom]) => [top, horizontal, bottom, horizontal],
        Some(&[top, right, bottom, left]) => [top, right, bottom, left],
        _ => return Err(call.fail("SyntaxError", "rootMargin must be specified in pixels or percent.")),
    };
    let given = options
        .get("threshold")?
        .map_or(Ok(Vec::new()), |it| if it.is_object() { call.sequence(&it) } else { Ok(vec![it]) })?;
    let mut thresholds = given.iter().map(engine::to_number).collect::<Result<Vec<_>>>()?;
    if !thresholds.iter().all(|threshold| (0.0..=1.0).contains(threshold)) {
        return Err(call.fail("RangeError", "Threshold values must be numbers between 0 and 1"));
    }
    thresholds.extend(thresholds.is_empty().then_some(0.0));
    thresholds.sort_by(f64::total_cmp);
    let root = options.get("root")?.to_js(call)?;
    let observer = construct(
        call,
        Observer { root: node_of(&root).filter(|&root| call.dom.is_element(root)), margins, thresholds },
    )?;
    Platform::of(&observer).inspect(|observer| observer.set_slot("root", root));
    Ok(observer)
}

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    let forget = |call: &Call, element| Ok(call.shared.get::<Observations>().remove(&call.target()?, element));
    realm.interface("IntersectionObserverEntry", None)?.slots(&MEMBERS)?;
    realm
        .constructible("IntersectionObserver", None, 1, new)?
        .slots(&["root"])?
        .getter("thresholds", |call| Ok(call.data::<Observer>()?.thresholds.clone()))?
        .getter("rootMargin", |call| {
            Ok(call
                .data::<Observer>()?
                .margins
                .map(|(size, percent)| format!("{size}{}", if percent { "%" } else { "px" }))
                .join(" "))
        })?
        .method("takeRecords", 0, take_records)?
        .method("unobserve", 1, move |call| forget(call, Some(call.element_arg(0)?)))?
        .method("disconnect", 0, move |call| forget(call, None))?
        .method("observe", 1, |call| {
            let observation = Observation { observer: call.target()?, target: call.arg(0), reported: Cell::new(None) };
            call.shared.get::<Observations>().add(&call.target()?, call.element_arg(0)?, observation);
            Ok(call.event_loop.request_frame())
        })?;
    Ok(())
}

impl Observer {
    fn root_bounds(&self, dom: &Dom) -> Rect {
        let rect = self.root.map_or_else(
            || dom.viewport().size().to_rect(),
            |root| dom.clip_rect(root).unwrap_or_else(|| dom.bounding_rect(root)),
        );
        let side = |index: usize, whole: f64| {
            if self.margins[index].1 { self.margins[index].0 * whole / 100.0 } else { self.margins[index].0 }
        };
        rect + Insets::new(side(3, rect.width()), side(0, rect.height()), side(1, rect.width()), side(2, rect.height()))
    }

    /// Boxes that only touch count as intersecting.
    fn intersection(&self, dom: &Dom, element: NodeId) -> Option<Rect> {
        let between = dom.lineage(element).skip(1).take_while(|&node| Some(node) != self.root && dom.is_element(node));
        let is_inside = self.root.is_none_or(|root| dom.lineage(element).skip(1).any(|ancestor| ancestor == root));
        let mut clips = between.filter_map(|node| dom.clip_rect(node)).chain([self.root_bounds(dom)]);
        let rect = (is_inside && dom.has_box(element)).then(|| dom.bounding_rect(element))?;
        clips.try_fold(rect, |rect, clip| rect.overlaps(clip).then(|| rect.intersect(clip)))
    }
}

/// The frame only takes the measurements. The callbacks run in a task after it.
pub fn update(realm: &Rc<Realm>, time: PageTime) -> Result<()> {
    let (dom, observations, mut changed) = (&realm.dom, realm.shared.get::<Observations>(), Vec::new());
    for observation in observations.all() {
        let Observation { observer, target, reported } = &*observation;
        let Some((options, element)) = Platform::data_of::<Observer>(observer).zip(node_of(target)) else { continue };
        let (bounds, shared) = (dom.bounding_rect(element), options.intersection(dom, element));
        let ratio = shared.map_or(0.0, |shared| if bounds.area() > 0.0 { shared.area() / bounds.area() } else { 1.0 });
        let reached = shared.map_or(0, |_| options.thresholds.partition_point(|&threshold| threshold <= ratio));
        if reported.replace(Some(reached)) == Some(reached) {
            continue;
        }
        // Chromium counts it as intersecting only from the lowest threshold on.
        let scalars =
            [time.as_millis().to_js(realm)?, target.clone(), (reached > 0).to_js(realm)?, ratio.to_js(realm)?];
        let rects = [options.root_bounds(dom), bounds, shared.unwrap_or_default()]
            .map(|rect| dom_rect(realm, rect).map(Value::from));
        let values = scalars.into_iter().chain(rects.into_iter().collect::<Result<Vec<_>>>()?);
        add_record(observer, realm.create_with("IntersectionObserverEntry", (), MEMBERS.into_iter().zip(values))?)?;
        changed.push(observer.clone());
    }
    if let Some(label) = changed.first().map(|observer| label(realm, observer)) {
        let realm = realm.clone();
        realm
            .clone()
            .event_loop
            .queue_task(TaskSource::DomManipulation, label, move |_| changed.iter().for_each(|it| deliver(&realm, it)));
    }
    Ok(())
}
