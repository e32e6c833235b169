//! Which changes a `Headers` object accepts. <https://fetch.spec.whatwg.org/#concept-headers-guard>

use super::entries::Pairs;
use crate::web::bindings::{Call, Scope};
use crate::web::engine::Result;
use crate::web::loading::header_rules::{
    is_forbidden_request_header, is_forbidden_response_header, is_safelisted_request_header, is_token,
    normalize_header_value,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HeaderGuard {
    None,
    Request,
    RequestNoCors,
    Response,
    Immutable,
}

impl HeaderGuard {
    /// Returns the header in normal form, or `None` if it is to be ignored. Throws if it is invalid.
    pub fn check_header(self, call: &Call, name: &str, value: &str) -> Result<Option<(String, String)>> {
        if !is_token(name) {
            return Err(call.fail("TypeError", "Invalid name"));
        }
        let value = normalize_header_value(value).ok_or_else(|| call.fail("TypeError", "Invalid value"))?;
        let name = name.to_ascii_lowercase();
        let is_allowed = match self {
            Self::Immutable => return Err(call.fail("TypeError", "Headers are immutable")),
            _ if call.scope == Scope::Node => true,
            Self::None => true,
            Self::Request => !is_forbidden_request_header(&name, value),
            Self::RequestNoCors => name != "range" && is_safelisted_request_header(&name, value),
            Self::Response => !is_forbidden_response_header(&name),
        };
        Ok(is_allowed.then(|| (name, value.into())))
    }

    pub fn check_headers(self, call: &Call, headers: Pairs) -> Result<Pairs> {
        headers.iter().filter_map(|(name, value)| self.check_header(call, name, value).transpose()).collect()
    }
}
