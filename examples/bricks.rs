//! A small game on a fixed timestep: it plays the same at any refresh rate, and through dropped frames.
//! Move with the pointer or the arrows, and serve with a click or Space.

use loopscope::prelude::*;

const STEP: Duration = Duration::from_micros(4167);
const COURT: Size = Size::new(480.0, 340.0);
const COLORS: [Color; 5] = [css::TOMATO, css::ORANGE, css::GOLD, css::MEDIUM_SEA_GREEN, css::DEEP_SKY_BLUE];
const SPEED: f64 = 290.0;
const RADIUS: f64 = 5.0;

struct Game {
    bricks: Vec<(Rect, Color)>,
    paddle: f64,
    ball: Point,
    /// There is none until the ball is served.
    velocity: Option<Vec2>,
    lives: u32,
}

fn main() -> ExitCode {
    loopscope::launch(demo)
}

pub(crate) fn demo(window: &'static Window) {
    let game = window.state(Game::new());
    window.on_click(move |_, _| game.with(Game::serve));
    window.add_event_listener(event::POINTER_MOVE, move |window, event| {
        game.with(|game| game.paddle = (fit(window.size()).inverse() * event.position).x);
    });
    window.spawn(async move {
        let mut simulated = window.now();
        loop {
            let time = window.next_frame().await;
            // After a long stall the game waits, so that catching up cannot cause another.
            simulated = simulated.max(time - Duration::from_millis(250));
            while simulated + STEP <= time {
                simulated = simulated + STEP;
                game.with(|game| game.step(window));
            }
            window.draw(|canvas| game.with(|game| game.draw(canvas)));
        }
    });
}

/// From the court to a page of any size.
fn fit(page: Size) -> Affine {
    let scale = (page.width / COURT.width).min(page.height / COURT.height);
    Affine::translate((page - COURT * scale).to_vec2() / 2.0).pre_scale(scale)
}

impl Game {
    fn new() -> Self {
        let brick = |index: u8| {
            let corner = (12.0 + 46.0 * f64::from(index % 10), 44.0 + 19.0 * f64::from(index / 10));
            (Rect::from_origin_size(corner, (42.0, 15.0)), COLORS[usize::from(index / 10)])
        };
        Self {
            bricks: (0..50).map(brick).collect(),
            paddle: COURT.width / 2.0,
            ball: Point::ZERO,
            velocity: None,
            lives: 3,
        }
    }

    fn is_over(&self) -> bool {
        self.lives == 0 || self.bricks.is_empty()
    }

    fn paddle(&self) -> Rect {
        Rect::from_center_size((self.paddle, COURT.height - 18.0), (72.0, 8.0))
    }

    fn serve(&mut self) {
        if self.is_over() {
            *self = Self::new();
        }
        self.velocity.get_or_insert(Vec2::from_angle(-1.2) * SPEED);
    }

    fn step(&mut self, window: &Window) {
        let steer = f64::from(window.is_key_down("ArrowRight")) - f64::from(window.is_key_down("ArrowLeft"));
        self.paddle = (self.paddle + steer * 420.0 * STEP.as_secs_f64()).clamp(36.0, COURT.width - 36.0);
        if window.is_key_down("Space") {
            self.serve();
        }
        let Some(mut velocity) = self.velocity else {
            self.ball = Point::new(self.paddle, self.paddle().y0 - RADIUS);
            return;
        };
        let (before, ball) = (self.ball, self.ball + velocity * STEP.as_secs_f64());
        let reach = |rect: Rect| rect.inflate(RADIUS, RADIUS);
        if let Some(index) = self.bricks.iter().position(|&(brick, _)| reach(brick).contains(ball)) {
            let brick = reach(self.bricks.remove(index).0);
            if (brick.x0..brick.x1).contains(&before.x) { velocity.y *= -1.0 } else { velocity.x *= -1.0 }
        } else if reach(self.paddle()).contains(ball) {
            velocity = Vec2::new((ball.x - self.paddle) / 30.0, -1.0).normalize() * SPEED;
        }
        if !(RADIUS..COURT.width - RADIUS).contains(&ball.x) {
            velocity.x = velocity.x.copysign(COURT.width / 2.0 - ball.x);
        }
        if ball.y < RADIUS {
            velocity.y = velocity.y.abs();
        }
        let is_lost = ball.y > COURT.height;
        self.lives -= u32::from(is_lost);
        (self.ball, self.velocity) = (ball, (!is_lost && !self.is_over()).then_some(velocity));
    }

    fn draw(&self, canvas: &mut Canvas) {
        canvas.clear(Color::from_rgb8(10, 12, 22));
        canvas.with_transform(fit(canvas.size()), |canvas| {
            let sky = [Color::from_rgb8(30, 34, 66), Color::from_rgb8(14, 17, 32)];
            canvas.fill(COURT.to_rect(), Gradient::new_linear((0.0, 0.0), (0.0, COURT.height)).with_stops(sky));
            canvas.fill_all(self.bricks.iter().map(|&(brick, color)| (brick.to_rounded_rect(3.0), color)));
            canvas.fill(self.paddle().to_rounded_rect(4.0), css::LAVENDER);
            canvas.fill(Circle::new(self.ball, RADIUS), Color::WHITE);
            canvas.fill_text(Text::new(10 * (50 - self.bricks.len()), 18.0).bold(), (12.0, 28.0), Color::WHITE);
            canvas.fill_all(
                (0..self.lives).map(|life| (Circle::new((462.0 - 16.0 * f64::from(life), 22.0), RADIUS), css::PINK)),
            );
            let advice = match self.velocity {
                Some(_) => "",
                None if self.bricks.is_empty() => "You won. Click to play again",
                None if self.is_over() => "Game over. Click to play again",
                None => "Click or press Space to serve",
            };
            canvas.fill_text(Text::new(advice, 18.0).centered(), (COURT.width / 2.0, 220.0), css::LIGHT_GRAY);
        });
    }
}
