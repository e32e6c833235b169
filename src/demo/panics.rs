//! A panic in a callback is the twin of an uncaught exception: it is reported, and the loop goes on.

use std::any::Any;
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use super::{context, sites};
use crate::page::panic_message;
use crate::trace::{Position, SiteId};

thread_local! {
    static IS_CATCHING: Cell<bool> = const { Cell::new(false) };
    static PLACE: Cell<Option<Position>> = const { Cell::new(None) };
}

pub struct Panic {
    message: String,
    place: Option<Position>,
}

/// Only a hook is told where a panic was. Those that are not caught here go to the hook that was set before.
pub fn install_hook() {
    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(|| {
        let earlier = panic::take_hook();
        panic::set_hook(Box::new(move |info| match IS_CATCHING.get() {
            true => PLACE.set(info.location().map(sites::position_of)),
            false => earlier(info),
        }));
    });
}

#[inline]
pub fn catch<R>(body: impl FnOnce() -> R) -> Result<R, Box<Panic>> {
    let was_catching = IS_CATCHING.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(body));
    IS_CATCHING.set(was_catching);
    outcome.map_err(describe)
}

#[cold]
fn describe(payload: Box<dyn Any + Send>) -> Box<Panic> {
    payload
        .downcast()
        .unwrap_or_else(|other| Box::new(Panic { message: panic_message(&*other).into(), place: PLACE.take() }))
}

/// Gives nothing if `callback` panicked.
#[inline]
pub fn reporting<R>(callback: impl FnOnce() -> R) -> Option<R> {
    let outcome = context::with(|context| match &context.native_timer {
        Some(timer) => timer.run_and_charge(&context.event_loop, || catch(callback)),
        None => catch(callback),
    });
    outcome.map_err(|panic| report(&format!("panic: {}", panic.message), panic.place)).ok()
}

#[cold]
pub fn report(problem: &str, place: Option<Position>) {
    let at = place.as_ref().map(|place| format!("\n    at {place}")).unwrap_or_default();
    context::with(|context| {
        let site = place.map_or(SiteId::UNKNOWN, |place| context.sites.at("", place));
        context.console.report_uncaught(&format!("Uncaught {problem}{at}"), site);
    });
}
