//! Draws the scenes on which the detector's outline score is fitted; see `fit/README.md`.
//!
//! Usage: `outline_scenes FOLDER COUNT`. Beside each picture goes a map of which object shows where.

use std::error::Error;
use std::path::Path;

use alcon_scenes::{Builder, Family, Ground, Layout, Scene};
use image::{GrayImage, Luma};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use rayon::prelude::*;

/// Far from the seeds of the tests and the benchmarks.
const FIRST_SEED: u64 = 1 << 50;

fn describe(seed: u64) -> Builder {
    use Ground::*;
    let dice = &mut Pcg64::seed_from_u64(seed);
    let photo = dice.random_bool(0.36);
    let usual = *if photo { Family::PHOTO } else { Family::CONTEST }.choose(dice).unwrap_or(&Family::Mixed);
    let family = if dice.random_bool(if photo { 0.4 } else { 0.6 }) { Family::Oddment } else { usual };
    let mut scene = Scene::builder(seed).size(768, 512).photo(photo).family(family);
    if !photo {
        let ground = [White, White, White, White, Wood, Cloth, Mottled, Dark].choose(dice).unwrap_or(&White);
        let ground = if family == Family::Page && dice.random_bool(0.7) { White } else { *ground };
        scene = scene.ground(ground).shadow(dice.random_range(0.03..0.42)).cut_by_border(dice.random_bool(0.2));
        scene = scene.blur_sigma_px(dice.random_range(0.3..1.0));
    }
    if family == Family::Oddment {
        scene = scene.kinds(dice.random_range(3..=8)).copies(dice.random_range(2..=4));
        if photo && dice.random_bool(0.4) {
            scene = scene.copies(1).object_size_px(dice.random_range(130..200));
        }
    }
    if !photo && dice.random_bool(0.1) { scene.layout(Layout::Touching) } else { scene }
}

fn save(folder: &Path, number: u64) -> image::ImageResult<()> {
    let Ok(scene) = describe(FIRST_SEED + number).render() else { return Ok(()) };
    let owner = |x, y| Luma([scene.owner(x, y).map_or(0, |index| index as u8 + 1)]);
    GrayImage::from_fn(scene.image.width(), scene.image.height(), owner)
        .save(folder.join(format!("{number}_owners.png")))?;
    scene.image.save(folder.join(format!("{number}.png")))
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, folder, count] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: outline_scenes FOLDER COUNT".into());
    };
    std::fs::create_dir_all(folder)?;
    Ok((0..count.parse()?).par_bridge().try_for_each(|number| save(folder.as_ref(), number))?)
}
