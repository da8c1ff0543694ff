//! TIFF files in YCbCr, in grey with alpha, or in grey with signed, 32-bit or floating-point samples.

use std::io::{Read, Seek};

use image::{DynamicImage, GrayAlphaImage, GrayImage, ImageBuffer, LumaA, RgbImage};
use tiff::ColorType;
use tiff::decoder::{Decoder, DecodingResult};
use tiff::tags::{SampleFormat, Tag};

use super::number;
use crate::{Problem, depth};

#[derive(Clone, Copy)]
pub enum Samples {
    YCbCr,
    GreyAndAlpha,
    WideGrey,
}

impl Samples {
    pub fn of(decoder: &mut Decoder<impl Read + Seek>) -> Option<Self> {
        let format = number(decoder, Tag::SampleFormat).and_then(|code| SampleFormat::from_u16(code.into()));
        let has_alpha = matches!(number(decoder, Tag::ExtraSamples), Some(1 | 2));
        match (decoder.colortype().ok()?, format.unwrap_or(SampleFormat::Uint)) {
            (ColorType::YCbCr(8), _) => Some(Self::YCbCr),
            (ColorType::Multiband { bit_depth: 8 | 16, num_samples: 2 }, _) if has_alpha => Some(Self::GreyAndAlpha),
            (ColorType::Gray(32 | 64), _) | (ColorType::Gray(16), SampleFormat::Int) => Some(Self::WideGrey),
            _ => None,
        }
    }

    pub fn decode(self, mut decoder: Decoder<impl Read + Seek>, size: (u32, u32)) -> Result<DynamicImage, Problem> {
        let mut samples = DecodingResult::U8(Vec::new());
        let planes = decoder.read_image_to_buffer(&mut samples)?.planes;
        let (width, height) = size;
        let grey = |levels| GrayImage::from_raw(width, height, levels).map(DynamicImage::from);
        let image = match (self, samples) {
            (Self::YCbCr, DecodingResult::U8(samples)) => {
                let mut samples = interleaved(samples, planes);
                samples.as_chunks_mut().0.iter_mut().for_each(|pixel| *pixel = rgb_from_ycbcr(*pixel));
                RgbImage::from_raw(width, height, samples).map(DynamicImage::from)
            }
            (Self::GreyAndAlpha, DecodingResult::U8(samples)) => {
                GrayAlphaImage::from_raw(width, height, interleaved(samples, planes)).map(DynamicImage::from)
            }
            (Self::GreyAndAlpha, DecodingResult::U16(samples)) => {
                let deep = ImageBuffer::<LumaA<u16>, _>::from_raw(width, height, interleaved(samples, planes));
                deep.map(|deep| depth::to_eight_bits(deep.into()))
            }
            (Self::WideGrey, DecodingResult::I16(samples)) => grey(levels(&samples)),
            (Self::WideGrey, DecodingResult::I32(samples)) => grey(levels(&samples)),
            (Self::WideGrey, DecodingResult::U32(samples)) => grey(levels(&samples)),
            (Self::WideGrey, DecodingResult::F32(samples)) => grey(levels(&samples)),
            (Self::WideGrey, DecodingResult::F64(samples)) => grey(levels(&samples)),
            _ => return Err(Problem::Unsupported("this type of TIFF sample is not read".into())),
        };
        image.ok_or(Problem::Truncated)
    }
}

fn interleaved<T: Copy>(samples: Vec<T>, planes: usize) -> Vec<T> {
    if planes < 2 {
        return samples;
    }
    (0..samples.len()).map(|index| samples[index % planes * (samples.len() / planes) + index / planes]).collect()
}

/// With the coefficients and the full range that TIFF and JPEG have by default.
fn rgb_from_ycbcr(pixel: [u8; 3]) -> [u8; 3] {
    let (luma, blue, red) = (f32::from(pixel[0]), f32::from(pixel[1]) - 128.0, f32::from(pixel[2]) - 128.0);
    [1.402 * red, -0.344_136 * blue - 0.714_136 * red, 1.772 * blue].map(|rise| (luma + rise + 0.5) as u8)
}

fn levels<T: Copy + Into<f64>>(samples: &[T]) -> Vec<u8> {
    let values = samples.iter().map(|&sample| sample.into());
    values.clone().map(depth::spread(values)).collect()
}
