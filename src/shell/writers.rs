//! Files that are being written on threads of their own, so that the window does not wait.

use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use crate::atomic_file;
use crate::error::Error;

type Report = dyn Fn(Result<PathBuf, Error>) + Send + Sync;

pub struct Writers {
    threads: Vec<JoinHandle<()>>,
    report: Arc<Report>,
}

impl Writers {
    /// `report` is told how each went.
    pub fn new(report: impl Fn(Result<PathBuf, Error>) + Send + Sync + 'static) -> Self {
        Self { threads: Vec::new(), report: Arc::new(report) }
    }

    pub fn write(&mut self, path: PathBuf, fill: impl FnOnce(&mut File) -> io::Result<()> + Send + 'static) {
        let report = self.report.clone();
        self.threads.retain(|thread| !thread.is_finished());
        self.threads.push(thread::spawn(move || report(atomic_file::write_with(&path, fill).map(|()| path))));
    }
}

impl Drop for Writers {
    fn drop(&mut self) {
        self.threads.drain(..).for_each(|thread| drop(thread.join()));
    }
}
