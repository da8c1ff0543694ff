//! Infers what the numbers of a text folder mean, and refuses to guess where a wrong guess would give a score.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::{Line, Sheet};
use crate::formats::yolo::is_share;
use crate::names::class_number;
use crate::wording::quoted;
use crate::{BoxFormat, Coordinates, Error, Format, ReadOptions, Role};

/// Which of a line's numbers is the confidence.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Confidence {
    None,
    Second,
    Last,
}

impl Confidence {
    /// The box's numbers, and the confidence.
    pub(super) fn split(self, line: &Line) -> ([f64; 4], Option<f64>) {
        let [a, b, c, d, e] = line.values;
        match self {
            Self::None => ([b, c, d, e], None),
            Self::Second => ([b, c, d, e], Some(a)),
            Self::Last => ([a, b, c, d], Some(e)),
        }
    }
}

pub struct Layout {
    pub format: Format,
    pub confidence: Confidence,
    pub has_numbered_classes: bool,
}

#[derive(Clone, Copy)]
struct Folder<'a>(&'a [Sheet]);

impl Layout {
    pub fn infer(
        path: &Path,
        sheets: &[Sheet],
        role: Role,
        options: &ReadOptions,
        notes: &mut Vec<String>,
    ) -> Result<Self, Error> {
        let (folder, given) = (Folder(sheets), options.box_format_of(role));
        let is_number = |name: &str| class_number(name).is_some();
        let are_numbered = |sheet: &Sheet| {
            let numbered: Vec<bool> = sheet.heads.names().iter().map(|name| is_number(name)).collect();
            sheet.lines.iter().all(|line| numbered[line.head as usize])
        };
        let has_numbered_classes = sheets.iter().all(are_numbered);
        let has_confidence = folder.has_confidence(role, has_numbered_classes)?;
        folder.check_classes(has_confidence)?;

        let usual = if has_confidence { Confidence::Second } else { Confidence::None };
        let as_yolo = if has_confidence && has_numbered_classes { Confidence::Last } else { usual };
        let (format, confidence) = match options.coordinates {
            Some(Coordinates::RelativeRounded) => (Format::Yolo, usual),
            Some(Coordinates::Absolute) => (Format::Text(given.unwrap_or(BoxFormat::Xywh)), usual),
            None if folder.are_shares(as_yolo)? => {
                folder.check_shares(as_yolo, given, notes);
                (Format::Yolo, as_yolo)
            }
            None => {
                let confidence = if has_confidence && folder.ends_in_confidence() {
                    notes.push("the last number of each line was taken as the confidence".into());
                    Confidence::Last
                } else {
                    usual
                };
                let box_format = given.map_or_else(|| folder.box_format(path, confidence, role, notes), Ok)?;
                (Format::Text(box_format), confidence)
            }
        };
        Ok(Self { format, confidence, has_numbered_classes })
    }
}

impl<'a> Folder<'a> {
    fn lines(self) -> impl Iterator<Item = (&'a Sheet, &'a Line)> {
        self.0.iter().flat_map(|sheet| sheet.lines.iter().map(move |line| (sheet, line)))
    }

    fn count(self, test: impl Fn(&Line) -> bool) -> usize {
        self.lines().filter(|(_, line)| test(line)).count()
    }

    fn len(self) -> usize {
        self.0.iter().map(|sheet| sheet.lines.len()).sum()
    }

    /// A fifth number is a confidence, unless it can be the end of a name and these are not known to be results.
    fn has_confidence(self, role: Role, has_numbered_classes: bool) -> Result<bool, Error> {
        let fractions = self.count(|line| line.has_five() && line.long_head.is_none());
        let has_confidence = match role {
            Role::Results => self.lines().any(|(_, line)| line.has_five()),
            _ if has_numbered_classes => 2 * self.count(Line::has_five) > self.len(),
            _ => fractions > 0 && (2 * fractions > self.len() || self.count(Line::has_five) == self.len()),
        };
        match self.lines().find(|(_, line)| has_confidence && !line.has_five()) {
            Some((sheet, line)) => {
                Err(sheet.fault(line, "expected a class, a confidence and four numbers, found no confidence"))
            }
            None => Ok(has_confidence),
        }
    }

    /// A number too many would pass as part of the class. It shows where the class is only numbers, or is
    /// another class with a number that no other line repeats.
    fn check_classes(self, has_confidence: bool) -> Result<(), Error> {
        let is_number = |word: &str| word.parse::<f64>().is_ok();
        let ends_in_number = |head: &String| head.rsplit_once(' ').is_some_and(|(_, last)| is_number(last));
        let is_doubtful = |sheet: &Sheet| match has_confidence {
            true => sheet.heads.names().iter().any(ends_in_number),
            false => sheet.lines.iter().any(Line::has_five),
        };
        if !self.0.iter().any(is_doubtful) {
            return Ok(());
        }
        let class = |sheet: &'a Sheet, line: &Line| {
            (sheet.heads.name(line.head), Some(line.values[0].to_bits()).filter(|_| line.has_five() && !has_confidence))
        };
        let mut counts = FxHashMap::<_, usize>::default();
        self.lines().for_each(|(sheet, line)| *counts.entry(class(sheet, line)).or_default() += 1);
        for (sheet, line) in self.lines() {
            let whole @ (head, extra) = class(sheet, line);
            let shorter = match head.rsplit_once(' ') {
                _ if extra.is_some() => head,
                Some((shorter, last)) if is_number(last) => shorter,
                _ => continue,
            };
            if shorter.split(' ').all(is_number) || (counts[&whole] == 1 && counts.contains_key(&(shorter, None))) {
                let expected = if has_confidence { "a confidence and four numbers" } else { "four numbers" };
                let class = quoted(head.split(' ').next().filter(|first| is_number(first)).unwrap_or(shorter));
                return Err(sheet.fault(line, format!("expected {expected} after the class {class}, found more")));
            }
        }
        Ok(())
    }

    fn are_shares(self, confidence: Confidence) -> Result<bool, Error> {
        let fits = |line: &Line| confidence.split(line).0.into_iter().all(is_share);
        let is_fraction = |line: &Line| confidence.split(line).0[1..].iter().any(|number| number.fract() != 0.0);
        let is_surely_shares = |line: &Line| fits(line) && is_fraction(line);
        match self.lines().find(|(_, line)| !fits(line)) {
            None => Ok(self.lines().any(|(_, line)| is_fraction(line))),
            Some((sheet, line)) if 2 * self.count(is_surely_shares) >= self.len() => {
                Err(sheet.fault(line, "expected numbers from 0 to 1, as on the other lines, found pixels"))
            }
            Some(_) => Ok(false),
        }
    }

    fn check_shares(self, confidence: Confidence, given: Option<BoxFormat>, notes: &mut Vec<String>) {
        /// How far, as a share of the image, a box may overhang before it is counted as outside.
        const OVERHANG: f64 = 0.02;
        let outside = |confidence: Confidence| {
            self.count(|line| {
                let [x, y, width, height] = confidence.split(line).0;
                (x - 0.5).abs() + width / 2.0 > 0.5 + OVERHANG || (y - 0.5).abs() + height / 2.0 > 0.5 + OVERHANG
            })
        };
        let count = outside(confidence);
        if confidence == Confidence::Last && 4 * count > self.len() && 4 * outside(Confidence::Second) < count {
            notes.push(format!(
                "{count} boxes reach outside their image with the confidence last, as YOLO has it; is it second?"
            ));
        } else if given == Some(BoxFormat::Xyxy) && 4 * count > self.len() {
            notes.push(format!(
                "numbers from 0 to 1 are read as centre and size, not as xyxy; {count} boxes reach outside their image"
            ));
        }
    }

    /// No box in pixels is under a pixel high throughout.
    fn ends_in_confidence(self) -> bool {
        self.lines().all(|(_, line)| (0.0..=1.0).contains(&line.values[4]))
            && self.lines().any(|(_, line)| line.values[4].fract() != 0.0)
            && self.lines().any(|(_, line)| line.values[0] > 1.0)
    }

    fn box_format(
        self,
        path: &Path,
        confidence: Confidence,
        role: Role,
        notes: &mut Vec<String>,
    ) -> Result<BoxFormat, Error> {
        /// Real `xywh` boxes seldom could be corners. With fewer than one in this many that cannot, those may be slips.
        const RARE: usize = 10;
        let is_not_corners = |line: &Line| matches!(confidence.split(line).0, [a, b, c, d] if c < a || d < b);
        match self.lines().find(|(_, line)| is_not_corners(line)) {
            Some((sheet, line)) if RARE * self.count(is_not_corners) < self.len() => {
                let reason = sheet.fault(line, "this box cannot be corners");
                notes.push(format!(
                    "read as xywh, though nearly all boxes could be xyxy ({reason}); --box-format settles it"
                ));
            }
            None if self.len() > 0 => {
                let own = match role {
                    Role::Truth => " (or --truth-box-format)",
                    Role::Results => " (or --results-box-format)",
                    Role::Either => "",
                };
                let message =
                    format!("the boxes could be `x y w h` or `x1 y1 x2 y2`: give --box-format{own} xywh or xyxy");
                return Err(Error::invalid(path, message));
            }
            _ => {}
        }
        Ok(BoxFormat::Xywh)
    }
}
