//! Writes discs, upright boxes and masks straight into the pixels, far faster than a general rasteriser can.

use std::ops::Range;

use peniko::Color;
use vello_cpu::Pixmap;

/// Beyond this a disc is mostly inside, which the general rasteriser fills faster.
pub const MAX_RADIUS: f32 = 32.0;

/// How much of each pixel something covers, in rows.
#[derive(Default)]
pub struct Mask {
    /// From the pixel that it is drawn at.
    pub corner: [i32; 2],
    pub width: u16,
    pub coverage: Vec<u8>,
}

impl Mask {
    pub fn height(&self) -> u16 {
        self.rows().len() as u16
    }

    fn rows(&self) -> std::slice::ChunksExact<'_, u8> {
        self.coverage.chunks_exact(self.width.max(1).into())
    }

    /// Without its empty margins. Gives nothing if one is missing, since it may have been cut off there.
    pub fn trimmed(&self) -> Option<Self> {
        let (width, height) = (usize::from(self.width), usize::from(self.height()));
        let covered = || {
            self.coverage.iter().enumerate().filter(|(_, value)| **value > 0).map(|(at, _)| [at % width, at / width])
        };
        let span = |axis: usize| Some(covered().map(|at| at[axis]).min()?..covered().map(|at| at[axis]).max()? + 1);
        let Some((columns, rows)) = span(0).zip(span(1)) else { return Some(Self::default()) };
        (columns.start > 0 && rows.start > 0 && columns.end < width && rows.end < height).then(|| Self {
            corner: [self.corner[0] + columns.start as i32, self.corner[1] + rows.start as i32],
            width: columns.len() as u16,
            coverage: self
                .rows()
                .take(rows.end)
                .skip(rows.start)
                .flat_map(|row| &row[columns.clone()])
                .copied()
                .collect(),
        })
    }
}

/// Blends a premultiplied colour over a pixel, two channels at a time. `coverage` is out of 256.
#[inline]
fn blend(pixel: &mut u32, color: u32, coverage: u32) {
    const PAIRS: u32 = 0x00ff_00ff;
    let scale = |value: u32, by: u32| {
        let (low, high) = ((value & PAIRS) * by + 0x0080_0080, (value >> 8 & PAIRS) * by + 0x0080_0080);
        (low >> 8 & PAIRS) | (high & !PAIRS)
    };
    let source = scale(color, coverage);
    let alpha = u32::from(source.to_ne_bytes()[3]);
    *pixel = source.wrapping_add(scale(*pixel, 256 - alpha - (alpha >> 7)));
}

fn packed(color: Color) -> u32 {
    u32::from_ne_bytes(color.premultiply().to_rgba8().to_u8_array())
}

/// The pixels that a span touches.
#[inline]
fn touched(from: f32, to: f32, limit: u16) -> Range<usize> {
    (from as usize).min(limit.into())..((to + 0.999) as usize).min(limit.into())
}

#[inline]
fn shade(pixels: &mut Pixmap, [x0, y0, x1, y1]: [f32; 4], color: Color, coverage: impl Fn(f32, f32) -> f32) {
    let (columns, rows) = (touched(x0, x1, pixels.width()), touched(y0, y1, pixels.height()));
    let (width, color) = (usize::from(pixels.width()), packed(color));
    let data: &mut [[u8; 4]] = bytemuck::cast_slice_mut(pixels.data_as_u8_slice_mut());
    for y in rows.filter(|_| !columns.is_empty()) {
        for (pixel, x) in data[y * width..][columns.clone()].iter_mut().zip(columns.start as i32..) {
            let mut value = u32::from_ne_bytes(*pixel);
            blend(&mut value, color, (coverage(x as f32, y as f32) * 256.0) as i32 as u32);
            *pixel = value.to_ne_bytes();
        }
    }
}

pub fn disc(pixels: &mut Pixmap, [x, y]: [f32; 2], radius: f32, color: Color) {
    // A disc smaller than a pixel cannot cover more than its own area.
    let most = (radius * radius * std::f32::consts::PI).min(1.0);
    shade(pixels, [x - radius, y - radius, x + radius, y + radius], color, |column, row| {
        let (dx, dy) = (column + 0.5 - x, row + 0.5 - y);
        (radius + 0.5 - (dx * dx + dy * dy).sqrt()).clamp(0.0, most)
    });
}

pub fn upright_box(pixels: &mut Pixmap, edges @ [x0, y0, x1, y1]: [f32; 4], color: Color) {
    let overlap = |pixel: f32, from: f32, to: f32| (to.min(pixel + 1.0) - from.max(pixel)).max(0.0);
    shade(pixels, edges, color, |column, row| overlap(column, x0, x1) * overlap(row, y0, y1));
}

pub fn mask(pixels: &mut Pixmap, mask: &Mask, [x, y]: [i32; 2], color: Color) {
    let ([left, top], color) = ([x + mask.corner[0], y + mask.corner[1]], packed(color));
    let (width, [skipped_x, skipped_y]) = (usize::from(pixels.width()), [left, top].map(|at| (-at).max(0) as usize));
    let data: &mut [[u8; 4]] = bytemuck::cast_slice_mut(pixels.data_as_u8_slice_mut());
    for (row, coverage) in
        data.chunks_exact_mut(width.max(1)).skip(top.max(0) as usize).zip(mask.rows().skip(skipped_y))
    {
        let Some((row, coverage)) = row.get_mut(left.max(0) as usize..).zip(coverage.get(skipped_x..)) else { return };
        for (pixel, &coverage) in row.iter_mut().zip(coverage) {
            let mut value = u32::from_ne_bytes(*pixel);
            blend(&mut value, color, u32::from(coverage) + u32::from(coverage >> 7));
            *pixel = value.to_ne_bytes();
        }
    }
}

pub fn replace(pixels: &mut Pixmap, edges: [u16; 4], with: Option<(&Pixmap, [i32; 2])>) {
    let ([x0, y0, x1, y1], width) = (edges.map(usize::from), usize::from(pixels.width()));
    for y in y0..y1 {
        let row = &mut pixels.data_mut()[y * width..][x0..x1];
        match with {
            Some((source, [dx, dy])) => {
                let start = (y as i32 - dy) as usize * usize::from(source.width()) + (x0 as i32 - dx) as usize;
                row.copy_from_slice(&source.data()[start..][..row.len()]);
            }
            None => bytemuck::fill_zeroes(row),
        }
    }
}
