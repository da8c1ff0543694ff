//! Tries one prototype: finds its copies, and lets them vouch for it.
//!
//! A prototype agrees with its own source by construction, which is no evidence. The source therefore fits only
//! where another copy shows the same, or as far as a closed, convex outline makes it likely to be an object anyway.

use glam::Affine2;

use super::candidate::{Candidate, Standing};
use super::grid::ramp;
use super::locate::{locate, pose_gap};
use super::mask::Mask;
use super::picture::Picture;
use super::prototype::{Prototype, Source};

/// The fit that a wholly closed and convex outline earns for whatever it encloses.
const OUTLINE_CREDIT: f32 = 0.58;
/// The most copies that are heard as witnesses.
const WITNESSES: usize = 8;

/// A prototype that has been searched for.
pub struct Trial {
    pub prototype: Prototype,
    /// The place that it was cut from.
    pub source: Candidate,
    /// The area that other copies, or a closed outline, confirm, in pixels.
    pub confirmed_area: f32,
}

/// The trial of prototype number `index`, and those of its candidates that could pay their price.
pub fn try_out(picture: &Picture, prototype: Prototype, index: usize, wanted: &Mask) -> (Trial, Vec<Candidate>) {
    let mut source = Candidate::measure(picture, &prototype, index, Affine2::IDENTITY);
    let poses = locate(picture, &prototype, wanted);
    let mut copies: Vec<Candidate> = Vec::new();
    for pose in poses.into_iter().filter(|&pose| pose_gap(&prototype, pose, Affine2::IDENTITY) > 3.0) {
        let mut copy = Candidate::measure(picture, &prototype, index, pose);
        copy.appraise(picture, credit(&copy) * (0.75 + 0.3 * copy.hue));
        if pays(&copy) && copy.under(&source).0 < 0.7 {
            copies.push(copy);
        }
    }
    copies.sort_by(|a, b| b.quality().total_cmp(&a.quality()));

    let witnesses = witnesses(&copies);
    let own_fit = std::mem::take(&mut source.cells);
    source.cells = own_fit.clone();
    for (claim, own) in source.cells.iter_mut().zip(own_fit) {
        let testimony = |copy: &&Candidate| {
            let cell = picture.cell(copy.pose.transform_point2(picture.cell_centre(claim.cell as usize)))?;
            Some(copy.fit_at(cell as u32)? * ramp(copy.quality(), 0.15, 0.4))
        };
        claim.fit = witnesses.iter().filter_map(testimony).fold(0.0, f32::max).min(own.fit);
    }
    source.appraise(picture, credit(&source));

    let clear = witnesses.iter().copied().filter(|copy| copy.quality() > 0.5);
    let standing = match clear.map(|copy| copy.exposure).fold(source.exposure, f32::max) {
        0.85.. => Standing::Free,
        0.12.. => Standing::Exposed,
        _ if prototype.source == Source::Island => Standing::Exposed,
        _ => Standing::Enclosed,
    };
    let confirmed_area = prototype.shape.area * if source.is_closed() { 1.0 } else { source.agreement() };
    copies.extend(pays(&source).then(|| source.clone()));
    copies.iter_mut().chain([&mut source]).for_each(|copy| copy.standing = standing);
    (Trial { prototype, source, confirmed_area }, copies)
}

fn pays(candidate: &Candidate) -> bool {
    candidate.quality() * candidate.potential + candidate.cost > candidate.price()
}

fn credit(candidate: &Candidate) -> f32 {
    OUTLINE_CREDIT * ramp(candidate.closure, 0.62, 0.92) * ramp(candidate.solidity, 0.86, 0.96)
}

/// The best copies that are not one another.
fn witnesses(copies: &[Candidate]) -> Vec<&Candidate> {
    let mut witnesses: Vec<&Candidate> = Vec::new();
    for copy in copies {
        if witnesses.len() < WITNESSES && witnesses.iter().all(|other| copy.under(other).0 < 0.6) {
            witnesses.push(copy);
        }
    }
    witnesses
}
