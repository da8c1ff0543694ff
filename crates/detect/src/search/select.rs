//! One hit a copy.
//!
//! An edge of the picture belongs to one object. Hits are taken best first, and each claims its edges; a later hit
//! counts only if it has enough edges of its own. Boxes play no part, so copies that really overlap are all kept.

use std::f32::consts::PI;

use super::scene::Scene;
use super::verify::Hit;
use crate::geometry::{Point, along, distance, dot, length};

/// A hit must have this share of its visible edges to itself.
const LEAST_OWN_SHARE: f32 = 0.6;
/// Edge directions are told apart in this many steps over half a turn.
const DIRECTIONS: u32 = 8;

/// The hits that stand for a copy each, with the index of their scene. `hits` come best first.
pub(super) fn select(scenes: &[Scene], hits: Vec<(usize, Hit)>) -> Vec<(usize, Hit)> {
    let pitches = hits.iter().map(|(index, hit)| pitch(&scenes[*index], hit));
    let Some(cell_px) = pitches.reduce(f32::min) else { return hits };
    let mut claims = Claims::new(scenes[0].image.dimensions(), cell_px.max(2.0));
    let mut kept: Vec<(usize, Hit)> = Vec::new();
    for (index, hit) in hits {
        let scene = &scenes[index];
        let overlaps = |limit: f64| {
            kept.iter().any(|(other, better)| f64::from(overlap((scene, &hit), (&scenes[*other], better))) > limit)
        };
        if claims.own_share(scene, &hit) >= LEAST_OWN_SHARE && !scene.template.options.max_overlap.is_some_and(overlaps)
        {
            claims.claim(scene, &hit);
            kept.push((index, hit));
        }
    }
    kept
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

    fn index(&self, at: Point) -> Option<usize> {
        let [x, y] = at.map(|value| (value + 0.5) / self.cell_px);
        let index = y as u32 as usize * self.columns + x as u32 as usize;
        (x >= 0.0 && y >= 0.0 && x < self.columns as f32 && index < self.cells.len()).then_some(index)
    }

    fn own_share(&self, scene: &Scene, hit: &Hit) -> f32 {
        let stage = scene.template.judged();
        let view = scene.view(stage, hit.pose.scale);
        let support = stage.contour.support_by_point(view.layer, &view.reduce(&hit.pose), hit.polarity);
        let (transform, size) = (hit.pose.transform(), (1 << stage.level) as f32);
        let own = stage.contour.points.iter().zip(&support).filter(|(point, _)| {
            let cell = self.index(transform.apply(point.position.map(|value| value * size)));
            cell.is_none_or(|cell| self.cells[cell] == 0 || self.cells[cell] & bit(transform.turn(point.normal)) == 0)
        });
        own.map(|(_, support)| support).sum::<f32>() / support.iter().sum::<f32>().max(f32::MIN_POSITIVE)
    }

    fn claim(&mut self, scene: &Scene, hit: &Hit) {
        let (transform, size) = (hit.pose.transform(), (1 << scene.template.judged().level) as f32);
        // An edge bears out points up to about a pixel and a half to either side.
        let reach = (1.5 * pitch(scene, hit) / self.cell_px).round().max(1.0) as i32;
        for point in &scene.template.edges {
            let (at, normal) =
                (transform.apply(point.position.map(|value| value * size)), transform.turn(point.normal));
            let own = bit(normal);
            let bits = own | own.rotate_left(1) | own.rotate_right(1);
            for across in -reach..=reach {
                let beside = along(at, normal, across as f32 * self.cell_px);
                for lengthways in -reach / 2..=reach / 2 {
                    let at = along(beside, [normal[1], -normal[0]], lengthways as f32 * self.cell_px);
                    if let Some(cell) = self.index(at) {
                        self.cells[cell] |= bits;
                    }
                }
            }
        }
    }
}

fn bit([x, y]: Point) -> u8 {
    // A stand-in for the angle that rises with it, from 0 to π, and needs no arc tangent.
    let angle = (1.0 - x * y.signum() / (x.abs() + y.abs())) * PI / 2.0;
    1 << ((angle / PI * DIRECTIONS as f32) as u32 % DIRECTIONS)
}

/// The share of a copy that lies within the convex hull of another.
fn overlap((scene, hit): (&Scene, &Hit), (other_scene, other): (&Scene, &Hit)) -> f32 {
    let radius = |scene: &Scene, hit: &Hit| {
        scene.template.hull.iter().map(|&corner| length(corner)).fold(0.0, f32::max) * hit.pose.scale
    };
    if distance(hit.pose.center, other.pose.center) > radius(scene, hit) + radius(other_scene, other) {
        return 0.0;
    }
    let (transform, hull) = (other.pose.inverse().compose(&hit.pose).transform(), &other_scene.template.hull);
    let is_inside = |&place: &Point| {
        let sides = hull.iter().zip(hull.iter().cycle().skip(1));
        let at = transform.apply(place);
        let mut turns = sides.map(|(&from, to)| dot([from[1] - to[1], to[0] - from[0]], along(at, from, -1.0)));
        turns.clone().all(|turn| turn >= 0.0) || turns.all(|turn| turn <= 0.0)
    };
    let places = scene.template.swatches.places();
    let count = places.len().max(1);
    places.filter(is_inside).count() as f32 / count as f32
}
