//! Futures on the loop, and the things that they can wait for.

use std::future::poll_fn;
use std::marker::PhantomData;
use std::pin::{Pin, pin};
use std::task::Poll;
use std::time::Duration;

use super::handle::{Handle, Scheduled, Spawned};
use super::scheduling::{IdleDeadline, TaskPriority};
use super::signal::Signal;
use super::{Window, panics};
use crate::event_loop::Priority;
use crate::time::PageTime;
use crate::trace::{Kind, TaskSource};

/// # Futures
///
/// Each wait begins when its method is called, as a promise does, and is cancelled if its future is dropped. The
/// combinators and channels of the `futures` crate work with them.
///
/// ```
/// # use loopscope::prelude::*;
/// let run = Headless::new().run(|window| {
///     window.spawn(async move {
///         window.sleep(Duration::from_secs(1)).await;
///         let sum = window.in_parallel(|| (1..=100).sum::<u32>()).await;
///         window.next_frame().await;
///         window.log(sum);
///     });
/// })?;
/// assert_eq!(run.console(), ["5050"]);
/// # Ok::<(), loopscope::Failure>(())
/// ```
impl Window {
    /// Runs a future on the loop. Its first poll is a microtask, and so is each wake, except that a
    /// wake from another thread arrives as a task.
    #[track_caller]
    pub fn spawn<F: Future<Output = ()> + 'static>(&self, future: F) -> Handle<Spawned> {
        let guarded = async {
            let mut future = pin!(future);
            poll_fn(|context| panics::reporting(|| future.as_mut().poll(context)).unwrap_or(Poll::Ready(()))).await;
        };
        Scheduled::Future(self.schedule::<F, _>(Kind::Future, |it, label| it.event_loop.spawn(label, guarded))).handle()
    }

    /// Completes when a timeout of `delay` fires.
    #[track_caller]
    pub fn sleep(&self, delay: Duration) -> impl Future<Output = ()> + Unpin + use<> {
        self.schedule_as("sleep", Kind::Timeout, |it, label| {
            Signal::from(|done| Some(Scheduled::Timer(it.event_loop.set_timeout(delay, label, |_| done.send(())))))
        })
    }

    /// Completes in the next frame, before it is painted, with the frame's time.
    #[track_caller]
    pub fn next_frame(&self) -> impl Future<Output = PageTime> + Unpin + use<> {
        self.schedule_as("next_frame", Kind::AnimationFrame, |it, label| {
            Signal::from(|done| {
                Some(Scheduled::AnimationFrame(it.event_loop.request_animation_frame(label, |_, time| done.send(time))))
            })
        })
    }

    /// Completes when the loop has nothing else to do.
    #[track_caller]
    pub fn next_idle(&self) -> impl Future<Output = IdleDeadline> + Unpin + use<> {
        self.schedule_as("next_idle", Kind::Idle, |it, label| {
            Signal::from(|done| {
                let id = it
                    .event_loop
                    .request_idle_callback(None, label, |_, deadline| done.send(IdleDeadline(deadline, PhantomData)));
                Some(Scheduled::IdleCallback(id))
            })
        })
    }

    /// Completes in a new task, behind those of its priority that are waiting. With [`TaskPriority::UserVisible`], it
    /// is the way to cut a long job into pieces between which frames are drawn.
    #[track_caller]
    pub fn next_task(&self, priority: TaskPriority) -> impl Future<Output = ()> + Unpin + use<> {
        self.in_a_task("next_task", priority.queue())
    }

    /// Lets input and urgent tasks run, and then goes on ahead of the others, like `scheduler.yield`. As in Chromium,
    /// a loop that only yields gets a frame every 100 ms.
    #[track_caller]
    pub fn yield_now(&self) -> impl Future<Output = ()> + Unpin + use<> {
        self.in_a_task("yield_now", (TaskSource::PostedMessage, Priority::NormalContinuation))
    }

    /// Runs `work` on a thread of its own, and completes in a task with what it returned. If `work` panics, so does
    /// whatever awaits it. Dropping the future does not stop the thread.
    #[track_caller]
    pub fn in_parallel<T: Send + 'static, F: FnOnce() -> T + Send + 'static>(
        &self,
        work: F,
    ) -> impl Future<Output = T> + Unpin + use<T, F> {
        let mut signal = self.schedule::<F, _>(Kind::Message, |it, label| {
            Signal::from(|done| {
                it.event_loop.in_parallel(
                    TaskSource::PostedMessage,
                    label,
                    || panics::catch(work),
                    |outcome| done.send(outcome),
                );
                None
            })
        });
        poll_fn(move |context| {
            Pin::new(&mut signal).poll(context).map(|it| it.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    }

    #[track_caller]
    fn in_a_task(&self, name: &'static str, queue: (TaskSource, Priority)) -> Signal<()> {
        self.schedule_as(name, Kind::Posted, |it, label| {
            Signal::from(|done| Some(Scheduled::Task(it.event_loop.queue_task_at(queue, label, |_| done.send(())))))
        })
    }
}
