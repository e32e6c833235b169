//! Blitz panics on a malformed URL in `<img src>`, `<link href>` or `@import`. While it mutates the tree, it sees
//! [`INVALID_URL`] in place of each, and so requests a URL that fails to load.

use blitz_dom::{BaseDocument, DocumentMutator, Node, NodeData, QualName, local_name};
use cssparser::{Parser, Token};
use url::Url;

use super::{Dom, NodeId, attribute_name};

/// CSS's name for a URL that never loads.
pub const INVALID_URL: &str = "about:invalid";

impl Dom {
    /// Call when `element` is created.
    pub(super) fn note_malformed_url(&self, element: NodeId) {
        if find_malformed_attribute(&self.blitz(), &self.node(element)).is_some() {
            self.has_malformed_urls.set(true);
        }
    }

    /// Runs `change`, which edits the children or the text of `parent`, and may insert the subtrees at `inserted`.
    pub(super) fn mutate_children(
        &self,
        parent: NodeId,
        inserted: &[NodeId],
        change: impl FnOnce(&mut DocumentMutator),
    ) {
        let is_parent_style = is_style(&self.node(parent));
        if !is_parent_style && !self.has_malformed_urls.get() {
            return change(&mut self.blitz.borrow_mut().mutate());
        }
        let mut candidates = Vec::new();
        if self.has_malformed_urls.get() {
            candidates.extend(inserted.iter().flat_map(|&root| self.subtree(root)));
        }
        if is_parent_style {
            candidates.push(parent);
        }
        self.mutate_masked(&candidates, change);
    }

    pub(super) fn write_attribute(&self, element: NodeId, name: QualName, value: &str) {
        let url_attribute = get_url_attribute(&self.node(element));
        let Some(url_attribute) = url_attribute else {
            return self.blitz.borrow_mut().mutate().set_attribute(element, name, value);
        };
        if url_attribute.local != name.local {
            return self.mutate_masked(&[element], |mutator| mutator.set_attribute(element, name, value));
        }
        let mut blitz = self.blitz.borrow_mut();
        if blitz.base_url().join(value).is_ok() {
            return blitz.mutate().set_attribute(element, name, value);
        }
        self.has_malformed_urls.set(true);
        blitz.mutate().set_attribute(element, name.clone(), INVALID_URL);
        set_attribute_silently(&mut blitz, element, name, value);
    }

    /// Runs `change` with the malformed URLs of `candidates` masked.
    fn mutate_masked(&self, candidates: &[NodeId], change: impl FnOnce(&mut DocumentMutator)) {
        let mut blitz = self.blitz.borrow_mut();
        let mut original_attributes = Vec::new();
        for &element in candidates {
            if let Some((name, value)) = find_malformed_attribute(&blitz, &blitz.tree()[element]) {
                set_attribute_silently(&mut blitz, element, name.clone(), INVALID_URL);
                original_attributes.push((element, name, value));
            }
        }

        // The mutator loads images and links at once, and parses style elements when it is dropped.
        let mut mutator = blitz.mutate();
        change(&mut mutator);
        let mut original_texts = Vec::new();
        for &element in candidates {
            let node = &mutator.doc.tree()[element];
            if is_style(node)
                && let Some(css) = replace_malformed_imports(&node.text_content(), mutator.doc.base_url())
            {
                self.has_malformed_urls.set(true);
                replace_text(mutator.doc, element, &mut Some(css), &mut original_texts);
            }
        }
        drop(mutator);

        for (element, name, value) in original_attributes {
            set_attribute_silently(&mut blitz, element, name, &value);
        }
        for (node, content) in original_texts.into_iter().rev() {
            if let Some(NodeData::Text(text)) = blitz.get_node_mut(node).map(|node| &mut node.data) {
                text.content = content;
            }
        }
    }
}

/// Blitz ignores the namespace, here and for the other two elements.
fn is_style(node: &Node) -> bool {
    node.data.is_element_with_tag_name(&local_name!("style"))
}

fn get_url_attribute(node: &Node) -> Option<QualName> {
    match node.element_data()?.name.local {
        local_name!("img") => Some(attribute_name("src")),
        local_name!("link") => Some(attribute_name("href")),
        _ => None,
    }
}

fn find_malformed_attribute(blitz: &BaseDocument, node: &Node) -> Option<(QualName, String)> {
    let name = get_url_attribute(node)?;
    let attribute = node.attrs()?.iter().find(|attribute| attribute.name.local == name.local)?;
    blitz.base_url().join(&attribute.value).is_err().then(|| (attribute.name.clone(), attribute.value.clone()))
}

fn set_attribute_silently(blitz: &mut BaseDocument, element: NodeId, name: QualName, value: &str) {
    if let Some(data) = blitz.get_node_mut(element).and_then(|node| node.element_data_mut()) {
        data.attrs.set(name, value);
    }
}

/// Moves `replacement` into the first text node below `node`, empties the others, and appends all to `originals`.
fn replace_text(
    blitz: &mut BaseDocument,
    node: NodeId,
    replacement: &mut Option<String>,
    originals: &mut Vec<(NodeId, String)>,
) {
    if let Some(NodeData::Text(text)) = blitz.get_node_mut(node).map(|node| &mut node.data) {
        originals.push((node, std::mem::replace(&mut text.content, replacement.take().unwrap_or_default())));
    }
    for child in blitz.tree()[node].children.clone() {
        replace_text(blitz, child, replacement, originals);
    }
}

/// Returns `css` with [`INVALID_URL`] for each `@import` URL that does not resolve against `base`, if it has any.
pub fn replace_malformed_imports(css: &str, base: &Url) -> Option<String> {
    if !css.contains('@') {
        return None;
    }
    let mut parser = Parser::new(css);
    let mut output = String::new();
    let mut copied_length = 0;
    while let Ok(token) = parser.next() {
        if !matches!(token, Token::AtKeyword(name) if name.eq_ignore_ascii_case("import")) {
            continue;
        }
        let url_start = parser.position().byte_index();
        if parser.try_parse(Parser::expect_url_or_string).is_ok_and(|url| base.join(&url).is_err()) {
            output.extend([&css[copied_length..url_start], " url(", INVALID_URL, ")"]);
            copied_length = parser.position().byte_index();
        }
    }
    (copied_length > 0).then(|| output + &css[copied_length..])
}
