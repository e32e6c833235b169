//! What is animating, read from computed styles because Blitz keeps its own record private; and the
//! values that scripted animations lay over an element's style.

use blitz_dom::{BaseDocument, Node, RestyleHint};
use rustc_hash::FxHashMap;
use style::properties::{Importance, PropertyDeclarationBlock, PropertyId, SourcePropertyDeclaration};
use style::rule_tree::CascadeOrigin;
use style::servo_arc::Arc;
use style::shared_lock::Locked;
use style::values::computed::AnimationPlayState;
use style_traits::ToCss;

use super::{Dom, NodeId};

type Block = Option<Arc<Locked<PropertyDeclarationBlock>>>;
/// For each element, properties and their values, the strongest last.
pub type AnimatedStyles = FxHashMap<NodeId, Vec<(String, String)>>;

/// A keyframe animation or a transition that an element's style has set going. Times are in seconds.
pub struct CssTiming {
    pub element: NodeId,
    /// Where its events go, and which of that element's pseudo-elements it is on, if any.
    pub target: (NodeId, &'static str),
    pub is_transition: bool,
    /// Of the keyframes, or of the property.
    pub name: String,
    /// Its place in the list that names it.
    pub index: usize,
    pub delay: f64,
    pub duration: f64,
    pub iterations: f64,
    pub paused: bool,
    /// These three are as CSS writes them.
    pub easing: String,
    pub direction: String,
    pub fill: String,
}

/// Requests a restyle of each element whose animation has just been removed, since Stylo leaves the last animated
/// values in its style. Returns whether there was any.
pub(super) fn restyle_canceled_animations(blitz: &mut BaseDocument) -> bool {
    let has_stale_values = |node: &Node| {
        node.primary_styles().is_some_and(|style| {
            let mut rules = style.rules.iter().flat_map(|rules| rules.self_and_ancestors());
            !style.get_ui().specifies_animations()
                && rules.any(|rule| rule.cascade_level().origin() == CascadeOrigin::Animations)
        })
    };
    let stale_nodes = blitz.tree().iter().filter(|(_, node)| node.flags.is_in_document() && has_stale_values(node));
    // A pseudo-element is styled with its owner.
    let owners: Vec<_> =
        stale_nodes.filter_map(|(id, node)| if node.is_element() { Some(id) } else { node.parent }).collect();
    for &owner in &owners {
        if let Some(node) = blitz.get_node_mut(owner) {
            node.set_restyle_hint(RestyleHint::RESTYLE_SELF);
        }
    }
    !owners.is_empty()
}

impl Dom {
    pub fn css_timings(&self) -> Vec<CssTiming> {
        let (blitz, mut found) = (self.blitz(), Vec::new());
        let guard = blitz.guard().read();
        let elements = blitz.tree().iter().filter(|(_, node)| node.is_element() && node.flags.is_in_document());
        let with_pseudo_elements = elements.flat_map(|(owner, node)| {
            let all = [(Some(owner), ""), (node.before(), "::before"), (node.after(), "::after")];
            all.into_iter().filter_map(move |(element, name)| Some((element?, (owner, name))))
        });
        for (element, target) in with_pseudo_elements {
            let Some(style) = blitz.get_node(element).and_then(|node| node.primary_styles()) else { continue };
            let ui = style.get_ui();
            if !(ui.specifies_animations() || ui.specifies_transitions()) || !self.has_box(element) {
                continue;
            }
            for (index, name) in ui
                .animation_name_iter()
                .enumerate()
                .filter_map(|(index, name)| Some((index, name.as_atom()?.to_string())))
            {
                let (delay, duration) =
                    (ui.animation_delay_mod(index).seconds().into(), ui.animation_duration_mod(index).seconds().into());
                let (iterations, paused) = (
                    ui.animation_iteration_count_mod(index).0.into(),
                    ui.animation_play_state_mod(index) == AnimationPlayState::Paused,
                );
                found.push(CssTiming {
                    element,
                    target,
                    is_transition: false,
                    name,
                    index,
                    delay,
                    duration,
                    iterations,
                    paused,
                    easing: ui.animation_timing_function_mod(index).to_css_string(),
                    direction: ui.animation_direction_mod(index).to_css_string(),
                    fill: ui.animation_fill_mode_mod(index).to_css_string(),
                });
            }
            let transitions = style
                .rules()
                .self_and_ancestors()
                .filter(|rule| rule.cascade_level().origin() == CascadeOrigin::Transitions);
            for declaration in
                transitions.filter_map(|rule| rule.style_source()).flat_map(|source| source.read(&guard).declarations())
            {
                let listed = style.transition_properties().filter(|it| it.property.as_borrowed() == declaration.id());
                let index = listed.last().map_or(0, |it| it.index);
                let (delay, duration) = (
                    ui.transition_delay_mod(index).seconds().into(),
                    ui.transition_duration_mod(index).seconds().into(),
                );
                let name = declaration.id().name().into_owned();
                found.push(CssTiming {
                    element,
                    target,
                    is_transition: true,
                    name,
                    index,
                    delay,
                    duration,
                    iterations: 1.0,
                    paused: false,
                    easing: ui.transition_timing_function_mod(index).to_css_string(),
                    direction: "normal".into(),
                    fill: "backwards".into(),
                });
            }
        }
        found
    }

    pub fn set_animated_style(&self, element: NodeId, values: Vec<(String, String)>) {
        let mut styles = self.animated_styles.borrow_mut();
        if styles.remove(&element).unwrap_or_default() != values
            && let Some(node) = self.blitz_mut().get_node_mut(element)
        {
            node.set_restyle_hint(RestyleHint::RESTYLE_STYLE_ATTRIBUTE);
        }
        styles.extend((!values.is_empty()).then_some((element, values)));
    }

    /// For the length of a layout, animated values count as inline style. Returns the true inline styles.
    pub(super) fn apply_animated_styles(&self) -> Vec<(NodeId, Block)> {
        let apply = |(&element, values): (&NodeId, &Vec<(String, String)>)| {
            let mut block = self.is_in_page(element).then(|| self.with_inline_style(element, Clone::clone))?;
            block.immutable = false.into();
            for (name, value) in values {
                let mut parsed = SourcePropertyDeclaration::default();
                if PropertyId::parse_enabled_for_all_content(name)
                    .is_ok_and(|id| self.parse_declaration(&mut parsed, &id, value))
                {
                    block.extend(parsed.drain(), Importance::Normal);
                }
            }
            let mut blitz = self.blitz.borrow_mut();
            let (block, node) = (Arc::new(blitz.guard().wrap(block)), blitz.get_node_mut(element)?);
            node.set_restyle_hint(RestyleHint::RESTYLE_STYLE_ATTRIBUTE);
            Some((element, node.element_data_mut()?.style_attribute.replace(block)))
        };
        self.animated_styles.borrow().iter().filter_map(apply).collect()
    }

    pub(super) fn restore_inline_styles(&self, styles: Vec<(NodeId, Block)>) {
        let mut blitz = self.blitz.borrow_mut();
        for (element, block) in styles {
            if let Some(data) = blitz.get_node_mut(element).and_then(|node| node.element_data_mut()) {
                data.style_attribute = block;
            }
        }
    }
}
