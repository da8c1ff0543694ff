//! The pictures of `score --plots`.

use std::path::{Path, PathBuf};

use alcon_boxes::{counted, image_key, safe_file_name, spreadsheet_text, write_atomically};
use alcon_images::Encoding;
use alcon_report::{draw_pairs, draw_pixel_map, draw_top_detection, plot_class, plot_pr_auc};
use alcon_score::{ImageScore, Metric, Score};
use anyhow::{Result, ensure};
use image::{Rgb, RgbImage};
use rayon::prelude::*;

use super::picture_folder::PictureFolder;
use super::tables;
use crate::guard::Guard;
use crate::pictures::{PictureFile, distinct_stems};
use crate::{table, terminal};

pub fn save(score: &Score, pictures: &PictureFolder, folder: &Path, guard: &mut Guard) -> Result<()> {
    save_curves(score, folder, guard)?;
    if score.metric == Metric::PrAuc {
        let path = folder.join("ranked.csv");
        guard.file(&path)?;
        let mut rows = vec![tables::RANKED_HEADER.map(String::from).to_vec()];
        rows.extend(tables::ranked_rows(score));
        rows.iter_mut().for_each(|row| row[0] = spreadsheet_text(&row[0]).into());
        write_atomically(&path, table::csv(&rows)?)?;
    }
    save_overlays(score, pictures, folder, guard)
}

/// `NAME.png` for each class.
pub fn save_curves(score: &Score, folder: &Path, guard: &mut Guard) -> Result<()> {
    let is_pr_auc = score.metric == Metric::PrAuc;
    let names = score.classes.iter().map(|class| (if is_pr_auc { "pr-auc" } else { &class.name }, "png"));
    let files = files(folder, names, guard)?;
    score.classes.par_iter().zip(files).try_for_each(|(class, file)| {
        file.save(&if is_pr_auc { plot_pr_auc(&class.curve, score.value) } else { plot_class(class) })
    })
}

/// A file for each stem and extension. The stems come from annotations, so they are made safe and distinct.
fn files<'a>(
    folder: &Path,
    names: impl Iterator<Item = (&'a str, &'a str)>,
    guard: &mut Guard,
) -> Result<Vec<PictureFile>> {
    let (wanted, extensions): (Vec<PathBuf>, Vec<&str>) =
        names.map(|(stem, extension)| (PathBuf::from(safe_file_name(stem) + ".png"), extension)).unzip();
    let named = distinct_stems(&wanted).into_iter().zip(extensions);
    named.map(|(stem, extension)| PictureFile::new(folder.join(format!("{stem}.{extension}")), guard)).collect()
}

fn save_overlays(score: &Score, pictures: &PictureFolder, folder: &Path, guard: &mut Guard) -> Result<()> {
    let (subfolder, draw): (_, fn(&mut RgbImage, &ImageScore)) = match score.metric {
        Metric::Pixel => ("pixels", draw_pixel_map),
        Metric::PrAuc => ("IoU", draw_top_detection),
        _ => ("IoU", draw_pairs),
    };
    let mut drawable = Vec::new();
    for image in &score.images {
        let picture = pictures.find(&image.name)?;
        // A map of pixels says all without the picture under it.
        if picture.is_some() || (score.metric == Metric::Pixel && image.size.is_some()) {
            drawable.push((image, picture));
        }
    }
    if drawable.len() < score.images.len() {
        let lacking = counted(score.images.len() - drawable.len(), "image");
        terminal::note(format_args!("no picture was found to draw on for {lacking}; --images names their folder"));
    }
    if drawable.is_empty() {
        return Ok(());
    }

    let folder = folder.join(subfolder);
    guard.folder(&folder)?;
    let names = drawable.iter().map(|&(image, picture)| {
        let own = picture.filter(|path| Encoding::of(path).is_some()).and_then(|path| path.extension()?.to_str());
        (image_key(&image.name), own.unwrap_or("png"))
    });
    let files = files(&folder, names, guard)?;
    drawable.par_iter().zip(files).try_for_each(|(&(image, picture), file)| {
        let mut canvas = picture.map_or_else(|| blank(image), |path| Ok(alcon_images::load(path)?))?;
        draw(&mut canvas, image);
        file.save(&canvas)
    })
}

fn blank(image: &ImageScore) -> Result<RgbImage> {
    let (width, height) = image.size.unwrap_or((1, 1));
    let limit = alcon_images::MAX_PIXELS;
    ensure!(
        u64::from(width) * u64::from(height) <= limit,
        "{:?} is too large to draw: the limit is {limit} pixels",
        image.name
    );
    Ok(RgbImage::from_pixel(width, height, Rgb([255; 3])))
}
