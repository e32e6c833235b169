//! The session with its panels: it runs them, and carries out what the user asks for. It knows no
//! window or GPU.

mod exporting;
mod teaching;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::session::Session;
use super::writers::Writers;
use crate::course::Course;
use crate::document::{Desk, Direction, Document, Notice};
use crate::error::Error;
use crate::explain::{Noun, words};
use crate::export::{Recording, is_recording};
use crate::inspector::{
    Command, Export, FileCommand, FileRequest, Inspector, OtherRun, Pacing, PanelCommand, Purpose, Side, View,
};
use crate::language::{t, tr};
use crate::page::{InputScript, PastPicture};
use crate::trace::{FrameNumber, Snapshot, StepNumber};

/// What the window has to do after a command.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Errand {
    /// A new run has begun.
    Restarted,
    AskForFile(FileRequest),
    Photograph(PathBuf),
    Film(PathBuf),
}

pub struct Workbench {
    pub session: Session,
    pub inspector: Inspector,
    pub context: egui::Context,
    pub writers: Writers,
    /// While rewound, each side's picture to show in place of the latest. Before the first frame there is none.
    pub past_pictures: Option<[Option<PastPicture>; 2]>,
    /// Whether the clicker has taken this lesson back to its first step.
    has_rewound: bool,
    /// What each recording that is being written includes, in words.
    recording_descriptions: HashMap<PathBuf, String>,
}

impl Workbench {
    pub fn new(session: Session, writers: Writers) -> Self {
        let context = egui::Context::default();
        let mut workbench = Self {
            session,
            inspector: Inspector::new(&context),
            context,
            writers,
            past_pictures: None,
            has_rewound: false,
            recording_descriptions: HashMap::new(),
        };
        workbench.begin_lesson();
        workbench
    }

    /// One pass of the panels. `stages` are where the pictures are, in the order of [`Side::ALL`].
    pub fn show(
        &mut self,
        input: egui::RawInput,
        pacing: Pacing,
        stages: &[egui::Rect],
    ) -> (egui::FullOutput, Vec<Command>) {
        let (allows_network, speed, conditions) =
            (self.session.allows_network(), self.session.speed(), self.session.conditions());
        let Session { runs, playback, desk, course, .. } = &mut self.session;
        let (run, page) = (runs.inspected(), &runs.inspected().page);
        let (snapshot, mut playhead) = playback.moment(page, speed);
        let moment = |it: &Snapshot| (it.frames.recent.back().map_or(FrameNumber(0), |frame| frame.number), it.now);
        self.past_pictures = playhead.is_in_the_past.then(|| {
            let own = page.picture_at(moment(&snapshot));
            let other =
                runs.other().and_then(|it| it.page.picture_at(moment(&it.page.trace().snapshot_by(snapshot.now)?.0)));
            playhead.thumbnail = own.as_ref().filter(|it| it.is_thumbnail).map(|it| it.moment.0);
            if runs.inspected == Side::Own { [own, other] } else { [other, own] }
        });
        let mut view = View {
            trace: page.trace(),
            present: page.now(),
            snapshot,
            ending: page.ending().filter(|_| !playhead.is_in_the_past),
            is_alive: page.ending().is_none(),
            playhead,
            pacing,
            conditions,
            stages,
            source: &run.source,
            side: runs.inspected,
            runtime: run.runtime,
            staging: runs.staging(),
            other: runs.other().map(|it| OtherRun { names: it.names(), present: it.page.now(), runtime: it.runtime }),
            picture_at: &|moment| page.picture_at(moment),
            allows_network,
            course,
            place: desk.as_ref().and_then(|desk| course.place_of(&desk.document)),
        };
        let mut commands = Vec::new();
        self.inspector.dress(&self.context);
        let output =
            self.context.run_ui(input, |ui| commands.extend(self.inspector.show(ui, &mut view, desk.as_mut())));
        let breakpoints =
            self.inspector.breakpoints(desk.as_ref().filter(|_| runs.inspected == Side::Own), &run.source);
        self.session.set_breakpoints(breakpoints);
        (output, commands)
    }

    pub fn obey(&mut self, command: Command) -> Option<Errand> {
        let session = &mut self.session;
        let (page, playback) = (&session.runs.inspected().page, &mut session.playback);
        match command {
            Command::Run | Command::RunPaused => return self.run(true, command == Command::RunPaused, None),
            Command::RunWithSameInput => {
                let input = page.input_log();
                let presses: Vec<_> =
                    input.events.iter().filter(|input| input.action.is_press() == Some(true)).collect();
                let first = presses.first().map(|first| tr!(", from {} on", words::moment(first.arrived)));
                self.inspector.say(tr!(
                    "Replaying {}{}.",
                    words::counted(presses.len() as u64, Noun::Interaction),
                    first.unwrap_or_default()
                ));
                let input = InputScript::replaying(input);
                return self.run(true, false, Some(input));
            }
            Command::Lesson(command) => return self.obey_lesson_command(command),
            Command::File(command) => return self.obey_file_command(command),
            Command::Choose(purpose) => return self.request(purpose).map(Errand::AskForFile),
            Command::Use(purpose, path) => return self.use_file(purpose, path),
            Command::Panel(command) => self.inspector.obey(
                command,
                &self.context,
                session.desk.as_mut().filter(|_| session.runs.inspected == Side::Own),
            ),
            Command::Stop => {
                *playback = Default::default();
                session.runs.pages_mut().for_each(|page| page.stop());
            }
            Command::TogglePause => playback.toggle_pause(page, Instant::now()),
            Command::Step(direction, grain) => playback.step(page, direction, grain),
            Command::Jump(Direction::Back) => playback.seek(page, page.trace().steps().start),
            Command::Jump(Direction::Forward) => playback.seek(page, StepNumber(u64::MAX)),
            Command::Seek(step) => playback.seek(page, step),
            Command::SeekTime(time) => playback.seek_time(page, time),
            Command::GoLive => {
                playback.go_live(page);
                self.inspector.obey(PanelCommand::FollowPresent, &self.context, None);
            }
            Command::Slower => session.set_speed(session.speed().slower()),
            Command::Faster => session.set_speed(session.speed().faster()),
            Command::SetSpeed(speed) => session.set_speed(speed),
            Command::ToggleNetwork => session.toggle_network(),
            Command::SetConditions(conditions) => session.set_conditions(conditions),
            Command::InjectLongTask => {
                session.runs.pages().for_each(|page| page.inject_long_task(session.conditions().long_task));
            }
            Command::TogglePin if session.pinned.is_some() => {
                session.unpin();
                self.inspector.begin_run();
            }
            Command::TogglePin => {
                let outcome = session.compile(true);
                session.pinned = outcome.is_ok().then(|| session.recipe.clone());
                return self.report(outcome).then(|| self.run(true, false, None))?;
            }
            Command::SwitchRuntime | Command::CompareRuntimes => {
                let other = session.desk.as_ref().map(|_| session.compile_for(session.recipe.runtime.other()))?;
                let outcome = other.map(|other| match command {
                    Command::SwitchRuntime => {
                        (session.profile, session.recipe, session.pinned) = (other.runtime, other, None)
                    }
                    _ => session.pinned = Some(other),
                });
                return self.report(outcome).then(|| self.run(true, false, None))?;
            }
            Command::InspectOther if session.pinned.is_some() => {
                session.inspect(session.runs.inspected.other());
                self.inspector.begin_run();
            }
            Command::InspectOther => {}
        }
        None
    }

    /// `is_asked_for` runs the text in the editor, and not the saved text.
    pub fn run(&mut self, is_asked_for: bool, is_paused: bool, input: Option<InputScript>) -> Option<Errand> {
        let session = &mut self.session;
        let outcome = session.compile(is_asked_for).and_then(|()| {
            self.inspector.begin_run();
            let breakpoints = self.inspector.breakpoints(session.desk.as_ref(), &session.recipe.source);
            session.run(is_paused, breakpoints, input)
        });
        self.report(outcome).then_some(Errand::Restarted)
    }

    /// A Rust demo can only export.
    fn request(&self, purpose: Purpose) -> Option<FileRequest> {
        let (desk, name) = (self.session.desk.as_ref(), PathBuf::from(self.session.name()));
        let name = match purpose {
            Purpose::Export(export) => name.with_extension(export.extension()),
            Purpose::Open | Purpose::Save | Purpose::Compare => desk.map(|_| name)?,
        };
        let folder = desk.map_or_else(|| std::env::current_dir().unwrap_or_default(), Desk::folder);
        Some(FileRequest { purpose, folder, name: name.file_name()?.to_string_lossy().into() })
    }

    fn use_file(&mut self, purpose: Purpose, path: PathBuf) -> Option<Errand> {
        match purpose {
            Purpose::Open if is_recording(&path) => return self.open_recording(&path),
            Purpose::Open if path.is_dir() => {
                return self.take_up(|desk| desk.take_up(Course::first_in(&path)?));
            }
            Purpose::Open if self.session.has_open(&path) => return self.run(true, false, None),
            Purpose::Open => return self.take_up(|desk| desk.take_up(Document::open(&path)?)),
            Purpose::Save => {
                let outcome = self.session.desk.as_mut()?.save_as(&path);
                self.report(outcome);
            }
            Purpose::Compare => {
                let document = if is_recording(&path) { Err(Error::ComparedRecording) } else { Document::open(&path) };
                let outcome = document.and_then(|document| self.session.pin(&document));
                if outcome.is_ok() {
                    self.revoke_network_permission();
                }
                return self.report(outcome).then(|| self.run(true, false, None))?;
            }
            Purpose::Export(_) if let Err(error) = self.session.page().file_guard().check_export(&path) => {
                self.report(Err(error));
            }
            Purpose::Export(Export::Picture) => return Some(Errand::Photograph(path)),
            Purpose::Export(Export::Film) => return Some(Errand::Film(path)),
            Purpose::Export(Export::Recording) => self.save_recording(path),
            Purpose::Export(Export::Trace) => self.export_trace(path),
        }
        None
    }

    fn obey_file_command(&mut self, command: FileCommand) -> Option<Errand> {
        let desk = self.session.desk.as_mut()?;
        match command {
            FileCommand::OpenDraft(id) => return self.take_up(|desk| desk.take_up_draft(&id)),

            FileCommand::New => return self.take_up(|desk| desk.take_up(Document::untitled())),
            FileCommand::Save if desk.document.path().is_none() => return self.obey(Command::Choose(Purpose::Save)),
            FileCommand::Save => {
                let outcome = desk.save();
                self.inspector.repeat_notice();
                self.report(outcome);
            }
            FileCommand::Revert => {
                let outcome = desk.revert();
                return self.report(outcome).then(|| self.run(false, false, None))?;
            }
            FileCommand::DismissNotice => desk.dismiss_notice(),
        }
        None
    }

    fn take_up(&mut self, take_up: impl FnOnce(&mut Desk) -> Result<(), Error>) -> Option<Errand> {
        let outcome = take_up(self.session.desk.as_mut()?);
        self.begin_document(outcome)?;
        self.run_document()
    }

    fn open_recording(&mut self, path: &Path) -> Option<Errand> {
        self.session.desk.as_ref()?;
        let outcome = Recording::open(path).and_then(|recording| self.session.take_up_recording(recording));
        self.begin_document(outcome)?;
        self.session.recipe.runtime = self.session.runs.own.runtime;
        self.inspector.begin_run();
        Some(Errand::Restarted)
    }

    fn begin_document(&mut self, outcome: Result<(), Error>) -> Option<()> {
        let desk = self.report(outcome).then_some(self.session.desk.as_ref()).flatten()?;
        self.inspector.begin_document(&self.context, desk);
        self.revoke_network_permission();
        self.session.forget_input_script();
        self.session.follow_course();
        self.session.choose_runtime();
        Some(())
    }

    /// The permission covers only the files that were open when it was given.
    fn revoke_network_permission(&mut self) {
        if self.session.revoke_network_permission() {
            self.inspector.say(t("The network is off for this file. Ctrl+Shift+N allows it.").into());
        }
    }

    /// Returns whether it went well.
    pub fn report(&mut self, outcome: Result<(), Error>) -> bool {
        let Err(error) = outcome else { return true };
        self.inspector.repeat_notice();
        match &mut self.session.desk {
            Some(desk) if desk.notice != Some(Notice::ChangedOnDisk) => desk.report(Err(error)),
            _ => self.inspector.say(error.to_string()),
        }
        false
    }
}

#[cfg(all(test, feature = "web"))]
mod tests;
