//! Prototypes from self-matches.
//!
//! Each pair of similar features votes for a rigid motion. Pairs that link the same two copies agree; chance pairs
//! scatter. Round each cluster of votes, the region where the picture agrees with its moved self is a prototype.

use glam::{Affine2, Mat2, Vec2};
use kiddo::{ImmutableKdTree, SquaredEuclidean};
use rayon::prelude::*;

use super::features::{Feature, Match};
use super::{MIN_AREA_PX, edge_evidence};
use crate::discover::align::{align, decompose};
use crate::discover::grid::{Grid, point};
use crate::discover::ground::Cover;
use crate::discover::mask::{Region, Touch};
use crate::discover::picture::{CELL_PX, Picture};
use crate::discover::prototype::spread;
use crate::discover::shape::Shape;
use crate::discover::tone::{Tone, agreement};
use crate::search::edges::EdgePoint;

/// Two votes support each other only if their features lie within this many pixels, in both copies together.
const NEIGHBOURHOOD_PX: f32 = 75.0;
/// The least cosine between the rotations of two votes that agree; it covers the noise in a feature's direction.
const SAME_TURN: f32 = 0.955;
/// Any two pairs nearly fit some motion, so only the third and later ones are evidence.
const MIN_VOTES: usize = 3;

/// A rigid motion that takes one copy to another.
#[derive(Debug, Clone)]
pub struct Motion {
    pub pose: Affine2,
    /// The features of the first copy that voted for it.
    pub anchors: Vec<Vec2>,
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

/// The part of the first copy that agrees with the second, and the refined motion.
pub fn common_part(picture: &Picture, crests: &[EdgePoint], motion: &Motion) -> Option<(Shape, Affine2)> {
    let (low, high) =
        motion.anchors.iter().fold((Vec2::MAX, Vec2::MIN), |(low, high), &at| (low.min(at), high.max(at)));
    let anchors: Vec<Vec2> = spread(&motion.anchors, 24).collect();
    let is_anchored = |at: Vec2| anchors.iter().any(|anchor| anchor.distance_squared(at) < 64.0);
    let mut pose = refit(picture, crests, (low - 8.0, high + 8.0), is_anchored, motion.pose)?;
    let mut window = (low, high);
    let mut found = None;
    for _ in 0..2 {
        let margin = 25.0 + 0.3 * window.0.distance(window.1);
        let (part, origin, fits) = agreeing(picture, pose, (window.0 - margin, window.1 + margin), &anchors)?;
        let [x1, y1, x2, y2] = part.bounds();
        window = (origin + point(x1, y1) * CELL_PX as f32, origin + point(x2, y2) * CELL_PX as f32);
        if found.is_none() {
            let is_inside = |at: Vec2| fits.nearest((at - origin) / CELL_PX as f32) == Some(true);
            pose = refit(picture, crests, window, is_inside, pose)?;
        }
        found = Some((part, origin));
    }
    let (part, origin) = found?;
    let turn = pose.matrix2.inverse().transpose();
    let evidence = |at: Vec2, outward: Vec2| {
        let (here, there) =
            (edge_evidence(picture, at, outward), edge_evidence(picture, pose.transform_point2(at), turn * outward));
        0.5 * here.min(there) + 0.25 * (here + there)
    };
    let shape = Shape::trace(&part, origin, CELL_PX as f32)?.grown(1.0)?.snapped((-2, 3), evidence)?;
    (shape.area >= MIN_AREA_PX as f32).then_some((shape, pose))
}

/// Aligns the crests that lie in a window and that `keep` accepts. The crests are in order of their rows.
fn refit(
    picture: &Picture,
    crests: &[EdgePoint],
    window: (Vec2, Vec2),
    keep: impl Fn(Vec2) -> bool,
    pose: Affine2,
) -> Option<Affine2> {
    let from = crests.partition_point(|crest| crest.position[1] < window.0.y);
    let to = crests.partition_point(|crest| crest.position[1] < window.1.y).max(from);
    let is_kept =
        |crest: &EdgePoint| (window.0.x..window.1.x).contains(&crest.position[0]) && keep(crest.position.into());
    let points: Vec<EdgePoint> = crests[from..to].iter().copied().filter(is_kept).collect();
    let points: Vec<EdgePoint> = spread(&points, 120).collect();
    let (pose, matched) = align(picture, 0, &points, align(picture, 0, &points, pose, 2).0, 1);
    let (_, scale, shear) = decompose(pose.matrix2);
    (matched > 0.4 && scale.ln().abs() < 0.15 && shear.length() < 0.1).then_some(pose)
}

/// The connected cells of a window that agree with their moved selves and hold most anchors, where the window's
/// cell (0, 0) lies, and those cells again as a mask.
fn agreeing(
    picture: &Picture,
    pose: Affine2,
    window: (Vec2, Vec2),
    anchors: &[Vec2],
) -> Option<(Region, Vec2, Grid<bool>)> {
    let full = picture.full();
    let origin = window.0.max(Vec2::ZERO).floor();
    let size =
        ((window.1.min(point(full.colour.width - 1, full.colour.height - 1)) - origin) / CELL_PX as f32).as_uvec2() + 1;
    let around = anchors.iter().flat_map(|&at| [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y].map(|step| at + step * 3.0));
    let pairs: Vec<_> = around
        .filter(|&at| picture.cover.nearest(at) == Some(Cover::Thing))
        .filter_map(|at| Some((full.colour.sample_inside(pose.transform_point2(at))?, full.colour.sample_inside(at)?)))
        .collect();
    let tone = Tone::fit(&pairs);
    let turn = pose.matrix2.transpose() * tone.contrast();
    let fit = Grid::from_fn(size.x as usize, size.y as usize, |x, y| {
        let at = origin + point(x, y) * CELL_PX as f32;
        let (pixel, there) = ((at.x as usize, at.y as usize), pose.transform_point2(at));
        let covers = (picture.cover[pixel], picture.cover.nearest(there).unwrap_or(Cover::Ground));
        if matches!(covers, (Cover::Ground, _) | (_, Cover::Ground) | (Cover::Doubtful, Cover::Doubtful)) {
            return 0.0;
        }
        let expected = (tone.apply(full.colour.sample(there)), turn * full.edge.sample(there));
        agreement(expected, (full.colour[pixel], full.edge[pixel]), picture.edge_floor)
    });
    let smooth = fit.blurred().map(|fit| fit > 0.55);
    let mut fits = smooth.opened(1).grown_into(&smooth, 3);
    let is_thing = |(x, y)| picture.cover.nearest(origin + point(x, y) * CELL_PX as f32) == Some(Cover::Thing);
    let area = fits.area();
    fits.fill_holes(|hole| {
        hole.area() * 4 < area && hole.pixels().filter(|&at| is_thing(at)).count() * 3 > hole.area() * 2
    });
    let parts = fits.regions(true, Touch::Corners);
    let mut labels = fits.same_size(usize::MAX);
    parts.iter().enumerate().for_each(|(label, part)| part.paint(&mut labels, label));
    let near = |&at: &Vec2| {
        [Vec2::ZERO, Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y]
            .map(|step| labels.nearest((at - origin) / CELL_PX as f32 + step * 1.5))
    };
    let held: Vec<usize> = anchors.iter().flat_map(near).flatten().collect();
    let best = (0..parts.len()).max_by_key(|&label| held.iter().filter(|&&other| other == label).count())?;
    held.contains(&best).then(|| (parts[best].clone(), origin, labels.map(|label| label == best)))
}
