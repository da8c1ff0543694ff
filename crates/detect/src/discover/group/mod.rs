//! Stage 8: sorts the objects into kinds.

mod cluster;
mod compare;
mod distance;
mod histogram;
mod kinship;
mod obvious;
mod portrait;

use rayon::prelude::*;

use super::instance::Instance;
use super::picture::Picture;
use crate::numbers::spread;
use crate::{Cancel, Error};
pub use cluster::Census;
use cluster::doubt;
use compare::compare;
use distance::{Distance, Panel};
pub use histogram::by_histogram;
use kinship::Kinship;
use portrait::Portrait;

/// At most this many objects are compared with one another; the rest only with a few of each kind that they form.
const PANEL: usize = 32;
/// Objects that fit no kind join the panel, at most this many times over.
const ROUNDS: usize = 3;
/// An object is compared closely with this many of the exemplars that look roughly like it.
const SHORTLIST: usize = 6;
/// How many of a kind's members stand for it.
const EXEMPLARS: usize = 2;

/// An object's place among the kinds.
#[derive(Debug, Clone, Copy, Default)]
pub struct Membership {
    pub kind: usize,
    /// The turn from the kind's first exemplar, clockwise on screen.
    pub turn_rad: f32,
    /// How like the rest of its kind it is, from 0 to 1.
    pub likeness: f32,
    /// Whether another object matches it closely, by any standard.
    pub has_twin: bool,
}

/// An object that is not on the panel, and the member that it is most like.
#[derive(Clone, Copy)]
struct Follower {
    seat: usize,
    /// Its membership, with the turn counted from that member.
    relative: Membership,
}

/// The memberships, if the objects plainly fall into so many kinds.
pub fn at_a_glance(picture: &Picture, instances: &[Instance], kinds: usize) -> Option<Vec<Membership>> {
    obvious::by_leaders(picture, &portraits(picture, instances), kinds)
}

fn portraits<'a>(picture: &Picture, instances: &'a [Instance]) -> Vec<Portrait<'a>> {
    instances.par_iter().map(|instance| Portrait::new(picture, instance)).collect()
}

/// `expected` is a number of kinds that is taken only if the objects plainly bear it out.
pub fn group(
    picture: &Picture,
    instances: &[Instance],
    census: Census,
    expected: Option<usize>,
    cancel: &Cancel,
) -> Result<Vec<Membership>, Error> {
    let portraits = portraits(picture, instances);
    if let Some(members) = expected.and_then(|kinds| obvious::by_leaders(picture, &portraits, kinds)) {
        return Ok(members);
    }
    let mut followers: Vec<Option<Follower>> = vec![None; instances.len()];
    let (mut seated, mut strangers) = (Vec::new(), (0..instances.len()).collect());
    let mut seats = Vec::new();
    for _ in 0..ROUNDS {
        cancel.check()?;
        seated.extend(varied(&portraits, &mut strangers, if seated.is_empty() { PANEL } else { PANEL / 2 }));
        let panel = Panel::new(picture, seated.iter().map(|&index| &portraits[index]).collect());
        let exemplars;
        (seats, exemplars) = sort_panel(picture, &panel, census);
        let find_seat = |&index: &usize| {
            cancel.check().ok().and_then(|()| follow(picture, &panel, &exemplars, &portraits[index], census))
        };
        let found: Vec<_> = strangers.par_iter().map(find_seat).collect();
        strangers.iter().zip(found).for_each(|(&index, follower)| followers[index] = follower);
        strangers.retain(|&index| followers[index].is_none());
        if strangers.is_empty() {
            break;
        }
    }
    let membership = |(index, follower): (usize, Option<Follower>)| match follower {
        Some(Follower { seat, relative }) => {
            Membership { kind: seats[seat].kind, turn_rad: seats[seat].turn_rad + relative.turn_rad, ..relative }
        }
        None => Membership { kind: seats.len() + index, ..Default::default() },
    };
    let mut members: Vec<Membership> = followers.into_iter().enumerate().map(membership).collect();
    seated.into_iter().zip(&seats).for_each(|(index, &membership)| members[index] = membership);
    cancel.check().map(|()| members)
}

/// The membership of each of the panel, and the seats of those that stand for their kinds.
fn sort_panel(picture: &Picture, panel: &Panel, census: Census) -> (Vec<Membership>, Vec<usize>) {
    let count = panel.portraits.len();
    let mut distances = vec![vec![Distance::default(); count]; count];
    for (a, b) in (0..count).flat_map(|a| (0..a).map(move |b| (a, b))) {
        distances[a][b] = panel.distance(a, b);
        distances[b][a] = distances[a][b];
    }
    let (mut members, mut exemplars) = (vec![Membership::default(); count], Vec::new());
    let instances = panel.portraits.iter().map(|portrait| portrait.instance).collect();
    let kinship = Kinship { picture, instances, distances: &distances, census };
    for (kind, seats) in cluster::cluster(&distances, census, |a, b| kinship.log_odds(a, b)).into_iter().enumerate() {
        let to_others = |own: usize| seats.iter().copied().filter(move |&other| other != own);
        let scatter = |own: usize| {
            to_others(own).map(|other| distances[own][other].strict.min(2.0)).sum::<f32>() / seats.len() as f32
        };
        let demerit = |&own: &usize| scatter(own) - 2.0 * panel.portraits[own].instance.visible_share;
        let mut best_first = seats.clone();
        best_first.sort_by(|a, b| demerit(a).total_cmp(&demerit(b)));
        for &seat in &seats {
            let nearest = to_others(seat).map(|other| distances[seat][other].strict).fold(3.0, f32::min);
            let turn_rad = panel.turn_rad(best_first[0], seat);
            members[seat] = Membership { kind, turn_rad, likeness: likeness(nearest), has_twin: panel.has_twin(seat) };
        }
        exemplars.extend(best_first.into_iter().take(EXEMPLARS));
    }
    (members, exemplars)
}

/// The exemplar that an object belongs with, if any.
fn follow(
    picture: &Picture,
    panel: &Panel,
    exemplars: &[usize],
    portrait: &Portrait,
    census: Census,
) -> Option<Follower> {
    let rough = |seat: usize| {
        let other = panel.portraits[seat];
        // Little shows from afar of a hidden object, but a prototype that fits both says much.
        let fit = other.instance.common_alias(portrait.instance).map_or(0.0, |(a, b)| a.fit * b.fit);
        (other.rough_distance(portrait) * (1.0 - 0.6 * fit), seat)
    };
    let mut rough: Vec<(f32, usize)> = exemplars.iter().copied().map(rough).collect();
    rough.sort_by(|a, b| a.0.total_cmp(&b.0));
    let cost = |distance: &Distance| distance.strict + doubt(distance.weight);
    let mut best: Option<(Distance, Follower)> = None;
    for &(from_afar, seat) in rough.iter().take(SHORTLIST) {
        if best.is_some_and(|best| best.0.strict < 0.4 && from_afar > 1.3 * rough[0].0) {
            break;
        }
        let pair = compare(picture, panel.portraits[seat], portrait);
        let distance = panel.weigh(seat, None, portrait, pair.as_ref());
        let (turn_rad, has_twin) = pair.map_or((0.0, false), |pair| (pair.turn_rad, pair.is_twin()));
        let follower = Follower {
            seat,
            relative: Membership { kind: 0, turn_rad, likeness: likeness(distance.strict), has_twin },
        };
        best = best.filter(|best| cost(&best.0) <= cost(&distance)).or(Some((distance, follower)));
    }
    best.filter(|best| census.accepts(&best.0)).map(|best| best.1)
}

fn likeness(distance: f32) -> f32 {
    1.0 / (1.0 + distance * distance)
}

/// Takes up to `count` of the objects out of `from`, evenly over their sizes and colours.
fn varied(portraits: &[Portrait], from: &mut Vec<usize>, count: usize) -> Vec<usize> {
    let key = |&index: &usize| {
        let (portrait, colour) = (&portraits[index], portraits[index].colour);
        (
            portrait.instance.visible_share < 0.8,
            (4.0 * portrait.instance.shape.area.ln()) as i32,
            (colour.x - colour.z) as i32,
        )
    };
    from.sort_by_key(key);
    let clear = from.partition_point(|index| !key(index).0).max(2 * count).min(from.len());
    let taken: Vec<usize> = spread(&from[..clear], count).collect();
    from.retain(|index| !taken.contains(index));
    taken
}
