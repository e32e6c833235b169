//! The command line.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::course::{Course, Variant};
use crate::document::Document;
use crate::error::Error;
use crate::export::{Recording, is_recording};
use crate::page::{Audience, Runtime, without_controls};
use crate::shell::{self, Exit, Options, Rehearsal, Subject};
use crate::web;

const EXAMPLES: &str = "\
Examples:
  loopscope                                   Open the first lesson
  loopscope page.html                         Open a page, with its queues beside it
  loopscope slow.html --compare fast.html     Run two versions with the same input
  loopscope run order.js --explain            Print every step with its reason
  loopscope run server.js --profile node      Use Node's event loop
  loopscope run page.html --input clicks.txt --for 5s --budget dropped=0,task=50ms
                                              Fail on jank, as in CI";

/// Run JavaScript and HTML on a browser event loop, and watch its queues live
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true, disable_help_subcommand = true, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    mode: Option<Mode>,
    #[command(flatten)]
    choice: Choice,
    /// Run this file beside it, with the same input
    #[arg(long, value_name = "FILE")]
    compare: Option<PathBuf>,
    #[command(flatten)]
    options: Options,
}

#[derive(clap::Args)]
struct Choice {
    /// A .html, .js or .mjs file, a recording, or a folder of lessons
    file: Option<PathBuf>,
    /// A built-in lesson in place of FILE. ID.fixed is its fixed variant
    #[arg(long, value_name = "ID", conflicts_with = "file")]
    lesson: Option<String>,
    /// Whose event loop [default: a lesson's own, node for .cjs, or else browser]
    #[arg(long, value_enum, ignore_case = true)]
    profile: Option<Runtime>,
}

#[derive(clap::Subcommand)]
enum Mode {
    /// Run a file with no window or GPU, until no work is left
    #[command(mut_arg("file", |file| file.required_unless_present("lesson")))]
    Run {
        #[command(flatten)]
        choice: Choice,
        #[command(flatten)]
        options: Box<Options>,
    },
    /// List the lessons, one a line, id first
    Lessons {
        /// Check and list your own, in place of those that are built in
        folder: Option<PathBuf>,
    },
    /// Print the script that completes these options in a shell
    Completions {
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
}

/// The whole of the `loopscope` binary.
pub fn main() -> ExitCode {
    match Arguments::parse() {
        Arguments { mode: Some(Mode::Lessons { folder }), .. } => list_lessons(folder.as_deref()).into(),
        Arguments { mode: Some(Mode::Completions { shell }), .. } => {
            // The generator would panic at a closed pipe.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "loopscope", &mut script);
            io::stdout().write_all(&script).map_or(Exit::BadUsage, |()| Exit::Fine).into()
        }
        Arguments { mode: Some(Mode::Run { choice, mut options }), .. } => {
            options.source_files.extend(choice.file.clone());
            shell::run(choice.subject(None), Audience::Headless, &options)
        }
        Arguments { mode: None, choice, compare, mut options } => {
            options.source_files.extend(choice.file.iter().chain(&compare).cloned());
            shell::run(choice.subject(compare.as_deref()), Audience::Window, &options)
        }
    }
}

/// Starts what the `arguments` of `loopscope` would, with the panels but no window. The benchmarks use it.
pub fn rehearse(arguments: &[&str]) -> Result<Rehearsal, Box<dyn std::error::Error>> {
    let Arguments { choice, options, .. } = Arguments::try_parse_from(["loopscope"].iter().chain(arguments))?;
    let (document, course) = choice.document()?;
    Ok(Rehearsal::start(web::recipe(document.manuscript(), choice.runtime_for(&document, &course))?, &options)?)
}

fn list_lessons(folder: Option<&Path>) -> Exit {
    let course = folder.map_or_else(|| Ok(Course::built_in()), Course::in_folder);
    let Course { lessons, mut problems } = course.unwrap_or_else(|error| [Err(error)].into_iter().collect());
    problems.extend(folder.filter(|_| lessons.is_empty() && problems.is_empty()).map(|it| Error::NoLessons(it.into())));
    for lesson in lessons {
        let line = format!("{:<22} {}", lesson.id, lesson.words.title).replace('\n', " ");
        writeln!(io::stdout(), "{}", without_controls(&line)).ok();
    }
    problems.iter().for_each(|problem| shell::complain(problem));
    if problems.is_empty() { Exit::Fine } else { Exit::BadUsage }
}

impl Choice {
    /// The document, and the course that it may be a lesson of.
    fn document(&self) -> Result<(Document, Course), Error> {
        let Some(path) = &self.file else {
            let course = Course::built_in();
            let document = match &self.lesson {
                Some(name) => course.document_named(name)?,
                None if self.profile == Some(Runtime::Node) => Document::untitled(),
                None => course.lessons[0].document(Variant::AsWritten)?.standing_in(),
            };
            return Ok((document, course));
        };
        let document = if path.is_dir() { Course::first_in(path) } else { Document::open(path) }?;
        let course = Course::around(&document).unwrap_or_default();
        Ok((document, course))
    }

    fn runtime_for(&self, document: &Document, course: &Course) -> Runtime {
        self.profile.or_else(|| course.runtime_for(document)).unwrap_or_default()
    }

    fn subject(&self, beside: Option<&Path>) -> Result<Subject, Error> {
        if beside.is_some() && [self.file.as_deref(), beside].into_iter().flatten().any(is_recording) {
            return Err(Error::ComparedRecording);
        }
        if let Some(path) = self.file.as_deref().filter(|path| is_recording(path)) {
            return Ok(Subject::Recorded(Recording::open(path)?.into(), web::recipe));
        }
        let (document, course) = self.document()?;
        let is_its_own = |problem: &&Error| matches!(problem, Error::MalformedLesson { path, .. } if Some(&**path) == document.path());
        course.problems.iter().filter(is_its_own).for_each(|problem| shell::complain(problem));
        let runtime = self.runtime_for(&document, &course);
        let pinned = beside.map(|path| web::recipe(Document::open(path)?.manuscript(), runtime)).transpose()?;
        Ok(Subject::Written { document: document.into(), compile: web::recipe, runtime, profile: self.profile, pinned })
    }
}
