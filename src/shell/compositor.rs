//! Puts the page's layers on the stage with `shaders/stage.wgsl`.

use std::sync::Arc;

use kurbo::{Affine, Rect, Size};
use vello_cpu::Pixmap;
use wgpu::util::DeviceExt;

use crate::canvas;

struct LayerTexture {
    texture: wgpu::Texture,
    nearest: wgpu::BindGroup,
    linear: wgpu::BindGroup,
}

struct Layer {
    pixels: LayerTexture,
    transform: Affine,
    opacity: f32,
}

impl Layer {
    fn size(&self) -> Size {
        Size::new(self.pixels.texture.width().into(), self.pixels.texture.height().into())
    }
}

/// A picture on the GPU.
#[derive(Default)]
pub struct Layers(Vec<Layer>);

pub struct Compositor {
    device: wgpu::Device,
    queue: wgpu::Queue,
    bindings: wgpu::BindGroupLayout,
    over_white: wgpu::RenderPipeline,
    over_layers: wgpu::RenderPipeline,
    /// One transparent pixel, stretched over whatever the backmost layer leaves bare.
    blank: LayerTexture,
}

impl Compositor {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, format: wgpu::TextureFormat) -> Self {
        let entry = |binding, ty| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::FRAGMENT,
            ty,
            count: None,
        };
        let texture = wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: true },
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let bindings = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: Some("layer"),
            entries: &[entry(0, texture), entry(1, wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering))],
        });
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&bindings)],
            ..Default::default()
        });
        let module = device.create_shader_module(wgpu::include_wgsl!("../../shaders/stage.wgsl"));
        let pipeline = |entry_point, blend| {
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(entry_point),
                layout: Some(&layout),
                vertex: wgpu::VertexState {
                    module: &module,
                    entry_point: None,
                    compilation_options: Default::default(),
                    buffers: &[Some(wgpu::VertexBufferLayout {
                        array_stride: size_of::<[f32; 7]>() as u64,
                        step_mode: wgpu::VertexStepMode::Instance,
                        attributes: &wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x2, 2 => Float32],
                    })],
                },
                fragment: Some(wgpu::FragmentState {
                    module: &module,
                    entry_point: Some(entry_point),
                    compilation_options: Default::default(),
                    targets: &[Some(wgpu::ColorTargetState { format, blend, write_mask: wgpu::ColorWrites::ALL })],
                }),
                primitive: wgpu::PrimitiveState {
                    topology: wgpu::PrimitiveTopology::TriangleStrip,
                    ..Default::default()
                },
                depth_stencil: None,
                multisample: Default::default(),
                multiview_mask: None,
                cache: None,
            })
        };
        Self {
            over_white: pipeline("over_white", None),
            over_layers: pipeline("over_layers", Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING)),
            blank: create_texture(device, &bindings, extent(&Pixmap::new(1, 1))),
            device: device.clone(),
            queue: queue.clone(),
            bindings,
        }
    }

    pub fn upload(&self, Layers(uploaded): &mut Layers, layers: &[canvas::Layer<Arc<Pixmap>>]) {
        let mut spare = std::mem::take(uploaded).into_iter().map(|layer| layer.pixels);
        for layer in layers {
            let size = extent(&layer.content);
            let reused = spare.next().filter(|pixels| pixels.texture.size() == size);
            let pixels = reused.unwrap_or_else(|| create_texture(&self.device, &self.bindings, size));
            let rows = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(size.width * 4), ..Default::default() };
            self.queue.write_texture(pixels.texture.as_image_copy(), layer.content.data_as_u8_slice(), rows, size);
            uploaded.push(Layer { pixels, transform: layer.transform, opacity: layer.opacity });
        }
    }

    /// Draws into `stage`, a whole number of pixels inside a target of size `screen`. A picture
    /// made for another size keeps its scale, as in a browser whose page is slow to resize.
    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>, Layers(layers): &Layers, stage: Rect, screen: Size) {
        let visible = stage.intersect(screen.to_rect());
        if visible.is_zero_area() {
            return;
        }
        let to_clip = Affine::new([2.0 / screen.width, 0.0, 0.0, -2.0 / screen.height, -1.0, 1.0])
            * Affine::translate(stage.origin().to_vec2());
        let covers = |layer: &Layer| layer.transform == Affine::IDENTITY && layer.size() == stage.size();
        let blank = (&self.blank, Affine::IDENTITY, stage.size(), 1.0);
        let backdrop = (!layers.first().is_some_and(covers)).then_some(blank);
        let layers = layers.iter().map(|layer| (&layer.pixels, layer.transform, layer.size(), layer.opacity));

        pass.set_scissor_rect(visible.x0 as u32, visible.y0 as u32, visible.width() as u32, visible.height() as u32);
        for (index, (pixels, transform, size, opacity)) in backdrop.into_iter().chain(layers).enumerate() {
            let place = to_clip * transform * Affine::scale_non_uniform(size.width, size.height);
            let [a, b, c, d, e, f] = place.as_coeffs().map(|value| value as f32);
            let instance = self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: Some("layer"),
                contents: bytemuck::cast_slice(&[a, b, c, d, e, f, opacity]),
                usage: wgpu::BufferUsages::VERTEX,
            });
            pass.set_pipeline(if index == 0 { &self.over_white } else { &self.over_layers });
            pass.set_bind_group(0, if transform == Affine::IDENTITY { &pixels.nearest } else { &pixels.linear }, &[]);
            pass.set_vertex_buffer(0, instance.slice(..));
            pass.draw(0..4, 0..1);
        }
    }
}

fn extent(pixels: &Pixmap) -> wgpu::Extent3d {
    wgpu::Extent3d { width: pixels.width().into(), height: pixels.height().into(), depth_or_array_layers: 1 }
}

fn create_texture(device: &wgpu::Device, layout: &wgpu::BindGroupLayout, size: wgpu::Extent3d) -> LayerTexture {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("layer"),
        size,
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
        view_formats: &[],
    });
    let view = texture.create_view(&Default::default());
    let bind = |filter| {
        let sampler = wgpu::SamplerDescriptor { mag_filter: filter, min_filter: filter, ..Default::default() };
        let sampler = device.create_sampler(&sampler);
        let entries = [
            wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::TextureView(&view) },
            wgpu::BindGroupEntry { binding: 1, resource: wgpu::BindingResource::Sampler(&sampler) },
        ];
        device.create_bind_group(&wgpu::BindGroupDescriptor { label: Some("layer"), layout, entries: &entries })
    };
    LayerTexture { nearest: bind(wgpu::FilterMode::Nearest), linear: bind(wgpu::FilterMode::Linear), texture }
}
