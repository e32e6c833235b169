//! A loopback HTTP server whose response the query describes. It logs each request, and `/log` returns the log.
//! `scripts/record/record-loading.mts` has the same server for Chromium and Node.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use url::Url;

const LOGGED_HEADERS: [&str; 9] = [
    "origin",
    "access-control-request-method",
    "access-control-request-headers",
    "authorization",
    "cookie",
    "content-type",
    "content-length",
    "transfer-encoding",
    "x-test",
];

pub type RequestLog = Arc<Mutex<Vec<String>>>;

/// Starts a server that appends to `log`, and returns its origin.
pub fn start_server(log: &RequestLog) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    let log = log.clone();
    std::thread::spawn(move || {
        for connection in listener.incoming() {
            // A client may disconnect early.
            answer_request(&mut connection.unwrap(), &log).ok();
        }
    });
    origin
}

pub fn answer_request(stream: &mut (impl Read + Write), log: &RequestLog) -> io::Result<()> {
    let mut reader = BufReader::new(&mut *stream);
    let mut head = Vec::new();
    for line in reader.by_ref().lines() {
        match line? {
            line if line.is_empty() => break,
            line => head.push(line),
        }
    }
    let request_line: Vec<_> = head.first().ok_or(io::ErrorKind::UnexpectedEof)?.split(' ').collect();
    let method = request_line[0];
    let url = Url::parse("http://127.0.0.1").unwrap().join(request_line[1]).unwrap();
    let get_header = |name: &str| {
        let mut headers = head[1..].iter().filter_map(|line| line.split_once(": "));
        headers.find(|(other, _)| other.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    };
    let mut body = String::new();
    reader.take(get_header("content-length").map_or(0, |length| length.parse().unwrap())).read_to_string(&mut body)?;

    if url.path() == "/log" {
        let entries = std::mem::take(&mut *log.lock().unwrap()).join("\n");
        return write_response(stream, "200", &["access-control-allow-origin: *".into()], entries.as_bytes());
    }
    let mut entry = vec![method.to_owned(), url.path().into()];
    entry.extend(LOGGED_HEADERS.iter().filter_map(|name| Some(format!("{name}={}", get_header(name)?))));
    entry.push(body);
    log.lock().unwrap().push(entry.join(" ").trim_end().into());
    write_described_response(stream, method, &url)
}

fn write_described_response(stream: &mut impl Write, method: &str, url: &Url) -> io::Result<()> {
    let get_values = |name: &str| -> Vec<String> {
        url.query_pairs().filter(|(key, _)| key == name).map(|(_, value)| value.into()).collect()
    };
    let prefix = if method == "OPTIONS" { "preflight-" } else { "" };
    let mut status = get_values(&format!("{prefix}status")).pop().unwrap_or("200".into());
    let mut headers = get_values(&format!("{prefix}header"));
    let redirect_count: u32 = get_values("redirects").pop().map_or(0, |count| count.parse().unwrap());
    if redirect_count > 0 {
        status = "302".into();
        headers.push(format!("location: ?redirects={}&header=access-control-allow-origin:+*", redirect_count - 1));
    }
    let body = if method == "HEAD" { String::new() } else { get_values("body").concat() };
    write_response(stream, &status, &headers, &encoding_rs::mem::encode_latin1_lossy(&body))
}

fn write_response(stream: &mut impl Write, status: &str, headers: &[String], body: &[u8]) -> io::Result<()> {
    let headers: String = headers.iter().map(|header| format!("{header}\r\n")).collect();
    let head = format!("HTTP/1.1 {status} \r\nconnection: close\r\ncontent-length: {}\r\n{headers}\r\n", body.len());
    stream.write_all(&[head.as_bytes(), body].concat())?;
    stream.flush()
}
