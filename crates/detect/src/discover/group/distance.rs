//! Weighs the differences between objects against what the picture shows to be usual among copies.

use glam::{FloatExt, Mat2, Vec2};
use rayon::prelude::*;

use super::compare::{Comparison, Lacks, compare, tally};
use super::portrait::Portrait;
use crate::discover::picture::Picture;
use crate::numbers::{median, quantile, ramp};

/// How many of an object's best matches are asked whether they show the same print.
const PARTNERS: usize = 2;
/// How much a detail counts that none of them could see.
const UNSEEN: f32 = 0.5;

/// The distance of objects that are plainly unlike.
const FARTHEST: f32 = 6.0;

pub const TERMS: usize = 26;
pub const SCATTERING: usize = 8;

/// How far apart two objects are. At 1 they are as likely to be two kinds as one.
#[derive(Debug, Clone, Copy, Default)]
pub struct Distance {
    pub strict: f32,
    /// As `strict`, but a difference that one stain or tear could make is forgiven.
    pub lenient: f32,
    /// How much the comparison saw.
    pub weight: f32,
    /// Whether such objects may differ by degrees, as plain ones and coins do in changing light. Print does not.
    pub may_drift: bool,
    /// What the distance is made of, for a judge. The first [`SCATTERING`] also say how a kind varies.
    pub terms: [f32; TERMS],
}

/// Some objects, each compared with every other.
pub struct Panel<'a> {
    pub portraits: Vec<&'a Portrait<'a>>,
    /// Row `a` holds the comparisons with the objects before `a`.
    table: Vec<Vec<Option<Comparison>>>,
    /// Each object's peers in size, outline and colour, best match first.
    peers: Vec<Vec<usize>>,
    /// For each object, how far it and its peers usually are from their best matches.
    usual: Vec<Usual>,
    /// How the logarithm of size changes across the picture, for each pixel.
    perspective: Vec2,
    growth_tolerance: f32,
    /// How unlike the print of an object and of its best match usually are.
    usual_grain: f32,
}

#[derive(Clone, Copy)]
struct Usual {
    print: f32,
    patches: f32,
    outline: f32,
    hue: f32,
    wobble: f32,
    grain: f32,
}

/// The distance in all that shows from afar, at tolerances that suit any picture.
pub fn coarse(comparison: &Comparison) -> f32 {
    length([comparison.growth / 0.25, comparison.outline / 0.7, comparison.hue / 0.2, comparison.lightness / 0.9])
}

fn length<const N: usize>(terms: [f32; N]) -> f32 {
    terms.iter().map(|term| term * term).sum::<f32>().sqrt()
}

impl<'a> Panel<'a> {
    pub fn new(picture: &Picture, portraits: Vec<&'a Portrait<'a>>) -> Self {
        let row = |a: usize| (0..a).into_par_iter().map(|b| compare(picture, portraits[a], portraits[b])).collect();
        let table = (0..portraits.len()).into_par_iter().map(row).collect();
        let mut panel = Self {
            portraits,
            table,
            peers: Vec::new(),
            usual: Vec::new(),
            perspective: Vec2::ZERO,
            growth_tolerance: 0.0,
            usual_grain: 0.0,
        };
        let seats = 0..panel.portraits.len();
        panel.peers = seats.clone().map(|own| panel.find_peers(own)).collect();
        panel.usual = seats.map(|own| panel.find_usual(own)).collect();
        panel.usual_grain = quantile(&mut panel.usual.iter().map(|usual| usual.grain).collect::<Vec<_>>(), 0.4);
        panel.fit_perspective();
        panel
    }

    fn pair(&self, a: usize, b: usize) -> Option<&Comparison> {
        self.table[a.max(b)].get(a.min(b))?.as_ref()
    }

    /// The turn from one object to another, clockwise on screen.
    pub fn turn_rad(&self, from: usize, to: usize) -> f32 {
        self.pair(from, to).map_or(0.0, |pair| if from > to { pair.turn_rad } else { -pair.turn_rad })
    }

    fn best_match(&self, own: usize) -> Option<&Comparison> {
        self.pair(own, *self.peers[own].first()?)
    }

    /// The best match that lies turned, if one does. Shading and highlights stay with the light, so copies that lie the
    /// same way look more alike than copies usually do.
    fn best_turned_match(&self, own: usize) -> Option<&Comparison> {
        let mut matches = self.peers[own].iter().filter_map(|&peer| self.pair(own, peer));
        let is_round = self.portraits[own].instance.shape.is_round();
        matches
            .find(|pair| pair.turn_rad.abs() > 1.0 && pair.print[0] < 0.1 && pair.outline < 0.25 && !is_round)
            .or(self.best_match(own))
    }

    fn find_peers(&self, own: usize) -> Vec<usize> {
        let compared = (0..self.portraits.len()).filter_map(|other| Some((other, self.pair(own, other)?)));
        let mut peers: Vec<_> = compared.filter(|(_, pair)| pair.overlap > 0.2 && coarse(pair) < 1.0).collect();
        let misfit = |pair: &Comparison| pair.misfit() + 0.5 * coarse(pair);
        peers.sort_by(|a, b| misfit(a.1).total_cmp(&misfit(b.1)));
        peers.into_iter().map(|peer| peer.0).collect()
    }

    fn least_grain(&self, own: usize) -> f32 {
        let pairs = self.peers[own].iter().filter_map(|&peer| self.pair(own, peer));
        pairs.filter(|pair| pair.overlap > 0.35).map(|pair| pair.grain).fold(1.0, f32::min)
    }

    fn find_usual(&self, own: usize) -> Usual {
        let usual = |measure: fn(&Comparison) -> f32| {
            let among = |seats: &mut dyn Iterator<Item = usize>| {
                Vec::from_iter(seats.filter_map(|seat| self.best_turned_match(seat)).map(measure))
            };
            let mut values = among(&mut self.peers[own].iter().copied().chain([own]));
            values.push(quantile(&mut among(&mut (0..self.portraits.len())), 0.4));
            quantile(&mut values, 0.4)
        };
        Usual {
            print: usual(|pair| 0.5 * (pair.print[0] + pair.print[1])),
            patches: usual(|pair| pair.patches),
            outline: usual(|pair| pair.outline),
            hue: usual(|pair| pair.hue),
            wobble: usual(|pair| pair.wobble),
            grain: self.least_grain(own),
        }
    }

    /// Fits one slope of size to the pairs that match best, and measures what scatter is left.
    fn fit_perspective(&mut self) {
        let centre = |seat: usize| self.portraits[seat].instance.shape.centre;
        let matches = (0..self.portraits.len())
            .flat_map(|own| self.peers[own].iter().take(PARTNERS).map(move |&other| (own.max(other), own.min(other))));
        let steps: Vec<(Vec2, f32)> =
            matches.filter_map(|(from, to)| Some((centre(to) - centre(from), self.pair(from, to)?.growth))).collect();
        let mut slope = Vec2::ZERO;
        for tolerance in [0.1, 0.04, 0.03] {
            // The ridge is worth one pair that lies 150 pixels apart and is of one size.
            let (mut normal, mut right) = (Mat2::IDENTITY * 150.0 * 150.0, Vec2::ZERO);
            for &(step, growth) in &steps {
                let weighted = step / (1.0 + ((growth - slope.dot(step)) / tolerance).powi(2)).powi(2);
                normal += Mat2::from_cols(weighted * step.x, weighted * step.y);
                right += weighted * growth;
            }
            slope = normal.inverse() * right;
        }
        self.perspective = slope;
        self.growth_tolerance = median(steps.iter().map(|&(step, growth)| (growth - slope.dot(step)).abs()));
    }

    /// The shares of an object's print, area and outline that its best matches show too, but that another object lacks.
    fn recurring(&self, own: usize, other: Option<usize>, lacks: &Lacks) -> [Vec2; 3] {
        let partners = self.peers[own].iter().filter(|&&peer| Some(peer) != other).take(PARTNERS);
        let partners: Vec<&Lacks> =
            partners.filter_map(|&peer| Some(&self.pair(own, peer)?.lacks[usize::from(own < peer)])).collect();
        let confirmed = |index: usize, details: fn(&Lacks) -> &[f32]| {
            // The minimum passes over NaN.
            let lack = partners.iter().map(|partner| details(partner)[index]).fold(f32::NAN, f32::min);
            if lack.is_nan() { UNSEEN } else { 1.0 - lack }
        };
        let print = self.portraits[own]
            .print_weights()
            .enumerate()
            .map(|(index, weight)| weight * confirmed(index, |lacks| &lacks.print));
        let evenly = |details: fn(&Lacks) -> &[f32]| {
            tally(details(lacks), (0..details(lacks).len()).map(|index| confirmed(index, details)))
        };
        [tally(&lacks.print, print), evenly(|lacks| &lacks.swatches), evenly(|lacks| &lacks.rim)]
    }

    pub fn has_twin(&self, own: usize) -> bool {
        self.best_match(own).is_some_and(Comparison::is_twin)
    }

    pub fn distance(&self, a: usize, b: usize) -> Distance {
        let (a, b) = (a.max(b), a.min(b));
        self.weigh(a, Some(b), self.portraits[b], self.pair(a, b))
    }

    /// The distance from a member of the panel to another object, which has a seat on it or not.
    pub fn weigh(&self, own: usize, seat: Option<usize>, other: &Portrait, pair: Option<&Comparison>) -> Distance {
        let Some(pair) = pair else {
            return Distance { strict: FARTHEST, lenient: FARTHEST, weight: 1.0, ..Distance::default() };
        };
        let forth = self.recurring(own, seat, &pair.lacks[0]);
        let back = seat.map_or(forth, |seat| self.recurring(seat, Some(own), &pair.lacks[1]));
        // One letter may be another with a stroke added, so the worse direction counts for more.
        let print = [forth[0], back[0]].map(|tally| tally.x / (0.5 * (forth[0].y + back[0].y) + other.least_print()));
        let print = print[0].min(print[1]).lerp(print[0].max(print[1]), 0.75);
        let patches = (forth[1].x + back[1].x) / (forth[1].y + back[1].y + 20.0);
        let stray = [forth[2], back[2]].map(|tally| tally.x / (tally.y + 5.0));
        let outline = (forth[2].x + back[2].x) / (forth[2].y + back[2].y + 10.0);
        let (a, b) = (self.usual[own], self.usual[seat.unwrap_or(own)]);
        let usual = Usual {
            print: a.print.midpoint(b.print),
            patches: a.patches.midpoint(b.patches),
            outline: a.outline.midpoint(b.outline),
            hue: a.hue.midpoint(b.hue),
            wobble: a.wobble.midpoint(b.wobble),
            grain: a.grain.min(b.grain).lerp(a.grain.max(b.grain), 0.28).min(pair.grain).lerp(self.usual_grain, 0.25),
        };
        let growth =
            pair.growth - self.perspective.dot(other.instance.shape.centre - self.portraits[own].instance.shape.centre);
        let is_round = self.portraits[own].instance.shape.is_round() && other.instance.shape.is_round();
        let printed =
            [self.portraits[own], other].map(|object| object.print_weights().sum::<f32>() / object.least_print());
        // Discs whose faces do not repeat are coins: they are made to size, and little else tells them apart.
        let minted = if is_round { ramp(usual.print, 0.15, 0.35) } else { 0.0 };
        let coarse = length([
            growth / (0.04 + 5.0 * self.growth_tolerance.min(0.04)).lerp(0.085, minted),
            pair.hue / (0.12 + 2.3 * usual.hue),
            pair.lightness / (1.7 + 1.2 * minted),
        ]);
        let printed = ramp(printed[0].min(printed[1]), 0.57, 1.9);
        let beyond_usual = (((pair.grain + 0.04) / (usual.grain + 0.04)).ln() - 0.12).max(0.0);
        let misshapen = length([
            outline / (0.36 + usual.outline.min(0.15) + 2.5 * usual.patches.min(0.1)),
            pair.outline / 0.8,
            (pair.wobble - 0.8 * usual.wobble).max(0.0) / (0.075 + 0.6 * usual.wobble),
        ]);
        // Where much print matches, it is more likely that an outline was misjudged than that it differs.
        let same_print = printed * ramp(pair.grain, 0.55, 0.15) * ramp(pair.overlap, 0.1, 0.3);
        let fine = length([
            misshapen * (1.0 - 0.7 * same_print),
            print / (0.33 + 0.2 * usual.print),
            patches / (0.55 + 4.5 * usual.patches),
            // Relief and glare stay with the light, so the faces of discs agree less than print does.
            printed * beyond_usual / if is_round { 2.1 } else { 0.55 },
            if is_round { 0.0 } else { printed * (pair.grain - 0.28).max(0.0) / 0.36 },
        ]);
        let (first, second) = (self.portraits[own].instance, other.instance);
        let terms = [
            (coarse.hypot(fine) + 0.1).ln(),
            (growth.abs() + 0.01).ln(),
            (pair.hue + 0.01).ln(),
            (pair.lightness + 0.03).ln(),
            (pair.grain + 0.04).ln(),
            (print + 0.02).ln(),
            (patches + 0.02).ln(),
            (outline + 0.02).ln(),
            (coarse + 0.1).ln(),
            (fine + 0.1).ln(),
            (misshapen + 0.1).ln(),
            stray[0].max(stray[1]).sqrt(),
            pair.outline.sqrt(),
            pair.wobble.sqrt(),
            pair.growth.abs().sqrt(),
            pair.print[0].sqrt(),
            pair.patches.sqrt(),
            printed,
            printed * beyond_usual,
            f32::from(is_round),
            minted,
            usual.grain.sqrt(),
            (usual.hue + 0.01).ln(),
            (self.growth_tolerance + 0.003).ln(),
            f32::from(first.shape.is_solid() != second.shape.is_solid()),
            first.common_alias(second).map_or(0.0, |(a, b)| a.fit * b.fit),
        ];
        Distance {
            terms,
            strict: coarse.hypot(fine).min(FARTHEST),
            lenient: coarse.hypot(0.3 * fine),
            weight: pair.overlap.powi(2) + 0.01,
            may_drift: is_round || printed < 0.9 || usual.grain > 0.2,
        }
    }
}
