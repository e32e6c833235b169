//! Carries news from other threads to the page's, and lets that thread sleep until there is some.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use super::input::Input;
use crate::canvas::Viewport;
use crate::event_loop::Knobs;
use crate::time::{PageTime, RefreshGrid};
use crate::trace::ItemId;

/// A processor wakes late from a long sleep and promptly from a short one, so a wait ends with a sleep this short.
const FINAL_APPROACH: Duration = Duration::from_micros(200);
/// Even that overshoots by about this much, so it is cut short by as much. What may be left is waited out awake.
const USUAL_OVERSLEEP: Duration = Duration::from_micros(30);

/// Says that something is waiting for a loop. What the number means is its program's business.
pub struct Letter {
    pub number: u64,
    pub cause: ItemId,
    pub sent: PageTime,
}

/// Only input and letters pile up. Of everything else, the latest value is enough.
#[derive(Default)]
pub struct Mail {
    pub input: Vec<Input>,
    pub letters: Vec<Letter>,
    pub viewport: Option<Viewport>,
    pub visible: Option<bool>,
    pub grid: Option<RefreshGrid>,
    pub knobs: Option<Knobs>,
    /// A long task to inject now.
    pub long_task: Option<Duration>,
    /// The length of those to inject every second from now on, if any.
    pub long_tasks: Option<Option<Duration>>,
}

#[derive(Default)]
pub struct Mailbox {
    mail: Mutex<Mail>,
    unread: AtomicBool,
    arrived: Condvar,
}

impl Mailbox {
    pub fn post(&self, write: impl FnOnce(&mut Mail)) {
        let mut mail = self.mail.lock();
        write(&mut mail);
        self.unread.store(true, Ordering::Relaxed);
        drop(mail);
        self.arrived.notify_one();
    }

    /// Makes the page's thread look again at what it is waiting for.
    pub fn wake(&self) {
        self.post(|_| {});
    }

    /// A copy of the input that the page has not taken yet.
    pub fn pending_input(&self) -> Vec<Input> {
        self.mail.lock().input.clone()
    }

    pub fn has_mail(&self) -> bool {
        self.unread.load(Ordering::Relaxed)
    }

    /// Looks for mail for a moment without sleeping. Returns whether any came.
    pub fn linger(&self, patience: Duration) -> bool {
        let began = Instant::now();
        while !self.has_mail() && began.elapsed() < patience {
            std::hint::spin_loop();
        }
        self.has_mail()
    }

    /// Takes the mail. `taken` runs before any more can be posted.
    #[inline]
    pub fn take(&self, taken: impl FnOnce(&Mail)) -> Option<Mail> {
        if !self.unread.load(Ordering::Relaxed) {
            return None;
        }
        let mut mail = self.mail.lock();
        self.unread.store(false, Ordering::Relaxed);
        taken(&mail);
        Some(std::mem::take(&mut mail))
    }

    pub fn wait(&self, until: Option<Instant>) {
        let mut mail = self.mail.lock();
        if self.unread.load(Ordering::Relaxed) {
            return;
        }
        let Some(until) = until else { return self.arrived.wait(&mut mail) };
        for early in [FINAL_APPROACH, USUAL_OVERSLEEP] {
            let wake = until.checked_sub(early).filter(|&wake| wake > Instant::now());
            if wake.is_some_and(|wake| !self.arrived.wait_until(&mut mail, wake).timed_out()) || self.has_mail() {
                return;
            }
        }
        drop(mail);
        self.linger(until.saturating_duration_since(Instant::now()));
    }
}
