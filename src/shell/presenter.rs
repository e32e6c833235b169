//! Gets images from the swap chain and presents them, when the pacer says so.

use std::sync::Arc;
use std::time::{Duration, Instant};

use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
use winit::window::Window;

use super::options::DEFAULT_HZ;
use super::pacer::{Pacer, Step};
use super::surface::Surface;
use crate::error::Error;
use crate::page::WallClock;
use crate::time::{PageTime, Refresh};

/// Wayland says that a window is hidden only by no longer asking for frames.
const SILENCE_MEANS_HIDDEN: Duration = Duration::from_secs(1);

pub fn display_hz(window: &Window) -> f64 {
    let millihertz = window.current_monitor().and_then(|monitor| monitor.refresh_rate_millihertz());
    millihertz.filter(|&rate| rate >= 1000).map_or(DEFAULT_HZ, |rate| f64::from(rate) / 1000.0)
}

pub enum Progress {
    /// Come back then, or sooner if something happens.
    Wait(Option<Instant>),
    Draw(Refresh, wgpu::SurfaceTexture),
}

pub struct Presenter {
    /// It comes first, since a swap chain must not be dropped while an image of it is held.
    image: Option<wgpu::SurfaceTexture>,
    pub surface: Surface,
    pub pacer: Pacer,
    window: Arc<Window>,
    clock: WallClock,
    /// The rate that the display last claimed, unless the user has fixed one.
    display_hz: Option<f64>,
    is_wayland: bool,
    /// When the compositor was asked for a frame that it has not yet granted.
    asked: Option<PageTime>,
    began_drawing: PageTime,
}

impl Presenter {
    pub fn new(window: Arc<Window>, clock: WallClock, fixed_hz: Option<f64>) -> Result<Self, Error> {
        let surface = Surface::new(window.clone())?;
        let is_wayland = window.window_handle().is_ok_and(|it| matches!(it.as_raw(), RawWindowHandle::Wayland(_)));
        let mut presenter = Self {
            surface,
            pacer: Pacer::new(DEFAULT_HZ, false),
            window,
            clock,
            display_hz: None,
            is_wayland,
            asked: None,
            image: None,
            began_drawing: PageTime::ZERO,
        };
        presenter.set_rate_from(fixed_hz, PageTime::ZERO);
        Ok(presenter)
    }

    /// With no rate, refreshes are the display's.
    pub fn set_rate(&mut self, fixed_hz: Option<f64>) {
        self.set_rate_from(fixed_hz, self.clock.now());
    }

    fn set_rate_from(&mut self, fixed_hz: Option<f64>, now: PageTime) {
        self.rest();
        // A software driver blocks while it renders, which is no vsync. Wayland's callbacks are.
        let trusts_waits = fixed_hz.is_none() && (self.is_wayland || !self.surface.is_software);
        let display_hz = display_hz(&self.window);
        self.pacer.restart(fixed_hz.unwrap_or(display_hz), trusts_waits, now);
        self.display_hz = fixed_hz.is_none().then_some(display_hz);
        self.surface.set_waits_for_display(fixed_hz.is_none_or(|hz| hz <= display_hz));
    }

    /// The window may be on another display now.
    pub fn check_display(&mut self) {
        let hz = display_hz(&self.window);
        if self.display_hz.is_some_and(|known| known != hz) {
            self.display_hz = Some(hz);
            self.pacer.set_hz(hz, self.clock.now());
        }
    }

    /// Gives up the refresh under way, if there is one.
    pub fn rest(&mut self) {
        self.pacer.rest();
        if let Some(image) = self.image.take() {
            self.surface.discard(image);
        }
    }

    pub fn is_ignored_by_compositor(&self) -> bool {
        self.asked.is_some_and(|asked| self.clock.now() - asked >= SILENCE_MEANS_HIDDEN)
    }

    /// winit says that the window may be drawn. Returns whether that was asked for here.
    pub fn redraw_granted(&mut self) -> bool {
        let asked = self.asked.take();
        asked.inspect(|&asked| self.acquire(asked)).is_some()
    }

    /// Moves towards the next draw as far as is possible now.
    pub fn advance(&mut self, wait_for_page: impl Fn(Refresh, Duration) -> bool) -> Progress {
        loop {
            let now = self.clock.now();
            if let Some(asked) = self.asked {
                let give_up = Some(asked + SILENCE_MEANS_HIDDEN).filter(|&time| time > now);
                return Progress::Wait(give_up.map(|time| self.clock.instant_of(time)));
            }
            match self.pacer.step(now, &wait_for_page) {
                Step::WaitUntil(time) => return Progress::Wait(Some(self.clock.instant_of(time))),
                Step::Acquire if self.is_wayland && self.surface.waits_for_display() => {
                    self.asked = Some(now);
                    self.window.request_redraw();
                }
                Step::Acquire => self.acquire(now),
                Step::Draw(refresh) => match self.image.take() {
                    Some(image) => {
                        self.began_drawing = now;
                        return Progress::Draw(refresh, image);
                    }
                    None => self.pacer.rest(),
                },
            }
        }
    }

    pub fn present(&mut self, image: wgpu::SurfaceTexture) {
        let asked = self.clock.now();
        self.window.pre_present_notify();
        self.surface.queue.present(image);
        self.pacer.presented(self.began_drawing, asked, self.clock.now(), !self.surface.is_software);
    }

    fn acquire(&mut self, asked: PageTime) {
        let resized = !self.surface.is_configured();
        self.image = self.surface.acquire();
        let granted = self.clock.now();
        // Making a new swap chain takes time, and so does failing, but neither is a vsync.
        self.pacer.acquired(if resized || self.image.is_none() { granted } else { asked }, granted);
    }
}
