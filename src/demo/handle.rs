//! The kinds of [`Handle`].

use std::marker::PhantomData;

use super::listeners::Subscription;
use super::{Window, context};
use crate::event_loop::{AnimationFrameId, FutureId, IdleCallbackId, TaskHandle, TimerId};

/// Names something that was scheduled or registered, for [`Window::cancel`]. Dropping it does nothing.
///
/// `K` says what it names, as in `Handle<Timer>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Handle<K>(Scheduled, PhantomData<*const K>);

/// A timeout or an interval.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timer {}

/// An animation frame callback.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AnimationFrame {}

/// An idle callback.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IdleCallback {}

/// A prioritised task.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {}

/// A future that was spawned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spawned {}

/// A listener for events, messages or a control, or a callback for every frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Listener {}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scheduled {
    Timer(TimerId),
    AnimationFrame(AnimationFrameId),
    IdleCallback(IdleCallbackId),
    Task(TaskHandle),
    Future(FutureId),
    Listener(Subscription),
}

impl Subscription {
    pub fn handle(self) -> Handle<Listener> {
        Scheduled::Listener(self).handle()
    }
}

impl Scheduled {
    pub fn handle<K>(self) -> Handle<K> {
        Handle(self, PhantomData)
    }

    pub fn cancel(self) {
        context::with(|context| match self {
            Self::Timer(id) => context.event_loop.clear_timer(id),
            Self::AnimationFrame(id) => context.event_loop.cancel_animation_frame(id),
            Self::IdleCallback(id) => context.event_loop.cancel_idle_callback(id),
            Self::Task(task) => context.event_loop.cancel_task(task),
            Self::Future(id) => context.event_loop.cancel_future(id),
            Self::Listener(subscription) => context.listeners.remove(subscription),
        });
    }
}

impl Window {
    /// Cancels what a handle names, as `clearTimeout`, `cancelAnimationFrame` or `removeEventListener` would. If it is
    /// already over, nothing happens.
    ///
    /// ```
    /// # use loopscope::prelude::*;
    /// # fn demo(window: &'static Window) {
    /// let alarm = window.set_timeout(Duration::from_secs(3), |window| window.log("too slow"));
    /// window.on_click(move |window, _| window.cancel(alarm));
    /// # }
    /// ```
    pub fn cancel<K>(&self, handle: Handle<K>) {
        handle.0.cancel();
    }
}
