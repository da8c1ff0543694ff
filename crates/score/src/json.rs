//! A score for programs.

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::{ImageScore, Score, ScoredBox};

impl Score {
    /// The score as one line of JSON, without a newline: what `alcon score --format json` prints.
    pub fn to_json(&self) -> String {
        serde_json::to_string(&Json(self)).expect("a score holds only text and numbers")
    }
}

struct Json<'a, T>(&'a T);

/// A JSON object that keeps its order.
struct Figures<'a>(Vec<(&'a str, f64)>);

impl Serialize for Figures<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().copied())
    }
}

fn optional<M: SerializeMap>(map: &mut M, key: &str, value: Option<impl Serialize>) -> Result<(), M::Error> {
    value.map_or(Ok(()), |value| map.serialize_entry(key, &value))
}

impl Serialize for Json<'_, Score> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (score, mut map) = (self.0, serializer.serialize_map(None)?);
        let classes = match &score.images[..] {
            // Kinds mean nothing beyond their image.
            [image] if score.metric.is_alcon() => {
                image.kinds.iter().map(|kind| (kind.name.as_str(), 100.0 * kind.f)).collect()
            }
            _ => score.classes.iter().filter_map(|class| Some((class.name.as_str(), class.value?))).collect(),
        };
        map.serialize_entry("metric", score.metric.name())?;
        optional(&mut map, "iou", score.iou)?;
        optional(&mut map, "max_detections", score.max_detections)?;
        map.serialize_entry("value", &score.value)?;
        map.serialize_entry("classes", &Figures(classes))?;
        map.serialize_entry(
            "summary",
            &Figures(score.summary.iter().map(|(name, value)| (name.as_str(), *value)).collect()),
        )?;
        optional(&mut map, "best_cut", score.best_cut)?;
        optional(&mut map, "cut", score.cut)?;
        optional(
            &mut map,
            "images",
            (!score.images.is_empty()).then(|| score.images.iter().map(Json).collect::<Vec<_>>()),
        )?;
        map.serialize_entry("notes", &score.notes)?;
        map.end()
    }
}

impl Serialize for Json<'_, ImageScore> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (image, mut map) = (self.0, serializer.serialize_map(None)?);
        map.serialize_entry("image", &image.name)?;
        optional(&mut map, "value", image.value)?;
        optional(&mut map, "count_is_right", image.count_is_right)?;
        optional(&mut map, "kinds", (!image.kinds.is_empty()).then_some(&image.kinds))?;
        map.serialize_entry("truths", &image.truths.iter().map(Json).collect::<Vec<_>>())?;
        map.serialize_entry("results", &image.results.iter().map(Json).collect::<Vec<_>>())?;
        map.end()
    }
}

impl Serialize for Json<'_, ScoredBox> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (scored, mut map) = (self.0, serializer.serialize_map(None)?);
        map.serialize_entry("class", &*scored.class)?;
        map.serialize_entry("box", &scored.rect.corners())?;
        optional(&mut map, "confidence", scored.confidence)?;
        optional(&mut map, "representative", scored.representative.then_some(true))?;
        map.serialize_entry("verdict", &scored.verdict)?;
        optional(&mut map, "partner", scored.partner)?;
        optional(&mut map, "iou", scored.partner.map(|_| scored.iou))?;
        map.end()
    }
}
