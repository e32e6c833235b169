//! A line of text, as glyphs.

use std::cell::RefCell;
use std::hash::Hash;
use std::sync::Arc;

use fontique::Blob;
use kurbo::Vec2;
use parley::{FontContext, FontFamily, FontWeight, Layout, LayoutContext, PositionedLayoutItem, StyleProperty};
use quick_cache::unsync::Cache;

use super::command::{GlyphRun, ShapedText};
use crate::fonts;

const MAX_LINES_KEPT: usize = 4096;
/// In bytes.
const LONGEST_LINE_KEPT: usize = 256;

thread_local! {
    /// By family, size and weight.
    static LINES: RefCell<ShapedLines<(&'static str, u64, u32)>> = RefCell::default();
    /// Finding the system's fonts is slow, and a page has a thread to itself.
    static CONTEXTS: RefCell<(FontContext, LayoutContext)> = RefCell::new((with_bundled_fonts(), LayoutContext::new()));
}

fn with_bundled_fonts() -> FontContext {
    let mut context = FontContext::new();
    for font in [fonts::SANS, fonts::SANS_BOLD, fonts::MONO] {
        context.collection.register_fonts(Blob::new(Arc::new(font)), None);
    }
    context
}

/// A line of text and how it looks. A string is one too, 16 pixels high.
///
/// The fonts are bundled, so it looks the same everywhere. Scripts that they lack come from the system's.
#[derive(Clone, Debug, PartialEq)]
pub struct Text {
    text: String,
    size: f64,
    family: &'static str,
    weight: f32,
    /// How much of its width lies left of the point that it is drawn at.
    across: f64,
}

impl Text {
    /// `size` is that of the font, in pixels.
    pub fn new(text: impl ToString, size: f64) -> Self {
        Self { text: text.to_string(), size, family: "Inter", weight: 400.0, across: 0.0 }
    }

    /// The same, heavier.
    pub fn bold(self) -> Self {
        Self { weight: 600.0, ..self }
    }

    /// The same, with every character as wide as the next.
    pub fn monospace(self) -> Self {
        Self { family: "JetBrains Mono", ..self }
    }

    /// The same, with its middle at the point that it is drawn at.
    pub fn centered(self) -> Self {
        Self { across: 0.5, ..self }
    }

    /// The same, with its end at the point that it is drawn at.
    pub fn right_aligned(self) -> Self {
        Self { across: 1.0, ..self }
    }

    /// Its width in pixels, like `measureText`.
    pub fn width(&self) -> f64 {
        self.shaped().0.width
    }

    /// With the way from the point that it is drawn at to its start.
    pub(super) fn shaped(&self) -> (Arc<ShapedText>, Vec2) {
        let text = self.text.replace(char::is_control, " ");
        let lay_out = |text: &str| {
            CONTEXTS.with_borrow_mut(|(fonts, layouts)| {
                let mut builder = layouts.ranged_builder(fonts, text, 1.0, false);
                builder.push_default(StyleProperty::FontFamily(FontFamily::Source(self.family.into())));
                builder.push_default(StyleProperty::FontSize(self.size.clamp(0.0, 10_000.0).max(0.01) as f32));
                builder.push_default(StyleProperty::FontWeight(FontWeight::new(self.weight)));
                builder.build(text)
            })
        };
        let shaped = LINES.with_borrow_mut(|lines| {
            lines.get((self.family, self.size.to_bits(), self.weight.to_bits()), text, lay_out)
        });
        let offset = Vec2::new(-self.across * shaped.width, 0.0);
        (shaped, offset)
    }
}

impl<S: AsRef<str>> From<S> for Text {
    fn from(text: S) -> Self {
        Self::new(text.as_ref(), 16.0)
    }
}

/// Lines that have been shaped, by whatever decides their glyphs. Most are drawn again in each frame.
pub struct ShapedLines<K>(Cache<(K, String), Arc<ShapedText>>);

impl<K: Eq + Hash> Default for ShapedLines<K> {
    fn default() -> Self {
        Self(Cache::new(MAX_LINES_KEPT))
    }
}

impl<K: Eq + Hash> ShapedLines<K> {
    pub fn get(&mut self, font: K, text: String, lay_out: impl FnOnce(&str) -> Layout<[u8; 4]>) -> Arc<ShapedText> {
        let key = (font, text);
        self.0.get(&key).cloned().unwrap_or_else(|| {
            let shaped = Arc::new(ShapedText::of(lay_out(&key.1)));
            if key.1.len() <= LONGEST_LINE_KEPT {
                self.0.insert(key, shaped.clone());
            }
            shaped
        })
    }
}

impl ShapedText {
    fn of(mut layout: Layout<[u8; 4]>) -> Self {
        layout.break_all_lines(None);
        let mut shaped = Self { width: layout.full_width().into(), ..Default::default() };
        for item in layout.lines().flat_map(|line| line.items()) {
            let PositionedLayoutItem::GlyphRun(glyphs) = item else { continue };
            let (run, baseline) = (glyphs.run(), glyphs.baseline());
            shaped.ascent = shaped.ascent.max(run.font_metrics().ascent.into());
            shaped.descent = shaped.descent.max(run.font_metrics().descent.into());
            shaped.runs.push(GlyphRun {
                font: run.font().clone(),
                size: run.font_size(),
                coords: run.normalized_coords().iter().map(|coord| coord.to_bits()).collect(),
                glyphs: glyphs
                    .positioned_glyphs()
                    .map(|it| vello_cpu::Glyph { id: it.id, x: it.x, y: it.y - baseline })
                    .collect(),
            });
        }
        shaped
    }
}
