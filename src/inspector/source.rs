//! The source panel: the editor, with what the run says about each line. It follows a step into
//! any other file that the program has loaded.

use std::collections::BTreeMap;
use std::sync::Arc;

use egui::{Align2, Button, Color32, Popup, Rect, Ui, UiBuilder};

use super::editor::{Editor, Language, Marks};
use super::layout::{HEADING_HEIGHT, MARGIN};
use super::pass::Pass;
use super::{notice, stack, theme, widgets};
use crate::document::{Buffer, Desk, LineMap, Revision};
use crate::language::{t, tr};
use crate::page::{Breakpoints, Pace, Source};
use crate::time::PageTime;
use crate::trace::{Level, Position, Queue, StepNumber};

const MAX_ERRORS: usize = 50;

/// What the panel has learnt of one run.
#[derive(Default)]
struct Run {
    /// For the text in the editor, at this revision.
    lines: Option<(Revision, LineMap)>,
    /// Each with its line's number in the console.
    errors: Vec<(u64, Position, Arc<str>)>,
    console_lines_read: u64,
    /// What was last scrolled to. The user is then free to scroll away.
    followed: Option<Option<StepNumber>>,
    /// The outlined line that was last scrolled to, and at which page time.
    outlined: Option<(Position, PageTime)>,
}

#[derive(Default)]
pub struct SourcePanel {
    editor: Editor,
    /// Files that can be read but not edited here, and the editor for those.
    others: BTreeMap<Arc<str>, (Arc<str>, Buffer)>,
    reader: Editor,
    /// The other file on show.
    other: Option<Arc<str>>,
    run: Run,
}

impl SourcePanel {
    pub fn begin_run(&mut self) {
        (self.run, self.other) = (Run::default(), None);
    }

    /// By the lines of the text that is running.
    pub fn breakpoints(&mut self, desk: Option<&Desk>, source: &Source) -> Breakpoints {
        let mut all = Breakpoints::default();
        if let Some(buffer) = desk.map(|desk| &desk.document.buffer).filter(|it| !it.breakpoints.is_empty()) {
            let lines = self.line_map(buffer, source);
            let in_run = buffer.breakpoints.iter().filter_map(|&line| lines.before(line));
            all.0.extend(in_run.map(|line| (source.file.clone(), line as u32 + 1)));
        }
        for (file, (_, buffer)) in &self.others {
            all.0.extend(buffer.breakpoints.iter().map(|&line| (file.clone(), line as u32 + 1)));
        }
        all
    }

    /// The editor on show, and its text.
    pub fn front<'a>(&'a mut self, desk: Option<&'a mut Desk>) -> Option<(&'a mut Editor, &'a mut Buffer)> {
        match &self.other {
            Some(file) => Some((&mut self.reader, &mut self.others.get_mut(file)?.1)),
            None => Some((&mut self.editor, &mut desk?.document.buffer)),
        }
    }

    /// Brings a line of the run into view, in whichever file it is.
    pub fn reveal(&mut self, at: &Position, pass: &Pass, has_desk: bool) {
        self.switch_to(&at.file, pass, has_desk);
        if let Some(line) = self.line_on_show(at, pass) {
            if self.other.is_some() { self.reader.reveal(line) } else { self.editor.reveal(line) }
        }
    }

    pub fn rect_of(&self, at: &Position, pass: &Pass) -> Option<Rect> {
        if self.other.is_some() { &self.reader } else { &self.editor }.rect_of(self.line_on_show(at, pass)?)
    }

    pub fn show(&mut self, ui: &mut Ui, pass: &Pass, desk: Option<&mut Desk>, origin: Option<&Position>) {
        let (view, has_desk) = (pass.view, desk.is_some());
        let differs =
            desk.as_ref().is_some_and(|desk| !self.line_map(&desk.document.buffer, view.source).is_unchanged());
        if !has_desk && self.other.is_none() {
            self.switch_to(&view.source.file, pass, false);
        }
        let running = self.follow(pass, has_desk);
        self.reveal_outlined_line(origin, pass, has_desk);
        self.read_errors(pass, has_desk);
        self.show_heading(ui, pass, desk.as_deref(), differs);
        if let Some(notice) = desk.as_ref().and_then(|desk| desk.notice.as_ref()) {
            notice::show(ui, pass, notice);
        }

        let errors = self.run.errors.iter().filter(|(number, ..)| *number < view.snapshot.console_lines);
        let marks = Marks {
            running: running.and_then(|at| Some((self.line_on_show(&at, pass)?, stack::color(&view.snapshot)))),
            origin: origin.and_then(|at| self.line_on_show(at, pass)),
            dots: waiting(pass).filter_map(|(at, color)| Some((self.line_on_show(&at, pass)?, color))).collect(),
            errors: errors.filter_map(|(_, at, text)| Some((self.line_on_show(at, pass)?, text.clone()))).collect(),
            allows_breakpoints: has_desk,
        };
        let name = self.other.as_deref().map(String::from).or(desk.as_ref().map(|desk| desk.document.name()));
        let (language, is_editable) = (Language::of(&name.unwrap_or_default()), self.other.is_none());
        match self.front(desk) {
            Some((editor, buffer)) => editor.show(ui, buffer, language, is_editable, &marks),
            None => {
                let row = widgets::row(ui, HEADING_HEIGHT).shrink2([MARGIN, 0.0].into());
                let advice = t("Start the demo from its project's folder to see its source.");
                widgets::text(ui, row, Align2::LEFT_CENTER, advice, theme::sans(12.0), theme::faint());
            }
        }
    }

    fn line_map(&mut self, buffer: &Buffer, source: &Source) -> &LineMap {
        self.run.lines.take_if(|(revision, _)| *revision != buffer.revision());
        let between = || LineMap::between(source.text.as_deref().unwrap_or(""), buffer.text());
        &self.run.lines.get_or_insert_with(|| (buffer.revision(), between())).1
    }

    fn line_on_show(&self, at: &Position, pass: &Pass) -> Option<usize> {
        let line = at.line.checked_sub(1)? as usize;
        match &self.other {
            Some(file) => (*file == at.file).then_some(line),
            None => self.run.lines.as_ref().filter(|_| at.file == pass.view.source.file)?.1.after(line),
        }
    }

    fn switch_to(&mut self, file: &Arc<str>, pass: &Pass, has_desk: bool) {
        let is_main = *file == pass.view.source.file;
        let text = if is_main { pass.view.source.text.clone() } else { pass.view.trace.file(file) };
        match text {
            _ if is_main && has_desk => self.other = None,
            Some(text) => {
                if self.others.get(file).is_none_or(|(known, _)| !Arc::ptr_eq(known, &text) && *known != text) {
                    self.others.insert(file.clone(), (text.clone(), Buffer::new(&text)));
                }
                self.other = Some(file.clone());
            }
            None => {}
        }
    }

    /// Returns the running line. A page that runs freely never takes the user from their file or their typing.
    fn follow(&mut self, pass: &Pass, has_desk: bool) -> Option<Position> {
        let step = pass.view.playhead.reached;
        let on_show = self.other.as_ref().unwrap_or(&pass.view.source.file);
        let is_readable =
            |at: &Position| at.file == *on_show || (step.is_some() && pass.view.trace.file(&at.file).is_some());
        // Left to run, it marks a caller that is in view, and does not scroll away to the helper that was called.
        let editor = if self.other.is_some() { &self.reader } else { &self.editor };
        let is_in_view =
            |at: &Position| step.is_none() && self.line_on_show(at, pass).is_some_and(|it| editor.is_in_view(it));
        let running = stack::running_positions(pass).filter(is_readable).min_by_key(|at| !is_in_view(at));
        let moment = running.as_ref().map(|_| step);
        if std::mem::replace(&mut self.run.followed, moment) != moment
            && let Some(at) = running.as_ref().filter(|_| pass.view.playhead.pace == Pace::Paused || !pass.is_typing)
        {
            self.reveal(at, pass, has_desk);
        }
        running
    }

    /// A line that is newly outlined takes precedence over the running line, which may be in another file.
    fn reveal_outlined_line(&mut self, line: Option<&Position>, pass: &Pass, has_desk: bool) {
        let time = if pass.view.is_still() { pass.view.snapshot.now } else { PageTime::ZERO };
        let outlined = line.map(|line| (line.clone(), time));
        if self.run.outlined != outlined {
            self.run.outlined = outlined;
            if let Some(line) = line {
                self.reveal(line, pass, has_desk);
            }
        }
    }

    fn read_errors(&mut self, pass: &Pass, has_desk: bool) {
        let (had_none, run) = (self.run.errors.is_empty(), &mut self.run);
        pass.view.trace.with_console(|console| {
            let unread = (console.total() - run.console_lines_read).min(console.lines().len() as u64);
            let lines =
                console.lines().range(console.lines().len() - unread as usize..).zip(console.total() - unread..);
            for (line, number) in lines.filter(|(line, _)| line.level == Level::Error && !line.continues) {
                let is_new =
                    |at: &Position| run.errors.len() < MAX_ERRORS && run.errors.iter().all(|known| known.1 != *at);
                let position = pass.view.trace.site(line.site).position.filter(is_new);
                run.errors.extend(position.map(|at| (number, at, line.text.clone())));
            }
            run.console_lines_read = console.total();
        });
        let first = self.run.errors.first().map(|(_, at, _)| at.clone());
        if let Some(at) = first.filter(|at| had_none && at.file == pass.view.source.file && self.other.is_none()) {
            self.reveal(&at, pass, has_desk);
        }
    }

    fn show_heading(&mut self, ui: &mut Ui, pass: &Pass, desk: Option<&Desk>, differs_from_run: bool) {
        let mut row = widgets::row(ui, HEADING_HEIGHT).shrink2([MARGIN, 0.0].into());
        let main = desk.map_or_else(|| pass.view.source.file.to_string(), |desk| desk.document.name());
        let others: Vec<_> =
            pass.view.trace.files().into_iter().filter(|file| *file != pass.view.source.file).collect();
        if !others.is_empty() {
            let builder = UiBuilder::new().max_rect(row).layout(egui::Layout::right_to_left(egui::Align::Center));
            let mut corner = ui.new_child(builder);
            corner.spacing_mut().button_padding.y = 2.0;
            let button = widgets::menu_button(&mut corner, &tr!("{} files", others.len() + 1), 0.0);
            Popup::menu(&button).style(theme::menu_style).show(|ui| {
                egui::ScrollArea::vertical().max_height(400.0).show(ui, |ui| {
                    for file in [&pass.view.source.file].into_iter().chain(&others) {
                        if ui.add(Button::new(&**file).truncate()).clicked() {
                            self.switch_to(file, pass, desk.is_some());
                        }
                    }
                });
            });
            row.max.x = button.rect.left() - 8.0;
        }
        let (status, color) = match desk.filter(|_| self.other.is_none()) {
            None => (t("read-only"), theme::faint()),
            Some(desk) if differs_from_run && desk.document.is_edited() => {
                (t("unsaved · Ctrl+Enter runs it"), theme::number())
            }
            Some(_) if differs_from_run => (t("Ctrl+Enter runs it"), theme::number()),
            Some(desk) if desk.document.is_edited() => (t("unsaved"), theme::dim()),
            Some(_) => ("", theme::dim()),
        };
        let room = row.with_min_x(row.left() + row.width() * 0.4);
        let taken = widgets::text(ui, room, Align2::RIGHT_CENTER, status, theme::sans(11.0), color);
        widgets::heading(ui, row.with_max_x(taken.left() - 6.0), self.other.as_deref().unwrap_or(&main));
    }
}

/// The lines that queued the items at the front of each queue.
fn waiting(pass: &Pass) -> impl Iterator<Item = (Position, Color32)> {
    let (view, snapshot) = (pass.view, &pass.view.snapshot);
    let is_held = view.is_still() || view.held_task().is_some();
    let lasting = Queue::all().filter(move |queue| is_held || matches!(queue, Queue::AnimationFrame | Queue::Pending));
    lasting
        .map(|queue| (snapshot.queue(queue), theme::color_of(queue)))
        .chain([(&snapshot.timers, theme::dim())])
        .flat_map(|(queue, color)| queue.head.iter().map(move |item| (item.label, color)))
        .filter_map(|(label, color)| Some((pass.names.position(label)?, color)))
}
