//! Writes nodes out as HTML.

use std::io;

use html5ever::serialize::{Serialize, SerializeOpts, Serializer, TraversalScope, serialize};

use super::{Dom, NodeId, NodeKind};

struct Tree<'a>(&'a Dom, NodeId);

impl Serialize for Tree<'_> {
    fn serialize<S: Serializer>(&self, out: &mut S, scope: TraversalScope) -> io::Result<()> {
        let &Self(dom, node) = self;
        let children = |out: &mut S| {
            let parent = if dom.is(node, "template") { dom.template_contents(node) } else { node };
            dom.children(parent)
                .into_iter()
                .try_for_each(|child| Self(dom, child).serialize(out, TraversalScope::IncludeNode))
        };
        match (scope, dom.kind(node), dom.name(node)) {
            (TraversalScope::IncludeNode, NodeKind::Text, _) => out.write_text(&dom.data(node)),
            (TraversalScope::IncludeNode, NodeKind::Comment, _) => out.write_comment(&dom.data(node)),
            (TraversalScope::IncludeNode, NodeKind::Doctype, _) => out.write_doctype(&dom.given_name(node)),
            (TraversalScope::IncludeNode, NodeKind::ProcessingInstruction, _) => {
                out.write_processing_instruction(&dom.given_name(node), &dom.data(node))
            }
            (TraversalScope::IncludeNode, NodeKind::Element, Some(name)) => {
                let attributes = dom.attributes(node);
                out.start_elem(name.clone(), attributes.iter().map(|attribute| (&attribute.name, &*attribute.value)))?;
                children(out)?;
                out.end_elem(name)
            }
            _ => children(out),
        }
    }
}

impl Dom {
    pub fn inner_html(&self, node: NodeId) -> String {
        self.serialise(node, TraversalScope::ChildrenOnly(self.name(node)))
    }

    pub fn outer_html(&self, node: NodeId) -> String {
        self.serialise(node, TraversalScope::IncludeNode)
    }

    fn serialise(&self, node: NodeId, traversal_scope: TraversalScope) -> String {
        let mut html = Vec::new();
        // Writing to memory cannot fail.
        serialize(&mut html, &Tree(self, node), SerializeOpts { traversal_scope, ..Default::default() }).ok();
        String::from_utf8_lossy(&html).into_owned()
    }
}
