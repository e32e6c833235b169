//! The sentences that `--explain` prints for promise jobs, timers, Node's phases, styles and rejections.

use crate::explaining::assert_in_order;
use crate::support::{Folder, in_project, run};

fn explain_sample(name: &str, options: &[&str]) -> String {
    let source = std::fs::read_to_string(in_project("tests/explanations").join(name)).unwrap();
    run(name, &source, &[&["--explain"], options].concat()).err
}

fn explain_script(source: &str) -> String {
    run("a.js", source, &["--explain"]).err
}

fn explain_in_node(source: &str) -> String {
    run("a.cjs", source, &["--explain", "--profile", "node"]).err
}

#[test]
fn nested_awaits_suspend_innermost_first() {
    let text = explain_sample("nested-awaits.js", &[]);
    assert_in_order(
        &text,
        &["inner() is suspended at its await on line 3", "outer() is suspended at its await on line 6", "Line 9 runs"],
    );
    assert_eq!(text.matches("is suspended").count(), 2);
}

#[test]
fn a_function_is_suspended_once_for_each_await() {
    let text = explain_script(
        "const { promise, resolve } = Promise.withResolvers();
        async function main() {
            await promise; await 1; await new Promise(() => {});
        }
        main(); resolve();",
    );
    assert_in_order(
        &text,
        &[
            "main() is suspended at its await on line 3, and leaves the stack",
            "The rest of main() joins the microtask queue",
            "main() is suspended at its await on line 3; the value is ready",
            "main() is suspended at its await on line 3, and leaves the stack",
        ],
    );
    assert_eq!(text.matches("is suspended").count(), 3);
}

#[test]
fn a_reaction_names_the_line_that_attached_it() {
    let text = explain_sample("retry.js", &[]);
    assert_eq!(text.matches("The Promise.all reaction from line 18 runs").count(), 3, "{text}");
    assert!(!text.contains("from line 21"), "{text}");
}

#[test]
fn a_call_that_spans_lines_is_named_by_the_line_of_its_callee() {
    let text = explain_script(
        "const delay = 20, identity = (value) => value;
        setTimeout(
            () => {},
            identity(delay),
        );",
    );
    assert_in_order(&text, &["The timeout from line 2 is set", "The timeout from line 2 runs"]);
}

#[test]
fn a_skipped_handler_is_not_said_to_run() {
    let text = explain_sample("skipped-handler.js", &[]);
    assert_in_order(
        &text,
        &[
            "The rejection passes by the promise reaction from line 3",
            "The rejection passes by the promise reaction from line 4",
            "The promise reaction from line 5 runs",
            "The finally callback from line 6 runs",
            "The promise reaction from line 7 runs",
        ],
    );
    assert!(!text.contains("from line 3 runs") && !text.contains("from line 4 runs"), "{text}");

    let text = explain_script("Promise.resolve()\n.catch(function recover() {});");
    assert!(
        text.contains("The value passes by the promise reaction from line 2") && !text.contains("recover"),
        "{text}"
    );
}

#[test]
fn an_immediate_is_placed_relative_to_the_running_phase() {
    let text = explain_sample("immediate-after-read.cjs", &["--profile", "node"]);
    assert!(text.contains("joins the check phase, which follows this poll phase"), "{text}");

    assert_in_order(
        &explain_in_node("setImmediate(() => setImmediate(() => setTimeout(() => setImmediate(() => {}))));"),
        &["after the next timers and poll phases", "of the loop's next iteration", "after this timers phase"],
    );
}

#[test]
fn a_continuation_outranks_tasks_of_its_own_priority() {
    let text = explain_sample("yield-continuation.js", &[]);
    let reason = "runs, because a continuation outranks tasks of its own priority";
    assert_in_order(
        &text,
        &["The yield continuation from line 4", reason, "The yield continuation from line 6", reason],
    );

    let text = explain_script(
        "setTimeout(() => { scheduler.postTask(() => {}, { priority: 'background' }); scheduler.yield(); }, 90);",
    );
    assert!(!text.contains(reason), "{text}");
}

#[test]
fn a_delayed_scheduler_task_is_said_to_run_once() {
    let text = explain_script("scheduler.postTask(function save() {}, { delay: 10 });");
    assert_eq!(text.matches("save() runs").count(), 1, "{text}");
}

#[test]
fn a_forced_style_and_each_transition_start_are_steps() {
    let text = explain_sample("forced-style.html", &[]);
    assert_in_order(&text, &["Line 14 forces a style update", "The opacity transition starts on div.shown"]);
    assert_eq!(text.matches("transition starts").count(), 2, "{text}");
}

#[test]
fn a_forced_layout_starts_transitions_and_animations_there_and_then() {
    let page = "<style>@keyframes grow { to { width: 9px } } p { transition: color 50ms } .on { color: red; animation: grow 50ms }</style>
        <p id=note>a</p><script>
        note.offsetWidth;
        note.offsetHeight;
        note.className = 'on';
        getComputedStyle(note).width;
        0;
        </script>";
    let text = run("a.html", page, &["--explain"]).err;
    assert_in_order(
        &text,
        &[
            "Line 3 forces style and layout",
            "Line 6 forces style and layout",
            "The animation grow starts on p#note",
            "The color transition starts on p#note",
            "Line 7 runs next",
        ],
    );
    assert_eq!(["forces", "starts on"].map(|words| text.matches(words).count()), [2, 2], "{text}");
}

#[test]
fn a_late_tick_gives_its_lateness_its_cause_and_the_skipped_ticks() {
    let text = explain_sample("late-interval.js", &[]);
    assert_in_order(
        &text,
        &[
            "The interval tick() joins the Timers queue, because its delay is over",
            "The interval tick() joins the Timers queue 280 ms late, because the timeout busy() was running",
            "The interval tick() is 280 ms late, and two ticks were skipped",
            "The interval tick() is cleared, so its next tick is never queued",
        ],
    );
    assert_eq!(text.matches("skipped").count(), 1);
}

#[test]
fn a_late_timeout_gives_its_lateness_in_a_browser_and_in_node() {
    let source = "setTimeout(function save() {}, 10);
        const overdue = setTimeout(function never() {}, 10);
        for (const start = performance.now(); performance.now() - start < 60; );
        clearTimeout(overdue);";
    for text in [explain_script(source), explain_in_node(source)] {
        let cause = "50 ms late, because the script was running";
        assert_in_order(&text, &["never() is cleared after it came due", cause, "save() runs", "it is 50 ms late"]);
    }
}

#[test]
fn an_unhandled_rejection_and_its_late_handling_are_steps_in_node() {
    assert_in_order(
        &explain_sample("late-catch.cjs", &["--profile", "node"]),
        &[
            "The rejection of the promise from line 5 is unhandled",
            "so Node emits unhandledRejection",
            "Line 2 runs next",
            "gets its first handler on line 7 after it was reported as unhandled",
            "Node emits rejectionHandled",
            "Line 3 runs next",
        ],
    );
}

#[test]
fn an_unhandled_rejection_and_its_late_handling_are_steps_in_a_browser() {
    let text = explain_script(
        "const late = Promise.reject(1);
        const prompt = Promise.reject(2);
        queueMicrotask(() => prompt.catch(() => {}));
        setTimeout(() => late.catch(() => {}), 20);",
    );
    assert_in_order(
        &text,
        &[
            "The rejection of the promise from line 1 is unhandled",
            "The unhandledrejection task runs",
            "The rejection is reported on the console",
            "gets its first handler on line 4",
            "The rejectionhandled task runs",
        ],
    );
    assert_eq!(["is unhandled", "first handler"].map(|words| text.matches(words).count()), [1, 1], "{text}");
}

#[test]
fn a_function_that_is_assigned_to_a_member_has_its_inferred_name() {
    let page = std::fs::read_to_string(in_project("tests/explanations/assigned-function.html")).unwrap();
    let directory = Folder::with(&[("a.html", &page), ("a.input", "click #go")]);
    let diagnosis = directory.run(&["a.html", "--input", "a.input", "--budget", "dropped=0"]).err;
    assert!(diagnosis.contains("app.update"), "{diagnosis}");

    // These are the names that Node 26 gives the same functions.
    let text = explain_script(
        "function Widget() { this.draw = () => {}; this.draw(); }
        Widget.prototype.resize = async function () { this.size = () => 0; this.size(); };
        class Panel { constructor() { this.open = async () => 0; this.open(); } }
        const handlers = {}, key = 'a';
        handlers[key] = () => 0;
        new Widget().resize(); new Panel(); handlers.a();",
    );
    assert_in_order(&text, &[", in Widget.resize", ", in size", ", in Panel.open", ", in handlers.<computed>"]);
    assert!(
        explain_script("function Widget() { this.draw = () => 0; this.draw(); } new Widget();")
            .contains("in Widget.draw")
    );
}

#[test]
fn an_uncaught_call_of_a_missing_method_names_it() {
    let failure = run("a.js", "const dialog = {};\ndialog.showModal(\n  dialog,\n);", &[]);
    assert_eq!(failure.code, 1);
    assert_in_order(&failure.err, &["Uncaught TypeError: dialog.showModal is not a function", "at a.js:2:8"]);
}

#[test]
fn a_node_interval_counts_its_period_from_the_start_of_a_tick() {
    let text = explain_in_node(
        "const durations = [3, 25];
        const timer = setInterval(function tick() {
            if (durations.length == 0) return clearInterval(timer);
            for (const end = performance.now() + durations.shift(); performance.now() < end; );
        }, 10);",
    );
    assert_in_order(&text, &["is set again for 7.0 ms", "is set again and is due at once", "15 ms late"]);
    assert!(!text.contains("the least that Node allows"), "{text}");
}

#[test]
fn a_dynamic_import_of_a_module_that_awaits_suspends_both_modules() {
    let directory = Folder::with(&[
        ("a.mjs", "await import('./b.mjs');\nconsole.log('imported');"),
        ("b.mjs", "await new Promise((resolve) => setTimeout(resolve, 2));"),
    ]);
    let explained = directory.run(&["a.mjs", "--explain"]);
    assert_eq!(explained.out, "imported\n");
    assert_in_order(
        &explained.err,
        &["is suspended at its await on line 1,", "is suspended at its await on line 1 of b.mjs"],
    );
}

/// Chromium prints the same.
#[test]
fn a_long_animation_frame_entry_has_no_inferred_name() {
    let source = "const app = {};
        app.update = function () { for (const start = performance.now(); performance.now() - start < 120; ); };
        const logNames = (entry) => console.log(JSON.stringify(entry.scripts.map((script) => script.sourceFunctionName)));
        new PerformanceObserver((list) => list.getEntries().forEach(logNames)).observe({ type: 'long-animation-frame' });
        setTimeout(() => requestAnimationFrame(app.update), 50);
        setTimeout(() => {}, 500);";
    assert_eq!(run("a.js", source, &[]).out, "[\"\"]\n");
}

#[test]
fn a_deep_async_recursion_has_suspension_steps_for_its_outermost_frames() {
    let text =
        explain_script("async function descend(depth) {\nif (depth > 0) await descend(depth - 1);\n}\ndescend(200);");
    // The script is the first of the 128 frames.
    assert_eq!(["is suspended", "resumes after"].map(|words| text.matches(words).count()), [127, 200]);
}
