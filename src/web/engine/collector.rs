//! Times the engine's cycle collector, which has no hook. A collection starts when it visits the oldest object, and has
//! ended by the first allocator call after the engine has set a new threshold.

use std::rc::{Rc, Weak};
use std::time::Duration;

use rquickjs::qjs;

use super::Engine;
use super::object::{self, Key, Native};
use super::values::{Object, Result, Value};
use crate::event_loop::Cost;
use crate::time::PageTime;
use crate::trace::{Activity, Event};

/// Left alone, QuickJS looks for cycles each time the heap has grown by half, however small it is. Counting
/// references frees most garbage, so it can wait until the heap has trebled.
const LEAST_THRESHOLD: usize = 32 << 20;
const MOST_EXTRA: usize = 128 << 20;

/// V8 marks concurrently, so this is only the share of a live object that pauses the page.
const NANOS_PER_LIVE_OBJECT: f64 = 30.0;

/// A collection that has not yet been recorded.
#[derive(Clone, Copy)]
pub struct Collection {
    start: PageTime,
    end: Option<PageTime>,
    /// The threshold that triggered it.
    threshold: usize,
}

struct Sentinel(Weak<Engine>);

impl Native for Sentinel {
    fn trace(&self, _: &mut dyn FnMut(&Value)) {
        if let Some(engine) = self.0.upgrade() {
            engine.detect_collection_start();
        }
    }

    fn get(&self, _: &Key) -> Result<Option<Value>> {
        Ok(None)
    }

    fn set(&self, _: &Key, _: &Value) -> Result<bool> {
        Ok(false)
    }

    fn delete(&self, _: &Key) -> Result<()> {
        Ok(())
    }

    fn keys(&self) -> Result<Vec<String>> {
        Ok(Vec::new())
    }
}

impl Engine {
    pub(super) fn watch_collector(self: &Rc<Self>) -> Result<()> {
        let sentinel = object::new(&Object::new(self.ctx.clone())?, Sentinel(Rc::downgrade(self)), false)?;
        self.kept.borrow_mut().push(sentinel.into());
        self.allocations.engine.replace(Rc::downgrade(self));
        self.raise_threshold();
        Ok(())
    }

    pub fn collect_garbage(&self) {
        self.record_collection();
        self.detect_collection_start();
        self.ctx.run_gc();
        if let Some(collection) = self.collection.take() {
            self.finish_collection(collection);
        }
    }

    fn detect_collection_start(&self) {
        match self.collection.get() {
            Some(Collection { end: None, .. }) => {}
            // One native call has triggered a second collection. The two are recorded as one, without the gap.
            Some(Collection { start, end: Some(end), .. }) => self.start_collection(end - start),
            None => self.start_collection(Duration::ZERO),
        }
    }

    fn start_collection(&self, earlier_duration: Duration) {
        let start = self.event_loop.now() - earlier_duration;
        self.collection.set(Some(Collection { start, end: None, threshold: self.get_threshold() }));
        self.allocations.is_collecting.set(true);
    }

    pub(super) fn detect_collection_end(&self) {
        if let Some(collection) = self.collection.get()
            && collection.threshold != self.get_threshold()
        {
            self.collection.set(Some(Collection { end: Some(self.event_loop.now()), ..collection }));
            self.allocations.is_collecting.set(false);
        }
    }

    /// Records the collection that the engine has run by itself since the last call, if any.
    #[inline]
    pub(super) fn record_collection(&self) {
        if let Some(collection) = self.collection.take() {
            self.raise_threshold();
            self.finish_collection(collection);
        }
    }

    #[cold]
    fn finish_collection(&self, Collection { mut start, mut end, .. }: Collection) {
        self.allocations.is_collecting.set(false);
        if self.event_loop.is_virtual() {
            start = self.event_loop.now();
            end = None;
            self.event_loop.charge(Cost::from_nanos(self.count_objects() as f64 * NANOS_PER_LIVE_OBJECT));
        }
        if self.event_loop.halted().is_none() {
            let end = end.unwrap_or_else(|| self.event_loop.now());
            self.event_loop.trace().record(end, Event::Finished { activity: Activity::Collection, began: start });
        }
    }

    fn count_objects(&self) -> usize {
        let mut usage = std::mem::MaybeUninit::uninit();
        // SAFETY: the runtime is alive, and the call fills in the whole structure.
        let usage = unsafe {
            qjs::JS_ComputeMemoryUsage(self.runtime, usage.as_mut_ptr());
            usage.assume_init()
        };
        usage.obj_count as usize
    }

    fn get_threshold(&self) -> usize {
        // SAFETY: the runtime is alive.
        unsafe { qjs::JS_GetGCThreshold(self.runtime) as usize }
    }

    fn raise_threshold(&self) {
        let threshold = self.get_threshold();
        let raised = (2 * threshold).min(threshold + MOST_EXTRA).max(LEAST_THRESHOLD);
        // SAFETY: the runtime is alive.
        unsafe { qjs::JS_SetGCThreshold(self.runtime, raised as _) };
    }
}
