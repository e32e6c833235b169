//! Turns a commit into pixels.

use std::sync::{Arc, LazyLock};
use std::thread::{self, JoinHandle};
use std::time::Instant;

use anyrender::recording::RenderCommand;
use anyrender::{ImageRenderer, Paint, PaintScene, Scene};
use anyrender_vello_cpu::VelloCpuImageRenderer;
use kurbo::{Affine, Rect};
use peniko::ImageBrush;
use vello_cpu::Pixmap;

use super::box_shadows::BoxShadows;
use super::gpu_raster::GpuRasteriser;
use super::large_images::crop_large_images;
use super::race::{Race, RasterOn};
use super::{Bitmap, Commit, Content, Layer, Picture, Pose, Viewport, motion, reach};
use crate::offscreen::{self, Gpu};

static HARDWARE: LazyLock<Option<Gpu>> = LazyLock::new(offscreen::connect_to_hardware);

/// The GPU is connected to only when a page needs it, and frames do not wait for that.
#[derive(Default)]
enum Connection {
    #[default]
    Unasked,
    Awaited(JoinHandle<Option<GpuRasteriser>>),
    Settled(Option<Box<GpuRasteriser>>),
}

impl Connection {
    fn poll(&mut self) -> Option<&mut GpuRasteriser> {
        *self = match std::mem::take(self) {
            Self::Unasked => {
                let connecting = thread::Builder::new().spawn(|| HARDWARE.clone().map(GpuRasteriser::new));
                connecting.map_or(Self::Settled(None), Self::Awaited)
            }
            Self::Awaited(thread) if thread.is_finished() => Self::Settled(thread.join().ok().flatten().map(Box::new)),
            same => same,
        };
        if let Self::Settled(rasteriser) = self { rasteriser.as_deref_mut() } else { None }
    }
}

/// Keeps its glyph and image caches from one frame to the next.
#[derive(Default)]
pub struct Rasteriser {
    /// Whether a shader has been left out, because no adapter could run it.
    pub has_missed_a_shader: bool,
    box_shadows: BoxShadows,
    renderer: Option<(Viewport, VelloCpuImageRenderer)>,
    gpu: Connection,
    insists_on_gpu: bool,
    race: Race,
}

impl Rasteriser {
    pub fn on(choice: RasterOn) -> Self {
        let gpu = match choice {
            RasterOn::Auto => Connection::Unasked,
            RasterOn::Cpu => Connection::Settled(None),
            RasterOn::Gpu => Connection::Settled(offscreen::connect().map(GpuRasteriser::new).map(Box::new)),
        };
        Self { gpu, insists_on_gpu: choice == RasterOn::Gpu, ..Default::default() }
    }

    pub fn rasterise(&mut self, commit: Commit) -> Picture {
        let poses = commit.poses(None);
        self.rasterise_posed(commit, &poses)
    }

    /// `poses` are as [`Commit::poses`] gives them.
    pub fn rasterise_posed(&mut self, Commit { viewport, layers }: Commit, mut poses: &[Pose]) -> Picture {
        let layers = layers.into_iter().map(|Layer { content, transform, opacity }| {
            let content = match content {
                Content::Scene(mut scene, bitmaps, motions) => {
                    if let Some(own) = poses.split_off(..motions.len()).filter(|own| !own.is_empty()) {
                        scene = motion::posed(scene, &motions, own);
                    }
                    Arc::new(self.rasterise_scene(with_bitmaps(scene, &bitmaps), viewport))
                }
                Content::Canvas(bitmap) => bitmap.pixels(),
                Content::Shader(shading) => {
                    let pixels = shading.pixels(viewport);
                    self.has_missed_a_shader |= pixels.is_none();
                    Arc::new(pixels.unwrap_or_else(|| Pixmap::new(1, 1)))
                }
            };
            Layer { content, transform, opacity }
        });
        Picture { viewport, layers: layers.collect() }
    }

    pub fn rasterise_scene(&mut self, mut scene: Scene, viewport: Viewport) -> Pixmap {
        reach::limit(&mut scene);
        crop_large_images(&mut scene, Rect::new(0.0, 0.0, viewport.width.into(), viewport.height.into()));
        let began = Instant::now();
        if (self.insists_on_gpu || self.race.gpu_leads())
            && let Some(pixels) = self.gpu.poll().and_then(|gpu| gpu.rasterise(&scene, viewport))
        {
            self.race.gpu.add(began.elapsed());
            return pixels;
        }
        let pixels = self.rasterise_on_cpu(scene, viewport);
        self.race.cpu.add(began.elapsed());
        pixels
    }

    fn rasterise_on_cpu(&mut self, mut scene: Scene, viewport: Viewport) -> Pixmap {
        self.box_shadows.replace_with_images(&mut scene);
        let (width, height) = (viewport.width.into(), viewport.height.into());
        let (size, renderer) =
            self.renderer.get_or_insert_with(|| (viewport, VelloCpuImageRenderer::new(width, height)));
        if std::mem::replace(size, viewport) != viewport {
            renderer.resize(width, height);
        }
        renderer.reset();
        let mut pixels = Pixmap::new(viewport.width, viewport.height);
        renderer.render(|painter| painter.append_scene(scene, Affine::IDENTITY), pixels.data_as_u8_slice_mut());
        pixels
    }
}

fn with_bitmaps(mut scene: Scene, bitmaps: &[Bitmap]) -> Scene {
    for command in scene.commands.iter_mut().filter(|_| !bitmaps.is_empty()) {
        if let RenderCommand::Fill(fill) = command
            && let Paint::Resource(ImageBrush { image, sampler }) = fill.brush
            && let Some(image) = bitmaps.get(image.into_ffi() as usize).map(Bitmap::image)
        {
            fill.brush = Paint::Image(ImageBrush { image, sampler });
        }
    }
    scene
}
