//! The program in the window: its text, its current run, and where in that run the user is.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Instant;

use super::playback::Playback;
use super::runs::{Run, Runs};
use crate::canvas::Viewport;
use crate::course::{Course, Place};
use crate::document::{self, Desk, Document, Manuscript, Notice, Store};
use crate::error::Error;
use crate::export::Recording;
use crate::inspector::{Conditions, Side, Staging};
use crate::page::{Breakpoints, InputScript, Pace, Page, Recipe, Runtime, Settings, Source, Speed};
use crate::trace::Grain;

pub type Compile = fn(Manuscript, Runtime) -> Result<Recipe, Error>;

/// A page can only be a browser's, whatever was run before it.
fn compile_fittingly(compile: Compile, manuscript: Manuscript, runtime: Runtime) -> Result<Recipe, Error> {
    compile(manuscript.clone(), runtime).or_else(|_| compile(manuscript, Runtime::Browser))
}

/// What there is to run.
pub enum Subject {
    /// A Rust demo.
    Built(Recipe),
    /// Text, which the window lets the user change, and perhaps another program to run beside it.
    Written {
        document: Box<Document>,
        compile: Compile,
        runtime: Runtime,
        /// The one that the user asked for, if any.
        profile: Option<Runtime>,
        pinned: Option<Recipe>,
    },
    Recorded(Box<Recording>, Compile),
}

impl Subject {
    pub fn name(&self) -> String {
        match self {
            Self::Built(recipe) => recipe.source.file.to_string(),
            Self::Written { document, .. } => document.name(),
            Self::Recorded(recording, _) => recording.source.file.to_string(),
        }
    }

    pub fn staging(&self) -> Staging {
        if matches!(self, Self::Written { pinned: Some(_), .. }) { Staging::TwoPages } else { Staging::OnePage }
    }

    /// For a run that nobody edits.
    pub fn start(self, settings: Settings, notify: impl Fn() + Send + Sync + 'static) -> Result<Run, Error> {
        match self {
            Self::Built(recipe) => Run::start(&recipe, settings, notify),
            Self::Written { document, compile, runtime, .. } => {
                Run::start(&compile(document.manuscript(), runtime)?, settings, notify)
            }
            Self::Recorded(recording, _) => Ok(Run::recorded(*recording, settings)),
        }
    }
}

pub struct Session {
    pub runs: Runs,
    pub playback: Playback,
    /// A Rust demo has none.
    pub desk: Option<Desk>,
    pub recipe: Recipe,
    pub course: Course,
    /// For the documents that leave it to the user.
    pub profile: Runtime,
    /// For one page and for two, so that pages start at the size that they will have.
    pub viewports: Option<[Viewport; 2]>,
    /// What runs beside it.
    pub pinned: Option<Recipe>,
    compile: Option<Compile>,
    conditions: Conditions,
    settings: Settings,
    notify: Arc<dyn Fn() + Send + Sync>,
}

impl Session {
    /// `rate` is the refresh rate, if the user has fixed one.
    pub fn start(
        subject: Subject,
        settings: Settings,
        rate: Option<f64>,
        notify: Arc<dyn Fn() + Send + Sync>,
    ) -> Result<Self, Error> {
        let profile = if let Subject::Written { profile, .. } = subject { profile } else { None };
        let desk_with = |document, compile: Compile, runtime| {
            let (asked_for, desk) = (Document::name(&document), Desk::new(Store::of_user(), document));
            let manuscript = desk.document.saved_manuscript();
            // A draft may have taken its place.
            let recipe = match *manuscript.name == asked_for {
                true => compile(manuscript, runtime),
                false => {
                    let runtime =
                        profile.or_else(|| Course::built_in().runtime_for(&desk.document)).unwrap_or_default();
                    compile_fittingly(compile, manuscript, runtime)
                }
            };
            recipe.map(|recipe| (recipe, Some(desk), Some(compile)))
        };
        let ((recipe, desk, compile), pinned, recording) = match subject {
            Subject::Built(recipe) => ((recipe, None, None), None, None),
            Subject::Written { document, compile, runtime, pinned, .. } => {
                (desk_with(*document, compile, runtime)?, pinned, None)
            }
            Subject::Recorded(it, compile) => {
                (desk_with(Document::untitled(), compile, Runtime::Browser)?, None, Some(it))
            }
        };
        let runs = Runs::start(&recipe, pinned.as_ref(), &settings, &notify)?;
        let (playback, conditions) = (Playback::default(), Conditions::new(rate, settings.knobs));
        let course = if desk.is_some() { Course::built_in() } else { Course::default() };
        let mut session = Self {
            runs,
            playback,
            desk,
            recipe,
            course,
            profile: profile.unwrap_or_default(),
            viewports: None,
            pinned,
            compile,
            conditions,
            settings,
            notify,
        };
        session.follow_course();
        session.hide_unused_page();
        recording.map_or(Ok(()), |recording| session.take_up_recording(*recording))?;
        Ok(session)
    }

    /// The one that the panels show.
    pub fn page(&self) -> &Page {
        &self.runs.inspected().page
    }

    pub fn name(&self) -> String {
        self.desk.as_ref().map_or(self.recipe.source.file.to_string(), |desk| desk.document.name())
    }

    pub fn place_in_course(&self) -> Option<Place<'_>> {
        self.course.place_of(&self.desk.as_ref()?.document)
    }

    /// If the document is a lesson on disk, its folder becomes the course.
    pub fn follow_course(&mut self) {
        let Some(desk) = &mut self.desk else { return };
        let Some(course) = Course::around(&desk.document) else { return };
        let problems: Vec<_> = course.problems.iter().take(3).map(Error::to_string).collect();
        if desk.notice.is_none() && !problems.is_empty() {
            desk.notice = Some(Notice::Message(problems.join("\n")));
        }
        self.course = course;
    }

    /// For a document that has just been opened.
    pub fn choose_runtime(&mut self) {
        let own = self.desk.as_ref().and_then(|desk| self.course.runtime_for(&desk.document));
        self.recipe.runtime = own.unwrap_or(self.profile);
    }

    /// A lesson that only prints gives the console its page's room.
    fn hide_unused_page(&mut self) {
        let Source { file, text } = &self.runs.own.source;
        let only_prints = document::is_script(file) && text.as_ref().is_some_and(|text| !text.contains("document"));
        self.runs.hides_page = only_prints && self.place_in_course().is_some();
    }

    pub fn allows_network(&self) -> bool {
        self.settings.network.load(Ordering::Relaxed)
    }

    pub fn toggle_network(&self) {
        self.settings.network.fetch_not(Ordering::Relaxed);
    }

    /// Returns whether the network was allowed.
    pub fn revoke_network_permission(&self) -> bool {
        self.settings.network.swap(false, Ordering::Relaxed)
    }

    pub fn speed(&self) -> Speed {
        self.settings.wishes.speed
    }

    pub fn set_speed(&mut self, speed: Speed) {
        self.settings.wishes.speed = speed;
        self.runs.pages().for_each(|page| page.set_speed(speed));
    }

    pub fn conditions(&self) -> Conditions {
        self.conditions
    }

    /// The rate and the visibility are for the window to carry out.
    pub fn set_conditions(&mut self, conditions: Conditions) {
        let before = std::mem::replace(&mut self.conditions, conditions);
        self.settings.knobs = conditions.knobs;
        for page in self.runs.pages() {
            page.set_knobs(conditions.knobs);
            if conditions.repeated_long_task() != before.repeated_long_task() {
                page.inject_long_tasks(conditions.repeated_long_task());
            }
        }
    }

    pub fn set_breakpoints(&mut self, breakpoints: Breakpoints) {
        if self.settings.wishes.breakpoints != breakpoints {
            self.settings.wishes.breakpoints.clone_from(&breakpoints);
            self.page().set_breakpoints(breakpoints);
        }
    }

    pub fn set_viewport(&mut self, viewport: Viewport) {
        if std::mem::replace(&mut self.settings.viewport, viewport) != viewport {
            self.runs.pages().for_each(|page| page.set_viewport(viewport));
        }
    }

    pub fn set_hz(&mut self, hz: f64) {
        self.settings.hz = hz;
    }

    pub fn inspect(&mut self, side: Side) {
        self.set_breakpoints(Breakpoints::default());
        (self.runs.inspected, self.playback) = (side, Playback::default());
    }

    pub fn unpin(&mut self) {
        self.inspect(Side::Own);
        (self.pinned, self.runs.pinned) = (None, None);
    }

    pub fn pin(&mut self, document: &Document) -> Result<(), Error> {
        let manuscript = document.manuscript();
        self.pinned = self.compile.map(|compile| compile(manuscript, self.recipe.runtime)).transpose()?;
        Ok(())
    }

    /// Moves a replay on. Returns when its next step is due.
    pub fn advance(&mut self, now: Instant) -> Option<Instant> {
        let (page, wishes) = (&self.runs.inspected().page, &self.settings.wishes);
        let next_step = self.playback.advance(page, wishes.speed, &wishes.breakpoints, now);
        self.runs.keep_level();
        next_step
    }

    /// Makes the text in the editor the program to run next. A recovered draft may be what hung or
    /// crashed the last run, so it waits until the user asks for it.
    pub fn compile(&mut self, is_asked_for: bool) -> Result<(), Error> {
        let Some((desk, compile)) = self.desk.as_mut().zip(self.compile) else { return Ok(()) };
        if is_asked_for {
            desk.read_file_again();
            desk.notice.take_if(|notice| *notice == Notice::Recovered);
        }
        let manuscript = if is_asked_for { desk.document.manuscript() } else { desk.document.saved_manuscript() };
        // The recording of a Rust demo brings text that only cargo can run.
        if !document::can_run(Path::new(&*manuscript.name)) {
            return Err(Error::UnknownKindOfFile(manuscript.name.to_string().into()));
        }
        self.recipe = compile_fittingly(compile, manuscript.clone(), self.recipe.runtime)?;
        // Two profiles are compared on one text.
        let twin = self
            .pinned
            .take_if(|pinned| pinned.runtime != self.recipe.runtime)
            .and_then(|_| compile(manuscript, self.recipe.runtime.other()).ok());
        self.pinned = self.pinned.take().or(twin);
        Ok(())
    }

    /// The text in the editor, under a profile.
    pub fn compile_for(&self, runtime: Runtime) -> Result<Recipe, Error> {
        let written = self.desk.as_ref().zip(self.compile);
        written.map_or_else(|| Ok(self.recipe.clone()), |(desk, compile)| compile(desk.document.manuscript(), runtime))
    }

    /// `input` takes the place of any that the command line gave. On failure the old run goes on.
    pub fn run(&mut self, is_paused: bool, breakpoints: Breakpoints, input: Option<InputScript>) -> Result<(), Error> {
        self.settings.wishes.pace = if is_paused { Pace::Stepping(Grain::Task) } else { Pace::Running };
        self.settings.wishes.breakpoints = breakpoints;
        self.viewports.inspect(|viewports| self.settings.viewport = viewports[usize::from(self.pinned.is_some())]);
        let settings =
            Settings { input: input.unwrap_or_else(|| self.settings.input.clone()), ..self.settings.clone() };
        self.runs = Runs::start(&self.recipe, self.pinned.as_ref(), &settings, &self.notify)?;
        self.runs.pages().for_each(|page| page.inject_long_tasks(self.conditions.repeated_long_task()));
        self.playback = Playback::default();
        self.hide_unused_page();
        Ok(())
    }

    pub fn take_up_recording(&mut self, recording: Recording) -> Result<(), Error> {
        let Source { file, text } = &recording.source;
        let document = Document::new(file, text.as_deref().unwrap_or(""));
        self.desk.as_mut().map_or(Ok(()), |desk| desk.take_up(document))?;
        self.unpin();
        self.runs.own = Run::recorded(recording, self.settings.clone());
        self.recipe.runtime = self.runs.own.runtime;
        self.hide_unused_page();
        Ok(())
    }

    /// The input script was written for the first program.
    pub fn forget_input_script(&mut self) {
        self.settings.input = Default::default();
    }

    pub fn has_open(&self, path: &Path) -> bool {
        let open = self.desk.as_ref().and_then(|desk| desk.document.path()?.canonicalize().ok());
        open.is_some() && open == path.canonicalize().ok()
    }
}
