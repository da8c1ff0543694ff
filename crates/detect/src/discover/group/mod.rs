//! Stage 6: sorts the objects into kinds.

mod cluster;
mod compare;
mod distance;
mod histogram;
mod portrait;

use rayon::prelude::*;

use super::instance::Instance;
use super::picture::Picture;
use crate::{Cancel, Error};
pub use cluster::Census;
use compare::compare;
use distance::{Distance, Panel};
pub use histogram::by_histogram;
use portrait::Portrait;

/// At most this many objects are compared with one another; the rest only with a few of each kind that they form.
const PANEL: usize = 36;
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
}

pub fn group(
    picture: &Picture,
    instances: &[Instance],
    census: Census,
    cancel: &Cancel,
) -> Result<Vec<Membership>, Error> {
    let portraits: Vec<Portrait> = instances.par_iter().map(|instance| Portrait::new(picture, instance)).collect();
    let mut members = vec![Membership::default(); instances.len()];
    let mut panel = Vec::new();
    let mut strangers: Vec<usize> = (0..instances.len()).collect();
    for round in 0.. {
        cancel.check()?;
        panel.extend(varied(&portraits, &mut strangers, PANEL.saturating_sub(panel.len()).max(PANEL / 2)));
        let seated: Vec<&Portrait> = panel.iter().map(|&index| &portraits[index]).collect();
        let table = Panel::new(picture, seated.clone());
        let mut distances = vec![vec![Distance { strict: 0.0, lenient: 0.0, weight: 0.0 }; panel.len()]; panel.len()];
        for (a, b) in (0..panel.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
            distances[a][b] = table.distance(a, b);
            distances[b][a] = distances[a][b];
        }
        let mut exemplars = Vec::new();
        for (kind, mut seats) in cluster::cluster(&distances, census).into_iter().enumerate() {
            let nearest = |own: usize, seats: &[usize]| {
                seats
                    .iter()
                    .filter(|&&other| other != own)
                    .map(|&other| distances[own][other].strict)
                    .fold(3.0, f32::min)
            };
            let all = seats.clone();
            let spread = |own: usize| {
                all.iter().map(|&other| distances[own][other].strict.min(2.0)).sum::<f32>() / all.len() as f32
            };
            let demerit = |&own: &usize| spread(own) - 2.0 * seated[own].instance.visible_share;
            seats.sort_by(|a, b| demerit(a).total_cmp(&demerit(b)));
            for &seat in &seats {
                let turn_rad = table.turn_rad(seats[0], seat);
                members[panel[seat]] = Membership { kind, turn_rad, likeness: likeness(nearest(seat, &seats)) };
            }
            exemplars.extend(seats.into_iter().take(EXEMPLARS));
        }

        let rest: Vec<usize> = (0..instances.len()).filter(|index| !panel.contains(index)).collect();
        let closest = |&index: &usize| {
            let to = |&seat: &usize| {
                let comparison =
                    (!cancel.is_cancelled()).then(|| compare(picture, seated[seat], &portraits[index])).flatten();
                let distance = table.weigh(seat, None, &portraits[index], comparison.as_ref());
                let known = members[panel[seat]];
                let turn_rad = known.turn_rad + comparison.map_or(0.0, |comparison| comparison.turn_rad);
                (distance, Membership { kind: known.kind, turn_rad, likeness: likeness(distance.strict) })
            };
            exemplars.iter().map(to).min_by(|a, b| a.0.strict.total_cmp(&b.0.strict))
        };
        strangers.clear();
        for (&index, found) in rest.iter().zip(rest.par_iter().map(closest).collect::<Vec<_>>()) {
            let Some((distance, membership)) = found else { continue };
            members[index] = membership;
            strangers.extend((!census.accepts(distance)).then_some(index));
        }
        if strangers.is_empty() || round == 3 {
            // What still fits no kind gets one of its own.
            strangers
                .iter()
                .for_each(|&index| members[index] = Membership { kind: panel.len() + index, ..Default::default() });
            break;
        }
    }
    cancel.check().map(|()| members)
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
    let taken: Vec<usize> = super::prototype::spread(&from[..clear], count).collect();
    from.retain(|index| !taken.contains(index));
    taken
}
