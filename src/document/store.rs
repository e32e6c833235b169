//! What the app keeps between runs: its settings, and drafts of unsaved text. Each is a JSON file
//! that says which version of the format it is in.

use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};
use std::{fs, io};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::disk;
use crate::atomic_file;
use crate::error::Error;

const FORMAT_VERSION: u32 = 1;
const RECENT_FILES: usize = 8;

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    contents: T,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// Latest first.
    pub recent_files: Vec<PathBuf>,
    pub look: Look,
}

/// How the user has arranged the window. The panels' sizes are shares of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Look {
    pub source: Option<f32>,
    pub queues: Option<f32>,
    pub console: Option<f32>,
    pub timeline: Option<f32>,
    /// In steps from the usual size.
    pub zoom: i8,
    pub shade: Shade,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Shade {
    #[default]
    Dark,
    Light,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Draft {
    pub name: String,
    /// The file that it is an edit of, if it has one.
    pub path: Option<PathBuf>,
    /// The text that it began from.
    pub base: String,
    pub text: String,
}

/// Names a draft's file. Each window makes its own, so two that edit one file lose nothing.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct DraftId(PathBuf);

#[derive(Clone)]
pub struct Store {
    folder: PathBuf,
}

impl Store {
    pub fn of_user() -> Self {
        let base = dirs::state_dir().or_else(dirs::data_local_dir).unwrap_or_else(std::env::temp_dir);
        Self::in_folder(base.join("loopscope"))
    }

    pub fn in_folder(folder: PathBuf) -> Self {
        Self { folder }
    }

    /// A damaged file is set aside, so that it is reported once and not overwritten.
    pub fn settings(&self) -> Result<Settings, Error> {
        let path = self.folder.join("settings.json");
        if !path.exists() {
            return Ok(Settings::default());
        }
        read(&path).inspect_err(|error| set_aside_if_damaged(&path, error))
    }

    /// Reads the settings afresh, since another window may have changed them.
    pub fn note_recent(&self, path: &Path) -> Result<Settings, Error> {
        let mut settings = self.settings()?;
        if settings.recent_files.first().is_none_or(|first| first != path) && path.to_str().is_some() {
            settings.recent_files.retain(|other| other != path);
            settings.recent_files.insert(0, path.into());
            settings.recent_files.truncate(RECENT_FILES);
            write(&self.folder.join("settings.json"), &settings)?;
        }
        Ok(settings)
    }

    /// Damage is left for [`Self::settings`] to report.
    pub fn look(&self) -> Look {
        read::<Settings>(&self.folder.join("settings.json")).unwrap_or_default().look
    }

    pub fn keep_look(&self, look: Look) -> Result<(), Error> {
        let settings = self.settings()?;
        if settings.look == look {
            Ok(())
        } else {
            write(&self.folder.join("settings.json"), &Settings { look, ..settings })
        }
    }

    pub fn new_draft_id(&self) -> DraftId {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
        DraftId(self.folder.join("drafts").join(format!("{now:020}-{}.json", std::process::id())))
    }

    /// Latest first, and then the first that could not be read.
    pub fn drafts(&self) -> (Vec<(DraftId, Draft)>, Option<Error>) {
        let files = fs::read_dir(self.folder.join("drafts")).into_iter().flatten().flatten().map(|file| file.path());
        let mut paths: Vec<_> = files.filter(|path| path.extension().is_some_and(|it| it == "json")).collect();
        paths.sort_by_cached_key(|path| std::cmp::Reverse((disk::stamp(path), path.clone())));
        let (mut drafts, mut problem) = (Vec::new(), None);
        for path in paths {
            match read(&path).inspect_err(|error| set_aside_if_damaged(&path, error)) {
                Ok(draft) => drafts.push((DraftId(path), draft)),
                Err(error) => problem = problem.or(Some(error)),
            }
        }
        (drafts, problem)
    }
}

impl DraftId {
    pub fn exists(&self) -> bool {
        self.0.exists()
    }

    /// Writes the draft, or with none removes it.
    pub fn keep(&self, draft: Option<&Draft>) -> Result<(), Error> {
        match draft {
            Some(draft) => write(&self.0, draft),
            None => match fs::remove_file(&self.0) {
                Err(cause) if self.0.exists() => Err(Error::Write { path: self.0.clone(), cause }),
                _ => Ok(()),
            },
        }
    }
}

fn read<T: DeserializeOwned>(path: &Path) -> Result<T, Error> {
    // A draft is as large as the user has made it, so the limit on files does not hold.
    let text = crate::text_file::decode(&fs::read(path).map_err(|cause| Error::Read { path: path.into(), cause })?);
    let damaged = |cause| Error::Damaged { path: path.into(), cause };
    let Versioned { version, contents } = serde_json::from_str(&text).map_err(damaged)?;
    if version > FORMAT_VERSION {
        return Err(Error::FromANewerVersion(path.into()));
    }
    serde_json::from_value(contents).map_err(damaged)
}

fn set_aside_if_damaged(path: &Path, error: &Error) {
    if matches!(error, Error::Damaged { .. }) {
        // If it stays where it is, it is only reported again.
        fs::rename(path, path.with_extension("damaged")).ok();
    }
}

fn write(path: &Path, contents: &impl Serialize) -> Result<(), Error> {
    let failed = |cause| Error::Write { path: path.into(), cause };
    let json = serde_json::to_vec_pretty(&Versioned { version: FORMAT_VERSION, contents });
    let mut folders = fs::DirBuilder::new();
    // A draft may be of a file that others cannot read.
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
    folders.recursive(true).create(path.parent().unwrap_or(path)).map_err(failed)?;
    atomic_file::write(path, &json.map_err(io::Error::other).map_err(failed)?)
}
