//! Keeps what was typed into password fields out of exported files.

use std::ops::Range;
use std::time::Duration;

use rustc_hash::FxHashMap;

use crate::page::{Action, Input, InputLog, Key, MAX_TIME, Modifiers, Page, PastPicture};
use crate::time::PageTime;
use crate::trace::{Frames, Secrets, Trace};

/// A recording has this key in place of each password character, so that a replay still runs the page's listeners.
const PLACEHOLDER_KEY: &str = "*";
/// These keys choose which character the next key types.
const CHARACTER_MODIFIER_KEYS: [&str; 8] =
    ["Shift", "CapsLock", "Alt", "AltGraph", "Dead", "Compose", "Process", "Unidentified"];
/// How long after a password key the page's output is redacted, unless a click or another key comes first.
const OUTPUT_REDACTION_DURATION: Duration = Duration::from_secs(1);

/// A run's input without its passwords, and what to remove from the rest of the run.
#[derive(Default)]
pub struct Redaction {
    pub events: Vec<Input>,
    pub secrets: Secrets,
    /// How many key presses were replaced with [`PLACEHOLDER_KEY`].
    pub replaced_key_count: usize,
    password_display_spans: Vec<Range<PageTime>>,
}

/// What a recording has for a secret key's press and release.
#[derive(Clone, Copy, PartialEq, Eq)]
enum KeyTreatment {
    Replace,
    Omit,
    /// For named keys, such as `Backspace`, and for shortcuts.
    Keep,
}

impl KeyTreatment {
    fn for_press(key: &Key, modifiers: Modifiers) -> Self {
        let is_named_key = key.key.len() > 1 && key.key.bytes().all(|byte| byte.is_ascii_alphanumeric());
        // Windows reports AltGr as Ctrl+Alt.
        let is_shortcut = (modifiers.control || modifiers.meta) && !modifiers.alt;
        if CHARACTER_MODIFIER_KEYS.contains(&key.key.as_str()) {
            Self::Omit
        } else if is_named_key || is_shortcut {
            Self::Keep
        } else {
            Self::Replace
        }
    }
}

impl Redaction {
    /// A key is secret if it went to a password field, or if its target is unknown because it was not dispatched.
    pub fn from_log(log: &InputLog) -> Self {
        let mut redaction = Self { password_display_spans: log.password_display_spans.clone(), ..Self::default() };
        let mut dispatch_spans = log.key_dispatch_spans.iter();
        // By `code`. A release is treated like its press, even if the focus has moved in between.
        let mut secret_keys_down = FxHashMap::default();
        let mut typed_text = String::new();
        // The dispatches of password keys since the last press that was not secret.
        let mut password_dispatches = Vec::new();
        for input in &log.events {
            let dispatch_span = input.action.key().and_then(|_| dispatch_spans.next());
            let secret_key = match &input.action {
                Action::KeyDown(key) if is_password_key(key) || dispatch_span.is_none() => {
                    let entry = (KeyTreatment::for_press(key, input.modifiers), is_password_key(key));
                    secret_keys_down.insert(&key.code, entry);
                    Some((key, entry))
                }
                Action::KeyUp(key) => secret_keys_down.remove(&key.code).map(|entry| (key, entry)),
                _ => None,
            };
            let is_press = input.action.is_press() == Some(true);
            let Some((key, (treatment, is_password))) = secret_key else {
                if is_press {
                    redaction.add_input_spans(&mut password_dispatches, input.arrived);
                }
                redaction.events.push(input.clone());
                continue;
            };
            if is_password {
                password_dispatches.push(dispatch_span.cloned().unwrap_or(input.arrived..MAX_TIME));
                if is_press && treatment == KeyTreatment::Replace {
                    typed_text.push_str(&key.key);
                } else if is_press && key.key == "Backspace" {
                    redaction.secrets.fragments.add_secret(&typed_text);
                    typed_text.pop();
                }
            }
            match treatment {
                KeyTreatment::Replace => redaction.push_placeholder_key(input, key.repeat),
                KeyTreatment::Omit => {}
                KeyTreatment::Keep => redaction.events.push(input.clone()),
            }
        }
        redaction.add_input_spans(&mut password_dispatches, MAX_TIME);
        redaction.secrets.fragments.add_secret(&typed_text);
        redaction
    }

    /// Drains `dispatches`. `next_press_time` is when the first press after them arrived.
    fn add_input_spans(&mut self, dispatches: &mut Vec<Range<PageTime>>, next_press_time: PageTime) {
        for dispatch in dispatches.drain(..) {
            let end = next_press_time.clamp(dispatch.end, dispatch.end + OUTPUT_REDACTION_DURATION);
            self.secrets.add_input_span(dispatch.start..end);
        }
    }

    fn push_placeholder_key(&mut self, input: &Input, repeat: bool) {
        let is_press = input.action.is_press() == Some(true);
        let placeholder = Key::new(PLACEHOLDER_KEY.into(), String::new(), repeat);
        let action = if is_press { Action::KeyDown(placeholder) } else { Action::KeyUp(placeholder) };
        self.replaced_key_count += usize::from(is_press);
        self.events.push(Input { action, modifiers: Modifiers::default(), ..*input });
    }

    /// Removes the pictures that were painted while a password was being typed or was displayed.
    pub fn remove_password_pictures(&self, pictures: &mut Vec<PastPicture>, frames: &Frames) {
        let display_start_times = self.password_display_spans.iter().map(|span| span.start);
        let Some(start_time) = display_start_times.chain(self.secrets.start_time()).min() else { return };
        pictures.retain(|picture| {
            let (frame_number, _) = picture.moment;
            let index = frames.recent.partition_point(|frame| frame.number < frame_number);
            match frames.recent.get(index) {
                Some(frame) if frame.number == frame_number => {
                    !self.secrets.is_during_input(frame.ended)
                        && !self.password_display_spans.iter().any(|span| span.contains(&frame.ended))
                }
                // The frame's own time has been discarded. A later frame gives an upper bound.
                later_frame => later_frame.is_some_and(|frame| frame.ended < start_time),
            }
        });
    }
}

/// Enter and Tab end a password, and are not part of it.
fn is_password_key(key: &Key) -> bool {
    key.password_flag.is_set() && !matches!(key.key.as_str(), "Enter" | "Tab")
}

/// Returns a function that gives the trace of `page` with no password in it. The function may be slow.
pub fn prepare_redacted_trace(page: &Page) -> impl FnOnce() -> Trace + Send + use<> {
    let trace = page.trace().clone();
    let has_ended = page.ending().is_some();
    let (mut summary, mut chunks) = trace.save();
    let secrets = Redaction::from_log(&page.input_log()).secrets;
    move || {
        // A running page could still add a password to its live trace.
        if has_ended && secrets.start_time().is_none() {
            return trace;
        }
        secrets.redact_trace(&mut summary, &mut chunks);
        Trace::restore(summary, chunks).expect("the chunks of a saved trace are contiguous")
    }
}
