//! Joins two kinds that are the parts of one: the handle and the head of a brush whose ferrule looks like the ground.
//!
//! Such parts lie beside each other in the same way wherever they turn up.

use std::collections::BTreeMap;

use glam::Vec2;

use super::group::Membership;
use super::instance::Instance;
use super::nearby::Nearby;
use super::picture::Picture;
use super::shape::Shape;

/// How one part lies beside another: the distance between them, and how nearly each points at the other.
type Joint = [f32; 3];

/// The indices of two objects, and their joint.
type Pair = (usize, usize, Joint);

fn joint(a: &Shape, b: &Shape) -> Joint {
    let line = (b.centre - a.centre).normalize_or_zero();
    // Doubling an angle makes the two ends of an axis alike.
    let pointing = |shape: &Shape| {
        let arms = || shape.rim().map(|rim| rim.at - shape.centre);
        let axis = arms().map(|arm| arm.rotate(arm)).sum::<Vec2>() / arms().map(Vec2::length_squared).sum::<f32>();
        axis.dot(line.rotate(line))
    };
    [a.centre.distance(b.centre), pointing(a), pointing(b)]
}

fn is_same_joint(a: Joint, b: Joint) -> bool {
    (a[0] - b[0]).abs() < 2.0 + 0.04 * a[0] && (a[1] - b[1]).abs() < 0.12 && (a[2] - b[2]).abs() < 0.12
}

pub fn assemble(picture: &Picture, instances: &mut Vec<Instance>, members: &mut Vec<Membership>) {
    let nearby = Nearby::of(picture, instances.iter().map(|instance| &instance.shape));
    let mut joints: BTreeMap<(usize, usize), Vec<Pair>> = BTreeMap::new();
    for (own, part) in instances.iter().enumerate().filter(|(_, part)| !part.shape.is_round()) {
        for other in nearby.around(&part.shape).into_iter().filter(|&other| members[other].kind != members[own].kind) {
            let (a, b) = (&instances[other].shape, &part.shape);
            let joint = joint(a, b);
            // Tiles in a row keep their places too, but no tile is long and points at its neighbour.
            if joint[0] < 1.1 * (a.radius + b.radius)
                && joint[0] > 0.6 * a.radius.max(b.radius)
                && joint[2] > 0.3
                && joint[2] > joint[1]
            {
                joints.entry((members[other].kind, members[own].kind)).or_default().push((other, own, joint));
            }
        }
    }
    let mut is_kept = vec![true; instances.len()];
    for ((whole, part), all) in joints {
        let like = |joint: Joint| all.iter().filter(move |other| is_same_joint(joint, other.2));
        let Some(usual) = all.iter().map(|pair| pair.2).max_by_key(|&joint| like(joint).count()) else { continue };
        let pairs: Vec<_> = like(usual).filter(|pair| is_kept[pair.0] && is_kept[pair.1]).collect();
        let copies = |kind: usize| members.iter().filter(|member| member.kind == kind).count();
        if pairs.len() < 2 || 2 * pairs.len() < copies(whole).max(copies(part)) {
            continue;
        }
        for &&(kept, dropped, _) in &pairs {
            let dropped_part = instances[dropped].clone();
            instances[kept].absorb(&dropped_part);
            is_kept[dropped] = false;
        }
        members.iter_mut().filter(|member| member.kind == part).for_each(|member| member.kind = whole);
    }
    let (mut first, mut second) = (is_kept.iter(), is_kept.iter());
    instances.retain(|_| first.next() == Some(&true));
    members.retain(|_| second.next() == Some(&true));
}
