//! Lessons, predicting, presenting and the remembered look, in the real window.

use crate::desktop::{Desktop, INPUT, ON_PAGE, RED, eventually};

const FIRST: [&str; 4] = ["hello world", "main returns", "script ends", "hello timer"];
const SECOND: [&str; 3] = ["script", "microtask", "next task"];
const ON_TOOLBAR: (u32, u32) = (4, 4);
const ON_RESUME: (u32, u32) = (258, 23);
const ON_CHOOSERS_BUTTON: (u32, u32) = (365, 555);
const LIGHT: [u8; 3] = [0xf8, 0xf9, 0xfb];

fn on_first_lesson() -> Desktop {
    let mut desktop = Desktop::open("", 1);
    desktop.restart(&[]);
    desktop.expect_lines(&FIRST);
    desktop
}

#[test]
fn a_wrong_prediction_rewinds_to_its_reason() {
    let desktop = on_first_lesson();
    desktop.xdotool("key ctrl+Next");
    desktop.expect_lines(&SECOND);
    desktop.xdotool("sleep 0.5");
    for y in [177, 210, 243, 119] {
        desktop.click((490, y));
    }
    desktop.expect_pixel(ON_RESUME, INPUT);
}

#[test]
fn a_clicker_steps_through_a_lesson_and_on_to_the_next() {
    let desktop = on_first_lesson();
    desktop.xdotool("key shift+F5 key --repeat 150 --delay 30 Next");
    desktop.expect_lines(&SECOND);
}

#[test]
fn an_edited_lesson_is_kept_when_another_is_asked_for() {
    let mut desktop = on_first_lesson();
    desktop.xdotool("key F6 sleep 0.3 key ctrl+a");
    desktop.type_text("console.log(6 * 7)");
    desktop.xdotool("key ctrl+Next");
    desktop.expect_lines(&SECOND);
    desktop.restart(&["--lesson", "script-is-a-task"]);
    desktop.expect_lines(&SECOND);
    desktop.restart(&["--lesson", "call-stack"]);
    desktop.expect_lines(&FIRST);
    desktop.xdotool("key ctrl+Return");
    desktop.expect_lines(&["42"]);
}

#[test]
fn the_look_is_remembered_beside_settings_that_had_none() {
    let mut desktop = Desktop::open("", 1);
    desktop.folder.write(".state/loopscope/settings.json", br#"{ "version": 1, "recent_files": ["/kept.js"] }"#);
    desktop.restart(&["--for", "3s"]);
    desktop.xdotool("key ctrl+shift+l");
    desktop.expect_pixel(ON_TOOLBAR, LIGHT);
    desktop.expect_pixel(ON_TOOLBAR, [0; 3]);
    desktop.restart(&[]);
    desktop.expect_pixel(ON_TOOLBAR, LIGHT);
    assert_eq!(desktop.folder.json(".state/loopscope/settings.json")["recent_files"][0], "/kept.js");
}

#[test]
fn a_recording_opened_from_a_lesson_without_a_page_shows_its_own() {
    let mut desktop = Desktop::open("<body style='background: red'>", 1);
    desktop.expect_pixel(ON_PAGE, RED);
    desktop.xdotool("key ctrl+e sleep 0.3");
    desktop.click((200, 206));
    desktop.expect_pixel(ON_CHOOSERS_BUTTON, INPUT);
    desktop.type_text("a.loopscope\n");
    eventually(true, || desktop.folder.path("a.loopscope").exists());
    desktop.restart(&[]);
    desktop.expect_lines(&FIRST);
    desktop.xdotool("key ctrl+o");
    desktop.expect_pixel(ON_CHOOSERS_BUTTON, INPUT);
    desktop.type_text("a.loopscope\n");
    desktop.expect_pixel(ON_PAGE, RED);
}
