//! From the first byte of a page to its `load` event.
//!
//! <https://html.spec.whatwg.org/multipage/parsing.html#the-end>

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

use encoding_rs::{Encoding, UTF_8};

use super::modules::add_module;
use super::requests::LoadDelay;
use super::scripts::{Prepared, Program, Timing, prepare};
use crate::trace::{Kind, TaskSource};
use crate::web::bindings::{Call, Realm};
use crate::web::dom::Parser;
use crate::web::engine::{Result, ScriptText};
use crate::web::events::NewEvent;
use crate::web::nodes::{fire_at, pause_sweeps, section};

/// The page around a file that is only a script.
const EMPTY_PAGE: &str = "<!doctype html><body><script></script>";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Page,
    Script,
    Module,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Readiness {
    #[default]
    Loading,
    Interactive,
    Complete,
}

#[derive(Default)]
struct Lifecycle {
    readiness: Cell<Readiness>,
    parser: RefCell<Option<Rc<Parser>>>,
    /// What the running script has passed to `document.write`.
    written: RefCell<Option<String>>,
    deferred: RefCell<VecDeque<Rc<Prepared>>>,
    loaded: Cell<bool>,
    encoding: Cell<Option<&'static Encoding>>,
}

/// The encoding of the page's file. A script that has no page of its own is in a UTF-8 document.
pub fn get_document_encoding(realm: &Realm) -> &'static Encoding {
    realm.shared.get::<Lifecycle>().encoding.get().unwrap_or(UTF_8)
}

pub fn is_loaded(realm: &Realm) -> bool {
    realm.shared.get::<Lifecycle>().loaded.get()
}

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    let write = |ending: &'static str| {
        move |call: &Call| {
            let text = (0..call.len()).map(|index| call.string(index)).collect::<Result<String>>()? + ending;
            let wrote =
                call.shared.get::<Lifecycle>().written.borrow_mut().as_mut().map(|written| written.push_str(&text));
            wrote.ok_or_else(|| {
                call.fail("NotSupportedError", "loopscope allows it only in a script that the parser is waiting for.")
            })
        }
    };
    realm.extend("Document")?.method("write", 0, write(""))?.method("writeln", 0, write("\n"))?.getter(
        "readyState",
        |call| {
            Ok(match call.shared.get::<Lifecycle>().readiness.get() {
                _ if call.node()? != call.dom.document() => "complete",
                Readiness::Loading => "loading",
                Readiness::Interactive => "interactive",
                Readiness::Complete => "complete",
            })
        },
    )?;
    for name in ["characterSet", "charset", "inputEncoding"] {
        realm.extend("Document")?.getter(name, |call| {
            Ok(if call.node()? == call.dom.document() { get_document_encoding(call) } else { UTF_8 }.name())
        })?;
    }
    Ok(())
}

/// Queues the page's first task.
pub fn start(realm: &Rc<Realm>, main: ScriptText, kind: FileKind, encoding: &'static Encoding) {
    if kind == FileKind::Page {
        realm.shared.get::<Lifecycle>().encoding.set(Some(encoding));
    }
    let html = if kind == FileKind::Page { main.file_text.clone() } else { EMPTY_PAGE.into() };
    realm.shared.get::<Lifecycle>().parser.replace(Some(Rc::new(Parser::new(realm.dom.clone(), realm.document, html))));
    realm.engine.set_page_source(main.clone());
    pause_sweeps(realm, true);
    let label = realm.engine.label_of_main(&main);
    let loading = Loading { realm: realm.clone(), main, kind, delay: LoadDelay::new(realm) };
    realm.event_loop.queue_task(TaskSource::Networking, label, |_| loading.parse());
}

struct Loading {
    realm: Rc<Realm>,
    main: ScriptText,
    kind: FileKind,
    delay: LoadDelay,
}

impl Loading {
    fn parse(self) {
        let (realm, lifecycle) = (self.realm.clone(), self.realm.shared.get::<Lifecycle>());
        let Some(parser) = lifecycle.parser.borrow().clone() else { return };
        while let Some((element, place)) = parser.next_script().filter(|_| realm.event_loop.halted().is_none()) {
            // The copies of a template's scripts are to run.
            if realm.dom.is_inert(element) {
                realm.dom.unstart_script(element);
            }
            // What the parser has done so far may have queued microtasks, as for a MutationObserver.
            realm.event_loop.run_callback(|| ());
            let prepared = match (self.kind, place) {
                _ if !realm.dom.is_in_page(element) => None,
                (FileKind::Page, Some(range)) => {
                    prepare(&realm, element, ScriptText { range, ..self.main.clone() }, true)
                }
                (_, None) => prepare(
                    &realm,
                    element,
                    ScriptText::whole("(written script)", realm.dom.text_content(element)),
                    true,
                ),
                (_, Some(_)) => Prepared::new(&realm, element, false).map(|script| self.prepare_main(script)),
            };
            match prepared {
                Some((script, Timing::AfterParsing)) => lifecycle.deferred.borrow_mut().push_back(script),
                Some((script, Timing::BlocksParser)) if !script.is_ready() => {
                    // What has been parsed is shown meanwhile.
                    if section(&realm.dom, realm.document, "body").is_some() {
                        realm.dom.unblock_rendering();
                    }
                    return script.clone().when_ready(move || {
                        self.execute(&script, &parser);
                        self.parse();
                    });
                }
                Some((script, Timing::Now | Timing::BlocksParser)) => self.execute(&script, &parser),
                Some((script, timing)) => script.schedule(&realm, timing),
                None => {}
            }
        }
        lifecycle.parser.take();
        pause_sweeps(&realm, false);
        realm.dom.unblock_rendering();
        self.set_readiness(Readiness::Interactive);
        self.run_deferred_scripts();
    }

    /// A `.js` file that only makes sense as a module is run as one.
    fn prepare_main(&self, script: Rc<Prepared>) -> (Rc<Prepared>, Timing) {
        if self.kind == FileKind::Module || self.realm.engine.looks_like_a_module(self.main.text()) {
            script.fetch_module(&self.realm, add_module(&self.realm, self.main.clone(), false));
            return (script, Timing::AfterParsing);
        }
        script.set_ready(Program::Classic(self.main.clone()));
        (script, Timing::Now)
    }

    fn execute(&self, script: &Prepared, parser: &Parser) {
        let lifecycle = self.realm.shared.get::<Lifecycle>();
        lifecycle.written.replace(Some(String::new()));
        script.execute(&self.realm);
        parser.insert(&lifecycle.written.take().unwrap_or_default());
    }

    fn run_deferred_scripts(self) {
        let lifecycle = self.realm.shared.get::<Lifecycle>();
        while let Some(script) = { lifecycle.deferred.borrow_mut().pop_front() } {
            if !script.is_ready() {
                return script.clone().when_ready(move || {
                    script.execute(&self.realm);
                    self.run_deferred_scripts();
                });
            }
            script.execute(&self.realm);
        }
        self.queue("DOMContentLoaded", |loading| {
            let realm = loading.realm.clone();
            fire_at(NewEvent::plain(&realm, "DOMContentLoaded").bubbles(true), realm.document);
            let Self { realm, main, kind, delay } = loading;
            delay.finish(move || {
                Self { delay: LoadDelay::new(&realm), realm, main, kind }.queue("load", Self::complete)
            });
        });
    }

    fn complete(self) {
        self.set_readiness(Readiness::Complete);
        let realm = &self.realm;
        NewEvent::plain(realm, "load").with("legacyTarget", realm.document).fire(realm.window());
        NewEvent::new(realm, "PageTransitionEvent", "pageshow")
            .with("legacyTarget", realm.document)
            .fire(realm.window());
        realm.shared.get::<Lifecycle>().loaded.set(true);
    }

    fn queue(self, event: &str, steps: fn(Self)) {
        let (event_loop, label) = (self.realm.event_loop.clone(), self.realm.engine.named(Kind::Event, event));
        if event_loop.halted().is_none() {
            event_loop.queue_task(TaskSource::DomManipulation, label, move |_| steps(self));
        }
    }

    fn set_readiness(&self, readiness: Readiness) {
        let realm = &self.realm;
        realm.shared.get::<Lifecycle>().readiness.set(readiness);
        fire_at(NewEvent::plain(realm, "readystatechange"), realm.document);
    }
}
