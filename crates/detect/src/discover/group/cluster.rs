//! Forms kinds from distances. A difference that recurs separates kinds; one that a single copy shows may be dirt.

use glam::FloatExt;

use super::distance::Distance;
use crate::discover::grid::ramp;

/// What is known about the kinds beforehand.
#[derive(Debug, Clone, Copy)]
pub struct Census {
    pub kinds: Option<usize>,
    /// How sure it is that every kind has several copies, from 0 to 1.
    pub repetition: f32,
}

impl Census {
    /// Whether a single object this far from a kind belongs to it.
    pub fn accepts(&self, distance: Distance) -> bool {
        self.kinds.is_some() || distance.lenient < 0.65.lerp(1.9, self.repetition)
    }
}

/// The weighted mean distance between the members of two groups.
fn between(distances: &[Vec<Distance>], a: &[usize], b: &[usize]) -> Distance {
    let mut sum = Distance::default();
    for pair in a.iter().flat_map(|&a| b.iter().filter(move |&&b| a != b).map(move |&b| distances[a][b])) {
        sum.strict += pair.strict * pair.weight;
        sum.lenient += pair.lenient * pair.weight;
        sum.weight += pair.weight;
    }
    let weight = sum.weight.max(1e-6);
    Distance { strict: sum.strict / weight, lenient: sum.lenient / weight, ..sum }
}

/// The members of each kind.
pub fn cluster(distances: &[Vec<Distance>], census: Census) -> Vec<Vec<usize>> {
    let mut groups: Vec<Vec<usize>> = (0..distances.len()).map(|index| vec![index]).collect();
    let fewest = census.kinds.unwrap_or(1);
    // Pairs that saw little of each other wait until the kinds have taken shape.
    let doubt = |distance: Distance| 0.1 / (distance.weight + 0.1);
    merge_while(&mut groups, fewest, |a, b| {
        let distance = between(distances, a, b);
        // Many copies that vary smoothly leave no gap between the groups that they fall into.
        let pairs = a.iter().flat_map(|&a| b.iter().map(move |&b| distances[a][b]));
        let gap = pairs
            .filter(|pair| pair.may_drift && pair.weight > 0.65)
            .fold(distance.strict, |gap, pair| gap.min(pair.strict));
        let crowding = 0.7 * ramp(a.len().max(b.len()) as f32, 3.0, 8.0);
        (distance.strict.lerp(gap, crowding) < 1.0).then(|| distance.strict + doubt(distance))
    });
    merge_while(&mut groups, fewest, |a, b| {
        let distance = between(distances, a, b);
        let is_stray = a.len().min(b.len()) == 1 && Census { kinds: None, ..census }.accepts(distance);
        is_stray.then(|| distance.strict + distance.lenient + doubt(distance))
    });
    if census.kinds.is_some() {
        merge_while(&mut groups, fewest, |a, b| {
            // Ward's weight: a stray joins a kind before two kinds join.
            let size = (a.len() * b.len()) as f32 / (a.len() + b.len()) as f32;
            Some(between(distances, a, b).strict * size)
        });
    }
    for object in 0..distances.len() {
        let cost = |group: &Vec<usize>| between(distances, &[object], group).strict;
        let Some(own) = groups.iter().position(|group| group.contains(&object) && group.len() > 2) else { continue };
        let best = (0..groups.len()).min_by(|&a, &b| cost(&groups[a]).total_cmp(&cost(&groups[b]))).unwrap_or(own);
        groups[own].retain(|&other| other != object);
        groups[best].push(object);
    }
    groups
}

/// Joins the cheapest two groups, again and again, until `cost` allows no more or only `fewest` are left.
fn merge_while(groups: &mut Vec<Vec<usize>>, fewest: usize, cost: impl Fn(&[usize], &[usize]) -> Option<f32>) {
    while groups.len() > fewest {
        let pairs = (0..groups.len()).flat_map(|b| (0..b).map(move |a| (a, b)));
        let priced = pairs.filter_map(|(a, b)| Some((cost(&groups[a], &groups[b])?, a, b)));
        let Some((_, a, b)) = priced.min_by(|x, y| x.0.total_cmp(&y.0)) else { return };
        let joined = groups.remove(b);
        groups[a].extend(joined);
    }
}
