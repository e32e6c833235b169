//! Each cause of jank, planted at a known size on the virtual clock, and the knobs and budgets that go with them.

use serde_json::{Value, json};

use crate::support::Folder;

/// An animation of 40 frames, with `planted` on line 10. Its eleventh frame calls `extra`.
pub fn animation_with(planted: &str) -> Folder {
    let page = format!(
        "<body><button id=box>Go</button><script>
        function crunch(ms) {{
          const end = performance.now() + ms;
          while (performance.now() < end);
        }}
        let frames = 0, extra = () => {{}};
        requestAnimationFrame(function tick() {{
          box.style.width = `${{50 + frames}}px`; if (frames == 10) extra(); if (++frames < 40) requestAnimationFrame(tick);
        }});
        {planted}
        </script>"
    );
    Folder::with(&[("a.html", &page), ("click.input", "wait 160\nclick #box")])
}

fn report(planted: &str, options: &[&str]) -> Value {
    let folder = animation_with(planted);
    let run = folder.run(&[&["a.html", "--report", "report.json"], options].concat());
    assert_eq!((run.code, &*run.err), (0, ""));
    folder.json("report.json")
}

fn rounded(ms: &Value) -> u64 {
    ms.as_f64().unwrap().round() as u64
}

/// The one late frame: its cause, function, line, count and dropped refreshes.
fn diagnosis(report: &Value) -> Value {
    let [late] = &report["late_frames"].as_array().unwrap()[..] else { panic!("{report:#}") };
    assert_eq!(late["dropped"], report["frames"]["dropped"]);
    ["cause", "function", "line", "count", "dropped"].map(|name| late[name].clone()).into()
}

// Work that is planted at 201 ms holds up the frame due at 216.7, and drops a refresh for each 16.7 ms beyond.

#[test]
fn a_long_task() {
    let report = report("setTimeout(function save() { crunch(120); }, 201);", &[]);
    assert_eq!(diagnosis(&report), json!(["long_task", "crunch", 4, 1, 6]));
    let task = &report["long_tasks"][0];
    assert_eq!((rounded(&task["duration_ms"]), &task["file"], &task["line"]), (120, &json!("a.html"), &json!(4)));
    assert_eq!(rounded(&report["long_animation_frames"][0]["blocking_ms"]), 70);
}

#[test]
fn microtask_starvation() {
    let report = report(
        "setTimeout(async function spin() { for (let i = 0; i < 50_000; i++) await performance.now(); }, 201);",
        &[],
    );
    assert_eq!(diagnosis(&report), json!(["microtask_starvation", "spin", 10, 50_000, 3]));
}

#[test]
fn a_slow_frame_callback() {
    assert_eq!(diagnosis(&report("extra = () => crunch(40);", &[])), json!(["slow_frame_callback", "crunch", 4, 1, 2]));
}

#[test]
fn layout_thrashing() {
    let planted = "box.innerHTML = '<br>'.repeat(400); setTimeout(function measure() { \
        for (let i = 0; i < 200; i++) { box.style.height = `${i}px`; box.offsetHeight; } }, 201);";
    let report = report(planted, &[]);
    assert_eq!(
        (diagnosis(&report), &report["forced_layouts"]),
        (json!(["layout_thrashing", "measure", 10, 200, 2]), &json!(200))
    );
}

#[test]
fn heavy_paint() {
    let report = report("extra = () => { box.innerHTML = '<br>'.repeat(6000); frames = 40; };", &[]);
    assert_eq!(diagnosis(&report), json!(["heavy_paint", "tick", 7, 1, 2]));
}

#[test]
fn layout_for_a_css_animation_is_not_taken_for_script() {
    let planted = "extra = () => { box.innerHTML = '<br>'.repeat(30_000) + '<style>#box { animation: a 0.3s } @keyframes a { to { height: 0 } }'; };";
    let causes: Vec<_> =
        report(planted, &[])["late_frames"].as_array().unwrap().iter().map(|it| it["cause"].clone()).collect();
    assert!(causes.len() > 3 && causes.iter().all(|cause| cause == "heavy_paint"), "{causes:?}");
}

#[test]
fn a_budget_is_not_met_by_ending_early() {
    let folder = animation_with("box.onclick = () => crunch(900);");
    let run = |time, budget| folder.run(&["a.html", "--input", "click.input", "--for", time, "--budget", budget]);
    for (time, budget, expected) in [
        ("500ms", "inp=200ms", "processing 900 ms"),
        ("500ms", "dropped=0", "line 4"),
        ("100ms", "inp=200ms", "before its input"),
    ] {
        let run = run(time, budget);
        assert!(run.code == 4 && run.err.contains(expected), "{}", run.err);
    }
    assert_eq!(folder.run(&["a.html", "--report", "a.html"]).code, 2);
}

#[test]
fn a_backlog() {
    let report = report("setTimeout(() => { for (let i = 0; i < 16; i++) setTimeout(() => crunch(5)); }, 201);", &[]);
    assert_eq!((diagnosis(&report), &report["long_task_count"]), (json!(["backlog", "crunch", 4, 13, 3]), &json!(0)));
}

#[test]
fn garbage_collection() {
    let planted = "const kept = Array.from({ length: 1e6 }, () => ({})); frames = -20; \
        let count = 0; onload = () => setTimeout(function litter() { \
        const cycle = { bytes: new Uint8Array(8e6) }; cycle.self = cycle; if (++count < 25) setTimeout(litter, 20); }, 100);";
    let report = report(planted, &[]);
    let last = report["late_frames"].as_array().unwrap().last().unwrap();
    assert_eq!(json!([last["cause"], last["function"], last["line"]]), json!(["garbage_collection", "litter", 10]));
}

#[test]
fn work_within_the_budget_or_with_no_frame_due_drops_nothing() {
    let report = report("extra = () => crunch(15); setTimeout(crunch, 2000, 300);", &[]);
    assert_eq!((&report["frames"]["presented"], &report["frames"]["dropped"]), (&json!(40), &json!(0)));
    assert_eq!(report["long_task_count"], 1);
}

#[test]
fn inp_is_split_into_its_three_parts() {
    let planted =
        "setTimeout(crunch, 200, 42); box.onclick = () => { crunch(100); requestAnimationFrame(() => crunch(30)); };";
    let report = report(planted, &["--input", "click.input"]);
    let [delay, processing, presentation] =
        ["input_delay_ms", "processing_ms", "presentation_delay_ms"].map(|it| rounded(&report["inp"][it]));
    assert!((31..=33).contains(&delay) && (processing, presentation) == (100, 30), "{report:#}");
    assert_eq!((&report["inp"]["event"], rounded(&report["inp_ms"])), (&json!("click"), 160));
}

#[test]
fn a_late_timer_is_measured() {
    let report = report("setTimeout(crunch, 100, 45); setTimeout(() => {}, 110);", &[]);
    assert_eq!(rounded(&report["timer_lateness_ms"]["max"]), 35);
}

#[test]
fn a_budget_fails_the_run_and_names_the_line() {
    let folder = animation_with("box.onclick = () => crunch(120);");
    let run = |budget| folder.run(&["a.html", "--input", "click.input", "--budget", budget]);
    assert_eq!(run("dropped=7,task=121ms,inp=200ms,layouts=0").code, 0);
    for (budget, expected) in
        [("dropped=0", "crunch() on line 4"), ("task=50ms", "a.html:4"), ("INP=100ms", "processing 120 ms")]
    {
        let run = run(budget);
        assert!(run.code == 4 && run.err.contains(expected), "{}", run.err);
    }
    for (budget, expected) in [("droped=0", "no budget `droped`"), ("task=50", "not a time"), ("task", "needs a limit")]
    {
        let run = run(budget);
        assert!(run.code == 2 && run.err.contains(expected), "{}", run.err);
    }
}

#[test]
fn the_knobs_slow_work_delay_loads_and_change_the_order() {
    let script =
        "const began = performance.now(); for (let i = 0; i < 5e6; i++); console.log(performance.now() - began);";
    let folder = Folder::with(&[
        ("work.js", script),
        ("load.js", "fetch('work.js').then(() => console.log(performance.now()))"),
        (
            "order.js",
            "setTimeout(console.log, 0, 'first'); scheduler.postTask(() => console.log('urgent'), { priority: 'user-blocking' });",
        ),
    ]);
    let time = |arguments: &[&str]| folder.run(arguments).out.trim().parse::<f64>().unwrap();
    assert_eq!((time(&["work.js", "--slowdown", "4"]) / time(&["work.js"])).round(), 4.0);
    assert_eq!((time(&["load.js", "--network-delay", "400ms"]) - time(&["load.js"])).round(), 400.0);
    assert_eq!(
        [&["order.js"][..], &["order.js", "--policy", "fifo"]].map(|it| folder.run(it).out),
        ["urgent\nfirst\n", "first\nurgent\n"]
    );
}
