//! Makes a GIF of a span of the run, from a picture of the window at each moment in it.

use std::io::{self, BufWriter};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Weak};
use std::time::Duration;

use image::RgbaImage;

use super::writers::Writers;
use crate::export::GifWriter;
use crate::time::PageTime;

/// Browsers slow down a GIF that asks for less.
const SHOWN_FOR: Duration = Duration::from_millis(20);
/// A shorter span is slowed down to the first, and a longer one sped up to the second.
const LENGTH: Range<Duration> = Duration::from_secs(2)..Duration::from_secs(10);
const MOST_UNWRITTEN: usize = 3;

pub struct Film {
    span: Range<PageTime>,
    pictures: u32,
    taken: u32,
    /// Each picture goes with a share of this, which counts those that wait.
    unwritten: Arc<()>,
    writer: Sender<(RgbaImage, Weak<()>)>,
}

impl Film {
    /// Dropping it before the last picture leaves no file.
    pub fn begin(span: Range<PageTime>, path: PathBuf, writers: &mut Writers) -> Self {
        let pictures = (span.end - span.start).clamp(LENGTH.start, LENGTH.end).div_duration_f64(SHOWN_FOR) as u32;
        let (writer, taken) = mpsc::channel::<(RgbaImage, Weak<()>)>();
        writers.write(path, move |file| {
            let next =
                || taken.recv().map(|(picture, _)| picture).map_err(|_| io::Error::from(io::ErrorKind::Interrupted));
            let first = next()?;
            let mut gif = GifWriter::new(BufWriter::new(file), [first.width() as u16, first.height() as u16])?;
            gif.add(first, SHOWN_FOR)?;
            (1..pictures).try_for_each(|_| gif.add(next()?, SHOWN_FOR))?;
            gif.finish()
        });
        Self { span, pictures, taken: 0, unwritten: Arc::default(), writer }
    }

    /// The moment to take next, unless the writer has yet to catch up.
    pub fn next_moment(&self) -> Option<PageTime> {
        let along = (self.span.end - self.span.start) * self.taken / (self.pictures - 1);
        (Arc::weak_count(&self.unwritten) < MOST_UNWRITTEN).then(|| self.span.start + along)
    }

    pub fn percent_taken(&self) -> u32 {
        self.taken * 100 / self.pictures
    }

    /// Returns whether more are wanted.
    pub fn add(&mut self, picture: RgbaImage) -> bool {
        self.taken += 1;
        self.writer.send((picture, Arc::downgrade(&self.unwritten))).is_ok() && self.taken < self.pictures
    }
}
