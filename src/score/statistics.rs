//! How sure a rate is, and whether two runs differ.

use statrs::distribution::{Binomial, ContinuousCDF, Discrete, Normal};

/// A two-sided 95% interval ends at this quantile.
const UPPER_QUANTILE: f64 = 0.975;

/// The 95% Wilson score interval. With nothing to count, any rate is possible.
pub fn wilson(hits: usize, count: usize) -> [f64; 2] {
    if count == 0 {
        return [0.0, 1.0];
    }
    let z = Normal::standard().inverse_cdf(UPPER_QUANTILE);
    let hits = hits as f64;
    let count = count as f64;
    let spread = z * (hits * (count - hits) / count + z * z / 4.0).sqrt();
    [-spread, spread]
        .map(|offset| ((hits + z * z / 2.0 + offset) / (count + z * z)).clamp(0.0, 1.0))
}

/// The two-sided p of the exact McNemar test, to the 12 digits that logarithms leave intact.
pub fn mcnemar(only_a: usize, only_b: usize) -> f64 {
    let Ok(tosses) = Binomial::new(0.5, (only_a + only_b) as u64) else { return 1.0 };
    let tail: f64 = (0..=only_a.min(only_b) as u64).map(|heads| tosses.pmf(heads)).sum();
    format!("{:.11e}", (2.0 * tail).min(1.0)).parse().unwrap_or(1.0)
}
