//! What the user can ask for, and the key for each.

use std::path::PathBuf;

use super::files::Purpose;
use super::layout::Panel;
use super::view::{Conditions, Showing};
use crate::document::{Direction, DraftId};
use crate::language::t;
use crate::page::{Key, Modifiers, Speed};
use crate::time::PageTime;
use crate::trace::{Grain, StepNumber};

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Run,
    RunPaused,
    RunWithSameInput,
    Stop,
    TogglePause,
    Step(Direction, Grain),
    /// To the first step that is kept, or to the present.
    Jump(Direction),
    Seek(StepNumber),
    SeekTime(PageTime),
    /// Leaves the past, and runs on.
    GoLive,
    Slower,
    Faster,
    SetSpeed(Speed),
    ToggleNetwork,
    SetConditions(Conditions),
    InjectLongTask,
    /// Keeps the program as it is now running beside whatever the editor runs next, or stops doing so.
    TogglePin,
    InspectOther,
    /// From the browser profile to Node's, or back.
    SwitchRuntime,
    /// Runs the text under both.
    CompareRuntimes,
    /// Asks which file.
    Choose(Purpose),
    Use(Purpose, PathBuf),
    File(FileCommand),
    Lesson(LessonCommand),
    Panel(PanelCommand),
}

#[derive(Clone, Debug, PartialEq)]
pub enum FileCommand {
    New,

    OpenDraft(DraftId),
    Save,
    Revert,
    DismissNotice,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LessonCommand {
    BuiltIn,
    /// By its place in the course.
    Open(usize),
    Turn(Direction),
    Show(Showing),
    NextVariant,
    /// Runs the text with its output hidden, and asks for the order of the lines.
    Predict,
    /// A button of a presenter's clicker.
    Click(Direction),
}

/// These change only what the panels show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PanelCommand {
    Find,
    ToggleBreakpoint,
    MoveFocus,
    OpenMenu(Menu),
    ListKeys,
    HidePanels,
    Present,
    SwitchShade,
    /// Shows or hides it while presenting.
    Toggle(Panel),
    /// The whole window.
    Magnify(Option<Zoom>),
    NextLoop,
    Explain,
    FollowPresent,
    Zoom(Zoom),
    SwitchTab,
    /// To the latest, or the one before that which is selected.
    PreviousLateFrame,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Menu {
    File,
    Knobs,
    Lessons,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Zoom {
    In,
    Out,
}

pub struct Shortcut {
    pub command: Command,
    /// Each as in `Ctrl+Shift+S`. Ctrl stands for Cmd too.
    pub chords: &'static [&'static str],
    pub purpose: fn() -> &'static str,
}

const fn shortcut(chords: &'static [&'static str], command: Command, purpose: fn() -> &'static str) -> Shortcut {
    Shortcut { command, chords, purpose }
}

/// The page never gets these keys.
pub static SHORTCUTS: [Shortcut; 53] = {
    use Command::{Choose, File, Jump, Lesson, Panel, Step};
    use Direction::{Back, Forward};
    [
        shortcut(&["Ctrl+Enter", "F5", "Ctrl+R"], Command::Run, || t("Run the text in the editor")),
        shortcut(&["Ctrl+Shift+Enter"], Command::RunPaused, || t("Run it, paused at its first step")),
        shortcut(&["Ctrl+F5"], Command::RunWithSameInput, || t("Run it with the same input")),
        shortcut(&["F8"], Command::TogglePause, || t("Pause or resume")),
        shortcut(&["Ctrl+."], Command::Stop, || t("End the program, whatever it is doing")),
        shortcut(&["F10"], Step(Forward, Grain::Line), || t("Step to the next line or event")),
        shortcut(&["F11"], Step(Forward, Grain::Callback), || t("Step to the next callback")),
        shortcut(&["Ctrl+F10"], Step(Forward, Grain::Task), || t("Step to the next task")),
        shortcut(&["Ctrl+F11"], Step(Forward, Grain::Frame), || t("Step to the next painted frame")),
        shortcut(&["F7", "Shift+F10"], Step(Back, Grain::Line), || t("Step back")),
        shortcut(&["Shift+F11"], Step(Back, Grain::Callback), || t("Step back by a callback")),
        shortcut(&["Ctrl+Shift+F10"], Step(Back, Grain::Task), || t("Step back by a task")),
        shortcut(&["Ctrl+Shift+F11"], Step(Back, Grain::Frame), || t("Step back by a frame")),
        shortcut(&["Ctrl+F7"], Jump(Back), || t("Go to the first step")),
        shortcut(&["Ctrl+F8"], Jump(Forward), || t("Go to the present")),
        shortcut(&["Ctrl+["], Command::Slower, || t("Slower")),
        shortcut(&["Ctrl+]"], Command::Faster, || t("Faster")),
        shortcut(&["Ctrl+L"], Command::GoLive, || t("Go back to live")),
        shortcut(&["Ctrl+D"], Panel(PanelCommand::PreviousLateFrame), || t("Go to the previous dropped frame")),
        shortcut(&["F2"], Panel(PanelCommand::Zoom(Zoom::Out)), || t("Zoom the timeline out")),
        shortcut(&["F3"], Panel(PanelCommand::Zoom(Zoom::In)), || t("Zoom the timeline in")),
        shortcut(&["Ctrl+T"], Panel(PanelCommand::SwitchTab), || t("Switch between timeline and figures")),
        shortcut(&["F4"], Panel(PanelCommand::OpenMenu(Menu::Knobs)), || t("Open the knobs")),
        shortcut(&["Ctrl+I"], Command::InjectLongTask, || t("Inject a long task")),
        shortcut(&["Ctrl+P"], Command::TogglePin, || t("Pin this version to compare, or unpin")),
        shortcut(&["Ctrl+Shift+P"], Command::InspectOther, || t("Inspect the other side")),
        shortcut(&["Ctrl+B"], Command::SwitchRuntime, || t("Switch between Browser and Node")),
        shortcut(&["Ctrl+Shift+B"], Command::CompareRuntimes, || t("Run under both, and compare")),
        shortcut(&["Ctrl+J"], Panel(PanelCommand::NextLoop), || t("Show the next worker's loop")),
        shortcut(&["Ctrl+M"], Panel(PanelCommand::OpenMenu(Menu::Lessons)), || t("List the lessons")),
        shortcut(&["Ctrl+PageDown"], Lesson(LessonCommand::Turn(Forward)), || t("Next lesson")),
        shortcut(&["Ctrl+PageUp"], Lesson(LessonCommand::Turn(Back)), || t("Previous lesson")),
        shortcut(&["Ctrl+U"], Lesson(LessonCommand::NextVariant), || t("Janky, fixed, or side by side")),
        shortcut(&["Ctrl+G"], Lesson(LessonCommand::Predict), || t("Predict the order of the output")),
        shortcut(&["Ctrl+H"], Panel(PanelCommand::Explain), || t("Show or hide the lesson's answer")),
        shortcut(&["Ctrl+Shift+L"], Panel(PanelCommand::SwitchShade), || t("Switch between dark and light")),
        shortcut(&["Shift+F5"], Panel(PanelCommand::Present), || t("Start or stop presenting")),
        shortcut(&["Ctrl+=", "Ctrl++"], Panel(PanelCommand::Magnify(Some(Zoom::In))), || t("Make everything larger")),
        shortcut(&["Ctrl+-"], Panel(PanelCommand::Magnify(Some(Zoom::Out))), || t("Make everything smaller")),
        shortcut(&["Ctrl+0"], Panel(PanelCommand::Magnify(None)), || t("Go back to the usual size")),
        shortcut(&["F9"], Panel(PanelCommand::ToggleBreakpoint), || t("Set or clear a breakpoint at the caret")),
        shortcut(&["Ctrl+F"], Panel(PanelCommand::Find), || t("Find")),
        shortcut(&["Ctrl+N"], File(FileCommand::New), || t("New")),
        shortcut(&["Ctrl+O"], Choose(Purpose::Open), || t("Open…")),
        shortcut(&["Ctrl+S"], File(FileCommand::Save), || t("Save")),
        shortcut(&["Ctrl+Shift+S"], Choose(Purpose::Save), || t("Save as…")),
        shortcut(&["Ctrl+Shift+R"], File(FileCommand::Revert), || t("Go back to the saved text")),
        shortcut(&["Ctrl+E"], Panel(PanelCommand::OpenMenu(Menu::File)), || t("Recent files, drafts and exports")),
        shortcut(&["Ctrl+K"], File(FileCommand::DismissNotice), || t("Close the notice, and keep the text")),
        shortcut(&["Ctrl+Shift+N"], Command::ToggleNetwork, || t("Let the page use the network, or not")),
        shortcut(&["F6"], Panel(PanelCommand::MoveFocus), || t("Move between page, editor and controls")),
        shortcut(&["F12"], Panel(PanelCommand::HidePanels), || t("Hide or show the inspector")),
        shortcut(&["F1"], Panel(PanelCommand::ListKeys), || t("List the keys")),
    ]
};

impl Command {
    pub fn for_key(key: &Key, Modifiers { shift, control, alt, meta }: Modifiers) -> Option<Self> {
        // On a layout of another script, a letter's key goes by its place.
        let name = if key.key.is_ascii() { &key.key } else { key.code.strip_prefix("Key")? };
        let is_shifted = shift && name.starts_with(|c: char| c.is_ascii_alphabetic());
        let chord = [if control || meta { "Ctrl+" } else { "" }, if is_shifted { "Shift+" } else { "" }, name].concat();
        let has_it = |shortcut: &&Shortcut| !alt && shortcut.chords.iter().any(|it| it.eq_ignore_ascii_case(&chord));
        SHORTCUTS.iter().find(has_it).map(|shortcut| shortcut.command.clone())
    }

    /// The keys that are taken from the page and the editor only while presenting.
    pub fn for_clicker(key: &Key) -> Option<Self> {
        match key.key.as_str() {
            "PageDown" => Some(Self::Lesson(LessonCommand::Click(Direction::Forward))),
            "PageUp" => Some(Self::Lesson(LessonCommand::Click(Direction::Back))),
            "Escape" => Some(Self::Panel(PanelCommand::Present)),
            _ => None,
        }
    }

    /// Whether holding its key does it again and again.
    pub fn repeats(&self) -> bool {
        matches!(self, Self::Step(..) | Self::Panel(PanelCommand::Zoom(_)))
    }

    pub fn shortcut(&self) -> Option<&'static Shortcut> {
        SHORTCUTS.iter().find(|shortcut| shortcut.command == *self)
    }
}
