//! Gradient fields, as the search reads them.

use crate::geometry::Point;

/// A gradient at any position of a picture. It points from dark to light.
pub(crate) trait GradientField {
    /// The interpolated gradient, or `None` outside the picture.
    fn sample(&self, at: Point) -> Option<Point>;
}

/// A gradient field held as two row-major planes of `width * height` values, in any unit.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Gradients<'a> {
    pub width: usize,
    pub height: usize,
    pub gx: &'a [f32],
    pub gy: &'a [f32],
}

impl GradientField for Gradients<'_> {
    #[inline(always)]
    fn sample(&self, [x, y]: Point) -> Option<Point> {
        let (column, row) = (x as i32, y as i32);
        if !(x >= 0.0 && y >= 0.0) || column as usize + 1 >= self.width || row as usize + 1 >= self.height {
            return None;
        }
        let (right, down) = (x - column as f32, y - row as f32);
        let start = row as usize * self.width + column as usize;
        let blend = |plane: &[f32]| {
            let cell = &plane[start..start + self.width + 2];
            let upper = cell[0] + right * (cell[1] - cell[0]);
            let lower = cell[self.width] + right * (cell[self.width + 1] - cell[self.width]);
            upper + down * (lower - upper)
        };
        Some([blend(self.gx), blend(self.gy)])
    }
}
