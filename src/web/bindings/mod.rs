//! What every Web API is built from: realms, platform objects, interfaces and conversions.

mod call;
mod convert;
mod costs;
mod interface;
mod intrinsics;
mod listeners;
mod platform;
mod realm;

pub use call::Call;
pub use convert::{Deferred, Dictionary, ToJs, to_long};
pub use interface::Interface;
pub use listeners::{Listener, ListenerOptions};
pub use platform::{Data, Platform, Slots};
pub use realm::{Realm, Scope, States};
