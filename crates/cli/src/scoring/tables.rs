//! A score for people.

use alcon_boxes::counted;
use alcon_score::{Cut, ImageScore, Metric, Score, ScoredBox, Verdict};

use crate::table::Table;
use crate::terminal;

pub const RANKED_HEADER: [&str; 9] =
    ["image", "confidence", "IoU", "TP", "FP", "running TP", "running FP", "precision", "recall"];

/// The details first and the value last, where the eye lands.
pub fn render(score: &Score, with_pairs: bool) -> String {
    let mut sections = Vec::new();
    if with_pairs || (score.metric.is_alcon() && score.images.len() == 1) {
        sections.extend(score.images.iter().map(|image| format!("{}\n{}", terminal::safe(&image.name), pairs(image))));
    }
    match score.metric {
        Metric::Alcon | Metric::AlconKit => sections.push(kinds(score)),
        Metric::Voc | Metric::Voc07 | Metric::Signate => sections.push(classes(score)),
        Metric::Coco => sections.extend([classes(score), figures(score)]),
        Metric::PrAuc => sections.extend([overlaps(score), table(RANKED_HEADER, ranked_rows(score))]),
        Metric::Pixel => sections.push(figures(score)),
    }
    let cuts =
        [("best cut", score.best_cut), ("cut", score.cut)].map(|(name, cut)| cut.map(|cut| describe_cut(name, cut)));
    sections.push(cuts.into_iter().flatten().chain([headline(score)]).collect());
    sections.join("\n")
}

/// On the metric's own scale.
pub fn value(metric: Metric, value: f64) -> String {
    format!("{value:.*}", metric.decimals())
}

fn headline(score: &Score) -> String {
    let start = format!("{}: {}", score.title(), value(score.metric, score.value));
    let Some((junk, count)) = score.figure("junk").zip(score.figure("count")) else { return start + "\n" };
    let (images, right) = (counted(score.images.len(), "image"), (count * score.images.len() as f64).round());
    format!("{start}  (junk {:.1}%, counts right in {right} of {images})\n", 100.0 * junk)
}

fn describe_cut(name: &str, Cut { confidence, precision, recall, f1 }: Cut) -> String {
    format!("{name} at confidence {confidence}: precision {precision:.4}, recall {recall:.4}, F1 {f1:.4}\n")
}

fn table<const N: usize>(header: [&str; N], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut table = Table::new(header);
    rows.into_iter().for_each(|row| table.row(row));
    table.to_string()
}

fn fraction(value: f64) -> String {
    format!("{value:.4}")
}

/// Precision, recall and F1 are at the user's cut, or else at the best one.
fn classes(score: &Score) -> String {
    let confidence = score.cut.or(score.best_cut).map_or(f64::NEG_INFINITY, |cut| cut.confidence);
    let rows = score.classes.iter().map(|class| {
        let Cut { precision, recall, f1, .. } = class.curve.cut(confidence);
        let counts = [class.curve.truths(), class.curve.detections()].map(|count| count.to_string());
        let figures =
            [class.value, Some(precision), Some(recall), Some(f1)].map(|figure| figure.map_or("-".into(), fraction));
        [class.name.clone()].into_iter().chain(counts).chain(figures).collect()
    });
    table(["class", "truths", "results", "AP", "precision", "recall", "F1"], rows)
}

fn figures(score: &Score) -> String {
    let rows = score.summary.iter().map(|(name, value)| match (name.as_str(), score.max_detections) {
        ("AR100", Some(cap)) => vec![format!("AR{cap}"), fraction(*value)],
        ("TP" | "FP" | "FN", _) => vec![name.clone(), value.to_string()],
        _ => vec![name.clone(), if *value < 0.0 { "-".into() } else { fraction(*value) }],
    });
    table(["figure", "value"], rows)
}

/// A row a kind. An image's own figures stand on its first row.
fn kinds(score: &Score) -> String {
    let rows = score.images.iter().flat_map(|image| {
        let junk = image.results.iter().filter(|result| result.partner.is_none()).count();
        let mut own =
            [image.name.clone(), image.value.map_or("-".into(), |own| value(score.metric, own)), junk.to_string()];
        image.kinds.iter().map(move |kind| {
            let names = [kind.name.clone(), kind.objects.to_string(), kind.label.clone().unwrap_or("-".into())];
            let counts = [kind.boxes, kind.right].map(|count| count.to_string());
            let figures = [kind.precision, kind.recall, kind.f].map(|figure| format!("{figure:.3}"));
            std::mem::take(&mut own).into_iter().chain(names).chain(counts).chain(figures).collect()
        })
    });
    table(["image", "score", "junk", "kind", "objects", "label", "boxes", "right", "precision", "recall", "F"], rows)
}

/// Each result beside its truth, and then the truths that have none.
fn pairs(image: &ImageScore) -> String {
    let side = |boxes: &[ScoredBox], index: Option<usize>| match index.map(|index| (index, &boxes[index])) {
        Some((index, scored)) => {
            let corners = scored.rect.corners().map(|corner| ((corner * 100.0).round() / 100.0).to_string());
            [
                (index + 1).to_string(),
                corners.join(" "),
                format!("{}{}", scored.class, if scored.representative { "*" } else { "" }),
            ]
        }
        None => ["-".into(), String::new(), String::new()],
    };
    let found = image.results.iter().enumerate().map(|(index, result)| (Some(index), result.partner, result, "false"));
    let alone = image.truths.iter().enumerate().filter(|(_, truth)| truth.partner.is_none());
    let rows = found.chain(alone.map(|(index, truth)| (None, Some(index), truth, "missed"))).map(
        |(result, truth, scored, unpaired)| {
            let verdict = match scored.verdict {
                Verdict::Right => "right",
                Verdict::WrongLabel => "wrong label",
                Verdict::Unpaired => unpaired,
                Verdict::Ignored => "ignored",
            };
            let iou = scored.partner.map_or("-".into(), |_| format!("{:.2}", scored.iou));
            side(&image.results, result)
                .into_iter()
                .chain(side(&image.truths, truth))
                .chain([iou, verdict.into()])
                .collect()
        },
    );
    table(["result", "box", "label", "truth", "box", "kind", "IoU", "verdict"], rows)
}

fn overlaps(score: &Score) -> String {
    score
        .images
        .iter()
        .map(|image| format!("{}: {:.4}\n", terminal::safe(&image.name), image.value.unwrap_or(0.0)))
        .collect()
}

/// The images of `pr-auc` that have a detection, from the most confident down.
pub fn ranked_rows(score: &Score) -> impl Iterator<Item = Vec<String>> {
    let confidence =
        |image: &ImageScore| image.results.iter().find(|result| result.verdict != Verdict::Ignored)?.confidence;
    let mut images: Vec<_> = score.images.iter().filter_map(|image| Some((confidence(image)? + 0.0, image))).collect();
    images.sort_by(|a, b| b.0.total_cmp(&a.0));
    let points = score.classes.iter().flat_map(|class| class.curve.points());
    points.zip(images).zip(1..).map(|((point, (_, image)), rank)| {
        let counts = [usize::from(point.is_hit), usize::from(!point.is_hit), point.hits, rank - point.hits]
            .map(|count| count.to_string());
        let start = [image.name.clone(), point.confidence.to_string(), fraction(image.value.unwrap_or(0.0))];
        start.into_iter().chain(counts).chain([point.precision, point.recall].map(fraction)).collect()
    })
}
