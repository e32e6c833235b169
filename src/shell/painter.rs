//! Draws one refresh: the stage, and the panels around and over it.

use image::RgbaImage;
use kurbo::{Rect, Size};

use super::compositor::{Compositor, Layers};
use crate::offscreen::{self, Offscreen};

/// What egui produced for one refresh.
pub struct Panels {
    pub primitives: Vec<egui::ClippedPrimitive>,
    pub textures: egui::TexturesDelta,
    pub pixels_per_point: f32,
    /// Panels are left unfilled over this, since a software driver pays for every pixel egui covers.
    pub background: egui::Color32,
}

/// The window as it was last painted.
struct Kept {
    picture: wgpu::Texture,
    primitives: Vec<egui::ClippedPrimitive>,
    pixels_per_point: f32,
}

pub struct Painter {
    pub compositor: Compositor,
    egui: egui_wgpu::Renderer,
    device: wgpu::Device,
    queue: wgpu::Queue,
    format: wgpu::TextureFormat,
    kept: Option<Kept>,
}

impl Painter {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, format: wgpu::TextureFormat) -> Self {
        let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
        Self {
            compositor: Compositor::new(device, queue, format),
            egui: egui_wgpu::Renderer::new(device, format, options),
            device: device.clone(),
            queue: queue.clone(),
            format,
            kept: None,
        }
    }

    /// Draws the same off the screen, and reads it back.
    pub fn photograph(&mut self, size: [u32; 2], stages: &[(&Layers, Rect)], panels: Panels) -> Option<RgbaImage> {
        let target = Offscreen::new(&self.device, size, self.format);
        self.paint(&target.texture, stages, panels, false);
        target.read(&self.device, &self.queue)
    }

    /// If it `keeps`, a `target` that can be copied to is painted by way of a picture for [`Self::paint_stages`].
    pub fn paint(&mut self, target: &wgpu::Texture, stages: &[(&Layers, Rect)], mut panels: Panels, keeps: bool) {
        for (id, deltas) in panels.textures.set.drain() {
            deltas.iter().for_each(|delta| self.egui.update_texture(&self.device, &self.queue, id, delta));
        }
        let kept = self.kept.take().map(|kept| kept.picture).filter(|picture| picture.size() == target.size());
        let make = || Offscreen::new(&self.device, [target.width(), target.height()], self.format).texture;
        let picture =
            (keeps && target.usage().contains(wgpu::TextureUsages::COPY_DST)).then(|| kept.unwrap_or_else(make));
        let [r, g, b, a] = panels.background.to_normalized_gamma_f32().map(f64::from);
        let Panels { primitives, pixels_per_point, .. } = panels;
        let clear = wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a });
        self.draw([picture.as_ref().unwrap_or(target), target], clear, stages, (&primitives, pixels_per_point));
        // What is kept may use a texture that is about to go.
        let picture = picture.filter(|_| panels.textures.free.is_empty());
        self.kept = picture.map(|picture| Kept { picture, primitives, pixels_per_point });
        panels.textures.free.drain().for_each(|id| self.egui.free_texture(&id));
    }

    pub fn has_panels_for(&self, target: &wgpu::Texture) -> bool {
        self.kept.as_ref().is_some_and(|kept| kept.picture.size() == target.size())
    }

    /// Paints new pictures among the panels as they last were.
    pub fn paint_stages(&mut self, target: &wgpu::Texture, stages: &[(&Layers, Rect)]) {
        let Some(Kept { picture, primitives, pixels_per_point }) = self.kept.take() else { return };
        // Corners, menus and tooltips lie over a stage.
        let over = |&(_, stage): &(_, Rect)| {
            let stage =
                egui::Rect::from_x_y_ranges(stage.x0 as f32..=stage.x1 as f32, stage.y0 as f32..=stage.y1 as f32);
            primitives.iter().filter_map(move |it| {
                let clip_rect =
                    Some(it.clip_rect.intersect(stage / pixels_per_point)).filter(egui::Rect::is_positive)?;
                Some(egui::ClippedPrimitive { clip_rect, primitive: it.primitive.clone() })
            })
        };
        let over: Vec<_> = stages.iter().flat_map(over).collect();
        self.draw([&picture, target], wgpu::LoadOp::Load, stages, (&over, pixels_per_point));
        self.kept = Some(Kept { picture, primitives, pixels_per_point });
    }

    fn draw(
        &mut self,
        [picture, target]: [&wgpu::Texture; 2],
        load: wgpu::LoadOp<wgpu::Color>,
        stages: &[(&Layers, Rect)],
        (primitives, pixels_per_point): (&[egui::ClippedPrimitive], f32),
    ) {
        let Self { compositor, egui, device, queue, .. } = self;
        let screen =
            egui_wgpu::ScreenDescriptor { size_in_pixels: [target.width(), target.height()], pixels_per_point };
        let mut encoder = device.create_command_encoder(&Default::default());
        let uploads = egui.update_buffers(device, queue, &mut encoder, primitives, &screen);

        let mut pass = offscreen::begin_pass(&mut encoder, picture, load);
        let size = Size::new(target.width().into(), target.height().into());
        stages.iter().for_each(|&(layers, stage)| compositor.draw(&mut pass, layers, stage, size));
        egui.render(&mut pass, primitives, &screen);
        drop(pass);

        if picture != target {
            encoder.copy_texture_to_texture(picture.as_image_copy(), target.as_image_copy(), target.size());
        }
        queue.submit(uploads.into_iter().chain([encoder.finish()]));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::canvas::{Bitmap, Layer};

    const SIZE: [u32; 2] = [40, 30];
    const STAGE: Rect = Rect::new(10.0, 10.0, 30.0, 20.0);

    /// A shape that shows what is under it, half over the stage.
    fn panels(context: &egui::Context) -> Panels {
        let output = context.run_ui(Default::default(), |ui| {
            ui.painter().circle_filled([10.0, 10.0].into(), 8.0, egui::Color32::from_white_alpha(90));
        });
        let primitives = context.tessellate(output.shapes, 1.0);
        Panels {
            primitives,
            textures: output.textures_delta,
            pixels_per_point: 1.0,
            background: egui::Color32::DARK_GRAY,
        }
    }

    #[test]
    fn a_new_picture_among_kept_panels_looks_as_if_all_were_painted() {
        let (offscreen::Gpu { device, queue, .. }, context) = (offscreen::connect().unwrap(), egui::Context::default());
        let mut painter = Painter::new(&device, &queue, offscreen::FORMAT);
        let [red, blue] = [[255, 0, 0, 255], [0, 0, 255, 255]].map(|color| {
            let (mut layers, bitmap) = (Layers::default(), Bitmap::from_rgba(20, 10, color.repeat(200)));
            painter.compositor.upload(&mut layers, &[Layer::new(bitmap.pixels())]);
            layers
        });
        let target = Offscreen::new(&device, SIZE, offscreen::FORMAT);
        painter.paint(&target.texture, &[(&red, STAGE)], panels(&context), true);
        assert!(painter.has_panels_for(&target.texture));
        painter.paint_stages(&target.texture, &[(&blue, STAGE)]);
        let spared = target.read(&device, &queue).unwrap();
        assert_eq!(spared.get_pixel(25, 15).0, [0, 0, 255, 255]);
        assert!(spared == painter.photograph(SIZE, &[(&blue, STAGE)], panels(&context)).unwrap());
    }
}
