//! The cases in `tests/loading`, proxies and certificates. Every server is on the loopback interface.

use std::fs;
use std::net::TcpListener;
use std::sync::Arc;

use rustls::crypto::aws_lc_rs;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use crate::echo_server::{RequestLog, answer_request, start_server};
use crate::support::{Folder, Run, finish, in_project, loopscope};

const ALLOW_ANY_ORIGIN: &str = "header=access-control-allow-origin:+*";

/// Checks that the case `name` prints what Chromium or Node printed, on both clocks, and exits with `expected_code`.
fn check_case(name: &str, expected_code: i32) {
    let source = in_project("tests/loading");
    let directory = Folder::with(&[]);
    directory.write(name, &fs::read(source.join(name)).unwrap());
    for entry in source.join("support").read_dir().unwrap().map(Result::unwrap) {
        directory.write(&format!("support/{}", entry.file_name().display()), &fs::read(entry.path()).unwrap());
    }
    let expected = fs::read_to_string(source.join(name).with_extension("out")).unwrap();
    let profile = if name.ends_with(".mjs") { "node" } else { "browser" };
    for clock in ["virtual", "real"] {
        let log = RequestLog::default();
        let origins = [start_server(&log), start_server(&log)];
        directory.write("support/servers.js", format!("export default {origins:?};").as_bytes());
        let run = directory.run(&[name, "--allow-net", "--clock", clock, "--profile", profile]);
        for (actual, expected) in run.out.lines().zip(expected.lines()) {
            assert_eq!(actual, expected, "{name} on the {clock} clock:\n{}{}", run.out, run.err);
        }
        assert_eq!((&run.out, run.code), (&expected, expected_code), "{name} on the {clock} clock: {}", run.err);
    }
}

#[test]
fn redirects_follow_fetch() {
    check_case("redirects.html", 0);
}

#[test]
fn cross_origin_requests_follow_cors() {
    check_case("cors.html", 1);
}

#[test]
fn methods_and_headers_are_checked() {
    check_case("headers.html", 0);
}

#[test]
fn node_has_no_same_origin_policy() {
    check_case("node-fetch.mjs", 0);
}

#[test]
fn scripts_need_a_suitable_mime_type() {
    check_case("script-types.html", 1);
}

#[test]
fn pages_are_decoded_in_their_declared_encoding() {
    for encoding in ["windows-1252", "gbk", "shift-jis", "byte-order-mark"] {
        check_case(&format!("encoding-{encoding}.html"), 0);
    }
}

#[test]
fn subresources_are_decoded_in_their_declared_encoding() {
    check_case("encoding-subresources.html", 0);
}

#[test]
fn malformed_urls_fail_to_load() {
    check_case("malformed-urls.html", 1);
}

#[test]
fn decode_settles_with_the_image_request() {
    check_case("image-decode.html", 0);
}

/// Prints the body or the error name of `url`, with only `variables` of the proxy and certificate variables set.
fn fetch_with_environment(url: &str, variables: &[(&str, &str)]) -> Run {
    let script =
        format!("console.log(await fetch('{url}').then((response) => response.text(), ({{ name }}) => name));");
    let directory = Folder::with(&[("a.mjs", &script)]);
    let mut command = loopscope();
    for name in ["http_proxy", "https_proxy", "all_proxy", "no_proxy", "ssl_cert_file", "ssl_cert_dir"] {
        command.env_remove(name).env_remove(name.to_uppercase());
    }
    finish(command.envs(variables.iter().copied()).arg("run").arg(directory.path("a.mjs")).arg("--allow-net"))
}

#[test]
fn a_proxy_serves_its_own_scheme_and_never_loopback() {
    let [server_log, http_log, https_log] = [(); 3].map(|()| RequestLog::default());
    let [server, http_proxy, https_proxy] = [&server_log, &http_log, &https_log].map(start_server);
    let variables = [("HTTP_PROXY", &*http_proxy), ("HTTPS_PROXY", &*https_proxy), ("ALL_PROXY", &*https_proxy)];
    let count_requests = || [&server_log, &http_log, &https_log].map(|log| log.lock().unwrap().len());

    let run = fetch_with_environment(&format!("{server}/?{ALLOW_ANY_ORIGIN}&body=direct"), &variables);
    assert_eq!((&*run.out, count_requests()), ("direct\n", [1, 0, 0]), "{}", run.err);
    // The mock proxy answers for this host, whose name is never resolved.
    let run = fetch_with_environment(&format!("http://host.invalid/?{ALLOW_ANY_ORIGIN}&body=proxied"), &variables);
    assert_eq!((&*run.out, count_requests()), ("proxied\n", [1, 1, 0]), "{}", run.err);
}

/// `tests/certificates` has a test authority, and its certificate and key for 127.0.0.1. They expire in 2120.
#[test]
fn a_private_authority_is_trusted_through_ssl_cert_file() {
    let read_fixture = |name| fs::read(in_project("tests/certificates").join(name)).unwrap();
    let certificates = vec![CertificateDer::from(read_fixture("server.der"))];
    let key = PrivateKeyDer::try_from(read_fixture("server-key.der")).unwrap();
    let provider = Arc::new(aws_lc_rs::default_provider());
    let builder = ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions().unwrap();
    let config = Arc::new(builder.with_no_client_auth().with_single_cert(certificates, key).unwrap());
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("https://{}/?{ALLOW_ANY_ORIGIN}&body=trusted", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for connection in listener.incoming() {
            let mut stream = StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), connection.unwrap());
            // The client that does not trust the authority ends the handshake.
            answer_request(&mut stream, &RequestLog::default()).ok();
        }
    });

    let untrusted = fetch_with_environment(&url, &[]);
    assert!(untrusted.out == "TypeError\n" && untrusted.err.contains("UnknownIssuer"), "{}", untrusted.err);
    let authority = in_project("tests/certificates/authority.pem");
    let trusted = fetch_with_environment(&url, &[("SSL_CERT_FILE", authority.to_str().unwrap())]);
    assert_eq!(trusted.out, "trusted\n", "{}", trusted.err);
}
