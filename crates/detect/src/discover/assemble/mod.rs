//! Stage 7: gives the objects the parts that their prototypes lack: a tail, a leg, or a handle beyond what lies on it.

pub mod part;

use std::collections::BTreeMap;

use glam::{Affine2, FloatExt};
use rayon::prelude::*;

use super::ground::Cover;
use super::instance::{Alias, Instance, NOBODY, owners};
use super::judge::{self, JOINTS};
use super::locate::likeness;
use super::mask::{Region, Touch};
use super::nearby::Nearby;
use super::picture::Picture;
use crate::grid::{Grid, point};
use crate::numbers::ramp;
use part::{Origin, Part};

/// A part may be given this many times over: to an object, then to its other copies or to what it has just gained.
const ROUNDS: usize = 3;
/// How many other copies of an object are asked.
const SIBLINGS: usize = 5;
/// A part joins an object if it is at least this likely to belong to it: a small part, and one as large as the
/// object, where a mistake spoils two boxes.
const LEAST_CHANCE: (f32, f32) = (0.3, 0.65);
/// An object that is more likely than this to be whole neither is a part nor has another object for one.
const SURE: f32 = 0.9;
/// No part lies farther from an object than this many times its radius, or than this many times its own size.
const REACH: f32 = 1.8;
const CRUMB_REACH: f32 = 7.0;
/// Fewer pixels than this match by chance.
const CRUMB_PX: usize = 6;

/// Another copy of an object, and the motion onto it.
pub type Sibling = (usize, Affine2);

/// The objects as they stand in one round.
pub struct Assembly<'a> {
    pub picture: &'a Picture,
    pub instances: &'a [Instance],
    pub siblings: &'a [Vec<Sibling>],
    pub owners: Grid<u32>,
    /// For each object that has not joined another, all that shows of it.
    hosts: Vec<Option<Part>>,
    nearby: Nearby,
}

/// The object that a piece most likely belongs to.
#[derive(Clone, Copy)]
struct Verdict {
    host: usize,
    chance: f32,
    joins: bool,
}

/// Joins the parts to the objects, and returns the unexplained regions that belong to none.
pub fn assemble(picture: &Picture, instances: &mut Vec<Instance>) -> Vec<Region> {
    let siblings = siblings(instances);
    let mut pieces = pieces(picture, instances);
    // For each object, the one that it has joined, or itself.
    let mut heads: Vec<usize> = (0..instances.len()).collect();
    let mut is_news = vec![true; instances.len()];
    for _ in 0..ROUNDS {
        let assembly = Assembly::new(picture, instances, &siblings, &heads);
        let verdicts: Vec<_> = pieces.par_iter().map(|piece| assembly.best_host(piece, &is_news)).collect();
        let given = pieces
            .par_iter()
            .zip(&verdicts)
            .filter_map(|(piece, verdict)| Some((piece, verdict.filter(|verdict| verdict.joins)?.host)));
        let echoes: Vec<Part> = given.flat_map_iter(|(piece, host)| assembly.echoes(piece, host)).collect();
        is_news.fill(false);
        let mut left = Vec::new();
        for (piece, verdict) in pieces.into_iter().zip(verdicts) {
            if let Some(Verdict { host, joins: true, .. }) = verdict {
                is_news[join(instances, &mut heads, &piece, host)] = true;
            } else {
                verdict
                    .into_iter()
                    .for_each(|Verdict { host, chance, .. }| note_doubt(instances, &piece, host, chance));
                left.push(piece);
            }
        }
        left.extend(echoes);
        pieces = left;
        if !is_news.contains(&true) {
            break;
        }
    }
    let mut is_head = heads.iter().enumerate().map(|(index, &head)| head == index);
    instances.retain(|_| is_head.next() == Some(true));
    let owners = owners(picture, instances);
    let is_free = |piece: &Part| piece.mean(|at, _| f32::from(owners.nearest(at) == Some(NOBODY))) > 0.5;
    pieces
        .into_iter()
        .filter(|piece| piece.origin == Origin::Loose && is_free(piece))
        .map(|piece| piece.region)
        .collect()
}

/// Whether a piece lies near enough to what shows of an object to be asked about.
fn is_in_reach(instance: &Instance, shown: &Part, piece: &Part) -> bool {
    let need = match piece.origin {
        Origin::Loose => 1.0,
        Origin::Object(_) => ramp(instance.support.chance, SURE, 0.7),
        Origin::Rest(_) | Origin::Echo(_) => return true,
    };
    // A crumb far off could be anyone's.
    let gap = need * (REACH * shown.shape.radius).min(CRUMB_REACH * (piece.region.area() as f32).sqrt());
    shown.shape.centre.distance(piece.shape.centre) < shown.shape.radius + gap + piece.shape.radius + 4.0
}

/// Whether one prototype fits both objects well, so that they are two of a kind.
fn are_copies(a: &Instance, b: &Instance) -> bool {
    let is_likely = a.support.wholeness.min(b.support.wholeness) > 0.4;
    is_likely && (a.shape.area / b.shape.area).ln().abs() < 0.3 && a.common_alias(b).is_some()
}

/// Returns the object that gains the piece.
fn join(instances: &mut [Instance], heads: &mut [usize], piece: &Part, host: usize) -> usize {
    let head = heads[host];
    instances[head].adopt(&piece.region);
    if let Origin::Object(joined) = piece.origin {
        let region = instances[joined].region();
        instances[head].adopt(&region);
        heads.iter_mut().filter(|other| **other == joined).for_each(|other| *other = head);
    }
    head
}

fn note_doubt(instances: &mut [Instance], piece: &Part, host: usize, chance: f32) {
    let Instance { shape, support, .. } = &mut instances[host];
    let reach = piece.shape.centre.distance(shape.centre) + piece.shape.radius;
    support.lacks_part = support.lacks_part.max(chance * (reach / shape.radius - 0.9).clamp(0.0, 1.0));
    if let Origin::Object(own) = piece.origin {
        instances[own].support.is_part = instances[own].support.is_part.max(chance);
    }
}

/// For each object, the others that its prototypes fit best.
fn siblings(instances: &[Instance]) -> Vec<Vec<Sibling>> {
    let mut copies: BTreeMap<usize, Vec<(usize, Alias)>> = BTreeMap::new();
    for (index, instance) in instances.iter().enumerate() {
        instance.aliases.iter().for_each(|&alias| copies.entry(alias.prototype).or_default().push((index, alias)));
    }
    for copies in copies.values_mut() {
        let merit = |(index, alias): &(usize, Alias)| alias.fit * instances[*index].visible_share;
        copies.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
        copies.truncate(SIBLINGS + 1);
    }
    let of = |(index, instance): (usize, &Instance)| {
        let mut all: Vec<(f32, Sibling)> = Vec::new();
        for own in &instance.aliases {
            let others = copies[&own.prototype].iter().filter(|other| other.0 != index);
            all.extend(others.map(|(other, alias)| (own.fit * alias.fit, (*other, alias.pose * own.pose.inverse()))));
        }
        all.sort_by(|a, b| a.1.0.cmp(&b.1.0).then(b.0.total_cmp(&a.0)));
        all.dedup_by_key(|(_, sibling)| sibling.0);
        all.sort_by(|a, b| b.0.total_cmp(&a.0));
        let least = all.first().map_or(0.0, |best| 0.65 * best.0);
        all.into_iter().take(SIBLINGS).filter(|&(fit, _)| fit >= least).map(|(_, sibling)| sibling).collect()
    };
    instances.iter().enumerate().map(of).collect()
}

/// All that may be a part of some object.
fn pieces(picture: &Picture, instances: &[Instance]) -> Vec<Part> {
    // What merely lines an outline is its error; a leg or a tail reaches farther.
    let near = owners(picture, instances).map(|owner| owner != NOBODY).dilated(2);
    let loose = picture.cover.zip(&near, |cover, near| (cover == Cover::Thing) & !near).regions(true, Touch::Corners);
    let mut regions: Vec<_> = loose.into_iter().map(|region| (region, Origin::Loose)).collect();
    for (index, instance) in instances.iter().enumerate() {
        regions.extend((instance.support.chance < SURE).then(|| (instance.region(), Origin::Object(index))));
        regions.extend(
            instance.wholes.iter().map(|whole| (whole.rest.clone().without_crumbs(CRUMB_PX), Origin::Rest(index))),
        );
    }
    regions.into_par_iter().filter_map(|(region, origin)| Part::new(picture, region, origin)).collect()
}

impl<'a> Assembly<'a> {
    fn new(picture: &'a Picture, instances: &'a [Instance], siblings: &'a [Vec<Sibling>], heads: &[usize]) -> Self {
        let host = |(index, instance): (usize, &Instance)| {
            Part::new(picture, (heads[index] == index).then(|| instance.region())?, Origin::Object(index))
        };
        let hosts: Vec<Option<Part>> = instances.par_iter().enumerate().map(host).collect();
        let (mut owners, mut nearby) = (picture.cover.same_size(NOBODY), Nearby::new(picture));
        for (index, host) in hosts.iter().enumerate().filter_map(|(index, host)| Some((index, host.as_ref()?))) {
            host.region.paint(&mut owners, index as u32);
            nearby.insert_round(index, host.shape.centre, (1.0 + REACH) * host.shape.radius + 4.0);
        }
        Self { picture, instances, siblings, owners, hosts, nearby }
    }

    /// Of the objects that are news to the piece, the one that it most likely belongs to, and how likely.
    fn best_host(&self, piece: &Part, is_news: &[bool]) -> Option<Verdict> {
        // The stronger of two objects takes the other, so that all copies of a kind keep the same prototype.
        let strength = |index: usize| self.instances[index].shape.area * (0.5 + self.instances[index].support.chance);
        let neighbours = || self.nearby.around(&piece.shape).into_iter().filter(|&index| is_news[index]);
        let may_take = |index: usize, own: usize| {
            strength(index) > strength(own) && !are_copies(&self.instances[index], &self.instances[own])
        };
        let hosts: Vec<usize> = match piece.origin {
            Origin::Echo(own) => vec![own],
            Origin::Rest(own) => Vec::from_iter(is_news[own].then_some(own)),
            Origin::Loose => neighbours().collect(),
            Origin::Object(own) => neighbours().filter(|&index| may_take(index, own)).collect(),
        };
        let chance = |index: usize| {
            let host = self.hosts[index].as_ref().filter(|host| is_in_reach(&self.instances[index], host, piece))?;
            let measures = judge::joint::measures(self, index, host, piece)?;
            Some((index, self.picture.ask_of_pair(&JOINTS, &measures, || [piece.region.clone(), host.region.clone()])))
        };
        let (host, chance) = hosts.into_iter().filter_map(chance).max_by(|a, b| a.1.total_cmp(&b.1))?;
        let size = ramp(piece.region.area() as f32 / self.instances[host].shape.area, 0.3, 0.9);
        Some(Verdict { host, chance, joins: chance >= LEAST_CHANCE.0.lerp(LEAST_CHANCE.1, size) })
    }

    /// What the other copies of an object show of a piece that it is given, unless they have it already.
    fn echoes(&self, piece: &Part, host: usize) -> Vec<Part> {
        let (picture, colour) = (self.picture, &self.picture.full().colour);
        let echo = |&(sibling, motion): &Sibling| {
            let motion = piece.echo(picture, motion, self.instances[host].shape.centre).motion;
            let back = motion.inverse();
            let shows = |x, y| {
                (picture.cover[(x, y)] != Cover::Ground && self.owners[(x, y)] != sibling as u32)
                    && likeness(colour.sample(back.transform_point2(point(x, y))), colour[(x, y)]) > 0.5
            };
            let shown = picture.pixels_in(&piece.shape.moved(motion)).filtered(shows).without_crumbs(CRUMB_PX);
            Part::new(picture, (5 * shown.area() > piece.region.area()).then_some(shown)?, Origin::Echo(sibling))
        };
        let is_worth_it = !matches!(piece.origin, Origin::Echo(_)) && piece.shape.area > 20.0;
        self.siblings[host].iter().filter(|_| is_worth_it).filter_map(echo).collect()
    }
}
