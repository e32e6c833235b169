//! Focus, mouse buttons, replays, passwords, network permission and the memory limit, in the real window.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use crate::desktop::{Desktop, GREEN, INPUT, ON_PAGE, RED, eventually};
use crate::support::in_project;

const ON_EDITOR: (u32, u32) = (200, 500);
const ON_FILE_MENU: (u32, u32) = (137, 23);
const ON_SAVE_RECORDING: (u32, u32) = (200, 206);
const ON_FIRST_RECENT_FILE: (u32, u32) = (200, 430);
const ON_COMPARE_MENU: (u32, u32) = (850, 62);
const ON_COMPARE_WITH_FILE: (u32, u32) = (900, 117);
const ON_CHOOSER_BUTTON: (u32, u32) = (365, 555);

fn open_red_page(script: &str) -> Desktop {
    let desktop = Desktop::open(&format!("<body style='background: red'><script>{script}</script>"), 1);
    desktop.expect_pixel(ON_PAGE, RED);
    desktop
}

fn click_menu_entry(desktop: &Desktop, menu_point: (u32, u32), entry_point: (u32, u32)) {
    desktop.click(menu_point);
    // The menu needs two passes of the panels before it takes a click.
    desktop.xdotool("sleep 1");
    desktop.click(entry_point);
}

#[track_caller]
fn choose_file(desktop: &Desktop, name: &str) {
    desktop.expect_pixel(ON_CHOOSER_BUTTON, INPUT);
    desktop.type_text(&format!("{name}\n"));
}

#[track_caller]
fn save_recording(desktop: &Desktop, name: &str) {
    click_menu_entry(desktop, ON_FILE_MENU, ON_SAVE_RECORDING);
    choose_file(desktop, name);
    eventually(true, || desktop.folder.path(name).exists());
}

#[test]
fn keys_and_buttons_are_released_when_the_window_or_the_page_loses_the_focus() {
    let desktop = open_red_page(
        "for (const type of ['keydown', 'keyup', 'pointerdown', 'pointerup', 'click', 'blur', 'focus'])
            addEventListener(type, (event) => event.repeat || console.log(type));",
    );
    let pointer_location = desktop.xdotool("getmouselocation");
    let root_window = pointer_location.trim().rsplit(':').next().unwrap();
    desktop.xdotool("mousemove 640 300 sleep 0.1 mousedown 1 keydown a");
    desktop.expect_lines(&["pointerdown", "keydown"]);
    desktop.xdotool(&format!("mousemove 1400 880 windowfocus {root_window}"));
    desktop.expect_lines(&["keyup", "pointerup", "blur"]);
    desktop.xdotool(&format!("keyup a mouseup 1 windowfocus {}", desktop.window));
    desktop.expect_lines(&["focus"]);

    desktop.xdotool("keydown b");
    desktop.expect_lines(&["keydown"]);
    desktop.click(ON_EDITOR);
    desktop.expect_lines(&["keyup", "blur"]);
    desktop.xdotool("keyup b sleep 0.5");
    desktop.click(ON_PAGE);
    desktop.expect_lines(&["focus", "pointerdown", "pointerup", "click"]);
}

/// The expected lines are what Chromium 156 printed for the same xdotool commands.
#[test]
fn only_clicks_of_the_same_button_make_a_double_click() {
    let desktop =
        open_red_page("onclick = onauxclick = ondblclick = (event) => console.log(event.type, event.detail);");
    desktop.xdotool("mousemove 640 300 sleep 0.1 click --delay 1 3 click --delay 1 1 click --delay 1 3");
    desktop.expect_lines(&["auxclick 1", "click 1", "auxclick 1"]);
    desktop.xdotool("click --repeat 2 --delay 1 1");
    desktop.expect_lines(&["click 1", "click 2", "dblclick 2"]);
}

#[test]
fn a_replay_in_the_window_uses_the_viewport_of_its_recording() {
    let script = "onclick = () => { console.log(innerWidth, innerHeight); document.body.style.background = 'green'; }";
    let mut desktop = open_red_page(script);
    let recording = in_project("tests/version-1/browser.loopscope");
    desktop.restart(&["page.html", "--input", recording.to_str().unwrap(), "--clock", "virtual", "--no-inspector"]);
    desktop.expect_lines(&["497 354", "1280 800"]);
    desktop.expect_pixel((640, 400), GREEN);
    assert_ne!(desktop.screen()[(20, 400)].0, GREEN);
    desktop.restart(&["page.html", "--input", recording.to_str().unwrap(), "--clock", "virtual", "--size", "900x700"]);
    desktop.expect_lines(&["900 700", "900 700"]);
}

#[test]
fn a_saved_recording_has_no_password_and_the_session_still_replays_it() {
    let desktop = open_red_page(
        "document.body.innerHTML = '<input id=field type=password>';
        field.focus();
        field.onchange = () => console.log(field.value);",
    );
    desktop.type_text("Zq7wxjv\n");
    desktop.expect_lines(&["Zq7wxjv"]);
    save_recording(&desktop, "a.loopscope");
    assert_eq!(desktop.folder.run(&["page.html", "--input", "a.loopscope"]).out, "*******\n");
    desktop.xdotool("key ctrl+F5");
    desktop.expect_lines(&["Zq7wxjv"]);
}

#[test]
fn network_permission_ends_when_another_file_is_opened() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = server.local_addr().unwrap();
    std::thread::spawn(move || {
        for mut connection in server.incoming().map(Result::unwrap) {
            BufReader::new(&connection).lines().map_while(Result::ok).find(String::is_empty);
            let response = "HTTP/1.1 204 No Content\r\naccess-control-allow-origin: *\r\nconnection: close\r\n\r\n";
            connection.write_all(response.as_bytes()).ok();
        }
    });
    let create_page = |name: &str| {
        let report = format!("then(() => console.log('{name} online'), () => console.log('{name} offline'))");
        format!("<script>fetch('http://{address}/').{report}</script>")
    };
    let lesson_comment = "\n<!-- lesson\n[words.en]\ntitle = ''\nquestion = ''\nexplanation = ''\ntry = ''\n-->";
    let mut desktop = Desktop::open(&create_page("first"), 1);
    desktop.folder.write("second.html", create_page("second").as_bytes());
    desktop.folder.write("course/1-a.html", (create_page("lesson 1") + lesson_comment).as_bytes());
    desktop.folder.write("course/2-b.html", (create_page("lesson 2") + lesson_comment).as_bytes());
    let allow_network = |desktop: &Desktop, expected_line: &str| {
        desktop.xdotool("key ctrl+shift+n key F5");
        desktop.expect_lines(&[expected_line]);
    };

    desktop.restart(&["page.html", "--allow-net"]);
    desktop.expect_lines(&["first online"]);
    desktop.xdotool("key ctrl+o");
    choose_file(&desktop, "page.html");
    desktop.expect_lines(&["first online"]);
    desktop.xdotool("key ctrl+o");
    choose_file(&desktop, "second.html");
    desktop.expect_lines(&["second offline"]);

    allow_network(&desktop, "second online");
    save_recording(&desktop, "a.loopscope");
    click_menu_entry(&desktop, ON_FILE_MENU, ON_FIRST_RECENT_FILE);
    desktop.expect_lines(&["first offline"]);

    allow_network(&desktop, "first online");
    desktop.xdotool("key ctrl+o");
    choose_file(&desktop, "a.loopscope");
    desktop.xdotool("key F5");
    desktop.expect_lines(&["second offline"]);

    allow_network(&desktop, "second online");
    click_menu_entry(&desktop, ON_COMPARE_MENU, ON_COMPARE_WITH_FILE);
    choose_file(&desktop, "page.html");
    desktop.expect_lines(&["second offline"]);

    desktop.restart(&["course", "--allow-net"]);
    desktop.expect_lines(&["lesson 1 online"]);
    desktop.xdotool("key ctrl+Next");
    desktop.expect_lines(&["lesson 2 offline"]);
}

#[test]
fn only_the_compared_side_that_passes_the_memory_limit_stops() {
    const ON_LEFT_PAGE: (u32, u32) = (450, 300);
    const ON_RIGHT_PAGE: (u32, u32) = (800, 300);
    // A page that is still running when a key is pressed turns green.
    let create_page = |each_tick: &str| {
        format!(
            "<body style='background: red'><script>const kept = [], text = 'x'.repeat(8e6);
            setInterval(() => {{ {each_tick} }}, 10);
            onkeydown = () => document.body.style.background = 'green';</script>"
        )
    };
    let mut desktop = Desktop::open("", 1);
    let cases = [
        ("kept.push(new Uint8Array(8e6).fill(1))", "new Uint8Array(8e6).fill(1)", false),
        ("kept.push(new Uint8Array(8e6).fill(1))", "", true),
        ("URL.createObjectURL(new Blob([text]))", "kept[0] = {}", false),
    ];
    for (leaking_tick, stable_tick, is_leak_pinned) in cases {
        desktop.folder.write("leaking.html", create_page(leaking_tick).as_bytes());
        desktop.folder.write("stable.html", create_page(stable_tick).as_bytes());
        let [own, pinned] =
            if is_leak_pinned { ["stable.html", "leaking.html"] } else { ["leaking.html", "stable.html"] };
        let [leaking_point, stable_point] =
            if is_leak_pinned { [ON_RIGHT_PAGE, ON_LEFT_PAGE] } else { [ON_LEFT_PAGE, ON_RIGHT_PAGE] };
        desktop.restart(&[own, "--compare", pinned, "--memory", "768"]);
        eventually(true, || desktop.megabytes() > 700);
        // The leaking side has been stopped once the process no longer grows.
        eventually(true, || {
            let megabytes = desktop.megabytes();
            desktop.xdotool("sleep 2");
            desktop.megabytes() < megabytes + 8
        });
        desktop.xdotool("key a");
        desktop.expect_pixel(stable_point, GREEN);
        assert_ne!(desktop.screen()[leaking_point].0, GREEN, "{leaking_tick}");
    }
}
