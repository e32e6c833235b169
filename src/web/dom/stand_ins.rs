//! What Blitz would get wrong in an element. While it lays out and paints, something else stands in.

use blitz_dom::{Attribute, BaseDocument, QualName, local_name, ns};
use rustc_hash::{FxHashMap, FxHashSet};

use super::svg::is_file_reference;
use super::{Dom, NodeId, input_type};

#[derive(Default)]
pub(super) struct StandIns {
    attributes: FxHashMap<NodeId, Vec<StandIn>>,
    /// Blitz turns inline SVG into markup, where their text would not be escaped. There they pass for SVG elements.
    raw_text_elements: FxHashSet<NodeId>,
}

struct StandIn {
    name: QualName,
    written: String,
    shown: &'static str,
}

impl StandIns {
    pub fn has_attributes(&self) -> bool {
        !self.attributes.is_empty()
    }

    pub fn retain(&mut self, exists: impl Fn(NodeId) -> bool) {
        self.attributes.retain(|&element, _| exists(element));
        self.raw_text_elements.retain(|&element| exists(element));
    }
}

fn without_prefix(name: &QualName) -> &str {
    name.local.rsplit(':').next().unwrap_or_default()
}

fn stand_in(tag: &QualName, Attribute { name, value }: &Attribute) -> Option<StandIn> {
    let shown = match (without_prefix(tag), without_prefix(name)) {
        // It knows a type only in lower case, and draws nothing for one that it does not know.
        ("input", "type") => input_type(value),
        (tag, name) if is_file_reference(tag, name, value) => "",
        _ => return None,
    };
    (shown != value).then(|| StandIn { name: name.clone(), written: value.clone(), shown })
}

fn is_in_svg(blitz: &BaseDocument, element: NodeId) -> bool {
    std::iter::successors(blitz.get_node(element), |node| blitz.get_node(node.parent?))
        .any(|node| node.data.is_element_with_tag_name(&local_name!("svg")))
}

impl Dom {
    pub(super) fn note_stand_ins(&self, element: NodeId) {
        let (node, mut all) = (self.node(element), self.stand_ins.borrow_mut());
        let Some(data) = node.element_data() else { return };
        match without_prefix(&data.name) {
            "input" | "image" | "feImage" => {
                all.attributes.remove(&element);
                let own: Vec<_> = data.attrs().iter().filter_map(|attribute| stand_in(&data.name, attribute)).collect();
                all.attributes.extend((!own.is_empty()).then_some((element, own)));
            }
            "style" | "script" | "xmp" | "iframe" | "noembed" | "noframes" | "plaintext" => {
                all.raw_text_elements.extend((data.name.ns == ns!(html)).then_some(element));
            }
            _ => {}
        }
    }

    pub(super) fn with_stand_ins(&self, blitz: &mut BaseDocument, body: impl FnOnce(&mut BaseDocument)) {
        let in_svg: Vec<_> =
            self.stand_ins.borrow().raw_text_elements.iter().copied().filter(|&it| is_in_svg(blitz, it)).collect();
        let set = |blitz: &mut BaseDocument, value: fn(&StandIn) -> &str, namespace| {
            for (&element, own) in &self.stand_ins.borrow().attributes {
                if let Some(data) = blitz.get_node_mut(element).and_then(|node| node.element_data_mut()) {
                    own.iter().for_each(|it| data.attrs.set(it.name.clone(), value(it)));
                }
            }
            for &element in &in_svg {
                if let Some(data) = blitz.get_node_mut(element).and_then(|node| node.element_data_mut()) {
                    data.name.ns.clone_from(&namespace);
                }
            }
        };
        set(blitz, |it| it.shown, ns!(svg));
        body(blitz);
        set(blitz, |it| &it.written, ns!(html));
    }
}
