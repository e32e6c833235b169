//! Times rasterising the last frame of each page on the processor, on the graphics adapter, and as loopscope chooses.

use std::time::Duration;

const PAGES: [&str; 5] = [
    "examples/pages/cards.html",
    "benches/pages/dom-boxes.html",
    "benches/pages/dom-shadows.html",
    "benches/pages/dom-table.html",
    "benches/pages/dom-transforms.html",
];
const SIZES: [&str; 2] = ["800x600", "2560x1440"];
/// Long enough to connect to the adapter and to choose.
const WARM_UP: Duration = Duration::from_secs(2);
const FRAMES: usize = 21;

fn median_ms(page: &str, size: &str, raster: &str) -> f64 {
    let arguments = [page, "--size", size, "--raster", raster, "--clock", "virtual", "--for", "100ms"];
    let rehearsal = loopscope::rehearse(&arguments).unwrap();
    while !rehearsal.has_ended() {
        std::thread::sleep(Duration::from_millis(10));
    }
    let mut spent = Duration::ZERO;
    let warm = rehearsal.raster_times().skip_while(|&time| {
        spent += time;
        spent < WARM_UP
    });
    let mut times: Vec<_> = warm.take(FRAMES).collect();
    times.sort();
    times[FRAMES / 2].as_secs_f64() * 1e3
}

fn main() {
    println!("{:36}{:>10}{:>10}{:>10}{:>10}", "page", "size", "cpu, ms", "gpu, ms", "auto, ms");
    for page in PAGES {
        for size in SIZES {
            let [cpu, gpu, auto] = ["cpu", "gpu", "auto"].map(|raster| median_ms(page, size, raster));
            println!("{page:36}{size:>10}{cpu:>10.1}{gpu:>10.1}{auto:>10.1}");
        }
    }
}
