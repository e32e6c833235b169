//! The engine's allocator. It counts the heap, meters allocations for the virtual clock, and notices when a collection
//! has ended. QuickJS serves small objects from arenas of its own, so it runs once for each arena or large block.

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::{Rc, Weak};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rquickjs::allocator::{Allocator, RustAllocator};

use super::Engine;
use super::operators::Operator;

const ARENA_SIZE: usize = 4096;
/// Growth in small objects is reported in units of this many bytes. The inspector allocates a few such objects too,
/// which must not move the virtual clock.
const SMALL_BLOCK_GROWTH_UNIT: isize = 256 << 10;

/// QuickJS merges short pieces that are appended to a long string into leaves of just over 512 characters. These are
/// the sizes of such a leaf, with one and with two bytes a character.
const ROPE_LEAF_SIZES: [Range<usize>; 2] = [512..640, 1024..1280];

/// The bytes allocated during some stretch of script.
#[derive(Clone, Copy, Default)]
pub struct Allocations {
    /// Arrays, strings and buffers.
    pub large_bytes: usize,
    /// The part of `large_bytes` that object spread allocated.
    pub spread_bytes: usize,
    /// How many rope leaves string concatenation has filled.
    pub rope_leaf_count: usize,
    /// The net growth in small objects.
    pub retained_bytes: isize,
}

/// State that the allocator shares with the engine.
#[derive(Default)]
pub struct AllocationMeter {
    unreported: Cell<Allocations>,
    /// Whether allocations are metered at all, which only the virtual clock needs.
    pub is_enabled: Cell<bool>,
    /// While this is set, each allocator call asks `engine` whether its collection has ended.
    pub is_collecting: Cell<bool>,
    pub engine: RefCell<Weak<Engine>>,
}

impl AllocationMeter {
    /// The allocations that have not been taken yet.
    pub fn peek(&self) -> Allocations {
        self.unreported.get()
    }

    /// Discards the allocations that have not been taken yet.
    pub fn reset(&self) {
        self.unreported.take();
    }

    /// Takes the allocations so far, but leaves growth in small objects until it has reached a whole unit.
    pub fn take(&self) -> Allocations {
        let mut allocations = self.unreported.take();
        if allocations.retained_bytes < SMALL_BLOCK_GROWTH_UNIT {
            self.unreported
                .set(Allocations { retained_bytes: allocations.retained_bytes.max(0), ..Default::default() });
            allocations.retained_bytes = 0;
        }
        allocations
    }

    /// A block changes from `old_size` to `new_size` bytes.
    #[inline]
    fn observe(&self, old_size: usize, new_size: usize) {
        if (self.is_enabled.get() || self.is_collecting.get())
            && let Some(engine) = self.engine.borrow().upgrade()
        {
            if self.is_collecting.get() {
                engine.detect_collection_end();
            }
            if self.is_enabled.get() {
                self.count_bytes(&engine, old_size, new_size);
            }
        }
    }

    fn count_bytes(&self, engine: &Engine, old_size: usize, new_size: usize) {
        let mut allocations = self.unreported.get();
        if old_size.max(new_size) <= ARENA_SIZE {
            allocations.retained_bytes += new_size as isize - old_size as isize;
            if ROPE_LEAF_SIZES.iter().any(|sizes| sizes.contains(&new_size)) && engine.is_running(Operator::Addition) {
                allocations.rope_leaf_count += 1;
            }
        } else if new_size > old_size {
            allocations.large_bytes = allocations.large_bytes.saturating_add(new_size - old_size);
            if engine.is_running(Operator::ObjectSpread) {
                allocations.spread_bytes += new_size - old_size;
            }
        }
        self.unreported.set(allocations);
    }
}

pub struct MeteredAllocator {
    pub meter: Rc<AllocationMeter>,
    /// The size of the heap, for another thread to read.
    pub heap_bytes: Arc<AtomicUsize>,
}

impl MeteredAllocator {
    fn count_resize(&self, old_size: usize, new_size: usize) {
        // Only the runtime's thread writes the count, so it needs no atomic read-modify-write.
        self.heap_bytes.store(self.heap_bytes.load(Ordering::Relaxed) + new_size - old_size, Ordering::Relaxed);
        self.meter.observe(old_size, new_size);
    }

    /// Counts `block`, which replaces one of `old_size` bytes, unless it is null. Returns `block`.
    ///
    /// # Safety
    ///
    /// `block` must be null or a live block of `RustAllocator`.
    unsafe fn count_block(&self, block: *mut u8, old_size: usize) -> *mut u8 {
        if !block.is_null() {
            // SAFETY: the caller guarantees that `block` is live.
            self.count_resize(old_size, unsafe { RustAllocator::usable_size(block) });
        }
        block
    }
}

// SAFETY: every block is allocated, resized and freed by `RustAllocator`, which meets the trait's contract.
unsafe impl Allocator for MeteredAllocator {
    fn alloc(&mut self, size: usize) -> *mut u8 {
        // SAFETY: the block is new.
        unsafe { self.count_block(RustAllocator.alloc(size), 0) }
    }

    fn calloc(&mut self, count: usize, size: usize) -> *mut u8 {
        // SAFETY: the block is new.
        unsafe { self.count_block(RustAllocator.calloc(count, size), 0) }
    }

    unsafe fn dealloc(&mut self, block: *mut u8) {
        // SAFETY: the caller guarantees that `block` is a live block of this allocator.
        unsafe {
            self.count_resize(RustAllocator::usable_size(block), 0);
            RustAllocator.dealloc(block);
        }
    }

    unsafe fn realloc(&mut self, block: *mut u8, new_size: usize) -> *mut u8 {
        // SAFETY: the caller guarantees that `block` is a live block of this allocator.
        unsafe {
            let old_size = RustAllocator::usable_size(block);
            self.count_block(RustAllocator.realloc(block, new_size), old_size)
        }
    }

    unsafe fn usable_size(block: *mut u8) -> usize {
        // SAFETY: the caller guarantees that `block` is a live block of this allocator.
        unsafe { RustAllocator::usable_size(block) }
    }
}
