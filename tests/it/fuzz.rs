//! Seeded random calls and damaged files. Nothing may panic. `FUZZ=N` tries N seeds of each.

use fastrand::Rng;

use crate::support::{Folder, finish, in_project, loopscope, run, with_part};

fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("FUZZ").map_or(usual, |count| count.parse().unwrap())
}

/// Cuts, repeats and swaps in a few places, at the edges of characters.
fn damaged(text: &str, rng: &mut Rng) -> String {
    let pieces =
        ["", "\n", "\r", "\0", "界", "\u{feff}", "-1", "1e999", "99999999999999999999", "\"", "=", "*/", "{", "`"];
    (0..rng.usize(1..4)).fold(text.into(), |mut text, _| {
        let from = text.floor_char_boundary(rng.usize(..=text.len()));
        let to = text.floor_char_boundary(from + rng.usize(..12));
        let piece = if rng.bool() { rng.choice(pieces).unwrap().into() } else { text[from..to].repeat(2) };
        text.replace_range(from..to, &piece);
        text
    })
}

/// It is still JSON, so what is tested is the use of the numbers.
fn with_other_numbers(json: &str, rng: &mut Rng) -> String {
    let numbers: Vec<_> = regex::Regex::new("[0-9]+").unwrap().find_iter(json).map(|found| found.range()).collect();
    let mut chosen = rng.choose_multiple(numbers, 4);
    chosen.sort_by_key(|range| std::cmp::Reverse(range.start));
    chosen.into_iter().fold(json.into(), |mut json, range| {
        json.replace_range(range, &rng.choice([0, 1, 7, 255, 65_535, u32::MAX.into(), u64::MAX]).unwrap().to_string());
        json
    })
}

#[test]
fn random_calls_into_the_document_and_the_canvas() {
    for seed in seeds(8) {
        let script = format!("const SEED = {seed}, CALLS = 3000;\n{}", include_str!("../fuzz/bindings.js"));
        let run = run("a.js", &script, &["--screenshot", "a.png", "--for", "3s"]);
        assert_eq!((run.code, &*run.out), (0, "done\n"), "seed {seed}: {}", run.err);
    }
}

#[test]
fn damaged_input_files_budgets_and_scripts() {
    let input = "click #go\nmove 12,8\ndrag body\nwheel 40\nkey Enter\nkeydown a\ntype 界 a\nwait 20\n";
    let script = std::fs::read_to_string(in_project("assets/lessons/order/09-async-await.js")).unwrap();
    for (seed, mut rng) in seeds(20).map(|seed| (seed, Rng::with_seed(seed))) {
        let folder = Folder::with(&[
            ("a.html", "<input id=go>"),
            ("a.input", &damaged(input, &mut rng)),
            ("a.js", &damaged(script.split("/* lesson").next().unwrap(), &mut rng)),
        ]);
        let budget = format!("--budget={}", damaged("dropped=0,task=50ms,inp=2s", &mut rng).replace('\0', ""));
        for arguments in
            [&["a.html", "--input", "a.input", "--for", "2s"][..], &["a.html", &budget], &["a.js", "--for", "1s"]]
        {
            let run = folder.run(arguments);
            assert!(run.code == 0 || !run.err.is_empty(), "seed {seed}");
        }
    }
}

#[test]
fn damaged_lessons() {
    let lesson = std::fs::read_to_string(in_project("assets/lessons/frames/24-frame-budget.html")).unwrap();
    let (lesson, folder) = (&lesson[lesson.find("<!-- lesson").unwrap()..], Folder::with(&[]));
    for seed in seeds(300) {
        folder.write(
            &format!("{seed}.html"),
            format!("WORK_MS = 40\n{}", damaged(lesson, &mut Rng::with_seed(seed))).as_bytes(),
        );
    }
    let run = finish(loopscope().arg("lessons").arg(folder.path("")));
    assert!(run.code == 2 && !run.out.is_empty(), "{}", run.err);
}

#[test]
fn recordings_with_other_numbers() {
    for (seed, mut rng) in seeds(30).map(|seed| (seed, Rng::with_seed(seed))) {
        let (folder, part) = (Folder::with(&[]), ["records/0.json", "trace.json", "recording.json"][seed as usize % 3]);
        folder.write("a.loopscope", &with_part(part, |json| with_other_numbers(&json, &mut rng)));
        let run = folder.run(&["a.loopscope", "--report", "r.json", "--trace", "t.json", "--screenshot", "s.png"]);
        assert!(run.code == 0 || run.err.contains("a.loopscope"), "seed {seed}: {}", run.err);
    }
}
