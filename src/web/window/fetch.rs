//! <https://fetch.spec.whatwg.org/#fetch-api>. Bodies arrive whole: there are no streams.

use std::cell::Cell;
use std::hash::BuildHasher;
use std::rc::Rc;

use rustc_hash::FxBuildHasher;

use super::abort::{abort_reason, on_abort, signal_option};
use super::blob::{Blob, Reading};
use super::entries::{Entries, Pairs, encode, install_entries};
use super::header_guard::HeaderGuard;
use super::request_init::{Keyword, get_header_guard, parse_method};
use crate::web::bindings::{Call, Data, Dictionary, Platform, Realm, ToJs};
use crate::web::engine::{self, Object, Promise, Result, Value};
use crate::web::loading::header_rules::is_safelisted_method;
use crate::web::loading::{
    self, CredentialsMode, RedirectMode, Request, RequestMode, Response, ResponseType, get_header, resolve_url,
};

/// A request or a response. Its other members are slots.
#[derive(Default)]
struct Body {
    content: Option<Blob>,
    used: Cell<bool>,
}

impl Data for Body {}

const REQUEST_MEMBERS: [&str; 7] = ["url", "method", "headers", "signal", "mode", "credentials", "redirect"];
const RESPONSE_MEMBERS: [&str; 7] = ["url", "status", "ok", "statusText", "headers", "type", "redirected"];

/// What a script gave as a body.
pub fn body_of(value: &Value) -> Result<Blob> {
    match Platform::data_of::<Entries>(value) {
        Some(form @ Entries::Form(_)) => Ok(multipart(&form.pairs())),
        Some(form) => Ok(Blob {
            kind: "application/x-www-form-urlencoded;charset=UTF-8".into(),
            bytes: encode(&form.pairs()).into_bytes().into(),
        }),
        None => Blob::of(value),
    }
}

/// <https://html.spec.whatwg.org/multipage/form-control-infrastructure.html#multipart-form-data>
fn multipart(pairs: &Pairs) -> Blob {
    // It must be in no value, and the same in each run.
    let boundary = format!("----FormBoundary{:016x}", FxBuildHasher.hash_one(pairs));
    let with_crlf = |text: &str| text.replace("\r\n", "\n").replace(['\r', '\n'], "\r\n");
    let part = |(name, value): &(String, String)| {
        let name = with_crlf(name).replace("\r\n", "%0D%0A").replace('"', "%22");
        format!("--{boundary}\r\nContent-Disposition: form-data; name=\"{name}\"\r\n\r\n{}\r\n", with_crlf(value))
    };
    let text = pairs.iter().map(part).collect::<String>() + &format!("--{boundary}--\r\n");
    Blob { kind: format!("multipart/form-data; boundary={boundary}"), bytes: text.into_bytes().into() }
}

pub fn add_content_type(headers: &mut Pairs, body: &Blob) {
    if !body.kind.is_empty() && get_header(headers, "content-type").is_none() {
        headers.push(("content-type".into(), body.kind.clone()));
    }
}

/// The request that the arguments of `fetch` describe, and its signal.
fn request_of(call: &Call) -> Result<(Request, Option<Value>)> {
    let (input, init) = (call.arg(0), call.dictionary(1)?);
    let template = Platform::of(&input).filter(|it| it.data::<Body>().is_some());
    let member = |name| Ok::<_, rquickjs::Error>(init.get(name)?.or_else(|| template?.slot(name)));
    let address = engine::to_string(&template.and_then(|it| it.slot("url")).unwrap_or(input.clone()))?;
    let url = resolve_url(call, &address)
        .ok_or_else(|| call.fail("TypeError", &format!("Failed to parse URL from {address}")))?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err(call.fail("TypeError", "Request cannot be constructed from a URL that includes credentials."));
    }
    let mode = RequestMode::from_member(call, member("mode")?)?;
    let credentials = CredentialsMode::from_member(call, member("credentials")?)?;
    let redirect = RedirectMode::from_member(call, member("redirect")?)?;
    let method = member("method")?.map_or(Ok("GET".into()), |method| engine::to_string(&method))?;
    let method = parse_method(call, &method, "TypeError", "TypeError")?;
    if mode == RequestMode::NoCors && !is_safelisted_method(&method) {
        return Err(call.fail("TypeError", &format!("'{method}' is unsupported in no-cors mode.")));
    }
    let guard = get_header_guard(mode);
    let mut headers = guard.check_headers(call, Entries::pairs_from(call, member("headers")?)?)?;
    let body = init.get("body")?.filter(|body| !body.is_null()).as_ref().map(body_of).transpose()?;
    let body = body.or_else(|| template?.data::<Body>()?.content.clone());
    if body.is_some() && matches!(method.as_str(), "GET" | "HEAD") {
        return Err(call.fail("TypeError", "Request with GET/HEAD method cannot have body."));
    }
    body.iter().for_each(|body| add_content_type(&mut headers, body));
    // The guard applies to the body's type too.
    let headers = guard.check_headers(call, headers)?;
    let signal = signal_option(call, &init)?.or_else(|| template?.slot("signal").filter(Value::is_object));
    let body = body.map(|body| body.bytes.to_vec()).unwrap_or_default();
    Ok((Request { url, method, headers, body, mode, credentials, redirect }, signal))
}

fn response_object(realm: &Rc<Realm>, response: Response, has_body: bool) -> Result<Object> {
    let ok = response.is_ok();
    let Response { url, status, status_text, headers, body, response_type, is_redirected } = response;
    let kind = get_header(&headers, "content-type").unwrap_or_default().to_ascii_lowercase();
    let content = has_body.then_some(Blob { kind, bytes: body });
    let (type_name, guard) = match response_type {
        ResponseType::Default => ("default", HeaderGuard::Response),
        ResponseType::Basic => ("basic", HeaderGuard::Immutable),
        ResponseType::Cors => ("cors", HeaderGuard::Immutable),
        ResponseType::Opaque => ("opaque", HeaderGuard::Immutable),
        ResponseType::OpaqueRedirect => ("opaqueredirect", HeaderGuard::Immutable),
    };
    let values = [
        url.to_js(realm)?,
        status.to_js(realm)?,
        ok.to_js(realm)?,
        status_text.to_js(realm)?,
        realm.create("Headers", Entries::headers(headers, guard))?.into(),
        type_name.to_js(realm)?,
        is_redirected.to_js(realm)?,
    ];
    realm.create_with("Response", Body { content, ..Default::default() }, RESPONSE_MEMBERS.into_iter().zip(values))
}

fn new_response(call: &Call, body: Option<Blob>, init: Dictionary) -> Result<Object> {
    let status = init.number("status")?.unwrap_or(200.0) as u16;
    if !(200..600).contains(&status) {
        return Err(call.fail("RangeError", "The status provided is outside the range [200, 599]."));
    }
    let status_text = init.string("statusText")?.unwrap_or_default();
    let mut headers = HeaderGuard::Response.check_headers(call, Entries::pairs_from(call, init.get("headers")?)?)?;
    body.iter().for_each(|body| add_content_type(&mut headers, body));
    let response =
        Response { status, status_text, headers, body: body.clone().unwrap_or_default().bytes, ..Default::default() };
    response_object(call, response, body.is_some())
}

fn fetch(call: &Call) -> Result<Promise> {
    let (request, signal) = request_of(call)?;
    if let Some(reason) = signal.as_ref().and_then(abort_reason) {
        return Err(call.ctx.throw(reason));
    }
    let (realm, (promise, result)) = (call.realm(), call.deferred()?);
    let aborting = result.clone();
    let on_abort = signal.map(|signal| on_abort(&signal, move |reason| aborting.settle(Err(reason.clone()))));
    loading::fetch(call, request, move |response| {
        let response = response.ok_or_else(|| realm.type_error("Failed to fetch")).and_then(|response| {
            let has_body = !matches!(response.status, 0 | 204 | 205 | 304);
            response_object(&realm, response, has_body)
        });
        result.settle(response.map(Value::from).map_err(|error| realm.reason(error)));
        drop(on_abort);
    });
    Ok(promise)
}

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    realm.globals().method("fetch", 1, |call| fetch(call).or_else(|error| call.settled(Err(error))))?;
    install_entries(&realm.constructible("Headers", None, 0, |call| {
        let headers = HeaderGuard::None.check_headers(call, Entries::pairs_from(call, call.optional(0))?)?;
        call.construct(Entries::headers(headers, HeaderGuard::None))
    })?)?;
    realm.constructible("Request", None, 1, |call| {
        let (Request { url, method, headers, body, mode, credentials, redirect }, signal) = request_of(call)?;
        let content = (!body.is_empty()).then(|| Blob { kind: String::new(), bytes: body.into() });
        let values = [
            url.as_str().to_js(call)?,
            method.to_js(call)?,
            call.create("Headers", Entries::headers(headers, get_header_guard(mode)))?.into(),
            signal.to_js(call)?,
            mode.to_keyword().to_js(call)?,
            credentials.to_keyword().to_js(call)?,
            redirect.to_keyword().to_js(call)?,
        ];
        call.create_with("Request", Body { content, ..Default::default() }, REQUEST_MEMBERS.into_iter().zip(values))
    })?;
    let construct = |call: &Call| {
        new_response(
            call,
            call.optional(0).filter(|it| !it.is_null()).as_ref().map(body_of).transpose()?,
            call.dictionary(1)?,
        )
    };
    realm.constructible("Response", None, 0, construct)?.statics()?.method("json", 1, |call| {
        let json = call
            .ctx
            .json_stringify(call.arg(0))?
            .ok_or_else(|| call.fail("TypeError", "The data is not JSON serializable"))?;
        new_response(call, Some(Blob { kind: "application/json".into(), ..Blob::of(&json)? }), call.dictionary(1)?)
    })?;

    for (name, members) in [("Request", &REQUEST_MEMBERS[..]), ("Response", &RESPONSE_MEMBERS[..])] {
        let interface = realm.extend(name)?;
        let unread = |call: &Call| {
            let body = call.data::<Body>()?;
            if body.used.get() {
                Err(call.fail("TypeError", "body stream already read"))
            } else {
                Ok(body.content.clone())
            }
        };
        for (method, reading) in Reading::METHODS {
            let read = move |call: &Call| {
                let content = unread(call)?;
                call.data::<Body>()?.used.set(content.is_some());
                content.unwrap_or_default().read_later(call, method, reading)
            };
            interface.method(method, 0, move |call| read(call).or_else(|error| call.settled(Err(error))))?;
        }
        interface.slots(members)?.getter("bodyUsed", |call| Ok(call.data::<Body>()?.used.get()))?.method(
            "clone",
            0,
            move |call| {
                let original = call.platform()?;
                let slots = members.iter().filter_map(|&member| Some((member, original.slot(member)?)));
                let copy = call.create_with(name, Body { content: unread(call)?, ..Default::default() }, slots)?;
                let headers = original.slot("headers").ok_or_else(|| call.illegal_invocation())?;
                let Some(Entries::Headers(pairs, guard)) = Platform::data_of::<Entries>(&headers) else {
                    return Err(call.illegal_invocation());
                };
                let headers = call.create("Headers", Entries::Headers(pairs.clone(), *guard))?;
                Platform::of(&copy).inspect(|copy| copy.set_slot("headers", headers));
                Ok(copy)
            },
        )?;
    }
    Ok(())
}
