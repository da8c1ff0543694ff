//! Greedy matching of ranked detections to truths, by the [`Rule`] of any metric that ranks.

use alcon_boxes::Annotation;

use crate::Verdict;
use crate::job::{Fate, Job, Pair};
use crate::numbers::falling;
use crate::overlap::{Neighbours, Shape};
use crate::rule::{Choice, Lanes, Rule};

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
