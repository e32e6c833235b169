//! QuickJS, joined to the event loop. All the project's `unsafe` is in this module.
//!
//! A thread has one runtime, which is freed only when the thread's job is over. Handles cannot leave
//! their thread, and none is kept in a static, so all are gone by then. That is why they may be `'static`.
#![allow(unsafe_code)]

mod allocator;
mod backtraces;
mod builtin_costs;
mod collector;
mod disguise;
pub mod function;
mod jobs;
mod layout;
mod line_table;
mod lines;
mod marks;
mod messages;
mod metering;
mod modules;
pub mod object;
mod opcodes;
mod operands;
mod operators;
mod promises;
mod reactions;
mod scripts;
mod shadow_stack;
mod sites;
mod sources;
mod syntax;
mod values;

use std::cell::{Cell, OnceCell, RefCell};
use std::ffi::{c_int, c_void};
use std::rc::{Rc, Weak};
use std::time::Duration;

use rquickjs::qjs::{self, JSValue};
use rustc_hash::FxHashMap;

pub use metering::{CallModel, Timing};
pub use modules::ModuleHost;
pub use operands::{Operands, measure_length};
pub use scripts::{Thrown, format_frames};
pub use sources::ScriptText;
pub use values::*;

use crate::event_loop::EventLoop;
use crate::page::script_heap_counter;
use crate::spare_threads;
use crate::time::PageTime;
use crate::trace::SiteId;
use layout::{Classes, CodeKey, Internals, Job, Opcodes, class_and_data};

/// About 13,000 calls deep, as in a browser.
const MAX_STACK: usize = 8 << 20;
/// Room to describe an error that was thrown for want of stack.
const SPARE_STACK: usize = 256 << 10;
/// The page is stopped well before this, unless it is in a built-in that does not listen.
const MAX_HEAP: usize = 6 << 30;
const SAMPLE_INTERVAL: Duration = Duration::from_millis(2);
/// A loop around slow calls polls rarely, so calls to the host poll too, once in so many.
const CALLS_PER_POLL: u32 = 64;

/// One value of each class that is looked into, two functions that begin with known instructions, and
/// a job that awaits at a known place.
const PROBE: &str = "(async function probe() {\n  await probe;\n})();
    [() => Object, async function () {}, function* () {}, async function* () {}, (() => 0x12345678).bind(),
     ...Object.values(Promise.withResolvers()).slice(1), Proxy.revocable({}, {}).revoke, (async function* () {})()]";

struct Runtime {
    /// These come first, to be freed first.
    contexts: RefCell<Vec<rquickjs::Context>>,
    runtime: rquickjs::Runtime,
    allocations: Rc<allocator::AllocationMeter>,
}

thread_local! {
    static RUNTIME: RefCell<Weak<Runtime>> = const { RefCell::new(Weak::new()) };
    /// The atom that marks read, and the engine to tell.
    static LISTENING_FOR_MARKS: Cell<Option<(qjs::JSAtom, *const Engine)>> = const { Cell::new(None) };
}

/// What the engine tells the page. No method may panic.
pub trait EngineHost {
    /// A promise was rejected with no handler, or such a promise has got one.
    fn promise_rejection_changed(&self, promise: Value, reason: Value, handled: bool);

    /// Returns whether it ran script there and then.
    fn notify_about_rejected_promises(&self) -> bool;

    fn job_threw(&self, thrown: Thrown);
}

pub struct Engine {
    /// The first context. Any context serves for work that belongs to the runtime.
    pub ctx: Ctx,
    runtime: *mut qjs::JSRuntime,
    internals: Cell<Internals>,
    event_loop: Rc<EventLoop>,
    host: OnceCell<Weak<dyn EngineHost>>,
    jobs: jobs::Jobs,
    collection: Cell<Option<collector::Collection>>,
    allocations: Rc<allocator::AllocationMeter>,
    computation: metering::ComputationMeter,
    operator_instructions: operators::Instructions,
    lines: lines::Lines,
    mark_name: qjs::JSAtom,
    promises: promises::Promises,
    /// A pause was wanted at the last poll, and no mark has come up since to pause at.
    pause_overdue: Cell<bool>,
    has_new_rejections: Cell<bool>,
    sources: RefCell<sources::Sources>,
    page_source: RefCell<Option<ScriptText>>,
    sites: RefCell<FxHashMap<CodeKey, sites::Place>>,
    names: RefCell<FxHashMap<Box<str>, SiteId>>,
    next_sample: Cell<PageTime>,
    calls: Cell<u32>,
    stack_getter: OnceCell<Value>,
    kept: RefCell<Vec<Value>>,
    module_host: OnceCell<Weak<dyn ModuleHost>>,
}

impl Engine {
    /// # Panics
    ///
    /// If QuickJS is not laid out as expected, which only a change of its version could cause.
    pub fn new(event_loop: Rc<EventLoop>) -> Result<Rc<Self>> {
        const UNEXPECTED: &str = "this build's QuickJS is not the version that loopscope was written for";
        let ctx = new_context()?;
        let allocations = get_runtime()?.allocations.clone();
        let engine = Rc::new_cyclic(|engine: &Weak<Self>| {
            let marker = engine.as_ptr().cast_mut().cast::<c_void>();
            // SAFETY: no script runs until the engine is in place, and `drop` takes the hooks away.
            let (runtime, internals) = unsafe {
                let runtime = qjs::JS_GetRuntime(ctx.as_raw().as_ptr());
                object::register_classes(runtime);
                qjs::JS_SetInterruptHandler(runtime, Some(interrupt), marker);
                qjs::JS_SetPromiseHook(runtime, Some(promise_hook), marker);
                qjs::JS_SetHostPromiseRejectionTracker(runtime, Some(track_rejection), marker);
                (runtime, Internals::locate(runtime, marker))
            };
            // SAFETY: the engine copies the name. The atom is kept for good.
            let mark_name = unsafe {
                qjs::JS_NewAtomLen(ctx.as_raw().as_ptr(), marks::NAME.as_ptr().cast(), marks::NAME.len() as _)
            };
            LISTENING_FOR_MARKS.set(Some((mark_name, engine.as_ptr())));
            Self {
                ctx,
                runtime,
                internals: Cell::new(internals.expect(UNEXPECTED)),
                event_loop,
                host: OnceCell::new(),
                jobs: Default::default(),
                collection: Default::default(),
                allocations,
                computation: Default::default(),
                operator_instructions: Default::default(),
                lines: Default::default(),
                mark_name,
                promises: Default::default(),
                pause_overdue: Cell::new(false),
                has_new_rejections: Cell::new(false),
                sources: RefCell::default(),
                page_source: RefCell::default(),
                sites: RefCell::default(),
                names: RefCell::default(),
                next_sample: Cell::default(),
                calls: Cell::new(0),
                stack_getter: OnceCell::new(),
                kept: RefCell::default(),
                module_host: OnceCell::new(),
            }
        });
        assert!(engine.calibrate()?, "{UNEXPECTED}");
        engine.watch_collector()?;
        engine.disguise(&engine.ctx)?;
        engine.meter_builtins(&engine.ctx)?;
        engine.meter_allocations()?;
        engine.event_loop.attach_engine(Rc::<Self>::downgrade(&engine));
        engine.event_loop.attach_debuggee(Rc::<Self>::downgrade(&engine));
        Ok(engine)
    }

    /// A context of its own, for a frame.
    pub fn new_context(self: &Rc<Self>) -> Result<Ctx> {
        let ctx = new_context()?;
        self.disguise(&ctx)?;
        self.meter_builtins(&ctx)?;
        Ok(ctx)
    }

    pub fn attach_host(&self, host: Weak<dyn EngineHost>) {
        self.host.get_or_init(|| host);
    }

    /// Every host function calls this first. It fails once the page has been told to stop.
    #[inline]
    pub fn enter_host_function(&self) -> Result<()> {
        self.calls.update(|calls| calls.wrapping_add(1));
        let polls = self.calls.get().is_multiple_of(CALLS_PER_POLL) || self.collection.get().is_some();
        if (polls || self.event_loop.halted().is_some()) && self.poll() { Err(self.abort()) } else { Ok(()) }
    }

    /// Throws what no script can catch.
    pub fn abort(&self) -> rquickjs::Error {
        let Ok(error) = rquickjs::Exception::from_message(self.ctx.clone(), "stopped") else {
            return rquickjs::Error::Exception;
        };
        // SAFETY: both are alive.
        unsafe { qjs::JS_SetUncatchableError(self.ctx.as_raw().as_ptr(), error.as_raw()) };
        error.throw()
    }

    /// Pauses or samples the stack if it is time to, and returns whether to stop.
    pub fn poll(&self) -> bool {
        self.flush_meters();
        self.event_loop.heed_stepper();
        let pausing = self.event_loop.stepper().is_some_and(|stepper| stepper.is_pausing());
        // Code with no marks, such as a regular expression or what `eval` was given, pauses right here.
        if self.pause_overdue.replace(pausing) && pausing {
            self.pause_overdue.set(false);
            self.record_running_line();
        }
        let now = self.event_loop.now();
        let stopping = self.event_loop.should_stop(now);
        if stopping {
            // Promise executors turn the interrupt into a rejection and go on. This fails every call.
            // SAFETY: the runtime is alive.
            unsafe { qjs::JS_SetMaxStackSize(self.runtime, 1) };
        } else if now >= self.next_sample.get() {
            self.next_sample.set(now + SAMPLE_INTERVAL);
            self.sample();
            self.refresh_running_line();
        }
        stopping
    }

    pub fn with_spare_stack<R>(&self, body: impl FnOnce() -> R) -> R {
        // SAFETY: the runtime is alive, and the thread's stack is far larger than either size.
        let set = |size: usize| unsafe { qjs::JS_SetMaxStackSize(self.runtime, size as _) };
        set(MAX_STACK + SPARE_STACK);
        let result = body();
        set(if self.event_loop.halted().is_some() { 1 } else { MAX_STACK });
        result
    }

    fn with_host(&self, tell: impl FnOnce(&dyn EngineHost)) {
        if let Some(host) = self.host.get().and_then(Weak::upgrade) {
            tell(&*host);
        }
    }

    /// Learns the class ids from the probe, and returns whether its job reads as it should.
    fn calibrate(&self) -> Result<bool> {
        let samples: Vec<Value> = self.evaluate_glue(&self.ctx, PROBE)?.get()?;
        let ids: Vec<_> = samples.iter().map(|function| class_and_data(function.as_raw()).0).collect();
        let [a, b, c, d, bound, resolve, reject, with_data, async_generator] = ids[..] else { return Ok(false) };
        let mut internals = self.internals.get();
        let (compiled, settling, resuming) = ([a, b, c, d], [resolve, reject], [u32::MAX; 2]);
        internals.classes = Classes { compiled, bound, settling, resuming, with_data, async_generator };
        let opcode = |sample: &Value| internals.definition(sample.as_raw()).map(|code| code.first_instruction());
        let Some((read_global, push_integer)) = opcode(&samples[0]).zip(opcode(&samples[4])) else { return Ok(false) };
        internals.opcodes = Opcodes { read_global, push_integer };
        // SAFETY: the probe's job is pending until it is run, last.
        unsafe {
            let Some(job) = internals.job_after(None) else { return Ok(false) };
            let Job::Reaction { handler, .. } = internals.describe(job) else { return Ok(false) };
            internals.classes.resuming = [0, 1].map(|rejects| class_and_data(handler).0 + rejects);
            let agrees = matches!(internals.describe(job), Job::Await { at, .. }
                if at.position().0 == 2 && at.operation() == Some((opcodes::Operation::Await, 0)));
            self.internals.set(internals);
            qjs::JS_ExecutePendingJob(self.runtime, &mut std::ptr::null_mut());
            self.promises.clear();
            Ok(agrees)
        }
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        LISTENING_FOR_MARKS.set(None);
        // SAFETY: the runtime outlives the engine.
        unsafe {
            qjs::JS_SetInterruptHandler(self.runtime, None, std::ptr::null_mut());
            qjs::JS_SetPromiseHook(self.runtime, None, std::ptr::null_mut());
            qjs::JS_SetHostPromiseRejectionTracker(self.runtime, None, std::ptr::null_mut());
            qjs::JS_SetModuleLoaderFunc(self.runtime, None, None, std::ptr::null_mut());
            qjs::JS_SetDynamicImportFunc(self.runtime, None, std::ptr::null_mut());
        }
    }
}

fn new_runtime() -> Result<Rc<Runtime>> {
    let allocations = Rc::<allocator::AllocationMeter>::default();
    let allocator = allocator::MeteredAllocator { meter: allocations.clone(), heap_bytes: script_heap_counter() };
    let runtime = rquickjs::Runtime::new_with_alloc(allocator)?;
    runtime.set_max_stack_size(MAX_STACK);
    runtime.set_memory_limit(MAX_HEAP);
    let runtime = Rc::new(Runtime { contexts: RefCell::default(), runtime, allocations });
    RUNTIME.set(Rc::downgrade(&runtime));
    spare_threads::keep_to_the_end(runtime.clone());
    Ok(runtime)
}

fn get_runtime() -> Result<Rc<Runtime>> {
    RUNTIME.with_borrow(Weak::upgrade).map_or_else(new_runtime, Ok)
}

fn new_context() -> Result<Ctx> {
    let owner = get_runtime()?;
    let context = rquickjs::Context::full(&owner.runtime)?;
    // SAFETY: the context outlives the thread's job, which no handle can leave.
    let ctx = unsafe { Ctx::from_raw(context.as_raw()) };
    owner.contexts.borrow_mut().push(context);
    Ok(ctx)
}

/// A global that is found nowhere else is looked for on the window's named elements, and that is
/// where a mark's lookup is heard.
#[inline]
fn is_read_by_a_mark(name: qjs::JSAtom) -> bool {
    // SAFETY: the pointer is set only while the engine lives.
    LISTENING_FOR_MARKS.get().is_some_and(|(mark, engine)| mark == name && unsafe { (*engine).mark_reached() })
}

unsafe extern "C" fn interrupt(_: *mut qjs::JSContext, engine: *mut c_void) -> c_int {
    // SAFETY: the hook is set only while the engine lives.
    let engine = unsafe { &*engine.cast::<Engine>() };
    engine.meter_interrupt();
    engine.poll().into()
}

unsafe extern "C" fn promise_hook(
    _: *mut qjs::JSContext,
    event: qjs::JSPromiseHookType,
    promise: JSValue,
    parent: JSValue,
    engine: *mut c_void,
) {
    // SAFETY: the hook is set only while the engine lives.
    let engine = unsafe { &*engine.cast::<Engine>() };
    match event {
        qjs::JSPromiseHookType_JS_PROMISE_HOOK_INIT => engine.promise_made(promise, parent),
        qjs::JSPromiseHookType_JS_PROMISE_HOOK_RESOLVE => engine.promise_fulfilled(promise),
        _ => {}
    }
}

unsafe extern "C" fn track_rejection(
    _: *mut qjs::JSContext,
    promise: JSValue,
    reason: JSValue,
    handled: bool,
    engine: *mut c_void,
) {
    // SAFETY: the hook is set only while the engine lives, and is given live values.
    let (engine, promise, reason) = unsafe {
        let engine = &*engine.cast::<Engine>();
        (engine, values::borrow(&engine.ctx, promise), values::borrow(&engine.ctx, reason))
    };
    engine.has_new_rejections.set(true);
    engine.with_host(|host| host.promise_rejection_changed(promise, reason, handled));
}
