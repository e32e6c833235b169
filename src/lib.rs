//! A browser event loop that you can watch.
//!
//! [`launch`] runs Rust closures and futures on the loop, in a window whose panels show the stack,
//! the queues and the frames as they happen. [`Window`] has all that a demo can do, and [`Headless`]
//! runs the same demo in a test.
//!
//! ```no_run
//! use loopscope::prelude::*;
//!
//! fn main() -> ExitCode {
//!     loopscope::launch(|window| {
//!         let speed = window.slider("Speed", 0.0..=5.0, 1.0);
//!         window.every_frame(move |window, time| {
//!             window.draw(|canvas| {
//!                 let at = canvas.center() + Vec2::from_angle(time.as_secs() * speed.get()) * 100.0;
//!                 canvas.clear(Color::BLACK);
//!                 canvas.fill(Circle::new(at, 20.0), css::GOLD);
//!             });
//!         });
//!     })
//! }
//! ```
//!
//! [`event_loop`] is the loop by itself, and [`trace`] is its record.

// Some of what the shared modules offer is used only by web pages.
#![cfg_attr(not(feature = "web"), allow(dead_code, unused_imports))]

mod atomic_file;
mod canvas;
#[cfg(feature = "web")]
mod cli;
mod course;
mod demo;
mod document;
mod error;
pub mod event_loop;
mod explain;
mod export;
mod fifo;
mod file_guard;
mod fonts;
mod html_encoding;
mod inspector;
mod language;
mod offscreen;
mod page;
mod shell;
mod spare_threads;
#[cfg(all(test, feature = "web"))]
mod tests;
mod text_file;
pub mod time;
pub mod trace;
#[cfg(feature = "web")]
mod web;

pub use canvas::{Canvas, Image, Text};
#[cfg(feature = "web")]
#[doc(hidden)]
pub use cli::{main, rehearse};
pub use demo::{
    Control, Failure, Handle, Headless, IdleDeadline, MessagePort, Number, Run, Shader, State, TaskPriority, Window,
    event, handle, launch,
};
pub use {image, kurbo, peniko};

/// What most demos need: `use loopscope::prelude::*`.
pub mod prelude {
    #[doc(no_inline)]
    pub use {
        crate::time::PageTime,
        crate::{Canvas, Control, Headless, Image, State, TaskPriority, Text, Window, event},
        kurbo::{Affine, BezPath, Circle, Line, Point, Rect, Size, Vec2},
        peniko::color::palette::css,
        peniko::{Color, Gradient},
        std::{process::ExitCode, time::Duration},
    };
}

#[cfg(doctest)]
#[doc = include_str!("../docs/rust.md")]
struct Tutorial;
