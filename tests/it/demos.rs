//! The library for Rust demos, through its public API.

use std::sync::Arc;

use futures::channel::{mpsc, oneshot};
use futures::{StreamExt, future};
use loopscope::prelude::*;
use loopscope::trace::{Event, Kind, Queue, TaskSource};

const SECOND: Duration = Duration::from_secs(1);

#[test]
fn a_panic_in_any_callback_is_reported_with_its_place_and_the_loop_goes_on() {
    const LINE: u32 = line!() + 2;
    fn fail(name: &str) {
        panic!("in {name}");
    }
    fn demo(window: &'static Window) {
        window.queue_microtask(|_| fail("a microtask"));
        window.spawn(async { fail("a future") });
        window.spawn(async move { window.in_parallel(|| fail("a thread")).await });
        window.request_animation_frame(|window, _| window.draw(|_| fail("drawing")));
        window.on_click(|_, _| fail("a listener"));
        window.on_click(|window, _| window.draw(|canvas| canvas.clear(css::RED)));
        window.set_timeout(SECOND, |window| window.log("goes on"));
        fail("the script");
    }
    let run = Headless::new().input("click canvas").allow_errors().run(demo).unwrap();
    let names = ["the script", "a microtask", "a future", "a thread", "drawing", "a listener"];
    assert_eq!(run.errors(), names.map(|name| format!("Uncaught panic: in {name}\n    at {}:{LINE}:9", file!())));
    assert_eq!((run.console(), run.pixels().unwrap()[(0, 0)].0), (vec!["goes on".into()], [255, 0, 0, 255]));
    assert!(Headless::new().run(demo).unwrap_err().to_string().contains("in the script"));
}

#[test]
fn a_callback_that_never_returns_fails_the_run() {
    let run = Headless::new().time_limit(Duration::from_millis(10)).run(|_| std::thread::sleep(Duration::MAX));
    assert!(run.unwrap_err().to_string().contains("still running"));
}

#[test]
fn the_combinators_and_channels_of_futures_work_and_the_loser_of_a_race_is_cancelled() {
    let run = Headless::new().run(|window| {
        let (sender, numbers) = mpsc::unbounded();
        window.spawn(async move {
            future::select(window.sleep(SECOND), window.sleep(SECOND * 5)).await;
            future::join(window.next_frame(), window.next_idle()).await;
            (1..=3).for_each(|number| sender.unbounded_send(number).unwrap());
        });
        window.spawn(async move { window.log(numbers.collect::<Vec<u32>>().await.iter().sum::<u32>()) });
    });
    let run = run.unwrap();
    assert_eq!((run.console(), run.ended().as_secs().round()), (vec!["6".into()], 1.0));
}

#[test]
fn a_wake_is_a_microtask_unless_it_comes_from_another_thread() {
    let run = Headless::new().run(|window| {
        let [(near, from_near), (far, from_far)] = [oneshot::channel(), oneshot::channel()];
        window.labelled("near").spawn(async { from_near.await.unwrap() });
        window.labelled("far").spawn(async { from_far.await.unwrap() });
        window.set_timeout(SECOND, |_| near.send(()).unwrap());
        window.set_timeout(SECOND, |_| {
            std::thread::spawn(|| {
                std::thread::sleep(Duration::from_millis(30));
                far.send(())
            });
        });
    });
    let run = run.unwrap();
    let polls = run.trace().records().into_iter().filter_map(|record| match record.event {
        Event::Started { queue, label, .. } if label.kind == Kind::Future => {
            Some((run.trace().site(label.callback).name, queue))
        }
        _ => None,
    });
    assert_eq!(
        polls.skip(2).collect::<Vec<_>>(),
        [("near".into(), Queue::Microtask), ("far".into(), Queue::Task(TaskSource::PostedMessage))]
    );
}

#[test]
fn every_kind_of_handle_cancels() {
    let run = Headless::new().input("click canvas").run(|window| {
        let (here, there) = window.message_channel();
        window.cancel(window.set_interval(SECOND, |window| window.log("interval")));
        window.cancel(window.request_animation_frame(|window, _| window.log("frame")));
        window.cancel(window.every_frame(|window, _| window.log("every frame")));
        window.cancel(window.request_idle_callback_within(SECOND, |window, _| window.log("idle")));
        window.cancel(window.post_task(TaskPriority::Background, |window| window.log("task")));
        window.cancel(window.spawn(async move { window.log("future") }));
        window.cancel(window.on_click(|window, _| window.log("click")));
        window.cancel(there.on_message(|window, ()| window.log("message")));
        here.post_message(());
    });
    let run = run.unwrap();
    assert!(run.console().is_empty() && run.ended().as_secs() < 0.2, "{run:?}");
}

#[test]
fn input_reaches_listeners_and_controls_keep_their_own() {
    let input = "move 400,300\ndrag 420,310\nwheel 120\nkeydown a\nwait 50\nkeyup a\nmove Size=2\ndrag Size=8\nkey Tab\nkey ArrowRight";
    let run = Headless::new().input(input).run(|window| {
        for (name, event) in [("down", event::POINTER_DOWN), ("up", event::POINTER_UP)] {
            window.add_event_listener(event, move |window, event| window.log(format!("{name} {}", event.position)));
        }
        window.add_event_listener(event::WHEEL, |window, event| window.log(event.delta.y));
        window.add_event_listener(event::KEY_DOWN, |window, event| {
            window.log(format!("{} {}", event.code, window.is_key_down("a")))
        });
        window.slider("Size", 0..=10, 5).on_change(|window, size| window.log(size));
    });
    let run = run.unwrap();
    assert_eq!(run.console(), ["down (400, 300)", "up (420, 310)", "120", "KeyA true", "2", "8", "9"]);
    let mut changes = run.trace().with_console(|console| console.lines().clone()).into_iter().skip(4);
    assert!(changes.all(|line| line.printed_by.unwrap().queue == Some(Queue::Task(TaskSource::UserInteraction))));
    let problem = Headless::new().input("click Sise").run(|window| _ = window.toggle("Size", true)).unwrap_err();
    assert!(problem.to_string().starts_with("input:1: nothing matches `Sise`. Use `Size`"), "{problem}");
}

#[test]
fn shapes_text_images_and_transforms_are_drawn_where_they_are_asked_for() {
    let run = Headless::new().size(100, 100).run(|window| {
        window.draw(|canvas| {
            canvas.draw_image(
                &Image::from_fn(2, 1, |x, _| [css::RED, css::BLUE][usize::from(x)]),
                Rect::new(0.0, 0.0, 40.0, 20.0),
            );
            canvas.with_transform(Affine::translate((50.0, 0.0)).pre_scale(2.0), |canvas| {
                canvas.fill_all([
                    (Rect::new(0.0, 0.0, 5.0, 5.0), css::LIME),
                    (Rect::new(5.0, 0.0, 10.0, 5.0), css::AQUA),
                ]);
            });
            canvas.stroke(
                Line::new((0.0, 30.0), (100.0, 30.0)),
                4.0,
                Gradient::new_linear((20.0, 0.0), (80.0, 0.0)).with_stops([css::RED, css::BLUE]),
            );
            canvas.fill_text(Text::new("I", 60.0).bold().centered(), (50.0, 90.0), Color::BLACK);
        });
    });
    let pixels = run.unwrap().pixels().unwrap();
    let expected =
        [((2, 10), css::RED), ((38, 10), css::BLUE), ((55, 5), css::LIME), ((65, 5), css::AQUA), ((75, 5), css::WHITE)];
    let more = [((5, 30), css::RED), ((95, 30), css::BLUE), ((50, 70), css::BLACK), ((50, 93), css::WHITE)];
    for (at, color) in expected.into_iter().chain(more) {
        assert_eq!(pixels[at].0, color.to_rgba8().to_u8_array(), "{at:?}");
    }
}

fn shader_demo(window: &'static Window) {
    let shader = window.create_shader("fn shade(at: vec2f) -> vec4f { return vec4f(f32(at.x < frame.pointer.x), floor(frame.time) / 5, frame.values.w, 1); }");
    window.every_frame(move |window, _| window.draw_shader(&shader, [0.0, 0.0, 0.0, 1.0]));
}

#[test]
fn a_shader_gets_the_time_the_pointer_and_its_values() {
    let pixels = Headless::new()
        .size(100, 50)
        .time_limit(SECOND * 3 / 2)
        .input("move 20,5")
        .run(shader_demo)
        .unwrap()
        .pixels()
        .unwrap();
    assert_eq!([pixels[(19, 40)].0, pixels[(20, 40)].0], [[255, 51, 255, 255], [0, 51, 255, 255]]);
}

/// The adapter is chosen once for a process, so the test runs itself again in one that has none.
#[test]
fn with_no_adapter_a_shaders_pixels_are_an_error() {
    if std::env::var_os("WGPU_BACKEND").is_none_or(|backend| backend != "noop") {
        let mut again = std::process::Command::new(std::env::current_exe().unwrap());
        let output = again.arg("with_no_adapter").env("WGPU_BACKEND", "noop").output().unwrap();
        return assert!(String::from_utf8_lossy(&output.stdout).contains("ok. 1 passed"), "{output:?}");
    }
    assert!(
        Headless::new().run(shader_demo).unwrap().pixels().unwrap_err().to_string().contains("No graphics adapter")
    );
    assert!(Headless::new().run(|_| ()).unwrap().pixels().is_ok());
}

#[test]
fn a_shader_that_does_not_compile_is_reported_with_its_line() {
    let error = |wgsl: String| {
        Headless::new()
            .run(move |window| window.draw_shader(&window.create_shader(&wgsl), [0.0; 4]))
            .unwrap_err()
            .to_string()
    };
    let body = |body: &str| format!("fn shade(at: vec2f) -> vec4f {{\n{body}\n}}");
    for (wgsl, expected) in [
        (body("return colour;"), ["colour", "shader.wgsl:2:8"]),
        (body("return at;"), ["return type", "shader.wgsl:"]),
        ("fn main() {}".into(), ["fn shade(at: vec2f) -> vec4f", file!()]),
        (
            format!("@group(0) @binding(1) var<uniform> own: f32; {}", body("return vec4f(own);")),
            ["no bindings", file!()],
        ),
    ] {
        let error = error(wgsl);
        assert!(expected.iter().all(|part| error.contains(part)), "{error}");
    }
}

#[test]
fn all_that_a_demo_owns_is_dropped_when_it_ends() {
    let token = Arc::new(());
    let kept = token.clone();
    let run = Headless::new().time_limit(SECOND).run(move |window| {
        let ((here, there), [a, b, c]) = (window.message_channel::<()>(), [(); 3].map(|()| kept.clone()));
        window.state(a);
        there.clone().on_message(move |_, ()| _ = (&b, &here, &there));
        window.spawn(
            async move { _ = (future::join(window.next_event(event::CLICK), window.sleep(SECOND * 9)).await, c) },
        );
    });
    drop(run.unwrap());
    let began = std::time::Instant::now();
    while Arc::strong_count(&token) > 1 {
        assert!(began.elapsed() < SECOND * 30);
        std::thread::yield_now();
    }
}
