//! What a format cannot hold of a data set.

use crate::{Annotation, Dataset, Format, counted};

/// A note for each thing that is dropped or changed.
pub fn list(dataset: &Dataset, format: Format) -> Vec<String> {
    use Format::{AlconResults, AlconTruth, Coco, Csv, Signate, Text, Voc, Yolo};
    let count = |test: fn(&Annotation) -> bool| dataset.boxes().filter(|annotation| test(annotation)).count();
    let is_alcon = matches!(format, AlconTruth | AlconResults);
    let is_ranked = count(|annotation| annotation.confidence.is_none()) == 0;
    let keeps_confidence = matches!(format, Coco | Voc | Csv) || (is_ranked && !is_alcon);
    let keeps_difficult = matches!(format, Voc | Text(_) | Csv);
    let crowds = count(|annotation| annotation.crowd);
    let poses = dataset.images.iter().map(|image| image.poses.len()).sum();
    let sizes = dataset.images.iter().filter(|image| image.size.is_some()).count();
    let empty = dataset.images.iter().filter(|image| image.boxes.is_empty()).count();
    let own_areas = count(|annotation| annotation.area.is_some_and(|area| area != annotation.rect.area()));
    let fractional =
        count(|annotation| annotation.rect.corners().iter().any(|corner| (corner - corner.round()).abs() > 1e-6));

    let losses = [
        (!keeps_confidence, "the confidence", count(|annotation| annotation.confidence.is_some()), "box"),
        (!keeps_difficult, "the difficult mark", count(|annotation| annotation.difficult), "box"),
        (!keeps_difficult && format != Coco, "the crowd mark", crowds, "box"),
        (
            !matches!(format, Coco | Voc | Csv | AlconResults),
            "the representative mark",
            count(|annotation| annotation.representative),
            "box",
        ),
        (format != Coco, "the outline's area", own_areas, "box"),
        (format != Csv, "the centre, angle and visible share", poses, "object"),
        (is_alcon, "the fractions of a pixel", fractional, "box"),
        (is_alcon || matches!(format, Text(_) | Yolo | Signate), "the size", sizes, "image"),
        (format == Signate, "the name", empty, "empty image"),
        (format == Signate && dataset.format != Signate, "the class", dataset.boxes().count(), "box"),
    ];
    let dropped = losses.into_iter().filter(|&(is_lost, _, count, _)| is_lost && count > 0);
    let mut notes: Vec<String> =
        dropped.map(|(_, what, count, noun)| format!("{format} drops {what} of {}", counted(count, noun))).collect();
    if crowds > 0 && matches!(format, Voc | Text(_)) {
        notes.push(format!("{format} has no crowd mark, and marks {} as difficult instead", counted(crowds, "box")));
    }
    if format != Coco && (dataset.images_are_unnamed || dataset.classes_are_unnamed) {
        notes.push("the input has COCO ids but no names, so the ids stand in for them".into());
    }
    notes
}
