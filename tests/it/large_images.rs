//! Images and canvases that exceed the rasterizer's dimensions or the memory limit.

use image::{Rgb, RgbImage};

use crate::support::{Folder, run};

const LENGTH: u32 = 70_000;
const RED: [u8; 3] = [255, 0, 0];
const BLUE: [u8; 3] = [0, 0, 255];

/// Runs `body` beside `tall.png` and `wide.png`, which are red but for their last 10 rows or columns.
fn take_screenshot(body: &str) -> RgbImage {
    let directory = Folder::with(&[("a.html", &format!("<!doctype html><body style='margin: 0'>{body}"))]);
    let get_color = |position| Rgb(if position < LENGTH - 10 { RED } else { BLUE });
    RgbImage::from_fn(20, LENGTH, |_, y| get_color(y)).save(directory.path("tall.png")).unwrap();
    RgbImage::from_fn(LENGTH, 20, |x, _| get_color(x)).save(directory.path("wide.png")).unwrap();
    let run = directory.run(&["a.html", "--size", "100x100", "--screenshot", "a.png", "--report", "a.json"]);
    assert_eq!((run.code, &*run.err), (0, ""));
    assert!(directory.json("a.json").is_object());
    image::open(directory.path("a.png")).unwrap().to_rgb8()
}

#[test]
fn the_visible_part_of_a_large_image_is_drawn_at_full_resolution() {
    let draw_on_canvas = "<canvas id=canvas></canvas><img hidden src=tall.png
        onload='canvas.getContext(`2d`).drawImage(this, 0, 69980, 20, 20, 0, 0, 20, 20)'>";
    for body in [
        "<img src=tall.png style='display: block; max-width: 100%; margin-top: -69980px'>",
        "<div style='height: 20px; background: url(tall.png) bottom'></div>",
        "<div style='height: 50px; background: url(tall.png) 0 20px'></div>",
        draw_on_canvas,
    ] {
        let screenshot = take_screenshot(body);
        assert_eq!([9, 10, 18].map(|y| screenshot[(5, y)].0), [RED, BLUE, BLUE], "{body}");
    }
    let screenshot = take_screenshot("<img src=wide.png style='display: block; margin-left: -69980px'>");
    assert_eq!([9, 10].map(|x| screenshot[(x, 5)].0), [RED, BLUE]);
}

#[test]
fn a_large_image_can_be_scaled_down() {
    let draw_on_canvas = "<canvas id=canvas></canvas>
        <img hidden src=wide.png onload='canvas.getContext(`2d`).drawImage(this, 0, 0, 50, 50)'>";
    for body in ["<img src=tall.png width=50 height=50 style='display: block'>", draw_on_canvas] {
        let screenshot = take_screenshot(body);
        assert_eq!([25, 55].map(|position| screenshot[(position, position)].0), [RED, [255; 3]], "{body}");
    }
}

#[test]
fn canvases_count_toward_the_memory_limit_before_they_are_rasterized() {
    let script = "for (let index = 0; index < 6; index++) {
        const canvas = document.body.appendChild(document.createElement('canvas'));
        canvas.width = canvas.height = 8000;
        canvas.style.width = '100px';
        canvas.getContext('2d').fillRect(0, 0, 8000, 8000);
    }";
    let over_limit = run("a.js", script, &["--memory", "1024", "--screenshot", "a.png"]);
    assert!(over_limit.code == 3 && over_limit.err.contains("1,024 MB of memory"), "{}", over_limit.err);
    assert_eq!(run("a.js", &script.replace("8000", "2000"), &["--memory", "1024", "--screenshot", "a.png"]).code, 0);
}
