//! A prototype at a pose, and the evidence for it, cell by cell.
//!
//! A part that agrees with the prototype explains its cells. A part that does not may be hidden or dirty and costs
//! little, unless the ground shows there. An outline explains an edge where it lies on one.

use glam::{Affine2, Vec2};

use super::align::decompose;
use super::ground::Cover;
use super::mask::Run;
use super::picture::{CELL_PX, Picture};
use super::prototype::Prototype;
use super::shape::{SPACING_PX, Shape};
use super::tone::{Tone, agreement, colour_gap_squared};
use crate::grid::{Grid, point};
use crate::numbers::ramp;

/// What one point of outline on an edge is worth, in plain cells.
const RIM_WORTH: f32 = 2.0;
/// What a cell costs where the ground shows instead. It is low enough for a torn copy to survive.
const GROUND_COST: f32 = 2.4;
/// What a cell costs where something else shows.
const HIDDEN_COST: f32 = 0.2;
/// What a point of outline costs where the copy is in plain view and no edge shows.
const PHANTOM_COST: f32 = 2.0;

/// The share of that which another copy waives by lying over the point.
const WAIVED: f32 = 0.8;

/// Evidence about one cell.
#[derive(Debug, Clone, Copy)]
pub struct Claim {
    pub cell: u32,
    /// How well the picture agrees with the prototype there, from 0 to 1.
    pub fit: f32,
}

/// A copy must explain this share of what it would if it lay in plain view, and this many cells more.
const PRICE: (f32, f32) = (0.08, 6.0);

/// How far a prototype has shown itself to be a thing of its own, and not a print on something else.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    /// No copy touches the ground.
    Enclosed,
    Exposed,
    /// Most of its clear copies lie in nothing larger.
    Independent,
    /// Some copy has ground nearly all round.
    Free,
}

#[derive(Debug, Clone)]
pub struct Candidate {
    pub prototype: usize,
    /// `picture_from_prototype`
    pub pose: Affine2,
    pub shape: Shape,
    pub tone: Tone,
    /// The cells inside the outline, in rising order.
    pub cells: Vec<Claim>,
    /// The same fits on a plane that starts at cell `corner`, with NaN outside the outline.
    fits: Grid<f32>,
    corner: (i32, i32),
    /// The width of the picture, in cells.
    stride: u32,
    /// The cells just inside the points of the outline; `fit` says how clearly an edge shows.
    pub rim: Vec<Claim>,
    /// The share of the outline that lies on an edge.
    pub closure: f32,
    /// The share of the outline that has ground outside it.
    pub exposure: f32,
    /// The share of the area that lies on the ground.
    pub on_ground: f32,
    /// How near the mean colour is to the prototype's, from 0 to 1.
    pub hue: f32,
    /// What counts against it, in plain cells.
    pub cost: f32,
    /// The part of the cost that is waived, cell by cell, where another copy lies over it.
    pub debts: Vec<(u32, f32)>,
    /// What it would explain of each cell, and of each rim cell counted after all the cells.
    pub gains: Vec<(u32, f32)>,
    /// The sum of the gains.
    pub gain: f32,
    /// Whether it is the very place that its prototype was cut from.
    pub is_source: bool,
    /// How well its cells count as fitting for the sake of its outline alone.
    pub credit: f32,
    /// Its size: what its cells and its outline are worth to a copy in plain view.
    pub potential: f32,
    /// The share of their worth that it gains from the cells that it fits.
    pub merit: f32,
    /// How likely its prototype is to be one whole object, and how likely it is to lie on one itself.
    pub wholeness: f32,
    pub chance: f32,
    /// As its prototype's.
    pub unity: f32,
    pub standing: Standing,
}

/// An outline has fewer points for each cell the larger its shape is, and must not count for less.
fn rim_weight(shape: &Shape) -> f32 {
    (shape.area.sqrt() / 45.0).max(1.0)
}

impl Candidate {
    pub fn measure(picture: &Picture, prototype: &Prototype, index: usize, pose: Affine2) -> Self {
        let (full, worth) = (picture.full(), &picture.worth);
        let seen = |&(at, colour): &(Vec2, _)| Some((colour, full.colour.sample_inside(pose.transform_point2(at))?));
        let pairs: Vec<_> = prototype.swatches.iter().step_by(2).filter_map(seen).collect();
        let tone = Tone::fit(&pairs);
        let shape = prototype.shape.moved(pose);
        let region = picture.cells_in(&shape);
        let [x1, y1, x2, y2] = if region.runs.is_empty() { [0; 4] } else { region.bounds() };
        let back = pose.inverse();
        let turn = back.matrix2.transpose() * tone.contrast();

        // Pairs of (weighted agreement, weight). An edge that agrees says more than a plain cell does.
        let mut votes = Grid::filled(x2 - x1 + 1, y2 - y1 + 1, Vec2::ZERO);
        let (mut cost, mut on_ground) = (0.0, 0.0);
        for (x, y) in region.pixels() {
            let at = (x * CELL_PX, y * CELL_PX);
            let Some((colour, edge)) = prototype.look(back.transform_point2(point(at.0, at.1))) else { continue };
            let fit =
                agreement((tone.apply(colour), turn * edge), (full.colour[at], full.edge[at]), picture.edge_floor);
            votes[(x - x1, y - y1)] = Vec2::new(fit, 1.0) * (1.0 + (0.3 + 1.8 * fit) * (worth[(x, y)] - 1.0).max(0.0));
            on_ground += match picture.cover[at] {
                // A thin part misses its place by a pixel now and then.
                Cover::Ground if picture.is_near_thing(at.0, at.1) => 0.6 * (1.0 - fit),
                Cover::Ground => 1.0 - 0.7 * fit,
                Cover::Doubtful => 0.8 * (1.0 - fit),
                Cover::Thing => 0.0,
            };
        }
        // Where no cell near by could vote, the whole speaks.
        let overall = votes.data.iter().sum::<Vec2>();
        let overall = overall * (0.01 / overall.y.max(1e-6));
        let votes = votes.averaged();
        let wide = votes.averaged();
        let smooth = votes.zip(&wide, |near, wide| {
            let vote = near + wide * 0.5 + overall;
            ramp(vote.x / vote.y.max(1e-6), 0.35, 0.85)
        });
        let (mut cells, mut fits) = (Vec::with_capacity(region.area()), votes.same_size(f32::NAN));
        for &Run { y, start, end } in &region.runs {
            let row = &smooth.row(y - y1)[start - x1..end - x1];
            fits.row_mut(y - y1)[start - x1..end - x1].copy_from_slice(row);
            cells.extend(row.iter().zip((y * worth.width + start) as u32..).map(|(&fit, cell)| Claim { cell, fit }));
        }
        let area = shape.area / (CELL_PX * CELL_PX) as f32;
        let outside = (1.0 - cells.len() as f32 / area).max(0.0);
        on_ground *= area / (prototype.interior.area() as f32 / 4.0).max(1.0);
        cost += GROUND_COST * on_ground;
        let mut debts: Vec<_> =
            cells.iter().step_by(3).map(|claim| (claim.cell, 3.0 * HIDDEN_COST * (1.0 - claim.fit))).collect();

        let (mut rim, mut closure, mut exposure, mut points) = (Vec::new(), 0.0, 0.0, 1e-3);
        for edge in shape.rim() {
            let inner = edge.at - edge.outward * 1.5;
            let Some(cell) = picture.cell(inner) else { continue };
            let Some(beyond) = picture.cover.nearest(edge.at + edge.outward * 3.0) else { continue };
            let support = picture.own_outline(edge.at, edge.outward);
            let local = (inner / CELL_PX as f32 - point(x1, y1) + 0.5).as_uvec2();
            let fit = smooth[((local.x as usize).min(x2 - x1), (local.y as usize).min(y2 - y1))];
            let phantom = rim_weight(&shape) * PHANTOM_COST * fit * (1.0 - support);
            cost += (1.0 - WAIVED) * phantom;
            debts.push((cell as u32, WAIVED * phantom));
            closure += support;
            exposure += if beyond == Cover::Ground { 1.0 } else { 0.0 };
            points += 1.0;
            rim.push(Claim { cell: cell as u32, fit: support });
        }

        let (expected, found) = pairs.iter().fold(Default::default(), |sum: (glam::Vec3A, glam::Vec3A), pair| {
            (sum.0 + tone.apply(pair.0) / pairs.len() as f32, sum.1 + pair.1 / pairs.len() as f32)
        });
        let (_, scale, shear) = decompose(pose.matrix2);
        cost += area * (0.3 * outside + 0.5 * (scale.ln().abs() + shear.length()));
        debts.retain(|debt| debt.1 > 0.0);
        cost += debts.iter().map(|debt| debt.1).sum::<f32>();
        let whole: f32 = cells.iter().map(|claim| worth.data[claim.cell as usize].max(0.7)).sum();
        Self {
            potential: whole / (1.0 - outside).max(0.1) + rim_weight(&shape) * shape.perimeter() / SPACING_PX,
            credit: 0.0,
            merit: 1.0,
            wholeness: 0.0,
            chance: 0.0,
            unity: prototype.unity,
            standing: Standing::Enclosed,
            prototype: index,
            pose,
            tone,
            cells,
            fits,
            corner: (x1 as i32, y1 as i32),
            stride: worth.width as u32,
            rim,
            closure: closure / points,
            exposure: exposure / points,
            on_ground: on_ground / area,
            hue: ramp(colour_gap_squared(expected, found).sqrt(), 60.0, 20.0),
            cost,
            debts,
            gains: Vec::new(),
            gain: 0.0,
            is_source: pose == Affine2::IDENTITY,
            shape,
        }
    }

    /// The fit at a cell, if it lies inside.
    #[inline]
    pub fn fit_at(&self, cell: u32) -> Option<f32> {
        self.fit_in((cell % self.stride) as i32, (cell / self.stride) as i32)
    }

    /// The fit at a place, if it lies inside.
    #[inline]
    pub fn fit_near(&self, at: Vec2) -> Option<f32> {
        let cell = (at / CELL_PX as f32 + 0.5).as_ivec2();
        self.fit_in(cell.x, cell.y)
    }

    #[inline]
    fn fit_in(&self, x: i32, y: i32) -> Option<f32> {
        self.fits.get(x - self.corner.0, y - self.corner.1).filter(|fit| !fit.is_nan())
    }

    /// Lowers each cell's fit to at most what `limit` gives for its place.
    pub fn limit_fits(&mut self, limit: impl Fn(Vec2) -> f32) {
        for claim in &mut self.cells {
            let (x, y) = ((claim.cell % self.stride) as usize, (claim.cell / self.stride) as usize);
            claim.fit = claim.fit.min(limit(point(x, y) * CELL_PX as f32));
            self.fits[(x - self.corner.0 as usize, y - self.corner.1 as usize)] = claim.fit;
        }
    }

    /// The mean fit of the cells.
    pub fn agreement(&self) -> f32 {
        self.cells.iter().map(|claim| claim.fit).sum::<f32>() / self.cells.len().max(1) as f32
    }

    /// Works out `gains`. Every cell counts as fitting at least as well as `credit`, which a closed outline earns.
    pub fn appraise(&mut self, picture: &Picture, credit: f32, merit: f32) {
        let (worth, rim_worth) = (&picture.worth.data, rim_weight(&self.shape) * RIM_WORTH);
        (self.credit, self.merit) = (credit, merit);
        let cells =
            self.cells.iter().map(|claim| (claim.cell, worth[claim.cell as usize] * (claim.fit * merit).max(credit)));
        let rim = self.rim.iter().map(|claim| {
            let fit =
                self.fit_at(claim.cell).map_or(0.0, |fit| fit * merit).max(2.3 * credit).max(0.75 * self.hue * merit);
            (worth.len() as u32 + claim.cell, rim_worth * claim.fit * fit)
        });
        let mut gains = Vec::with_capacity(self.cells.len() + self.rim.len());
        gains.extend(cells.chain(rim));
        gains.retain(|gain| gain.1 > 0.0);
        self.gains = gains;
        self.gain = self.gains.iter().map(|gain| gain.1).sum();
    }

    /// What it must explain to be worth keeping.
    pub fn price(&self) -> f32 {
        self.cost + PRICE.0 * self.potential + PRICE.1
    }

    /// What it explains if nothing else is there, less its cost, as a share of its potential.
    pub fn quality(&self) -> f32 {
        (self.gain - self.cost) / self.potential
    }

    /// Whether a closed outline vouches for it, whatever is inside.
    pub fn is_closed(&self) -> bool {
        self.closure > 0.88 && self.unity > 0.8 && self.on_ground < 0.25
    }

    pub fn is_near(&self, other: &Self) -> bool {
        self.shape.centre.distance(other.shape.centre) < self.shape.radius + other.shape.radius
    }

    /// The share of its cells that `other` covers too, and the mean fit of `other` there.
    pub fn under(&self, other: &Self) -> (f32, f32) {
        if !self.is_near(other) {
            return (0.0, 0.0);
        }
        let sample = || self.cells.iter().step_by((self.cells.len() / 100) | 1);
        let (count, fit) = sample()
            .filter_map(|claim| other.fit_at(claim.cell))
            .fold((0.0f32, 0.0), |sum, fit| (sum.0 + 1.0, sum.1 + fit));
        (count / sample().len().max(1) as f32, fit / count.max(1.0))
    }
}
