//! All that one run of a demo owns.
//!
//! Each run has a thread to itself, and this is kept there. So the handles to it hold nothing, and
//! go into closures and futures with no cloning.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

use kurbo::Point;

use super::listeners::Listeners;
use super::panel::Controls;
use super::sites::Sites;
use crate::canvas::{Canvas, Shading, Viewport};
use crate::event_loop::EventLoop;
use crate::page::{Button, Console, Host, NativeTimer};
use crate::time::PageTime;

thread_local! {
    static CURRENT: RefCell<Option<Context>> = const { RefCell::new(None) };
}

pub struct Context {
    pub event_loop: Rc<EventLoop>,
    pub console: Console,
    pub native_timer: Option<NativeTimer>,
    pub sites: Sites,
    pub listeners: Listeners,
    pub states: RefCell<Vec<Rc<dyn Any>>>,
    pub controls: RefCell<Controls>,
    pub viewport: Cell<Viewport>,
    pub canvas: RefCell<Option<Canvas>>,
    pub shading: RefCell<Option<Shading>>,
    pub needs_paint: Cell<bool>,
    pub frame_time: Cell<PageTime>,
    pub pointer: Cell<Option<Point>>,
    /// The buttons that went down on the canvas.
    pub pressed_buttons: RefCell<Vec<Button>>,
    pub is_blurred: Cell<bool>,
    /// By their meaning and their code.
    pub keys_down: RefCell<Vec<[String; 2]>>,
}

impl Context {
    pub fn begin(Host { event_loop, console, viewport, native_timer, .. }: Host) {
        CURRENT.set(Some(Self {
            sites: Sites::new(event_loop.trace().clone()),
            event_loop,
            console,
            native_timer,
            listeners: Listeners::default(),
            states: RefCell::default(),
            controls: RefCell::default(),
            viewport: Cell::new(viewport),
            canvas: RefCell::default(),
            shading: RefCell::default(),
            needs_paint: Cell::new(true),
            frame_time: Cell::default(),
            pointer: Cell::default(),
            pressed_buttons: RefCell::default(),
            is_blurred: Cell::default(),
            keys_down: RefCell::default(),
        }));
    }

    /// What the demo owns goes first, since its destructors may still use the window.
    pub fn end() {
        with(|context| {
            context.event_loop.shut_down();
            context.listeners.clear();
            std::iter::from_fn(|| context.states.borrow_mut().pop()).for_each(drop);
        });
        CURRENT.take();
    }

    pub fn request_paint(&self) {
        self.needs_paint.set(true);
        self.event_loop.request_frame();
    }
}

#[inline]
pub fn with<R>(body: impl FnOnce(&Context) -> R) -> R {
    CURRENT.with_borrow(|context| body(context.as_ref().expect("the demo has ended")))
}

/// For a destructor, which may run after the demo or its thread has ended.
pub fn unless_ended(body: impl FnOnce(&Context)) {
    CURRENT.try_with(|current| current.borrow().as_ref().map(body)).ok();
}
