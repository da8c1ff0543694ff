//! Sweeps a picture tile by tile, so that the response planes stay in the cache however large it is.

use std::ops::Range;

use glam::Vec2;
use rayon::prelude::*;

use super::contour::Polarity;
use super::response::{Layout, Orientations};
use super::sample::row_gradients;
use super::scene::{Scene, octave};
use super::sweep::{Peak, Probe, Sweep, even_angles, sweep_within};
use super::template::Template;
use super::verify::{Hit, verify};
use crate::Cancel;
use crate::edges::EdgePoint;
use crate::geometry::Pose;

/// The usual width and height of a tile, which are whole numbers of the sweep's blocks.
const TILE_PX: [usize; 2] = [248, 120];
/// A step of angle or of scale moves the template's rim by about this much.
const STEP_PX: f32 = 1.5;
/// At one place, no angle is followed up that lags the best by more than this share.
const MOST_LAG: f32 = 0.25;

/// One sweep over all positions and angles.
struct Pass {
    scale: f32,
    polarity: Polarity,
    probes: Vec<Probe>,
    angles_rad: Vec<f32>,
}

/// Every pose that scores well enough, with duplicates. It stops early when cancelled.
pub(super) fn scan(scene: &Scene, cancel: &Cancel) -> Vec<Hit> {
    let scales = scale_steps(scene.template);
    let octaves = scales.chunk_by(|a, b| octave(*a) == octave(*b));
    octaves.flat_map(|scales| scan_octave(scene, scales, cancel)).collect()
}

fn scale_steps(template: &Template) -> Vec<f32> {
    if template.options.scale.is_none() {
        return vec![1.0];
    }
    let [least, most] = template.options.scales();
    let count = ((most / least).ln() * template.stages[0].contour.radius / STEP_PX).ceil().max(1.0);
    (0..count as usize).map(|index| least * (most / least).powf((index as f32 + 0.5) / count)).collect()
}

fn angle_steps(template: &Template, radius_px: f32) -> Vec<f32> {
    let (period_rad, (middle, reach)) = (template.symmetry.period_rad, template.options.angles());
    if 2.0 * reach >= period_rad {
        return even_angles(period_rad, radius_px, STEP_PX).into_iter().map(|angle| angle + middle).collect();
    }
    let angles = even_angles(2.0 * reach, radius_px, STEP_PX);
    angles.iter().map(|angle| angle + middle - reach + reach / angles.len() as f32).collect()
}

fn scan_octave(scene: &Scene, scales: &[f32], cancel: &Cancel) -> Vec<Hit> {
    let (template, top) = (scene.template, &scene.template.stages[0]);
    let view = scene.view(top, scales[0]);
    let polarities = &[Polarity::Same, Polarity::Inverted][..1 + usize::from(template.options.any_polarity)];
    let pass = |scale: f32, polarity: Polarity| {
        let probe = |point: &EdgePoint| {
            let position = point.position * (scale * view.zoom);
            Probe::from(&EdgePoint { position, normal: point.normal * polarity.sign(), ..*point })
        };
        let angles_rad = angle_steps(template, top.contour.radius * scale * view.zoom);
        Pass { scale, polarity, probes: top.contour.points.iter().map(probe).collect(), angles_rad }
    };
    let passes: Vec<_> =
        scales.iter().flat_map(|&scale| polarities.iter().map(move |&sign| pass(scale, sign))).collect();

    let margin = (top.contour.radius * scales[scales.len() - 1] * view.zoom) as usize + 2;
    let (columns, rows) = (cut(view.layer.width(), TILE_PX[0], margin), cut(view.layer.height(), TILE_PX[1], margin));
    let layout = Layout { width: columns[0].seen.len(), height: rows[0].seen.len(), margin };
    let tiles: Vec<_> = rows.iter().flat_map(|y| columns.iter().map(move |x| (x, y))).collect();
    let scan_tile = |orientations: &mut Orientations, &(x, y): &(&Strip, &Strip)| {
        let mut hits = Vec::new();
        let [mut gx, mut gy] = [(); 2].map(|()| vec![0.0; layout.width]);
        for (row, source) in y.seen.clone().enumerate() {
            row_gradients(view.layer, x.seen.start, source, &mut gx, &mut gy);
            orientations.set_row(row, &gx, &gy, top.contour.floor);
        }
        for pass in passes.iter().take_while(|_| !cancel.is_cancelled()) {
            let job = Sweep {
                orientations,
                fixed: &[],
                probes: &pass.probes,
                angles_rad: &pass.angles_rad,
                look: None,
                min_score: scene.demands.sweep_score,
                max_peaks: usize::MAX,
            };
            let peaks = without_echoes(
                sweep_within(&job, x.owned.clone(), y.owned.clone()),
                layout,
                scene.demands.angles_a_place,
            );
            // The best peaks come first and cost the most, so even halves would leave one thread idle.
            hits.par_extend(peaks.par_iter().with_max_len(2).filter_map(|peak| {
                let center = peak.pose.center + Vec2::new(x.seen.start as f32, y.seen.start as f32);
                let start = Pose { center, scale: pass.scale * view.zoom, ..peak.pose };
                verify(scene, view.restore(&start), pass.polarity, peak.score)
            }));
        }
        hits
    };
    let wanted = tiles.par_iter().filter(|_| !cancel.is_cancelled());
    let with_unsigned = top.contour.points.iter().any(|point| !point.signed);
    wanted.map_init(|| Orientations::zeros(layout, with_unsigned), scan_tile).flatten_iter().collect()
}

/// One side of a tile.
struct Strip {
    /// The pixels that its probes can reach. All strips of an axis see equally many.
    seen: Range<usize>,
    /// The centres that it tries, counted from the start of `seen`.
    owned: Range<usize>,
}

fn cut(length: usize, usual: usize, margin: usize) -> Vec<Strip> {
    let step = usual * (3 * margin).div_ceil(usual);
    let step = if length <= step + 2 * margin { length } else { step };
    let size = (step + 2 * margin).min(length);
    let strip = |start: usize| {
        let first = start.saturating_sub(margin).min(length - size);
        Strip { seen: first..first + size, owned: start - first..(start + step).min(length) - first }
    };
    (0..length).step_by(step).map(strip).collect()
}

/// Drops the lesser of many peaks at one place. `peaks` come best first.
fn without_echoes(mut peaks: Vec<Peak>, layout: Layout, angles_a_place: u8) -> Vec<Peak> {
    const CELL_PX: usize = 2;
    let columns = layout.width / CELL_PX + 3;
    // For each cell, the number of kept peaks in and beside it, and the best of their scores in a byte.
    let mut cells = vec![(0u8, 0u8); columns * (layout.height / CELL_PX + 3)];
    peaks.retain(|peak| {
        let [x, y] = (peak.pose.center.as_usizevec2() / CELL_PX).to_array();
        let (count, best) = cells[(y + 1) * columns + x + 1];
        let is_kept = count < angles_a_place && peak.score * 255.0 >= f32::from(best) * (1.0 - MOST_LAG);
        for near in (0..9).filter(|_| is_kept) {
            let (count, best) = &mut cells[(y + near / 3) * columns + x + near % 3];
            (*count, *best) = (count.saturating_add(1), (*best).max((peak.score * 255.0) as u8));
        }
        is_kept
    });
    peaks
}
