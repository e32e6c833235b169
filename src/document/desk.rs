//! The document that is open, and all that keeps its text safe: drafts, saving, and watching its file.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::Document;
use super::buffer::Revision;
use super::disk::{self, Stamp};
use super::file_format::FileFormat;
use super::store::{Draft, DraftId, Store};
use crate::atomic_file;
use crate::error::Error;

const WATCH_INTERVAL: Duration = Duration::from_millis(400);
/// Another editor may empty or remove a file on its way to saving it.
const SETTLING: Duration = Duration::from_millis(60);
/// How soon to see whether a draft has been written, and the next can be.
const DRAFT_INTERVAL: Duration = Duration::from_millis(100);

/// What the user has to be told about their text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Notice {
    /// The editor has a draft, and the page is running what was saved.
    Recovered,
    /// The file has changed, and so has the text in the editor.
    ChangedOnDisk,
    Message(String),
}

pub struct DraftEntry {
    pub id: DraftId,
    pub name: String,
    pub first_line: String,
}

pub struct Desk {
    pub document: Document,
    pub notice: Option<Notice>,
    pub recent_files: Vec<PathBuf>,
    /// Those of other documents, latest first.
    pub drafts: Vec<DraftEntry>,
    store: Store,
    draft: DraftId,
    drafted: Option<Revision>,
    /// Whether the draft should have a file.
    was_drafted: bool,
    drafting: Option<JoinHandle<Result<(), Error>>>,
    /// The file as it was last seen, and whether it has been read since.
    seen: (Stamp, bool),
    next_look: Instant,
}

impl Desk {
    pub fn new(store: Store, document: Document) -> Self {
        let mut desk = Self {
            document,
            notice: None,
            recent_files: Vec::new(),
            drafts: Vec::new(),
            draft: store.new_draft_id(),
            store,
            drafted: None,
            was_drafted: false,
            drafting: None,
            seen: (None, true),
            next_look: Instant::now(),
        };
        let Document { path, name, stands_in, .. } = &desk.document;
        let (path, name) = (path.clone(), (path.is_none() && !stands_in).then(|| name.clone()));
        desk.settle_in(|draft| draft.path == path && name.as_ref().is_none_or(|name| *name == draft.name));
        desk
    }

    /// Puts the open document away, with its unsaved text kept as a draft, and takes up another.
    pub fn take_up(&mut self, document: Document) -> Result<(), Error> {
        self.put_away(document)?;
        let Document { path, name, saved, stands_in, .. } = &self.document;
        let (path, name, saved, stands_in) = (path.clone(), name.clone(), saved.clone(), *stands_in);
        let is_of_this_text = |draft: &Draft| !stands_in && draft.name == name && *draft.base == *saved;
        self.settle_in(|draft| draft.path == path && (path.is_some() || is_of_this_text(draft)));
        Ok(())
    }

    pub fn take_up_draft(&mut self, id: &DraftId) -> Result<(), Error> {
        let Some((_, draft)) = self.store.drafts().0.into_iter().find(|(other, _)| other == id) else { return Ok(()) };
        let file = draft.path.as_deref().and_then(|path| Document::open(path).ok());
        self.put_away(file.unwrap_or_else(|| Document::new(&draft.name, &draft.base)))?;
        self.settle_in(|other| other.text == draft.text && other.path == draft.path);
        Ok(())
    }

    fn put_away(&mut self, next: Document) -> Result<(), Error> {
        self.keep_draft_now()?;
        (self.document, self.draft, self.notice) = (next, self.store.new_draft_id(), None);
        Ok(())
    }

    /// Recovers the latest draft that `belongs` to the document.
    fn settle_in(&mut self, belongs: impl Fn(&Draft) -> bool) {
        self.drafted = Some(self.document.buffer.revision());
        self.seen = (self.document.path().and_then(disk::stamp), true);
        let (mut drafts, problem) = self.store.drafts();
        if let Some(index) = drafts.iter().position(|(_, draft)| belongs(draft)) {
            let (id, draft) = drafts.remove(index);
            if self.document.path.is_none() {
                let folder = self.document.folder.take().filter(|_| self.document.name == draft.name);
                self.document = Document::new(&draft.name, &draft.base).reading(folder.as_deref());
            }
            self.document.buffer.set_text(&draft.text);
            let notice = if *draft.base == *self.document.saved { Notice::Recovered } else { Notice::ChangedOnDisk };
            self.document.base = (notice == Notice::ChangedOnDisk).then(|| draft.base.into());
            self.notice = self.document.is_edited().then_some(notice);
            let taken_over = self.keep_draft_now().and_then(|()| id.keep(None));
            self.report(taken_over);
        }
        let entry = |(id, draft): (_, Draft)| {
            let first_line = draft.text.trim_start().lines().next().unwrap_or("").chars().take(60).collect();
            DraftEntry { id, name: draft.name, first_line }
        };
        self.drafts = drafts.into_iter().map(entry).collect();
        self.note_recent();
        self.report(problem.map_or(Ok(()), Err));
    }

    fn note_recent(&mut self) {
        let settings = self.document.path().map_or_else(|| self.store.settings(), |path| self.store.note_recent(path));
        let outcome = settings.map(|settings| self.recent_files = settings.recent_files);
        self.report(outcome);
    }

    /// A failure becomes the notice, unless that is about text that is at risk.
    pub fn report(&mut self, outcome: Result<(), Error>) {
        if let Err(error) = outcome
            && self.notice != Some(Notice::ChangedOnDisk)
        {
            self.notice = Some(Notice::Message(error.to_string()));
        }
    }

    /// Does nothing but raise the notice if that would overwrite a change that the user has not seen.
    pub fn save(&mut self) -> Result<(), Error> {
        let Some(path) = self.document.path.clone() else { return Ok(()) };
        self.read_file_again();
        match self.notice {
            Some(Notice::ChangedOnDisk) => Ok(()),
            _ => self.write_to(&path),
        }
    }

    /// Where to look first for a file to open or a place to save.
    pub fn folder(&self) -> PathBuf {
        let beside = self.document.path().or(self.recent_files.first().map(PathBuf::as_path)).and_then(Path::parent);
        beside
            .filter(|folder| folder.is_dir())
            .map_or_else(|| std::env::current_dir().unwrap_or_default(), Path::to_owned)
    }

    pub fn save_as(&mut self, path: &Path) -> Result<(), Error> {
        self.write_to(path)?;
        self.document.move_to(path);
        self.note_recent();
        Ok(())
    }

    fn write_to(&mut self, path: &Path) -> Result<(), Error> {
        let document = &mut self.document;
        let bytes = document.format.encode(path, document.buffer.text())?;
        atomic_file::write(path, &bytes)?;
        let (text, format) = FileFormat::decode(path, bytes);
        document.format = format;
        // A new declaration decodes the bytes that were malformed before.
        if text != document.buffer.text() {
            document.buffer.set_text(&text);
        }
        (document.saved, document.base, self.notice) = (document.buffer.text().into(), None, None);
        (self.seen, self.drafted) = ((disk::stamp(path), true), None);
        self.keep_draft_now()
    }

    /// Goes back to the saved text, as one change that can be undone. With its file gone, the editor has the only copy.
    pub fn revert(&mut self) -> Result<(), Error> {
        self.document.path().map(disk::read).transpose()?;
        self.read_file_again();
        self.document.buffer.set_text(&self.document.saved);
        self.dismiss_notice();
        Ok(())
    }

    /// For a change on disk, this keeps the user's text.
    pub fn dismiss_notice(&mut self) {
        (self.notice, self.document.base, self.drafted) = (None, None, None);
    }

    /// Returns whether the editor took up a change from the file.
    pub fn read_file_again(&mut self) -> bool {
        let Some(path) = self.document.path.clone() else { return false };
        let (was_edited, document) = (self.document.is_edited(), &mut self.document);
        let (text, format) = match disk::read(&path) {
            Ok(file) => file,
            // The editor now has the only copy, which makes it unsaved.
            Err(error) if !document.saved.is_empty() => {
                (document.saved, self.drafted) = (Arc::from(""), None);
                self.report(Err(if path.exists() { error } else { Error::Deleted(path) }));
                return false;
            }
            Err(_) => return false,
        };
        document.format = format;
        if *text == *document.saved {
            return false;
        }
        let before = std::mem::replace(&mut document.saved, text.into());
        self.drafted = None;
        if !was_edited {
            document.buffer.set_text(&document.saved);
        }
        document.base = document.base.take().or(Some(before)).filter(|_| document.is_edited());
        self.notice = document.is_edited().then_some(Notice::ChangedOnDisk);
        !was_edited
    }

    /// Keeps the draft up to date and watches the file. Returns whether the editor took up a change
    /// from it, and when to call this again.
    pub fn tend(&mut self, now: Instant) -> (bool, Option<Instant>) {
        if let Some(written) = self.drafting.take_if(|thread| thread.is_finished()) {
            let outcome = written.join().unwrap_or(Ok(()));
            self.was_drafted &= outcome.is_ok();
            self.report(outcome);
        }
        // Another window may have taken the draft over.
        if now >= self.next_look && self.drafting.is_none() && self.was_drafted && !self.draft.exists() {
            self.drafted = None;
        }
        let revision = Some(self.document.buffer.revision());
        if self.drafting.is_none() && std::mem::replace(&mut self.drafted, revision) != revision {
            // Waiting for the disk here would cost the page its frames.
            let (id, draft) = (self.draft.clone(), self.document.draft());
            self.was_drafted = draft.is_some();
            self.drafting = Some(thread::spawn(move || id.keep(draft.as_ref())));
        }
        let reloaded = now >= self.next_look && self.look_at_file(now);
        let looks = [
            self.drafting.as_ref().map(|_| now + DRAFT_INTERVAL),
            (self.document.path().is_some() || self.was_drafted).then_some(self.next_look),
        ];
        (reloaded, looks.into_iter().flatten().min())
    }

    fn look_at_file(&mut self, now: Instant) -> bool {
        let stamp = self.document.path().and_then(disk::stamp);
        let (has_settled, was_read) = (stamp == self.seen.0, self.seen.1);
        (self.seen, self.next_look) = ((stamp, has_settled), now + if has_settled { WATCH_INTERVAL } else { SETTLING });
        has_settled && !was_read && self.read_file_again()
    }

    /// Returns once the draft is on disk.
    pub fn keep_draft_now(&mut self) -> Result<(), Error> {
        self.drafting.take().map(JoinHandle::join);
        self.drafted = Some(self.document.buffer.revision());
        let draft = self.document.draft();
        self.was_drafted = false;
        self.draft.keep(draft.as_ref()).inspect(|()| self.was_drafted = draft.is_some())
    }
}

impl Drop for Desk {
    /// The window has had its chance to report a failure.
    fn drop(&mut self) {
        self.keep_draft_now().ok();
    }
}

#[cfg(test)]
mod tests;
