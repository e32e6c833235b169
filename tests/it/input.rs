//! Replays, focus changes, password fields and closed output, in `run`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::{Duration, Instant};

use crate::support::{Folder, in_project, loopscope, with_part};

const EXIT_TIMEOUT: Duration = Duration::from_secs(60);

fn get_project_path(path: &str) -> String {
    in_project(path).to_str().unwrap().into()
}

fn run_with_input(html: &str, input: &str) -> Vec<String> {
    let run = Folder::with(&[("page.html", html), ("input", input)]).run(&["page.html", "--input", "input"]);
    assert_eq!((run.code, &*run.err), (0, ""));
    run.out.lines().map(String::from).collect()
}

#[test]
fn a_replay_uses_the_viewport_of_its_recording_unless_a_size_is_given() {
    let page = get_project_path("tests/input/centered-button.html");
    let recording = get_project_path("tests/input/centered-button.loopscope");
    let arguments = [&page, "--input", &recording, "--budget", "task=50ms"];
    let replay = Folder::with(&[]).run(&arguments);
    assert_eq!((replay.code, &*replay.out), (4, "clicked\n"), "{}", replay.err);
    let resized = Folder::with(&[]).run(&[&arguments[..], &["--size", "800x600"]].concat());
    assert_eq!((resized.code, &*resized.out), (0, ""), "{}", resized.err);
}

#[test]
fn a_replay_of_a_version_1_recording_repeats_its_resizes() {
    let script = "onclick = onresize = (event) => console.log(event.type, innerWidth, innerHeight);";
    let run = Folder::with(&[("a.js", script)]).run(&[
        "a.js",
        "--input",
        &get_project_path("tests/version-1/browser.loopscope"),
    ]);
    assert_eq!(run.out, "click 497 354\nresize 1280 800\nclick 1280 800\nresize 497 354\n", "{}", run.err);
}

#[test]
fn a_recording_with_an_invalid_viewport_is_refused() {
    for scale in ["0.0", "-1.0", "1e30"] {
        let directory = Folder::with(&[("a.js", "")]);
        let recording =
            with_part("recording.json", |json| json.replace("\"scale\":1.0", &format!("\"scale\":{scale}")));
        directory.write("a.loopscope", &recording);
        let run = directory.run(&["a.js", "--input", "a.loopscope"]);
        assert!(run.code == 2 && run.err.contains("out of range"), "{}", run.err);
    }
}

/// The order of the focus events, and the values that they print, are those of Chromium 156 in an X11 window.
#[test]
fn losing_the_focus_releases_keys_and_buttons_and_blurs_the_active_element() {
    let html = "<button id=pad>Pad</button><script>
        for (const type of ['keyup', 'pointerup', 'mouseup', 'click'])
            addEventListener(type, (event) => console.log(type, event.code ?? event.buttons));
        for (const type of ['blur', 'focusout', 'focus', 'focusin']) addEventListener(type, (event) => {
            console.log(type, event.target.id ?? 'window', document.hasFocus(), document.activeElement.id, pad.matches(':focus'));
        }, true);</script>";
    let lines = run_with_input(html, "move #pad\nmousedown left\nkeydown a\nkeydown Space\nblur\nblur\nfocus\nfocus");
    let expected = [
        "focus pad true pad true",
        "focusin pad true pad true",
        "keyup Space",
        "keyup KeyA",
        "pointerup 0",
        "mouseup 0",
        "blur pad false pad false",
        "focusout pad false pad false",
        "blur window false pad false",
        "focus window true pad false",
        "focus pad true pad true",
        "focusin pad true pad true",
    ];
    assert_eq!(lines, expected);
}

#[test]
fn a_second_button_does_not_end_the_drag_of_a_slider() {
    let html = "<body style='margin: 0'><input type=range value=0 onchange='console.log(value)'>";
    let input = "move 10,10\nmousedown left\nmousedown right\nmouseup right\nmove 500,10\nmouseup left";
    assert_eq!(run_with_input(html, input), ["100"]);
}

#[test]
fn an_exported_trace_and_report_leave_out_a_password() {
    let html = "<input type=password id=field><script>
        field.onkeydown = (event) => performance.mark(`key ${event.key}`);
        field.onchange = () => {
            performance.mark(`password=${encodeURIComponent(field.value)}`);
            performance.mark('submitted');
            const block = { [field.value]() { for (const end = performance.now() + 80; performance.now() < end; ); } };
            setTimeout(Object.defineProperty(block[field.value], 'name', { value: field.value }));
            console.log(field.value);
        };</script>";
    let directory = Folder::with(&[("page.html", html), ("input", "click #field\ntype Zq7wx@jv\nkey Enter")]);
    let run = directory.run(&["page.html", "--input", "input", "--trace", "trace.json", "--report", "report.json"]);
    assert_eq!(run.out, "Zq7wx@jv\n");
    let exported = directory.json("trace.json").to_string() + &directory.json("report.json").to_string();
    assert!(exported.contains("submitted"));
    for secret in ["Zq7", "key Z", "key q", "key v"] {
        assert!(!exported.contains(secret), "{secret}");
    }
}

/// Reads one line of the child's output, closes the pipe, and returns the exit code.
fn run_until_output_is_closed(directory: &Folder, arguments: &[&str], closes_stderr: bool) -> i32 {
    let (reader, writer) = std::io::pipe().unwrap();
    let mut command = loopscope();
    command.current_dir(directory.path("")).arg("run").args(arguments).stdout(Stdio::null()).stderr(Stdio::null());
    if closes_stderr {
        command.stderr(writer);
    } else {
        command.stdout(writer);
    }
    let mut child = command.spawn().unwrap();
    drop(command);
    BufReader::new(reader).lines().next().unwrap().unwrap();
    let deadline = Instant::now() + EXIT_TIMEOUT;
    while child.try_wait().unwrap().is_none() && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(20));
    }
    child.kill().unwrap();
    child.wait().unwrap().code().unwrap_or_else(|| panic!("{arguments:?} did not end"))
}

#[test]
fn an_endless_run_ends_when_its_output_is_closed_and_writes_its_files() {
    let cases: [(&str, &str, &[&str], bool); 6] = [
        ("a.js", "setInterval(() => console.log('tick'), 10)", &[], false),
        ("a.js", "for (;;) console.log('tick')", &["--clock", "virtual"], false),
        ("a.cjs", "setInterval(() => process.stdout.write('tick\\n'), 10)", &[], false),
        ("a.js", "new Worker(URL.createObjectURL(new Blob(['setInterval(() => console.log(1), 10)'])))", &[], false),
        ("a.js", "setInterval(() => {}, 10)", &["--explain"], true),
        ("a.js", "setInterval(() => console.error('tick'), 10)", &[], true),
    ];
    for (name, script, options, closes_stderr) in cases {
        let directory = Folder::with(&[(name, script)]);
        let arguments = [&[name, "--report", "report.json"], options].concat();
        assert_eq!(run_until_output_is_closed(&directory, &arguments, closes_stderr), 0, "{script}");
        assert!(directory.json("report.json")["duration_ms"].as_f64() > Some(0.0));
    }
}

#[test]
fn a_budget_does_not_pass_on_a_run_that_a_closed_output_cut_short() {
    let directory = Folder::with(&[("a.js", "setInterval(() => console.log('tick'), 10)")]);
    assert_eq!(run_until_output_is_closed(&directory, &["a.js", "--for", "1h", "--budget", "layouts=0"], false), 4);
}
