//! Rendering opportunities, animation frame callbacks, and input that waits for a frame.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::{Rc, Weak};
use std::time::Duration;

use super::task_queues::{FrameUrgency, Lane};
use super::{Backlog, EventLoop, Steps, Task, TaskHandle};
use crate::fifo::Fifo;
use crate::time::{PageTime, Refresh, RefreshGrid};
use crate::trace::{Event, FrameNumber, Item, Kind, Label, Queue, RenderingStep, SiteId, TaskSource};

/// Chromium puts a frame ahead of all but input once there has been none for this long.
const FRAME_OVERDUE: Duration = Duration::from_millis(100);
/// Chromium holds other tasks back for at most this long while a click or key awaits its frame.
const MAX_HOLD_AFTER_INPUT: Duration = Duration::from_millis(50);
/// Chromium gives an idle page the refresh that is under way (`BeginFrameArgs::MISSED`) this long after its request.
const MID_REFRESH_LATENCY: Duration = Duration::from_micros(500);
/// Chromium stops observing refreshes this many after a page's last frame, and cannot use that refresh again.
const UNSUBSCRIBE_REFRESH_COUNT: u32 = 2;

/// Names an animation frame callback. Ids count from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct AnimationFrameId(pub u64);

/// One update of the rendering.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    /// Which update.
    pub number: FrameNumber,
    /// The refresh that gave the opportunity.
    pub refresh: Refresh,
    /// When that refresh began. All the frame's callbacks get this time.
    pub timestamp: PageTime,
    /// Whether it was requested when that refresh was already under way.
    pub is_mid_refresh: bool,
}

/// What will look different by the next refresh, if no script does anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// Nothing.
    None,
    /// Only what the compositor can show by itself, so nothing is lost if the next frame is late.
    Composited,
    /// Something that takes a frame.
    Rendered,
}

/// The side of "update the rendering" that knows what is on the page.
pub trait Renderer {
    /// Whether the screen has room for another frame.
    fn is_ready(&self) -> bool;

    /// Does the page's part of a step.
    fn run_step(&self, step: RenderingStep, frame: Frame);

    /// The frame is over. Returns what the page needs another for, even with no callback waiting.
    fn frame_ended(&self, frame: Frame) -> Change;
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum NextFrame {
    Unwanted,
    /// Wanted, but the page is hidden.
    Suspended,
    Wanted(Refresh),
    Queued(Refresh, TaskHandle),
    Running,
}

type FrameCallback = Box<dyn FnOnce(&EventLoop, PageTime)>;

pub(super) struct Rendering {
    renderer: OnceCell<Weak<dyn Renderer>>,
    grid: Cell<RefreshGrid>,
    visible: Cell<bool>,
    next: Cell<NextFrame>,
    /// Whether that is wanted only for what the compositor can show.
    is_optional: Cell<bool>,
    /// How long after the start of its refresh the wanted frame may begin.
    offset: Cell<Duration>,
    /// How many changes the running callback has made to the page.
    change_count: Cell<u32>,
    last: Cell<Frame>,
    last_ended: Cell<PageTime>,
    /// Whether the frame is waiting for the screen, and when one last stopped doing so.
    held: Cell<bool>,
    released: Cell<PageTime>,
    /// When the first click or key since the last frame was handled, if it needs a frame.
    input_handled: Cell<Option<PageTime>>,
    callbacks: RefCell<Fifo<AnimationFrameId, (Item, FrameCallback)>>,
    last_callback: Cell<AnimationFrameId>,
    aligned_input: RefCell<Vec<(Item, Steps)>>,
}

impl Rendering {
    pub fn new(grid: RefreshGrid) -> Self {
        let none =
            Frame { number: FrameNumber(0), refresh: Refresh(-1), timestamp: PageTime::ZERO, is_mid_refresh: false };
        Self {
            renderer: OnceCell::new(),
            grid: Cell::new(grid),
            visible: Cell::new(true),
            next: Cell::new(NextFrame::Unwanted),
            is_optional: Cell::new(false),
            offset: Cell::default(),
            change_count: Cell::default(),
            last: Cell::new(none),
            last_ended: Cell::default(),
            held: Cell::new(false),
            released: Cell::default(),
            input_handled: Cell::default(),
            callbacks: RefCell::default(),
            last_callback: Cell::default(),
            aligned_input: RefCell::default(),
        }
    }

    pub fn is_wanted(&self) -> bool {
        self.next.get() != NextFrame::Unwanted
    }

    pub fn clear(&self) {
        drop((self.callbacks.take(), self.aligned_input.take()));
    }

    fn renderer(&self) -> Option<Rc<dyn Renderer>> {
        self.renderer.get()?.upgrade()
    }

    /// When the wanted frame may be queued, unless the screen is still behind.
    pub fn opportunity(&self) -> Option<(Refresh, PageTime)> {
        let NextFrame::Wanted(refresh) = self.next.get() else { return None };
        Some((refresh, self.grid.get().start_of(refresh) + self.offset.get()))
    }

    fn screen_is_ready(&self) -> bool {
        self.renderer().is_none_or(|renderer| renderer.is_ready())
    }
}

impl EventLoop {
    /// Says who styles, lays out and paints. Only the first call counts.
    pub fn attach_renderer(&self, renderer: Weak<dyn Renderer>) {
        self.rendering.renderer.get_or_init(|| renderer);
    }

    /// When the display refreshes.
    pub fn refresh_grid(&self) -> RefreshGrid {
        self.rendering.grid.get()
    }

    /// Follows the display to a new rate or phase.
    pub fn set_refresh_grid(&self, grid: RefreshGrid) {
        let before = self.rendering.grid.replace(grid);
        if let NextFrame::Wanted(refresh) = self.rendering.next.get()
            && (before.hz() / grid.hz() - 1.0).abs() > 0.01
        {
            self.want_frame(refresh, self.rendering.offset.get(), self.rendering.is_optional.get());
        }
    }

    /// Whether the page can be seen.
    pub fn is_visible(&self) -> bool {
        self.rendering.visible.get()
    }

    /// A hidden page gets no frames, and its timers wake once a second.
    pub fn set_visible(&self, visible: bool) {
        if self.rendering.visible.replace(visible) == visible {
            return;
        }
        self.record(Event::Visibility { visible });
        match self.rendering.next.replace(NextFrame::Unwanted) {
            NextFrame::Unwanted => return,
            NextFrame::Queued(_, task) => self.cancel_task(task),
            NextFrame::Suspended | NextFrame::Wanted(_) | NextFrame::Running => {}
        }
        self.rendering.input_handled.set(None);
        self.request_frame();
    }

    /// Asks for an update of the rendering, because something on the page has changed.
    #[inline]
    pub fn request_frame(&self) {
        let is_optional = self.rendering.is_optional.get() && self.rendering.next.get() != NextFrame::Running;
        if !self.rendering.is_wanted() || is_optional {
            self.schedule_frame();
        }
    }

    /// Chooses the refresh for a frame that is requested now.
    fn schedule_frame(&self) {
        let grid = self.refresh_grid();
        let now = self.now();
        let current = grid.refresh_at(now);
        let last = self.rendering.last.get();
        let earliest_start = now + MID_REFRESH_LATENCY;
        let is_current_available = !self.rendering.is_wanted()
            && last.number != FrameNumber(0)
            && !matches!(current.since(last.refresh), 0 | UNSUBSCRIBE_REFRESH_COUNT)
            && earliest_start < grid.start_of(current.next());
        if is_current_available {
            self.want_frame(current, earliest_start - grid.start_of(current), false);
        } else {
            self.want_frame(current.max(last.refresh).next(), Duration::ZERO, false);
        }
    }

    /// Adds to the running callback's changes to the page, by which a slow paint is attributed.
    #[inline]
    pub(crate) fn count_page_changes(&self, count: usize) {
        self.rendering.change_count.update(|total| total.saturating_add(count as u32));
    }

    /// Call when a callback returns.
    #[inline]
    pub(super) fn record_page_changes(&self) {
        let count = self.rendering.change_count.take();
        if count > 0 {
            self.record(Event::PageChanged { count });
        }
    }

    /// <https://html.spec.whatwg.org/multipage/imagebitmap-and-animations.html#animation-frames>
    pub fn request_animation_frame(
        &self,
        label: Label,
        callback: impl FnOnce(&EventLoop, PageTime) + 'static,
    ) -> AnimationFrameId {
        self.rendering.last_callback.update(|last| AnimationFrameId(last.0 + 1));
        let id = self.rendering.last_callback.get();
        let item = self.new_item(label, self.now());
        self.record_at(item.ready, Event::Queued { queue: Queue::AnimationFrame, item });
        let mut callbacks = self.rendering.callbacks.borrow_mut();
        callbacks.push(id, (item, Box::new(callback)));
        self.check_queue_limit(callbacks.len(), Backlog::AnimationFrameCallbacks);
        self.request_frame();
        id
    }

    /// Cancels a callback, even one of the frame that is running.
    pub fn cancel_animation_frame(&self, id: AnimationFrameId) {
        let removed = self.rendering.callbacks.borrow_mut().remove(id);
        if let Some((item, _)) = removed {
            self.record(Event::Cancelled { queue: Queue::AnimationFrame, id: item.id });
        }
    }

    /// Queues a click or key, which `arrived` at the window, behind any aligned input before it.
    pub fn queue_input(&self, label: Label, arrived: PageTime, steps: impl FnOnce(&EventLoop) + 'static) {
        let (lane, now) = (Lane::of(TaskSource::UserInteraction), self.now());
        for (item, steps) in self.rendering.aligned_input.take() {
            self.record_at(now, Event::Released { queue: Queue::AlignedInput, id: item.id });
            self.enqueue(lane, item.label, item.ready, now, Task::Steps(steps));
        }
        self.enqueue(lane, label, arrived, now, Task::Steps(Box::new(steps)));
    }

    /// Chromium delivers pointer moves and wheel turns at the start of a frame, not in tasks.
    pub fn queue_aligned_input(&self, label: Label, arrived: PageTime, steps: impl FnOnce(&EventLoop) + 'static) {
        let item = self.new_item(label, arrived);
        self.record(Event::Queued { queue: Queue::AlignedInput, item });
        self.rendering.aligned_input.borrow_mut().push((item, Box::new(steps)));
        self.request_frame();
    }

    /// Whether a click or key is waiting for its turn.
    pub fn has_queued_input(&self) -> bool {
        self.tasks.borrow().has_any(Lane::of(TaskSource::UserInteraction))
    }

    fn want_frame(&self, refresh: Refresh, offset: Duration, is_optional: bool) {
        let (next, grid) = (&self.rendering.next, self.refresh_grid());
        self.rendering.is_optional.set(is_optional);
        if !self.is_visible() {
            return next.set(NextFrame::Suspended);
        }
        // An optional frame that is now needed keeps its turn.
        if next.get() == NextFrame::Unwanted {
            next.set(NextFrame::Wanted(refresh));
            self.rendering.offset.set(offset);
        }
        let due = grid.start_of(refresh) + offset;
        self.record(Event::FrameWanted { refresh, due, offset, period: grid.period(), is_optional });
    }

    #[inline]
    pub(super) fn queue_frame_if_due(&self, now: PageTime) {
        if let Some((refresh, due)) = self.rendering.opportunity()
            && due <= now
        {
            if !self.rendering.screen_is_ready() {
                return self.rendering.held.set(true);
            }
            if self.rendering.held.take() {
                self.rendering.released.set(now);
            }
            // Keeps `enqueue` from finding the same frame due again.
            self.rendering.next.set(NextFrame::Running);
            let label = Label::of(Kind::Frame, SiteId::UNKNOWN);
            let lane = Lane::of(TaskSource::Rendering);
            let task = self.because_of(None, || self.enqueue(lane, label, due, now, Task::UpdateTheRendering));
            self.rendering.next.set(NextFrame::Queued(refresh, task));
        }
    }

    pub(super) fn next_rendering_wake(&self, now: PageTime) -> Option<PageTime> {
        let frame = self.rendering.opportunity().map(|(_, due)| due);
        let hold_ends = self.rendering.input_handled.get().map(|at| at + MAX_HOLD_AFTER_INPUT);
        [frame, hold_ends].into_iter().flatten().filter(|&time| time > now).min()
    }

    pub(super) fn note_input_handled(&self) {
        if self.rendering.is_wanted() && self.is_visible() {
            self.rendering.input_handled.update(|first| first.or(Some(self.now())));
        }
    }

    pub(super) fn frame_urgency(&self, now: PageTime) -> FrameUrgency {
        match self.rendering.input_handled.get() {
            Some(at) => FrameUrgency::AfterInput { holds_other_tasks: now < at + MAX_HOLD_AFTER_INPUT },
            None if now >= self.rendering.last_ended.get() + FRAME_OVERDUE => FrameUrgency::Overdue,
            None => FrameUrgency::Ordinary,
        }
    }

    /// <https://html.spec.whatwg.org/multipage/webappapis.html#update-the-rendering>
    pub(super) fn update_the_rendering(&self, now: PageTime) {
        let rendering = &self.rendering;
        let NextFrame::Queued(wanted_for, _) = rendering.next.replace(NextFrame::Running) else { return };
        let (grid, last) = (self.refresh_grid(), rendering.last.get());
        let refresh = grid.refresh_at(now).max(wanted_for);
        let timestamp = grid.start_of(refresh).min(now).max(last.timestamp);
        let offset = rendering.offset.get();
        let is_mid_refresh = refresh == wanted_for && !offset.is_zero();
        let frame = Frame { number: FrameNumber(last.number.0 + 1), refresh, timestamp, is_mid_refresh };
        rendering.last.set(frame);

        let renderer = rendering.renderer();
        for step in [
            RenderingStep::Input,
            RenderingStep::Events,
            RenderingStep::AnimationFrameCallbacks,
            RenderingStep::StyleAndLayout,
            RenderingStep::Paint,
        ] {
            if self.halted().is_some() {
                return;
            }
            self.record(Event::Rendering { step });
            match (step, &renderer) {
                (RenderingStep::Input, _) => self.deliver_aligned_input(),
                (RenderingStep::AnimationFrameCallbacks, _) => self.run_animation_frame_callbacks(timestamp),
                (_, Some(renderer)) => renderer.run_step(step, frame),
                (_, None) => {}
            }
        }

        self.slow_down();
        // Style, layout and paint count changes of their own, which belong to no callback.
        rendering.change_count.set(0);
        let ended = self.now();
        let due = if rendering.is_optional.get() { now } else { grid.start_of(wanted_for) + offset };
        let could_have_begun = due.max(rendering.last_ended.replace(ended)).max(rendering.released.get());
        self.record_at(ended, Event::FrameEnded { number: frame.number, took: ended - could_have_begun });
        rendering.input_handled.set(None);
        rendering.next.set(NextFrame::Unwanted);
        let change = renderer.map_or(Change::None, |renderer| renderer.frame_ended(frame));
        let change = if rendering.callbacks.borrow().is_empty() { change } else { Change::Rendered };
        if change != Change::None {
            // If that refresh has already begun, the next frame starts at once.
            self.want_frame(refresh.next(), Duration::ZERO, change == Change::Composited);
        }
    }

    fn deliver_aligned_input(&self) {
        for (item, steps) in self.rendering.aligned_input.take() {
            self.run_item(Queue::AlignedInput, item, || steps(self));
            self.perform_a_microtask_checkpoint();
        }
    }

    fn run_animation_frame_callbacks(&self, timestamp: PageTime) {
        // Callbacks requested from here on wait for the next frame.
        let last = self.rendering.last_callback.get();
        while self.halted().is_none() {
            let mut callbacks = self.rendering.callbacks.borrow_mut();
            let due = callbacks.first_key().filter(|&first| first <= last);
            let Some((_, (item, callback))) = due.and_then(|_| callbacks.pop()) else { return };
            drop(callbacks);
            self.run_callback(|| self.run_item(Queue::AnimationFrame, item, || callback(self, timestamp)));
        }
    }
}
