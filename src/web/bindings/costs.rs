//! Chromium's time for a call of a binding, in nanoseconds. Nodes, layout, cloning and pixels are charged where they
//! are processed, on top of this.

use crate::web::engine::{CallModel, Operands, Timing};

/// The cost model of the binding `name`. That of an accessor starts with `get ` or `set `.
pub fn find_call_model(name: &str) -> CallModel {
    let timed = |estimate| CallModel::new(Timing::Always, estimate);
    let timed_if_long = |estimate| CallModel::new(Timing::ForLongOperands, estimate);
    let untimed = |estimate| CallModel::new(Timing::Never, estimate);
    match name {
        "now" => untimed(|_| 0.0),
        "random" => untimed(|_| 10.0),
        "set innerHTML" | "set outerHTML" | "parseFromString" | "write" | "writeln" => {
            timed_if_long(estimate_html_parsing)
        }
        "insertAdjacentHTML" => timed(estimate_html_parsing),
        "get innerHTML" | "get outerHTML" | "get innerText" => timed(|call| 100.0 + 12.0 * call.result_length()),
        "structuredClone" => timed(|_| 1_000.0),
        "toDataURL" | "getImageData" | "putImageData" => timed(estimate_method),
        "encode" | "encodeInto" | "decode" => timed_if_long(|call| 200.0 + 2.0 * call.arguments_length()),
        "setItem" => timed_if_long(|call| 2_000.0 + 3.0 * call.arguments_length()),
        "URL" | "URLSearchParams" => untimed(|call| 2_500.0 + 10.0 * call.arguments_length()),
        "dispatchEvent" | "click" => untimed(|_| 1_500.0),
        "getBoundingClientRect" | "getClientRects" | "getComputedStyle" | "measureText" => untimed(|_| 1_000.0),
        "fillText" | "strokeText" => untimed(|call| 1_000.0 + 20.0 * call.argument_length(0)),
        "log" | "info" | "debug" | "warn" | "error" => untimed(|call| 2_000.0 + call.arguments_length()),
        _ if name.starts_with("get ") => untimed(|call| 20.0 + 0.3 * call.result_length()),
        _ if name.starts_with("set ") => untimed(|call| 550.0 + 0.5 * call.arguments_length()),
        _ => untimed(estimate_method),
    }
}

fn estimate_method(call: &Operands) -> f64 {
    150.0 + 0.3 * (call.arguments_length() + call.result_length())
}

fn estimate_html_parsing(call: &Operands) -> f64 {
    2_000.0 + 3.0 * call.arguments_length()
}
