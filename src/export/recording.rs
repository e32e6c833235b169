//! A run saved with its source, its input and its pictures, to be opened and stepped through later.
//!
//! It is a ZIP archive. `recording.json` says which version of the format the rest is in.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use kurbo::Affine;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::redaction::Redaction;
use crate::canvas::{Layer, Picture, Viewport};
use crate::error::Error;
use crate::page::{Input, InputLog, Moment, Page, PastPicture, Source, ViewportChange};
use crate::time::PageTime;
use crate::trace::{Frames, SavedChunk, Summary, Trace};

pub const RECORDING_EXTENSION: &str = "loopscope";
/// Version 2 adds kinds of record and optional fields to version 1, so one reader serves both.
const FORMAT_VERSION: u32 = 2;
const MANIFEST: &str = "recording.json";
/// No part that this writes comes near it, and a small file must not unpack into a huge one.
const MAX_PART_BYTES: u64 = 512 << 20;
const MAX_SIDE: u16 = 16_384;
const VIEWPORT_SCALE_RANGE: RangeInclusive<f64> = 0.01..=64.0;

pub fn is_recording(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(RECORDING_EXTENSION))
}

#[derive(Serialize, Deserialize)]
struct Version {
    version: u32,
}

#[derive(Serialize, Deserialize)]
struct Manifest {
    version: u32,
    source: Source,
    ended: PageTime,
    input: Vec<Input>,
    /// Version 1 has none.
    #[serde(default)]
    viewport_changes: Vec<ViewportChange>,
    chunks: usize,
    pictures: Vec<PictureNote>,
}

#[derive(Serialize, Deserialize)]
struct PictureNote {
    moment: Moment,
    is_thumbnail: bool,
    viewport: Viewport,
    /// Each layer's size, transform and opacity.
    layers: Vec<([u16; 2], Affine, f32)>,
}

pub struct Recording {
    pub source: Source,
    pub ended: PageTime,
    pub input: InputLog,
    pub pictures: Vec<PastPicture>,
    pub trace: Trace,
}

/// A copy of a run as it stands. Making it is quick, and the slow work is left to [`Self::write`].
pub struct RecordingWriter {
    source: Source,
    ended: PageTime,
    summary: Summary,
    chunks: Vec<SavedChunk>,
    pictures: Vec<PastPicture>,
    viewport_changes: Vec<ViewportChange>,
    redaction: Redaction,
}

impl RecordingWriter {
    pub fn new(page: &Page, source: &Source) -> Self {
        let mut pictures = page.pictures();
        let (summary, chunks) = page.trace().save();
        let ended = page.now();
        // The log is copied last, so that it has every password key that the pictures and the trace depend on.
        let input_log = page.input_log();
        let redaction = Redaction::from_log(&input_log);
        page.trace().with_state(|state| redaction.remove_password_pictures(&mut pictures, state.frames()));
        let viewport_changes = input_log.viewport_changes;
        Self { source: source.clone(), ended, summary, chunks, pictures, viewport_changes, redaction }
    }

    /// The files whose text the recording includes, the main file first.
    pub fn source_files(&self) -> Vec<Arc<str>> {
        let main_file = self.source.text.as_ref().map(|_| &self.source.file);
        let other_files = self.summary.file_names().filter(|&name| Some(name) != main_file);
        main_file.into_iter().chain(other_files).cloned().collect()
    }

    pub fn has_redacted_keys(&self) -> bool {
        self.redaction.replaced_key_count > 0
    }

    pub fn write(mut self, file: &mut File) -> io::Result<()> {
        self.redaction.secrets.redact_trace(&mut self.summary, &mut self.chunks);
        let mut archive = ZipWriter::new(BufWriter::new(file));
        write_json(&mut archive, "trace.json", &self.summary)?;
        for (index, chunk) in self.chunks.iter().enumerate() {
            write_json(&mut archive, &format!("records/{index}.json"), chunk)?;
        }
        let manifest = Manifest {
            version: FORMAT_VERSION,
            source: self.source,
            ended: self.ended,
            input: self.redaction.events,
            viewport_changes: self.viewport_changes,
            chunks: self.chunks.len(),
            pictures: write_pictures(&mut archive, &self.pictures)?,
        };
        write_json(&mut archive, MANIFEST, &manifest)?;
        archive.finish()?.flush()
    }
}

impl Recording {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let file = File::open(path).map_err(|cause| Error::Read { path: path.into(), cause })?;
        let damaged = |cause: io::Error| Error::DamagedRecording { path: path.into(), cause };
        let mut archive = ZipArchive::new(BufReader::new(file)).map_err(|cause| damaged(cause.into()))?;
        match read_json(&mut archive, MANIFEST).map_err(damaged)? {
            Version { version } if version > FORMAT_VERSION => Err(Error::FromANewerVersion(path.into())),
            _ => Self::read(&mut archive).map_err(damaged),
        }
    }

    fn read(archive: &mut ZipArchive<impl Read + Seek>) -> io::Result<Self> {
        let Manifest { source, ended, input, mut viewport_changes, chunks, pictures, .. } =
            read_json(archive, MANIFEST)?;
        let summary: Summary = read_json(archive, "trace.json")?;
        let chunks = (0..chunks).map(|at| read_json(archive, &format!("records/{at}.json")));
        let trace = Trace::restore(summary, chunks.collect::<io::Result<Vec<SavedChunk>>>()?);
        let trace = trace.ok_or_else(|| io::Error::other("its records do not follow on from each other"))?;
        if viewport_changes.is_empty() {
            viewport_changes = trace.with_state(|state| infer_viewport_changes(&pictures, state.frames()));
        }
        let picture_viewports = pictures.iter().map(|picture| picture.viewport);
        let mut viewports = viewport_changes.iter().map(|change| change.viewport).chain(picture_viewports);
        if let Some(viewport) = viewports.find(|&viewport| !is_valid_viewport(viewport)) {
            return Err(io::Error::other(format!("{viewport:?} is out of range")));
        }
        let input = InputLog::from_dispatched(input, viewport_changes);
        Ok(Self { source, ended, input, pictures: read_pictures(archive, pictures)?, trace })
    }
}

fn is_valid_viewport(Viewport { width, height, scale }: Viewport) -> bool {
    [width, height].iter().all(|side| (1..=MAX_SIDE).contains(side)) && VIEWPORT_SCALE_RANGE.contains(&scale)
}

/// Dates each change at the start of the first kept frame that has the new viewport.
fn infer_viewport_changes(pictures: &[PictureNote], frames: &Frames) -> Vec<ViewportChange> {
    let mut changes: Vec<ViewportChange> = Vec::new();
    for &PictureNote { moment: (frame_number, _), viewport, .. } in pictures {
        if changes.last().is_some_and(|last| last.viewport == viewport) {
            continue;
        }
        let time = match frames.recent.iter().find(|frame| frame.number >= frame_number) {
            // If the frame's own time has been discarded, this interpolates from the oldest frame that has one.
            Some(frame) if !changes.is_empty() => {
                let fraction = f64::from(frame_number.0) / f64::from(frame.number.0.max(1));
                PageTime::ZERO + (frame.ended - frame.took - PageTime::ZERO).mul_f64(fraction)
            }
            _ => changes.last().map_or(PageTime::ZERO, |last| last.time),
        };
        changes.push(ViewportChange { time, viewport });
    }
    changes
}

fn options() -> SimpleFileOptions {
    SimpleFileOptions::default().compression_level(Some(2))
}

fn write_json(archive: &mut ZipWriter<impl Write + Seek>, name: &str, contents: &impl Serialize) -> io::Result<()> {
    let json = serde_json::to_vec(contents)?;
    if json.len() as u64 > MAX_PART_BYTES {
        return Err(io::Error::other(format!("{name} would be larger than the limit of {} MB", MAX_PART_BYTES >> 20)));
    }
    archive.start_file(name, options())?;
    archive.write_all(&json)
}

fn read_part(archive: &mut ZipArchive<impl Read + Seek>, name: &str) -> io::Result<Vec<u8>> {
    let (part, mut bytes) =
        (archive.by_name(name).map_err(|_| io::Error::other(format!("{name} is missing")))?, Vec::new());
    part.take(MAX_PART_BYTES).read_to_end(&mut bytes).map(|_| bytes)
}

fn read_json<T: DeserializeOwned>(archive: &mut ZipArchive<impl Read + Seek>, name: &str) -> io::Result<T> {
    serde_json::from_slice(&read_part(archive, name)?).map_err(|cause| io::Error::other(format!("{name}: {cause}")))
}

/// Leaves zeros wherever a layer is the same as in the picture before. Doing it again takes it back.
fn toggle_changes(bytes: &mut [u8], previous: Option<&Picture>, layer: usize) {
    let previous = previous.and_then(|picture| picture.layers.get(layer)).map(|layer| layer.content.data_as_u8_slice());
    bytes.iter_mut().zip(previous.unwrap_or_default()).for_each(|(byte, before)| *byte ^= before);
}

fn write_pictures(
    archive: &mut ZipWriter<impl Write + Seek>,
    pictures: &[PastPicture],
) -> io::Result<Vec<PictureNote>> {
    let (mut previous, mut notes) = (None, Vec::new());
    for (index, past) in pictures.iter().enumerate() {
        let picture = past.picture();
        for (number, layer) in picture.layers.iter().enumerate() {
            let mut bytes = layer.content.data_as_u8_slice().to_vec();
            toggle_changes(&mut bytes, previous.as_ref(), number);
            archive.start_file(format!("pictures/{index}-{number}"), options())?;
            archive.write_all(&bytes)?;
        }
        let layers =
            picture.layers.iter().map(|it| ([it.content.width(), it.content.height()], it.transform, it.opacity));
        let (moment, is_thumbnail, viewport) = (past.moment, past.is_thumbnail, picture.viewport);
        notes.push(PictureNote { moment, is_thumbnail, viewport, layers: layers.collect() });
        previous = Some(picture);
    }
    Ok(notes)
}

fn read_pictures(archive: &mut ZipArchive<impl Read + Seek>, notes: Vec<PictureNote>) -> io::Result<Vec<PastPicture>> {
    let (mut previous, mut pictures) = (None, Vec::<PastPicture>::new());
    let is_sane = |sides: [u16; 2]| sides.iter().all(|side| (1..=MAX_SIDE).contains(side));
    for (index, PictureNote { moment, is_thumbnail, viewport, layers }) in notes.into_iter().enumerate() {
        let layers = layers.into_iter().enumerate().map(|(number, ([width, height], transform, opacity))| {
            let mut bytes = read_part(archive, &format!("pictures/{index}-{number}"))?;
            if !is_sane([width, height]) || bytes.len() != usize::from(width) * usize::from(height) * 4 {
                return Err(io::Error::other(format!("picture {index} is not the size that it says")));
            }
            toggle_changes(&mut bytes, previous.as_ref(), number);
            let mut pixels = vello_cpu::Pixmap::new(width, height);
            pixels.data_as_u8_slice_mut().copy_from_slice(&bytes);
            Ok(Layer { content: Arc::new(pixels), transform, opacity })
        });
        let picture = Picture { viewport, layers: layers.collect::<io::Result<_>>()? };
        pictures.push(PastPicture::new(moment, &picture, is_thumbnail, pictures.last()));
        previous = Some(picture);
    }
    Ok(pictures)
}

#[cfg(all(test, feature = "web"))]
mod tests;
