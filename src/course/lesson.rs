//! One lesson: a plain program, with a comment in TOML that says what it teaches.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::Spanned;

use crate::document::Document;
use crate::error::Error;
use crate::language::{primary_subtag, t};
use crate::page::Runtime;

/// How the comment opens and closes, in a script and in a page.
const BRACKETS: [(&str, &str); 2] = [("/* lesson", "*/"), ("<!-- lesson", "-->")];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Comment {
    #[serde(default)]
    profile: Runtime,
    #[serde(default)]
    predict: bool,
    fix: Option<Spanned<Fix>>,
    /// By language tag.
    words: BTreeMap<String, Words>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Fix {
    replace: String,
    with: String,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Words {
    pub title: String,
    pub question: String,
    pub explanation: String,
    #[serde(rename = "try")]
    pub exercise: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variant {
    AsWritten,
    Fixed,
}

pub enum Home {
    Binary,
    Disk,
}

pub struct Lesson {
    pub id: String,
    pub profile: Runtime,
    /// It opens by asking for the order of its output.
    pub asks_for_prediction: bool,
    pub words: Words,
    fix: Option<Fix>,
    /// Its text without the comment.
    code: String,
    path: PathBuf,
    home: Home,
}

/// Where the comment begins, and how it opens and closes. Its opening has a line to itself.
fn find_comment(text: &str) -> Option<(usize, &'static str, &'static str)> {
    let mut lines =
        text.split_inclusive('\n').scan(0, |at, line| Some((std::mem::replace(at, *at + line.len()), line)));
    lines.find_map(|(at, line)| {
        BRACKETS
            .iter()
            .find(|(open, _)| line.trim_end().eq_ignore_ascii_case(open))
            .map(|&(open, close)| (at, open, close))
    })
}

/// The two parts of a name such as `07-chains.js`.
pub fn number_and_id(path: &Path) -> (Option<u32>, String) {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let numbered = stem.split_once('-').and_then(|(number, id)| Some((Some(number.parse().ok()?), id.into())));
    numbered.unwrap_or_else(|| (None, stem.into()))
}

pub fn is_lesson(text: &str) -> bool {
    find_comment(text).is_some()
}

/// The exact language, or else another region's form of it, or else English, or else any.
fn choose<'a>(words: &'a BTreeMap<String, Words>, language: &str) -> Option<&'a Words> {
    let likeness =
        |tag: &str| (tag.eq_ignore_ascii_case(language), primary_subtag(tag) == primary_subtag(language), tag == "en");
    words.iter().max_by_key(|(tag, _)| likeness(tag)).map(|(_, words)| words)
}

impl Lesson {
    /// A file with no such comment is no lesson, and no mistake.
    pub fn parse(path: &Path, home: Home, text: &str, language: &str) -> Option<Result<Self, Error>> {
        let (begins, open, close) = find_comment(text)?;
        let inside = begins + open.len();
        let malformed = |offset: usize, cause: &str| Error::MalformedLesson {
            path: path.into(),
            line: text.bytes().take(inside + offset).filter(|&byte| byte == b'\n').count() + 1,
            cause: cause.into(),
        };
        let parse = || {
            let (table, after) =
                text[inside..].split_once(close).ok_or_else(|| malformed(0, "the comment is never closed"))?;
            let Comment { profile, predict, fix, words } = toml::from_str(table)
                .map_err(|error| malformed(error.span().map_or(0, |span| span.start), error.message()))?;
            let code = format!("{}\n", [&text[..begins], after].concat().trim());
            if let Some(fix) = fix.as_ref().filter(|fix| code.matches(&fix.get_ref().replace).count() != 1) {
                return Err(malformed(fix.span().start, "the text to replace must be in the program exactly once"));
            }
            let words =
                choose(&words, language).ok_or_else(|| malformed(0, "it has no words, as in [words.en]"))?.clone();
            let id = number_and_id(path).1;
            let fix = fix.map(Spanned::into_inner);
            Ok(Self { id, profile, asks_for_prediction: predict, words, fix, code, path: path.into(), home })
        };
        Some(parse())
    }

    /// The name of its folder, which is its part of the course.
    pub fn part(&self) -> String {
        let folder = self.path.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
        match (&self.home, &*folder) {
            (Home::Binary, "order") => t("order"),
            (Home::Binary, "frames") => t("frames"),
            (_, name) => name,
        }
        .into()
    }

    pub fn has_fix(&self) -> bool {
        self.fix.is_some()
    }

    fn file_name(&self, variant: Variant) -> String {
        let ending = if variant == Variant::Fixed { ".fixed" } else { "" };
        format!("{}{ending}.{}", self.id, self.path.extension().unwrap_or_default().display())
    }

    pub fn document(&self, variant: Variant) -> Result<Document, Error> {
        match (self.fix.as_ref().filter(|_| variant == Variant::Fixed), &self.home) {
            (None, Home::Disk) => Document::open(&self.path),
            (None, Home::Binary) => Ok(Document::new(&self.file_name(Variant::AsWritten), &self.code)),
            (Some(Fix { replace, with }), home) => {
                let folder = self.path.parent().filter(|_| matches!(home, Home::Disk));
                Ok(Document::new(&self.file_name(variant), &self.code.replace(replace, with)).reading(folder))
            }
        }
    }

    /// Which of its variants a document is, by its file or, with none, by its name.
    pub fn variant_in(&self, path: Option<&Path>, name: &str) -> Option<Variant> {
        match path {
            Some(path) => (path == self.path).then_some(Variant::AsWritten),
            None => [Variant::AsWritten, Variant::Fixed].into_iter().find(|&it| self.file_name(it) == name),
        }
    }
}
