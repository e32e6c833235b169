//! Where a page's messages go: the terminal and the console panel.

use std::borrow::Cow;
use std::cell::Cell;
use std::io::{self, IsTerminal, Write};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::shared::Shared;
use crate::event_loop::{EventLoop, Halt, Limit};
use crate::trace::{Event, Level, SiteId};

const MAX_MESSAGES: usize = 10_000_000;
const MAX_MEGABYTES: usize = 1024;

#[derive(Clone)]
pub struct Console {
    event_loop: Rc<EventLoop>,
    shared: Arc<Shared>,
    stdout_is_terminal: bool,
    /// Messages and bytes so far.
    printed: Rc<Cell<(usize, usize)>>,
}

impl Console {
    pub(super) fn new(event_loop: Rc<EventLoop>, shared: Arc<Shared>) -> Self {
        Self { event_loop, shared, stdout_is_terminal: io::stdout().is_terminal(), printed: Rc::default() }
    }

    /// `console.log`, the only thing that goes to standard output.
    pub fn log(&self, message: &str) {
        self.log_from(self.event_loop.current_site(), message);
    }

    /// The same, for a program that knows its own line.
    pub fn log_from(&self, site: SiteId, message: &str) {
        let text = if self.stdout_is_terminal { without_controls(message) } else { message.into() };
        self.write(io::stdout(), site, Level::Log, message, &text);
    }

    /// Any other message.
    pub fn report(&self, level: Level, message: &str) {
        self.write(io::stderr(), self.event_loop.current_site(), level, message, &without_controls(message));
    }

    /// An error that the program did not handle, which shows in the exit code.
    pub fn report_uncaught(&self, message: &str, thrown_at: SiteId) {
        if self.event_loop.halted().is_none() {
            self.shared.had_uncaught_error.store(true, Ordering::Relaxed);
            self.write(io::stderr(), thrown_at, Level::Error, message, &without_controls(message));
            self.event_loop.record_all([Event::Threw { site: thrown_at }]);
        }
    }

    fn write(&self, stream: impl Write, site: SiteId, level: Level, message: &str, text: &str) {
        if self.shared.output_deadline().is_none() {
            self.printed.update(|(messages, bytes)| (messages + 1, bytes + message.len()));
        }
        match self.printed.get() {
            (messages, _) if messages > MAX_MESSAGES => {
                self.event_loop.halt(Halt::PastLimit(Limit::Messages, MAX_MESSAGES))
            }
            (_, bytes) if bytes > MAX_MEGABYTES << 20 => {
                self.event_loop.halt(Halt::PastLimit(Limit::Output, MAX_MEGABYTES))
            }
            _ => {}
        }
        if self.event_loop.halted().is_none() {
            self.event_loop.trace().log_from(site, self.event_loop.now(), level, message);
            if self.shared.settings.prints {
                self.shared.write_line(stream, text);
            }
        }
    }
}

/// Spells out control characters, so that a page cannot command the terminal.
pub fn without_controls(text: &str) -> Cow<'_, str> {
    let is_command = |c: char| c.is_control() && !matches!(c, '\n' | '\t');
    if !text.contains(is_command) {
        return text.into();
    }
    text.chars().map(|c| if is_command(c) { c.escape_default().to_string() } else { c.into() }).collect()
}
