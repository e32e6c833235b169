//! A run as Trace Event JSON, which Perfetto and Chrome's Performance panel load.

use std::io::{self, Write};
use std::ops::Range;

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use crate::explain::{self, Names, words};
use crate::time::PageTime;
use crate::trace::{Event, LoopId, Profile, Queue, Record, Slice, What};

#[derive(Clone, Copy)]
enum Track {
    Loop(LoopId),
    Raster,
    Window,
    Display,
    Idle,
    Pool(u8),
}

impl Track {
    const PAGE: Self = Self::Loop(LoopId::PAGE);

    fn id(self) -> u32 {
        match self {
            Self::Loop(LoopId(id)) => 1 + 100 * u32::from(id),
            Self::Raster => 2,
            Self::Window => 3,
            Self::Display => 4,
            Self::Idle => 5,
            Self::Pool(thread) => 10 + u32::from(thread),
        }
    }
}

fn micros(time: PageTime) -> f64 {
    time.as_nanos() as f64 / 1e3
}

struct Writer<'a, W> {
    out: W,
    names: Names<'a>,
    now: PageTime,
    last_id: u64,
}

/// It holds what the history does, up to `now`.
pub fn write_trace_events(mut out: impl Write, names: Names, now: PageTime) -> io::Result<()> {
    let process = json!({ "ph": "M", "pid": 1, "name": "process_name", "args": { "name": names.main_file } });
    write!(out, "{{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n{process}")?;
    let mut writer = Writer { out, names, now, last_id: 0 };
    writer.name(Track::Display, "Display")?;
    writer.slices()?;
    writer.frames_and_input()?;
    writer.flows_counters_and_marks()?;
    writer.out.write_all(b"\n]}\n")
}

impl<W: Write> Writer<'_, W> {
    fn event(&mut self, track: Track, mut event: Value) -> io::Result<()> {
        (event["pid"], event["tid"]) = (1.into(), track.id().into());
        write!(self.out, ",\n{event}")
    }

    fn name(&mut self, track: Track, name: &str) -> io::Result<()> {
        self.event(track, json!({ "ph": "M", "name": "thread_name", "args": { "name": name } }))
    }

    fn slice(
        &mut self,
        track: Track,
        [category, name]: [&str; 2],
        span: Range<PageTime>,
        args: Value,
    ) -> io::Result<()> {
        let (ts, dur) = (micros(span.start), (span.end - span.start).as_nanos() as f64 / 1e3);
        self.event(track, json!({ "ph": "X", "cat": category, "name": name, "ts": ts, "dur": dur, "args": args }))
    }

    /// For spans that may overlap others. Those given together share a track, the outermost first.
    fn overlapping(&mut self, category: &str, spans: &[(&str, Range<PageTime>)]) -> io::Result<()> {
        self.last_id += 1;
        let (id, Some(((name, whole), parts))) = (self.last_id, spans.split_first()) else { return Ok(()) };
        let parts = parts.iter().flat_map(|(name, span)| [("b", name, span.start), ("e", name, span.end)]);
        for (phase, name, at) in [("b", name, whole.start)].into_iter().chain(parts).chain([("e", name, whole.end)]) {
            self.event(Track::PAGE, json!({ "ph": phase, "cat": category, "name": name, "id": id, "ts": micros(at) }))?;
        }
        Ok(())
    }

    fn slices(&mut self) -> io::Result<()> {
        let mut profile = Profile::default();
        profile.update(self.names.trace);
        let others = [
            (Track::Raster, "Raster", &profile.raster),
            (Track::Window, "Window", &profile.present),
            (Track::Idle, "Idle periods", &profile.idle),
        ];
        let mut rows: Vec<_> = others.into_iter().map(|(track, name, row)| (track, name.to_owned(), row)).collect();
        rows.extend(
            (0..).zip(&profile.pool).map(|(thread, row)| (Track::Pool(thread), format!("Pool {}", thread + 1), row)),
        );
        for (&id, flame) in &profile.loops {
            let name = if id == LoopId::PAGE {
                "Page".into()
            } else {
                format!("Worker {}", self.names.trace.site(flame.name).name)
            };
            rows.extend(flame.rows.iter().map(|row| (Track::Loop(id), name.clone(), row)));
        }
        for (track, name, row) in rows.into_iter().filter(|(.., row)| !row.is_empty()) {
            self.name(track, &name)?;
            for slice @ &Slice { start, end, what, site, .. } in row.within(PageTime::ZERO..self.now) {
                let category = match what {
                    What::Work(_, Queue::Microtask) | What::Microtasks => "microtask",
                    What::Work(_, Queue::AnimationFrame) => "animation-frame",
                    What::Work(..) | What::IdlePeriod | What::Mark | What::Backlog | What::Pooled => "task",
                    What::Function(_) | What::NativeCall => "function",
                    What::ForcedLayout | What::Activity(_) => "browser",
                };
                let place = self.names.trace.site(site).position.map(|at| json!({ "file": at.file, "line": at.line }));
                let name = explain::slice_name(slice, self.names);
                self.slice(track, [category, &name], start..end.min(self.now), place.unwrap_or(json!({})))?;
            }
        }
        Ok(())
    }

    fn frames_and_input(&mut self) -> io::Result<()> {
        let (frames, metrics) =
            self.names.trace.with_metrics(|metrics, state| (state.frames().recent.clone(), metrics.clone()));
        let (mut janks, mut free_from) = (metrics.janks.kept().iter().peekable(), PageTime::ZERO);
        for (frame, (span, shown)) in frames.iter().filter_map(|it| Some((it, it.on_display().zip(it.shown)?))) {
            while janks.next_if(|jank| jank.frame.number < frame.number).is_some() {}
            let why =
                janks.next_if(|jank| jank.frame.number == frame.number).map(|jank| explain::why_late(jank, self.names));
            if frame.dropped > 0 {
                let args = json!({ "refreshes": frame.dropped, "why": why });
                self.slice(Track::Display, ["frame", "dropped"], span.start.max(free_from)..shown, args)?;
            }
            let args = json!({ "took_ms": frame.took.as_secs_f64() * 1e3 });
            self.slice(
                Track::Display,
                ["frame", &format!("frame {}", frame.number.0)],
                shown.max(free_from)..span.end,
                args,
            )?;
            free_from = span.end;
        }
        for it in metrics.interactions.events.kept() {
            let name = self.names.trace.site(it.name).name;
            let parts = [
                ("input delay", it.arrived..it.began),
                ("processing", it.began..it.handled),
                ("presentation delay", it.handled..it.shown),
            ];
            self.overlapping("input", &[&[(&*name, it.arrived..it.shown)], &parts[..]].concat())?;
        }
        Ok(())
    }

    fn flows_counters_and_marks(&mut self) -> io::Result<()> {
        // When each waiting item was queued from inside a task, which is where its arrow starts.
        let (mut queued_at, mut depths) = (FxHashMap::default(), FxHashMap::<LoopId, u32>::default());
        let (mut waiting, records) = self.names.trace.records_after_backlog();
        for Record { at, loop_id, event } in records {
            let (track, depth) = (Track::Loop(loop_id), depths.entry(loop_id).or_default());
            let change = match event {
                Event::Queued { item, .. } | Event::TimerSet { item, .. } | Event::MessageSent { item, .. } => {
                    let moved = item.cause.of(item.id).and_then(|earlier| queued_at.remove(&earlier));
                    queued_at.extend(if *depth > 0 { Some((track, at)) } else { moved }.map(|at| (item.id, at)));
                    if let Event::Queued { queue, .. } = event { Some((queue, 1)) } else { None }
                }
                Event::Started { queue, id, .. } => {
                    *depth += 1;
                    if let Some((sender, from)) = queued_at.remove(&id) {
                        let flow = |phase, at| json!({ "ph": phase, "cat": "queue", "name": "queued", "id": id.0, "ts": micros(at), "bp": "e" });
                        self.event(sender, flow("s", from))?;
                        self.event(track, flow("f", at))?;
                    }
                    Some((queue, -1))
                }
                Event::Cancelled { queue, .. } | Event::Released { queue, .. } => Some((queue, -1)),
                Event::MicrotasksCounted { waiting: count, .. } if loop_id == LoopId::PAGE => {
                    waiting[Queue::Microtask.index()] = count as usize;
                    Some((Queue::Microtask, 0))
                }
                Event::Called { .. } | Event::Ended => {
                    *depth = depth.saturating_add_signed(if event == Event::Ended { -1 } else { 1 });
                    None
                }
                Event::Marked { name, start, end } => {
                    self.mark(&self.names.trace.site(name).name, start..end).map(|()| None)?
                }
                _ => None,
            };
            if let Some((queue, change)) = change.filter(|_| loop_id == LoopId::PAGE) {
                let count = &mut waiting[queue.index()];
                *count = count.saturating_add_signed(change);
                self.event(
                    Track::PAGE,
                    json!({ "ph": "C", "name": queue_name(queue), "ts": micros(at), "args": { "waiting": count } }),
                )?;
            }
        }
        Ok(())
    }

    fn mark(&mut self, name: &str, span: Range<PageTime>) -> io::Result<()> {
        match span.is_empty() {
            true => self.event(
                Track::PAGE,
                json!({ "ph": "i", "s": "p", "cat": "user-timing", "name": name, "ts": micros(span.start) }),
            ),
            false => self.overlapping("user-timing", &[(name, span)]),
        }
    }
}

fn queue_name(queue: Queue) -> &'static str {
    match queue {
        Queue::Task(source) => words::source_name(source),
        Queue::AlignedInput => "Pointer moves",
        Queue::Microtask => "Microtasks",
        Queue::AnimationFrame => "Frame callbacks",
        Queue::Pending => "Not yet queued",
        Queue::NextTick => "Ticks",
        Queue::Pool => "Thread pool",
    }
}
