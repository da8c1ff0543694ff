//! Gradients held as planes.

use crate::geometry::Point;

/// A gradient field held as two row-major planes of `width * height` values, in any unit. It points from dark
/// to light.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Gradients<'a> {
    pub width: usize,
    pub height: usize,
    pub gx: &'a [f32],
    pub gy: &'a [f32],
}

impl Gradients<'_> {
    /// The interpolated gradient, or `None` outside the picture.
    #[inline(always)]
    pub fn sample(&self, [x, y]: Point) -> Option<Point> {
        let (column, row) = (x as i32, y as i32);
        if !(x >= 0.0 && y >= 0.0) || column as usize + 1 >= self.width || row as usize + 1 >= self.height {
            return None;
        }
        let (right, down) = (x - column as f32, y - row as f32);
        let start = row as usize * self.width + column as usize;
        Some([self.gx, self.gy].map(
            #[inline(always)]
            |plane| {
                let cell = &plane[start..start + self.width + 2];
                let upper = cell[0] + right * (cell[1] - cell[0]);
                let lower = cell[self.width] + right * (cell[self.width + 1] - cell[self.width]);
                upper + down * (lower - upper)
            },
        ))
    }
}
