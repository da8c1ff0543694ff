//! Binary planes and their connected regions.
//!
//! Regions are kept as runs of pixels, because the detector labels hundreds of small masks a picture
//! and then needs each region's pixels without another pass over the plane.

use glam::{USizeVec2, Vec2};

use super::bits::Bits;
use crate::grid::Grid;

pub type Mask = Grid<bool>;

/// The pixels of row `y` from column `start` up to, but not including, `end`.
#[derive(Debug, Clone, Copy)]
pub struct Run {
    pub y: usize,
    pub start: usize,
    pub end: usize,
}

/// A set of pixels.
#[derive(Debug, Clone, Default)]
pub struct Region {
    pub runs: Vec<Run>,
}

impl Region {
    pub fn area(&self) -> usize {
        self.runs.iter().map(|run| run.end - run.start).sum()
    }

    /// The first and last column and row: `[x1, y1, x2, y2]`.
    pub fn bounds(&self) -> [usize; 4] {
        self.runs.iter().fold([usize::MAX, usize::MAX, 0, 0], |[x1, y1, x2, y2], run| {
            [x1.min(run.start), y1.min(run.y), x2.max(run.end - 1), y2.max(run.y)]
        })
    }

    pub fn pixels(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        self.runs.iter().flat_map(|run| (run.start..run.end).map(|x| (x, run.y)))
    }

    pub fn paint<T: Copy>(&self, plane: &mut Grid<T>, value: T) {
        for run in &self.runs {
            plane.row_mut(run.y)[run.start..run.end].fill(value);
        }
    }

    /// Whether it has the pixel nearest to a place. Its runs must be in order.
    pub fn holds(&self, at: Vec2) -> bool {
        let USizeVec2 { x, y } = (at + 0.5).as_usizevec2();
        let after = self.runs.partition_point(|run| (run.y, run.end) <= (y, x));
        self.runs.get(after).is_some_and(|run| run.y == y && run.start <= x)
    }

    /// The pixels of both.
    pub fn joined(mut self, other: &Self) -> Self {
        self.runs.extend(&other.runs);
        self.runs.sort_by_key(|run| (run.y, run.start));
        self.runs.dedup_by(|next, run| {
            let touches = next.y == run.y && next.start <= run.end;
            run.end = if touches { run.end.max(next.end) } else { run.end };
            touches
        });
        self
    }

    /// The pixels that `keep` accepts.
    pub fn filtered(&self, keep: impl Fn(usize, usize) -> bool) -> Self {
        let mut runs: Vec<Run> = Vec::new();
        for (x, y) in self.pixels().filter(|&(x, y)| keep(x, y)) {
            match runs.last_mut() {
                Some(run) if (run.y, run.end) == (y, x) => run.end += 1,
                _ => runs.push(Run { y, start: x, end: x + 1 }),
            }
        }
        Self { runs }
    }

    /// Its connected parts of at least this area, as one.
    pub fn without_crumbs(self, least: usize) -> Self {
        let parts = self.connected(Touch::Corners).into_iter().filter(|part| part.area() >= least);
        Self::default().joined(&Self { runs: parts.flat_map(|part| part.runs).collect() })
    }

    /// Its connected parts, from top to bottom.
    pub fn connected(self, touch: Touch) -> Vec<Region> {
        let runs = self.runs;
        let reach = usize::from(touch == Touch::Corners);
        let mut sets = Sets::new(runs.len());
        let mut first_above = 0;
        for (index, run) in runs.iter().enumerate() {
            let is_passed = |other: &Run| (other.y + 1, other.end + reach) <= (run.y, run.start);
            while is_passed(&runs[first_above]) {
                first_above += 1;
            }
            let touches = |&above: &usize| runs[above].y + 1 == run.y && runs[above].start < run.end + reach;
            (first_above..index).take_while(touches).for_each(|above| sets.join(above, index));
        }
        let mut regions: Vec<Region> = Vec::new();
        let mut region_of = vec![0; runs.len()];
        for (index, &run) in runs.iter().enumerate() {
            let root = sets.root(index);
            if root == index {
                region_of[root] = regions.len();
                regions.push(Region::default());
            }
            regions[region_of[root]].runs.push(run);
        }
        regions
    }

    /// How many of its pixels lie on the border of `plane`.
    pub fn border_contact<T>(&self, plane: &Grid<T>) -> usize {
        let contact = |run: &Run| match run.y == 0 || run.y + 1 == plane.height {
            true => run.end - run.start,
            false => usize::from(run.start == 0) + usize::from(run.end == plane.width),
        };
        self.runs.iter().map(contact).sum()
    }
}

/// Which pixels count as joined.
#[derive(Clone, Copy, PartialEq)]
pub enum Touch {
    Sides,
    Corners,
}

/// Sets of indices that can be joined. The root of a set is its smallest member.
pub struct Sets(Vec<u32>);

impl Sets {
    pub fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    pub fn root(&mut self, mut member: usize) -> usize {
        while self.0[member] as usize != member {
            self.0[member] = self.0[self.0[member] as usize];
            member = self.0[member] as usize;
        }
        member
    }

    pub fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b)] = a.min(b) as u32;
    }
}

impl Mask {
    pub fn area(&self) -> usize {
        self.data.iter().map(|&set| u32::from(set)).sum::<u32>() as usize
    }

    /// The pixels that hold `value`.
    pub fn all(&self, value: bool) -> Region {
        Region { runs: Bits::new(self, value).runs() }
    }

    /// The connected regions that hold `value`, from top to bottom.
    pub fn regions(&self, value: bool, touch: Touch) -> Vec<Region> {
        self.all(value).connected(touch)
    }

    /// Grown by about a disc of `steps` pixels.
    pub fn dilated(&self, steps: usize) -> Self {
        Bits::new(self, true).dilated(steps).mask(true)
    }

    pub fn eroded(&self, steps: usize) -> Self {
        Bits::new(self, false).dilated(steps).mask(false)
    }

    pub fn opened(&self, steps: usize) -> Self {
        self.eroded(steps).dilated(steps)
    }

    pub fn closed(&self, steps: usize) -> Self {
        self.dilated(steps).eroded(steps)
    }

    /// Grows by up to `steps` pixels, but only into `allowed`.
    pub fn grown_into(self, allowed: &Self, steps: usize) -> Self {
        Bits::new(&self, true).grown_into(&Bits::new(allowed, true), steps).mask(true)
    }

    /// Fills the enclosed holes that `should_fill` accepts.
    pub fn fill_holes(&mut self, mut should_fill: impl FnMut(&Region) -> bool) {
        for hole in self.regions(false, Touch::Sides) {
            if hole.border_contact(self) == 0 && should_fill(&hole) {
                hole.paint(self, true);
            }
        }
    }

    /// Each pixel's distance in pixels from the nearest unset one, by a chamfer of 1 and √2.
    pub fn depth(&self) -> Grid<f32> {
        let mut depth = self.map(|set| if set { 1e6f32 } else { 0.0 });
        let width = self.width;
        for _ in 0..2 {
            for y in 0..self.height {
                let (done, rest) = depth.data.split_at_mut(y * width);
                let (above, row) = (&done[done.len().saturating_sub(width)..], &mut rest[..width]);
                let diagonal = std::f32::consts::SQRT_2;
                row.iter_mut().zip(above).for_each(|(own, &other)| *own = own.min(other + 1.0));
                row[1..].iter_mut().zip(above).for_each(|(own, &other)| *own = own.min(other + diagonal));
                row.iter_mut().zip(above.iter().skip(1)).for_each(|(own, &other)| *own = own.min(other + diagonal));
                for x in 1..width {
                    row[x] = row[x].min(row[x - 1] + 1.0);
                }
            }
            // Half a turn makes the same sweep run backwards.
            depth.data.reverse();
        }
        depth
    }
}
