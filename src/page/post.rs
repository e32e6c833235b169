//! What a program needs to start workers, and to reach their loops.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::crew::Member;
use super::mailbox::Letter;
use super::shared::Shared;
use crate::event_loop::EventLoop;
use crate::trace::{Event, Label};

/// One loop of the run, as the others see it.
pub type Address = Arc<Member>;

pub struct Post {
    pub(super) shared: Arc<Shared>,
    pub(super) main_file: Arc<str>,
    pub address: Address,
    pub(super) event_loop: Rc<EventLoop>,
    reader: OnceCell<Box<dyn Fn(u64)>>,
}

impl Post {
    pub(super) fn new(shared: Arc<Shared>, main_file: Arc<str>, address: Address, event_loop: Rc<EventLoop>) -> Self {
        Self { shared, main_file, address, event_loop, reader: OnceCell::new() }
    }

    /// `reader` is called between tasks, with the number on each letter that comes.
    pub fn on_letter(&self, reader: impl Fn(u64) + 'static) {
        self.reader.get_or_init(|| Box::new(reader));
    }

    pub fn send(&self, to: &Address, number: u64, label: Label) {
        let cause = self.event_loop.send_message(label, to.id);
        self.address.expect_company();
        self.address.has_just_written.store(true, Ordering::Relaxed);
        to.mailbox.post(|mail| mail.letters.push(Letter { number, cause, sent: self.event_loop.now() }));
    }

    pub(super) fn read(&self, letters: Vec<Letter>) {
        if letters.is_empty() {
            return;
        }
        self.event_loop.record_all([Event::MessagesTaken { count: letters.len() as u32 }]);
        for Letter { number, cause, sent } in letters {
            self.address.clock.skip_to(sent);
            self.event_loop.because_of(Some(cause), || self.reader.get().inspect(|read| read(number)));
        }
    }

    /// Sets a place aside for a worker, unless there are too many.
    pub fn hire(&self) -> Option<Address> {
        self.shared.crew.hire()
    }

    /// Ends a worker's loop, whatever it is doing. Returns whether it was still there.
    pub fn dismiss(&self, worker: &Address) -> bool {
        let mut was_there = false;
        self.shared.crew.dismiss(worker, || {
            // The panels keep the moment of a stop, with its workers.
            if !self.shared.page.stop.is_raised() {
                self.shared.trace.record(self.event_loop.now(), Event::WorkerEnded { id: worker.id });
            }
            self.shared.page.mailbox.wake();
            was_there = true;
        });
        was_there
    }
}
