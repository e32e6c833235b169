//! A slider for the work that each frame does. Slide it past the budget, and watch the dots spread.

use loopscope::prelude::*;

const SMOOTH: Color = Color::from_rgb8(64, 208, 140);
const JANKY: Color = Color::from_rgb8(255, 102, 102);

fn main() -> ExitCode {
    loopscope::launch(demo)
}

pub(crate) fn demo(window: &'static Window) {
    let work = window.slider("Work, ms", 0..=100, 4);
    let is_spiky = window.toggle("Only once a second", false);
    let mut times: Vec<f64> = Vec::new();
    window.every_frame(move |window, time| {
        let time = time.as_secs();
        if !is_spiky.get() || times.last().is_some_and(|last| last.floor() < time.floor()) {
            crunch(window, Duration::from_millis(work.get()));
        }
        times.retain(|earlier| time - earlier < 1.0);
        times.push(time);
        window.draw(|canvas| draw(canvas, &times));
    });
}

fn crunch(window: &Window, duration: Duration) {
    let end = window.now() + duration;
    while window.now() < end {}
}

/// A dot for each frame of the last second.
fn draw(canvas: &mut Canvas, times: &[f64]) {
    let (centre, radius) = (canvas.center() + (0.0, 42.0), canvas.size().min_side() * 0.3);
    let place = |time: f64| centre + Vec2::from_angle(time * 5.5) * radius;
    let latest = times[times.len() - 1];
    canvas.clear(Color::from_rgb8(18, 22, 34));
    for pair in times.windows(2) {
        let color = if pair[1] - pair[0] > 0.025 { JANKY } else { SMOOTH };
        canvas.fill(Circle::new(place(pair[0]), 4.0), color.with_alpha(1.0 - (latest - pair[0]) as f32));
    }
    canvas.fill(Circle::new(place(latest), 11.0), Color::WHITE);
    canvas.fill_text(Text::new(times.len(), 44.0).bold().centered(), centre + (0.0, 8.0), Color::WHITE);
    canvas.fill_text(Text::new("frames a second", 13.0).centered(), centre + (0.0, 30.0), css::GRAY);
}
