//! What a CSS animation or transition will do, read from the style sheets since Blitz keeps its own
//! record private.

use style::context::QuirksMode;
use style::properties::animated_properties::AnimationValue;
use style::properties::{
    PropertyDeclaration, PropertyDeclarationBlock, PropertyDeclarationId, PropertyId, SourcePropertyDeclaration,
};
use style::rule_tree::CascadeOrigin;
use style::stylesheets::{CssRule, CustomMediaMap, StylesheetInDocument};
use style::values::computed::{Context, ToComputedValue};
use style_traits::ToCss;

use super::{Dom, NodeId};

/// Custom properties may name each other, or themselves.
const MAX_SUBSTITUTIONS: usize = 32;

/// An offset from 0 to 1, and the properties with their values there.
pub type KeyframeText = (f64, Vec<(String, String)>);

impl Dom {
    /// Those of the last `@keyframes` rule with this name.
    pub fn keyframes(&self, name: &str) -> Vec<KeyframeText> {
        let mut blitz = self.blitz.borrow_mut();
        let (sheets, lock): (Vec<_>, _) = (blitz.author_stylesheets().cloned().collect(), blitz.guard().clone());
        let (guard, device, custom_media) = (lock.read(), blitz.stylist_device(), CustomMediaMap::default());
        let rules =
            sheets.iter().flat_map(|sheet| sheet.contents(&guard).effective_rules(device, &custom_media, &guard));
        let named = rules.filter_map(|rule| match rule {
            CssRule::Keyframes(rule) => Some(rule.read_with(&guard)).filter(|rule| &**rule.name.as_atom() == name),
            _ => None,
        });
        let mut found = Vec::new();
        for keyframe in named.last().iter().flat_map(|rule| &rule.keyframes).map(|it| it.read_with(&guard)) {
            let values: Vec<_> = keyframe.block.read_with(&guard).declarations().iter().map(as_text).collect();
            let offsets = keyframe.selector.to_css_string();
            let offsets = offsets.split(',').filter_map(|it| it.trim().strip_suffix('%')?.parse::<f64>().ok());
            found.extend(offsets.map(|percent| (percent / 100.0, values.clone())));
        }
        found.sort_by(|a, b| a.0.total_cmp(&b.0));
        found
    }

    /// What the element's style would give a property if nothing were animating it.
    pub fn value_beneath_animations(&self, element: NodeId, property: &str) -> Option<String> {
        let blitz = self.blitz();
        let (guard, style) = (blitz.guard().read(), blitz.get_node(element)?.primary_styles()?);
        let is_animated = |origin| matches!(origin, CascadeOrigin::Animations | CascadeOrigin::Transitions);
        let rules = style.rules().self_and_ancestors().filter(|rule| !is_animated(rule.cascade_level().origin()));
        let blocks = rules.filter_map(|rule| rule.style_source()).map(|source| source.read(&guard));
        let mut declarations = blocks.flat_map(|block: &PropertyDeclarationBlock| block.declarations().iter().rev());
        let initial = if property == "opacity" { "1" } else { "none" };
        Some(declarations.find(|it| it.id().name() == property).map_or(initial.into(), |it| as_text(it).1))
    }

    /// A property's computed value, with a transform's functions kept as they are.
    pub fn present_value(&self, element: NodeId, property: &str) -> Option<String> {
        let id = PropertyId::parse_enabled_for_all_content(property).ok()?.longhand_id()?;
        let value = AnimationValue::from_computed_values(
            PropertyDeclarationId::Longhand(id),
            &*self.node(element).primary_styles()?,
        )?;
        Some(as_text(&value.uncompute()).1)
    }

    /// Gives nothing for a property that a compositor cannot animate.
    pub fn composited_value(&self, element: NodeId, property: &str, value: &str) -> Option<AnimationValue> {
        let (mut parsed, id) =
            (SourcePropertyDeclaration::default(), PropertyId::parse_enabled_for_all_content(property).ok()?);
        self.parse_declaration(&mut parsed, &id, &self.with_variables_filled_in(element, value)?).then_some(())?;
        let mut blitz = self.blitz.borrow_mut();
        Context::for_media_query_evaluation(blitz.stylist_device(), QuirksMode::NoQuirks, |context| {
            Some(match parsed.declarations.first()? {
                PropertyDeclaration::Transform(value) => AnimationValue::Transform(value.to_computed_value(context)),
                PropertyDeclaration::Translate(value) => AnimationValue::Translate(*value.to_computed_value(context)),
                PropertyDeclaration::Rotate(value) => AnimationValue::Rotate(*value.to_computed_value(context)),
                PropertyDeclaration::Scale(value) => AnimationValue::Scale(*value.to_computed_value(context)),
                PropertyDeclaration::Opacity(value) => AnimationValue::Opacity(value.to_computed_value(context)),
                _ => return None,
            })
        })
    }

    /// Also turns `em` into pixels, since the value is then computed with no element at hand.
    fn with_variables_filled_in(&self, element: NodeId, value: &str) -> Option<String> {
        let (blitz, mut value) = (self.blitz(), value.to_owned());
        for _ in 0..MAX_SUBSTITUTIONS {
            let Some(start) = value.rfind("var(") else {
                let style = blitz.get_node(element)?.primary_styles().map(|style| style.clone());
                let style = style.or_else(|| blitz.resolve_undisplayed_style(element))?;
                let font_size = style.get_font().font_size.computed_size().px();
                let parts = value.split_inclusive([' ', ',', '(', ')']).map(|part| {
                    let (word, end) = part.split_at(part.trim_end_matches([' ', ',', '(', ')']).len());
                    let ems = word.strip_suffix("em").and_then(|number| number.parse::<f32>().ok());
                    ems.map_or(part.into(), |ems| format!("{}px{end}", ems * font_size))
                });
                return Some(parts.collect());
            };
            let end = start + value[start..].find(')')?;
            let (name, fallback) = value[start + 4..end].split_once(',').unwrap_or((&value[start + 4..end], ""));
            let own = Some(blitz.resolved_style_value(element, name.trim())).filter(|own| !own.is_empty());
            value.replace_range(start..=end, &own.unwrap_or(fallback.into()));
        }
        None
    }
}

fn as_text(declaration: &PropertyDeclaration) -> (String, String) {
    let mut value = String::new();
    declaration.to_css(&mut value).ok();
    (declaration.id().name().into(), value)
}
