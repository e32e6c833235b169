//! Which stretch of the run the timeline shows.

use std::ops::Range;
use std::time::Duration;

use egui::Rangef;

use crate::time::PageTime;

/// In nanoseconds, as all lengths here are.
const USUAL_LENGTH: f64 = 3e9;
const LEAST_LENGTH: f64 = 2e3;
/// The share of the width that is left bare after the last thing that happened.
const ROOM_AHEAD: f64 = 0.015;

/// Turns times into places, and back.
#[derive(Clone, Copy, Debug)]
pub struct Scale {
    pub xs: Rangef,
    start: f64,
    length: f64,
}

impl Scale {
    pub fn nanos_per_point(self) -> f64 {
        self.length / f64::from(self.xs.span())
    }

    /// A time far out of view is put just beyond the edge.
    pub fn x(self, time: PageTime) -> f32 {
        let along = (time.as_nanos() as f64 - self.start) / self.nanos_per_point();
        self.xs.expand(8.0).clamp(self.xs.min + along as f32)
    }

    pub fn time(self, x: f32) -> PageTime {
        PageTime::from_nanos(self.nanos(x) as u64)
    }

    fn nanos(self, x: f32) -> f64 {
        self.start + f64::from(x - self.xs.min) * self.nanos_per_point()
    }

    pub fn width(self, duration: Duration) -> f32 {
        (duration.as_nanos() as f64 / self.nanos_per_point()) as f32
    }

    pub fn span(self) -> Range<PageTime> {
        self.time(self.xs.min)..self.time(self.xs.max)
    }
}

#[derive(Clone, Copy, Default)]
pub struct Camera {
    /// Until the user zooms, it is the whole of a short run, or the last few seconds.
    length: Option<f64>,
    /// Until the user moves it, it follows the present.
    start: Option<f64>,
}

impl Camera {
    pub fn is_following(self) -> bool {
        self.start.is_none()
    }

    pub fn is_as_it_began(self) -> bool {
        self.start.is_none() && self.length.is_none()
    }

    /// `whole` is all that there is to show.
    pub fn scale(self, xs: Rangef, whole: &Range<PageTime>) -> Scale {
        let (first, last) = (whole.start.as_nanos() as f64, whole.end.as_nanos() as f64);
        let all = ((last - first) / (1.0 - ROOM_AHEAD)).max(LEAST_LENGTH);
        let length = self.length.unwrap_or(USUAL_LENGTH).clamp(LEAST_LENGTH, all);
        let latest = (last - length * (1.0 - ROOM_AHEAD)).max(first);
        Scale { xs, start: self.start.map_or(latest, |start| start.clamp(first, latest)), length }
    }

    /// What is at `x` stays there. With no place, a camera that follows the present goes on doing so.
    pub fn zoom(&mut self, scale: Scale, factor: f64, x: Option<f32>) {
        let length = (scale.length / factor).max(LEAST_LENGTH);
        let x = x.or(self.start.map(|_| scale.xs.center()));
        self.start = x.map(|x| scale.nanos(x) - (scale.nanos(x) - scale.start) * length / scale.length);
        self.length = Some(length);
    }

    pub fn pan(&mut self, scale: Scale, points: f32) {
        *self = Self { length: Some(scale.length), start: Some(scale.nanos(scale.xs.min - points)) };
    }

    /// Shows `span` in the middle, with half as much again on each side.
    pub fn frame(&mut self, span: Range<PageTime>) {
        let length = (span.end - span.start).as_nanos() as f64;
        *self = Self { length: Some(length * 2.0), start: Some(span.start.as_nanos() as f64 - length / 2.0) };
    }

    pub fn keep_in_view(&mut self, scale: Scale, time: PageTime) {
        if !(scale.span().start..=scale.span().end).contains(&time) {
            *self = Self { length: Some(scale.length), start: Some(time.as_nanos() as f64 - scale.length / 2.0) };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zooming_from_minutes_to_microseconds_keeps_the_time_under_the_pointer() {
        let (xs, whole) = (Rangef::new(100.0, 1100.0), PageTime::ZERO..PageTime::from_nanos(600_000_000_000));
        let mut camera = Camera::default();
        camera.zoom(camera.scale(xs, &whole), 1e-9, None);
        assert!(camera.scale(xs, &whole).span().start == whole.start && camera.is_following());
        let pointed_at = camera.scale(xs, &whole).time(400.0);
        (0..100).for_each(|_| camera.zoom(camera.scale(xs, &whole), 1.5, Some(400.0)));
        let scale = camera.scale(xs, &whole);
        assert_eq!(scale.span().end - scale.span().start, Duration::from_micros(2));
        assert!((scale.x(pointed_at) - 400.0).abs() < 1.0);
    }
}
