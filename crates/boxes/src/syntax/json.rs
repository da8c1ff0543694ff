//! JSON as annotation tools write it: numbers in quotes, ids of any type, maps whose order matters.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use serde::Deserialize;
use serde::de::{self, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::{Source, number};
use crate::Error;
use crate::wording::quoted;

/// Parses a slice of the source.
pub fn parse<'a, T: Deserialize<'a>>(source: Source, part: &'a str) -> Result<T, Error> {
    serde_json::from_str(part).map_err(|error| fault(source, part, &error))
}

/// An error from parsing `part`, placed in the whole source.
pub fn fault(source: Source, part: &str, error: &serde_json::Error) -> Error {
    let line_start: usize = part.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let place = source.from(source.offset(part) + line_start + error.column().saturating_sub(1));
    let column = source.offset(place) - source.text[..source.offset(place)].rfind('\n').map_or(0, |end| end + 1) + 1;
    let found = place[..place.floor_char_boundary(24)].lines().next().unwrap_or_default();
    source.fault(place, format!("{} at column {column}, near {}", reason(error), quoted(found)))
}

/// The error without its place.
pub fn reason(error: &serde_json::Error) -> String {
    let message = error.to_string();
    let reason = message.rsplit_once(" at line ").map_or(message.as_str(), |(reason, _)| reason);
    let reason = &reason[..reason.floor_char_boundary(200)];
    if error.is_data() { reason.into() } else { format!("not valid JSON: {reason}") }
}

/// A value as it was written, which is also its place in the source.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Written<'a>(pub &'a str);

impl<'a> Written<'a> {
    /// A string or a number as text; `None` for anything else.
    pub fn text(self) -> Option<Cow<'a, str>> {
        match self.0.as_bytes().first()? {
            b'"' => serde_json::from_str::<Text>(self.0).ok().map(|text| text.0),
            b'-' | b'0'..=b'9' => Some(self.0.into()),
            _ => None,
        }
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Written<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&RawValue>::deserialize(deserializer).map(|raw| Self(raw.get()))
    }
}

/// Text as a JSON string.
pub fn string(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// What `recognise` says of the first key of the top-level object that it knows. The rest is not read.
pub fn find_key<T>(text: &str, recognise: impl Fn(&str) -> Option<T>) -> Option<T> {
    struct Finder<'a>(&'a mut dyn FnMut(&str) -> bool);
    impl<'de> Visitor<'de> for Finder<'_> {
        type Value = ();
        fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
            formatter.write_str("an object")
        }
        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
            while map.next_key::<Text>()?.is_some_and(|key| !self.0(&key.0)) {
                map.next_value::<IgnoredAny>()?;
            }
            Ok(())
        }
    }
    let mut found = None;
    // Stopping early is an error to the parser, and a real one is met again by the format's reader.
    let _ = serde_json::Deserializer::from_str(text).deserialize_map(Finder(&mut |key| {
        found = recognise(key);
        found.is_some()
    }));
    found
}

/// A string, borrowed unless it holds escapes.
#[derive(Deserialize)]
#[serde(transparent)]
pub struct Text<'a>(#[serde(borrow)] pub Cow<'a, str>);

impl Text<'_> {
    /// In lower case and without spaces round it.
    pub fn keyword(&self) -> String {
        self.0.trim().to_ascii_lowercase()
    }
}

/// A finite number, perhaps in quotes. `true` is 1.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Number(pub f64);

impl Number {
    pub fn value(number: Option<Self>) -> Option<f64> {
        number.map(|number| number.0)
    }

    pub fn is_set(mark: Option<Self>) -> bool {
        mark.is_some_and(|mark| mark.0 > 0.0)
    }
}

impl<'de> Deserialize<'de> for Number {
    #[inline]
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Any;
        impl Visitor<'_> for Any {
            type Value = f64;
            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("a number")
            }
            fn visit_f64<E>(self, number: f64) -> Result<f64, E> {
                Ok(number)
            }
            fn visit_u64<E>(self, number: u64) -> Result<f64, E> {
                Ok(number as f64)
            }
            fn visit_i64<E>(self, number: i64) -> Result<f64, E> {
                Ok(number as f64)
            }
            fn visit_bool<E>(self, mark: bool) -> Result<f64, E> {
                Ok(mark.into())
            }
            fn visit_str<E: de::Error>(self, text: &str) -> Result<f64, E> {
                number(text, "").map_err(|_| E::custom(format!("expected a number, found {}", quoted(text))))
            }
        }
        deserializer.deserialize_any(Any).map(Self)
    }
}

/// The values of an object with their keys, in the file's order; or those of a list, with empty keys.
pub struct Members<'a, T>(pub Vec<(Cow<'a, str>, T)>);

impl<T> Default for Members<'_, T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de: 'a, 'a, T: Deserialize<'de>> Deserialize<'de> for Members<'a, T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either<T>(PhantomData<T>);
        impl<'de, T: Deserialize<'de>> Visitor<'de> for Either<T> {
            type Value = Vec<(Cow<'de, str>, T)>;
            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("an object or a list")
            }
            fn visit_unit<E>(self) -> Result<Self::Value, E> {
                Ok(Vec::new())
            }
            fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
                std::iter::from_fn(|| list.next_element().transpose()).map(|value| Ok(("".into(), value?))).collect()
            }
            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                let entries = std::iter::from_fn(|| map.next_entry::<Text, T>().transpose());
                entries.map(|entry| entry.map(|(key, value)| (key.0, value))).collect()
            }
        }
        deserializer.deserialize_any(Either(PhantomData)).map(Self)
    }
}
