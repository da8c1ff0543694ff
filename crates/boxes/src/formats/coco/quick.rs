//! Reads the usual entry of a COCO list, several times as fast as the general parser.
//!
//! It knows numbers, plain strings and the box. At anything else, good or bad, it gives up, and the general
//! parser takes that entry.

use super::entries::Entry;
use crate::syntax::json::{Number, Written};

struct Cursor<'a> {
    text: &'a str,
    at: usize,
}

/// The entry at the start of `text`, and the text after it.
pub fn entry(text: &str) -> Option<(Entry<'_>, &str)> {
    let mut cursor = Cursor { text, at: 0 };
    let (mut image_id, mut category_id, mut bbox, mut score, mut area, mut iscrowd) = Default::default();
    cursor.expect(b'{')?;
    loop {
        cursor.skip_spaces();
        let is_repeated = match () {
            _ if cursor.key(b"\"image_id\":") => Option::replace(&mut image_id, cursor.scalar()?).is_some(),
            _ if cursor.key(b"\"category_id\":") => Option::replace(&mut category_id, cursor.scalar()?).is_some(),
            _ if cursor.key(b"\"bbox\":") => Option::replace(&mut bbox, cursor.four_numbers()?).is_some(),
            _ if cursor.key(b"\"score\":") => Option::replace(&mut score, cursor.number()?).is_some(),
            _ if cursor.key(b"\"area\":") => Option::replace(&mut area, cursor.number()?).is_some(),
            _ if cursor.key(b"\"iscrowd\":") => Option::replace(&mut iscrowd, cursor.number()?).is_some(),
            _ if cursor.key(b"\"id\":") || cursor.key(b"\"file_name\":") => cursor.scalar().map(|_| false)?,
            _ => return None,
        };
        match cursor.next()? {
            b',' if !is_repeated => {}
            b'}' if !is_repeated => break,
            _ => return None,
        }
    }
    let (image_id, category_id, bbox) = (image_id?, category_id?, bbox?);
    Some((Entry { image_id, category_id, bbox, score, area, iscrowd, representative: None }, &text[cursor.at..]))
}

impl<'a> Cursor<'a> {
    #[inline]
    fn peek(&self) -> u8 {
        self.text.as_bytes().get(self.at).copied().unwrap_or(0)
    }

    #[inline]
    fn skip_spaces(&mut self) {
        while matches!(self.peek(), b' ' | b'\n' | b'\r' | b'\t') {
            self.at += 1;
        }
    }

    /// The next byte that is no space.
    #[inline]
    fn next(&mut self) -> Option<u8> {
        self.skip_spaces();
        let byte = *self.text.as_bytes().get(self.at)?;
        self.at += 1;
        Some(byte)
    }

    #[inline]
    fn expect(&mut self, byte: u8) -> Option<()> {
        (self.next()? == byte).then_some(())
    }

    #[inline]
    fn key<const N: usize>(&mut self, key: &[u8; N]) -> bool {
        let is_here = self.text.as_bytes()[self.at..].first_chunk() == Some(key);
        self.at += if is_here { N } else { 0 };
        is_here
    }

    /// Appends a run of digits to `value`, and gives their number.
    #[inline]
    fn digits(&mut self, value: &mut u64) -> usize {
        let start = self.at;
        while self.peek().is_ascii_digit() {
            *value = value.wrapping_mul(10).wrapping_add(u64::from(self.peek() - b'0'));
            self.at += 1;
        }
        self.at - start
    }

    /// A decimal without an exponent.
    #[inline]
    fn number(&mut self) -> Option<Number> {
        const POWERS: [f64; 16] =
            [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
        self.skip_spaces();
        let (start, is_negative, mut mantissa) = (self.at, self.peek() == b'-', 0);
        self.at += usize::from(is_negative);
        let longest = if self.peek() == b'0' { 1 } else { 20 };
        let whole = Some(self.digits(&mut mantissa)).filter(|count| (1..=longest).contains(count))?;
        let decimals = if self.peek() == b'.' {
            self.at += 1;
            Some(self.digits(&mut mantissa)).filter(|&count| count > 0)?
        } else {
            0
        };
        if whole + decimals >= POWERS.len() {
            return fast_float2::parse(&self.text[start..self.at]).ok().map(Number);
        }
        // Both numbers are exact, so their quotient is rounded correctly.
        let size = mantissa as i64 as f64 / POWERS[decimals];
        Some(Number(if is_negative { -size } else { size }))
    }

    #[inline]
    fn four_numbers(&mut self) -> Option<[Number; 4]> {
        let mut after = |byte| self.expect(byte).and_then(|()| self.number());
        let numbers = [after(b'[')?, after(b',')?, after(b',')?, after(b',')?];
        self.expect(b']').map(|()| numbers)
    }

    /// A number, or a string without escapes.
    #[inline]
    fn scalar(&mut self) -> Option<Written<'a>> {
        self.skip_spaces();
        let start = self.at;
        if self.peek() == b'"' {
            self.at += 1;
            while !matches!(self.peek(), b'"' | b'\\' | ..b' ') {
                self.at += 1;
            }
            (self.peek() == b'"').then(|| self.at += 1)?;
        } else {
            self.number()?;
        }
        Some(Written(&self.text[start..self.at]))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(4), ..ProptestConfig::default() })]

        #[test]
        fn agrees_with_the_general_parser(
            mantissas: [i64; 5],
            lengths in [1..19u32, 1..19, 1..19, 1..19, 1..19],
            decimals in 0..12usize,
            slip in prop::option::of((0..120usize, prop::sample::select(&b"0-.e\",:{}[] \\\x01"[..]))),
        ) {
            let [x, y, w, h, score] = std::array::from_fn(|index| {
                format!("{:.decimals$}", (mantissas[index] % 10i64.pow(lengths[index])) as f64 / 10f64.powi(decimals as i32))
            });
            let mut text = format!(r#"{{"image_id":"a b", "bbox": [{x},{y}, {w} ,{h}], "category_id": 7, "score": {score} }}"#);
            prop_assert!(entry(&text).is_some());
            if let Some((at, byte)) = slip {
                text.insert(at % text.len(), byte.into());
            }
            if let Some((quick, rest)) = entry(&text) {
                prop_assert_eq!(Some(quick), serde_json::from_str(&text[..text.len() - rest.len()]).ok());
            }
        }
    }
}
