//! Stage 5: what several aligned copies have in common.
//!
//! This completes a prototype of which only a part was known, and cleans it of dirt and of its source's neighbours.

use glam::{Affine2, Mat2, USizeVec2, Vec2, Vec3A};

use super::align::align;
use super::ground::Cover;
use super::locate::likeness;
use super::mask::{Mask, Touch};
use super::picture::{CELL_PX, Picture};
use super::propose::proposal::Proposal;
use super::propose::{MIN_AREA_PX, edge_evidence};
use super::prototype::Prototype;
use super::shape::Shape;
use super::tone::{Tone, agreement};
use crate::grid::{Grid, point};
use crate::numbers::{ramp, spread};

pub const MOST_VIEWS: usize = 5;
/// A part grows by at most this many pixels, and this many times its radius.
const REACH: (f32, f32) = (90.0, 1.5);

/// One copy, as seen from the prototype's coordinates.
#[derive(Clone, Copy)]
pub struct View {
    pub pose: Affine2,
    pub tone: Tone,
}

impl View {
    /// Aligns the edges ever farther round a part, since a pose that suits the part may be well off at its whole.
    pub fn widened(mut self, picture: &Picture, part: &Shape) -> Self {
        let centre = part.centre;
        for reach in [12.0, 30.0, 55.0].map(|margin| part.radius + margin) {
            let lands = |at: Vec2| {
                at.distance(centre) < reach && picture.cover.nearest(self.pose.transform_point2(at)).is_some()
            };
            let crests = picture.crests_within((centre - reach, centre + reach), lands);
            let points: Vec<_> = spread(&crests, 160).collect();
            let before = align(picture, 0, &points, self.pose, 1).1;
            let (pose, after) = align(picture, 0, &points, align(picture, 0, &points, self.pose, 3).0, 1);
            if after > before + 0.02 && pose.transform_point2(centre).distance(self.pose.transform_point2(centre)) < 1.5
            {
                self.pose = pose;
            }
        }
        self
    }
}

/// What the views say about one cell.
#[derive(Clone, Copy, Default)]
struct Verdict {
    is_known: bool,
    /// How surely it belongs to the object, from 0 to 1.
    belongs: f32,
    /// The view that shows it best.
    view: u8,
}

/// The region round a seed where the views agree.
pub struct Consensus {
    pub shape: Shape,
    views: Vec<View>,
    origin: Vec2,
    verdicts: Grid<Verdict>,
}

struct Jury<'a> {
    picture: &'a Picture,
    views: &'a [View],
    /// For each view, what takes its gradients to the prototype's coordinates.
    turns: Vec<Mat2>,
    /// The cells of the picture that nothing explains. A single view may add these.
    spare: Option<&'a Mask>,
    /// For each view, the segments that the seed lies in. A single view may add these too.
    attached: Vec<Vec<u32>>,
}

impl Jury<'_> {
    fn judge(&self, at: Vec2, is_seed: bool) -> Verdict {
        let (picture, full) = (self.picture, self.picture.full());
        let mut looks = [(0, Vec3A::ZERO, Vec2::ZERO, false); MOST_VIEWS];
        let (mut count, mut grounds, mut doubts, mut spare) = (0, 0.0, 0.0, None);
        for (index, (view, turn)) in self.views.iter().zip(&self.turns).enumerate() {
            let there = view.pose.transform_point2(at);
            match picture.cover.nearest(there) {
                None => continue,
                // Just outside an outline, the ground may show only because the pose is a little off.
                Some(Cover::Ground) => {
                    let is_near = picture.is_near_thing((there.x + 0.5) as usize, (there.y + 0.5) as usize);
                    grounds += if is_near { 0.12 } else { 1.0 };
                    continue;
                }
                Some(Cover::Doubtful) => doubts += 1.0,
                Some(Cover::Thing)
                    if picture.segment_at(there).is_some_and(|at| self.attached[index].contains(&at)) =>
                {
                    spare = spare.or(Some(index));
                }
                Some(Cover::Thing)
                    if self.spare.zip(picture.cell(there)).is_some_and(|(spare, cell)| spare.data[cell]) =>
                {
                    spare = spare.or(Some(index));
                }
                Some(Cover::Thing) => {}
            }
            looks[count] = (
                index,
                view.tone.undo(full.colour.sample(there)),
                *turn * full.edge.sample(there),
                picture.is_near_ground(there),
            );
            count += 1;
        }
        let mut support = [0.0f32; MOST_VIEWS];
        for b in 1..count {
            for a in 0..b {
                let fit = agreement((looks[a].1, looks[a].2), (looks[b].1, looks[b].2), picture.edge_floor);
                // A thin part is all edge, and no pose is exact enough for that; but its silhouette is evidence too.
                let fit = if looks[a].3 && looks[b].3 { fit.max(likeness(looks[a].1, looks[b].1).sqrt()) } else { fit };
                support[a] += fit;
                support[b] += fit;
            }
        }
        // Earlier views win a tie, which keeps the seams between views few.
        let best = (0..count)
            .max_by(|&a, &b| (support[a] - 0.12 * a as f32).total_cmp(&(support[b] - 0.12 * b as f32)))
            .unwrap_or(0);
        let support = support[best];
        let against = grounds + doubts * ramp(support, 0.7, 0.3);
        let (belongs, view) = match spare {
            _ if is_seed => (ramp(1.0 + support - 1.2 * against, -0.1, 0.5), looks[best].0),
            Some(view) if against < 0.8 && support < 0.5 => (0.8, view),
            _ if doubts + grounds >= self.views.len() as f32 => (0.0, 0),
            _ => (ramp(support - 1.5 * against - [0.0, 0.0, 0.0, 0.0, 0.6, 1.0][count], 0.1, 0.8), looks[best].0),
        };
        Verdict { is_known: true, belongs, view: view as u8 }
    }
}

impl Consensus {
    /// Grows from `starts`. The cells of `seed` belong unless the ground contradicts them. If it `is_open`, so do
    /// the segments that it lies in.
    pub fn grow(
        picture: &Picture,
        views: &[View],
        starts: &[Vec2],
        seed: Option<&Shape>,
        spare: Option<&Mask>,
        is_open: bool,
    ) -> Option<Self> {
        let turns = views.iter().map(|view| view.pose.matrix2.transpose() / view.tone.contrast()).collect();
        let attached = views.iter().map(|view| attached(picture, view, if is_open { starts } else { &[] })).collect();
        let jury = Jury { picture, views, turns, spare, attached };
        let (low, high) = starts.iter().fold((Vec2::MAX, Vec2::MIN), |(low, high), &at| (low.min(at), high.max(at)));
        let (pitch, reach) = (CELL_PX as f32, REACH.0.max(REACH.1 * 0.5 * low.distance(high)));
        let origin = (low - reach).floor();
        let size = ((high + reach - origin) / pitch).as_usizevec2();
        let mut verdicts = Grid::filled(size.x, size.y, Verdict::default());
        let mut is_seed = verdicts.same_size(false);
        let seed_cells = seed.map(|seed| seed.pixels(origin, pitch, size.into())).unwrap_or_default();
        seed_cells.paint(&mut is_seed, true);
        let start_cells: Vec<_> =
            starts.iter().map(|&at| ((at - origin) / pitch).round().as_usizevec2().into()).collect();

        let mut frontier: Vec<(usize, usize)> = start_cells.iter().copied().chain(seed_cells.pixels()).collect();
        let (mut first, mut last) = (size, USizeVec2::ZERO);
        while let Some((x, y)) = frontier.pop() {
            // The far neighbours carry the growth across a thin line that disagrees.
            for (dx, dy) in [(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1), (2, 1), (-2, -1), (-1, 2), (1, -2)] {
                let next = (x.wrapping_add_signed(dx), y.wrapping_add_signed(dy));
                if next.0 < size.x && next.1 < size.y && !verdicts[next].is_known {
                    verdicts[next] = jury.judge(origin + point(next.0, next.1) * pitch, is_seed[next]);
                    frontier.extend((verdicts[next].belongs > 0.7 && !is_seed[next]).then_some(next));
                    (first, last) = (first.min(next.into()), last.max(next.into()));
                }
            }
        }
        let (first, last) = (first.saturating_sub([2, 2].into()), (last + 3).min(size));
        let verdicts = Grid::from_fn(last.x - first.x, last.y - first.y, |x, y| verdicts[(x + first.x, y + first.y)]);
        let origin = origin + first.as_vec2() * pitch;
        let shape = outline(picture, views, &verdicts, origin, starts)?;
        Some(Self { shape, views: views.to_vec(), origin, verdicts })
    }

    /// `proposal` is that of its shape.
    pub fn prototype(&self, picture: &Picture, proposal: Proposal) -> Prototype {
        let paint = |at: Vec2| {
            let view = &self.views
                [self.verdicts.nearest((at - self.origin) / CELL_PX as f32).map_or(0, |verdict| verdict.view.into())];
            view.tone.undo(picture.full().colour.sample(view.pose.transform_point2(at)))
        };
        let mut prototype = Prototype::painted(picture, proposal, paint);
        prototype.hints.extend(self.views[1..].iter().map(|view| view.pose));
        prototype
    }
}

/// The segments that hold a good share of the seed's places in one view.
fn attached(picture: &Picture, view: &View, places: &[Vec2]) -> Vec<u32> {
    let mut segments: Vec<u32> =
        places.iter().filter_map(|&at| picture.segment_at(view.pose.transform_point2(at))).collect();
    segments.sort_unstable();
    segments
        .chunk_by(u32::eq)
        .filter(|same| same.len() as f32 > 0.45 * places.len() as f32)
        .map(|same| same[0])
        .collect()
}

/// The outline of the connected cells that belong and that hold most of the starts.
fn outline(
    picture: &Picture,
    views: &[View],
    verdicts: &Grid<Verdict>,
    origin: Vec2,
    starts: &[Vec2],
) -> Option<Shape> {
    let pitch = CELL_PX as f32;
    let smooth = verdicts.map(|verdict| verdict.belongs).blurred().map(|belongs| belongs > 0.45);
    let mut inside = smooth.opened(1).grown_into(&smooth, 8);
    let area = inside.area();
    let is_thing = |&(x, y): &(usize, usize)| {
        let cover = |view: &View| picture.cover.nearest(view.pose.transform_point2(origin + point(x, y) * pitch));
        views.iter().all(|view| cover(view) == Some(Cover::Thing))
    };
    inside.fill_holes(|hole| {
        hole.area() < 6 || hole.area() * 3 < area && hole.pixels().filter(is_thing).count() * 3 > hole.area() * 2
    });
    let parts = inside.regions(true, Touch::Corners);
    let mut labels = inside.same_size(usize::MAX);
    parts.iter().enumerate().for_each(|(label, part)| part.paint(&mut labels, label));
    let near = |&at: &Vec2| {
        [Vec2::ZERO, Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y]
            .map(|step| labels.nearest((at - origin) / pitch + step * 1.5))
    };
    let held: Vec<usize> = starts.iter().flat_map(near).flatten().collect();
    let best = (0..parts.len()).max_by_key(|&label| held.iter().filter(|&&other| other == label).count())?;
    let evidence = |at: Vec2, outward: Vec2| {
        let seen = |view: &View| edge_evidence(picture, view.pose.transform_point2(at), view.pose.matrix2 * outward);
        views.iter().map(seen).sum::<f32>() / views.len() as f32
    };
    let shape = Shape::trace(&parts[best], origin, pitch)?.snapped((-2, 3), evidence)?;
    (held.contains(&best) && shape.area >= MIN_AREA_PX as f32).then_some(shape)
}
