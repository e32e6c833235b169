//! Which of the two rasterisers is faster on a page, going by what each took when it last ran.

use std::time::Duration;

/// Below this the GPU has too little to gain, since its picture must be read back.
const WORTH_THE_GPU: Duration = Duration::from_millis(4);

/// What rasterises a page's boxes and text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum RasterOn {
    /// Whichever measures faster on the page
    #[default]
    Auto,
    /// The processor alone
    Cpu,
    /// The graphics adapter for all that it can draw, even a software one
    Gpu,
}

/// The latest times. The least stands for all, so that a warm-up or a hiccup decides nothing.
pub struct Times([Duration; 3]);

impl Times {
    pub fn add(&mut self, time: Duration) {
        self.0.rotate_left(1);
        self.0[2] = time;
    }

    fn least(&self) -> Duration {
        self.0.into_iter().fold(Duration::MAX, Duration::min)
    }
}

/// The loser is never tried again just to see, which would be jank. It runs when the winner has become slower still.
pub struct Race {
    pub cpu: Times,
    pub gpu: Times,
}

impl Default for Race {
    fn default() -> Self {
        Self { cpu: Times([Duration::ZERO; 3]), gpu: Times([WORTH_THE_GPU; 3]) }
    }
}

impl Race {
    pub fn gpu_leads(&self) -> bool {
        self.gpu.least() < self.cpu.least()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Who runs each frame, given what each would take in milliseconds.
    fn runners(frames: &[(usize, u64, u64)]) -> String {
        let mut race = Race::default();
        let frames = frames.iter().flat_map(|&(count, cpu, gpu)| std::iter::repeat_n((cpu, gpu), count));
        let run = |(cpu, gpu)| {
            let (times, time, name) =
                if race.gpu_leads() { (&mut race.gpu, gpu, 'G') } else { (&mut race.cpu, cpu, 'c') };
            times.add(Duration::from_millis(time));
            name
        };
        frames.map(run).collect()
    }

    #[test]
    fn a_light_page_stays_on_the_cpu_through_a_hiccup() {
        assert_eq!(runners(&[(3, 2, 1), (2, 30, 1), (2, 2, 1)]), "ccccccc");
    }

    #[test]
    fn a_faster_gpu_takes_over_despite_its_warm_up() {
        assert_eq!(runners(&[(4, 20, 90), (4, 20, 5)]), "cccGGGGG");
    }

    #[test]
    fn a_slower_gpu_is_left_until_the_cpu_is_slower_still() {
        assert_eq!(runners(&[(9, 10, 15), (5, 40, 15)]), "cccGGGccccccGG");
    }
}
