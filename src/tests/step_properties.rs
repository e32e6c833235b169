//! Properties that every step of a seeded random async program must have.
//!
//! Each generated function has a unique name and is called once, so a name identifies a call.

use std::collections::HashMap;

use super::Stepped;
use crate::page::Pace;
use crate::trace::{Event, Grain, Item, Kind, Label, Queue, Site, Snapshot, Trace};

const SEED_COUNT: u64 = 40;
const MAX_DEPTH: u32 = 4;

struct ProgramGenerator {
    random: fastrand::Rng,
    declarations: String,
    function_count: u32,
}

impl ProgramGenerator {
    fn generate_program(seed: u64) -> String {
        let mut generator =
            Self { random: fastrand::Rng::with_seed(seed), declarations: String::new(), function_count: 0 };
        let calls: String = (0..2).map(|_| format!("{}\n.catch(() => {{}});\n", generator.generate_call(0))).collect();
        format!("onunhandledrejection = (event) => event.preventDefault();\n{}{calls}", generator.declarations)
    }

    fn allocate_name(&mut self) -> String {
        self.function_count += 1;
        format!("f{}", self.function_count)
    }

    fn generate_body(&mut self, depth: u32) -> String {
        (0..self.random.u32(1..4)).map(|_| self.generate_statement(depth + 1) + "\n").collect()
    }

    /// Declares a function that returns a promise, and returns a call of it.
    fn generate_call(&mut self, depth: u32) -> String {
        let name = self.allocate_name();
        let body = format!("void 0;\n{}", self.generate_body(depth));
        let (declaration, call) = match self.random.u32(0..5) {
            0 => (format!("const {name} = async () => {{\n{body}}};"), format!("{name}()")),
            1 => (format!("const {name}Owner = {{ async {name}() {{\n{body}}} }};"), format!("{name}Owner.{name}()")),
            2 => {
                (format!("class {name}Owner {{ async {name}() {{\n{body}}} }}"), format!("new {name}Owner().{name}()"))
            }
            3 => {
                let caller = self.allocate_name();
                let wrapper = format!("function {caller}() {{\nreturn {name}();\n}}");
                (format!("async function {name}() {{\n{body}}}\n{wrapper}"), format!("{caller}()"))
            }
            _ => (format!("async function {name}() {{\n{body}}}"), format!("{name}()")),
        };
        self.declarations += &(declaration + "\n");
        call
    }

    fn generate_promise(&mut self, depth: u32) -> String {
        match self.random.u32(0..if depth < MAX_DEPTH { 12 } else { 4 }) {
            0 => "Promise.resolve(1)".into(),
            1 => format!("new Promise((resolve) => setTimeout(resolve, {}))", self.random.u32(0..20)),
            2 => "new Promise((resolve) => queueMicrotask(resolve))".into(),
            3 if self.random.u32(0..3) == 0 => "Promise.reject(1)".into(),
            3 => "Promise.resolve({ then: (resolve) => resolve() })".into(),
            4 | 5 => {
                let combinator = self.random.choice(["all", "allSettled", "any", "race"]).unwrap();
                let [first, second] = [(); 2].map(|()| self.generate_promise(depth + 1));
                format!("Promise.{combinator}([\n{first},\n{second},\n])")
            }
            6 | 7 => {
                let method = self.random.choice(["then", "catch", "finally"]).unwrap();
                let [receiver, result] = [(); 2].map(|()| self.generate_promise(depth + 1));
                format!("{receiver}\n.{method}(\n() => {result},\n)")
            }
            _ => self.generate_call(depth),
        }
    }

    fn generate_statement(&mut self, depth: u32) -> String {
        match self.random.u32(0..if depth < MAX_DEPTH { 12 } else { 4 }) {
            0 => "await 1;".into(),
            1 => "await 1; await { then: (resolve) => setTimeout(resolve) };".into(),
            2 => format!("{};", self.generate_promise(depth)),
            4 => format!("try {{\n{}throw 1;\n}} catch {{\n{}}}", self.generate_body(depth), self.generate_body(depth)),
            5 => format!("setTimeout(() => {}, {});", self.generate_call(depth), self.random.u32(0..20)),
            6 => {
                let name = self.allocate_name();
                let generator_body = self.generate_body(depth);
                let yielded = self.generate_promise(depth + 1);
                self.declarations += &format!("async function* {name}() {{\n{generator_body}yield {yielded};\n}}\n");
                format!("for await (const value of {name}()) {{\n{}}}", self.generate_body(depth))
            }
            7 => format!("return {};", self.generate_promise(depth)),
            _ => format!("await {};", self.generate_promise(depth)),
        }
    }
}

/// Checks the steps of one run, in order.
struct StepChecker<'a> {
    source: &'a str,
    trace: &'a Trace,
    /// That of the step being checked, innermost first.
    stack: Vec<Site>,
    /// For each function that has begun, the frames that were really beneath it at its latest line.
    callers: HashMap<String, Vec<Site>>,
    /// The `await` of each function that is suspended.
    suspended: HashMap<String, Site>,
    nested_suspension_count: u64,
}

impl StepChecker<'_> {
    fn check_step(&mut self, event: Event, snapshot: &Snapshot) -> Result<(), String> {
        self.stack = snapshot.stack.frames.iter().map(|&site| self.trace.site(site)).collect();
        match event {
            Event::LineReached { site, .. } => {
                self.callers.insert(self.trace.site(site).name.to_string(), self.stack[1..].to_vec());
            }
            Event::Suspended { label } => self.check_suspension(label)?,
            Event::Queued { queue: Queue::Microtask, item: Item { label, .. } } => {
                self.check_origin(label)?;
                if snapshot.await_outcome.is_some_and(|outcome| outcome.was_settled) {
                    self.check_suspension(label)?;
                }
            }
            Event::Started { label, .. } if label.kind == Kind::Await => {
                let site = self.trace.site(label.callback);
                let suspension = self.suspended.remove(&*site.name);
                // Closing a generator awaits at its `yield` with no line in between, and that suspension has no step.
                let is_closing = suspension.is_none() && self.get_source_text(&site)?.starts_with("yield");
                if suspension.as_ref() != Some(&site) && !is_closing {
                    return Err(format!("{site:?} resumes, but was not suspended there"));
                }
                self.callers.insert(site.name.to_string(), Vec::new());
            }
            _ => {}
        }
        self.check_stack()
    }

    /// The rest of the line, from the position of `site`.
    fn get_source_text(&self, site: &Site) -> Result<&str, String> {
        let position = site.position.as_ref().ok_or("a job has no origin")?;
        Ok(&self.source.lines().nth(position.line as usize - 1).unwrap()[position.column as usize - 1..])
    }

    fn check_stack(&self) -> Result<(), String> {
        for frame in &self.stack {
            if !self.callers.contains_key(&*frame.name) {
                return Err(format!("the stack shows {frame:?}, which has not begun"));
            }
            if self.suspended.contains_key(&*frame.name) {
                return Err(format!("the stack shows {frame:?}, which is suspended"));
            }
        }
        Ok(())
    }

    /// A function leaves exactly its callers on the stack. None of those may be suspended, so suspensions nest.
    fn check_suspension(&mut self, label: Label) -> Result<(), String> {
        let site = self.trace.site(label.callback);
        self.check_origin(label)?;
        let expected = self.callers.get(&*site.name);
        if expected != Some(&self.stack) {
            return Err(format!("{site:?} is suspended on {:?}, expected {expected:?}", self.stack));
        }
        self.nested_suspension_count += u64::from(self.stack.len() > 1);
        match self.suspended.insert(site.name.to_string(), site.clone()) {
            Some(_) => Err(format!("{site:?} is suspended twice")),
            None => Ok(()),
        }
    }

    /// The source text at the origin of `label` must be the method or keyword that attached it.
    fn check_origin(&self, label: Label) -> Result<(), String> {
        let callback = self.trace.site(label.callback);
        let expected = match label.kind {
            Kind::Await => vec!["await", "for await", "yield", "return"],
            Kind::Then => vec!["then(", "catch("],
            Kind::PassedRejection => vec!["then(", "finally("],
            Kind::PassedFulfillment => vec!["catch("],
            Kind::Finally | Kind::FinallyResult => vec!["finally("],
            Kind::Combinator => vec![callback.name.trim_start_matches("Promise.")],
            _ => return Ok(()),
        };
        let origin = self.trace.site(label.origin);
        let text = self.get_source_text(&origin)?;
        if expected.iter().any(|prefix| text.starts_with(prefix)) {
            Ok(())
        } else {
            Err(format!("a {:?} job comes from {origin:?}, `{text}`, expected one of {expected:?}", label.kind))
        }
    }
}

/// The kind and callback of each task and microtask, in the order in which they started.
fn list_started_items(trace: &Trace) -> Vec<(Kind, Site)> {
    let items = trace.records().into_iter().filter_map(|record| match record.event {
        Event::Started { label, .. } => Some((label.kind, trace.site(label.callback))),
        _ => None,
    });
    items.collect()
}

#[test]
fn no_step_shows_a_frame_that_has_not_begun_and_suspensions_nest() {
    let mut nested_suspension_count = 0;
    for seed in 0..SEED_COUNT {
        let source = ProgramGenerator::generate_program(seed);
        let stepped = Stepped::start(&source, |_| ());
        let mut checker = StepChecker {
            source: &source,
            trace: stepped.page.trace(),
            stack: Vec::new(),
            callers: HashMap::new(),
            suspended: HashMap::new(),
            nested_suspension_count: 0,
        };
        for (snapshot, step) in stepped.every(Pace::Stepping(Grain::Line)) {
            if let Err(violation) = checker.check_step(step.record.event, &snapshot) {
                panic!("seed {seed}, step {}: {violation}\n{source}", step.number.0 + 1);
            }
        }
        nested_suspension_count += checker.nested_suspension_count;

        let unwatched = Stepped::start(&source, |settings| settings.wishes.pace = Pace::Running);
        assert!(unwatched.pause().is_none());
        assert_eq!(list_started_items(unwatched.page.trace()), list_started_items(stepped.page.trace()), "seed {seed}");
    }
    assert!(nested_suspension_count > SEED_COUNT, "only {nested_suspension_count} suspensions were nested");
}
