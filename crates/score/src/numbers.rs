//! Arithmetic that several metrics share.

/// `part / whole`, where 0/0 is 0.
pub fn share(part: usize, whole: usize) -> f64 {
    if whole == 0 { 0.0 } else { part as f64 / whole as f64 }
}

/// The mean, added up in order; `None` of nothing.
pub fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.into_iter().fold((0.0, 0), |(sum, count), value| (sum + value, count + 1));
    (count > 0).then(|| sum / count as f64)
}

/// Cuts the fraction off. A number scaled from a share may lie a rounding error below the whole one that it meant.
pub fn whole(number: f64, is_scaled: bool) -> f64 {
    if is_scaled && (number - number.round()).abs() < 1e-9 { number.round() } else { number.trunc() }
}

/// A key that sorts confidences from the highest down.
#[inline]
pub fn falling(confidence: f64) -> u64 {
    // Adding 0 makes -0 equal to 0.
    let bits = (confidence + 0.0).to_bits();
    if bits >> 63 == 0 { !bits & (u64::MAX >> 1) } else { bits }
}
