//! Puts records into words.

use std::time::Duration;

use crate::language::{t, tr};
use crate::time::PageTime;
use crate::trace::{Kind, Label, Position, Queue, Reason, Running, Site, SiteId, TaskSource, Trace};

pub fn duration(duration: Duration) -> String {
    match duration.as_secs_f64() * 1000.0 {
        ms if ms < 0.0995 => format!("{:.0} µs", ms * 1000.0),
        ms if ms < 9.95 => format!("{ms:.1} ms"),
        ms if ms < 999.5 => format!("{ms:.0} ms"),
        ms if ms < 9950.0 => format!("{:.1} s", ms / 1000.0),
        ms if ms < 120_000.0 => format!("{:.0} s", ms / 1000.0),
        ms => format!("{:.0} min", ms / 60_000.0),
    }
}

pub fn moment(at: PageTime) -> String {
    match at.as_millis() {
        ms if ms < 99.95 => format!("{ms:.1} ms"),
        ms if ms < 9999.5 => format!("{ms:.0} ms"),
        _ => format!("{:.1} s", at.as_secs()),
    }
}

/// A whole number with its thousands marked.
pub fn count(count: u64) -> String {
    match count / 1000 {
        0 => count.to_string(),
        thousands => format!("{},{:03}", self::count(thousands), count % 1000),
    }
}

/// The last part of a path or address.
pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or_default()
}

/// Small numbers in words, as prose has them.
pub fn spelled(number: u64) -> String {
    let words =
        [t("no"), t("one"), t("two"), t("three"), t("four"), t("five"), t("six"), t("seven"), t("eight"), t("nine")];
    words.get(number as usize).map_or_else(|| count(number), |&word| word.into())
}

pub fn capitalised(text: &str) -> String {
    text.chars().take(1).flat_map(char::to_uppercase).chain(text.chars().skip(1)).collect()
}

/// What prose counts.
#[derive(Clone, Copy)]
pub enum Noun {
    Microtask,
    Task,
    Tick,
    Layout,
    Frame,
    Item,
    Interaction,
    Refresh,
}

/// As in "two tasks".
pub fn counted(number: u64, noun: Noun) -> String {
    let count = spelled(number);
    match noun {
        Noun::Microtask => tr!("{count} microtask" | "{count} microtasks" % number, count),
        Noun::Task => tr!("{count} task" | "{count} tasks" % number, count),
        Noun::Tick => tr!("{count} tick" | "{count} ticks" % number, count),
        Noun::Layout => tr!("{count} layout" | "{count} layouts" % number, count),
        Noun::Frame => tr!("{count} frame" | "{count} frames" % number, count),
        Noun::Item => tr!("{count} item" | "{count} items" % number, count),
        Noun::Interaction => tr!("{count} interaction" | "{count} interactions" % number, count),
        Noun::Refresh => tr!("{count} refresh" | "{count} refreshes" % number, count),
    }
}

pub fn rate(per_second: f64) -> String {
    match per_second {
        rate if rate < 999.5 => format!("{rate:.0}/s"),
        rate if rate < 999_500.0 => format!("{:.0}k/s", rate / 1e3),
        rate => format!("{:.1}M/s", rate / 1e6),
    }
}

pub fn source_name(source: TaskSource) -> &'static str {
    match source {
        TaskSource::UserInteraction => t("Input"),
        TaskSource::Rendering => t("Rendering"),
        TaskSource::Timer => t("Timers"),
        TaskSource::PostedMessage => t("Messages"),
        TaskSource::Networking => t("Network"),
        TaskSource::DomManipulation => "DOM",
        TaskSource::Navigation => t("Navigation"),
        TaskSource::Idle => t("Idle"),
        TaskSource::Process => t("Process"),
        TaskSource::Poll => "Poll",
        TaskSource::Check => "Check",
        TaskSource::Close => "Close",
    }
}

/// The word that sets a kind of work apart, for those that share a queue with others.
pub fn kind_tag(kind: Kind) -> Option<&'static str> {
    match kind {
        Kind::Then | Kind::PassedRejection | Kind::PassedFulfillment | Kind::Adoption => Some("then"),
        Kind::Finally | Kind::FinallyResult => Some("finally"),
        Kind::Await => Some("await"),
        Kind::Thenable => Some("thenable"),
        Kind::Future => Some("future"),
        Kind::Interval => Some("interval"),
        Kind::Observer => Some("observer"),
        Kind::Posted => Some("postTask"),
        Kind::Script
        | Kind::Message
        | Kind::Idle
        | Kind::Load
        | Kind::Timeout
        | Kind::Input
        | Kind::Event
        | Kind::Listener
        | Kind::Frame
        | Kind::AnimationFrame
        | Kind::Injected
        | Kind::Immediate
        | Kind::Tick
        | Kind::Pooled
        | Kind::Combinator
        | Kind::Microtask => None,
    }
}

pub fn kind_name(kind: Kind) -> &'static str {
    match kind {
        Kind::Script => t("script"),
        Kind::Timeout => t("timeout"),
        Kind::Interval => t("interval"),
        Kind::Input => t("input"),
        Kind::Event => t("event"),
        Kind::Listener => t("listener"),
        Kind::Frame => t("frame"),
        Kind::AnimationFrame => t("animation frame"),
        Kind::Microtask => t("microtask"),
        Kind::Then | Kind::PassedRejection | Kind::PassedFulfillment | Kind::Combinator | Kind::Adoption => {
            t("promise reaction")
        }
        Kind::Finally => t("finally callback"),
        Kind::FinallyResult => t("last step of the finally"),
        Kind::Await => t("after await"),
        Kind::Thenable => "thenable",
        Kind::Future => "future",
        Kind::Message => t("message"),
        Kind::Posted => t("scheduler task"),
        Kind::Idle => t("idle callback"),
        Kind::Load => t("load"),
        Kind::Observer => t("observer"),
        Kind::Injected => t("injected task"),
        Kind::Immediate => "immediate",
        Kind::Tick => "tick",
        Kind::Pooled => t("request"),
    }
}

/// Why a task ran when it did, as the end of a sentence that begins "It ran first because".
pub fn reason(reason: Reason) -> Option<String> {
    Some(match reason {
        Reason::OnlyQueue | Reason::Phase => return None,
        Reason::Race => t("it won a race between a 1 ms timer and an immediate").into(),
        Reason::Oldest => t("it had waited longest of the tasks at its priority").into(),
        Reason::Outranks { over } => tr!("Chromium ranks it above the task in the {} queue", source_name(over)),
        Reason::Continuation => t("a continuation outranks tasks of its own priority, even older ones").into(),
        Reason::FrameAfterInput => t("Chromium puts the frame that answers input before all else").into(),
        Reason::FrameOverdue => t("there had been no frame for 100 ms, which makes one urgent").into(),
        Reason::FirstIn => t("it was queued first, and priorities are switched off").into(),
        Reason::PassedOver => t("three timers had passed it, and Chromium lets no more do so").into(),
    })
}

/// Names things from one trace. Lines of `main_file` are given without the file's name.
#[derive(Clone, Copy)]
pub struct Names<'a> {
    pub trace: &'a Trace,
    pub main_file: &'a str,
}

impl Names<'_> {
    pub fn callback(self, label: Label) -> String {
        match (self.trace.site(label.callback).name, label.kind) {
            (_, Kind::Frame) => t("frame").into(),
            (name, _) => function(&name).into(),
        }
    }

    /// The line that queued it, or failing that the line where its callback is.
    pub fn position(self, label: Label) -> Option<Position> {
        self.trace.site(label.origin).position.or_else(|| self.trace.site(label.callback).position)
    }

    pub fn line(self, position: &Position) -> String {
        let file = if *position.file == *self.main_file { "" } else { file_name(&position.file) };
        format!("{file}:{}", position.line)
    }

    /// As in "line 3", or "line 3 of util.js".
    pub fn place(self, position: &Position) -> String {
        match self.line(position).rsplit_once(':') {
            Some(("", _)) | None => tr!("line {}", position.line),
            Some((file, line)) => tr!("line {line} of {file}", line, file),
        }
    }

    /// As in "the promise from line 3", for the promise that the line at `site` created.
    pub fn describe_promise(self, site: SiteId) -> String {
        match self.trace.site(site).position {
            Some(position) => tr!("the promise from {}", self.place(&position)),
            None => t("a promise").into(),
        }
    }

    /// Whether `label` is that of the task in which `scheduler.yield` continues.
    pub fn is_continuation(self, label: Label) -> bool {
        label.kind == Kind::Posted && self.trace.site(label.callback) == Site { name: "yield".into(), position: None }
    }

    /// A label's function, as the subject of a sentence.
    pub fn function(self, label: Label) -> String {
        match &*self.trace.site(label.callback).name {
            "" => t("the async function").into(),
            "(script)" => t("the module").into(),
            name => tr!("{name}()", name),
        }
    }

    /// As in "the click task" or "the timeout tidy". What has no name goes by its line.
    pub fn work(self, label: Label) -> String {
        self.work_at(label, self.position(label))
    }

    /// The same, where its line is going to be given anyway.
    pub fn work_by_name(self, label: Label) -> String {
        self.work_at(label, None)
    }

    fn work_at(self, label: Label, position: Option<Position>) -> String {
        let Site { name, position: defined } = self.trace.site(label.callback);
        let is_function = defined.is_some() || matches!(&*name, "resolve" | "reject");
        let kind = match label.kind {
            Kind::Script => return t("the script").into(),
            Kind::Frame => return t("a frame").into(),
            Kind::Injected => return t("the task that you injected").into(),
            Kind::Input | Kind::Event => return tr!("the {name} task", name),
            Kind::Await => return tr!("the rest of {}", self.function(label)),
            Kind::Listener => tr!("{} listener", self.trace.site(label.origin).name),
            Kind::AnimationFrame => t("frame callback").into(),
            Kind::Load => return tr!("the load of {name}", name),
            Kind::Pooled => return tr!("the request to {name}", name),
            Kind::Microtask if &*name == "(built in)" && label.origin == SiteId::UNKNOWN => {
                t("engine's own job").into()
            }
            Kind::Combinator => tr!("{name} reaction", name),
            Kind::Thenable => t("call of then").into(),
            Kind::Adoption => match position {
                Some(_) => return tr!("the reaction that settles {}", self.describe_promise(label.origin)),
                None => kind_name(label.kind).into(),
            },
            _ if self.is_continuation(label) => t("yield continuation").into(),
            kind => kind_name(kind).into(),
        };
        let is_named_by_kind = matches!(label.kind, Kind::Combinator | Kind::Thenable | Kind::Adoption);
        let name = if is_named_by_kind || self.is_continuation(label) { "" } else { &name };
        match position {
            _ if is_function && !name.is_empty() => tr!("the {kind} {name}()", kind, name),
            _ if !name.is_empty() && !name.starts_with('(') && *name != *kind => tr!("the {kind} {name}", kind, name),
            Some(position) => tr!("the {kind} from {}", self.place(&position), kind),
            None => tr!("the {kind}", kind),
        }
    }

    /// One word for where a console line or a stack came from.
    pub fn context(self, running: &Running) -> String {
        match (running.queue, running.label.kind) {
            (Some(Queue::Microtask), _) => t("microtask").into(),
            (_, Kind::Input | Kind::Event) => self.callback(running.label),
            (_, Kind::AnimationFrame) => "rAF".into(),
            (_, kind) => kind_name(kind).into(),
        }
    }
}

pub fn function(name: &str) -> &str {
    if name.is_empty() { t("anonymous") } else { name }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_never_round_up_into_the_next_unit() {
        let shown = [40, 9_960, 999_600, 9_960_000].map(|micros| duration(Duration::from_micros(micros)));
        assert_eq!(shown, ["40 µs", "10 ms", "1.0 s", "10 s"]);
        assert_eq!([rate(999.7), rate(2_500_000.0), count(1_000_020)], ["1k/s", "2.5M/s", "1,000,020"]);
    }
}
