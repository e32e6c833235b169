//! The program's text: editing it, its file, and keeping what is unsaved. There is no user interface here.

mod buffer;
mod desk;
mod disk;
mod editing;
mod file_format;
mod line_map;
mod store;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs::Encoding;

pub use buffer::{Buffer, Revision, Selection};
pub use desk::{Desk, Notice};
pub use editing::{Direction, Unit};
pub use line_map::LineMap;
pub use store::{DraftId, Look, Shade, Store};

use crate::error::Error;
use file_format::FileFormat;
use store::Draft;

/// Those of the files that can be run.
pub const EXTENSIONS: [&str; 5] = ["html", "htm", "js", "mjs", "cjs"];

/// Whether it names JavaScript with no page of its own.
pub fn is_script(name: &str) -> bool {
    can_run(Path::new(name)) && name.to_lowercase().ends_with("js")
}

pub fn can_run(path: &Path) -> bool {
    path.extension().is_some_and(|it| EXTENSIONS.iter().any(|known| it.eq_ignore_ascii_case(known)))
}

/// A program's text as it is to be run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Manuscript {
    /// Its extension says what kind of program it is.
    pub name: Arc<str>,
    pub text: Arc<str>,
    /// The only folder that it may read, with its links resolved.
    pub folder: Option<PathBuf>,
    /// That of its file, which a page's scripts and style sheets inherit.
    pub encoding: &'static Encoding,
}

pub struct Document {
    pub buffer: Buffer,
    path: Option<PathBuf>,
    name: String,
    /// The text as it is on disk, or as it was given.
    saved: Arc<str>,
    /// What `saved` was before a change on disk that the user has yet to answer.
    base: Option<Arc<str>>,
    format: FileFormat,
    folder: Option<PathBuf>,
    stands_in: bool,
}

impl Document {
    /// Text that has no file.
    pub fn new(name: &str, text: &str) -> Self {
        Self {
            buffer: Buffer::new(text),
            path: None,
            name: name.into(),
            saved: text.into(),
            base: None,
            format: FileFormat::default(),
            folder: None,
            stands_in: false,
        }
    }

    pub fn untitled() -> Self {
        Self::new("untitled.js", "").standing_in()
    }

    /// Lets text that has no file read a folder.
    pub fn reading(self, folder: Option<&Path>) -> Self {
        Self { folder: folder.map(Path::to_owned), ..self }
    }

    /// The user did not ask for it, so any unsaved text that has no file takes its place.
    pub fn standing_in(self) -> Self {
        Self { stands_in: true, ..self }
    }

    pub fn open(path: &Path) -> Result<Self, Error> {
        let (text, format) = disk::read(path)?;
        if !can_run(path) {
            return Err(Error::UnknownKindOfFile(path.into()));
        }
        let mut document = Self { format, ..Self::new("", &text) };
        document.move_to(path);
        Ok(document)
    }

    fn move_to(&mut self, path: &Path) {
        let name = path.file_name().unwrap_or_default();
        let folder = std::path::absolute(path).ok().and_then(|path| path.parent()?.canonicalize().ok());
        self.path = Some(folder.map_or_else(|| path.into(), |folder| folder.join(name)));
        self.name = name.to_string_lossy().into();
    }

    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    pub fn name(&self) -> String {
        self.name_for(self.buffer.text())
    }

    /// With no file to go by, text that begins with a tag is a page and any other is a script.
    fn name_for(&self, text: &str) -> String {
        match (&self.path, text.trim_start().starts_with('<')) {
            (Some(_), _) => self.name.clone(),
            (None, is_page) if is_page == (can_run(Path::new(&self.name)) && !is_script(&self.name)) => {
                self.name.clone()
            }
            (None, true) => "untitled.html".into(),
            (None, false) => "untitled.js".into(),
        }
    }

    pub fn is_edited(&self) -> bool {
        *self.buffer.text() != *self.saved
    }

    /// As it is in the editor.
    pub fn manuscript(&self) -> Manuscript {
        self.manuscript_of(self.buffer.text().into())
    }

    pub fn saved_manuscript(&self) -> Manuscript {
        self.manuscript_of(self.saved.clone())
    }

    fn manuscript_of(&self, text: Arc<str>) -> Manuscript {
        let folder = self.path().and_then(Path::parent).or(self.folder.as_deref()).map(Path::to_owned);
        let name = self.name_for(&text);
        let encoding = self.format.get_encoding(Path::new(&name), &text);
        Manuscript { name: name.into(), text, folder, encoding }
    }

    fn draft(&self) -> Option<Draft> {
        // JSON cannot hold every path, and the text matters more.
        let path = self.path.clone().filter(|path| path.to_str().is_some());
        let (name, base, text) =
            (self.name.clone(), self.base.as_ref().unwrap_or(&self.saved).to_string(), self.buffer.text().into());
        self.is_edited().then_some(Draft { name, path, base, text })
    }
}
