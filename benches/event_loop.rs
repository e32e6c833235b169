//! Times a demo's tasks, microtasks and timers, with recording on, beside calloop and Tokio's local executor.

use std::cell::Cell;
use std::hint::black_box;
use std::rc::Rc;
use std::sync::mpsc;
use std::time::Instant;

use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use loopscope::event_loop::{EventLoop, StopSignal, VirtualClock};
use loopscope::prelude::*;
use loopscope::time::RefreshGrid;
use loopscope::trace::{Kind, Label, SiteId, TaskSource, Trace};

const COUNT: u64 = 1_000_000;
/// calloop searches all its sources for room for each timer, so a million would take it many minutes.
const FEW: u64 = 20_000;

/// A name, and one timed run.
type Side = (&'static str, fn() -> Duration);

fn delay(index: u64) -> Duration {
    Duration::from_millis(index % 7)
}

/// From the start of a demo's script until its loop has nothing to do.
fn in_a_demo(start: fn(&'static Window)) -> Duration {
    let (sender, took) = mpsc::channel();
    let run = Headless::new().real_clock().run(move |window| {
        let (began, sender) = (Instant::now(), sender.clone());
        start(window);
        window.set_timeout(delay(6), move |window| {
            window.post_task(TaskPriority::Background, move |_| sender.send(began.elapsed()).unwrap());
        });
    });
    run.and(Ok(took.recv().unwrap())).unwrap()
}

fn task_chain(window: &Window, left: u64) {
    (left > 0).then(|| window.post_task(TaskPriority::UserVisible, move |window| task_chain(window, left - 1)));
}

fn microtask_chain(window: &Window, left: u64) {
    (left > 0).then(|| window.queue_microtask(move |window| microtask_chain(window, left - 1)));
}

/// Its state is how many callbacks have run.
fn in_calloop(count: u64, start: fn(&calloop::LoopHandle<'static, u64>)) -> Duration {
    let (mut event_loop, began, mut ran) = (calloop::EventLoop::try_new().unwrap(), Instant::now(), 0);
    start(&event_loop.handle());
    while ran < count {
        event_loop.dispatch(Duration::ZERO, &mut ran).unwrap();
    }
    began.elapsed()
}

fn idle_chain(handle: &calloop::LoopHandle<'static, u64>) {
    let again = handle.downgrade();
    handle.insert_idle(move |ran| {
        *ran += 1;
        again.upgrade().inspect(idle_chain);
    });
}

fn in_tokio(start: fn(Rc<Cell<u64>>)) -> Duration {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    let (tasks, began, ran) = (tokio::task::LocalSet::new(), Instant::now(), Rc::default());
    tasks.spawn_local(async move { start(ran) });
    runtime.block_on(tasks);
    began.elapsed()
}

fn spawn_chain(ran: Rc<Cell<u64>>) {
    (ran.replace(ran.get() + 1) < COUNT).then(|| tokio::task::spawn_local(async { spawn_chain(ran) }));
}

fn compare(criterion: &mut Criterion, work: &str, count: u64, sides: &[Side]) {
    let mut group = criterion.benchmark_group(work);
    group.throughput(Throughput::Elements(count)).sampling_mode(SamplingMode::Flat).sample_size(10);
    group.warm_up_time(Duration::from_millis(1)).measurement_time(Duration::from_secs(1));
    for (name, measure) in sides {
        group.bench_function(*name, |bencher| bencher.iter_custom(|runs| (0..runs).map(|_| measure()).sum()));
    }
}

fn work(criterion: &mut Criterion) {
    let tasks = || in_a_demo(|window| task_chain(window, COUNT));
    compare(
        criterion,
        "a million tasks",
        COUNT,
        &[("loopscope", tasks), ("calloop", || in_calloop(COUNT, idle_chain)), ("tokio", || in_tokio(spawn_chain))],
    );

    let microtasks = || in_a_demo(|window| microtask_chain(window, COUNT));
    let wakes = || in_a_demo(|window| _ = window.spawn(wake_again_and_again()));
    let tokio_wakes = || in_tokio(|_| drop(tokio::task::spawn_local(wake_again_and_again())));
    compare(
        criterion,
        "a million microtasks",
        COUNT,
        &[("loopscope", microtasks), ("loopscope, wakes", wakes), ("tokio, wakes", tokio_wakes)],
    );

    let timers = || in_a_demo(|window| (0..COUNT).for_each(|index| _ = window.set_timeout(delay(index), |_| ())));
    let calloop_timers = || {
        in_calloop(FEW, |handle| {
            for index in 0..FEW {
                let fired = |_, (): &mut (), ran: &mut u64| {
                    *ran += 1;
                    calloop::timer::TimeoutAction::Drop
                };
                handle.insert_source(calloop::timer::Timer::from_duration(delay(index)), fired).unwrap();
            }
        })
    };
    let tokio_timers =
        || in_tokio(|_| (0..COUNT).for_each(|index| drop(tokio::task::spawn_local(tokio::time::sleep(delay(index))))));
    compare(criterion, "a million timers", COUNT, &[("loopscope", timers), ("tokio", tokio_timers)]);
    compare(criterion, "20,000 timers", FEW, &[("calloop", calloop_timers)]);
}

fn wake_again_and_again() -> impl Future<Output = ()> {
    let mut left = 0..COUNT;
    std::future::poll_fn(move |context| {
        left.next().map_or(std::task::Poll::Ready(()), |_| {
            context.waker().wake_by_ref();
            std::task::Poll::Pending
        })
    })
}

/// What the panels pay to look at so many waiting tasks and as many timers.
fn snapshots(criterion: &mut Criterion) {
    for count in [100, COUNT] {
        let (label, clock) = (Label::of(Kind::Event, SiteId::UNKNOWN), std::sync::Arc::new(VirtualClock::default()));
        let event_loop = EventLoop::new(clock, Trace::default(), RefreshGrid::new(60.0), StopSignal::default(), || ());
        for _ in 0..count {
            event_loop.queue_task(TaskSource::PostedMessage, label, |_| ());
            event_loop.set_timeout(Duration::from_secs(60), label, |_| ());
        }
        criterion.bench_function(&format!("a snapshot of {count}"), |it| {
            it.iter(|| black_box(event_loop.trace().snapshot(event_loop.now())))
        });
    }
}

criterion_group!(benches, work, snapshots);
criterion_main!(benches);
