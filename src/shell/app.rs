//! The winit application: it opens the window, and passes events to it until it closes.

use std::panic::{self, AssertUnwindSafe};

use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::window::WindowId;

use super::interrupt;
use super::options::Options;
use super::runs::Run;
use super::session::Subject;
use super::window::{self, AppWindow, News};
use crate::error::Error;
use crate::page::Settings;

/// Returns the run that was going on when the window closed.
pub fn run(subject: Subject, options: &Options) -> Result<Run, Error> {
    let settings = options.settings()?;
    let event_loop = connect()?;
    let proxy = event_loop.create_proxy();
    interrupt::listen(window::waker(&proxy));
    let start = Some((subject, settings));
    let mut app = App { start, options, proxy, window: Err(Error::NoDisplay), ended: Err(Error::NoDisplay) };
    event_loop.run_app(&mut app).map_err(|_| Error::NoDisplay)?;
    app.ended
}

/// winit panics, where it could fail, if it cannot load a library.
fn connect() -> Result<EventLoop<News>, Error> {
    let hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let connected = panic::catch_unwind(AssertUnwindSafe(|| EventLoop::with_user_event().build()));
    panic::set_hook(hook);
    match connected {
        Ok(Ok(event_loop)) => Ok(event_loop),
        Ok(Err(error)) if error.to_string().contains(".so") => Err(Error::MissingLibrary),
        Ok(Err(_)) => Err(Error::NoDisplay),
        Err(_) => Err(Error::MissingLibrary),
    }
}

struct App<'a> {
    start: Option<(Subject, Settings)>,
    options: &'a Options,
    proxy: EventLoopProxy<News>,
    window: Result<AppWindow, Error>,
    ended: Result<Run, Error>,
}

impl ApplicationHandler<News> for App<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if let Some((subject, settings)) = self.start.take() {
            self.window = AppWindow::open(event_loop, self.proxy.clone(), subject, settings, self.options);
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, news: News) {
        if let Ok(window) = &mut self.window {
            window.receive(news);
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match (&mut self.window, event) {
            (Ok(window), WindowEvent::CloseRequested) => {
                if window.may_close() {
                    event_loop.exit();
                }
            }
            (_, WindowEvent::CloseRequested | WindowEvent::Destroyed) => event_loop.exit(),
            (Ok(window), event) => window.handle(event),
            (Err(_), _) => {}
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if event_loop.exiting() {
            return;
        }
        let Ok(window) = &mut self.window else { return event_loop.exit() };
        let wake = window.advance();
        event_loop.set_control_flow(wake.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
        if window.is_done() || interrupt::has_come() {
            event_loop.exit();
        }
    }

    /// The surface and the clipboard must go before the connection to the display does.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.ended = std::mem::replace(&mut self.window, Err(Error::NoDisplay)).map(AppWindow::into_run);
    }
}
