//! The files in `tests/version-1` were written by the first release, commit 3e909de. They must keep opening whole,
//! so neither they nor the names listed here may change.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;

use serde_json::Value;

use crate::support::{Folder, finish, in_project, loopscope};

const RECORDINGS: [&str; 6] = ["browser", "late-frames", "real-clock", "microtask-flood", "node", "demo"];

/// Each JSON key that holds an enum, with the variants that version 1 can write. `Activity::Paint` is never recorded.
const VARIANTS: [(&str, &str); 12] = [
    (
        "event",
        "Queued Cancelled Released Started Called Ended TimerSet TimerFired TimerCancelled MicrotasksCounted \
         MicrotaskSeen CountedRunEnded StackSampled StackFrame LineReached LinesRecorded Suspended Threw \
         PromisesListed PromiseSeen InputArrived InputTaken Interaction FrameWanted ProcessorUsed Finished IdlePeriod \
         Marked Rendering FrameEnded FrameShown ForcedLayout RunsAsNode PoolWorked WorkerStarted WorkerEnded \
         MessageSent MessagesTaken Visibility Logged",
    ),
    (
        "kind",
        "Script Timeout Interval Input Event Listener Frame AnimationFrame Microtask Then Await Thenable Message \
         Posted Idle Load Observer Future Injected Immediate Tick Pooled",
    ),
    ("queue", "Task Microtask AnimationFrame AlignedInput Pending NextTick Pool"),
    (
        "Task",
        "UserInteraction Rendering Timer PostedMessage Networking DomManipulation Navigation Idle Process Poll Check \
         Close",
    ),
    ("reason", "OnlyQueue Oldest Outranks FrameAfterInput FrameOverdue PassedOver FirstIn Phase Race"),
    ("activity", "Style Layout StyleAndLayout Collection Raster Present"),
    ("step", "Input Events AnimationFrameCallbacks StyleAndLayout Paint"),
    ("state", "Pending Fulfilled Rejected"),
    ("level", "Log Warning Error"),
    (
        "culprit",
        "long_task microtask_starvation slow_frame_callback layout_thrashing heavy_paint backlog garbage_collection \
         not_the_page",
    ),
    ("action", "PointerMove PointerLeave PointerDown PointerUp Wheel KeyDown KeyUp"),
    ("PointerDown", "Primary Auxiliary Secondary"),
];

/// A report's sentences may be reworded, and its version may be raised.
const UNCOMPARED_KEYS: [&str; 3] = ["explanation", "task", "version"];

fn get_fixture_path(name: &str) -> String {
    in_project("tests/version-1").join(name).to_str().unwrap().into()
}

fn read_fixture(name: &str) -> Value {
    serde_json::from_slice(&std::fs::read(get_fixture_path(name)).unwrap()).unwrap()
}

/// Adds the variant that each key in `json` holds to that key's set.
fn collect_variants(json: &Value, variants: &mut BTreeMap<String, BTreeSet<String>>) {
    for element in json.as_array().into_iter().flatten() {
        collect_variants(element, variants);
    }
    for (key, value) in json.as_object().into_iter().flatten() {
        let variant = match value {
            Value::Object(fields) => fields.keys().next().map(String::as_str),
            Value::Array(elements) => elements.last().and_then(Value::as_str),
            _ => value.as_str(),
        };
        if let Some(variant) = variant {
            variants.entry(key.clone()).or_default().insert(variant.into());
        }
        collect_variants(value, variants);
    }
}

/// Fails unless `actual` has all of `expected`. It may have more keys.
fn assert_contains(actual: &Value, expected: &Value, path: &str) {
    match expected {
        Value::Object(fields) => {
            for (key, value) in fields.iter().filter(|(key, _)| !UNCOMPARED_KEYS.contains(&key.as_str())) {
                assert_contains(&actual[key], value, &format!("{path}.{key}"));
            }
        }
        Value::Array(elements) => {
            assert_eq!(actual.as_array().map(Vec::len), Some(elements.len()), "{path}");
            for (index, element) in elements.iter().enumerate() {
                assert_contains(&actual[index], element, &format!("{path}[{index}]"));
            }
        }
        _ => assert_eq!(actual, expected, "{path}"),
    }
}

#[test]
fn the_recordings_cover_every_variant_of_version_1() {
    let mut variants = BTreeMap::new();
    for name in RECORDINGS {
        let file = File::open(get_fixture_path(&format!("{name}.loopscope"))).unwrap();
        let mut archive = zip::ZipArchive::new(file).unwrap();
        for index in 0..archive.len() {
            let part = archive.by_index(index).unwrap();
            if part.name().unwrap().ends_with(".json") {
                collect_variants(&serde_json::from_reader(std::io::BufReader::new(part)).unwrap(), &mut variants);
            }
        }
    }
    for (key, names) in VARIANTS {
        assert_eq!(variants[key], names.split_whitespace().map(String::from).collect(), "{key}");
    }
}

#[test]
fn each_recording_gives_the_report_that_version_1_gave() {
    for name in RECORDINGS {
        let directory = Folder::with(&[]);
        let recording = get_fixture_path(&format!("{name}.loopscope"));
        let run = directory.run(&[&recording, "--report", "report.json", "--trace", "trace.json"]);
        assert_eq!((run.code, &*run.err), (0, ""), "{name}");
        assert_contains(&directory.json("report.json"), &read_fixture(&format!("{name}.report.json")), name);
        assert!(directory.json("trace.json")["traceEvents"].as_array().unwrap().iter().any(|event| event["ph"] == "X"));
    }
}

#[test]
fn a_recording_keeps_its_last_picture() {
    for (name, size) in [("browser", (497, 354)), ("demo", (160, 80))] {
        let directory = Folder::with(&[]);
        directory.run(&[&get_fixture_path(&format!("{name}.loopscope")), "--screenshot", "last.png"]);
        let picture = image::open(directory.path("last.png")).unwrap().to_rgb8();
        assert_eq!((picture.dimensions(), picture[(150, 70)].0), (size, [0, 128, 0]), "{name}");
    }
}

#[test]
fn lessons_keep_their_titles_and_profile() {
    let listing = finish(loopscope().args(["lessons", &get_fixture_path("lessons")]));
    let words: Vec<_> = listing.out.split_whitespace().collect();
    assert_eq!((listing.code, words.join(" ")), (0, "ticks Ticks come first page A page".into()), "{}", listing.err);
    for (name, expected) in [("lessons/1-ticks.js", "tick\nmicrotask\n"), ("lessons/2-page.html", "loading\n")] {
        assert_eq!(Folder::with(&[]).run(&[&get_fixture_path(name)]).out, expected);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_window_restores_a_draft_and_keeps_all_settings() {
    use crate::desktop::{Desktop, eventually};

    let mut desktop = Desktop::open("<script>console.log('started')</script>", 1);
    desktop.expect_lines(&["started"]);
    let mut draft = read_fixture("draft.json");
    let mut settings = read_fixture("settings.json");
    desktop.folder.write("script.js", draft["base"].as_str().unwrap().as_bytes());
    let script_path = Value::from(desktop.folder.path("script.js").canonicalize().unwrap().to_str());
    // A draft belongs to an absolute path.
    draft["path"] = script_path.clone();
    desktop.folder.write(".state/loopscope/drafts/1.json", draft.to_string().as_bytes());
    desktop.folder.write(".state/loopscope/settings.json", settings.to_string().as_bytes());

    desktop.restart(&["script.js"]);
    desktop.expect_lines(&["saved"]);
    desktop.xdotool("key F5");
    desktop.expect_lines(&["saved", "draft"]);
    eventually(true, || desktop.screen()[(2, 2)].0.iter().all(|&channel| channel > 200));
    // Opening the script has rewritten the settings from what was read.
    settings["recent_files"].as_array_mut().unwrap().insert(0, script_path);
    assert_contains(&desktop.folder.json(".state/loopscope/settings.json"), &settings, "settings");
}
