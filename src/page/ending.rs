//! How a page's run ends.

use std::any::Any;
use std::fmt;
use std::path::PathBuf;

use crate::error::Error;
use crate::event_loop::{Backlog, Halt, Limit, MAX_QUEUED};
use crate::explain::words;
use crate::language::{t, tr};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// No work was left, in a run that ends then.
    Finished,
    /// The time given with `--for` was up.
    TimeUp,
    Halted(Halt),
    /// It was not run at all, but opened from a recording.
    Recorded,
    /// It was told to stop for this reason, but was stuck where it could not hear.
    Abandoned(Halt),
    /// A line of the input script could not be carried out.
    BadInput(String),
    /// The program read the file that this output would replace.
    OutputIsInput(PathBuf),
    /// A library panicked.
    Crashed(String),
}

pub fn panic_message(panic: &(dyn Any + Send)) -> &str {
    let owned = panic.downcast_ref::<String>().map(String::as_str);
    owned.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message")
}

impl Ending {
    /// Whether the user has to be told.
    pub fn is_failure(&self) -> bool {
        !matches!(
            self,
            Self::Finished
                | Self::TimeUp
                | Self::Recorded
                | Self::Halted(Halt::Stopped | Halt::Exited(_))
                | Self::Abandoned(Halt::Stopped)
        )
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&match self {
            Self::Finished => t("No work is left.").into(),
            Self::Recorded => t("This is the end of a recording. Step back through it, or run it again.").into(),
            Self::Halted(Halt::Exited(code)) => {
                tr!("The process has exited with code {code}. Step back to see how it got here.", code)
            }
            Self::TimeUp => t("The time given with --for is up.").into(),
            Self::Halted(Halt::Stopped) => t("The panels show the moment at which it was stopped.").into(),
            Self::Halted(Halt::Overran) | Self::Abandoned(Halt::Overran) => {
                t("A task was still running a second after the time given with --for, and was stopped.").into()
            }
            Self::Halted(Halt::TooMany(things)) => {
                tr!(
                    "The page was stopped because more than {} {} were waiting.",
                    words::count(MAX_QUEUED as u64),
                    name_of(*things)
                )
            }
            Self::Halted(Halt::PastLimit(limit, most)) => past_limit(*limit, &words::count(*most as u64)),
            Self::Abandoned(_) => {
                t("It was stuck in native code that cannot be interrupted, so its thread was abandoned.").into()
            }
            Self::BadInput(problem) => problem.clone(),
            Self::OutputIsInput(path) => Error::OutputIsInput(path.clone()).to_string(),
            Self::Crashed(message) => tr!("The page was stopped by a panic: {message}", message),
        })
    }
}

fn name_of(backlog: Backlog) -> &'static str {
    match backlog {
        Backlog::Tasks => t("queued tasks"),
        Backlog::Microtasks => t("microtasks"),
        Backlog::Timers => t("timers"),
        Backlog::Messages => t("messages"),
        Backlog::AnimationFrameCallbacks => t("animation frame callbacks"),
        Backlog::IdleCallbacks => t("idle callbacks"),
        Backlog::Ticks => t("ticks"),
        Backlog::Requests => t("requests"),
    }
}

fn past_limit(limit: Limit, most: &str) -> String {
    let cause = match limit {
        Limit::Memory => tr!("it took more than {most} MB of memory", most),
        Limit::Nodes => tr!("it had more than {most} nodes", most),
        Limit::Depth => tr!("its nodes were nested more than {most} deep", most),
        Limit::Text => tr!("it had more than {most} MB of text to lay out", most),
        Limit::CanvasSide => tr!("a canvas had more than {most} pixels along a side", most),
        Limit::CanvasArea => tr!("a canvas had more than {most} pixels", most),
        Limit::Workers => tr!("it wanted more than {most} workers at once", most),
        Limit::Messages => tr!("it printed more than {most} messages", most),
        Limit::Output => tr!("it printed more than {most} MB", most),
    };
    tr!("The page was stopped because {cause}.", cause)
}
