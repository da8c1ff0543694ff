//! What the formats are built from: text, numbers, tables, JSON and XML, with errors that name the line.

pub mod json;
pub mod table;
pub mod xml;

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::Error;
use crate::limits::MAX_FILE_BYTES;
use crate::names::normal_name;
use crate::wording::quoted;

/// The text of a file. A place in it is a slice of it, so that lines are counted only for an error.
#[derive(Debug, Clone, Copy)]
pub struct Source<'a> {
    pub path: &'a Path,
    pub text: &'a str,
}

impl<'a> Source<'a> {
    pub fn with_file<T>(path: &Path, parse: impl FnOnce(Source) -> Result<T, Error>) -> Result<T, Error> {
        let bytes = read_file(path).map_err(|cause| Error::Read { path: path.into(), cause })?;
        Self::with_bytes(path, &bytes, parse)
    }

    /// The bytes are UTF-8 unless a byte-order mark says UTF-16. Bad ones matter only in a [name](checked_name).
    pub fn with_bytes<T>(
        path: &Path,
        bytes: &[u8],
        parse: impl FnOnce(Source) -> Result<T, Error>,
    ) -> Result<T, Error> {
        parse(Source { path, text: &encoding_rs::UTF_8.decode(bytes).0 })
    }

    /// The lines that are not blank, trimmed.
    pub fn lines(self) -> impl Iterator<Item = &'a str> {
        let mut start = 0;
        let ends = memchr::memchr2_iter(b'\n', b'\r', self.text.as_bytes()).chain([self.text.len()]);
        ends.map(move |end| self.text[std::mem::replace(&mut start, end + 1)..end].trim())
            .filter(|line| !line.is_empty())
    }

    /// Where a slice of the text starts.
    pub fn offset(self, place: &str) -> usize {
        place.as_ptr().addr().saturating_sub(self.text.as_ptr().addr()).min(self.text.len())
    }

    /// The text from a byte on.
    pub fn from(self, offset: usize) -> &'a str {
        &self.text[self.text.floor_char_boundary(offset)..]
    }

    /// The line on which a slice of the text starts, counted from 1.
    pub fn line(self, place: &str) -> usize {
        let bytes = self.text.as_bytes();
        let ends = memchr::memchr2_iter(b'\n', b'\r', &bytes[..self.offset(place)]);
        1 + ends.filter(|&at| !bytes[at..].starts_with(b"\r\n")).count()
    }

    pub fn fault(self, place: &str, message: impl Into<String>) -> Error {
        Error::at(self.path, self.line(place), message)
    }
}

/// The name of a class or an image, as it is compared.
pub fn checked_name<'a>(name: &'a str, what: &str) -> Result<Cow<'a, str>, String> {
    match normal_name(name) {
        name if name.is_empty() => Err(format!("the {what} is empty")),
        name if name.contains('\u{fffd}') => Err(format!("{} is not UTF-8; save the file as UTF-8", quoted(&name))),
        name if name.contains('\0') => Err(format!("{} holds a NUL character", quoted(&name))),
        name => Ok(name),
    }
}

fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let too_large = || io::Error::other(format!("it is larger than the limit of {} GiB", MAX_FILE_BYTES >> 30));
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    if length > MAX_FILE_BYTES {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(length as usize + 1)?;
    // A pipe does not tell its length.
    file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_BYTES { Err(too_large()) } else { Ok(bytes) }
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
}

/// A finite number with a decimal point or comma. `1,234` could be either of two, and is refused.
pub fn number(text: &str, field: &str) -> Result<f64, String> {
    let text = text.trim();
    let parsed = fast_float2::parse(text).ok().or_else(|| {
        let (whole, fraction) = text.split_once(',')?;
        let whole_digits = whole.trim_start_matches('-');
        let may_be_thousands = fraction.len() == 3 && whole_digits.len() <= 3 && whole_digits >= "1";
        format!("{whole}.{fraction}").parse().ok().filter(|_| !may_be_thousands)
    });
    let fault = || format!("expected a number for `{field}`, found {}", quoted(text));
    parsed.filter(|number: &f64| number.is_finite()).ok_or_else(fault)
}

/// As [`number`], where no text is no number.
pub fn optional_number(text: &str, field: &str) -> Result<Option<f64>, String> {
    if text.trim().is_empty() { Ok(None) } else { number(text, field).map(Some) }
}

/// A mark is set by 1 or by `true`; anything else leaves it unset.
pub fn flag(text: &str) -> bool {
    let text = text.trim();
    text.eq_ignore_ascii_case("true") || text.parse() == Ok(1.0)
}
