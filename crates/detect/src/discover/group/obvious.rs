//! The short way to a known number of kinds with wide gaps between them: each object is compared with one of each kind.

use rayon::prelude::*;

use super::compare::{Comparison, compare};
use super::distance::coarse;
use super::portrait::Portrait;
use super::{Membership, likeness};
use crate::discover::picture::Picture;

/// Every object must be this many times as far from the other kinds as any is from its own.
const GAP: f32 = 1.8;

/// How an object stands to the leaders of the kinds.
#[derive(Clone)]
struct Sight<T> {
    /// The nearest leader's kind, and what was seen of the two.
    kind: usize,
    seen: Option<T>,
    /// The distances from that leader and from the next.
    nearest: f32,
    next: f32,
}

/// The memberships, if the objects fall into so many groups of twins.
pub fn by_leaders(picture: &Picture, portraits: &[Portrait], kinds: usize) -> Option<Vec<Membership>> {
    let pair = |leader: usize, other: usize| compare(picture, &portraits[leader], &portraits[other]);
    let from_afar = || {
        let glance = |leader: usize, other: usize| Some((portraits[leader].rough_distance(&portraits[other]), leader));
        let sights = split(portraits.len(), kinds, glance)?.into_par_iter().enumerate();
        let closely = |(index, Sight { kind, seen, .. })| match seen {
            Some(leader) => Some((kind, Some(pair(leader, index)?))),
            None => Some((kind, None)),
        };
        sights.map(closely).collect::<Option<_>>()
    };
    let from_close_by = || {
        let study = |leader, other| pair(leader, other).map(|pair| (pair.misfit() + 0.5 * coarse(&pair), pair));
        Some(split(portraits.len(), kinds, study)?.into_iter().map(|sight| (sight.kind, sight.seen)).collect())
    };
    let places: Vec<(usize, Option<Comparison>)> = from_afar().or_else(from_close_by)?;
    let membership = |&(kind, ref own): &(usize, Option<Comparison>)| {
        let followers = places.iter().filter(|other| other.0 == kind).filter_map(|other| other.1.as_ref());
        let pair = own.as_ref().or_else(|| followers.min_by(|a, b| a.misfit().total_cmp(&b.misfit())))?;
        let turn_rad = own.as_ref().map_or(0.0, |pair| pair.turn_rad);
        pair.is_twin().then(|| Membership { kind, turn_rad, likeness: likeness(pair.misfit()), has_twin: true })
    };
    places.iter().map(membership).collect()
}

/// Makes the object that is farthest from the leaders so far a leader too, until there are enough. `look` gives the
/// distance from a leader to another object, and what it saw, unless they are plainly unlike.
fn split<T: Clone + Send>(
    count: usize,
    kinds: usize,
    look: impl Fn(usize, usize) -> Option<(f32, T)> + Sync,
) -> Option<Vec<Sight<T>>> {
    (count / 2 >= kinds).then_some(())?;
    let mut sights = vec![Sight { kind: 0, seen: None, nearest: f32::INFINITY, next: f32::INFINITY }; count];
    for kind in 0..kinds {
        let leader = (0..count).max_by(|&a, &b| sights[a].nearest.total_cmp(&sights[b].nearest))?;
        sights.par_iter_mut().enumerate().filter(|(_, sight)| sight.nearest > 0.0).for_each(|(index, sight)| {
            let found =
                if index == leader { Some((0.0, None)) } else { look(leader, index).map(|(a, b)| (a, Some(b))) };
            let Some((distance, seen)) = found else { return };
            sight.next = sight.next.min(distance.max(sight.nearest));
            if distance < sight.nearest {
                (sight.kind, sight.seen, sight.nearest) = (kind, seen, distance);
            }
        });
    }
    let widest = sights.iter().map(|sight| sight.nearest).fold(0.0, f32::max);
    sights.iter().all(|sight| sight.next > GAP * widest).then_some(sights)
}
