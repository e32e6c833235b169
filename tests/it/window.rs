//! The real window, with real clicks and keys.

use crate::desktop::{Desktop, GREEN, INPUT, ON_PAGE, RED, start_display};
use crate::support::{finish, in_project, loopscope};

const ON_STOP: (u32, u32) = (365, 23);
const IN_MICROTASKS: (u32, u32) = (924, 303);
const IN_INPUT_QUEUE: (u32, u32) = (1000, 352);
const IN_RENDERING_QUEUE: (u32, u32) = (1000, 377);
const IN_TIMER_QUEUE: (u32, u32) = (1000, 402);
const ON_RUN: (u32, u32) = (190, 23);

#[test]
fn clicks_and_keys_become_tasks_and_change_the_picture() {
    let page = "<body style='margin: 0; height: 100vh; background: red'><script>
        for (const name of ['first', 'second']) addEventListener('click', () => {
            queueMicrotask(() => console.log(name, 'microtask'));
            console.log(name, 'listener');
            document.body.style.background = 'green';
        });
        onkeydown = (event) => console.log(event.key, event.code);
        onresize = () => console.log('narrower', innerWidth < width);
        const width = innerWidth;
    </script>";
    let desktop = Desktop::open(page, 1);
    desktop.expect_pixel(ON_PAGE, RED);
    desktop.click(ON_PAGE);
    desktop.expect_lines(&["first listener", "first microtask", "second listener", "second microtask"]);
    desktop.expect_pixel(ON_PAGE, GREEN);
    desktop.xdotool("key a Left");
    desktop.expect_lines(&["a KeyA", "ArrowLeft ArrowLeft"]);
    desktop.xdotool(&format!("windowsize {} 1024 640", desktop.window));
    desktop.expect_lines(&["narrower true"]);
    desktop.expect_pixel((330, 100), GREEN);
}

#[test]
fn work_piles_up_behind_an_endless_task_until_stop_is_pressed() {
    for endless in [
        "while (true) {}",
        "(function again() { queueMicrotask(again); queueMicrotask(() => {}); for (let i = 0; i < 1e5; i++); })()",
    ] {
        let page = format!(
            "<body style='margin: 0; height: 100vh; background: red'><script>
            console.log('started');
            onclick = () => {{
                document.body.style.background = 'green';
                setTimeout(() => console.log('never'), 20);
                queueMicrotask(() => {{}});
                console.log('blocking');
                {endless}
            }};</script>"
        );
        let desktop = Desktop::open(&page, 1);
        desktop.expect_pixel(ON_PAGE, RED);
        desktop.click(ON_PAGE);
        desktop.expect_lines(&["started", "blocking"]);
        desktop.click(ON_PAGE);
        desktop.expect_pixel(IN_INPUT_QUEUE, INPUT);
        desktop.expect_pixel(IN_RENDERING_QUEUE, [0x1e, 0xa1, 0xb1]);
        desktop.expect_pixel(IN_TIMER_QUEUE, [0xf6, 0xb2, 0x35]);
        desktop.expect_pixel(IN_MICROTASKS, [0x9d, 0x75, 0xe7]);
        desktop.expect_pixel(ON_PAGE, RED);

        desktop.click(ON_STOP);
        desktop.expect_pixel(ON_RUN, INPUT);
        desktop.click(ON_RUN);
        desktop.expect_lines(&["started"]);
    }
}

#[test]
fn a_scale_factor_scales_the_page_and_its_input() {
    let page = "<body style='margin: 0'><div style='width: 100px; height: 100px; background: green'
        onclick='console.log(devicePixelRatio, event.clientX, event.clientY)'></div>";
    let desktop = Desktop::open(page, 2);
    // The stage's corner is at 398 by 78 points.
    desktop.expect_pixel((2 * 398 + 199, 2 * 78 + 199), GREEN);
    desktop.expect_pixel((2 * 398 + 200, 2 * 78 + 200), [255; 3]);
    desktop.click((2 * 398 + 60, 2 * 78 + 180));
    desktop.expect_lines(&["2 30 90"]);
}

#[test]
fn no_graphics_driver_is_explained() {
    let (_server, display) = start_display(1);
    let mut command = loopscope();
    command
        .env("DISPLAY", display)
        .env_remove("WAYLAND_DISPLAY")
        .env("WGPU_BACKEND", "vulkan")
        .env("VK_DRIVER_FILES", "/nowhere");
    let run = finish(command.env("VK_ICD_FILENAMES", "/nowhere"));
    assert!(run.code == 2 && run.err.contains("No graphics driver"), "{}", run.err);
}

#[test]
fn f12_gives_the_page_the_whole_window_and_takes_it_back() {
    let desktop =
        Desktop::open("<body style='background: red'><script>onresize = () => console.log(innerWidth)</script>", 1);
    desktop.expect_pixel(ON_PAGE, RED);
    desktop.xdotool("key F12");
    desktop.expect_lines(&["1280"]);
    desktop.expect_pixel(ON_RUN, RED);
    desktop.xdotool("key F12");
    desktop.expect_lines(&["497"]);
}

#[test]
fn the_window_takes_any_size_that_it_is_given() {
    let (desktop, mut rng) = (Desktop::open("<body style='background: red'>", 1), fastrand::Rng::with_seed(1));
    let sizes = (0..40).map(|_| (rng.u32(1..1400), rng.u32(1..900))).chain([(1, 1), (1400, 2), (1280, 800)]);
    for (width, height) in sizes {
        desktop.xdotool(&format!("windowsize {} {width} {height} sleep 0.03", desktop.window));
    }
    desktop.expect_pixel(ON_PAGE, RED);
}

#[test]
fn the_window_closes_cleanly_in_the_middle_of_an_animation() {
    let (_server, display) = start_display(1);
    for time in ["600ms", "605ms", "610ms"] {
        let page = in_project("benches/churn.html");
        let run =
            finish(loopscope().arg(page).args(["--for", time]).env("DISPLAY", &display).env_remove("WAYLAND_DISPLAY"));
        assert_eq!(run.code, 0, "{}", run.err);
    }
}

#[test]
fn a_run_frees_its_script_objects_when_the_next_begins() {
    let page = "<canvas id=c></canvas><script>
        const kept = { context: c.getContext('2d'), style: c.style, bulk: new Array(1e6).fill(1) };
        console.log('ran');
    </script>";
    let desktop = Desktop::open(page, 1);
    let after = |runs| {
        for _ in 0..runs {
            desktop.expect_lines(&["ran"]);
            desktop.xdotool("key F5");
        }
        desktop.megabytes()
    };
    let early = after(5);
    // Each run takes 16 MB, and the allocator may hold on to a few runs' worth.
    assert!(after(30) < early + 200);
}
