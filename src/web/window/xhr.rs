//! <https://xhr.spec.whatwg.org/>

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use data_url::mime::Mime;
use encoding_rs::UTF_8;

use super::blob::{Blob, Reading};
use super::entries::Entries;
use super::fetch::{add_content_type, body_of};
use super::header_guard::HeaderGuard;
use super::request_init::parse_method;
use crate::event_loop::{Priority, TimerId};
use crate::trace::{Kind, TaskSource};
use crate::web::bindings::{Call, Data, Platform, Realm, ToJs};
use crate::web::engine::{Object, Result, Value};
use crate::web::events::{NewEvent, install_handlers};
use crate::web::loading::header_rules::{is_token, normalize_header_value};
use crate::web::loading::{
    self, CredentialsMode, Request, RequestMode, Response, get_charset, get_header, resolve_url,
};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum ReadyState {
    #[default]
    Unsent,
    Opened,
    HeadersReceived,
    Loading,
    Done,
}

#[derive(Default)]
struct Xhr {
    state: Cell<ReadyState>,
    /// Present from `open` until `send`.
    request: RefCell<Option<Request>>,
    synchronous: Cell<bool>,
    in_flight: Cell<bool>,
    /// Grows with each `open` and each failure, so that an old answer is ignored.
    attempt: Cell<u32>,
    response: RefCell<Response>,
    response_type: RefCell<String>,
    override_type: RefCell<Option<Mime>>,
    with_credentials: Cell<bool>,
    timeout: Cell<u32>,
    timer: Cell<Option<TimerId>>,
}

impl Data for Xhr {}

/// One attempt of one request.
#[derive(Clone)]
struct Exchange {
    realm: Rc<Realm>,
    object: Object,
    attempt: u32,
}

impl Exchange {
    fn of(call: &Call) -> Result<Self> {
        Ok(Self { realm: call.realm(), object: call.target()?, attempt: call.data::<Xhr>()?.attempt.get() })
    }

    /// Gives nothing once a listener has aborted or opened the request again.
    fn xhr(&self) -> Option<&Xhr> {
        Platform::data_of::<Xhr>(&self.object).filter(|xhr| xhr.attempt.get() == self.attempt)
    }

    fn enter(&self, state: ReadyState) -> Option<()> {
        let xhr = self.xhr()?;
        xhr.state.set(state);
        if state == ReadyState::Done {
            xhr.in_flight.set(false);
            xhr.timer.take().inspect(|&timer| self.realm.event_loop.clear_timer(timer));
        }
        NewEvent::plain(&self.realm, "readystatechange").fire(&self.object);
        Some(())
    }

    fn report(&self, events: &[&str], size: usize) {
        for event_type in events {
            let event = NewEvent::new(&self.realm, "ProgressEvent", event_type).with("lengthComputable", size > 0);
            event.with("loaded", size).with("total", size).fire(&self.object);
        }
    }

    fn finish(&self, response: Option<Response>) -> Option<()> {
        let Some(response) = response else { return self.fail("error") };
        let (xhr, size) = (self.xhr()?, response.body.len());
        xhr.response.replace(response);
        if !xhr.synchronous.get() {
            self.enter(ReadyState::HeadersReceived)?;
            self.enter(ReadyState::Loading)?;
            self.report(&["progress"], size);
        }
        self.enter(ReadyState::Done).map(|()| self.report(&["load", "loadend"], size))
    }

    fn fail(&self, how: &str) -> Option<()> {
        let xhr = self.xhr()?;
        xhr.response.take();
        xhr.attempt.set(self.attempt + 1);
        let failed = Self { attempt: self.attempt + 1, ..self.clone() };
        failed.enter(ReadyState::Done).map(|()| self.report(&[how, "loadend"], 0))
    }
}

fn open(call: &Call) -> Result<()> {
    let xhr = call.data::<Xhr>()?;
    let method = parse_method(call, &call.string(0)?, "SyntaxError", "SecurityError")?;
    let url = resolve_url(call, &call.string(1)?).ok_or_else(|| call.fail("SyntaxError", "Invalid URL"))?;
    xhr.attempt.update(|attempt| attempt + 1);
    xhr.request.replace(Some(Request { method, ..Request::get(url, RequestMode::Cors) }));
    xhr.synchronous.set(call.len() > 2 && !call.flag(2));
    xhr.in_flight.set(false);
    xhr.response.take();
    call.platform()?.take_slot("response");
    if xhr.state.get() != ReadyState::Opened {
        Exchange::of(call)?.enter(ReadyState::Opened);
    }
    Ok(())
}

fn not_opened(call: &Call) -> rquickjs::Error {
    call.fail("InvalidStateError", "The object's state must be OPENED.")
}

fn set_request_header(call: &Call) -> Result<()> {
    let name = call.string(0)?;
    let value = call.string(1)?;
    let mut request = call.data::<Xhr>()?.request.borrow_mut();
    let request = request.as_mut().ok_or_else(|| not_opened(call))?;
    if !is_token(&name) || normalize_header_value(&value).is_none() {
        return Err(call.fail("SyntaxError", &format!("'{name}: {value}' is not a valid HTTP header.")));
    }
    let Some((name, value)) = HeaderGuard::Request.check_header(call, &name, &value)? else { return Ok(()) };
    match request.headers.iter_mut().find(|(other, _)| *other == name) {
        Some((_, combined)) => combined.extend([", ", &value]),
        None => request.headers.push((name, value)),
    }
    Ok(())
}

fn set_with_credentials(call: &Call) -> Result<()> {
    let xhr = call.data::<Xhr>()?;
    if xhr.in_flight.get() || !matches!(xhr.state.get(), ReadyState::Unsent | ReadyState::Opened) {
        return Err(call.fail("InvalidStateError", "The value may only be set before the request is sent."));
    }
    Ok(xhr.with_credentials.set(call.flag(0)))
}

fn override_mime_type(call: &Call) -> Result<()> {
    let xhr = call.data::<Xhr>()?;
    if matches!(xhr.state.get(), ReadyState::Loading | ReadyState::Done) {
        return Err(call.fail("InvalidStateError", "MimeType cannot be overridden when the state is LOADING or DONE."));
    }
    let mime_type = call.string(0)?.parse().unwrap_or_else(|_| Mime::new("application", "octet-stream"));
    xhr.override_type.replace(Some(mime_type));
    Ok(())
}

/// <https://xhr.spec.whatwg.org/#text-response>
fn decode_text(xhr: &Xhr) -> String {
    let response = xhr.response.borrow();
    let encoding = xhr.override_type.borrow().as_ref().and_then(get_charset).or_else(|| response.encoding());
    encoding.unwrap_or(UTF_8).decode(&response.body).0.into_owned()
}

fn send(call: &Call) -> Result<()> {
    let (xhr, exchange) = (call.data::<Xhr>()?, Exchange::of(call)?);
    let mut request = xhr.request.take().ok_or_else(|| not_opened(call))?;
    if xhr.with_credentials.get() {
        request.credentials = CredentialsMode::Include;
    }
    let takes_body = !matches!(request.method.as_str(), "GET" | "HEAD");
    if let Some(body) =
        call.optional(0).filter(|body| !body.is_null() && takes_body).as_ref().map(body_of).transpose()?
    {
        add_content_type(&mut request.headers, &body);
        request.body = body.bytes.to_vec();
    }
    if xhr.synchronous.get() {
        let response =
            loading::fetch_blocking(call, request).ok_or_else(|| call.fail("NetworkError", "Failed to load."));
        xhr.state.set(ReadyState::Done);
        return response.map(|response| _ = exchange.finish(Some(response)));
    }
    xhr.in_flight.set(true);
    exchange.report(&["loadstart"], 0);
    if xhr.timeout.get() > 0 {
        let (delay, label, late) = (
            Duration::from_millis(xhr.timeout.get().into()),
            call.engine.named(Kind::Timeout, "timeout"),
            exchange.clone(),
        );
        let queue = (TaskSource::Networking, Priority::Normal);
        xhr.timer.set(Some(call.event_loop.queue_task_after(delay, queue, label, move |_| _ = late.fail("timeout"))));
    }
    loading::fetch(call, request, move |response| _ = exchange.finish(response));
    Ok(())
}

fn response(call: &Call, kind: &str) -> Result<Value> {
    let xhr = call.data::<Xhr>()?;
    let Response { headers, body, status, .. } = xhr.response.borrow().clone();
    let override_type = xhr.override_type.borrow().as_ref().map(Mime::to_string);
    let blob =
        Blob { kind: override_type.or_else(|| get_header(&headers, "content-type")).unwrap_or_default(), bytes: body };
    let reading = Reading::METHODS
        .into_iter()
        .find(|(name, _)| name.eq_ignore_ascii_case(kind))
        .map_or(Reading::Text, |(_, it)| it);
    match (reading, call.platform()?.slot("response")) {
        (Reading::Text, _) if xhr.state.get() == ReadyState::HeadersReceived => "".to_js(call),
        (Reading::Text, _) => decode_text(xhr).to_js(call),
        (_, Some(known)) => Ok(known),
        _ if xhr.state.get() != ReadyState::Done || status == 0 => Ok(call.null()),
        _ => {
            let value = call.attempt(blob.read(call, reading)).to_js(call)?;
            call.platform()?.set_slot("response", value.clone());
            Ok(value)
        }
    }
}

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    let xhr = realm.constructible("XMLHttpRequest", Some("EventTarget"), 0, |call| call.construct(Xhr::default()))?;
    install_handlers(&xhr, "abort error load loadend loadstart progress readystatechange timeout")?;
    let headers = |call: &Call| {
        Ok::<_, rquickjs::Error>(
            Entries::headers(call.data::<Xhr>()?.response.borrow().headers.clone(), HeaderGuard::Immutable).pairs(),
        )
    };
    let kind = |call: &Call| Ok(call.data::<Xhr>()?.response_type.borrow().clone());
    xhr.constants(&[("UNSENT", 0), ("OPENED", 1), ("HEADERS_RECEIVED", 2), ("LOADING", 3), ("DONE", 4)])?
        .getter("readyState", |call| Ok(call.data::<Xhr>()?.state.get() as u32))?
        .getter("status", |call| Ok(call.data::<Xhr>()?.response.borrow().status))?
        .getter("statusText", |call| Ok(call.data::<Xhr>()?.response.borrow().status_text.clone()))?
        .getter("responseURL", |call| Ok(call.data::<Xhr>()?.response.borrow().url.clone()))?
        .getter("responseText", |call| response(call, "text"))?
        .getter("response", move |call| response(call, &kind(call)?))?
        .accessor("responseType", kind, |call| match call.string(0)? {
            kind if kind == "document" => {
                Err(call.fail("NotSupportedError", "loopscope does not give responses as documents."))
            }
            kind => Ok(_ = call.data::<Xhr>()?.response_type.replace(kind)),
        })?
        .accessor(
            "timeout",
            |call| Ok(call.data::<Xhr>()?.timeout.get()),
            |call| Ok(call.data::<Xhr>()?.timeout.set(call.long(0)? as u32)),
        )?
        .method("open", 2, open)?
        .method("send", 0, send)?
        .accessor("withCredentials", |call| Ok(call.data::<Xhr>()?.with_credentials.get()), set_with_credentials)?
        .method("overrideMimeType", 1, override_mime_type)?
        .method("setRequestHeader", 2, set_request_header)?
        .method("abort", 0, |call| {
            let xhr = call.data::<Xhr>()?;
            if xhr.in_flight.get() {
                Exchange::of(call)?.fail("abort");
            }
            Ok(xhr.state.update(|state| if state == ReadyState::Done { ReadyState::Unsent } else { state }))
        })?
        .method("getResponseHeader", 1, move |call| Ok(get_header(&headers(call)?, &call.string(0)?)))?
        .method("getAllResponseHeaders", 0, move |call| {
            Ok(headers(call)?.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect::<String>())
        })?;
    Ok(())
}
