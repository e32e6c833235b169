//! One heavy job, a picture of the Mandelbrot set, done in four ways. Watch the spinner during each.

use loopscope::prelude::*;

const WIDTH: u16 = 480;
const HEIGHT: u16 = 360;
const DEPTH: usize = 1500;
const CORNER: Vec2 = Vec2::new(-0.7485, 0.0965);

#[derive(Clone, Copy, Debug)]
enum Way {
    Blocking,
    Chunked,
    Idle,
    Background,
}

fn main() -> ExitCode {
    loopscope::launch(demo)
}

pub(crate) fn demo(window: &'static Window) {
    let (rows, job) = (window.state(Vec::new()), window.state(None));
    for way in [Way::Blocking, Way::Chunked, Way::Idle, Way::Background] {
        window.button(&format!("{way:?}"), move |window| {
            job.get().inspect(|&earlier| window.cancel(earlier));
            job.set(Some(window.spawn(work(window, way, rows))));
        });
    }
    window.every_frame(move |window, time| window.draw(|canvas| rows.with(|rows| draw(canvas, rows, time))));
}

async fn work(window: &Window, way: Way, rows: State<Vec<Image>>) {
    let (began, mut left) = (window.now(), 0..HEIGHT);
    let mut add_row = || left.next().map(|y| rows.with(|rows| rows.push(row(y)))).is_some();
    rows.set(Vec::new());
    match way {
        Way::Blocking => while add_row() {},
        Way::Chunked => {
            while add_row() {
                window.next_task(TaskPriority::UserVisible).await;
            }
        }
        Way::Idle => {
            while add_row() {
                let deadline = window.next_idle().await;
                while deadline.time_remaining() > Duration::from_millis(6) && add_row() {}
            }
        }
        Way::Background => rows.set(window.in_parallel(|| (0..HEIGHT).map(row).collect()).await),
    }
    window.log(format!("{way:?} took {} ms", (window.now() - began).as_millis()));
}

fn row(y: u16) -> Image {
    Image::from_fn(WIDTH, 1, |x, _| {
        let corners = [(0.0, 0.0), (0.5, 0.0), (0.0, 0.5), (0.5, 0.5)];
        let samples = corners.map(|(dx, dy)| shade(CORNER + Vec2::new(f64::from(x) + dx, f64::from(y) + dy) * 1e-5));
        Color::new(std::array::from_fn(|channel| samples.iter().map(|sample| sample[channel] / 4.0).sum()))
    })
}

fn shade(c: Vec2) -> [f32; 4] {
    let orbit = std::iter::successors(Some(c), |z| Some(Vec2::new(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + c));
    let Some(escape) = orbit.take(DEPTH).position(|z| z.hypot2() > 4.0) else { return [0.0, 0.0, 0.0, 1.0] };
    let wave = |phase: f32| 0.5 + 0.5 * ((escape as f32).sqrt() * 0.7 + phase).cos();
    [wave(0.0), wave(0.7), wave(1.5), 1.0]
}

fn draw(canvas: &mut Canvas, rows: &[Image], time: PageTime) {
    let size = canvas.size();
    let top = |y: usize| (y as f64 * size.height / f64::from(HEIGHT)).round();
    canvas.clear(Color::from_rgb8(18, 22, 34));
    for (y, row) in rows.iter().enumerate() {
        canvas.draw_image(row, Rect::new(0.0, top(y), size.width, top(y + 1)));
    }
    let centre = Point::new(size.width - 54.0, 54.0);
    canvas.fill(Circle::new(centre, 40.0), Color::BLACK.with_alpha(0.7));
    canvas.fill_all((0..12_u8).map(|dot| {
        let at = centre + Vec2::from_angle(time.as_secs() * 5.0 + f64::from(dot) * 0.36) * 25.0;
        (Circle::new(at, 4.0), Color::WHITE.with_alpha(f32::from(dot) / 11.0))
    }));
}
