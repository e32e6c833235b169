//! The system's file dialogs. They are awaited on a thread of their own, so nothing stops meanwhile.

use std::pin::Pin;
use std::time::{Duration, Instant};

use winit::window::Window;

use crate::error::Error;
use crate::inspector::{Command, FileRequest};

/// Where the system has no file dialog, rfd answers as for Cancel, but sooner than a person could.
const FASTEST_CANCEL: Duration = Duration::from_millis(300);

pub enum Answer {
    Chose(Command),
    Refused(Error),
    Cancelled,
    NoDialog(FileRequest),
}

pub fn ask(request: FileRequest, parent: &Window, answered: impl FnOnce(Answer) + Send + 'static) {
    let dialog = rfd::AsyncFileDialog::new().add_filter(request.purpose.title(), &request.purpose.extensions());
    let dialog = dialog.set_directory(&request.folder).set_parent(parent);
    let choice: Pin<Box<dyn Future<Output = _> + Send>> = match request.purpose.writes() {
        true => Box::pin(dialog.set_file_name(&request.name).save_file()),
        false => Box::pin(dialog.pick_file()),
    };
    let asked = Instant::now();
    std::thread::spawn(move || {
        answered(match pollster::block_on(choice) {
            Some(file) => match request.completed(file.path()) {
                // The user has agreed to replace only the file that they named.
                path if path != file.path() && path.exists() => Answer::Refused(Error::Exists(path)),
                path => Answer::Chose(Command::Use(request.purpose, path)),
            },
            None if asked.elapsed() < FASTEST_CANCEL => Answer::NoDialog(request),
            None => Answer::Cancelled,
        });
    });
}
