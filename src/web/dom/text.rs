//! Shapes a line of text with the page's fonts, for drawing outside the document.

use std::rc::Rc;
use std::sync::Arc;

use parley::{FontContext, FontFamily, FontStyle, FontWeight, LayoutContext, StyleProperty};
use quick_cache::unsync::Cache;
use style::properties::{Importance, PropertyDeclarationBlock, PropertyId, SourcePropertyDeclaration};

use super::Dom;
use crate::canvas::{ShapedLines, ShapedText};

const MAX_FONTS_KEPT: usize = 256;

#[derive(Clone, Debug)]
pub struct Font {
    /// As CSS would write it.
    pub shorthand: Rc<str>,
    pub families: String,
    pub size: f32,
    pub weight: f32,
    pub italic: bool,
}

impl Default for Font {
    fn default() -> Self {
        Self {
            shorthand: "10px sans-serif".into(),
            families: "sans-serif".into(),
            size: 10.0,
            weight: 400.0,
            italic: false,
        }
    }
}

pub(super) struct Shaping {
    fonts: FontContext,
    layouts: LayoutContext,
    parsed: Cache<String, Rc<Font>>,
    /// By the font's shorthand. A font that arrives outdates them.
    pub lines: ShapedLines<Rc<str>>,
}

impl Shaping {
    pub fn new(fonts: FontContext) -> Self {
        Self { fonts, layouts: LayoutContext::new(), parsed: Cache::new(MAX_FONTS_KEPT), lines: ShapedLines::default() }
    }
}

impl Dom {
    /// One longhand of a declaration as CSS would write it, or nothing if the declaration is not valid.
    pub fn normalise(&self, property: &str, value: &str, wanted: &str) -> Option<String> {
        let [property, wanted] = [property, wanted].map(|name| PropertyId::parse_enabled_for_all_content(name).ok());
        let (mut parsed, mut block) = (SourcePropertyDeclaration::default(), PropertyDeclarationBlock::new());
        self.parse_declaration(&mut parsed, &property?, value)
            .then(|| block.extend(parsed.drain(), Importance::Normal))?;
        let mut text = String::new();
        block.property_value_to_css(&wanted?, &mut text).ok().map(|()| text)
    }

    pub fn font(&self, shorthand: &str) -> Option<Rc<Font>> {
        let known = self.shaping.borrow_mut().parsed.get(shorthand).cloned();
        known.or_else(|| {
            let font = Rc::new(self.parse_font(shorthand)?);
            self.shaping.borrow_mut().parsed.insert(shorthand.into(), font.clone());
            Some(font)
        })
    }

    fn parse_font(&self, shorthand: &str) -> Option<Font> {
        let part = |name| self.normalise("font", shorthand, name);
        let size = part("font-size")?;
        let units = [("px", 1.0), ("pt", 4.0 / 3.0), ("rem", 16.0), ("em", 10.0), ("%", 0.1)];
        let size = units
            .into_iter()
            .find_map(|(unit, pixels)| Some(size.strip_suffix(unit)?.parse::<f32>().ok()? * pixels))?;
        let weight = part("font-weight")?;
        let weight = weight.parse().unwrap_or(if weight.starts_with("bold") { 700.0 } else { 400.0 });
        Some(Font {
            shorthand: part("font")?.into(),
            families: part("font-family")?,
            size,
            weight,
            italic: part("font-style")? != "normal",
        })
    }

    pub fn shape_text(&self, font: &Font, text: &str) -> Arc<ShapedText> {
        let Shaping { fonts, layouts, lines, .. } = &mut *self.shaping.borrow_mut();
        lines.get(font.shorthand.clone(), text.replace(|c: char| c.is_ascii_whitespace(), " "), |text| {
            let mut builder = layouts.ranged_builder(fonts, text, 1.0, false);
            builder.push_default(StyleProperty::FontFamily(FontFamily::Source(
                format!("{}, serif", font.families).into(),
            )));
            builder.push_default(StyleProperty::FontSize(font.size));
            builder.push_default(StyleProperty::FontWeight(FontWeight::new(font.weight)));
            builder.push_default(StyleProperty::FontStyle(if font.italic {
                FontStyle::Italic
            } else {
                FontStyle::Normal
            }));
            builder.build(text)
        })
    }
}
