//! Saves real runs, and checks what the archives hold.

use std::collections::BTreeMap;
use std::sync::mpsc;
use std::time::Duration;

use serde_json::Value;

use super::*;
use crate::document::Document;
use crate::page::{Action, Audience, Button, ClockKind, InputScript, Key, Runtime, Settings};
use crate::shell::Options;
use crate::time::Refresh;
use crate::web;

const TIMEOUT: Duration = Duration::from_secs(120);
const PASSWORD: &str = "Zq7#wxjv";
const LOGIN_FORM: &str = "<body style='margin: 0; background: red'><input id=user><input id=secret type=password>
    <button id=button>Button</button><p id=output></p><canvas id=canvas></canvas>";

struct TestRun {
    page: Page,
    source: Source,
    notifications: mpsc::Receiver<()>,
}

impl TestRun {
    /// Runs with a raster thread and no time limit, as in the window.
    fn start(html: &str, input: InputScript) -> Self {
        let mut settings = create_settings(input);
        settings.audience = Audience::Window;
        Self::start_with(html, settings)
    }

    fn start_with(html: &str, settings: Settings) -> Self {
        let recipe = web::recipe(Document::new("page.html", html).manuscript(), Runtime::Browser).unwrap();
        let source = recipe.source.clone();
        let (sender, notifications) = mpsc::channel();
        let page = Page::start(recipe, settings, move || _ = sender.send(())).unwrap();
        Self { page, source, notifications }
    }

    fn run_headless(html: &str, input: InputScript) -> Self {
        let run = Self::start_with(html, create_settings(input));
        run.wait_until(|run| run.page.ending().is_some());
        run
    }

    fn wait_until(&self, condition: impl Fn(&Self) -> bool) {
        let start_time = std::time::Instant::now();
        while !condition(self) {
            assert!(start_time.elapsed() < TIMEOUT, "timed out with the console {:?}", self.read_console());
            self.page.take_picture(Refresh::default());
            self.notifications.recv_timeout(Duration::from_millis(5)).ok();
        }
    }

    fn wait_for_line(&self, expected: &str) {
        self.wait_until(|run| run.read_console().iter().any(|line| line == expected));
    }

    fn read_console(&self) -> Vec<String> {
        self.page.trace().with_console(|console| console.lines().iter().map(|line| line.text.to_string()).collect())
    }

    fn save_recording(&self) -> tempfile::NamedTempFile {
        save_page(&self.page, &self.source)
    }
}

fn create_settings(input: InputScript) -> Settings {
    let options = Options { clock: ClockKind::Virtual, ..Options::default() };
    let viewport = Viewport { width: 400, height: 200, scale: 1.0 };
    Settings { input, viewport, prints: false, ..options.settings().unwrap() }
}

fn parse_input(text: &str) -> InputScript {
    InputScript::parse("input", text).unwrap()
}

fn save_page(page: &Page, source: &Source) -> tempfile::NamedTempFile {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    RecordingWriter::new(page, source).write(file.as_file_mut()).unwrap();
    file
}

fn read_parts(path: &Path) -> BTreeMap<String, Vec<u8>> {
    let mut archive = ZipArchive::new(File::open(path).unwrap()).unwrap();
    let mut parts = BTreeMap::new();
    for index in 0..archive.len() {
        let mut part = archive.by_index(index).unwrap();
        let mut bytes = Vec::new();
        part.read_to_end(&mut bytes).unwrap();
        parts.insert(part.name().unwrap().to_string(), bytes);
    }
    parts
}

fn read_pressed_keys(path: &Path) -> String {
    let events = Recording::open(path).unwrap().input.events;
    let mut keys_down = Vec::new();
    let mut pressed_keys = String::new();
    for input in &events {
        match &input.action {
            Action::KeyDown(key) => {
                assert!(key.key != "*" || key.code.is_empty(), "{key:?}");
                pressed_keys += &key.key;
                keys_down.push(&key.key);
            }
            Action::KeyUp(key) => assert!(keys_down.contains(&&key.key), "{key:?} was released but not pressed"),
            _ => {}
        }
    }
    pressed_keys
}

/// Fails if any JSON string in the archive is a character of `PASSWORD`, or contains three in a row.
#[track_caller]
fn assert_no_password(path: &Path) {
    for (name, bytes) in read_parts(path).into_iter().filter(|(name, _)| name.ends_with(".json")) {
        let json = String::from_utf8(bytes).unwrap();
        for start in 0..PASSWORD.len() - 2 {
            assert!(!json.contains(&PASSWORD[start..start + 3]), "{name} has characters {start} to {}", start + 2);
        }
        // `x` is a coordinate's key.
        for character in PASSWORD.chars().filter(|&character| character != 'x') {
            assert!(!json.contains(&format!("\"{character}\"")), "{name} has the key {character}");
        }
    }
}

/// Fails unless `actual` has all of `expected`. It may have more fields.
fn assert_contains(actual: &Value, expected: &Value, path: &str) {
    match (actual, expected) {
        (Value::Object(_), Value::Object(fields)) => {
            for (name, field) in fields.iter().filter(|(name, _)| *name != "version") {
                assert_contains(&actual[name], field, &format!("{path}.{name}"));
            }
        }
        (Value::Array(actual), Value::Array(expected)) => {
            assert_eq!(actual.len(), expected.len(), "{path}");
            for (index, (actual, expected)) in actual.iter().zip(expected).enumerate() {
                assert_contains(actual, expected, &format!("{path}[{index}]"));
            }
        }
        _ => assert_eq!(actual, expected, "{path}"),
    }
}

#[test]
fn version_1_recordings_lose_nothing_when_opened_and_saved_again() {
    for name in ["browser", "late-frames", "real-clock", "microtask-flood", "node", "demo"] {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/version-1/{name}.loopscope"));
        let Recording { source, ended, input, pictures, trace } = Recording::open(&path).unwrap();
        let page = Page::recorded(trace, pictures, input, ended, create_settings(InputScript::default()));
        let saved_parts = read_parts(save_page(&page, &source).path());
        for (part_name, expected) in read_parts(&path) {
            let actual = &saved_parts[&part_name];
            if part_name.ends_with(".json") {
                let [actual, expected] = [actual, &expected].map(|bytes| serde_json::from_slice(bytes).unwrap());
                assert_contains(&actual, &expected, &format!("{name}: {part_name}"));
            } else {
                assert!(*actual == expected, "{name}: {part_name}");
            }
        }
    }
}

#[test]
fn a_replay_has_every_click_and_key_of_a_run_with_over_40_000_events() {
    let html = "<script>let [clickCount, keyCount] = [0, 0];
        onclick = () => clickCount++;
        onkeyup = (event) => event.key === 'Enter' ? console.log(clickCount, keyCount) : keyCount++;</script>";
    let input = "click 5,5\ntype abcdefghi\n".repeat(2100) + "key Enter";
    let run = TestRun::run_headless(html, parse_input(&input));
    assert_eq!(run.read_console(), ["2100 18900"]);
    let saved_input = Recording::open(run.save_recording().path()).unwrap().input;
    assert!(saved_input.events.len() > 44_000);
    for input_log in [run.page.input_log(), saved_input] {
        assert_eq!(TestRun::run_headless(html, InputScript::replaying(input_log)).read_console(), ["2100 18900"]);
    }
}

#[test]
fn a_replay_repeats_the_viewport_changes_between_its_clicks() {
    let html = "<script>onresize = onclick = (event) => console.log(event.type, innerWidth, devicePixelRatio);
        requestAnimationFrame(() => console.log('ready'));</script>";
    let mut settings = create_settings(InputScript::default());
    settings.audience = Audience::Window;
    settings.clock = ClockKind::Real;
    let run = TestRun::start_with(html, settings);
    let click = |expected_line| {
        run.page.send_input(Action::PointerDown((5.0, 5.0).into(), Button::Primary), Default::default());
        run.page.send_input(Action::PointerUp((5.0, 5.0).into(), Button::Primary), Default::default());
        run.wait_for_line(expected_line);
    };
    run.wait_for_line("ready");
    click("click 400 1");
    run.page.set_viewport(Viewport { width: 600, height: 400, scale: 2.0 });
    run.wait_for_line("resize 300 2");
    click("click 300 2");

    let input = InputScript::replaying(Recording::open(run.save_recording().path()).unwrap().input);
    let viewport = Viewport { width: 50, height: 50, scale: 1.0 };
    for (has_fixed_viewport, expected) in [(false, ["click 400 1", "click 300 2"]), (true, ["click 50 1"; 2])] {
        let replay =
            TestRun::start_with(html, Settings { viewport, has_fixed_viewport, ..create_settings(input.clone()) });
        replay.wait_until(|run| run.page.ending().is_some());
        let clicks: Vec<_> = replay.read_console().into_iter().filter(|line| line.starts_with("click")).collect();
        assert_eq!(clicks, expected);
    }
}

#[test]
fn a_password_is_left_out_however_its_field_got_the_focus() {
    let log_everything = "onkeydown = onkeyup = (event) => { console.log(event.key); performance.mark(event.key); };
        secret.oninput = () => setTimeout(() => performance.mark(`value ${secret.value}`), 3000);
        button.onclick = () => console.log(JSON.stringify({ password: secret.value }));";
    let cases = [
        ("", "click #secret", "ada"),
        ("", "key Tab", "adaTab"),
        ("user.oninput = () => user.value.length === 3 && secret.focus();", "", "ada"),
        ("user.onkeydown = () => { user.value.length === 3 && secret.focus() };", "", "ada"),
        ("secret.type = 'text';", "click #secret", "ada"),
    ];
    for (script, focus_action, expected_prefix) in cases {
        let html = format!("{LOGIN_FORM}<script>{log_everything} {script}</script>");
        let input = format!("click #user\ntype ada\n{focus_action}\ntype {PASSWORD}\nwait 2000\nclick #button");
        let run = TestRun::run_headless(&html, parse_input(&input));
        let expected_line = format!("{{\"password\":\"{PASSWORD}\"}}");
        assert_eq!(run.read_console().last(), Some(&expected_line), "{script}");

        let replay = TestRun::run_headless(&html, InputScript::replaying(run.page.input_log()));
        assert_eq!(replay.read_console().last(), Some(&expected_line), "{script}");
        let replay_without_field = TestRun::run_headless("<p>", InputScript::replaying(run.page.input_log()));
        for run in [run, replay, replay_without_field] {
            let recording = run.save_recording();
            assert_eq!(read_pressed_keys(recording.path()), format!("{expected_prefix}********"), "{script}");
            assert_no_password(recording.path());
        }
    }
}

#[test]
fn a_password_is_left_out_if_its_field_is_masked_only_afterwards() {
    let html = format!("{LOGIN_FORM}<script>button.onclick = () => user.type = 'password';</script>");
    let run = TestRun::run_headless(&html, parse_input(&format!("click #user\ntype {PASSWORD}\nclick #button")));
    assert_eq!(read_pressed_keys(run.save_recording().path()), "********");
}

#[test]
fn a_password_is_left_out_while_the_page_is_blocked() {
    let html = format!("{LOGIN_FORM}<script>secret.focus(); console.log('blocked'); for (;;);</script>");
    let run = TestRun::start(&html, InputScript::default());
    run.wait_for_line("blocked");
    for character in PASSWORD.chars() {
        let key = Key::new(character.into(), format!("Key{character}"), false);
        run.page.send_input(Action::KeyDown(key.clone()), Default::default());
        run.page.send_input(Action::KeyUp(key), Default::default());
    }
    let recording = run.save_recording();
    assert_eq!(read_pressed_keys(recording.path()), "********");
    assert_no_password(recording.path());
}

#[test]
fn pictures_that_show_a_password_are_left_out() {
    // The background is blue exactly while the password is displayed.
    let cases = [
        ("secret.type = 'text'", "secret.type = 'password'", true),
        ("output.textContent = `You typed ${secret.value}`", "output.textContent = ''", true),
        ("user.value = secret.value", "user.value = ''", true),
        ("canvas.getContext('2d').fillText(secret.value, 5, 20)", "", false),
    ];
    for (show, hide, expects_last_picture) in cases {
        let html = format!(
            "{LOGIN_FORM}<script>button.onclick = () => {{
                {show};
                document.body.style.background = 'blue';
                setTimeout(() => {{
                    {hide};
                    document.body.style.background = 'lime';
                }}, 2000);
            }};</script>"
        );
        let run = TestRun::start(&html, parse_input(&format!("click #secret\ntype {PASSWORD}\nclick #button")));
        let collect_backgrounds = |pictures: Vec<PastPicture>| {
            let read_last_pixel = |picture: &PastPicture| {
                let pixels = picture.picture().flatten();
                pixels.data_as_u8_slice().as_chunks::<4>().0.last().copied().unwrap()
            };
            let mut backgrounds: Vec<_> = pictures.iter().map(read_last_pixel).collect();
            backgrounds.dedup();
            backgrounds
        };
        let [red, blue, lime] = [[255, 0, 0, 255], [0, 0, 255, 255], [0, 255, 0, 255]];
        run.wait_until(|run| collect_backgrounds(run.page.pictures()).ends_with(&[red, blue, lime]));
        let saved_backgrounds = collect_backgrounds(Recording::open(run.save_recording().path()).unwrap().pictures);
        assert_eq!(saved_backgrounds, if expects_last_picture { vec![red, lime] } else { vec![red] }, "{show}");
    }
}

#[test]
fn the_writer_lists_the_source_files_that_it_includes() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/version-1/browser.loopscope");
    let Recording { source, ended, input, pictures, trace } = Recording::open(&path).unwrap();
    let page = Page::recorded(trace, pictures, input, ended, create_settings(InputScript::default()));
    let writer = RecordingWriter::new(&page, &source);
    assert_eq!(writer.source_files().join(" "), "browser.html helpers.js worker.js");
    assert!(!writer.has_redacted_keys());
}
