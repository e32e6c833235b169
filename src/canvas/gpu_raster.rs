//! Rasterises a scene with vello_gpu, and reads it back so that it can be kept like any other picture.

use std::panic::{self, AssertUnwindSafe};

use anyrender::recording::RenderCommand;
use anyrender::{Paint, PaintScene, Scene};
use anyrender_vello_hybrid::{ImageManager, VelloHybridScenePainter};
use kurbo::Affine;
use peniko::ImageData;
use rustc_hash::FxHashMap;
use vello_common::paint::ImageId;
use vello_cpu::Pixmap;
use vello_gpu::{RenderSize, RenderTargetConfig, Renderer, Resources, TargetInit};

use super::Viewport;
use crate::offscreen::{self, Gpu, Offscreen};

/// The renderer panics when an image does not fit in its atlases, of which it has eight, each 4096 pixels a side.
const MAX_IMAGE_SIDE: u32 = 4000;
const MAX_IMAGE_PIXELS: u64 = 32 << 20;

pub struct GpuRasteriser {
    gpu: Gpu,
    renderer: Renderer,
    resources: Resources,
    strips: vello_gpu::Scene,
    /// By the ids of their bytes.
    uploaded: FxHashMap<u64, ImageId>,
    target: Option<(Viewport, Offscreen, wgpu::TextureView)>,
    is_broken: bool,
}

fn image_of(command: &RenderCommand) -> Option<&ImageData> {
    let paint = match command {
        RenderCommand::Fill(it) => &it.brush,
        RenderCommand::Stroke(it) => &it.brush,
        RenderCommand::GlyphRun(it) => &it.brush,
        _ => return None,
    };
    if let Paint::Image(brush) = paint { Some(&brush.image) } else { None }
}

impl GpuRasteriser {
    /// Compiles shaders, which is slow.
    pub fn new(gpu: Gpu) -> Self {
        let config = RenderTargetConfig { format: offscreen::FORMAT, width: 1, height: 1 };
        let (renderer, resources) = Renderer::new(&gpu.device, &config);
        let strips = vello_gpu::Scene::new(1, 1);
        Self { gpu, renderer, resources, strips, uploaded: FxHashMap::default(), target: None, is_broken: false }
    }

    /// Gives nothing if the scene is too much for the adapter, or the device has failed.
    pub fn rasterise(&mut self, scene: &Scene, viewport: Viewport) -> Option<Pixmap> {
        if self.is_broken {
            return None;
        }
        let images: FxHashMap<_, _> = scene.commands.iter().filter_map(image_of).map(|it| (it.data.id(), it)).collect();
        let fits = u32::from(viewport.width.max(viewport.height)) <= self.gpu.device.limits().max_texture_dimension_2d
            && images.values().all(|it| it.width.max(it.height) <= MAX_IMAGE_SIDE)
            && images.values().map(|it| u64::from(it.width * it.height)).sum::<u64>() <= MAX_IMAGE_PIXELS;
        if !fits {
            return None;
        }
        // Both wgpu and the renderer report most failures by panicking.
        let draw = AssertUnwindSafe(|| {
            self.keep_images(|id| images.contains_key(&id));
            self.draw(scene.clone(), viewport)
        });
        let pixels = panic::catch_unwind(draw).ok().flatten();
        self.is_broken = pixels.is_none();
        pixels
    }

    /// This is submitted by itself, or it would wipe the images that take the freed places.
    fn keep_images(&mut self, is_wanted: impl Fn(u64) -> bool) {
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        for (_, image) in self.uploaded.extract_if(|&id, _| !is_wanted(id)) {
            self.renderer.destroy_image(&mut self.resources, &mut encoder, image);
        }
        self.gpu.queue.submit([encoder.finish()]);
    }

    fn draw(&mut self, mut scene: Scene, viewport: Viewport) -> Option<Pixmap> {
        let Self { gpu, renderer, resources, strips, uploaded, target, .. } = self;
        let (Gpu { device, queue, .. }, Viewport { width, height, .. }) = (&*gpu, viewport);
        let size = RenderSize { width, height };
        target.take_if(|(earlier, ..)| *earlier != viewport);
        let (_, colour, depth) = target.get_or_insert_with(|| {
            let colour = Offscreen::new(device, [width.into(), height.into()], offscreen::FORMAT);
            (viewport, colour, Renderer::create_depth_texture_view(device, &size))
        });
        // The other rasteriser draws no filters, and a page must look the same in both.
        for command in &mut scene.commands {
            if let RenderCommand::PushLayer(layer) = command {
                layer.filter = None;
            }
        }

        let mut encoder = device.create_command_encoder(&Default::default());
        strips.reset_and_resize(width, height);
        let images = ImageManager::new(renderer, resources, device, queue, &mut encoder, uploaded);
        VelloHybridScenePainter::new(strips, images, &mut Default::default(), gpu)
            .append_scene(scene, Affine::IDENTITY);
        let (view, clear) = (colour.texture.create_view(&Default::default()), TargetInit::Clear(Default::default()));
        let no_textures = &Default::default();
        renderer
            .render(strips, resources, device, queue, &mut encoder, &size, &view, Some(depth), no_textures, clear)
            .ok()?;
        queue.submit([encoder.finish()]);
        colour.read(device, queue).map(super::bitmap::from_premultiplied)
    }
}

#[cfg(test)]
mod tests {
    use kurbo::Rect;
    use peniko::{Fill, ImageBrush};

    use super::*;
    use crate::canvas::Bitmap;

    fn first_pixel(rasteriser: &mut GpuRasteriser, rgba: [u8; 4], image_width: u16, side: u16) -> Option<[u8; 4]> {
        let image = ImageBrush::new(Bitmap::from_rgba(image_width, 1, rgba.repeat(image_width.into())).image());
        let mut scene = Scene::new();
        scene.fill(Fill::NonZero, Affine::IDENTITY, image.as_ref(), None, &Rect::new(0.0, 0.0, 1.0, 1.0));
        let pixels = rasteriser.rasterise(&scene, Viewport { width: side, height: side, scale: 1.0 })?;
        assert_eq!(pixels.width(), side);
        pixels.data_as_u8_slice().first_chunk().copied()
    }

    #[test]
    fn images_and_sizes_may_change_from_frame_to_frame() {
        let mut rasteriser = GpuRasteriser::new(offscreen::connect().unwrap());
        for frame in 1..6 {
            let rgba = [frame * 40, 0, 9, 255];
            assert_eq!(first_pixel(&mut rasteriser, rgba, 1, u16::from(frame) * 30), Some(rgba));
            assert_eq!(rasteriser.uploaded.len(), 1);
        }
    }

    #[test]
    fn a_huge_image_or_a_lost_device_gives_nothing() {
        let mut rasteriser = GpuRasteriser::new(offscreen::connect().unwrap());
        assert_eq!(first_pixel(&mut rasteriser, [255; 4], 5000, 8), None);
        assert_eq!(first_pixel(&mut rasteriser, [255; 4], 1, 8), Some([255; 4]));
        rasteriser.gpu.device.destroy();
        assert_eq!(first_pixel(&mut rasteriser, [255; 4], 1, 8), None);
    }
}
