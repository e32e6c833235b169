//! Checks the MIME type of a fetched script, and decodes its text.
//!
//! <https://html.spec.whatwg.org/multipage/webappapis.html#fetching-scripts>

use encoding_rs::Encoding;

use super::messages::{Response, get_header};
use crate::text_file;

/// <https://mimesniff.spec.whatwg.org/#javascript-mime-type>
#[rustfmt::skip]
const JAVASCRIPT_MIME_TYPES: [&str; 16] = [
    "application/ecmascript", "application/javascript", "application/x-ecmascript", "application/x-javascript",
    "text/ecmascript", "text/javascript", "text/javascript1.0", "text/javascript1.1", "text/javascript1.2",
    "text/javascript1.3", "text/javascript1.4", "text/javascript1.5", "text/jscript", "text/livescript",
    "text/x-ecmascript", "text/x-javascript",
];

/// Decodes a classic script. `fallback` applies if neither a byte order mark nor the response names an encoding.
pub fn decode_classic_script(response: &Response, fallback: &'static Encoding) -> Result<String, String> {
    let essence = get_essence(response);
    let is_media =
        essence == "text/csv" || ["audio/", "image/", "video/"].iter().any(|prefix| essence.starts_with(prefix));
    let options = get_header(&response.headers, "x-content-type-options").unwrap_or_default();
    if is_media || options.split(',').next().is_some_and(|first| first.trim().eq_ignore_ascii_case("nosniff")) {
        require_javascript_type(response)?;
    }
    Ok(text_file::decode_source_as(&response.body, response.encoding().unwrap_or(fallback)))
}

/// Decodes a module or a script for `importScripts`, which are UTF-8 and need a JavaScript MIME type.
pub fn decode_strict_script(response: &Response) -> Result<String, String> {
    require_javascript_type(response)?;
    Ok(text_file::decode_source(&response.body))
}

fn require_javascript_type(response: &Response) -> Result<(), String> {
    let essence = get_essence(response);
    if JAVASCRIPT_MIME_TYPES.contains(&essence.as_str()) {
        Ok(())
    } else {
        Err(format!("its MIME type is \"{essence}\", which is not JavaScript."))
    }
}

fn get_essence(response: &Response) -> String {
    response.mime_type().map(|mime_type| format!("{}/{}", mime_type.type_, mime_type.subtype)).unwrap_or_default()
}
