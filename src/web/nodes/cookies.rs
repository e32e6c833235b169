//! `document.cookie`. Cookies last for one run, and are not sent with requests.
//!
//! <https://httpwg.org/specs/rfc6265.html#storage-model>

use std::cell::RefCell;
use std::rc::Rc;

use indexmap::IndexMap;

use crate::web::bindings::{Call, Realm, ToJs};
use crate::web::engine::{self, Result};

/// Chromium's limits: the bytes of a name with its value, and the cookies of one domain.
const MAX_COOKIE_BYTES: usize = 4096;
const MAX_COOKIE_COUNT: usize = 180;

struct Cookie {
    value: String,
    /// In milliseconds since the Unix epoch.
    expiry_time: f64,
}

/// By name, oldest first.
#[derive(Default)]
struct CookieJar(RefCell<IndexMap<String, Cookie>>);

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    realm.extend("Document")?.accessor("cookie", get_cookies, set_cookie).map(drop)
}

fn get_current_time(call: &Call) -> Result<f64> {
    let date: engine::Object = call.intrinsics.get("Date")?;
    engine::to_number(&engine::call(&date.get("now")?, &date, &[])?)
}

fn get_cookies(call: &Call) -> Result<String> {
    let now = get_current_time(call)?;
    let jar = call.shared.get::<CookieJar>();
    let mut cookies = jar.0.borrow_mut();
    cookies.retain(|_, cookie| cookie.expiry_time > now);
    let serialize = |(name, Cookie { value, .. }): (&String, &Cookie)| {
        if name.is_empty() { value.clone() } else { format!("{name}={value}") }
    };
    Ok(cookies.iter().map(serialize).collect::<Vec<_>>().join("; "))
}

fn set_cookie(call: &Call) -> Result<()> {
    let text = call.string(0)?;
    let (pair, attributes) = text.split_once(';').unwrap_or((&text, ""));
    let (name, value) = pair.split_once('=').unwrap_or(("", pair));
    let find_attribute = |expected: &str| {
        let mut all = attributes.rsplit(';').map(|attribute| attribute.split_once('=').unwrap_or((attribute, "")));
        all.find(|(name, _)| name.trim().eq_ignore_ascii_case(expected)).map(|(_, value)| value.trim())
    };
    let is_for_other_path =
        find_attribute("path").is_some_and(|path| path.starts_with('/') && !call.url.path().starts_with(path));
    if pair.len() > MAX_COOKIE_BYTES + 1 || pair.is_empty() || is_for_other_path || find_attribute("httponly").is_some()
    {
        return Ok(());
    }
    let mut expiry_time = f64::INFINITY;
    if let Some(seconds) = find_attribute("max-age").and_then(|age| age.parse::<i64>().ok()) {
        expiry_time = get_current_time(call)? + seconds as f64 * 1e3;
    } else if let Some(date) = find_attribute("expires") {
        let parsed = call.call_intrinsic("Date.parse", &call.undefined(), &[date.to_js(call)?])?;
        // `min` ignores the NaN of an invalid date.
        expiry_time = expiry_time.min(engine::to_number(&parsed)?);
    }
    let jar = call.shared.get::<CookieJar>();
    let mut cookies = jar.0.borrow_mut();
    let value = value.trim();
    if cookies.get(name.trim()).is_some_and(|cookie| cookie.value != value) {
        cookies.shift_remove(name.trim());
    }
    cookies.insert(name.trim().into(), Cookie { value: value.into(), expiry_time });
    if cookies.len() > MAX_COOKIE_COUNT {
        cookies.shift_remove_index(0);
    }
    Ok(())
}
