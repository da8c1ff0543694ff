//! Cuts the things along their outlines, into the parts of objects that show.
//!
//! A watershed of the outline score gives small basins. These are joined across their faintest borders first, and the
//! result is noted at several strengths, since no one strength suits every object.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, VecDeque};

use super::Cue;
use crate::discover::credibility::typical_area;
use crate::discover::ground::Cover;
use crate::discover::mask::{Region, Run, Sets, Touch};
use crate::grid::Grid;
use crate::numbers::ramp;

/// The outline score is flooded in this many steps.
const STEPS: usize = 16;
/// The mean scores up to which borders are dissolved.
pub const STRENGTHS: [f32; 7] = [0.12, 0.22, 0.32, 0.42, 0.52, 0.62, 0.75];
/// The one of those at which objects are split about as often as they are joined.
pub const USUAL_STRENGTH: usize = 3;
const NONE: u32 = u32::MAX;

pub struct Segments {
    basins: Grid<u32>,
    /// For each strength and basin, the segment that holds it.
    holders: Vec<Vec<u32>>,
    /// For each strength, the pixels in each segment.
    areas: Vec<Vec<f32>>,
}

/// The sum of the scores along a border, and its length.
type Border = (f32, f32);

impl Segments {
    pub fn new(cover: &Grid<Cover>, cues: &Grid<Cue>) -> Self {
        let (basins, count) = watershed(cover, cues);
        let mut borders = vec![BTreeMap::<u32, Border>::new(); count];
        for step in [1, basins.width] {
            for (here, there) in (0..).zip(step..basins.data.len()) {
                let (a, b) = (basins.data[here], basins.data[there]);
                if a != b && a != NONE && b != NONE && (step > 1 || there % basins.width > 0) {
                    let score = cues.data[here].outline.max(cues.data[there].outline);
                    lengthen(&mut borders, a, b, (score, 1.0));
                }
            }
        }
        let mut sizes = vec![0.0; count];
        for stretch in basins.data.chunk_by(u32::eq).filter(|stretch| stretch[0] != NONE) {
            sizes[stretch[0] as usize] += stretch.len() as f32;
        }
        let holders = join(borders);
        let areas = |holders: &Vec<u32>| {
            let mut areas = vec![0.0; count];
            holders.iter().zip(&sizes).for_each(|(&segment, size)| areas[segment as usize] += size);
            areas
        };
        Self { basins, areas: holders.iter().map(areas).collect(), holders }
    }

    /// The area of the segment that a typical pixel lies in.
    pub fn typical_area(&self, strength: usize) -> f32 {
        typical_area(self.areas[strength].iter().copied().filter(|&area| area > 0.0))
    }

    pub fn largest_area(&self, strength: usize) -> f32 {
        self.areas[strength].iter().copied().fold(0.0, f32::max)
    }

    /// How a shape of this `area` lies on the segments. `samples` are evenly spread over it: each is a pixel's index and
    /// how well the shape fits there.
    ///
    /// As shares of the area: the segments that it holds, how well it fits those, the largest of them, and what would
    /// have to be cut off those that it fits but does not hold.
    pub fn shares(&self, strength: usize, area: f32, samples: &[(usize, f32)]) -> [f32; 4] {
        let mut placed: Vec<(u32, f32)> =
            samples.iter().filter_map(|&(index, fit)| Some((self.at(strength, index)?, fit))).collect();
        placed.sort_unstable_by_key(|sample| sample.0);
        let (mut held, mut fitted, mut largest, mut cut) = (0.0, 0.0, 0.0f32, 0.0);
        for same in placed.chunk_by(|a, b| a.0 == b.0) {
            let (share, whole) =
                (same.len() as f32 / samples.len() as f32, self.areas[strength][same[0].0 as usize] / area);
            let (holds, fit) =
                (ramp(share / whole, 0.65, 0.9), same.iter().map(|sample| sample.1).sum::<f32>() / same.len() as f32);
            (held, fitted, largest) = (held + holds * share, fitted + holds * share * fit, largest.max(holds * share));
            cut += fit * share.min(whole - share).max(0.0);
        }
        [held, fitted, largest, cut.sqrt()]
    }

    /// The segment at a pixel's index, at one of the strengths.
    pub fn at(&self, strength: usize, index: usize) -> Option<u32> {
        self.holders[strength].get(self.basins.data[index] as usize).copied()
    }

    /// The pixels of each segment, by its number.
    pub fn regions(&self, strength: usize) -> Vec<Region> {
        let holders = &self.holders[strength];
        let mut regions = vec![Region::default(); holders.len()];
        for y in 0..self.basins.height {
            let mut start = 0;
            for stretch in self.basins.row(y).chunk_by(|&a, &b| holders.get(a as usize) == holders.get(b as usize)) {
                if let Some(&segment) = holders.get(stretch[0] as usize) {
                    regions[segment as usize].runs.push(Run { y, start, end: start + stretch.len() });
                }
                start += stretch.len();
            }
        }
        regions
    }
}

/// Each pixel's basin, and the number of basins.
fn watershed(cover: &Grid<Cover>, cues: &Grid<Cue>) -> (Grid<u32>, usize) {
    let step = |cue: Cue| ((cue.outline * (STEPS - 1) as f32) as u8).max(1);
    let heights = cover.zip(cues, |cover, cue| if cover == Cover::Ground { u8::MAX } else { step(cue) });
    let mut basins = heights.same_size(NONE);
    // A floor that is eroded does not run through the small gaps of an outline.
    let floors = heights.map(|height| height <= 1).eroded(3).regions(true, Touch::Sides);
    (0..).zip(&floors).for_each(|(basin, floor)| floor.paint(&mut basins, basin));
    let mut count = floors.len();
    let mut waiting = vec![Vec::new(); STEPS];
    for (index, &height) in
        heights.data.iter().enumerate().filter(|&(index, &height)| height < u8::MAX && basins.data[index] == NONE)
    {
        waiting[usize::from(height)].push(index);
    }
    let (width, size) = (heights.width, heights.data.len());
    let neighbours = |index: usize| {
        let (left, right) = (!index.is_multiple_of(width), !(index + 1).is_multiple_of(width));
        let all = [
            (left, index.wrapping_sub(1)),
            (right, index + 1),
            (true, index.wrapping_sub(width)),
            (true, index + width),
        ];
        all.into_iter().filter(move |&(exists, other)| exists && other < size).map(|(_, other)| other)
    };
    let mut queue = VecDeque::new();
    for (height, pixels) in (0..).zip(waiting) {
        let shores = pixels.iter().flat_map(|&index| neighbours(index));
        queue.extend(shores.filter(|&other| basins.data[other] != NONE));
        let mut springs = pixels.into_iter();
        loop {
            while let Some(index) = queue.pop_front() {
                for other in neighbours(index) {
                    if basins.data[other] == NONE && heights.data[other] <= height {
                        basins.data[other] = basins.data[index];
                        queue.push_back(other);
                    }
                }
            }
            let Some(spring) = springs.find(|&index| basins.data[index] == NONE) else { break };
            basins.data[spring] = count as u32;
            count += 1;
            queue.push_back(spring);
        }
    }
    (basins, count)
}

fn lengthen(borders: &mut [BTreeMap<u32, Border>], a: u32, b: u32, (sum, length): Border) {
    for (own, other) in [(a, b), (b, a)] {
        let border = borders[own as usize].entry(other).or_default();
        *border = (border.0 + sum, border.1 + length);
    }
}

/// For each strength, the segment that holds each basin.
fn join(mut borders: Vec<BTreeMap<u32, Border>>) -> Vec<Vec<u32>> {
    // Positive floats sort as their bits do.
    let entry = |a: u32, b: u32, (sum, length): Border| Reverse(((sum / length).to_bits(), a.min(b), a.max(b)));
    let all = (0..).zip(&borders).flat_map(|(a, own)| own.range(a..).map(move |(&b, &border)| entry(a, b, border)));
    let mut queue: BinaryHeap<_> = all.collect();
    let mut sets = Sets::new(borders.len());
    let mut dissolve = |strength: f32| {
        while let Some(&next @ Reverse((_, a, b))) = queue.peek().filter(|next| f32::from_bits(next.0.0) < strength) {
            queue.pop();
            if borders[a as usize].get(&b).is_some_and(|&border| entry(a, b, border) == next) {
                sets.join(a as usize, b as usize);
                let (kept, gone) = if borders[a as usize].len() < borders[b as usize].len() { (b, a) } else { (a, b) };
                for (other, border) in std::mem::take(&mut borders[gone as usize]) {
                    borders[other as usize].remove(&gone);
                    if other != kept {
                        lengthen(&mut borders, kept, other, border);
                        queue.push(entry(kept, other, borders[kept as usize][&other]));
                    }
                }
            }
        }
        (0..borders.len()).map(|basin| sets.root(basin) as u32).collect()
    };
    STRENGTHS.into_iter().map(&mut dissolve).collect()
}
