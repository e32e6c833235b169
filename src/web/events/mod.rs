//! Events and their targets.
//!
//! <https://dom.spec.whatwg.org/#events>

mod dispatch;
mod event;
mod handlers;
mod interfaces;
mod other_profile;
pub mod rejections;
mod target;

use std::rc::Rc;

pub use dispatch::{
    Activation, NewEvent, Uncaught, call_callback, current_event, handler_of, report_error, report_exception,
    reporting_exceptions, run_script, set_activation_finder, set_error_sink,
};
pub use handlers::{ELEMENT_HANDLERS, WINDOW_HANDLERS, install_handlers, set_handler};
pub use interfaces::create_event;
pub use other_profile::USE_NODE;

use super::bindings::Realm;
use super::engine::Result;

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    target::install(realm)?;
    event::install(realm)?;
    interfaces::install(realm)
}
