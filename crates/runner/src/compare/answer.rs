//! Reads what an entry printed for one picture.

use alcon_boxes::limits::MAX_BOXES_AN_IMAGE;
use alcon_boxes::{Annotation, Classes, Rect};
use serde::Deserialize;
use serde_json::Value;

use super::isolate::excerpt;

/// The part of `detect`'s JSON line that scoring needs. Other programs give fractions and negative corners too.
#[derive(Deserialize)]
pub(super) struct Answer {
    /// The entry's own timing, which leaves out starting and loading.
    pub seconds: Option<f64>,
    objects: Vec<Reported>,
    error: Option<String>,
}

#[derive(Deserialize)]
struct Reported {
    label: Value,
    representative: Value,
    #[serde(rename = "box")]
    corners: [f64; 4],
    confidence: Option<f64>,
}

impl Answer {
    pub fn parse(output: &[u8]) -> Result<Self, String> {
        let text = String::from_utf8_lossy(output);
        if text.trim().is_empty() {
            return Err("printed nothing".into());
        }
        let rubbish = |error: serde_json::Error| {
            let (error, start) = (error.to_string(), text.trim().lines().next().unwrap_or_default());
            format!("printed no valid answer ({}): {}", excerpt(&error), excerpt(start))
        };
        let answer: Self = serde_json::from_str(&text).map_err(rubbish)?;
        match (&answer.error, answer.objects.len()) {
            (Some(error), _) => Err(format!("reported an error: {}", excerpt(error))),
            (None, count) if count > MAX_BOXES_AN_IMAGE => {
                Err(format!("reported {count} objects; the limit is {MAX_BOXES_AN_IMAGE}"))
            }
            _ => Ok(answer),
        }
    }

    /// The boxes, whose labels are added to `classes`. An object with no confidence is sure.
    pub fn boxes(&self, classes: &mut Classes) -> Result<Vec<Annotation>, String> {
        let annotation = |object: &Reported| {
            let class = match &object.label {
                Value::String(name) => classes.index(name),
                Value::Number(number) => classes.index(&number.to_string()),
                _ => return Err("a label is neither a number nor text".into()),
            };
            let flag = object.representative.as_bool().or(object.representative.as_i64().map(|flag| flag != 0));
            Ok(Annotation {
                confidence: object.confidence.or(Some(1.0)),
                representative: flag.ok_or("`representative` is neither true nor false")?,
                ..Annotation::new(Rect::from_corners(object.corners).checked()?, class)
            })
        };
        self.objects.iter().map(annotation).collect()
    }
}
