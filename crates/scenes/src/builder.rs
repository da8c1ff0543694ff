//! What a caller may ask of a scene.

use std::sync::Arc;

use image::RgbaImage;

use crate::{Error, Family, Ground, Layout, Level, Scene};

/// Describes a scene. Whatever is left open is drawn from the seed, to suit the level and the family.
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct Builder {
    pub(crate) seed: u64,
    pub(crate) level: Option<Level>,
    pub(crate) photo: bool,
    pub(crate) family: Option<Family>,
    pub(crate) cutouts: Option<Arc<[RgbaImage]>>,
    pub(crate) pool: Option<Pool>,
    pub(crate) ground: Option<Ground>,
    pub(crate) layout: Option<Layout>,
    pub(crate) size: Option<(u32, u32)>,
    pub(crate) kinds: Option<usize>,
    pub(crate) copies: Option<Copies>,
    pub(crate) one_offs: Option<usize>,
    pub(crate) object_size_px: Option<u32>,
    pub(crate) upright: bool,
    pub(crate) cut_by_border: Option<bool>,
    pub(crate) damage: Option<f32>,
    pub(crate) perspective: Option<f32>,
    pub(crate) shadow: Option<f32>,
    pub(crate) blur_sigma_px: Option<f32>,
    pub(crate) noise_sigma_grey: Option<f32>,
    pub(crate) jpeg_quality: Option<u8>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Pool {
    pub seed: u64,
    pub kinds: usize,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Copies {
    OfEachKind(usize),
    InAll(usize),
}

impl Builder {
    /// Replaces the seed, for another scene of the same description.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The contest level to follow; 3 by default.
    pub fn level(self, level: Level) -> Self {
        Self { level: Some(level), ..self }
    }

    /// Imitates a phone's photograph: relief and highlights that do not turn with the object, glare, tarnish,
    /// thickness, perspective and hard shadows, on any ground. At level 3 the objects may also touch in clusters or
    /// rows, be cut by the border, be of one kind only, or include one-offs.
    pub fn photo(self, photo: bool) -> Self {
        Self { photo, ..self }
    }

    /// What the objects are.
    pub fn family(self, family: Family) -> Self {
        Self { family: Some(family), ..self }
    }

    /// Uses these pictures, with alpha as their outline, in place of a family. A label is an index into them. They keep
    /// their sizes relative to one another.
    pub fn cutouts(self, cutouts: impl Into<Arc<[RgbaImage]>>) -> Self {
        Self { cutouts: Some(cutouts.into()), ..self }
    }

    /// Draws the kinds from a pool of `kinds` that depends only on `seed` and the family, which is
    /// [`Family::Mixed`] by default. Labels are the pool's. The scale varies by ±20% from scene to scene.
    pub fn pool(self, seed: u64, kinds: usize) -> Self {
        Self { pool: Some(Pool { seed, kinds }), ..self }
    }

    /// What the objects lie on.
    pub fn ground(self, ground: Ground) -> Self {
        Self { ground: Some(ground), ..self }
    }

    /// How the objects lie.
    pub fn layout(self, layout: Layout) -> Self {
        Self { layout: Some(layout), ..self }
    }

    /// The picture's size; 1024 by 683 by default.
    pub fn size(self, width: u32, height: u32) -> Self {
        Self { size: Some((width, height)), ..self }
    }

    /// The number of kinds, without one-offs. 0 gives the bare ground.
    pub fn kinds(self, kinds: usize) -> Self {
        Self { kinds: Some(kinds), ..self }
    }

    /// The number of copies of each kind.
    pub fn copies(self, copies: usize) -> Self {
        Self { copies: Some(Copies::OfEachKind(copies)), ..self }
    }

    /// The number of copies of all kinds together, shared out evenly. This replaces [`Self::copies`].
    pub fn total(self, objects: usize) -> Self {
        Self { copies: Some(Copies::InAll(objects)), ..self }
    }

    /// The number of further objects that occur once, each with a label of its own.
    pub fn one_offs(self, one_offs: usize) -> Self {
        Self { one_offs: Some(one_offs), ..self }
    }

    /// The mean length of the kinds. By default objects grow with the picture and shrink until they fit.
    pub fn object_size_px(self, length: u32) -> Self {
        Self { object_size_px: Some(length), ..self }
    }

    /// Leaves every copy unturned.
    pub fn upright(self) -> Self {
        Self { upright: true, ..self }
    }

    /// Whether up to a third of a copy may lie outside the picture. A tray, a table's edge and rows keep all inside.
    pub fn cut_by_border(self, cut: bool) -> Self {
        Self { cut_by_border: Some(cut), ..self }
    }

    /// The share of copies, from 0 to 1, that are stained, faded, scribbled on or torn.
    pub fn damage(self, share: f32) -> Self {
        Self { damage: Some(share), ..self }
    }

    /// How many times larger a copy looks at the near side of the picture than at the far side, from 1 to 2.
    pub fn perspective(self, ratio: f32) -> Self {
        Self { perspective: Some(ratio.clamp(1.0, 2.0)), ..self }
    }

    /// The share of the light that an object's shadow takes away, from 0 to 1.
    pub fn shadow(self, share: f32) -> Self {
        Self { shadow: Some(share.clamp(0.0, 1.0)), ..self }
    }

    /// The lens's blur, from 0 to 20.
    pub fn blur_sigma_px(self, sigma: f32) -> Self {
        Self { blur_sigma_px: Some(sigma.clamp(0.0, 20.0)), ..self }
    }

    /// The sensor's noise, in grey levels of 255.
    pub fn noise_sigma_grey(self, sigma: f32) -> Self {
        Self { noise_sigma_grey: Some(sigma), ..self }
    }

    /// Passes the picture through JPEG at this quality, from 1 to 100.
    pub fn jpeg_quality(self, quality: u8) -> Self {
        Self { jpeg_quality: Some(quality), ..self }
    }

    /// Draws the scene. The same description gives the same scene on any number of threads.
    pub fn render(&self) -> Result<Scene, Error> {
        crate::render::render(self)
    }
}
