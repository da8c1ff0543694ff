//! Draws an outline onto the edges near it, by dynamic programming along each ring.

use glam::Vec2;

use super::{RimPoint, Shape, rim_of, smoothed};

/// What a step of one pixel sideways costs, and what lying one pixel from the start costs.
const BEND: f32 = 0.2;
const DRIFT: f32 = 0.012;
/// The path starts and ends this many points outside the ring, so that its two ends agree.
const RUN_UP: usize = 8;

impl Shape {
    /// Moves the outline in or out, within `reach_px`, onto the smooth path with the most `evidence` (0 to 1 a point).
    pub fn snapped(&self, reach_px: (i32, i32), evidence: impl Fn(Vec2, Vec2) -> f32) -> Option<Self> {
        let offsets: Vec<f32> = (reach_px.0..=reach_px.1).map(|offset| offset as f32).collect();
        let states = offsets.len();
        Self::new(self.rings.iter().map(|ring| {
            let rim: Vec<RimPoint> = rim_of(&smoothed(&smoothed(ring))).collect();
            let merit = |rim: &RimPoint, offset: f32| {
                evidence(rim.at + rim.outward * offset, rim.outward) - DRIFT * offset.abs()
            };
            let merits: Vec<f32> = rim.iter().flat_map(|rim| offsets.iter().map(|&by| merit(rim, by))).collect();
            let steps = rim.len() + 2 * RUN_UP;
            let mut totals = vec![0.0f32; states * (steps + 1)];
            let best_before = |totals: &[f32], step: usize, state: usize| {
                let value = |from: usize| totals[step * states + from] - if from == state { 0.0 } else { BEND };
                let near = state.saturating_sub(1)..(state + 2).min(states);
                near.fold(
                    (state, value(state)),
                    |best, from| if value(from) > best.1 { (from, value(from)) } else { best },
                )
            };
            for step in 0..steps {
                for state in 0..states {
                    totals[(step + 1) * states + state] =
                        best_before(&totals, step, state).1 + merits[step % rim.len() * states + state];
                }
            }
            let last = &totals[steps * states..];
            let mut state = (0..states).max_by(|&a, &b| last[a].total_cmp(&last[b])).unwrap_or(0);
            let mut path = ring.clone();
            for step in (RUN_UP..steps).rev() {
                let RimPoint { at, outward } = rim[step % rim.len()];
                path[step % rim.len()] = at + outward * offsets[state];
                state = best_before(&totals, step, state).0;
            }
            smoothed(&path)
        }))
    }
}
