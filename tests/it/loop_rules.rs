//! Holds random programs to the rules of the event loop.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::rc::{Rc, Weak};
use std::sync::Arc;
use std::time::Duration;

use loopscope::event_loop::{Clock, EventLoop, StopSignal, Turn, VirtualClock};
use loopscope::time::{PageTime, RefreshGrid};
use loopscope::trace::{Event, Kind, Label, Queue, SiteId, TaskSource, Trace};

pub fn label() -> Label {
    Label::of(Kind::Event, SiteId::UNKNOWN)
}

pub fn new_loop() -> (Rc<EventLoop>, Arc<VirtualClock>) {
    let clock = Arc::new(VirtualClock::default());
    (EventLoop::new(clock.clone(), Trace::default(), RefreshGrid::new(60.0), StopSignal::default(), || ()), clock)
}

/// Turns the loop until it has finished, or is waiting for the outside world.
pub fn run(event_loop: &Rc<EventLoop>, clock: &VirtualClock) {
    loop {
        match event_loop.turn() {
            Turn::Ran => {}
            Turn::IdleUntil(time) => clock.skip_to(time),
            Turn::Blocked | Turn::Finished | Turn::Halted(_) => return,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Line {
    Task(TaskSource),
    Microtask,
    AnimationFrame,
    Idle,
    /// Timers of one delay, set outside any timer.
    Timer(Duration),
    NestedTimer,
}

type Step = Box<dyn FnOnce(&EventLoop)>;

/// A program that makes itself up as it runs, with its own model of what should happen.
struct Program {
    rng: RefCell<fastrand::Rng>,
    event_loop: Weak<EventLoop>,
    clock: Arc<VirtualClock>,
    budget: Cell<u32>,
    in_timer: Cell<bool>,
    lines: RefCell<HashMap<Line, VecDeque<u32>>>,
    cancellable: RefCell<BTreeMap<u32, (Line, Step)>>,
}

impl Program {
    fn act(self: &Rc<Self>, event_loop: &EventLoop) {
        let actions = self.rng.borrow_mut().u32(0..4);
        for _ in 0..actions {
            let choice = self.rng.borrow_mut().u32(0..12);
            match choice {
                0 => self.clock.skip_to(self.clock.now() + Duration::from_millis(self.rng.borrow_mut().u64(0..30))),
                1 => self.cancel_one(event_loop),
                _ if self.budget.get() > 0 => self.schedule(event_loop, choice),
                _ => {}
            }
        }
    }

    fn schedule(self: &Rc<Self>, event_loop: &EventLoop, choice: u32) {
        let (id, random) = (self.budget.replace(self.budget.get() - 1), self.rng.borrow_mut().usize(..));
        let delay = Duration::from_millis([0, 0, 1, 4, 20][random % 5]);
        let sources = [
            TaskSource::UserInteraction,
            TaskSource::PostedMessage,
            TaskSource::Networking,
            TaskSource::DomManipulation,
            TaskSource::Navigation,
        ];
        let line = match choice {
            2..5 => Line::Task(sources[random % sources.len()]),
            5..8 => Line::Microtask,
            8 => Line::AnimationFrame,
            9 => Line::Idle,
            _ if self.in_timer.get() => Line::NestedTimer,
            _ => Line::Timer(delay),
        };
        self.lines.borrow_mut().entry(line).or_default().push_back(id);
        let (program, set_at) = (self.clone(), event_loop.now());
        let body = move |event_loop: &EventLoop| {
            let is_timer = matches!(line, Line::Timer(_) | Line::NestedTimer);
            assert!(!is_timer || event_loop.now() >= set_at + delay, "a timer ran early");
            program.begin(line, id);
            program.in_timer.update(|was| is_timer || (was && line == Line::Microtask));
            program.act(event_loop);
        };
        let cancel: Step = match line {
            Line::Microtask if random % 2 == 0 => return event_loop.queue_microtask(label(), body),
            Line::Microtask => {
                let weak = self.event_loop.clone();
                event_loop.spawn(label(), async move { body(&weak.upgrade().unwrap()) });
                return;
            }
            Line::Task(source) => {
                let task = event_loop.queue_task(source, label(), body);
                Box::new(move |event_loop| event_loop.cancel_task(task))
            }
            Line::AnimationFrame => {
                let request = event_loop.request_animation_frame(label(), move |event_loop, _| body(event_loop));
                Box::new(move |event_loop| event_loop.cancel_animation_frame(request))
            }
            Line::Idle => {
                let request = event_loop.request_idle_callback(None, label(), move |event_loop, _| body(event_loop));
                Box::new(move |event_loop| event_loop.cancel_idle_callback(request))
            }
            Line::Timer(_) | Line::NestedTimer => {
                let timer = event_loop.set_timeout(delay, label(), body);
                Box::new(move |event_loop| event_loop.clear_timer(timer))
            }
        };
        self.cancellable.borrow_mut().insert(id, (line, cancel));
    }

    fn begin(&self, line: Line, id: u32) {
        let mut lines = self.lines.borrow_mut();
        let microtasks = lines.get(&Line::Microtask).map_or(0, VecDeque::len);
        assert!(line == Line::Microtask || microtasks == 0, "{line:?} ran while microtasks were waiting");
        let waiting = lines.get_mut(&line).unwrap();
        let place = waiting.iter().position(|&other| other == id).expect("it ran twice, or after it was cancelled");
        assert!(place == 0 || line == Line::NestedTimer, "{line:?} ran out of order");
        waiting.remove(place);
        self.cancellable.borrow_mut().remove(&id);
    }

    fn cancel_one(&self, event_loop: &EventLoop) {
        let id = self.rng.borrow_mut().choice(self.cancellable.borrow().keys().copied());
        if let Some((line, cancel)) = id.and_then(|id| self.cancellable.borrow_mut().remove(&id)) {
            self.lines.borrow_mut().get_mut(&line).unwrap().retain(|&other| Some(other) != id);
            cancel(event_loop);
        }
    }
}

/// Every item that the trace shows arriving leaves exactly once, and all that starts ends.
fn check_trace(trace: &Trace) {
    let (mut waiting, mut depth) = (HashMap::new(), 0);
    for record in trace.records() {
        match record.event {
            Event::Queued { queue, item } => assert!(waiting.insert(item.id, Some(queue)).is_none()),
            Event::TimerSet { item, .. } => assert!(waiting.insert(item.id, None).is_none()),
            Event::TimerFired { id, due } => assert!(waiting.remove(&id) == Some(None) && record.at >= due),
            Event::TimerCancelled { id, .. } => assert_eq!(waiting.remove(&id), Some(None)),
            Event::Cancelled { queue, id } | Event::Released { queue, id } => {
                assert_eq!(waiting.remove(&id), Some(Some(queue)))
            }
            Event::Started { queue, id, reason, .. } => {
                assert_eq!(waiting.remove(&id), Some(Some(queue)));
                let is_task = matches!(queue, Queue::Task(_));
                assert!(is_task == reason.is_some() && is_task == (depth == 0));
                depth += 1;
            }
            Event::Ended => depth -= 1,
            _ => {}
        }
    }
    assert!(waiting.is_empty() && depth == 0);
}

#[test]
fn random_programs_keep_the_rules() {
    let mut scheduled = 0;
    for seed in 0..400 {
        let (event_loop, clock) = new_loop();
        let rng = fastrand::Rng::with_seed(seed).into();
        let program = Rc::new(Program {
            rng,
            event_loop: Rc::downgrade(&event_loop),
            clock: clock.clone(),
            budget: 300.into(),
            in_timer: false.into(),
            lines: RefCell::default(),
            cancellable: RefCell::default(),
        });
        let first = program.clone();
        event_loop
            .queue_task(TaskSource::Networking, label(), move |event_loop| (0..5).for_each(|_| first.act(event_loop)));
        run(&event_loop, &clock);
        assert!(program.lines.borrow().values().all(VecDeque::is_empty), "seed {seed}: something never ran");
        check_trace(event_loop.trace());
        scheduled += 300 - program.budget.get();
    }
    assert!(scheduled > 40_000, "the programs died out: {scheduled}");
}

/// Returns a log, and a way to make callbacks that write to it.
fn logger<T: 'static>() -> (Rc<RefCell<Vec<T>>>, impl Fn(T) -> Step + Clone) {
    let log = Rc::new(RefCell::new(Vec::new()));
    (log.clone(), move |entry| {
        let log = log.clone();
        Box::new(move |_: &EventLoop| log.borrow_mut().push(entry)) as Box<dyn FnOnce(&EventLoop)>
    })
}

#[test]
fn input_goes_first_and_its_frame_holds_other_tasks_back() {
    let ((event_loop, clock), (log, note)) = (new_loop(), logger());
    let (frame, moved) = (note("frame"), note("move"));
    event_loop.queue_task(TaskSource::Idle, label(), note("idle"));
    event_loop.set_timeout(Duration::ZERO, label(), note("timer"));
    event_loop.queue_aligned_input(label(), PageTime::ZERO, moved);
    event_loop.queue_input(label(), PageTime::ZERO, |it| _ = it.request_animation_frame(label(), |it, _| frame(it)));
    run(&event_loop, &clock);
    assert_eq!(*log.borrow(), ["move", "frame", "timer", "idle"]);
}

#[test]
fn a_hidden_page_gets_no_frames_and_wakes_once_a_second() {
    let ((event_loop, clock), (log, note)) = (new_loop(), logger());
    let frame = note("frame");
    event_loop.request_animation_frame(label(), |it, _| frame(it));
    event_loop.set_timeout(Duration::from_millis(10), label(), note("timer"));
    event_loop.set_visible(false);
    run(&event_loop, &clock);
    assert_eq!((&log.borrow()[..], clock.now().as_millis().floor()), (&["timer"][..], 1000.0));
    event_loop.set_visible(true);
    run(&event_loop, &clock);
    assert_eq!(*log.borrow(), ["timer", "frame"]);
}

#[test]
fn a_wake_from_another_thread_arrives_as_a_task() {
    let (event_loop, clock) = new_loop();
    let (sender, wakers) = std::sync::mpsc::channel();
    event_loop.queue_task(TaskSource::Networking, label(), |it| {
        let pending_for_ever = std::future::poll_fn(move |context| {
            sender.send(context.waker().clone()).map(|()| std::task::Poll::Pending).unwrap()
        });
        it.spawn(label(), pending_for_ever);
    });
    run(&event_loop, &clock);
    let waker = wakers.recv().unwrap();
    std::thread::spawn(|| waker.wake()).join().unwrap();
    run(&event_loop, &clock);
    let snapshot = event_loop.trace().snapshot(clock.now());
    assert_eq!(
        [Queue::Microtask, Queue::Task(TaskSource::PostedMessage)].map(|queue| snapshot.queue(queue).passed),
        [1, 1]
    );
    assert!(wakers.try_recv().is_ok());
}
