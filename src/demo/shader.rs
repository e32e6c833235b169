//! A demo's own fragment shader.

use std::panic::Location;
use std::sync::Arc;

use super::{Window, context, panics, sites};
use crate::canvas::{ShaderCode, ShaderError, Shading};
use crate::trace::Position;

/// The name that a shader goes by if it is not written in the demo's own file.
const FILE: &str = "shader.wgsl";

/// A WGSL fragment shader that fills the page behind the canvas.
///
/// It defines `fn shade(at: vec2f) -> vec4f`, which gives the sRGB colour at a point in CSS pixels. It can read:
///
/// | Uniform | Type | Holds |
/// |---|---|---|
/// | `frame.time` | `f32` | The frame's time, in seconds |
/// | `frame.size` | `vec2f` | The size of the page |
/// | `frame.pointer` | `vec2f` | Where the pointer is, or the middle of the page |
/// | `frame.pressed` | `f32` | 1 while the primary button is down, and otherwise 0 |
/// | `frame.values` | `vec4f` | What was given to [`Window::draw_shader`] |
///
/// ```
/// # use loopscope::prelude::*;
/// # fn demo(window: &'static Window) {
/// let shader = window.create_shader("fn shade(at: vec2f) -> vec4f { return vec4f(at / frame.size, sin(frame.time), 1); }");
/// window.every_frame(move |window, _| window.draw_shader(&shader, [0.0; 4]));
/// # }
/// ```
#[derive(Clone)]
pub struct Shader(Option<Arc<ShaderCode>>);

impl Window {
    /// Compiles a shader. If that fails, the error is reported with its line as an uncaught one is, and the shader
    /// draws nothing.
    #[track_caller]
    pub fn create_shader(&self, wgsl: &str) -> Shader {
        let caller = sites::position_of(Location::caller());
        let report = |ShaderError { message, offset }| {
            let place = offset.map_or(caller.clone(), |offset| place_of(offset, wgsl, caller.file));
            panics::report(&format!("shader error: {message}"), Some(place));
        };
        Shader(ShaderCode::compile(wgsl).map(Arc::new).map_err(report).ok())
    }

    /// Fills the page with a shader in the next frame. It shows wherever the canvas is transparent.
    pub fn draw_shader(&self, Shader(code): &Shader, values: [f32; 4]) {
        let (pointer, is_pressed) = (self.pointer().unwrap_or(self.size().to_rect().center()), self.is_pointer_down());
        context::with(|context| {
            let time = context.frame_time.get().as_secs() as f32;
            context.shading.replace(code.clone().map(|code| Shading { code, values, time, pointer, is_pressed }));
            context.request_paint();
        });
    }
}

fn place_of(offset: usize, wgsl: &str, file: Arc<str>) -> Position {
    let written_in = sites::source_of(&file).and_then(|text| Some((text.find(wgsl)?, text)));
    let (file, before) = match &written_in {
        Some((start, text)) => (file, &text[..start + offset]),
        None => {
            context::with(|context| context.event_loop.trace().add_file(FILE.into(), wgsl.into()));
            (FILE.into(), &wgsl[..offset])
        }
    };
    let column = before.chars().rev().take_while(|&character| character != '\n').count();
    Position { file, line: before.split('\n').count() as u32, column: column as u32 + 1 }
}
