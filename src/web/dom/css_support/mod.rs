//! Which CSS has an effect here. `features` has the rule, and both `CSS.supports` and the console's warnings use it.

mod conditions;
mod features;
mod scanner;
mod style_sheet_tap;
mod warnings;

pub use conditions::supports_condition;
pub use features::supports_declaration;
pub use warnings::CssLocation;
pub(super) use warnings::CssWarnings;
