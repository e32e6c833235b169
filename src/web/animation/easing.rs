//! <https://drafts.csswg.org/css-easing-2/>

use style::values::computed::easing::ComputedTimingFunction;
use style::values::generics::easing::{BeforeFlag, TimingKeyword};
use style::values::specified::easing::TimingFunction;

use crate::web::dom::parse_css_value;

/// The tolerance for solving a cubic Bézier curve, as a fraction of the duration.
const BEZIER_EPSILON: f64 = 1e-7;

#[derive(Clone, Debug, PartialEq)]
pub struct Easing(ComputedTimingFunction);

impl Easing {
    pub const LINEAR: Self = Self(ComputedTimingFunction::Keyword(TimingKeyword::Linear));

    pub fn parse(text: &str) -> Option<Self> {
        parse_css_value::<TimingFunction>(text).map(|function| Self(function.to_computed_value_without_context()))
    }

    pub fn apply(&self, progress: f64) -> f64 {
        self.0.calculate_output(progress, BeforeFlag::Unset, BEZIER_EPSILON)
    }
}
