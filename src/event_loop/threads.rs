//! At most so many threads, which are started as work comes and end when there is none.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;

/// It is told which thread it is on.
type Job = Box<dyn FnOnce(u8) + Send>;

struct State<const COUNT: usize> {
    waiting: VecDeque<Job>,
    is_busy: [bool; COUNT],
}

/// Work that has not begun is dropped along with this.
pub(super) struct Threads<const COUNT: usize>(Arc<Mutex<State<COUNT>>>);

impl<const COUNT: usize> Default for Threads<COUNT> {
    fn default() -> Self {
        Self(Arc::new(Mutex::new(State { waiting: VecDeque::new(), is_busy: [false; COUNT] })))
    }
}

impl<const COUNT: usize> Threads<COUNT> {
    pub fn submit(&self, job: impl FnOnce(u8) + Send + 'static) {
        let mut state = self.0.lock();
        state.waiting.push_back(Box::new(job));
        let Some(index) = state.is_busy.iter().position(|is_busy| !is_busy) else { return };
        state.is_busy[index] = true;
        let shared = Arc::downgrade(&self.0);
        let next = move || {
            let shared = shared.upgrade()?;
            let mut state = shared.lock();
            state.is_busy[index] = !state.waiting.is_empty();
            state.waiting.pop_front()
        };
        std::thread::spawn(move || std::iter::from_fn(next).for_each(|job| job(index as u8)));
    }
}
