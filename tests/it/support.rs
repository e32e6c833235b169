//! Runs the binary on files in a folder of the test's own.

use std::io::{Cursor, Read, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

pub const RECORDING: &str = "tests/recordings/version-1.loopscope";

pub struct Run {
    pub code: i32,
    pub out: String,
    pub err: String,
}

pub fn loopscope() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_loopscope"));
    command.env("XDG_STATE_HOME", env!("CARGO_TARGET_TMPDIR")).env("LANGUAGE", "en_US");
    // Mesa complains on standard error if this is not set.
    command.env("XDG_RUNTIME_DIR", env!("CARGO_TARGET_TMPDIR"));
    command
}

pub fn finish_with_input(command: &mut Command, input: &str) -> Run {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, input).unwrap();
    finish(command.stdin(file.reopen().unwrap()))
}

pub fn finish(command: &mut Command) -> Run {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    let run = Run {
        code: output.status.code().expect("killed by a signal"),
        out: text(output.stdout),
        err: text(output.stderr),
    };
    assert!(!run.err.contains("panicked"), "{}", run.err);
    run
}

pub fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text.as_bytes()));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: &[u8]) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
    }

    pub fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_slice(&std::fs::read(self.path(name)).unwrap()).unwrap()
    }

    /// `loopscope run`, in this folder, on the virtual clock unless the arguments name one.
    pub fn run(&self, arguments: &[&str]) -> Run {
        let clock: &[&str] = if arguments.contains(&"--clock") { &[] } else { &["--clock", "virtual"] };
        finish(loopscope().current_dir(self.0.path()).arg("run").args(arguments).args(clock))
    }
}

/// Runs one file by itself.
pub fn run(name: &str, text: &str, options: &[&str]) -> Run {
    Folder::with(&[(name, text)]).run(&[&[name], options].concat())
}

/// The recording, with one part of it changed.
pub fn with_part(name: &str, change: impl FnOnce(String) -> String) -> Vec<u8> {
    let mut archive = zip::ZipArchive::new(std::fs::File::open(in_project(RECORDING)).unwrap()).unwrap();
    let (mut copy, mut text) = (zip::ZipWriter::new(Cursor::new(Vec::new())), String::new());
    archive.by_name(name).unwrap().read_to_string(&mut text).unwrap();
    copy.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
    copy.write_all(change(text).as_bytes()).unwrap();
    // The part that was changed is there already.
    (0..archive.len()).for_each(|index| _ = copy.raw_copy_file(archive.by_index(index).unwrap()));
    copy.finish().unwrap().into_inner()
}
