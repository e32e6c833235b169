//! The events that a demo can listen for.
//!
//! ```
//! # use loopscope::prelude::*;
//! let run = Headless::new().input("key a\nclick 30,40").run(|window| {
//!     window.add_event_listener(event::KEY_DOWN, |window, event| window.log(event.key));
//!     window.spawn(async move { window.log(window.next_event(event::CLICK).await.position) });
//! })?;
//! assert_eq!(run.console(), ["a", "(30, 40)"]);
//! # Ok::<(), loopscope::Failure>(())
//! ```

use std::future::poll_fn;
use std::marker::PhantomData;
use std::pin::Pin;

use kurbo::{Point, Size, Vec2};

use super::context;
use super::dispatch::dispatch;
use super::handle::{Handle, Listener, Scheduled};
use super::listeners::Target;
use super::signal::Signal;
use super::window::{WINDOW, Window};
pub use crate::page::{Button, Modifiers};
use crate::trace::{Kind, Label};

/// A kind of event, whose listeners are given an `E`.
#[derive(Clone, Copy, Debug)]
pub struct EventType<E>(&'static str, PhantomData<E>);

/// The primary button went down on the canvas, and has come up again there.
pub const CLICK: EventType<PointerEvent> = EventType("click", PhantomData);
/// A button went down while no other was.
pub const POINTER_DOWN: EventType<PointerEvent> = EventType("pointerdown", PhantomData);
/// The last button came up, or the page lost the focus while it was down.
pub const POINTER_UP: EventType<PointerEvent> = EventType("pointerup", PhantomData);
/// The pointer moved. As in Chromium, it comes at most once a frame, before the frame's callbacks.
///
/// As in Pointer Events, it also comes when a button goes down or up while another is down.
pub const POINTER_MOVE: EventType<PointerEvent> = EventType("pointermove", PhantomData);
/// A key went down, or repeats.
pub const KEY_DOWN: EventType<KeyboardEvent> = EventType("keydown", PhantomData);
/// A key came up, or the page lost the focus while it was down.
pub const KEY_UP: EventType<KeyboardEvent> = EventType("keyup", PhantomData);
/// The keyboard has gone to another window or to the panels. Keys and buttons are released first.
pub const BLUR: EventType<()> = EventType("blur", PhantomData);
/// The keyboard has come back.
pub const FOCUS: EventType<()> = EventType("focus", PhantomData);
/// The wheel turned. It too comes at most once a frame.
pub const WHEEL: EventType<WheelEvent> = EventType("wheel", PhantomData);
/// The canvas has a new size. It comes in the next frame.
pub const RESIZE: EventType<Size> = EventType("resize", PhantomData);

/// Something that the pointer did.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PointerEvent {
    /// Where, in CSS pixels.
    pub position: Point,
    /// The button that went down or came up, if any did.
    pub button: Option<Button>,
    /// The keys that were held.
    pub modifiers: Modifiers,
}

/// A key, by its names in UI Events.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct KeyboardEvent {
    /// What it means, as in `a` or `Enter`.
    pub key: String,
    /// Where it is, as in `KeyA`.
    pub code: String,
    /// Whether it comes of being held down.
    pub repeat: bool,
    /// The keys that were held.
    pub modifiers: Modifiers,
}

/// A turn of the wheel.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WheelEvent {
    /// Where the pointer was.
    pub position: Point,
    /// How far a page would scroll, in CSS pixels.
    pub delta: Vec2,
    /// The keys that were held.
    pub modifiers: Modifiers,
}

impl<E: 'static> EventType<E> {
    pub(super) fn dispatch(self, event: E) {
        dispatch(Target::Event(self.0), event);
    }
}

/// A listener's label says in its origin what it listens for.
#[track_caller]
pub(super) fn listener_label<F>(window: &Window, event: &'static str) -> Label {
    let caller = std::panic::Location::caller();
    window.schedule::<F, _>(Kind::Listener, |context, label| Label {
        origin: context.sites.of(event, false, caller),
        ..label
    })
}

/// # Events
impl Window {
    /// Calls `listener` with each event of one [type](crate::event). Microtasks run after each listener.
    #[track_caller]
    pub fn add_event_listener<E: Clone + 'static, F: FnMut(&'static Window, E) + 'static>(
        &self,
        event: EventType<E>,
        mut listener: F,
    ) -> Handle<Listener> {
        let label = listener_label::<F>(self, event.0);
        context::with(|it| {
            it.listeners
                .add(Target::Event(event.0), label, move |event: &mut E| listener(WINDOW, event.clone()))
                .handle()
        })
    }

    /// Calls `listener` with the place of each click.
    #[track_caller]
    pub fn on_click<F: FnMut(&'static Window, Point) + 'static>(&self, mut listener: F) -> Handle<Listener> {
        let (label, callback) =
            (listener_label::<F>(self, CLICK.0), move |event: &mut PointerEvent| listener(WINDOW, event.position));
        context::with(|it| it.listeners.add(Target::Event(CLICK.0), label, callback).handle())
    }

    /// Completes with the next event of one [type](crate::event).
    #[track_caller]
    pub fn next_event<E: Clone + 'static>(&self, event: EventType<E>) -> impl Future<Output = E> + Unpin + use<E> {
        let label = listener_label::<()>(&self.labelled("next_event"), event.0);
        let signal = Signal::from(|done| {
            let mut done = Some(done);
            let send = move |event: &mut E| done.take().into_iter().for_each(|done| done.send(event.clone()));
            Some(Scheduled::Listener(context::with(|it| it.listeners.add(Target::Event(event.0), label, send))))
        });
        let mut waiting = (signal, Awaited::new());
        poll_fn(move |context| {
            // A closure takes only the fields that it names.
            let whole = &mut waiting;
            Pin::new(&mut whole.0).poll(context)
        })
    }
}

/// Counts a wait for input, which a headless run need not stay for.
struct Awaited;

impl Awaited {
    fn new() -> Self {
        context::with(|context| context.listeners.awaited.update(|count| count + 1));
        Self
    }
}

impl Drop for Awaited {
    fn drop(&mut self) {
        context::with(|context| context.listeners.awaited.update(|count| count - 1));
    }
}
