//! The contest's one-to-one pairing of boxes, whatever their labels.

use alcon_boxes::{Annotation, Rect};
use rustc_hash::FxHashMap;

use crate::assignment::{Offer, assign};
use crate::job::Pair;
use crate::overlap::{Measure, Neighbours, Shape};

/// The whole number that the largest possible corner error is scaled to.
const MAX_COST: f64 = (1u64 << 40) as f64;
/// More than the errors of all pairs of an image together, so that one more pair always wins.
const UNPAIRED_COST: i64 = 1 << 58;

/// For each result, its truth and their IoU: as many pairs as possible, with the least sum of corner errors.
pub fn pair_boxes(pair: &Pair, is_strict: bool) -> Option<Vec<Option<(usize, f64)>>> {
    let shape = |annotation: &Annotation| Shape::new(Rect::from_corners(annotation.rect.corners()), Measure::Plain);
    let [truths, results] = [pair.truths, pair.results].map(|side| side.iter().map(shape).collect::<Vec<_>>());
    let may_pair = |truth: &Shape, result: &Shape| {
        let common = truth.common(result);
        match is_strict {
            true => 10.0 * common > 7.0 * truth.area && 2.0 * common > result.area,
            false => 10.0 * common >= 7.0 * truth.area && 2.0 * common >= result.area && truth.touches(result),
        }
    };
    // Boxes that touch have corners no further apart than twice the largest width plus height.
    let extent = |shape: &Shape| shape.corners[2] - shape.corners[0] + shape.corners[3] - shape.corners[1];
    let scale = MAX_COST / (4.0 * truths.iter().chain(&results).map(extent).fold(1.0, f64::max));

    // A row that must stay unpaired costs a long search, so the rows are the side with fewer boxes.
    let rows_are_truths = truths.len() <= results.len();
    let (rows, columns) = if rows_are_truths { (&truths, &results) } else { (&results, &truths) };
    let neighbours = Neighbours::new(columns);
    let (mut distinct, mut profile_by_corners) = (Vec::new(), FxHashMap::default());
    let profile = |row: &Shape| {
        *profile_by_corners.entry(row.corners.map(f64::to_bits)).or_insert_with(|| {
            distinct.push(*row);
            distinct.len() - 1
        })
    };
    let profiles: Vec<usize> = rows.iter().map(profile).collect();
    let assigned = assign(&profiles, columns.len(), UNPAIRED_COST, |profile, offers| {
        let own = &distinct[profile];
        neighbours.near(own, |column, other| {
            if if rows_are_truths { may_pair(own, other) } else { may_pair(other, own) } {
                offers.push(Offer { column, cost: (corner_error(own, other) * scale) as i64 });
            }
        });
    })?;

    let mut partners = vec![None; results.len()];
    for (row, column) in assigned.into_iter().enumerate().filter_map(|(row, column)| Some((row, column?))) {
        let (truth, result) = if rows_are_truths { (row, column) } else { (column, row) };
        partners[result] = Some((truth, truths[truth].iou(&results[result])));
    }
    Some(partners)
}

/// The distance between the top-left corners plus that between the bottom-right ones.
fn corner_error(a: &Shape, b: &Shape) -> f64 {
    let [left, top, right, bottom] = std::array::from_fn(|index| (a.corners[index] - b.corners[index]).powi(2));
    (left + top).sqrt() + (right + bottom).sqrt()
}
