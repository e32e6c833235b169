//! Times each feature of the demo API at a usual size and at ten times that. A growth near 10 is linear.

use std::time::Instant;

use loopscope::prelude::*;

const USUAL: u32 = 20_000;
const RUNS: usize = 3;

/// A name, and what a demo does with a count.
type Feature = (&'static str, fn(&'static Window, u32));

const FEATURES: &[Feature] = &[
    ("tasks", |window, n| (0..n).for_each(|_| _ = window.post_task(TaskPriority::UserVisible, |_| ()))),
    ("microtasks", |window, n| (0..n).for_each(|_| window.queue_microtask(|_| ()))),
    ("timers", |window, n| (0..n).for_each(|index| _ = window.set_timeout(delay(index), |_| ()))),
    ("cancelled timers", |window, n| {
        let timers: Vec<_> = (0..n).map(|index| window.set_timeout(delay(index), |_| ())).collect();
        timers.into_iter().for_each(|timer| window.cancel(timer));
    }),
    ("frame callbacks", |window, n| (0..n).for_each(|_| _ = window.request_animation_frame(|_, _| ()))),
    ("idle callbacks", |window, n| (0..n).for_each(|_| _ = window.request_idle_callback(|_, _| ()))),
    ("sleeping futures", |window, n| (0..n).for_each(|index| _ = window.spawn(window.sleep(delay(index))))),
    ("yields", |window, n| {
        window.spawn(async move {
            for _ in 0..n {
                window.yield_now().await;
            }
        });
    }),
    ("awaited clicks", |window, n| {
        (0..n).for_each(|_| _ = window.spawn(async { _ = window.next_event(event::CLICK).await }));
    }),
    ("listeners", |window, n| (0..n).for_each(|_| _ = window.add_event_listener(event::CLICK, |_, _| ()))),
    ("channels", |window, n| {
        for (here, there) in (0..n).map(|_| window.message_channel()) {
            there.on_message(|_, _: u32| ());
            here.post_message(1);
        }
    }),
    ("threads", |window, n| (0..n / 100).for_each(|_| _ = window.spawn(window.in_parallel(|| ())))),
    ("states", |window, n| (0..n).for_each(|index| window.state(index).set(0))),
    ("controls", |window, n| (0..n / 1000).for_each(|_| _ = window.slider("speed", 0..=9, 1))),
    ("console", |window, n| (0..n).for_each(|index| window.log(index))),
    ("circles", |window, n| {
        window.draw(|it| (0..n).for_each(|index| it.fill(Circle::new(spot(index), 3.0), css::RED)))
    }),
    ("strokes", |window, n| {
        window
            .draw(|it| (0..n / 10).for_each(|index| it.stroke(Line::new(spot(index), spot(index + 1)), 1.0, css::RED)));
    }),
    ("text", |window, n| window.draw(|it| (0..n / 10).for_each(|index| it.fill_text("word", spot(index), css::RED)))),
];

fn delay(index: u32) -> Duration {
    Duration::from_millis((index % 7).into())
}

fn spot(index: u32) -> Point {
    Point::new((index * 37 % 640).into(), (index * 91 % 480).into())
}

/// The shortest whole run, with one click and the last picture, in milliseconds.
fn time(feature: fn(&'static Window, u32), count: u32) -> f64 {
    let once = |_| {
        let began = Instant::now();
        let run =
            Headless::new().time_limit(Duration::from_secs(60)).input("click 5,5").run(move |it| feature(it, count));
        run.and_then(|run| run.pixels()).unwrap();
        began.elapsed().as_secs_f64() * 1e3
    };
    (0..RUNS).map(once).fold(f64::INFINITY, f64::min)
}

fn main() {
    println!("{:22}{:>11}{:>12}{:>8}", "feature", "usual, ms", "tenfold, ms", "growth");
    for &(name, feature) in FEATURES {
        let [usual, large] = [USUAL, 10 * USUAL].map(|count| time(feature, count));
        println!("{name:22}{usual:>11.1}{large:>12.1}{:>8.0}", large / usual);
    }
}
