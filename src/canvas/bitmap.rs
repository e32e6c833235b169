//! A canvas's pixels at one moment, made when first asked for.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};
use parking_lot::Mutex;
use peniko::{Blob, ImageAlphaType, ImageData, ImageFormat};
use vello_common::pixmap::PixelMetadata;
use vello_cpu::Pixmap;

use super::command::Command;
use super::{player, raster_cost};

#[derive(Default)]
struct Recipe {
    base: Option<Bitmap>,
    commands: Vec<Command>,
    /// The estimated raster time that has not been taken yet. It is computed when first needed.
    raster_cost: Option<Duration>,
}

impl Recipe {
    fn get_raster_cost(&mut self, size: kurbo::Size) -> &mut Duration {
        self.raster_cost.get_or_insert_with(|| {
            self.base.as_ref().map_or_default(Bitmap::take_raster_cost)
                + raster_cost::estimate_commands(&self.commands, size)
        })
    }
}

struct Lazy {
    width: u16,
    height: u16,
    recipe: Mutex<Recipe>,
    pixels: OnceLock<Arc<Pixmap>>,
    /// The renderer knows an image that it has seen before by this.
    blob: OnceLock<Blob<u8>>,
}

struct Bytes(Arc<Pixmap>);

impl AsRef<[u8]> for Bytes {
    fn as_ref(&self) -> &[u8] {
        self.0.data_as_u8_slice()
    }
}

/// Cheap to clone and to send to another thread.
#[derive(Clone)]
pub struct Bitmap(Arc<Lazy>);

impl Bitmap {
    pub(super) fn new(width: u16, height: u16, base: Option<Bitmap>, commands: Vec<Command>) -> Self {
        Self(Arc::new(Lazy {
            width,
            height,
            recipe: Mutex::new(Recipe { base, commands, raster_cost: None }),
            pixels: OnceLock::new(),
            blob: OnceLock::new(),
        }))
    }

    /// From rows of RGBA that are not premultiplied.
    pub fn from_rgba(width: u16, height: u16, rgba: Vec<u8>) -> Self {
        Self::from_pixels(Pixmap::from_parts(rgba, width, height, PixelMetadata::new(ImageAlphaType::Alpha, true)))
    }

    pub fn from_pixels(pixels: Pixmap) -> Self {
        let bitmap = Self::new(pixels.width(), pixels.height(), None, Vec::new());
        bitmap.0.pixels.get_or_init(|| Arc::new(pixels));
        bitmap
    }

    pub fn size(&self) -> kurbo::Size {
        kurbo::Size::new(self.0.width.into(), self.0.height.into())
    }

    pub fn to_png(&self) -> image::ImageResult<Vec<u8>> {
        png_of((*self.pixels()).clone())
    }

    /// The number of bitmaps with no pixels yet among this one and those that it is drawn over.
    pub(super) fn pending_snapshot_count(&self) -> usize {
        let chain = std::iter::successors(Some(self.clone()), |bitmap| bitmap.0.recipe.lock().base.clone());
        chain.take_while(|bitmap| bitmap.0.pixels.get().is_none()).count()
    }

    /// The bytes that drawing it in a scene will allocate: its pixels, and the renderer's copy of them.
    pub fn pending_byte_count(&self) -> usize {
        let Lazy { width, height, pixels, blob, .. } = &*self.0;
        let copy_count = usize::from(pixels.get().is_none()) + usize::from(blob.get().is_none());
        usize::from(*width) * usize::from(*height) * 4 * copy_count
    }

    /// The estimated raster time of the drawings in this bitmap that no earlier call has counted.
    pub fn take_raster_cost(&self) -> Duration {
        std::mem::take(self.0.recipe.lock().get_raster_cost(self.size()))
    }

    pub(super) fn image(&self) -> ImageData {
        let data = self.0.blob.get_or_init(|| Blob::new(Arc::new(Bytes(self.pixels())))).clone();
        let (format, alpha_type) = (ImageFormat::Rgba8, ImageAlphaType::AlphaPremultiplied);
        ImageData { data, format, alpha_type, width: self.0.width.into(), height: self.0.height.into() }
    }

    /// The premultiplied pixels.
    pub fn pixels(&self) -> Arc<Pixmap> {
        let Lazy { width, height, recipe, pixels, .. } = &*self.0;
        let rasterise = || {
            let mut recipe = recipe.lock();
            // The estimate needs the commands, which are dropped here.
            recipe.get_raster_cost(self.size());
            let base = recipe.base.take();
            let commands = std::mem::take(&mut recipe.commands);
            drop(recipe);
            let mut pixels = match base.map(|base| base.pixels()) {
                Some(base) => Arc::unwrap_or_clone(base),
                None => Pixmap::new(*width, *height),
            };
            player::play(&commands, &mut pixels);
            Arc::new(pixels)
        };
        pixels.get_or_init(rasterise).clone()
    }
}

pub(super) fn from_premultiplied(image: image::RgbaImage) -> Pixmap {
    let (width, height) = (image.width() as u16, image.height() as u16);
    Pixmap::from_parts(image.into_raw(), width, height, PixelMetadata::new(ImageAlphaType::AlphaPremultiplied, true))
}

pub fn png_of(pixels: Pixmap) -> image::ImageResult<Vec<u8>> {
    let (width, height, mut png) = (pixels.width().into(), pixels.height().into(), Vec::new());
    let rgba = pixels.take_rgba8(ImageAlphaType::Alpha);
    PngEncoder::new(&mut png).write_image(&rgba, width, height, ExtendedColorType::Rgba8).map(|()| png)
}
