//! The panels. They read the trace and ask for commands; they never touch the loop.

mod chooser;
mod commands;
mod console;
mod diagram;
mod drawer;
mod edges;
mod editor;
mod figures;
mod file_menu;
mod files;
mod headline;
mod key_list;
mod knobs;
mod layout;
mod lesson;
mod loops;
mod notice;
mod origin;
mod outputs;
mod page_frame;
mod pass;
mod prediction;
mod promises;
mod queues;
mod rates;
mod scrubber;
mod sentence;
mod source;
mod stack;
mod theme;
mod timeline;
mod toast;
mod toolbar;
mod travel;
mod view;
mod widgets;

use std::ops::Range;
use std::time::Duration;

use egui::{FocusDirection, Popup, Rect, Role, ScrollArea, Ui, UiBuilder};

#[cfg(test)]
pub use commands::SHORTCUTS;
pub use commands::{Command, FileCommand, LessonCommand, PanelCommand};
pub use files::{Export, FileRequest, Purpose};
pub use layout::{LEAST_WINDOW, Layout, PagePlace, Splits, Staging};
pub use theme::background;
pub use view::{Beat, Conditions, OtherRun, Pacing, Playhead, Showing, Side, View};

use crate::document::{Desk, Notice, Shade};
use crate::explain::Names;
use crate::language::t;
use crate::page::{Breakpoints, Pace, Source};
use crate::time::PageTime;
use chooser::Chooser;
use commands::{Menu, Zoom};
use console::ConsolePanel;
use drawer::Tab;
use editor::Editor;
use layout::Panel;
use loops::Loops;
use origin::Origin;
use pass::Pass;
use prediction::Prediction;
use rates::Rates;
use sentence::Sentence;
use source::SourcePanel;
use timeline::Timeline;
use toast::Toast;
use travel::Travel;

/// Unless the page is making frames or the user is at the panels, they change no more often than
/// this. Faster could not be read, and on a software driver would take time from the page.
pub const READING_PACE: Duration = Duration::from_millis(90);

/// What the panels have learnt of one run.
#[derive(Default)]
struct Run {
    console: ConsolePanel,
    loops: Loops,
    rates: Rates,
    travel: Travel,
    timeline: Timeline,
    origin: Option<Origin>,
    prediction: Option<Prediction>,
    /// The panel for promises appears with the first that is waited on, and then stays.
    has_promises: bool,
}

#[derive(Default)]
pub struct Inspector {
    pub splits: Splits,
    source: SourcePanel,
    run: Run,
    chooser: Option<Chooser>,
    lists_keys: bool,
    shows_answer: bool,
    opens_menu: Option<Menu>,
    tab: Tab,
    toast: Option<Toast>,
    /// The last that the user has seen or been told.
    known_notice: Option<Notice>,
    seeks_late_frame: bool,
    moves_focus_on: bool,
}

impl Inspector {
    pub fn new(context: &egui::Context) -> Self {
        theme::install(context);
        Self::default()
    }

    /// Call this before each pass, whose style is settled as it begins.
    pub fn dress(&self, context: &egui::Context) {
        if theme::shade() != self.splits.look.shade {
            theme::set_shade(context, self.splits.look.shade);
        }
    }

    pub fn begin_run(&mut self) {
        self.run = Run::default();
        self.source.begin_run();
    }

    pub fn begin_document(&mut self, context: &egui::Context, desk: &Desk) {
        (self.source, self.shows_answer) = Default::default();
        if desk.document.buffer.text().is_empty() {
            Editor::focus(context);
        }
    }

    pub fn ask_for_prediction(&mut self) {
        self.run.prediction = Some(Prediction::default());
    }

    pub fn end_prediction(&mut self) {
        self.run.prediction = None;
    }

    pub fn choose_file(&mut self, request: FileRequest) {
        self.chooser = Some(Chooser::new(request));
    }

    pub fn say(&mut self, text: String) {
        self.toast = Some(Toast::new(text));
    }

    /// If the notice is out of sight, it is said again.
    pub fn repeat_notice(&mut self) {
        self.known_notice = None;
    }

    /// Takes away what was said.
    pub fn hush(&mut self) {
        self.toast = None;
    }

    pub fn span_to_film(&self) -> Range<PageTime> {
        self.run.timeline.span()
    }

    /// Whether something lies over the page, and so takes all input.
    pub fn covers_the_page(&self, context: &egui::Context) -> bool {
        self.has_a_dialog(context) || (self.run.prediction.is_some() && !self.splits.hides_panels)
    }

    /// Whether something is open that Esc would close.
    pub fn has_a_dialog(&self, context: &egui::Context) -> bool {
        self.chooser.is_some() || self.lists_keys || self.run.origin.is_some() || Popup::is_any_open(context)
    }

    pub fn breakpoints(&mut self, desk: Option<&Desk>, source: &Source) -> Breakpoints {
        self.source.breakpoints(desk, source)
    }

    pub fn obey(&mut self, command: PanelCommand, context: &egui::Context, desk: Option<&mut Desk>) {
        // Whatever acts on a panel brings it back.
        self.splits.hides_panels &=
            matches!(command, PanelCommand::HidePanels | PanelCommand::ListKeys | PanelCommand::FollowPresent);
        let (has_desk, focused) = (desk.is_some(), context.memory(|memory| memory.focused()));
        match (command, self.source.front(desk)) {
            (PanelCommand::Find, Some((editor, buffer))) => editor.open_find(context, buffer),
            (PanelCommand::ToggleBreakpoint, Some((_, buffer))) if has_desk => {
                buffer.toggle_breakpoint(buffer.caret_line())
            }
            (PanelCommand::Find | PanelCommand::ToggleBreakpoint, _) => {}
            (PanelCommand::MoveFocus, Some(_)) if focused.is_none() => Editor::focus(context),
            (PanelCommand::MoveFocus, _) => {
                self.moves_focus_on = focused.is_none() || Editor::has_focus(context);
                focused.inspect(|&id| context.memory_mut(|memory| memory.surrender_focus(id)));
            }
            (PanelCommand::OpenMenu(_), _) if Popup::is_any_open(context) => Popup::close_all(context),
            (PanelCommand::OpenMenu(menu), _) => self.opens_menu = Some(menu),
            (PanelCommand::FollowPresent, _) => self.run.timeline.follow_present(),
            (PanelCommand::Zoom(zoom), _) => self.run.timeline.zoom(zoom),
            (PanelCommand::NextLoop, _) => self.run.loops.show_next(),
            (PanelCommand::SwitchTab, _) => self.tab = self.tab.other(),
            (PanelCommand::PreviousLateFrame, _) => (self.seeks_late_frame, self.tab) = (true, Tab::Timeline),
            (PanelCommand::HidePanels, _) => {
                self.splits.hides_panels ^= true;
                (self.run.origin, self.toast) =
                    (None, self.splits.hides_panels.then(|| Toast::new(t("F12 brings the inspector back.").into())));
                focused.inspect(|&id| context.memory_mut(|memory| memory.surrender_focus(id)));
            }
            (PanelCommand::SwitchShade, _) => {
                self.splits.look.shade = if self.splits.look.shade == Shade::Dark { Shade::Light } else { Shade::Dark }
            }
            (PanelCommand::Explain, _) => self.shows_answer ^= true,
            (PanelCommand::Toggle(panel), _) => self.splits.toggle(panel),
            (PanelCommand::Present, _) => {
                self.splits.is_presenting ^= true;
                self.toast = self
                    .splits
                    .is_presenting
                    .then(|| Toast::new(t("Page Down goes on, Page Up goes back, and Esc leaves.").into()));
            }
            (PanelCommand::Magnify(None), _) => self.splits.look.zoom = 0,
            (PanelCommand::Magnify(Some(zoom)), _) => self
                .splits
                .magnify(if zoom == Zoom::In { 1 } else { -1 }, context.content_rect().size() * context.zoom_factor()),
            (PanelCommand::ListKeys, _) => self.lists_keys = !self.lists_keys,
        }
    }

    pub fn show(&mut self, ui: &mut Ui, view: &mut View, desk: Option<&mut Desk>) -> Vec<Command> {
        let hides_panels = self.splits.hides_panels && view.staging != Staging::NoPage;
        let notice = desk.as_ref().and_then(|desk| desk.notice.clone());
        let is_out_of_sight = hides_panels || !self.splits.shows(Panel::Source) || view.side != Side::Own;
        if let Some(notice) = notice.as_ref().filter(|_| is_out_of_sight && notice != self.known_notice) {
            self.say(notice::text(notice).into());
        }
        self.known_notice = notice;
        let mut commands = if hides_panels { Vec::new() } else { self.show_panels(ui, view, desk) };
        self.lists_keys = self.lists_keys && key_list::show(ui.ctx());
        if let Some(outcome) = self.chooser.as_mut().and_then(|chooser| chooser.show(ui.ctx())) {
            self.chooser = None;
            commands.extend(outcome);
        }
        self.toast.take_if(|toast| !toast.show(ui.ctx()));
        commands
    }

    fn show_panels(&mut self, ui: &mut Ui, view: &mut View, mut desk: Option<&mut Desk>) -> Vec<Command> {
        let page_status = page_frame::status(view);
        if self.run.loops.choose(view) {
            self.run.rates = Rates::default();
        }
        self.update_rates(ui.ctx(), view);
        if std::mem::take(&mut self.moves_focus_on) {
            ui.memory_mut(|memory| memory.move_focus(FocusDirection::Next));
        }
        let Run { console, loops, rates, travel, timeline, origin, prediction, has_promises } = &mut self.run;
        let pass = &Pass {
            view,
            names: Names { trace: view.trace, main_file: &view.source.file },
            rates,
            figures: &view.trace.figures(view.present),
            is_typing: Editor::has_focus(ui.ctx()),
            awaited: travel.update(view, ui.input(|input| input.time)),
            spots: Default::default(),
            asked_about: Default::default(),
            commands: Default::default(),
        };
        let layout = Layout::of(ui.max_rect(), self.splits, view.staging);
        layout.paint_rules(ui.painter());
        let (opens, splits) = (self.opens_menu.take(), self.splits);
        toolbar::show(&mut panel(ui, t("Toolbar"), layout.toolbar), pass, desk.as_deref(), splits, opens);
        if prediction.is_none() {
            page_frame::show(ui, &layout.sides, pass, page_status, desk.is_some());
        }
        let mut source = layout.source;
        if splits.shows(Panel::Source) && desk.is_some() {
            source.min.y = lesson::show(
                &mut panel(ui, t("Lesson"), source),
                pass,
                self.shows_answer,
                opens == Some(Menu::Lessons),
            );
        }
        timeline.update(pass);
        if std::mem::take(&mut self.seeks_late_frame) {
            match timeline.previous_jank(timeline.diagnosed(pass)) {
                Some(jank) => timeline.pick(jank, pass),
                None => self.toast = Some(Toast::new(t("The page has dropped no frame before this.").into())),
            }
        }
        let diagnosed = timeline.diagnosed(pass).copied();
        let sentence =
            diagnosed.map_or_else(|| Sentence::of(view, rates, pass.names), |it| Sentence::of_jank(&it, pass.names));
        // The pinned side's text is not the editor's, and is only read.
        desk = desk.filter(|_| view.side == Side::Own);
        if splits.shows(Panel::Loop) {
            show_loop(&mut panel(ui, t("Stack and queues"), layout.queues), pass, &sentence, loops);
        }
        match view.other.filter(|_| view.staging == Staging::NoPage) {
            _ if prediction.is_some() => {
                _ = prediction.take_if(|it| {
                    !it.show(
                        &mut panel(ui, t("Prediction"), layout.console.with_min_y(layout.source.top()).shrink(1.0)),
                        pass,
                    )
                })
            }
            Some(other) => outputs::show(&mut panel(ui, t("Outputs"), layout.console), pass, other),
            None => console.show(&mut panel(ui, t("Console"), layout.console), pass),
        }
        if splits.shows(Panel::Timeline) {
            drawer::show(&mut panel(ui, t("Timeline"), layout.timeline), pass, &mut self.tab, timeline);
        }

        *has_promises |= view.snapshot.promises.iter().any(|promise| promise.waiter.is_some());
        let shows_promises = *has_promises && splits.shows(Panel::Source) && source.height() > 3.0 * promises::HEIGHT;
        let height = if shows_promises { promises::HEIGHT } else { 0.0 };
        let (source, promises) = source.split_top_bottom_at_y(source.bottom() - height);
        if shows_promises {
            promises::show(&mut panel(ui, t("Promises"), promises), pass);
        }
        if let Some((subject, anchor)) = pass.asked_about.take() {
            let asked = origin.insert(Origin::of(subject, anchor, pass.names));
            asked.position.iter().for_each(|at| self.source.reveal(at, pass, desk.is_some()));
        }
        let blamed = diagnosed.and_then(|jank| view.trace.site(jank.diagnosis.site).position);
        // The editor keeps Tab for itself, so it comes last in the order of focus.
        let outlined = origin.as_ref().and_then(|origin| origin.position.as_ref()).or(blamed.as_ref());
        if splits.shows(Panel::Source) {
            self.source.show(&mut panel(ui, t("Source"), source), pass, desk, outlined);
        }

        edges::show(ui, &layout, &mut self.splits);
        travel.show(ui, pass, |label| self.source.rect_of(&pass.names.position(label)?, pass));
        origin.take_if(|origin| !origin.show(ui, pass));
        pass.commands.take()
    }

    fn update_rates(&mut self, context: &egui::Context, view: &mut View) {
        let playhead = &mut view.playhead;
        let is_flowing = playhead.pace == Pace::Running && playhead.speed.gap() < READING_PACE;
        let is_flowing = is_flowing && !playhead.is_in_the_past && view.ending.is_none();
        let rates_stale_in = self.run.rates.update(is_flowing.then_some(&view.snapshot), view.trace);
        // A little slow motion leaves an animation's steps too quick to show one by one.
        if self.run.rates.is_flowing() {
            (playhead.step, playhead.reached) = (None, None);
        }
        if let Some(delay) = [rates_stale_in, figures_stale_in(view)].into_iter().flatten().min()
            && view.playhead.pace != Pace::Paused
            && view.ending.is_none()
        {
            context.request_repaint_after(delay);
        }
    }
}

fn show_loop(ui: &mut Ui, pass: &Pass, sentence: &Sentence, loops: &mut Loops) {
    let spare = ui.available_height() - diagram::HEIGHT - queues::height(&pass.view.snapshot) - queues::HEADING_HEIGHT;
    let stack_rows = ((spare / queues::ROW_HEIGHT) as usize).clamp(2, 8);
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        egui::Frame::NONE.inner_margin(egui::vec2(layout::MARGIN, 0.0)).show(ui, |ui| {
            let top = diagram::show(ui, pass.view, pass.rates, sentence, loops.height());
            loops.show(ui, top, pass);
            stack::show(ui, pass, stack_rows);
            queues::show(ui, pass);
        });
    });
}

fn panel(ui: &mut Ui, name: &str, rect: Rect) -> Ui {
    let mut panel = ui.new_child(
        UiBuilder::new().id_salt(name).max_rect(rect).accessibility_role(Role::Region).accessibility_label(name),
    );
    panel.set_clip_rect(rect);
    panel
}

/// How soon a time on show will have changed, even if the page records nothing.
fn figures_stale_in(view: &View) -> Option<Duration> {
    let snapshot = &view.snapshot;
    if [snapshot].into_iter().chain(&snapshot.workers).any(|it| it.task().is_some()) {
        return Some(READING_PACE);
    }
    let wait = snapshot.timers.head.first()?.ready - snapshot.now;
    Some(Duration::from_millis(match wait.as_secs() {
        ..10 => 100,
        10..150 => 1000,
        _ => 20_000,
    }))
}
