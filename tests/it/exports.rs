//! Traces, recordings, and what is written when a run is interrupted.

use serde_json::Value;
use std::io::Read;

use crate::jank::animation_with;
use crate::support::{Folder, RECORDING, in_project, with_part};

/// Saved from the window by the first version of the format: a click on a button that blocks for 120 ms.

#[test]
fn a_trace_has_slices_that_nest_flows_that_pair_up_and_counters() {
    let folder = animation_with(
        "box.onclick = function save() { performance.mark('a \"mark\"\\n'); setTimeout(crunch, 5, 60); };",
    );
    assert_eq!(folder.run(&["a.html", "--input", "click.input", "--trace", "trace.json"]).code, 0);
    let trace = folder.json("trace.json");
    let of =
        |phase: &'static str| trace["traceEvents"].as_array().unwrap().iter().filter(move |event| event["ph"] == phase);
    let nanos = |micros: &Value| (micros.as_f64().unwrap() * 1e3).round() as u64;
    let spans: Vec<_> =
        of("X").map(|it| (&it["tid"], nanos(&it["ts"]), nanos(&it["ts"]) + nanos(&it["dur"]))).collect();
    assert!(!spans.iter().any(|a| spans.iter().any(|b| a.0 == b.0 && a.1 < b.1 && b.1 < a.2 && a.2 < b.2)));
    for name in ["click", "listener save", "timeout crunch", "animation frame tick", "paint", "dropped"] {
        assert!(of("X").any(|slice| slice["name"] == name), "{name}");
    }
    assert!(of("s").count() > 40 && of("s").map(|it| &it["id"]).eq(of("f").map(|it| &it["id"])));
    assert!(of("C").any(|counter| counter["name"] == "Timers" && counter["args"]["waiting"] == 1));
    assert!(of("i").any(|mark| mark["name"] == "a \"mark\"\n"));
}

#[test]
fn a_recording_of_the_first_format_opens_whole_and_its_input_replays() {
    let (folder, recording) = (animation_with("box.onclick = () => console.log('clicked');"), in_project(RECORDING));
    let recording = recording.to_str().unwrap();
    assert_eq!(
        folder.run(&[recording, "--report", "report.json", "--screenshot", "last.png", "--trace", "trace.json"]).code,
        0
    );
    let late = &folder.json("report.json")["late_frames"][0];
    assert_eq!((&late["cause"], &late["function"], &late["line"]), (&"long_task".into(), &"crunch".into(), &4.into()));
    assert!(
        folder.json("trace.json")["traceEvents"].as_array().unwrap().iter().any(|it| it["name"] == "listener save")
    );
    assert_eq!(image::open(folder.path("last.png")).unwrap().to_rgb8()[(200, 200)].0, [0, 128, 0]);
    assert_eq!(folder.run(&["a.html", "--input", recording]).out, "clicked\n");
}

#[test]
fn a_damaged_or_newer_recording_is_refused() {
    let whole = std::fs::read(in_project(RECORDING)).unwrap();
    let flipped = whole.iter().enumerate().map(|(at, byte)| byte ^ u8::from(at == 400)).collect();
    let files = [
        (Vec::new(), "damaged"),
        (whole[..whole.len() / 2].into(), "damaged"),
        (flipped, "damaged"),
        (with_part("records/0.json", |text| text.replace("Started", "Begun")), "records/0.json"),
        (with_part("recording.json", |text| text.replace("\"version\":1", "\"version\":99")), "newer"),
    ];
    for (bytes, expected) in files {
        let folder = Folder::with(&[]);
        folder.write("a.LOOPSCOPE", &bytes);
        let run = folder.run(&["a.LOOPSCOPE"]);
        assert!(run.code == 2 && run.err.contains("a.LOOPSCOPE") && run.err.contains(expected), "{}", run.err);
    }
}

#[test]
fn one_file_that_cannot_be_written_does_not_cost_the_others() {
    let folder = animation_with("");
    let run = folder.run(&["a.html", "--report", "nowhere/report.json", "--trace", "trace.json"]);
    assert!(
        run.code == 2 && run.err.contains("nowhere/report.json") && folder.json("trace.json").is_object(),
        "{}",
        run.err
    );
}

#[cfg(unix)]
#[test]
fn ctrl_c_in_an_endless_task_still_writes_what_was_asked_for() {
    use std::process::{Command, Stdio};
    let folder = animation_with("setTimeout(() => { crunch(60); console.log(); crunch(Infinity); }, 50);");
    let mut command = crate::support::loopscope();
    command.current_dir(folder.path("")).args(["run", "a.html", "--report", "report.json", "--trace", "trace.json"]);
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert!(
        folder.json("report.json")["long_tasks"].as_array().unwrap().iter().any(|task| task["function"] == "crunch")
    );
    assert!(folder.json("trace.json")["traceEvents"].is_array());
}
