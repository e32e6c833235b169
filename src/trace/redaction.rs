//! Removes secret text from a saved trace.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::record::Event;
use super::saved::{SavedChunk, Summary};
use super::site::{Site, SiteId};
use super::work::Kind;
use crate::time::PageTime;

const REPLACEMENT: &str = "(redacted)";
/// In characters. A shorter substring occurs in too much unrelated text to be searched for.
const MIN_FRAGMENT_LENGTH: usize = 3;
const FRAGMENT_LENGTH: usize = 4;

/// Short substrings of secrets. They also match a secret that is incomplete, escaped or URL-encoded.
#[derive(Default)]
pub struct SecretFragments(BTreeSet<String>);

impl SecretFragments {
    pub fn add_secret(&mut self, secret: &str) {
        let characters: Vec<char> = secret.chars().collect();
        let fragment_length = characters.len().clamp(MIN_FRAGMENT_LENGTH, FRAGMENT_LENGTH);
        self.0.extend(characters.windows(fragment_length).map(String::from_iter));
    }

    /// Removes the fragments that occur in `public_text`.
    pub fn remove_found_in(&mut self, public_text: &str) {
        self.0.retain(|fragment| !public_text.contains(fragment));
    }

    pub fn is_found_in(&self, text: &str) -> bool {
        self.0.iter().any(|fragment| text.contains(fragment))
    }
}

/// What an exported trace must not contain.
#[derive(Default)]
pub struct Secrets {
    pub fragments: SecretFragments,
    /// When the page was handling secret input, and so could have copied single characters of it. Sorted by start.
    input_spans: Vec<Range<PageTime>>,
}

impl Secrets {
    /// Spans are added in the order of their input. One that starts before the previous one has ended extends it.
    pub fn add_input_span(&mut self, span: Range<PageTime>) {
        match self.input_spans.last_mut() {
            Some(last) if span.start <= last.end => last.end = last.end.max(span.end),
            _ => self.input_spans.push(span),
        }
    }

    /// When the first secret input was handled.
    pub fn start_time(&self) -> Option<PageTime> {
        self.input_spans.first().map(|span| span.start)
    }

    pub fn is_during_input(&self, time: PageTime) -> bool {
        let index = self.input_spans.partition_point(|span| span.end < time);
        self.input_spans.get(index).is_some_and(|span| span.start <= time)
    }

    /// Replaces the console lines and the names that a script could have made from a secret.
    pub fn redact_trace(&self, summary: &mut Summary, chunks: &mut [SavedChunk]) {
        let Some(start_time) = self.start_time() else { return };
        let files = summary.sites.files.clone();
        let is_source_literal =
            |text: &str| text.chars().count() >= MIN_FRAGMENT_LENGTH && files.values().any(|file| file.contains(text));

        for line in summary.console.lines.iter_mut().filter(|line| line.at >= start_time) {
            let is_suspect = self.is_during_input(line.at) && !is_source_literal(&line.text);
            if is_suspect || self.fragments.is_found_in(&line.text) {
                line.text = REPLACEMENT.into();
            }
        }

        let sites = &mut summary.sites;
        let replacement_site = sites.intern(Site { name: REPLACEMENT.into(), position: None });
        let mut suspect_sites = FxHashSet::default();
        for chunk in chunks {
            for index in 0..chunk.records.len() {
                let record = chunk.records[index];
                match record.event {
                    _ if !self.is_during_input(record.at) => {}
                    // One id for all, or the order of the ids would give the order of the characters.
                    Event::Marked { name, start, end } if !is_source_literal(&sites.get(name).name) => {
                        suspect_sites.insert(name);
                        Arc::make_mut(&mut chunk.records)[index].event =
                            Event::Marked { name: replacement_site, start, end };
                    }
                    Event::Queued { item, .. } if item.label.kind == Kind::Load => {
                        suspect_sites.insert(item.label.callback);
                    }
                    _ => {}
                }
            }
        }
        for (site, id) in sites.by_id.iter_mut().zip((0..).map(SiteId)) {
            // The record that named such a site may have been discarded from the history.
            let is_short_name =
                site.position.is_none() && (1..MIN_FRAGMENT_LENGTH).contains(&site.name.chars().count());
            let is_suspect = is_short_name || suspect_sites.contains(&id) || self.fragments.is_found_in(&site.name);
            if is_suspect && !is_source_literal(&site.name) {
                site.name = REPLACEMENT.into();
            }
        }
    }
}
