//! The built-in lessons, and folders of the user's own.

use crate::support::{Folder, Run, finish, in_project, loopscope};

const OWN: &str = "console.log(typeof setImmediate);\n\n/* lesson\nprofile = \"node\"\n\n[words.en]\n\
    title = \"Mine\"\nquestion = \"?\"\nexplanation = \".\"\ntry = \"!\"\n*/\n";

fn list(language: &str, folder: Option<&Folder>) -> Run {
    let mut command = loopscope();
    command.env("LANGUAGE", language).arg("lessons").args(folder.map(|it| it.path("")));
    finish(&mut command)
}

#[test]
fn every_lesson_ends_by_itself_and_prints_what_was_recorded() {
    let parts = std::fs::read_dir(in_project("assets/lessons")).unwrap();
    let files = parts.flat_map(|part| std::fs::read_dir(part.unwrap().path()).unwrap()).map(|it| it.unwrap().path());
    let files: Vec<_> = files.filter(|it| it.extension().is_some_and(|it| it != "out" && it != "input")).collect();
    let listed = list("en", None);
    assert_eq!((listed.out.lines().count(), listed.err.as_str()), (files.len(), ""));
    for file in files {
        let id = file.file_stem().unwrap().to_str().unwrap().split_once('-').unwrap().1;
        let play = |name: &str, options: &[&str]| {
            let run = Folder::with(&[("click.input", "click #go")]).run(&[&["--lesson", name], options].concat());
            assert_eq!((run.code, run.err.as_str()), (0, ""), "{name} {options:?}");
            run.out
        };
        let mut printed = play(id, &[]);
        if file.with_extension("input").exists() {
            printed = play(id, &["--input", file.with_extension("input").to_str().unwrap()]);
        }
        assert_eq!(printed, std::fs::read_to_string(file.with_extension("out")).unwrap_or_default(), "{id}");
        if std::fs::read_to_string(&file).unwrap().contains("[fix]") {
            play(&format!("{id}.fixed"), &[]);
            play(&format!("{id}.fixed"), &["--input", "click.input", "--for", "2s"]);
        }
    }
}

#[test]
fn a_fix_meets_the_budget_that_the_janky_variant_misses() {
    let folder = Folder::with(&[("click.input", "click #go")]);
    for id in ["endless-microtasks", "frame-budget"] {
        let options = ["--input", "click.input", "--for", "2500ms", "--budget", "dropped=0"];
        let code = |name: &str| folder.run(&[&["--lesson", name], &options[..]].concat()).code;
        assert_eq!((code(id), code(&format!("{id}.fixed"))), (4, 0), "{id}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn lessons_follow_the_language_of_the_system() {
    let (english, chinese) = (list("en_GB", None).out, list("zh_CN", None).out);
    assert!(english.starts_with("call-stack ") && english.contains("The call stack") && chinese.contains("调用栈"));
    assert_eq!(list("fr_FR", None).out, english);
}

#[test]
fn a_malformed_lesson_is_named_with_its_line_and_the_others_load() {
    let saved_by_notepad = format!("\u{feff}{}", OWN.replace('\n', "\r\n"));
    let (misspelt, unclosed) = (OWN.replace("question", "qeustion"), OWN.replace("*/", ""));
    let folder = Folder::with(&[
        ("10-last.js", OWN),
        ("2-课 first.JS", &saved_by_notepad),
        ("3-misspelt.js", &misspelt),
        ("4-unclosed.js", &unclosed),
        ("helper.js", "// No lesson, and no mistake."),
    ]);
    let Run { code, out, err } = list("en", Some(&folder));
    assert!(out.starts_with("课 first") && out.lines().skip(1).map(|line| &line[..4]).eq(["last"]), "{out}");
    assert!(err.contains("3-misspelt.js:8:") && err.contains("4-unclosed.js:3:") && err.lines().count() == 2, "{err}");
    assert_eq!((code, folder.run(&["."]).out.as_str()), (2, "function\n"));
    assert!(folder.run(&["3-misspelt.js"]).err.contains("3-misspelt.js:8:"));
}

#[test]
fn an_unknown_lesson_is_refused() {
    for name in ["nothing", "call-stack.fixed"] {
        let Run { code, err, .. } = Folder::with(&[]).run(&["--lesson", name]);
        assert!(code == 2 && err.contains("loopscope lessons"), "{err}");
    }
}
