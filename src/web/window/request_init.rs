//! The method and the modes of a request, as scripts give them.
//!
//! <https://fetch.spec.whatwg.org/#dom-request>

use super::header_guard::HeaderGuard;
use crate::web::bindings::Call;
use crate::web::engine::{self, Result, Value};
use crate::web::loading::header_rules::{is_forbidden_method, is_token, normalize_method};
use crate::web::loading::{CredentialsMode, RedirectMode, RequestMode};

/// A Web IDL enumeration.
pub trait Keyword: Copy + Default + PartialEq + 'static {
    const TYPE_NAME: &str;
    const KEYWORDS: [(&str, Self); 3];

    fn from_member(call: &Call, member: Option<Value>) -> Result<Self> {
        let Some(member) = member else { return Ok(Self::default()) };
        let given = engine::to_string(&member)?;
        let found = Self::KEYWORDS.into_iter().find(|(keyword, _)| *keyword == given);
        found.map(|(_, value)| value).ok_or_else(|| {
            let type_name = Self::TYPE_NAME;
            call.fail(
                "TypeError",
                &format!("The provided value '{given}' is not a valid enum value of type {type_name}."),
            )
        })
    }

    fn to_keyword(self) -> &'static str {
        Self::KEYWORDS.into_iter().find(|(_, value)| *value == self).map_or("", |(keyword, _)| keyword)
    }
}

impl Keyword for RequestMode {
    const TYPE_NAME: &str = "RequestMode";
    const KEYWORDS: [(&str, Self); 3] =
        [("cors", Self::Cors), ("no-cors", Self::NoCors), ("same-origin", Self::SameOrigin)];
}

impl Keyword for CredentialsMode {
    const TYPE_NAME: &str = "RequestCredentials";
    const KEYWORDS: [(&str, Self); 3] =
        [("omit", Self::Omit), ("same-origin", Self::SameOrigin), ("include", Self::Include)];
}

impl Keyword for RedirectMode {
    const TYPE_NAME: &str = "RequestRedirect";
    const KEYWORDS: [(&str, Self); 3] = [("follow", Self::Follow), ("error", Self::Error), ("manual", Self::Manual)];
}

pub fn get_header_guard(mode: RequestMode) -> HeaderGuard {
    if mode == RequestMode::NoCors { HeaderGuard::RequestNoCors } else { HeaderGuard::Request }
}

/// Normalizes `method`. It throws `invalid_error` for bad syntax, and `forbidden_error` for a forbidden method.
pub fn parse_method(call: &Call, method: &str, invalid_error: &str, forbidden_error: &str) -> Result<String> {
    if !is_token(method) {
        return Err(call.fail(invalid_error, &format!("'{method}' is not a valid HTTP method.")));
    }
    if is_forbidden_method(method) {
        return Err(call.fail(forbidden_error, &format!("'{method}' HTTP method is unsupported.")));
    }
    Ok(normalize_method(method).into())
}
