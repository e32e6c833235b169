//! Attributes, and finding elements by them.

use std::hash::BuildHasher;

use blitz_dom::{Attribute, QualName, SelectorList, local_name};
use rustc_hash::FxBuildHasher;

use super::{Dom, Mutation, NodeId, attribute_name};

/// The name as it is written, with its prefix.
pub fn qualified(name: &QualName) -> String {
    name.prefix.as_ref().map_or_else(|| name.local.to_string(), |prefix| format!("{prefix}:{}", name.local))
}

fn is_named(attribute: &Attribute, name: &str) -> bool {
    match attribute.name.prefix {
        None => *attribute.name.local == *name,
        Some(_) => qualified(&attribute.name) == name,
    }
}

fn short_hash(name: &str) -> u16 {
    FxBuildHasher.hash_one(name) as u16
}

impl Dom {
    /// If not, no form control has ever had it as its name or id. That spares a form a search at each property.
    pub fn may_name_a_control(&self, name: &str) -> bool {
        self.control_names.borrow().contains(&short_hash(name))
    }

    pub(super) fn note_control_names(&self, element: NodeId) {
        if self.is_form_control(element) {
            let hashes = ["name", "id"].map(|name| self.find_attribute(element, name, |it| short_hash(&it.value)));
            self.control_names.borrow_mut().extend(hashes.into_iter().flatten());
        }
    }

    pub fn attributes(&self, element: NodeId) -> Vec<Attribute> {
        self.refresh_style_attribute(element);
        self.node(element).attrs().unwrap_or_default().to_vec()
    }

    pub fn attribute(&self, element: NodeId, name: &str) -> Option<String> {
        if name == "style" {
            self.refresh_style_attribute(element);
        }
        self.find_attribute(element, name, |attribute| attribute.value.clone())
    }

    pub fn has_attribute(&self, element: NodeId, name: &str) -> bool {
        self.find_attribute(element, name, |_| ()).is_some()
    }

    pub fn set_attribute(&self, element: NodeId, name: &str, value: &str) {
        let existing = self.find_attribute(element, name, |attribute| attribute.name.clone());
        self.change_attribute(element, existing.unwrap_or_else(|| attribute_name(name)), Some(value));
    }

    pub fn remove_attribute(&self, element: NodeId, name: &str) {
        if let Some(name) = self.find_attribute(element, name, |attribute| attribute.name.clone()) {
            self.change_attribute(element, name, None);
        }
    }

    pub fn toggle_attribute(&self, element: NodeId, name: &str, present: bool) {
        if present { self.set_attribute(element, name, "") } else { self.remove_attribute(element, name) }
    }

    pub fn change_attribute(&self, element: NodeId, name: QualName, value: Option<&str>) {
        if name.local == local_name!("style") {
            self.refresh_style_attribute(element);
            self.check_css_markup(element, value.unwrap_or_default());
        }
        let old = self.node(element).attrs().and_then(|all| Some(all.iter().find(|it| it.name == name)?.value.clone()));
        match value {
            _ if old.as_deref() == value => {}
            Some(value) => self.write_attribute(element, name.clone(), value),
            None => self.blitz.borrow_mut().mutate().clear_attribute(element, name.clone()),
        }
        self.note_control_names(element);
        self.note_stand_ins(element);
        if name.local == local_name!("type") && old.as_deref() != value && self.is(element, "input") {
            self.input_type_changed(element);
        }
        self.changed(element, &Mutation::Attribute { element, name: &name, old: old.as_deref() });
    }

    pub fn element_by_id(&self, root: NodeId, id: &str) -> Option<NodeId> {
        match root == self.document() {
            _ if id.is_empty() => None,
            true => self.blitz().get_element_by_id(id),
            false => self.subtree(root).into_iter().find(|&node| self.attribute(node, "id").as_deref() == Some(id)),
        }
    }

    /// Gives nothing if the selector is not valid.
    pub fn parse_selector(&self, selector: &str) -> Option<SelectorList> {
        if selector.contains("style") {
            self.refresh_style_attributes();
        }
        let list = self.blitz().try_parse_selector_list(selector).ok()?;
        self.check_css_selector(selector);
        Some(list)
    }

    pub fn select_first(&self, scope: NodeId, selector: &SelectorList) -> Option<NodeId> {
        let first = self.blitz().query_selector_in_raw(scope, selector);
        self.charge_query(scope, first);
        first
    }

    pub fn select_all(&self, scope: NodeId, selector: &SelectorList) -> Vec<NodeId> {
        self.charge_query(scope, None);
        self.blitz().query_selector_all_in_raw(scope, selector).into_vec()
    }

    pub fn matches(&self, element: NodeId, selector: &SelectorList) -> bool {
        self.is_element(element) && self.node(element).matches_selector_raw(selector)
    }

    fn find_attribute<R>(&self, element: NodeId, name: &str, read: impl FnOnce(&Attribute) -> R) -> Option<R> {
        self.node(element).attrs()?.iter().find(|attribute| is_named(attribute, name)).map(read)
    }
}
