//! One HTTP exchange, with no redirects. It blocks.

use std::sync::LazyLock;
use std::time::Duration;

use encoding_rs::mem::{decode_latin1, encode_latin1_lossy};
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use url::Position;

use super::messages::{Request, Response};
use super::proxy;

pub const MAX_BODY: u64 = 256 << 20;
const NETWORK_TIMEOUT: Duration = Duration::from_secs(60);

/// Trusts the roots in `SSL_CERT_FILE` and `SSL_CERT_DIR`, or else the system's. With neither, it keeps the bundled ones.
static TLS_CONFIG: LazyLock<TlsConfig> = LazyLock::new(|| {
    let roots = rustls_native_certs::load_native_certs().certs;
    if roots.is_empty() {
        return TlsConfig::default();
    }
    let roots = RootCerts::from(roots.iter().map(|root| Certificate::from_der(root).to_owned()));
    TlsConfig::builder().root_certs(roots).build()
});

/// Sends `request`, with `origin` as its `Origin` header.
pub fn send(request: &Request, origin: Option<&str>) -> Result<Response, String> {
    let proxy = proxy::select_proxy(&request.url, |name| std::env::var(name).ok())?;
    exchange(request, origin, proxy).map_err(|error| format!("{error}."))
}

fn exchange(request: &Request, origin: Option<&str>, proxy: Option<ureq::Proxy>) -> Result<Response, ureq::Error> {
    let Request { url, method, headers, body, .. } = request;
    let mut config = ureq::config::Config::builder()
        .http_status_as_error(false)
        .allow_non_standard_methods(true)
        .max_redirects(0)
        .max_redirects_will_error(false)
        .timeout_global(Some(NETWORK_TIMEOUT));
    if url.scheme() == "https" || proxy.as_ref().is_some_and(|proxy| proxy.protocol() == ureq::ProxyProtocol::Https) {
        config = config.tls_config(TLS_CONFIG.clone());
    }
    let agent = config.proxy(proxy).build().new_agent();

    let mut builder = ureq::http::Request::builder().method(method.as_str()).uri(&url[..Position::AfterQuery]);
    for (name, value) in headers {
        builder = builder.header(name, &*encode_latin1_lossy(value));
    }
    if let Some(origin) = origin {
        builder = builder.header("origin", origin);
    }
    // With no body, ureq would send these methods chunked. An empty one gives `Content-Length: 0`.
    let mut response = if body.is_empty() && !matches!(method.as_str(), "POST" | "PUT" | "PATCH") {
        agent.run(builder.body(())?)?
    } else {
        agent.run(builder.body(body.as_slice())?)?
    };

    let headers = response.headers().iter();
    Ok(Response {
        status: response.status().as_u16(),
        status_text: response.status().canonical_reason().unwrap_or_default().into(),
        headers: headers.map(|(name, value)| (name.to_string(), decode_latin1(value.as_bytes()).into())).collect(),
        body: response.body_mut().with_config().limit(MAX_BODY).read_to_vec()?.into(),
        ..Default::default()
    })
}
