//! <https://console.spec.whatwg.org/>

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::console_table;
use crate::time::PageTime;
use crate::trace::Level;
use crate::web::bindings::{Call, Realm, Scope};
use crate::web::engine::{self, Result, Value, format_frames};
use crate::web::inspect;

#[derive(Default)]
struct State {
    group_depth: Cell<usize>,
    counts: RefCell<FxHashMap<String, u64>>,
    timers: RefCell<FxHashMap<String, PageTime>>,
}

pub fn install(realm: &Rc<Realm>) -> Result<()> {
    let console = realm.namespace("console")?;
    console.method("log", 0, |call| Ok(call.console.log(&indented(call, format(call, 0)?))))?;
    for (name, level) in [
        ("info", Level::Log),
        ("debug", Level::Log),
        ("dirxml", Level::Log),
        ("warn", Level::Warning),
        ("error", Level::Error),
    ] {
        console.method(name, 0, move |call| Ok(print(call, level, format(call, 0)?)))?;
    }
    for name in ["group", "groupCollapsed"] {
        console.method(name, 0, |call| {
            if call.len() > 0 {
                print(call, Level::Log, format(call, 0)?);
            }
            Ok(state(call).group_depth.update(|depth| depth + 1))
        })?;
    }
    console
        .method("groupEnd", 0, |call| Ok(state(call).group_depth.update(|depth| depth.saturating_sub(1))))?
        .method("dir", 0, |call| Ok(print(call, Level::Log, inspect::nested(call, &call.arg(0)))))?
        .method("table", 0, |call| {
            let table = console_table::format(call)?;
            Ok(print(call, Level::Log, table.map_or_else(|| format(call, 0), Ok)?))
        })?
        .method("clear", 0, |call| {
            state(call).group_depth.set(0);
            Ok(print(call, Level::Log, "The console was cleared; its history is kept.".into()))
        })?
        .method("assert", 0, |call| {
            if !call.flag(0) {
                let detail = if call.len() > 1 { format!(": {}", format(call, 1)?) } else { String::new() };
                print(call, Level::Error, format!("Assertion failed{detail}"));
            }
            Ok(())
        })?
        .method("trace", 0, |call| {
            let here = rquickjs::Exception::from_message(call.ctx.clone(), "")?;
            let frames = format_frames(&call.engine.error_frames(&here).unwrap_or_default());
            Ok(print(call, Level::Log, format!("Trace: {}{frames}", format(call, 0)?)))
        })?
        .method("count", 0, |call| {
            let label = label(call)?;
            let count =
                *state(call).counts.borrow_mut().entry(label.clone()).and_modify(|count| *count += 1).or_insert(1);
            Ok(print(call, Level::Log, format!("{label}: {count}")))
        })?
        .method("countReset", 0, |call| label(call).map(|label| _ = state(call).counts.borrow_mut().remove(&label)))?
        .method("time", 0, |call| {
            let (label, state) = (label(call)?, state(call));
            if state.timers.borrow().contains_key(&label) {
                return Ok(print(call, Level::Warning, format!("Timer '{label}' already exists")));
            }
            state.timers.borrow_mut().insert(label, call.event_loop.read_clock());
            Ok(())
        })?
        .method("timeLog", 0, |call| print_time(call, false))?
        .method("timeEnd", 0, |call| print_time(call, true))?;
    Ok(())
}

fn state(realm: &Realm) -> Rc<State> {
    realm.shared.get()
}

fn label(call: &Call) -> Result<String> {
    Ok(call.optional_string(0)?.unwrap_or_else(|| "default".into()))
}

fn print_time(call: &Call, end: bool) -> Result<()> {
    let (label, state) = (label(call)?, state(call));
    let started =
        if end { state.timers.borrow_mut().remove(&label) } else { state.timers.borrow().get(&label).copied() };
    let Some(started) = started else {
        return Ok(print(call, Level::Warning, format!("Timer '{label}' does not exist")));
    };
    let elapsed = call.event_loop.read_clock().as_millis() - started.as_millis();
    let extras: String = call.rest(1).iter().map(|value| format!(" {}", inspect::top_level(call, value))).collect();
    print(call, Level::Log, format!("{label}: {elapsed:.3} ms{extras}"));
    Ok(())
}

fn print(realm: &Realm, level: Level, message: String) {
    realm.console.report(level, &indented(realm, message));
}

fn indented(realm: &Realm, message: String) -> String {
    match "  ".repeat(state(realm).group_depth.get()) {
        indent if indent.is_empty() => message,
        indent => indent.clone() + &message.replace('\n', &format!("\n{indent}")),
    }
}

/// Joins the arguments from `first` on, filling in the format specifiers of a leading string.
fn format(call: &Call, first: usize) -> Result<String> {
    let mut values = call.rest(first).into_iter().peekable();
    let mut parts = Vec::new();
    if let Some(template) = values.next_if(|value| value.is_string() && call.len() > first + 1) {
        let (template, mut filled) = (engine::to_string(&template)?, String::new());
        let specifiers = if call.scope == Scope::Node { "sdifoOcj" } else { "sdifoOc" };
        let mut chars = template.chars().peekable();
        while let Some(c) = chars.next() {
            let specifier =
                chars.next_if(|&next| c == '%' && (next == '%' || (specifiers.contains(next) && values.len() > 0)));
            match specifier
                .filter(|&specifier| specifier != '%')
                .and_then(|specifier| Some((specifier, values.next()?)))
            {
                Some((specifier, value)) => filled += &substitute(call, specifier, &value)?,
                None => filled.push(c),
            }
        }
        parts.push(filled);
    }
    parts.extend(values.map(|value| inspect::top_level(call, &value)));
    Ok(parts.join(" "))
}

fn substitute(call: &Call, specifier: char, value: &Value) -> Result<String> {
    let parse = |function| engine::to_string(&call.call_intrinsic(function, value, std::slice::from_ref(value))?);
    match specifier {
        'd' | 'i' | 'f' if value.is_symbol() => Ok("NaN".into()),
        'd' | 'i' => parse("parseInt"),
        'f' => parse("parseFloat"),
        'j' => call.ctx.json_stringify(value.clone())?.map_or(Ok("undefined".into()), |json| json.to_string()),
        's' => Ok(inspect::top_level(call, value)),
        // A style, which plain text cannot show.
        'c' => Ok(String::new()),
        _ => Ok(inspect::nested(call, value)),
    }
}
