//! Percentiles of any number of durations, in constant memory.

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// Each doubling has 2⁵ buckets, so a percentile is within 2% of the truth.
const FINE_BITS: u32 = 5;

/// Counts of durations, in buckets that widen as the durations grow.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Distribution {
    counts: Vec<u64>,
    count: u64,
    longest: Duration,
}

impl Distribution {
    #[inline]
    pub(super) fn add(&mut self, duration: Duration) {
        let micros = duration.as_micros() as u64;
        let shift = (micros | 1).ilog2().saturating_sub(FINE_BITS);
        let bucket = ((u64::from(shift) << FINE_BITS) + (micros >> shift)) as usize;
        if bucket >= self.counts.len() {
            self.counts.resize(bucket + 1, 0);
        }
        self.counts[bucket] += 1;
        self.count += 1;
        self.longest = self.longest.max(duration);
    }

    /// How many durations there were.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The longest, exactly.
    pub fn longest(&self) -> Option<Duration> {
        (self.count > 0).then_some(self.longest)
    }

    /// The duration that `percent` of them were within.
    pub fn percentile(&self, percent: u8) -> Option<Duration> {
        let (wanted, mut seen) = ((u128::from(self.count) * u128::from(percent)).div_ceil(100), 0);
        let found = self.buckets().find(|&(_, count)| {
            seen += u128::from(count);
            seen >= wanted
        });
        found.map(|(middle, _)| middle)
    }

    /// Each bucket that has any, by its middle, with how many.
    pub fn buckets(&self) -> impl Iterator<Item = (Duration, u64)> {
        self.counts.iter().zip(0_u64..).filter(|&(&count, _)| count > 0).map(|(&count, bucket)| {
            let shift = (bucket >> FINE_BITS).saturating_sub(1).min(50);
            let start = (bucket - (shift << FINE_BITS)) << shift;
            (Duration::from_micros(start + (1 << shift) / 2).min(self.longest), count)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_close_to_the_exact_ones() {
        let (mut rng, mut distribution) = (fastrand::Rng::with_seed(2), Distribution::default());
        let mut all: Vec<_> = (0..5000).map(|_| Duration::from_micros(1.7_f64.powf(rng.f64() * 30.0) as u64)).collect();
        all.iter().for_each(|&duration| distribution.add(duration));
        all.sort();
        for percent in 1..=100 {
            let exact = all[usize::from(percent) * 50 - 1];
            assert!(distribution.percentile(percent).unwrap().abs_diff(exact) <= exact / 50, "{percent}");
        }
        assert_eq!(Distribution::default().percentile(50), None);
    }
}
