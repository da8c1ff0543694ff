//! What the picture and the other copies say about whether a piece belongs to an object.

use glam::{Vec2, Vec3A};

use crate::discover::assemble::part::{Echo, Origin, Part};
use crate::discover::assemble::{Assembly, Sibling};
use crate::discover::ground::Cover;
use crate::discover::instance::{Instance, NOBODY, Support, Whole};
use crate::discover::locate::likeness;
use crate::discover::shape::RimPoint;

/// A piece is not asked about if more ground than this lies between it and the object, in pixels.
const MOST_GROUND_PX: f32 = 10.0;

/// `host` is all that shows of object number `index`. `None` if the two plainly do not belong together.
pub fn measures(assembly: &Assembly, index: usize, host: &Part, piece: &Part) -> Option<Vec<f32>> {
    let instance = &assembly.instances[index];
    (!is_lining(assembly, index, piece)).then_some(())?;
    let pairs = host.rim.iter().flat_map(|own| piece.rim.iter().step_by(2).map(move |other| (own, other)));
    let (from, to) = pairs.min_by_key(|(own, other)| own.at.distance_squared(other.at).to_bits())?;
    let mut measures = between(assembly, host, piece, *from, *to)?;
    let own = match piece.origin {
        Origin::Object(own) => Some(own),
        _ => None,
    };
    let origins = [Origin::Loose, Origin::Rest(index), Origin::Echo(index)];
    measures.extend(origins.map(|origin| f32::from(origin == piece.origin)));
    measures.extend(sizes(assembly, instance, piece));
    measures.extend(borders(assembly, index, own, piece));
    for Support { wholeness, chance, copies, .. } in
        [instance.support, own.map_or(Support::default(), |own| assembly.instances[own].support)]
    {
        measures.extend([wholeness.sqrt(), chance, (1.0 + copies.min(6) as f32).ln()]);
    }
    measures.extend(heard(assembly, piece, &assembly.siblings[index], instance.shape.centre));
    measures.extend(heard(assembly, host, own.map_or(&[], |own| &assembly.siblings[own]), piece.shape.centre));
    let vouches = |whole: &Whole| whole.chance * piece.mean(|at, _| f32::from(whole.inside.holds(at)));
    measures.push(instance.wholes.iter().map(vouches).fold(0.0, f32::max));
    Some(measures)
}

/// Whether a piece is a thin strip along another object: the side or the shadow of that, or the gap between two.
fn is_lining(assembly: &Assembly, index: usize, piece: &Part) -> bool {
    let is_other = |rim: RimPoint| {
        let owner = assembly.owners.nearest(rim.at + rim.outward * 3.5);
        f32::from(owner.is_some_and(|owner| owner != NOBODY && owner as usize != index))
    };
    let is_strip = piece.shape.radius > 10.0 && (piece.region.area() as f32) < 8.0 * piece.shape.radius;
    piece.origin == Origin::Loose && is_strip && piece.rim_mean(is_other) > 0.3
}

/// The way from the nearest point of the object to the piece, and how well the two continue each other.
fn between(assembly: &Assembly, host: &Part, piece: &Part, from: RimPoint, to: RimPoint) -> Option<Vec<f32>> {
    let (picture, gap) = (assembly.picture, from.at.distance(to.at));
    let (start, end) = (from.at - from.outward * 1.5, to.at - to.outward * 1.5);
    let way = || (0..16).map(|step| start.lerp(end, (step as f32 + 0.5) / 16.0));
    let ground_px = way().filter(|&at| picture.cover.nearest(at) == Some(Cover::Ground)).count() as f32 / 16.0 * gap;
    if ground_px > MOST_GROUND_PX && matches!(piece.origin, Origin::Loose | Origin::Object(_)) {
        return None;
    }
    let onward = (piece.shape.centre - from.at).normalize_or_zero();
    let outward = (piece.shape.centre - host.shape.centre).normalize_or_zero();
    let colour = &picture.full().colour;
    let best_like =
        |_, own: Vec3A| host.samples.iter().step_by(3).map(|other| likeness(own, other.1)).fold(0.0, f32::max);
    let cue = picture.cue_across(from.at, from.outward);
    let mut measures = vec![
        (1.0 + gap).ln(),
        (gap / host.shape.radius).sqrt(),
        (1.0 + ground_px).ln(),
        way().map(|at| picture.cue_at(at).outline).fold(0.0, f32::max),
        cue.downhill.dot(from.outward),
        picture.cue_across(to.at, to.outward).downhill.dot(to.outward),
        piece.axis.dot(onward.rotate(onward)),
        piece.axis.dot(outward.rotate(outward)),
        host.axis.dot(outward.rotate(outward)),
        likeness(colour.sample(start), colour.sample(end)),
        piece.mean(best_like),
    ];
    let segments = &picture.relief.as_ref()?.segments;
    measures.extend([2, 4, 6].map(|strength| {
        let segment = |at: Vec2| segments.at(strength, picture.cover.index_of(at)?);
        let held: Vec<_> = host.samples.iter().filter_map(|sample| segment(sample.0)).collect();
        let share = |at: Vec2, _| held.iter().filter(|&&other| Some(other) == segment(at)).count().min(4) as f32 / 4.0;
        piece.mean(share)
    }));
    Some(measures)
}

fn sizes(assembly: &Assembly, Instance { shape, visible_share, .. }: &Instance, piece: &Part) -> [f32; 11] {
    let (picture, area) = (assembly.picture, piece.region.area() as f32);
    let reach = piece.rim.iter().map(|rim| rim.at.distance(shape.centre)).fold(1.0, f32::max);
    [
        (area / shape.area).ln(),
        (area / piece.shape.perimeter()).ln(),
        piece.axis.length(),
        (reach / shape.radius).ln().max(-0.5),
        piece.mean(|at, _| picture.salience.nearest(at).unwrap_or(0.0)),
        piece.mean(|at, _| picture.cue_at(at).outline),
        (shape.area / picture.typical_segment()).ln().clamp(-3.0, 2.0),
        *visible_share,
        f32::from(shape.is_round()),
        shape.squareness().length(),
        shape.area / (shape.radius * shape.radius),
    ]
}

/// What lies round the piece, and who has it now. It is object number `own`, if any.
fn borders(assembly: &Assembly, index: usize, own: Option<usize>, piece: &Part) -> [f32; 9] {
    let Assembly { picture, instances, owners, .. } = assembly;
    let owner = |at: Vec2| owners.nearest(at).filter(|&owner| owner != NOBODY).map(|owner| owner as usize);
    let rival = |at: Vec2| owner(at).filter(|&owner| owner != index && Some(owner) != own);
    let beyond = |rim: RimPoint| rim.at + rim.outward * 3.5;
    let cue = |rim: RimPoint| picture.cue_across(rim.at + rim.outward * 1.5, rim.outward);
    let along_host = |value: &dyn Fn(RimPoint) -> f32| {
        piece.rim_mean(|rim| if owner(beyond(rim)) == Some(index) { value(rim) } else { 0.0 })
    };
    let (joint, length) = (along_host(&|_| 1.0), piece.shape.perimeter());
    let doubt = |other: usize| 1.1 - instances[other].support.chance;
    [
        joint.sqrt(),
        (1.0 + joint * length).ln(),
        along_host(&|rim| cue(rim).outline) / (joint + 0.01),
        along_host(&|rim| cue(rim).downhill.dot(rim.outward)) / (joint + 0.01),
        piece.rim_mean(|rim| f32::from(picture.cover.nearest(beyond(rim)) == Some(Cover::Ground))),
        piece.rim_mean(|rim| rival(beyond(rim)).map_or(0.0, |other| doubt(other) * (1.1 - cue(rim).outline))).sqrt(),
        piece.rim_mean(|rim| f32::from(rival(beyond(rim)).is_some())).sqrt(),
        piece.mean(|at, _| rival(at).map_or(0.0, |other| 0.2 + instances[other].support.chance)),
        piece.mean(|at, _| f32::from(owner(at) == Some(index))),
    ]
}

/// Whether other copies have the part in the same place, or the ground.
fn heard(assembly: &Assembly, part: &Part, siblings: &[Sibling], pivot: Vec2) -> [f32; 11] {
    let merit = |echo: &Echo| echo.colours + echo.print + echo.outline - echo.on_ground;
    let mut echoes: Vec<Echo> =
        siblings.iter().map(|&(_, motion)| part.echo(assembly.picture, motion, pivot)).collect();
    echoes.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
    let [best, next] = [0, 1].map(|rank| echoes.get(rank).copied().unwrap_or_default());
    let doubt = |at: Vec2, _| match assembly.owners.nearest(best.motion.transform_point2(at)) {
        Some(NOBODY) | None => 1.0,
        Some(other) => 1.0 - assembly.instances[other as usize].support.chance,
    };
    let grounds = || echoes.iter().map(|echo| echo.on_ground.sqrt());
    [
        (1.0 + echoes.len() as f32).ln(),
        grounds().sum::<f32>() / echoes.len().max(1) as f32,
        grounds().fold(0.0, f32::max),
        best.colours,
        best.print,
        best.outline,
        best.colours * best.outline * part.mean(doubt),
        best.print * best.outline,
        next.colours,
        next.print,
        next.colours * next.outline,
    ]
}
