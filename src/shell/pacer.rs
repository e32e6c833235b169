//! Decides when the window acquires and draws, and works out when the display refreshes.
//!
//! No system has a vsync callback. But with first-in, first-out presenting, a call that blocks
//! returns at a vsync, and the grid is locked to those moments. Where nothing ever blocks, the grid
//! runs free as a drift-free timer. Time comes in as plain data, so a simulated display can test it.

use std::time::Duration;

use crate::time::{PageTime, Refresh, RefreshGrid};

/// Acquiring an image takes less than this unless it waits for the display...
const ACQUIRE_BLOCKED: Duration = Duration::from_micros(500);
/// ...and so does presenting one, on the drivers that wait there.
const PRESENT_BLOCKED: Duration = Duration::from_millis(2);
/// While seeking, the grid gains this share of a refresh each frame until the swap chain is full.
const SEEK_GAIN: f64 = 1.0 / 16.0;
/// After so many frames in a row with no wait, presenting is taken not to block.
const SEEK_FRAMES: u32 = 64;
/// How much of each vsync's error goes into the phase, and into the period.
const PHASE_GAIN: f64 = 0.1;
const PERIOD_GAIN: f64 = 0.004;
/// So many intervals between vsyncs are compared to find the rate when it is not the expected one.
const INTERVALS: usize = 5;
const DEADLINE_MARGIN: Duration = Duration::from_millis(1);

/// What the refreshes follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Beat {
    Timer,
    /// Running slightly fast, to find out whether the display pushes back.
    Seeking,
    Vsync,
}

/// What the window should do next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    WaitUntil(PageTime),
    /// Get the next image, and report with [`Pacer::acquired`].
    Acquire,
    /// Draw and present, and report with [`Pacer::presented`].
    Draw(Refresh),
}

pub struct Pacer {
    grid: RefreshGrid,
    beat: Beat,
    /// Whether a wait in the driver can be a vsync at all.
    trusts_waits: bool,
    ever_locked: bool,
    last_drawn: Refresh,
    last_presented: PageTime,
    target: Option<Refresh>,
    has_image: bool,
    /// The vsync seen since the last draw, and the one before.
    vsync: Option<PageTime>,
    previous_vsync: Option<PageTime>,
    frames_without_vsync: u32,
    intervals: Vec<f64>,
    draw_cost: Duration,
}

impl Pacer {
    /// `hz` is the rate to start from. Unless `trusts_waits`, it is also the rate to stay at.
    pub fn new(hz: f64, trusts_waits: bool) -> Self {
        Self {
            grid: RefreshGrid::new(hz),
            beat: if trusts_waits { Beat::Seeking } else { Beat::Timer },
            trusts_waits,
            ever_locked: false,
            last_drawn: Refresh(-1),
            last_presented: PageTime::ZERO,
            target: None,
            has_image: false,
            vsync: None,
            previous_vsync: None,
            frames_without_vsync: 0,
            intervals: Vec::new(),
            draw_cost: Duration::ZERO,
        }
    }

    pub fn grid(&self) -> RefreshGrid {
        self.grid
    }

    pub fn beat(&self) -> Beat {
        self.beat
    }

    /// Whether a draw has been set in motion, so that [`Self::step`] must go on being called.
    pub fn is_mid_refresh(&self) -> bool {
        self.target.is_some()
    }

    /// The window has moved to a display with another rate.
    pub fn set_hz(&mut self, hz: f64, now: PageTime) {
        self.grid = RefreshGrid::new(hz).anchored(self.grid.refresh_at(now), now);
        self.intervals.clear();
    }

    /// Starts again as [`Self::new`] does, but goes on with the count of refreshes.
    pub fn restart(&mut self, hz: f64, trusts_waits: bool, now: PageTime) {
        *self = Self { grid: self.grid, last_drawn: self.last_drawn, ..Self::new(hz, trusts_waits) };
        self.set_hz(hz, now);
    }

    /// There is nothing to draw for now, so the swap chain drains and its waits say nothing.
    pub fn rest(&mut self) {
        (self.target, self.has_image, self.vsync, self.previous_vsync) = (None, false, None, None);
        self.frames_without_vsync = 0;
        if self.ever_locked && self.beat == Beat::Timer {
            self.beat = Beat::Seeking;
        }
    }

    /// `wait_for_page` says whether a refresh should be held back, for so long, for a new picture.
    pub fn step(&mut self, now: PageTime, wait_for_page: impl FnOnce(Refresh, Duration) -> bool) -> Step {
        let target = *self.target.get_or_insert(self.grid.refresh_at(now).max(self.last_drawn.next()));
        let (start, end) = (self.grid.start_of(target), self.grid.start_of(target.next()));
        if !self.has_image {
            // Once locked, ask just ahead of the vsync, and stay free for input until then.
            let ask_at = match self.beat {
                // The page wakes at the start, and should not have to share a core with the driver then.
                Beat::Timer => start - self.grid.period() / 4,
                Beat::Vsync if self.frames_without_vsync == 0 => start - self.grid.period() / 4,
                Beat::Vsync | Beat::Seeking => now,
            };
            return if now < ask_at { Step::WaitUntil(ask_at) } else { Step::Acquire };
        }
        if now < start {
            return Step::WaitUntil(start);
        }
        let deadline = match self.beat {
            Beat::Timer => end,
            Beat::Vsync | Beat::Seeking => end - (self.draw_cost + DEADLINE_MARGIN),
        };
        if now < deadline && wait_for_page(target, deadline - start) {
            return Step::WaitUntil(deadline);
        }
        // A window thread that woke very late has missed the refresh that it meant to draw.
        self.last_drawn = target.max(self.grid.refresh_at(now - self.grid.period() / 4));
        Step::Draw(self.last_drawn)
    }

    pub fn acquired(&mut self, asked: PageTime, granted: PageTime) {
        self.has_image = true;
        if granted - asked > ACQUIRE_BLOCKED {
            self.saw_vsync(granted);
        }
        if self.vsync.is_none() {
            self.saw_no_vsync();
        }
    }

    /// Drawing began at `began`, and the call to present lasted from `asked` to `returned`.
    pub fn presented(&mut self, began: PageTime, asked: PageTime, returned: PageTime, waits_in_present: bool) {
        (self.target, self.has_image, self.previous_vsync) = (None, false, self.vsync.take());
        self.last_presented = asked;
        let blocked = waits_in_present && returned - asked > PRESENT_BLOCKED;
        self.draw_cost = (self.draw_cost * 7 + (if blocked { asked } else { returned } - began)) / 8;
        if blocked {
            self.saw_vsync(returned);
        }
    }

    fn saw_vsync(&mut self, at: PageTime) {
        if !self.trusts_waits || self.vsync.is_some() {
            return;
        }
        let mut period = 1.0 / self.grid.hz();
        let nearest = self.grid.refresh_at(at + self.grid.period() / 2).max(self.last_drawn.next());
        let predicted = self.grid.start_of(nearest).as_secs();
        let error = at.as_secs() - predicted;
        let mut start = at.as_secs();
        if self.beat == Beat::Vsync && error.abs() < period / 4.0 {
            start = predicted + error * PHASE_GAIN;
            period += error * PERIOD_GAIN;
        }
        if let Some(previous) = self.previous_vsync {
            // The interval may span missed vsyncs, but none passed while the last frame was waiting.
            let (interval, wait) = ((at - previous).as_secs_f64(), (at - self.last_presented).as_secs_f64());
            let refreshes = (interval / period).round().min((interval / wait).floor()).max(1.0);
            period = self.measure_period(interval / refreshes, period);
        }
        self.grid = RefreshGrid::new(1.0 / period).anchored(nearest, PageTime::from_nanos((start * 1e9) as u64));
        (self.beat, self.ever_locked, self.frames_without_vsync) = (Beat::Vsync, true, 0);
        (self.vsync, self.target) = (Some(at), self.target.map(|_| nearest));
    }

    /// Returns `period`, unless the latest intervals agree on one that is far from it.
    fn measure_period(&mut self, interval: f64, period: f64) -> f64 {
        self.intervals.push(interval);
        if self.intervals.len() < INTERVALS {
            return period;
        }
        self.intervals.sort_by(f64::total_cmp);
        let [_, low, median, high, _] = std::array::from_fn::<_, INTERVALS, _>(|index| self.intervals[index]);
        self.intervals.clear();
        let agreed = high - low < median * 0.1;
        if agreed && (median / period - 1.0).abs() > 0.08 { median } else { period }
    }

    fn saw_no_vsync(&mut self) {
        self.frames_without_vsync += 1;
        // One frame with no wait is ordinary: it follows every rest and every late frame.
        if self.beat == Beat::Timer || self.frames_without_vsync < 3 {
            return;
        }
        self.beat = if self.frames_without_vsync < SEEK_FRAMES { Beat::Seeking } else { Beat::Timer };
        let next = self.last_drawn.next();
        self.grid = self.grid.anchored(next, self.grid.start_of(next) - self.grid.period().mul_f64(SEEK_GAIN));
    }
}

#[cfg(test)]
mod tests {
    use std::collections::VecDeque;

    use super::*;

    const PAGE_WORK: Duration = Duration::from_millis(1);
    const DRAW: Duration = Duration::from_micros(1500);

    #[derive(Clone, Copy, Debug, PartialEq)]
    enum Driver {
        WaitsInAcquire { images: usize },
        WaitsInPresent,
        NeverWaits,
    }

    /// Animates for `seconds`. Returns, for each frame, its refresh's start and the vsync that showed it.
    fn animate(pacer: &mut Pacer, driver: Driver, hz: f64, seconds: f64) -> Vec<(PageTime, Refresh)> {
        let display = RefreshGrid::new(hz).anchored(Refresh(0), PageTime::from_nanos(3_700_000));
        let mut rng = fastrand::Rng::with_seed(7);
        let mut wake = |time: PageTime| time + Duration::from_micros(rng.u64(0..200));
        let (mut now, mut queued, mut shown) = (PageTime::ZERO, VecDeque::<Refresh>::new(), Vec::new());
        while now.as_secs() < seconds {
            let grid = pacer.grid();
            let mut page_done = PageTime::ZERO;
            let step = pacer.step(now, |refresh, _| {
                page_done = grid.start_of(refresh) + PAGE_WORK;
                now < page_done
            });
            queued.retain(|&vsync| display.start_of(vsync) > now);
            match step {
                Step::WaitUntil(time) => now = wake(if page_done > now { time.min(page_done) } else { time }),
                Step::Acquire => {
                    let asked = now;
                    if matches!(driver, Driver::WaitsInAcquire { images } if queued.len() + 1 >= images) {
                        now = wake(display.start_of(queued[0]));
                    }
                    pacer.acquired(asked, now);
                }
                Step::Draw(refresh) => {
                    assert!(now >= grid.start_of(refresh) + PAGE_WORK || now.as_secs() < 1.0, "drew before the page");
                    let (began, asked) = (now, now + DRAW);
                    let vsync = display.refresh_at(asked).max(queued.back().copied().unwrap_or_default()).next();
                    queued.extend((driver != Driver::NeverWaits).then_some(vsync));
                    now = if driver == Driver::WaitsInPresent { wake(display.start_of(vsync)) } else { asked };
                    pacer.presented(began, asked, now, true);
                    shown.push((grid.start_of(refresh), vsync));
                }
            }
        }
        shown.split_off(shown.len() / 4)
    }

    #[test]
    fn every_vsync_shows_exactly_one_new_frame() {
        let drivers =
            [Driver::WaitsInAcquire { images: 2 }, Driver::WaitsInAcquire { images: 3 }, Driver::WaitsInPresent];
        for driver in drivers {
            for (reported, hz) in [(60.0, 59.94), (120.0, 120.0), (144.0, 143.86), (144.0, 144.0)] {
                let mut pacer = Pacer::new(reported, true);
                let shown = animate(&mut pacer, driver, hz, 60.0);
                assert_eq!(pacer.beat(), Beat::Vsync, "{driver:?} at {hz}");
                assert!((pacer.grid().hz() - hz).abs() < 0.03, "{driver:?} at {hz}: {}", pacer.grid().hz());
                for pair in shown.windows(2) {
                    assert_eq!(pair[0].1.next(), pair[1].1, "{driver:?} at {hz}");
                    let interval = (pair[1].0 - pair[0].0).as_secs_f64();
                    assert!((interval - 1.0 / hz).abs() < 50e-6, "{driver:?} at {hz}: {interval}");
                }
            }
        }
    }

    #[test]
    fn a_display_that_is_slower_than_it_says_is_measured() {
        for (reported, hz) in [(60.0, 50.0), (60.0, 40.0), (60.0, 30.0), (144.0, 60.0), (144.0, 120.0)] {
            let mut pacer = Pacer::new(reported, true);
            animate(&mut pacer, Driver::WaitsInAcquire { images: 2 }, hz, 20.0);
            assert!((pacer.grid().hz() - hz).abs() < 0.05, "{}", pacer.grid().hz());
        }
    }

    #[test]
    fn where_presenting_never_blocks_a_timer_keeps_the_rate_without_drift() {
        for hz in [59.94, 120.0, 144.0] {
            let mut pacer = Pacer::new(hz, true);
            let shown = animate(&mut pacer, Driver::NeverWaits, 60.0, 60.0);
            assert_eq!(pacer.beat(), Beat::Timer);
            let elapsed = (shown[shown.len() - 1].0 - shown[0].0).as_secs_f64();
            assert!((elapsed - (shown.len() - 1) as f64 / hz).abs() < 1e-6);
        }
    }

    #[test]
    fn a_page_that_misses_the_deadline_does_not_hold_up_the_window() {
        let mut pacer = Pacer::new(100.0, false);
        pacer.acquired(PageTime::ZERO, PageTime::ZERO);
        let deadline = PageTime::from_nanos(10_000_000);
        assert_eq!(pacer.step(PageTime::ZERO, |_, _| true), Step::WaitUntil(deadline));
        assert_eq!(pacer.step(deadline, |_, _| true), Step::Draw(Refresh(0)));
    }
}
