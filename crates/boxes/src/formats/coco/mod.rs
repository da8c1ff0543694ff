//! COCO JSON: a document with images, categories and annotations, or a bare list of results.

mod entries;
mod pieces;
mod quick;
mod write;

use std::path::Path;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

use self::entries::{Entries, Run};
pub use self::write::write;
use crate::builder::Part;
use crate::sizes::checked_size;
use crate::syntax::json::{self, Number, Written};
use crate::syntax::{Source, checked_name};
use crate::wording::quoted;
use crate::{Dataset, Error, Format, Image, counted, listed};

#[derive(Deserialize)]
struct Document<'a> {
    #[serde(borrow)]
    images: Option<Vec<ImageEntry<'a>>>,
    categories: Option<Vec<Category<'a>>>,
    annotations: Option<Entries<'a>>,
}

#[derive(Deserialize)]
struct ImageEntry<'a> {
    #[serde(borrow)]
    id: Written<'a>,
    file_name: Option<Written<'a>>,
    /// LVIS names its images only here.
    coco_url: Option<Written<'a>>,
    width: Option<Number>,
    height: Option<Number>,
}

#[derive(Deserialize)]
struct Category<'a> {
    #[serde(borrow)]
    id: Written<'a>,
    name: Option<Written<'a>>,
}

pub fn parse_list(source: Source) -> Result<Part, Error> {
    let inside = source.text.trim_ascii().strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    let entries = inside.and_then(Entries::parse_run).map_or_else(|| json::parse(source, source.text), Ok)?;
    from_entries(source, &[], &[], entries)
}

/// The quick way for the usual large file; `None` for any other.
pub fn read_long_list(path: &Path) -> Option<Part> {
    assemble(Source { path, text: "" }, &[], &[], pieces::read(path)?).ok()
}

pub fn parse_document(source: Source) -> Result<Part, Error> {
    let Document { images, categories, annotations } = json::parse(source, source.text)?;
    let annotations =
        annotations.ok_or_else(|| Error::invalid(source.path, "the COCO document has no `annotations`"))?;
    from_entries(source, &images.unwrap_or_default(), &categories.unwrap_or_default(), annotations)
}

fn from_entries(
    source: Source,
    images: &[ImageEntry],
    categories: &[Category],
    entries: Entries,
) -> Result<Part, Error> {
    if let Some((place, message)) = entries.fault {
        return Err(source.fault(place, message));
    }
    let mut part = assemble(source, images, categories, vec![entries.run])?;
    part.dataset.first_unranked = entries.first_unranked.map(|place| (source.path.into(), source.line(place)));
    Ok(part)
}

fn id_text(source: Source, id: Written) -> Result<String, Error> {
    entries::id_text(id).map_err(|message| source.fault(id.0, message))
}

/// Where the document lists its images or categories, an annotation of any other is left out, as pycocotools does.
fn assemble(source: Source, images: &[ImageEntry], categories: &[Category], mut runs: Vec<Run>) -> Result<Part, Error> {
    let mut part = Part::new(Format::Coco);
    let dataset = &mut part.dataset;
    let mut image_by_id = list_images(source, images, dataset)?;
    let mut class_by_id = list_classes(source, categories, &runs, dataset)?;

    let total = runs.iter().flat_map(|run| &run.images).map(|(_, boxes)| boxes.len()).sum();
    let (mut unlisted_images, mut unlisted_classes) = (FxHashSet::default(), FxHashSet::default());
    let mut classes_of_runs = Vec::new();
    for run in &runs {
        let mut classes = Vec::new();
        for id in &run.categories {
            if categories.is_empty() && !class_by_id.contains_key(id) {
                let class = dataset.classes.index(id);
                dataset.classes.set_id(class, id.clone());
                class_by_id.insert(id.clone(), class);
            }
            let class = class_by_id.get(id).copied();
            unlisted_classes.extend(class.is_none().then(|| id.clone()));
            classes.push(class);
        }
        classes_of_runs.push(classes);
    }
    runs.par_iter_mut().zip(classes_of_runs).for_each(|(run, classes)| run.renumber(&classes));

    for (id, mut boxes) in runs.into_iter().flat_map(|run| run.images) {
        if images.is_empty() && !image_by_id.contains_key(&id) {
            image_by_id.insert(id.clone(), dataset.images.len());
            dataset.images.push(Image { id: Some(id.clone()), ..Image::new(&id) });
        }
        match image_by_id.get(&id).map(|&image| &mut dataset.images[image].boxes) {
            Some(earlier) if earlier.is_empty() => *earlier = boxes,
            Some(earlier) => earlier.append(&mut boxes),
            None => _ = unlisted_images.insert(id),
        }
    }
    report_unlisted(source, [unlisted_images, unlisted_classes], total, dataset)?;
    Ok(part)
}

fn report_unlisted(
    source: Source,
    unlisted: [FxHashSet<String>; 2],
    total: usize,
    dataset: &mut Dataset,
) -> Result<(), Error> {
    let kept: usize = dataset.images.iter().map(|image| image.boxes.len()).sum();
    if kept == total {
        return Ok(());
    }
    let sections = ["images", "categories"].into_iter().zip(unlisted).filter(|(_, ids)| !ids.is_empty());
    let reasons = sections.map(|(section, ids)| {
        let mut ids = Vec::from_iter(ids);
        ids.sort_unstable();
        format!("`{section}` lacks the ids {}", listed(ids))
    });
    let reasons = reasons.collect::<Vec<_>>().join(", and ");
    if kept == 0 {
        return Err(Error::invalid(source.path, format!("no annotation can be placed: {reasons}")));
    }
    dataset.notes.push(format!("left out {}: {reasons}", counted(total - kept, "annotation")));
    Ok(())
}

/// The name of an image or a category; `None` if it has none.
fn name(source: Source, value: Option<Written>) -> Result<Option<String>, Error> {
    let Some((value, text)) = value.zip(value.and_then(Written::text)).filter(|(_, text)| !text.trim().is_empty())
    else {
        return Ok(None);
    };
    checked_name(&text, "name").map(|name| Some(name.into())).map_err(|message| source.fault(value.0, message))
}

fn two_names(source: Source, id: Written, [first, second]: [&str; 2]) -> Error {
    source.fault(id.0, format!("the id {} stands for both {} and {}", id.0, quoted(first), quoted(second)))
}

fn list_images(
    source: Source,
    entries: &[ImageEntry],
    dataset: &mut Dataset,
) -> Result<FxHashMap<String, usize>, Error> {
    let mut by_id = FxHashMap::default();
    dataset.images_are_unnamed = true;
    for entry in entries {
        let (id, name) = (id_text(source, entry.id)?, name(source, entry.file_name.or(entry.coco_url))?);
        dataset.images_are_unnamed &= name.is_none();
        let size = checked_size(Number::value(entry.width), Number::value(entry.height));
        let size = size.map_err(|message| source.fault(entry.id.0, message))?;
        let image = Image { size, id: Some(id.clone()), ..Image::new(name.as_ref().unwrap_or(&id)) };
        match dataset.images.get(*by_id.entry(id).or_insert(dataset.images.len())) {
            Some(earlier) if earlier.name != image.name => {
                return Err(two_names(source, entry.id, [&earlier.name, &image.name]));
            }
            Some(_) => {}
            None => dataset.images.push(image),
        }
    }
    Ok(by_id)
}

/// Two ids of one name stay two classes. The first that has annotations keeps the bare name, since
/// Roboflow's exports open with an unused category that is named like a real one.
fn list_classes(
    source: Source,
    categories: &[Category],
    runs: &[Run],
    dataset: &mut Dataset,
) -> Result<FxHashMap<String, u32>, Error> {
    let used: FxHashSet<&String> = runs.iter().flat_map(|run| &run.categories).collect();
    let mut listed = Vec::new();
    dataset.classes_are_unnamed = true;
    for category in categories {
        let (id, name) = (id_text(source, category.id)?, name(source, category.name)?);
        dataset.classes_are_unnamed &= name.is_none();
        listed.push((category.id, name.unwrap_or_else(|| id.clone()), id));
    }
    listed.sort_by_key(|(_, _, id)| !used.contains(id));

    let (mut by_id, mut name_by_id) = (FxHashMap::default(), FxHashMap::default());
    for (place, name, id) in &listed {
        match name_by_id.insert(id, name) {
            Some(earlier) if earlier != name => return Err(two_names(source, *place, [earlier, name])),
            Some(_) => continue,
            None => {}
        }
        let class = match dataset.classes.find(name) {
            Some(_) => dataset.classes.index(&format!("{name} (id {id})")),
            None => dataset.classes.index(name),
        };
        dataset.classes.set_id(class, id.clone());
        by_id.insert(id.clone(), class);
    }
    Ok(by_id)
}
