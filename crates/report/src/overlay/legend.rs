//! The counts below a drawing.

use std::collections::BTreeMap;

use alcon_boxes::Object;
use image::RgbImage;

use super::{MIN_LETTER_HEIGHT, is_doubtful};
use crate::pen::{Area, BLACK, Lettering, PALETTE, WHITE, clipped, colour_of};

/// The legend lists this many kinds, the most numerous ones.
const MAX_LEGEND_KINDS: usize = 60;

/// Each entry's text, and the label whose colour it has.
fn entries(objects: &[Object], names: &[String]) -> Vec<(String, Option<u32>)> {
    let mut counts = BTreeMap::new();
    objects.iter().for_each(|object| *counts.entry(object.label).or_insert(0) += 1);
    let mut counts: Vec<(u32, usize)> = counts.into_iter().collect();
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let unlisted = counts.len().saturating_sub(MAX_LEGEND_KINDS);
    counts.truncate(MAX_LEGEND_KINDS);
    counts.sort_unstable();

    let kinds = counts.into_iter().map(|(label, count)| {
        let name = match names.get(label as usize) {
            Some(name) if names.len() > PALETTE.len() => format!("{label} {}", clipped(name, 24)),
            Some(name) => clipped(name, 24),
            None => format!("kind {label}"),
        };
        (format!("{name} × {count}"), Some(label))
    });
    let doubtful = objects.iter().filter(|object| is_doubtful(object)).count();
    let remarks = [
        (unlisted > 0).then(|| format!("and {unlisted} more kinds")),
        Some(format!("total {}", objects.len())),
        (doubtful > 0).then(|| format!("? {doubtful} doubtful")),
        (!objects.is_empty()).then(|| "★ representative".into()),
    ];
    kinds.chain(remarks.into_iter().flatten().map(|remark| (remark, None))).collect()
}

/// The legend goes below the picture, where it hides no object and moves no pixel.
pub fn with_legend(picture: RgbImage, objects: &[Object], names: &[String]) -> RgbImage {
    let entries = entries(objects, names);
    let (width, height) = picture.dimensions();
    let lettering = Lettering { height: (width.min(4 * height) as i32 / 50).max(MIN_LETTER_HEIGHT + 3) };
    let gap = lettering.height / 2;
    let (mut x, mut y) = (gap, height as i32 + gap);
    let mut places = Vec::new();
    for (text, _) in &entries {
        if x > gap && x + lettering.width(text) > width as i32 {
            (x, y) = (gap, y + lettering.height + gap);
        }
        places.push((x, y));
        x += lettering.width(text) + gap;
    }

    let full_height = (y + lettering.height + gap) as u32;
    let (mut samples, length) = (picture.into_raw(), 3 * width as usize * full_height as usize);
    samples.reserve_exact(length.saturating_sub(samples.len()));
    samples.resize(length, WHITE[0]);
    let mut canvas = RgbImage::from_raw(width, full_height, samples).expect("the samples were resized to fit");
    Area { x: 0, y: height as i32, width: width as i32, height: 1 }.fill(&mut canvas, BLACK);
    for ((text, label), place) in entries.iter().zip(places) {
        lettering.write(&mut canvas, place, text, label.map_or(WHITE, colour_of));
    }
    canvas
}
