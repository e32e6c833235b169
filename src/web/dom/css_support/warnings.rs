//! Reports each unimplemented CSS feature the first time that the page uses it.

use std::cell::{Cell, OnceCell, RefCell};
use std::hash::BuildHasher;
use std::sync::Arc;

use blitz_dom::ns;
use blitz_traits::net::NetProvider;
use rustc_hash::{FxBuildHasher, FxHashSet};
use url::Url;

use super::conditions::correct_supports_rules;
use super::features::{find_declaration_feature, find_selector_features};
use super::scanner::scan_css;
use super::style_sheet_tap::{LoadedStyleSheets, TappedProvider};
use crate::web::dom::{Dom, NodeId};

/// `::-webkit-` names are arbitrary, so the number of features has no other bound.
const MAX_REPORTED_FEATURES: usize = 1000;

/// Where a feature is used. Each `offset` counts the bytes of `css`.
pub enum CssLocation<'a> {
    /// In a `style` element or attribute.
    Markup { css: &'a str, offset: usize },
    /// In the style sheet at `url`.
    File { url: &'a Url, css: &'a str, offset: usize },
    /// In an argument of the running script's call.
    Script,
}

type Reporter = Box<dyn Fn(&str, CssLocation)>;

#[derive(Default)]
pub struct CssWarnings {
    reporter: OnceCell<Reporter>,
    reported_features: RefCell<FxHashSet<String>>,
    /// Blitz's count of style sheet changes at the last check.
    checked_generation: Cell<u64>,
    /// Hashes of the text of the `style` elements at the last check.
    checked_sheets: RefCell<FxHashSet<u64>>,
    loaded_sheets: LoadedStyleSheets,
}

impl CssWarnings {
    /// Wraps `inner`, so that the style sheets which it loads are checked.
    pub fn tap_provider(&self, inner: Arc<dyn NetProvider>) -> Arc<dyn NetProvider> {
        Arc::new(TappedProvider { inner, loaded: self.loaded_sheets.clone() })
    }
}

impl Dom {
    /// `reporter` gets the name of each feature once. It must not use the document.
    pub fn set_css_reporter(&self, reporter: impl Fn(&str, CssLocation) + 'static) {
        self.css_warnings.reporter.get_or_init(|| Box::new(reporter));
    }

    pub fn report_css_feature(&self, feature: &str, location: CssLocation) {
        let mut reported = self.css_warnings.reported_features.borrow_mut();
        if reported.len() < MAX_REPORTED_FEATURES
            && reported.insert(feature.into())
            && let Some(reporter) = self.css_warnings.reporter.get()
        {
            reporter(feature, location);
        }
    }

    fn is_svg_element(&self, element: NodeId) -> bool {
        self.node(element).element_data().is_some_and(|data| data.name.ns == ns!(svg))
    }

    /// Checks a declaration that a script sets on `element`. `property` is in lower case.
    pub fn check_css_declaration(&self, element: NodeId, property: &str, value: &str) {
        if let Some(feature) = find_declaration_feature(property, value, self.is_svg_element(element)) {
            self.report_css_feature(&feature, CssLocation::Script);
        }
    }

    /// Checks a selector that a script queries.
    pub(in crate::web::dom) fn check_css_selector(&self, selector: &str) {
        if selector.contains(':') {
            for feature in find_selector_features(selector).into_iter().flatten() {
                self.report_css_feature(&feature, CssLocation::Script);
            }
        }
    }

    /// Checks `css`, the text of `element` or the value of its `style` attribute.
    pub fn check_css_markup(&self, element: NodeId, css: &str) {
        for found in scan_css(css, self.is_svg_element(element)) {
            self.report_css_feature(&found.feature, CssLocation::Markup { css, offset: found.offset });
        }
    }

    /// Checks the style sheets that have changed or loaded, and corrects `@supports` rules. Call before styling.
    pub(in crate::web::dom) fn check_style_sheets(&self) {
        let blitz = self.blitz();
        let generation = blitz.stylesheet_generation();
        let loaded_sheets = std::mem::take(&mut *self.css_warnings.loaded_sheets.lock());
        if self.css_warnings.checked_generation.replace(generation) == generation && loaded_sheets.is_empty() {
            return;
        }
        for (url, css) in &loaded_sheets {
            for found in scan_css(css, false) {
                self.report_css_feature(&found.feature, CssLocation::File { url, css, offset: found.offset });
            }
        }
        correct_supports_rules(&blitz);
        let checked_before = self.css_warnings.checked_sheets.take();
        for owner in blitz.stylesheet_owner_nodes() {
            let css = self.text_content(owner);
            let hash = FxBuildHasher.hash_one(&css);
            if !checked_before.contains(&hash) {
                self.check_css_markup(owner, &css);
            }
            self.css_warnings.checked_sheets.borrow_mut().insert(hash);
        }
    }
}
