//! An element's inline style. Scripts change it many times a frame, so changes go straight into the
//! parsed declarations, and the `style` attribute's text is rebuilt only when someone reads it.

use std::cell::RefCell;
use std::sync::atomic::Ordering;

use blitz_dom::RestyleHint;
use rustc_hash::FxHashSet;
use style::context::QuirksMode;
use style::properties::{
    Importance, NonCustomPropertyId, PropertyDeclarationBlock, PropertyId, SourcePropertyDeclaration,
    SourcePropertyDeclarationUpdate, parse_one_declaration_into,
};
use style::servo_arc::Arc;
use style::stylesheets::{CssRuleType, Origin, UrlExtraData};
use style_traits::ParsingMode;
use url::Url;

use super::{Dom, Mutation, NodeId, attribute_name};

pub(super) struct InlineStyles {
    pub base: UrlExtraData,
    stale: RefCell<FxHashSet<NodeId>>,
}

impl InlineStyles {
    pub fn new(base: Url) -> Self {
        Self { base: base.into(), stale: RefCell::default() }
    }
}

/// Every property that the style system knows, with shorthands and aliases.
pub fn style_property_names() -> impl Iterator<Item = (&'static str, PropertyId)> {
    let named = |id: NonCustomPropertyId| Some((id.name(), PropertyId::parse_enabled_for_all_content(id.name()).ok()?));
    NonCustomPropertyId::iter().filter_map(named)
}

impl Dom {
    pub fn with_inline_style<R>(&self, element: NodeId, read: impl FnOnce(&PropertyDeclarationBlock) -> R) -> R {
        let (blitz, node) = (self.blitz(), self.node(element));
        match node.element_data().and_then(|element| element.style_attribute.as_ref()) {
            Some(block) => read(block.read_with(&blitz.guard().read())),
            None => read(&PropertyDeclarationBlock::new()),
        }
    }

    pub fn inline_style_value(&self, element: NodeId, property: &PropertyId) -> String {
        let mut value = String::new();
        self.with_inline_style(element, |block| block.property_value_to_css(property, &mut value)).ok();
        value
    }

    pub fn inline_style_text(&self, element: NodeId) -> String {
        let mut text = String::new();
        self.with_inline_style(element, |block| block.to_css(&mut text)).ok();
        text
    }

    /// The empty value removes the property. One that is not valid is ignored, as in a browser.
    pub fn set_inline_style(&self, element: NodeId, property: &PropertyId, value: &str, importance: Importance) {
        if value.is_empty() {
            if let Some(first) = self.with_inline_style(element, |block| block.first_declaration_to_remove(property)) {
                self.edit_inline_style(element, |block| block.remove_property(property, first));
            }
            return;
        }
        let (mut parsed, mut update) =
            (SourcePropertyDeclaration::default(), SourcePropertyDeclarationUpdate::default());
        if self.parse_declaration(&mut parsed, property, value)
            && self.with_inline_style(element, |block| block.prepare_for_update(&parsed, importance, &mut update))
        {
            self.edit_inline_style(element, |block| block.update(parsed.drain(), importance, &mut update));
        }
    }

    pub(super) fn parse_declaration(
        &self,
        into: &mut SourcePropertyDeclaration,
        property: &PropertyId,
        value: &str,
    ) -> bool {
        let (base, mode, quirks) = (&self.inline_styles.base, ParsingMode::DEFAULT, QuirksMode::NoQuirks);
        parse_one_declaration_into(
            into,
            property.clone(),
            value,
            Origin::Author,
            base,
            None,
            mode,
            quirks,
            CssRuleType::Style,
        )
        .is_ok()
    }

    fn edit_inline_style(&self, element: NodeId, edit: impl FnOnce(&mut PropertyDeclarationBlock)) {
        let old = self.has_attribute_observer.get().then(|| self.attribute(element, "style"));
        let mut blitz = self.blitz.borrow_mut();
        let lock = blitz.guard().clone();
        let Some(node) = blitz.get_node_mut(element) else { return };
        let Some(data) = node.element_data_mut() else { return };
        if data.style_attribute.is_none() {
            data.attrs.set(attribute_name("style"), "");
        }
        let block = data.style_attribute.get_or_insert_with(|| Arc::new(lock.wrap(PropertyDeclarationBlock::new())));
        // Once computed styles share a block, it must not change under them.
        let shared = |block: &&PropertyDeclarationBlock| block.immutable.load(Ordering::Relaxed);
        let copy = Some(block.read_with(&lock.read())).filter(shared).cloned();
        if let Some(copy) = copy {
            *block = Arc::new(lock.wrap(copy));
        }
        edit(block.write_with(&mut lock.write()));
        node.set_restyle_hint(RestyleHint::RESTYLE_STYLE_ATTRIBUTE);
        let in_page = node.flags.is_in_document();
        drop(blitz);

        self.inline_styles.stale.borrow_mut().insert(element);
        match old {
            Some(old) => {
                self.changed(
                    element,
                    &Mutation::Attribute { element, name: &attribute_name("style"), old: old.as_deref() },
                );
            }
            None if in_page => self.invalidate(),
            None => {}
        }
    }

    pub(super) fn refresh_style_attribute(&self, element: NodeId) {
        if self.inline_styles.stale.borrow_mut().remove(&element) {
            let text = self.inline_style_text(element);
            if let Some(data) = self.blitz.borrow_mut().get_node_mut(element).and_then(|node| node.element_data_mut()) {
                data.attrs.set(attribute_name("style"), &text);
            }
        }
    }

    pub(super) fn refresh_style_attributes(&self) {
        let stale = self.inline_styles.stale.borrow().clone();
        stale.into_iter().for_each(|element| self.refresh_style_attribute(element));
    }

    pub(super) fn forget_freed_styles(&self) {
        self.inline_styles.stale.borrow_mut().retain(|&element| self.exists(element));
    }
}
