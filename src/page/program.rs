//! What runs on a page's loop: a web page or a Rust demo.

use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use kurbo::Point;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::console::Console;
use super::gate::Gate;
use super::input::Input;
use super::input_log::InputLog;
use super::load_monitor::LoadMonitor;
use super::native_timer::NativeTimer;
use super::os_thread::OsThread;
use super::post::{Address, Post};
use super::shared::{ClockKind, Containment, Shared};
use crate::canvas::{Layer, Viewport};
use crate::event_loop::{Change, EventLoop, Frame};
use crate::language::t;

/// What a program is given when it starts.
pub struct Host {
    pub event_loop: Rc<EventLoop>,
    pub console: Console,
    pub viewport: Viewport,
    pub containment: Containment,
    pub network: Arc<AtomicBool>,
    pub load_monitor: LoadMonitor,
    pub input_log: Arc<Mutex<InputLog>>,
    pub clock: ClockKind,
    pub post: Rc<Post>,
    /// Present if a budget judges a run on the virtual clock, where native code would otherwise take no time.
    pub native_timer: Option<NativeTimer>,
}

impl Host {
    /// A new loop for `member`, and the gate that holds it at its steps.
    pub(super) fn on_this_thread(shared: &Arc<Shared>, member: Address, main_file: Arc<str>) -> (Self, Rc<Gate>) {
        *member.thread.lock() = Some(OsThread::current());
        OsThread::wake_punctually();
        shared.memory_account.register_current_thread();
        let (settings, waker, trace) = (&shared.settings, member.clone(), shared.trace.for_loop(member.id));
        let event_loop =
            EventLoop::new(shared.clock_of(&member), trace, settings.grid(), member.stop.clone(), move || {
                waker.mailbox.wake()
            });
        let gate = Rc::new(Gate::new(shared.clone(), member.clone(), main_file.clone()));
        event_loop.attach_stepper(gate.clone());
        event_loop.set_knobs(settings.knobs);
        let host = Self {
            console: Console::new(event_loop.clone(), shared.clone()),
            post: Rc::new(Post::new(shared.clone(), main_file, member, event_loop.clone())),
            event_loop,
            viewport: settings.viewport,
            containment: Containment(shared.clone()),
            network: settings.network.clone(),
            load_monitor: LoadMonitor(shared.clone()),
            input_log: shared.input_log.clone(),
            clock: settings.clock,
            native_timer: (settings.has_budget && settings.clock == ClockKind::Virtual)
                .then(NativeTimer::for_current_thread),
        };
        (host, gate)
    }
}

/// A running program. It lives on the page's thread, and the loop calls it from inside tasks.
pub trait Program {
    /// Whether there is anything to render.
    fn has_a_page(&self) -> bool {
        true
    }

    fn handle_input(&self, input: Input);

    /// Takes note of a new viewport. Events about it wait for the next frame.
    fn set_viewport(&self, viewport: Viewport);

    /// The loop's visibility has changed.
    fn visibility_changed(&self) {}

    /// The steps of a frame that come before the animation frame callbacks.
    fn run_frame_events(&self, frame: Frame);

    fn update_style_and_layout(&self, _frame: Frame) {}

    /// The new picture, unless it is the same as the last.
    fn paint(&self) -> Option<Vec<Layer>>;

    /// What it needs another frame for, straight after this one.
    fn next_change(&self) -> Change;

    /// The trace has a new long task, long animation frame or answered input.
    fn figures_changed(&self) {}

    /// Whether it waits for something that the loop knows nothing of, such as a thread of its own.
    fn may_be_woken(&self) -> bool {
        false
    }

    /// Whether scripted input may begin.
    fn is_loaded(&self) -> bool;

    /// Where to click for a selector, or why that is impossible.
    fn locate(&self, selector: &str) -> Result<Point, String>;
}

/// A program's main file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Source {
    /// As it appears in positions.
    pub file: Arc<str>,
    /// Absent for a Rust program that is run away from its source.
    pub text: Option<Arc<str>>,
}

/// Starting fails only if memory runs out or the page is stopped meanwhile.
pub type Started = Result<Rc<dyn Program>, Box<dyn std::error::Error>>;

/// Whose rules a program runs by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Runtime {
    /// A page in Chromium
    #[default]
    Browser,
    /// A script in Node
    Node,
}

impl Runtime {
    pub fn name(self) -> &'static str {
        if self == Self::Node { "Node" } else { t("Browser") }
    }

    pub fn other(self) -> Self {
        if self == Self::Browser { Self::Node } else { Self::Browser }
    }
}

/// A program that has not started. It can be started any number of times.
#[derive(Clone)]
pub struct Recipe {
    pub runtime: Runtime,
    pub source: Source,
    /// A Rust demo has the process to itself, and no limit on its memory.
    pub is_script: bool,
    pub start: Arc<dyn Fn(Host) -> Started + Send + Sync>,
}
