//! Decides when the page is told that it has lost or regained the keyboard focus.

use crate::page::Action;

/// A run starts out focused, whatever has the focus in the window. Only later changes reach it.
#[derive(Default)]
pub struct PageFocus {
    had_focus: bool,
    /// The page has lost the focus, and has not been sent [`Action::Blur`] yet.
    is_blur_pending: bool,
    /// The last action sent was [`Action::Blur`].
    is_blurred: bool,
}

impl PageFocus {
    /// Returns the action to send, if any. With `is_deferred`, a change is remembered and returned by a later call.
    pub fn update_state(&mut self, has_focus: bool, is_deferred: bool) -> Option<Action> {
        self.is_blur_pending = !has_focus && (self.had_focus || self.is_blur_pending);
        self.had_focus = has_focus;
        if is_deferred {
            return None;
        }
        if self.is_blur_pending {
            self.is_blur_pending = false;
            self.is_blurred = true;
            return Some(Action::Blur);
        }
        if has_focus && self.is_blurred {
            self.is_blurred = false;
            return Some(Action::Focus);
        }
        None
    }
}
