//! Forms kinds from distances: the two groups that are most alike are joined, again and again.

use glam::FloatExt;

use super::distance::Distance;
use crate::numbers::{quantile, ramp};

/// Groups that are this close are one kind, and no judge is asked. Those this far apart are two.
const CLOSE: f32 = 0.4;
const FAR: f32 = 4.0;
/// Groups with this many copies show their own scatter. They are two kinds if they lie so many scatters apart.
const ENOUGH_COPIES: usize = 5;
const SCATTERS: f32 = 3.0;
const LEAST_SCATTER: f32 = 0.25;
/// What the judge's log-odds count beside the logarithm of the distance. It knows hidden and dirty copies well, but not how
/// real things vary in real light, so it is asked only about heaps.
const JUDGE_WEIGHT: f32 = 0.3;

/// What is known about the kinds beforehand.
#[derive(Debug, Clone, Copy)]
pub struct Census {
    pub kinds: Option<usize>,
    /// How sure it is that every kind has several copies, from 0 to 1.
    pub repetition: f32,
    /// How far the objects lie in heaps, from 0 to 1.
    pub heaped: f32,
}

impl Census {
    /// Whether a single object this far from a kind belongs to it.
    pub fn accepts(&self, distance: &Distance) -> bool {
        self.kinds.is_some() || distance.lenient < self.leniency()
    }

    fn leniency(&self) -> f32 {
        0.65.lerp(1.9, self.repetition)
    }
}

/// The distances from each member of one group to each other member of another.
pub fn pairs<'a>(
    distances: &'a [Vec<Distance>],
    a: &'a [usize],
    b: &'a [usize],
) -> impl Iterator<Item = &'a Distance> + Clone {
    a.iter().flat_map(move |&a| b.iter().filter(move |&&b| a != b).map(move |&b| &distances[a][b]))
}

/// The mean of a value over some pairs, by how much each saw.
pub fn mean<'a>(pairs: impl Iterator<Item = &'a Distance>, value: impl Fn(&Distance) -> f32) -> f32 {
    let (sum, weight) = pairs.fold((0.0, 1e-6), |sum, pair| (sum.0 + value(pair) * pair.weight, sum.1 + pair.weight));
    sum / weight
}

/// What is added to a distance by how little was seen, so that such a pair waits until the kinds have taken shape.
pub fn doubt(weight: f32) -> f32 {
    0.1 / (weight + 0.1)
}

/// How far apart two groups count, if their mean `distance` is this. A stray's dirt is forgiven.
fn gap(distances: &[Vec<Distance>], a: &[usize], b: &[usize], distance: f32, census: Census) -> f32 {
    // Many copies that vary smoothly leave no gap between the groups that they fall into.
    let drifting = pairs(distances, a, b).filter(|pair| pair.may_drift && pair.weight > 0.65);
    let mut steps: Vec<f32> = drifting.map(|pair| pair.strict).chain([distance]).collect();
    let gap = quantile(&mut steps, 0.06).min(distance);
    let strict = distance.lerp(gap, 0.7 * ramp(a.len().max(b.len()) as f32, 3.0, 8.0));
    let scatter = |group| mean(pairs(distances, group, group), |pair| pair.strict);
    match a.len().min(b.len()) {
        1 => strict.min(mean(pairs(distances, a, b), |pair| pair.lenient) / census.leniency()),
        ENOUGH_COPIES.. => strict.max(distance / (SCATTERS * scatter(a).midpoint(scatter(b)).max(LEAST_SCATTER))),
        _ => strict,
    }
}

/// The members of each kind. `log_odds` gives a judge's odds that two groups in a heap are one kind.
pub fn cluster(
    distances: &[Vec<Distance>],
    census: Census,
    log_odds: impl Fn(&[usize], &[usize]) -> f32,
) -> Vec<Vec<usize>> {
    let mut groups: Vec<Vec<usize>> = (0..distances.len()).map(|index| vec![index]).collect();
    let fewest = census.kinds.unwrap_or(1);
    let between = |a: &[usize], b: &[usize]| mean(pairs(distances, a, b), |pair| pair.strict);
    merge_while(&mut groups, fewest, |a, b| {
        let distance = between(a, b);
        let order = distance + doubt(pairs(distances, a, b).map(|pair| pair.weight).sum());
        let is_open = census.heaped > 0.0 && order > CLOSE && distance < FAR;
        let verdict = if is_open { census.heaped * JUDGE_WEIGHT * log_odds(a, b).clamp(-9.0, 9.0) } else { 0.0 };
        (verdict > gap(distances, a, b, distance, census).ln()).then_some(order - 0.6 * verdict)
    });
    if census.kinds.is_some() {
        // Ward's weight: a stray joins a kind before two kinds join.
        merge_while(&mut groups, fewest, |a, b| {
            Some(between(a, b) * (a.len() * b.len()) as f32 / (a.len() + b.len()) as f32)
        });
    }
    for object in 0..distances.len() {
        let cost = |group: &Vec<usize>| between(&[object], group);
        let Some(own) = groups.iter().position(|group| group.contains(&object) && group.len() > 2) else { continue };
        let best = (0..groups.len()).min_by(|&a, &b| cost(&groups[a]).total_cmp(&cost(&groups[b]))).unwrap_or(own);
        groups[own].retain(|&other| other != object);
        groups[best].push(object);
    }
    groups
}

/// Joins the cheapest two groups, again and again, until `cost` allows no more or only `fewest` are left.
fn merge_while(groups: &mut Vec<Vec<usize>>, fewest: usize, cost: impl Fn(&[usize], &[usize]) -> Option<f32>) {
    let offer = |groups: &[Vec<usize>], a: usize, b: usize| Some((cost(&groups[a], &groups[b])?, a, b));
    let all = (0..groups.len()).flat_map(|b| (0..b).map(move |a| (a, b)));
    let mut offers: Vec<_> = all.filter_map(|(a, b)| offer(groups, a, b)).collect();
    for _ in fewest..groups.len() {
        let Some(&(_, a, b)) = offers.iter().min_by(|x, y| x.0.total_cmp(&y.0)) else { break };
        let joined = std::mem::take(&mut groups[b]);
        groups[a].extend(joined);
        offers.retain(|&(_, first, second)| ![first, second].iter().any(|group| [a, b].contains(group)));
        let others = (0..groups.len()).filter(|&other| other != a && !groups[other].is_empty());
        offers.extend(others.filter_map(|other| offer(groups, a, other)));
    }
    groups.retain(|group| !group.is_empty());
}
