//! Seeded synthetic scenes with exact truth.
//!
//! The artwork is drawn from the seed as well, so a new seed gives objects that no detector has seen.
//!
//! ```
//! use alcon_scenes::{Family, Ground, Level, Scene};
//!
//! let scene = Scene::builder(7).level(Level::Three).family(Family::Coin).ground(Ground::Wood).kinds(3).copies(4).render()?;
//! assert_eq!(scene.image.dimensions(), (1024, 683));
//! assert_eq!(scene.objects.len(), 12);
//! assert!(scene.objects.iter().all(|object| object.visible >= 0.5));
//! # Ok::<(), alcon_scenes::Error>(())
//! ```

mod art;
mod builder;
mod camera;
mod cast;
mod choices;
mod color;
mod compose;
mod dice;
mod error;
mod geometry;
mod ground;
mod layout;
mod light;
mod render;
mod sprite;
mod truth;
mod wear;

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use alcon_boxes::Object;
use image::{GrayImage, Luma, RgbImage, RgbaImage};

pub use builder::Builder;
pub use choices::{Family, Ground, Layout, Level};
pub use error::Error;

/// The number of different kinds that every family has.
pub const MAX_KINDS: usize = 20;
/// The most objects in one scene.
pub const MAX_OBJECTS: usize = 20_000;
/// The most pixels in one scene. Rendering takes 17 bytes for each.
pub const MAX_PIXELS: u32 = 64_000_000;
/// The widths and heights that a scene may have.
pub const SIDES_PX: RangeInclusive<u32> = 32..=30_000;

/// A picture, and the truth about it.
#[derive(Debug, Clone)]
pub struct Scene {
    /// The picture.
    pub image: RgbImage,
    /// Every object, from the bottom of the heap to the top. Its `angle` and `scale` are relative to its kind's
    /// [`artwork`](Self::artwork), and its `center` is where the middle of that picture lies. A torn-off part does not
    /// count as hidden.
    pub objects: Vec<Object>,
    /// Each label's clean, upright picture, with its outline as alpha.
    pub artwork: BTreeMap<u32, RgbaImage>,
    /// What the objects are.
    pub family: Family,
    /// What they lie on.
    pub ground: Ground,
    /// How they lie.
    pub layout: Layout,
    /// One more than the index of the object that shows at each pixel; 0 is ground.
    owners: Vec<u16>,
}

impl Scene {
    /// Starts to describe a scene.
    pub fn builder(seed: u64) -> Builder {
        Builder { seed, ..Builder::default() }
    }

    /// The index of the object that shows at a pixel, if there is one.
    pub fn owner(&self, x: u32, y: u32) -> Option<usize> {
        self.image.get_pixel_checked(x, y)?;
        usize::from(self.owners[(y * self.image.width() + x) as usize]).checked_sub(1)
    }

    /// The mask of level 1: objects are black and the ground is white.
    pub fn mask(&self) -> GrayImage {
        let (width, height) = self.image.dimensions();
        GrayImage::from_fn(width, height, |x, y| Luma([if self.owner(x, y).is_some() { 0 } else { 255 }]))
    }
}
