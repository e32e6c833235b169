//! Times the panels: beside an animation, and with over a million slices in the timeline at every zoom.

use std::time::{Duration, Instant};

use egui::{Event, pos2};
use loopscope::trace::Profile;

const FRAME: Duration = Duration::from_micros(16_667);

fn print_row(name: &str, times: Vec<[Duration; 2]>) {
    let percentile = |percent: usize, of: fn(&[Duration; 2]) -> Duration| {
        let mut sorted: Vec<_> = times.iter().map(of).collect();
        sorted.sort();
        sorted[(sorted.len() - 1) * percent / 100].as_secs_f64() * 1e3
    };
    let (panels, whole) =
        ([50, 95].map(|it| percentile(it, |it| it[0])), [50, 95].map(|it| percentile(it, |it| it[0] + it[1])));
    println!("{name:28}{:>8.2}{:>8.2}{:>10.2}{:>8.2}", panels[0], panels[1], whole[0], whole[1]);
}

fn beside(page: &str) {
    let mut rehearsal = loopscope::rehearse(&[page]).unwrap();
    let frames = (0..480).map(|_| {
        let (began, times) = (Instant::now(), rehearsal.draw(Vec::new()));
        std::thread::sleep(FRAME.saturating_sub(began.elapsed()));
        times
    });
    // By then the timeline is full.
    print_row(page.rsplit('/').next().unwrap(), frames.skip(200).collect());
}

fn at_every_zoom() {
    let mut rehearsal =
        loopscope::rehearse(&["benches/many-slices.js", "--clock", "virtual", "--history", "1024"]).unwrap();
    while !rehearsal.has_ended() {
        std::thread::sleep(FRAME);
    }
    let mut profile = Profile::default();
    profile.update(rehearsal.trace());
    let length = profile.span.end - profile.span.start;
    println!("{} slices in {length:.0?}; taking them in took {:.0?}", profile.slices(), rehearsal.draw(Vec::new())[0]);
    rehearsal.draw(vec![Event::PointerMoved(pos2(700.0, 700.0))]);
    rehearsal.draw(vec![Event::Zoom(1e-6)]);
    for power in 0..8 {
        // Each frame differs from the last, as it does while the user zooms.
        let frames =
            (0..60).map(|frame| rehearsal.draw(vec![Event::Zoom(if frame % 2 == 0 { 1.02 } else { 1.0 / 1.02 })]));
        print_row(&format!("{:.0?} in view", length / 10_u32.pow(power)), frames.collect());
        rehearsal.draw(vec![Event::Zoom(10.0)]);
    }
}

fn main() {
    println!(
        "{:28}{:>16}{:>18}\n{:28}{:>8}{:>8}{:>10}{:>8}",
        "", "panels, ms", "with driver, ms", "", "p50", "p95", "p50", "p95"
    );
    beside("examples/pages/jank.html");
    beside("examples/pages/slow-click.html");
    at_every_zoom();
}
