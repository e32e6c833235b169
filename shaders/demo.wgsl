// This follows a demo's own shader, and calls its `shade` for each pixel. Lengths are in CSS pixels.

struct Frame {
    values: vec4f,
    size: vec2f,
    pointer: vec2f,
    time: f32,
    pressed: f32,
    scale: f32,
}

@group(0) @binding(0) var<uniform> frame: Frame;

@vertex
fn loopscope_cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(f32(index & 1u) * 4.0 - 1.0, f32(index >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment
fn loopscope_pixel(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let color = saturate(shade(at.xy / frame.scale));
    return vec4f(color.rgb * color.a, color.a);
}
