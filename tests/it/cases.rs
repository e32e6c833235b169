//! Each case in `tests/cases` must print what Chromium or Node printed, on both clocks, however it is watched.
//! It must also exit with 0 and leave standard error empty, unless its `.err` file says otherwise.

use std::path::Path;

use crate::support::{Run, finish_with_input, in_project, loopscope};

/// Straight through, a line at a time, and in slow motion.
const WAYS: [&[&str]; 3] = [&[], &["--step"], &["--speed", "0.8"]];

/// The contents of a case's `.err` file.
#[derive(Debug, Default)]
struct ExpectedErrors {
    exit_code: i32,
    /// For each message on standard error, in any order, a substring of its first line.
    messages: Vec<String>,
}

impl ExpectedErrors {
    fn read(case: &Path) -> Self {
        let path = case.with_extension("err");
        if path.exists() { Self::parse(&std::fs::read_to_string(path).unwrap()) } else { Self::default() }
    }

    fn parse(text: &str) -> Self {
        let mut lines = text.lines();
        let exit_code = lines.next().and_then(|line| line.strip_prefix("exit code ")?.parse().ok());
        let exit_code = exit_code.expect("the first line of an .err file is `exit code N`");
        Self { exit_code, messages: lines.map(String::from).collect() }
    }

    fn matches(&self, run: &Run) -> bool {
        let mut messages = extract_messages(&run.err);
        for expected in &self.messages {
            let Some(index) = messages.iter().position(|message| message.contains(expected)) else { return false };
            messages.remove(index);
        }
        messages.is_empty() && run.code == self.exit_code
    }
}

/// The lines of `stderr`, without stack frames and the steps that `--step` prints.
fn extract_messages(stderr: &str) -> Vec<&str> {
    let is_step = |line: &str| {
        let mut words = line.split_whitespace();
        words.by_ref().take(2).all(|word| word.parse::<f64>().is_ok()) && words.next() == Some("ms")
    };
    stderr.lines().filter(|line| !line.starts_with("    at ") && !is_step(line)).collect()
}

#[test]
fn an_undeclared_message_or_exit_code_fails_a_case() {
    let create_run = |code, stderr: &str| Run { code, out: String::new(), err: stderr.into() };
    let uncaught_error = "    1      0.005 ms  A step.\nUncaught Error: a\n    at (script) (a.js:1:1)\n";
    let declared = ExpectedErrors::parse("exit code 1\nError: a\n");
    assert!(declared.matches(&create_run(1, uncaught_error)));
    assert!(!declared.matches(&create_run(0, uncaught_error)));
    assert!(!declared.matches(&create_run(1, &uncaught_error.repeat(2))));
    assert!(!declared.matches(&create_run(1, "")));
    assert!(!ExpectedErrors::default().matches(&create_run(0, "A warning\n")));
    assert!(!ExpectedErrors::default().matches(&create_run(1, "")));
}

fn check(group: &str) {
    let files = std::fs::read_dir(in_project("tests/cases").join(group)).unwrap().map(|entry| entry.unwrap().path());
    let cases: Vec<_> =
        files.filter(|path| path.extension().is_some_and(|it| it == "js" || it == "mjs" || it == "html")).collect();
    assert!(!cases.is_empty());
    let mut failures = Vec::new();
    let (runs, steps) = (["virtual", "real"].map(|clock| WAYS.map(|way| (clock, way))), "\n".repeat(100_000));
    for (case, (clock, way)) in cases.iter().flat_map(|case| runs.as_flattened().iter().map(move |&run| (case, run))) {
        let mut command = loopscope();
        command.arg("run").arg(case).args(["--clock", clock, "--for", "20s"]).args(way);
        command.args(["--profile", if group == "node" { "node" } else { "browser" }]);
        if case.with_extension("input").exists() {
            command.arg("--input").arg(case.with_extension("input"));
        }
        let (run, expected) =
            (finish_with_input(&mut command, &steps), std::fs::read_to_string(case.with_extension("out")).unwrap());
        let expected_errors = ExpectedErrors::read(case);
        if run.out != expected || !expected_errors.matches(&run) {
            failures.push(format!(
                "{} on the {clock} clock {way:?}:\n{}exit code {}, standard error {:?}\nexpected:\n{expected}{expected_errors:?}",
                case.display(),
                run.out,
                run.code,
                extract_messages(&run.err)
            ));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

macro_rules! groups {
    ($($group:ident)*) => {$(
        #[test]
        fn $group() {
            check(stringify!($group));
        }
    )*};
}

groups!(apis events frames generated messaging modules mutation node promises scheduler timers workers);
