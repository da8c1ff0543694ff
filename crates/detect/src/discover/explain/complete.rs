//! Asks the copies of each prototype what else they have in common.

use std::collections::BTreeSet;

use glam::Vec2;
use rayon::prelude::*;

use super::Explanation;
use crate::Error;
use crate::discover::candidate::Standing;
use crate::discover::consensus::{Consensus, MOST_VIEWS, View};
use crate::discover::mask::Mask;
use crate::discover::propose::proposal::Proposal;
use crate::discover::prototype::{Prototype, Source};
use crate::discover::trial::Trial;

impl Explanation<'_> {
    /// Tries the consensus of each chosen prototype's copies. `with_spare` lets a single copy add what nothing else
    /// explains.
    pub fn complete(&mut self, with_spare: bool) -> Result<(), Error> {
        self.cancel.check()?;
        if self.is_spent() {
            return Ok(());
        }
        let spare = with_spare.then(|| self.spare());
        let in_use = self.chosen().map(|copy| (copy.prototype, with_spare));
        let asked: BTreeSet<_> = in_use.filter(|question| !self.completed.contains(question)).collect();
        let wholes: Vec<Prototype> =
            asked.par_iter().filter_map(|&(index, _)| self.whole(&self.trials[index], spare.as_ref())).collect();
        self.completed.extend(asked);
        if !wholes.is_empty() {
            self.try_batch(wholes.into_par_iter());
        }
        Ok(())
    }

    /// The cells of things that no chosen copy covers.
    pub fn spare(&self) -> Mask {
        let mut spare = self.picture.worth.map(|worth| worth > 0.5);
        self.chosen().flat_map(|copy| &copy.cells).for_each(|claim| spare.data[claim.cell as usize] = false);
        spare.opened(1).grown_into(&spare, 8)
    }

    /// The consensus of a prototype's copies, if it is new and differs from the prototype.
    fn whole(&self, trial: &Trial, spare: Option<&Mask>) -> Option<Prototype> {
        let (picture, Trial { prototype, source, witnesses, chance, .. }) = (self.picture, trial);
        let is_whole = *chance > 0.9 && (spare.is_some() || source.agreement() > 0.8);
        if witnesses.is_empty() || source.standing == Standing::Free || is_whole {
            return None;
        }
        let mut views = vec![View { pose: source.pose, tone: source.tone }];
        views.par_extend(witnesses.par_iter().take(MOST_VIEWS - 1).map(|view| view.widened(picture, &prototype.shape)));
        let starts: Vec<Vec2> = prototype.swatches.iter().map(|swatch| swatch.0).collect();
        let consensus = Consensus::grow(picture, &views, &starts, Some(&prototype.shape), spare, *chance < 0.6)?;
        (!self.was_tried(&consensus.shape)).then_some(())?;
        let proposal = Proposal::new(picture, consensus.shape.clone(), Source::Consensus)?;
        let mut whole = (proposal.promise >= 0.1).then(|| consensus.prototype(picture, proposal))?;
        whole.hints.extend(self.chosen().filter(|copy| copy.prototype == source.prototype).map(|copy| copy.pose));
        Some(whole)
    }
}
