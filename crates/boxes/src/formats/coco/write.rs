//! Writes a COCO document, an entry a line. `representative` is an addition that other tools pass over.

use std::fmt::Write;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::syntax::json::string;
use crate::{Dataset, Image};

pub fn write(dataset: &Dataset, classes: &[String]) -> String {
    let images = &dataset.images;
    let image_ids = ids(images.iter().map(|image| (image.id.as_deref(), image.key())).collect());
    let class_ids = ids((0..).zip(classes).map(|(class, name)| (dataset.classes.id(class), name.as_str())).collect());

    let mut text = String::from("{\n\"info\": {},\n\"licenses\": [],\n");
    let image_lines = images.iter().zip(&image_ids).map(|(image, id)| {
        let name = (!dataset.images_are_unnamed).then(|| format!(", \"file_name\": {}", string(&image.name)));
        let size = image.size.map(|(width, height)| format!(", \"width\": {width}, \"height\": {height}"));
        format!("{{\"id\": {id}{}{}}},\n", name.unwrap_or_default(), size.unwrap_or_default())
    });
    section(&mut text, "images", image_lines, ",");
    let class_lines = classes.iter().zip(&class_ids).map(|(name, id)| match dataset.classes_are_unnamed {
        true => format!("{{\"id\": {id}}},\n"),
        false => format!("{{\"id\": {id}, \"name\": {}, \"supercategory\": \"\"}},\n", string(name)),
    });
    section(&mut text, "categories", class_lines, ",");

    let take_ids = |next: &mut usize, image: &Image| Some(std::mem::replace(next, *next + image.boxes.len()));
    let first_ids: Vec<usize> = images.iter().scan(1, take_ids).collect();
    let of_image = |(image, id, first): (&Image, &String, usize)| annotations(image, id, first, &class_ids);
    let lines: Vec<String> = (images, &image_ids, first_ids).into_par_iter().map(of_image).collect();
    section(&mut text, "annotations", lines, "\n}");
    text
}

/// Each line ends in a comma, and the last must not.
fn section(text: &mut String, name: &str, lines: impl IntoIterator<Item = String>, end: &str) {
    let _ = writeln!(text, "\"{name}\": [");
    text.extend(lines);
    text.truncate(text.trim_end_matches([',', '\n']).len());
    let _ = writeln!(text, "\n]{end}");
}

fn annotations(image: &Image, image_id: &str, first_id: usize, class_ids: &[String]) -> String {
    let mut text = String::new();
    for (id, annotation) in (first_id..).zip(&image.boxes) {
        let ([x, y, width, height], class) = (annotation.rect.xywh(), &class_ids[annotation.class as usize]);
        let (area, crowd) = (annotation.area.unwrap_or(width * height), u8::from(annotation.crowd));
        let _ = write!(
            text,
            "{{\"id\": {id}, \"image_id\": {image_id}, \"category_id\": {class}, \
             \"bbox\": [{x}, {y}, {width}, {height}], \"area\": {area}, \"iscrowd\": {crowd}"
        );
        if let Some(confidence) = annotation.confidence {
            let _ = write!(text, ", \"score\": {confidence}");
        }
        text += if annotation.representative { ", \"representative\": true},\n" } else { "},\n" };
    }
    text
}

/// The ids that there are, as JSON, if they are complete. Else they count from 1 in the order of the names,
/// which keeps the order in which the `coco` metric breaks ties.
fn ids(entries: Vec<(Option<&str>, &str)>) -> Vec<String> {
    let distinct: FxHashSet<&str> = entries.iter().filter_map(|entry| entry.0).collect();
    if distinct.len() == entries.len() {
        let is_number = |id: &str| id.parse::<i128>().is_ok_and(|number| number.to_string() == id);
        return entries
            .iter()
            .filter_map(|entry| entry.0)
            .map(|id| if is_number(id) { id.into() } else { string(id) })
            .collect();
    }
    let mut order: Vec<usize> = (0..entries.len()).collect();
    order.sort_by_key(|&index| entries[index].1);
    let mut ids = vec![String::new(); entries.len()];
    for (id, index) in (1..).zip(order) {
        ids[index] = format!("{id}");
    }
    ids
}
