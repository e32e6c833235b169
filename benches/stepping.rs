//! Times what stepping and rewinding cost: script that is ready to pause, and seeks in a long history.

use std::hint::black_box;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};

use loopscope::event_loop::{EventLoop, StopSignal, Turn, VirtualClock};
use loopscope::time::RefreshGrid;
use loopscope::trace::{Grain, Kind, Label, SiteId, StepNumber, TaskSource, Trace};

const LABEL: Label = Label { kind: Kind::Event, callback: SiteId::UNKNOWN, origin: SiteId::UNKNOWN };
const RUNS: usize = 7;

/// The binary's own, so that the engine allocates alike in both.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn bare_millis(script: &str) -> f64 {
    let runtime = rquickjs::Runtime::new_with_alloc(rquickjs::allocator::RustAllocator).unwrap();
    let context = rquickjs::Context::full(&runtime).unwrap();
    let began = Instant::now();
    context.with(|ctx| ctx.eval::<(), _>(script)).unwrap();
    context.with(|ctx| ctx.drain_jobs()).unwrap();
    began.elapsed().as_secs_f64() * 1e3
}

fn loopscope_millis(script: &str) -> f64 {
    let file = tempfile::Builder::new().suffix(".js").tempfile().unwrap();
    std::fs::write(
        &file,
        format!(
            "const began = performance.now();\n{script}\nsetTimeout(() => console.log(performance.now() - began));"
        ),
    )
    .unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_loopscope")).arg("run").arg(file.path()).output().unwrap();
    String::from_utf8(output.stdout).unwrap().trim().parse().unwrap()
}

fn compare_with_bare_quickjs() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/compute");
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    println!("{:16}{:>10}{:>12}{:>8}", "script", "bare, ms", "loopscope", "ratio");
    for path in paths {
        let script = std::fs::read_to_string(&path).unwrap();
        let times: Vec<_> = (0..RUNS).map(|_| [bare_millis(&script), loopscope_millis(&script)]).collect();
        let [bare, ready] = [0, 1].map(|side| times.iter().map(|pair| pair[side]).fold(f64::MAX, f64::min));
        println!("{:16}{bare:>10.0}{ready:>12.0}{:>8.2}", path.file_stem().unwrap().display(), ready / bare);
    }
}

fn task_chain(event_loop: &EventLoop, left: u32) {
    if left > 0 {
        event_loop.queue_task(TaskSource::PostedMessage, LABEL, move |event_loop| task_chain(event_loop, left - 1));
    }
}

fn backlog_of_timers(event_loop: &EventLoop, count: u32) {
    for index in 0..count {
        event_loop.set_timeout(Duration::from_micros((index * 7919 % 1_000_000).into()), LABEL, |_| ());
    }
}

fn history_of(start: fn(&EventLoop, u32)) -> Trace {
    let (clock, trace) = (Arc::new(VirtualClock::default()), Trace::default());
    let event_loop = EventLoop::new(clock.clone(), trace.clone(), RefreshGrid::new(60.0), StopSignal::default(), || ());
    event_loop.queue_task(TaskSource::Networking, LABEL, move |event_loop| start(event_loop, 500_000));
    loop {
        match event_loop.turn() {
            Turn::Ran => {}
            Turn::IdleUntil(time) => clock.skip_to(time),
            _ => return trace,
        }
    }
}

fn time_seeks(name: &str, trace: &Trace) {
    let (kept, mut rng) = (trace.steps(), fastrand::Rng::with_seed(1));
    let mut worst_of = |seek: &dyn Fn(StepNumber)| {
        let time = |_| {
            let (step, began) = (StepNumber(rng.u64(kept.start.0..kept.end.0)), Instant::now());
            seek(step);
            began.elapsed()
        };
        (0..1000).map(time).max().unwrap().as_secs_f64() * 1e3
    };
    let seek = worst_of(&|step| drop(black_box(trace.snapshot_at(step))));
    // There is no frame in these histories, so this looks through all that came before.
    let search = worst_of(&|step| _ = black_box(trace.step_before(step, Grain::Frame)));
    println!("{name:16}{:>10}{:>6}{seek:>10.2}{search:>12.2}", trace.records().len(), trace.bytes_of_records() >> 20);
}

fn main() {
    compare_with_bare_quickjs();
    println!("\n{:16}{:>10}{:>6}{:>10}{:>12}", "history", "records", "MB", "seek, ms", "search, ms");
    time_seeks("task chain", &history_of(task_chain));
    time_seeks("timer backlog", &history_of(backlog_of_timers));
}
