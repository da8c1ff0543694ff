//! A plane of values, row by row.

use std::ops::{Add, Index, IndexMut, Mul};

use glam::Vec2;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Grid<T> {
    pub width: usize,
    pub height: usize,
    pub data: Vec<T>,
}

impl<T: Copy> Grid<T> {
    pub fn filled(width: usize, height: usize, value: T) -> Self {
        Self { width, height, data: vec![value; width * height] }
    }

    pub fn from_fn(width: usize, height: usize, mut value: impl FnMut(usize, usize) -> T) -> Self {
        let mut data = Vec::with_capacity(width * height);
        for y in 0..height {
            data.extend((0..width).map(|x| value(x, y)));
        }
        Self { width, height, data }
    }

    /// A plane of the same size that holds `value` everywhere.
    pub fn same_size<U: Copy>(&self, value: U) -> Grid<U> {
        Grid::filled(self.width, self.height, value)
    }

    pub fn map<U>(&self, change: impl FnMut(T) -> U) -> Grid<U> {
        Grid { width: self.width, height: self.height, data: self.data.iter().copied().map(change).collect() }
    }

    pub fn zip<U: Copy, V>(&self, other: &Grid<U>, mut combine: impl FnMut(T, U) -> V) -> Grid<V> {
        let data = self.data.iter().zip(&other.data).map(|(&a, &b)| combine(a, b)).collect();
        Grid { width: self.width, height: self.height, data }
    }

    pub fn row(&self, y: usize) -> &[T] {
        &self.data[y * self.width..][..self.width]
    }

    pub fn row_mut(&mut self, y: usize) -> &mut [T] {
        &mut self.data[y * self.width..][..self.width]
    }

    /// The row `offset` below row `y`, or the nearest that exists.
    pub fn row_near(&self, y: usize, offset: isize) -> &[T] {
        self.row(y.saturating_add_signed(offset).min(self.height - 1))
    }

    #[inline]
    pub fn get(&self, x: i32, y: i32) -> Option<T> {
        ((x as usize) < self.width && (y as usize) < self.height).then(|| self[(x as usize, y as usize)])
    }

    /// The index of the pixel that holds `at`, if one does.
    #[inline]
    pub fn index_of(&self, at: Vec2) -> Option<usize> {
        // Truncation rounds down only above zero, hence the shift.
        let (x, y) = (((at.x + 1.5) as i32).wrapping_sub(1) as usize, ((at.y + 1.5) as i32).wrapping_sub(1) as usize);
        (x < self.width && y < self.height).then(|| y * self.width + x)
    }

    /// The value of the pixel that holds `at`, if one does.
    #[inline]
    pub fn nearest(&self, at: Vec2) -> Option<T> {
        self.index_of(at).map(|index| self.data[index])
    }

    /// Each pixel's position and value.
    pub fn pixels(&self) -> impl Iterator<Item = (usize, usize, T)> + '_ {
        (0..self.height).flat_map(move |y| self.row(y).iter().enumerate().map(move |(x, &value)| (x, y, value)))
    }

    /// Combines each pixel with its two neighbours down the columns, then along the rows.
    #[inline]
    pub fn filter3(&self, combine: impl Fn(T, T, T) -> T) -> Self {
        let width = self.width;
        let mut data = Vec::with_capacity(self.data.len());
        let mut line = Vec::with_capacity(width + 2);
        for y in 0..self.height {
            let (above, here, below) = (self.row_near(y, -1), self.row(y), self.row_near(y, 1));
            line.clear();
            line.push(combine(above[0], here[0], below[0]));
            line.extend(above.iter().zip(here).zip(below).map(|((&a, &b), &c)| combine(a, b, c)));
            line.push(line[width]);
            data.extend(line.iter().zip(&line[1..]).zip(&line[2..]).map(|((&a, &b), &c)| combine(a, b, c)));
        }
        Self { width, height: self.height, data }
    }

    /// Combines each square of four pixels into one. An odd last row or column is repeated.
    pub fn halved_by<U: Copy>(&self, combine: impl Fn([T; 4]) -> U) -> Grid<U> {
        let mut data = Vec::with_capacity(self.width.div_ceil(2) * self.height.div_ceil(2));
        for y in (0..self.height).step_by(2) {
            let (upper, lower) = (self.row(y).as_chunks::<2>(), self.row_near(y, 1).as_chunks::<2>());
            data.extend(upper.0.iter().zip(lower.0).map(|(a, b)| combine([a[0], a[1], b[0], b[1]])));
            data.extend(upper.1.iter().zip(lower.1).map(|(&a, &b)| combine([a, a, b, b])));
        }
        Grid { width: self.width.div_ceil(2), height: self.height.div_ceil(2), data }
    }
}

impl<T: Copy + Add<Output = T> + Mul<f32, Output = T>> Grid<T> {
    /// Bilinear interpolation; the border continues outwards.
    #[inline]
    pub fn sample(&self, at: Vec2) -> T {
        let at = at.max(Vec2::ZERO).min(Vec2::new((self.width - 1) as f32, (self.height - 1) as f32));
        let corner = at.as_ivec2();
        let part = at - corner.as_vec2();
        let (x, y) = (corner.x as usize, corner.y as usize);
        let index = y * self.width + x;
        let right = usize::from(x + 1 < self.width);
        let below = if y + 1 < self.height { index + self.width } else { index };
        let upper = self.data[index] * (1.0 - part.x) + self.data[index + right] * part.x;
        let lower = self.data[below] * (1.0 - part.x) + self.data[below + right] * part.x;
        upper * (1.0 - part.y) + lower * part.y
    }

    /// Bilinear interpolation, or `None` outside.
    #[inline(always)]
    pub fn sample_inside(&self, at: Vec2) -> Option<T> {
        let (x, y) = (at.x as i32, at.y as i32);
        if !(at.x >= 0.0 && at.y >= 0.0) || x as usize + 1 >= self.width || y as usize + 1 >= self.height {
            return None;
        }
        let (right, down) = (at.x - x as f32, at.y - y as f32);
        let four = &self.data[y as usize * self.width + x as usize..][..self.width + 2];
        let upper = four[0] * (1.0 - right) + four[1] * right;
        let lower = four[self.width] * (1.0 - right) + four[self.width + 1] * right;
        Some(upper * (1.0 - down) + lower * down)
    }

    /// A binomial blur with a variance of half a square pixel.
    pub fn blurred(&self) -> Self {
        self.filter3(|a, b, c| (a + c) * 0.25 + b * 0.5)
    }

    /// The mean of each pixel's three by three neighbourhood.
    pub fn averaged(&self) -> Self {
        self.filter3(|a, b, c| (a + b + c) * (1.0 / 3.0))
    }

    pub fn halved(&self) -> Self {
        self.halved_by(|[a, b, c, d]| (a + b + c + d) * 0.25)
    }
}

impl<T> Index<(usize, usize)> for Grid<T> {
    type Output = T;

    #[inline]
    fn index(&self, (x, y): (usize, usize)) -> &T {
        &self.data[y * self.width + x]
    }
}

impl<T> IndexMut<(usize, usize)> for Grid<T> {
    #[inline]
    fn index_mut(&mut self, (x, y): (usize, usize)) -> &mut T {
        &mut self.data[y * self.width + x]
    }
}

/// The centre of pixel (x, y).
#[inline]
pub fn point(x: usize, y: usize) -> Vec2 {
    Vec2::new(x as i32 as f32, y as i32 as f32)
}
