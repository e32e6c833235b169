//! Cross-origin resource sharing. An error is the cause of a network error, for the console.
//!
//! <https://fetch.spec.whatwg.org/#http-cors-protocol>

use std::collections::BTreeSet;

use super::header_rules::{is_safelisted_method, is_safelisted_request_header, is_safelisted_response_header};
use super::messages::{CredentialsMode, Request, RequestMode, Response, get_header, get_header_values};

/// The `OPTIONS` request that must precede `request`, if any.
pub fn create_preflight(request: &Request, origin: &str) -> Option<Request> {
    let unsafe_names = get_unsafe_header_names(request);
    if unsafe_names.is_empty() && is_safelisted_method(&request.method) {
        return None;
    }
    let mut headers =
        vec![("origin".into(), origin.into()), ("access-control-request-method".into(), request.method.clone())];
    if !unsafe_names.is_empty() {
        headers.push(("access-control-request-headers".into(), Vec::from_iter(unsafe_names).join(",")));
    }
    Some(Request { method: "OPTIONS".into(), headers, ..Request::get(request.url.clone(), RequestMode::Cors) })
}

/// Checks that `response`, the answer to a preflight, allows `request`.
pub fn check_preflight(request: &Request, origin: &str, response: &Response) -> Result<(), String> {
    check_response(request, origin, response)?;
    if !response.is_ok() {
        return Err(format!("CORS blocked it, because the preflight response has status {}.", response.status));
    }
    let methods = get_list(response, "access-control-allow-methods");
    let method = request.method.as_str();
    if !is_safelisted_method(method) && !methods.contains(&method) && !has_wildcard(request, &methods) {
        return Err(format!("CORS blocked it, because Access-Control-Allow-Methods does not list {method}."));
    }
    let names = get_list(response, "access-control-allow-headers");
    for name in get_unsafe_header_names(request) {
        // The standard excludes `Authorization` from the wildcard, and Chromium does not.
        if !names.iter().any(|allowed| allowed.eq_ignore_ascii_case(name)) && !has_wildcard(request, &names) {
            return Err(format!("CORS blocked it, because Access-Control-Allow-Headers does not list {name}."));
        }
    }
    Ok(())
}

/// <https://fetch.spec.whatwg.org/#cors-check>
pub fn check_response(request: &Request, origin: &str, response: &Response) -> Result<(), String> {
    let has_credentials = request.credentials == CredentialsMode::Include;
    let allows_credentials =
        get_header(&response.headers, "access-control-allow-credentials").as_deref() == Some("true");
    let cause = match get_header(&response.headers, "access-control-allow-origin").as_deref() {
        None => format!("the response has no Access-Control-Allow-Origin header for {origin}"),
        Some("*") if !has_credentials => return Ok(()),
        Some("*") => "Access-Control-Allow-Origin may not be * for a request with credentials".into(),
        Some(allowed) if allowed != origin => format!("Access-Control-Allow-Origin is {allowed}, not {origin}"),
        Some(_) if has_credentials && !allows_credentials => "Access-Control-Allow-Credentials is not true".into(),
        Some(_) => return Ok(()),
    };
    Err(format!("CORS blocked it, because {cause}."))
}

pub fn remove_unexposed_headers(request: &Request, response: &mut Response) {
    let exposed = get_list(response, "access-control-expose-headers");
    if has_wildcard(request, &exposed) {
        return;
    }
    let exposed: Vec<_> = exposed.into_iter().map(str::to_ascii_lowercase).collect();
    response.headers.retain(|(name, _)| is_safelisted_response_header(name) || exposed.contains(name));
}

fn get_unsafe_header_names(request: &Request) -> BTreeSet<&str> {
    let unsafe_headers = request.headers.iter().filter(|(name, value)| !is_safelisted_request_header(name, value));
    unsafe_headers.map(|(name, _)| name.as_str()).collect()
}

fn get_list<'a>(response: &'a Response, name: &str) -> Vec<&'a str> {
    get_header_values(&response.headers, name).flat_map(|value| value.split(',')).map(str::trim).collect()
}

fn has_wildcard(request: &Request, list: &[&str]) -> bool {
    request.credentials != CredentialsMode::Include && list.contains(&"*")
}
