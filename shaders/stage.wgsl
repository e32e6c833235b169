// Composites one layer of the page onto the stage. Pixels are premultiplied, and stay in sRGB
// throughout, as a browser's do.

struct Layer {
    // The unit square's place on the screen, in clip space: two axes and a corner.
    @location(0) axes: vec4<f32>,
    @location(1) corner: vec2<f32>,
    @location(2) opacity: f32,
}

struct Fragment {
    @builtin(position) position: vec4<f32>,
    @location(0) @interpolate(linear) uv: vec2<f32>,
    @location(1) @interpolate(flat) opacity: f32,
}

@group(0) @binding(0) var pixels: texture_2d<f32>;
@group(0) @binding(1) var filtering: sampler;

@vertex
fn place(@builtin(vertex_index) index: u32, layer: Layer) -> Fragment {
    let uv = vec2<f32>(f32(index & 1u), f32(index >> 1u));
    let position = layer.corner + layer.axes.xy * uv.x + layer.axes.zw * uv.y;
    return Fragment(vec4<f32>(position, 0.0, 1.0), uv, layer.opacity);
}

// The backmost layer lands on white, which needs no blending.
@fragment
fn over_white(fragment: Fragment) -> @location(0) vec4<f32> {
    let color = textureSampleLevel(pixels, filtering, fragment.uv, 0.0) * fragment.opacity;
    return color + (1.0 - color.a);
}

@fragment
fn over_layers(fragment: Fragment) -> @location(0) vec4<f32> {
    return textureSampleLevel(pixels, filtering, fragment.uv, 0.0) * fragment.opacity;
}
