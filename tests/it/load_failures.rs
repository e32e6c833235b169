//! Which failed loads give exit code 1.

use crate::support::{Folder, Run};

const SUPPORT_FILES: [(&str, &str); 7] = [
    ("nested.mjs", "import './missing.js';"),
    ("bare.mjs", "import 'package';"),
    ("data.txt", "1"),
    ("empty.js", ""),
    ("importer.js", "try { importScripts('missing.js'); } catch {}"),
    ("requirer.cjs", "require('./missing.js');"),
    ("image.png", "1"),
];

/// Runs `source` as the file `name`, under a budget that it meets.
fn run_with_budget(name: &str, source: &str, profile: &str) -> Run {
    let directory = Folder::with(&SUPPORT_FILES);
    directory.write(name, source.as_bytes());
    directory.run(&[name, "--profile", profile, "--for", "5s", "--budget", "task=50ms"])
}

#[test]
fn a_script_module_or_worker_that_fails_to_load_exits_with_1() {
    let cases = [
        ("a.html", "<!doctype html><script src=missing.js></script><p>text"),
        ("a.html", "<script src=missing.js async onerror='event.preventDefault()'></script>"),
        ("a.html", "<script src=missing.js defer></script>"),
        ("a.html", "<script src=image.png></script>"),
        ("a.html", "<script src='http://localhost:PORT/a.js'></script>"),
        ("a.html", "<script src='http://127.0.0.1:1/network-is-off.js'></script>"),
        ("a.html", "<script type=module src=nested.mjs></script>"),
        ("a.html", "<script type=module src=data.txt></script>"),
        ("a.html", "<script>onerror = () => true</script><script type=module src=bare.mjs></script>"),
        ("a.js", "document.body.append(Object.assign(document.createElement('script'), { src: 'missing.js' }));"),
        ("a.mjs", "import './missing.js'; console.log(1);"),
        ("a.mjs", "import './nested.mjs';"),
        ("a.js", "import('./missing.js');"),
        ("a.js", "new Worker('missing.js');"),
        ("a.js", "new Worker('importer.js');"),
        ("a.js", "new Worker('nested.mjs', { type: 'module' });"),
        ("a.js", "new Worker('bare.mjs', { type: 'module' }).onerror = (event) => event.preventDefault();"),
    ];
    for (name, source) in cases {
        let run = run_with_budget(name, source, "browser");
        assert_eq!((run.code, &*run.out), (1, ""), "{source}: {}", run.err);
    }
}

#[test]
fn a_node_module_or_worker_that_fails_to_load_exits_with_1() {
    let start_worker = |file| format!("new (require('worker_threads').Worker)('./{file}')");
    let print_events = ".on('error', ({ code }) => console.log(code)).on('exit', console.log)";
    let cases = [
        ("a.mjs", "import './nested.mjs';".to_owned(), ""),
        ("a.cjs", start_worker("missing.js"), ""),
        ("a.cjs", start_worker("missing.js") + print_events, "MODULE_NOT_FOUND\n1\n"),
        ("a.cjs", start_worker("requirer.cjs"), ""),
        ("a.cjs", start_worker("nested.mjs") + ".on('error', () => {})", ""),
    ];
    for (name, source, expected) in cases {
        let run = run_with_budget(name, &source, "node");
        assert_eq!((run.code, &*run.out), (1, expected), "{source}: {}", run.err);
    }
}

#[test]
fn other_failed_loads_exit_with_0() {
    let caught_imports = "for (const name of ['./missing.js', './nested.mjs', './bare.mjs', 'package'])
        await import(name).catch(() => console.log('caught'));";
    let malformed_urls = "<!doctype html><link rel=stylesheet href='http://[' onerror='console.log(`link`)'>
        <img src='http://localhost:PORT/a.png' onerror='console.log(`image`)'>
        <script>onload = () => console.log('loaded')</script>";
    let cases = [
        ("a.mjs", caught_imports, "browser", "caught\ncaught\ncaught\ncaught\n"),
        ("a.mjs", caught_imports, "node", "caught\ncaught\ncaught\ncaught\n"),
        ("a.cjs", "try { require('./missing.js'); } catch { console.log('caught'); }", "node", "caught\n"),
        ("a.html", "<img src=missing.png><link rel=stylesheet href=missing.css>", "browser", ""),
        ("a.html", "<script nomodule src=missing.js></script><script src=empty.js></script>", "browser", ""),
        ("a.js", "fetch('missing.js');", "browser", ""),
        ("a.html", malformed_urls, "browser", "image\nlink\nloaded\n"),
    ];
    for (name, source, profile, expected) in cases {
        let run = run_with_budget(name, source, profile);
        assert_eq!((run.code, &*run.out), (0, expected), "{source}: {}", run.err);
    }
}
