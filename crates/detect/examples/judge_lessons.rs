//! Prints what the detector's judges are asked about generated scenes, with the right answers; see `fit/README.md`.
//!
//! Usage: `judge_lessons FIRST COUNT`. Each line has a judge's name, the scene's number, the answer and the measures.

use std::error::Error;

use alcon_detect::{Lesson, Level, Object, Options, lessons};
use alcon_scenes::{Family, Ground, Layout, Scene};
use glam::Vec2;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use rayon::prelude::*;

/// Far from the seeds of the tests, the benchmarks and the outline score.
const FIRST_SEED: u64 = 1 << 51;

/// Many small things that touch.
fn crowd(seed: u64, dice: &mut Pcg64) -> Option<Scene> {
    let family = *[Family::Tablet, Family::Tablet, Family::Capsule, Family::Sweet, Family::Oddment].choose(dice)?;
    let scene = Scene::builder(seed).photo(true).family(family).layout(Layout::Touching).size(640, 480);
    scene.kinds(2).total(dice.random_range(40..90)).object_size_px(dice.random_range(22..44)).render().ok()
}

/// A ground with next to nothing on it.
fn bare(seed: u64, dice: &mut Pcg64) -> Option<Scene> {
    let ground = *[Ground::Mottled, Ground::Mottled, Ground::Mottled, Ground::Wood, Ground::Landscape].choose(dice)?;
    Scene::builder(seed).ground(ground).kinds(*[0, 0, 0, 1].choose(dice)?).copies(1).render().ok()
}

fn scene(seed: u64) -> Option<(Scene, Option<Level>)> {
    let dice = &mut Pcg64::seed_from_u64(seed);
    match (seed - FIRST_SEED) % 20 {
        19 => return Some((crowd(seed, dice)?, None)),
        18 => return Some((bare(seed, dice)?, None)),
        _ => {}
    }
    let photo = dice.random_bool(0.38);
    let usual = *if photo { Family::PHOTO } else { Family::CONTEST }.choose(dice)?;
    let mut scene = Scene::builder(seed).photo(photo).jpeg_quality(dice.random_range(55..95));
    scene = match dice.random_range(0..10) {
        0..4 if !photo || dice.random_bool(0.5) => scene.family(Family::Oddment).kinds(dice.random_range(3..=6)),
        4..6 if !photo => scene.family(Family::Mixed),
        6..8 if photo => scene.family(usual).one_offs(dice.random_range(1..=2)),
        7 if !photo => scene.family(*[Family::Thin, Family::Cutout].choose(dice)?),
        6 => scene.family(*[Family::Page, Family::Plain, Family::Thin, Family::Plain].choose(dice)?),
        _ => scene.family(usual),
    };
    if photo && dice.random_bool(0.3) {
        scene = scene.copies(dice.random_range(1..=2));
    }
    let is_busy = !photo && dice.random_bool(0.2);
    if dice.random_bool(0.1) {
        scene = scene.layout(Layout::Apart);
    } else if photo && dice.random_bool(0.25) {
        scene = scene.layout(Layout::Touching);
    }
    if is_busy {
        scene = scene.ground(*[Ground::Wood, Ground::Cloth, Ground::Mottled].choose(dice)?);
    }
    Some((scene.render().ok()?, (!photo && !is_busy).then_some(Level::Three)))
}

fn ramp(value: f32, zero: f32, one: f32) -> f32 {
    ((value - zero) / (one - zero)).clamp(0.0, 1.0)
}

fn diameter(points: &[Vec2]) -> f32 {
    let farthest = |from: Vec2| points.iter().copied().max_by(|a, b| a.distance(from).total_cmp(&b.distance(from)));
    let one_end = points.first().and_then(|&first| farthest(first)).unwrap_or_default();
    farthest(one_end).unwrap_or_default().distance(one_end)
}

/// How an outline lies on an object, hidden parts included.
#[derive(Default)]
struct Overlap {
    /// What they have in common, as shares of the outline's area and of the object's.
    purity: f32,
    coverage: f32,
    /// The lesser of their lengths over the greater.
    lengths: f32,
}

/// The overlap with the object that fills most of the outline.
fn overlap(scene: &Scene, lesson: &Lesson) -> Overlap {
    let places: Vec<Vec2> = lesson.places.iter().map(|&at| at.into()).collect();
    let owner = |at: &Vec2| scene.owner((at.x + 0.5) as u32, (at.y + 0.5) as u32);
    let mut owners: Vec<usize> = places.iter().filter_map(owner).collect();
    owners.sort_unstable();
    let compare = |same: &[usize]| {
        let Object { label, center, angle, scale, .. } = scene.objects[same[0]];
        let (artwork, scale) = (&scene.artwork[&label], scale.unwrap_or(1.0) as f32);
        let middle = Vec2::new(artwork.width() as f32, artwork.height() as f32) / 2.0;
        let (center, turn) = (glam::DVec2::from(center).as_vec2(), Vec2::from_angle(angle.to_radians() as f32));
        let is_inside = |at: &&Vec2| {
            let pixel = (turn.rotate(**at - center) / scale + middle).floor().as_ivec2().as_uvec2();
            owner(at) == Some(same[0])
                || artwork.get_pixel_checked(pixel.x, pixel.y).is_some_and(|pixel| pixel[3] > 127)
        };
        let opaque = artwork.enumerate_pixels().step_by(7).filter(|pixel| pixel.2[3] > 127);
        let whole: Vec<Vec2> = opaque.map(|(x, y, _)| Vec2::new(x as f32, y as f32) * scale).collect();
        let purity = places.iter().filter(is_inside).count() as f32 / places.len() as f32;
        let coverage = purity * lesson.area / (7.0 * scale * scale * whole.len() as f32);
        let lengths = diameter(&places) / diameter(&whole);
        Overlap { purity, coverage, lengths: lengths.min(1.0 / lengths) }
    };
    let common = owners.chunk_by(usize::eq).filter(|same| 5 * same.len() > places.len());
    common.map(compare).max_by(|a, b| a.purity.total_cmp(&b.purity)).unwrap_or_default()
}

/// Whether its box would count in the contest.
fn is_right_box(scene: &Scene, lesson: &Lesson) -> bool {
    let [low, high] = lesson.corners.map(Vec2::from);
    scene.objects.iter().any(|object| {
        let [x1, y1, x2, y2] = <[u32; 4]>::from(object.bounds).map(|side| side as f32);
        let common = (high.min([x2, y2].into()) - low.max([x1, y1].into())).max(Vec2::ZERO).element_product();
        common >= 0.7 * (x2 - x1) * (y2 - y1) && common >= 0.5 * (high - low).element_product()
    })
}

/// The share of a part's places that are like most of its host's: of the same object, or whatever `class` makes of that.
fn kinship(scene: &Scene, lesson: &Lesson, class: impl Fn(usize) -> usize) -> f32 {
    let class = |&[x, y]: &[f32; 2]| scene.owner((x + 0.5) as u32, (y + 0.5) as u32).map(&class);
    let mut classes: Vec<usize> = lesson.host.iter().filter_map(class).collect();
    classes.sort_unstable();
    let Some(host) = classes.chunk_by(usize::eq).max_by_key(|same| same.len()) else { return 0.0 };
    lesson.places.iter().filter(|at| class(at) == Some(host[0])).count() as f32 / lesson.places.len() as f32
}

fn answer(scene: &Scene, lesson: &Lesson) -> f32 {
    match lesson.judge {
        "joints" => ramp(kinship(scene, lesson, |object| object), 0.3, 0.65),
        "kinds" => ramp(kinship(scene, lesson, |object| scene.objects[object].label as usize), 0.3, 0.65),
        "objects" => f32::from(is_right_box(scene, lesson)),
        _ => wholeness(scene, lesson),
    }
}

fn wholeness(scene: &Scene, lesson: &Lesson) -> f32 {
    let Overlap { purity, coverage, lengths } = overlap(scene, lesson);
    match lesson.judge {
        // A large part of an object is worth a search too, since its copies may complete it.
        "proposals" => ramp(purity, 0.65, 0.92) * ramp(coverage, 0.1, 0.92).powi(2),
        _ => ramp(purity, 0.7, 0.95) * ramp(coverage, 0.55, 0.92) * ramp(lengths, 0.7, 0.94),
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, first, count] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: judge_lessons FIRST COUNT".into());
    };
    let (first, count): (u64, u64) = (first.parse()?, count.parse()?);
    let teach = |number: u64| {
        let Some((scene, level)) = scene(FIRST_SEED + number) else { return Ok(()) };
        for lesson in lessons(&scene.image, &Options { level, ..Options::default() })? {
            let answer = answer(&scene, &lesson);
            let measures: Vec<String> = lesson.measures.iter().map(|measure| format!("{measure:.4}")).collect();
            println!("{} {number} {answer:.3} {}", lesson.judge, measures.join(" "));
        }
        Ok::<_, alcon_detect::Error>(())
    };
    Ok((first..first + count).par_bridge().try_for_each(teach)?)
}
