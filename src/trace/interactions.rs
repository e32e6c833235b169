//! Clicks and keys, from their arrival to the frame that answers them.
//!
//! <https://w3c.github.io/event-timing/>

use std::cmp::Reverse;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::log::Log;
use super::record::FrameNumber;
use super::site::SiteId;
use crate::time::PageTime;

const KEPT: usize = 2000;
/// Enough to give INP exactly for 5,000 interactions.
const KEPT_SLOWEST: usize = 100;
const ROUNDING_MS: u64 = 8;

/// One press or release.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct InputTiming {
    /// The event's name.
    pub name: SiteId,
    /// A press and its release share a number. They count from 1.
    pub interaction: u32,
    /// When it reached the window.
    pub arrived: PageTime,
    /// When its task began.
    pub began: PageTime,
    /// When its task ended.
    pub handled: PageTime,
    /// When the next frame was shown. If none was wanted, this is when it was handled.
    pub shown: PageTime,
}

impl InputTiming {
    /// Input delay, processing, and presentation delay.
    pub fn parts(&self) -> [Duration; 3] {
        [self.began - self.arrived, self.handled - self.began, self.shown - self.handled]
    }

    /// As one with a `later` event that the same frame answered, named for whichever was handled for longer.
    pub fn joined(self, later: Self) -> Self {
        let is_chief = later.interaction == self.interaction && later.parts()[1] > self.parts()[1];
        Self { name: if is_chief { later.name } else { self.name }, handled: later.handled, ..self }
    }

    /// To the nearest 8 ms, as the standard reports it.
    pub fn duration(&self) -> Duration {
        let steps = ((self.shown - self.arrived).as_secs_f64() * 1e3 / ROUNDING_MS as f64).round();
        Duration::from_millis(steps as u64 * ROUNDING_MS)
    }
}

/// All the input so far.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Interactions {
    /// Those that have been answered.
    pub events: Log<InputTiming, KEPT>,
    /// The first of all.
    pub first: Option<InputTiming>,
    /// How many interactions there have been.
    pub count: u32,
    /// The longest event of each of the slowest interactions, slowest first.
    slowest: Vec<InputTiming>,
    running: Option<InputTiming>,
    /// Each with the frame that answers it, once that has begun.
    unanswered: Vec<(InputTiming, Option<FrameNumber>)>,
}

impl Interactions {
    /// The event that gives Interaction to Next Paint: the slowest, but for one in every fifty.
    /// One that is still unanswered at `now` counts as far as it has got.
    pub fn inp(&self, now: PageTime) -> Option<InputTiming> {
        let answered = self.slowest.get(self.count as usize / 50).or(self.slowest.last()).copied();
        answered
            .into_iter()
            .chain(self.under_way(now).reduce(InputTiming::joined))
            .max_by_key(|event| event.shown - event.arrived)
    }

    /// The events that are being handled or wait for a frame, as they stand at `now`.
    pub fn under_way(&self, now: PageTime) -> impl Iterator<Item = InputTiming> {
        let running = self.running.map(|event| InputTiming { handled: now, ..event });
        self.unanswered.iter().map(|&(event, _)| event).chain(running).map(move |it| InputTiming { shown: now, ..it })
    }

    pub(super) fn begin(&mut self, name: SiteId, [arrived, began]: [PageTime; 2], is_press: bool) {
        self.count = (self.count + u32::from(is_press)).max(1);
        self.running =
            Some(InputTiming { name, interaction: self.count, arrived, began, handled: began, shown: began });
    }

    #[inline]
    pub(super) fn task_ended(&mut self, at: PageTime, wants_frame: bool) {
        match self.running.take().map(|event| InputTiming { handled: at, ..event }) {
            Some(event) if wants_frame => self.unanswered.push((event, None)),
            Some(event) => self.finish(InputTiming { shown: at, ..event }, &[]),
            None => {}
        }
    }

    pub(super) fn frame_ended(&mut self, number: FrameNumber) {
        self.unanswered.iter_mut().for_each(|(_, frame)| *frame = frame.or(Some(number)));
    }

    /// With no number, the page has been hidden and nothing will be shown.
    pub(super) fn frame_shown(&mut self, number: Option<FrameNumber>, at: PageTime) {
        let is_answered = |frame: Option<FrameNumber>| number.is_none() || (frame.is_some() && frame <= number);
        let answered: Vec<_> = self
            .unanswered
            .extract_if(.., |(_, frame)| is_answered(*frame))
            .map(|(event, _)| InputTiming { shown: at, ..event })
            .collect();
        (0..answered.len()).for_each(|index| self.finish(answered[index], &answered[index + 1..]));
    }

    /// As in the web-vitals library, `later` events of the same frame count as processing.
    fn finish(&mut self, event: InputTiming, later: &[InputTiming]) {
        self.events.push(event);
        self.first.get_or_insert(event);
        let event = later.iter().copied().fold(event, InputTiming::joined);
        let latency = |event: &InputTiming| event.shown - event.arrived;
        match self.slowest.iter_mut().find(|other| other.interaction == event.interaction) {
            Some(other) => *other = std::cmp::max_by_key(event, *other, latency),
            None => self.slowest.push(event),
        }
        self.slowest.sort_by_key(|event| Reverse(latency(event)));
        self.slowest.truncate(KEPT_SLOWEST);
    }
}
