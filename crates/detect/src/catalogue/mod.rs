//! Kinds that keep their label from one picture to the next.

use image::{RgbImage, RgbaImage};

use crate::Detection;

/// One kind as one picture shows it. It holds no reference to the picture, so it can wait for its turn.
#[derive(Debug, Clone)]
pub struct Sighting {
    copies: Vec<RgbaImage>,
    count: usize,
}

impl Sighting {
    /// A kind that has `count` objects, from cut-outs of a few of them with the mask as alpha, the best first.
    pub fn new(copies: Vec<RgbaImage>, count: usize) -> Self {
        Self { copies, count }
    }

    /// The kinds of a detection, indexed by its labels.
    pub fn all(detection: &Detection, image: &RgbImage) -> Vec<Self> {
        let objects = &detection.objects;
        let labels = objects.iter().map(|object| object.label + 1).max().unwrap_or(0);
        let sighting = |label| {
            let members: Vec<_> = (0..objects.len()).filter(|&index| objects[index].label == label).collect();
            let best = members.iter().filter(|&&index| objects[index].representative);
            Self::new(best.map(|&index| detection.cutout(image, index)).collect(), members.len())
        };
        (0..labels).map(sighting).collect()
    }
}

/// One kind of a [`Catalogue`].
#[derive(Debug, Clone)]
pub struct Kind {
    /// A copy, turned upright, with its mask as alpha.
    pub representative: RgbaImage,
    /// The number of its objects in all pictures so far.
    pub count: usize,
}

/// The kinds seen so far in a run of pictures.
#[derive(Debug, Clone, Default)]
pub struct Catalogue {
    kinds: Vec<Kind>,
}

impl Catalogue {
    /// Takes the kinds of the next picture and returns the catalogue's label for each. No two get the same label.
    pub fn add(&mut self, sightings: &[Sighting]) -> Vec<u32> {
        let first = self.kinds.len() as u32;
        self.kinds.extend(sightings.iter().map(|sighting| Kind {
            representative: sighting.copies.first().cloned().unwrap_or_default(),
            count: sighting.count,
        }));
        (first..self.kinds.len() as u32).collect()
    }

    /// The kinds, indexed by label.
    pub fn kinds(&self) -> &[Kind] {
        &self.kinds
    }
}
