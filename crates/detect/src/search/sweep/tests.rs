use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::*;
use crate::grid::Grid;
use crate::search::simd_levels;

/// The peaks as `(x, y, angle, score in a byte)`, worked out one position at a time.
fn plain_peaks(job: &Sweep) -> Vec<(usize, usize, usize, u8)> {
    let plan = Plan::new(job);
    let (Layout { width, height, .. }, angles) = (plan.layout, job.angles_rad.len());
    let score = |x: usize, y: usize, angle: usize| {
        if x >= width || y >= height || job.look.is_some_and(|look| look[y * width + x] == 0) {
            return 0;
        }
        let reads = &plan.reads[angle * plan.probe_count..][..plan.probe_count];
        let sum: u32 = reads.iter().map(|plane| u32::from(plane[y * plan.layout.stride() + x])).sum();
        (sum * u32::from(plan.gain) / 256) as u8
    };
    let places = (0..width).flat_map(|x| (0..height).flat_map(move |y| (0..angles).map(move |angle| (x, y, angle))));
    let is_peak = |&(x, y, angle): &(usize, usize, usize)| {
        let here = score(x, y, angle);
        here > 0
            && (0..27).all(|n| {
                let (x2, y2) = ((x + n % 3).wrapping_sub(1), (y + n / 3 % 3).wrapping_sub(1));
                let angle2 = (angle + angles + n / 9 - 1) % angles;
                let earlier = (angle2, y2, x2) < (angle, y, x);
                here > score(x2, y2, angle2) || here == score(x2, y2, angle2) && !earlier
            })
    };
    places.filter(is_peak).map(|(x, y, angle)| (x, y, angle, score(x, y, angle))).collect()
}

#[test]
fn every_instruction_set_gives_the_plain_peaks() {
    for seed in 0..12 {
        let mut rng = Pcg64::seed_from_u64(seed);
        let (width, height) = (rng.random_range(1..140), rng.random_range(1..70));
        let gradients = Grid::from_fn(width, height, |_, _| [(); 2].map(|()| rng.random_range(-9.0..9.0)).into());
        let orientations = Orientations::new(&gradients, 2.0, 8);
        let mut own = Response::zeros(orientations.layout());
        (0..height).for_each(|y| own.row_mut(y).fill_with(|| rng.random_range(0..=FULL_RESPONSE)));
        let probes: Vec<_> = (0..rng.random_range(1..50))
            .map(|index| Probe {
                position: [(); 2].map(|()| rng.random_range(-7.0..7.0)).into(),
                reads: match index % 3 {
                    2 => Reads::Fixed(0),
                    rest => {
                        Reads::Edge { normal: [(); 2].map(|()| rng.random_range(-1.0..1.0)).into(), signed: rest == 0 }
                    }
                },
            })
            .collect();
        let look: Vec<u8> =
            (0..width * height).map(|index| u8::from(index / width % 16 < 9 && index % 7 > 0)).collect();
        let angles_rad = even_angles(TAU, 1.0, rng.random_range(1.0..8.0));
        let job = Sweep {
            orientations: &orientations,
            fixed: &[&own],
            probes: &probes,
            angles_rad: &angles_rad,
            look: (seed % 2 == 0).then_some(&look),
            min_score: 0.0,
            max_peaks: usize::MAX,
        };
        let (expected, plan) = (plain_peaks(&job), Plan::new(&job));
        assert!(!expected.is_empty());
        for level in simd_levels() {
            let mut scores = vec![0; SCORES_PER_ANGLE * angles_rad.len()];
            let mut found = Vec::new();
            for (x, y) in blocks(plan.layout, 0..width, 0..height) {
                found.extend(dispatch!(level, simd => sweep_block(simd, &plan, &x, &y, &mut scores)).iter().map(
                    |peak| {
                        let angle = angles_rad.iter().position(|&angle| angle == peak.pose.angle_rad).unwrap();
                        let [x, y] = peak.pose.center.to_array();
                        (x as usize, y as usize, angle, (peak.score * plan.full_score).round() as u8)
                    },
                ));
            }
            found.sort_unstable();
            assert_eq!(found, expected, "seed {seed}, {level:?}");
        }
    }
}
