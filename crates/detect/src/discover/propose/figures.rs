//! Prototypes from circles and rectangles, which a few pieces of edge are enough to complete.

use glam::{Affine2, Mat2, Vec2};
use rayon::prelude::*;

use super::MIN_AREA_PX;
use crate::discover::align::{align, decompose};
use crate::discover::ground::Cover;
use crate::discover::picture::Picture;
use crate::discover::shape::{RimPoint, Shape};
use crate::edges::EdgePoint;
use crate::numbers::spread;

/// The fewest points of edge that make an arc, and that make a side.
const MIN_ARC: usize = 10;
const MIN_SIDE: usize = 9;
/// A figure needs this share of its outline on edges.
const MIN_CLOSURE: f32 = 0.6;

/// A straight piece of edge.
#[derive(Clone, Copy)]
struct Side {
    middle: Vec2,
    direction: Vec2,
    half_length: f32,
}

pub fn figures(picture: &Picture) -> Vec<Shape> {
    let (mut sides, mut circles) = (Vec::new(), Vec::new());
    let is_outline = |crest: &&EdgePoint| picture.cue_across(crest.position, crest.normal).outline >= 0.1;
    let crests: Vec<EdgePoint> = picture.crests().iter().filter(is_outline).copied().collect();
    for chain in chains(picture, &crests) {
        split(&chain, &mut sides, &mut circles);
    }
    let mut shapes: Vec<Shape> =
        circles.par_iter().filter_map(|&(centre, radius)| ellipse(picture, centre, radius)).collect();
    sides.sort_by(|a, b| a.middle.x.total_cmp(&b.middle.x));
    shapes.extend(rectangles(picture, &sides));
    shapes
}

/// Links crests into smooth curves, strongest first.
fn chains(picture: &Picture, crests: &[EdgePoint]) -> Vec<Vec<Vec2>> {
    const FREE: u32 = u32::MAX;
    let mut map = picture.cover.same_size(FREE);
    let pixel_of = |index: usize| picture.cover.index_of(crests[index].position);
    (0..crests.len())
        .filter_map(|index| Some((index, pixel_of(index)?)))
        .for_each(|(index, pixel)| map.data[pixel] = index as u32);
    let mut is_used = vec![false; crests.len()];
    let mut order: Vec<u32> = (0..crests.len() as u32).collect();
    order.sort_unstable_by_key(|&index| (!crests[index as usize].strength.to_bits(), index));
    let mut chains = Vec::new();
    for first in order.into_iter().map(|index| index as usize) {
        if std::mem::replace(&mut is_used[first], true) {
            continue;
        }
        let mut chain = vec![crests[first].position];
        for sense in [1.0, -1.0] {
            chain.reverse();
            let (mut at, mut heading) = (crests[first].position, crests[first].normal.perp() * sense);
            loop {
                let steps = [(1.0, 0.0), (1.0, 0.6), (1.0, -0.6), (1.6, 0.0), (2.2, 0.5), (2.2, -0.5), (3.0, 0.0)];
                let next = steps.into_iter().find_map(|(ahead, aside)| {
                    let index = map
                        .nearest(at + heading * ahead + heading.perp() * aside)
                        .filter(|&index| index != FREE)? as usize;
                    let is_smooth = heading.dot(crests[index].normal).abs() < 0.45;
                    (!is_used[index] && is_smooth).then_some(index)
                });
                let Some(next) = next else { break };
                is_used[next] = true;
                let tangent = crests[next].normal.perp();
                (at, heading) = (crests[next].position, tangent * tangent.dot(heading).signum());
                chain.push(at);
            }
        }
        if chain.len() >= MIN_SIDE {
            chains.push(chain);
        }
    }
    chains
}

/// Cuts a chain into straight sides and circular arcs.
fn split(chain: &[Vec2], sides: &mut Vec<Side>, circles: &mut Vec<(Vec2, f32)>) {
    if chain.len() < MIN_SIDE {
        return;
    }
    let (first, last) = (chain[0], chain[chain.len() - 1]);
    let direction = (last - first).normalize_or(Vec2::X);
    let is_loop = first.distance(last) < 0.2 * chain.len() as f32;
    let away = |at: Vec2| if is_loop { at.distance(first) } else { direction.perp_dot(at - first).abs() };
    let farthest = (1..chain.len() - 1).max_by(|&a, &b| away(chain[a]).total_cmp(&away(chain[b]))).unwrap_or(1);
    if away(chain[farthest]) < 0.9 + 0.006 * chain.len() as f32 {
        let core = &chain[1..chain.len() - 1];
        let middle = core.iter().sum::<Vec2>() / core.len() as f32;
        let direction =
            core.iter().map(|&at| (at - middle) * (at - middle).dot(direction)).sum::<Vec2>().normalize_or(direction);
        sides.push(Side { middle, direction, half_length: first.distance(last) / 2.0 });
    } else if let Some(circle) = fit_circle(chain) {
        circles.push(circle);
    } else {
        split(&chain[..=farthest], sides, circles);
        split(&chain[farthest..], sides, circles);
    }
}

/// The least-squares circle (Kåsa), if the points lie on it and span at least a sixth of it.
fn fit_circle(chain: &[Vec2]) -> Option<(Vec2, f32)> {
    let count = chain.len() as f32;
    let mean = chain.iter().sum::<Vec2>() / count;
    let (mut normal, mut right) = (Mat2::ZERO, Vec2::ZERO);
    for arm in chain.iter().map(|&at| at - mean) {
        normal += Mat2::from_cols(arm * arm.x, arm * arm.y);
        right += arm * arm.length_squared() / 2.0;
    }
    let centre = mean + normal.try_inverse()? * right;
    let radius = chain.iter().map(|at| at.distance(centre)).sum::<f32>() / count;
    let error = (chain.iter().map(|at| (at.distance(centre) - radius).powi(2)).sum::<f32>() / count).sqrt();
    let is_large = std::f32::consts::PI * radius * radius >= MIN_AREA_PX as f32;
    (chain.len() >= MIN_ARC && is_large && count > radius && error < 0.25 + 0.012 * count.min(3.0 * radius))
        .then_some((centre, radius))
}

/// Fits a circle to all the edges near it, letting it become an ellipse.
fn ellipse(picture: &Picture, centre: Vec2, radius: f32) -> Option<Shape> {
    let circle = Shape::circle(centre, radius)?;
    let rim: Vec<RimPoint> = circle.rim().collect();
    let points: Vec<EdgePoint> = spread(&rim, 32).map(EdgePoint::from).collect();
    let (pose, matched) = align(picture, 0, &points, Affine2::IDENTITY, 2 + (radius / 12.0) as usize);
    (matched > 0.35).then_some(())?;
    let pose = [2, 1].into_iter().fold(pose, |pose, reach| align(picture, 0, &points, pose, reach).0);
    let ellipse = circle.moved(pose);
    (decompose(pose.matrix2).2.length() < 0.2 && closure(picture, ellipse.rim()) > MIN_CLOSURE).then_some(ellipse)
}

fn closure(picture: &Picture, rim: impl Iterator<Item = RimPoint>) -> f32 {
    let support = |rim: RimPoint| match picture.cover.nearest(rim.at - rim.outward * 3.0) {
        Some(Cover::Ground) => -1.0,
        _ => picture.outline_at(rim.at, rim.outward, picture.cue_across(rim.at, rim.outward)).0,
    };
    let (sum, count) = rim.fold((0.0, 1e-3), |(sum, count), rim| (sum + support(rim), count + 1.0));
    sum / count
}

/// For each long side, the best rectangles that the sides parallel and square to it can close. The sides are in
/// order from left to right.
fn rectangles(picture: &Picture, sides: &[Side]) -> Vec<Shape> {
    let near = |side: &Side| {
        let reach = (7.0 * side.half_length).min(260.0);
        let from = sides.partition_point(|other| other.middle.x < side.middle.x - reach);
        let to = sides.partition_point(|other| other.middle.x < side.middle.x + reach);
        let side = *side;
        sides[from..to].iter().filter(move |other| (other.middle.y - side.middle.y).abs() < reach)
    };
    let close = |base: &Side, facing: f32| {
        let (along, inward) = (base.direction, base.direction.perp() * facing);
        if picture.cover.nearest(base.middle + inward * 4.0).is_none_or(|cover| cover == Cover::Ground) {
            return None;
        }
        let local =
            |side: &Side| Vec2::new((side.middle - base.middle).dot(along), (side.middle - base.middle).dot(inward));
        // The sides square to the base that start near its line: the best two to its left and to its right.
        let mut walls: Vec<(f32, &Side)> = near(base)
            .filter(|side| side.direction.dot(along).abs() < 0.09 && local(side).x.abs() > base.half_length - 3.0)
            .filter(|side| local(side).y - side.half_length > -3.0 && local(side).y < 3.0 * side.half_length + 4.0)
            .map(|side| {
                (
                    side.half_length
                        - 0.5 * (local(side).x.abs() - base.half_length + local(side).y - side.half_length),
                    side,
                )
            })
            .collect();
        walls.sort_by(|a, b| b.0.total_cmp(&a.0));
        let on_hand =
            |hand: f32| walls.iter().map(|wall| wall.1).filter(move |wall| local(wall).x * hand > 0.0).take(2);
        let mut best: Option<(f32, [Vec2; 4])> = None;
        for (left, right) in on_hand(-1.0).flat_map(|left| on_hand(1.0).map(move |right| (left, right))) {
            let (low, high) = (local(left).x, local(right).x);
            let reach = (local(left).y + left.half_length).max(local(right).y + right.half_length);
            let is_lid = |side: &&Side| {
                let at = local(side);
                side.direction.perp_dot(along).abs() < 0.09
                    && at.y > (reach - 3.0).max(0.2 * (high - low))
                    && at.y < reach + 0.6 * (high - low).max(reach)
                    && at.x - side.half_length > low - 4.0
                    && at.x + side.half_length < high + 4.0
            };
            let mut lids: Vec<&Side> = near(base).filter(is_lid).collect();
            lids.sort_by(|a, b| local(a).y.total_cmp(&local(b).y));
            for lid in lids.into_iter().take(3) {
                let corners = [meet(base, left), meet(base, right), meet(lid, right), meet(lid, left)];
                let corners = if facing > 0.0 { corners } else { [corners[3], corners[2], corners[1], corners[0]] };
                let supports = [0, 1, 2, 3].map(|i| {
                    let (from, to) = (corners[i], corners[(i + 1) % 4]);
                    let outward = (from - to).perp().normalize_or_zero();
                    closure(
                        picture,
                        (0..10).map(|step| RimPoint { at: from.lerp(to, 0.095 + 0.09 * step as f32), outward }),
                    )
                });
                let support = supports.iter().sum::<f32>() / 4.0;
                if support > best.map_or(MIN_CLOSURE, |best| best.0) && supports.iter().all(|&side| side > 0.15) {
                    best = Some((support, corners));
                }
            }
        }
        Shape::new([best?.1.to_vec()]).filter(|shape| shape.area >= 2.0 * MIN_AREA_PX as f32)
    };
    sides.par_iter().flat_map_iter(|base| [1.0, -1.0].into_iter().filter_map(|facing| close(base, facing))).collect()
}

/// Where the lines of two sides cross.
fn meet(a: &Side, b: &Side) -> Vec2 {
    a.middle + a.direction * ((b.middle - a.middle).perp_dot(b.direction) / a.direction.perp_dot(b.direction))
}
