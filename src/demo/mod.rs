//! Rust programs on the loop.

mod channel;
mod context;
mod controls;
mod dispatch;
pub mod event;
pub mod handle;
mod headless;
mod input_events;
mod listeners;
mod panel;
mod panics;
mod program;
mod scheduling;
mod shader;
mod signal;
mod sites;
mod state;
mod waiting;
mod window;

use std::panic::Location;
use std::process::ExitCode;

use clap::Parser;

pub use channel::MessagePort;
pub use controls::{Control, Number};
pub use handle::Handle;
pub use headless::{Failure, Headless, Run};
pub use scheduling::{IdleDeadline, TaskPriority};
pub use shader::Shader;
pub use state::State;
pub use window::Window;

use crate::page::Audience;
use crate::shell::{self, Options, Subject};

#[derive(Parser)]
#[command(about = "A demo built with loopscope", args_conflicts_with_subcommands = true)]
struct Arguments {
    #[command(subcommand)]
    mode: Option<Mode>,
    #[command(flatten)]
    options: Options,
}

#[derive(clap::Subcommand)]
enum Mode {
    /// Run with no window or GPU, until no work is left
    Run(Options),
}

/// Opens a window with the inspector, and runs `script` as the first task of its loop.
///
/// The program takes the same options as `loopscope` itself, and `run` runs it with no window.
/// `script` is called again each time the user chooses Run.
///
/// ```no_run
/// use std::time::Duration;
///
/// fn main() -> std::process::ExitCode {
///     loopscope::launch(|window| {
///         window.set_timeout(Duration::ZERO, |window| window.log("task"));
///         window.queue_microtask(|window| window.log("microtask"));
///         window.log("script");
///     })
/// }
/// ```
#[track_caller]
pub fn launch(script: impl Fn(&'static Window) + Send + Sync + 'static) -> ExitCode {
    let (audience, options) = match Arguments::parse() {
        Arguments { mode: Some(Mode::Run(options)), .. } => (Audience::Headless, options),
        Arguments { mode: None, options } => (Audience::Window, options),
    };
    shell::run(Ok(Subject::Built(program::recipe(script, Location::caller()))), audience, &options)
}
