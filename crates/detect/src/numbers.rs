//! Small functions of plain numbers.

/// The value below which `share` of `values` lie, or 0 if there are none. Reorders them.
pub(crate) fn quantile(values: &mut [f32], share: f32) -> f32 {
    if values.is_empty() {
        return 0.0;
    }
    let rank = ((values.len() as f32 * share) as usize).min(values.len() - 1);
    *values.select_nth_unstable_by(rank, f32::total_cmp).1
}

pub(crate) fn median(values: impl IntoIterator<Item = f32>) -> f32 {
    quantile(&mut Vec::from_iter(values), 0.5)
}

/// 0 at `zero`, 1 at `one`, a straight line between them and flat beyond.
#[inline]
pub(crate) fn ramp(value: f32, zero: f32, one: f32) -> f32 {
    ((value - zero) * (one - zero).recip()).clamp(0.0, 1.0)
}

/// Close to the logistic function, without its exponential.
#[inline]
pub(crate) fn logistic(log_odds: f32) -> f32 {
    let odds = (1.0 + log_odds.abs() / 16.0).powi(16).min(1e9);
    (if log_odds > 0.0 { odds } else { 1.0 }) / (1.0 + odds)
}

/// At most `count` of the items, evenly spread.
pub(crate) fn spread<T: Copy>(items: &[T], count: usize) -> impl Iterator<Item = T> + '_ {
    let count = count.min(items.len());
    (0..count).map(move |index| items[(2 * index + 1) * items.len() / (2 * count)])
}
