//! Which proposals to try next: clean ones, of a sort that is common where the picture is still unexplained.

use super::Explanation;
use crate::discover::depth::copy_counts;
use crate::discover::propose::proposal::Proposal;
use crate::discover::prototype::Source;
use crate::discover::shape::Shape;
use crate::numbers::spread;

/// What a proposal is worth after each trial of its size that explained nothing. Or the spoilt copies of one large kind
/// would use up all the trials.
const DISCOUNT: f32 = 0.6;
/// What one is worth that sure copies explain already.
const EXPLAINED: f32 = 0.3;
/// How common a sort is, is counted on this many proposals.
const POLL: usize = 200;
/// Proposals of one sort differ in length by less than this share.
const SAME_SORT: f32 = 0.105;

impl Explanation<'_> {
    /// The most promising proposal comes last.
    pub fn prioritised(&self, proposals: Vec<Proposal>) -> Vec<Proposal> {
        let counts = copy_counts(self.chosen().filter(|copy| !copy.is_source));
        let cut = self.trials.iter().filter(|trial| trial.prototype.source != Source::Consensus);
        let in_vain: Vec<&Shape> = cut
            .filter(|trial| !counts.contains_key(&trial.source.prototype))
            .map(|trial| &trial.prototype.shape)
            .collect();
        let openness = |proposal: &Proposal| {
            let cells = || proposal.cells.iter().step_by(7);
            let is_open = |cell: &&u32| self.claimed.data[**cell as usize] < 0.7 * proposal.shape.area;
            cells().filter(is_open).count() as f32 / cells().len().max(1) as f32
        };
        let all: Vec<(&Proposal, f32)> = proposals.iter().map(|proposal| (proposal, openness(proposal))).collect();
        let poll: Vec<_> = spread(&all, POLL).collect();
        let worth = |&(proposal, openness): &(&Proposal, f32)| {
            let is_like = |other: &Proposal| {
                other.shape.is_like_in_size(&proposal.shape, SAME_SORT) && other.colour.distance(proposal.colour) < 45.0
            };
            let votes: f32 = poll.iter().filter(|other| is_like(other.0)).map(|other| other.0.promise * other.1).sum();
            let fellows = votes * all.len() as f32 / poll.len() as f32;
            let failures = in_vain.iter().filter(|tried| tried.is_like_in_size(&proposal.shape, SAME_SORT)).count();
            let need = (1.0 + fellows).powf(0.4) * (EXPLAINED + openness);
            proposal.worth() * need * DISCOUNT.powi(failures as i32)
        };
        let worths: Vec<f32> = all.iter().map(worth).collect();
        let mut ranked: Vec<_> = worths.into_iter().zip(proposals).collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        ranked.into_iter().map(|(_, proposal)| proposal).collect()
    }
}
