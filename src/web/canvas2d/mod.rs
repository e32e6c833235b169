//! The canvas element and its 2D context.
//!
//! <https://html.spec.whatwg.org/multipage/canvas.html>

mod context;
mod costs;
mod element;
mod encoding;
mod images;
mod origin_clean;
mod path;
mod styles;
mod text;

use std::rc::Rc;

pub use element::{draw_canvases, forget_freed, size_changed};

use super::bindings::Realm;
use super::engine::Result;

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    let parts = [context::install, element::install, path::install, styles::install, text::install, images::install];
    parts.into_iter().try_for_each(|install| install(realm))
}
