//! What can go wrong outside a page. Each is one sentence that says what to do.

use std::path::PathBuf;
use std::{fmt, io};

use crate::language::{t, tr};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    Read { path: PathBuf, cause: io::Error },
    Write { path: PathBuf, cause: io::Error },
    TooLarge { path: PathBuf, megabytes: u64 },
    UnknownKindOfFile(PathBuf),
    PageInNode(String),
    ComparedRecording,
    MalformedBytes { path: PathBuf, line: usize, encoding: &'static str },
    UnencodableCharacter { path: PathBuf, line: usize, character: char, encoding: &'static str },
    OutputIsInput(PathBuf),
    DuplicateOutput(PathBuf),
    Exists(PathBuf),
    Damaged { path: PathBuf, cause: serde_json::Error },
    DamagedRecording { path: PathBuf, cause: io::Error },
    Deleted(PathBuf),
    FromANewerVersion(PathBuf),
    MalformedLesson { path: PathBuf, line: usize, cause: String },
    NoLessons(PathBuf),
    UnknownLesson(String),
    InputScript(String),
    NoDisplay,
    MissingLibrary,
    NoGraphicsDriver,
    NoAdapterForShader,
    ScreenshotPanic { path: PathBuf, message: String },
    NoThread(io::Error),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&match self {
            Self::Read { path, cause } => {
                tr!("Cannot read {}: {}; check the name and the folder.", path.display(), plain(cause))
            }
            Self::Write { path, cause } => {
                tr!("Cannot write {}: {}; choose another place.", path.display(), plain(cause))
            }
            Self::TooLarge { path, megabytes } => {
                tr!("Cannot open {}: it is larger than the limit of {megabytes} MB.", path.display(), megabytes)
            }
            Self::UnknownKindOfFile(path) => tr!(
                "Cannot run {}: give a file that ends in .html, .js or .mjs, or a .loopscope recording.",
                path.display()
            ),
            Self::PageInNode(name) => {
                tr!("Node cannot run {name}, because it is a page; use the browser profile, or give a script.", name)
            }
            Self::MalformedBytes { path, line, encoding } => tr!(
                "Cannot save {}: line {line} has bytes that are not {encoding}, which would be lost; undo the edit to \
                 that line, or replace each U+FFFD in it.",
                path.display(),
                line,
                encoding
            ),
            Self::UnencodableCharacter { path, line, character, encoding } => tr!(
                "Cannot save {}: line {line} has {}, which {encoding} cannot encode; remove it, or declare \
                 <meta charset=utf-8>.",
                path.display(),
                format!("U+{:04X}", u32::from(*character)),
                line,
                encoding
            ),
            Self::OutputIsInput(path) => {
                tr!("Cannot write {}: the run reads that file; choose another name.", path.display())
            }
            Self::DuplicateOutput(path) => {
                tr!("Cannot write {}: another output is the same file; choose another name.", path.display())
            }
            Self::Exists(path) => tr!("{} exists already; choose it by that name to replace it.", path.display()),
            Self::Damaged { path, cause } => tr!(
                "{} is damaged ({cause}); it is kept beside the others, with the ending .damaged.",
                path.display(),
                cause
            ),
            Self::DamagedRecording { path, cause } => {
                tr!("Cannot open {}: it is damaged, or is not a recording ({}).", path.display(), plain(cause))
            }
            Self::Deleted(path) => {
                tr!("{} has been deleted. Its text is still here, and Save writes it again.", path.display())
            }
            Self::FromANewerVersion(path) => {
                tr!("{} is from a newer loopscope and is left as it is; upgrade to use it.", path.display())
            }
            Self::MalformedLesson { path, line, cause } => {
                tr!("{}:{line}: this lesson is left out: {cause}.", path.display(), line, cause)
            }
            Self::NoLessons(path) => tr!(
                "{} has no lessons: a lesson has a comment whose first line is `/* lesson` or `<!-- lesson`.",
                path.display()
            ),
            Self::UnknownLesson(name) => format!("There is no lesson {name}: `loopscope lessons` lists them."),
            Self::InputScript(problem) => problem.clone(),
            Self::ComparedRecording => t("a recording cannot be compared, since both sides have to run.").into(),
            Self::NoDisplay => {
                "No display was found: start a desktop session, or use `run` to do without a window.".into()
            }
            Self::MissingLibrary => {
                "A library that the window needs is missing: install libxkbcommon-x11-0, libxcursor1 \
                 and libxi6, or use `run` to do without a window."
                    .into()
            }
            Self::NoGraphicsDriver => {
                "No graphics driver can draw this window: install a Vulkan or OpenGL driver such as \
                 mesa-vulkan-drivers, or use `run` to do without a window."
                    .into()
            }
            Self::NoAdapterForShader => {
                "No graphics adapter can run this shader: install a Vulkan or OpenGL driver such as \
                 mesa-vulkan-drivers."
                    .into()
            }
            Self::ScreenshotPanic { path, message } => {
                format!("Cannot write {}: the rasterizer panicked: {message}", path.display())
            }
            Self::NoThread(cause) => {
                tr!("The system would not start a thread: {}; close some programs and try again.", plain(cause))
            }
        })
    }
}

/// The system's own words, without the number.
fn plain(cause: &io::Error) -> String {
    let text = cause.to_string();
    text.split(" (os error").next().unwrap_or(&text).to_lowercase()
}
