//! Names of classes and images: how they are compared, and the lists that give them to numbered classes.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

use crate::Error;
use crate::syntax::{Source, checked_name, has_extension};

/// Without spaces or NUL padding round it, and with accents composed, since macOS stores them apart.
pub(crate) fn normal_name(name: &str) -> Cow<'_, str> {
    let name = name.trim_matches(|c: char| c.is_whitespace() || c == '\0');
    if name.is_ascii() { name.into() } else { name.nfc().collect::<String>().into() }
}

/// The number that a class such as `3` or `3.0` stands for.
pub(crate) fn class_number(name: &str) -> Option<u32> {
    name.parse().ok().or_else(|| {
        let number: f64 = name.parse().ok().filter(|_| name.contains('.'))?;
        (f64::from(number as u32) == number).then_some(number as u32)
    })
}

/// Orders text with each run of digits taken as a number.
///
/// ```
/// assert!(alcon_boxes::natural_order("frame9", "frame10").is_lt());
/// ```
pub fn natural_order(a: &str, b: &str) -> Ordering {
    fn pieces(text: &str) -> impl Iterator<Item = (u8, usize, &[u8])> {
        text.as_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit()).map(|piece| {
            let digits = &piece[piece.iter().take_while(|&&byte| byte == b'0').count()..];
            (if piece[0].is_ascii_digit() { b'0' } else { piece[0] }, digits.len(), digits)
        })
    }
    pieces(a).cmp(pieces(b)).then_with(|| a.cmp(b))
}

/// The names of numbered classes.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Names(BTreeMap<u32, String>);

impl Names {
    /// Reads one name a line, counted from 0, or YAML whose `names:` is a list or an `index: name` map.
    pub fn read(path: &Path) -> Result<Self, Error> {
        Source::with_file(path, Self::parse)
    }

    /// As [`read`](Self::read), from the bytes of the file.
    pub fn from_bytes(path: &Path, bytes: &[u8]) -> Result<Self, Error> {
        Source::with_bytes(path, bytes, Self::parse)
    }

    fn parse(source: Source) -> Result<Self, Error> {
        let is_yaml =
            has_extension(source.path, &["yaml", "yml"]) || source.lines().any(|line| line.starts_with("names:"));
        let names = if is_yaml { Self::parse_yaml(source)? } else { Self::parse_lines(source)? };
        if names.0.is_empty() { Err(Error::invalid(source.path, "it holds no class names")) } else { Ok(names) }
    }

    fn parse_lines(source: Source) -> Result<Self, Error> {
        let checked = |line| checked_name(line, "name").map_err(|message| source.fault(line, message));
        source.lines().map(checked).collect()
    }

    fn parse_yaml(source: Source) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Document<T> {
            names: T,
        }
        // Each shape is asked for by its type, so that a class called `no` or `1.10` stays text.
        let as_list = match serde_saphyr::from_str::<Document<Vec<String>>>(source.text) {
            Ok(list) => return Ok(list.names.iter().collect()),
            Err(error) => error,
        };
        let as_map = match serde_saphyr::from_str::<Document<BTreeMap<u32, String>>>(source.text) {
            Ok(map) => return Ok(Self(map.names.iter().map(|(&i, name)| (i, normal_name(name).into())).collect())),
            Err(error) => error,
        };
        let place = |error: &serde_saphyr::Error| error.location().map(|place| (place.line(), place.column()));
        let error = if place(&as_list) > place(&as_map) { as_list } else { as_map };
        let message = format!("expected `names:` with a list or a map of class names: {}", error.without_snippet());
        Err(Error::Invalid { path: source.path.into(), line: place(&error).map(|(line, _)| line as usize), message })
    }

    /// The name of a class number.
    pub fn get(&self, number: u32) -> Option<&str> {
        self.0.get(&number).map(String::as_str)
    }

    /// Each number with its name, rising.
    pub fn iter(&self) -> impl Iterator<Item = (u32, &str)> {
        self.0.iter().map(|(&number, name)| (number, name.as_str()))
    }
}

impl<T: AsRef<str>> FromIterator<T> for Names {
    fn from_iter<I: IntoIterator<Item = T>>(names: I) -> Self {
        Self((0..).zip(names).map(|(number, name)| (number, normal_name(name.as_ref()).into())).collect())
    }
}
