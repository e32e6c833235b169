//! The sections of the standards that decide what the loop does.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rule {
    /// The standard, and the section's number if it has a lasting one.
    pub section: &'static str,
    pub title: &'static str,
    pub url: &'static str,
}

impl Rule {
    pub const PROCESSING_MODEL: Self = Self {
        section: "HTML §8.1.7.3",
        title: "Event loops: processing model",
        url: "https://html.spec.whatwg.org/multipage/webappapis.html#event-loop-processing-model",
    };
    pub const QUEUING_TASKS: Self = Self {
        section: "HTML §8.1.7.2",
        title: "Queuing tasks",
        url: "https://html.spec.whatwg.org/multipage/webappapis.html#queue-a-task",
    };
    pub const CHECKPOINT: Self = Self {
        section: "HTML §8.1.7.3",
        title: "Perform a microtask checkpoint",
        url: "https://html.spec.whatwg.org/multipage/webappapis.html#perform-a-microtask-checkpoint",
    };
    pub const CLEAN_UP: Self = Self {
        section: "HTML §8.1.4.4",
        title: "Clean up after running script",
        url: "https://html.spec.whatwg.org/multipage/webappapis.html#clean-up-after-running-script",
    };
    pub const ERRORS: Self = Self {
        section: "HTML §8.1.4.6",
        title: "Runtime script errors",
        url: "https://html.spec.whatwg.org/multipage/webappapis.html#runtime-script-errors",
    };
    pub const UNHANDLED_REJECTIONS: Self = Self {
        section: "HTML §8.1.4.7",
        title: "Unhandled promise rejections",
        url: "https://html.spec.whatwg.org/multipage/webappapis.html#unhandled-promise-rejections",
    };
    pub const COMPUTED_STYLE: Self = Self {
        section: "CSSOM",
        title: "getComputedStyle",
        url: "https://drafts.csswg.org/cssom/#dom-window-getcomputedstyle",
    };
    pub const GEOMETRY: Self = Self {
        section: "CSSOM View",
        title: "Extensions to the Element interface",
        url: "https://drafts.csswg.org/cssom-view/#extension-to-the-element-interface",
    };
    pub const TRANSITIONS: Self = Self {
        section: "CSS Transitions §3",
        title: "Starting of transitions",
        url: "https://drafts.csswg.org/css-transitions-1/#starting",
    };
    pub const ANIMATIONS: Self = Self {
        section: "CSS Animations §2",
        title: "CSS Animations Model",
        url: "https://drafts.csswg.org/css-animations-1/#animations",
    };
    pub const RENDERING: Self = Self {
        section: "HTML §8.1.7.3",
        title: "Update the rendering",
        url: "https://html.spec.whatwg.org/multipage/webappapis.html#update-the-rendering",
    };
    pub const TIMERS: Self = Self {
        section: "HTML §8.7",
        title: "Timers",
        url: "https://html.spec.whatwg.org/multipage/timers-and-user-prompts.html#timers",
    };
    pub const MICROTASK_QUEUING: Self = Self {
        section: "HTML §8.8",
        title: "Microtask queuing",
        url: "https://html.spec.whatwg.org/multipage/timers-and-user-prompts.html#microtask-queuing",
    };
    pub const ANIMATION_FRAMES: Self = Self {
        section: "HTML §8.12",
        title: "Animation frames",
        url: "https://html.spec.whatwg.org/multipage/imagebitmap-and-animations.html#animation-frames",
    };
    pub const IN_PARALLEL: Self = Self {
        section: "HTML §2.1.1",
        title: "Parallelism",
        url: "https://html.spec.whatwg.org/multipage/infrastructure.html#in-parallel",
    };
    pub const PROMISE_JOBS: Self =
        Self {
            section: "ECMAScript §27.2.2", title: "Promise Jobs", url: "https://tc39.es/ecma262/#sec-promise-jobs"
        };
    pub const AWAIT: Self =
        Self { section: "ECMAScript §27.7.5", title: "Await", url: "https://tc39.es/ecma262/#await" };
    pub const EXECUTION_CONTEXTS: Self = Self {
        section: "ECMAScript §9.4",
        title: "Execution Contexts",
        url: "https://tc39.es/ecma262/#sec-execution-contexts",
    };
    pub const MUTATION_OBSERVERS: Self = Self {
        section: "DOM §4.3",
        title: "Mutation observers",
        url: "https://dom.spec.whatwg.org/#mutation-observers",
    };
    pub const WORKERS: Self = Self {
        section: "HTML §10.2.4",
        title: "Workers: processing model",
        url: "https://html.spec.whatwg.org/multipage/workers.html#worker-processing-model",
    };
    pub const PORTS: Self = Self {
        section: "HTML §9.4.4",
        title: "Message ports",
        url: "https://html.spec.whatwg.org/multipage/web-messaging.html#message-ports",
    };
    pub const PHASES: Self = Self {
        section: "libuv",
        title: "Design overview: the I/O loop",
        url: "https://docs.libuv.org/en/v1.x/design.html#the-i-o-loop",
    };
    pub const POOL: Self = Self {
        section: "libuv",
        title: "Thread pool work scheduling",
        url: "https://docs.libuv.org/en/v1.x/threadpool.html",
    };
    pub const PROCESS: Self = Self { section: "Node", title: "Process", url: "https://nodejs.org/api/process.html" };
    pub const NODE_TIMERS: Self = Self { section: "Node", title: "Timers", url: "https://nodejs.org/api/timers.html" };
    pub const IDLE: Self = Self {
        section: "requestIdleCallback",
        title: "Processing",
        url: "https://w3c.github.io/requestidlecallback/#processing",
    };
    pub const SCHEDULING: Self = Self {
        section: "Prioritized Task Scheduling",
        title: "Scheduling tasks and continuations",
        url: "https://wicg.github.io/scheduling-apis/",
    };
}
