//! Drawing with no window: a device, and a texture to draw on and then read back.

use image::RgbaImage;
pub use wgpu_context::DeviceHandle as Gpu;

pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

/// Loading OpenGL is slow and takes memory, so it waits until nothing better has been found.
pub fn backends() -> [wgpu::Backends; 2] {
    [wgpu::Backends::PRIMARY, wgpu::Backends::GL].map(|usual| wgpu::Backends::from_env().unwrap_or(usual))
}

/// Any adapter will do, a software one included.
pub fn connect() -> Option<Gpu> {
    connect_if(|_| true)
}

/// Gives nothing if the best adapter is a software one.
pub fn connect_to_hardware() -> Option<Gpu> {
    connect_if(|adapter| !is_software(adapter))
}

pub fn is_software(adapter: &wgpu::Adapter) -> bool {
    adapter.get_info().device_type == wgpu::DeviceType::Cpu
}

fn connect_if(will_do: fn(&wgpu::Adapter) -> bool) -> Option<Gpu> {
    let (instance, adapter) = backends().into_iter().find_map(|backends| {
        let flags = wgpu::InstanceFlags::empty().with_env();
        let descriptor =
            wgpu::InstanceDescriptor { backends, flags, ..wgpu::InstanceDescriptor::new_without_display_handle() };
        let instance = wgpu::Instance::new(descriptor);
        let adapter = pollster::block_on(instance.request_adapter(&Default::default())).ok()?;
        Some((instance, adapter))
    })?;
    let adapter = Some(adapter).filter(will_do)?;
    let (device, queue) = pollster::block_on(adapter.request_device(&descriptor_for(&adapter))).ok()?;
    Some(Gpu { instance, adapter, device, queue })
}

/// It asks for no more than any adapter has.
pub fn descriptor_for(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
    wgpu::DeviceDescriptor {
        required_limits: wgpu::Limits::downlevel_webgl2_defaults().using_resolution(adapter.limits()),
        memory_hints: wgpu::MemoryHints::MemoryUsage,
        ..Default::default()
    }
}

pub fn begin_pass(
    encoder: &mut wgpu::CommandEncoder,
    target: &wgpu::Texture,
    load: wgpu::LoadOp<wgpu::Color>,
) -> wgpu::RenderPass<'static> {
    let attachment = wgpu::RenderPassColorAttachment {
        view: &target.create_view(&Default::default()),
        resolve_target: None,
        depth_slice: None,
        ops: wgpu::Operations { load, store: wgpu::StoreOp::Store },
    };
    let descriptor = wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() };
    encoder.begin_render_pass(&descriptor).forget_lifetime()
}

pub struct Offscreen {
    pub texture: wgpu::Texture,
}

impl Offscreen {
    /// `format` has a byte for each of four channels.
    pub fn new(device: &wgpu::Device, [width, height]: [u32; 2], format: wgpu::TextureFormat) -> Self {
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label: Some("offscreen"),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT
                | wgpu::TextureUsages::COPY_SRC
                | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
        });
        Self { texture }
    }

    /// Waits for the drawing. Gives nothing if the device has been lost.
    pub fn read(&self, device: &wgpu::Device, queue: &wgpu::Queue) -> Option<RgbaImage> {
        let size = self.texture.size();
        let stride = (size.width * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("offscreen"),
            size: u64::from(stride) * u64::from(size.height),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
        let mut encoder = device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(
            self.texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            size,
        );
        queue.submit([encoder.finish()]);
        buffer.map_async(wgpu::MapMode::Read, .., drop);
        device.poll(wgpu::PollType::wait_indefinitely()).ok()?;

        let mut bytes = Vec::with_capacity(size.width as usize * size.height as usize * 4);
        let mapped = buffer.get_mapped_range(..).ok()?;
        mapped.chunks(stride as usize).for_each(|row| bytes.extend_from_slice(&row[..size.width as usize * 4]));
        if self.texture.format().remove_srgb_suffix() == wgpu::TextureFormat::Bgra8Unorm {
            bytes.as_chunks_mut::<4>().0.iter_mut().for_each(|pixel| pixel.swap(0, 2));
        }
        RgbaImage::from_raw(size.width, size.height, bytes)
    }
}
