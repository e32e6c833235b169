//! Callbacks for later: timers, microtasks, frames, idle time and prioritised tasks.

use std::cell::RefCell;
use std::marker::PhantomData;
use std::time::Duration;

use super::context::{self, Context};
use super::handle::{AnimationFrame, Handle, IdleCallback, Listener, Scheduled, Task, Timer};
use super::listeners::Target;
use super::panics;
use super::window::{WINDOW, Window};
use crate::event_loop::{self, Priority};
use crate::time::PageTime;
use crate::trace::{Kind, TaskSource};

/// The priorities of `scheduler.postTask`. A higher one always goes first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TaskPriority {
    /// Ahead of timers, messages and ordinary frames.
    UserBlocking,
    /// Level with those.
    #[default]
    UserVisible,
    /// Behind them.
    Background,
}

impl TaskPriority {
    pub(super) fn queue(self) -> (TaskSource, Priority) {
        let priority = match self {
            Self::UserBlocking => Priority::High,
            Self::UserVisible => Priority::Normal,
            Self::Background => Priority::Low,
        };
        (TaskSource::PostedMessage, priority)
    }
}

/// How long an idle callback may go on.
#[derive(Clone, Copy, Debug)]
pub struct IdleDeadline(pub(super) event_loop::IdleDeadline, pub(super) PhantomData<*const ()>);

impl IdleDeadline {
    /// At most 50 ms, and less if a timer or a frame is due sooner.
    pub fn time_remaining(self) -> Duration {
        context::with(|context| self.0.time_remaining(&context.event_loop))
    }

    /// Whether it runs because its timeout is up, and not because the loop is idle.
    pub fn did_timeout(self) -> bool {
        self.0.did_timeout()
    }
}

#[inline]
fn call(callback: impl FnOnce(&'static Window)) {
    panics::reporting(|| callback(WINDOW));
}

/// # Callbacks
///
/// ```
/// # use loopscope::prelude::*;
/// let run = Headless::new().run(|window| {
///     window.request_idle_callback(|window, _| window.log("idle"));
///     window.set_timeout(Duration::ZERO, |window| window.log("timeout"));
///     window.post_task(TaskPriority::UserBlocking, |window| window.log("urgent"));
///     window.queue_microtask(|window| window.log("microtask"));
/// })?;
/// assert_eq!(run.console(), ["microtask", "urgent", "timeout", "idle"]);
/// # Ok::<(), loopscope::Failure>(())
/// ```
impl Window {
    /// Runs `callback` in a task, no sooner than `delay` from now.
    #[track_caller]
    pub fn set_timeout<F: FnOnce(&'static Window) + 'static>(&self, delay: Duration, callback: F) -> Handle<Timer> {
        let id = self
            .schedule::<F, _>(Kind::Timeout, |it, label| it.event_loop.set_timeout(delay, label, |_| call(callback)));
        Scheduled::Timer(id).handle()
    }

    /// Runs `callback` in a task every `period`.
    #[track_caller]
    pub fn set_interval<F: FnMut(&'static Window) + 'static>(&self, period: Duration, callback: F) -> Handle<Timer> {
        let callback = RefCell::new(callback);
        let id = self.schedule::<F, _>(Kind::Interval, |it, label| {
            it.event_loop.set_interval(period, label, move |_| call(&mut *callback.borrow_mut()))
        });
        Scheduled::Timer(id).handle()
    }

    /// Runs `callback` as soon as the running callback has returned, before any task.
    #[track_caller]
    pub fn queue_microtask<F: FnOnce(&'static Window) + 'static>(&self, callback: F) {
        self.schedule::<F, _>(Kind::Microtask, |it, label| it.event_loop.queue_microtask(label, |_| call(callback)));
    }

    /// Runs `callback` in a task of its own, like `scheduler.postTask`.
    #[track_caller]
    pub fn post_task<F: FnOnce(&'static Window) + 'static>(&self, priority: TaskPriority, callback: F) -> Handle<Task> {
        let task = self.schedule::<F, _>(Kind::Posted, |it, label| {
            it.event_loop.queue_task_at(priority.queue(), label, |_| call(callback))
        });
        Scheduled::Task(task).handle()
    }

    /// Runs `callback` in the next frame, before it is painted, with the frame's time.
    #[track_caller]
    pub fn request_animation_frame<F: FnOnce(&'static Window, PageTime) + 'static>(
        &self,
        callback: F,
    ) -> Handle<AnimationFrame> {
        let id = self.schedule::<F, _>(Kind::AnimationFrame, |it, label| {
            it.event_loop.request_animation_frame(label, |_, time| call(|window| callback(window, time)))
        });
        Scheduled::AnimationFrame(id).handle()
    }

    /// Runs `callback` in every frame from the next, as one that requests itself again would.
    #[track_caller]
    pub fn every_frame<F: FnMut(&'static Window, PageTime) + 'static>(&self, mut callback: F) -> Handle<Listener> {
        self.schedule::<F, _>(Kind::AnimationFrame, |context, label| {
            let target = context.listeners.new_target();
            let listener = context.listeners.add(target, label, move |time: &mut PageTime| callback(WINDOW, *time));
            request_frame_for(target, context);
            listener.handle()
        })
    }

    /// Runs `callback` when the loop has nothing else to do.
    #[track_caller]
    pub fn request_idle_callback<F: FnOnce(&'static Window, IdleDeadline) + 'static>(
        &self,
        callback: F,
    ) -> Handle<IdleCallback> {
        self.idle_callback(None, callback)
    }

    /// The same, but it runs once `timeout` is up even if the loop is busy.
    #[track_caller]
    pub fn request_idle_callback_within<F: FnOnce(&'static Window, IdleDeadline) + 'static>(
        &self,
        timeout: Duration,
        callback: F,
    ) -> Handle<IdleCallback> {
        self.idle_callback(Some(timeout), callback)
    }

    #[track_caller]
    fn idle_callback<F: FnOnce(&'static Window, IdleDeadline) + 'static>(
        &self,
        timeout: Option<Duration>,
        callback: F,
    ) -> Handle<IdleCallback> {
        let id = self.schedule::<F, _>(Kind::Idle, |it, label| {
            it.event_loop.request_idle_callback(timeout, label, |_, deadline| {
                call(|window| callback(window, IdleDeadline(deadline, PhantomData)))
            })
        });
        Scheduled::IdleCallback(id).handle()
    }
}

fn request_frame_for(target: Target, context: &Context) {
    let Some(listener) = context.listeners.first(target) else { return };
    context.event_loop.request_animation_frame(listener.label, move |_, mut time| {
        context::with(|context| {
            context.listeners.first(target).inspect(|listener| listener.call(&mut time));
            request_frame_for(target, context);
        });
    });
}
