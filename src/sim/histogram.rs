//! Percentiles of times, from whole counts in bounded memory.

use super::Time;

/// Each doubling of time is cut into 2⁷ bins, so a percentile is within 0.4% of the true one.
const FINE_BITS: u32 = 7;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Histogram {
    counts: Vec<u64>,
    total: u64,
}

impl Histogram {
    pub fn add(&mut self, time: Time) {
        let shift = (time.0 | 1).ilog2().saturating_sub(FINE_BITS);
        let bin = ((shift as usize) << FINE_BITS) + (time.0 >> shift) as usize;
        if bin >= self.counts.len() {
            self.counts.resize(bin + 1, 0);
        }
        self.counts[bin] += 1;
        self.total += 1;
    }

    /// The least time, in seconds, that `percent` of the times do not exceed; `None` if there are none.
    pub fn percentile(&self, percent: u64) -> Option<f64> {
        let mut wanted = (self.total * percent).div_ceil(100).max(1);
        let bin = self.counts.iter().position(|&count| {
            wanted = wanted.saturating_sub(count);
            wanted == 0
        })?;
        let shift = (bin >> FINE_BITS).saturating_sub(1);
        let start = ((bin - (shift << FINE_BITS)) as u64) << shift;
        Some(Time(start + ((1 << shift) >> 1)).seconds())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_within_half_a_bin() {
        for unit in [1, 1000, 123_456_789, 1 << 56] {
            let mut histogram = Histogram::default();
            assert_eq!(histogram.percentile(50), None);
            (1..=200).for_each(|step| histogram.add(Time(step * unit)));
            for (percent, step) in [(0, 1), (50, 100), (99, 198), (100, 200)] {
                assert!((histogram.percentile(percent).unwrap() / Time(step * unit).seconds() - 1.0).abs() < 0.004);
            }
        }
    }
}
