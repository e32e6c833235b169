//! Focus changes and chorded buttons in Rust demos.

use loopscope::prelude::*;

fn log_input_events(window: &'static Window) {
    let pointer_events = [
        ("down", event::POINTER_DOWN),
        ("move", event::POINTER_MOVE),
        ("up", event::POINTER_UP),
        ("click", event::CLICK),
    ];
    for (name, event_type) in pointer_events {
        window.add_event_listener(event_type, move |window, event| {
            window.log(format!("{name} {:?} {}", event.button, window.is_pointer_down()));
        });
    }
    window.add_event_listener(event::KEY_UP, |window, event| window.log(format!("keyup {}", event.code)));
    window.add_event_listener(event::BLUR, |window, ()| window.log(format!("blur {}", window.is_key_down("a"))));
    window.add_event_listener(event::FOCUS, |window, ()| window.log("focus"));
}

#[test]
fn losing_the_focus_releases_keys_and_buttons() {
    let input = "move canvas\nmousedown left\nkeydown a\nblur\nblur\nfocus";
    let run = Headless::new().input(input).run(log_input_events).unwrap();
    let expected =
        ["move None false", "down Some(Primary) true", "keyup KeyA", "up Some(Primary) false", "blur false", "focus"];
    assert_eq!(run.console(), expected);
}

#[test]
fn a_second_button_does_not_end_a_drag() {
    let input = "move canvas\nmousedown left\nmousedown right\nmouseup right\nmouseup left";
    let run = Headless::new().input(input).run(log_input_events).unwrap();
    let expected = [
        "move None false",
        "down Some(Primary) true",
        "move Some(Secondary) true",
        "move Some(Secondary) true",
        "up Some(Primary) false",
        "click Some(Primary) false",
    ];
    assert_eq!(run.console(), expected);
}

#[test]
fn losing_the_focus_ends_the_drag_of_a_slider() {
    let input = "move Size=2\nmousedown left\nblur\nfocus\nmove Size=8\nwait 50";
    let demo =
        |window: &'static Window| _ = window.slider("Size", 0..=10, 5).on_change(|window, size| window.log(size));
    assert_eq!(Headless::new().input(input).run(demo).unwrap().console(), ["2"]);
}
