//! The options that every way of running a program shares.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use clap::builder::{PathBufValueParser, TypedValueParser};
use kurbo::Size;

use crate::canvas::{RasterOn, Viewport};
use crate::document;
use crate::error::Error;
use crate::event_loop::{Knobs, Policy};
use crate::export::{Budget, Recording, is_recording};
use crate::file_guard::FileGuard;
use crate::page::{Audience, ClockKind, InputScript, Pace, Settings, Speed, Wishes};
use crate::text_file;
use crate::trace::{Grain, HistorySize};

pub const DEFAULT_HZ: f64 = 60.0;
const MAX_SIDE: u16 = 8192;
const MAX_MEMORY: u16 = 4096;

#[derive(Clone, Debug, Default, clap::Args)]
pub struct Options {
    /// User input after load, an action a line: click SELECTOR, key KEY, type TEXT, wait MS and more. Or a recording
    #[arg(long, value_name = "FILE")]
    pub input: Option<PathBuf>,

    /// End after this much page time at the latest, as in 2s or 500ms
    #[arg(long = "for", value_name = "TIME", value_parser = humantime::parse_duration)]
    pub time_limit: Option<Duration>,

    /// Which clock the page runs on
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub clock: ClockKind,

    /// Refresh rate [default: the display's, or 60]
    #[arg(long, value_name = "N", value_parser = parse_hz)]
    pub hz: Option<f64>,

    /// The page's viewport [default: that of an --input recording, or else the stage in the window and 800x600 in run]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    pub size: Option<Size>,

    /// Open the window with the page alone. F12 brings the inspector back
    #[arg(long)]
    pub no_inspector: bool,
    /// Slow motion, from 1 down to 0.001, which is a step every two seconds
    #[arg(long, value_name = "X")]
    pub speed: Option<Speed>,

    /// Print every step to standard error, with its reason
    #[arg(long)]
    pub explain: bool,

    /// Start paused. In run, each line of standard input then takes one explained step
    #[arg(long)]
    pub step: bool,

    /// The memory for rewinding, in MB [default: 128]
    #[arg(long, value_name = "MB", value_parser = clap::value_parser!(u16).range(8..))]
    pub history: Option<u16>,

    /// Stop a script that takes the process past this much memory, in MB [default: 4096]
    #[arg(long, value_name = "MB", value_parser = clap::value_parser!(u16).range(256..=MAX_MEMORY.into()))]
    pub memory: Option<u16>,
    /// Let the page use HTTP and HTTPS
    #[arg(long)]
    pub allow_net: bool,

    /// Write the page's last picture as PNG when it ends
    #[arg(long, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(not_a_program))]
    pub screenshot: Option<PathBuf>,
    /// Write the run as Trace Event JSON when it ends, for Perfetto
    #[arg(long, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(not_a_program))]
    pub trace: Option<PathBuf>,
    /// Write the run's figures as JSON when it ends
    #[arg(long, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(not_a_program))]
    pub report: Option<PathBuf>,
    /// Exit with 4 on jank, as in dropped=0,task=50ms,inp=200ms; also frame, layouts and lateness
    #[arg(long, value_name = "LIST")]
    pub budget: Option<Budget>,
    /// Make the page's work take so many times as long
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100))]
    pub slowdown: Option<u32>,
    /// Add this to every load, as in 400ms
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    pub network_delay: Option<Duration>,
    /// How the next task is chosen
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub policy: Policy,
    /// What rasterises a page's boxes and text
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub raster: RasterOn,

    /// The programs and recordings that the command line names.
    #[arg(skip)]
    pub source_files: Vec<PathBuf>,
}

impl Options {
    /// For options that did not come from a command line.
    pub fn check(&self) -> Result<(), String> {
        self.hz.map(|hz| parse_hz(&hz.to_string())).transpose()?;
        self.size.map(|size| parse_size(&format!("{}x{}", size.width, size.height))).transpose().map(drop)
    }

    fn create_file_guard(&self) -> Result<FileGuard, Error> {
        let outputs = [&self.screenshot, &self.report, &self.trace].into_iter().flatten().cloned().collect();
        FileGuard::new(self.source_files.iter().chain(&self.input).cloned(), outputs)
    }

    /// The settings of a headless run, which a window adjusts.
    pub fn settings(&self) -> Result<Settings, Error> {
        let input = match &self.input {
            Some(path) if is_recording(path) => Ok(InputScript::replaying(Recording::open(path)?.input)),
            Some(path) => InputScript::parse(&path.to_string_lossy(), &text_file::read(path)?),
            None => Ok(InputScript::default()),
        };
        let size = self.size.unwrap_or(Size::new(800.0, 600.0));
        Ok(Settings {
            audience: Audience::Headless,
            clock: self.clock,
            viewport: Viewport { width: size.width as u16, height: size.height as u16, scale: 1.0 },
            has_fixed_viewport: self.size.is_some(),
            hz: self.hz.unwrap_or(DEFAULT_HZ),
            time_limit: self.time_limit,
            network: Arc::new(self.allow_net.into()),
            file_guard: Arc::new(self.create_file_guard()?),
            history: self.history.map_or_else(HistorySize::default, |mb| HistorySize { bytes: usize::from(mb) << 20 }),
            memory: self.memory.unwrap_or(MAX_MEMORY).into(),
            knobs: Knobs {
                slowdown: self.slowdown.unwrap_or(1),
                network_delay: self.network_delay.unwrap_or_default(),
                policy: self.policy,
            },
            raster: self.raster,
            has_budget: self.budget.is_some(),
            has_report: self.report.is_some() || self.trace.is_some(),
            prints: true,
            wishes: Wishes {
                pace: if self.step { Pace::Stepping(Grain::Task) } else { Pace::Running },
                speed: self.speed.unwrap_or_default(),
                explain: self.explain || self.step,
                ..Default::default()
            },
            input: input.map_err(Error::InputScript)?,
        })
    }
}

/// A slip in the order of the arguments must not cost the user their work.
fn not_a_program(path: PathBuf) -> Result<PathBuf, &'static str> {
    let is_precious = document::can_run(&path) || is_recording(&path);
    if is_precious {
        Err("that names a program or a recording; give a file that ends in .json or .png")
    } else {
        Ok(path)
    }
}

fn parse_hz(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|hz| (1.0..=1000.0).contains(hz)).ok_or("give a rate from 1 to 1000")
}

fn parse_size(text: &str) -> Result<Size, String> {
    let side = |text: &str| text.parse().ok().filter(|side| (1..=MAX_SIDE).contains(side)).map(|side: u16| side.into());
    let size =
        text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some(Size::new(side(width)?, side(height)?)));
    size.ok_or_else(|| format!("give a width and a height from 1 to {MAX_SIDE}, as in 800x600"))
}
