//! The state that scripts run in. A page and its frames are one agent, with a realm each.

use std::any::{Any, TypeId};
use std::cell::{OnceCell, RefCell};
use std::ops::Deref;
use std::rc::Rc;

use blitz_dom::NodeId;
use rquickjs::Exception;
use rustc_hash::FxHashMap;
use url::Url;

use super::intrinsics::capture_intrinsics;
use crate::event_loop::EventLoop;
use crate::page::{ClockKind, Console, Containment, Host, Post};
use crate::time::PageTime;
use crate::web::dom::Dom;
use crate::web::engine::{Ctx, Engine, Object, Result, Value};

/// Lets each API keep its state in its own file.
#[derive(Default)]
pub struct States(RefCell<FxHashMap<TypeId, Rc<dyn Any>>>);

impl States {
    pub fn get<T: Default + 'static>(&self) -> Rc<T> {
        let state = self.0.borrow_mut().entry(TypeId::of::<T>()).or_insert_with(|| Rc::new(T::default())).clone();
        state.downcast().unwrap_or_default()
    }

    /// States may hold their realm, so they have to be let go by hand.
    pub fn clear(&self) {
        drop(self.0.take());
    }
}

/// What kind of global object scripts have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Window,
    Worker,
    Node,
}

/// The document, which only a [`Scope::Window`] has. The APIs that use it are given to no other.
pub struct PageDom(Option<Rc<Dom>>);

impl Deref for PageDom {
    type Target = Rc<Dom>;

    #[inline]
    fn deref(&self) -> &Rc<Dom> {
        self.0.as_ref().expect("only a window has a document")
    }
}

pub struct Agent {
    pub scope: Scope,
    /// That of the page, or of a worker's script.
    pub url: Url,
    /// When `performance.now()` read zero.
    pub time_origin: PageTime,
    pub post: Rc<Post>,
    pub event_loop: Rc<EventLoop>,
    pub engine: Rc<Engine>,
    pub console: Console,
    pub containment: Containment,
    pub clock: ClockKind,
    pub dom: PageDom,
    pub shared: States,
}

pub struct Realm {
    pub ctx: Ctx,
    pub global: Object,
    /// The original built-ins and interface constructors, by name. Scripts cannot reach this object.
    pub intrinsics: Object,
    pub document: NodeId,
    pub own: States,
    /// The global object cannot carry Rust data, so this stands in for it as an event target.
    pub(super) window: OnceCell<Object>,
    pub(super) prototypes: RefCell<FxHashMap<&'static str, Object>>,
    agent: Rc<Agent>,
}

impl Deref for Realm {
    type Target = Agent;

    fn deref(&self) -> &Agent {
        &self.agent
    }
}

impl Realm {
    /// The first realm of a new agent.
    pub fn first(host: Host, scope: Scope, url: Url, dom: Option<Rc<Dom>>) -> Result<Rc<Self>> {
        let Host { event_loop, console, containment, clock, post, .. } = host;
        let time_origin = if scope == Scope::Worker { event_loop.now() } else { PageTime::ZERO };
        let (engine, document) =
            (Engine::new(event_loop.clone())?, dom.as_ref().map_or(NodeId::from_u64(0), |dom| dom.document()));
        let (ctx, dom, shared) = (engine.ctx.clone(), PageDom(dom), States::default());
        let agent =
            Agent { scope, url, time_origin, post, event_loop, engine, console, containment, clock, dom, shared };
        Self::new(Rc::new(agent), ctx, document)
    }

    /// Callbacks and states hold the realm, and script values that the collector cannot see.
    pub fn shut_down(&self) {
        self.event_loop.shut_down();
        self.own.clear();
        self.shared.clear();
    }

    /// What relative URLs are resolved against.
    pub fn base_url(&self) -> Url {
        if self.scope == Scope::Window { self.dom.blitz().base_url().clone() } else { self.url.clone() }
    }

    /// The time as `performance.now()` gives it.
    pub fn millis(&self, time: PageTime) -> f64 {
        PageTime::from_nanos(time.as_nanos().saturating_sub(self.time_origin.as_nanos())).as_millis()
    }

    fn new(agent: Rc<Agent>, ctx: Ctx, document: NodeId) -> Result<Rc<Self>> {
        let intrinsics = capture_intrinsics(&ctx)?;
        let (global, own) = (ctx.globals(), States::default());
        Ok(Rc::new(Self {
            ctx,
            global,
            intrinsics,
            document,
            own,
            window: OnceCell::new(),
            prototypes: RefCell::default(),
            agent,
        }))
    }

    /// Another realm of the same agent, for a frame.
    pub fn sibling(&self, document: NodeId) -> Result<Rc<Self>> {
        Self::new(self.agent.clone(), self.engine.new_context()?, document)
    }

    /// For the host's own calls, which fail only when memory runs out or the page is stopped.
    pub fn attempt<T>(&self, outcome: Result<T>) -> Option<T> {
        outcome.map_err(|_| self.ctx.catch()).ok()
    }

    pub fn set_window(&self, window: Object) {
        self.window.get_or_init(|| window);
    }

    /// The event target behind the global object.
    pub fn window(&self) -> &Object {
        self.window.get().unwrap_or(&self.global)
    }

    pub fn prototype(&self, interface: &str) -> Result<Object> {
        let prototype = self.prototypes.borrow().get(interface).cloned();
        prototype.ok_or_else(|| self.type_error(&format!("{interface} is not supported.")))
    }

    pub fn undefined(&self) -> Value {
        Value::new_undefined(self.ctx.clone())
    }

    pub fn null(&self) -> Value {
        Value::new_null(self.ctx.clone())
    }

    pub fn type_error(&self, message: &str) -> rquickjs::Error {
        Exception::throw_type(&self.ctx, message)
    }

    /// Throws a `DOMException`.
    pub fn dom_error(&self, name: &str, message: &str) -> rquickjs::Error {
        Exception::throw_dom(&self.ctx, name, message)
    }

    /// The value that a failed operation threw, as for rejecting a promise with it.
    pub fn reason(&self, error: rquickjs::Error) -> Value {
        if !error.is_exception() {
            self.type_error(&error.to_string());
        }
        self.ctx.catch()
    }
}
