//! A demo with no window, for tests.

use std::fmt;
use std::panic::Location;
use std::time::Duration;

use image::RgbaImage;
use kurbo::Size;

use super::{Window, program};
use crate::page::{ClockKind, InputScript, Settings};
use crate::shell::{self, Options, Subject};
use crate::time::PageTime;
use crate::trace::{Figures, Level, Trace};

/// Runs a demo with no window or GPU, on the virtual clock, so that every run is the same.
///
/// ```
/// # use loopscope::prelude::*;
/// fn demo(window: &'static Window) {
///     window.on_click(|window, at| window.draw(|canvas| canvas.fill(Circle::new(at, 10.0), css::RED)));
/// }
///
/// let run = Headless::new().size(200, 100).input("click 50,60").run(demo)?;
/// assert_eq!(run.pixels()?[(50, 60)].0, [255, 0, 0, 255]);
/// assert_eq!(run.figures().dropped, 0);
/// # Ok::<(), loopscope::Failure>(())
/// ```
#[derive(Clone, Debug)]
pub struct Headless {
    options: Options,
    input: String,
    allows_errors: bool,
}

impl Default for Headless {
    fn default() -> Self {
        Self::new()
    }
}

impl Headless {
    /// A page of 800 by 600 at 60 Hz. It ends when no work is left, or after ten seconds of page time.
    pub fn new() -> Self {
        let options =
            Options { clock: ClockKind::Virtual, time_limit: Some(Duration::from_secs(10)), ..Default::default() };
        Self { options, input: String::new(), allows_errors: false }
    }

    /// The size of the page, from 1 to 8192 pixels a side.
    pub fn size(mut self, width: u16, height: u16) -> Self {
        self.options.size = Some(Size::new(width.into(), height.into()));
        self
    }

    /// The refresh rate, from 1 to 1000.
    pub fn hz(mut self, hz: f64) -> Self {
        self.options.hz = Some(hz);
        self
    }

    /// Ends the run after this much page time at the latest.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.options.time_limit = Some(limit);
        self
    }

    /// Adds to what the user does, an action a line: `click TARGET`, `move TARGET`, `drag TARGET`, `mousedown BUTTON`,
    /// `mouseup BUTTON`, `wheel PIXELS`, `key KEY`, `keydown KEY`, `keyup KEY`, `type TEXT`, `blur`, `focus` or
    /// `wait MS`. A target is a point such as `120,80`, a control's label, `LABEL=VALUE` on a slider, or `canvas`.
    pub fn input(mut self, actions: &str) -> Self {
        self.input.extend([actions, "\n"]);
        self
    }

    /// Uses the wall clock. On the virtual one, Rust code takes no time unless it watches [`Window::now`].
    pub fn real_clock(mut self) -> Self {
        self.options.clock = ClockKind::Real;
        self
    }

    /// Lets the run succeed though a callback panicked or a shader did not compile. See [`Run::errors`].
    pub fn allow_errors(self) -> Self {
        Self { allows_errors: true, ..self }
    }

    /// Runs `script` as the first task, as [`launch`](crate::launch) does, and returns once the run has ended.
    ///
    /// # Errors
    ///
    /// If a callback panicked or never returned, a shader did not compile, or the input could not be carried out.
    #[track_caller]
    pub fn run(self, script: impl Fn(&'static Window) + Send + Sync + 'static) -> Result<Run, Failure> {
        let input = InputScript::parse("input", &self.input).map_err(Failure)?;
        self.options.check().map_err(Failure)?;
        let settings =
            Settings { input, prints: false, has_report: true, ..self.options.settings().map_err(Failure::of)? };
        let run = Run(shell::run_headless(Subject::Built(program::recipe(script, Location::caller())), settings)
            .map_err(Failure::of)?);
        match run.0.page.ending().filter(|ending| ending.is_failure()) {
            Some(ending) => Err(Failure::of(ending)),
            None if run.0.page.had_uncaught_error() && !self.allows_errors => {
                Err(Failure(run.errors().into_iter().next().unwrap_or_default()))
            }
            None => Ok(run),
        }
    }
}

/// What a headless run left behind.
pub struct Run(shell::Run);

impl Run {
    /// The lines that it logged, or the last 10,000 of them.
    pub fn console(&self) -> Vec<String> {
        self.messages(Level::Log, false)
    }

    /// The panics and shader errors that it reported, each with its place.
    pub fn errors(&self) -> Vec<String> {
        self.messages(Level::Error, true)
    }

    /// The page time at which it ended.
    pub fn ended(&self) -> PageTime {
        self.0.page.now()
    }

    /// Its dropped frames, long tasks and the like.
    pub fn figures(&self) -> Figures {
        self.trace().figures(self.ended())
    }

    /// The record of all that its loop did.
    pub fn trace(&self) -> &Trace {
        self.0.page.trace()
    }

    /// Its last frame, over white.
    ///
    /// # Errors
    ///
    /// If that has a shader, and there is no graphics adapter to run it, not even a software one.
    pub fn pixels(&self) -> Result<RgbaImage, Failure> {
        let pixels = self.0.page.screenshot().map_err(Failure::of)?;
        Ok(RgbaImage::from_fn(pixels.width().into(), pixels.height().into(), |x, y| {
            pixels.sample(x as u16, y as u16).to_u8_array().into()
        }))
    }

    fn messages(&self, level: Level, joins_lines: bool) -> Vec<String> {
        let mut messages = Vec::<String>::new();
        self.trace().with_console(|console| {
            for line in console.lines().iter().filter(|line| line.level == level) {
                match messages.last_mut().filter(|_| joins_lines && line.continues) {
                    Some(message) => message.extend(["\n", &line.text]),
                    None => messages.push(line.text.to_string()),
                }
            }
        });
        messages
    }
}

impl fmt::Debug for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Run")
            .field("ended", &self.ended())
            .field("console", &self.console())
            .field("errors", &self.errors())
            .finish()
    }
}

/// Why a headless run, or a look at its pixels, failed.
#[derive(thiserror::Error)]
#[error("{0}")]
pub struct Failure(String);

impl Failure {
    fn of(problem: impl fmt::Display) -> Self {
        Self(problem.to_string())
    }
}

/// It is what a failing test prints.
impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn collect_budget_misses(clock: ClockKind, block: fn()) -> Vec<String> {
        let mut headless = Headless::new().time_limit(Duration::from_millis(500));
        headless.options.clock = clock;
        headless.options.budget = Some("dropped=0".parse().unwrap());
        let budget = headless.options.budget.clone().unwrap();
        let run = headless.run(move |window| _ = window.every_frame(move |_, _| block())).unwrap();
        budget.misses(run.0.names(), run.ended())
    }

    #[test]
    fn a_frame_callback_that_sleeps_or_joins_a_thread_misses_the_budget() {
        fn sleep() {
            std::thread::sleep(Duration::from_millis(40));
        }
        fn join_thread() {
            std::thread::spawn(sleep).join().unwrap();
        }
        for clock in [ClockKind::Real, ClockKind::Virtual] {
            for block in [sleep, join_thread] {
                let misses = collect_budget_misses(clock, block);
                let [message] = &misses[..] else { panic!("{clock:?}: {misses:?}") };
                assert!(message.contains("frame callback") && message.contains(", registered on line"), "{message}");
            }
        }
    }
}
