//! Editing, saving, stepping and rewinding in the real window.

use crate::desktop::{Desktop, GREEN, INPUT, ON_PAGE, RED, eventually};

const IN_EDITOR: (u32, u32) = (200, 500);
const ON_PAUSE: (u32, u32) = (258, 23);
const ON_CHOOSERS_BUTTON: (u32, u32) = (365, 555);
const START_OF_STEPS: (u32, u32) = (112, 609);
const TASK: [u8; 3] = [0xf6, 0xb2, 0x35];
const ERROR: [u8; 3] = [0xff, 0x66, 0x66];
const RED_PAGE: &str = "<body style='background: red'><script>console.log('page')</script>\n";

/// The left edge of a line of the editor, where its mark is.
fn edge_of(line: u32) -> (u32, u32) {
    (1, 68 + 19 * line)
}

fn open_red_page() -> Desktop {
    let desktop = Desktop::open(RED_PAGE, 1);
    desktop.expect_pixel(ON_PAGE, RED);
    desktop.expect_lines(&["page"]);
    desktop
}

fn text_of(desktop: &Desktop, file: &str) -> String {
    std::fs::read_to_string(desktop.folder.path(file)).unwrap_or_default()
}

fn has_draft_with(desktop: &Desktop, text: &str) -> bool {
    let drafts = desktop.folder.path(".state/loopscope/drafts").read_dir().into_iter().flatten().flatten();
    let mut drafts = drafts.filter(|file| file.path().extension().is_some_and(|it| it == "json"));
    drafts.any(|file| std::fs::read_to_string(file.path()).is_ok_and(|draft| draft.contains(text)))
}

#[test]
fn typed_text_runs_is_marked_where_it_fails_and_is_saved() {
    let desktop = open_red_page();
    desktop.xdotool("key ctrl+n");
    desktop.type_text("if (true) {\nconsole.log('one')\n}\n");
    desktop.xdotool("key ctrl+Return");
    desktop.expect_lines(&["one"]);

    desktop.type_text("let = = 1");
    desktop.xdotool("key ctrl+Return");
    desktop.expect_pixel(edge_of(4), ERROR);
    desktop.xdotool("key ctrl+z ctrl+z ctrl+z ctrl+z ctrl+f");
    desktop.xdotool("key --delay 0 O N E Escape sleep 0.3 key ctrl+c Right Right ctrl+v");
    desktop.xdotool("key ctrl+z Left ctrl+v ctrl+Return");
    // The program that did not parse printed nothing, and nor did the one before it again.
    desktop.expect_lines(&["oneone"]);

    desktop.xdotool("key ctrl+s");
    desktop.expect_pixel(ON_CHOOSERS_BUTTON, INPUT);
    desktop.type_text("saved\n");
    eventually("if (true) {\n  console.log('oneone')\n}\n".into(), || text_of(&desktop, "saved.js"));
}

#[test]
fn unsaved_text_survives_a_crash_and_a_change_on_disk() {
    let mut desktop = open_red_page();
    desktop.folder.write("page.html", RED_PAGE.replace("red", "green").as_bytes());
    desktop.expect_pixel(ON_PAGE, GREEN);
    desktop.click(IN_EDITOR);
    desktop.type_text("<script>console.log('draft')</script>");
    eventually(true, || has_draft_with(&desktop, "('draft')</script>"));

    desktop.restart(&["page.html"]);
    desktop.expect_pixel(ON_PAGE, GREEN);
    desktop.folder.write("page.html", b"theirs");
    desktop.xdotool("key ctrl+s ctrl+Return");
    desktop.expect_lines(&["page", "page", "draft"]);
    assert_eq!(text_of(&desktop, "page.html"), "theirs");

    desktop.xdotool("key ctrl+k ctrl+s");
    eventually(true, || {
        text_of(&desktop, "page.html").ends_with("('draft')</script>") && !has_draft_with(&desktop, "")
    });
}

#[test]
fn a_breakpoint_pauses_and_steps_go_forward_and_back_with_the_picture() {
    let page = "<body style='background: red'><script>
        function turnGreen() {
            console.log('before');
            document.body.style.background = 'green';
            console.log('after');
        }
        onkeydown = () => setTimeout(turnGreen);
        onclick = () => console.log('click');
    </script>";
    let desktop = Desktop::open(page, 1);
    desktop.expect_pixel(ON_PAGE, RED);
    desktop.click((20, edge_of(4).1));
    desktop.expect_pixel((7, edge_of(4).1), INPUT);
    desktop.xdotool("key a");
    desktop.expect_lines(&["before"]);
    desktop.expect_pixel(edge_of(4), TASK);
    desktop.click(ON_PAGE);
    desktop.xdotool("key F10");
    desktop.expect_pixel(edge_of(5), TASK);
    desktop.xdotool("key F8");
    desktop.expect_lines(&["after", "click"]);
    desktop.expect_pixel(ON_PAGE, GREEN);

    desktop.click(START_OF_STEPS);
    desktop.expect_pixel(ON_PAGE, [255; 3]);
    desktop.expect_pixel(ON_PAUSE, INPUT);
    // The replay stops at the breakpoint too.
    desktop.xdotool("key F8");
    desktop.expect_pixel(edge_of(4), TASK);
    desktop.expect_pixel(ON_PAGE, RED);
    desktop.xdotool("key F7");
    desktop.expect_pixel(edge_of(3), TASK);
    desktop.xdotool("key ctrl+F8 F8");
    desktop.expect_pixel(ON_PAGE, GREEN);
    desktop.click(ON_PAGE);
    desktop.expect_lines(&["click"]);
}
