//! Kinds that keep their label from one picture to the next.
//!
//! Each kind keeps a few [`portrait`]s. The kinds of the next picture are compared with those, never with the earlier
//! pictures, so the cost grows with pictures times kinds.

mod align;
mod bare;
mod compare;
mod outline;
mod polar;
mod portrait;

use glam::Vec3;
use image::{RgbImage, RgbaImage};
use rayon::prelude::*;

use self::bare::{bare, ground_colour};
use self::compare::{distance, variation};
use self::outline::upright;
use self::portrait::Portrait;
use crate::{Detection, Object};

/// A sighting shows this many copies, since one may be dirty or catch the light.
const COPIES: usize = 3;
/// Two copies of one picture that differ more than this do not vouch for each other.
const MOST_VARIATION: f32 = 0.5;
/// A copy that is this much less visible than the best is no use as a portrait.
const HIDDEN_SHARE: f64 = 0.1;
/// A kind adds the best copy of each later sighting to its portraits, up to this many.
const MOST_PORTRAITS: usize = 6;
/// Two kinds of one picture are merged only below this distance, and this logarithm of the ratio of their sizes.
const SHARED: (f32, f32) = (0.9, 0.25);
/// If both have several copies, their difference recurs in one light, and they must be this near to each other too.
const SHARED_BY_SEVERAL: f32 = 0.7;
/// Size only settles which of several likely kinds is meant, since the camera's distance is a guess.
const SIZE_WEIGHT: f32 = 0.8;
const MOST_SIZE_GAP: f32 = 0.3;
/// A common kind is the likelier one, which also keeps a stray duplicate of it from growing.
const COUNT_WEIGHT: f32 = 0.15;

/// One kind as one picture shows it. It holds no reference to the picture, so it can wait for its turn.
#[derive(Debug, Clone)]
pub struct Sighting {
    representative: RgbaImage,
    portraits: Vec<Portrait>,
    count: usize,
}

impl Sighting {
    /// A kind that has `count` objects, from cut-outs of a few of them with the mask as alpha, the best first.
    pub fn new(copies: Vec<RgbaImage>, count: usize) -> Self {
        let mut portraits: Vec<_> = copies.iter().filter_map(Portrait::new).take(COPIES).collect();
        for (a, b) in (0..portraits.len()).flat_map(|b| (0..b).map(move |a| (a, b))) {
            let gap = variation(&portraits[a], &portraits[b]);
            for own in [a, b].into_iter().filter(|_| gap.length() < MOST_VARIATION) {
                portraits[own].variation = Some(portraits[own].variation.map_or(gap, |least| least.min(gap)));
            }
        }
        // A copy that is like no other may be damaged or mislabelled, and would attract strangers to its kind.
        let mut is_first = true;
        portraits.retain(|portrait| std::mem::take(&mut is_first) || portrait.variation.is_some());
        Self { representative: copies.into_iter().next().unwrap_or_default(), portraits, count }
    }

    fn add_bare_portrait(&mut self, ground: Vec3) {
        let variation = self.portraits.first().and_then(|first| first.variation);
        let portrait = bare(&self.representative, ground).as_ref().and_then(Portrait::new);
        self.portraits.extend(portrait.map(|portrait| Portrait { variation, is_bare: true, ..portrait }));
    }

    fn log_size(&self) -> f32 {
        self.portraits.first().map_or(0.0, Portrait::log_size)
    }

    /// Whether two kinds of one picture may be one that the detector has split.
    fn may_be_one_with(&self, other: &Self) -> bool {
        (self.log_size() - other.log_size()).abs() < SHARED.1
            && (self.count.min(other.count) < 2 || distance(&self.portraits, &other.portraits) < SHARED_BY_SEVERAL)
    }

    /// The kinds of a detection, indexed by its labels.
    pub fn all(detection: &Detection, image: &RgbImage) -> Vec<Self> {
        let objects = &detection.objects;
        let mut kinds = vec![Vec::new(); objects.iter().map(|object| object.label as usize + 1).max().unwrap_or(0)];
        objects.iter().enumerate().for_each(|(index, object)| kinds[object.label as usize].push((index, object)));
        let merit = |object: &Object| f64::from(object.representative) + object.visible + object.confidence;
        let sighting = |mut members: Vec<(usize, &Object)>| {
            members.sort_by(|a, b| merit(b.1).total_cmp(&merit(a.1)));
            let whole = members.iter().filter(|member| member.1.visible >= members[0].1.visible - HIDDEN_SHARE);
            let copies = whole.take(COPIES).map(|member| detection.cutout(image, member.0)).collect();
            let mut sighting = Self::new(copies, members.len());
            if let Some((_, best)) = members.first() {
                sighting.add_bare_portrait(ground_colour(image, best.bounds));
            }
            sighting
        };
        kinds.into_par_iter().map(sighting).collect()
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

/// What the catalogue recognises a kind by.
#[derive(Debug, Clone)]
struct Entry {
    portraits: Vec<Portrait>,
    /// As if seen from the distance of the first picture.
    log_size: f32,
}

/// The kinds seen so far in a run of pictures.
///
/// ```
/// use alcon_detect::{Catalogue, Options, Sighting, detect};
/// use alcon_scenes::{Level, Scene};
///
/// let mut catalogue = Catalogue::default();
/// for seed in 0..2 {
///     let picture = Scene::builder(seed).level(Level::Two).pool(1, 2).copies(3).render()?.image;
///     let detection = detect(&picture, &Options::default())?;
///     let labels = catalogue.add(&Sighting::all(&detection, &picture));
///     let first_label = labels[detection.objects[0].label as usize];
///     assert!(first_label < 2);
/// }
/// assert_eq!(catalogue.kinds().iter().map(|kind| kind.count).collect::<Vec<_>>(), [6, 6]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct Catalogue {
    kinds: Vec<Kind>,
    /// One for each kind.
    entries: Vec<Entry>,
}

impl Catalogue {
    /// Takes the kinds of the next picture and returns the catalogue's label for each.
    ///
    /// Two of them get the same label only if they look alike and are about equally large, as when a shadow has split
    /// one kind in two.
    pub fn add(&mut self, sightings: &[Sighting]) -> Vec<u32> {
        let known = self.entries.len();
        let mut matches: Vec<_> = sightings.par_iter().map(|sighting| self.matches(sighting, 0)).collect();
        let log_zoom = self.log_zoom(sightings, &matches);
        // The surest choose first. Among the new ones the most numerous do, since their portraits are the best.
        let mut order: Vec<usize> = (0..sightings.len()).collect();
        let nearest = |index: usize| matches[index].iter().map(|found| found.1).fold(f32::INFINITY, f32::min);
        order.sort_by(|&a, &b| nearest(a).total_cmp(&nearest(b)).then(sightings[b].count.cmp(&sightings[a].count)));

        let mut labels = vec![None; sightings.len()];
        for index in order {
            let (sighting, matches) = (&sightings[index], &mut matches[index]);
            let log_size = sighting.log_size() - log_zoom;
            matches.extend(self.matches(sighting, known));
            let may_share = |&&(label, distance): &&(usize, f32)| {
                let mut holders = sightings.iter().zip(&labels).filter(|holder| *holder.1 == Some(label));
                holders.all(|(other, _)| distance < SHARED.0 && other.may_be_one_with(sighting))
            };
            let cost = |&(label, distance): &(usize, f32)| {
                let size_gap = (log_size - self.entries[label].log_size).abs().min(MOST_SIZE_GAP);
                distance + SIZE_WEIGHT * size_gap - COUNT_WEIGHT * (self.kinds[label].count.max(1) as f32).ln()
            };
            let best = matches.iter().filter(may_share).min_by(|a, b| cost(a).total_cmp(&cost(b)));
            labels[index] = Some(self.record(best.map(|best| best.0), sighting, log_size));
        }
        labels.into_iter().flatten().map(|label| label as u32).collect()
    }

    /// The labels from `first` on that the sighting may show, each with its distance.
    fn matches(&self, sighting: &Sighting, first: usize) -> Vec<(usize, f32)> {
        let entries = self.entries.par_iter().enumerate().skip(first);
        let distances = entries.map(|(label, entry)| (label, distance(&sighting.portraits, &entry.portraits)));
        distances.filter(|&(_, distance)| distance <= 1.0).collect()
    }

    /// How much larger this picture shows the known kinds. With little evidence it stays near none.
    fn log_zoom(&self, sightings: &[Sighting], matches: &[Vec<(usize, f32)>]) -> f32 {
        let pairs = sightings.iter().zip(matches).flat_map(|(sighting, matches)| {
            matches.iter().map(|&(label, _)| sighting.log_size() - self.entries[label].log_size)
        });
        pairs.clone().sum::<f32>() / (pairs.count() as f32 + 0.2)
    }

    /// Counts the sighting under `label`, or else as a new kind.
    fn record(&mut self, label: Option<usize>, sighting: &Sighting, log_size: f32) -> usize {
        let Some(label) = label else {
            self.kinds.push(Kind { representative: upright(&sighting.representative), count: sighting.count });
            self.entries.push(Entry { portraits: sighting.portraits.clone(), log_size });
            return self.kinds.len() - 1;
        };
        let portraits = &mut self.entries[label].portraits;
        portraits.extend(sighting.portraits.iter().take(usize::from(portraits.len() < MOST_PORTRAITS)).cloned());
        self.kinds[label].count += sighting.count;
        label
    }

    /// The kinds, indexed by label.
    pub fn kinds(&self) -> &[Kind] {
        &self.kinds
    }
}
