//! Parsers for the values of options.

use std::ops::RangeInclusive;
use std::time::Duration;

use alcon_boxes::PixelBox;
use alcon_detect::{Level, Variant};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

/// The contest's limit for one picture, in seconds.
pub const TIME_LIMIT: &str = "600";

pub fn level() -> impl TypedValueParser<Value = Level> {
    PossibleValuesParser::new(["1", "2", "3"]).map(|number| match number.as_str() {
        "1" => Level::One,
        "2" => Level::Two,
        _ => Level::Three,
    })
}

pub fn variant() -> impl TypedValueParser<Value = Variant> {
    let names = Variant::ALL.map(|variant| PossibleValue::new(variant.name()).help(variant.summary()));
    PossibleValuesParser::new(names)
        .map(|name| Variant::ALL.into_iter().find(|variant| variant.name() == name).unwrap_or_default())
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse::<f64>().ok().filter(|&seconds| seconds >= 0.0).ok_or("expected a number of seconds")?;
    Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}

/// A size such as `512M` or `1.5GB`, in powers of 1024. A bare number is in M.
pub fn bytes(text: &str) -> Result<u64, &'static str> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let shift = match unit.to_ascii_uppercase().as_str() {
        "K" | "KB" | "KIB" => Some(10),
        "" | "M" | "MB" | "MIB" => Some(20),
        "G" | "GB" | "GIB" => Some(30),
        _ => None,
    };
    let size = number.trim().parse::<f64>().ok().filter(|&number| number > 0.0).zip(shift);
    size.map(|(number, shift)| (number * f64::from(1 << shift)) as u64).ok_or("expected a size, as in 500M or 2G")
}

pub fn share(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|share| (0.0..=1.0).contains(share)).ok_or("expected a number from 0 to 1")
}

/// `MIN:MAX`, or one number for both.
pub fn range(text: &str) -> Result<RangeInclusive<f64>, &'static str> {
    let (min, max) = text.split_once(':').unwrap_or((text, text));
    let number = |text: &str| text.trim().parse::<f64>().map_err(|_| "expected two numbers, as in -30:30 or 0.8:1.2");
    Ok(number(min)?..=number(max)?)
}

/// `X,Y,W,H` in pixels.
pub fn region(text: &str) -> Result<PixelBox, &'static str> {
    let numbers: Result<Vec<u32>, _> = text.split(',').map(|number| number.trim().parse()).collect();
    match numbers.as_deref() {
        Ok(&[x, y, width @ 1..=u32::MAX, height @ 1..=u32::MAX]) => {
            Ok([x, y, x.saturating_add(width - 1), y.saturating_add(height - 1)].into())
        }
        _ => Err("expected left, top, width and height in whole pixels, as in 0,0,640,480"),
    }
}
