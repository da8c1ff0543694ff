//! The list of annotations, which is nearly all of a COCO file. A bare list is parsed on all cores.

use std::fmt;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::names::normal_name;
use crate::syntax::Source;
use crate::syntax::json::{self, Number};
use crate::{Annotation, Error, Rect};

/// Large enough to hide the cost of joining, small enough to keep the cores equally busy.
const RUN_BYTES: usize = 1 << 20;

#[derive(Deserialize)]
#[serde(expecting = "a COCO annotation")]
struct Entry<'a> {
    #[serde(borrow)]
    image_id: &'a RawValue,
    category_id: &'a RawValue,
    bbox: [Number; 4],
    score: Option<Number>,
    area: Option<Number>,
    iscrowd: Option<Number>,
    representative: Option<Number>,
}

/// A run of annotations, sorted into images. Ids are still as they were written.
#[derive(Default)]
pub struct Entries<'a> {
    /// The class of each box is an index into `categories`.
    pub images: Vec<(&'a RawValue, Vec<Annotation>)>,
    pub categories: Vec<&'a RawValue>,
    pub first_unranked: Option<&'a str>,
    /// The place of the first bad box, and what is wrong with it.
    pub fault: Option<(&'a str, String)>,
    image_by_id: FxHashMap<&'a str, usize>,
    class_by_id: FxHashMap<&'a str, u32>,
}

impl<'a> Entries<'a> {
    /// Parses a file that is one list.
    ///
    /// It is cut where one object seems to end and the next to begin. The first piece starts at an entry,
    /// and a piece that parses ends at one, so if all parse then every cut was right.
    pub fn parse_list(source: Source<'a>) -> Result<Vec<Self>, Error> {
        let inside = source.text.trim_ascii().strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        let runs = inside.and_then(|inside| pieces(inside).into_par_iter().map(Self::parse_run).collect());
        runs.map_or_else(|| Ok(vec![json::parse(source, source.text)?]), Ok)
    }

    /// Parses entries with commas between.
    fn parse_run(mut text: &'a str) -> Option<Self> {
        let mut run = Self::default();
        loop {
            let mut stream = serde_json::Deserializer::from_str(text).into_iter();
            run.add(stream.next()?.ok()?);
            match text[stream.byte_offset()..].trim_ascii_start() {
                "" => return Some(run),
                rest => text = rest.strip_prefix(',')?,
            }
        }
    }

    fn add(&mut self, entry: Entry<'a>) {
        let place = entry.image_id.get();
        let rect = Rect::from_xywh(entry.bbox.map(|number| number.0));
        if let Err(message) = rect.checked() {
            self.fault.get_or_insert((place, message));
        }
        if entry.score.is_none() {
            self.first_unranked.get_or_insert(place);
        }
        let class = *self.class_by_id.entry(entry.category_id.get()).or_insert_with(|| {
            self.categories.push(entry.category_id);
            self.categories.len() as u32 - 1
        });
        let image = *self.image_by_id.entry(place).or_insert_with(|| {
            // Detectors tend to report as many boxes for one image as for the last.
            let expected = self.images.last().map_or(0, |(_, boxes)| boxes.len());
            self.images.push((entry.image_id, Vec::with_capacity(expected)));
            self.images.len() - 1
        });
        self.images[image].1.push(Annotation {
            confidence: Number::value(entry.score),
            area: Number::value(entry.area),
            crowd: Number::is_set(entry.iscrowd),
            representative: Number::is_set(entry.representative),
            ..Annotation::new(rect, class)
        });
    }
}

/// Cuts at commas that stand between `}` and `{`.
fn pieces(mut text: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    while let Some(rest) = text.as_bytes().get(RUN_BYTES..) {
        let mut commas = memchr::memchr_iter(b',', rest).map(|at| at + RUN_BYTES);
        let is_between = |&at: &usize| {
            text[..at].trim_ascii_end().ends_with('}') && text[at + 1..].trim_ascii_start().starts_with('{')
        };
        let Some(comma) = commas.find(is_between) else { break };
        pieces.push(&text[..comma]);
        text = &text[comma + 1..];
    }
    pieces.push(text);
    pieces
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
pub fn id_text(source: Source, id: &RawValue) -> Result<String, Error> {
    let written = id.get();
    let text = json::scalar_text(id).ok_or_else(|| source.fault(written, "expected a number or text as an id"))?;
    let is_float = !written.starts_with('"') && written.contains(['.', 'e', 'E']);
    Ok(match written.parse::<f64>() {
        Ok(number) if is_float => number.to_string(),
        _ => normal_name(&text).into(),
    })
}
