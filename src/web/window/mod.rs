//! The global object, and the APIs that are not about the document.

mod abort;
mod blob;
mod clone;
mod console;
mod console_table;
mod encoding;
mod entries;
mod fetch;
mod global;
mod header_guard;
mod idle_callbacks;
mod jank_entries;
pub mod links;
mod locale;
mod location;
mod media_queries;
mod messaging;
mod performance_observer;
mod ports;
mod request_init;
mod scheduler;
mod storage;
mod time;
mod timers;
mod url;
mod user_timing;
mod xhr;

use std::rc::Rc;

pub use clone::transfer_option;
pub use entries::{Entries, install_entries};
pub use location::navigate;
pub use media_queries::report_media_changes;
pub use messaging::{Channels, channels};
pub use performance_observer::publish_figures;
pub use ports::new_port;

use super::bindings::{Realm, Scope};
use super::engine::Result;

/// Each scope gets the parts that it has in Chromium or Node.
pub fn install(realm: &Rc<Realm>) -> Result<()> {
    let everywhere = [
        global::install,
        console::install,
        time::install,
        locale::install,
        timers::install,
        abort::install,
        clone::install,
        ports::install,
        messaging::install,
        user_timing::install,
        encoding::install,
        blob::install,
        url::install,
        fetch::install,
    ];
    let in_browsers =
        [scheduler::install, idle_callbacks::install, xhr::install].into_iter().filter(|_| realm.scope != Scope::Node);
    let in_windows = [performance_observer::install, location::install, media_queries::install, storage::install];
    let in_windows = in_windows.into_iter().filter(|_| realm.scope == Scope::Window);
    everywhere.into_iter().chain(in_browsers).chain(in_windows).try_for_each(|install| install(realm))
}
