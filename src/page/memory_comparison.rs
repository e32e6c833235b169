//! Decides which of two compared pages is stopped when the process passes its memory limit.
//!
//! A page's usage is its script heap, which is exact, plus an estimate for its document, canvases and messages: each
//! growth of the process is divided between the pages in proportion to their threads' page faults.

/// One page's readings. Sizes are in megabytes.
#[derive(Clone, Copy)]
pub struct SideSample {
    pub script_heap: usize,
    /// Since the previous sample.
    pub fault_count: u64,
}

#[derive(Default)]
struct SideUsage {
    /// Its share of all the growth of the process.
    attributed_growth: f64,
    peak_script_heap: f64,
    usage: f64,
    /// The value of `usage` that its growth is measured from.
    reference_usage: f64,
}

/// Sizes are in megabytes.
pub struct MemoryComparison {
    initial_resident: f64,
    last_resident: f64,
    sides: [SideUsage; 2],
    stopped_side: Option<usize>,
}

impl MemoryComparison {
    pub fn new(resident: usize) -> Self {
        let resident = resident as f64;
        Self { initial_resident: resident, last_resident: resident, sides: Default::default(), stopped_side: None }
    }

    /// Returns whether the page at `side_index` must stop. A page that has ended has no sample.
    pub fn should_stop_side(
        &mut self,
        side_index: usize,
        samples: [Option<SideSample>; 2],
        resident: usize,
        limit: usize,
    ) -> bool {
        self.update_usage(samples, resident as f64);
        let half_allowance = (limit as f64 - self.initial_resident) / 2.0;
        let is_past_limit = resident > limit;
        let growth = self.sides.each_ref().map(|side| side.usage - side.reference_usage);
        if let Some(stopped_side) = self.stopped_side {
            // The stopped page's memory can stay resident, and the other page is not responsible for it.
            return stopped_side == side_index || (is_past_limit && growth[side_index] > half_allowance);
        }
        // A page that is large but stable is not blamed for the other page's growth.
        if is_past_limit || self.last_resident < self.initial_resident + half_allowance {
            for side in &mut self.sides {
                side.reference_usage = side.usage;
            }
        }
        if is_past_limit {
            let running_sides = (0..2).filter(|&index| samples[index].is_some());
            self.stopped_side = running_sides.max_by(|&a, &b| growth[a].total_cmp(&growth[b]));
        }
        self.stopped_side == Some(side_index)
    }

    fn update_usage(&mut self, samples: [Option<SideSample>; 2], resident: f64) {
        self.initial_resident = self.initial_resident.min(resident);
        let resident_growth = (resident - self.last_resident).max(0.0);
        self.last_resident = resident;
        let total_script_heap: usize = samples.iter().flatten().map(|sample| sample.script_heap).sum();
        let outside_script_heaps = (resident - self.initial_resident - total_script_heap as f64).max(0.0);
        // The extra fault splits the growth evenly on a system that does not count faults.
        let weight_of = |sample: &SideSample| (sample.fault_count + 1) as f64;
        let total_weight: f64 = samples.iter().flatten().map(weight_of).sum();
        for (side, sample) in self.sides.iter_mut().zip(samples) {
            let Some(sample) = sample else { continue };
            let script_heap = sample.script_heap as f64;
            side.attributed_growth += resident_growth * weight_of(&sample) / total_weight;
            side.peak_script_heap = side.peak_script_heap.max(script_heap);
            side.usage =
                script_heap + (side.attributed_growth - side.peak_script_heap).clamp(0.0, outside_script_heaps);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIMIT: usize = 1100;

    /// Each step has the resident size, then each side's script heap and fault count. Returns the sides that stop.
    fn simulate_sides(steps: &[(usize, [(usize, u64); 2])]) -> Vec<usize> {
        let mut comparison = MemoryComparison::new(100);
        let mut stopped_sides = Vec::new();
        for &(resident, readings) in steps {
            for side_index in 0..2 {
                let samples = [0, 1].map(|index| {
                    let (script_heap, fault_count) = readings[index];
                    (!stopped_sides.contains(&index)).then_some(SideSample { script_heap, fault_count })
                });
                if samples[side_index].is_some() && comparison.should_stop_side(side_index, samples, resident, LIMIT) {
                    stopped_sides.push(side_index);
                }
            }
        }
        stopped_sides
    }

    #[test]
    fn a_growing_script_heap_is_blamed_even_if_the_other_side_takes_the_faults() {
        assert_eq!(simulate_sides(&[(500, [(10, 9000), (390, 0)]), (1150, [(10, 9000), (1040, 0)])]), [1]);
    }

    #[test]
    fn growth_outside_the_script_heaps_is_blamed_by_faults() {
        assert_eq!(simulate_sides(&[(500, [(1, 9000), (50, 10)]), (1150, [(1, 9000), (50, 10)])]), [0]);
    }

    #[test]
    fn a_large_stable_side_outlives_a_smaller_growing_side() {
        let steps = [
            (550, [(450, 9000), (0, 0)]),
            (700, [(600, 3000), (0, 0)]),
            (1150, [(600, 0), (450, 9000)]),
            (1300, [(600, 0), (0, 0)]),
        ];
        assert_eq!(simulate_sides(&steps), [1]);
    }

    #[test]
    fn the_remaining_side_is_still_limited() {
        assert_eq!(simulate_sides(&[(1150, [(1000, 9000), (50, 10)]), (1200, [(0, 0), (1100, 9000)])]), [0, 1]);
    }
}
