//! A program running on its own thread, and the handle through which a window or a headless run
//! drives it. Nothing here waits for that thread, whatever it is doing.

mod album;
mod allocation_check;
mod console;
mod controls;
mod crew;
mod display;
mod ending;
mod frames;
mod gate;
mod input;
mod input_log;
mod input_script;
mod load_monitor;
mod mailbox;
mod memory;
mod memory_account;
mod memory_comparison;
mod native_timer;
mod os_thread;
mod pipeline;
mod post;
mod program;
mod raster_thread;
mod real_clock;
mod runner;
mod shared;
mod simulated_raster;
mod speed;
mod tiles;
mod worker;

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};
use std::{io, thread};

use parking_lot::Mutex;
use vello_cpu::Pixmap;

pub use album::{Moment, PastPicture};
pub use console::{Console, without_controls};
pub use controls::{Breakpoints, Pace, Wishes};
pub use crew::MAX_WORKERS;
pub use ending::{Ending, panic_message};
pub use input::{Action, Button, Input, Key, Modifiers, PasswordFlag};
pub use input_log::{InputLog, MAX_TIME, ViewportChange};
pub use input_script::InputScript;
pub use load_monitor::LoadMonitor;
pub use memory_account::script_heap_counter;
pub use native_timer::NativeTimer;
pub use post::{Address, Post};
pub use program::{Host, Program, Recipe, Runtime, Source};
pub use real_clock::WallClock;
pub use shared::{Audience, ClockKind, Containment, Settings};
pub use speed::Speed;
pub use worker::Resident;

use crate::canvas::{Commit, Picture, Viewport};
use crate::error::Error;
use crate::event_loop::{Clock, Halt, Knobs, Limit};
use crate::file_guard::FileGuard;
use crate::time::{PageTime, Refresh, RefreshGrid};
use crate::trace::{Activity, Event, Kind, Label, Trace};
use controls::Controls;
use crew::Crew;
use display::Display;
use memory::MemoryWatch;
use pipeline::Pipeline;
use real_clock::RealClock;
use shared::{GRACE, Shared};

/// A thread that has not answered a stop after this long is abandoned.
const STOP_PATIENCE: Duration = Duration::from_millis(60);
/// How often a run with a time limit looks for a stuck thread.
const WATCH_INTERVAL: Duration = Duration::from_millis(250);

pub struct Page {
    shared: Arc<Shared>,
    clock: Arc<dyn Clock>,
    raster_thread: Mutex<Option<thread::JoinHandle<Option<()>>>>,
    stopping: Option<(Halt, Instant)>,
    memory: Option<MemoryWatch>,
    /// The page time and the count of holds last seen, and since when they have read the same.
    progress: ((PageTime, u64), Instant),
}

impl Page {
    /// `notify` is called, on another thread, when a frame is settled and when the page pauses or ends.
    pub fn start(recipe: Recipe, settings: Settings, notify: impl Fn() + Send + Sync + 'static) -> io::Result<Self> {
        let mut page = Self::new(Trace::new(settings.history), settings, Box::new(notify));
        page.memory = recipe.is_script.then(|| MemoryWatch::new(page.shared.settings.memory));
        if page.shared.settings.audience == Audience::Window || page.shared.settings.has_headless_raster_thread() {
            let (shared, jobs) = (page.shared.clone(), page.shared.pipeline.connect());
            let rasterise = move || {
                shared.memory_account.register_current_thread();
                Containment(shared.clone()).run(|| raster_thread::run(&shared, jobs))
            };
            page.raster_thread = Mutex::new(Some(thread::Builder::new().name("raster".into()).spawn(rasterise)?));
        }
        runner::start(page.shared.clone(), recipe)?;
        Ok(page)
    }

    /// Makes the process's memory limit stop only whichever of the two pages takes it past that limit.
    pub fn share_memory_limit(&mut self, other: &mut Self) {
        if let Some((watch, other_watch)) = self.memory.as_mut().zip(other.memory.as_mut()) {
            MemoryWatch::link_pair([watch, other_watch], [&self.shared, &other.shared].map(Arc::downgrade));
        }
    }

    /// A page that ran elsewhere, and ended at `ended`.
    pub fn recorded(
        trace: Trace,
        pictures: Vec<PastPicture>,
        input: InputLog,
        ended: PageTime,
        settings: Settings,
    ) -> Self {
        let page = Self::new(
            trace,
            Settings { wishes: Wishes::default(), input: InputScript::default(), ..settings },
            Box::new(|| ()),
        );
        page.shared.ending.get_or_init(|| (Ending::Recorded, ended));
        pictures.last().inspect(|last| page.shared.pipeline.deliver_animated(Arc::new(last.picture())));
        pictures.into_iter().for_each(|picture| page.shared.pipeline.album.lock().restore(picture));
        *page.shared.input_log.lock() = input;
        page
    }

    fn new(trace: Trace, mut settings: Settings, notify: Box<dyn Fn() + Send + Sync>) -> Self {
        if settings.has_fixed_viewport {
            settings.input.remove_viewport_changes();
        }
        let replay_viewport = settings.input.initial_viewport();
        settings.viewport = replay_viewport.unwrap_or(settings.viewport);
        let mut input_log = InputLog::default();
        input_log.push_viewport(PageTime::ZERO, settings.viewport);
        let (crew, page) = Crew::new();
        let shared = Arc::new(Shared {
            trace,
            real_clock: Arc::new(RealClock::start()),
            crew,
            page,
            turnstile: Default::default(),
            pipeline: Pipeline::new(settings.history.for_pictures()),
            controls: Controls::new(settings.wishes.clone()),
            display: Display::new(settings.has_display()),
            holds: Default::default(),
            memory_account: Default::default(),
            settings,
            has_unwound: Default::default(),
            had_uncaught_error: Default::default(),
            had_script_failure: Default::default(),
            has_input_left: Default::default(),
            ending: Default::default(),
            input_log: Arc::new(input_log.into()),
            replay_viewport: replay_viewport.into(),
            output_closed_at: Default::default(),
            notify,
        });
        Self {
            clock: shared.clock(),
            shared,
            raster_thread: Mutex::new(None),
            stopping: None,
            memory: None,
            progress: (Default::default(), Instant::now()),
        }
    }

    pub fn trace(&self) -> &Trace {
        &self.shared.trace
    }

    /// The page time, which stands still once the page has ended.
    pub fn now(&self) -> PageTime {
        self.shared.ending.get().map_or_else(|| self.clock.now(), |(_, at)| *at)
    }

    pub fn ending(&self) -> Option<&Ending> {
        self.shared.ending.get().map(|(ending, _)| ending)
    }

    pub fn had_uncaught_error(&self) -> bool {
        self.shared.had_uncaught_error.load(Ordering::Relaxed)
    }

    /// Whether a script, module or worker failed to load.
    pub fn had_script_failure(&self) -> bool {
        self.shared.had_script_failure.load(Ordering::Relaxed)
    }

    pub fn file_guard(&self) -> &FileGuard {
        &self.shared.settings.file_guard
    }

    pub fn has_input_left(&self) -> bool {
        self.shared.has_input_left.load(Ordering::Relaxed)
    }

    /// Whether the run was stopped because the reader of its standard output or standard error had gone.
    pub fn was_stopped_by_closed_output(&self) -> bool {
        let was_stopped =
            matches!(self.ending(), Some(Ending::Halted(Halt::Stopped) | Ending::Abandoned(Halt::Stopped)));
        was_stopped && self.shared.output_closed_at.get().is_some()
    }

    pub fn pace(&self) -> Pace {
        self.shared.controls.pace()
    }

    /// Whether the page is held, slowed or explained, and not running freely.
    pub fn is_watched(&self) -> bool {
        self.shared.controls.is_watching()
    }

    pub fn set_pace(&self, pace: Pace) {
        self.wish(|wishes| {
            wishes.pace = if (wishes.pace, pace) == (Pace::Paused, Pace::Pausing) { Pace::Paused } else { pace }
        });
    }

    pub fn set_speed(&self, speed: Speed) {
        self.wish(|wishes| wishes.speed = speed);
    }

    pub fn set_breakpoints(&self, breakpoints: Breakpoints) {
        self.wish(|wishes| wishes.breakpoints = breakpoints);
    }

    fn wish(&self, change: impl FnOnce(&mut Wishes)) {
        self.shared.controls.change(change);
        self.shared.page.mailbox.wake();
        self.shared.crew.wake_others(&self.shared.page);
    }

    pub fn set_knobs(&self, knobs: Knobs) {
        self.shared.crew.members().iter().for_each(|member| member.mailbox.post(|mail| mail.knobs = Some(knobs)));
    }

    pub fn inject_long_task(&self, duration: Duration) {
        self.shared.page.mailbox.post(|mail| mail.long_task = Some(duration));
    }

    /// Injects one every second, or with no duration stops doing so.
    pub fn inject_long_tasks(&self, duration: Option<Duration>) {
        self.shared.page.mailbox.post(|mail| mail.long_tasks = Some(duration));
    }

    /// What the page looked like then.
    pub fn picture_at(&self, moment: Moment) -> Option<PastPicture> {
        self.shared.pipeline.album.lock().at(moment)
    }

    /// All that are kept, oldest first.
    pub fn pictures(&self) -> Vec<PastPicture> {
        self.shared.pipeline.album.lock().all()
    }

    /// All the input that the page was sent, including any that it has been too busy to take.
    pub fn input_log(&self) -> InputLog {
        let mut log = self.shared.input_log.lock().clone();
        log.events.extend(self.shared.page.mailbox.pending_input());
        log
    }

    /// The page's viewport, while a replay decides it and [`Self::set_viewport`] does not.
    pub fn replay_viewport(&self) -> Option<Viewport> {
        *self.shared.replay_viewport.lock()
    }

    /// The window began at `began` to put a picture of the page's on the screen, and has now done so.
    pub fn note_presented(&self, began: PageTime) {
        if self.shared.display.is_followed() && self.ending().is_none() {
            self.trace().record(self.now(), Event::Finished { activity: Activity::Present, began });
        }
    }

    pub fn send_input(&self, action: Action, modifiers: Modifiers) {
        if self.ending().is_some() {
            return;
        }
        let input = Input { action, modifiers, arrived: self.now(), is_scripted: false };
        let label = Label::of(Kind::Input, self.trace().name(input.action.name()));
        self.shared.page.mailbox.post(|mail| {
            if !mail.input.last_mut().is_some_and(|last| last.coalesce(&input)) {
                let aligned = input.action.is_frame_aligned();
                self.trace().record(input.arrived, Event::InputArrived { label, aligned });
                mail.input.push(input);
            }
        });
    }

    pub fn set_viewport(&self, viewport: Viewport) {
        self.shared.page.mailbox.post(|mail| mail.viewport = Some(viewport));
    }

    pub fn set_visible(&self, visible: bool) {
        self.shared.page.mailbox.post(|mail| mail.visible = Some(visible));
    }

    /// Puts the page's frames on the display's refreshes, which `grid` gives on `clock`.
    pub fn follow_display(&self, grid: RefreshGrid, clock: WallClock) {
        if self.shared.settings.has_display() {
            let origin = clock.time_of(self.shared.real_clock.wall.instant_of(PageTime::ZERO));
            self.shared.page.mailbox.post(|mail| mail.grid = Some(grid.seen_from(origin)));
        }
    }

    /// Whether the page has a picture for the screen or is about to make one.
    pub fn has_frames_coming(&self) -> bool {
        self.shared.pipeline.peek().is_some()
            || self.shared.pipeline.has_animated()
            || (!self.is_watched() && self.is_working_on(Refresh(i64::MAX)))
    }

    /// Whether the window should hold back `refresh`, for up to `budget`, for a newer picture.
    pub fn is_worth_waiting_for(&self, refresh: Refresh, budget: Duration) -> bool {
        let refresh = self.shared.display.on_page(refresh);
        // When frames take most of a refresh, showing each one late beats skipping some.
        let show_now = |ready: pipeline::RasterisedFrame| ready.frame.refresh >= refresh || ready.work > budget / 2;
        let working = self.shared.display.is_followed() && self.is_working_on(refresh);
        let ready = self.shared.pipeline.peek();
        // A page that has not begun its next frame will not begin while a picture waits.
        let held = ready.as_ref().is_some_and(|ready| ready.blocks_next_frame())
            && !self.shared.pipeline.is_busy()
            && !self.is_in_a_frame();
        working && !held && !ready.is_some_and(show_now) && !self.shared.pipeline.has_animated()
    }

    /// Takes the newest picture, if there is one, to be shown in `refresh`.
    pub fn take_picture(&self, refresh: Refresh) -> Option<Arc<Picture>> {
        let Some(ready) = self.shared.pipeline.take() else { return self.shared.pipeline.take_animated() };
        if ready.is_awaited {
            let refresh = self.shared.display.on_page(refresh);
            let shown = Event::FrameShown { number: ready.frame.number, refresh, raster: ready.raster };
            self.trace().record(self.now(), shown);
        }
        self.shared.page.mailbox.wake();
        Some(ready.picture)
    }

    /// The last picture that the page made, or a blank one.
    pub fn screenshot(&self) -> Result<Pixmap, Error> {
        let Shared { pipeline, settings, .. } = &*self.shared;
        if self.ending().is_some()
            && let Some(raster_thread) = self.raster_thread.lock().take()
        {
            // It exits once it has rasterized the frames that the page had submitted.
            raster_thread.join().ok();
        }
        let recorded = || pipeline.album.lock().all().last().map(|last| last.picture().into());
        let blank = || Picture { viewport: settings.viewport, layers: Vec::new() }.into();
        Ok(pipeline.latest(settings.raster)?.or_else(recorded).unwrap_or_else(blank).flatten())
    }

    pub fn last_commit(&self) -> Option<Commit> {
        self.shared.pipeline.last_commit()
    }

    pub fn stop(&mut self) {
        self.stopping.get_or_insert((Halt::Stopped, Instant::now()));
        self.shared.ask_to_stop();
    }

    /// Ends a page that has outgrown its memory, and gives up on a thread that should have stopped and has not.
    /// Returns when to call this again.
    pub fn watch(&mut self) -> Option<Instant> {
        if self.ending().is_some() {
            return None;
        }
        let now = Instant::now();
        if let Some(memory) = &mut self.memory
            && memory.is_past_limit(now, || self.shared.trace.with_state(|state| state.is_any_loop_in_a_task()))
        {
            self.shared.end(Ending::Halted(Halt::PastLimit(Limit::Memory, memory.limit)));
            return None;
        }
        if self.stopping.is_none() && self.has_overrun(now) {
            self.stopping = Some((Halt::Overran, now));
        }
        let output_deadline = self.shared.output_deadline();
        if output_deadline.is_some_and(|deadline| now >= deadline) {
            self.stop();
        }
        let Some((halt, since)) = self.stopping else {
            let for_time = self.shared.settings.time_limit.map(|_| now + WATCH_INTERVAL);
            return for_time
                .into_iter()
                .chain(output_deadline)
                .chain(self.memory.as_ref().map(|memory| memory.next_look))
                .min();
        };
        if now < since + STOP_PATIENCE {
            return Some(since + STOP_PATIENCE);
        }
        self.shared.crew.abandon();
        self.shared.end(Ending::Abandoned(halt));
        None
    }

    fn has_overrun(&mut self, now: Instant) -> bool {
        let Shared { settings, real_clock, holds, controls, .. } = &*self.shared;
        let Some(limit) = settings.time_limit else { return false };
        let progress = (self.clock.now(), holds.load(Ordering::Relaxed));
        if self.progress.0 != progress || self.pace() == Pace::Paused {
            self.progress = (progress, now);
        }
        // Virtual time stands still inside native code, so there the wall clock has to decide.
        let stalled = now - self.progress.1 > GRACE + controls.speed().gap()
            && self.trace().with_state(|state| state.is_any_loop_in_a_task());
        let cut_off = PageTime::ZERO + limit + GRACE;
        self.clock.now() > cut_off || (stalled && real_clock.now() > cut_off)
    }

    fn is_in_a_frame(&self) -> bool {
        self.trace().with_state(|state| state.is_in_a_frame())
    }

    fn is_working_on(&self, refresh: Refresh) -> bool {
        let wanted = self.trace().with_state(|state| state.frames().wanted);
        let due = wanted.is_some_and(|wanted| wanted.refresh <= refresh);
        self.ending().is_none() && (due || self.shared.pipeline.is_busy())
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        self.shared.end(Ending::Halted(Halt::Stopped));
        let crew = self.shared.crew.clone();
        let give_up = move || {
            thread::sleep(STOP_PATIENCE);
            crew.abandon();
        };
        if thread::Builder::new().spawn(give_up).is_err() {
            self.shared.crew.abandon();
        }
    }
}
