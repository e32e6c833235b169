//! Pixels from the part of an image element that a canvas draws, for images that exceed a bitmap's dimensions.

use anyrender::Scene;
use blitz_dom::node::ImageData;
use kurbo::{Affine, Rect};
use peniko::{ImageAlphaType, ImageFormat, ImageSampler};

use super::{Dom, NodeId};
use crate::canvas::large_images::{MAX_IMAGE_SIDE, crop_image};
use crate::canvas::{Bitmap, Rasteriser, Viewport};

/// An SVG image is rasterized with at most this many pixels along a side.
const MAX_SVG_SIDE: u32 = 8192;

impl Dom {
    /// Whether `image` must be drawn through [`Self::crop_large_image`].
    pub fn is_large_image(&self, image: NodeId) -> bool {
        let is_svg =
            matches!(self.node(image).element_data().and_then(|element| element.image_data()), Some(ImageData::Svg(_)));
        let max_side = if is_svg { MAX_SVG_SIDE } else { MAX_IMAGE_SIDE };
        self.natural_size(image).is_some_and(|[width, height]| width.max(height) > max_side)
    }

    /// Returns a bitmap that covers `visible`, and the transform from its pixels to those of `image`.
    pub fn crop_large_image(&self, image: NodeId, visible: Rect) -> Option<(Bitmap, Affine)> {
        match self.node(image).element_data()?.image_data()? {
            ImageData::Raster(raster) => {
                let source = peniko::ImageData {
                    data: raster.data.clone(),
                    format: ImageFormat::Rgba8,
                    alpha_type: ImageAlphaType::Alpha,
                    width: raster.width,
                    height: raster.height,
                };
                let (cropped, to_source) = crop_image(&source, visible, ImageSampler::default());
                let rgba = cropped.data.data().to_vec();
                Some((Bitmap::from_rgba(cropped.width as u16, cropped.height as u16, rgba), to_source))
            }
            ImageData::Svg(svg) => {
                let visible = visible.expand();
                let width = visible.width().clamp(1.0, MAX_SVG_SIDE.into());
                let height = visible.height().clamp(1.0, MAX_SVG_SIDE.into());
                let to_source = Affine::scale_non_uniform(visible.width() / width, visible.height() / height)
                    .then_translate(visible.origin().to_vec2());
                let mut scene = Scene::new();
                anyrender_svg::render_svg_tree(&mut scene, &svg.tree, to_source.inverse());
                let viewport = Viewport { width: width as u16, height: height as u16, scale: 1.0 };
                Some((Bitmap::from_pixels(Rasteriser::default().rasterise_scene(scene, viewport)), to_source))
            }
            ImageData::None => None,
        }
    }
}
