//! The sentences for forced style and layout, and for the transitions and animations that style starts.

use super::rule::Rule;
use super::steps::{Explainer, Explanation, sentence};
use super::words;
use crate::language::{t, tr};
use crate::trace::SiteId;

impl Explainer<'_> {
    pub(super) fn explain_forced_update(&self, site: SiteId, needs_layout: bool) -> Explanation {
        let position = self.names.trace.site(site).position;
        let line = position.map_or(t("Script").into(), |position| words::capitalised(&self.names.place(&position)));
        if needs_layout {
            let why = t(" at once, because it needs current geometry and the page has changed since the last layout");
            sentence(tr!("{line} forces style and layout", line), why, Rule::GEOMETRY)
        } else {
            let why = t(" at once, because it reads a computed style and the page has changed since the last update");
            sentence(tr!("{line} forces a style update", line), why, Rule::COMPUTED_STYLE)
        }
    }

    pub(super) fn explain_css_start(&self, name: SiteId, element: SiteId, is_transition: bool) -> Explanation {
        let name = self.names.trace.site(name).name;
        let element = self.names.trace.site(element).name;
        if is_transition {
            let why = t(", because a style update changed a value that an earlier one had computed");
            sentence(tr!("The {name} transition starts on {element}", name, element), why, Rule::TRANSITIONS)
        } else {
            let why = t(", because a style update found it in the element's animation-name");
            sentence(tr!("The animation {name} starts on {element}", name, element), why, Rule::ANIMATIONS)
        }
    }
}
