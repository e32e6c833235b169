//! Workers and the Node profile, where no recorded case can speak: limits, hints, exit codes and explanations.

use crate::support::{Folder, Run, run};

const SPAWN: &str = "const spawn = (text) => new Worker(URL.createObjectURL(new Blob([text])));";

fn node(text: &str) -> Run {
    run("main.js", text, &["--profile", "node"])
}

#[test]
fn a_worker_that_has_ended_makes_room_for_another() {
    let script = format!(
        "{SPAWN} const all = Array.from({{ length: 64 }}, () => spawn('onmessage = () => {{}}'));
        all.pop().terminate();
        setTimeout(() => {{ spawn('postMessage(1)').onmessage = ({{ data }}) => console.log(data); }}, 500);"
    );
    assert_eq!(run("main.js", &script, &[]).out, "1\n");
}

#[test]
fn the_virtual_clock_covers_every_loop() {
    let script = format!(
        "{SPAWN} spawn('setTimeout(() => postMessage(0), 3600e3)').onmessage = () => console.log(Math.round(performance.now() / 1e3));
        setTimeout(() => console.log('half way'), 1800e3);"
    );
    assert_eq!(run("main.js", &script, &[]).out, "half way\n3600\n");
}

#[test]
fn a_time_limit_ends_a_worker_that_never_yields() {
    for clock in ["real", "virtual"] {
        let script = format!("{SPAWN} spawn('for (;;);'); setTimeout(() => console.log('live'), 50);");
        assert_eq!(run("main.js", &script, &["--for", "1s", "--clock", clock]).out, "live\n");
    }
}

#[test]
fn each_profile_offers_the_other() {
    let in_browser = run("main.js", "setImmediate(() => {});", &[]);
    assert_eq!(in_browser.code, 1);
    assert!(
        in_browser.err.contains("ReferenceError") && in_browser.err.contains("--profile node"),
        "{}",
        in_browser.err
    );
    assert!(node("document.title;").err.contains("Leave out --profile node"));
}

#[test]
fn another_built_in_module_is_named_beside_those_that_exist() {
    for script in ["require('node:child_process');", "import 'node:child_process';"] {
        let Run { code, err, .. } = node(script);
        assert!(code == 1 && err.contains("node:child_process") && err.contains("timers/promises"), "{err}");
    }
}

#[test]
fn node_ends_with_its_own_exit_code() {
    for (script, code, out) in [
        ("process.exitCode = 7;", 7, ""),
        ("setTimeout(() => console.log('late')); process.exit(5); console.log('after');", 5, ""),
        ("process.on('exit', console.log); setTimeout(() => console.log('late'), 9); throw 0;", 1, "1\n"),
        ("setTimeout(() => console.log('late'), 9); Promise.reject(new Error('no'));", 1, ""),
        ("await new Promise(() => {});", 13, ""),
    ] {
        let run = node(script);
        assert_eq!((run.code, run.out.as_str()), (code, out), "{script}");
    }
}

#[test]
fn node_reads_only_its_own_folder_and_writes_nothing() {
    let script = "const fs = require('fs');
        const attempt = (it) => { try { console.log(String(it())); } catch (error) { console.log('refused'); } };
        for (const name of ['own.txt', '../secret.json', 'link.json']) attempt(() => fs.readFileSync(name));
        attempt(() => require('../secret.json'));
        attempt(() => fs.readdirSync('..'));
        attempt(() => fs.writeFileSync('own.txt', ''));
        require('dns').lookup('example.invalid', (error) => console.log(error.message));";
    let folder = Folder::with(&[("site/main.js", script), ("site/own.txt", "own"), ("secret.json", "1")]);
    #[cfg(unix)]
    std::os::unix::fs::symlink(folder.path("secret.json"), folder.path("site/link.json")).unwrap();
    let out = folder.run(&["site/main.js", "--profile", "node"]).out;
    assert!(out.starts_with(&format!("own\n{}", "refused\n".repeat(5))) && out.contains("--allow-net"), "{out}");
}

#[test]
fn the_fifth_hash_waits_for_one_of_four_threads() {
    let script = "for (let i = 0; i < 5; i++)
        require('crypto').pbkdf2('a', 'b', 2e4, 8, 'sha256', () => console.log(Math.round(performance.now() / 10)));";
    assert_eq!(node(script).out, "1\n1\n1\n1\n2\n");
}

#[test]
fn a_race_between_a_timeout_and_an_immediate_is_called_one() {
    let both = "setTimeout(() => {}); setImmediate(() => {});";
    let says_race = |script: &str| run("main.js", script, &["--profile", "node", "--explain"]).err.contains("race");
    assert!(says_race(both));
    assert!(!says_race(&format!("require('fs').stat('.', () => {{ {both} }});")));
}

#[test]
fn the_pool_keeps_page_time_in_slow_motion() {
    let script = "require('crypto').pbkdf2('a', 'b', 4e5, 8, 'sha512', () => console.log('hash'));
        setTimeout(() => console.log('timeout'), 30);";
    assert_eq!(
        run("main.js", script, &["--profile", "node", "--clock", "real", "--speed", "0.05"]).out,
        "timeout\nhash\n"
    );
}

#[test]
fn the_wrapper_of_a_commonjs_module_moves_no_column() {
    let place = |run: Run| run.err.split("main.js").nth(1).unwrap().trim_end_matches([')', '\n']).to_owned();
    let script = "let a = 1; throw new Error('first line');";
    assert_eq!(place(node(script)), place(run("main.js", script, &[])));
}

#[test]
fn a_message_between_loops_names_the_line_that_sent_it() {
    let main = "const worker = new Worker('echo.js');\nworker.postMessage(1);\nworker.postMessage(2);";
    let folder = Folder::with(&[("main.js", main), ("echo.js", "addEventListener('message', () => {});")]);
    let trace = folder.run(&["main.js", "--explain"]).err;
    let lines: Vec<_> = trace.lines().filter(|line| line.contains("The message") && line.contains(" runs,")).collect();
    assert!(
        lines.len() == 2 && lines[0].contains("from line 2 runs") && lines[1].contains("from line 3 runs"),
        "{trace}"
    );
}
