//! The timeline, the knobs, the compositor, comparing and exporting, in the real window.

use image::AnimationDecoder;

use crate::desktop::{Desktop, GREEN, INPUT, ON_PAGE, RED, eventually};

const EDGE_OF_LINE_3: (u32, u32) = (1, 125);
const ON_FILE_MENU: (u32, u32) = (137, 23);
const ON_CHOOSERS_BUTTON: (u32, u32) = (365, 555);

const SLOW_CLICK: &str = "<body style='background: red'><script>onclick = () => {
    document.body.style.background = 'green'; const end = performance.now() + 400;
    while (performance.now() < end);
    console.log('clicked');
};</script>";

fn after_a_slow_click() -> Desktop {
    let desktop = Desktop::open(SLOW_CLICK, 1);
    desktop.expect_pixel(ON_PAGE, RED);
    desktop.click(ON_PAGE);
    desktop.expect_lines(&["clicked"]);
    desktop.expect_pixel(ON_PAGE, GREEN);
    desktop
}

/// `entry` counts from the first export in the File menu.
fn export(desktop: &Desktop, entry: u32, name: &str) {
    desktop.click(ON_FILE_MENU);
    desktop.click((200, 206 + 24 * entry));
    desktop.expect_pixel(ON_CHOOSERS_BUTTON, INPUT);
    desktop.type_text(&format!("{name}\n"));
    eventually(true, || desktop.folder.path(name).exists());
}

#[test]
fn a_dropped_frame_leads_to_its_line_live_and_in_a_saved_recording() {
    let mut desktop = after_a_slow_click();
    export(&desktop, 0, "a.loopscope");
    for _ in ["live", "recorded"] {
        desktop.xdotool("key ctrl+d");
        desktop.expect_pixel(EDGE_OF_LINE_3, INPUT);
        desktop.expect_pixel(ON_PAGE, RED);
        desktop.xdotool("key ctrl+l");
        desktop.expect_pixel(ON_PAGE, GREEN);
        desktop.restart(&["a.loopscope"]);
        desktop.expect_pixel(ON_PAGE, GREEN);
    }
}

#[test]
fn the_jank_badge_clears_when_the_jank_ends() {
    const BADGE_POSITION: (u32, u32) = (170, 582);
    const BADGE_COLOR: [u8; 3] = [0x33, 0x20, 0x26];
    const BACKGROUND_COLOR: [u8; 3] = [0x12, 0x15, 0x1c];
    let html = "<body style='background: red'><script>
        let isSlow = true;
        onclick = () => { isSlow = false; document.body.style.background = 'green'; };
        requestAnimationFrame(function block() {
          if (!isSlow) return;
          for (const end = performance.now() + 160; performance.now() < end;);
          requestAnimationFrame(block);
        });</script>";
    let desktop = Desktop::open(html, 1);
    desktop.expect_pixel(BADGE_POSITION, BADGE_COLOR);
    desktop.click(ON_PAGE);
    desktop.expect_pixel(ON_PAGE, GREEN);
    desktop.expect_pixel(BADGE_POSITION, BACKGROUND_COLOR);
}

#[test]
fn the_first_jump_to_a_dropped_frame_reveals_its_line_in_another_file() {
    // At the midpoint of the task, where the playhead goes, the running line is in the main file.
    let html = "<body style='background: red'><script src=library.js></script><script>onclick = () => {
        document.body.style.background = 'green';
        block(300);
        for (const end = performance.now() + 100; performance.now() < end;);
        block(300);
        console.log('clicked');
    };</script>";
    let function = "function block(ms) {\n  for (const end = performance.now() + ms; performance.now() < end;);\n}";
    let mut desktop = Desktop::open("", 1);
    desktop.folder.write("library.js", format!("{}{function}", "\n".repeat(200)).as_bytes());
    desktop.folder.write("main.html", html.as_bytes());
    desktop.restart(&["main.html"]);
    desktop.expect_pixel(ON_PAGE, RED);
    desktop.click(ON_PAGE);
    desktop.expect_lines(&["clicked"]);
    desktop.expect_pixel(ON_PAGE, GREEN);
    desktop.xdotool("key ctrl+d");
    eventually(true, || {
        let screen = desktop.screen();
        let is_outline_edge = |y| (100..300).all(|x| screen[(x, y)].0.iter().all(|&channel| channel > 100));
        (80..540).any(is_outline_edge)
    });
}

#[test]
fn the_window_is_exported_as_a_picture_and_a_span_as_a_film() {
    let desktop = after_a_slow_click();
    export(&desktop, 2, "a.png");
    assert_eq!(image::open(desktop.folder.path("a.png")).unwrap().to_rgb8()[ON_PAGE].0, GREEN);
    desktop.xdotool("key ctrl+d");
    export(&desktop, 3, "a.gif");
    let file = std::io::BufReader::new(std::fs::File::open(desktop.folder.path("a.gif")).unwrap());
    let frames = image::codecs::gif::GifDecoder::new(file).unwrap().into_frames();
    let mut is_green: Vec<_> =
        frames.map(|frame| frame.unwrap().buffer()[ON_PAGE].0).map(|[red, green, ..]| green > red).collect();
    is_green.dedup();
    assert_eq!(is_green, [false, true]);
}

#[test]
fn transform_and_opacity_move_on_while_the_page_is_blocked_and_left_does_not() {
    let page = "<body style='margin: 0; background: red'>
        <style>p { position: relative; left: 0; margin: 0; width: 100px; height: 50px; background: green }
        @keyframes slide { to { transform: translateX(200px) } }
        .go::before { content: ''; display: block; height: 50px; background: green; animation: slide 1.5s steps(1) forwards }</style>
        <p id=css></p><p id=scripted></p><p id=fading></p><p id=laid_out></p><p id=pseudo></p><p id=mismatched></p><script>onclick = () => {
            const timing = { duration: 1500, fill: 'forwards', easing: 'steps(1)' };
            pseudo.className = 'go';
            css.style.animation = 'slide 1.5s steps(1) forwards';
            scripted.animate({ transform: ['none', 'translateX(200px)'] }, timing);
            fading.animate({ opacity: [1, 0] }, timing);
            const halfway = 'linear(0, 0 90%, 0.5 90%, 0.5)';
            mismatched.animate({ transform: ['rotate(0deg)', 'translateX(400%)'] }, { ...timing, easing: halfway });
            laid_out.animate({ left: ['0px', '200px'] }, timing);
            requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(() => { while (true); })));
        };</script>";
    let (desktop, on) = (Desktop::open(page, 1), |row: u32, left: u32| (398 + left + 50, 78 + 50 * row + 25));
    desktop.expect_pixel(on(0, 0), GREEN);
    desktop.click((800, 400));
    for (at, color) in [
        (on(0, 200), GREEN),
        (on(1, 200), GREEN),
        (on(2, 0), RED),
        (on(3, 0), GREEN),
        (on(3, 200), RED),
        (on(4, 200), GREEN),
        (on(5, 200), GREEN),
    ] {
        desktop.expect_pixel(at, color);
    }
}

#[test]
fn two_sides_get_the_same_input_and_it_can_be_replayed() {
    let (mut desktop, [left, right]) = (Desktop::open(SLOW_CLICK, 1), [(450, 300), (800, 300)]);
    desktop.folder.write("blue.html", SLOW_CLICK.replace("green", "blue").as_bytes());
    desktop.restart(&["page.html", "--compare", "blue.html"]);
    desktop.expect_pixel(right, RED);
    desktop.click(right);
    for _ in ["live", "replayed"] {
        desktop.expect_lines(&["clicked"]);
        desktop.expect_pixel(left, GREEN);
        desktop.expect_pixel(right, [0, 0, 255]);
        desktop.xdotool("key ctrl+F5");
    }
}

#[test]
fn the_knobs_reach_the_running_page() {
    let page = "<body style='background: red'><script>
        document.onvisibilitychange = () => console.log(document.visibilityState);
        new PerformanceObserver((list) => list.getEntries().some((task) => task.duration >= 200) && console.log('long'))
            .observe({ type: 'longtask' });
        onclick = () => requestAnimationFrame(function again(last) {
            requestAnimationFrame((time) => Math.abs(time - last - 1000 / 144) < 0.2 ? console.log('144 Hz') : again(time));
        });</script>";
    let desktop = Desktop::open(page, 1);
    desktop.expect_pixel(ON_PAGE, RED);
    desktop.xdotool("key ctrl+i");
    desktop.expect_lines(&["long"]);
    desktop.xdotool("key F4 sleep 1");
    for (knob, line) in [((1041, 226), "hidden"), ((972, 226), "visible")] {
        desktop.click(knob);
        desktop.expect_lines(&[line]);
    }
    desktop.click((1220, 67));
    desktop.xdotool("key Escape sleep 0.3");
    desktop.click(ON_PAGE);
    desktop.expect_lines(&["144 Hz"]);
}
