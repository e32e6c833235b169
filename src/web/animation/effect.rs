//! Keyframes with their timing: what an animation does at any moment.

use super::curve::Tracks;
use super::easing::Easing;
use super::interpolate::between;
use super::timing::{self, Direction, Fill, Keyframe, Timing};
use crate::web::bindings::{Call, Dictionary};
use crate::web::dom::{Dom, NodeId};
use crate::web::engine::{self, Object, Result, Value};
use crate::web::nodes::to_dashed;

const NOT_PROPERTIES: [&str; 3] = ["offset", "easing", "composite"];

pub struct Effect {
    pub element: NodeId,
    pub tracks: Tracks,
    pub timing: Timing,
}

fn member<T>(call: &Call, options: &Dictionary, [name, default]: [&str; 2], parse: fn(&str) -> Option<T>) -> Result<T> {
    let text = options.string(name)?.unwrap_or_else(|| default.into());
    parse(&text).ok_or_else(|| call.fail("TypeError", &format!("'{text}' is not a valid value for {name}")))
}

fn easing(call: &Call, options: &Dictionary) -> Result<Easing> {
    member(call, options, ["easing", "linear"], Easing::parse)
}

fn refuse_compositing(call: &Call, options: &Dictionary) -> Result<()> {
    match options.string("composite")?.as_deref() {
        None | Some("replace" | "auto") => Ok(()),
        Some(_) => Err(call.fail("NotSupportedError", "loopscope's animations only replace values.")),
    }
}

/// Gives evenly spaced offsets to the keyframes that have none.
fn spaced(given: &[Option<f64>]) -> Vec<f64> {
    let last = given.len().saturating_sub(1);
    let known = |index: usize| {
        given[index]
            .or((index == last).then_some(1.0))
            .or((index == 0).then_some(0.0))
            .map(|offset| (index as f64, offset))
    };
    let offset = |index: usize| {
        let ((from, start), (to, end)) = ((0..=index).rev().find_map(known)?, (index..=last).find_map(known)?);
        Some(if from == to { start } else { start + (end - start) * (index as f64 - from) / (to - from) })
    };
    (0..given.len()).filter_map(offset).collect()
}

impl Effect {
    /// From the arguments of `animate`.
    pub fn new(call: &Call) -> Result<Self> {
        let (element, has_options) = (call.element()?, call.arg(1).is_object());
        let options = Dictionary::new(call, if has_options { call.arg(1) } else { call.undefined() })?;
        let duration = if has_options {
            options.number("duration")?
        } else {
            call.optional(1).as_ref().map(engine::to_number).transpose()?
        };
        let (duration, iterations) = (duration.unwrap_or(0.0), options.number("iterations")?.unwrap_or(1.0));
        let iteration_start = options.number("iterationStart")?.unwrap_or(0.0);
        if !(duration >= 0.0 && iterations >= 0.0 && iteration_start >= 0.0) {
            return Err(call.fail("TypeError", "duration, iterations and iterationStart must be non-negative."));
        }
        refuse_compositing(call, &options)?;
        if options.get("pseudoElement")?.is_some_and(|name| !name.is_null()) {
            return Err(call.fail("NotSupportedError", "loopscope animates pseudo-elements only from CSS."));
        }
        let timing = Timing {
            delay: options.number("delay")?.unwrap_or(0.0),
            end_delay: options.number("endDelay")?.unwrap_or(0.0),
            duration,
            iterations,
            iteration_start,
            direction: member(call, &options, ["direction", "normal"], Direction::parse)?,
            fill: member(call, &options, ["fill", "auto"], Fill::parse)?,
            easing: easing(call, &options)?,
        };
        let mut effect = Self { element, tracks: Tracks::new(), timing };
        call.arg(0).into_object().map(|keyframes| effect.read_keyframes(call, keyframes)).transpose()?;
        for (property, track) in &mut effect.tracks {
            // An end that is left out is the value that the element has anyway.
            timing::complete(track, &Easing::LINEAR, || {
                call.dom.update_layout();
                call.dom.blitz().resolved_style_value(element, property)
            });
        }
        Ok(effect)
    }

    fn read_keyframes(&mut self, call: &Call, keyframes: Object) -> Result<()> {
        let is_list = keyframes.is_array();
        let frames = if is_list { call.sequence(&keyframes)? } else { vec![keyframes.into()] };
        let list = |value: Value| if value.is_array() { call.sequence(&value) } else { Ok(vec![value]) };
        let offsets = |frame: &Value| Dictionary::new(call, frame.clone())?.get("offset")?.map_or(Ok(Vec::new()), list);
        let frame_offsets = frames
            .iter()
            .map(|frame| Ok(offsets(frame)?.first().and_then(Value::as_number)))
            .collect::<Result<Vec<_>>>()?;
        for (frame, frame_offset) in frames.iter().zip(spaced(&frame_offsets)) {
            let options = Dictionary::new(call, frame.clone())?;
            refuse_compositing(call, &options)?;
            let (easing, given) = (easing(call, &options)?, offsets(frame)?);
            for entry in Object::from_value(frame.clone())?.props::<String, Value>() {
                let (name, values) = entry.and_then(|(name, values)| Ok((name, list(values)?)))?;
                let property = if name.starts_with("--") { name } else { to_dashed(&name) };
                let own_offsets =
                    spaced(&(0..values.len()).map(|index| given.get(index)?.as_number()).collect::<Vec<_>>());
                for (value, own_offset) in
                    values.iter().zip(own_offsets).filter(|_| !NOT_PROPERTIES.contains(&property.as_str()))
                {
                    let value = engine::to_string(value)?;
                    call.dom.check_css_declaration(self.element, &property, &value);
                    let Some(value) = call.dom.normalise(&property, &value, &property) else {
                        continue;
                    };
                    let offset = if is_list { frame_offset } else { own_offset };
                    self.tracks.entry(property.clone()).or_default().push(Keyframe {
                        offset,
                        easing: easing.clone(),
                        value,
                    });
                }
            }
        }
        Ok(())
    }

    /// Whether `other`, once both are over, hides all that this one does.
    pub fn is_replaced_by(&self, other: &Self) -> bool {
        self.element == other.element && self.tracks.keys().all(|property| other.tracks.contains_key(property))
    }

    /// Each property with its value at `time`. `backwards` says that time is running down.
    pub fn values(&self, dom: &Dom, time: f64, backwards: bool) -> Vec<(String, String)> {
        let Some(progress) = self.timing.progress(time, backwards) else { return Vec::new() };
        let value = |property: &str, track: &[Keyframe<String>]| {
            let (from, to, share) = timing::segment(track, progress);
            if property == "transform"
                && let Some(transform) = dom.interpolate_transforms(self.element, from, to, share)
            {
                return transform;
            }
            between(from, to, share)
        };
        self.tracks.iter().map(|(property, track)| (property.clone(), value(property, track))).collect()
    }
}
