//! Threads that run one job after another. Stylo leaks its caches with each thread that has styled, so a new thread
//! for each run would make the app grow with every restart.

use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::mpsc::{self, Sender};
use std::{io, thread};

use parking_lot::Mutex;

/// A run starts while the one before is ending, and two may run side by side.
const MOST_SPARE: usize = 4;

static SPARE: Mutex<Vec<Sender<Job>>> = Mutex::new(Vec::new());

thread_local! {
    static KEPT: RefCell<Vec<Rc<dyn Any>>> = RefCell::default();
}

pub struct Job {
    pub work: Box<dyn FnOnce() + Send>,
    /// Asked once all that the work held is dropped.
    pub leaves_thread_fit: Box<dyn FnOnce() -> bool + Send>,
}

/// Runs it on a spare thread, or on one made by `builder`.
pub fn start(builder: thread::Builder, job: Job) -> io::Result<()> {
    let spare = SPARE.lock().pop();
    match spare {
        Some(thread) => thread.send(job).map_err(|_| io::ErrorKind::BrokenPipe.into()),
        None => builder.spawn(|| serve(job)).map(drop),
    }
}

/// Drops `value` after everything else of this thread's job. On any other thread, that is as it ends.
pub fn keep_to_the_end(value: Rc<dyn Any>) {
    KEPT.with_borrow_mut(|kept| kept.push(value));
}

fn serve(first: Job) {
    let (sender, later) = mpsc::channel();
    for Job { work, leaves_thread_fit } in [first].into_iter().chain(later) {
        work();
        KEPT.take();
        let (is_fit, mut spare) = (leaves_thread_fit(), SPARE.lock());
        if !is_fit || spare.len() == MOST_SPARE {
            return;
        }
        spare.push(sender.clone());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Herald(Sender<&'static str>);

    impl Drop for Herald {
        fn drop(&mut self) {
            self.0.send("dropped").unwrap();
        }
    }

    #[test]
    fn what_a_job_keeps_goes_before_its_thread_is_judged() {
        let (sender, heard) = mpsc::channel();
        let herald = Herald(sender.clone());
        let work = move || {
            let sender = herald.0.clone();
            keep_to_the_end(Rc::new(herald));
            sender.send("worked").unwrap();
        };
        serve(Job { work: Box::new(work), leaves_thread_fit: Box::new(move || sender.send("judged").is_err()) });
        assert_eq!(heard.iter().collect::<Vec<_>>(), ["worked", "dropped", "judged"]);
    }
}
