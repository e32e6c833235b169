//! The size and scale of a page.

use kurbo::Size;
use serde::{Deserialize, Serialize};

/// The area that a page is laid out in.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Viewport {
    /// In device pixels.
    pub width: u16,
    /// In device pixels.
    pub height: u16,
    /// Device pixels to a CSS pixel.
    pub scale: f64,
}

impl Viewport {
    /// The size in CSS pixels.
    pub fn size(self) -> Size {
        Size::new(self.width.into(), self.height.into()) / self.scale
    }
}
