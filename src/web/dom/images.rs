//! The pictures of image elements.

use std::sync::Arc;

use anyrender::Scene;
use blitz_dom::node::{ImageData, RasterImageData, SpecialElementData, SvgImageData};
use style::selector_parser::RestyleDamage;

use super::{Dom, NodeId, svg};
use crate::canvas::{Bitmap, Rasteriser, Viewport};

const GZIP_SIGNATURE: &[u8] = b"\x1f\x8b";

/// A decoded image. Clones are cheap.
#[derive(Clone)]
pub struct Picture {
    data: ImageData,
    /// Roughly the memory that it takes.
    pub bytes: usize,
    /// Whether it is from another origin that has not shared it.
    pub is_opaque: bool,
}

impl Picture {
    /// Takes long for a large image, so it must not run on the page's thread.
    pub fn decode(file: &[u8], is_opaque: bool) -> Option<Self> {
        let (data, bytes) = match decode_image(file)? {
            DecodedImage::Raster { width, height, pixels } => {
                let bytes = pixels.len();
                (ImageData::Raster(RasterImageData::new(width, height, pixels)), bytes)
            }
            DecodedImage::Svg(svg) => (ImageData::Svg(svg), file.len() * 8),
        };
        Some(Self { data, bytes, is_opaque })
    }
}

pub enum DecodedImage {
    Raster { width: u32, height: u32, pixels: Arc<Vec<u8>> },
    Svg(SvgImageData),
}

pub(super) fn decode_image(file: &[u8]) -> Option<DecodedImage> {
    if let Ok(image) = image::load_from_memory(file) {
        let image = image.into_rgba8();
        return Some(DecodedImage::Raster {
            width: image.width(),
            height: image.height(),
            pixels: image.into_raw().into(),
        });
    }
    // The SVG options load the system's fonts, which a style sheet or a font file must not wait for.
    let text = file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(file).trim_ascii_start();
    if !text.starts_with(b"<") && !file.starts_with(GZIP_SIGNATURE) {
        return None;
    }
    SvgImageData::from_data(file, &svg::OPTIONS).ok().map(DecodedImage::Svg)
}

impl Dom {
    pub fn set_picture(&self, image: NodeId, picture: Option<Picture>) {
        let mut blitz = self.blitz.borrow_mut();
        let Some(node) = blitz.get_node_mut(image) else { return };
        let data = picture.map_or(SpecialElementData::None, |it| SpecialElementData::Image(Box::new(it.data)));
        if let Some(element) = node.element_data_mut() {
            element.special_data = data;
        }
        node.clear_layout_cache();
        node.insert_damage(RestyleDamage::reconstruct());
        if node.flags.is_in_document() {
            self.invalidate();
        }
    }

    pub fn natural_size(&self, image: NodeId) -> Option<[u32; 2]> {
        match self.node(image).element_data()?.image_data()? {
            ImageData::Raster(it) => Some([it.width, it.height]),
            ImageData::Svg(svg) => {
                Some([svg.tree.size().width(), svg.tree.size().height()].map(|side| side.round() as u32))
            }
            ImageData::None => None,
        }
    }

    /// Changes when an image element gets another picture.
    pub fn image_id(&self, image: NodeId) -> Option<u64> {
        match self.node(image).element_data()?.image_data()? {
            ImageData::Raster(it) => Some(it.data.id()),
            ImageData::Svg(svg) => Some(Arc::as_ptr(&svg.tree).addr() as u64),
            ImageData::None => None,
        }
    }

    /// An image element's pixels, once it has loaded.
    pub fn image_bitmap(&self, image: NodeId) -> Option<Bitmap> {
        match self.node(image).element_data()?.image_data()? {
            ImageData::Raster(it) => {
                Some(Bitmap::from_rgba(it.width.try_into().ok()?, it.height.try_into().ok()?, it.data.data().to_vec()))
            }
            ImageData::Svg(svg) => {
                let (size, mut scene) = (svg.tree.size().to_int_size(), Scene::new());
                anyrender_svg::render_svg_tree(&mut scene, &svg.tree, kurbo::Affine::IDENTITY);
                let viewport = Viewport {
                    width: size.width().try_into().ok()?,
                    height: size.height().try_into().ok()?,
                    scale: 1.0,
                };
                Some(Bitmap::from_pixels(Rasteriser::default().rasterise_scene(scene, viewport)))
            }
            ImageData::None => None,
        }
    }
}
