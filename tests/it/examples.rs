//! Each example, with no window.

#![expect(dead_code, reason = "the examples' `main` functions")]

#[path = "../../examples/bricks.rs"]
mod bricks;
#[path = "../../examples/heavy_job.rs"]
mod heavy_job;
#[path = "../../examples/jank.rs"]
mod jank;
#[path = "../../examples/orbit.rs"]
mod orbit;
#[path = "../../examples/order.rs"]
mod order;
#[path = "../../examples/particles.rs"]
mod particles;
#[path = "../../examples/shader_toy.rs"]
mod shader_toy;

use loopscope::Run;
use loopscope::prelude::*;
use loopscope::trace::Culprit;

fn run(demo: fn(&'static Window), millis: u64, input: &str) -> Run {
    Headless::new().size(480, 340).time_limit(Duration::from_millis(millis)).input(input).run(demo).unwrap()
}

fn colours(run: &Run) -> usize {
    run.pixels().unwrap().pixels().collect::<std::collections::HashSet<_>>().len()
}

#[test]
fn the_planets_go_round_the_sun() {
    let [early, late] = [100, 600].map(|millis| run(orbit::demo, millis, "").pixels().unwrap());
    assert!(early != late && early[(240, 170)].0 == [255, 215, 0, 255]);
    assert!(include_str!("../../examples/orbit.rs").lines().count() < 30);
}

#[test]
fn work_runs_in_the_reverse_of_the_order_in_which_it_was_queued() {
    let second_words: Vec<_> = run(order::demo, 1000, "click Queue them all")
        .console()
        .iter()
        .map(|line| line.split(' ').nth(1).unwrap().to_owned())
        .collect();
    assert_eq!(second_words, ["listener,", "microtask", "frame", "urgent", "zero", "background", "idle"]);
}

#[test]
fn the_slider_causes_jank_that_is_traced_to_the_frame_callback() {
    assert_eq!(run(jank::demo, 500, "click Work, ms=15").figures().dropped, 0);
    let run = run(jank::demo, 500, "click Work, ms=40");
    let diagnosis = run.figures().worst[0].diagnosis;
    assert_eq!((diagnosis.culprit, diagnosis.share.took.as_millis()), (Culprit::SlowFrameCallback, 40));
    let line = run.trace().site(diagnosis.site).position.unwrap().line as usize;
    assert!(include_str!("../../examples/jank.rs").lines().nth(line - 1).unwrap().contains("every_frame"));
}

#[test]
fn the_heavy_job_gives_one_picture_in_all_four_ways() {
    let runs = ["Blocking", "Chunked", "Idle", "Background"]
        .map(|way| run(heavy_job::demo, 300, &format!("click {way}\nmove 400,300")));
    assert!(
        colours(&runs[0]) > 100
            && runs.iter().all(|run| run.console().len() == 1 && run.pixels().unwrap() == runs[0].pixels().unwrap())
    );
}

#[test]
fn the_particles_follow_the_pointer() {
    let brightness_of_right_half = |input| {
        let pixels = run(particles::demo, 1200, input).pixels().unwrap();
        pixels.enumerate_pixels().filter(|&(x, ..)| x > 280).map(|(.., pixel)| u64::from(pixel[1])).sum::<u64>()
    };
    assert!(brightness_of_right_half("move 400,200") > 2 * brightness_of_right_half("move 80,200"));
}

#[test]
fn the_game_breaks_the_same_bricks_at_any_refresh_rate() {
    let wall = |hz, input| {
        let run =
            Headless::new().size(480, 340).hz(hz).time_limit(Duration::from_secs(3)).input(input).run(bricks::demo);
        loopscope::image::imageops::crop_imm(&run.unwrap().pixels().unwrap(), 0, 0, 480, 150).to_image()
    };
    assert!(wall(30.0, "click canvas") == wall(144.0, "click canvas") && wall(30.0, "click canvas") != wall(30.0, ""));
}

#[test]
fn the_shader_answers_its_slider() {
    let [usual, turned] = ["", "click Hue=0.1"].map(|input| run(shader_toy::demo, 200, input));
    assert!(colours(&usual) > 1000 && usual.pixels().unwrap()[(400, 300)] != turned.pixels().unwrap()[(400, 300)]);
}
