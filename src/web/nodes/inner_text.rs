//! <https://html.spec.whatwg.org/multipage/dom.html#the-innertext-idl-attribute>

use std::rc::Rc;

use super::geometry::force_layout;
use crate::web::bindings::{Call, Realm};
use crate::web::dom::{Dom, NodeId, NodeKind, html_name};
use crate::web::engine::Result;

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    realm.extend("HTMLElement")?.accessor("innerText", inner_text, set_inner_text).map(drop)
}

/// The text as it is laid out: without hidden elements, and with a line for each block.
fn inner_text(call: &Call) -> Result<String> {
    let element = call.element()?;
    force_layout(call);
    if !call.dom.has_box(element) {
        return Ok(call.dom.text_content(element));
    }
    let mut writer = RenderedText::default();
    call.dom.children(element).into_iter().for_each(|child| writer.write(&call.dom, child));
    Ok(writer.text)
}

#[derive(Default)]
struct RenderedText {
    text: String,
    /// What has to come before any more text.
    gap: &'static str,
}

impl RenderedText {
    fn write(&mut self, dom: &Dom, node: NodeId) {
        let style = |node, property| dom.blitz().resolved_style_value(node, property);
        match dom.kind(node) {
            NodeKind::Text
                if dom.parent(node).is_some_and(|parent| style(parent, "white-space-collapse") == "preserve") =>
            {
                self.push(&dom.data(node));
            }
            NodeKind::Text => {
                for (index, word) in dom.data(node).split(|c: char| c.is_ascii_whitespace()).enumerate() {
                    self.widen(if index > 0 { " " } else { "" });
                    self.push(word);
                }
            }
            NodeKind::Element if dom.is(node, "br") => {
                (self.text, self.gap) = (std::mem::take(&mut self.text) + "\n", "")
            }
            NodeKind::Element if dom.has_box(node) => {
                let gap = match style(node, "display").as_str() {
                    _ if dom.is(node, "p") => "\n\n",
                    "table-cell" => "\t",
                    display if display.starts_with("inline") || display == "contents" => "",
                    _ => "\n",
                };
                self.widen(gap);
                dom.children(node).into_iter().for_each(|child| self.write(dom, child));
                self.widen(gap);
            }
            _ => {}
        }
    }

    fn widen(&mut self, gap: &'static str) {
        let rank = |gap| ["", " ", "\t", "\n", "\n\n"].iter().position(|other| *other == gap);
        if rank(gap) > rank(self.gap) && !(gap == " " && self.text.ends_with('\n')) {
            self.gap = gap;
        }
    }

    fn push(&mut self, text: &str) {
        if !text.is_empty() {
            let gap = std::mem::take(&mut self.gap);
            self.text.extend([if self.text.is_empty() { "" } else { gap }, text]);
        }
    }
}

fn set_inner_text(call: &Call) -> Result<()> {
    let (element, text, dom) = (call.element()?, call.string_or_empty(0)?, &call.dom);
    let fragment = dom.create_fragment();
    for (index, line) in text.replace("\r\n", "\n").split(['\n', '\r']).enumerate() {
        let line_break = (index > 0).then(|| dom.create_element(html_name("br"), Vec::new()));
        line_break
            .into_iter()
            .chain((!line.is_empty()).then(|| dom.create_text(line)))
            .for_each(|node| dom.insert(fragment, node, None));
    }
    dom.replace_all(element, Some(fragment));
    Ok(())
}
