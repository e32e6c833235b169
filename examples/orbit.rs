//! A first animation.

use loopscope::prelude::*;

fn main() -> ExitCode {
    loopscope::launch(demo)
}

pub(crate) fn demo(window: &'static Window) {
    window.every_frame(|window, time| {
        window.draw(|canvas| {
            let sun = canvas.center();
            canvas.clear(Color::from_rgb8(12, 15, 32));
            canvas.fill(Circle::new(sun, 24.0), css::GOLD);
            for (radius, color) in [(55.0, css::SALMON), (100.0, css::DEEP_SKY_BLUE), (150.0, css::PLUM)] {
                let planet = sun + Vec2::from_angle(time.as_secs() * 120.0 / radius) * radius;
                canvas.stroke(Circle::new(sun, radius), 1.0, color.with_alpha(0.3));
                canvas.fill(Circle::new(planet, 9.0), color);
            }
        });
    });
}
