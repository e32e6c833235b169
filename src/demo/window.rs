//! The handle through which a Rust demo uses its loop.

use std::any::type_name;
use std::fmt::Display;
use std::marker::PhantomData;
use std::panic::Location;

use kurbo::{Point, Size};

use super::context::{self, Context};
use crate::canvas::Canvas;
use crate::page::Button;
use crate::time::PageTime;
use crate::trace::{Kind, Label};

/// What every callback is given.
pub(super) const WINDOW: &Window = &Window { label: None, stays_on_its_thread: PhantomData };

/// A demo's window. Each method is the twin of the Web's.
///
/// A demo is given a `&'static Window`, which goes into any `move` closure or future as it is. It cannot leave the
/// loop's thread.
///
/// In the panels, a callback goes by its function's name and the line that scheduled it.
#[derive(Clone, Debug)]
pub struct Window {
    label: Option<&'static str>,
    stays_on_its_thread: PhantomData<*const ()>,
}

impl Window {
    /// The same window, but what is scheduled through it goes by `label` in the panels.
    ///
    /// ```
    /// # use loopscope::prelude::*;
    /// # fn demo(window: &'static Window) {
    /// window.labelled("autosave").set_interval(Duration::from_secs(5), |window| window.log("saved"));
    /// # }
    /// ```
    pub fn labelled(&self, label: &'static str) -> Self {
        Self { label: Some(label), ..*self }
    }

    /// Prints a line to the console and to standard output.
    #[track_caller]
    pub fn log(&self, message: impl Display) {
        let (caller, message) = (Location::caller(), message.to_string());
        context::with(|context| context.console.log_from(context.sites.of("log", false, caller), &message));
    }

    /// The page time now, like `performance.now()`. A wait that watches it ends on the virtual clock too.
    pub fn now(&self) -> PageTime {
        context::with(|context| context.event_loop.read_clock())
    }

    /// The size of the canvas, in CSS pixels.
    pub fn size(&self) -> Size {
        context::with(|context| context.viewport.get().size())
    }

    /// Where the pointer was last seen on the canvas, unless it has left.
    pub fn pointer(&self) -> Option<Point> {
        context::with(|context| context.pointer.get())
    }

    /// Whether the primary button went down on the canvas, and is still down.
    pub fn is_pointer_down(&self) -> bool {
        context::with(|context| context.pressed_buttons.borrow().contains(&Button::Primary))
    }

    /// Whether a key is down, by its meaning (`"a"`, `"ArrowLeft"`, `" "`) or by its place (`"KeyA"`, `"Space"`).
    pub fn is_key_down(&self, key: &str) -> bool {
        context::with(|context| context.keys_down.borrow().iter().flatten().any(|name| name == key))
    }

    /// Draws on the canvas that fills the page. The result shows in the next frame.
    ///
    /// # Panics
    ///
    /// If `draw` itself calls this method.
    #[track_caller]
    pub fn draw(&self, draw: impl FnOnce(&mut Canvas)) {
        let was_free = context::with(|context| {
            let mut canvas = context.canvas.try_borrow_mut().ok()?;
            let canvas = canvas.get_or_insert_with(|| Canvas::covering(context.viewport.get()));
            context.request_paint();
            canvas.reset_transform();
            let initial_count = canvas.command_count();
            draw(canvas);
            context.event_loop.count_page_changes(canvas.command_count().saturating_sub(initial_count).max(1));
            Some(())
        });
        was_free.expect("`draw` was called inside `draw`; use the canvas that the outer one gives");
    }

    /// Calls `schedule` with a label for a callback of type `F`.
    #[track_caller]
    #[inline]
    pub(super) fn schedule<F, R>(&self, kind: Kind, schedule: impl FnOnce(&Context, Label) -> R) -> R {
        self.schedule_as(type_name::<F>(), kind, schedule)
    }

    /// The same, for what has no function to go by.
    #[track_caller]
    #[inline]
    pub(super) fn schedule_as<R>(
        &self,
        name: &'static str,
        kind: Kind,
        schedule: impl FnOnce(&Context, Label) -> R,
    ) -> R {
        let caller = Location::caller();
        context::with(|context| {
            let site = context.sites.of(self.label.unwrap_or(name), self.label.is_none(), caller);
            schedule(context, Label { kind, callback: site, origin: site })
        })
    }
}
