//! Greedy matching of ranked detections to truths, for every metric that ranks.
//!
//! The metrics differ only in their [`Rule`]. COCO matches 40 times, at ten thresholds in four size bands.
//! Each of those is a *lane*, one bit of a `u64`, so that all are matched in one pass.

use alcon_boxes::Annotation;

use crate::Verdict;
use crate::job::{Fate, Job, Pair};
use crate::overlap::{Measure, Neighbours, Shape};

/// A set of lanes. Lane `band * thresholds + threshold` is the bit of that number.
pub type Lanes = u64;

/// The least and the greatest area, both included.
pub type Band = (f64, f64);
pub const ALL_SIZES: Band = (f64::NEG_INFINITY, f64::INFINITY);

/// Which truth a detection takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Choice {
    /// The one that it overlaps most, used or not, with no second choice. Difficult and crowd truths are ignored.
    Voc,
    /// The best unused one, and the last on a tie. Crowds are ignored, never used up, and taken only as a last resort.
    Coco,
    /// The best unused one that it overlaps by strictly more than the threshold.
    Signate,
}

pub struct Rule<'a> {
    pub choice: Choice,
    /// Rising.
    pub thresholds: &'a [f64],
    pub bands: &'a [Band],
    /// The most detections that count in an image and class.
    pub cap: usize,
}

impl<'a> Rule<'a> {
    /// The job's own threshold and cap, for objects of any size.
    pub fn at_one_iou(job: &'a Job, choice: Choice) -> Self {
        let cap = job.options.max_detections.unwrap_or(usize::MAX);
        Self { choice, thresholds: job.iou.as_slice(), bands: &[ALL_SIZES], cap }
    }

    pub fn lanes(&self) -> usize {
        self.thresholds.len() * self.bands.len()
    }

    /// The lanes of the bands that do not hold this area.
    fn outside(&self, area: f64) -> Lanes {
        let count = self.thresholds.len();
        let bands = self.bands.iter().enumerate();
        bands.fold(0, |lanes, (band, &(least, most))| {
            lanes | (Lanes::from(area < least || area > most) * ((1 << count) - 1)) << (band * count)
        })
    }

    /// The lanes in which a truth need not be found.
    pub fn ignored(&self, truth: &Annotation) -> Lanes {
        let is_marked = match self.choice {
            Choice::Voc => truth.difficult || truth.crowd,
            Choice::Coco => truth.crowd,
            Choice::Signate => false,
        };
        if is_marked { Lanes::MAX } else { self.outside(truth.area.unwrap_or_else(|| truth.rect.area())) }
    }

    /// The lanes whose threshold an overlap meets.
    fn reached(&self, iou: f64) -> Lanes {
        let met = self.thresholds.iter().filter(|&&threshold| self.meets(iou, threshold)).count();
        (0..self.bands.len()).fold(0, |lanes, band| lanes | ((1 << met) - 1) << (band * self.thresholds.len()))
    }

    fn meets(&self, iou: f64, threshold: f64) -> bool {
        if self.choice == Choice::Signate { iou > threshold } else { iou >= threshold }
    }

    fn shape(&self, annotation: &Annotation) -> Shape {
        Shape::new(annotation.rect, if self.choice == Choice::Voc { Measure::PlusOne } else { Measure::Plain })
    }
}

/// A detection after matching.
#[derive(Debug, Clone, Copy)]
pub struct Detection {
    pub confidence: f64,
    pub hits: Lanes,
    /// The lanes in which it is neither true nor false.
    pub dropped: Lanes,
    pub class: u32,
    /// Among the detections of its image and class, counted from 0.
    pub place: u32,
}

/// A key that sorts confidences from the highest down.
#[inline]
pub fn falling(confidence: f64) -> u64 {
    // Adding 0 makes -0 equal to 0.
    let bits = (confidence + 0.0).to_bits();
    if bits >> 63 == 0 { !bits & (u64::MAX >> 1) } else { bits }
}

struct Truth {
    /// Among the image's.
    index: usize,
    ignored: Lanes,
    used: Lanes,
    is_crowd: bool,
}

/// Matches image after image, reusing its buffers.
pub struct Matcher<'a> {
    job: &'a Job<'a>,
    rule: &'a Rule<'a>,
    /// Class, [`falling`] confidence and index of each result.
    results: Vec<(u32, u64, u32)>,
    /// Class and index of each truth.
    truth_order: Vec<(u32, usize)>,
    shapes: Vec<Shape>,
    group: Group,
    /// How many detections the cap has cut so far.
    pub cut: usize,
}

/// The truths of one class in one image.
#[derive(Default)]
struct Group {
    truths: Vec<Truth>,
    /// Position in `truths`, overlap and reached lanes of those that a detection may take.
    candidates: Vec<(usize, f64, Lanes)>,
}

impl<'a> Matcher<'a> {
    pub fn new(job: &'a Job<'a>, rule: &'a Rule<'a>) -> Self {
        let (results, truth_order, shapes, group) = Default::default();
        Self { job, rule, results, truth_order, shapes, group, cut: 0 }
    }

    /// Reports each result that is within the cap, by class and then by rank: its index, and its fate in lane 0.
    pub fn match_image(&mut self, pair: &Pair, mut report: impl FnMut(usize, Detection, Fate)) {
        let (job, rule) = (self.job, self.rule);
        let confidence = |result: &Annotation| result.confidence.unwrap_or_default();
        self.results.clear();
        self.results.extend(
            pair.results
                .iter()
                .zip(0..)
                .map(|(result, index)| (job.standing(pair, result).class, falling(confidence(result)), index)),
        );
        self.results.sort_unstable();
        self.truth_order.clear();
        self.truth_order.extend(pair.truths.iter().map(|truth| job.class_of_truth(truth)).zip(0..));
        self.truth_order.sort_unstable();

        let mut truths = self.truth_order.iter().peekable();
        for ranked in self.results.chunk_by(|a, b| a.0 == b.0) {
            let class = ranked[0].0;
            self.shapes.clear();
            self.group.truths.clear();
            while let Some(&(own_class, index)) = truths.next_if(|truth| truth.0 <= class) {
                if own_class == class {
                    let truth = &pair.truths[index];
                    let is_crowd = truth.crowd && rule.choice == Choice::Coco;
                    self.group.truths.push(Truth { index, ignored: rule.ignored(truth), used: 0, is_crowd });
                    self.shapes.push(rule.shape(truth));
                }
            }
            let neighbours = Neighbours::new(&self.shapes);
            self.cut += ranked.len().saturating_sub(rule.cap);
            for (&(_, _, index), place) in ranked.iter().take(rule.cap).zip(0..) {
                let result = &pair.results[index as usize];
                let mut detection = Detection { confidence: confidence(result), hits: 0, dropped: 0, class, place };
                let may_hit = !self.shapes.is_empty() && job.standing(pair, result).may_hit;
                let partner =
                    may_hit.then(|| self.group.take(rule, &neighbours, &rule.shape(result), &mut detection)).flatten();
                detection.dropped |= rule.outside(result.rect.area()) & !detection.hits;
                let verdict = match (detection.hits & 1, detection.dropped & 1) {
                    (1, _) => Verdict::Right,
                    (_, 1) => Verdict::Ignored,
                    _ => Verdict::Unpaired,
                };
                report(index as usize, detection, Fate { verdict, partner });
            }
        }
    }
}

impl Group {
    /// Lets a detection take a truth in each lane. Returns that of lane 0, with the overlap.
    fn take(
        &mut self,
        rule: &Rule,
        neighbours: &Neighbours,
        shape: &Shape,
        detection: &mut Detection,
    ) -> Option<(usize, f64)> {
        let Self { truths, candidates } = self;
        candidates.clear();
        neighbours.near(shape, |position, other| {
            let iou = if truths[position].is_crowd { shape.common(other) / shape.area } else { shape.iou(other) };
            if rule.meets(iou, rule.thresholds[0]) {
                candidates.push((position, iou, rule.reached(iou)));
            }
        });
        let better = |a: &&(usize, f64, Lanes), b: &&(usize, f64, Lanes)| {
            a.1.total_cmp(&b.1).then(if rule.choice == Choice::Coco { a.0.cmp(&b.0) } else { b.0.cmp(&a.0) })
        };
        if rule.choice == Choice::Voc {
            let only = *candidates.iter().max_by(better)?;
            candidates.splice(.., [only]);
        }

        let (mut open, mut partner) = (Lanes::MAX, None);
        for wants_ignored in [false, true] {
            let available = |truth: &Truth| !truth.used & if wants_ignored { truth.ignored } else { !truth.ignored };
            while let Some(&(position, iou, reached)) = candidates
                .iter()
                .filter(|candidate| candidate.2 & open & available(&truths[candidate.0]) != 0)
                .max_by(better)
            {
                let truth = &mut truths[position];
                let lanes = reached & open & available(truth);
                open &= !lanes;
                *(if wants_ignored { &mut detection.dropped } else { &mut detection.hits }) |= lanes;
                let is_never_used_up = truth.is_crowd || (wants_ignored && rule.choice == Choice::Voc);
                truth.used |= if is_never_used_up { 0 } else { lanes };
                partner = partner.or((lanes & 1 == 1).then_some((truth.index, iou)));
            }
        }
        partner
    }
}
