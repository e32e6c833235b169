//! What a run leaves behind: the files that were asked for, and its exit code.

use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::interrupt;
use super::options::Options;
use super::runs::Run;
use crate::atomic_file;
use crate::canvas::png_of;
use crate::error::Error;
use crate::event_loop::Halt;
use crate::explain::Names;
use crate::export::{Report, prepare_redacted_trace, write_trace_events};
use crate::page::Ending;
use crate::page::{panic_message, without_controls};

/// The exit codes, as the manual gives them.
#[derive(Clone, Copy)]
pub enum Exit {
    Fine,
    UncaughtError,
    BadUsage,
    Limit,
    OverBudget,
    Interrupted,
    /// A Node program's own.
    Chosen(i32),
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(match exit {
            Exit::Fine => 0,
            Exit::UncaughtError => 1,
            Exit::BadUsage => 2,
            Exit::Limit => 3,
            Exit::OverBudget => 4,
            Exit::Interrupted => interrupt::EXIT_CODE,
            Exit::Chosen(code) => code as u8,
        })
    }
}

/// One file that cannot be written does not cost the others.
pub fn finish(run: &Run, options: &Options) -> Exit {
    let page = &run.page;
    let now = page.now();
    let exports_trace = options.report.is_some() || options.trace.is_some();
    let trace = if exports_trace { prepare_redacted_trace(page)() } else { page.trace().clone() };
    let names = Names { trace: &trace, ..run.names() };
    // The run may have been cut short before it read another output, so none is written.
    if let Err(error) = page.file_guard().check_outputs() {
        complain(&error);
        return Exit::BadUsage;
    }
    let failure = page.ending().filter(|ending| ending.is_failure());
    failure.inspect(|ending| complain(ending));

    let screenshot = |path: &PathBuf| {
        let png = catch_write_panic(path, || page.screenshot().map(png_of))??;
        atomic_file::write_buffered(path, |out| out.write_all(&png.map_err(io::Error::other)?))
    };
    let written = [
        options.screenshot.as_ref().map(screenshot),
        options.report.as_ref().map(|path| atomic_file::write_buffered(path, |out| Report::of(names, now).write(out))),
        options.trace.as_ref().map(|path| atomic_file::write_buffered(path, |out| write_trace_events(out, names, now))),
    ];
    let unwritten: Vec<Error> = written.into_iter().flatten().filter_map(Result::err).collect();
    unwritten.iter().for_each(|error| complain(error));
    let mut misses = options.budget.as_ref().map(|budget| budget.misses(names, now)).unwrap_or_default();
    if options.budget.is_some() && page.has_input_left() {
        misses.push(
            "The run ended before its input did, so the budget was not put to the test. Give it longer with --for."
                .into(),
        );
    }
    if options.budget.is_some() && page.was_stopped_by_closed_output() {
        misses.push(
            "The run was stopped early because its output was closed, so the budget was not fully checked.".into(),
        );
    }
    misses.iter().for_each(|miss| complain(miss));

    match failure {
        _ if !unwritten.is_empty() => Exit::BadUsage,
        Some(Ending::BadInput(_) | Ending::OutputIsInput(_)) => Exit::BadUsage,
        Some(_) => Exit::Limit,
        None if interrupt::has_come() => Exit::Interrupted,
        None if !misses.is_empty() => Exit::OverBudget,
        None if let Some(&Ending::Halted(Halt::Exited(code))) = page.ending()
            && (code != 0 || !page.had_script_failure()) =>
        {
            Exit::Chosen(code)
        }
        None if page.had_uncaught_error() || page.had_script_failure() => Exit::UncaughtError,
        None => Exit::Fine,
    }
}

/// Turns a panic in `render`, which makes the contents of `path`, into an error.
fn catch_write_panic<T>(path: &Path, render: impl FnOnce() -> T) -> Result<T, Error> {
    panic::catch_unwind(AssertUnwindSafe(render))
        .map_err(|payload| Error::ScreenshotPanic { path: path.into(), message: panic_message(&*payload).into() })
}

pub fn complain(problem: &dyn std::fmt::Display) {
    writeln!(io::stderr(), "loopscope: {}", without_controls(&problem.to_string())).ok();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_in_the_rasterizer_becomes_an_error() {
        let error = catch_write_panic(Path::new("a.png"), || panic!("out of range")).unwrap_err();
        assert_eq!(error.to_string(), "Cannot write a.png: the rasterizer panicked: out of range");
    }
}
