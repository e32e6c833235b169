//! Encodes a canvas's bitmap as a data URL.
//!
//! <https://html.spec.whatwg.org/multipage/canvas.html#serialising-bitmaps-to-a-file>

use base64::prelude::{BASE64_STANDARD, Engine};
use image::codecs::jpeg::JpegEncoder;
use image::codecs::webp::WebPEncoder;
use image::{ExtendedColorType, ImageResult};
use peniko::ImageAlphaType;

use crate::canvas::Bitmap;

const DEFAULT_JPEG_QUALITY: f64 = 0.92;

/// An unknown `mime_type` means PNG. `quality` applies to JPEG, and is ignored outside 0 to 1.
pub fn encode_data_url(bitmap: &Bitmap, mime_type: &str, quality: Option<f64>) -> String {
    let (mime_type, encoded) = match mime_type.to_ascii_lowercase().as_str() {
        _ if bitmap.size().is_zero_area() => return "data:,".into(),
        "image/jpeg" => ("image/jpeg", encode_jpeg(bitmap, quality)),
        "image/webp" => ("image/webp", encode_webp(bitmap)),
        _ => ("image/png", bitmap.to_png()),
    };
    match encoded {
        Ok(bytes) => format!("data:{mime_type};base64,{}", BASE64_STANDARD.encode(bytes)),
        Err(_) => "data:,".into(),
    }
}

fn encode_jpeg(bitmap: &Bitmap, quality: Option<f64>) -> ImageResult<Vec<u8>> {
    let quality = quality.filter(|quality| (0.0..=1.0).contains(quality)).unwrap_or(DEFAULT_JPEG_QUALITY);
    let pixels = bitmap.pixels();
    // Premultiplied channels are the image composited over black, which the standard requires.
    let rgb: Vec<u8> = pixels.data().iter().flat_map(|pixel| [pixel.r, pixel.g, pixel.b]).collect();
    let mut bytes = Vec::new();
    let mut encoder = JpegEncoder::new_with_quality(&mut bytes, (quality * 100.0).round() as u8);
    encoder.encode(&rgb, pixels.width().into(), pixels.height().into(), ExtendedColorType::Rgb8)?;
    Ok(bytes)
}

fn encode_webp(bitmap: &Bitmap) -> ImageResult<Vec<u8>> {
    let pixels = (*bitmap.pixels()).clone();
    let width = pixels.width().into();
    let height = pixels.height().into();
    let mut bytes = Vec::new();
    let rgba = pixels.take_rgba8(ImageAlphaType::Alpha);
    WebPEncoder::new_lossless(&mut bytes).encode(&rgba, width, height, ExtendedColorType::Rgba8)?;
    Ok(bytes)
}
