//! All the input of one run, kept for replay.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::input::Input;
use crate::canvas::Viewport;
use crate::time::PageTime;

/// The page has `viewport` from `time` on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ViewportChange {
    pub time: PageTime,
    pub viewport: Viewport,
}

/// It has no size limit. Pointer moves and wheel turns are logged after coalescing, so about once a frame.
#[derive(Clone, Debug, Default)]
pub struct InputLog {
    pub events: Vec<Input>,
    /// The first entry is the initial viewport.
    pub viewport_changes: Vec<ViewportChange>,
    /// When each key event of `events` was dispatched, in order. Key events beyond the last entry are still queued
    /// or being dispatched, so their target is unknown.
    pub key_dispatch_spans: Vec<Range<PageTime>>,
    /// When the page's frames showed text that was typed into a password field.
    pub password_display_spans: Vec<Range<PageTime>>,
}

impl InputLog {
    /// A log whose `events` have all been dispatched, as those of a recording have.
    pub fn from_dispatched(events: Vec<Input>, viewport_changes: Vec<ViewportChange>) -> Self {
        let key_events = events.iter().filter(|input| input.action.key().is_some());
        let key_dispatch_spans = key_events.map(|input| input.arrived..input.arrived).collect();
        Self { events, viewport_changes, key_dispatch_spans, password_display_spans: Vec::new() }
    }

    pub(super) fn push_viewport(&mut self, time: PageTime, viewport: Viewport) {
        if self.viewport_changes.last().is_none_or(|last| last.viewport != viewport) {
            self.viewport_changes.push(ViewportChange { time, viewport });
        }
    }

    /// Records whether the frames from `now` on show a password.
    pub fn set_password_displayed(&mut self, now: PageTime, is_displayed: bool) {
        let open_span = self.password_display_spans.last_mut().filter(|span| span.end == MAX_TIME);
        match open_span {
            Some(span) if !is_displayed => span.end = now,
            None if is_displayed => self.password_display_spans.push(now..MAX_TIME),
            _ => {}
        }
    }
}

/// The end of a span that is still open.
pub const MAX_TIME: PageTime = PageTime::from_nanos(u64::MAX);
