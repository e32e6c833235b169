//! The page's thread: it turns the loop, feeds it the mail, and sleeps when there is nothing to do.

use std::cell::RefCell;
use std::error::Error;
use std::rc::{Rc, Weak};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};
use std::{io, thread};

use super::ending::Ending;
use super::frames::FrameProducer;
use super::gate::Gate;
use super::input::Input;
use super::input_log::ViewportChange;
use super::input_script::InputScript;
use super::mailbox::Mail;
use super::post::Post;
use super::program::{Host, Program, Recipe};
use super::shared::{Audience, Containment, GRACE, STACK_SIZE, Shared};
use crate::event_loop::{EventLoop, Turn};
use crate::spare_threads::{self, Job};
use crate::time::PageTime;
use crate::trace::{Event, Kind, Label};

/// With no other work left, a headless run waits so long for a wake that may never come.
const WAKE_PATIENCE: Duration = Duration::from_secs(1);
const INJECTION_INTERVAL: Duration = Duration::from_secs(1);

pub fn start(shared: Arc<Shared>, recipe: Recipe) -> io::Result<()> {
    // A Rust demo may keep things in its thread, and a panic may leave a library's own in any state.
    let (is_script, owner) = (recipe.is_script, shared.clone());
    let leaves_thread_fit = move || {
        let was_abandoned = owner.page.thread.lock().take().is_none();
        is_script && !was_abandoned && !owner.has_unwound.load(Ordering::Relaxed)
    };
    let job = Job { work: Box::new(|| run(shared, recipe)), leaves_thread_fit: Box::new(leaves_thread_fit) };
    spare_threads::start(thread::Builder::new().name("page".into()).stack_size(STACK_SIZE), job)
}

fn run(shared: Arc<Shared>, recipe: Recipe) {
    let (host, gate) = Host::on_this_thread(&shared, shared.page.clone(), recipe.source.file.clone());
    let event_loop = host.event_loop.clone();
    let containment = Containment(shared.clone());
    containment.run(|| {
        let mut runner = Runner::new(&shared, &event_loop, (host, gate), &recipe);
        let failure =
            |error: &mut _| event_loop.halted().map_or_else(|| Ending::Crashed(format!("{error}")), Ending::Halted);
        // Said before the program is dropped, which can take a while.
        shared.end(runner.as_mut().map_or_else(failure, Runner::run));
    });
    containment.run(|| event_loop.shut_down());
}

struct Runner<'a> {
    shared: &'a Arc<Shared>,
    event_loop: &'a Rc<EventLoop>,
    program: Rc<dyn Program>,
    frames: Rc<FrameProducer>,
    gate: Rc<Gate>,
    post: Rc<Post>,
    script: InputScript,
    time_up: Option<PageTime>,
    /// The latest input, for as long as it is waiting for a frame and can take in more.
    coalescing: Weak<RefCell<Option<Input>>>,
    figures_seen: u64,
    /// The length of the long tasks that are injected every second, and when the next is due.
    long_tasks: Option<(Duration, PageTime)>,
}

impl<'a> Runner<'a> {
    fn new(
        shared: &'a Arc<Shared>,
        event_loop: &'a Rc<EventLoop>,
        (host, gate): (Host, Rc<Gate>),
        recipe: &Recipe,
    ) -> Result<Self, Box<dyn Error>> {
        let settings = &shared.settings;
        let time_up = settings.time_limit.map(|limit| PageTime::ZERO + limit);
        if let Some(time_up) = time_up {
            event_loop.set_cut_off(time_up + GRACE);
        }
        let (post, program) = (host.post.clone(), (recipe.start)(host)?);
        let frames = Rc::new(FrameProducer::new(shared.clone(), event_loop.clone(), program.clone()));
        event_loop.attach_renderer(Rc::<FrameProducer>::downgrade(&frames));
        Ok(Self {
            shared,
            event_loop,
            program,
            frames,
            gate,
            post,
            script: settings.input.clone(),
            time_up,
            coalescing: Weak::new(),
            figures_seen: 0,
            long_tasks: None,
        })
    }

    fn run(&mut self) -> Ending {
        loop {
            self.frames.present_finished_frames();
            self.gate.between_turns(self.event_loop);
            if let Some(halt) = self.event_loop.halted() {
                return Ending::Halted(halt);
            }
            if self.time_up.is_some_and(|time_up| self.event_loop.now() >= time_up) {
                self.shared.has_input_left.store(self.script.has_presses(), Ordering::Relaxed);
                return Ending::TimeUp;
            }
            self.read_mail();
            self.inject_if_due();
            if std::mem::replace(&mut self.figures_seen, self.shared.trace.observable_count()) != self.figures_seen {
                self.program.figures_changed();
            }
            if let Err(problem) = self.follow_script() {
                return Ending::BadInput(problem);
            }
            match self.event_loop.turn() {
                Turn::Ran | Turn::Halted(_) => {}
                Turn::Finished if self.may_end() => {
                    let patience = Instant::now() + WAKE_PATIENCE;
                    self.program.may_be_woken().then(|| self.shared.page.mailbox.wait(Some(patience)));
                    if !self.program.may_be_woken() || Instant::now() >= patience {
                        return Ending::Finished;
                    }
                }
                Turn::IdleUntil(time) => self.wait(Some(time)),
                Turn::Finished | Turn::Blocked => self.wait(None),
            }
        }
    }

    /// A worker posts its last letter before it rests, so the mail is looked at last.
    fn may_end(&self) -> bool {
        let Shared { settings, crew, page, .. } = &**self.shared;
        settings.audience == Audience::Headless
            && self.script.due().is_none()
            && !self.frames.is_rasterizing()
            && crew.are_workers_finished()
            && !page.mailbox.has_mail()
    }

    fn wait(&self, next_work: Option<PageTime>) {
        let until = [
            next_work,
            self.script.due(),
            self.time_up,
            self.long_tasks.map(|(_, due)| due),
            self.frames.next_deadline(),
        ]
        .into_iter()
        .flatten()
        .min();
        self.frames.prepare_to_sleep();
        self.gate.wait(self.event_loop, until);
    }

    fn read_mail(&mut self) {
        let taken = |mail: &Mail| {
            if !mail.input.is_empty() {
                self.shared.trace.record(self.event_loop.now(), Event::InputTaken);
            }
        };
        let Some(mail) = self.shared.page.mailbox.take(taken) else { return };
        let Mail { input, letters, viewport, visible, grid, knobs, long_task, long_tasks } = mail;
        knobs.inspect(|&knobs| self.event_loop.set_knobs(knobs));
        long_task.inspect(|&duration| self.event_loop.inject_long_task(duration));
        if let Some(duration) = long_tasks {
            self.long_tasks = duration.map(|duration| (duration, self.event_loop.now()));
        }
        if let Some(grid) = grid.and_then(|grid| self.shared.display.set_grid(grid)) {
            self.event_loop.set_refresh_grid(grid);
        }
        if let Some(visible) =
            visible.filter(|&visible| visible != self.event_loop.is_visible() && self.program.has_a_page())
        {
            self.event_loop.set_visible(visible);
            self.program.visibility_changed();
        }
        if let Some(viewport) = viewport.filter(|_| !self.script.is_controlling_viewport()) {
            *self.shared.replay_viewport.lock() = None;
            // The change applies before `input`, so it is logged as no later.
            let time = input.first().map_or(self.event_loop.now(), |first| first.arrived);
            self.apply_viewport_change(ViewportChange { time, viewport });
        }
        input.into_iter().for_each(|input| self.queue_input(input));
        self.post.read(letters);
    }

    #[inline]
    fn inject_if_due(&mut self) {
        if let Some((duration, due)) = self.long_tasks.as_mut().filter(|(_, due)| *due <= self.event_loop.now()) {
            *due = self.event_loop.now() + INJECTION_INTERVAL.max(*duration * 2);
            self.event_loop.inject_long_task(*duration);
        }
    }

    fn follow_script(&mut self) -> Result<(), String> {
        if self.script.is_finished() || !self.program.is_loaded() {
            return Ok(());
        }
        // What one step did must have happened before the next looks for its target.
        if !self.event_loop.has_queued_input() {
            while let Some(change) = self.script.take_due_viewport_change(self.event_loop.now()) {
                *self.shared.replay_viewport.lock() = Some(change.viewport);
                self.apply_viewport_change(change);
            }
            let input = self.script.advance(self.event_loop.now(), |selector| self.program.locate(selector))?;
            input.into_iter().for_each(|input| self.queue_input(input));
        }
        Ok(())
    }

    fn apply_viewport_change(&self, ViewportChange { time, viewport }: ViewportChange) {
        self.shared.input_log.lock().push_viewport(time, viewport);
        self.frames.set_viewport(viewport);
    }

    fn queue_input(&mut self, input: Input) {
        if !self.program.has_a_page() {
            return;
        }
        let waiting = self.coalescing.upgrade();
        if waiting.is_some_and(|waiting| waiting.borrow_mut().as_mut().is_some_and(|last| last.coalesce(&input))) {
            if let Some(logged) = self.shared.input_log.lock().events.last_mut() {
                logged.coalesce(&input);
            }
            return;
        }
        self.shared.input_log.lock().events.push(input.clone());
        let key_log = input.action.key().map(|_| self.shared.input_log.clone());
        let label = Label::of(Kind::Input, self.shared.trace.name(input.action.name()));
        let (arrived, aligned) = (input.arrived, input.action.is_frame_aligned());
        let interaction =
            input.action.is_press().map(|is_press| Event::Interaction { name: label.callback, arrived, is_press });
        let (program, slot) = (self.program.clone(), Rc::new(RefCell::new(Some(input))));
        self.coalescing = Rc::downgrade(&slot);
        let deliver = move |event_loop: &EventLoop| {
            event_loop.record_all(interaction);
            let dispatch_start = event_loop.now();
            slot.take().into_iter().for_each(|input| program.handle_input(input));
            if let Some(key_log) = key_log {
                key_log.lock().key_dispatch_spans.push(dispatch_start..event_loop.now());
            }
        };
        if aligned {
            self.event_loop.queue_aligned_input(label, arrived, deliver);
        } else {
            self.event_loop.queue_input(label, arrived, deliver);
        }
    }
}
