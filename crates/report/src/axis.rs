//! An axis with round ticks, for plots as pictures and as SVG.

/// Keeps a line along the end of an axis clear of the frame, in pixels.
const INSET: f64 = 10.0;

pub struct Axis<'a> {
    pub label: &'a str,
    /// The first and the last tick, in steps.
    ticks: (f64, f64),
    step: f64,
}

impl<'a> Axis<'a> {
    /// An axis with round ticks, at least `least_step` apart, that holds all the values.
    pub fn covering(label: &'a str, values: impl IntoIterator<Item = f64>, least_step: f64) -> Self {
        const MOST_STEPS: f64 = 8.0;
        let ranges = values.into_iter().map(|value| (value, value));
        let (low, high) = ranges.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((0.0, 1.0));
        let rough = if high > low { (high - low) / MOST_STEPS } else { 1.0 }.max(least_step);
        let power = 10f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0].into_iter().find(|factor| factor * power >= rough).unwrap_or(10.0) * power;
        let first = (low / step).floor();
        Self { label, ticks: (first, (high / step).ceil().max(first + 1.0)), step }
    }

    pub fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        let decimals = (-self.step.log10().floor()).max(0.0) as usize;
        let values =
            (0..=(self.ticks.1 - self.ticks.0) as u32).map(|tick| (self.ticks.0 + f64::from(tick)) * self.step);
        values.map(move |value| (value, format!("{value:.decimals$}")))
    }

    /// How many pixels along a side of `length` the value lies.
    pub fn place(&self, value: f64, length: i32) -> i32 {
        let share = (value / self.step - self.ticks.0) / (self.ticks.1 - self.ticks.0).max(1.0);
        (INSET + share * (f64::from(length) - 2.0 * INSET)).round() as i32
    }
}
