//! What can be measured of one page's share of the process's memory.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

thread_local! {
    static SCRIPT_HEAP_BYTES: Arc<AtomicUsize> = Arc::default();
}

/// The counter in which the calling thread's script engine keeps the size of its heap.
pub fn script_heap_counter() -> Arc<AtomicUsize> {
    SCRIPT_HEAP_BYTES.with(Arc::clone)
}

struct ThreadAccount {
    /// The thread's `stat` file in `/proc`. Only Linux has one.
    stat_path: Option<PathBuf>,
    /// It is dropped when the thread exits.
    heap_bytes: Weak<AtomicUsize>,
    last_fault_count: u64,
}

/// Covers the page's thread, its workers' threads and its raster thread.
#[derive(Default)]
pub struct MemoryAccount {
    threads: Mutex<Vec<ThreadAccount>>,
}

impl MemoryAccount {
    pub fn register_current_thread(&self) {
        let stat_path = std::fs::canonicalize("/proc/thread-self/stat").ok();
        let heap_bytes = SCRIPT_HEAP_BYTES.with(Arc::downgrade);
        let last_fault_count = stat_path.as_deref().and_then(read_fault_count).unwrap_or(0);
        let mut threads = self.threads.lock();
        threads.retain(|account| account.heap_bytes.strong_count() > 0);
        threads.push(ThreadAccount { stat_path, heap_bytes, last_fault_count });
    }

    pub fn script_heap_bytes(&self) -> usize {
        let threads = self.threads.lock();
        let counters = threads.iter().filter_map(|account| account.heap_bytes.upgrade());
        counters.map(|counter| counter.load(Ordering::Relaxed)).sum()
    }

    /// Returns the number of page faults since the last call. A thread takes one for each page that it makes resident.
    pub fn take_new_fault_count(&self) -> u64 {
        let mut new_fault_count = 0;
        for account in self.threads.lock().iter_mut() {
            if let Some(fault_count) = account.stat_path.as_deref().and_then(read_fault_count) {
                new_fault_count += fault_count.saturating_sub(account.last_fault_count);
                account.last_fault_count = fault_count;
            }
        }
        new_fault_count
    }
}

/// Reads the `minflt` field. Returns `None` once the thread has exited.
fn read_fault_count(stat_path: &Path) -> Option<u64> {
    let stat = std::fs::read_to_string(stat_path).ok()?;
    let (_, fields_after_name) = stat.rsplit_once(')')?;
    fields_after_name.split_whitespace().nth(7)?.parse().ok()
}
