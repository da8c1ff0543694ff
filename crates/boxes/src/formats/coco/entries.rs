//! The list of annotations, which is nearly all of a COCO file.

use std::fmt;

use rustc_hash::FxHashMap;
use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::quick;
use crate::syntax::checked_name;
use crate::syntax::json::{Number, Written};
use crate::{Annotation, Rect};

#[derive(Debug, PartialEq, Deserialize)]
#[serde(expecting = "a COCO annotation")]
pub struct Entry<'a> {
    #[serde(borrow)]
    pub image_id: Written<'a>,
    pub category_id: Written<'a>,
    pub bbox: [Number; 4],
    pub score: Option<Number>,
    pub area: Option<Number>,
    pub iscrowd: Option<Number>,
    pub representative: Option<Number>,
}

/// Consecutive annotations, sorted into images.
#[derive(Default)]
pub struct Run {
    /// By id. The class of each box is an index into `categories`.
    pub images: Vec<(String, Vec<Annotation>)>,
    /// Their ids.
    pub categories: Vec<String>,
}

impl Run {
    /// Gives each box its class in the whole file, and drops those that have none.
    pub fn renumber(&mut self, classes: &[Option<u32>]) {
        for (_, boxes) in &mut self.images {
            boxes.retain_mut(|one| classes[one.class as usize].map(|class| one.class = class).is_some());
        }
    }
}

/// A [`Run`] in the making.
#[derive(Default)]
pub struct Entries<'a> {
    pub run: Run,
    pub first_unranked: Option<&'a str>,
    /// The place of the first bad entry, and what is wrong with it.
    pub fault: Option<(&'a str, String)>,
    image_by_id: FxHashMap<&'a str, usize>,
    class_by_id: FxHashMap<&'a str, u32>,
}

impl<'a> Entries<'a> {
    /// Parses entries with commas between.
    pub fn parse_run(mut text: &'a str) -> Option<Self> {
        let mut entries = Self::default();
        loop {
            let (entry, rest) = quick::entry(text).or_else(|| {
                let mut stream = serde_json::Deserializer::from_str(text).into_iter();
                Some((stream.next()?.ok()?, &text[stream.byte_offset()..]))
            })?;
            entries.add(entry);
            match rest.trim_ascii_start() {
                "" => return Some(entries),
                rest => text = rest.strip_prefix(',')?,
            }
        }
    }

    fn add(&mut self, entry: Entry<'a>) {
        let place = entry.image_id.0;
        let rect = Rect::from_xywh(entry.bbox.map(|number| number.0));
        if let Err(message) = rect.checked() {
            self.fault.get_or_insert((place, message));
        }
        if entry.score.is_none() {
            self.first_unranked.get_or_insert(place);
        }
        let Run { images, categories } = &mut self.run;
        let mut id = |written: Written<'a>| {
            id_text(written).unwrap_or_else(|message| self.fault.get_or_insert((written.0, message)).1.clone())
        };
        let class = *self.class_by_id.entry(entry.category_id.0).or_insert_with(|| {
            categories.push(id(entry.category_id));
            categories.len() as u32 - 1
        });
        let image = *self.image_by_id.entry(place).or_insert_with(|| {
            // Detectors tend to report as many boxes for one image as for the last.
            let expected = images.last().map_or(0, |(_, boxes)| boxes.len());
            images.push((id(entry.image_id), Vec::with_capacity(expected)));
            images.len() - 1
        });
        images[image].1.push(Annotation {
            confidence: Number::value(entry.score),
            area: Number::value(entry.area),
            crowd: Number::is_set(entry.iscrowd),
            representative: Number::is_set(entry.representative),
            ..Annotation::new(rect, class)
        });
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Entries<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct List;
        impl<'de> Visitor<'de> for List {
            type Value = Entries<'de>;
            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("a list of COCO annotations")
            }
            fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
                let mut entries = Entries::default();
                while let Some(entry) = list.next_element()? {
                    entries.add(entry);
                }
                Ok(entries)
            }
        }
        deserializer.deserialize_seq(List)
    }
}

/// An id as text, so that `7`, `7.0` and `"7"` are one.
pub fn id_text(id: Written) -> Result<String, String> {
    let text = id.text().ok_or("expected a number or text as an id")?;
    let is_float = !id.0.starts_with('"') && id.0.contains(['.', 'e', 'E']);
    let number = is_float.then(|| id.0.parse::<f64>().ok()).flatten();
    // A table of floats that was turned into text has "2.0".
    let whole = text.strip_suffix(".0").filter(|digits| digits.parse::<u64>().is_ok());
    number.map_or_else(|| Ok(checked_name(whole.unwrap_or(&text), "id")?.into()), |number| Ok(number.to_string()))
}
