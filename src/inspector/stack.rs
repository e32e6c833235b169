//! The call stack, innermost frame first, and under it the chain of callbacks that led to it.

use egui::{Align2, Color32, Ui};

use super::pass::{Pass, Spot, Subject};
use super::queues::{HEADING_HEIGHT, ROW_HEIGHT};
use super::theme;
use super::widgets::{self, Chip};
use crate::explain::{self, Names, words};
use crate::language::{t, tr};
use crate::trace::{Event, Item, Kind, Position, Queue, Running, Site, Snapshot};

const LINK_HEIGHT: f32 = 19.0;

/// The stack as last sampled, or before any sample just the callback that the loop called.
fn frames(snapshot: &Snapshot, names: Names) -> Vec<Site> {
    if !snapshot.stack.is_known {
        return snapshot.running.last().map(|running| names.trace.site(running.label.callback)).into_iter().collect();
    }
    snapshot.stack.frames.iter().map(|&site| names.trace.site(site)).collect()
}

/// The lines that are running, innermost first.
pub fn running_positions(pass: &Pass) -> impl Iterator<Item = Position> {
    let frames = pass.view.held_task().map(|_| frames(&pass.view.snapshot, pass.names)).unwrap_or_default();
    // A function that has just been suspended is off the stack, but its `await` is the line to look at.
    let awaited = pass.view.playhead.step.and_then(|step| match step.record.event {
        Event::Suspended { label } | Event::Queued { item: Item { label, .. }, .. } => Some(label),
        _ => None,
    });
    let awaited = awaited.filter(|label| label.kind == Kind::Await).and_then(|label| pass.names.position(label));
    awaited.into_iter().chain(frames.into_iter().filter_map(|site| site.position))
}

/// That of the innermost item that is running.
pub fn color(snapshot: &Snapshot) -> Color32 {
    theme::color_of(innermost_item(snapshot).and_then(|running| running.queue).unwrap_or(Queue::Pending))
}

fn innermost_item(snapshot: &Snapshot) -> Option<&Running> {
    snapshot.running.iter().rfind(|running| running.queue.is_some())
}

pub fn show(ui: &mut Ui, pass: &Pass, rows: usize) {
    let (view, heading) = (pass.view, widgets::row(ui, HEADING_HEIGHT));
    widgets::heading(ui, heading, t("Call stack"));
    widgets::explain(ui, heading, || {
        t("The functions that are running, innermost first. Nothing else can run until the stack is empty. \
            Under it are the earlier callbacks that led here.")
        .into()
    });
    let depth = view.snapshot.stack.depth;
    if view.held_task().is_some() && depth > 1 {
        widgets::text(ui, heading, Align2::RIGHT_CENTER, &words::count(depth.into()), theme::bold(10.5), theme::dim());
    }
    let mut room = widgets::row(ui, rows as f32 * ROW_HEIGHT);
    let mut take = |height: f32| {
        let row = (room.height() >= height).then(|| room.with_max_y(room.top() + height));
        room.min.y += height;
        row
    };
    let chips = if pass.awaited == Some(Spot::Stack) { Vec::new() } else { chips(pass, rows) };
    let first = heading.translate([0.0, (HEADING_HEIGHT + ROW_HEIGHT) / 2.0].into());
    pass.note(Spot::Stack, first);
    if chips.is_empty() {
        widgets::text(ui, first, Align2::LEFT_CENTER, t("empty"), theme::sans(12.5), theme::faint());
        return;
    }
    for (chip, row) in chips.iter().map_while(|chip| Some((chip, take(ROW_HEIGHT)?))) {
        chip.paint(ui, row, row.width());
    }

    let Some((label, id)) = innermost_item(&view.snapshot).and_then(|running| Some((running.label, running.id?)))
    else {
        return;
    };
    for (link, row) in explain::chain(id, view.trace).map_while(|(link, _)| Some((link, take(LINK_HEIGHT)?))) {
        let text = format!("↑ {}", explain::provenance(link, pass.names));
        widgets::text(ui, row.shrink2([8.0, 0.0].into()), Align2::LEFT_CENTER, &text, theme::sans(11.5), theme::dim());
        if widgets::clickable(ui, row, &text).clicked() {
            pass.ask_about(Subject::Work(label, Some(id)), row);
        }
    }
}

fn chips(pass: &Pass, rows: usize) -> Vec<Chip> {
    let (snapshot, names) = (&pass.view.snapshot, pass.names);
    let Some((task, innermost)) = pass.view.held_task().zip(snapshot.running.last()) else { return Vec::new() };
    let line = |position: Option<Position>| position.map(|position| names.line(&position)).unwrap_or_default();
    let chip = |name: &str, detail| Chip { name: name.into(), detail, color: color(snapshot), past: false };

    let frames = frames(snapshot, names).into_iter();
    let mut chips: Vec<_> = frames.map(|site| chip(words::function(&site.name), line(site.position))).collect();
    let depth = (snapshot.stack.depth as usize).max(chips.len());
    if depth > rows {
        chips.truncate(rows - 1);
        chips.push(chip("…", tr!("{} more", words::count((depth - chips.len()) as u64))));
    } else if !snapshot.stack.is_known {
        chips[0].name = names.callback(innermost.label);
    }

    // The outermost frame is the one that the loop called.
    let entry = snapshot.running.iter().find(|it| !matches!(it.label.kind, Kind::Input | Kind::Event | Kind::Frame));
    let entry = snapshot
        .running
        .iter()
        .rfind(|it| matches!(it.queue, Some(Queue::Microtask | Queue::NextTick)))
        .or(entry)
        .unwrap_or(task);
    let role = match entry.label.kind {
        Kind::Listener => tr!("{} listener", names.trace.site(entry.label.origin).name),
        kind => words::kind_name(kind).into(),
    };
    if let Some(outermost) = chips.last_mut() {
        outermost.detail = [outermost.detail.as_str(), &role].join(" · ").trim_start_matches(" · ").into();
    }
    chips
}
