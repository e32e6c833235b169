//! A demo's own fragment shader. It is drawn off the screen and read back, so that its pictures can
//! be rewound, recorded and tested like any other.

use std::ops::Range;
use std::sync::{Arc, LazyLock, OnceLock};

use kurbo::Point;
use vello_cpu::Pixmap;
use wgpu::naga;
use wgpu::util::DeviceExt;

use super::Viewport;
use crate::offscreen::{self, Gpu, Offscreen};

const EPILOGUE: &str = include_str!("../../shaders/demo.wgsl");
const ENTRY: &str = "it needs `fn shade(at: vec2f) -> vec4f`, and no bindings or entry points of its own";

static GPU: LazyLock<Option<Gpu>> = LazyLock::new(offscreen::connect);

pub struct ShaderError {
    pub message: String,
    /// Where it is in the demo's own text.
    pub offset: Option<usize>,
}

pub struct ShaderCode {
    wgsl: String,
    pipeline: OnceLock<Option<wgpu::RenderPipeline>>,
}

impl ShaderCode {
    /// It needs no adapter.
    pub fn compile(own: &str) -> Result<Self, ShaderError> {
        let wgsl = format!("{own}\n{EPILOGUE}");
        let error = |message: String, span: Option<Range<usize>>| match span.map(|span| span.start) {
            Some(offset) if offset > own.len() => ShaderError { message: format!("{message}; {ENTRY}"), offset: None },
            offset => ShaderError { message, offset },
        };
        let module = naga::front::wgsl::parse_str(&wgsl)
            .map_err(|it| error(it.message().into(), it.labels().next().and_then(|(span, _)| span.to_range())))?;
        naga::valid::Validator::new(naga::valid::ValidationFlags::all(), naga::valid::Capabilities::empty())
            .validate(&module)
            .map_err(|it| {
                let causes =
                    std::iter::successors(Some(it.as_inner() as &dyn std::error::Error), |cause| cause.source());
                let message = causes.map(ToString::to_string).collect::<Vec<_>>().join(": ");
                error(message, it.spans().last().and_then(|(span, _)| span.to_range()))
            })?;
        let bindings = module.global_variables.iter().filter(|(_, variable)| variable.binding.is_some());
        if bindings.count() > 1 || module.entry_points.len() > 2 {
            return Err(error(ENTRY.into(), None));
        }
        Ok(Self { wgsl, pipeline: OnceLock::new() })
    }

    fn create_pipeline(&self, device: &wgpu::Device) -> Option<wgpu::RenderPipeline> {
        let errors = [wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::Internal].map(|it| device.push_error_scope(it));
        let source = wgpu::ShaderSource::Wgsl(self.wgsl.as_str().into());
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("demo"), source });
        let targets = &[Some(offscreen::FORMAT.into())];
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("demo"),
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets,
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        let failures = errors.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop()));
        (failures.count() == 0).then_some(pipeline)
    }
}

/// A shader, with its uniforms for one frame.
#[derive(Clone)]
pub struct Shading {
    pub code: Arc<ShaderCode>,
    pub values: [f32; 4],
    pub time: f32,
    pub pointer: Point,
    pub is_pressed: bool,
}

impl Shading {
    /// Gives nothing unless there is an adapter that can run it.
    pub(super) fn pixels(&self, viewport: Viewport) -> Option<Pixmap> {
        let Gpu { device, queue, .. } = GPU.as_ref()?;
        let pipeline = self.code.pipeline.get_or_init(|| self.code.create_pipeline(device)).as_ref()?;
        let size = [viewport.width, viewport.height].map(u32::from);
        size.iter().all(|&side| side <= device.limits().max_texture_dimension_2d).then_some(())?;
        let places =
            [viewport.size().width, viewport.size().height, self.pointer.x, self.pointer.y].map(|it| it as f32);
        let uniforms = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: Some("demo"),
            contents: bytemuck::cast_slice(&[
                self.values,
                places,
                [self.time, self.is_pressed.into(), viewport.scale as f32, 0.0],
            ]),
            usage: wgpu::BufferUsages::UNIFORM,
        });
        let (layout, entries) = (
            &pipeline.get_bind_group_layout(0),
            &[wgpu::BindGroupEntry { binding: 0, resource: uniforms.as_entire_binding() }],
        );
        let (target, mut encoder) =
            (Offscreen::new(device, size, offscreen::FORMAT), device.create_command_encoder(&Default::default()));
        let mut pass =
            offscreen::begin_pass(&mut encoder, &target.texture, wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT));
        pass.set_pipeline(pipeline);
        pass.set_bind_group(
            0,
            &device.create_bind_group(&wgpu::BindGroupDescriptor { label: Some("demo"), layout, entries }),
            &[],
        );
        pass.draw(0..3, 0..1);
        drop(pass);
        queue.submit([encoder.finish()]);
        target.read(device, queue).map(super::bitmap::from_premultiplied)
    }
}
