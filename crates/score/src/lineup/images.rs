//! Which image of the results is which of the truth.

use alcon_boxes::{Dataset, Format, Image, counted, listed, natural_order};
use rustc_hash::FxHashMap;

use crate::job::Pair;
use crate::{Error, Metric};

type Key = fn(&Image) -> &str;

fn id(image: &Image) -> &str {
    image.id.as_deref().unwrap_or(image.key())
}

/// `000139.jpg` has the id 139 by custom.
fn unpadded(image: &Image) -> &str {
    let key = image.key();
    &key[key.bytes().take_while(|&byte| byte == b'0').count().min(key.len().saturating_sub(1))..]
}

/// The images of both sides, in the order that breaks the metric's ties.
pub fn pair_up<'a>(
    truth: &'a Dataset,
    results: &'a Dataset,
    metric: Metric,
    notes: &mut Vec<String>,
) -> Result<Vec<Pair<'a>>, Error> {
    let partners = partners(truth, results)?;
    let mut sides: Vec<(&Image, Option<&Image>)> = truth.images.iter().map(|image| (image, None)).collect();
    let mut strays = Vec::new();
    for (image, partner) in results.images.iter().zip(partners) {
        match partner {
            Some(index) => sides[index].1 = Some(image),
            None => strays.push(image),
        }
    }
    if results.is_single_image && results.boxes().next().is_none() {
        // An empty file is named after no image.
        strays.clear();
    }
    if strays.len() == results.images.len() && !strays.is_empty() {
        let shown = if results.images_are_unnamed || truth.images_are_unnamed { id } else { Image::key };
        let [truths, results] = [truth, results].map(|side| listed(side.images.iter().take(3).map(shown)));
        return Err(Error::Mismatch(format!(
            "no image names match: the truth has {truths}, the results have {results}"
        )));
    }
    report(&sides, &strays, results, metric, notes);
    check_sizes(&sides, notes);

    let pair = |named: &'a Image, truth: Option<&'a Image>, found: Option<&'a Image>| {
        let [truths, results] = [truth, found].map(|image| image.map_or(&[][..], |image| &image.boxes));
        let size = named.size.or(found.and_then(|image| image.size));
        (named, Pair { name: &named.name, size, truths, results, labels: FxHashMap::default() })
    };
    let mut pairs: Vec<_> = sides.iter().map(|&(image, found)| pair(image, Some(image), found)).collect();
    if counts_strays(metric) {
        pairs.extend(strays.iter().map(|&image| pair(image, None, Some(image))));
    }
    if metric == Metric::Coco && truth.format == Format::Coco {
        pairs.sort_by(|a, b| natural_order(id(a.0), id(b.0)));
    } else {
        pairs.sort_by_cached_key(|pair| pair.0.key());
    }
    Ok(pairs.into_iter().map(|(_, pair)| pair).collect())
}

/// For each image of the results, its index in the truth, by whichever naming pairs the most.
fn partners(truth: &Dataset, results: &Dataset) -> Result<Vec<Option<usize>>, Error> {
    if truth.is_single_image && results.is_single_image && (truth.images.len(), results.images.len()) == (1, 1) {
        return Ok(vec![Some(0)]);
    }
    let (key, alias): (Key, Key) = (Image::key, Image::alias_key);
    let namings: &[(Key, Key)] = match (truth.images_are_unnamed, results.images_are_unnamed) {
        (false, false) => {
            truth.images_by_key()?;
            results.images_by_key()?;
            &[(key, key), (alias, key), (key, alias), (alias, alias)]
        }
        _ => &[(id, id), (key, key), (unpadded, unpadded)],
    };
    let (mut best, mut most) = (vec![None; results.images.len()], 0);
    for (number, (truth_key, result_key)) in namings.iter().enumerate() {
        let mut by_key: FxHashMap<&str, usize> = truth.images.iter().map(truth_key).zip(0..).collect();
        if by_key.len() < truth.images.len() {
            if number == 0 {
                truth.images_by_key()?;
            }
            continue;
        }
        let partners: Vec<_> = results.images.iter().map(|image| by_key.remove(result_key(image))).collect();
        let count = partners.iter().flatten().count();
        if count > most {
            (best, most) = (partners, count);
        }
        // Where both sides have ids, names are only a last resort: an image's name may be another's id.
        let have_ids = truth.format == Format::Coco && results.images_are_unnamed;
        if most == results.images.len() || (have_ids && most > 0) {
            break;
        }
    }
    Ok(best)
}

/// Detections on an image that the truth lacks are false.
fn counts_strays(metric: Metric) -> bool {
    metric.compares_classes() || metric == Metric::Pixel
}

fn report(
    sides: &[(&Image, Option<&Image>)],
    strays: &[&Image],
    results: &Dataset,
    metric: Metric,
    notes: &mut Vec<String>,
) {
    let missing: Vec<_> = sides.iter().filter(|(image, found)| found.is_none() && !image.boxes.is_empty()).collect();
    if !missing.is_empty() && results.boxes().next().is_some() {
        let (count, names) = (missing.len(), listed(missing.iter().map(|(image, _)| image.key())));
        notes.push(format!("no results for {count} of the truth's {}: {names}", counted(sides.len(), "image")));
    }
    if !strays.is_empty() {
        let (count, names) = (strays.len(), listed(strays.iter().map(|image| image.key())));
        let effect = if counts_strays(metric) { "count as false" } else { "are left out" };
        let all = counted(results.images.len(), "image");
        notes.push(format!("no truth for {count} of the results' {all}, whose boxes {effect}: {names}"));
    }
}

fn check_sizes(sides: &[(&Image, Option<&Image>)], notes: &mut Vec<String>) {
    let differs = |(truth, found): &&(&Image, Option<&Image>)| {
        truth.size.zip(found.and_then(|found| found.size)).is_some_and(|(a, b)| a != b)
    };
    let names: Vec<&str> = sides.iter().filter(differs).map(|(image, _)| image.key()).collect();
    if !names.is_empty() {
        notes.push(format!(
            "the two sides give different sizes for {}: {}",
            counted(names.len(), "image"),
            listed(names)
        ));
    }
}
