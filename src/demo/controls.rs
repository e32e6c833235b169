//! Sliders, toggles and buttons. They are part of the page, so they freeze when it is blocked, and are
//! rewound, recorded and scripted with it.

use std::marker::PhantomData;
use std::ops::RangeInclusive;

use super::context;
use super::event::listener_label;
use super::handle::{Handle, Listener};
use super::listeners::Target;
use super::panel::{Shape, Widget};
use super::window::{WINDOW, Window};

mod sealed {
    pub trait Value: Copy + 'static {
        const IS_WHOLE: bool;
        fn from_number(number: f64) -> Self;
        fn to_number(self) -> f64;
    }
}

use sealed::Value;

/// A type of number that a slider can hold.
pub trait Number: Value {}

macro_rules! numbers {
    ($is_whole:literal: $($type:ty),*) => {$(
        impl Number for $type {}

        impl Value for $type {
            const IS_WHOLE: bool = $is_whole;

            fn from_number(number: f64) -> Self {
                number as Self
            }

            fn to_number(self) -> f64 {
                self as f64
            }
        }
    )*};
}

numbers!(false: f32, f64);
numbers!(true: u8, u16, u32, u64, usize, i8, i16, i32, i64, isize);

impl Value for bool {
    const IS_WHOLE: bool = true;

    fn from_number(number: f64) -> Self {
        number != 0.0
    }

    fn to_number(self) -> f64 {
        self.into()
    }
}

/// A slider or a toggle. It is `Copy`, so it goes into any number of `move` closures.
#[derive(Clone, Copy, Debug)]
pub struct Control<T>(usize, PhantomData<*const T>);

impl<T: Value> Control<T> {
    /// Its value.
    pub fn get(self) -> T {
        context::with(|context| T::from_number(context.controls.borrow().widgets[self.0].value))
    }

    /// Moves it. As on the Web, that calls no listener.
    pub fn set(self, value: T) {
        context::with(|context| {
            context.controls.borrow_mut().set(self.0, value.to_number());
            context.request_paint();
        });
    }

    /// Calls `listener`, in an input task, with each value that the user gives it.
    #[track_caller]
    pub fn on_change<F: FnMut(&'static Window, T) + 'static>(self, mut listener: F) -> Handle<Listener> {
        let (label, call) =
            (listener_label::<F>(WINDOW, "input"), move |value: &mut f64| listener(WINDOW, T::from_number(*value)));
        context::with(|context| context.listeners.add(Target::Control(self.0), label, call).handle())
    }
}

/// # Controls
///
/// They stack up in the page's top left corner. Tab moves among them, and the arrows and Space work them. In scripted
/// input each goes by its label, and a slider's place by `LABEL=VALUE`.
///
/// ```
/// # use loopscope::prelude::*;
/// let run = Headless::new().input("click Speed=7.5\nclick Loud\nclick Go").run(|window| {
///     let speed = window.slider("Speed", 0.0..=10.0, 3.0);
///     let is_loud = window.toggle("Loud", false);
///     window.button("Go", move |window| window.log(format!("{} {}", speed.get(), is_loud.get())));
/// })?;
/// assert_eq!(run.console(), ["7.5 true"]);
/// # Ok::<(), loopscope::Failure>(())
/// ```
impl Window {
    /// Adds a slider.
    ///
    /// # Panics
    ///
    /// If `range` is empty or has no end.
    #[track_caller]
    pub fn slider<T: Number>(&self, label: &str, range: RangeInclusive<T>, value: T) -> Control<T> {
        let (min, max) = (range.start().to_number(), range.end().to_number());
        assert!(
            min < max && (max - min).is_finite(),
            "the slider `{label}` needs a range from less to more, not {min}..={max}"
        );
        let decimals = 2 - (max - min).log10().floor() as i32;
        add(label, Shape::Slider { min, max, decimals: if T::IS_WHOLE { decimals.min(0) } else { decimals } }, value)
    }

    /// Adds a switch.
    pub fn toggle(&self, label: &str, value: bool) -> Control<bool> {
        add(label, Shape::Toggle, value)
    }

    /// Adds a button, which calls `listener` in an input task.
    #[track_caller]
    pub fn button<F: FnMut(&'static Window) + 'static>(&self, label: &str, mut listener: F) -> Handle<Listener> {
        let (Control(index, _), label) = (add(label, Shape::Button, false), listener_label::<F>(self, "click"));
        context::with(|context| {
            context.listeners.add(Target::Control(index), label, move |_: &mut f64| listener(WINDOW)).handle()
        })
    }
}

fn add<T: Value>(label: &str, shape: Shape, value: T) -> Control<T> {
    let control = context::with(|context| {
        let widgets = &mut context.controls.borrow_mut().widgets;
        widgets.push(Widget { label: label.into(), shape, value: 0.0 });
        Control(widgets.len() - 1, PhantomData)
    });
    control.set(value);
    control
}
