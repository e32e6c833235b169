//! The script element: when its script is fetched, and when it runs.
//!
//! <https://html.spec.whatwg.org/multipage/scripting.html#prepare-the-script-element>

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

use encoding_rs::Encoding;
use url::Url;

use super::cross_origin::CorsSetting;
use super::lifecycle::get_document_encoding;
use super::messages::Response;
use super::modules::{add_import_map, add_module, fetch_graph, module_at, run_module};
use super::requests::{LoadDelay, fetch_part, record_script_failure, report_malformed_url, resolve_url};
use super::script_source::decode_classic_script;
use super::site::name_of;
use crate::trace::{Kind, TaskSource};
use crate::web::bindings::Realm;
use crate::web::dom::NodeId;
use crate::web::engine::{Object, Result, ScriptText};
use crate::web::events::{NewEvent, run_script};
use crate::web::nodes::{state_of, wrap};

const JAVASCRIPT_TYPES: [&str; 5] =
    ["", "text/javascript", "application/javascript", "text/ecmascript", "application/ecmascript"];

pub enum Program {
    Classic(ScriptText),
    Module(String),
    Failed,
}

/// A script that has been asked for, and may have arrived.
pub struct Prepared {
    element: Object,
    external: bool,
    program: RefCell<Option<Program>>,
    waiter: Cell<Option<Box<dyn FnOnce()>>>,
    _delay: LoadDelay,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Timing {
    Now,
    BlocksParser,
    AfterParsing,
    InOrder,
    WhenReady,
}

#[derive(Default)]
struct Scripts {
    current: RefCell<Option<Object>>,
    in_order: RefCell<VecDeque<Rc<Prepared>>>,
}

/// Set once a script has said `async = false`.
#[derive(Default)]
struct InOrder(Cell<bool>);

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    realm
        .extend("Document")?
        .getter("currentScript", |call| Ok(call.shared.get::<Scripts>().current.borrow().clone()))?;
    realm.extend("HTMLScriptElement")?.accessor(
        "charset",
        |call| Ok(call.dom.attribute(call.element()?, "charset").unwrap_or_default()),
        |call| Ok(call.dom.set_attribute(call.element()?, "charset", &call.string(0)?)),
    )?;
    realm.extend("HTMLScriptElement")?.accessor(
        "async",
        |call| Ok(call.dom.has_attribute(call.element()?, "async")),
        |call| {
            state_of::<InOrder>(call, call.element()?).0.set(!call.flag(0));
            Ok(call.dom.toggle_attribute(call.element()?, "async", call.flag(0)))
        },
    )?;
    Ok(())
}

impl Prepared {
    pub fn new(realm: &Rc<Realm>, element: NodeId, external: bool) -> Option<Rc<Self>> {
        let (element, _delay) = (wrap(realm, element).ok()?, LoadDelay::new(realm));
        Some(Rc::new(Self { element, external, program: RefCell::default(), waiter: Cell::default(), _delay }))
    }

    pub fn is_ready(&self) -> bool {
        self.program.borrow().is_some()
    }

    pub fn set_ready(&self, program: Program) {
        self.program.replace(Some(program));
        self.waiter.take().into_iter().for_each(|waiter| waiter());
    }

    /// For a script that is not ready yet.
    pub fn when_ready(&self, waiter: impl FnOnce() + 'static) {
        self.waiter.set(Some(Box::new(waiter)));
    }

    fn fail(&self, realm: &Realm) {
        record_script_failure(realm);
        self.set_ready(Program::Failed);
    }

    fn fetch_classic(self: &Rc<Self>, realm: &Rc<Realm>, element: NodeId, url: Url) {
        let charset = realm.dom.attribute(element, "charset").and_then(|label| Encoding::for_label(label.as_bytes()));
        let fallback = charset.unwrap_or_else(|| get_document_encoding(realm));
        let decode = move |response: &Response| decode_classic_script(response, fallback);
        let name = name_of(&url);
        let request = CorsSetting::from_element(&realm.dom, element).create_request(url);
        let script = self.clone();
        let owner = realm.clone();
        fetch_part(realm, request, decode, move |text| match text {
            Some(text) => script.set_ready(Program::Classic(ScriptText::whole(&name, text))),
            None => script.fail(&owner),
        });
    }

    pub fn fetch_module(self: &Rc<Self>, realm: &Rc<Realm>, name: String) {
        let script = self.clone();
        fetch_graph(realm, name.clone(), move |fetched| {
            script.set_ready(if fetched { Program::Module(name) } else { Program::Failed })
        });
    }

    /// <https://html.spec.whatwg.org/multipage/scripting.html#execute-the-script-element>
    pub fn execute(&self, realm: &Rc<Realm>) {
        match self.program.take() {
            Some(Program::Classic(script)) => {
                let scripts = realm.shared.get::<Scripts>();
                let outer = scripts.current.replace(Some(self.element.clone()));
                run_script(realm, || realm.engine.evaluate(&realm.ctx, &script));
                scripts.current.replace(outer);
            }
            Some(Program::Module(name)) => run_module(realm, &name),
            Some(Program::Failed) | None => {
                NewEvent::plain(realm, "error").fire(&self.element);
                return;
            }
        }
        if self.external {
            NewEvent::plain(realm, "load").fire(&self.element);
        }
    }

    /// Runs it when its timing says, unless that is the parser's business.
    pub fn schedule(self: Rc<Self>, realm: &Rc<Realm>, timing: Timing) {
        let (realm, script) = (realm.clone(), self.clone());
        let label = realm.engine.named(Kind::Script, "script");
        let event_loop = realm.event_loop.clone();
        if timing == Timing::Now {
            return self.execute(&realm);
        }
        if timing == Timing::InOrder {
            realm.shared.get::<Scripts>().in_order.borrow_mut().push_back(self.clone());
        }
        let run = move || {
            let scripts = realm.shared.get::<Scripts>();
            let next_in_order = || scripts.in_order.borrow_mut().pop_front_if(|script| script.is_ready());
            (timing == Timing::WhenReady)
                .then_some(script)
                .into_iter()
                .chain(std::iter::from_fn(next_in_order))
                .for_each(|it| it.execute(&realm));
        };
        if self.is_ready() {
            _ = event_loop.queue_task(TaskSource::Networking, label, |_| run())
        } else {
            self.when_ready(run)
        }
    }
}

/// Starts to fetch a script element's script. `text` is its own text, placed in its file if possible.
pub fn prepare(
    realm: &Rc<Realm>,
    element: NodeId,
    text: ScriptText,
    by_parser: bool,
) -> Option<(Rc<Prepared>, Timing)> {
    let dom = &realm.dom;
    let kind = dom.attribute(element, "type").unwrap_or_default().trim().to_ascii_lowercase();
    let is_module = kind == "module";
    if kind == "importmap" {
        run_script(realm, || add_import_map(realm, text.text()));
    }
    if !is_module && (!JAVASCRIPT_TYPES.contains(&kind.as_str()) || dom.has_attribute(element, "nomodule")) {
        return None;
    }
    let src = dom.attribute(element, "src");
    let script = Prepared::new(realm, element, src.is_some())?;
    let timing = match () {
        () if src.is_none() && !is_module => Timing::Now,
        () if dom.has_attribute(element, "async") => Timing::WhenReady,
        () if !by_parser && state_of::<InOrder>(realm, element).0.get() => Timing::InOrder,
        () if !by_parser => Timing::WhenReady,
        () if is_module || dom.has_attribute(element, "defer") => Timing::AfterParsing,
        () => Timing::BlocksParser,
    };
    match src {
        None if is_module => script.fetch_module(realm, add_module(realm, text, true)),
        None => script.set_ready(Program::Classic(text)),
        Some(src) => match resolve_url(realm, &src).filter(|_| !src.is_empty()) {
            Some(url) if is_module => script.fetch_module(realm, module_at(realm, url)),
            Some(url) => script.fetch_classic(realm, element, url),
            None => {
                report_malformed_url(realm, &src);
                script.fail(realm);
            }
        },
    }
    Some((script, timing))
}

/// A script element has been put in the page, or has been given something to run.
pub fn script_connected(realm: &Rc<Realm>, element: NodeId) {
    let (dom, text) = (&realm.dom, realm.dom.text_content(element));
    if dom.is_in_page(element)
        && (!text.is_empty() || dom.has_attribute(element, "src"))
        && dom.start_script(element)
        && let Some((script, timing)) = prepare(realm, element, ScriptText::whole("(inserted script)", text), false)
    {
        script.schedule(realm, timing);
    }
}
