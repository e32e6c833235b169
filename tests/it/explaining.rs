//! `--explain`, `--step` and `--speed`.

use std::time::{Duration, Instant};

use crate::support::{Folder, finish_with_input, loopscope, run};

fn explained(program: &str) -> String {
    run("a.js", program, &["--explain"]).err
}

pub fn assert_in_order(text: &str, parts: &[&str]) {
    parts.iter().fold(text, |rest, part| rest.split_once(part).unwrap_or_else(|| panic!("no `{part}` in\n{text}")).1);
}

#[test]
fn each_step_says_what_ran_why_and_what_it_queued() {
    let text = explained("setTimeout(function late() {});\nPromise.resolve().then(function soon() {});\n0;");
    assert_in_order(
        &text,
        &[
            "The script runs as a task",
            "The timeout late() joins the Timers queue at once",
            "The promise reaction soon() joins the microtask queue",
            "Line 3 runs next; one microtask must wait until the stack is empty. [HTML §8.1.4.4]",
            "The promise reaction soon() runs, because the stack is empty",
            "The timeout late() runs, because it had waited longest",
            "the browser's choice]",
            "The DOMContentLoaded task runs, because it is first in the DOM queue and no other queue has a task. [HTML §8.1.7.3]",
        ],
    );
}

#[test]
fn only_the_timer_that_is_clamped_is_said_to_be() {
    let text = explained("let depth = 0; (function again() { if (++depth <= 7) setTimeout(again) })()");
    assert_eq!(["at once", "is clamped to 4 ms"].map(|words| text.matches(words).count()), [6, 1]);
}

#[test]
fn a_real_click_and_a_scripted_one_are_told_apart() {
    let page = "<button onclick='0'>a</button><script>document.querySelector('button').click()</script>";
    let folder = Folder::with(&[("a.html", page), ("a.input", "click button")]);
    let text = folder.run(&["a.html", "--input", "a.input", "--explain"]).err;
    assert_in_order(&text, &["by script that is still on the stack", "by the browser with an empty stack"]);
}

#[test]
fn a_name_cannot_command_the_terminal() {
    let text = explained("queueMicrotask({ ['\\x1b[2J']() {} }['\\x1b[2J'])");
    assert!(text.contains("[2J") && !text.contains('\x1b'));
}

#[test]
fn stepping_stops_at_what_was_asked_for() {
    let folder = Folder::with(&[("a.js", "setTimeout(() => console.log('timer'));\nconsole.log('script');")]);
    let mut command = loopscope();
    command.arg("run").arg(folder.path("a.js")).arg("--step");
    let run = finish_with_input(&mut command, "\nnonsense\nTask\r\nresume\n");
    assert_eq!((run.code, run.out.as_str()), (0, "script\ntimer\n"));
    assert_in_order(&run.err, &["Line 1 runs next", "Press Enter", "Line 2 runs next"]);
}

#[test]
fn slow_motion_takes_real_time_but_no_page_time() {
    let program = "const [page, date] = [performance.now(), Date.now()];
        setTimeout(() => console.log(performance.now() - page < 1000, Date.now() - date < 1000), 100);";
    let began = Instant::now();
    let slow = run("a.js", program, &["--clock", "real", "--speed", "0.02"]);
    assert!(began.elapsed() > Duration::from_secs(2));
    assert_eq!(slow.out, "true true\n");
    assert!(run("a.js", "", &["--speed", "2"]).err.contains("from 0.001 to 1"));
}

#[test]
fn the_virtual_clock_cannot_tell_that_it_is_watched() {
    let program = "let sum = 0;
        for (let i = 0; i < 300000; i++) {
            sum += i % 1000 ? i : performance.now();
        }
        Promise.resolve().then(() => console.log(sum, performance.now()));";
    let outputs = [&[][..], &["--explain"], &["--speed", "0.9"]].map(|options| run("a.js", program, options).out);
    assert!(outputs[0].len() > 10 && outputs.iter().all(|out| *out == outputs[0]), "{outputs:?}");
}
