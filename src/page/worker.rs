//! A worker's thread. It turns the same loop as the page's does, with no frames and no input.

use std::io;
use std::rc::Rc;

use super::ending::Ending;
use super::gate::Gate;
use super::post::{Address, Post};
use super::program::Host;
use super::shared::{ClockKind, Containment, STACK_SIZE};
use crate::event_loop::{Halt, Turn};
use crate::trace::{Event, SiteId};

/// What runs on a worker's loop. It is dropped as that ends, and may send its last letters then.
pub trait Resident {
    /// Whether it has asked to end after the task that was running.
    fn has_closed(&self) -> bool;
}

impl Post {
    /// Starts the thread of a worker that has been hired.
    pub fn start(
        &self,
        worker: Address,
        name: SiteId,
        start: impl FnOnce(Host) -> Option<Box<dyn Resident>> + Send + 'static,
    ) -> io::Result<()> {
        let (shared, main_file, event_loop) = (self.shared.clone(), self.main_file.clone(), &self.event_loop);
        if worker.stop.is_raised() {
            return Ok(());
        }
        event_loop.record_all([Event::WorkerStarted { id: worker.id, name }]);
        worker.clock.skip_to(event_loop.now());
        worker.mailbox.post(|mail| mail.knobs = Some(event_loop.knobs()));
        self.address.expect_company();
        let run = move || {
            if shared.settings.clock == ClockKind::Virtual {
                shared.crew.wait_for_baton(&worker);
            }
            shared.crew.work(&worker);
            let (host, gate) = Host::on_this_thread(&shared, worker, main_file);
            let (post, containment) = (host.post.clone(), Containment(shared));
            containment.run(|| _ = start(host).inspect(|resident| turn(&post, &gate, &**resident)));
            post.dismiss(&post.address);
            containment.run(|| post.event_loop.shut_down());
            post.address.thread.lock().take();
        };
        std::thread::Builder::new().name("worker".into()).stack_size(STACK_SIZE).spawn(run).map(drop)
    }
}

fn turn(post: &Rc<Post>, gate: &Gate, resident: &dyn Resident) {
    let event_loop = &post.event_loop;
    while !resident.has_closed() {
        gate.between_turns(event_loop);
        if let Some(mail) = post.address.mailbox.take(|_| ()) {
            mail.knobs.inspect(|&knobs| event_loop.set_knobs(knobs));
            post.read(mail.letters);
        }
        match event_loop.turn() {
            Turn::Ran => {}
            Turn::IdleUntil(time) => gate.wait(event_loop, Some(time)),
            Turn::Blocked | Turn::Finished => gate.wait(event_loop, None),
            Turn::Halted(halt @ (Halt::TooMany(_) | Halt::PastLimit(..))) => {
                return post.shared.end(Ending::Halted(halt));
            }
            Turn::Halted(_) => return,
        }
    }
}
