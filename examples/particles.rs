//! A cloud of particles that circles the pointer. Press to scatter it.

use loopscope::prelude::*;

struct Particle {
    at: Point,
    velocity: Vec2,
}

fn main() -> ExitCode {
    loopscope::launch(demo)
}

pub(crate) fn demo(window: &'static Window) {
    let count = window.slider("Particles", 1000..=200_000, 50_000);
    let pull = window.slider("Pull", 0.0..=10.0, 4.0);
    let (mut particles, mut last) = (Vec::new(), window.now());
    window.every_frame(move |window, time| {
        let step = (time - std::mem::replace(&mut last, time)).as_secs_f64().min(0.05);
        let centre = window.size().to_rect().center();
        let wandering = centre + Vec2::new((time.as_secs() * 0.9).sin(), (time.as_secs() * 1.3).sin()) * 40.0;
        let target = window.pointer().unwrap_or(wandering);
        let force = pull.get() * if window.is_pointer_down() { -150.0 } else { 75.0 };
        particles.extend((particles.len()..count.get()).map(|index| Particle::new(index, centre)));
        particles.truncate(count.get());
        particles.iter_mut().for_each(|particle| particle.fall(target, force, step));
        window.draw(|canvas| {
            canvas.clear(Color::from_rgb8(8, 10, 22));
            canvas.fill_all(particles.iter().map(|particle| (Circle::new(particle.at, 0.8), particle.color())));
        });
    });
}

impl Particle {
    /// They start on a sunflower's spiral, which fills a disc evenly.
    fn new(index: usize, centre: Point) -> Self {
        let (direction, radius) =
            (Vec2::from_angle(index as f64 * 2.399_963), 170.0 * (index as f64 * 0.754_877).fract().sqrt());
        Self { at: centre + direction * radius, velocity: direction.turn_90() * radius * 1.1 }
    }

    fn fall(&mut self, target: Point, force: f64, step: f64) {
        let way = target - self.at;
        let swirl = way.turn_90() * -0.06;
        self.velocity += ((way + swirl) * (force / (way.hypot2() + 900.0).sqrt()) - self.velocity * 0.12) * step;
        self.at += self.velocity * step;
    }

    /// Blue when slow, and amber when fast.
    fn color(&self) -> Color {
        let heat = (self.velocity.hypot2() as f32 / 90_000.0).min(1.0);
        Color::new([0.15 + 0.85 * heat, 0.45 + 0.3 * heat, 1.0 - 0.7 * heat, 0.45])
    }
}
