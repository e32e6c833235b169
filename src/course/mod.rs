//! Lessons in their order: those that are built in, or a folder of the user's.

mod lesson;

use std::path::Path;

use include_dir::{Dir, include_dir};
pub use lesson::{Lesson, Variant};

use crate::document::{self, Document};
use crate::error::Error;
use crate::page::Runtime;
use crate::{language, text_file};
use lesson::Home;

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/lessons");

#[derive(Default)]
pub struct Course {
    pub lessons: Vec<Lesson>,
    /// What is wrong with the lessons that were left out.
    pub problems: Vec<Error>,
}

/// The lesson that is in the editor.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub index: usize,
    pub lesson: &'a Lesson,
    pub variant: Variant,
}

impl Course {
    pub fn built_in() -> Self {
        let mut files: Vec<_> =
            BUILT_IN.dirs().flat_map(Dir::files).filter(|it| document::can_run(it.path())).collect();
        files.sort_by_key(|file| file.path().file_name());
        let language = language::system_tag();
        files.iter().filter_map(|it| Lesson::parse(it.path(), Home::Binary, it.contents_utf8()?, &language)).collect()
    }

    pub fn in_folder(folder: &Path) -> Result<Self, Error> {
        let entries = folder.canonicalize().and_then(std::fs::read_dir);
        let entries = entries.map_err(|cause| Error::Read { path: folder.into(), cause })?;
        let mut paths: Vec<_> =
            entries.flatten().map(|it| it.path()).filter(|it| document::can_run(it) && it.is_file()).collect();
        // Lesson 10 comes after lesson 9.
        paths.sort_by_cached_key(|path| (lesson::number_and_id(path).0, path.clone()));
        let language = language::system_tag();
        let read = |path: &Path| match text_file::read(path) {
            Ok(text) => Lesson::parse(path, Home::Disk, &text, &language),
            Err(error) => Some(Err(error)),
        };
        Ok(paths.iter().filter_map(|path| read(path)).collect())
    }

    /// A lesson on disk brings the others in its folder.
    pub fn around(document: &Document) -> Option<Self> {
        let folder = document.path()?.parent().filter(|_| lesson::is_lesson(document.buffer.text()))?;
        Self::in_folder(folder).ok()
    }

    /// The lesson that a folder begins with.
    pub fn first_in(folder: &Path) -> Result<Document, Error> {
        let Self { lessons, problems } = Self::in_folder(folder)?;
        match lessons.first() {
            Some(lesson) => lesson.document(Variant::AsWritten),
            None => Err(problems.into_iter().next().unwrap_or_else(|| Error::NoLessons(folder.into()))),
        }
    }

    /// `name` is a lesson's id, with `.fixed` after it for that variant.
    pub fn document_named(&self, name: &str) -> Result<Document, Error> {
        let lowered = name.to_lowercase();
        let (id, variant) =
            lowered.strip_suffix(".fixed").map_or((&*lowered, Variant::AsWritten), |id| (id, Variant::Fixed));
        let lesson = self.lessons.iter().find(|it| it.id == id && (variant == Variant::AsWritten || it.has_fix()));
        lesson.ok_or_else(|| Error::UnknownLesson(name.into()))?.document(variant)
    }

    /// A lesson's own, or Node for CommonJS. Other documents leave it to the user.
    pub fn runtime_for(&self, document: &Document) -> Option<Runtime> {
        let is_common_js = || document.name().to_lowercase().ends_with(".cjs").then_some(Runtime::Node);
        self.place_of(document).map(|place| place.lesson.profile).or_else(is_common_js)
    }

    pub fn place_of(&self, document: &Document) -> Option<Place<'_>> {
        let (mut lessons, name) = (self.lessons.iter().enumerate(), document.name());
        lessons.find_map(|(index, lesson)| {
            Some(Place { index, lesson, variant: lesson.variant_in(document.path(), &name)? })
        })
    }
}

impl FromIterator<Result<Lesson, Error>> for Course {
    fn from_iter<I: IntoIterator<Item = Result<Lesson, Error>>>(parsed: I) -> Self {
        let mut course = Self::default();
        for outcome in parsed {
            match outcome {
                Ok(lesson) => course.lessons.push(lesson),
                Err(problem) => course.problems.push(problem),
            }
        }
        course
    }
}
