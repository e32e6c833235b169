//! Finds the encoding that an HTML file declares, by running the parser without building a tree.
//!
//! <https://html.spec.whatwg.org/multipage/parsing.html#changing-the-encoding-while-parsing>

use std::borrow::Cow;
use std::cell::Cell;
use std::rc::Rc;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252, X_USER_DEFINED};
use html5ever::tendril::StrTendril;
use html5ever::tree_builder::{ElementFlags, NodeOrText, QuirksMode, TreeSink};
use html5ever::{Attribute, QualName, TokenizerResult, local_name, ns};

/// Every declaration contains this keyword, so parsing ends at the chunk after its last occurrence.
const KEYWORD: &[u8] = b"charset";
const CHUNK_BYTES: usize = 1024;

/// The encoding of the first `<meta>` element in `html` that has a valid label.
pub fn find_declared_encoding(html: &[u8]) -> Option<&'static Encoding> {
    let last_keyword = html.windows(KEYWORD.len()).rposition(|window| window.eq_ignore_ascii_case(KEYWORD))?;
    let parser = html5ever::parse_document(MetaSink::default(), Default::default());
    for chunk in html.chunks(CHUNK_BYTES).take(last_keyword / CHUNK_BYTES + 2) {
        // Markup is ASCII in every encoding that a `<meta>` can declare.
        parser.input_buffer.push_back((*encoding_rs::mem::decode_latin1(chunk)).into());
        loop {
            match parser.tokenizer.feed(&parser.input_buffer) {
                // html5ever also reports the `charset` attribute of `<link>` and `<base>`.
                TokenizerResult::EncodingIndicator(label) if parser.tokenizer.sink.sink.is_in_meta.get() => {
                    if let Some(encoding) = parse_meta_label(&label) {
                        return Some(encoding);
                    }
                }
                TokenizerResult::EncodingIndicator(_) | TokenizerResult::Script(_) => {}
                TokenizerResult::Done => break,
            }
        }
    }
    None
}

fn parse_meta_label(label: &str) -> Option<&'static Encoding> {
    Some(match Encoding::for_label(label.as_bytes())? {
        encoding if encoding == UTF_16LE || encoding == UTF_16BE => UTF_8,
        encoding if encoding == X_USER_DEFINED => WINDOWS_1252,
        encoding => encoding,
    })
}

/// Discards the tree. A node is only its name.
struct MetaSink {
    non_element: Rc<QualName>,
    /// Whether the most recently created element is a `<meta>`.
    is_in_meta: Cell<bool>,
}

impl Default for MetaSink {
    fn default() -> Self {
        Self { non_element: Rc::new(QualName::new(None, ns!(), local_name!(""))), is_in_meta: Cell::new(false) }
    }
}

impl TreeSink for MetaSink {
    type Handle = Rc<QualName>;
    type Output = ();
    type ElemName<'a> = &'a QualName;

    fn create_element(&self, name: QualName, _: Vec<Attribute>, _: ElementFlags) -> Self::Handle {
        self.is_in_meta.set(name.local == local_name!("meta"));
        Rc::new(name)
    }

    fn elem_name<'a>(&'a self, element: &'a Self::Handle) -> &'a QualName {
        element
    }

    fn same_node(&self, a: &Self::Handle, b: &Self::Handle) -> bool {
        Rc::ptr_eq(a, b)
    }

    fn get_document(&self) -> Self::Handle {
        self.non_element.clone()
    }

    fn create_comment(&self, _: StrTendril) -> Self::Handle {
        self.non_element.clone()
    }

    fn create_pi(&self, _: StrTendril, _: StrTendril) -> Self::Handle {
        self.non_element.clone()
    }

    fn get_template_contents(&self, _: &Self::Handle) -> Self::Handle {
        self.non_element.clone()
    }

    fn finish(self) {}
    fn parse_error(&self, _: Cow<'static, str>) {}
    fn set_quirks_mode(&self, _: QuirksMode) {}
    fn append(&self, _: &Self::Handle, _: NodeOrText<Self::Handle>) {}
    fn append_before_sibling(&self, _: &Self::Handle, _: NodeOrText<Self::Handle>) {}
    fn append_based_on_parent_node(&self, _: &Self::Handle, _: &Self::Handle, _: NodeOrText<Self::Handle>) {}
    fn append_doctype_to_document(&self, _: StrTendril, _: StrTendril, _: StrTendril) {}
    fn add_attrs_if_missing(&self, _: &Self::Handle, _: Vec<Attribute>) {}
    fn remove_from_parent(&self, _: &Self::Handle) {}
    fn reparent_children(&self, _: &Self::Handle, _: &Self::Handle) {}
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_meta_element_with_a_valid_label_declares_an_encoding() {
        let after_long_head = format!("<style>{}</style><meta charset=big5>", " ".repeat(5000));
        let cases = [
            ("<META CHARSET=' GB2312 '>", Some("GBK")),
            ("<meta content='text/html; charset=latin1' http-equiv=Content-Type>", Some("windows-1252")),
            ("<meta charset=unknown><meta charset=sjis><meta charset=gbk>", Some("Shift_JIS")),
            ("<meta charset=utf-16>", Some("UTF-8")),
            ("<meta charset=x-user-defined>", Some("windows-1252")),
            (&after_long_head, Some("Big5")),
            ("<link charset=gbk><script charset=gbk>'<meta charset=gbk>'</script><!-- <meta charset=gbk> -->", None),
            ("<meta name=description content='charset=gbk'>", None),
        ];
        for (html, expected) in cases {
            assert_eq!(find_declared_encoding(html.as_bytes()).map(Encoding::name), expected, "{html}");
        }
    }
}
