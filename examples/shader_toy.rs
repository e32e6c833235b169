//! A WGSL fragment shader, steered by the pointer and two sliders.

use loopscope::prelude::*;

const SILK: &str = "
fn shade(at: vec2f) -> vec4f {
    let folds = frame.values.x;
    let hue = frame.values.y;
    let from_pointer = (at - frame.pointer) / frame.size.y;
    var p = (at - frame.size / 2) / frame.size.y * 4;
    p += from_pointer * (3 + 5 * frame.pressed) * exp(-12 * dot(from_pointer, from_pointer));
    for (var fold = 1.0; fold <= folds; fold += 1) {
        p += 0.6 / fold * cos(fold * 1.4 * p.yx + frame.time * vec2f(0.7, 0.5));
    }
    let sheen = pow(0.5 + 0.5 * sin(p.x + p.y), 3);
    let color = 0.5 + 0.5 * cos(6.283 * hue + 0.45 * p.x + vec3f(0, 0.9, 1.9));
    return vec4f(color * (0.25 + 0.85 * sheen), 1);
}";

fn main() -> ExitCode {
    loopscope::launch(demo)
}

pub(crate) fn demo(window: &'static Window) {
    let shader = window.create_shader(SILK);
    let folds = window.slider("Folds", 1..=8_u8, 4);
    let hue = window.slider("Hue", 0.0..=1.0, 0.6);
    window.every_frame(move |window, _| window.draw_shader(&shader, [folds.get().into(), hue.get(), 0.0, 0.0]));
}
