//! Brings a dark picture up to the usual brightness, since tolerances and floors are in grey levels.

use glam::Vec3A;

use crate::grid::Grid;
use crate::numbers::quantile;

/// All but the brightest hundredth of a usual picture lies below this level.
const USUAL_PEAK: f32 = 205.0;
/// More gain would raise noise above the floors that are meant for it.
const MOST_GAIN: f32 = 2.0;
/// Every so-many-th pixel is looked at, which is enough to meet the smallest object.
const SPACING: usize = 37;

pub fn brightened(mut colour: Grid<Vec3A>) -> Grid<Vec3A> {
    let mut levels: Vec<f32> = colour.data.iter().step_by(SPACING).map(|pixel| pixel.max_element()).collect();
    // A few bright objects on a dark ground must not pass white.
    let gain = (USUAL_PEAK / quantile(&mut levels, 0.99)).min(255.0 / quantile(&mut levels, 1.0)).min(MOST_GAIN);
    if gain > 1.0 {
        colour.data.iter_mut().for_each(|pixel| *pixel *= gain);
    }
    colour
}
