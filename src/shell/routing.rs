//! Decides whether input is for the page, for the panels, or is a command's key.

use winit::event::{ElementState, WindowEvent};

use super::page_focus::PageFocus;
use super::stage::{Stage, StageInput};
use super::workbench::Workbench;
use crate::inspector::Command;
use crate::page::{Action, Pace};

#[derive(Debug, PartialEq)]
pub enum Route {
    /// Nothing, for a held key whose command is not to be repeated.
    Command(Option<Command>),
    /// Any input for the page has been sent to it.
    Panels {
        needs_repaint: bool,
    },
    PageAlone,
}

#[derive(Default)]
pub struct Router {
    input: StageInput,
    /// The codes of the keys that went down in the page, which is owed their release.
    keys_in_page: Vec<String>,
    /// Control or Meta is down, and may yet turn out to be part of a command's key.
    withheld: Option<Action>,
    /// The user has pressed in the editor, and the panels have yet to hear of it.
    is_entering_editor: bool,
    is_window_focused: bool,
    page_focus: PageFocus,
}

impl Router {
    /// The new page is owed nothing.
    pub fn begin_run(&mut self) {
        (self.keys_in_page, self.withheld) = Default::default();
        self.page_focus = PageFocus::default();
    }

    /// Tells the page if the keyboard has moved to or from the panels or another window.
    pub fn update_page_focus(&mut self, workbench: &Workbench, stages: &[Stage]) {
        let Workbench { session, inspector, context, .. } = workbench;
        let is_panel_focused = self.is_entering_editor
            || inspector.covers_the_page(context)
            || context.memory(|memory| memory.focused().is_some());
        let has_focus = self.is_window_focused && !stages.is_empty() && !is_panel_focused;
        // Using the panels must not add tasks to a paused page, unless a key or button would stay down otherwise.
        let needs_release = !has_focus && (!self.keys_in_page.is_empty() || self.input.is_dragging());
        let is_deferred = session.page().pace() != Pace::Running && !needs_release;
        let Some(action) = self.page_focus.update_state(has_focus, is_deferred) else { return };
        if action == Action::Blur {
            self.keys_in_page.clear();
            self.withheld = None;
            self.input.clear_buttons();
        }
        self.deliver(action, workbench);
    }

    pub fn panels_have_run(&mut self) {
        self.is_entering_editor = false;
    }

    /// `editor` is in the window's pixels.
    pub fn route(
        &mut self,
        event: &WindowEvent,
        workbench: &Workbench,
        stages: &[Stage],
        editor: kurbo::Rect,
    ) -> Route {
        let Workbench { session, inspector, context, .. } = workbench;
        // Input belongs to the present, and while rewound the user could not see what it did there.
        let is_covered = inspector.covers_the_page(context) || session.playback.is_in_the_past();
        if let WindowEvent::Focused(is_focused) = *event {
            self.is_window_focused = is_focused;
        }
        let had_pointer = self.input.has_pointer();
        let action = self.input.translate(event, stages, is_covered || context.egui_is_using_pointer());
        let focused = context.memory(|memory| memory.focused());
        let panels_have_keys = is_covered || self.is_entering_editor || focused.is_some();

        let (to_page, to_panels) = match &action {
            Some(Action::KeyDown(key)) => match Command::for_key(key, self.input.modifiers).or_else(|| {
                Command::for_clicker(key).filter(|_| {
                    inspector.splits.is_presenting
                        && !inspector.has_a_dialog(context)
                        && !(key.key == "Escape" && focused.is_some())
                })
            }) {
                Some(command) => {
                    self.withheld = None;
                    return Route::Command((!key.repeat || command.repeats()).then_some(command));
                }
                None => (!panels_have_keys && !stages.is_empty(), panels_have_keys || stages.is_empty()),
            },
            Some(Action::KeyUp(key)) => {
                self.withheld.take().into_iter().for_each(|press| self.deliver(press, workbench));
                (self.keys_in_page.extract_if(.., |code| *code == key.code).count() > 0, true)
            }
            Some(_) => (true, !(had_pointer && self.input.has_pointer())),
            None => (false, true),
        };
        let is_press = matches!(event, WindowEvent::MouseInput { state: ElementState::Pressed, .. });
        if is_press {
            self.is_entering_editor = self.input.pointer().is_some_and(|at| editor.contains(at));
        }
        let loses_focus = focused.filter(|_| is_press && to_page);
        loses_focus.inspect(|&id| context.memory_mut(|memory| memory.surrender_focus(id)));
        // With no window manager, a window can get input without a focus event.
        self.is_window_focused |= is_press || matches!(action, Some(Action::KeyDown(_)));
        self.update_page_focus(workbench, stages);

        let is_release = matches!(action, Some(Action::KeyUp(_)));
        let is_held = session.page().pace() != Pace::Running;
        if let Some(action) = action.filter(|action| to_page && !(is_held && self.is_incidental(action))) {
            self.send(action, workbench);
        }
        match to_panels || loses_focus.is_some() {
            true => Route::Panels { needs_repaint: !is_release },
            false => Route::PageAlone,
        }
    }

    fn send(&mut self, action: Action, workbench: &Workbench) {
        let is_modifier = |names: &[&str]| matches!(&action, Action::KeyDown(key) if names.contains(&key.key.as_str()));
        match &self.withheld {
            None if is_modifier(&["Control", "Meta"]) => self.withheld = Some(action),
            Some(_) if is_modifier(&["Control", "Meta", "Shift"]) => {}
            _ => self.withheld.take().into_iter().chain([action]).for_each(|action| self.deliver(action, workbench)),
        }
    }

    fn deliver(&mut self, action: Action, workbench: &Workbench) {
        if let Action::KeyDown(key) = &action
            && !self.keys_in_page.contains(&key.code)
        {
            self.keys_in_page.push(key.code.clone());
        }
        workbench.session.runs.pages().for_each(|page| page.send_input(action.clone(), self.input.modifiers));
    }

    /// Whether it is only the user on their way to a button or a shortcut, which would clutter a paused page's queues.
    fn is_incidental(&self, action: &Action) -> bool {
        match action {
            Action::PointerMove(_) | Action::PointerLeave => !self.input.is_dragging(),
            Action::KeyDown(key) => matches!(key.key.as_str(), "Control" | "Shift" | "Alt" | "Meta"),
            Action::PointerDown(..)
            | Action::PointerUp(..)
            | Action::Wheel(..)
            | Action::KeyUp(_)
            | Action::Blur
            | Action::Focus => false,
        }
    }
}
