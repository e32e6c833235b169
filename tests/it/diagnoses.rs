//! A diagnosis names what cost the most, and not what ran last.

use serde_json::{Value, json};

use crate::jank::animation_with;
use crate::support::Folder;
use crate::verdicts::{create_click_page, create_shadow_page};

const BOTH_CLOCKS: [&str; 2] = ["virtual", "real"];

/// Returns the frame that dropped the most refreshes, with the whole report.
fn find_worst_frame(directory: &Folder, options: &[&str]) -> (Value, Value) {
    let result = directory.run(&[&["a.html", "--report", "report.json"], options].concat());
    assert_eq!((result.code, result.err.as_str()), (0, ""));
    let report = directory.json("report.json");
    let late_frames = report["late_frames"].as_array().unwrap().iter().filter(|frame| frame["cause"] != "not_the_page");
    let worst = late_frames.max_by_key(|frame| frame["dropped"].as_u64()).unwrap_or_else(|| panic!("{report:#}"));
    (worst.clone(), report.clone())
}

fn summarize(frame: &Value) -> Value {
    json!([frame["cause"], frame["function"], frame["line"]])
}

fn get_explanation(frame: &Value) -> &str {
    frame["explanation"].as_str().unwrap()
}

#[test]
fn forced_layouts_are_attributed_to_the_line_that_cost_most() {
    let html = "<!doctype html><body><script>
        const rows = Array.from({ length: 400 }, () => document.body.appendChild(document.createElement('div')));
        function thrash() { for (const row of rows) row.style.height = row.offsetHeight + 1 + 'px'; }
        function readOnce() { return document.body.offsetHeight; }
        setTimeout(() => { thrash(); readOnce(); }, 100);
        </script>";
    let directory = Folder::with(&[("a.html", html)]);
    let result = directory.run(&["a.html", "--budget", "layouts=0"]);
    assert!(result.code == 4 && result.err.contains("in thrash() at a.html:3"), "{}", result.err);
    let (frame, report) = find_worst_frame(&directory, &[]);
    assert_eq!(summarize(&frame), json!(["layout_thrashing", "thrash", 3]));
    assert_eq!(report["long_tasks"][0]["function"], "thrash");
}

#[test]
fn garbage_collection_is_not_blamed_for_the_built_in_that_triggered_it() {
    let directory = create_click_page(
        r#"const text = '[' + '{"id":12345,"name":"some product name","tags":["a","b"],"price":12.5},'.repeat(200000) + '0]';
        go.onclick = function work() {
          out.textContent = 'working';
          out.textContent = JSON.stringify(JSON.parse(text)).length;
        };"#,
    );
    for clock in BOTH_CLOCKS {
        let (frame, _) = find_worst_frame(&directory, &["--input", "click.input", "--clock", clock]);
        assert_eq!(summarize(&frame), json!(["long_task", "work", 5]), "{clock}");
        assert!(get_explanation(&frame).contains("JSON."), "{frame:#}");
    }
}

#[test]
fn a_slow_built_in_is_attributed_to_its_own_line_after_a_hot_loop() {
    let directory = create_click_page(
        "const numbers = new Float64Array(1e6);
        function fill() { for (let index = 0; index < 2e4; index++) numbers[index] = Math.sin(index) * 7 % 1; }
        function spread() { for (let start = 2e4; start < 1e6; start += 2e4) numbers.copyWithin(start, 0, 2e4); }
        function order() { numbers.sort(); }
        go.onclick = () => { out.textContent = 'working'; fill(); spread(); order(); fill(); };",
    );
    for clock in BOTH_CLOCKS {
        let (frame, _) = find_worst_frame(&directory, &["--input", "click.input", "--clock", clock]);
        assert_eq!(summarize(&frame), json!(["long_task", "order", 5]), "{clock}");
    }
}

#[test]
fn a_stall_before_the_first_frame_is_counted_and_explained() {
    let html = "<!doctype html><body>text<script>onload = function start() {
        requestAnimationFrame(() => {});
        for (const end = Date.now() + 500; Date.now() < end;);
        };</script>";
    let directory = Folder::with(&[("a.html", html)]);
    for options in [&[][..], &["--for", "200ms"]] {
        let (frame, _) = find_worst_frame(&directory, options);
        assert_eq!(summarize(&frame), json!(["long_task", "start", 3]));
        assert!((28..=30).contains(&frame["dropped"].as_u64().unwrap()), "{frame:#}");
    }
    assert_eq!(directory.run(&["a.html", "--budget", "dropped=0"]).code, 4);
}

#[test]
fn a_raster_of_seconds_is_counted_in_full_and_blamed_on_paint() {
    let directory = Folder::with(&[("a.html", &create_shadow_page(500, 3000))]);
    let (_, report) = find_worst_frame(&directory, &["--for", "12s"]);
    assert!((700..=720).contains(&report["frames"]["dropped"].as_u64().unwrap()), "{report:#}");
    assert_eq!(report["frames"]["not_the_pages"], 0);
    for frame in report["late_frames"].as_array().unwrap() {
        assert_eq!(summarize(frame), json!(["heavy_paint", "draw", 4]));
    }
}

#[test]
fn heavy_paint_names_the_callback_that_changed_most() {
    let directory = animation_with(
        "setTimeout(function fill() { box.innerHTML = '<br>'.repeat(10_000); frames = 40; }, 201); \
        setTimeout(function count() { document.title = 'x'; crunch(6); }, 202);",
    );
    assert_eq!(summarize(&find_worst_frame(&directory, &[]).0), json!(["heavy_paint", "fill", 10]));
}

#[test]
fn a_backlog_names_the_callback_with_the_longest_total() {
    let directory = animation_with(
        "function often() { for (const end = performance.now() + 4; performance.now() < end;); }
        function once() { crunch(9); }
        setTimeout(() => { for (let index = 0; index < 20; index++) setTimeout(often); setTimeout(once); }, 201);",
    );
    assert_eq!(summarize(&find_worst_frame(&directory, &[]).0), json!(["backlog", "often", 10]));
}

#[test]
fn only_computation_is_said_to_be_faster_with_a_jit() {
    let explain = |work: &str, clock| {
        let directory = create_click_page(&format!("go.onclick = () => {{ out.textContent = 'working'; {work} }};"));
        get_explanation(&find_worst_frame(&directory, &["--input", "click.input", "--clock", clock]).0).to_owned()
    };
    let computation = "let sum = 0; for (let index = 0; index < 2e7; index++) sum += index % 7;";
    let busy_wait = "for (const end = performance.now() + 150; performance.now() < end;);";
    let sliced = "for (const end = performance.now() + 150; performance.now() < end;) for (let n = 0; n < 2e4; n++);";
    assert!(explain(computation, "real").contains("a browser's JIT would be faster"));
    assert!(explain(computation, "virtual").contains("at the speed of a browser's JIT"));
    for clock in BOTH_CLOCKS {
        for work in [busy_wait, sliced] {
            let explanation = explain(work, clock);
            assert!(!explanation.contains("JIT"), "{explanation}");
        }
    }
}
