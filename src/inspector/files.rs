//! What a file can be chosen for.

use std::path::{Path, PathBuf};

use crate::document;
use crate::export::RECORDING_EXTENSION;
use crate::language::t;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Export {
    Recording,
    Trace,
    /// Of the window.
    Picture,
    Film,
}

impl Export {
    pub const ALL: [Self; 4] = [Self::Recording, Self::Trace, Self::Picture, Self::Film];

    pub fn extension(self) -> &'static str {
        match self {
            Self::Recording => RECORDING_EXTENSION,
            Self::Trace => "json",
            Self::Picture => "png",
            Self::Film => "gif",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Open,
    Save,
    Compare,
    Export(Export),
}

impl Purpose {
    pub fn title(self) -> &'static str {
        match self {
            Self::Open => t("Open"),
            Self::Save => t("Save as"),
            Self::Compare => t("Compare with a file"),
            Self::Export(Export::Recording) => t("Save a recording"),
            Self::Export(Export::Trace) => t("Export a trace for Perfetto"),
            Self::Export(Export::Picture) => t("Export the window as PNG"),
            Self::Export(Export::Film) => t("Export the timeline's span as GIF"),
        }
    }

    pub fn extensions(self) -> Vec<&'static str> {
        match self {
            Self::Open => [&document::EXTENSIONS[..], &[RECORDING_EXTENSION]].concat(),
            Self::Save | Self::Compare => document::EXTENSIONS.into(),
            Self::Export(export) => vec![export.extension()],
        }
    }

    pub fn writes(self) -> bool {
        matches!(self, Self::Save | Self::Export(_))
    }

    pub fn accepts(self, path: &Path) -> bool {
        path.extension().is_some_and(|it| self.extensions().iter().any(|known| it.eq_ignore_ascii_case(known)))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileRequest {
    pub purpose: Purpose,
    /// Where to look first.
    pub folder: PathBuf,
    /// The name to offer for a new file.
    pub name: String,
}

impl FileRequest {
    /// A file to be written gets the extension that it needs.
    pub fn completed(&self, path: &Path) -> PathBuf {
        let extension =
            Path::new(&self.name).extension().filter(|_| self.purpose.writes() && !self.purpose.accepts(path));
        extension.map_or_else(|| path.into(), |extension| path.with_added_extension(extension))
    }
}
