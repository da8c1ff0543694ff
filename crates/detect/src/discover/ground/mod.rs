//! Stage 1: tells the ground from what lies on it.
//!
//! The ground is the wide space that no sharp outline encloses. Its colour then decides about the other
//! spaces, and about whatever the flood leaked into.

mod barrier;
mod model;
mod seams;

use glam::{Vec3, Vec3A};

use super::mask::{Mask, Region, Touch};
use crate::grid::{Grid, point};
use crate::numbers::{median, ramp};
pub use model::Model;

/// The ground spreads as discs of these radii do, in pixels. It passes no gap narrower than the last.
const FLOOD_RADII_PX: [usize; 4] = [7, 5, 3, GAP_PX];
const GAP_PX: usize = 2;
/// A colour within this many standard deviations of the ground's may be ground.
const ALIKE: f32 = 3.5;
/// A colour beyond this many is not, even if no outline encloses it.
const UNLIKE: f32 = 6.0;

/// A shadow without a sharp edge leaves at least this share of the light.
const SOFT_SHADOW: f32 = 0.72;
/// How far compression rings round a strong edge, and the least enclosed space that is more than such a ring.
const RINGING_PX: usize = 7;
const MIN_SPACE_PX: usize = 40;

/// What a pixel shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cover {
    Ground,
    /// Enclosed, but coloured like the ground or its shadows: a hole, a gap, or a white part of a thing on white.
    Doubtful,
    Thing,
}

pub struct Separation {
    pub cover: Grid<Cover>,
    /// How far each pixel's colour sets it apart from the ground and its shadows, from 0 to 1.
    pub salience: Grid<f32>,
    /// Of the strongest edges: 1 for a step, 0 for a ramp.
    pub sharpness: f32,
    pub model: Option<Model>,
}

/// What a pixel's colour says, as flags, and its salience in 255ths. Two bytes keep the passes over a picture quick.
#[derive(Clone, Copy, Default)]
struct Reading(u16);

impl Reading {
    /// Like the ground as it is lit; like it in any shadow; like it in a soft shadow.
    const LIT: u16 = 1 << 8;
    const SHADED: u16 = 1 << 9;
    const FAINT: u16 = 1 << 10;
    /// Unlike the ground and its shadows; far from it besides.
    const OTHER: u16 = 1 << 11;
    const STRONG: u16 = 1 << 12;

    #[inline]
    fn new(Vec3 { x: lit, y: shaded, z: light }: Vec3) -> Self {
        let salience = ramp(shaded, 1.5, UNLIKE).max(ramp(light, SOFT_SHADOW, 0.4));
        let flags = [
            (Self::LIT, lit < ALIKE),
            (Self::SHADED, shaded < ALIKE),
            (Self::FAINT, (shaded < ALIKE) & (light > SOFT_SHADOW)),
            (Self::OTHER, shaded > UNLIKE),
            (Self::STRONG, (shaded > UNLIKE) & (lit > 3.0 * UNLIKE)),
        ];
        Self(flags.into_iter().fold((255.0 * salience) as u16, |all, (flag, holds)| all | (flag * u16::from(holds))))
    }

    fn is(self, flag: u16) -> bool {
        self.0 & flag != 0
    }

    fn salience(self) -> f32 {
        f32::from(self.0 as u8) * (1.0 / 255.0)
    }
}

pub fn separate(colour: &Grid<Vec3A>) -> Separation {
    let (barrier, sharpness) = barrier::find(colour);
    let free = barrier.map(|blocked| !blocked);
    let mut spaces = free.eroded(FLOOD_RADII_PX[0]).regions(true, Touch::Sides);
    let perimeter = 2.0 * (colour.width + colour.height) as f32;
    let claim = |space: &Region| {
        // No object fills so much of the picture; a tray does.
        let is_vast = space.area() as f32 > 0.3 * colour.data.len() as f32;
        (is_vast, (space.area() as f32 * (0.1 + space.border_contact(colour) as f32 / perimeter)) as u64)
    };
    let mut sure = colour.same_size(false);
    if let Some(widest) = (0..spaces.len()).max_by_key(|&index| claim(&spaces[index])) {
        spaces.swap_remove(widest).paint(&mut sure, true);
    }

    // Objects may fence off parts of the ground along the border, where the light differs.
    let fit = |sure: &Mask| Model::fit(colour, &sure.dilated(FLOOD_RADII_PX[0] - 2));
    let mut model = fit(&sure);
    let mut has_grown = false;
    for space in &spaces {
        let contact = space.border_contact(colour) as f32;
        let samples = || space.pixels().step_by(1 + space.area() / 60).map(|(x, y)| (colour[(x, y)], point(x, y)));
        let is_alike = || median(samples().map(|(seen, at)| model.distances(seen, at).x)) < ALIKE;
        let is_similar = || median(samples().map(|(seen, at)| model.hue_gap(seen, at))) < 0.03;
        let is_fenced = contact > 0.6 * (space.area() as f32).sqrt();
        if contact > 0.0 && (contact > 0.12 * perimeter || is_alike() || is_fenced && is_similar()) {
            space.paint(&mut sure, true);
            has_grown |= space.area() > 400;
        }
    }
    if has_grown {
        model = fit(&sure);
    }
    let (readings, (sure, enclosed)) = rayon::join(|| model.read_all(colour, Reading::new), || flood(&free, sure));
    let read = |flag: u16| readings.map(|reading| reading.is(flag));
    let is_alike = |space: &Region| {
        let votes = space.pixels().step_by(1 + space.area() / 200).map(|at| readings[at].is(Reading::LIT));
        votes.map(|is_lit| if is_lit { 1 } else { -1 }).sum::<i32>() > 0
    };
    let (mut doubtful, mut held) = (colour.same_size(false), colour.same_size(false));
    for space in enclosed.regions(true, Touch::Sides) {
        space.paint(&mut doubtful, is_alike(&space));
        space.paint(&mut held, space.area() >= MIN_SPACE_PX);
    }

    let leaked = read(Reading::OTHER).opened(2);
    let sure = sure.zip(&leaked, |sure, leaked| sure & !leaked);
    let open = free.zip(&leaked, |free, leaked| free & !leaked);
    let ground = sure.grown_into(&open, GAP_PX);
    let ground = ground.grown_into(&free.zip(&readings, |free, reading| free & reading.is(Reading::SHADED)), 2);
    // Compression rings round a strong outline, which fences off pockets of ground there.
    let faint = read(Reading::FAINT);
    let near_strong = read(Reading::STRONG).dilated(RINGING_PX);
    let pockets = faint
        .zip(&near_strong, |faint, near| faint & near)
        .zip(&held.dilated(GAP_PX + 2), |pocket, held| pocket & !held);
    let ground = ground.grown_into(&pockets, RINGING_PX);
    let mut things = trim_halo(colour, &ground).map(|ground| !ground);
    let solid = things.opened(3).zip(&faint, |solid, faint| solid | !faint);
    things = things.zip(&solid, |thing, solid| thing & solid);
    things = things.opened(1).grown_into(&things, 2);
    seams::remove(&mut things);
    let doubtful = doubtful.grown_into(&faint, GAP_PX + 3);
    let cover = things.zip(&doubtful, |thing, doubtful| match (thing, doubtful) {
        (false, _) => Cover::Ground,
        (true, true) => Cover::Doubtful,
        (true, false) => Cover::Thing,
    });
    let salience = readings.map(Reading::salience);
    Separation { cover, salience, sharpness, model: Some(model) }
}

/// Lets the ground flow into ever narrower spaces, but not through a gap into a wider one. Returns the ground and
/// the spaces that it did not reach, both still eroded by the last radius.
fn flood(free: &Mask, mut ground: Mask) -> (Mask, Mask) {
    let mut enclosed = free.eroded(FLOOD_RADII_PX[0]).zip(&ground, |space, ground| space & !ground);
    for radii in FLOOD_RADII_PX.windows(2) {
        let spaces = free.eroded(radii[1]);
        let open = spaces.zip(&enclosed.dilated(radii[0] - radii[1] + 1), |space, held| space & !held);
        for space in open.regions(true, Touch::Sides) {
            if space.runs.iter().any(|run| ground.row(run.y)[run.start..run.end].contains(&true)) {
                space.paint(&mut ground, true);
            }
        }
        enclosed = spaces.zip(&ground, |space, ground| space & !ground);
    }
    (ground, enclosed)
}

/// A barrier straddles its edge. Moves the ground up to the edge itself, where the colour changes fastest.
fn trim_halo(colour: &Grid<Vec3A>, ground: &Mask) -> Mask {
    let mut ground = ground.clone();
    for _ in 0..2 {
        let rim = ground.dilated(1).zip(&ground, |near, ground| near & !ground).all(true);
        let is_halo = |&(x, y): &(usize, usize)| {
            let (x, y) = (x as i32, y as i32);
            let mut votes = 0.0;
            for (dx, dy) in [(1, 0), (-1, 0), (0, 1), (0, -1)] {
                let along = |steps: i32| colour.get(x + steps * dx, y + steps * dy);
                if let (Some(true), Some(outer), Some(own), Some(inner)) =
                    (ground.get(x - dx, y - dy), along(-1), along(0), along(1))
                {
                    votes += own.distance(inner) - own.distance(outer);
                }
            }
            votes > 0.0
        };
        let halo: Vec<_> = rim.pixels().filter(is_halo).collect();
        halo.into_iter().for_each(|at| ground[at] = true);
    }
    ground
}
