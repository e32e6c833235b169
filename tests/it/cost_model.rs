//! The virtual clock against Chromium's recorded time for each workload of `tests/workloads`.

use std::collections::BTreeMap;

use crate::support::{in_project, run};

const MAX_FACTOR: f64 = 4.0;

fn measure_workload(name: &str, options: &[&str]) -> f64 {
    let source = std::fs::read_to_string(in_project("tests/workloads/workloads.js")).unwrap();
    let result = run("workload.js", &format!("{source}\nrunWorkload('{name}');"), options);
    assert_eq!((result.code, result.err.as_str()), (0, ""), "{name}");
    result.out.trim().parse().unwrap()
}

#[test]
fn each_workload_is_within_a_factor_of_four_of_chromium() {
    let recorded = std::fs::read(in_project("tests/workloads/chromium.json")).unwrap();
    let chromium_times: BTreeMap<String, f64> = serde_json::from_slice(&recorded).unwrap();
    assert!(!chromium_times.is_empty());
    let mut failures = Vec::new();
    for (name, chromium_ms) in chromium_times {
        let modeled_ms = measure_workload(&name, &[]);
        let ratio = modeled_ms / chromium_ms;
        let summary = format!("{name}: {modeled_ms:.1} ms, Chromium {chromium_ms} ms, ratio {ratio:.2}");
        println!("{summary}");
        if ratio.max(1.0 / ratio) > MAX_FACTOR {
            failures.push(summary);
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn modeled_times_repeat_exactly_whether_or_not_the_run_is_reported() {
    for name in ["jsonSmallRoundTrips", "arraySpread", "layoutTable", "canvasReadback"] {
        assert_eq!(measure_workload(name, &[]), measure_workload(name, &["--report", "report.json"]), "{name}");
    }
}

#[test]
fn metering_a_built_in_runs_no_script_and_keeps_its_name_and_length() {
    let script = "
        const log = [];
        const spy = new Proxy([3, 1, 2], { get: (target, key) => (log.push(String(key)), target[key]) });
        console.log(Array.prototype.indexOf.call(spy, 1), log.join());
        console.log(JSON.stringify.name, JSON.stringify.length, [].sort.length, Object.keys(Array.prototype).length);
        const bytes = new Uint8Array(8);
        console.log(structuredClone(bytes, { transfer: [bytes.buffer] }).length, bytes.length);";
    for clock in ["virtual", "real"] {
        assert_eq!(run("a.js", script, &["--clock", clock]).out, "1 length,0,1\nstringify 3 1 0\n8 0\n");
    }
}
