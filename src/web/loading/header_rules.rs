//! The methods and headers that a page may send and read. Header names are in lower case.
//!
//! <https://fetch.spec.whatwg.org/#terminology-headers>

use data_url::mime::Mime;

const MAX_SAFELISTED_VALUE_LENGTH: usize = 128;

#[rustfmt::skip]
const FORBIDDEN_REQUEST_HEADERS: [&str; 22] = [
    "accept-charset", "accept-encoding", "access-control-request-headers", "access-control-request-method",
    "connection", "content-length", "cookie", "cookie2", "date", "dnt", "expect", "host", "keep-alive", "origin",
    "referer", "set-cookie", "te", "trailer", "transfer-encoding", "upgrade", "via",
    // The standard allows this one, and Chromium does not.
    "user-agent",
];

pub fn is_forbidden_method(method: &str) -> bool {
    ["CONNECT", "TRACE", "TRACK"].iter().any(|forbidden| forbidden.eq_ignore_ascii_case(method))
}

pub fn is_safelisted_method(method: &str) -> bool {
    matches!(method, "GET" | "HEAD" | "POST")
}

/// Only these six methods are case-insensitive.
pub fn normalize_method(method: &str) -> &str {
    let standard_methods = ["DELETE", "GET", "HEAD", "OPTIONS", "POST", "PUT"];
    standard_methods.into_iter().find(|standard| standard.eq_ignore_ascii_case(method)).unwrap_or(method)
}

/// Whether `text` has the syntax of a method or a header name.
pub fn is_token(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte))
}

/// Trims `value`. Returns `None` if a header cannot have it.
pub fn normalize_header_value(value: &str) -> Option<&str> {
    let value = value.trim_matches([' ', '\t', '\r', '\n']);
    let is_valid = value.chars().all(|character| !matches!(character, '\0' | '\r' | '\n' | '\u{100}'..));
    is_valid.then_some(value)
}

pub fn is_forbidden_request_header(name: &str, value: &str) -> bool {
    if matches!(name, "x-http-method" | "x-http-method-override" | "x-method-override") {
        return value.split(',').any(|method| is_forbidden_method(method.trim()));
    }
    FORBIDDEN_REQUEST_HEADERS.contains(&name) || name.starts_with("proxy-") || name.starts_with("sec-")
}

pub fn is_forbidden_response_header(name: &str) -> bool {
    matches!(name, "set-cookie" | "set-cookie2")
}

/// Whether a page may send the header to another origin without a preflight.
pub fn is_safelisted_request_header(name: &str, value: &str) -> bool {
    if value.chars().count() > MAX_SAFELISTED_VALUE_LENGTH {
        return false;
    }
    let has_unsafe_byte =
        value.bytes().any(|byte| (byte.is_ascii_control() && byte != b'\t') || b"\"():<>?@[\\]{}".contains(&byte));
    match name {
        "accept" => !has_unsafe_byte,
        "accept-language" | "content-language" => {
            value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b" *,-.;=".contains(&byte))
        }
        "content-type" => !has_unsafe_byte && value.parse().is_ok_and(|mime_type| is_form_type(&mime_type)),
        "range" => is_single_range(value),
        _ => false,
    }
}

pub fn is_safelisted_response_header(name: &str) -> bool {
    ["cache-control", "content-language", "content-length", "content-type", "expires", "last-modified", "pragma"]
        .contains(&name)
}

fn is_form_type(mime_type: &Mime) -> bool {
    mime_type.matches("application", "x-www-form-urlencoded")
        || mime_type.matches("multipart", "form-data")
        || mime_type.matches("text", "plain")
}

fn is_single_range(value: &str) -> bool {
    let Some((start, end)) = value.strip_prefix("bytes=").and_then(|range| range.split_once('-')) else { return false };
    start.parse::<u64>().is_ok_and(|start| end.is_empty() || end.parse::<u64>().is_ok_and(|end| start <= end))
}
