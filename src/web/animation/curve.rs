//! An animation of transform and opacity as plain data, which another thread can follow.

use std::collections::BTreeMap;
use std::sync::Arc;

use style::properties::animated_properties::AnimationValue;
use style::values::animated::{Animate, Procedure};

use super::easing::Easing;
use super::timing::{self, Direction, Fill, Keyframe, Timing};
use crate::time::PageTime;
use crate::web::dom::{CssTiming, Dom, NodeId};

pub type Tracks = BTreeMap<String, Vec<Keyframe<String>>>;

struct Track {
    keyframes: Vec<Keyframe<AnimationValue>>,
    /// What the property goes back to when the animation has no effect.
    beneath: AnimationValue,
}

pub struct Curve {
    timing: Timing,
    tracks: Vec<Track>,
}

impl Curve {
    /// Gives nothing if any of the properties needs the page's thread, as in a browser.
    pub fn new(dom: &Dom, element: NodeId, timing: &Timing, tracks: &Tracks) -> Option<Arc<Self>> {
        let compile = |(property, keyframes): (&String, &Vec<Keyframe<String>>)| {
            let value = |text: &str| dom.composited_value(element, property, text);
            let compiled = |it: &Keyframe<String>| {
                Some(Keyframe { offset: it.offset, easing: it.easing.clone(), value: value(&it.value)? })
            };
            let keyframes = keyframes.iter().map(compiled).collect::<Option<_>>()?;
            Some(Track { keyframes, beneath: value(&dom.value_beneath_animations(element, property)?)? })
        };
        Some(Arc::new(Self { timing: timing.clone(), tracks: tracks.iter().map(compile).collect::<Option<_>>()? }))
    }

    /// For a transition, the element's present value is taken to be where it starts from.
    pub fn of_css(dom: &Dom, css: &CssTiming) -> Option<Arc<Self>> {
        let (easing, mut tracks) = (Easing::parse(&css.easing)?, Tracks::new());
        let keyframes = match css.is_transition {
            true => vec![(0.0, vec![(css.name.clone(), dom.present_value(css.element, &css.name)?)])],
            false => dom.keyframes(&css.name),
        };
        for (offset, mut values) in keyframes {
            let own = values.extract_if(.., |(property, _)| property == "animation-timing-function").last();
            let easing = own.map_or(Some(easing.clone()), |(_, text)| Easing::parse(&text))?;
            for (property, value) in values {
                tracks.entry(property).or_default().push(Keyframe { offset, easing: easing.clone(), value });
            }
        }
        for (property, track) in &mut tracks {
            let beneath = dom.value_beneath_animations(css.element, property)?;
            timing::complete(track, &easing, || beneath.clone());
        }
        let (delay, duration, iterations) = (css.delay * 1e3, css.duration * 1e3, css.iterations);
        let (direction, fill) = (Direction::parse(&css.direction)?, Fill::parse(&css.fill)?);
        let timing = Timing {
            delay,
            end_delay: 0.0,
            duration,
            iterations,
            iteration_start: 0.0,
            direction,
            fill,
            easing: Easing::LINEAR,
        };
        Self::new(dom, css.element, &timing, &tracks)
    }
}

/// A curve that is being played.
pub struct Playing {
    pub element: NodeId,
    /// There is none for an animation that needs the page's thread.
    pub curve: Option<Arc<Curve>>,
    /// How many milliseconds in it was at this page time, and how fast it goes on.
    pub position: (f64, PageTime),
    pub rate: f64,
}

impl Playing {
    /// Lays its values at `time` over those in `values`.
    pub fn apply(&self, time: PageTime, values: &mut Vec<AnimationValue>) {
        let Some(curve) = &self.curve else { return };
        let position = self.position.0 + (time.as_millis() - self.position.1.as_millis()) * self.rate;
        for Track { keyframes, beneath } in &curve.tracks {
            let Some(progress) = curve.timing.progress(position, self.rate < 0.0) else {
                values.insert(0, beneath.clone());
                continue;
            };
            let (from, to, progress) = timing::segment(keyframes, progress);
            let mixed = from.animate(to, Procedure::Interpolate { progress });
            values.push(mixed.unwrap_or_else(|()| if progress < 0.5 { from } else { to }.clone()));
        }
    }
}
