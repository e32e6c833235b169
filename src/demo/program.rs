//! A Rust demo as the page's thread sees it.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use kurbo::{Point, Size};

use super::context::{self, Context};
use super::dispatch::dispatch;
use super::event;
use super::input_events::{fire_events, set_focus};
use super::listeners::Target;
use super::panel::Change;
use super::panics;
use super::sites::{self, Caller};
use super::window::{WINDOW, Window};
use crate::canvas::{Content, Layer, Viewport};
use crate::event_loop::{self, Frame};
use crate::page::{Action, Host, Input, Program, Recipe, Source};
use crate::trace::{Kind, Label, TaskSource};

struct Demo {
    is_loaded: Rc<Cell<bool>>,
    /// What resize listeners last knew.
    size: Cell<Size>,
}

pub fn recipe(script: impl Fn(&'static Window) + Send + Sync + 'static, caller: Caller) -> Recipe {
    panics::install_hook();
    let script = Arc::new(script);
    let source_file = sites::find_source_file(caller.file());
    let start = move |host: Host| {
        if let Some(source_file) = &source_file {
            host.load_monitor.record_input(source_file);
        }
        let (script, is_loaded, size) = (script.clone(), Rc::<Cell<bool>>::default(), host.viewport.size());
        let demo: Rc<dyn Program> = Rc::new(Demo { is_loaded: is_loaded.clone(), size: Cell::new(size) });
        Context::begin(host);
        context::with(|context| {
            let label = Label::of(Kind::Script, context.sites.of("main", false, caller));
            context.event_loop.queue_task(TaskSource::Networking, label, move |_| {
                panics::reporting(|| script(WINDOW));
                is_loaded.set(true);
            });
            context.event_loop.request_frame();
        });
        Ok(demo)
    };
    Recipe {
        runtime: Default::default(),
        source: Source { file: caller.file().into(), text: sites::source_of(caller.file()) },
        is_script: false,
        start: Arc::new(start),
    }
}

impl Program for Demo {
    fn handle_input(&self, Input { action, modifiers, .. }: Input) {
        context::with(|context| {
            if action.is_press() == Some(true) {
                set_focus(true, context);
            }
            // A drag that began on the canvas stays there.
            let is_dragging = !context.pressed_buttons.borrow().is_empty() && !matches!(action, Action::KeyDown(_));
            let change =
                if is_dragging { Change::NotTaken } else { context.controls.borrow_mut().take(&action, modifiers) };
            if context.controls.borrow().needs_paint() {
                context.request_paint();
            }
            match change {
                Change::NotTaken => fire_events(action, modifiers, context),
                Change::Taken => {}
                Change::Of(index, value) if action.is_frame_aligned() => {
                    let (label, now) =
                        (Label::of(Kind::Input, context.event_loop.trace().name("input")), context.event_loop.now());
                    context.event_loop.queue_input(label, now, move |_| dispatch(Target::Control(index), value));
                }
                Change::Of(index, value) => dispatch(Target::Control(index), value),
            }
        });
    }

    fn set_viewport(&self, viewport: Viewport) {
        context::with(|context| {
            context.viewport.set(viewport);
            context.canvas.borrow_mut().iter_mut().for_each(|canvas| canvas.resize(viewport));
            context.needs_paint.set(true);
        });
    }

    fn run_frame_events(&self, frame: Frame) {
        context::with(|context| context.frame_time.set(frame.timestamp));
        if self.size.replace(WINDOW.size()) != WINDOW.size() {
            event::RESIZE.dispatch(WINDOW.size());
        }
    }

    fn paint(&self) -> Option<Vec<Layer>> {
        context::with(|context| {
            context.needs_paint.take().then_some(())?;
            let shader = context.shading.borrow().clone().map(Content::Shader);
            let canvas = context.canvas.borrow_mut().as_mut().map(|canvas| Content::Canvas(canvas.snapshot()));
            let controls = context.controls.borrow_mut().layer(context.viewport.get().scale);
            Some(shader.into_iter().chain(canvas).map(Layer::new).chain(controls).collect())
        })
    }

    fn next_change(&self) -> event_loop::Change {
        event_loop::Change::None
    }

    fn may_be_woken(&self) -> bool {
        context::with(|context| context.event_loop.wakeable_futures() > context.listeners.awaited.get())
    }

    fn is_loaded(&self) -> bool {
        self.is_loaded.get()
    }

    fn locate(&self, target: &str) -> Result<Point, String> {
        context::with(|context| {
            let (controls, canvas) =
                (context.controls.borrow(), (target == "canvas").then(|| WINDOW.size().to_rect().center()));
            controls.locate(target).or(canvas).ok_or_else(|| {
                let labels: String = controls.widgets.iter().map(|widget| format!("`{}`, ", widget.label)).collect();
                format!("nothing matches `{target}`. Use {labels}`canvas`, or a point such as `120,80`.")
            })
        })
    }
}

impl Drop for Demo {
    fn drop(&mut self) {
        Context::end();
    }
}

#[cfg(test)]
mod tests {
    use std::panic::Location;
    use std::path::Path;

    use super::*;
    use crate::page::Ending;
    use crate::shell::{Options, Subject, run_headless};

    #[test]
    fn an_output_that_names_the_source_file_ends_the_run() {
        let source_file = Path::new(env!("CARGO_MANIFEST_DIR")).join(file!());
        // `run_headless` writes no outputs, so this file is not at risk.
        let settings = Options { report: Some(source_file.clone()), ..Default::default() }.settings().unwrap();
        let run = run_headless(Subject::Built(recipe(|_| {}, Location::caller())), settings).unwrap();
        assert_eq!(run.page.ending(), Some(&Ending::OutputIsInput(source_file)));
    }
}
