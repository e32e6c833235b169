//! What the panels can see of a loop that is in the middle of a task.

use std::time::Duration;

use loopscope::event_loop::{Clock, EventLoop};
use loopscope::time::{PageTime, Refresh, RefreshGrid};
use loopscope::trace::{Culprit, Event, FrameNumber, HEAD_LEN, HistorySize, Queue, Snapshot, TaskSource, Trace};

use crate::loop_rules::{label, new_loop, run};

/// The view from outside, 100 ms after `block` has run in a task that has not ended.
fn while_blocked(block: impl FnOnce(&EventLoop) + 'static) -> (Snapshot, Trace) {
    let ((event_loop, clock), (sender, seen)) = (new_loop(), std::sync::mpsc::channel());
    let inner_clock = clock.clone();
    event_loop.queue_task(TaskSource::Networking, label(), move |event_loop| {
        block(event_loop);
        event_loop.publish_microtasks();
        sender.send(event_loop.trace().snapshot(inner_clock.now() + Duration::from_millis(100))).unwrap();
    });
    run(&event_loop, &clock);
    (seen.recv().unwrap(), event_loop.trace().clone())
}

#[test]
fn timers_input_and_the_frame_pile_up_behind_a_blocked_task() {
    let (snapshot, _) = while_blocked(|event_loop| {
        for ms in [10, 20, 500] {
            event_loop.set_timeout(Duration::from_millis(ms), label(), |_| ());
        }
        event_loop.request_animation_frame(label(), |_, _| ());
        event_loop.trace().record(event_loop.now(), Event::InputArrived { label: label(), aligned: false });
    });
    let sources = [TaskSource::Timer, TaskSource::UserInteraction, TaskSource::Rendering];
    assert_eq!(sources.map(|source| snapshot.queue(Queue::Task(source)).len), [2, 1, 1]);
    assert_eq!((snapshot.timers.len, snapshot.running.len()), (1, 1));
}

#[test]
fn a_million_items_are_counted_but_not_copied_and_the_history_stays_bounded() {
    let (snapshot, trace) = while_blocked(|event_loop| {
        for _ in 0..1_000_000 {
            event_loop.queue_task(TaskSource::PostedMessage, label(), |_| ());
            event_loop.queue_microtask(label(), |_| ());
        }
    });
    let after = trace.snapshot(PageTime::ZERO);
    for queue in [Queue::Task(TaskSource::PostedMessage), Queue::Microtask] {
        assert_eq!((snapshot.queue(queue).len, snapshot.queue(queue).head.len()), (1_000_000, HEAD_LEN));
        assert_eq!((after.queue(queue).len, after.queue(queue).passed), (0, 1_000_000));
    }
    assert!(trace.steps().start.0 > 0 && trace.bytes_of_records() <= HistorySize::default().for_records());
}

/// Frames 1 to 4 are on time. The fifth is wanted for refresh 5, and `took` so many milliseconds.
fn with_a_fifth_frame(took: u64, shown: &[(u32, i64)]) -> Trace {
    let (trace, period, raster) = (Trace::default(), Duration::from_millis(10), Duration::ZERO);
    for number in 1..=shown.last().unwrap().0 {
        let (refresh, took) = (Refresh(number.into()), Duration::from_millis(if number == 5 { took } else { 1 }));
        let due = PageTime::ZERO + period * number;
        trace.record(due, Event::FrameWanted { refresh, due, offset: Duration::ZERO, period, is_optional: false });
        trace.record(due + took, Event::FrameEnded { number: FrameNumber(number), took });
        let shown = shown.iter().find(|(other, _)| *other == number).map(|&(_, refresh)| Refresh(refresh));
        if let Some(refresh) = shown.or((number < 5).then_some(refresh)) {
            trace.record(due + took, Event::FrameShown { number: FrameNumber(number), refresh, raster });
        }
    }
    trace
}

#[test]
fn a_frame_that_was_ready_in_time_and_shown_late_is_not_blamed_on_the_page() {
    let figures = with_a_fifth_frame(1, &[(5, 9)]).figures(PageTime::ZERO);
    assert_eq!((figures.dropped, figures.lost, figures.worst[0].diagnosis.culprit), (4, 4, Culprit::NotThePage));
}

#[test]
fn a_late_picture_that_is_replaced_unshown_leaves_its_wait_to_the_next() {
    let figures = with_a_fifth_frame(40, &[(6, 9)]).figures(PageTime::ZERO);
    assert_eq!((figures.dropped, figures.frame_times.longest()), (4, Some(Duration::from_millis(40))));
}

#[test]
fn a_refresh_is_dropped_only_while_a_picture_is_awaited() {
    let trace = Trace::default();
    // Each frame's refresh as wanted and as shown: on time, late by two, at once, and after a rest.
    for (number, (wanted, shown)) in
        (1..).map(FrameNumber).zip([(1, 1), (2, 2), (3, 3), (4, 4), (5, 7), (6, 8), (40, 40)])
    {
        let events = [
            Event::FrameWanted {
                offset: Duration::ZERO,
                refresh: Refresh(wanted),
                due: PageTime::ZERO,
                period: Duration::from_millis(16),
                is_optional: false,
            },
            Event::FrameEnded { number, took: Duration::ZERO },
            Event::FrameShown { number, refresh: Refresh(shown), raster: Duration::ZERO },
        ];
        trace.record_all(PageTime::ZERO, events);
    }
    let frames = trace.snapshot(PageTime::ZERO).frames;
    assert_eq!(frames.recent.iter().skip(3).map(|frame| frame.dropped).collect::<Vec<_>>(), [0, 2, 0, 0]);
}

/// Records a frame every `interval` from `start`, each shown in the refresh in which it is wanted.
fn record_frames(trace: &Trace, start: PageTime, interval: Duration, numbers: std::ops::Range<u32>) {
    let grid = RefreshGrid::new(60.0);
    for (index, number) in numbers.map(FrameNumber).enumerate() {
        let refresh = grid.refresh_at(start + interval * index as u32);
        let due = grid.start_of(refresh);
        let offset = Duration::ZERO;
        trace.record(due, Event::FrameWanted { refresh, due, offset, period: grid.period(), is_optional: false });
        trace.record(due, Event::FrameEnded { number, took: Duration::ZERO });
        trace.record(due, Event::FrameShown { number, refresh, raster: Duration::ZERO });
    }
}

#[test]
fn a_low_frame_rate_is_measured_steadily_and_falls_to_zero_when_frames_stop() {
    for fps in [1.5, 6.0, 20.0, 60.0] {
        let trace = Trace::default();
        let interval = Duration::from_secs_f64(1.0 / fps) + Duration::from_nanos(1);
        let frame_count = (5.0 * fps) as u32;
        record_frames(&trace, PageTime::ZERO, interval, 1..frame_count + 1);
        let measure = |millis| {
            trace.with_state(|state| state.frames().measure_frame_rate(PageTime::ZERO + Duration::from_millis(millis)))
        };
        for millis in (2000..4000).step_by(37) {
            assert!((measure(millis) / fps - 1.0).abs() < 0.05, "{} fps at {millis} ms, not {fps}", measure(millis));
        }
        assert_eq!(measure(6100), 0.0);
    }
}
