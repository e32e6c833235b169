//! A canvas that shows an image from another origin cannot be read, unless CORS has shared that image.
//!
//! <https://html.spec.whatwg.org/multipage/canvas.html#security-with-canvas-elements>

use super::context::Context;
use super::element::context_of;
use crate::web::bindings::Call;
use crate::web::engine::Result;
use crate::web::loading::is_opaque_image;
use crate::web::nodes::node_of;

/// Whether the image or canvas in argument 0 taints a canvas that shows it.
pub fn is_source_tainted(call: &Call) -> bool {
    let Some(source) = node_of(&call.arg(0)) else { return false };
    if call.dom.is(source, "canvas") {
        context_of(call, source).borrow().is_tainted
    } else {
        is_opaque_image(call, source)
    }
}

pub fn require_origin_clean(call: &Call, context: &Context) -> Result<()> {
    if context.is_tainted {
        return Err(call.fail("SecurityError", "The canvas has been tainted by cross-origin data."));
    }
    Ok(())
}
