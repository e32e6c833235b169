//! The real window against pictures in `tests/looks`. `UPDATE_LOOKS=1` takes them afresh.

use image::RgbImage;

use crate::desktop::{Desktop, eventually};
use crate::support::in_project;

/// Drivers round the edges of shapes differently.
const CHANNEL_TOLERANCE: u8 = 40;
/// Fewer than one changed letter.
const MOST_CHANGED_PIXELS: usize = 12;

fn changed_pixels(a: &RgbImage, b: &RgbImage) -> usize {
    let differs = |(a, b): &(&image::Rgb<u8>, &image::Rgb<u8>)| {
        a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > CHANNEL_TOLERANCE)
    };
    a.pixels().zip(b.pixels()).filter(differs).count()
}

fn check(shade: &str, language: &'static str) {
    let mut desktop = Desktop::open("", 1);
    let settings = format!(r#"{{ "version": 1, "look": {{ "shade": "{shade}" }} }}"#);
    desktop.folder.write(".state/loopscope/settings.json", settings.as_bytes());
    desktop.language = language;
    desktop.restart(&["--lesson", "call-stack", "--clock", "virtual"]);
    desktop.expect_lines(&["hello world", "main returns", "script ends", "hello timer"]);
    desktop.xdotool("sleep 0.5 key ctrl+F7 key --repeat 5 --delay 50 F10 sleep 1");

    let name = format!("{shade}-{language}.png");
    let (kept, found) = (in_project("tests/looks").join(&name), format!("{}/{name}", env!("CARGO_TARGET_TMPDIR")));
    let window = || image::imageops::crop_imm(&desktop.screen(), 0, 0, 1280, 800).to_image();
    if std::env::var_os("UPDATE_LOOKS").is_some() {
        window().save(&kept).unwrap();
    }
    let expected = image::open(kept).unwrap().to_rgb8();
    eventually(None, || {
        let (window, found) = (window(), found.as_str());
        let changed = Some(changed_pixels(&window, &expected)).filter(|&changed| changed > MOST_CHANGED_PIXELS);
        changed.map(|changed| (changed, found, window.save(found).is_ok()))
    });
}

#[test]
fn dark_in_english() {
    check("dark", "en_US");
}

#[test]
fn dark_in_chinese() {
    check("dark", "zh_CN");
}

#[test]
fn light_in_english() {
    check("light", "en_US");
}

#[test]
fn light_in_chinese() {
    check("light", "zh_CN");
}
