//! What a prototype's copies say about whether it is one whole object.
//!
//! Ground beyond a point of its outline, in any copy, proves that point. An edge that some copy lacks is only where a
//! neighbour lay on the source, and one with the same colour beyond it in every copy is a line of print.

use glam::Vec2;

use super::survey::crossing;
use crate::discover::candidate::Candidate;
use crate::discover::ground::Cover;
use crate::discover::locate::likeness;
use crate::discover::picture::Picture;
use crate::discover::shape::RimPoint;
use crate::numbers::ramp;

/// What the copies show at one point of the outline, each from 0 to 1.
#[derive(Default)]
struct Point {
    /// The ground lies beyond it in some copy.
    proved: f32,
    /// The copies that show it have their own outline there: in the mean, and at best.
    usual: f32,
    best: f32,
    /// Two copies have the same colour beyond it.
    continued: f32,
    /// No other copy shows it.
    unseen: f32,
}

fn examine(picture: &Picture, RimPoint { at, outward }: RimPoint, witnesses: &[&Candidate]) -> Point {
    let colour = &picture.full().colour;
    let (inner, outer) = (at - outward * 2.0, at + outward * 3.5);
    let is_ground = |at: Vec2| picture.cover.nearest(at) == Some(Cover::Ground);
    let support = picture.own_outline(at, outward);
    let sureness = |at: Vec2, outward: Vec2| {
        let cue = picture.cue_across(at, outward);
        cue.outline * ramp(cue.downhill.dot(outward), -0.3, 0.5)
    };
    let mut point =
        Point { proved: f32::from(is_ground(outer)) * support, best: sureness(at, outward), ..Point::default() };
    let (mut edges, mut seen) = (support, 1.0);
    let mut beyond = vec![(colour.sample(outer), f32::from(!is_ground(outer)))];
    for copy in witnesses {
        let (place, outward) = (|at| copy.pose.transform_point2(at), copy.pose.matrix2 * outward);
        let (fit, support) = (copy.fit_near(place(inner)).unwrap_or(0.0), picture.own_outline(place(at), outward));
        point.best = point.best.max(fit * sureness(place(at), outward));
        (edges, seen) = (edges + fit * support, seen + fit);
        if is_ground(place(outer)) {
            point.proved = point.proved.max(ramp(support * fit, 0.2, 0.5));
        } else {
            let own = copy.tone.undo(colour.sample(place(outer)));
            let alike = beyond.iter().map(|&(other, weight)| weight * likeness(other, own)).fold(0.0, f32::max);
            point.continued = point.continued.max(fit * alike);
            beyond.push((own, fit));
        }
    }
    Point { usual: edges / (edges + 2.0 * (seen - edges) + 0.35), unseen: ramp(seen, 1.6, 1.1), ..point }
}

/// Measures for a judge. `places` is the number of poses at which the prototype might lie.
pub fn testimony(picture: &Picture, source: &Candidate, witnesses: &[&Candidate], places: usize) -> Vec<f32> {
    let shape = &source.shape;
    let points: Vec<Point> = shape.rim().map(|rim| examine(picture, rim, witnesses)).collect();
    let share = |of: fn(&Point) -> f32| points.iter().map(of).sum::<f32>() / points.len() as f32;
    let length = |of: fn(&Point) -> f32| (share(of) * shape.perimeter() / shape.area.sqrt()).sqrt();
    let nth = |rank: usize, of: fn(&Candidate) -> f32| witnesses.get(rank).map_or(0.0, |copy| of(copy));
    let most = |of: fn(&Candidate) -> f32| witnesses.iter().map(|copy| of(copy)).fold(0.0, f32::max);
    let unconfirmed = crossing(picture, shape, |at| 1.0 - source.fit_near(at).unwrap_or(1.0));
    let unmatched = witnesses
        .first()
        .map_or(Vec2::ZERO, |copy| crossing(picture, &copy.shape, |at| copy.fit_near(at).unwrap_or(0.0)));
    vec![
        share(|point| point.proved.max(point.usual * (1.0 - 0.3 * point.continued))),
        share(|point| point.proved),
        share(|point| point.best),
        length(|point| 1.0 - point.proved.max(point.best)),
        length(|point| ramp(point.proved.max(point.best), 0.5, 0.2)),
        length(|point| (1.0 - point.proved) * (1.0 - point.usual)),
        length(|point| (1.0 - point.proved) * point.continued),
        length(|point| (1.0 - point.proved.max(point.best)) * point.continued),
        length(|point| point.proved * point.continued),
        share(|point| point.unseen),
        source.agreement(),
        (1.0 + witnesses.len() as f32).ln(),
        (1.0 + places as f32).ln(),
        nth(0, Candidate::quality),
        nth(1, Candidate::quality),
        nth(2, Candidate::quality),
        most(Candidate::agreement),
        most(|copy| copy.closure),
        most(|copy| copy.exposure),
        nth(0, |copy| copy.on_ground.sqrt()),
        most(|copy| copy.on_ground.sqrt()),
        unconfirmed.x.sqrt(),
        unconfirmed.y.sqrt(),
        unmatched.x.sqrt(),
        unmatched.y.sqrt(),
    ]
}
