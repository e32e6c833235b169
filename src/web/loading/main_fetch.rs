//! Follows a request through its redirects, and applies the same-origin policy at each. All of this blocks.
//!
//! <https://fetch.spec.whatwg.org/#main-fetch>

use url::{Position, Url};

use super::cors;
use super::header_rules::is_forbidden_response_header;
use super::messages::{RedirectMode, Request, RequestMode, Response, ResponseType, get_header_values};
use super::site::{Site, is_page_origin, url_of};

const MAX_REDIRECTS: usize = 20;
const BODY_HEADERS: [&str; 5] =
    ["content-encoding", "content-language", "content-length", "content-location", "content-type"];
const CREDENTIAL_HEADERS: [&str; 4] = ["authorization", "cookie", "host", "proxy-authorization"];

struct Fetch<'a> {
    site: &'a Site,
    request: Request,
    /// The value of the `Origin` header. A Node program has no origin, and no same-origin policy.
    origin: Option<String>,
    /// The standard's response tainting: `Basic`, `Cors` or `Opaque`.
    tainting: ResponseType,
}

/// An error is a network error, with a sentence on its cause.
pub fn fetch(site: &Site, request: Request, has_origin: bool) -> Result<Response, String> {
    let origin = has_origin.then(|| url_of("").origin().ascii_serialization());
    let mut fetch = Fetch { site, request, origin, tainting: ResponseType::Basic };
    for redirect_count in 0..=MAX_REDIRECTS {
        fetch.update_tainting()?;
        let mut response = fetch.send()?;
        response.url = fetch.request.url[..Position::AfterQuery].into();
        response.response_type = fetch.tainting;
        response.is_redirected = redirect_count > 0;
        let Some(location) = get_location(&response) else { return Ok(fetch.remove_hidden_headers(response)) };
        match fetch.request.redirect {
            RedirectMode::Follow => fetch.follow_redirect(response.status, location)?,
            RedirectMode::Error => return Err("the server redirected it, and its redirect mode is \"error\".".into()),
            RedirectMode::Manual => {
                if has_origin {
                    response.response_type = ResponseType::OpaqueRedirect;
                }
                return Ok(response);
            }
        }
    }
    Err(format!("it was redirected more than {MAX_REDIRECTS} times."))
}

fn get_location(response: &Response) -> Option<&str> {
    let is_redirect = matches!(response.status, 301 | 302 | 303 | 307 | 308);
    get_header_values(&response.headers, "location").next().filter(|_| is_redirect)
}

impl Fetch<'_> {
    fn update_tainting(&mut self) -> Result<(), String> {
        let Request { url, mode, redirect, .. } = &self.request;
        if self.origin.is_none() || !matches!(url.scheme(), "http" | "https") || is_page_origin(url) {
            return Ok(());
        }
        self.tainting = match mode {
            RequestMode::Cors => ResponseType::Cors,
            RequestMode::NoCors if *redirect == RedirectMode::Follow => ResponseType::Opaque,
            RequestMode::NoCors => return Err("a \"no-cors\" request must have the redirect mode \"follow\".".into()),
            RequestMode::SameOrigin => return Err("it is on another origin, and its mode is \"same-origin\".".into()),
        };
        Ok(())
    }

    /// Sends the request to its current URL, after a preflight if it needs one.
    fn send(&self) -> Result<Response, String> {
        let Self { site, request, .. } = self;
        let Some(origin) = self.origin.as_deref() else { return site.send(request, None) };
        if self.tainting != ResponseType::Cors {
            let sends_origin = !matches!(request.method.as_str(), "GET" | "HEAD");
            return site.send(request, sends_origin.then_some(origin));
        }
        if let Some(preflight) = cors::create_preflight(request, origin) {
            cors::check_preflight(request, origin, &site.send(&preflight, None)?)?;
        }
        let response = site.send(request, Some(origin))?;
        cors::check_response(request, origin, &response)?;
        Ok(response)
    }

    /// <https://fetch.spec.whatwg.org/#http-redirect-fetch>
    fn follow_redirect(&mut self, status: u16, location: &str) -> Result<(), String> {
        let request = &mut self.request;
        let target = parse_location(&request.url, location)?;
        if self.tainting == ResponseType::Cors && (!target.username().is_empty() || target.password().is_some()) {
            return Err("CORS blocked it, because it was redirected to a URL with credentials.".into());
        }
        if matches!((status, request.method.as_str()), (301 | 302, "POST"))
            || (status == 303 && !matches!(request.method.as_str(), "GET" | "HEAD"))
        {
            request.method = "GET".into();
            request.body.clear();
            request.headers.retain(|(name, _)| !BODY_HEADERS.contains(&name.as_str()));
        }
        if target.origin() != request.url.origin() {
            request.headers.retain(|(name, _)| !CREDENTIAL_HEADERS.contains(&name.as_str()));
            // The page's own origin never redirects, so this redirect taints the request's origin.
            if let Some(origin) = &mut self.origin {
                *origin = "null".into();
            }
        }
        request.url = target;
        Ok(())
    }

    fn remove_hidden_headers(&self, mut response: Response) -> Response {
        if self.origin.is_some() {
            response.headers.retain(|(name, _)| !is_forbidden_response_header(name));
        }
        if self.tainting == ResponseType::Cors {
            cors::remove_unexposed_headers(&self.request, &mut response);
        }
        response
    }
}

fn parse_location(base: &Url, location: &str) -> Result<Url, String> {
    // A header value has a character for each byte, and a URL's bytes are UTF-8.
    let bytes = encoding_rs::mem::encode_latin1_lossy(location);
    let target = base.join(&String::from_utf8_lossy(&bytes)).ok();
    let target = target.filter(|target| matches!(target.scheme(), "http" | "https"));
    target.ok_or_else(|| format!("it was redirected to {location}, which is not an HTTP URL."))
}
