//! One loop's records as a flame chart.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Trace;
use super::record::{Activity, Event};
use super::row::{Row, STILL_OPEN, Slice, What};
use super::site::SiteId;
use super::work::{Queue, RenderingStep};
use crate::time::PageTime;

const MAX_DEPTH: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Open {
    /// With where its function is defined.
    Callback(Queue, SiteId),
    /// Functions of one name and file share a number.
    Function(usize),
    Microtasks,
    Paint,
}

/// What one loop's thread did.
#[derive(Default)]
pub struct Flame {
    /// Outermost first.
    pub rows: Vec<Row>,
    /// The name of a worker's script.
    pub name: SiteId,
    open: Vec<Open>,
    sample: Vec<SiteId>,
    sample_depth: usize,
    function_of: FxHashMap<SiteId, usize>,
    functions: FxHashMap<(Arc<str>, Option<Arc<str>>), usize>,
}

impl Flame {
    pub(super) fn read(&mut self, at: PageTime, event: Event, trace: &Trace) {
        let opening = |what, site| Slice::new(what, site, at, STILL_OPEN);
        match event {
            Event::Started { queue, label, .. } => {
                self.close_functions(at);
                self.open(
                    Open::Callback(queue, label.callback),
                    opening(What::Work(label.kind, queue), label.callback),
                );
            }
            Event::Called { label, nested } => {
                if !nested {
                    self.close_functions(at);
                }
                self.open(
                    Open::Callback(self.queue(), label.callback),
                    opening(What::Work(label.kind, self.queue()), label.callback),
                );
            }
            Event::Ended => {
                self.close_to(self.open.iter().rposition(|it| matches!(it, Open::Callback(..))).unwrap_or(0), at)
            }
            Event::MicrotasksCounted { ran, running, waiting } => {
                self.count_microtasks(at, ran, running.is_some(), waiting)
            }
            Event::StackSampled { depth } => {
                self.sample.clear();
                self.sample_depth = depth as usize;
                self.follow_sample(at, trace);
            }
            Event::StackFrame { site } => {
                self.sample.push(site);
                self.follow_sample(at, trace);
            }
            Event::Rendering { step } => {
                self.close_to(1, at);
                if step == RenderingStep::Paint {
                    self.open(Open::Paint, opening(What::Activity(Activity::Paint), SiteId::UNKNOWN));
                }
            }
            Event::ForcedLayout { site, took } => {
                self.add_parent_slice(Slice::new(What::ForcedLayout, site, at - took, at))
            }
            Event::NativeCallEnded { name, duration } => {
                self.add_parent_slice(Slice::new(What::NativeCall, name, at - duration, at))
            }
            Event::Finished { activity, began } => {
                self.add(self.open.len(), Slice::new(What::Activity(activity), SiteId::UNKNOWN, began, at))
            }
            _ => {}
        }
    }

    fn queue(&self) -> Queue {
        let queue = self.open.iter().rev().find_map(|open| match *open {
            Open::Callback(queue, _) => Some(queue),
            Open::Microtasks => Some(Queue::Microtask),
            Open::Function(_) | Open::Paint => None,
        });
        queue.unwrap_or(Queue::Pending)
    }

    fn add(&mut self, depth: usize, slice: Slice) {
        if depth < MAX_DEPTH {
            self.rows.resize_with(self.rows.len().max(depth + 1), Row::default);
            self.rows[depth].push(slice);
        }
    }

    fn open(&mut self, open: Open, slice: Slice) {
        self.add(self.open.len(), slice);
        self.open.push(open);
    }

    pub(super) fn close_to(&mut self, depth: usize, at: PageTime) {
        let rows = self.rows.iter_mut().take(self.open.len()).skip(depth);
        rows.filter_map(|row| row.0.back_mut()).for_each(|slice| slice.end = at.max(slice.start));
        self.open.truncate(depth);
    }

    /// The depth at which the innermost callback's functions begin.
    fn functions_begin(&self) -> usize {
        self.open.iter().rposition(|open| !matches!(open, Open::Function(_))).map_or(0, |depth| depth + 1)
    }

    fn close_functions(&mut self, at: PageTime) {
        self.close_to(self.functions_begin(), at);
    }

    /// Does nothing until the sample is whole, which that of a very deep stack never is.
    fn follow_sample(&mut self, at: PageTime, trace: &Trace) {
        if self.sample.len() != self.sample_depth || self.open.is_empty() {
            return;
        }
        let mut depth = self.functions_begin();
        // The functions beneath a nested callback have their slices already.
        let beneath = self.open[..depth].iter().filter(|open| matches!(open, Open::Function(_))).count();
        let mut shown = self.sample.len().saturating_sub(beneath);
        // So have the callbacks themselves.
        if let Some(&Open::Callback(_, own)) = self.open[..depth].last() {
            let (own, callbacks) = (self.function(own, trace), depth - beneath);
            let mut outermost = (0..shown).rev().take(callbacks);
            shown = outermost.find(|&index| self.function(self.sample[index], trace) == own).unwrap_or(shown);
        }
        for index in (0..shown).rev() {
            let site = self.sample[index];
            let function = Open::Function(self.function(site, trace));
            if self.open.get(depth) != Some(&function) {
                self.close_to(depth, at);
                self.open(
                    function,
                    Slice { start: at, end: STILL_OPEN, what: What::Function(self.queue()), site, count: 0 },
                );
            }
            depth += 1;
        }
        self.close_to(depth, at);
    }

    fn function(&mut self, site: SiteId, trace: &Trace) -> usize {
        *self.function_of.entry(site).or_insert_with(|| {
            let (site, next) = (trace.site(site), self.functions.len());
            *self.functions.entry((site.name, site.position.map(|at| at.file))).or_insert(next)
        })
    }

    fn count_microtasks(&mut self, at: PageTime, ran: u32, is_running: bool, waiting: u32) {
        let depth = self.open.iter().rposition(|open| *open == Open::Microtasks);
        if depth.is_none() && is_running {
            self.close_functions(at);
            self.open(
                Open::Microtasks,
                Slice { start: at, end: STILL_OPEN, what: What::Microtasks, site: SiteId::UNKNOWN, count: ran },
            );
        }
        let Some(depth) = depth else { return };
        if let Some(slice) = self.rows.get_mut(depth).and_then(|row| row.0.back_mut()) {
            slice.count = slice.count.saturating_add(ran);
        }
        if !is_running && waiting == 0 {
            self.close_to(depth, at);
        }
    }

    /// Adds a slice that is recorded after its parts, such as style and layout, and moves those one row down.
    fn add_parent_slice(&mut self, slice: Slice) {
        let depth = self.open.len();
        let is_part = |it: &mut Slice| it.start >= slice.start && matches!(it.what, What::Activity(_));
        let parts: Vec<_> = std::iter::from_fn(|| self.rows.get_mut(depth)?.0.pop_back_if(is_part)).collect();
        self.add(depth, slice);
        parts.into_iter().rev().for_each(|part| self.add(depth + 1, part));
    }
}
