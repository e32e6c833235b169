//! Glyphs and shadows are slow to rasterise and come again and again, so each is kept as a mask. Masks are placed to a
//! quarter of a pixel, and baselines on whole pixels, as in a browser.

use std::cell::RefCell;
use std::sync::Arc;

use kurbo::{Affine, Circle, Point, Rect, Vec2};
use peniko::Color;
use quick_cache::Weighter;
use quick_cache::unsync::Cache;
use vello_cpu::{Glyph, Pixmap, Resources};

use super::command::{Drawing, Geometry, Glow, GlyphRun, Shadow, ShapedText, Style};
use super::direct::Mask;
use super::general::Batch;

/// In pixels. Larger text has few glyphs, and is left to the general rasteriser.
pub const MAX_FONT_SIZE: f32 = 48.0;
pub const MAX_BLUR: f64 = 64.0;
const MAX_BYTES: u64 = 16 << 20;
/// A glyph that has colours of its own shows by having another than this.
const INK: Color = Color::from_rgb8(255, 0, 0);

/// Within a pixel, in quarters.
pub type Phase = [u8; 2];

#[derive(PartialEq, Eq, Hash)]
enum Key {
    Glyph { font: (u64, u32), coords: Arc<[i16]>, size: u32, id: u32, phase: Phase },
    Glow { quarters: [u32; 2], is_round: bool, blur: u32, phase: Phase },
}

/// There is none for a glyph that has colours of its own, or reaches too far.
type Kept = Option<Arc<Mask>>;

#[derive(Clone)]
struct ByBytes;

impl Weighter<Key, Kept> for ByBytes {
    fn weight(&self, _: &Key, mask: &Kept) -> u64 {
        (size_of::<(Key, Mask)>() + mask.as_ref().map_or(0, |mask| mask.coverage.len())) as u64
    }
}

thread_local! {
static MASKS: RefCell<Cache<Key, Kept, ByBytes>> = RefCell::new(Cache::with_weighter(MAX_BYTES, ByBytes));
}

fn kept(key: Key, make: impl FnOnce() -> Option<Mask>) -> Kept {
    MASKS.with_borrow_mut(|masks| {
        masks.get(&key).cloned().unwrap_or_else(|| {
            let mask = make().map(Arc::new);
            masks.insert(key, mask.clone());
            mask
        })
    })
}

/// The pixel that a point is in, and where in it.
pub fn place(point: [f32; 2]) -> ([i32; 2], Phase) {
    let quarters = point.map(|at| (at.clamp(-1e8, 1e8) * 4.0).round() as i32);
    (quarters.map(|at| at >> 2), quarters.map(|at| (at & 3) as u8))
}

pub fn offset_of([x, y]: Phase) -> Vec2 {
    Vec2::new(x.into(), y.into()) / 4.0
}

/// Each glyph's mask, with where it goes.
pub fn of_text(text: &ShapedText, [x, y]: [f32; 2], scale: f32) -> Option<Vec<(Arc<Mask>, [i32; 2])>> {
    let of_glyph = |(run, glyph): (&GlyphRun, &Glyph)| {
        let ((at, phase), size, id) =
            (place([x + glyph.x * scale, (y + glyph.y * scale).round()]), run.size * scale, glyph.id);
        let (font, coords) = ((run.font.data.id(), run.font.index), run.coords.clone());
        let make = || {
            let alone = GlyphRun { size, glyphs: vec![Glyph { id, x: 0.0, y: 0.0 }], ..run.clone() };
            let text = Geometry::Text(Arc::new(ShapedText { runs: vec![alone], ..Default::default() }));
            let em = size.ceil() as u16 + 1;
            let mask = rasterise(text, Style::solid(INK), [4 * em; 2], [em, 5 * em / 2], phase)?;
            mask.trimmed()
        };
        Some((kept(Key::Glyph { font, coords, size: size.to_bits(), id, phase }, make)?, at))
    };
    text.runs.iter().flat_map(|run| run.glyphs.iter().map(move |glyph| (run, glyph))).map(of_glyph).collect()
}

pub fn of_glow(Glow { corner, size, is_round, blur }: Glow) -> (Arc<Mask>, [i32; 2]) {
    let ((at, phase), quarters) = (place(corner), size.map(|side| (side * 4.0).round() as u32));
    let make = || {
        let [width, height] = quarters.map(|side| f64::from(side) / 4.0);
        // The blur reaches three deviations, and is two.
        let margin = (blur * 1.5).ceil() as u16 + 2;
        let sides = [width, height].map(|side| side.ceil() as u16 + 2 * margin);
        // The shape itself is kept out of the picture, above it.
        let offset = Vec2::new(0.0, sides[1].into());
        let bounds = Rect::from_origin_size(Point::ZERO - offset, (width, height));
        let shape =
            if is_round { Geometry::Circle(Circle::new(bounds.center(), width / 2.0)) } else { Geometry::Rect(bounds) };
        let shadow = Some(Shadow { color: INK, blur: blur.into(), offset });
        rasterise(shape, Style { shadow, ..Style::solid(INK) }, sides, [margin; 2], phase)
    };
    (kept(Key::Glow { quarters, is_round, blur: blur.to_bits(), phase }, make).unwrap_or_default(), at)
}

fn rasterise(
    geometry: Geometry,
    style: Style,
    [width, height]: [u16; 2],
    origin: [u16; 2],
    phase: Phase,
) -> Option<Mask> {
    let (mut pixels, mut resources) = (Pixmap::new(width, height), Resources::new());
    let transform = Affine::translate(Vec2::new(origin[0].into(), origin[1].into()) + offset_of(phase));
    let mut batch = Batch::new(&pixels, false);
    batch.draw(&Drawing { geometry, transform, stroke: None, style }, &mut resources);
    batch.finish(&mut pixels, &mut resources);
    let coverage = pixels.data().iter().map(|it| (it.r.abs_diff(it.a) < 3 && it.g == 0 && it.b == 0).then_some(it.a));
    Some(Mask { corner: origin.map(|at| -i32::from(at)), width, coverage: coverage.collect::<Option<_>>()? })
}
