//! A blurred box takes several powers for each pixel, so each CSS shadow is rasterised once and then drawn as an image.

use anyrender::recording::{BoxShadowCommand, FillCommand, RenderCommand};
use anyrender::{Paint, Scene};
use kurbo::{Affine, Rect, Shape, Size, Vec2};
use peniko::{Fill, ImageBrush, ImageData, ImageQuality, ImageSampler};
use quick_cache::Weighter;
use quick_cache::unsync::Cache;
use vello_cpu::{Pixmap, RenderContext, Resources};

use super::Bitmap;
use super::masks::{Phase, offset_of, place};

const MAX_BYTES: u64 = 16 << 20;
/// In pixels, with the blur.
const MAX_SIDE: f64 = 1024.0;
/// How far the rasteriser takes a blur, in deviations.
const REACH: f64 = 2.5;

/// The bits of the size, the radius and the deviation; the colour; and the phase.
type Key = ([u32; 4], [u8; 4], Phase);

#[derive(Clone)]
struct ByBytes;

impl Weighter<Key, ImageData> for ByBytes {
    fn weight(&self, _: &Key, image: &ImageData) -> u64 {
        (size_of::<(Key, ImageData)>() + image.data.len()) as u64
    }
}

pub struct BoxShadows(Cache<Key, ImageData, ByBytes>);

impl Default for BoxShadows {
    fn default() -> Self {
        Self(Cache::with_weighter(MAX_BYTES, ByBytes))
    }
}

/// Whether `shadow` can be rasterized once and then drawn as an image.
pub fn is_cacheable(shadow: &BoxShadowCommand) -> bool {
    let is_translation = shadow.transform.as_coeffs()[..4] == [1.0, 0.0, 0.0, 1.0];
    is_translation && shadow.std_dev >= 0.0 && measure_image(shadow).max_side() <= MAX_SIDE
}

fn measure_margin(shadow: &BoxShadowCommand) -> f64 {
    (REACH * shadow.std_dev).ceil() + 1.0
}

fn measure_image(shadow: &BoxShadowCommand) -> Size {
    let margin = measure_margin(shadow);
    shadow.rect.abs().size().ceil() + Size::new(2.0 * margin, 2.0 * margin)
}

impl BoxShadows {
    /// Those that are turned, scaled or huge are left as they are.
    pub fn replace_with_images(&mut self, scene: &mut Scene) {
        for command in &mut scene.commands {
            if let RenderCommand::BoxShadow(shadow) = command
                && let Some(fill) = self.image_of(shadow)
            {
                *command = RenderCommand::Fill(fill);
            }
        }
    }

    fn image_of(&mut self, shadow: &BoxShadowCommand) -> Option<FillCommand> {
        if !is_cacheable(shadow) {
            return None;
        }
        let &BoxShadowCommand { transform, rect, brush, radius, std_dev } = shadow;
        let rect = rect.abs();
        let margin = measure_margin(shadow);
        let whole = measure_image(shadow);
        let corner = transform * rect.origin();
        let ([x, y], phase) = place([corner.x as f32, corner.y as f32]);
        let numbers = [rect.width(), rect.height(), radius, std_dev].map(|number| number as f32);
        let key = (numbers.map(f32::to_bits), brush.to_rgba8().to_u8_array(), phase);
        let image = self.0.get(&key).cloned().unwrap_or_else(|| {
            let [width, height, radius, std_dev] = numbers;
            let mut pixels = Pixmap::new(whole.width as u16, whole.height as u16);
            let mut context = RenderContext::new(pixels.width(), pixels.height());
            context.set_paint(peniko::Color::from(brush.to_rgba8()));
            context.set_transform(Affine::translate(Vec2::splat(margin) + offset_of(phase)));
            context.fill_blurred_rounded_rect(
                &Rect::new(0.0, 0.0, width.into(), height.into()),
                radius,
                std_dev,
                false,
            );
            context.flush();
            context.render(&mut pixels, &mut Resources::new());
            let image = Bitmap::from_pixels(pixels).image();
            self.0.insert(key, image.clone());
            image
        });
        Some(FillCommand {
            fill: Fill::NonZero,
            transform: Affine::translate((f64::from(x) - margin, f64::from(y) - margin)),
            brush: Paint::Image(ImageBrush { image, sampler: ImageSampler::default().with_quality(ImageQuality::Low) }),
            brush_transform: None,
            shape: whole.to_rect().to_path(0.1),
        })
    }
}

#[cfg(test)]
mod tests {
    use anyrender::PaintScene;
    use anyrender_vello_cpu::VelloCpuImageRenderer;

    use super::*;

    #[test]
    fn a_shadow_looks_the_same_as_an_image() {
        let (mut rng, mut shadows) = (fastrand::Rng::with_seed(2), BoxShadows::default());
        for _ in 0..100 {
            let mut quarter = || f64::from(rng.u8(0..40)) / 4.0;
            let (place, rect) =
                (Affine::translate((quarter() - 5.0, quarter())), Rect::new(3.0, 3.0, 20.0, 15.0 + quarter().round()));
            let mut scene = Scene::new();
            scene.draw_box_shadow(
                place,
                rect,
                peniko::Color::from_rgba8(9, 99, 200, 180),
                4.0,
                quarter().round() + 1.0,
            );
            let mut replaced = scene.clone();
            shadows.replace_with_images(&mut replaced);
            assert!(matches!(replaced.commands[..], [RenderCommand::Fill(_)]));
            let [plain, replaced] = [scene, replaced].map(|scene| {
                anyrender::render_to_buffer::<VelloCpuImageRenderer, _>(
                    |it| it.append_scene(scene, Affine::IDENTITY),
                    50,
                    50,
                )
            });
            assert!(plain.iter().zip(replaced).all(|(a, b)| a.abs_diff(b) <= 2));
        }
    }
}
