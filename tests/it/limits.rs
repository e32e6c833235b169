//! Pages that ask for too much, each under a cap on address space and on time.

use std::process::{Command, Stdio};

use crate::support::{Folder, Run, finish};

const SPAWN: &str = "const spawn = (text) => new Worker(URL.createObjectURL(new Blob([text])));";

fn capped(folder: &Folder, arguments: &[&str]) -> Command {
    let mut command = Command::new("timeout");
    // Each thread's stack counts as address space, used or not.
    command.args(["120", "prlimit", "--as=34359738368", env!("CARGO_BIN_EXE_loopscope"), "run"]);
    command.args(arguments).current_dir(folder.path(""));
    command
}

fn run(script: &str, options: &[&str]) -> Run {
    finish(capped(&Folder::with(&[("a.js", script)]), &["a.js"]).args(options).stdout(Stdio::null()))
}

#[track_caller]
fn expect_stop(script: &str, options: &[&str], cause: &str) {
    let run = run(script, options);
    assert!(run.code == 3 && run.err.contains(cause), "{script}: {} {}", run.code, run.err);
}

#[test]
fn memory_is_limited_however_it_is_taken() {
    let setup =
        "const kept = [], text = 'x'.repeat(1e6), canvas = () => document.createElement('canvas').getContext('2d');";
    let (context, port) = ("const context = canvas();", "const { port1 } = new MessageChannel();");
    for (before, each) in [
        ("", "try { kept.push(new Array(1e5).fill(1)) } catch {}"),
        ("", "document.body.append(text)"),
        ("", "URL.createObjectURL(new Blob([text]))"),
        ("", "performance.mark(text)"),
        (context, "context.save()"),
        (context, "context.lineTo(1, 2)"),
        (port, "port1.postMessage(text)"),
    ] {
        expect_stop(&format!("{setup} {before} for (;;) {each}"), &["--memory", "256"], "256 MB of memory");
    }
    let in_a_worker = format!("{SPAWN} spawn('for (const kept = []; ; ) kept.push(new Array(1e5).fill(1))')");
    expect_stop(&in_a_worker, &["--memory", "256", "--clock", "virtual"], "256 MB of memory");
}

#[test]
fn the_document_is_limited_in_size_and_depth() {
    let nest = |inside| format!("for (let at = document.body; ; ) at = at.appendChild(document.createElement({inside}");
    expect_stop(&nest("'div'))"), &[], "nested more than 4,096");
    expect_stop(&nest("'template')).content"), &[], "nested more than 4,096");
    expect_stop("document.body.append('word '.repeat(1e7))", &[], "more than 16 MB of text");
    expect_stop("document.body.innerHTML = '<!---->'.repeat(3e6)", &[], "more than 2,000,000 nodes");
}

#[test]
fn a_document_as_deep_as_is_allowed_is_laid_out_and_painted() {
    let script =
        "let at = document.body; for (let i = 0; i < 4090; i++) at = at.appendChild(document.createElement('div'));
        at.textContent = 'x'; document.body.cloneNode(true).outerHTML; at.click(); if (!at.offsetHeight) throw 1;";
    assert_eq!(run(script, &["--screenshot", "a.png"]).code, 0);
}

#[test]
fn queues_canvases_workers_and_output_are_limited() {
    let canvas = |size| format!("Object.assign(document.createElement('canvas'), {size}).getContext('2d')");
    for (script, cause) in [
        ("const f = () => {}; for (;;) queueMicrotask(f);".into(), "microtasks were waiting"),
        (canvas("{ width: 1e5 }"), "16,384 pixels along a side"),
        (canvas("{ width: 1e4, height: 1e4 }"), "67,108,864 pixels"),
        (format!("{SPAWN} for (;;) try {{ spawn('onmessage = () => {{}}') }} catch {{}}"), "more than 64 workers"),
        ("const text = 'x'.repeat(1e7); for (;;) console.log(text)".into(), "more than 1,024 MB"),
    ] {
        expect_stop(&script, &["--clock", "virtual"], cause);
    }
}

#[test]
fn a_file_without_end_is_refused() {
    let folder = Folder::with(&[]);
    std::os::unix::fs::symlink("/dev/zero", folder.path("a.js")).unwrap();
    let run = finish(&mut capped(&folder, &["a.js"]));
    assert!(run.code == 2 && run.err.contains("a.js: it is larger than the limit of 64 MB"), "{}", run.err);
}

#[test]
fn deep_recursion_is_a_range_error() {
    assert_eq!(run("try { (function f() { f(); })() } catch (e) { console.error(e.name) }", &[]).err, "RangeError\n");
    let through_events = run("onclick = () => dispatchEvent(new Event('click')); onclick()", &[]);
    assert!(through_events.err.starts_with("Uncaught RangeError"), "{}", through_events.err);
}

#[test]
fn an_endless_loop_can_be_stopped_in_every_kind_of_callback() {
    let setup = "const spin = () => { for (;;); }, { body } = document, channel = new MessageChannel();";
    let starts = [
        "setInterval(spin)",
        "requestAnimationFrame(spin)",
        "requestIdleCallback(spin)",
        "scheduler.postTask(spin)",
        "Promise.resolve({ get then() { spin() } })",
        "(async function* () { await 0; spin() })().next()",
        "channel.port1.onmessage = spin; channel.port2.postMessage(0)",
        "new MutationObserver(spin).observe(body, { attributes: true }); body.id = 'a'",
        "new ResizeObserver(spin).observe(body)",
        "new IntersectionObserver(spin).observe(body)",
        "new PerformanceObserver(spin).observe({ type: 'mark' }); performance.mark('a')",
        "body.animate({ opacity: 0 }, 1).onfinish = spin",
        "AbortSignal.timeout(1).onabort = spin",
        "fetch('data:,').then(spin)",
        "onerror = spin; throw 1",
        "onunhandledrejection = spin; Promise.reject()",
        "body.title = { toString: spin }",
        "structuredClone({ get a() { spin() } })",
        "[1, 2].sort(spin)",
        "new Array(2 ** 32 - 1).join('')",
    ];
    std::thread::scope(|scope| {
        for start in starts {
            let script = format!("{setup} {start}");
            scope.spawn(move || expect_stop(&script, &["--for", "300ms", "--clock", "virtual"], "still running"));
        }
    });
}

#[test]
fn a_closed_or_full_output_costs_only_that_output() {
    let folder = Folder::with(&[("a.js", "for (let i = 0; i < 1e4; i++) console.log(i); console.error('end')")]);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let closed = finish(capped(&folder, &["a.js"]).stdout(writer));
    assert_eq!((closed.code, &*closed.err), (0, "end\n"));
    let full = finish(&mut capped(&folder, &["a.js", "--report", "/dev/full", "--trace", "trace.json"]));
    assert!(full.code == 2 && full.err.contains("/dev/full: no space left"), "{}", full.err);
    assert!(folder.json("trace.json").is_object());
}
