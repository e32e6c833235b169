//! The open window: input goes to the page or the panels, and each refresh draws both.

mod drawing;
mod errands;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use egui_winit::accesskit_winit;
use winit::dpi::LogicalSize;
use winit::event::{ElementState, KeyEvent, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoopProxy};
use winit::keyboard::{Key, NamedKey};
use winit::window::{Icon, Window};

use super::dialogs::Answer;
use super::film::Film;
use super::options::Options;
use super::outputs::complain;
use super::painter::Painter;
use super::presenter::{self, Presenter};
use super::routing::{Route, Router};
use super::runs::Run;
use super::screen::Screen;
use super::session::{Session, Subject};
use super::stage::Arrangement;
use super::workbench::Workbench;
use super::writers::Writers;
use crate::canvas::Viewport;
use crate::document::Store;
use crate::error::Error;
use crate::inspector::{Command, LEAST_WINDOW, Purpose, Splits, Staging};
use crate::language::{Language, t};
use crate::page::{Audience, Ending, Pace, Settings, WallClock};
use crate::time::RefreshGrid;

/// A window manager may take the focus away before it marks the window as minimised.
const MINIMISING_TAKES: Duration = Duration::from_millis(100);
/// What other threads tell the window.
pub enum News {
    /// The page or its trace has moved on.
    Wake,
    Dialog(Answer),
    Written(Result<PathBuf, Error>),
    ScreenReader(accesskit_winit::WindowEvent),
}

impl From<accesskit_winit::Event> for News {
    fn from(event: accesskit_winit::Event) -> Self {
        Self::ScreenReader(event.window_event)
    }
}

/// What the last draw showed of the page.
struct Drawn {
    at: Instant,
    versions: [u64; 2],
    ended: bool,
    pace: Pace,
    /// The panels were drawn in the last refresh, and the user has done nothing to them since.
    may_be_kept: bool,
}

pub struct AppWindow {
    /// It comes before the workbench, which on closing waits for its file.
    film: Option<Film>,
    workbench: Workbench,
    egui: egui_winit::State,
    /// What passes of the panels that were not painted have left to do.
    textures: egui::TexturesDelta,
    painter: Painter,
    /// For each side.
    screens: [Screen; 2],
    presenter: Presenter,
    window: Arc<Window>,
    proxy: EventLoopProxy<News>,
    clock: WallClock,
    options: Options,
    arrangement: Arrangement,
    /// The replayed viewport that `arrangement` was made for.
    replay_viewport: Option<Viewport>,
    router: Router,
    is_asking_for_file: bool,
    was_told_of_risk: bool,
    occluded: bool,
    minimised: bool,
    look_for_minimising: Option<Instant>,
    /// What the page was last told.
    told: Option<(RefreshGrid, bool)>,
    drawn: Drawn,
    repaint_at: Option<Instant>,
}

impl AppWindow {
    pub fn open(
        event_loop: &ActiveEventLoop,
        proxy: EventLoopProxy<News>,
        subject: Subject,
        settings: Settings,
        options: &Options,
    ) -> Result<Self, Error> {
        // A scaled display can be smaller than the usual size.
        let screen = event_loop.primary_monitor().map(|monitor| monitor.size().to_logical(monitor.scale_factor()));
        let fit = |size: LogicalSize<f64>| match screen {
            Some(LogicalSize::<f64> { width, height }) => {
                LogicalSize::new(size.width.min(width), size.height.min(height))
            }
            None => size,
        };
        let attributes = Window::default_attributes()
            .with_title(title(&subject.name()))
            .with_window_icon(icon())
            .with_visible(false)
            .with_inner_size(fit(LogicalSize::new(1280.0, 800.0)))
            .with_min_inner_size(fit(LogicalSize::new(LEAST_WINDOW.x.into(), LEAST_WINDOW.y.into())));
        // The desktop finds the window's entry and icon by this name. Wayland and X11 share the setting.
        #[cfg(target_os = "linux")]
        let attributes = winit::platform::x11::WindowAttributesExtX11::with_name(attributes, "loopscope", "loopscope");
        let window = Arc::new(event_loop.create_window(attributes).map_err(|_| Error::NoDisplay)?);

        // A screen reader has to be able to find the window before it is shown.
        let adapter = accesskit_winit::Adapter::with_event_loop_proxy(event_loop, &window, proxy.clone());
        window.set_visible(true);

        // The page starts first, so that it loads while the GPU is set up.
        let clock = WallClock::start();
        let splits = Splits::new(Store::of_user().look(), options.no_inspector);
        let arrangement = Arrangement::of(&window, splits, subject.staging(), options.size);
        let hz = options.hz.unwrap_or_else(|| presenter::display_hz(&window));
        let viewport = arrangement.viewport;
        let mut settings = Settings { audience: Audience::Window, viewport, hz, ..settings };
        settings.wishes.explain = options.explain;
        let session = Session::start(subject, settings, options.hz, Arc::new(waker(&proxy)))?;
        session.runs.pages().for_each(|page| page.follow_display(RefreshGrid::new(hz), clock));
        let reporter = proxy.clone();
        let writers = Writers::new(move |outcome| drop(reporter.send_event(News::Written(outcome))));
        let arrangement = Arrangement::of(&window, splits, session.runs.staging(), options.size);
        let mut workbench = Workbench::new(session, writers);
        workbench.inspector.splits = splits;
        workbench.session.viewports = Some(viewports(&window, splits, options));
        let context = workbench.context.clone();
        context.options_mut(|options| options.zoom_factor = arrangement.zoom);
        let presenter = Presenter::new(window.clone(), clock, options.hz)?;
        let largest_texture = presenter.surface.device.limits().max_texture_dimension_2d as usize;
        let scale = Some(window.scale_factor() as f32);
        let mut egui =
            egui_winit::State::new(context, egui::ViewportId::ROOT, &window, scale, None, Some(largest_texture));
        egui.accesskit = Some(adapter);
        Ok(Self {
            egui,
            painter: Painter::new(&presenter.surface.device, &presenter.surface.queue, presenter.surface.format()),
            workbench,
            textures: Default::default(),
            screens: Default::default(),
            film: None,
            presenter,
            window,
            proxy,
            clock,
            options: options.clone(),
            arrangement,
            replay_viewport: None,
            router: Router::default(),
            is_asking_for_file: false,
            was_told_of_risk: false,
            occluded: false,
            minimised: false,
            look_for_minimising: None,
            told: None,
            drawn: Drawn {
                at: Instant::now(),
                versions: [0; 2],
                ended: false,
                pace: Pace::Running,
                may_be_kept: false,
            },
            repaint_at: Some(Instant::now()),
        })
    }

    pub fn into_run(self) -> Run {
        drop(self.film);
        Store::of_user()
            .keep_look(self.workbench.inspector.splits.look)
            .inspect_err(|error| Language::English.speak(|| complain(error)))
            .ok();
        self.workbench.session.runs.own
    }

    /// A run with a time limit closes its window when it ends, unless the user stopped it.
    pub fn is_done(&self) -> bool {
        let over = |ending: &Ending| *ending == Ending::TimeUp || ending.is_failure();
        self.options.time_limit.is_some() && self.workbench.session.runs.own.page.ending().is_some_and(over)
    }

    /// If unsaved text cannot be kept, the first attempt to close only says so.
    pub fn may_close(&mut self) -> bool {
        self.run_panels_unseen();
        let kept = self.workbench.session.desk.as_mut().map_or(Ok(()), |desk| desk.keep_draft_now());
        self.workbench.report(kept) || std::mem::replace(&mut self.was_told_of_risk, true)
    }

    pub fn receive(&mut self, news: News) {
        use accesskit_winit::WindowEvent::{AccessibilityDeactivated, ActionRequested, InitialTreeRequested};
        self.is_asking_for_file &= !matches!(news, News::Dialog(_));
        match news {
            News::Wake | News::Dialog(Answer::Cancelled) => return,
            News::ScreenReader(InitialTreeRequested) => self.workbench.context.enable_accesskit(),
            News::ScreenReader(AccessibilityDeactivated) => self.workbench.context.disable_accesskit(),
            News::ScreenReader(ActionRequested(request)) => self.egui.on_accesskit_action_request(request),
            News::Dialog(Answer::Chose(command)) => self.obey(command),
            News::Dialog(Answer::NoDialog(request)) => self.workbench.inspector.choose_file(request),
            News::Written(Ok(path)) => self.workbench.announce_saved_file(&path),
            News::Written(Err(Error::Write { cause, .. })) if cause.kind() == std::io::ErrorKind::Interrupted => {
                self.workbench.inspector.say(t("The GIF was cancelled.").into());
            }
            News::Dialog(Answer::Refused(error)) | News::Written(Err(error)) => _ = self.workbench.report(Err(error)),
        }
        self.repaint_at = Some(Instant::now());
    }

    pub fn handle(&mut self, event: WindowEvent) {
        match &event {
            WindowEvent::RedrawRequested if self.presenter.redraw_granted() => return,
            WindowEvent::Resized(_) | WindowEvent::ScaleFactorChanged { .. } => self.resized(),
            WindowEvent::Moved(_) => self.presenter.check_display(),
            WindowEvent::Occluded(occluded) => (self.occluded, self.minimised) = (*occluded, false),
            // X11 does not count a minimised window as occluded, but it does move the focus.
            WindowEvent::Focused(_) => self.look_for_minimising = Some(Instant::now() + MINIMISING_TAKES),
            WindowEvent::DroppedFile(path) => self.obey(Command::Use(Purpose::Open, path.clone())),
            _ => {}
        }
        match self.router.route(&event, &self.workbench, &self.arrangement.stages, self.arrangement.editor) {
            Route::Command(command) => command.into_iter().for_each(|command| self.obey_key(command)),
            Route::Panels { needs_repaint } => {
                // egui moves the focus as a pass begins, so a field would lose what was typed just before.
                if let WindowEvent::KeyboardInput {
                    event:
                        KeyEvent {
                            logical_key: Key::Named(NamedKey::Escape | NamedKey::Tab),
                            state: ElementState::Pressed,
                            ..
                        },
                    ..
                } = event
                {
                    self.run_panels_unseen();
                }
                if self.egui.on_window_event(&self.window, &event).repaint && needs_repaint {
                    (self.repaint_at, self.drawn.may_be_kept) = (Some(Instant::now()), false);
                }
                // A paste reads the clipboard as its key comes, so what is copied must be there by then.
                if matches!(self.egui.egui_input().events.last(), Some(egui::Event::Copy | egui::Event::Cut)) {
                    self.run_panels_unseen();
                }
            }
            Route::PageAlone => {}
        }
    }

    /// What was typed before the key must reach the editor before its command, and what follows after it.
    fn obey_key(&mut self, command: Command) {
        self.drawn.may_be_kept = false;
        self.run_panels_unseen();
        let cancels_film = self.film.is_some() && command == Command::Stop;
        self.stop_filming();
        if !cancels_film {
            self.obey(command);
        }
        self.run_panels_unseen();
    }

    /// Does all that is due, and returns when to be called again if nothing happens before.
    pub fn advance(&mut self) -> Option<Instant> {
        let watch = self.workbench.session.runs.pages_mut().filter_map(|page| page.watch()).min();
        if self.workbench.session.runs.own.page.replay_viewport() != self.replay_viewport {
            self.arrange(self.arrangement.staging);
            self.repaint_by(Instant::now());
        }
        if self.look_for_minimising.take_if(|at| *at <= Instant::now()).is_some() {
            self.minimised = self.window.is_minimized() == Some(true);
        }
        let replay = self.workbench.session.advance(Instant::now());
        if self.workbench.session.playback.is_in_the_past() != self.workbench.past_pictures.is_some()
            || replay.is_some()
        {
            self.repaint_by(replay.unwrap_or_else(Instant::now));
        }
        let (filming, wake) = (self.film_next(), self.refresh());
        self.keep_page_informed();
        self.router.update_page_focus(&self.workbench, &self.arrangement.stages);
        [watch, filming, wake, self.tend_document(), self.look_for_minimising].into_iter().flatten().min()
    }

    fn tend_document(&mut self) -> Option<Instant> {
        let desk = self.workbench.session.desk.as_mut()?;
        let notice = desk.notice.clone();
        let (reloaded, again) = desk.tend(Instant::now());
        if !reloaded && desk.notice == notice {
            return again;
        }
        if reloaded {
            let errand = self.workbench.run(false, false, None);
            self.run_errand(errand);
        }
        self.repaint_by(Instant::now());
        self.repaint_at
    }

    fn repaint_by(&mut self, time: Instant) {
        self.repaint_at = Some(self.repaint_at.map_or(time, |at| at.min(time)));
    }

    fn keep_page_informed(&mut self) {
        let session = &mut self.workbench.session;
        let (grid, is_hidden) = (self.presenter.pacer.grid(), session.conditions().is_hidden);
        session.set_hz(grid.hz());
        let visible = !self.is_hidden() && !is_hidden;
        if self.told.replace((grid, visible)) != Some((grid, visible)) {
            for page in self.workbench.session.runs.pages() {
                page.follow_display(grid, self.clock);
                page.set_visible(visible);
            }
        }
    }

    fn run_panels_unseen(&mut self) {
        self.run_panels().1.into_iter().for_each(|command| self.obey(command));
        self.repaint_at = Some(Instant::now());
    }

    fn resized(&mut self) {
        self.presenter.rest();
        self.presenter.surface.resized();
        self.presenter.check_display();
        // Windows reports a minimised window as having no size.
        let size = self.window.inner_size();
        self.occluded = size.width == 0 || size.height == 0;
        if !self.occluded {
            self.arrange(self.arrangement.staging);
        }
    }

    fn arrange(&mut self, staging: Staging) {
        self.drawn.may_be_kept = false;
        self.stop_filming();
        self.replay_viewport = self.workbench.session.runs.own.page.replay_viewport();
        let splits = self.workbench.inspector.splits;
        self.arrangement =
            Arrangement::with_replay_viewport(&self.window, splits, staging, self.options.size, self.replay_viewport);
        self.workbench.session.set_viewport(self.arrangement.viewport);
        self.workbench.session.viewports =
            Some(viewports(&self.window, self.workbench.inspector.splits, &self.options));
        self.workbench.context.options_mut(|options| options.zoom_factor = self.arrangement.zoom);
    }
}

fn viewports(window: &Window, splits: Splits, options: &Options) -> [Viewport; 2] {
    [Staging::OnePage, Staging::TwoPages].map(|staging| Arrangement::of(window, splits, staging, options.size).viewport)
}

fn icon() -> Option<Icon> {
    let image = image::load_from_memory(include_bytes!("../../../assets/icon.png")).ok()?.into_rgba8();
    Icon::from_rgba(image.to_vec(), image.width(), image.height()).ok()
}

fn title(name: &str) -> String {
    format!("{name} - loopscope")
}

pub fn waker(proxy: &EventLoopProxy<News>) -> impl Fn() + Send + Sync + use<> {
    let proxy = proxy.clone();
    // It fails only once the window has closed.
    move || drop(proxy.send_event(News::Wake))
}
