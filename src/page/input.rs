//! What the user does, in terms that belong to no window system.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use kurbo::{Point, Vec2};
use serde::{Deserialize, Serialize};

use crate::time::PageTime;

/// A mouse button.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Button {
    /// Usually the left.
    Primary,
    /// The middle, or the wheel.
    Auxiliary,
    /// Usually the right.
    Secondary,
}

/// The keys that are held along with some input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Modifiers {
    /// Shift.
    pub shift: bool,
    /// Ctrl.
    pub control: bool,
    /// Alt, or Option.
    pub alt: bool,
    /// The Windows key, or Cmd.
    pub meta: bool,
}

/// A key, by its names in UI Events.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Key {
    /// What it means, as in `a` or `Enter`.
    pub key: String,
    /// Where it is, as in `KeyA`.
    pub code: String,
    pub repeat: bool,
    #[serde(skip)]
    pub password_flag: PasswordFlag,
}

impl Key {
    pub fn new(key: String, code: String, repeat: bool) -> Self {
        Self { key, code, repeat, password_flag: PasswordFlag::default() }
    }
}

/// Set once a key has gone to a password field. Clones share it, so it also covers the other side of a comparison
/// and a replay in which the key goes elsewhere.
#[derive(Clone, Debug, Default)]
pub struct PasswordFlag(Arc<AtomicBool>);

impl PasswordFlag {
    pub fn set(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_set(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

impl PartialEq for PasswordFlag {
    fn eq(&self, other: &Self) -> bool {
        self.is_set() == other.is_set()
    }
}

impl Eq for PasswordFlag {}

/// Points and distances are in CSS pixels, from the viewport's corner.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Action {
    PointerMove(Point),
    PointerLeave,
    PointerDown(Point, Button),
    PointerUp(Point, Button),
    Wheel(Point, Vec2),
    KeyDown(Key),
    KeyUp(Key),
    /// The page has lost the keyboard focus, which releases all keys and buttons.
    Blur,
    Focus,
}

impl Action {
    /// The event that it is best known by.
    pub fn name(&self) -> &'static str {
        match self {
            Self::PointerMove(_) => "pointermove",
            Self::PointerLeave => "pointerleave",
            Self::PointerDown(..) => "pointerdown",
            Self::PointerUp(_, Button::Primary) => "click",
            Self::PointerUp(..) => "pointerup",
            Self::Wheel(..) => "wheel",
            Self::KeyDown(_) => "keydown",
            Self::KeyUp(_) => "keyup",
            Self::Blur => "blur",
            Self::Focus => "focus",
        }
    }

    pub fn key(&self) -> Option<&Key> {
        match self {
            Self::KeyDown(key) | Self::KeyUp(key) => Some(key),
            _ => None,
        }
    }

    /// Whether it begins an interaction or ends one, if it does either.
    pub fn is_press(&self) -> Option<bool> {
        match self {
            Self::PointerDown(..) | Self::KeyDown(_) => Some(true),
            Self::PointerUp(..) | Self::KeyUp(_) => Some(false),
            Self::PointerMove(_) | Self::PointerLeave | Self::Wheel(..) | Self::Blur | Self::Focus => None,
        }
    }

    /// Whether it waits for the start of a frame instead of being a task.
    pub fn is_frame_aligned(&self) -> bool {
        matches!(self, Self::PointerMove(_) | Self::PointerLeave | Self::Wheel(..))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Input {
    pub action: Action,
    pub modifiers: Modifiers,
    /// When it reached the window.
    pub arrived: PageTime,
    /// Two clicks from a script are two single clicks, however close they come.
    pub is_scripted: bool,
}

impl Input {
    /// Merges the next input into this one, if the two are of a kind that can be merged.
    pub fn coalesce(&mut self, next: &Self) -> bool {
        match (&mut self.action, &next.action) {
            _ if self.modifiers != next.modifiers => return false,
            (Action::PointerMove(at), Action::PointerMove(to)) => *at = *to,
            (Action::Wheel(at, sum), Action::Wheel(to, delta)) => (*at, *sum) = (*to, *sum + *delta),
            _ => return false,
        }
        true
    }
}
