//! Runs a page with no window and no GPU.

use std::io::{self, Write};
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::thread;
use std::time::Instant;

use super::interrupt;
use super::runs::Run;
use super::session::Subject;
use crate::error::Error;
use crate::page::{Pace, Settings};
use crate::trace::Grain;

/// Returns once it has ended.
pub fn run(subject: Subject, settings: Settings) -> Result<Run, Error> {
    let (mut run, mut answers) = (subject.start(settings, waker())?, None);
    loop {
        let page = &mut run.page;
        if interrupt::has_come() {
            page.stop();
        } else if page.pace() == Pace::Paused {
            match answers.get_or_insert_with(read_answers).try_recv() {
                Ok(line) => match pace_for(&line) {
                    Some(pace) => page.set_pace(pace),
                    None => continue,
                },
                Err(TryRecvError::Disconnected) => page.set_pace(Pace::Running),
                Err(TryRecvError::Empty) => {}
            }
        }
        match page.watch() {
            _ if page.ending().is_some() => return Ok(run),
            Some(at) => thread::park_timeout(at.saturating_duration_since(Instant::now())),
            None => thread::park(),
        }
    }
}

pub fn waker() -> impl Fn() + Send + Sync + 'static {
    let driver = thread::current();
    move || driver.unpark()
}

/// The lines of standard input, which say how to go on from each pause. It has a thread so that Ctrl+C is heard meanwhile.
fn read_answers() -> Receiver<String> {
    let ((sender, answers), wake) = (mpsc::sync_channel(1), waker());
    thread::spawn(move || {
        io::stdin().lines().map_while(Result::ok).try_for_each(|line| sender.send(line).map(|()| wake())).ok();
        drop(sender);
        wake();
    });
    answers
}

fn pace_for(line: &str) -> Option<Pace> {
    Some(match line.trim().to_lowercase().as_str() {
        "" | "l" | "line" => Pace::Stepping(Grain::Line),
        "c" | "callback" => Pace::Stepping(Grain::Callback),
        "t" | "task" => Pace::Stepping(Grain::Task),
        "f" | "frame" => Pace::Stepping(Grain::Frame),
        "r" | "resume" => Pace::Running,
        _ => {
            writeln!(io::stderr(), "Press Enter for the next step, or type callback, task, frame or resume.").ok();
            return None;
        }
    })
}
