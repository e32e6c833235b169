//! How far along an animation is at any moment.
//!
//! <https://drafts.csswg.org/web-animations-1/#timing-model>

use super::easing::Easing;

/// Times are in milliseconds.
#[derive(Clone, Debug, PartialEq)]
pub struct Timing {
    pub delay: f64,
    pub end_delay: f64,
    pub duration: f64,
    pub iterations: f64,
    pub iteration_start: f64,
    pub direction: Direction,
    pub fill: Fill,
    pub easing: Easing,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Direction {
    is_reversed: bool,
    alternates: bool,
}

impl Direction {
    pub fn parse(name: &str) -> Option<Self> {
        let index = ["normal", "reverse", "alternate", "alternate-reverse"].iter().position(|known| *known == name)?;
        Some(Self { is_reversed: index % 2 == 1, alternates: index >= 2 })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fill {
    backwards: bool,
    forwards: bool,
}

impl Fill {
    pub fn parse(name: &str) -> Option<Self> {
        let [backwards, forwards] = ["backwards", "forwards"].map(|side| name == side || name == "both");
        (backwards || forwards || matches!(name, "none" | "auto")).then_some(Self { backwards, forwards })
    }
}

#[derive(Clone)]
pub struct Keyframe<V> {
    pub offset: f64,
    pub easing: Easing,
    pub value: V,
}

/// The values that `progress` lies between, and how far it is from the first to the second.
pub fn segment<V>(track: &[Keyframe<V>], progress: f64) -> (&V, &V, f64) {
    let next = track.iter().position(|keyframe| keyframe.offset > progress).unwrap_or(track.len());
    let next = next.clamp(1, track.len() - 1);
    let (from, to) = (&track[next - 1], &track[next]);
    let share = if to.offset > from.offset { (progress - from.offset) / (to.offset - from.offset) } else { 1.0 };
    (&from.value, &to.value, from.easing.apply(share))
}

/// Gives a track the ends that it lacks.
pub fn complete<V>(track: &mut Vec<Keyframe<V>>, easing: &Easing, value: impl Fn() -> V) {
    for (offset, index) in [(1.0, track.len()), (0.0, 0)] {
        if track.iter().all(|keyframe| keyframe.offset != offset) {
            track.insert(index, Keyframe { offset, easing: easing.clone(), value: value() });
        }
    }
}

impl Timing {
    fn active_duration(&self) -> f64 {
        if self.duration == 0.0 { 0.0 } else { self.duration * self.iterations }
    }

    pub fn end(&self) -> f64 {
        (self.delay + self.active_duration() + self.end_delay).max(0.0)
    }

    /// Gives nothing while it has no effect. `backwards` says that time is running down.
    pub fn progress(&self, time: f64, backwards: bool) -> Option<f64> {
        let active = time - self.delay;
        let (overall, has_ended) = match () {
            () if active < 0.0 || (backwards && active == 0.0) => self.fill.backwards.then_some((0.0, false))?,
            () if active >= self.active_duration() => {
                (self.fill.forwards || backwards).then_some((self.iterations, true))?
            }
            () => (active / self.duration, false),
        };
        let overall = overall + self.iteration_start;
        // One that ends with an iteration stays at the end of that, and does not begin the next.
        let iteration = if has_ended && self.iterations > 0.0 { overall.ceil() - 1.0 } else { overall.floor() };
        let share = overall - iteration;
        let is_reversed = self.direction.is_reversed != (self.direction.alternates && iteration % 2.0 == 1.0);
        Some(self.easing.apply(if is_reversed { 1.0 - share } else { share }))
    }
}
