//! Upright rectangles with fractional coordinates.

use crate::PixelBox;
use crate::limits::MAX_COORDINATE;

/// An upright rectangle that remembers whether it was given by its corners or by its size.
///
/// `(x + w) - x` is not always `w` in floating point, and that last bit decides a match that lies
/// exactly on a threshold. So each number comes back exactly as it was given.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rect {
    near: [f64; 2],
    far_or_size: [f64; 2],
    is_sized: bool,
}

impl Rect {
    /// From `[x1, y1, x2, y2]`.
    pub fn from_corners([x1, y1, x2, y2]: [f64; 4]) -> Self {
        Self { near: [x1, y1], far_or_size: [x2, y2], is_sized: false }
    }

    /// From `[x, y, width, height]`, where x and y are the top left.
    pub fn from_xywh([x, y, width, height]: [f64; 4]) -> Self {
        Self { near: [x, y], far_or_size: [width, height], is_sized: true }
    }

    /// The smallest rectangle round some points; `None` if there are none.
    pub(crate) fn enclosing(points: impl IntoIterator<Item = [f64; 2]>) -> Option<Self> {
        let corners = points.into_iter().map(|[x, y]| [x, y, x, y]);
        let grow = |a: [f64; 4], b: [f64; 4]| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])];
        corners.reduce(grow).map(Self::from_corners)
    }

    /// `[x1, y1, x2, y2]`.
    #[inline]
    pub fn corners(&self) -> [f64; 4] {
        let ([x, y], [a, b]) = (self.near, self.far_or_size);
        if self.is_sized { [x, y, x + a, y + b] } else { [x, y, a, b] }
    }

    /// `[x, y, width, height]`.
    #[inline]
    pub fn xywh(&self) -> [f64; 4] {
        let ([x, y], [a, b]) = (self.near, self.far_or_size);
        if self.is_sized { [x, y, a, b] } else { [x, y, a - x, b - y] }
    }

    /// Width times height.
    #[inline]
    pub fn area(&self) -> f64 {
        let [_, _, width, height] = self.xywh();
        width * height
    }

    /// The rectangle itself, or why it cannot be a box.
    ///
    /// ```
    /// # use alcon_boxes::Rect;
    /// assert!(Rect::from_xywh([9.0, 9.0, 5.0, 5.0]).checked().is_ok());
    /// assert!(Rect::from_corners([9.0, 9.0, 5.0, 5.0]).checked().unwrap_err().contains("inverted"));
    /// ```
    #[inline]
    pub fn checked(self) -> Result<Self, String> {
        let [x, y, width, height] = self.xywh();
        let in_range = [x, y, width, height].iter().all(|number| number.abs() <= MAX_COORDINATE);
        if in_range && width >= 0.0 && height >= 0.0 { Ok(self) } else { Err(self.fault(in_range)) }
    }

    #[cold]
    fn fault(&self, in_range: bool) -> String {
        let ([x, y], [a, b]) = (self.near, self.far_or_size);
        let fault = match (in_range, self.is_sized) {
            (false, _) => &format!("has a number that is not finite or is beyond the limit of {MAX_COORDINATE}"),
            (true, true) => "is inverted: its width or height is negative",
            (true, false) => "is inverted: its second corner is left of or above its first",
        };
        format!("the box [{x:?}, {y:?}, {a:?}, {b:?}] {fault}")
    }
}

impl From<PixelBox> for Rect {
    /// The corners as they are: the first and last pixel inside.
    fn from(bounds: PixelBox) -> Self {
        Self::from_corners(<[u32; 4]>::from(bounds).map(f64::from))
    }
}
