//! From deep samples to 8 bits.
//!
//! Cameras store 10, 12 or 14 bits in 16-bit files without scaling them, and nothing in the file
//! says so. White is therefore the top of the smallest such range that holds all but a few samples: a hot pixel or a
//! burnt-in time stamp must not turn the rest black.

use image::{DynamicImage, ImageBuffer, Luma, LumaA, Pixel, Rgb, Rgba};

/// One pixel in this many may lie above white.
const PIXELS_AN_OUTLIER: usize = 2000;
/// Measurements mark a missing value with NaN, or with a number beyond this.
const NO_DATA: f64 = 1e30;
/// Floating-point white is 1, unless the brightest sample is above that or below this.
const DIMMEST_WHITE: f64 = 0.25;

pub(crate) fn to_eight_bits(image: DynamicImage) -> DynamicImage {
    match image {
        DynamicImage::ImageLuma16(deep) => narrow::<_, Luma<u8>>(&deep).into(),
        DynamicImage::ImageLumaA16(deep) => narrow::<_, LumaA<u8>>(&deep).into(),
        DynamicImage::ImageRgb16(deep) => narrow::<_, Rgb<u8>>(&deep).into(),
        DynamicImage::ImageRgba16(deep) => narrow::<_, Rgba<u8>>(&deep).into(),
        DynamicImage::ImageRgb32F(_) | DynamicImage::ImageRgba32F(_) => {
            let deep = image.into_rgba32f();
            let level = spread(deep.pixels().flat_map(|pixel| &pixel.0[..3]).map(|&sample| sample.into()));
            let narrow = |Rgba([red, green, blue, alpha]): Rgba<f32>| {
                Rgba([level(red.into()), level(green.into()), level(blue.into()), (255.0 * alpha + 0.5) as u8])
            };
            imageproc::map::map_pixels(&deep, narrow).into()
        }
        _ => image,
    }
}

/// The level of a sample, for samples whose type gives no range. Black is 0, or the least if that is negative.
pub(crate) fn spread<I: Iterator<Item = f64>>(samples: I) -> impl Fn(f64) -> u8 + use<I> {
    let known = samples.filter(|sample| sample.abs() < NO_DATA);
    let (black, most) = known.fold((0.0, f64::MIN), |(least, most), sample| (sample.min(least), sample.max(most)));
    let white = if (DIMMEST_WHITE..1.0).contains(&most) { 1.0 } else { most };
    move |sample| (255.0 * (sample - black) / (white - black) + 0.5) as u8
}

fn narrow<Deep, Narrow>(deep: &ImageBuffer<Deep, Vec<u16>>) -> ImageBuffer<Narrow, Vec<u8>>
where
    Deep: Pixel<Subpixel = u16>,
    Narrow: Pixel<Subpixel = u8>,
{
    let colours = usize::from(Deep::CHANNEL_COUNT) - usize::from(Deep::HAS_ALPHA);
    // The number of pixels that need each number of bits.
    let (mut needs, mut alpha_bits) = ([0; 17], 0);
    for pixel in deep.pixels() {
        needs[length(pixel.channels()[..colours].iter().fold(0, |bits, sample| bits | sample))] += 1;
        alpha_bits |= pixel.channels().get(colours).unwrap_or(&0);
    }
    let outliers = needs.iter().sum::<usize>() / PIXELS_AN_OUTLIER;
    let colour_length = (0..16).find(|bits| needs[bits + 1..].iter().sum::<usize>() <= outliers).unwrap_or(16);
    let (colour_gain, alpha_gain) = (gain(colour_length), gain(length(alpha_bits)));

    let mut narrow = ImageBuffer::<Narrow, _>::new(deep.width(), deep.height());
    for (to, from) in narrow.pixels_mut().zip(deep.pixels()) {
        for (channel, (to, &from)) in to.channels_mut().iter_mut().zip(from.channels()).enumerate() {
            *to = (f32::from(from) * if channel < colours { colour_gain } else { alpha_gain } + 0.5) as u8;
        }
    }
    narrow
}

fn length(sample: u16) -> usize {
    16 - sample.leading_zeros() as usize
}

fn gain(bits: usize) -> f32 {
    255.0 / ((1 << bits.next_multiple_of(2).max(8)) - 1) as f32
}
