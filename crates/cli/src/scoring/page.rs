//! A score as an HTML report.

use std::path::Path;

use alcon_boxes::write_atomically;
use alcon_report::{Report, ReportEntry, ReportPicture};
use alcon_runner::batch;
use alcon_score::{ClassScore, Score};
use anyhow::Result;

use super::picture_folder::PictureFolder;
use super::tables;
use crate::terminal;

/// `score` has pairings. An image whose picture is missing or unreadable is shown as boxes alone.
pub fn save(score: &Score, results: &Path, folder: &PictureFolder, path: &Path) -> Result<()> {
    let name = results.display().to_string();
    let report = Report {
        title: format!("{}: {} for {name}", score.title(), tables::value(score.metric, score.value)),
        notes: score.notes.clone(),
        tables: figures(score),
        entries: vec![ReportEntry { name: &name, score, seconds: None, runs: Vec::new() }],
        pictures: pictures(score, folder)?,
    };
    Ok(write_atomically(path, report.to_html())?)
}

fn figures(score: &Score) -> Vec<(&'static str, Vec<Vec<String>>)> {
    // COCO's -1 stands for no value.
    let shown = |value: Option<f64>| {
        value.filter(|&value| value >= 0.0).map_or("-".into(), |value| format!("{}", (value * 1e4).round() / 1e4))
    };
    let (names, values) = score.summary.iter().map(|(name, value)| (name.clone(), shown(Some(*value)))).unzip();
    let row = |ClassScore { name, value, curve }: &ClassScore| {
        vec![name.clone(), curve.truths().to_string(), curve.detections().to_string(), shown(*value)]
    };
    let header = ["class", "truths", "results", "AP"].map(String::from).into();
    let classes = [header].into_iter().chain(score.classes.iter().map(row)).collect();
    let tables = [
        (!score.summary.is_empty()).then(|| ("Figures", vec![names, values])),
        (!score.classes.is_empty()).then_some(("Classes", classes)),
    ];
    tables.into_iter().flatten().collect()
}

fn pictures(score: &Score, folder: &PictureFolder) -> Result<Vec<ReportPicture>> {
    let (mut pictures, mut owners, mut files) = (Vec::new(), Vec::new(), Vec::new());
    for image in &score.images {
        if let Some(file) = folder.find(&image.name)? {
            owners.push(pictures.len());
            files.push(file.to_owned());
        }
        pictures.push(ReportPicture {
            title: image.name.clone(),
            name: image.name.clone(),
            size: image.size,
            jpeg: None,
        });
    }
    if files.is_empty() {
        terminal::note("the report shows boxes alone; --images names the folder of the pictures");
    }
    let preview = |index: usize, _: &_| -> Result<_> {
        let image = alcon_images::load(&files[index])?;
        Ok((image.dimensions(), alcon_images::encode_preview(&image, ReportPicture::pixel_budget(files.len()))?))
    };
    batch(&files, preview, |index, preview| {
        let picture = &mut pictures[owners[index]];
        match preview {
            Ok((size, jpeg)) => (picture.size, picture.jpeg) = (picture.size.or(Some(size)), Some(jpeg)),
            Err(error) => terminal::note(error),
        }
        anyhow::Ok(())
    })?;
    Ok(pictures)
}
