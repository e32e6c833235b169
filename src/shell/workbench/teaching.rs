//! Moving through a course: from lesson to lesson, between variants, and with a presenter's clicker.

use super::{Errand, Workbench};
use crate::course::{Course, Variant};
use crate::document::{Direction, is_script};
use crate::inspector::{Command, LessonCommand, Showing, Staging};
use crate::trace::Grain;

impl Workbench {
    pub(super) fn obey_lesson_command(&mut self, command: LessonCommand) -> Option<Errand> {
        let place = self.session.place_in_course();
        let index = place.map(|place| place.index);
        let showing =
            place.filter(|it| it.lesson.has_fix()).map(|it| Showing::of(it.variant, self.session.pinned.is_some()));
        match command {
            LessonCommand::BuiltIn => {
                self.session.course = Course::built_in();
                self.open_lesson(0, Showing::Janky)
            }
            LessonCommand::Open(index) => self.open_lesson(index, Showing::Janky),
            LessonCommand::Turn(Direction::Forward) => self.open_lesson(index.map_or(0, |it| it + 1), Showing::Janky),
            LessonCommand::Turn(Direction::Back) => self.open_lesson(index?.checked_sub(1)?, Showing::Janky),
            LessonCommand::Show(showing) => self.open_lesson(index?, showing),
            LessonCommand::NextVariant => self.open_lesson(index?, showing?.next().unwrap_or(Showing::Janky)),
            LessonCommand::Predict => self.run(true, false, None).inspect(|_| self.inspector.ask_for_prediction()),
            LessonCommand::Click(direction) => {
                let command = self.what_a_click_means(direction, showing);
                self.obey(command)
            }
        }
    }

    /// Forward, a script is rewound and stepped through, and a page goes through its variants. Then the next begins.
    fn what_a_click_means(&mut self, direction: Direction, showing: Option<Showing>) -> Command {
        let (session, turn) = (&self.session, Command::Lesson(LessonCommand::Turn(direction)));
        let is_stepped = session.runs.staging() == Staging::NoPage || is_script(&session.name());
        let (snapshot, playhead) = session.playback.moment(session.page(), session.speed());
        let (step, first) = (playhead.step, session.page().trace().steps().start);
        let is_unfinished = session.page().ending().is_none() && snapshot.has_work_left();
        self.inspector.end_prediction();
        match direction {
            _ if session.place_in_course().is_none() => Command::Step(direction, Grain::Line),
            Direction::Back if step.is_none_or(|step| step.number <= first) => turn,
            Direction::Back => Command::Step(direction, Grain::Line),
            Direction::Forward if session.playback.is_in_the_past() => Command::Step(direction, Grain::Line),
            Direction::Forward if is_stepped && !std::mem::replace(&mut self.has_rewound, true) => {
                Command::Jump(Direction::Back)
            }
            Direction::Forward if is_stepped && is_unfinished => Command::Step(direction, Grain::Line),
            Direction::Forward => {
                showing.and_then(Showing::next).map_or(turn, |next| Command::Lesson(LessonCommand::Show(next)))
            }
        }
    }

    fn open_lesson(&mut self, index: usize, showing: Showing) -> Option<Errand> {
        let lesson = self.session.course.lessons.get(index)?;
        let own = lesson.document(if showing == Showing::Fixed { Variant::Fixed } else { Variant::AsWritten });
        let beside = (showing == Showing::SideBySide).then(|| lesson.document(Variant::Fixed));
        let desk = self.session.desk.as_mut()?;
        let outcome = own.and_then(|document| desk.take_up(document));
        self.begin_document(outcome)?;
        self.session.unpin();
        let outcome = beside.map_or(Ok(()), |document| self.session.pin(&document?));
        self.report(outcome);
        self.run_document()
    }

    /// The first run of what has just been opened.
    pub(super) fn run_document(&mut self) -> Option<Errand> {
        self.run(false, false, None).inspect(|_| self.begin_lesson())
    }

    pub(super) fn begin_lesson(&mut self) {
        self.has_rewound = false;
        if self.session.place_in_course().is_some_and(|place| place.lesson.asks_for_prediction) {
            self.inspector.ask_for_prediction();
        }
    }
}
