//! Options, exit codes and messages.

use crate::support::{Folder, finish, in_project, loopscope, run};

#[test]
fn a_clean_run_prints_only_to_stdout() {
    let run = run("a.js", "console.log('%s is %d', 'x', 4.2, [1, 'a'], { n: { m: new Map([[1, 2]]) } })", &[]);
    assert_eq!((run.code, &*run.out, &*run.err), (0, "x is 4 [ 1, 'a' ] { n: { m: Map(1) { 1 => 2 } } }\n", ""));
}

#[test]
fn objects_print_as_they_do_in_node() {
    let run = finish(loopscope().arg("run").arg(in_project("tests/cases/node/console-objects.js")));
    assert_eq!(run.out, std::fs::read_to_string(in_project("tests/cases/node/console-objects.out")).unwrap());
}

#[test]
fn errors_name_file_line_and_column_and_the_page_goes_on() {
    for (name, text, place) in [
        ("a.js", "setTimeout(() => console.log('on'));\nfor (;;) { missing(); }", "a.js:2:12"),
        ("a.js", "setTimeout(() => console.log('on'));\n  throw 'a string';", "a.js:2:9"),
        ("a.js", "setTimeout(() => console.log('on'));\n\nPromise.reject(7);", "a.js:3:"),
        ("a.mjs", "setTimeout(() => console.log('on'));\nawait 0; '日本'; missing;", "a.mjs:2:16"),
        ("a.html", "<p>é</p><script>let 1;</script>\n<script>console.log('on')</script>", "a.html:1:21"),
        ("a.html", "<body\n onload=\"console.log('on'); missing\">", "a.html:2:29"),
    ] {
        let run = run(name, text, &[]);
        assert_eq!((run.code, &*run.out), (1, "on\n"), "{text}");
        assert!(run.err.contains(place) && run.err.matches("Uncaught").count() == 1, "{text}: {}", run.err);
    }
}

#[test]
fn loop_marks_cannot_be_seen() {
    let function = "function spin(n) { while (n--) for (;;) break; }";
    assert_eq!(run("a.js", &format!("{function}\nconsole.log(String(spin))"), &[]).out.trim(), function);
}

#[test]
fn the_time_limit_ends_endless_work() {
    for clock in ["real", "virtual"] {
        let ticking = run("a.js", "setInterval(() => console.log('tick'), 200)", &["--for", "500ms", "--clock", clock]);
        assert_eq!((ticking.code, &*ticking.out), (0, "tick\ntick\n"));
        for endless in [
            "while (true) {}",
            "(function again() { Promise.resolve().then(again); })()",
            "for (;;) try { new Promise(() => { for (;;); }); } catch {} finally { continue; }",
            "/(a+)+b/.test('a'.repeat(80))",
        ] {
            let run = run("a.js", endless, &["--for", "300ms", "--clock", clock]);
            assert_eq!(run.code, 3, "{endless}");
            assert!(run.err.contains("still running"), "{}", run.err);
        }
    }
}

#[test]
fn the_virtual_clock_repeats_exactly_and_skips_waits() {
    let text = "setTimeout(() => console.log(performance.now(), Date.now(), +new Date(), Math.random()), 3_600_000)";
    let first = run("a.js", text, &[]).out;
    assert!(first.starts_with("3600000."), "{first}");
    assert_eq!(first, run("a.js", text, &[]).out);
}

#[test]
fn frames_come_at_the_given_rate() {
    let text = "requestAnimationFrame((a) => requestAnimationFrame((b) => console.log((b - a).toFixed(2))))";
    assert_eq!([run("a.js", text, &[]).out, run("a.js", text, &["--hz", "144"]).out], ["16.67\n", "6.94\n"]);
}

#[test]
fn files_run_however_they_were_saved() {
    let text = "#!/usr/bin/env node\r\nconsole.log(`é\r\n日本`.length);\r\n";
    let utf16 =
        |to_bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(to_bytes).collect::<Vec<_>>();
    let folder = Folder::with(&[]);
    for bytes in [text.into(), format!("\u{feff}{text}").into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        folder.write("我的 page #1?.JS", &bytes);
        assert_eq!(folder.run(&["我的 page #1?.JS"]).out, "4\n");
    }
}

#[test]
fn bad_usage_gets_one_sentence_and_code_2() {
    let folder =
        Folder::with(&[("a.js", ""), ("a.txt", ""), ("bad.input", "wait 1\njump"), ("absent.input", "click #no")]);
    for (arguments, message) in [
        (&["missing.js"][..], "Cannot read missing.js"),
        (&["a.txt"], "ends in .html, .js or .mjs"),
        (&["a.js", "--input", "bad.input"], "bad.input:2: `jump` is not an action"),
        (&["a.js", "--input", "absent.input"], "absent.input:1: nothing matches `#no`"),
        (&["a.js", "--screenshot", "no/such/folder.png"], "Cannot write no/such/folder.png"),
    ] {
        let run = folder.run(arguments);
        assert!(run.code == 2 && run.err.contains(message) && run.err.lines().count() == 1, "{}", run.err);
    }
    assert_eq!(folder.run(&["a.js", "--hz", "0"]).code, 2);
}

#[cfg(target_os = "linux")]
#[test]
fn no_display_is_explained() {
    let run = finish(loopscope().env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET"));
    assert!(run.code == 2 && run.err.contains("No display was found"), "{}", run.err);
}

#[test]
fn a_page_cannot_command_the_terminal() {
    assert_eq!(run("a.js", "console.error('\\x1b[2J')", &[]).err, "\\u{1b}[2J\n");
}

/// `cargo test` builds the examples beside the binary.
#[test]
fn a_rust_demo_takes_the_same_options() {
    let example = std::path::Path::new(env!("CARGO_BIN_EXE_loopscope")).with_file_name("examples").join("order");
    let folder = Folder::with(&[("click.input", "click Queue them all")]);
    let mut command = std::process::Command::new(example);
    let run =
        finish(command.args(["run", "--clock", "virtual", "--for", "2s", "--input"]).arg(folder.path("click.input")));
    assert_eq!((run.code, run.out.lines().count()), (0, 7));
}

#[test]
fn completions_know_the_options() {
    let run = finish(loopscope().args(["completions", "bash"]));
    assert!(run.code == 0 && run.out.contains("--budget"));
}
