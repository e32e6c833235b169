//! The `crossOrigin` property of elements.
//!
//! <https://html.spec.whatwg.org/multipage/urls-and-fetching.html#cors-settings-attributes>

use url::Url;

use super::messages::{CredentialsMode, Request, RequestMode};
use crate::web::bindings::Call;
use crate::web::dom::{Dom, NodeId};
use crate::web::engine::{self, Result};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum CorsSetting {
    #[default]
    NoCors,
    Anonymous,
    UseCredentials,
}

impl CorsSetting {
    pub fn from_element(dom: &Dom, element: NodeId) -> Self {
        match dom.attribute(element, "crossorigin") {
            None => Self::NoCors,
            Some(value) if value.eq_ignore_ascii_case("use-credentials") => Self::UseCredentials,
            Some(_) => Self::Anonymous,
        }
    }

    pub fn create_request(self, url: Url) -> Request {
        match self {
            Self::NoCors => Request::get(url, RequestMode::NoCors),
            Self::Anonymous => Request::get(url, RequestMode::Cors),
            Self::UseCredentials => {
                Request { credentials: CredentialsMode::Include, ..Request::get(url, RequestMode::Cors) }
            }
        }
    }
}

pub fn get_setting(call: &Call) -> Result<Option<&'static str>> {
    Ok(match CorsSetting::from_element(&call.dom, call.element()?) {
        CorsSetting::NoCors => None,
        CorsSetting::Anonymous => Some("anonymous"),
        CorsSetting::UseCredentials => Some("use-credentials"),
    })
}

pub fn set_setting(call: &Call) -> Result<()> {
    if engine::is_nullish(&call.arg(0)) {
        call.dom.remove_attribute(call.element()?, "crossorigin");
    } else {
        call.dom.set_attribute(call.element()?, "crossorigin", &call.string(0)?);
    }
    Ok(())
}
