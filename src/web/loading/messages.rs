//! Requests and responses. <https://fetch.spec.whatwg.org/#infrastructure>

use std::sync::Arc;

use data_url::mime::Mime;
use encoding_rs::Encoding;
use url::Url;

pub type HeaderList = Vec<(String, String)>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RequestMode {
    #[default]
    Cors,
    NoCors,
    SameOrigin,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CredentialsMode {
    Omit,
    #[default]
    SameOrigin,
    Include,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RedirectMode {
    #[default]
    Follow,
    Error,
    Manual,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ResponseType {
    /// Constructed by a script.
    #[default]
    Default,
    Basic,
    Cors,
    Opaque,
    OpaqueRedirect,
}

#[derive(Clone)]
pub struct Request {
    pub url: Url,
    pub method: String,
    pub headers: HeaderList,
    pub body: Vec<u8>,
    pub mode: RequestMode,
    pub credentials: CredentialsMode,
    pub redirect: RedirectMode,
}

impl Request {
    pub fn get(url: Url, mode: RequestMode) -> Self {
        Self {
            url,
            method: "GET".into(),
            headers: Vec::new(),
            body: Vec::new(),
            mode,
            credentials: CredentialsMode::default(),
            redirect: RedirectMode::default(),
        }
    }
}

#[derive(Clone, Default)]
pub struct Response {
    pub url: String,
    pub status: u16,
    pub status_text: String,
    pub headers: HeaderList,
    pub body: Arc<[u8]>,
    pub response_type: ResponseType,
    pub is_redirected: bool,
}

impl Response {
    pub fn ok(content_type: &str, body: Arc<[u8]>) -> Self {
        let headers =
            vec![("content-length".into(), body.len().to_string()), ("content-type".into(), content_type.into())];
        Self { status: 200, status_text: "OK".into(), headers, body, ..Default::default() }
    }

    pub fn is_ok(&self) -> bool {
        (200..300).contains(&self.status)
    }

    pub fn mime_type(&self) -> Option<Mime> {
        get_header_values(&self.headers, "content-type").filter_map(|value| value.parse().ok()).last()
    }

    /// The encoding that the `charset` parameter of `Content-Type` names.
    pub fn encoding(&self) -> Option<&'static Encoding> {
        get_charset(&self.mime_type()?)
    }

    /// What `fetch` gives a script. An element uses an opaque response as it arrived.
    pub fn into_filtered(self) -> Self {
        match self.response_type {
            ResponseType::Opaque => Self { response_type: self.response_type, ..Default::default() },
            ResponseType::OpaqueRedirect => {
                Self { response_type: self.response_type, url: self.url, ..Default::default() }
            }
            ResponseType::Default | ResponseType::Basic | ResponseType::Cors => self,
        }
    }
}

pub fn get_charset(mime_type: &Mime) -> Option<&'static Encoding> {
    Encoding::for_label(mime_type.get_parameter("charset")?.as_bytes())
}

pub fn get_header_values<'a>(headers: &'a HeaderList, name: &str) -> impl Iterator<Item = &'a str> {
    headers.iter().filter(move |(other, _)| other.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
}

/// All values of the header `name`, joined with commas.
pub fn get_header(headers: &HeaderList, name: &str) -> Option<String> {
    let values: Vec<_> = get_header_values(headers, name).collect();
    if values.is_empty() { None } else { Some(values.join(", ")) }
}
