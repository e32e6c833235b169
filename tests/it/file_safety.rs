//! Outputs never replace inputs, and a program cannot see dotfiles.

use std::fs;
use std::os::unix::fs::symlink;

use crate::support::{Folder, RECORDING, in_project};

const OUTPUT_OPTIONS: [&str; 3] = ["--report", "--trace", "--screenshot"];

/// Checks that running with `arguments` exits with 2 and leaves `protected` as it was. Returns the standard output.
fn assert_refused(directory: &Folder, arguments: &[&str], protected: &str) -> String {
    let expected = fs::read(directory.path(protected)).ok();
    let run = directory.run(arguments);
    assert_eq!(run.code, 2, "{arguments:?}: {}", run.err);
    assert_eq!(run.err.matches("Cannot write").count(), 1, "{arguments:?}: {}", run.err);
    assert_eq!(fs::read(directory.path(protected)).ok(), expected, "{arguments:?}");
    run.out
}

#[test]
fn an_output_that_names_an_argument_is_refused_before_the_run() {
    let directory = Folder::with(&[("a.js", "console.log('ran');"), ("clicks.txt", "wait 1")]);
    directory.write("talk.loopscope", &fs::read(in_project(RECORDING)).unwrap());
    symlink("a.js", directory.path("symbolic.json")).unwrap();
    fs::hard_link(directory.path("a.js"), directory.path("hard.json")).unwrap();
    symlink("talk.loopscope", directory.path("recording.json")).unwrap();
    for option in OUTPUT_OPTIONS {
        let cases = [
            (vec!["a.js", "--input", "clicks.txt", option, "./clicks.txt"], "clicks.txt"),
            (vec!["a.js", option, "symbolic.json"], "a.js"),
            (vec!["a.js", option, "hard.json"], "a.js"),
            (vec!["talk.loopscope", option, "recording.json"], "talk.loopscope"),
        ];
        for (arguments, protected) in cases {
            assert_eq!(assert_refused(&directory, &arguments, protected), "");
        }
    }
}

#[test]
fn two_outputs_cannot_be_one_file() {
    let directory = Folder::with(&[("a.js", "console.log('ran');"), ("old.json", "{}")]);
    symlink("new.json", directory.path("dangling.json")).unwrap();
    symlink(".", directory.path("here")).unwrap();
    fs::hard_link(directory.path("old.json"), directory.path("hard.json")).unwrap();
    for (first, second) in [("new.json", "here/new.json"), ("new.json", "dangling.json"), ("old.json", "hard.json")] {
        assert_eq!(assert_refused(&directory, &["a.js", "--report", first, "--trace", second], first), "");
    }
    let run = directory.run(&["a.js", "--report", "/dev/null", "--trace", "/dev/null", "--screenshot", "old.json"]);
    assert_eq!(run.code, 0, "{}", run.err);
}

#[test]
fn an_output_that_the_program_reads_ends_the_run() {
    let programs = [
        ("a.js", "fetch('d%61ta.json?1'); setInterval(() => {}, 10);"),
        ("a.js", "fetch('data.json').then(() => fetch('other.json'));"),
        ("a.js", "new Worker('worker.js');"),
        ("a.html", "<img src=link.png>"),
        ("a.html", "<body style='background: url(data.json)'>text"),
        ("a.cjs", "require('./data.json');"),
        ("a.cjs", "require('fs').readFile('link.png', () => {});"),
    ];
    for (name, source) in programs {
        let files = [(name, source), ("data.json", "[1]"), ("other.json", "[2]"), ("worker.js", "fetch('data.json');")];
        let directory = Folder::with(&files);
        symlink("data.json", directory.path("link.png")).unwrap();
        assert_refused(&directory, &[name, "--report", "data.json", "--trace", "other.json"], "data.json");
        assert_eq!(fs::read_to_string(directory.path("other.json")).unwrap(), "[2]");
    }
}

fn create_directory_with_dotfiles() -> Folder {
    let secret = "console.log('secret');";
    let directory = Folder::with(&[
        (".env", secret),
        (".secret.js", secret),
        (".secret.css", "body { width: 1px }"),
        (".secret.svg", "<svg xmlns='http://www.w3.org/2000/svg' width='1' height='1'/>"),
        (".git/config", secret),
        (".git/node_modules/a.js", secret),
        ("lib/.npmrc", secret),
        ("lib/a.b.js", "public"),
        ("node_modules/.store/a.js", "public"),
    ]);
    for (target, link) in [(".env", "link.txt"), (".git", "repository"), ("../.env", "node_modules/escape.txt")] {
        symlink(target, directory.path(link)).unwrap();
    }
    directory
}

#[test]
fn a_page_cannot_load_dotfiles() {
    let directory = create_directory_with_dotfiles();
    let page = r#"<!doctype html>
        <link rel=stylesheet href=.secret.css><style>@import ".secret.css";</style>
        <script src=.secret.js></script><script type=module src=.secret.js></script><img src=.secret.svg>
        <script type=module>
          const urls = ['.env', '%2eenv', 'lib%2F.npmrc', '.git/config', '.git/node_modules/a.js', 'link.txt',
            'repository/config', 'node_modules/escape.txt', 'node_modules/../.env', 'node_modules%2F..%2F.env',
            'lib/a.b.js', 'node_modules/.store/a.js'];
          for (const url of urls) {
            const text = await fetch(url).then((response) => response.text(), () => '');
            if (text) console.log(url, text);
          }
          const request = new XMLHttpRequest();
          request.open('GET', '.env', false);
          request.send();
          new Worker('.secret.js');
          console.log(request.status, document.images[0].naturalWidth, document.body.offsetWidth);
        </script>"#;
    directory.write("a.html", page.as_bytes());
    let run = directory.run(&["a.html"]);
    assert_eq!(run.out, "lib/a.b.js public\nnode_modules/.store/a.js public\n404 0 784\n", "{}", run.err);
    assert!(run.err.contains("Failed to load .env: a page cannot read dotfiles."), "{}", run.err);
}

#[test]
fn a_node_program_cannot_read_or_list_dotfiles() {
    let directory = create_directory_with_dotfiles();
    let program = "const fs = require('fs');
        for (const path of ['.', 'lib', 'node_modules']) console.log(fs.readdirSync(path).join());
        console.log(['.env', 'lib/../.env', 'link.txt', 'repository', '.git'].some(fs.existsSync));
        for (const read of [() => fs.readFileSync('.env'), () => fs.readdirSync('.git'), () => require('./.secret.js')]) {
          try { read(); } catch ({ code }) { console.log(code); }
        }";
    directory.write("a.cjs", program.as_bytes());
    let expected = "a.cjs,lib,node_modules\na.b.js\n.store\nfalse\nENOENT\nENOENT\nMODULE_NOT_FOUND\n";
    assert_eq!(directory.run(&["a.cjs"]).out, expected);
}

#[test]
fn a_main_file_with_a_dot_named_path_runs() {
    let script = "import './module.js'; if (globalThis.document) new Worker('.main.mjs', { type: 'module' });";
    let directory = Folder::with(&[(".work/.main.mjs", script), (".work/module.js", "export {}; console.log('ran');")]);
    assert_eq!(directory.run(&[".work/.main.mjs"]).out, "ran\nran\n");
    assert_eq!(directory.run(&[".work/.main.mjs", "--profile", "node"]).out, "ran\n");
}
