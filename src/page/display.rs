//! Ties the page's refreshes to the window's. Each pause sets the page back by a whole number of them.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use parking_lot::Mutex;

use crate::time::{Refresh, RefreshGrid};

#[derive(Default)]
struct Link {
    /// The window's refreshes, on the wall clock that started with the page.
    grid: Option<RefreshGrid>,
    /// How far the page was behind when it last rejoined, in nanoseconds and in refreshes.
    lag: i64,
    missed: i64,
}

impl Link {
    fn refreshes_since_rejoining(&self, lag: i64) -> f64 {
        self.grid.map_or(0.0, |grid| (lag - self.lag) as f64 / 1e9 * grid.hz())
    }

    fn page_grid(&self) -> Option<RefreshGrid> {
        self.grid.map(|grid| grid.set_back(self.lag, self.missed))
    }
}

pub struct Display {
    link: Mutex<Link>,
    followed: AtomicBool,
}

impl Display {
    pub fn new(followed: bool) -> Self {
        Self { link: Mutex::default(), followed: followed.into() }
    }

    /// Whether frames follow the window's refreshes, so that the window says when each was shown.
    #[inline]
    pub fn is_followed(&self) -> bool {
        self.followed.load(Ordering::Relaxed)
    }

    /// The page's number for one of the window's refreshes.
    pub fn on_page(&self, refresh: Refresh) -> Refresh {
        Refresh(refresh.0.saturating_sub(self.link.lock().missed))
    }

    /// Returns the page's own grid, unless it is going its own way for now.
    pub fn set_grid(&self, grid: RefreshGrid) -> Option<RefreshGrid> {
        let mut link = self.link.lock();
        link.grid = Some(grid);
        link.page_grid().filter(|_| self.is_followed())
    }

    pub fn leave(&self) {
        self.followed.store(false, Ordering::Relaxed);
    }

    /// How much further behind than it should be a page with this `lag` is.
    pub fn arrears(&self, lag: i64) -> Duration {
        let behind = if self.is_followed() { lag - self.link.lock().lag } else { 0 };
        Duration::from_nanos(behind.max(0) as u64)
    }

    pub fn until_in_phase(&self, lag: i64) -> Duration {
        let link = self.link.lock();
        let share = (-link.refreshes_since_rejoining(lag)).rem_euclid(1.0);
        link.grid.map_or(Duration::ZERO, |grid| grid.period().mul_f64(share))
    }

    /// Returns the page's own grid.
    pub fn rejoin(&self, lag: i64) -> Option<RefreshGrid> {
        let mut link = self.link.lock();
        link.missed += link.refreshes_since_rejoining(lag).round() as i64;
        link.lag = lag;
        self.followed.store(true, Ordering::Relaxed);
        link.page_grid()
    }
}
