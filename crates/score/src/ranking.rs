//! From the matches of each image to the curves of each class.

use rayon::prelude::*;

use crate::hits::Hits;
use crate::job::{Fate, Job, Pair};
use crate::matching::{Detection, Matcher};
use crate::numbers::falling;
use crate::rule::{Lanes, Rule};
use crate::{Curve, ImageScore};

/// Images are matched in this many batches, each of which keeps a list for every class.
const BATCHES: usize = 16;

/// One class over all images.
pub struct RankedClass {
    /// By lane.
    pub lanes: Vec<Hits>,
    /// The place of each hit within its image and class, with its lanes.
    pub places: Vec<(u32, Lanes)>,
    /// That of lane 0.
    pub curve: Curve,
}

pub struct Ranking<T> {
    /// What was made of each class.
    pub classes: Vec<T>,
    /// Empty unless asked for.
    pub images: Vec<ImageScore>,
    /// How many detections the cap has cut.
    pub cut: usize,
}

struct Batch {
    by_class: Vec<Vec<Detection>>,
    images: Vec<ImageScore>,
    cut: usize,
}

/// Matches all images and ranks each class. Ties keep the order of the images, and then of the file.
pub fn rank<T: Send>(
    job: &Job,
    rule: &Rule,
    with_images: bool,
    sum_up: impl Fn(RankedClass) -> T + Sync,
) -> Ranking<T> {
    let class_count = job.classes.names().len();
    let match_batch = |pairs: &[_]| {
        let (mut matcher, mut by_class, mut images) =
            (Matcher::new(job, rule), vec![Vec::new(); class_count], Vec::new());
        for pair @ Pair { truths, results, .. } in pairs {
            let mut fates = vec![Fate::IGNORED; if with_images { results.len() } else { 0 }];
            matcher.match_image(pair, |index, detection, fate| {
                by_class[detection.class as usize].push(detection);
                if with_images {
                    fates[index] = fate;
                }
            });
            images
                .extend(with_images.then(|| job.describe(pair, &fates, |index| rule.ignored(&truths[index]) & 1 == 0)));
        }
        Batch { by_class, images, cut: matcher.cut }
    };
    let batches: Vec<Batch> =
        job.images.par_chunks(job.images.len().div_ceil(BATCHES).max(1)).map(match_batch).collect();

    let mut truths = vec![Vec::new(); class_count];
    for truth in job.images.iter().flat_map(|pair| pair.truths) {
        truths[job.class_of_truth(truth) as usize].push(rule.ignored(truth));
    }
    let of_class = |(class, truths): (usize, &Vec<Lanes>)| {
        let detections = batches.iter().flat_map(|batch| &batch.by_class[class]);
        let mut ranked: Vec<_> = detections.map(|detection| (falling(detection.confidence), detection)).collect();
        ranked.par_sort_by_key(|&(key, _)| key);
        sum_up(walk(ranked.into_iter().map(|(_, detection)| detection), truths, rule.lanes()))
    };
    Ranking {
        classes: truths.par_iter().enumerate().with_max_len(1).map(of_class).collect(),
        cut: batches.iter().map(|batch| batch.cut).sum(),
        images: batches.into_iter().flat_map(|batch| batch.images).collect(),
    }
}

/// Goes down the ranks, in all lanes at once. `truths` has the lanes in which each truth is ignored.
fn walk<'a>(ranked: impl ExactSizeIterator<Item = &'a Detection>, truths: &[Lanes], lane_count: usize) -> RankedClass {
    let wanted = |lane: usize| truths.iter().filter(|&&ignored| ignored >> lane & 1 == 0).count();
    let mut lanes: Vec<Hits> = (0..lane_count).map(|lane| Hits { truths: wanted(lane), ranks: Vec::new() }).collect();
    let (mut confidences, mut places) = (Vec::with_capacity(ranked.len()), Vec::new());
    let mut counted = Counter::new(lane_count);
    for detection in ranked {
        counted.add(!detection.dropped);
        if detection.dropped & 1 == 0 {
            confidences.push(detection.confidence);
        }
        let mut hits = detection.hits;
        places.extend((hits != 0).then_some((detection.place, hits)));
        while hits != 0 {
            let lane = hits.trailing_zeros() as usize;
            lanes[lane].ranks.push(counted.counts[lane / 8][lane % 8]);
            hits &= hits - 1;
        }
    }
    RankedClass { curve: Curve { confidences, hits: lanes[0].clone() }, lanes, places }
}

/// A count for each lane, raised eight lanes at a time.
struct Counter {
    counts: Vec<[u32; 8]>,
}

impl Counter {
    /// The bits of each byte, as numbers.
    const SPREAD: &[[u32; 8]; 256] = &{
        let (mut table, mut at) = ([[0; 8]; 256], 0);
        while at < 256 * 8 {
            table[at / 8][at % 8] = (at as u32 / 8) >> (at % 8) & 1;
            at += 1;
        }
        table
    };

    fn new(lanes: usize) -> Self {
        Self { counts: vec![[0; 8]; lanes.div_ceil(8)] }
    }

    #[inline]
    fn add(&mut self, lanes: Lanes) {
        for (counts, byte) in self.counts.iter_mut().zip(lanes.to_le_bytes()) {
            *counts = std::array::from_fn(|bit| counts[bit] + Self::SPREAD[usize::from(byte)][bit]);
        }
    }
}
