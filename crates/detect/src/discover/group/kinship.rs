//! Whether two groups are one kind. A difference that recurs separates kinds; one that a single copy shows may be dirt.

use super::cluster::{Census, mean, pairs};
use super::distance::{Distance, SCATTERING, TERMS};
use crate::discover::instance::Instance;
use crate::discover::judge::KINDS;
use crate::discover::mask::Region;
use crate::discover::picture::Picture;

/// The objects of a panel, and how far each is from every other.
pub struct Kinship<'a> {
    pub picture: &'a Picture,
    pub instances: Vec<&'a Instance>,
    pub distances: &'a [Vec<Distance>],
    pub census: Census,
}

impl Kinship<'_> {
    pub fn log_odds(&self, a: &[usize], b: &[usize]) -> f32 {
        let shown = |group: &[usize]| group.iter().map(|&seat| 2.0 + self.instances[seat].visible_share).sum::<f32>();
        let (large, small) = if shown(a) >= shown(b) { (a, b) } else { (b, a) };
        let region = |group: &[usize]| {
            group.iter().fold(Region::default(), |all, &seat| all.joined(&self.instances[seat].region()))
        };
        let chance = self.picture.ask_of_pair(&KINDS, &self.measures(large, small), || [region(small), region(large)]);
        (chance / (1.0 - chance)).ln()
    }

    fn measures(&self, large: &[usize], small: &[usize]) -> Vec<f32> {
        let all = pairs(self.distances, large, small);
        // Pairs that were plainly unlike have no terms.
        let compared = all.clone().filter(|pair| pair.terms != [0.0; TERMS]);
        let mut measures: Vec<f32> = (0..TERMS).map(|term| mean(compared.clone(), |pair| pair.terms[term])).collect();
        for group in [large, small] {
            let within = pairs(self.distances, group, group).filter(|pair| pair.terms != [0.0; TERMS]);
            let excess = |term: usize| measures[term] - mean(within.clone(), |pair| pair.terms[term]);
            let excesses: Vec<f32> =
                (0..SCATTERING).map(|term| if group.len() > 1 { excess(term) } else { 0.0 }).collect();
            let average = |of: fn(&Instance) -> f32| {
                group.iter().map(|&seat| of(self.instances[seat])).sum::<f32>() / group.len() as f32
            };
            measures.extend(excesses);
            measures.extend([
                f32::from(group.len() == 1),
                (group.len() as f32).ln(),
                average(|instance| instance.visible_share),
                // An object that needed no search is whole.
                average(|instance| if instance.support.wholeness > 0.0 { instance.support.wholeness } else { 1.0 }),
            ]);
        }
        let nearest = |pairs: &mut dyn Iterator<Item = &Distance>| {
            (pairs.map(|pair| pair.strict + 0.03 / pair.weight).fold(6.0, f32::min) + 0.1).ln()
        };
        let others: Vec<usize> =
            (0..self.instances.len()).filter(|seat| !large.contains(seat) && !small.contains(seat)).collect();
        let gap = nearest(&mut all.clone());
        measures.extend([
            gap,
            gap - nearest(&mut pairs(self.distances, small, &others)),
            gap - nearest(&mut pairs(self.distances, large, &others)),
            (mean(all.clone(), |pair| pair.strict) + 0.1).ln(),
            all.clone().map(|pair| pair.weight).fold(0.0, f32::max).sqrt(),
            all.map(|pair| pair.weight).sum::<f32>().ln(),
            self.census.repetition,
            (self.instances.len() as f32).ln(),
        ]);
        measures
    }
}
