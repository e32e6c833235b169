//! Ctrl+C, or a signal to end. The first ends the run in good order, so that what was asked for is still written.

use std::sync::atomic::{AtomicBool, Ordering};

/// What shells report for a program that Ctrl+C ended.
pub const EXIT_CODE: u8 = 130;

static HAS_COME: AtomicBool = AtomicBool::new(false);

/// `wake` is called on another thread.
pub fn listen(wake: impl Fn() + Send + 'static) {
    let handler = move || match HAS_COME.swap(true, Ordering::Relaxed) {
        false => wake(),
        true => std::process::exit(EXIT_CODE.into()),
    };
    // A Rust demo may have a handler of its own.
    ctrlc::set_handler(handler).ok();
}

pub fn has_come() -> bool {
    HAS_COME.load(Ordering::Relaxed)
}
