//! Boxes that are given as shares of their image's size.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::wording::quoted;
use crate::{Annotation, Dataset, Error, Format, ReadOptions, Rect, formats};

/// Fills in the sizes of the images, and scales the boxes that are shares of them.
pub fn in_pixels(mut dataset: Dataset, options: &ReadOptions, other: Option<&Dataset>) -> Result<Dataset, Error> {
    let others = other.map_or(&[][..], |other| &other.images);
    let sized = || others.iter().filter_map(|image| Some((image, image.size?)));
    let borrowable: FxHashMap<_, _> = sized()
        .map(|(image, size)| (image.alias_key(), size))
        .chain(sized().map(|(image, size)| (image.key(), size)))
        .collect();
    let are_single = dataset.is_single_image && other.is_some_and(|other| other.is_single_image);
    let sizes: Vec<_> = (dataset.images.par_iter())
        .map(|image| {
            options.sizes.of(image, if are_single { others[0].size } else { borrowable.get(image.key()).copied() })
        })
        .collect();

    let are_shares = matches!(dataset.format, Format::Yolo | Format::OpenImages);
    for (image, size) in dataset.images.iter_mut().zip(sizes) {
        image.size = size?;
        if !are_shares || image.boxes.is_empty() {
            continue;
        }
        let Some((width, height)) = image.size else {
            let example = sized()
                .next()
                .map(|(image, _)| format!("; the other side names others, such as {}", quoted(image.key())));
            let message = format!(
                "the boxes are shares of the image's size, but no size is known for {}: give --sizes or --images{}",
                quoted(image.key()),
                example.unwrap_or_default()
            );
            return Err(Error::invalid(image.file.as_ref().unwrap_or(&dataset.source), message));
        };
        let size = [f64::from(width), f64::from(height)];
        for Annotation { rect, .. } in &mut image.boxes {
            *rect = match dataset.format {
                Format::Yolo => formats::yolo::in_pixels(*rect, size, options.coordinates),
                _ => Rect::from_corners(std::array::from_fn(|index| rect.corners()[index] * size[index % 2])),
            };
        }
    }
    Ok(dataset)
}
