//! `CSS.supports` and `@supports`. Stylo alone would answer true for everything that it parses.
//!
//! <https://drafts.csswg.org/css-conditional-3/#at-supports>

use blitz_dom::BaseDocument;
use cssparser::Parser;
use style::servo_arc::Arc;
use style::shared_lock::{Locked, SharedRwLock};
use style::stylesheets::supports_rule::{SupportsCondition, parse_condition_or_declaration};
use style::stylesheets::{CssRule, CssRules, StylesheetInDocument, SupportsRule};
use style_traits::ToCss;

use super::features::{find_at_rule_feature, find_selector_features, supports_declaration};
use crate::web::dom::css_parsing::create_parser_context;

fn evaluate_condition(condition: &SupportsCondition) -> bool {
    let is_parsed = || condition.eval(&create_parser_context());
    match condition {
        SupportsCondition::Not(inner) => !evaluate_condition(inner),
        SupportsCondition::Parenthesized(inner) => evaluate_condition(inner),
        SupportsCondition::And(all) => all.iter().all(evaluate_condition),
        SupportsCondition::Or(all) => all.iter().any(evaluate_condition),
        SupportsCondition::Declaration(declaration) => {
            declaration.0.split_once(':').is_some_and(|(property, value)| supports_declaration(property.trim(), value))
        }
        SupportsCondition::Selector(selector) => {
            find_selector_features(&selector.0).is_some_and(|features| features.is_empty()) && is_parsed()
        }
        SupportsCondition::AtRule(keyword) => {
            find_at_rule_feature(keyword.to_css_string().trim_start_matches('@')).is_none() && is_parsed()
        }
        _ => is_parsed(),
    }
}

/// `text` is a condition or a declaration.
pub fn supports_condition(text: &str) -> bool {
    Parser::new(text)
        .parse_entirely(parse_condition_or_declaration)
        .is_ok_and(|condition| evaluate_condition(&condition))
}

/// Evaluates the `@supports` rules again. Call before the style system first reads a new style sheet.
pub(super) fn correct_supports_rules(blitz: &BaseDocument) {
    for sheet in blitz.author_stylesheets() {
        let rules = sheet.contents(&blitz.guard().read()).rules.clone();
        correct_rule_list(&rules, blitz.guard());
    }
}

fn correct_rule_list(list: &Locked<CssRules>, lock: &SharedRwLock) {
    for rule in &mut list.write_with(&mut lock.write()).0 {
        if let CssRule::Supports(supports) = rule
            && evaluate_condition(&supports.condition) != supports.enabled
        {
            *supports = Arc::new(SupportsRule {
                condition: supports.condition.clone(),
                rules: supports.rules.clone(),
                enabled: !supports.enabled,
                source_location: supports.source_location,
            });
        }
    }
    let guard = lock.read();
    let get_nested_list = |rule: &CssRule| match rule {
        CssRule::Style(rule) => rule.read_with(&guard).rules.clone(),
        CssRule::Media(rule) => Some(rule.rules.clone()),
        CssRule::Supports(rule) => Some(rule.rules.clone()),
        CssRule::LayerBlock(rule) => Some(rule.rules.clone()),
        CssRule::Import(rule) => Some(rule.read_with(&guard).stylesheet.as_sheet()?.contents(&guard).rules.clone()),
        _ => None,
    };
    let nested_lists: Vec<_> = list.read_with(&guard).0.iter().filter_map(get_nested_list).collect();
    drop(guard);
    for nested in nested_lists {
        correct_rule_list(&nested, lock);
    }
}
