//! What a page's thread asks of the operating system. Only Linux grants all of it.

use std::time::Duration;

/// A thread, as the scheduler knows it.
#[derive(Clone, Copy, Debug)]
pub struct OsThread(#[cfg(target_os = "linux")] rustix::thread::Pid);

/// Counts the time for which a thread was runnable but had no CPU. Time asleep or blocked is not included.
pub struct CpuWaitCounter {
    #[cfg(target_os = "linux")]
    scheduler_statistics: Option<std::fs::File>,
}

#[cfg(target_os = "linux")]
impl CpuWaitCounter {
    pub fn for_current_thread() -> Self {
        Self { scheduler_statistics: std::fs::File::open("/proc/thread-self/schedstat").ok() }
    }

    /// The total since the thread started, or zero if the kernel keeps no scheduler statistics.
    pub fn read_total(&self) -> Duration {
        Duration::from_nanos(self.read_run_delay().unwrap_or(0))
    }

    /// The file's three fields are the time on a CPU, the time on a run queue, and a count of time slices.
    fn read_run_delay(&self) -> Option<u64> {
        use std::os::unix::fs::FileExt;

        let mut buffer = [0; 64];
        let length = self.scheduler_statistics.as_ref()?.read_at(&mut buffer, 0).ok()?;
        str::from_utf8(&buffer[..length]).ok()?.split(' ').nth(1)?.parse().ok()
    }
}

/// Other systems do not report this time, so none is excused.
#[cfg(not(target_os = "linux"))]
impl CpuWaitCounter {
    pub fn for_current_thread() -> Self {
        Self {}
    }

    pub fn read_total(&self) -> Duration {
        Duration::ZERO
    }
}

/// A refusal costs only precision, so it is not reported.
#[cfg(target_os = "linux")]
impl OsThread {
    pub fn current() -> Self {
        Self(rustix::thread::gettid())
    }

    /// Turns off the 50 µs that the kernel may add to this thread's sleeps.
    pub fn wake_punctually() {
        rustix::thread::set_current_timer_slack(Some(std::num::NonZeroU64::MIN)).ok();
    }

    /// Leaves the thread only the processor time that nothing else wants.
    pub fn abandon(self) {
        rustix::process::setpriority_process(Some(self.0), 19).ok();
    }
}

#[cfg(not(target_os = "linux"))]
impl OsThread {
    pub fn current() -> Self {
        Self()
    }

    pub fn wake_punctually() {}

    pub fn abandon(self) {}
}
