//! Found objects drawn over their picture, so that a person can check the count.
//!
//! Lines and numbers take their size from the objects and from the picture, so a tray of 500 beads
//! and a 48-megapixel photograph are both legible.

mod legend;

use std::collections::{BTreeMap, HashSet};

use alcon_boxes::Object;
use image::RgbImage;

use self::legend::with_legend;
use crate::pen::{Area, Lettering, PALETTE, colour_of, ink_on};

/// An object with less confidence than this is marked as doubtful.
pub const DOUBTFUL_BELOW: f64 = 0.6;

/// Digits stop being legible below this height, in pixels.
const MIN_LETTER_HEIGHT: i32 = 11;

/// Draws a box round each object, in a colour a label, and adds a legend with the counts below the picture.
///
/// Objects are numbered within their kind, in the order given. A representative has a star and a
/// heavy box, a doubtful object a question mark and a dashed one. `names` go by label, and may be empty.
///
/// ```
/// let picture = image::RgbImage::new(320, 200);
/// let drawn = alcon_report::draw_objects(picture, &[], &[]);
/// assert!(drawn.width() == 320 && drawn.height() > 200);
/// ```
pub fn draw_objects(mut picture: RgbImage, objects: &[Object], names: &[String]) -> RgbImage {
    draw_boxes(&mut picture, objects);
    with_legend(picture, objects, names)
}

/// As [`draw_objects`], but in place and without the legend.
pub fn draw_boxes(picture: &mut RgbImage, objects: &[Object]) {
    let longest_side = picture.width().max(picture.height()) as i32;
    let mut sides: Vec<_> = objects.iter().map(area_of).map(|area| area.width.min(area.height)).collect();
    sides.sort_unstable();
    let Some(&typical_side) = sides.get(sides.len() / 2) else { return };
    let thickness = (typical_side / 20).min(longest_side / 450).max(1);
    let lettering = Lettering { height: (typical_side / 3).min(longest_side / 45).max(MIN_LETTER_HEIGHT) };

    for object in objects {
        draw_box(picture, object, thickness);
    }
    let colours_repeat = objects.iter().any(|object| object.label as usize >= PALETTE.len());
    let mut numbers = BTreeMap::new();
    let mut tags = TagPlaces { taken: HashSet::new(), height: lettering.height, picture: picture.dimensions() };
    for object in objects {
        let number = *numbers.entry(object.label).and_modify(|number| *number += 1).or_insert(1);
        let kind = if colours_repeat { format!("{}:", object.label) } else { String::new() };
        let star = if object.representative { "★" } else { "" };
        let text = format!("{kind}{number}{star}{}", if is_doubtful(object) { "?" } else { "" });
        let corner = tags.place(area_of(object), lettering.width(&text));
        lettering.write(picture, corner, &text, colour_of(object.label));
    }
}

fn is_doubtful(object: &Object) -> bool {
    object.confidence < DOUBTFUL_BELOW
}

fn area_of(object: &Object) -> Area {
    let [x1, y1, x2, y2] = <[u32; 4]>::from(object.bounds).map(|at| at.min(1 << 24) as i32);
    Area { x: x1, y: y1, width: x2 - x1 + 1, height: y2 - y1 + 1 }
}

fn draw_box(picture: &mut RgbImage, object: &Object, thickness: i32) {
    let (area, colour) = (area_of(object), colour_of(object.label));
    let line = if object.representative { 2 * thickness } else { thickness };
    // A rim in black or white keeps the line visible on a ground of its own colour.
    let rim = thickness / 3 + i32::from(is_doubtful(object) || thickness > 1);
    area.grown(rim).outline(picture, ink_on(colour), line + rim, None);
    area.outline(picture, colour, line, is_doubtful(object).then_some(4 * thickness));

    // Only a template search has an angle that means something by itself: a hand points to the template's top.
    if object.scale.is_some() {
        let (sin, cos) = object.angle.to_radians().sin_cos();
        let dot = |along: i32| {
            let [x, y] = [object.center[0] - sin * f64::from(along), object.center[1] - cos * f64::from(along)];
            let corner = |at: f64| at.round().clamp(-1e7, 1e7) as i32 - thickness / 2;
            Area { x: corner(x), y: corner(y), width: thickness, height: thickness }
        };
        (0..area.width.min(area.height) / 3).for_each(|along| dot(along).fill(picture, colour));
        dot(0).grown(thickness).fill(picture, colour);
    }
}

/// Keeps the numbers from covering each other.
struct TagPlaces {
    /// Cells of a third of a tag's height.
    taken: HashSet<(i32, i32)>,
    height: i32,
    picture: (u32, u32),
}

impl TagPlaces {
    /// The top left of a tag: in the first free corner of `area`, or else in the least crowded.
    fn place(&mut self, area: Area, width: i32) -> (i32, i32) {
        let (height, cell) = (self.height, self.height / 3);
        let (right, bottom) = (area.x + area.width - width, area.y + area.height - height);
        let middle = ((area.x + right) / 2, (area.y + bottom) / 2);
        let corners = [(area.x, area.y), (right, area.y), (area.x, bottom), (right, bottom), middle]
            .map(|(x, y)| (x.min(self.picture.0 as i32 - width).max(0), y.min(self.picture.1 as i32 - height).max(0)));
        let cells = |(x, y): (i32, i32)| {
            (y / cell..(y + height) / cell).flat_map(move |row| (x / cell..(x + width) / cell).map(move |at| (at, row)))
        };
        let crowding = |&corner: &(i32, i32)| cells(corner).filter(|cell| self.taken.contains(cell)).count();
        let corner = corners.into_iter().min_by_key(crowding).unwrap_or(corners[0]);
        self.taken.extend(cells(corner));
        corner
    }
}
