//! The cheapest one-to-one assignment of rows to columns, where a row may stay unpaired at a set cost.
//!
//! This is the Hungarian method by shortest augmenting paths (Jonker and Volgenant): rows join one at a
//! time, each column has a price, and Dijkstra's search finds the cheapest way to make room.
//!
//! The table of costs is never held, since 10,000 boxes on one spot would need 10⁸ entries. A row keeps a
//! shortlist of its best offers (cost plus price) and the best value that it left out. Prices only rise,
//! so that value stays a lower bound, and the row is listed again only when a search gets that far.
//! Identical rows, which would make every search visit all of them, share one *profile* that is entered once.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rayon::prelude::*;

/// The length of a first shortlist. It doubles each time that it proves too short.
const FIRST_SHORTLIST: usize = 32;
const LONGEST_SHORTLIST: usize = 1024;
/// About how many offers all shortlists together may grow to.
const OFFER_BUDGET: usize = 8 << 20;
/// How many offers the searches may look at in all. Nearly equal costs throughout take cubic time.
pub const MAX_STEPS: u64 = 3_000_000_000;

/// A column that a row may take.
#[derive(Debug, Clone, Copy)]
pub struct Offer {
    pub column: usize,
    /// Not negative.
    pub cost: i64,
}

/// The column of each row; `None` if finding them takes more than [`MAX_STEPS`].
///
/// `rows` has the profile of each, counted from 0. `list` appends a profile's offers, each column at most once.
pub fn assign(
    rows: &[usize],
    columns: usize,
    unpaired_cost: i64,
    list: impl Fn(usize, &mut Vec<Offer>) + Sync,
) -> Option<Vec<Option<usize>>> {
    let columns = vec![Column::default(); columns];
    let first_list = |offers: &mut Vec<Offer>, profile| {
        offers.clear();
        list(profile, offers);
        Shortlist::pick(offers, &columns, FIRST_SHORTLIST)
    };
    let profiles = rows.iter().max().map_or(0, |last| last + 1);
    let shortlists = (0..profiles).into_par_iter().with_min_len(256).map_init(Vec::new, first_list).collect();
    let search =
        Search { came_from: vec![(0, 0); columns.len()], entered_for: vec![None; profiles], ..Search::default() };
    let mut solver = Solver { rows, unpaired_cost, shortlists, taken: vec![None; rows.len()], columns, search };
    for row in 0..rows.len() {
        solver.add_row(row, &list);
        if solver.search.steps > MAX_STEPS {
            return None;
        }
    }
    Some(solver.taken.iter().map(|offer| offer.map(|offer| offer.column)).collect())
}

#[derive(Debug, Clone, Copy)]
struct Column {
    price: i64,
    /// From the row that is being added; `MAX` if the search has not come here.
    distance: i64,
    owner: Option<u32>,
}

impl Default for Column {
    fn default() -> Self {
        Self { price: 0, distance: i64::MAX, owner: None }
    }
}

struct Shortlist {
    offers: Vec<Offer>,
    /// No other offer is worth less; `None` if there is no other.
    floor: Option<i64>,
}

impl Shortlist {
    fn pick(offers: &mut [Offer], columns: &[Column], length: usize) -> Self {
        if offers.len() <= length {
            return Self { offers: offers.into(), floor: None };
        }
        // Among equals, free columns come first, since they end a search.
        let key = |offer: &Offer| {
            let column = &columns[offer.column];
            (offer.cost + column.price, column.owner.is_some())
        };
        let (best, next, _) = offers.select_nth_unstable_by_key(length, key);
        Self { offers: best.into(), floor: Some(key(next).0) }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Step {
    /// Go on through the owner of this column.
    Column(usize),
    /// List this row again; its offers are reached at `base` plus their value.
    Relist { row: usize, base: i64 },
}

/// The state of one search, kept for its buffers.
#[derive(Default)]
struct Search {
    queue: BinaryHeap<Reverse<(i64, Step)>>,
    reached: Vec<usize>,
    /// For each reached column, the row and the cost of the best way to it.
    came_from: Vec<(usize, i64)>,
    /// The shortest way found to end: its length, its last row, and the free column if that row gets one.
    best_end: (i64, usize, Option<Offer>),
    /// For each profile, the row whose search entered it last.
    entered_for: Vec<Option<usize>>,
    offers: Vec<Offer>,
    steps: u64,
}

impl Search {
    fn reach(&mut self, row: usize, base: i64, offers: &[Offer], columns: &mut [Column]) {
        self.steps += offers.len() as u64;
        for &offer in offers {
            let column = &mut columns[offer.column];
            let distance = base + offer.cost + column.price;
            if distance >= self.best_end.0.min(column.distance) {
                continue;
            }
            if column.owner.is_none() {
                self.best_end = (distance, row, Some(offer));
                continue;
            }
            if std::mem::replace(&mut column.distance, distance) == i64::MAX {
                self.reached.push(offer.column);
            }
            self.came_from[offer.column] = (row, offer.cost);
            self.queue.push(Reverse((distance, Step::Column(offer.column))));
        }
    }
}

struct Solver<'a> {
    rows: &'a [usize],
    unpaired_cost: i64,
    shortlists: Vec<Shortlist>,
    taken: Vec<Option<Offer>>,
    columns: Vec<Column>,
    search: Search,
}

impl Solver<'_> {
    fn add_row(&mut self, root: usize, list: &impl Fn(usize, &mut Vec<Offer>)) {
        self.search.queue.clear();
        self.search.best_end = (i64::MAX, root, None);
        self.enter(root, root, 0);
        while let Some(Reverse((distance, step))) =
            self.search.queue.pop().filter(|next| next.0.0 < self.search.best_end.0)
        {
            match step {
                Step::Relist { row, base } => self.relist(row, base, list),
                Step::Column(index) if self.columns[index].distance == distance => {
                    let column = self.columns[index];
                    let owner = column.owner.expect("only owned columns are queued") as usize;
                    let held = self.taken[owner].expect("an owner holds its column");
                    self.enter(root, owner, distance - held.cost - column.price);
                }
                Step::Column(_) => {}
            }
        }
        self.augment();
    }

    fn enter(&mut self, root: usize, row: usize, base: i64) {
        let (search, shortlist) = (&mut self.search, &self.shortlists[self.rows[row]]);
        // Rows of one profile hold offers of one value, so a later one leads nowhere sooner.
        if search.entered_for[self.rows[row]].replace(root) == Some(root) {
            return;
        }
        if base + self.unpaired_cost < search.best_end.0 {
            search.best_end = (base + self.unpaired_cost, row, None);
        }
        search.reach(row, base, &shortlist.offers, &mut self.columns);
        search.queue.extend(shortlist.floor.map(|floor| Reverse((base + floor, Step::Relist { row, base }))));
    }

    fn relist(&mut self, row: usize, base: i64, list: &impl Fn(usize, &mut Vec<Offer>)) {
        let mut offers = std::mem::take(&mut self.search.offers);
        offers.clear();
        let profile = self.rows[row];
        list(profile, &mut offers);
        let longest = (OFFER_BUDGET / self.shortlists.len()).clamp(FIRST_SHORTLIST, LONGEST_SHORTLIST);
        let length = (2 * self.shortlists[profile].offers.len()).min(longest);
        self.shortlists[profile] = Shortlist::pick(&mut offers, &self.columns, length);
        self.search.reach(row, base, &offers, &mut self.columns);
        self.search.offers = offers;
    }

    /// Raises the prices so that every row still holds its best offer, and moves each row along the path.
    fn augment(&mut self) {
        let (length, mut row, mut offer) = self.search.best_end;
        for index in self.search.reached.drain(..) {
            let column = &mut self.columns[index];
            column.price += (length - std::mem::replace(&mut column.distance, i64::MAX)).max(0);
        }
        loop {
            if let Some(offer) = offer {
                self.columns[offer.column].owner = Some(row as u32);
            }
            let Some(Offer { column, .. }) = std::mem::replace(&mut self.taken[row], offer) else { return };
            let (earlier, cost) = self.search.came_from[column];
            (row, offer) = (earlier, Some(Offer { column, cost }));
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    type Table = Vec<Vec<Option<i64>>>;

    fn solved_cost(table: &Table, unpaired: i64) -> i64 {
        let list = |row: usize, offers: &mut Vec<Offer>| {
            offers.extend(
                table[row].iter().enumerate().filter_map(|(column, &cost)| Some(Offer { column, cost: cost? })),
            );
        };
        let profiles: Vec<usize> =
            table.iter().map(|row| table.iter().position(|other| other == row).unwrap()).collect();
        let columns = assign(&profiles, table[0].len(), unpaired, list).unwrap();
        let mut used: Vec<_> = columns.iter().flatten().collect();
        used.sort();
        assert!(used.windows(2).all(|pair| pair[0] != pair[1]));
        table.iter().zip(columns).map(|(row, column)| column.map_or(unpaired, |column| row[column].unwrap())).sum()
    }

    fn brute_force(rows: &[Vec<Option<i64>>], used: u32, unpaired: i64) -> i64 {
        let Some((row, rest)) = rows.split_first() else { return 0 };
        let free = row.iter().enumerate().filter(|(column, _)| used & 1 << column == 0);
        let paired = free.filter_map(|(column, &cost)| Some(cost? + brute_force(rest, used | 1 << column, unpaired)));
        paired.fold(unpaired + brute_force(rest, used, unpaired), i64::min)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn agrees_with_brute_force(
            table in (1..7usize).prop_flat_map(|columns| {
                let rows = prop::collection::vec(prop::collection::vec(prop::option::of(0..20i64), columns), 5);
                (rows, prop::collection::vec(0..5usize, 1..7)).prop_map(|(rows, picks)| picks.iter().map(|&pick| rows[pick].clone()).collect::<Table>())
            }),
            unpaired in prop_oneof![Just(12), Just(1000)],
        ) {
            prop_assert_eq!(solved_cost(&table, unpaired), brute_force(&table, 0, unpaired));
        }

        /// On a line, squared distances are least when both sides are paired in order. The shift outruns the shortlists.
        #[test]
        fn looks_beyond_the_shortlists(mut points in prop::collection::vec((0..50i64, 30..90i64), 40..120)) {
            let table: Table = points.iter().map(|a| points.iter().map(|b| Some((a.0 - b.1).pow(2))).collect()).collect();
            let mut ends: Vec<i64> = points.iter().map(|point| point.1).collect();
            points.sort();
            ends.sort();
            let in_order: i64 = points.iter().zip(ends).map(|(start, end)| (start.0 - end).pow(2)).sum();
            prop_assert_eq!(solved_cost(&table, 1 << 40), in_order);
        }
    }
}
