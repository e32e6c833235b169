//! An animated GIF, in which each picture holds only what has changed.

use std::io::{self, Write};
use std::time::Duration;

use image::RgbaImage;

/// From 1 to 30. The panels have few colours, so a rough palette does them no harm.
const QUANTISER_SPEED: i32 = 12;

pub struct GifWriter<W: Write> {
    encoder: gif::Encoder<W>,
    previous: Option<RgbaImage>,
}

impl<W: Write> GifWriter<W> {
    pub fn new(out: W, [width, height]: [u16; 2]) -> io::Result<Self> {
        let mut encoder = gif::Encoder::new(out, width, height, &[]).map_err(io::Error::other)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;
        Ok(Self { encoder, previous: None })
    }

    /// Every picture must have the size that was given at first.
    pub fn add(&mut self, picture: RgbaImage, shown_for: Duration) -> io::Result<()> {
        let is_new = |x, y| self.previous.as_ref().is_none_or(|previous| previous[(x, y)] != picture[(x, y)]);
        let changed = picture.enumerate_pixels().filter(|&(x, y, _)| is_new(x, y)).map(|(x, y, _)| [x, y, x, y]);
        let bounds = changed.reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])]);
        let [left, top, right, bottom] = bounds.unwrap_or_default();
        let mut part = RgbaImage::from_fn(right - left + 1, bottom - top + 1, |x, y| {
            if is_new(left + x, top + y) { picture[(left + x, top + y)] } else { [0; 4].into() }
        });
        let mut frame =
            gif::Frame::from_rgba_speed(part.width() as u16, part.height() as u16, &mut part, QUANTISER_SPEED);
        (frame.left, frame.top, frame.dispose) = (left as u16, top as u16, gif::DisposalMethod::Keep);
        frame.delay = (shown_for.as_millis() / 10) as u16;
        self.previous = Some(picture);
        self.encoder.write_frame(&frame).map_err(io::Error::other)
    }

    pub fn finish(self) -> io::Result<()> {
        self.encoder.into_inner().map_err(io::Error::other)?.flush()
    }
}
