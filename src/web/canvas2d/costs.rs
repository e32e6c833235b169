//! Chromium's time for reading a canvas's pixels on the page's thread, for the virtual clock.

use crate::canvas::Bitmap;
use crate::event_loop::{Cost, EventLoop};

const NANOS_PER_CONVERTED_PIXEL: f64 = 2.0;
const NANOS_PER_ENCODED_PIXEL: f64 = 14.0;

/// Charges for converting `pixel_count` pixels to or from `ImageData`.
pub fn charge_conversion(event_loop: &EventLoop, pixel_count: f64) {
    event_loop.charge(Cost::from_nanos(pixel_count * NANOS_PER_CONVERTED_PIXEL));
}

/// Charges for the drawings that have to be rasterized before `bitmap` can be read.
pub fn charge_readback(event_loop: &EventLoop, bitmap: &Bitmap) {
    event_loop.charge(Cost::Estimate(bitmap.take_raster_cost()));
}

/// Charges for reading `bitmap` and encoding it as an image file.
pub fn charge_encoding(event_loop: &EventLoop, bitmap: &Bitmap) {
    charge_readback(event_loop, bitmap);
    event_loop.charge(Cost::from_nanos(bitmap.size().area() * NANOS_PER_ENCODED_PIXEL));
}
