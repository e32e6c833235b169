//! Values that several callbacks share.

use std::cell::RefCell;
use std::marker::PhantomData;
use std::rc::Rc;

use super::{Window, context};

/// A value that callbacks and futures share. It is `Copy`, so it goes into any number of `move` closures.
///
/// ```
/// # use loopscope::prelude::*;
/// let run = Headless::new().input("click canvas\nclick canvas").run(|window| {
///     let clicks = window.state(0);
///     window.on_click(move |_, _| clicks.with(|clicks| *clicks += 1));
///     window.set_timeout(Duration::from_secs(1), move |window| window.log(clicks.get()));
/// })?;
/// assert_eq!(run.console(), ["2"]);
/// # Ok::<(), loopscope::Failure>(())
/// ```
pub struct State<T>(usize, PhantomData<*const T>);

impl<T> Clone for State<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for State<T> {}

impl Window {
    /// Keeps `value` until the run ends, for callbacks to share.
    pub fn state<T: 'static>(&self, value: T) -> State<T> {
        context::with(|context| {
            let mut states = context.states.borrow_mut();
            states.push(Rc::new(RefCell::new(value)));
            State(states.len() - 1, PhantomData)
        })
    }
}

impl<T: 'static> State<T> {
    /// Reads or changes the value in place.
    ///
    /// # Panics
    ///
    /// If `body` uses this same state.
    #[track_caller]
    pub fn with<R>(self, body: impl FnOnce(&mut T) -> R) -> R {
        let cell = context::with(|context| context.states.borrow().get(self.0).cloned());
        let cell = cell.and_then(|cell| cell.downcast::<RefCell<T>>().ok()).expect("the demo has ended");
        let Ok(mut value) = cell.try_borrow_mut() else {
            panic!("this state is in use already; inside `with`, use the value that it gives");
        };
        body(&mut value)
    }

    /// A copy of the value.
    #[track_caller]
    pub fn get(self) -> T
    where
        T: Clone,
    {
        self.with(|value| value.clone())
    }

    /// Replaces the value.
    #[track_caller]
    pub fn set(self, value: T) {
        self.with(|old| std::mem::replace(old, value));
    }
}
