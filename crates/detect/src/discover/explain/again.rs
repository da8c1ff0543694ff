//! Looks for the trusted prototypes once more, where little is explained. Faint copies stand out there now.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use rayon::prelude::*;

use super::Explanation;
use crate::Error;
use crate::discover::depth::copy_counts;
use crate::discover::locate::Search;
use crate::discover::mask::Touch;
use crate::discover::trial::Trial;

/// How many prototypes are searched for again on a picture of the usual working size, and how many by outline too.
const SEARCHES: usize = 8;
const OUTLINE_SEARCHES: usize = 4;

impl Explanation<'_> {
    pub fn search_again(&mut self) -> Result<(), Error> {
        self.cancel.check()?;
        if self.is_spent() {
            return Ok(());
        }
        let trusted = self.trusted();
        let mut searches: Vec<_> = trusted.iter().map(|&trial| (trial, Search::Again)).collect();
        for (rank, &trial) in trusted.iter().enumerate().take(OUTLINE_SEARCHES) {
            let has_outline = |other: &&Trial| other.prototype.shape.is_like_in_size(&trial.prototype.shape, 0.041);
            if trial.chance > 0.6 && !trusted[..rank].iter().any(has_outline) {
                searches.push((trial, Search::Outline));
            }
        }
        let claimed = self.claims(|copy| copy.chance > 0.95);
        let more = |(trial, search): (&Trial, Search)| trial.more_copies(self.picture, &claimed, search);
        let found: Vec<_> = searches.into_par_iter().flat_map_iter(more).collect();
        self.pool.extend(found);
        Ok(())
    }

    /// Whether the things that no copy covers include one of some size.
    pub fn has_room_for_a_copy(&self) -> bool {
        let smallest = self.chosen().map(|copy| copy.cells.len()).min().unwrap_or(0);
        self.spare().regions(true, Touch::Corners).iter().any(|region| 5 * region.area() > smallest)
    }

    /// The prototypes that have a good chosen copy, the likely and much used ones first.
    fn trusted(&self) -> Vec<&Trial> {
        let good = self.chosen().filter(|copy| copy.merit > 0.7 && copy.quality() > 0.5);
        let mut trusted = Vec::from_iter(BTreeSet::from_iter(good.map(|copy| copy.prototype)));
        let counts = copy_counts(self.chosen());
        // Positive floats sort as their bits do.
        trusted.sort_by_cached_key(|&index| {
            Reverse((self.trials[index].chance * (counts[&index] as f32).sqrt()).to_bits())
        });
        trusted.into_iter().take(self.scaled(SEARCHES)).map(|index| &self.trials[index]).collect()
    }
}
