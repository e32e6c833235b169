//! The wall clock, and page time that follows it except while it is held or slowed.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicI64, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::event_loop::{Clock, Cost};
use crate::time::PageTime;

#[derive(Clone, Copy, Debug)]
pub struct WallClock {
    origin: Instant,
}

impl WallClock {
    pub fn start() -> Self {
        Self { origin: Instant::now() }
    }

    #[inline]
    pub fn now(self) -> PageTime {
        let elapsed = self.origin.elapsed();
        PageTime::from_nanos(elapsed.as_secs() * 1_000_000_000 + u64::from(elapsed.subsec_nanos()))
    }

    pub fn time_of(self, instant: Instant) -> PageTime {
        PageTime::ZERO + instant.saturating_duration_since(self.origin)
    }

    pub fn instant_of(self, time: PageTime) -> Instant {
        self.origin + (time - PageTime::ZERO)
    }
}

/// Stands in `lag` for a clock that is not at the wall clock's rate.
const OFF_RATE: i64 = i64::MIN;

/// A thread that has slept comes back to cold caches. That is the stepping's doing, and not the page's.
const WARMING_UP: Duration = Duration::from_micros(30);

/// Page time from the latest change of rate on.
#[derive(Clone, Copy)]
struct Course {
    since: Instant,
    from: PageTime,
    rate: f64,
    /// How many reasons there are for it to stand still, whatever its rate.
    stops: u32,
}

impl Course {
    fn now(self) -> PageTime {
        if self.stops > 0 { self.from } else { self.from + self.since.elapsed().mul_f64(self.rate) }
    }
}

pub struct RealClock {
    pub wall: WallClock,
    /// How many nanoseconds it is behind the wall clock. This spares most reads the lock.
    lag: AtomicI64,
    course: Mutex<Course>,
    has_slept: AtomicBool,
}

impl RealClock {
    pub fn start() -> Self {
        let wall = WallClock::start();
        let course = Mutex::new(Course { since: wall.origin, from: PageTime::ZERO, rate: 1.0, stops: 0 });
        Self { wall, lag: 0.into(), course, has_slept: false.into() }
    }

    /// Returns whether that is a change.
    pub fn set_rate(&self, rate: f64) -> bool {
        let is_a_change = self.course.lock().rate != rate;
        is_a_change.then(|| self.change(|course| course.rate = rate)).is_some()
    }

    /// A loop's thread has slept while the clock stood still, and will soon be stopped again.
    pub fn note_sleep(&self) {
        self.has_slept.store(true, Ordering::Relaxed);
    }

    /// Jumps to `time`, unless it has passed.
    pub fn skip_to(&self, time: PageTime) {
        self.change(|course| course.from = course.from.max(time));
    }

    /// How many nanoseconds it is behind the wall clock, or ahead if negative.
    pub fn lag(&self) -> i64 {
        self.wall.now().as_nanos() as i64 - self.now().as_nanos() as i64
    }

    /// When it will read `time`, at the soonest.
    pub fn instant_of(&self, time: PageTime) -> Instant {
        let Course { since, from, rate, stops } = *self.course.lock();
        // A timer may be set for centuries from now.
        (if stops > 0 { Instant::now() } else { since }) + (time - from).min(Duration::from_secs(1 << 28)).div_f64(rate)
    }

    fn change(&self, change: impl FnOnce(&mut Course)) {
        let (course, now) = (&mut *self.course.lock(), Instant::now());
        let elapsed = if course.stops > 0 { Duration::ZERO } else { now.saturating_duration_since(course.since) };
        (course.from, course.since) = (course.from + elapsed.mul_f64(course.rate), now);
        change(course);
        let is_in_step = course.rate == 1.0 && course.stops == 0 && course.since == now;
        let lag = self.wall.time_of(now).as_nanos() as i64 - course.from.as_nanos() as i64;
        self.lag.store(if is_in_step { lag } else { OFF_RATE }, Ordering::Release);
    }
}

impl Clock for RealClock {
    #[inline]
    fn now(&self) -> PageTime {
        match self.lag.load(Ordering::Acquire) {
            OFF_RATE => self.course.lock().now(),
            lag => PageTime::from_nanos(self.wall.now().as_nanos().saturating_add_signed(-lag)),
        }
    }

    fn charge(&self, _: Cost) {}

    fn stop(&self) {
        self.change(|course| course.stops += 1);
    }

    fn go_on(&self) {
        self.change(|course| {
            course.stops -= 1;
            if course.stops == 0 && self.has_slept.swap(false, Ordering::Relaxed) {
                course.since += WARMING_UP;
            }
        });
    }

    fn is_virtual(&self) -> bool {
        false
    }
}

/// A worker's view of page time. What it spends on recording its lines must not stop the page's clock.
pub struct Onlooker(pub Arc<RealClock>);

impl Clock for Onlooker {
    #[inline]
    fn now(&self) -> PageTime {
        self.0.now()
    }

    fn charge(&self, _: Cost) {}

    fn is_virtual(&self) -> bool {
        false
    }
}
