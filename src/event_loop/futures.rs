//! Rust futures on the loop. A wake from the loop's own work is a microtask, as a settled promise's
//! reaction is. A wake from anywhere else arrives as a task.

use std::cell::{Cell, RefCell};
use std::pin::Pin;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Wake, Waker};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::microtasks::Microtask;
use super::{EventLoop, WakeLoop};
use crate::trace::{Label, TaskSource};

thread_local! {
    /// The loop whose turn this thread is in. A waker must be `Send`, so it cannot hold the loop.
    static CURRENT: Cell<Option<Rc<EventLoop>>> = const { Cell::new(None) };
}

/// Names a spawned future.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FutureId(u64);

struct RemoteWakes {
    woken: Mutex<Vec<Arc<Wakeup>>>,
    any: AtomicBool,
    wake_loop: WakeLoop,
}

struct Wakeup {
    id: FutureId,
    label: Label,
    queued: AtomicBool,
    remote: Arc<RemoteWakes>,
}

impl Wake for Wakeup {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        if self.queued.swap(true, Ordering::AcqRel) {
            return;
        }
        let current = CURRENT.take();
        CURRENT.set(current.clone());
        match current.filter(|current| Arc::ptr_eq(&current.futures.remote, &self.remote)) {
            Some(event_loop) => event_loop.enqueue_microtask(self.label, Microtask::Poll(self.id)),
            None => {
                self.remote.woken.lock().push(self.clone());
                self.remote.any.store(true, Ordering::Release);
                (self.remote.wake_loop)();
            }
        }
    }
}

struct Spawned {
    future: Pin<Box<dyn Future<Output = ()>>>,
    wakeup: Arc<Wakeup>,
    waker: Waker,
}

pub(super) struct Futures {
    /// A future's slot is empty while it is being polled.
    spawned: RefCell<FxHashMap<FutureId, Option<Spawned>>>,
    last_id: Cell<u64>,
    remote: Arc<RemoteWakes>,
}

/// Restores the thread's current loop at the end of a turn.
pub(super) struct Entered(Option<Rc<EventLoop>>);

impl Drop for Entered {
    fn drop(&mut self) {
        CURRENT.set(self.0.take());
    }
}

impl Futures {
    pub fn new(wake_loop: WakeLoop) -> Self {
        let remote = RemoteWakes { woken: Mutex::default(), any: AtomicBool::new(false), wake_loop };
        Self { spawned: RefCell::default(), last_id: Cell::new(0), remote: Arc::new(remote) }
    }

    pub fn enter(&self, event_loop: &Rc<EventLoop>) -> Entered {
        Entered(CURRENT.replace(Some(event_loop.clone())))
    }
}

impl EventLoop {
    /// Runs a future on this loop. Its first poll is a microtask.
    pub fn spawn(&self, label: Label, future: impl Future<Output = ()> + 'static) -> FutureId {
        let futures = &self.futures;
        futures.last_id.update(|id| id + 1);
        let id = FutureId(futures.last_id.get());
        let wakeup = Arc::new(Wakeup { id, label, queued: AtomicBool::new(false), remote: futures.remote.clone() });
        let waker = Waker::from(wakeup.clone());
        waker.wake_by_ref();
        futures.spawned.borrow_mut().insert(id, Some(Spawned { future: Box::pin(future), wakeup, waker }));
        id
    }

    /// Drops a future, so that it is never polled again.
    pub fn cancel_future(&self, id: FutureId) {
        let removed = self.futures.spawned.borrow_mut().remove(&id);
        drop(removed);
    }

    /// How many futures have left their waker with something that may yet call it.
    pub(crate) fn wakeable_futures(&self) -> usize {
        // Its own are the two in `Spawned`.
        self.futures.spawned.borrow().values().flatten().filter(|it| Arc::strong_count(&it.wakeup) > 2).count()
    }

    pub(super) fn poll_future(&self, id: FutureId) {
        let taken = self.futures.spawned.borrow_mut().get_mut(&id).and_then(Option::take);
        let Some(mut spawned) = taken else { return };
        spawned.wakeup.queued.swap(false, Ordering::AcqRel);
        let poll = spawned.future.as_mut().poll(&mut Context::from_waker(&spawned.waker));
        let mut all = self.futures.spawned.borrow_mut();
        match all.get_mut(&id) {
            Some(slot) if poll.is_pending() => *slot = Some(spawned),
            _ => {
                all.remove(&id);
                // A future's destructor may call back into the loop.
                drop(all);
            }
        }
    }

    #[inline]
    pub(super) fn queue_remote_wakes(&self) {
        let remote = &self.futures.remote;
        if remote.any.load(Ordering::Relaxed) && remote.any.swap(false, Ordering::AcqRel) {
            let woken = std::mem::take(&mut *remote.woken.lock());
            for wakeup in woken {
                self.queue_task(TaskSource::PostedMessage, wakeup.label, move |event_loop| {
                    event_loop.run_callback(|| event_loop.poll_future(wakeup.id));
                });
            }
        }
    }

    pub(super) fn drop_futures(&self) {
        drop(self.futures.spawned.take());
        self.futures.remote.woken.lock().clear();
    }
}
