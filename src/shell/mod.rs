//! What drives a page: a window with the inspector, or nothing at all.

mod app;
mod compositor;
mod dialogs;
mod film;
mod headless;
mod interrupt;
mod options;
mod outputs;
mod pacer;
mod page_focus;
mod painter;
mod playback;
mod presenter;
mod rehearsal;
mod routing;
mod runs;
mod screen;
mod session;
mod stage;
mod surface;
mod window;
mod workbench;
mod writers;

use std::process::ExitCode;

pub use headless::run as run_headless;
pub use options::Options;
pub use outputs::{Exit, complain};
#[cfg(test)]
pub use playback::Playback;
pub use rehearsal::Rehearsal;
pub use runs::Run;
pub use session::Subject;

use crate::error::Error;
use crate::language::Language;
use crate::page::Audience;

/// Runs a program to its end, says what went wrong if anything did, and gives the exit code.
pub fn run(subject: Result<Subject, Error>, audience: Audience, options: &Options) -> ExitCode {
    let ended = subject.and_then(|subject| match audience {
        Audience::Headless => {
            interrupt::listen(headless::waker());
            run_headless(subject, options.settings()?)
        }
        Audience::Window => Language::of_system().speak(|| app::run(subject, options)),
    });
    let exit = ended.inspect_err(|error| complain(error)).map_or(Exit::BadUsage, |run| outputs::finish(&run, options));
    exit.into()
}
