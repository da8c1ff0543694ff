//! A binary plane with 64 pixels in a word, on which growing, shrinking and finding runs cost next to nothing.

use super::mask::{Mask, Run};
use crate::grid::Grid;

/// The first pixel of a word is its lowest bit. The bits past the end of a row are clear.
#[derive(Clone)]
pub struct Bits {
    width: usize,
    words: Grid<u64>,
}

/// Eight pixels as the bits of a byte. The product moves the lowest bit of each byte into the highest byte.
fn packed(pixels: [bool; 8]) -> u8 {
    (u64::from_le_bytes(pixels.map(u8::from)).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8
}

static UNPACKED: [[bool; 8]; 256] = {
    let (mut table, mut index) = ([[false; 8]; 256], 0);
    while index < 256 * 8 {
        table[index / 8][index % 8] = (index / 8) >> (index % 8) & 1 == 1;
        index += 1;
    }
    table
};

impl Bits {
    /// The pixels of `mask` that hold `value`.
    pub fn new(mask: &Mask, value: bool) -> Self {
        let flip = if value { 0 } else { u64::MAX };
        let word = |pixels: &[bool; 64]| {
            u64::from_le_bytes(std::array::from_fn(|byte| packed(pixels.as_chunks().0[byte]))) ^ flip
        };
        let mut words = Grid::filled(mask.width / 64 + 1, mask.height, 0);
        for y in 0..mask.height {
            let ((whole, rest), row) = (mask.row(y).as_chunks(), words.row_mut(y));
            row.iter_mut().zip(whole).for_each(|(out, pixels)| *out = word(pixels));
            let mut last = [!value; 64];
            last[..rest.len()].copy_from_slice(rest);
            row[whole.len()] = word(&last);
        }
        Self { width: mask.width, words }
    }

    /// A mask that holds `value` at these pixels.
    pub fn mask(&self, value: bool) -> Mask {
        let flip = if value { 0 } else { u64::MAX };
        let mut data = Vec::with_capacity(self.width * self.words.height + 64);
        for y in 0..self.words.height {
            for word in self.words.row(y) {
                data.extend_from_slice(
                    (word ^ flip).to_le_bytes().map(|byte| UNPACKED[usize::from(byte)]).as_flattened(),
                );
            }
            data.truncate((y + 1) * self.width);
        }
        Grid { width: self.width, height: self.words.height, data }
    }

    /// From top to bottom.
    pub fn runs(&self) -> Vec<Run> {
        let mut runs = Vec::new();
        for y in 0..self.words.height {
            let (mut carry, mut start) = (0, None);
            for (index, &word) in self.words.row(y).iter().enumerate() {
                let mut changes = word ^ (word << 1 | carry);
                while changes != 0 {
                    let x = 64 * index + changes.trailing_zeros() as usize;
                    match start.take() {
                        Some(start) => runs.push(Run { y, start, end: x }),
                        None => start = Some(x),
                    }
                    changes &= changes - 1;
                }
                carry = word >> 63;
            }
        }
        runs
    }

    /// Grown by `steps` pixels; the steps alternate between a square and a cross, which comes close to a disc.
    pub fn dilated(self, steps: usize) -> Self {
        (0..steps).fold(self, |bits, step| match step % 2 {
            0 => bits.spread_down().spread_across(),
            _ => bits.spread_down().combined(&bits.spread_across(), |a, b| a | b),
        })
    }

    /// Grows by up to `steps` pixels, but only into `allowed`.
    pub fn grown_into(self, allowed: &Self, steps: usize) -> Self {
        let allowed = allowed.combined(&self, |allowed, own| allowed | own);
        (0..steps).fold(self, |bits, _| bits.dilated(1).combined(&allowed, |grown, allowed| grown & allowed))
    }

    fn combined(&self, other: &Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        Self { width: self.width, words: self.words.zip(&other.words, combine) }
    }

    fn spread_down(&self) -> Self {
        self.spread(self.words.width, |above| above, |below| below)
    }

    fn spread_across(&self) -> Self {
        let mut spread = self.spread(1, |left| left >> 63, |right| right << 63);
        spread.words.data.iter_mut().zip(&self.words.data).for_each(|(out, word)| *out |= word << 1 | word >> 1);
        let ends = spread.words.data.iter_mut().skip(self.words.width - 1).step_by(self.words.width);
        ends.for_each(|last| *last &= (1 << (self.width % 64)) - 1);
        spread
    }

    /// Adds to each word what it gets from those `stride` before and after it.
    fn spread(&self, stride: usize, from_before: impl Fn(u64) -> u64, from_after: impl Fn(u64) -> u64) -> Self {
        let (mut spread, words) = (self.clone(), &self.words.data);
        let stride = stride.min(words.len());
        spread.words.data[stride..].iter_mut().zip(words).for_each(|(out, &before)| *out |= from_before(before));
        spread.words.data.iter_mut().zip(&words[stride..]).for_each(|(out, &after)| *out |= from_after(after));
        spread
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg64;

    use super::*;

    #[test]
    fn words_give_what_single_pixels_do() {
        let mut rng = Pcg64::seed_from_u64(1);
        for width in [1, 7, 63, 64, 65, 128, 150] {
            let mask = Grid::from_fn(width, 9, |_, _| rng.random_bool(0.05));
            let square = mask.filter3(|a, b, c| a | b | c);
            let cross = Grid::from_fn(width, 9, |x, y| {
                let is_set = |(dx, dy)| square.get(x as i32 + dx, y as i32 + dy) == Some(true);
                [(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)].into_iter().any(is_set)
            });
            assert_eq!(mask.dilated(2), cross);
            assert_eq!(mask.map(|set| !set).eroded(2), cross.map(|set| !set));
            for value in [false, true] {
                let expected = cross.pixels().filter(|pixel| pixel.2 == value).map(|(x, y, _)| (x, y));
                assert!(cross.all(value).pixels().eq(expected));
            }
        }
    }
}
