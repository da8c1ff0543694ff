//! What the picture says about one copy of a prototype, before anything is known of its rivals.

use crate::discover::align::decompose;
use crate::discover::candidate::Candidate;
use crate::discover::picture::{CELL_PX, Picture};
use crate::discover::relief::Relief;
use crate::discover::shape::RimPoint;

pub fn measures(picture: &Picture, copy: &Candidate) -> Vec<f32> {
    let (_, scale, shear) = decompose(copy.pose.matrix2);
    let of_rim = |value: &dyn Fn(f32, f32) -> f32| {
        let values = copy.rim.iter().map(|claim| value(claim.fit, copy.fit_at(claim.cell).unwrap_or(0.0)));
        values.sum::<f32>() / copy.rim.len().max(1) as f32
    };
    let (mut edges, mut score, mut upper, mut lower) = (0.0, 0.0, 0.0, 0.0);
    let share = 1.0 / copy.shape.rim().step_by(2).count() as f32;
    for RimPoint { at, outward } in copy.shape.rim().step_by(2) {
        let cue = picture.cue_across(at, outward);
        edges += share * picture.edge_support(at, outward);
        score += share * cue.outline;
        upper += share * cue.outline * cue.downhill.dot(outward).max(0.0);
        lower -= share * cue.outline * cue.downhill.dot(outward).min(0.0);
    }
    let mut measures = vec![
        f32::from(copy.is_source),
        copy.agreement(),
        copy.closure,
        copy.exposure,
        copy.on_ground.sqrt(),
        copy.hue,
        copy.quality().max(-0.5),
        scale.ln().abs().sqrt(),
        shear.length().sqrt(),
        (copy.cells.len() * CELL_PX * CELL_PX) as f32 / copy.shape.area,
        (copy.shape.area / picture.typical_segment()).ln().clamp(-3.0, 2.0),
        of_rim(&|support, fit| fit * (1.0 - support)).sqrt(),
        of_rim(&|support, fit| fit * support),
        copy.tone.contrast().ln().abs(),
        edges,
        score,
        upper,
        lower.sqrt(),
    ];
    let samples = copy.cells.iter().step_by((copy.cells.len() / 150) | 1);
    let samples: Vec<_> = samples.map(|claim| (picture.pixel_of(claim.cell), claim.fit)).collect();
    if let Some(Relief { segments, .. }) = &picture.relief {
        measures
            .extend([1, 3, 5].into_iter().flat_map(|strength| segments.shares(strength, copy.shape.area, &samples)));
    }
    measures
}
