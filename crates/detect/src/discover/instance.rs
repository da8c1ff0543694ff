//! An object of the final explanation, and the part of it that shows.

use glam::{Affine2, USizeVec2, Vec2};

use super::ground::Cover;
use super::mask::{Mask, Region, Run};
use super::picture::Picture;
use super::shape::Shape;
use crate::grid::{Grid, point};

/// A prototype that fits an object, chosen or not.
#[derive(Debug, Clone, Copy)]
pub struct Alias {
    pub prototype: usize,
    pub pose: Affine2,
    /// The share of the visible part that it fits.
    pub fit: f32,
}

/// A larger candidate that fits over an object, but was not chosen.
#[derive(Debug, Clone)]
pub struct Whole {
    pub chance: f32,
    /// Its pixels, and those beyond the object that it fits.
    pub inside: Region,
    pub rest: Region,
}

/// What the search had to say for an object. One that was found by its outline alone has only `wholeness`.
#[derive(Debug, Clone, Copy, Default)]
pub struct Support {
    /// How likely its shape is to be that of one whole object.
    pub wholeness: f32,
    /// How likely that shape is to lie on one.
    pub chance: f32,
    /// What it alone explains, and what it would with nothing else there, as shares of its potential.
    pub margin: f32,
    pub quality: f32,
    /// How well it agrees with its prototype, and whether that was cut from it.
    pub agreement: f32,
    pub is_source: bool,
    /// The number of chosen copies of its prototype.
    pub copies: usize,
    /// How likely it is that a part was wrongly denied to it, and that it is itself a part of another.
    pub lacks_part: f32,
    pub is_part: f32,
}

#[derive(Debug, Clone)]
pub struct Instance {
    /// The whole outline, hidden parts included.
    pub shape: Shape,
    /// The pixel of the picture at which `visible` starts.
    pub corner: USizeVec2,
    pub visible: Mask,
    /// The share of the area that shows.
    pub visible_share: f32,
    /// How sure it is that an object lies here, from 0 to 1.
    pub evidence: f32,
    pub support: Support,
    /// The prototypes that fit here, in rising order.
    pub aliases: Vec<Alias>,
    pub wholes: Vec<Whole>,
    /// What shows of it beyond `shape`.
    adopted: Region,
}

pub const NOBODY: u32 = u32::MAX;

/// For each pixel, the index of the object that shows there, or [`NOBODY`].
pub fn owners(picture: &Picture, instances: &[Instance]) -> Grid<u32> {
    let mut owners = picture.cover.same_size(NOBODY);
    (0..).zip(instances).for_each(|(index, instance)| instance.region().paint(&mut owners, index));
    owners
}

impl Instance {
    /// What shows of `shape` beneath the shapes `above`, if anything does.
    pub fn new<'a>(picture: &Picture, shape: Shape, above: impl IntoIterator<Item = &'a Shape>) -> Option<Self> {
        let (low, high) = shape.bounds();
        let last = point(picture.cover.width - 1, picture.cover.height - 1);
        let [corner, end] = [low - 1.0, high + 2.0].map(|at| at.clamp(Vec2::ZERO, last).as_usizevec2());
        let (origin, size) = (corner.as_vec2(), (end.x - corner.x + 1, end.y - corner.y + 1));
        let mut visible = shape.mask(origin, &Grid::filled(size.0, size.1, false));
        let whole = visible.area();
        // An outline is known only to about a pixel, and a corner that peeps out widens the box.
        for other in above.into_iter().filter_map(|other| other.grown(-1.0)) {
            other.pixels(origin, 1.0, size).paint(&mut visible, false);
        }
        // Where the ground shows, a piece is torn off; unless the ground has leaked into a pale object.
        let torn = Grid::from_fn(size.0, size.1, |x, y| {
            visible[(x, y)] && picture.cover[(x + corner.x, y + corner.y)] == Cover::Ground
        });
        if 4 * torn.area() < whole {
            visible = visible.zip(&torn, |visible, torn| visible & !torn);
        }
        let visible_share = (visible.area() as f32 / shape.area).min(1.0);
        (visible_share > 0.1).then_some(Self {
            shape,
            corner,
            visible,
            visible_share,
            evidence: 1.0,
            support: Support::default(),
            aliases: Vec::new(),
            wholes: Vec::new(),
            adopted: Region::default(),
        })
    }

    /// The prototype that fits both objects best, as it lies on this one and on the other.
    pub fn common_alias(&self, other: &Self) -> Option<(Alias, Alias)> {
        let twin = |own: &Alias| {
            other.aliases.iter().find(|alias| alias.prototype == own.prototype).map(|&alias| (*own, alias))
        };
        self.aliases.iter().filter_map(twin).max_by(|a, b| (a.0.fit * a.1.fit).total_cmp(&(b.0.fit * b.1.fit)))
    }

    /// The centroid of its outline, and of the parts that it was given.
    pub fn centre(&self) -> Vec2 {
        let origin = self.corner.as_vec2();
        let given = self
            .adopted
            .pixels()
            .map(|(x, y)| point(x, y))
            .filter(|&at| self.visible.nearest(at - origin) != Some(true));
        let sum = given.fold(self.shape.centre.extend(1.0) * self.shape.area, |sum, at| sum + at.extend(1.0));
        sum.truncate() / sum.z
    }

    /// The pixels of the picture that show it.
    pub fn region(&self) -> Region {
        let USizeVec2 { x, y } = self.corner;
        let own = self.visible.all(true).runs.into_iter().map(|run| Run {
            y: run.y + y,
            start: run.start + x,
            end: run.end + x,
        });
        Region { runs: own.collect() }.joined(&self.adopted)
    }

    pub fn adopt(&mut self, region: &Region) {
        self.adopted = std::mem::take(&mut self.adopted).joined(region);
    }
}
