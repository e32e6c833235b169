//! The app under Xvfb, driven with xdotool. Points are in a window of 1280 by 800.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use crate::support::{Folder, finish, loopscope};

const PATIENCE: Duration = Duration::from_secs(30);
pub const ON_PAGE: (u32, u32) = (640, 300);

pub const RED: [u8; 3] = [255, 0, 0];
pub const GREEN: [u8; 3] = [0, 128, 0];
pub const INPUT: [u8; 3] = [0x4d, 0xb2, 0xff];

pub struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

pub fn start_display(scale: u32) -> (Process, String) {
    let mut command = Command::new("Xvfb");
    command
        .args(["-displayfd", "1", "-noreset", "-screen", "0", &format!("{}x{}x24", 1440 * scale, 900 * scale)])
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let mut server = Process(command.spawn().expect("these tests need Xvfb, which scripts/test installs"));
    let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    (server, format!(":{number}"))
}

pub struct Desktop {
    pub window: String,
    pub folder: Folder,
    app: Option<(Process, Receiver<String>)>,
    _server: Process,
    display: String,
    scale: u32,
    /// As the system would give it, from the next start on.
    pub language: &'static str,
}

impl Desktop {
    pub fn open(page: &str, scale: u32) -> Self {
        let ((server, display), folder) = (start_display(scale), Folder::with(&[("page.html", page)]));
        let mut desktop =
            Self { app: None, _server: server, display, window: String::new(), folder, scale, language: "en_US" };
        desktop.restart(&["page.html"]);
        desktop
    }

    /// Kills the app, as a crash would, and starts it again.
    pub fn restart(&mut self, arguments: &[&str]) {
        self.app = None;
        let mut command = loopscope();
        command.args(arguments).current_dir(self.folder.path("")).env("XDG_STATE_HOME", self.folder.path(".state"));
        command.env("DISPLAY", &self.display).env("WINIT_X11_SCALE_FACTOR", self.scale.to_string());
        command.env("LANGUAGE", self.language);
        // With no session bus and no programs to call on, there is no file dialog.
        command
            .env_remove("WAYLAND_DISPLAY")
            .env("DBUS_SESSION_BUS_ADDRESS", "unix:path=/nowhere")
            .env("PATH", "/nowhere");
        let mut app = Process(command.stdout(Stdio::piped()).spawn().unwrap());
        let (output, (sender, lines)) = (BufReader::new(app.0.stdout.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        self.window = self
            .xdotool(&format!("search --sync --all --onlyvisible --pid {} --name loopscope", app.0.id()))
            .trim()
            .into();
        self.app = Some((app, lines));
        self.xdotool(&format!("mousemove 1400 880 windowmove {0} 0 0 windowfocus --sync {0}", self.window));
    }

    /// Each line of `text` is typed, with Enter between them.
    pub fn type_text(&self, text: &str) {
        for (index, line) in text.split('\n').enumerate() {
            (index > 0).then(|| self.xdotool("key Return"));
            finish(Command::new("xdotool").args(["type", "--", line]).env("DISPLAY", &self.display));
        }
    }

    pub fn xdotool(&self, arguments: &str) -> String {
        finish(Command::new("timeout").args(["30", "xdotool"]).args(arguments.split(' ')).env("DISPLAY", &self.display))
            .out
    }

    pub fn click(&self, (x, y): (u32, u32)) {
        self.xdotool(&format!("mousemove {x} {y} sleep 0.1 click 1"));
    }

    #[track_caller]
    pub fn expect_lines(&self, expected: &[&str]) {
        let lines: Vec<_> = expected.iter().map_while(|_| self.app.as_ref()?.1.recv_timeout(PATIENCE).ok()).collect();
        assert_eq!(lines, expected);
    }

    /// The app's resident memory.
    pub fn megabytes(&self) -> usize {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.app.as_ref().unwrap().0.0.id())).unwrap();
        status.split("VmRSS:").nth(1).unwrap().split_whitespace().next().unwrap().parse::<usize>().unwrap() >> 10
    }

    pub fn screen(&self) -> image::RgbImage {
        let file = self.folder.path("screen.png");
        finish(Command::new("import").args(["-window", "root"]).arg(&file).env("DISPLAY", &self.display));
        image::open(&file).unwrap().to_rgb8()
    }

    #[track_caller]
    pub fn expect_pixel(&self, at: (u32, u32), color: [u8; 3]) {
        eventually(color, || self.screen()[at].0);
    }
}

#[track_caller]
pub fn eventually<T: PartialEq + std::fmt::Debug>(expected: T, look: impl Fn() -> T) {
    let began = Instant::now();
    while look() != expected {
        assert!(began.elapsed() < PATIENCE, "found {:?}, not {expected:?}", look());
        std::thread::sleep(Duration::from_millis(20));
    }
}
