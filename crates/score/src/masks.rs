//! The pixels that each side's boxes cover, as runs, without a bitmap.

use std::ops::Range;

use alcon_boxes::Rect;

/// Which sides cover a pixel.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PixelState {
    /// Both.
    Hit,
    /// Only the results.
    False,
    /// Only the truth.
    Missed,
}

/// Visits the image from the top in bands of equal rows, each with its covered runs from the left.
///
/// A box covers both its corners, with fractions cut off, and is clipped to the image.
///
/// ```
/// use alcon_boxes::Rect;
/// use alcon_score::{PixelState, pixel_bands};
///
/// let (truth, found) = (Rect::from_corners([0.0, 0.0, 3.0, 1.0]), Rect::from_corners([2.0, 0.0, 9.0, 1.0]));
/// pixel_bands([truth], [found], (6, 6), |rows, runs| {
///     assert_eq!(rows, 0..2);
///     assert_eq!(runs, [(0..2, PixelState::Missed), (2..4, PixelState::Hit), (4..6, PixelState::False)]);
/// });
/// ```
pub fn pixel_bands(
    truths: impl IntoIterator<Item = Rect>,
    results: impl IntoIterator<Item = Rect>,
    (width, height): (u32, u32),
    mut visit: impl FnMut(Range<u32>, &[(Range<u32>, PixelState)]),
) {
    let span = |first: f64, last: f64, side: u32| {
        first.trunc().clamp(0.0, side.into()) as u32..(last.trunc() + 1.0).clamp(0.0, side.into()) as u32
    };
    let sided = truths.into_iter().map(|rect| (0, rect)).chain(results.into_iter().map(|rect| (1, rect)));
    let spans = sided
        .map(|(side, rect)| (side, rect.corners()))
        .map(|(side, [x1, y1, x2, y2])| (side, span(x1, x2, width), span(y1, y2, height)));
    let boxes: Vec<(usize, _, _)> =
        spans.filter(|(_, columns, rows)| !columns.is_empty() && !rows.is_empty()).collect();

    let mut edges: Vec<u32> = boxes.iter().flat_map(|(_, columns, _)| [columns.start, columns.end]).collect();
    edges.sort_unstable();
    edges.dedup();
    let mut events = Vec::with_capacity(2 * boxes.len());
    for (side, columns, rows) in boxes {
        let [left, right] = [columns.start, columns.end].map(|x| edges.partition_point(|&edge| edge < x));
        events.extend([(rows.start, side, left, right, 1), (rows.end, side, left, right, -1)]);
    }
    events.sort_unstable_by_key(|event| event.0);

    // By how much each side's depth of cover changes at each edge.
    let (mut steps, mut runs) = (vec![[0i32; 2]; edges.len()], Vec::new());
    for (&(row, side, left, right, change), next) in events.iter().zip(events.iter().skip(1)) {
        steps[left][side] += change;
        steps[right][side] -= change;
        if next.0 > row {
            find_runs(&edges, &steps, &mut runs);
            visit(row..next.0, &runs);
        }
    }
}

fn find_runs(edges: &[u32], steps: &[[i32; 2]], runs: &mut Vec<(Range<u32>, PixelState)>) {
    const STATES: [Option<PixelState>; 4] =
        [None, Some(PixelState::Missed), Some(PixelState::False), Some(PixelState::Hit)];
    let (mut depths, mut start, mut cover) = ([0, 0], 0, 0);
    runs.clear();
    for (&edge, step) in edges.iter().zip(steps) {
        depths = [depths[0] + step[0], depths[1] + step[1]];
        let next = usize::from(depths[0] > 0) + 2 * usize::from(depths[1] > 0);
        if next != cover {
            runs.extend(STATES[cover].map(|state| (start..edge, state)));
            (start, cover) = (edge, next);
        }
    }
}
