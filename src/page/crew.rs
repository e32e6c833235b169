//! All the loops of one run: the page's, and its workers'.
//!
//! On the real clock they run side by side. On the virtual one each has its own time, and only the one
//! that holds the baton runs. It hands that to whichever is furthest behind. So a run repeats exactly,
//! and yet a busy worker holds nobody up in page time.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use parking_lot::{Condvar, Mutex, MutexGuard};

use super::mailbox::Mailbox;
use super::os_thread::OsThread;
use crate::event_loop::{Clock, Cost, StopSignal, VirtualClock};
use crate::time::PageTime;
use crate::trace::LoopId;

/// The most workers that may be alive at once.
pub const MAX_WORKERS: usize = 64;
/// How far one loop may get ahead of another. Handing the baton over more often would only be slow.
const QUANTUM: Duration = Duration::from_micros(200);

/// A page that rests may have had input meanwhile.
const LONGEST_TURN: Duration = Duration::from_millis(10);

#[derive(Default)]
pub struct Member {
    pub id: LoopId,
    pub mailbox: Mailbox,
    pub stop: StopSignal,
    /// For as long as it runs, unless it is abandoned.
    pub thread: Mutex<Option<OsThread>>,
    /// Whether it has sent a letter since it last rested.
    pub(super) has_just_written: AtomicBool,
    pub(super) clock: VirtualClock,
    /// In nanoseconds: the virtual time past which it must let another run.
    horizon: AtomicU64,
}

/// What a loop with nothing to do is waiting for.
#[derive(Clone, Copy, Default)]
pub struct Rest {
    pub until: Option<PageTime>,
    /// Page time must not skip ahead of another thread.
    pub is_for_a_thread: bool,
}

struct Seat {
    member: Arc<Member>,
    rest: Option<Rest>,
}

impl Seat {
    fn rest(&self) -> Option<Rest> {
        self.rest.filter(|_| !self.member.mailbox.has_mail())
    }

    fn ready(&self) -> Option<PageTime> {
        self.rest().map_or(Some(self.member.clock.now()), |rest| rest.until)
    }
}

struct Roster {
    seats: Vec<Seat>,
    baton: LoopId,
}

impl Roster {
    fn seat(&mut self, member: &Member) -> Option<&mut Seat> {
        self.seats.iter_mut().find(|seat| std::ptr::eq(&*seat.member, member))
    }

    /// With none ready, it goes to the page, which is where news from outside comes.
    fn hand_over(&mut self) {
        let next = self.seats.iter().filter_map(|seat| Some((seat.ready()?, seat.member.id))).min();
        let (time, baton) = next.unwrap_or_default();
        let others = self.seats.iter().filter(|seat| seat.member.id != baton).filter_map(Seat::ready);
        let horizon = others
            .chain((self.seats.len() > 1).then(|| time + LONGEST_TURN))
            .min()
            .map_or(u64::MAX, |time| (time + QUANTUM).as_nanos());
        for Seat { member, .. } in &self.seats {
            member.clock.skip_to(time);
            member.horizon.store(horizon, Ordering::Relaxed);
        }
        self.baton = baton;
    }
}

pub struct Crew {
    roster: Mutex<Roster>,
    baton_moved: Condvar,
}

impl Crew {
    /// Gives the page's own member too.
    pub fn new() -> (Arc<Self>, Arc<Member>) {
        let page = Arc::new(Member { horizon: u64::MAX.into(), ..Default::default() });
        let roster = Roster { seats: vec![Seat { member: page.clone(), rest: None }], baton: LoopId::PAGE };
        (Arc::new(Self { roster: roster.into(), baton_moved: Condvar::new() }), page)
    }

    /// It rests until it is first woken. Gives nothing if there are too many.
    pub fn hire(&self) -> Option<Arc<Member>> {
        let seats = &mut self.roster.lock().seats;
        let id = (1..=MAX_WORKERS as u16).map(LoopId).find(|&id| seats.iter().all(|seat| seat.member.id != id))?;
        let member = Arc::new(Member { id, ..Default::default() });
        seats.push(Seat { member: member.clone(), rest: Some(Rest::default()) });
        Some(member)
    }

    /// Stops it, whatever it is doing. `farewell` runs if it had not been dismissed before.
    pub fn dismiss(&self, member: &Member, farewell: impl FnOnce()) {
        let mut roster = self.roster.lock();
        member.stop.raise();
        member.mailbox.wake();
        if roster.seats.extract_if(.., |seat| std::ptr::eq(&*seat.member, member)).count() > 0 {
            farewell();
            if roster.baton == member.id {
                roster.hand_over();
            }
        }
        self.baton_moved.notify_all();
    }

    pub fn members(&self) -> Vec<Arc<Member>> {
        self.roster.lock().seats.iter().map(|seat| seat.member.clone()).collect()
    }

    pub fn stop_all(&self) {
        for Seat { member, .. } in &self.roster.lock().seats {
            member.stop.raise();
            member.mailbox.wake();
        }
        self.baton_moved.notify_all();
    }

    /// Gives up on the threads that are still running.
    pub fn abandon(&self) {
        for member in self.members() {
            // The lock keeps the thread from going on to another run meanwhile.
            let mut thread = member.thread.lock();
            thread.take().inspect(|thread| thread.abandon());
        }
    }

    pub fn wake_others(&self, member: &Member) {
        self.roster
            .lock()
            .seats
            .iter()
            .filter(|seat| seat.member.id != member.id)
            .for_each(|seat| seat.member.mailbox.wake());
    }

    /// Notes that it rests. If all now do, it gives what they are waiting for between them.
    pub fn rest(&self, member: &Member, rest: Rest) -> Option<Rest> {
        let mut roster = self.roster.lock();
        roster.seat(member)?.rest = Some(rest);
        Self::joint_rest(roster.seats.iter())
    }

    pub fn work(&self, member: &Member) {
        self.roster.lock().seat(member).into_iter().for_each(|seat| seat.rest = None);
    }

    /// Whether no worker will do anything more unless it is sent something.
    pub fn are_workers_finished(&self) -> bool {
        Self::joint_rest(self.roster.lock().seats.iter().skip(1))
            .is_some_and(|rest| rest.until.is_none() && !rest.is_for_a_thread)
    }

    fn joint_rest<'a>(mut seats: impl Iterator<Item = &'a Seat>) -> Option<Rest> {
        seats.try_fold(Rest::default(), |all, seat| {
            let own = seat.rest()?;
            Some(Rest {
                until: all.until.into_iter().chain(own.until).min(),
                is_for_a_thread: all.is_for_a_thread || own.is_for_a_thread,
            })
        })
    }

    /// Returns when it is its turn again, with whether there is anything for it to do.
    pub fn pass_baton(&self, member: &Member) -> bool {
        let mut roster = self.roster.lock();
        if !member.stop.is_raised() {
            roster.hand_over();
            self.baton_moved.notify_all();
        }
        self.wait_in(&mut roster, member);
        roster.seat(member).is_none_or(|seat| seat.ready().is_some())
    }

    pub fn wait_for_baton(&self, member: &Member) {
        self.wait_in(&mut self.roster.lock(), member);
    }

    fn wait_in(&self, roster: &mut MutexGuard<Roster>, member: &Member) {
        self.baton_moved.wait_while(roster, |roster| roster.baton != member.id && !member.stop.is_raised());
    }
}

impl Member {
    /// It has given another loop something to do, and so must not run far ahead.
    pub(super) fn expect_company(&self) {
        self.horizon.fetch_min((self.clock.now() + QUANTUM).as_nanos(), Ordering::Relaxed);
    }
}

/// One loop's virtual time.
pub struct OwnTime(pub Arc<Crew>, pub Arc<Member>);

impl Clock for OwnTime {
    #[inline]
    fn now(&self) -> PageTime {
        self.1.clock.now()
    }

    #[inline]
    fn charge(&self, cost: Cost) {
        self.1.clock.charge(cost);
        if self.now().as_nanos() > self.1.horizon.load(Ordering::Relaxed) {
            self.0.pass_baton(&self.1);
        }
    }

    fn is_virtual(&self) -> bool {
        true
    }
}
