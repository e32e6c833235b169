//! A hint for an error that comes of running code under the wrong profile.

use crate::web::bindings::Scope;

const NODES_OWN: [&str; 10] = [
    "require",
    "process",
    "setImmediate",
    "clearImmediate",
    "__dirname",
    "__filename",
    "module",
    "exports",
    "Buffer",
    "global",
];
const NODES_MODULES: [&str; 9] =
    ["fs", "events", "path", "util", "timers", "dns", "crypto", "perf_hooks", "worker_threads"];
const BROWSERS_OWN: [&str; 7] = [
    "window",
    "document",
    "requestAnimationFrame",
    "requestIdleCallback",
    "MutationObserver",
    "scheduler",
    "addEventListener",
];

pub const USE_NODE: &str = "That belongs to Node. Run it with --profile node, or switch the window to Node (Ctrl+B).";

pub fn hint(scope: Scope, message: &str) -> Option<&'static str> {
    let missing = message.split_once("ReferenceError: ").and_then(|(_, rest)| rest.strip_suffix(" is not defined"));
    let imported = message.split_once("module specifier \"").and_then(|(_, rest)| rest.split(['"', '/']).next());
    let is_nodes = missing.is_some_and(|name| NODES_OWN.contains(&name))
        || imported.is_some_and(|name| NODES_MODULES.contains(&name));
    match scope {
        Scope::Node => missing
            .filter(|name| BROWSERS_OWN.contains(name))
            .map(|_| "That belongs to browsers. Leave out --profile node, or switch the window to Browser (Ctrl+B)."),
        Scope::Window | Scope::Worker => is_nodes.then_some(USE_NODE),
    }
}
