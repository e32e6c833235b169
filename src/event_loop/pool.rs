//! Node's thread pool. Four requests are worked on at once, and the rest wait their turn.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::threads::Threads;
use super::{Backlog, Cost, EventLoop, Steps};
use crate::time::PageTime;
use crate::trace::{Event, ItemId, Label, POOL_THREADS, Queue, TaskSource};

const SHORTEST_NAP: Duration = Duration::from_micros(500);
const LONGEST_NAP: Duration = Duration::from_millis(50);

#[derive(Default)]
struct Shared {
    threads: Threads<POOL_THREADS>,
    /// On a virtual clock, when each has nothing more to do.
    free_from: Mutex<[PageTime; POOL_THREADS]>,
}

/// The threads that all the loops of one Node program share. Clones stand for the same.
#[derive(Clone, Default)]
pub struct Pool(Arc<Shared>);

impl Pool {
    /// Gives the thread that is free first, and when it begins and ends.
    fn book(&self, now: PageTime, cost: Cost) -> (u8, PageTime, PageTime) {
        let free_from = &mut *self.0.free_from.lock();
        let index = (0..POOL_THREADS).min_by_key(|&index| free_from[index].max(now)).unwrap_or(0);
        let began = free_from[index].max(now);
        free_from[index] = began + cost.duration();
        (index as u8, began, free_from[index])
    }
}

/// One loop's part in it.
pub(super) struct Requests {
    pool: Pool,
    under_way: RefCell<FxHashMap<ItemId, (Label, Steps)>>,
    finished: (Sender<ItemId>, Receiver<ItemId>),
    /// On a virtual clock they end when their prices say: each with its thread, and when that began on it.
    booked: RefCell<BTreeSet<(PageTime, ItemId, u8, PageTime)>>,
}

impl Requests {
    pub fn new(pool: Pool) -> Self {
        Self { pool, under_way: RefCell::default(), finished: mpsc::channel(), booked: RefCell::default() }
    }

    pub fn are_under_way(&self) -> bool {
        !self.under_way.borrow().is_empty()
    }

    pub fn next_end(&self) -> Option<PageTime> {
        self.booked.borrow().first().map(|&(end, ..)| end)
    }

    pub fn clear(&self) {
        drop(self.under_way.take());
    }
}

impl EventLoop {
    /// Runs `work` on Node's pool, and then `finish` in the poll phase. `cost` is its price on a virtual clock.
    pub fn on_pool<T: Send + 'static>(
        &self,
        label: Label,
        cost: Cost,
        work: impl FnOnce() -> T + Send + 'static,
        finish: impl FnOnce(T) + 'static,
    ) {
        let Some(requests) = self.node.get().map(|node| &node.requests) else {
            return self.in_parallel(TaskSource::Networking, label, work, finish);
        };
        let (item, (sender, result), reference) =
            (self.new_item(label, self.now()), mpsc::sync_channel(1), self.reference());
        self.record_at(item.ready, Event::Queued { queue: Queue::Pool, item });
        let steps = move |event_loop: &EventLoop| {
            drop(reference);
            // On a virtual clock this waits for the thread, so page time cannot skip past the work.
            if let Ok(result) = result.recv() {
                event_loop.run_callback(|| finish(Result::unwrap_or_else(result, |panic| panic::resume_unwind(panic))));
            }
        };
        requests.under_way.borrow_mut().insert(item.id, (label, Box::new(steps)));
        self.check_queue_limit(requests.under_way.borrow().len(), Backlog::Requests);
        let (clock, trace, wake_loop) = (self.clock.clone(), self.trace.clone(), self.parallel.wake_loop.clone());
        let finished = (!self.is_virtual()).then(|| requests.finished.0.clone());
        if finished.is_none() {
            let (thread, began, end) = requests.pool.book(item.ready, cost);
            requests.booked.borrow_mut().insert((end, item.id, thread, began));
        }
        let pool = Arc::downgrade(&requests.pool.0);
        requests.pool.0.threads.submit(move |thread| {
            let (began, stopwatch) = (clock.now(), Instant::now());
            // Sending fails only if the loop has gone, and with it the need.
            let is_wanted = sender.send(panic::catch_unwind(AssertUnwindSafe(work))).is_ok();
            if let Some(finished) = finished.filter(|_| is_wanted) {
                // Page time may stand or crawl, and the work must take as much of it as it would unwatched.
                let end = began + stopwatch.elapsed();
                while clock.now() < end && pool.strong_count() > 0 {
                    std::thread::sleep((end - clock.now()).clamp(SHORTEST_NAP, LONGEST_NAP));
                }

                trace.record(clock.now(), Event::PoolWorked { thread, name: label.callback, began });
                finished.send(item.id).ok();
                wake_loop();
            }
        });
    }

    pub(super) fn queue_finished_requests(&self, requests: &Requests, now: PageTime) {
        while requests.are_under_way() {
            let booked =
                requests.next_end().filter(|&end| end <= now).and_then(|_| requests.booked.borrow_mut().pop_first());
            let Some(id) = booked.map(|(_, id, ..)| id).or_else(|| requests.finished.1.try_recv().ok()) else { return };
            let Some((label, steps)) = requests.under_way.borrow_mut().remove(&id) else { continue };
            booked.inspect(|&(end, _, thread, began)| {
                self.record_at(end, Event::PoolWorked { thread, name: label.callback, began })
            });
            self.record(Event::Released { queue: Queue::Pool, id });
            self.because_of(Some(id), || self.queue_task(TaskSource::Poll, label, steps));
        }
    }
}
