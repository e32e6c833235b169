//! Names functions, lines and stacks for the trace.

use rquickjs::IntoJs;
use rquickjs::qjs::{self, JSValue};
use smallvec::SmallVec;

use super::layout::{CodePoint, class_and_data};
use super::messages::Callee;
use super::scripts::is_built_in;
use super::sources::NamedPoint;
use super::values::{self, Property, Value};
use super::{Engine, ScriptText};
use crate::trace::{Event, Kind, Label, Position, Site, SiteId};

/// A sample holds so many of the innermost frames.
pub const SAMPLED_FRAMES: usize = 16;
/// A page can make up names without end.
const MAX_NAMES_KEPT: usize = 1024;

#[derive(Clone, Copy, Default)]
pub struct Place {
    pub site: SiteId,
    /// The same for every place on this line of this function, so that samples add up by line.
    whole_line: SiteId,
    pub line: u32,
    /// The nearest marked line above, or 0.
    pub after: u32,
    is_built_in: bool,
    has_inferred_name: bool,
}

impl Place {
    /// The site of its line, unless stacks leave it out.
    pub fn visible_line(self) -> Option<SiteId> {
        (!self.is_built_in).then_some(self.whole_line)
    }
}

impl Engine {
    /// Names a callback that the running line is about to queue.
    pub fn label(&self, kind: Kind, callback: &Value) -> Label {
        Label { kind, callback: self.function_site(callback), origin: self.origin() }
    }

    /// Names other work that the running line is about to queue.
    pub fn named(&self, kind: Kind, name: &str) -> Label {
        Label { kind, callback: self.name_site(name), origin: self.origin() }
    }

    /// Names the task that runs a program's main file.
    pub fn label_of_main(&self, ScriptText { file, .. }: &ScriptText) -> Label {
        let position = Some(Position { file: file.clone(), line: 1, column: 1 });
        Label::of(Kind::Script, self.event_loop.trace().intern(Site { name: file.clone(), position }))
    }

    /// The running line, which is about to queue or print something. The stack recorded last may be that
    /// of a function which has since returned, and a line that does this again is a step again.
    #[inline]
    pub(super) fn origin(&self) -> SiteId {
        if !self.event_loop.records_lines() || self.internals.get().frames().next().is_none() {
            return self.current_site();
        }
        self.event_loop.off_the_clock(|| {
            self.leave_line();
            self.sample();
            self.current_site()
        })
    }

    pub fn name_site(&self, name: &str) -> SiteId {
        let known = self.names.borrow().get(name).copied();
        known.unwrap_or_else(|| {
            let (site, mut names) = (self.event_loop.trace().name(name), self.names.borrow_mut());
            if names.len() == MAX_NAMES_KEPT {
                names.clear();
            }
            *names.entry(name.into()).or_insert(site)
        })
    }

    pub fn function_site(&self, function: &Value) -> SiteId {
        self.raw_function_site(function.as_raw())
    }

    /// Whether the name at `site` is inferred, and so is not the function's own.
    pub fn has_inferred_name(&self, site: SiteId) -> bool {
        self.sites.borrow().values().any(|place| place.site == site && place.has_inferred_name)
    }

    /// The innermost line of script that is running.
    pub fn current_site(&self) -> SiteId {
        let internals = self.internals.get();
        let mut places = internals.frames().map(|point| self.place(point));
        places.find(|place| !place.is_built_in).map_or(SiteId::UNKNOWN, |place| place.site)
    }

    pub(super) fn raw_function_site(&self, function: JSValue) -> SiteId {
        let internals = self.internals.get();
        if let Some(point) = internals.definition(function) {
            return self.site(point);
        }
        self.name_site(match class_and_data(function).0 {
            0 => "(passes it on)",
            class if class == internals.classes.settling[0] => "resolve",
            class if class == internals.classes.settling[1] => "reject",
            _ => "(built in)",
        })
    }

    #[inline]
    pub(super) fn site(&self, point: CodePoint) -> SiteId {
        self.place(point).site
    }

    pub(super) fn place(&self, point: CodePoint) -> Place {
        let key = point.key();
        if let Some(&site) = self.sites.borrow().get(&key) {
            return site;
        }
        // SAFETY: the function is alive, and with it the atom. It is kept for good, so that its number in the key
        // never comes to mean another file.
        unsafe { qjs::JS_DupAtom(self.ctx.as_raw().as_ptr(), key.file) };
        let named = self.name_point(point);
        let own_name = self.own_name(point.function).unwrap_or_else(|| named.declared_name.clone());
        let has_inferred_name = own_name.is_empty();
        let name = match own_name {
            _ if named.is_top_level() => "(script)".into(),
            name if name.is_empty() => self.sources.borrow().find_inferred_name(&named).unwrap_or_default().into(),
            name => name,
        };
        let position = self.sources.borrow().locate_point(&named);
        let line = position.line;
        // The engine's own bytecode, such as that of `Array.fromAsync`, has no lines.
        let is_built_in = is_built_in(&named.file) || line == 0;
        let after = self.sources.borrow().marked_line_above(&position);
        let intern = |position| {
            self.event_loop
                .trace()
                .intern(Site { name: name.as_str().into(), position: (!is_built_in).then_some(position) })
        };
        let (whole_line, site) = (intern(Position { column: 1, ..position.clone() }), intern(position));
        *self.sites.borrow_mut().entry(key).or_insert(Place {
            site,
            whole_line,
            line,
            after,
            is_built_in,
            has_inferred_name,
        })
    }

    /// The callee that `point` calls.
    pub(super) fn find_callee(&self, point: CodePoint) -> Option<Callee> {
        self.sources.borrow().find_callee(&self.name_point(point))
    }

    fn name_point(&self, point: CodePoint) -> NamedPoint {
        // SAFETY: the function is alive, and with it its atoms.
        let read_atom = |atom| unsafe { values::atom_text(&self.ctx, atom, false) };
        NamedPoint { point, file: read_atom(point.key().file), declared_name: read_atom(point.declared_name()) }
    }

    /// An arrow function gets its name from where it is put, which only the object knows.
    fn own_name(&self, function: JSValue) -> Option<String> {
        // SAFETY: the function is alive.
        let function = unsafe { values::borrow(&self.ctx, function) }.into_object()?;
        match values::own_property(&function, &"name".into_js(&self.ctx).ok()?).ok()?? {
            Property::Data(name) => name.as_string()?.to_string_lossy().ok(),
            Property::Accessor { .. } => None,
        }
    }

    /// Records the stack, and any promises and jobs that the trace has not yet heard of.
    pub(super) fn sample(&self) {
        self.publish_jobs_and_promises();
        self.record_stack();
    }

    pub(super) fn record_stack(&self) {
        self.event_loop.record_all(self.stack_sample());
    }

    /// The caller must have published the jobs that the engine has queued.
    pub(super) fn stack_sample(&self) -> impl Iterator<Item = Event> {
        if self.event_loop.records_lines() {
            self.capture_stack();
        }
        let internals = self.internals.get();
        let mut frames = internals.frames();
        let lines = frames.by_ref().filter_map(|point| self.place(point).visible_line());
        let innermost = lines.take(SAMPLED_FRAMES).collect();
        create_stack_events(innermost, frames.count())
    }
}

/// The records of a stack that has `outer_count` more frames beneath `innermost`.
pub fn create_stack_events(
    innermost: SmallVec<SiteId, SAMPLED_FRAMES>,
    outer_count: usize,
) -> impl Iterator<Item = Event> {
    let sampled = Event::StackSampled { depth: (innermost.len() + outer_count) as u32 };
    [sampled].into_iter().chain(innermost.into_iter().map(|site| Event::StackFrame { site }))
}
