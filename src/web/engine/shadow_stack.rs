//! Records each suspension and each new promise job in order, with the stack of its own moment.
//!
//! QuickJS reports neither, so they are noticed later: at the next mark, host call or promise hook. While lines are
//! recorded, each of those copies the stack. Every function has a mark at its start, so between two copies the stack
//! only unwinds. The async frames that have left it suspended innermost first, each on top of the frames that are
//! beneath it in the earlier copy.

use std::cell::{Cell, RefCell};

use super::Engine;
use super::layout::{CodePoint, Coroutine, FrameIdentity, Job, Link, LiveFrame, PromiseAddress};
use super::sites::{SAMPLED_FRAMES, create_stack_events};
use super::values::{self, Value};
use crate::trace::{AwaitOutcome, Event, ItemId, Kind, Label, SiteId};

/// A deeper stack is not copied, which keeps deep recursion cheap. The frames beyond it get no suspension steps.
const MAX_DEPTH: usize = 128;

struct ShadowFrame {
    identity: FrameIdentity,
    /// `None` for a built-in function, which stacks leave out.
    line: Option<SiteId>,
    /// The value keeps [`Coroutine::owner`] alive.
    coroutine: Option<(Coroutine, Value)>,
}

#[derive(Default)]
pub struct ShadowStack {
    /// Outermost first.
    frames: RefCell<Vec<ShadowFrame>>,
    /// The async function that the running job resumes, until a copy of the stack includes it.
    resumed: RefCell<Option<ShadowFrame>>,
    /// The number of jobs that the engine queued directly after the latest copy, with the stack unchanged.
    announced_job_count: Cell<usize>,
}

struct Suspension {
    /// The number of frames beneath the suspended one.
    depth: usize,
    function: PromiseAddress,
    site: SiteId,
}

/// Gives a job its index in the loop's microtask queue.
type Adopt<'a> = dyn FnMut(Label, Option<ItemId>) + 'a;

impl Engine {
    /// Copies the stack. The caller must have recorded all that happened since the previous copy.
    pub(super) fn capture_stack(&self) {
        let Some(live) = self.collect_live_frames() else { return };
        let mut frames = self.jobs.shadow.frames.take();
        let unchanged = frames.iter().zip(live.iter().rev()).take_while(|(old, new)| old.identity == new.identity);
        frames.truncate(unchanged.count());
        for frame in live.iter().rev().skip(frames.len()) {
            frames.push(self.create_shadow_frame(frame.identity, frame.point, frame.coroutine));
        }
        let is_captured =
            |resumed: &mut ShadowFrame| frames.iter().any(|frame| frame.identity.is_same_call(resumed.identity));
        let captured = self.jobs.shadow.resumed.borrow_mut().take_if(is_captured);
        drop(captured);
        self.jobs.shadow.frames.replace(frames);
    }

    /// Call when lines stop being recorded, since the copy would become stale.
    pub(super) fn clear_shadow_stack(&self) {
        drop(self.jobs.shadow.frames.take());
        drop(self.jobs.shadow.resumed.take());
        self.jobs.shadow.announced_job_count.set(0);
    }

    /// The engine is about to queue `job_count` jobs.
    #[cold]
    pub(super) fn announce_jobs(&self, job_count: usize) {
        if job_count > 0 && self.event_loop.records_each_microtask() {
            self.event_loop.off_the_clock(|| {
                self.event_loop.publish_microtasks();
                self.record_stack();
                self.jobs.shadow.announced_job_count.set(job_count);
            });
        }
    }

    /// Runs `run_job`, which runs `job`. A function that it resumes may reach another `await` before any mark.
    #[cold]
    pub(super) fn track_resumption<R>(&self, job: Job, run_job: impl FnOnce() -> R) -> R {
        if let Job::Await { at, coroutine, .. } = job {
            let frame = self.create_shadow_frame(coroutine.frame_identity(at), at, Some(coroutine));
            self.jobs.shadow.resumed.replace(Some(frame));
        }
        let result = run_job();
        if let Some(frame) = self.jobs.shadow.resumed.take() {
            self.jobs.shadow.frames.borrow_mut().insert(0, frame);
        }
        result
    }

    /// Records the suspensions and jobs since the latest copy of the stack.
    #[cold]
    pub(super) fn adopt_jobs_in_order(&self, adopt: &mut Adopt) {
        let Some(live) = self.collect_live_frames() else {
            self.jobs.shadow.announced_job_count.set(0);
            for (link, job) in self.iterate_new_jobs() {
                self.adopt_with_stack(link, job, None, None, adopt);
            }
            return;
        };
        let mut frames = self.jobs.shadow.frames.take();
        let surviving_count = count_surviving_frames(&frames, &live);
        let suspensions = self.find_suspensions(&frames, surviving_count);
        let mut jobs: Vec<_> = self.iterate_new_jobs().collect();
        let announced_count = self.jobs.shadow.announced_job_count.take().min(jobs.len());
        if !jobs.is_empty() && self.event_loop.records_each_microtask() {
            self.publish_promises_without(suspensions.iter().map(|suspension| suspension.function).collect());
        }
        for (link, job) in jobs.drain(..announced_count) {
            self.adopt_with_stack(link, job, None, None, adopt);
        }

        let mut remaining = &jobs[..];
        for (index, suspension) in suspensions.iter().enumerate() {
            let stack_before = &frames[..=suspension.depth];
            let stack_after = &frames[..suspension.depth];
            let own_index = remaining.iter().position(|(_, job)| job.resumed_function() == Some(suspension.function));
            let last_index =
                own_index.or_else(|| remaining.iter().position(|(_, job)| self.is_awaited(job, suspension)));
            let (due, later) = remaining.split_at(last_index.map_or(0, |index| index + 1));
            remaining = later;
            for &(link, job) in due {
                let is_own = job.resumed_function() == Some(suspension.function);
                let stack = if is_own { stack_after } else { stack_before };
                let suspension = (is_own || self.is_awaited(&job, suspension)).then_some(suspension);
                self.adopt_with_stack(link, job, Some(stack), suspension, adopt);
            }
            if own_index.is_none() {
                self.publish_promises_without(
                    suspensions[index + 1..].iter().map(|suspension| suspension.function).collect(),
                );
                let label = Label { kind: Kind::Await, callback: suspension.site, origin: suspension.site };
                self.event_loop.record_all(create_shadow_events(stack_after).chain([Event::Suspended { label }]));
            }
        }

        let stack = (!frames.is_empty()).then_some(&frames[..surviving_count]);
        for &(link, job) in remaining {
            self.adopt_with_stack(link, job, stack, None, adopt);
        }
        frames.truncate(surviving_count);
        self.jobs.shadow.frames.replace(frames);
    }

    /// `suspension` is the one that queued `job`, if any did. With no `stack`, the one recorded last stays.
    fn adopt_with_stack(
        &self,
        link: *const Link,
        job: Job,
        stack: Option<&[ShadowFrame]>,
        suspension: Option<&Suspension>,
        adopt: &mut Adopt,
    ) {
        let (mut label, cause) = self.adopt_job(link, job);
        // The engine attaches some reactions without calling `then`, as for a `for await` over an array.
        if let Some(promise) = job.settled_promise().filter(|_| label.origin == SiteId::UNKNOWN) {
            label.origin = suspension.map_or_else(|| self.find_creation_site(promise), |suspension| suspension.site);
        }
        if self.event_loop.records_each_microtask() {
            if let Some(stack) = stack {
                self.event_loop.record_all(create_shadow_events(stack));
            }
            if let Job::Await { is_rejected, .. } = job {
                let outcome = AwaitOutcome { is_rejected, was_settled: suspension.is_some() };
                self.event_loop.record_all([Event::AwaitSettled { outcome }]);
            }
        }
        adopt(label, cause);
    }

    /// Whether `job` settles the promise that `suspension` awaits.
    fn is_awaited(&self, job: &Job, suspension: &Suspension) -> bool {
        let Some(promise) = job.settled_promise() else { return false };
        // SAFETY: the pending job keeps its promise alive, and no script runs meanwhile.
        let mut reactions = unsafe { self.internals.get().reactions(promise.value()) };
        reactions.next().is_some_and(|reaction| reaction.resumed_function() == Some(suspension.function))
    }

    /// Innermost first. Returns `None` if there are more than `MAX_DEPTH`.
    fn collect_live_frames(&self) -> Option<Vec<LiveFrame>> {
        let internals = self.internals.get();
        internals.frames().nth(MAX_DEPTH).is_none().then(|| internals.live_frames().collect())
    }

    /// Innermost first.
    fn find_suspensions(&self, frames: &[ShadowFrame], surviving_count: usize) -> Vec<Suspension> {
        let exited = frames.iter().enumerate().skip(surviving_count).rev();
        let suspensions = exited.filter(|(_, frame)| frame.line.is_some()).filter_map(|(depth, frame)| {
            let &(coroutine, _) = frame.coroutine.as_ref()?;
            // SAFETY: the shadow frame keeps the coroutine's owner alive.
            let point = unsafe { self.internals.get().suspension_point(coroutine) }?;
            Some(Suspension { depth, function: coroutine.id, site: self.site(point) })
        });
        suspensions.collect()
    }

    fn create_shadow_frame(
        &self,
        identity: FrameIdentity,
        point: CodePoint,
        coroutine: Option<Coroutine>,
    ) -> ShadowFrame {
        // SAFETY: a frame that is running or about to resume keeps its owner alive.
        let coroutine = coroutine.map(|coroutine| (coroutine, unsafe { values::borrow(&self.ctx, coroutine.owner) }));
        ShadowFrame { identity, line: self.place(point).visible_line(), coroutine }
    }
}

fn create_shadow_events(frames: &[ShadowFrame]) -> impl Iterator<Item = Event> {
    let mut lines = frames.iter().rev().filter_map(|frame| frame.line);
    let innermost = lines.by_ref().take(SAMPLED_FRAMES).collect();
    create_stack_events(innermost, lines.count())
}

/// The number of `frames`, from the outermost, that are still among `live`.
fn count_surviving_frames(frames: &[ShadowFrame], live: &[LiveFrame]) -> usize {
    let mut count = 0;
    for (old, new) in frames.iter().zip(live.iter().rev()) {
        count += usize::from(old.identity.is_same_call(new.identity));
        // The frames above one that has moved on belong to other calls, even at the same addresses.
        if old.identity != new.identity {
            break;
        }
    }
    count
}
