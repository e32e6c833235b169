//! Finds the unimplemented features in CSS text. Stylo drops many of them while it parses, and keeps no positions
//! for declarations.

use cssparser::{Parser, Token};

use super::conditions::supports_condition;
use super::features::{
    find_at_rule_feature, find_declaration_feature, find_media_query_feature, find_selector_features,
};

/// The name of a feature, and the byte offset of the declaration or rule that uses it.
pub(super) struct FeatureUse {
    pub feature: String,
    pub offset: usize,
}

/// `css` is a style sheet or the value of a `style` attribute.
pub(super) fn scan_css(css: &str, is_svg_markup: bool) -> Vec<FeatureUse> {
    let mut uses = Vec::new();
    scan_block(&mut Parser::new(css), is_svg_markup, &mut uses);
    uses.sort_by_key(|feature_use| feature_use.offset);
    uses
}

/// Consumes a declaration or a rule's prelude. Returns its text, and whether a block follows.
fn consume_item<'i>(input: &mut Parser<'i>) -> (&'i str, bool) {
    let start = input.position();
    loop {
        let terminator = input.next().map(|token| match token {
            Token::CurlyBracketBlock => Some(true),
            Token::Semicolon => Some(false),
            _ => None,
        });
        let text = input.slice_from(start);
        match terminator {
            Ok(Some(has_block)) => return (&text[..text.len() - 1], has_block),
            Ok(None) => {}
            Err(_) => return (text, false),
        }
    }
}

fn scan_block(input: &mut Parser, is_svg_markup: bool, uses: &mut Vec<FeatureUse>) {
    // A later declaration of the same property replaces an earlier one, which is then a fallback for old browsers.
    let mut declaration_uses = Vec::<(String, FeatureUse)>::new();
    while !input.is_exhausted() {
        input.skip_whitespace();
        let offset = input.position().byte_index();
        let (text, has_block) = consume_item(input);
        if has_block {
            let (features, applies) = scan_prelude(text);
            uses.extend(features.into_iter().map(|feature| FeatureUse { feature, offset }));
            _ = input.parse_nested_block(|block| {
                if applies {
                    scan_block(block, is_svg_markup, uses);
                }
                Ok::<_, cssparser::ParseError<()>>(())
            });
        } else if let Some((property, value)) = text.split_once(':') {
            let property = property.trim().to_ascii_lowercase();
            declaration_uses.retain(|(earlier, _)| *earlier != property);
            if let Some(feature) = find_declaration_feature(&property, value, is_svg_markup) {
                declaration_uses.push((property, FeatureUse { feature, offset }));
            }
        }
    }
    uses.extend(declaration_uses.into_iter().map(|(_, feature_use)| feature_use));
}

/// Returns the unimplemented features in a rule's prelude, and whether the rule's block can apply to the page.
fn scan_prelude(prelude: &str) -> (Vec<String>, bool) {
    let mut input = Parser::new(prelude);
    let Ok(Token::AtKeyword(name)) = input.next().cloned() else {
        return find_selector_features(prelude).map_or((Vec::new(), false), |features| {
            let applies = features.is_empty() || prelude.contains(',');
            (features, applies)
        });
    };
    let condition = prelude[input.position().byte_index()..].trim();
    match name.to_ascii_lowercase().as_str() {
        "media" => (Vec::from_iter(find_media_query_feature(condition)), !condition.eq_ignore_ascii_case("print")),
        "supports" => (Vec::new(), supports_condition(condition)),
        "keyframes" | "-webkit-keyframes" | "layer" => (Vec::new(), true),
        name => (Vec::from_iter(find_at_rule_feature(name)), false),
    }
}
