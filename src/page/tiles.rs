//! Pixels cut into squares, so that one picture can share with the next the parts that did not change.

use std::ops::Range;
use std::sync::Arc;

use vello_cpu::Pixmap;

const SIDE: usize = 32;
const BYTES_PER_PIXEL: usize = 4;

pub struct Tiles {
    pub width: u16,
    pub height: u16,
    /// In rows. Those at the right and the bottom may be smaller.
    tiles: Vec<Arc<[u8]>>,
}

impl Tiles {
    pub fn of(pixels: &Pixmap, earlier: Option<&Self>) -> Self {
        let (width, height, bytes) = (pixels.width(), pixels.height(), pixels.data_as_u8_slice());
        let earlier = earlier.filter(|earlier| (earlier.width, earlier.height) == (width, height));
        let mut scratch = Vec::new();
        let tiles = cut(width, height).enumerate().map(|(index, rows)| {
            scratch.clear();
            rows.for_each(|row| scratch.extend_from_slice(&bytes[row]));
            let same = earlier.map(|earlier| &earlier.tiles[index]).filter(|tile| ***tile == *scratch);
            same.cloned().unwrap_or_else(|| scratch.as_slice().into())
        });
        Self { width, height, tiles: tiles.collect() }
    }

    pub fn pixels(&self) -> Pixmap {
        let mut pixels = Pixmap::new(self.width, self.height);
        let bytes = pixels.data_as_u8_slice_mut();
        for (rows, tile) in cut(self.width, self.height).zip(&self.tiles) {
            let len = tile.len() / rows.len();
            rows.zip(tile.chunks_exact(len)).for_each(|(row, part)| bytes[row].copy_from_slice(part));
        }
        pixels
    }

    /// `N` pixels down and to the right, stopping at the edges of the tile that the first is in.
    #[inline]
    pub fn diagonal<const N: usize>(&self, x: usize, y: usize) -> [[u8; BYTES_PER_PIXEL]; N] {
        let (width, height) = (usize::from(self.width), usize::from(self.height));
        let pixels = self.tiles[y / SIDE * width.div_ceil(SIDE) + x / SIDE].as_chunks().0;
        let [across, down] = [(x, width), (y, height)].map(|(at, whole)| (whole - at / SIDE * SIDE).min(SIDE));
        std::array::from_fn(|step| pixels[(y % SIDE + step).min(down - 1) * across + (x % SIDE + step).min(across - 1)])
    }

    /// The memory that it takes on top of `other`.
    pub fn bytes_beside(&self, other: Option<&Self>) -> usize {
        let is_shared =
            |index: usize, tile| other.and_then(|it| it.tiles.get(index)).is_some_and(|it| Arc::ptr_eq(it, tile));
        let own = self.tiles.iter().enumerate().filter(|&(index, tile)| !is_shared(index, tile));
        size_of_val(&self.tiles[..]) + own.map(|(_, tile)| tile.len()).sum::<usize>()
    }
}

/// For each tile, where its rows are among the whole picture's bytes.
fn cut(width: u16, height: u16) -> impl Iterator<Item = impl ExactSizeIterator<Item = Range<usize>>> {
    let (width, height) = (usize::from(width), usize::from(height));
    let corners = (0..height).step_by(SIDE).flat_map(move |top| (0..width).step_by(SIDE).map(move |left| (left, top)));
    corners.map(move |(left, top)| {
        let at = move |x: usize, y: usize| (y * width + x) * BYTES_PER_PIXEL;
        (top..(top + SIDE).min(height)).map(move |y| at(left, y)..at((left + SIDE).min(width), y))
    })
}
