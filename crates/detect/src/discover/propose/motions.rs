//! Prototypes from self-matches.
//!
//! Each pair of similar features votes for a rigid motion. Pairs that link the same two copies agree; chance pairs
//! scatter. Round each cluster of votes, the region where the picture agrees with its moved self is a prototype.

use glam::{Affine2, Mat2, Vec2};
use kiddo::{ImmutableKdTree, SquaredEuclidean};
use rayon::prelude::*;

use super::features::{Feature, Match};
use crate::discover::align::{align, decompose};
use crate::discover::consensus::{Consensus, View};
use crate::discover::ground::Cover;
use crate::discover::picture::Picture;
use crate::discover::shape::Shape;
use crate::discover::tone::Tone;
use crate::edges::EdgePoint;
use crate::numbers::spread;

/// Two votes support each other only if their features lie within this many pixels, in both copies together.
const NEIGHBOURHOOD_PX: f32 = 75.0;
/// The least cosine between the rotations of two votes that agree; it covers the noise in a feature's direction.
const SAME_TURN: f32 = 0.955;
/// In a regular pattern every vote has thousands that agree, so both they and the best matches are limited.
const MOST_ALLIES: usize = 200;
const MOST_MATCHES: usize = 12_000;
/// Any two pairs nearly fit some motion, so only the third and later ones are evidence.
const MIN_VOTES: usize = 3;

/// A rigid motion that takes one copy to another.
#[derive(Debug, Clone)]
pub struct Motion {
    pub pose: Affine2,
    /// The features of the first copy that voted for it.
    pub anchors: Vec<Vec2>,
}

impl Motion {
    /// The motion or its inverse, if it starts in a place that `is_inside` accepts.
    pub fn leaving(&self, is_inside: impl Fn(Vec2) -> bool) -> Option<Affine2> {
        let starts =
            |pose: Affine2| spread(&self.anchors, 8).filter(|&at| is_inside(pose.transform_point2(at))).count();
        let needed = self.anchors.len().min(8).div_ceil(2);
        if starts(Affine2::IDENTITY) >= needed {
            Some(self.pose)
        } else {
            (starts(self.pose) >= needed).then(|| self.pose.inverse())
        }
    }
}

#[derive(Clone, Copy)]
struct Vote {
    from: Vec2,
    to: Vec2,
    /// The cosine and sine of the rotation.
    turn: Vec2,
}

impl Vote {
    fn agrees(&self, other: &Self) -> bool {
        let (here, there) = (other.from - self.from, other.to - self.to);
        let length = here.length();
        self.turn.dot(other.turn) > SAME_TURN
            && (length - there.length()).abs() < 1.5 + 0.05 * length
            && (self.turn + other.turn).rotate(here).distance(2.0 * there) < 4.0 + 0.35 * length
    }
}

/// The motions that several matches agree on, best supported first.
pub fn motions(features: &[Feature], matches: &[Match]) -> Vec<Motion> {
    let vote =
        |a: &Feature, b: &Feature| Vote { from: a.at, to: b.at, turn: Vec2::from_angle(b.angle_rad - a.angle_rad) };
    let matches = &matches[..matches.len().min(MOST_MATCHES)];
    // Votes 2i and 2i + 1 are one match in its two directions.
    let both =
        |pair: &Match| [vote(&features[pair.from], &features[pair.to]), vote(&features[pair.to], &features[pair.from])];
    let votes: Vec<Vote> = matches.iter().flat_map(both).collect();
    let places: Vec<[f32; 4]> = votes.iter().map(|vote| [vote.from.x, vote.from.y, vote.to.x, vote.to.y]).collect();
    let Ok(tree) = ImmutableKdTree::<f32, 4>::new_from_slice(&places) else { return Vec::new() };
    let allies: Vec<Vec<usize>> = (0..matches.len())
        .into_par_iter()
        .map(|index| {
            let near = tree
                .query(&places[2 * index])
                .within::<SquaredEuclidean<f32>>(NEIGHBOURHOOD_PX.powi(2))
                .unsorted()
                .execute();
            near.into_iter()
                .map(|found| found.item as usize)
                .filter(|&other| votes[2 * index].agrees(&votes[other]))
                .take(MOST_ALLIES)
                .collect()
        })
        .collect();

    let mut order: Vec<usize> = (0..matches.len()).filter(|&index| allies[index].len() >= MIN_VOTES).collect();
    order.sort_by_key(|&index| std::cmp::Reverse(allies[index].len()));
    let mut is_used = vec![false; matches.len()];
    let mut motions = Vec::new();
    for seed in order {
        if is_used[seed] {
            continue;
        }
        let mut members: Vec<usize> = allies[seed].iter().copied().filter(|&vote| !is_used[vote / 2]).collect();
        let mut pose = Affine2::IDENTITY;
        for tolerance in [4.0, 2.5, 2.5] {
            pose = fit_rigid(members.iter().map(|&index| votes[index]));
            // The allies of a reversed vote are those of its twin, reversed.
            let reached = members.iter().flat_map(|&vote| allies[vote / 2].iter().map(move |ally| ally ^ (vote & 1)));
            let fits = |&vote: &usize| {
                !is_used[vote / 2] && pose.transform_point2(votes[vote].from).distance(votes[vote].to) < tolerance
            };
            members = reached.filter(fits).collect();
            members.sort_unstable();
            members.dedup();
        }
        members.iter().for_each(|&vote| is_used[vote / 2] = true);
        let mut anchors: Vec<Vec2> = members.iter().map(|&vote| votes[vote].from).collect();
        anchors.sort_by(|a, b| a.x.total_cmp(&b.x));
        anchors.dedup();
        if anchors.len() >= MIN_VOTES {
            motions.push(Motion { pose, anchors });
        }
    }
    motions.sort_by_key(|motion| std::cmp::Reverse(motion.anchors.len()));
    motions
}

fn fit_rigid(votes: impl Iterator<Item = Vote> + Clone) -> Affine2 {
    let count = votes.clone().count().max(1) as f32;
    let from = votes.clone().map(|vote| vote.from).sum::<Vec2>() / count;
    let to = votes.clone().map(|vote| vote.to).sum::<Vec2>() / count;
    let moment = |vote: Vote| {
        let (here, there) = (vote.from - from, vote.to - to);
        Vec2::new(here.dot(there), here.perp_dot(there)) + vote.turn * 10.0
    };
    let turn = votes.map(moment).sum::<Vec2>().normalize_or(Vec2::X);
    Affine2::from_mat2_translation(Mat2::from_cols(turn, turn.perp()), to - turn.rotate(from))
}

/// The part of the first copy that agrees with the second.
pub fn common_part(picture: &Picture, motion: &Motion) -> Option<Shape> {
    let (low, high) =
        motion.anchors.iter().fold((Vec2::MAX, Vec2::MIN), |(low, high), &at| (low.min(at), high.max(at)));
    let anchors: Vec<Vec2> = spread(&motion.anchors, 24).collect();
    let is_anchored = |at: Vec2| anchors.iter().any(|anchor| anchor.distance_squared(at) < 64.0);
    let pose = refit(picture, &picture.crests_within((low - 8.0, high + 8.0), is_anchored), motion.pose)?;
    let colour = &picture.full().colour;
    let around = anchors.iter().flat_map(|&at| [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y].map(|step| at + step * 3.0));
    let pairs: Vec<_> = around
        .filter(|&at| picture.cover.nearest(at) == Some(Cover::Thing))
        .filter_map(|at| Some((colour.sample_inside(at)?, colour.sample_inside(pose.transform_point2(at))?)))
        .collect();
    let views = [View { pose: Affine2::IDENTITY, tone: Tone::SAME }, View { pose, tone: Tone::fit(&pairs) }];
    Some(Consensus::grow(picture, &views, &anchors, None, None, false)?.shape)
}

/// Aligns the crests round the anchors, unless they disagree.
fn refit(picture: &Picture, crests: &[EdgePoint], pose: Affine2) -> Option<Affine2> {
    let points: Vec<EdgePoint> = spread(crests, 120).collect();
    let (pose, matched) = align(picture, 0, &points, align(picture, 0, &points, pose, 2).0, 1);
    let (_, scale, shear) = decompose(pose.matrix2);
    (matched > 0.4 && scale.ln().abs() < 0.15 && shear.length() < 0.1).then_some(pose)
}
