//! What a page's threads and their owner have in common.

use std::io::{ErrorKind, Write};
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::{Mutex, ReentrantMutex};

use super::controls::{Controls, Wishes};
use super::crew::{Crew, Member, OwnTime};
use super::display::Display;
use super::ending::{Ending, panic_message};
use super::input_log::InputLog;
use super::input_script::InputScript;
use super::memory_account::MemoryAccount;
use super::pipeline::Pipeline;
use super::real_clock::{Onlooker, RealClock};
use crate::canvas::{RasterOn, Viewport};
use crate::event_loop::{Clock, Halt, Knobs};
use crate::file_guard::FileGuard;
use crate::time::{PageTime, RefreshGrid};
use crate::trace::{HistorySize, LoopId, Trace};

/// Room for the script engine's own limit, and for style and layout, which recurse over the tree.
/// Only the part that is used takes memory.
pub const STACK_SIZE: usize = 256 << 20;
/// How long a task may outlast the time limit before it is stopped.
pub const GRACE: Duration = Duration::from_secs(1);

/// Which clock a page runs on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum ClockKind {
    /// The wall clock
    #[default]
    Real,
    /// Skips waits, and repeats exactly
    Virtual,
}

/// Who is looking at the page.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    /// A window, which shows the frames and may always bring more input.
    Window,
    /// Nobody. Frames count as shown once rasterized, and the run ends when no work is left.
    Headless,
}

#[derive(Clone)]
pub struct Settings {
    pub audience: Audience,
    pub clock: ClockKind,
    pub viewport: Viewport,
    /// Whether `viewport` takes precedence over that of a replayed run.
    pub has_fixed_viewport: bool,
    pub hz: f64,
    pub time_limit: Option<Duration>,
    pub input: InputScript,
    /// Whether the page may use the network. The window has a switch for it.
    pub network: Arc<AtomicBool>,
    pub file_guard: Arc<FileGuard>,
    pub history: HistorySize,
    /// What the process may take while a script runs, in megabytes.
    pub memory: usize,
    pub knobs: Knobs,
    pub raster: RasterOn,
    /// Whether the run's figures are judged against a budget.
    pub has_budget: bool,
    /// Whether the run's figures are written to a report or a trace.
    pub has_report: bool,
    /// Whether the console goes to the terminal as well as to its panel.
    pub prints: bool,
    /// The pace and the breakpoints to start with.
    pub wishes: Wishes,
}

impl Settings {
    pub(super) fn grid(&self) -> RefreshGrid {
        RefreshGrid::new(self.hz)
    }

    /// Whether a run with no window rasterizes its frames, in order to time them.
    pub(super) fn has_headless_raster_thread(&self) -> bool {
        self.audience == Audience::Headless && self.clock == ClockKind::Real && (self.has_budget || self.has_report)
    }

    /// Whether there are real refreshes for frames to follow.
    pub(super) fn has_display(&self) -> bool {
        self.audience == Audience::Window && self.clock == ClockKind::Real
    }
}

pub struct Shared {
    pub settings: Settings,
    pub trace: Trace,
    pub real_clock: Arc<RealClock>,
    pub crew: Arc<Crew>,
    /// The page's own loop.
    pub page: Arc<Member>,
    /// While the user is watching, loops take their steps one at a time.
    pub turnstile: ReentrantMutex<()>,
    pub pipeline: Pipeline,
    pub controls: Controls,
    pub display: Display,
    pub memory_account: MemoryAccount,
    /// How often the page has been held at a step.
    pub holds: AtomicU64,
    /// Whether a panic or a halt has unwound one of its threads.
    pub has_unwound: AtomicBool,
    pub had_uncaught_error: AtomicBool,
    pub had_script_failure: AtomicBool,
    /// The input that the page has taken, to be replayed.
    pub input_log: Arc<Mutex<InputLog>>,
    /// The page's viewport, while a replay decides it.
    pub replay_viewport: Mutex<Option<Viewport>>,
    /// When a write first found standard output or standard error closed.
    pub output_closed_at: OnceLock<Instant>,
    /// Whether it ended with a click or a key of its input script still to come.
    pub has_input_left: AtomicBool,
    pub ending: OnceLock<(Ending, PageTime)>,
    /// Tells the owner that a frame is settled, or that the page has paused or ended.
    pub notify: Box<dyn Fn() + Send + Sync>,
}

impl Shared {
    pub fn clock(&self) -> Arc<dyn Clock> {
        self.clock_of(&self.page)
    }

    pub fn clock_of(&self, member: &Arc<Member>) -> Arc<dyn Clock> {
        match self.settings.clock {
            ClockKind::Real if member.id == LoopId::PAGE => self.real_clock.clone(),
            ClockKind::Real => Arc::new(Onlooker(self.real_clock.clone())),
            ClockKind::Virtual => Arc::new(OwnTime(self.crew.clone(), member.clone())),
        }
    }

    /// Writes `text` and a line break to `stream`. A failure is not an error of the page's.
    pub fn write_line(&self, mut stream: impl Write, text: &str) {
        if let Err(error) = stream.write_all(format!("{text}\n").as_bytes())
            && matches!(error.kind(), ErrorKind::BrokenPipe | ErrorKind::ConnectionReset)
            && self.output_closed_at.set(Instant::now()).is_ok()
        {
            (self.notify)();
        }
    }

    /// When to stop a headless run whose output is closed. A short program finishes before then.
    pub fn output_deadline(&self) -> Option<Instant> {
        let closed_at = self.output_closed_at.get().filter(|_| self.settings.audience == Audience::Headless)?;
        Some(*closed_at + GRACE)
    }

    /// The first ending given stands.
    pub fn end(&self, ending: Ending) {
        self.ending.get_or_init(|| (ending, self.clock().now()));
        self.ask_to_stop();
        self.pipeline.close();
        (self.notify)();
    }

    /// Rouses every loop's thread too, wherever it sleeps.
    pub fn ask_to_stop(&self) {
        self.crew.stop_all();
        self.controls.change(|_| ());
    }
}

/// Makes a panic end the page, and not the app.
#[derive(Clone)]
pub struct Containment(pub(super) Arc<Shared>);

impl Containment {
    /// Gives nothing if `body` panicked.
    #[inline]
    pub fn run<R>(&self, body: impl FnOnce() -> R) -> Option<R> {
        panic::catch_unwind(AssertUnwindSafe(body))
            .inspect_err(|_| self.0.has_unwound.store(true, Ordering::Relaxed))
            .map_err(|panic| match panic.downcast_ref::<Halt>() {
                Some(&halt) => self.0.end(Ending::Halted(halt)),
                None => self.0.end(Ending::Crashed(panic_message(&*panic).into())),
            })
            .ok()
    }
}
