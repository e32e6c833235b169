//! The order of tasks, microtasks and frames. They are queued from last to first, and listed as they run.

use loopscope::prelude::*;

const TASK: Color = Color::from_rgb8(246, 178, 53);
const MICROTASK: Color = Color::from_rgb8(182, 142, 255);
const FRAME: Color = Color::from_rgb8(64, 208, 140);
const INPUT: Color = Color::from_rgb8(77, 178, 255);

type Ran = State<Vec<(&'static str, Color)>>;

fn main() -> ExitCode {
    loopscope::launch(demo)
}

pub(crate) fn demo(window: &'static Window) {
    let ran: Ran = window.state(Vec::new());
    let note = move |name, color| {
        window.log(name);
        ran.with(|ran| ran.push((name, color)));
        draw(window, ran);
    };
    window.button("Queue them all", move |window| {
        ran.set(Vec::new());
        window.labelled("idle").request_idle_callback(move |_, _| note("an idle callback", css::GRAY));
        window.labelled("background").post_task(TaskPriority::Background, move |_| note("a background task", TASK));
        window.labelled("timeout").set_timeout(Duration::ZERO, move |_| note("a zero timeout", TASK));
        window.labelled("urgent").post_task(TaskPriority::UserBlocking, move |_| note("an urgent task", TASK));
        window.labelled("frame").request_animation_frame(move |_, _| note("the frame that answers the click", FRAME));
        window.labelled("microtask").queue_microtask(move |_| note("a microtask", MICROTASK));
        note("the listener, to its end", INPUT);
    });
    window.add_event_listener(event::RESIZE, move |window, _| draw(window, ran));
    draw(window, ran);
}

fn draw(window: &Window, ran: Ran) {
    window.draw(|canvas| {
        canvas.clear(Color::from_rgb8(18, 22, 34));
        canvas.fill_text(Text::new("Guess the order, then click.", 15.0), (196.0, 39.0), css::LIGHT_GRAY);
        for (place, (name, color)) in (1..).zip(ran.get()) {
            let at = Point::new(34.0, 50.0 + 39.0 * f64::from(place));
            let row = Rect::new(12.0, at.y - 17.0, canvas.size().width - 12.0, at.y + 17.0);
            canvas.fill(row.to_rounded_rect(8.0), color.with_alpha(0.16));
            canvas.fill(Circle::new(at, 12.0), color);
            canvas.fill_text(Text::new(place, 14.0).bold().centered(), at + (0.0, 5.0), Color::BLACK);
            canvas.fill_text(name, at + (24.0, 5.5), Color::WHITE);
        }
    });
}
