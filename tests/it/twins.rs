//! Rust twins of conformance cases. Each must print what Chromium printed for the original.

use loopscope::prelude::*;

const ZERO: Duration = Duration::ZERO;

#[track_caller]
fn check(case: &str, twin: fn(&'static Window)) {
    let recorded = std::fs::read_to_string(format!("{}/tests/cases/{case}.out", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let input = if case.starts_with("events") { "click canvas" } else { "" };
    assert_eq!(Headless::new().input(input).run(twin).unwrap().console(), recorded.lines().collect::<Vec<_>>());
}

/// Like `Promise.resolve().then(first).then(second)`.
fn then_twice(window: &Window, [first, second]: [String; 2]) {
    window.queue_microtask(|window| {
        window.log(first);
        window.queue_microtask(|window| window.log(second));
    });
}

#[test]
fn script_microtask_timer() {
    check("promises/script-microtask-timer", |window| {
        window.log("shop opens");
        window.set_timeout(ZERO, |window| window.log("delivery arrives"));
        then_twice(window, ["first customer".into(), "second customer".into()]);
        window.log("sign is turned");
    });
}

#[test]
fn microtasks_drain_fully() {
    fn lap(window: &Window, laps: State<u32>) {
        laps.set(laps.get() + 1);
        laps.get().is_multiple_of(250).then(|| window.log(format!("lap {}", laps.get())));
        (laps.get() < 1000).then(|| window.queue_microtask(move |window| lap(window, laps)));
    }
    check("promises/microtasks-drain-fully", |window| {
        let laps = window.state(0);
        window.set_timeout(ZERO, move |window| window.log(format!("timer sees laps: {}", laps.get())));
        window.queue_microtask(move |window| lap(window, laps));
        window.queue_microtask(move |window| window.log(format!("bystander sees laps: {}", laps.get())));
    });
}

#[test]
fn await_suspends() {
    check("promises/await-suspends", |window| {
        window.queue_microtask(|window| window.log("earlier microtask"));
        window.set_timeout(ZERO, |window| window.log("unrelated timer"));
        window.log("grind");
        window.spawn(async move {
            window.log("pour");
            window.sleep(Duration::from_millis(40)).await;
            window.log("serve");
            window.queue_microtask(|window| window.log("brew fulfilled"));
        });
        window.queue_microtask(|window| window.log("later microtask"));
        window.log("caller continues");
    });
}

#[test]
fn order_by_delay() {
    check("timers/order-by-delay", |window| {
        for (meal, delay) in
            [("supper", 200), ("lunch, first sitting", 100), ("breakfast", 0), ("lunch, second sitting", 100)]
        {
            window.set_timeout(Duration::from_millis(delay), move |window| window.log(meal));
        }
        window.log("table laid");
    });
}

#[test]
fn microtasks_between_timers() {
    check("timers/microtasks-between-timers", |window| {
        for name in ["oak", "elm"] {
            window.set_timeout(ZERO, move |window| {
                window.log(format!("{name} timer"));
                window.set_timeout(ZERO, move |window| window.log(format!("{name} nested timer")));
                then_twice(window, [1, 2].map(|number| format!("{name} microtask {number}")));
            });
        }
    });
}

#[test]
fn interval_clears_itself() {
    check("timers/interval-clears-itself", |window| {
        let (id, mut round) = (window.state(None), 0);
        id.set(Some(window.set_interval(Duration::from_millis(20), move |window| {
            round += 1;
            id.get().filter(|_| round == 3).inspect(|&id| window.cancel(id));
            window.queue_microtask(move |window| window.log(format!("after round {round}")));
            window.log(format!("round {round}"));
        })));
    });
}

#[test]
fn zero_timer_passes_overdue_timer() {
    check("timers/zero-timer-passes-overdue-timer", |window| {
        window.set_timeout(Duration::from_millis(100), |window| {
            window.set_timeout(Duration::from_millis(1), |window| window.log("one millisecond"));
            let end = window.now() + Duration::from_millis(10);
            while window.now() < end {}
            window.set_timeout(ZERO, |window| window.log("zero"));
        });
    });
}

#[test]
fn microtask_after_each_frame_callback() {
    check("frames/microtask-after-each-callback", |window| {
        for layer in ["back", "front"] {
            window.request_animation_frame(move |window, _| {
                window.log(format!("{layer} callback"));
                then_twice(window, [1, 2].map(|number| format!("{layer} microtask {number}")));
            });
        }
    });
}

#[test]
fn nested_raf_waits() {
    check("frames/nested-raf-waits", |window| {
        for name in ["kite", "cloud"] {
            window.spawn(async move {
                for frame in 1..=3 {
                    window.next_frame().await;
                    window.log(format!("{name} frame {frame}"));
                }
            });
        }
    });
}

#[test]
fn idle_after_other_work() {
    check("frames/idle-after-other-work", |window| {
        window.request_idle_callback(|window, deadline| {
            let is_short = deadline.time_remaining() <= Duration::from_millis(50);
            window.log(format!("idle 1, timed out: {} at most 50 ms: {is_short}", deadline.did_timeout()));
            window.queue_microtask(|window| window.log("microtask after idle 1"));
            window.request_idle_callback(|window, _| window.log("idle 3"));
        });
        let dropped = window.request_idle_callback(|window, _| window.log("cancelled"));
        window.request_idle_callback(|window, _| window.log("idle 2"));
        window.cancel(dropped);
        window.set_timeout(ZERO, |window| window.log("timer"));
        window.queue_microtask(|window| window.log("microtask"));
    });
}

#[test]
fn three_priorities() {
    use TaskPriority::{Background, UserBlocking, UserVisible};
    check("scheduler/three-priorities", |window| {
        let labels = ["sweep", "serve", "put out fire", "take order", "call for help"];
        for (label, priority) in
            labels.into_iter().zip([Background, UserVisible, UserBlocking, Default::default(), UserBlocking])
        {
            window.post_task(priority, move |window| window.log(label));
        }
        window.queue_microtask(|window| window.log("microtask"));
        window.log("script done");
    });
}

#[test]
fn yield_resumes_first() {
    check("scheduler/yield-resumes-first", |window| {
        let first = window.next_task(TaskPriority::UserVisible);
        window.spawn(async move {
            first.await;
            window.log("part 1");
            window.post_task(TaskPriority::UserBlocking, |window| window.log("urgent task"));
            window.queue_microtask(|window| window.log("microtask"));
            for part in [2, 3] {
                window.yield_now().await;
                window.log(format!("part {part}"));
            }
        });
        window.post_task(TaskPriority::UserVisible, |window| window.log("equal task"));
    });
}

#[test]
fn channel_message_is_a_task() {
    check("messaging/channel-message-is-a-task", |window| {
        let (inbox, outbox) = window.message_channel();
        inbox.on_message(|window, heading| {
            window.queue_microtask(move |window| window.log(format!("microtask after {heading}")));
            window.log(format!("message {heading}"));
        });
        ["north", "south"].into_iter().for_each(|heading| outbox.post_message(heading));
        window.queue_microtask(|window| window.log("microtask"));
        window.log("script done");
    });
}

#[test]
fn user_click_two_listeners() {
    check("events/user-click-two-listeners", |window| {
        for name in ["porter", "cook"] {
            window.on_click(move |window, _| {
                window.queue_microtask(move |window| window.log(format!("{name} follows up")));
                window.log(format!("{name} hears the bell"));
            });
        }
    });
}
