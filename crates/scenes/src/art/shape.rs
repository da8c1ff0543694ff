//! Outlines to fill or stroke, text among them.

use std::f32::consts::TAU;
use std::sync::LazyLock;

use ab_glyph::{Font, FontRef, OutlineCurve};
use tiny_skia::{Path, PathBuilder, Rect, Transform};

use crate::dice::Dice;
use crate::geometry::Point;

/// A point of a drawing, as `(x, y)`.
pub(super) type At = (f32, f32);

fn embedded(bytes: &'static [u8]) -> FontRef<'static> {
    FontRef::try_from_slice(bytes).expect("the embedded font is valid")
}
pub(super) static BOLD: LazyLock<FontRef> = LazyLock::new(|| embedded(dejavu::sans::bold()));
pub(super) static SERIF: LazyLock<FontRef> = LazyLock::new(|| embedded(dejavu::serif::regular()));

/// An outline, which may be empty. Shapes with a size are centred on the origin.
#[derive(Clone)]
pub(super) struct Shape(pub Option<Path>);

impl Shape {
    pub fn ellipse(radius_x: f32, radius_y: f32) -> Self {
        Self(Rect::from_ltrb(-radius_x, -radius_y, radius_x, radius_y).and_then(PathBuilder::from_oval))
    }

    pub fn circle(radius: f32) -> Self {
        Self::ellipse(radius, radius)
    }

    /// A rectangle that reaches `x` and `y` to either side, with corners of this radius.
    pub fn slab(x: f32, y: f32, corner: f32) -> Self {
        let corners = [(x, y), (-x, y), (-x, -y), (x, -y)].into_iter().zip(0..).flat_map(|((x, y), quarter)| {
            (0..=10).map(move |step| {
                let (sin, cos) = ((quarter as f32 + step as f32 / 10.0) * TAU / 4.0).sin_cos();
                (x - corner.copysign(x) + corner * cos, y - corner.copysign(y) + corner * sin)
            })
        });
        Self::polygon(&corners.collect::<Vec<_>>())
    }

    /// An upright rectangle between two corners.
    pub fn block((left, top): At, (right, bottom): At) -> Self {
        Self::polygon(&[(left, top), (right, top), (right, bottom), (left, bottom)])
    }

    pub fn line(points: &[At]) -> Self {
        Self(Self::trace(points).finish())
    }

    pub fn polygon(points: &[At]) -> Self {
        let mut path = Self::trace(points);
        path.close();
        Self(path.finish())
    }

    fn trace(points: &[At]) -> PathBuilder {
        let mut path = PathBuilder::new();
        path.move_to(points[0].0, points[0].1);
        points[1..].iter().for_each(|&(x, y)| path.line_to(x, y));
        path
    }

    /// A polygon whose corner `index` lies `radius(index)` from the origin.
    pub fn radial(corners: usize, mut radius: impl FnMut(usize) -> f32) -> Self {
        let corner = |index| Point::polar(radius(index), TAU * (index as f32 / corners as f32 + 0.25));
        Self::polygon(&(0..corners).map(corner).map(|point| (point.x, point.y)).collect::<Vec<_>>())
    }

    pub fn star(points: usize, outer: f32, inner: f32) -> Self {
        Self::radial(2 * points, |index| if index % 2 == 0 { outer } else { inner })
    }

    /// An arc from `from` to `to` that bends towards `via`.
    pub fn curve(from: At, via: At, to: At) -> Self {
        let mut path = Self::trace(&[from]);
        path.quad_to(via.0, via.1, to.0, to.1);
        Self(path.finish())
    }

    /// A closed Catmull-Rom curve through the points. A point given twice is a sharp corner.
    pub fn blob(points: &[At]) -> Self {
        let mut path = Self::trace(&points[..1]);
        for index in 0..points.len() {
            let [before, from, to, after] =
                [points.len() - 1, 0, 1, 2].map(|step| points[(index + step) % points.len()]);
            let pull = if from == to { 0.0 } else { 1.0 / 6.0 };
            let leave = (from.0 + (to.0 - before.0) * pull, from.1 + (to.1 - before.1) * pull);
            let arrive = (to.0 - (after.0 - from.0) * pull, to.1 - (after.1 - from.1) * pull);
            path.cubic_to(leave.0, leave.1, arrive.0, arrive.1, to.0, to.1);
        }
        path.close();
        Self(path.finish())
    }

    /// A blob with each point moved by up to `reach`, so that no two drawings are alike.
    pub fn sketch(dice: &mut Dice, reach: f32, points: &[At]) -> Self {
        let mut moved: Vec<At> = Vec::new();
        for (index, &(x, y)) in points.iter().enumerate() {
            let repeats = index > 0 && points[index - 1] == (x, y);
            moved.push(if repeats { moved[index - 1] } else { (x + dice.spread(reach), y + dice.spread(reach)) });
        }
        Self::blob(&moved)
    }

    /// Text whose baseline starts at the origin, with capitals about `height` tall.
    pub fn text(font: &FontRef, text: &str, height: f32) -> Self {
        let scale = height / (0.73 * font.units_per_em().unwrap_or(2048.0));
        let (mut path, mut pen) = (PathBuilder::new(), 0.0);
        for glyph in text.chars().map(|letter| font.glyph_id(letter)) {
            let mut end = None;
            for curve in font.outline(glyph).into_iter().flat_map(|outline| outline.curves) {
                let (from, via, to) = match curve {
                    OutlineCurve::Line(from, to) => (from, from, to),
                    // TrueType outlines have no cubic curves.
                    OutlineCurve::Quad(from, via, to) | OutlineCurve::Cubic(from, via, _, to) => (from, via, to),
                };
                if end != Some(from) {
                    path.move_to(pen + from.x, from.y);
                }
                path.quad_to(pen + via.x, via.y, pen + to.x, to.y);
                end = Some(to);
            }
            pen += font.h_advance_unscaled(glyph);
        }
        Self(path.finish()).stretched(scale, -scale)
    }

    /// The rightmost x, or 0 for an empty shape.
    pub fn right(&self) -> f32 {
        self.0.as_ref().map_or(0.0, |path| path.bounds().right())
    }

    pub fn centered(self) -> Self {
        let Some(bounds) = self.0.as_ref().map(Path::bounds) else { return self };
        self.at(-(bounds.left() + bounds.right()) / 2.0, -(bounds.top() + bounds.bottom()) / 2.0)
    }

    pub fn at(self, x: f32, y: f32) -> Self {
        self.mapped(Transform::from_translate(x, y))
    }

    pub fn stretched(self, x: f32, y: f32) -> Self {
        self.mapped(Transform::from_scale(x, y))
    }

    /// Turned clockwise about the origin.
    pub fn turned(self, degrees: f32) -> Self {
        self.mapped(Transform::from_rotate(degrees))
    }

    /// The shape, and its mirror image in the y axis.
    pub fn pair(self) -> [Self; 2] {
        [self.clone(), self.stretched(-1.0, 1.0)]
    }

    /// Copies at equal angles about the origin.
    pub fn ring(self, copies: usize) -> impl Iterator<Item = Self> {
        (0..copies).map(move |index| self.clone().turned(360.0 * index as f32 / copies as f32))
    }

    fn mapped(self, transform: Transform) -> Self {
        Self(self.0.and_then(|path| path.transform(transform)))
    }
}

/// A word that can be pronounced and means nothing.
pub(super) fn word(dice: &mut Dice, letters: usize) -> String {
    let alphabets: [&[u8]; 2] = [b"bdfghklmnnprrsstv", b"aaeeiou"];
    let first = dice.count(0..=1);
    (0..letters).map(|index| char::from(dice.pick(alphabets[(first + index) % 2]))).collect()
}
