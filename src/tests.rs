//! Stepping and rewinding a real page, through the handles that the window uses.

mod step_properties;

use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use crate::document::{Direction, Document};
use crate::page::{Action, Audience, Breakpoints, Button, ClockKind, Pace, Page, Settings, Speed};
use crate::shell::{Options, Playback};
use crate::trace::{Event, Grain, HistorySize, Kind, PromiseState, Queue, Snapshot, Step, StepNumber, TaskSource};
use crate::{explain, web};

const PATIENCE: Duration = Duration::from_secs(60);

struct Stepped {
    page: Page,
    woken: Receiver<()>,
}

impl Stepped {
    fn start(text: &str, adjust: impl FnOnce(&mut Settings)) -> Self {
        let mut settings = Options::default().settings().unwrap();
        (settings.clock, settings.wishes.pace) = (ClockKind::Virtual, Pace::Stepping(Grain::Line));
        adjust(&mut settings);
        let recipe = web::recipe(Document::new("a.js", text).manuscript(), Default::default()).unwrap();
        let (wake, woken) = mpsc::channel();
        Self { page: Page::start(recipe, settings, move || _ = wake.send(())).unwrap(), woken }
    }

    /// Waits for the page to pause, and gives nothing if it ends instead.
    fn pause(&self) -> Option<(Snapshot, Step)> {
        while self.page.pace() != Pace::Paused {
            self.page.ending().is_none().then_some(())?;
            self.page.take_picture(Default::default());
            self.woken.recv_timeout(PATIENCE).unwrap();
        }
        let (snapshot, step) = self.page.trace().present(self.page.now());
        Some((snapshot, step.unwrap()))
    }

    fn go(&self, pace: Pace) -> Option<(Snapshot, Step)> {
        self.page.set_pace(pace);
        self.pause()
    }

    fn every(&self, pace: Pace) -> Vec<(Snapshot, Step)> {
        std::iter::successors(self.pause(), |_| self.go(pace)).collect()
    }

    fn line(&self, step: &Step) -> Option<u32> {
        let Event::LineReached { site, .. } = step.record.event else { return None };
        self.page.trace().site(site).position.map(|at| at.line)
    }

    fn lines(&self, steps: &[(Snapshot, Step)]) -> Vec<u32> {
        steps.iter().filter_map(|(_, step)| self.line(step)).collect()
    }

    fn names(&self) -> explain::Names<'_> {
        explain::Names { trace: self.page.trace(), main_file: "a.js" }
    }
}

fn on_lines(lines: &[u32]) -> Breakpoints {
    Breakpoints(lines.iter().map(|&line| ("a.js".into(), line)).collect())
}

#[test]
fn rewinding_rebuilds_the_state_that_was_seen_live_at_every_step() {
    // The queues grow far longer than a chunk of history, and are left from the middle as well as the front.
    let program = "async function main() {
            await new Promise((done) => requestAnimationFrame(done));
            const ids = Array.from({ length: 6000 }, (_, i) => setTimeout(() => {}, (i * 7919) % 50));
            ids.filter((_, i) => i % 3 == 0).reverse().forEach(clearTimeout);
            for (let i = 0; i < 5000; i++) scheduler.postTask(() => {}, { priority: i > 4500 ? 'user-blocking' : 'background' });
            document.body.onclick = () => queueMicrotask(() => document.body.append('x'));
            document.body.click();
            await Promise.reject(1).catch(() => scheduler.yield());
        }
        main();";
    let run = Stepped::start(program, |_| ());
    let live = run.every(Pace::Stepping(Grain::Line));
    assert_eq!(StepNumber(0)..StepNumber(live.len() as u64), run.page.trace().steps());
    assert!(live.len() > 20_000);
    for (snapshot, step) in &live {
        assert_eq!(run.page.trace().snapshot_at(step.number).as_ref(), Some(snapshot), "{step:?}");
    }

    for case in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases/promises")).unwrap() {
        let Some(path) = Some(case.unwrap().path()).filter(|path| path.extension().unwrap_or_default() == "js") else {
            continue;
        };
        let run =
            Stepped::start(&format!("console.log = () => {{}}; {}", std::fs::read_to_string(&path).unwrap()), |_| ());
        for (snapshot, step) in run.every(Pace::Stepping(Grain::Line)) {
            assert_eq!(run.page.trace().snapshot_at(step.number), Some(snapshot), "{path:?}, {step:?}");
        }
    }
}

#[test]
fn lines_are_stepped_in_order_and_one_that_repeats_in_place_is_one_step() {
    let program = "function twice(n) {
            return 2 * n;
        }
        for (let i = 0; i < 2; i++)
            if (i)
                twice(i);
        const end = performance.now() + 20;
        while (performance.now() < end);
        [1, 2, 3].map((n) =>
            n + 1);";
    let run = Stepped::start(program, |_| ());
    assert_eq!(run.lines(&run.every(Pace::Stepping(Grain::Line))), [4, 5, 4, 5, 6, 2, 4, 7, 8, 9, 10]);
}

#[test]
fn breakpoints_are_hit_long_after_lines_have_stopped_being_recorded() {
    let program = "for (let round = 0; round < 3; round++) {
            for (let i = 0; i < 20000; i++) {
                round + i;
            }
            // A comment has no step of its own.
            round;
        }
        debugger;";
    let run = Stepped::start(program, |settings| settings.wishes.breakpoints = on_lines(&[5]));
    let pauses = run.every(Pace::Running);
    assert_eq!(run.lines(&pauses), [6, 6, 6, 8]);
    assert!(run.page.trace().records().iter().any(|record| record.event == Event::LinesRecorded { on: false }));
}

#[test]
fn an_endless_task_pauses_on_its_line_with_page_time_stopped_and_input_waiting() {
    for (endless, line) in
        [("\nfor (;;) {}", Some(2)), ("/(a+)+$/.test('a'.repeat(50) + 'b')", Some(1)), ("eval('for (;;);')", None)]
    {
        let run = Stepped::start(endless, |settings| {
            (settings.clock, settings.wishes.pace) = (ClockKind::Real, Pace::Running)
        });
        while run
            .page
            .trace()
            .snapshot(run.page.now())
            .task()
            .is_none_or(|task| run.page.now() - task.started < PATIENCE / 1000)
        {
            std::thread::yield_now();
        }
        let (before, step) = run.go(Pace::Pausing).unwrap();
        assert!(line.is_none() || run.line(&step) == line, "{endless}");

        run.page.send_input(Action::PointerDown((5.0, 5.0).into(), Button::Primary), Default::default());
        std::thread::sleep(Duration::from_millis(20));
        let after = run.page.trace().snapshot(run.page.now());
        assert_eq!((after.now, after.queue(Queue::Task(TaskSource::UserInteraction)).len), (before.now, 1));
    }
}

#[test]
fn an_await_is_a_suspended_function_and_then_a_microtask_with_its_chain_of_causes() {
    let program = "async function main() {
            await new Promise((done) => setTimeout(done, 50));
        }
        setTimeout(function later() { main(); });";
    let run = Stepped::start(program, |_| ());
    let steps = run.every(Pace::Stepping(Grain::Line));
    let find = |wanted: fn(&Event) -> bool| steps.iter().find(|(_, step)| wanted(&step.record.event)).unwrap();
    let state_awaited = |snapshot: &Snapshot| {
        let awaited = snapshot.promises.iter().find(|it| it.waiter.is_some_and(|waiter| waiter.kind == Kind::Await));
        awaited.map(|promise| (promise.state, run.names().callback(promise.waiter.unwrap())))
    };

    let (suspended, _) = find(|event| matches!(event, Event::Suspended { .. }));
    assert_eq!(state_awaited(suspended), Some((PromiseState::Pending, "main".into())));
    assert_eq!((suspended.queue(Queue::Microtask).len, suspended.stack.depth), (0, 1));

    let (resumed, _) = find(|event| matches!(event, Event::Started { queue: Queue::Microtask, .. }));
    assert_eq!(state_awaited(resumed), Some((PromiseState::Fulfilled, "main".into())));
    let chain = explain::chain(resumed.running[1].id.unwrap(), run.page.trace());
    assert_eq!(
        chain.map(|(label, _)| explain::provenance(label, run.names())).collect::<Vec<_>>(),
        [
            "the rest of main(), suspended on line 2",
            "the timeout later(), set on line 4",
            "the script, from the browser"
        ]
    );
}

#[test]
fn the_playhead_goes_back_with_the_picture_then_replays_and_carries_on() {
    let program = "let frame = 0;
        requestAnimationFrame(function paint() {
            document.body.style.background = `rgb(${++frame}, 0, 0)`;
            requestAnimationFrame(paint);
        });";
    let run = Stepped::start(program, |settings| settings.audience = Audience::Window);
    run.pause();
    (0..5).for_each(|_| drop(run.go(Pace::Stepping(Grain::Frame))));
    let (page, mut playback) = (&run.page, Playback::default());
    let red_on_show = |playback: &Playback| {
        let frame = playback.moment(page, Speed::REAL).0.frames.recent.back().unwrap().number;
        page.picture_at((frame, page.now())).unwrap().picture().flatten().data_as_u8_slice()[0]
    };
    (0..2).for_each(|_| playback.step(page, Direction::Back, Grain::Frame));
    assert_eq!(red_on_show(&playback), 3);
    playback.step(page, Direction::Back, Grain::Task);
    assert_eq!(red_on_show(&playback), 2);

    let (began, later) = (Instant::now(), Instant::now() + PATIENCE);
    playback.toggle_pause(page, began);
    playback.advance(page, Speed::REAL, &on_lines(&[4]), later);
    assert_eq!(
        (playback.is_in_the_past(), run.line(&playback.moment(page, Speed::REAL).1.step.unwrap())),
        (true, Some(4))
    );
    playback.toggle_pause(page, began);
    playback.advance(page, Speed::REAL, &Breakpoints::default(), later);
    assert_eq!((playback.is_in_the_past(), page.pace()), (false, Pace::Running));
}

#[test]
fn old_steps_are_let_go_and_ten_minutes_of_frame_times_are_not() {
    let run = Stepped::start("(function tick() { requestAnimationFrame(tick) })()", |settings| {
        (settings.history, settings.time_limit) = (HistorySize { bytes: 8 << 20 }, Some(Duration::from_secs(700)));
        settings.wishes.pace = Pace::Running;
    });
    assert!(run.pause().is_none());
    let (trace, kept) = (run.page.trace(), run.page.trace().steps());
    assert!(kept.start > StepNumber(0) && trace.bytes_of_records() < 8 << 20);
    assert!(trace.snapshot_at(kept.start).is_some() && trace.snapshot_at(StepNumber(kept.start.0 - 1)).is_none());
    let oldest = trace.with_state(|state| state.frames().recent[0].ended);
    assert!((599..602).contains(&(run.page.now() - oldest).as_secs()));
}
