//! Parses CSS that belongs to no style sheet.

use std::sync::LazyLock;

use style::context::QuirksMode;
use style::parser::{Parse, ParserContext};
use style::stylesheets::{CssRuleType, Origin, UrlExtraData};
use style_traits::ParsingMode;
use url::Url;

pub(super) static BLANK_URL: LazyLock<UrlExtraData> =
    LazyLock::new(|| Url::parse("about:blank").expect("the URL is valid").into());

/// The context of a declaration in an author's style rule.
pub(super) fn create_parser_context() -> ParserContext<'static> {
    ParserContext::new(
        Origin::Author,
        &BLANK_URL,
        Some(CssRuleType::Style),
        ParsingMode::DEFAULT,
        QuirksMode::NoQuirks,
        Default::default(),
        None,
        None,
        Default::default(),
    )
}

/// Returns `None` unless all of `text` is a valid `T`.
pub fn parse_css_value<T: Parse>(text: &str) -> Option<T> {
    cssparser::Parser::new(text).parse_entirely(|input| T::parse(&create_parser_context(), input)).ok()
}
