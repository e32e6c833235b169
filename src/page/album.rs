//! The page's past pictures, within a limit on memory. The latest are whole, and share the tiles that
//! did not change between them. Older ones are thumbnails, and the oldest of those thin out.

use std::collections::VecDeque;
use std::sync::Arc;

use kurbo::Affine;
use vello_cpu::Pixmap;

use super::tiles::Tiles;
use crate::canvas::{Commit, Layer, Picture};
use crate::time::PageTime;
use crate::trace::FrameNumber;

/// A thumbnail's sides are shorter by this factor.
const SHRINK: u16 = 4;

/// A frame, and when its picture was made. The compositor may make several of one frame.
pub type Moment = (FrameNumber, PageTime);

/// A picture as it is kept. Copies of it are cheap.
#[derive(Clone)]
pub struct PastPicture {
    pub moment: Moment,
    pub is_thumbnail: bool,
    tiles: Arc<Commit<Tiles>>,
}

impl PastPicture {
    /// It shares what it can with `previous`.
    pub fn new(moment: Moment, picture: &Picture, is_thumbnail: bool, previous: Option<&Self>) -> Self {
        let earlier = |index: usize| Some(&previous?.tiles.layers.get(index)?.content);
        let layers =
            picture.layers.iter().enumerate().map(|(index, it)| it.with(Tiles::of(&it.content, earlier(index))));
        Self { moment, is_thumbnail, tiles: Arc::new(Commit { viewport: picture.viewport, layers: layers.collect() }) }
    }

    pub fn picture(&self) -> Picture {
        let layers = self.tiles.layers.iter().map(|layer| layer.with(Arc::new(layer.content.pixels())));
        Picture { viewport: self.tiles.viewport, layers: layers.collect() }
    }

    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.tiles, &other.tiles)
    }

    /// The memory that it takes on top of `other`.
    fn bytes_beside(&self, other: Option<&Self>) -> usize {
        let others = |index: usize| Some(&other?.tiles.layers.get(index)?.content);
        self.tiles.layers.iter().enumerate().map(|(index, layer)| layer.content.bytes_beside(others(index))).sum()
    }
}

#[derive(Default)]
struct Shelf {
    pictures: VecDeque<PastPicture>,
    bytes: usize,
}

impl Shelf {
    fn push(&mut self, picture: PastPicture) {
        self.bytes += picture.bytes_beside(self.pictures.back());
        self.pictures.push_back(picture);
    }

    fn pop(&mut self) -> Option<PastPicture> {
        let oldest = self.pictures.pop_front()?;
        self.bytes -= oldest.bytes_beside(self.pictures.front());
        Some(oldest)
    }

    fn at(&self, moment: Moment) -> Option<&PastPicture> {
        self.pictures.get(self.pictures.partition_point(|kept| kept.moment <= moment).checked_sub(1)?)
    }

    /// Lets every second picture of the older half go.
    fn thin_out(&mut self) {
        let all = std::mem::take(self).pictures;
        let older = (all.len() / 2).max(2);
        all.into_iter().enumerate().filter(|&(at, _)| at >= older || at % 2 == 0).for_each(|(_, it)| self.push(it));
    }
}

pub struct Album {
    whole: Shelf,
    thumbnails: Shelf,
    /// Those that were on the screen while frames were dropped, which are the ones that get looked at.
    pinned: Shelf,
    max_bytes: usize,
}

impl Album {
    pub fn new(max_bytes: usize) -> Self {
        Self { whole: Shelf::default(), thumbnails: Shelf::default(), pinned: Shelf::default(), max_bytes }
    }

    /// The latest picture is always whole, since the screen has it anyway.
    pub fn add(&mut self, moment: Moment, picture: &Picture) {
        self.whole.push(PastPicture::new(moment, picture, false, self.whole.pictures.back()));
        while self.whole.bytes + self.pinned.bytes > self.max_bytes / 4 * 3
            && self.whole.pictures.len() > 1
            && let Some(oldest) = self.whole.pop()
        {
            let previous = self.thumbnails.pictures.back();
            self.thumbnails.push(PastPicture::new(oldest.moment, &thumbnail(&oldest.tiles), true, previous));
        }
        while self.thumbnails.bytes > self.max_bytes / 4 && self.thumbnails.pictures.len() > 1 {
            self.thumbnails.thin_out();
        }
    }

    /// Keeps the picture of that moment whole for longer.
    pub fn pin(&mut self, moment: Moment) {
        let is_new =
            |picture: &&PastPicture| self.pinned.pictures.back().is_none_or(|last| last.moment < picture.moment);
        self.whole.at(moment).filter(is_new).cloned().into_iter().for_each(|picture| self.pinned.push(picture));
        while self.pinned.bytes > self.max_bytes / 4 && self.pinned.pop().is_some() {}
    }

    /// Takes in a recording's picture as it is.
    pub fn restore(&mut self, picture: PastPicture) {
        if picture.is_thumbnail { self.thumbnails.push(picture) } else { self.whole.push(picture) }
    }

    /// What the page looked like at `moment`, or the nearest before that which is kept.
    pub fn at(&self, moment: Moment) -> Option<PastPicture> {
        [&self.thumbnails, &self.pinned, &self.whole]
            .into_iter()
            .filter_map(|shelf| shelf.at(moment))
            .max_by_key(|it| it.moment)
            .cloned()
    }

    /// Oldest first.
    pub fn all(&self) -> Vec<PastPicture> {
        let mut all: Vec<_> =
            [&self.whole, &self.pinned, &self.thumbnails].into_iter().flat_map(|it| &it.pictures).cloned().collect();
        all.sort_by_key(|picture| picture.moment);
        all.dedup_by_key(|picture| picture.moment);
        all
    }
}

fn thumbnail(picture: &Commit<Tiles>) -> Picture {
    let layers = picture.layers.iter().map(|layer| Layer {
        transform: layer.transform * Affine::scale(SHRINK.into()),
        ..layer.with(Arc::new(shrunk(&layer.content)))
    });
    Picture { viewport: picture.viewport, layers: layers.collect() }
}

/// Each pixel is the mean of its block's diagonal, so a thin line in either direction leaves a trace.
fn shrunk(tiles: &Tiles) -> Pixmap {
    let mut small = Pixmap::new(tiles.width.div_ceil(SHRINK), tiles.height.div_ceil(SHRINK));
    let (width, side) = (usize::from(small.width()).max(1), usize::from(SHRINK));
    for (row, y) in small.data_as_u8_slice_mut().chunks_exact_mut(width * 4).zip(0..) {
        for (pixel, x) in row.as_chunks_mut::<4>().0.iter_mut().zip(0..) {
            let samples: [_; SHRINK as usize] = tiles.diagonal(x * side, y * side);
            let sum = |channel: usize| samples.iter().map(|sample| u16::from(sample[channel])).sum::<u16>();
            *pixel = std::array::from_fn(|channel| (sum(channel) / SHRINK) as u8);
        }
    }
    small
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::canvas::Viewport;

    fn album_of(frames: u32, paint: impl Fn(u32, &mut [u8])) -> Album {
        let mut album = Album::new(2_000_000);
        for frame in 1..=frames {
            let mut pixels = Pixmap::new(250, 142);
            paint(frame, pixels.data_as_u8_slice_mut());
            let (viewport, layers) =
                (Viewport { width: 250, height: 142, scale: 1.0 }, vec![Layer::new(pixels.into())]);
            album.add((FrameNumber(frame), PageTime::ZERO), &Picture { viewport, layers });
            (frame == 30).then(|| album.pin((FrameNumber(frame), PageTime::ZERO)));
            assert!(album.whole.bytes + album.pinned.bytes + album.thumbnails.bytes <= 2_000_000);
        }
        album
    }

    fn pixels_of(album: &Album, frame: u32) -> Option<(u32, bool, Vec<u8>)> {
        let found = album.at((FrameNumber(frame), PageTime::ZERO))?;
        Some((found.moment.0.0, found.is_thumbnail, found.picture().layers[0].content.data_as_u8_slice().into()))
    }

    #[test]
    fn old_pictures_thin_to_thumbnails_within_the_limit() {
        let album = album_of(1000, |frame, pixels| pixels.fill(frame as u8));
        assert_eq!(pixels_of(&album, 0), None);
        for (frame, is_thumbnail, len) in
            [(1, true, 63 * 36), (30, false, 250 * 142), (980, true, 63 * 36), (995, false, 250 * 142)]
        {
            assert_eq!(pixels_of(&album, frame), Some((frame, is_thumbnail, vec![frame as u8; len * 4])));
        }
    }

    #[test]
    fn pictures_that_change_little_stay_whole_for_long() {
        let paint = |frame: u32, pixels: &mut [u8]| pixels[frame as usize * 997] = 255;
        let mut expected = vec![0; 250 * 142 * 4];
        paint(3, &mut expected);
        assert_eq!(pixels_of(&album_of(120, paint), 3), Some((3, false, expected)));
    }
}
