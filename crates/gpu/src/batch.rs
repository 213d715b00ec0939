//! How many threads a dispatch may have. A driver resets a card that takes two seconds over one, so each pipeline starts small,
//! and grows only by what a whole sweep has shown to be safe.

use std::cell::Cell;

use glam::UVec2;

/// What the slowest dispatch should take, on a card and on a software driver. The first leaves room for a view that is suddenly
/// forty times as costly.
const TARGETS_S: [f32; 2] = [0.05, 0.25];
const FIRST_THREADS: u32 = 4096;
/// A software driver has no watchdog, and its cores would idle over fewer.
const LEAST_THREADS: [f32; 2] = [256.0, 4096.0];
const MOST_THREADS: f32 = (1 << 19) as f32;
/// The most that one measurement changes the size by.
const MOST_FACTOR: f32 = 4.0;
/// Of a workgroup.
const SIDE: u32 = 8;

pub struct BatchSize {
    threads: Cell<u32>,
    target_s: f32,
    least_threads: f32,
}

impl BatchSize {
    pub fn new(is_software: bool) -> Self {
        Self {
            threads: FIRST_THREADS.into(),
            target_s: TARGETS_S[usize::from(is_software)],
            least_threads: LEAST_THREADS[usize::from(is_software)],
        }
    }

    pub fn threads(&self) -> u32 {
        self.threads.get()
    }

    fn resize(&self, threads: f32) {
        self.threads.set(threads.clamp(self.least_threads, MOST_THREADS) as u32);
    }

    /// Covers a grid with tiles. `run` is given each one's corner and size, and returns its seconds. A sweep that is not
    /// `is_typical` may be cheaper than the next, and earns no growth.
    pub fn sweep<E>(
        &self,
        size: UVec2,
        is_typical: bool,
        mut run: impl FnMut(UVec2, UVec2) -> Result<f32, E>,
    ) -> Result<(), E> {
        let (mut corner, mut rows, mut largest, mut slowest_s) = (UVec2::ZERO, 0, 0, 0.0_f32);
        while corner.y < size.y {
            let threads = self.threads();
            if corner.x == 0 {
                rows = (threads / size.x / SIDE * SIDE).max(SIDE).min(size.y - corner.y);
            }
            let columns = if threads / rows >= size.x { size.x } else { (threads / rows / SIDE * SIDE).max(SIDE) };
            let tile = UVec2::new(columns.min(size.x - corner.x), rows);
            let seconds = run(corner, tile)?;
            (largest, slowest_s) = (largest.max(tile.element_product()), slowest_s.max(seconds));
            if seconds > self.target_s {
                self.resize(threads as f32 * (self.target_s / seconds).max(1.0 / MOST_FACTOR));
            }
            corner = if corner.x + tile.x < size.x { corner + tile.with_y(0) } else { UVec2::new(0, corner.y + rows) };
        }
        if is_typical && slowest_s < self.target_s {
            self.resize((largest as f32 * (self.target_s / slowest_s).min(MOST_FACTOR)).max(self.threads() as f32));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Of a card whose threads cost so much near the foot of the image, and a hundredth of that above: the slowest dispatch, and
    /// their number.
    fn sweep(batch: &BatchSize, size: UVec2, thread_s: f32) -> (f32, u32) {
        let (mut counts, mut slowest_s, mut dispatches) = (vec![0; size.element_product() as usize], 0.0_f32, 0);
        let run = |corner: UVec2, tile: UVec2| {
            let mut seconds = 0.002;
            for (x, y) in (corner.y..corner.y + tile.y).flat_map(|y| (corner.x..corner.x + tile.x).map(move |x| (x, y)))
            {
                counts[(y * size.x + x) as usize] += 1;
                seconds += thread_s * if y > size.y * 3 / 4 { 1.0 } else { 0.01 };
            }
            (slowest_s, dispatches) = (slowest_s.max(seconds), dispatches + 1);
            Ok::<_, ()>(seconds)
        };
        batch.sweep(size, true, run).unwrap();
        assert!(counts.iter().all(|&count| count == 1));
        (slowest_s, dispatches)
    }

    #[test]
    fn dispatches_cover_the_grid_once_and_stay_far_under_the_watchdog() {
        for (size, thread_s, most_dispatches) in
            [([1920, 1080], 2e-8, 6), ([1921, 1083], 2e-6, 150), ([4099, 37], 1e-4, 700)]
        {
            let (batch, size) = (BatchSize::new(false), UVec2::from(size));
            let sweeps: Vec<_> = (0..6).map(|_| sweep(&batch, size, thread_s)).collect();
            assert!(sweeps.iter().all(|sweep| sweep.0 < 0.5) && sweeps[5].1 <= most_dispatches, "{sweeps:?}");
            assert!(sweep(&batch, size, 20.0 * thread_s).0 < 1.5);
        }
    }
}
