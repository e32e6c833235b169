//! The records, in chunks that each begin with the state at that moment. So any step is rebuilt by
//! replaying at most one chunk, and the oldest are let go a chunk at a time.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::metrics::Metrics;
use super::record::{Event, LoopId, Record};
use super::state::LoopState;
use super::step::{Grain, Step, StepNumber};
use super::work::{Item, ItemId, Queue};
use crate::time::PageTime;

const CHUNK_LEN: usize = 4096;
const OUT_OF_ORDER: u64 = 64;

#[derive(Clone, Copy)]
struct StepEntry {
    record: u16,
    grain: Grain,
    within: Option<Queue>,
}

enum Records {
    Open(Vec<Record>),
    Full(Arc<Vec<Record>>),
}

impl Default for Records {
    fn default() -> Self {
        Self::Open(Vec::new())
    }
}

impl std::ops::Deref for Records {
    type Target = Vec<Record>;

    #[inline]
    fn deref(&self) -> &Vec<Record> {
        match self {
            Self::Open(records) => records,
            Self::Full(records) => records,
        }
    }
}

/// The records from some point on.
pub(super) struct Unread {
    /// The number of the first, which is later than was asked if some have been let go.
    pub first: u64,
    /// Each with the index to start at.
    pub chunks: Vec<(Arc<Vec<Record>>, usize)>,
    /// When the oldest record that is kept was made, and how many tasks were waiting then.
    pub oldest: PageTime,
    /// The length of each queue then.
    pub lengths: [usize; Queue::COUNT],
    pub waiting_tasks: u32,
}

/// A chunk as a recording holds it.
#[derive(Serialize, Deserialize)]
pub struct SavedChunk {
    start: LoopState,
    first_step: u64,
    pub(super) records: Arc<Vec<Record>>,
}

#[derive(Default)]
struct Chunk {
    start: LoopState,
    first_step: u64,
    /// The latest item queued before this chunk.
    earlier_item: u64,
    /// Readers share a full chunk's, so that they need not copy them with the loop waiting.
    records: Records,
    steps: Vec<StepEntry>,
}

impl Chunk {
    fn bytes(&self) -> usize {
        let steps = self.steps.capacity() * size_of::<StepEntry>();
        self.start.bytes() + self.records.capacity() * size_of::<Record>() + steps
    }

    fn shared_records(&self, from: usize) -> (Arc<Vec<Record>>, usize) {
        match &self.records {
            Records::Open(records) => (Arc::new(records[from..].to_vec()), 0),
            Records::Full(records) => (records.clone(), from),
        }
    }

    fn step(&self, index: usize) -> Option<Step> {
        let StepEntry { record, grain, within } = *self.steps.get(index)?;
        let number = StepNumber(self.first_step + index as u64);
        Some(Step { number, grain, within, record: self.records[usize::from(record)] })
    }
}

pub(super) struct History {
    /// What all the records add up to.
    pub state: LoopState,
    pub metrics: Metrics,
    full: VecDeque<Chunk>,
    chunks_let_go: u64,
    open: Chunk,
    last_item: u64,
    bytes: usize,
    max_bytes: usize,
}

impl History {
    pub fn new(max_bytes: usize) -> Self {
        let (state, metrics, open) = Default::default();
        Self { state, metrics, full: VecDeque::new(), chunks_let_go: 0, open, last_item: 0, bytes: 0, max_bytes }
    }

    /// Returns the record's grain, if it is a step.
    #[inline]
    pub fn push(&mut self, record: Record) -> Option<Grain> {
        if self.open.records.len() == CHUNK_LEN {
            self.begin_chunk();
        }
        if record.loop_id == LoopId::PAGE {
            self.metrics.before(&record, &self.state);
        }
        let grain = self.append(record);
        if let Event::FrameShown { number, raster, .. } = record.event
            && let Some(index) = self.state.frames.index_of(number)
        {
            self.metrics.frame_shown(self.state.frames.recent[index], raster, record.at);
        }
        grain
    }

    #[inline]
    fn append(&mut self, record: Record) -> Option<Grain> {
        let state = self.state.of_loop(record.loop_id);
        let grain = state.and_then(|state| Grain::of(&record.event, state));
        if let Some(grain) = grain {
            let within = match record.event {
                Event::Started { queue, .. } => Some(queue),
                Event::CountedRunEnded { .. } => Some(Queue::Microtask),
                _ => state.and_then(LoopState::running_queue),
            };
            self.open.steps.push(StepEntry { record: self.open.records.len() as u16, grain, within });
        }
        if let Some(item) = queued_item(&record) {
            self.last_item = self.last_item.max(item.id.0);
        }
        self.state.apply(&record);
        if let Records::Open(records) = &mut self.open.records {
            records.push(record);
        }
        grain
    }

    #[cold]
    fn begin_chunk(&mut self) {
        let (mut spare, closed_bytes) = (Chunk::default(), self.open.bytes());
        self.bytes += closed_bytes;
        // The next chunk will be about as large as this one.
        while self.bytes + closed_bytes > self.max_bytes
            && let Some(oldest) = self.full.pop_front()
        {
            self.bytes -= oldest.bytes();
            self.chunks_let_go += 1;
            spare = oldest;
        }
        let Chunk { records, mut steps, .. } = spare;
        let mut records = match records {
            Records::Full(records) => Arc::into_inner(records).unwrap_or_default(),
            Records::Open(records) => records,
        };
        records.clear();
        steps.clear();
        records.reserve_exact(CHUNK_LEN);
        let (start, first_step) = (self.state.front(CHUNK_LEN), self.steps().end.0);
        let next = Chunk { start, first_step, earlier_item: self.last_item, records: Records::Open(records), steps };
        self.close_chunk(next);
    }

    fn close_chunk(&mut self, next: Chunk) {
        let mut closed = std::mem::replace(&mut self.open, next);
        if let Records::Open(records) = closed.records {
            closed.records = Records::Full(Arc::new(records));
        }
        self.full.push_back(closed);
    }

    pub fn save(&self) -> Vec<SavedChunk> {
        let save = |it: &Chunk| SavedChunk {
            start: it.start.clone(),
            first_step: it.first_step,
            records: it.shared_records(0).0,
        };
        self.chunks().map(save).collect()
    }

    /// Gives nothing unless the chunks follow on from each other.
    pub fn restore(saved: Vec<SavedChunk>) -> Option<Self> {
        let mut history = Self::new(usize::MAX);
        for (index, SavedChunk { start, first_step, records }) in saved.into_iter().enumerate() {
            let follows_on = history.open.records.len() == CHUNK_LEN && first_step == history.steps().end.0;
            (records.len() <= CHUNK_LEN && (follows_on || (index == 0 && first_step < 1 << 60))).then_some(())?;
            history.state = start.clone();
            let next = Chunk { start, first_step, earlier_item: history.last_item, ..Default::default() };
            if index == 0 {
                history.open = next
            } else {
                history.close_chunk(next)
            }
            records.iter().for_each(|&record| _ = history.append(record));
        }
        Some(history)
    }

    pub fn unread(&self, from: u64) -> Unread {
        let (kept_from, oldest) = (self.chunks_let_go * CHUNK_LEN as u64, self.full.front().unwrap_or(&self.open));
        let skipped = from.saturating_sub(kept_from) as usize;
        let starts = [skipped % CHUNK_LEN].into_iter().chain(std::iter::repeat(0));
        Unread {
            first: from.max(kept_from),
            chunks: self
                .chunks()
                .skip(skipped / CHUNK_LEN)
                .zip(starts)
                .map(|(it, from)| it.shared_records(from))
                .collect(),
            oldest: oldest.records.first().map_or(PageTime::ZERO, |record| record.at),
            lengths: oldest.start.queues.each_ref().map(|queue| queue.len),
            waiting_tasks: oldest.start.waiting_tasks() as u32,
        }
    }

    fn chunks(&self) -> impl Iterator<Item = &Chunk> {
        self.full.iter().chain([&self.open])
    }

    /// The last chunk of which `begins_before` holds.
    fn chunk(&self, begins_before: impl Fn(&Chunk) -> bool) -> Option<&Chunk> {
        if begins_before(&self.open) {
            return Some(&self.open);
        }
        self.full.get(self.full.partition_point(begins_before).checked_sub(1)?)
    }

    pub fn bytes(&self) -> usize {
        self.bytes + self.open.bytes()
    }

    pub fn steps(&self) -> Range<StepNumber> {
        let first = self.full.front().unwrap_or(&self.open).first_step;
        StepNumber(first)..StepNumber(self.open.first_step + self.open.steps.len() as u64)
    }

    fn locate(&self, StepNumber(number): StepNumber) -> Option<(&Chunk, usize)> {
        let chunk = self.chunk(|chunk| chunk.first_step <= number)?;
        Some((chunk, (number - chunk.first_step) as usize))
    }

    pub fn step(&self, number: StepNumber) -> Option<Step> {
        self.locate(number).and_then(|(chunk, index)| chunk.step(index))
    }

    /// It looks only as far as the end of the chunk that `range` begins in, and reads no record.
    pub fn coarsest_step(&self, range: Range<u64>) -> Option<(StepNumber, Grain, Option<Queue>)> {
        let (chunk, index) = self.locate(StepNumber(range.start))?;
        let (number, step) = range.zip(chunk.steps.get(index..)?).max_by_key(|(_, step)| step.grain)?;
        Some((StepNumber(number), step.grain, step.within))
    }

    /// The steps within `range` whose grain is at least `grain`.
    pub fn steps_of(&self, grain: Grain, range: Range<StepNumber>) -> impl DoubleEndedIterator<Item = StepNumber> {
        self.full.iter().chain([&self.open]).flat_map(move |chunk| {
            let index = |step: StepNumber| (step.0.saturating_sub(chunk.first_step) as usize).min(chunk.steps.len());
            let coarse = (index(range.start)..index(range.end)).filter(move |&at| chunk.steps[at].grain >= grain);
            coarse.map(|at| StepNumber(chunk.first_step + at as u64))
        })
    }

    pub fn step_at(&self, time: PageTime) -> Option<StepNumber> {
        let chunks = self.chunks().filter(|chunk| chunk.records.last().is_some_and(|last| last.at >= time));
        let mut steps = chunks.flat_map(|chunk| (0..).map_while(|index| chunk.step(index)));
        steps.find(|step| step.record.at >= time).map(|step| step.number)
    }

    pub fn state_at(&self, number: StepNumber) -> Option<LoopState> {
        let (chunk, index) = self.locate(number)?;
        let mut state = chunk.start.clone();
        chunk.records[..=chunk.steps.get(index)?.record.into()].iter().for_each(|record| state.apply(record));
        Some(state)
    }

    /// The state once all that was recorded up to `time` had happened, and the last step of that.
    pub fn state_by(&self, time: PageTime) -> Option<(LoopState, Option<StepNumber>)> {
        let chunk = self.chunk(|chunk| chunk.records.first().is_some_and(|first| first.at <= time))?;
        let (mut state, len) = (chunk.start.clone(), chunk.records.iter().take_while(|it| it.at <= time).count());
        chunk.records[..len].iter().for_each(|record| state.apply(record));
        let steps = chunk.first_step + chunk.steps.partition_point(|step| usize::from(step.record) < len) as u64;
        Some((state, steps.checked_sub(1).map(StepNumber)))
    }

    /// An item, and the step at which it was queued.
    pub fn queueing_of(&self, id: ItemId) -> Option<(Item, StepNumber)> {
        let chunk = self.chunk(|chunk| chunk.earlier_item < id.0)?;
        let steps = (0..chunk.steps.len()).rev().filter_map(|index| chunk.step(index));
        let items = steps.filter_map(|step| Some((queued_item(&step.record)?, step.number)));
        // Several loops may record their items slightly out of order.
        items.take_while(|(item, _)| item.id.0 + OUT_OF_ORDER >= id.0).find(|(item, _)| item.id == id)
    }
}

#[inline]
fn queued_item(record: &Record) -> Option<Item> {
    match record.event {
        Event::Queued { item, .. } | Event::TimerSet { item, .. } | Event::MessageSent { item, .. } => Some(item),
        _ => None,
    }
}
