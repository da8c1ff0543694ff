//! Which kinds a scene shows, how many of each, and their artwork at any zoom.

use std::ops::RangeInclusive;
use std::sync::Arc;

use image::RgbaImage;
use rayon::prelude::*;

use crate::art::{self, Order};
use crate::builder::{Builder, Copies};
use crate::dice::Dice;
use crate::sprite::Sprite;
use crate::{Error, Family, Level, MAX_KINDS, MAX_OBJECTS};

/// The mean length of a user's cut-outs at zoom 1.
const CUTOUT_LENGTH_PX: f32 = 150.0;

pub(crate) struct Cast {
    pub family: Family,
    /// The label and the number of copies of each kind, by label. One-offs come last.
    pub roles: Vec<(usize, usize)>,
    cutouts: Option<Arc<[RgbaImage]>>,
    /// The number of labels before the first one-off's.
    regular_labels: usize,
    one_offs: usize,
    art_dice: Dice,
    one_off_dice: Dice,
}

impl Cast {
    pub fn choose(wanted: &Builder, level: Level, dice: &mut Dice) -> Result<Self, Error> {
        let (own_dice, one_off_dice) = (dice.fork(), dice.fork());
        let any_family = dice.pick(if wanted.photo { Family::PHOTO } else { Family::CONTEST });
        let family = match (&wanted.cutouts, wanted.pool) {
            (Some(_), _) => Family::Cutout,
            (None, Some(_)) => wanted.family.unwrap_or(Family::Mixed),
            (None, None) => wanted.family.unwrap_or(any_family),
        };
        let stock = wanted.cutouts.as_ref().map_or(MAX_KINDS, |cutouts| cutouts.len());
        let available = wanted.pool.map_or(Ok(stock), |pool| at_most(pool.kinds, stock))?;
        let (usual_kinds, usual_copies) = usual_numbers(family, level, wanted.photo);
        let usual_kinds = dice.count(if wanted.pool.is_some() { 3..=5 } else { usual_kinds }).min(available);
        let kinds = match (wanted.kinds, wanted.copies) {
            (Some(kinds), _) => at_most(kinds, available)?,
            (None, Some(Copies::InAll(objects))) => usual_kinds.min(objects.div_ceil(2)),
            (None, _) => usual_kinds,
        };
        let is_subset = wanted.pool.is_some() || wanted.cutouts.is_some();
        let regular_labels = if is_subset { available } else { kinds };
        let mut labels = dice.shuffled(0..regular_labels);
        labels.truncate(kinds);
        labels.sort_unstable();
        let mut roles = Vec::new();
        for (index, label) in labels.into_iter().enumerate() {
            let copies = match wanted.copies {
                Some(Copies::OfEachKind(copies)) => copies,
                Some(Copies::InAll(objects)) if objects < kinds => return Err(Error::TooFewObjects { objects, kinds }),
                Some(Copies::InAll(objects)) => objects / kinds + usize::from(index < objects % kinds),
                None => dice.count(usual_copies.clone()),
            };
            roles.push((label, copies));
        }
        let left_open = wanted.kinds.is_none() && wanted.copies.is_none() && !is_subset;
        let stray = wanted.photo && level == Level::Three && left_open && family != Family::Part && dice.chance(0.3);
        let one_offs = at_most(wanted.one_offs.unwrap_or(usize::from(stray)), MAX_KINDS)?;
        roles.extend((0..one_offs).map(|index| (regular_labels + index, 1)));
        let art_dice = wanted.pool.map_or(own_dice, |pool| Dice::new(pool.seed));
        let cast =
            Self { family, roles, cutouts: wanted.cutouts.clone(), regular_labels, one_offs, art_dice, one_off_dice };
        if cast.objects() > MAX_OBJECTS { Err(Error::TooManyObjects(cast.objects())) } else { Ok(cast) }
    }

    pub fn objects(&self) -> usize {
        self.roles.iter().fold(0, |sum, &(_, copies)| sum.saturating_add(copies))
    }

    /// A sprite for each role. `None` stands for one that is too small to see.
    pub fn sprites(&self, zoom: f32, shadow_softness: f32) -> Vec<Option<Sprite>> {
        let regular = &self.roles[..self.roles.len() - self.one_offs];
        let mut artworks = if let Some(cutouts) = &self.cutouts {
            let lengths = cutouts.iter().map(|cutout| cutout.width().max(cutout.height()) as f32);
            let zoom = zoom * CUTOUT_LENGTH_PX * cutouts.len() as f32 / lengths.sum::<f32>();
            regular.par_iter().map(|&(label, _)| art::adopt(&cutouts[label], zoom)).collect()
        } else {
            let all = art::draw(self.family, Order { kinds: self.regular_labels, zoom }, &mut self.art_dice.clone());
            let is_cast = |label: &usize| regular.iter().any(|role| role.0 == *label);
            (0..).zip(all).filter(|(label, _)| is_cast(label)).map(|(_, artwork)| artwork).collect::<Vec<_>>()
        };
        // One-offs come from a family that the other kinds cannot resemble.
        let strays = if matches!(self.family, Family::Thin | Family::Mixed) { Family::Capsule } else { Family::Thin };
        artworks.extend(art::draw(strays, Order { kinds: self.one_offs, zoom }, &mut self.one_off_dice.clone()));
        artworks.par_iter().map(|artwork| Sprite::new(artwork, shadow_softness)).collect()
    }
}

fn at_most(wanted: usize, available: usize) -> Result<usize, Error> {
    if wanted > available { Err(Error::TooManyKinds { wanted, available }) } else { Ok(wanted) }
}

/// The usual numbers of kinds, and of copies of each.
fn usual_numbers(family: Family, level: Level, photo: bool) -> (RangeInclusive<usize>, RangeInclusive<usize>) {
    use Family::*;
    match (level, family) {
        (Level::Three, Page | Poster) => (3..=3, 2..=3),
        (_, Page | Poster) => (2..=2, 2..=3),
        (Level::One, _) => (2..=2, 3..=7),
        (Level::Two, _) => (2..=2, 2..=5),
        (Level::Three, Thin) => (3..=4, 2..=4),
        (Level::Three, Part) => (2..=3, 2..=3),
        (Level::Three, Mixed) => (4..=6, 2..=5),
        (Level::Three, Tablet | Capsule) if photo => (1..=2, 12..=45),
        (Level::Three, Token | Coin) if photo => (1..=4, 3..=9),
        (Level::Three, Letter) => (4..=8, 2..=4),
        (Level::Three, _) => (3..=5, 2..=5),
    }
}
