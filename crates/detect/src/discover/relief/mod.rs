//! Stage 2: tells the outlines of objects from their print, and which side of each outline lies on top.

mod cues;
mod filter;
mod network;
mod segments;

use std::sync::OnceLock;

use glam::Vec2;

use super::ground::{Cover, Model, Separation};
use super::picture::{LAYERS, Picture, orientations};
use crate::grid::Grid;
use crate::numbers::ramp;
use crate::search::response::Orientations;
pub use cues::Cue;
pub use segments::{STRENGTHS, Segments, USUAL_STRENGTH};

/// An edge that the outline score takes for print still supports an outline this much, since the score misses some.
const PRINT_SUPPORT: f32 = 0.6;

/// What lies on what, as far as each neighbourhood shows.
pub struct Relief {
    pub cues: Grid<Cue>,
    pub segments: Segments,
    /// The area of a typical segment, in pixels.
    typical_area: f32,
    orientations: [OnceLock<Orientations>; LAYERS],
}

/// The cover that the cues give. Where they are unsure, the first one decides.
fn corrected(cover: &Grid<Cover>, cues: &Grid<Cue>) -> Grid<Cover> {
    let excess = cues.zip(cover, |cue, cover| match cover {
        Cover::Ground => cue.thing - 0.7,
        Cover::Doubtful => cue.thing - 0.5,
        Cover::Thing => cue.thing - 0.3,
    });
    let unsure = excess.map(|excess| excess.abs() < 0.15).opened(1);
    excess.zip(&unsure, |excess, is_unsure| match (is_unsure, excess > 0.0) {
        (true, _) => Cover::Doubtful,
        (false, true) => Cover::Thing,
        (false, false) => Cover::Ground,
    })
}

impl Picture {
    /// Scores the outlines, and lets that score correct the cover unless a mask gave it.
    pub fn with_relief(self) -> Self {
        let Self { layers, mut cover, mut salience, sharpness, model, lessons, .. } = self;
        let (colour, is_masked) = (&layers[0].colour, model.is_none());
        let model = model.unwrap_or_else(|| Model::fit(colour, &cover.map(|cover| cover == Cover::Ground).eroded(2)));
        let cues = cues::cues(colour, |at| model.at(at));
        if !is_masked {
            cover = corrected(&cover, &cues);
            salience = salience.zip(&cues, |salience, cue| cue.thing * salience.max(0.7));
        }
        let separation = Separation { cover: cover.clone(), salience, sharpness, model: Some(model) };
        let (segments, mut picture) =
            rayon::join(|| Segments::new(&cover, &cues), || Self::new(layers, separation).appraised());
        let typical_area = segments.typical_area(USUAL_STRENGTH);
        picture.relief = Some(Relief { segments, cues, typical_area, orientations: Default::default() });
        picture.lessons = lessons;
        picture
    }

    /// The response planes of the outlines alone.
    pub fn outline_orientations(&self, layer: usize) -> &Orientations {
        let Some(relief) = &self.relief else { return self.orientations(layer) };
        relief.orientations[layer].get_or_init(|| {
            let normals = relief.cues.map(|cue| cue.downhill * (cue.outline / (cue.downhill.length() + 0.02)));
            let stronger = |a: Vec2, b: Vec2| if a.length_squared() > b.length_squared() { a } else { b };
            let strongest = |[a, b, c, d]: [Vec2; 4]| stronger(stronger(a, b), stronger(c, d));
            orientations(&(0..layer).fold(normals, |normals, _| normals.halved_by(strongest)), 0.13)
        })
    }

    /// How clearly the outline of what lies behind `outward` shows at `at`, and not that of something on top of it.
    #[inline]
    pub fn own_outline(&self, at: Vec2, outward: Vec2) -> f32 {
        let (support, is_own) = self.outline_at(at, outward, self.cue_across(at, outward));
        support * is_own
    }

    /// How clearly an outline shows at `at`, and how likely it is to be that of what lies behind `outward`. `cue` is
    /// the one across that place.
    #[inline]
    pub fn outline_at(&self, at: Vec2, outward: Vec2, cue: Cue) -> (f32, f32) {
        let edge = self.edge_support(at, outward);
        if self.relief.is_none() {
            return (edge, 1.0);
        }
        let (outline, downhill) = (ramp(cue.outline, 0.08, 0.45), cue.downhill.dot(outward));
        let is_across = ramp(downhill - cue.downhill.perp_dot(outward).abs(), 0.0, 0.3);
        let support = (edge * (PRINT_SUPPORT + (1.0 - PRINT_SUPPORT) * outline)).max(outline * is_across);
        (support, ramp(downhill, -0.6, -0.1))
    }

    /// The cue between pixels.
    #[inline]
    pub fn cue_at(&self, at: Vec2) -> Cue {
        self.relief.as_ref().map_or(Cue::default(), |relief| relief.cues.sample(at))
    }

    /// The cue with the higher outline score, of those just inside and just outside a place on an outline.
    #[inline]
    pub fn cue_across(&self, at: Vec2, outward: Vec2) -> Cue {
        let Some(Relief { cues, .. }) = &self.relief else { return Cue::default() };
        let inner = cues.nearest(at - outward * 0.8).unwrap_or_default();
        let outer = cues.nearest(at + outward * 0.8).unwrap_or_default();
        // A branch here would make each read wait for the one before.
        std::hint::select_unpredictable(inner.outline > outer.outline, inner, outer)
    }

    /// The area of a typical segment, in pixels.
    pub fn typical_segment(&self) -> f32 {
        self.relief.as_ref().map_or(0.0, |relief| relief.typical_area).max(50.0)
    }

    /// The segment that holds a place.
    #[inline]
    pub fn segment_at(&self, at: Vec2) -> Option<u32> {
        self.relief.as_ref()?.segments.at(USUAL_STRENGTH, self.cover.index_of(at)?)
    }
}
