//! Reads what QuickJS keeps private: its stack frames, its functions' code and positions, its pending
//! jobs and its promises' reactions. The structures mirror the pinned version, and `Engine::new` checks them
//! against a known program before any page runs.

use std::ffi::{c_int, c_void};
use std::ptr;

use rquickjs::qjs::{self, JSAtom, JSClassID, JSValue};

use super::line_table;
use super::opcodes::{self, Operation};
use super::values::Value;
use crate::trace::PromiseState;

#[repr(C)]
pub struct Link {
    previous: *const Link,
    next: *const Link,
}

/// The stretch of `JSRuntime` around the hooks, whose values give its place away.
#[repr(C)]
struct RuntimeHooks {
    current_frame: *const StackFrame,
    interrupt: [*const c_void; 2],
    random: [*const c_void; 2],
    promise_hook: [*const c_void; 2],
    parent_promise: *const c_void,
    rejection_tracker: [*const c_void; 2],
    jobs: Link,
}

#[repr(C)]
struct StackFrame {
    previous: *const StackFrame,
    function: JSValue,
    buffers: [*const c_void; 3],
    pc: *const u8,
    counts: [u16; 2],
    flags: [bool; 2],
    /// Null while the function runs.
    suspended_stack_pointer: *const JSValue,
    /// The `AsyncFunction` or generator object that owns the frame. Null for an ordinary function.
    coroutine: *const c_void,
}

#[repr(C)]
struct Bytecode {
    header: Link,
    flags: [u8; 2],
    code: *const u8,
    code_len: c_int,
    name: JSAtom,
    variables: [*const c_void; 2],
    counts: [u16; 6],
    constant_count: c_int,
    realm_and_constants: [*const c_void; 2],
    file: JSAtom,
    line: c_int,
    column: c_int,
    source_len: c_int,
    line_table_len: c_int,
    line_table: *const u8,
}

#[repr(C)]
struct AsyncFunction {
    header: Link,
    resolving_functions: [JSValue; 2],
    is_active: bool,
    this: JSValue,
    argument_count: c_int,
    throws: bool,
    frame: StackFrame,
}

#[repr(C)]
struct AsyncGenerator {
    object: *const c_void,
    state: c_int,
    this: JSValue,
    argument_count: c_int,
    throws: bool,
    frame: StackFrame,
}

/// The state of an async generator that is running or awaiting, in which it has its frame.
const EXECUTING: c_int = 3;

#[repr(C)]
struct FunctionWithData {
    function: *const c_void,
    length: u8,
    data_len: u8,
    magic: u16,
    data: [JSValue; 0],
}

#[repr(C)]
struct Promise {
    state: c_int,
    /// For fulfilment, then for rejection. Each `then` adds one to both.
    reactions: [Link; 2],
}

#[repr(C)]
struct Reaction {
    link: Link,
    resolving_functions: [JSValue; 2],
    handler: JSValue,
}

#[repr(C)]
struct JobEntry {
    link: Link,
    context: *const c_void,
    run: *const c_void,
    argument_count: c_int,
    arguments: [JSValue; 0],
}

/// One frame of a backtrace, as the engine passes it to `Error.prepareStackTrace`.
#[repr(C)]
pub struct CallSite {
    pub file: JSValue,
    /// Null for the position of a syntax error, and undefined for a module's body.
    function: JSValue,
    /// Null for an anonymous function.
    pub name: JSValue,
    pub is_native: bool,
    is_constructor: bool,
    line: c_int,
    column: c_int,
}

impl CallSite {
    /// # Safety
    ///
    /// `object` must be of the engine's `CallSite` class.
    pub unsafe fn from_object(object: &Value) -> &Self {
        // SAFETY: as the caller promises.
        unsafe { &*class_and_data(object.as_raw()).1.cast() }
    }

    pub fn is_syntax_error(&self) -> bool {
        // SAFETY: this reads only the value's tag.
        unsafe { qjs::JS_IsNull(self.function) }
    }

    pub fn position(&self) -> (u32, u32) {
        (self.line as u32, self.column as u32)
    }

    pub fn is_at(&self, point: &CodePoint) -> bool {
        // SAFETY: this reads the values' own bits, and follows no pointer.
        unsafe {
            if qjs::JS_IsObject(self.function) {
                qjs::JS_VALUE_GET_PTR(self.function) == qjs::JS_VALUE_GET_PTR(point.function)
            } else {
                self.position() == point.position()
            }
        }
    }
}

/// A place in a compiled function. It must not be kept while script runs.
#[derive(Clone, Copy)]
pub struct CodePoint {
    pub function: JSValue,
    code: *const Bytecode,
    offset: Option<u32>,
}

/// Tells code points apart, and stays true after the function has been freed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct CodeKey {
    pub file: JSAtom,
    start: [c_int; 3],
    offset: Option<u32>,
}

impl CodePoint {
    fn code(&self) -> &Bytecode {
        // SAFETY: the function is alive, since no script has run since this point was found.
        unsafe { &*self.code }
    }

    pub fn key(&self) -> CodeKey {
        let code = self.code();
        CodeKey { file: code.file, start: [code.line, code.column, code.code_len], offset: self.offset }
    }

    pub fn code_address(&self) -> CodeAddress {
        CodeAddress(self.code)
    }

    pub fn first_instruction(&self) -> u8 {
        // SAFETY: every function has an instruction, if only to return.
        unsafe { self.code().code.read() }
    }

    /// The instructions up to and including the one that is running.
    pub fn executed_instructions(&self) -> &[u8] {
        self.offset.and_then(|offset| self.instructions().get(..=offset as usize)).unwrap_or_default()
    }

    pub fn declared_name(&self) -> JSAtom {
        self.code().name
    }

    /// The line, and the column in bytes.
    pub fn position(&self) -> (u32, u32) {
        self.find_line_entry().0
    }

    /// The same, of the function's header.
    pub fn function_position(&self) -> (u32, u32) {
        (self.code().line as u32, self.code().column as u32)
    }

    /// The operation here, and the number of earlier instructions with the same operation and [`Self::position`].
    pub fn operation(&self) -> Option<(Operation, usize)> {
        opcodes::find_last_operation(
            self.instructions().get(self.find_line_entry().1 as usize..=self.offset? as usize)?,
        )
    }

    pub fn instructions(&self) -> &[u8] {
        // SAFETY: the code belongs to the live function, and has the length stored beside it.
        unsafe { std::slice::from_raw_parts(self.code().code, self.code().code_len as usize) }
    }

    fn find_line_entry(&self) -> ((u32, u32), u32) {
        let code = self.code();
        let start = self.function_position();
        let Some(offset) = self.offset.filter(|_| !code.line_table.is_null()) else { return (start, 0) };
        // SAFETY: the table belongs to the live function, and has the length stored beside it.
        let table = unsafe { std::slice::from_raw_parts(code.line_table, code.line_table_len as usize) };
        line_table::position_at(table, start, offset)
    }
}

/// Identifies a function's bytecode for as long as it lives.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct CodeAddress(*const Bytecode);

impl CodeAddress {
    /// Bytecode is a value of the engine's, with a count of references.
    pub fn value(self) -> JSValue {
        qjs::JS_MKPTR(qjs::JS_TAG_FUNCTION_BYTECODE, self.0.cast_mut().cast())
    }
}

/// Identifies one call of a function for as long as it runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct FrameAddress(*const StackFrame);

/// Two instructions that each take four bytes and push one value, so either can stand in for the other.
#[derive(Clone, Copy, Default)]
pub struct Opcodes {
    pub read_global: u8,
    pub push_integer: u8,
}

/// The instruction with which a mark reads its global.
#[derive(Clone, Copy)]
pub struct MarkAddress {
    pub code: CodeAddress,
    instruction: *mut u8,
    opcodes: Opcodes,
}

impl MarkAddress {
    /// Makes it push its atom's number instead, which is truthy too.
    ///
    /// # Safety
    ///
    /// The bytecode must be alive.
    pub unsafe fn switch_off(self) {
        // SAFETY: as the caller promises.
        unsafe { self.instruction.write(self.opcodes.push_integer) }
    }

    /// # Safety
    ///
    /// The bytecode must be alive.
    pub unsafe fn switch_on(self) {
        // SAFETY: as the caller promises.
        unsafe { self.instruction.write(self.opcodes.read_global) }
    }
}

/// Identifies a promise for as long as it lives.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct PromiseAddress(usize);

impl PromiseAddress {
    pub fn of(promise: JSValue) -> Self {
        // SAFETY: this reads the value's own bits, and follows no pointer.
        Self(unsafe { qjs::JS_VALUE_GET_PTR(promise) } as usize)
    }

    pub fn value(self) -> JSValue {
        qjs::JS_MKPTR(qjs::JS_TAG_OBJECT, self.0 as *mut c_void)
    }
}

/// What a pending job will do. `promise` is the one that the work settles in the end.
#[derive(Clone, Copy)]
pub enum Job {
    /// `state` is that of the promise that it reacts to.
    Reaction {
        handler: JSValue,
        promise: Option<PromiseAddress>,
        state: PromiseState,
    },
    Await {
        at: CodePoint,
        coroutine: Coroutine,
        is_rejected: bool,
    },
    Thenable {
        then: JSValue,
        promise: PromiseAddress,
    },
    Other,
}

impl Job {
    pub fn settled_promise(&self) -> Option<PromiseAddress> {
        match *self {
            Self::Reaction { promise, .. } => promise,
            Self::Thenable { promise, .. } => Some(promise),
            Self::Await { .. } | Self::Other => None,
        }
    }

    pub fn resumed_function(&self) -> Option<PromiseAddress> {
        if let Self::Await { coroutine, .. } = self { Some(coroutine.id) } else { None }
    }
}

/// One call of an async function or async generator.
#[derive(Clone, Copy)]
pub struct Coroutine {
    /// An async function's `resolve` function, or a generator's object.
    pub owner: JSValue,
    /// An async function's promise. A generator has none, so its object identifies it.
    pub id: PromiseAddress,
    frame: *const StackFrame,
}

impl Coroutine {
    pub fn frame_identity(self, point: CodePoint) -> FrameIdentity {
        FrameIdentity { frame: self.frame, code: point.code, coroutine: Some(self.id), offset: point.offset }
    }
}

/// Identifies a call and the instruction that it has reached. It follows no pointer, so it may outlive the call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct FrameIdentity {
    frame: *const StackFrame,
    code: *const Bytecode,
    coroutine: Option<PromiseAddress>,
    offset: Option<u32>,
}

impl FrameIdentity {
    pub fn is_same_call(self, other: Self) -> bool {
        Self { offset: other.offset, ..self } == other
    }
}

pub struct LiveFrame {
    pub identity: FrameIdentity,
    pub point: CodePoint,
    pub coroutine: Option<Coroutine>,
}

/// The engine's ids for the kinds of function that are looked into.
#[derive(Clone, Copy, Default)]
pub struct Classes {
    /// Plain, async, generator and async generator functions.
    pub compiled: [JSClassID; 4],
    pub bound: JSClassID,
    /// The functions that resolve and reject a promise.
    pub settling: [JSClassID; 2],
    /// The handlers that resume an async function.
    pub resuming: [JSClassID; 2],
    /// The handlers that resume an async generator are of this class, among other built-ins.
    pub with_data: JSClassID,
    pub async_generator: JSClassID,
}

#[derive(Clone, Copy)]
pub struct Internals {
    hooks: *const RuntimeHooks,
    pub classes: Classes,
    pub opcodes: Opcodes,
}

/// The class of a value, and the first word of its private data.
pub fn class_and_data(value: JSValue) -> (JSClassID, *const c_void) {
    let mut class = 0;
    // SAFETY: callers pass live values, and this accepts any of them.
    let data = unsafe { qjs::JS_GetAnyOpaque(value, &mut class) };
    (class, data)
}

impl Internals {
    /// # Safety
    ///
    /// `marker` must have been given to `runtime` as the opaque of its interrupt handler, its promise
    /// hook and its rejection tracker, and the result must not outlive `runtime`.
    pub unsafe fn locate(runtime: *mut qjs::JSRuntime, marker: *const c_void) -> Option<Self> {
        // SAFETY: the search stops at the interrupt handler's opaque, which is inside the runtime.
        // The fields checked next lie within it too: the tracker's opaque comes later there.
        unsafe {
            let mut word = runtime.cast::<*const c_void>().cast_const();
            while word.read() != marker {
                word = word.add(1);
            }
            let hooks = word.sub(2).cast::<RuntimeHooks>();
            let agrees = (*hooks).promise_hook[1] == marker && (*hooks).rejection_tracker[1] == marker;
            let jobs = &raw const (*hooks).jobs;
            (agrees && (*jobs).next == jobs).then_some(Self {
                hooks,
                classes: Classes::default(),
                opcodes: Opcodes::default(),
            })
        }
    }

    /// Where a function is defined, unless it is built in.
    pub fn definition(&self, mut function: JSValue) -> Option<CodePoint> {
        loop {
            let (class, data) = class_and_data(function);
            if class != self.classes.bound {
                return self.classes.compiled.contains(&class).then_some(CodePoint {
                    function,
                    code: data.cast(),
                    offset: None,
                });
            }
            // SAFETY: a bound function's data begins with its target.
            function = unsafe { data.cast::<JSValue>().read() };
        }
    }

    /// All frames on the stack, innermost first.
    fn raw_frames(&self) -> impl Iterator<Item = *const StackFrame> + use<> {
        // SAFETY: frames stay in place until they return, which none does during the walk.
        unsafe {
            std::iter::successors((*self.hooks).current_frame.as_ref().map(ptr::from_ref), |&frame| {
                Some((*frame).previous).filter(|previous| !previous.is_null())
            })
        }
    }

    /// The frames of compiled functions on the stack, innermost first.
    pub fn frames(&self) -> impl Iterator<Item = CodePoint> {
        // SAFETY: the frames are on the stack.
        self.raw_frames().filter_map(|frame| unsafe { self.point_of(frame) })
    }

    /// The same frames, with what tells one call from another.
    pub fn live_frames(self) -> impl Iterator<Item = LiveFrame> {
        // SAFETY: the frames are on the stack.
        self.raw_frames().filter_map(move |frame| unsafe {
            let point = self.point_of(frame)?;
            let coroutine = self.find_coroutine(frame);
            let identity = FrameIdentity {
                frame,
                code: point.code,
                coroutine: coroutine.map(|coroutine| coroutine.id),
                offset: point.offset,
            };
            Some(LiveFrame { identity, point, coroutine })
        })
    }

    /// The functions on the stack, native ones included, innermost first.
    pub fn stack_functions(&self) -> impl Iterator<Item = JSValue> + use<> {
        // SAFETY: the frames are on the stack.
        self.raw_frames().map(|frame| unsafe { (*frame).function })
    }

    pub fn is_innermost_frame(&self, frame: FrameAddress) -> bool {
        self.raw_frames().next() == Some(frame.0)
    }

    /// The frame directly beneath the innermost one, unless it is native.
    pub fn compiled_caller(&self) -> Option<CodePoint> {
        // SAFETY: the frame is on the stack.
        unsafe { self.point_of(self.raw_frames().nth(1)?) }
    }

    /// # Safety
    ///
    /// `frame` must be a compiled function's, and on the stack.
    unsafe fn find_coroutine(&self, frame: *const StackFrame) -> Option<Coroutine> {
        // SAFETY: the function's class decides the type of the frame's owner, which is alive while it runs.
        unsafe {
            let owner = Some((*frame).coroutine).filter(|owner| !owner.is_null())?;
            let [_, _, generator_class, async_generator_class] = self.classes.compiled;
            let class = class_and_data((*frame).function).0;
            if class == async_generator_class {
                let object = qjs::JS_MKPTR(qjs::JS_TAG_OBJECT, owner.cast_mut());
                Some(Coroutine { owner: object, id: PromiseAddress::of(object), frame })
            } else if class == generator_class {
                None
            } else {
                self.describe_async_function(owner.cast())
            }
        }
    }

    /// # Safety
    ///
    /// `function` must be alive.
    #[inline]
    unsafe fn describe_async_function(&self, function: *const AsyncFunction) -> Option<Coroutine> {
        // SAFETY: as the caller promises.
        unsafe {
            let owner = (*function).resolving_functions[0];
            let id = self.settled_promise(owner).filter(|_| (*function).is_active)?;
            Some(Coroutine { owner, id, frame: &raw const (*function).frame })
        }
    }

    /// The `await` at which `coroutine` is suspended, unless it is running, has yielded or has finished.
    ///
    /// # Safety
    ///
    /// The caller must own a reference to `coroutine.owner`, and no other host code may own one.
    pub unsafe fn suspension_point(&self, coroutine: Coroutine) -> Option<CodePoint> {
        // SAFETY: a generator's frame is valid in the state `EXECUTING`. An async function's is valid while its
        // promise is pending and it holds the only other reference to its `resolve` function. An object's reference
        // count is the 32 bits before it.
        unsafe {
            let (class, data) = class_and_data(coroutine.owner);
            let has_frame = if class == self.classes.async_generator {
                (*data.cast::<AsyncGenerator>()).state == EXECUTING
            } else {
                let function = coroutine.frame.byte_sub(std::mem::offset_of!(AsyncFunction, frame));
                let promise = class_and_data(coroutine.id.value()).1.cast::<Promise>();
                qjs::JS_VALUE_GET_PTR(coroutine.owner).cast::<c_int>().sub(1).read() > 1
                    && (*function.cast::<AsyncFunction>()).is_active
                    && (*promise).state == qjs::JSPromiseStateEnum_JS_PROMISE_PENDING as c_int
            };
            if !has_frame || (*coroutine.frame).suspended_stack_pointer.is_null() {
                return None;
            }
            let point = self.point_of(coroutine.frame)?;
            (point.instructions().get(point.offset? as usize) == Some(&opcodes::AWAIT)).then_some(point)
        }
    }

    /// The promise that `function` settles, if it is a `resolve` or `reject` function.
    #[inline]
    fn settled_promise(&self, function: JSValue) -> Option<PromiseAddress> {
        let (class, data) = class_and_data(function);
        // SAFETY: the data of such a function begins with its promise.
        self.classes.settling.contains(&class).then(|| PromiseAddress::of(unsafe { data.cast::<JSValue>().read() }))
    }

    /// The callback that was given to `finally`, if `handler` is the built-in closure that calls it.
    pub fn finally_callback(&self, handler: JSValue) -> Option<JSValue> {
        let (class, data) = class_and_data(handler);
        let closure = data.cast::<FunctionWithData>();
        // SAFETY: the class and the number of values are checked before the second value is read.
        unsafe {
            let is_match = class == self.classes.with_data && (*closure).data_len == 2;
            is_match.then(|| (&raw const (*closure).data).cast::<JSValue>().add(1).read())
        }
    }

    /// The instruction that the innermost frame has just run, if that read the global `name`.
    #[inline]
    pub fn mark_just_read(&self, name: JSAtom) -> Option<(FrameAddress, CodePoint, MarkAddress)> {
        // SAFETY: the frame is on the stack, and the five bytes lie within its function's code. They
        // are one instruction, since no other that ends in this atom looks it up as a global.
        unsafe {
            let frame = Some((*self.hooks).current_frame).filter(|frame| !frame.is_null())?;
            let point = self.point_of(frame)?;
            let instruction = point.code().code.add(point.offset?.checked_sub(4)? as usize).cast_mut();
            let is_mark = *instruction == self.opcodes.read_global
                && instruction.add(1).cast::<JSAtom>().read_unaligned() == name;
            let mark = MarkAddress { code: point.code_address(), instruction, opcodes: self.opcodes };
            is_mark.then_some((FrameAddress(frame), point, mark))
        }
    }

    /// # Safety
    ///
    /// `frame` must be on the stack or suspended.
    unsafe fn point_of(&self, frame: *const StackFrame) -> Option<CodePoint> {
        // SAFETY: every frame has its function. Only a compiled function's has a `pc`, which is
        // null or points just past an instruction of that function.
        unsafe {
            let function = (*frame).function;
            let (class, data) = class_and_data(function);
            let code = self.classes.compiled.contains(&class).then_some(data.cast::<Bytecode>())?;
            let offset = ((*frame).pc as usize).checked_sub((*code).code as usize + 1);
            Some(CodePoint { function, code, offset: offset.map(|offset| offset as u32) })
        }
    }

    /// The job after `job`, or the first.
    ///
    /// # Safety
    ///
    /// `job` must still be pending.
    pub unsafe fn job_after(&self, job: Option<*const Link>) -> Option<*const Link> {
        // SAFETY: the list is a ring through the runtime's own link.
        unsafe {
            let head = &raw const (*self.hooks).jobs;
            Some((*job.unwrap_or(head)).next).filter(|&next| next != head)
        }
    }

    /// # Safety
    ///
    /// `job` must still be pending.
    pub unsafe fn describe(&self, job: *const Link) -> Job {
        // SAFETY: a job owns the arguments that follow it.
        unsafe {
            let entry = job.cast::<JobEntry>();
            let arguments = (&raw const (*entry).arguments).cast::<JSValue>();
            match *std::slice::from_raw_parts(arguments, (*entry).argument_count as usize) {
                [resolve, _, handler, rejected, _] if qjs::JS_IsBool(rejected) => {
                    let is_rejected = qjs::JS_VALUE_GET_BOOL(rejected);
                    self.reaction(
                        resolve,
                        handler,
                        if is_rejected { PromiseState::Rejected } else { PromiseState::Fulfilled },
                    )
                }
                [promise, _, then] => Job::Thenable { then, promise: PromiseAddress::of(promise) },
                _ => Job::Other,
            }
        }
    }

    /// The jobs that a pending promise will queue once it is settled.
    ///
    /// # Safety
    ///
    /// `promise` must be a live promise, and no script may run while the result is in use.
    pub unsafe fn reactions(self, promise: JSValue) -> impl Iterator<Item = Job> {
        let data = class_and_data(promise).1.cast::<Promise>();
        // SAFETY: each list is a ring of reactions through the promise's own link.
        let list = move |index: usize| unsafe {
            let head = &raw const (*data).reactions[index];
            let links = std::iter::successors(Some((*head).next), |&link| Some((*link).next));
            links.take_while(move |&link| link != head).map(|link| &*link.cast::<Reaction>())
        };
        list(0).zip(list(1)).map(move |(fulfil, reject)| {
            // SAFETY: a reaction owns its values. A `catch` has a handler for rejection alone.
            unsafe {
                let handler = if qjs::JS_IsUndefined(fulfil.handler) { reject.handler } else { fulfil.handler };
                self.reaction(fulfil.resolving_functions[0], handler, PromiseState::Pending)
            }
        })
    }

    /// # Safety
    ///
    /// Both values must be alive.
    unsafe fn reaction(&self, resolve: JSValue, handler: JSValue, state: PromiseState) -> Job {
        // SAFETY: the class of each value is checked before its data is read, and so is that a
        // suspended function still has its frame.
        unsafe {
            let (class, data) = class_and_data(handler);
            let built_in = data.cast::<FunctionWithData>();
            let suspended = if self.classes.resuming.contains(&class) {
                self.describe_async_function(data.cast())
            } else if class == self.classes.with_data && (*built_in).data_len == 1 {
                let object = (&raw const (*built_in).data).cast::<JSValue>().read();
                let (class, data) = class_and_data(object);
                let generator = data.cast::<AsyncGenerator>();
                let awaits = class == self.classes.async_generator && (*generator).state == EXECUTING;
                awaits.then(|| Coroutine {
                    owner: object,
                    id: PromiseAddress::of(object),
                    frame: &raw const (*generator).frame,
                })
            } else {
                None
            };
            match suspended.and_then(|coroutine| Some((self.point_of(coroutine.frame)?, coroutine))) {
                Some((at, coroutine)) => Job::Await { at, coroutine, is_rejected: state == PromiseState::Rejected },
                None => Job::Reaction { handler, promise: self.settled_promise(resolve), state },
            }
        }
    }
}
