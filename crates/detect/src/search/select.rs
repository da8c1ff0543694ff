//! One hit a copy.
//!
//! An edge of the picture belongs to one object. Hits are taken best first, and each claims its edges; a later hit
//! counts only if it has enough edges of its own. So copies that really overlap are all kept.

use std::collections::HashMap;

use glam::Vec2;

use super::scene::Scene;
use super::verify::Hit;

/// A hit must have this share of its visible edges to itself.
const LEAST_OWN_SHARE: f32 = 0.6;
/// If more than the first share of a hit lies on a better one, its own edges must give it the second as confidence.
/// Rings that nearly coincide manage that, and a second reading of one object does not.
const COVERED: (f32, f32) = (0.7, 0.7);
/// Edge directions are told apart in this many steps over half a turn.
const DIRECTIONS: u32 = 8;

/// Takes hits in the order given and keeps those that stand for a further copy.
pub(super) struct Selection<'a> {
    scenes: &'a [Scene<'a>],
    claims: Claims,
    /// Each with the index of its scene.
    pub kept: Vec<(usize, Hit)>,
    /// Indices into `kept`, by place. Copies that overlap are in the same bucket or in neighbouring ones.
    buckets: HashMap<[i32; 2], Vec<usize>>,
    bucket_px: f32,
}

impl<'a> Selection<'a> {
    pub fn new(scenes: &'a [Scene<'a>], picture: (u32, u32)) -> Self {
        let templates = || scenes.iter().map(|scene| (scene.template, scene.template.options.scales()));
        let pitches = templates().map(|(template, [least, _])| (1 << template.judged().level) as f32 * least);
        let radii = templates().map(|(template, [_, most])| template.radius * most);
        let claims = Claims::new(picture, pitches.fold(f32::MAX, f32::min).max(2.0));
        Self { scenes, claims, kept: Vec::new(), buckets: HashMap::new(), bucket_px: 2.0 * radii.fold(1.0, f32::max) }
    }

    /// Whether the hit is kept.
    pub fn offer(&mut self, index: usize, hit: Hit) -> bool {
        let scene = &self.scenes[index];
        let [x, y] = (hit.pose.center / self.bucket_px).floor().as_ivec2().to_array();
        let near = (0..9).filter_map(|n| self.buckets.get(&[x + n % 3 - 1, y + n / 3 - 1])).flatten();
        let near = near.map(|&kept| (&self.scenes[self.kept[kept].0], &self.kept[kept].1));
        let overlap = near.map(|better| overlap((scene, &hit), better)).fold(0.0, f32::max);
        if scene.template.options.max_overlap.is_some_and(|most| f64::from(overlap) > most) {
            return false;
        }
        let least_share = if overlap > COVERED.0 { COVERED.1 / hit.confidence } else { LEAST_OWN_SHARE };
        let is_kept = least_share <= 1.0 && self.claims.own_share(scene, &hit) >= least_share;
        if is_kept {
            self.claims.claim(scene, &hit);
            self.buckets.entry([x, y]).or_default().push(self.kept.len());
            self.kept.push((index, hit));
        }
        is_kept
    }
}

/// The size, in the picture, of a pixel of the stage that gave the score.
fn pitch(scene: &Scene, hit: &Hit) -> f32 {
    (1 << scene.template.judged().level) as f32 * hit.pose.scale
}

/// For each cell of a grid, a bit for each direction in which an edge there is taken.
struct Claims {
    cell_px: f32,
    columns: usize,
    cells: Vec<u8>,
}

impl Claims {
    fn new((width, height): (u32, u32), cell_px: f32) -> Self {
        let [columns, rows] = [width, height].map(|side| (side as f32 / cell_px) as usize + 1);
        Self { cell_px, columns, cells: vec![0; columns * rows] }
    }

    fn index(&self, at: Vec2) -> Option<usize> {
        let Vec2 { x, y } = (at + 0.5) / self.cell_px;
        let index = y as u32 as usize * self.columns + x as u32 as usize;
        (x >= 0.0 && y >= 0.0 && x < self.columns as f32 && index < self.cells.len()).then_some(index)
    }

    fn own_share(&self, scene: &Scene, hit: &Hit) -> f32 {
        let stage = scene.template.judged();
        let view = scene.view(stage, hit.pose.scale);
        let support = stage.contour.support_by_point(view.layer, &view.reduce(&hit.pose), hit.polarity);
        let (transform, size) = (hit.pose.transform(), (1 << stage.level) as f32);
        let own = stage.contour.points.iter().zip(&support).filter(|(point, _)| {
            let cell = self.index(transform.apply(point.position * size));
            cell.is_none_or(|cell| self.cells[cell] == 0 || self.cells[cell] & bit(transform.turn(point.normal)) == 0)
        });
        own.map(|(_, support)| support).sum::<f32>() / support.iter().sum::<f32>().max(f32::MIN_POSITIVE)
    }

    fn claim(&mut self, scene: &Scene, hit: &Hit) {
        let (transform, size) = (hit.pose.transform(), (1 << scene.template.judged().level) as f32);
        // An edge bears out points up to about a pixel and a half to either side.
        let reach = (1.5 * pitch(scene, hit) / self.cell_px).round().max(1.0) as i32;
        for point in &scene.template.edges {
            let (at, normal) = (transform.apply(point.position * size), transform.turn(point.normal));
            let own = bit(normal);
            let bits = own | own.rotate_left(1) | own.rotate_right(1);
            for across in -reach..=reach {
                let beside = at + normal * (across as f32 * self.cell_px);
                for lengthways in -reach / 2..=reach / 2 {
                    let at = beside - normal.perp() * (lengthways as f32 * self.cell_px);
                    if let Some(cell) = self.index(at) {
                        self.cells[cell] |= bits;
                    }
                }
            }
        }
    }
}

fn bit(Vec2 { x, y }: Vec2) -> u8 {
    // This rises with the angle, from 0 to 2 over half a turn, and needs no arc tangent.
    let turn = 1.0 - x * y.signum() / (x.abs() + y.abs());
    1 << ((turn / 2.0 * DIRECTIONS as f32) as u32 % DIRECTIONS)
}

/// The share of a copy that lies within the convex hull of another.
fn overlap((scene, hit): (&Scene, &Hit), (other_scene, other): (&Scene, &Hit)) -> f32 {
    let reach = scene.template.radius * hit.pose.scale + other_scene.template.radius * other.pose.scale;
    if hit.pose.center.distance(other.pose.center) > reach {
        return 0.0;
    }
    let (transform, hull) = (other.pose.inverse().compose(&hit.pose).transform(), &other_scene.template.hull);
    let is_inside = |&place: &Vec2| {
        let sides = hull.iter().zip(hull.iter().cycle().skip(1));
        let at = transform.apply(place);
        let mut turns = sides.map(|(&from, to)| (to - from).perp_dot(at - from));
        turns.clone().all(|turn| turn >= 0.0) || turns.all(|turn| turn <= 0.0)
    };
    let places = scene.template.swatches.places();
    let count = places.len().max(1);
    places.filter(is_inside).count() as f32 / count as f32
}
